//! Means and shares.

use super::exact::ExactSum;
use super::interval::{Estimate, student, wilson};

/// A mean that rests on fewer campaigns with a value other than zero is marked as rough.
const ENOUGH_NON_ZERO: u64 = 30;

/// A count that each campaign has. Campaigns in which it is zero need not be added.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    pub non_zero: u64,
    pub sum: u128,
    squares: u128,
}

impl Counts {
    pub fn add(&mut self, count: u64) {
        self.non_zero += u64::from(count > 0);
        self.sum += u128::from(count);
        self.squares += u128::from(count) * u128::from(count);
    }

    pub fn merge(&mut self, other: &Self) {
        self.non_zero += other.non_zero;
        self.sum += other.sum;
        self.squares += other.squares;
    }

    /// The chance that it is not zero.
    pub fn chance(&self, campaigns: u64) -> Estimate {
        wilson(self.non_zero as f64 / campaigns as f64, campaigns as f64)
    }

    pub fn is_rough(&self) -> bool {
        self.non_zero < ENOUGH_NON_ZERO
    }

    pub fn mean(&self, campaigns: u64) -> Estimate {
        let mean = self.sum as f64 / campaigns as f64;
        let estimate = student(mean, self.squares as f64 - mean * self.sum as f64, campaigns);
        // A count's mean is never below its chance, which is better known when it is rare.
        let high = if self.is_rough() { estimate.high.max(self.chance(campaigns).high) } else { estimate.high };
        Estimate { value: mean, low: estimate.low.max(0.0), high }
    }
}

/// The part of a count that is of one sort, such as the firings that took one option.
#[derive(Clone, Debug, Default)]
pub struct Shares {
    pub part: Counts,
    /// The sum of the part times the whole.
    products: u128,
}

impl Shares {
    pub fn add(&mut self, part: u64, whole: u64) {
        self.part.add(part);
        self.products += u128::from(part) * u128::from(whole);
    }

    pub fn merge(&mut self, other: &Self) {
        self.part.merge(&other.part);
        self.products += other.products;
    }

    /// The firings of one campaign go together, so they count for as many trials as their spread warrants.
    pub fn share(&self, whole: &Counts, campaigns: u64) -> Estimate {
        let (total, n) = (whole.sum as f64, campaigns as f64);
        let share = self.part.sum as f64 / total;
        let squares = self.part.squares as f64;
        let residuals = squares - 2.0 * share * self.products as f64 + share * share * whole.squares as f64;
        let trials = match residuals > squares * 1e-12 {
            true => (share * (1.0 - share) * total * total * (n - 1.0) / (n * residuals)).min(total),
            false => whole.non_zero as f64,
        };
        wilson(share, trials)
    }
}

/// A number that each campaign has.
#[derive(Clone, Debug)]
pub struct Reals {
    count: u64,
    non_zero: u64,
    sum: ExactSum,
    squares: ExactSum,
    least: f64,
    greatest: f64,
}

impl Default for Reals {
    fn default() -> Self {
        let (sum, squares) = Default::default();
        Self { count: 0, non_zero: 0, sum, squares, least: f64::INFINITY, greatest: f64::NEG_INFINITY }
    }
}

impl Reals {
    /// `value` is finite.
    pub fn add(&mut self, value: f64) {
        self.count += 1;
        self.non_zero += u64::from(value != 0.0);
        self.sum.add(value);
        self.squares.add((value * value).min(f64::MAX));
        (self.least, self.greatest) = (self.least.min(value + 0.0), self.greatest.max(value + 0.0));
    }

    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.non_zero += other.non_zero;
        self.sum.merge(&other.sum);
        self.squares.merge(&other.squares);
        (self.least, self.greatest) = (self.least.min(other.least), self.greatest.max(other.greatest));
    }

    pub fn is_rough(&self) -> bool {
        self.non_zero < ENOUGH_NON_ZERO
    }

    pub fn mean(&self) -> Estimate {
        let (mean, size) = (self.sum.over(self.count), self.least.abs().max(self.greatest.abs()));
        match self.count {
            0 => Estimate::UNKNOWN,
            _ if self.least == self.greatest => student(self.least, 0.0, self.count),
            _ if (size * size).is_infinite() => student(mean, f64::INFINITY, self.count),
            _ => student(mean, (self.squares.over(self.count) - mean * mean) * self.count as f64, self.count),
        }
    }
}
