//! Means and shares.

use serde::{Deserialize, Serialize};

use super::exact::ExactSum;
use super::interval::{Estimate, student, wilson};
use super::quantiles::{Bucket, ordered, unordered};

/// A mean that rests on fewer campaigns with a value other than zero is marked as rough.
const ENOUGH_NON_ZERO: u64 = 30;

/// A count that each campaign has. Campaigns in which it is zero need not be added.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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

/// The least and the greatest of some numbers.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Extent(Option<Bucket<u64>>);

impl Extent {
    #[inline]
    pub fn add(&mut self, value: f64) {
        if !value.is_nan() {
            self.merge(&Self(Some(Bucket::of(ordered(value + 0.0)))));
        }
    }

    #[inline]
    pub fn merge(&mut self, other: &Self) {
        match (&mut self.0, &other.0) {
            (Some(own), Some(other)) => own.merge(other),
            (own, other) => *own = own.or(*other),
        }
    }

    pub fn count(&self) -> u64 {
        self.0.map_or(0, |bucket| bucket.count)
    }

    pub fn ends(&self) -> Option<[f64; 2]> {
        self.0.map(|bucket| [bucket.least, bucket.greatest].map(unordered))
    }
}

/// A number that each campaign has.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reals {
    non_zero: u64,
    sum: ExactSum,
    squares: ExactSum,
    extent: Extent,
}

impl Reals {
    /// `value` is finite.
    pub fn add(&mut self, value: f64) {
        self.non_zero += u64::from(value != 0.0);
        self.sum.add(value);
        self.squares.add((value * value).min(f64::MAX));
        self.extent.add(value);
    }

    pub fn merge(&mut self, other: &Self) {
        self.non_zero += other.non_zero;
        self.sum.merge(&other.sum);
        self.squares.merge(&other.squares);
        self.extent.merge(&other.extent);
    }

    pub fn is_rough(&self) -> bool {
        self.non_zero < ENOUGH_NON_ZERO
    }

    /// The mean, and the variance of one value.
    pub fn moments(&self) -> Option<(f64, f64)> {
        let ([least, greatest], count) = (self.extent.ends()?, self.extent.count());
        let (mean, size) = (self.sum.over(count), least.abs().max(greatest.abs()));
        Some(match least == greatest {
            true => (least, 0.0),
            false if (size * size).is_infinite() => (mean, f64::INFINITY),
            false => (mean, (self.squares.over(count) - mean * mean).max(0.0)),
        })
    }

    pub fn mean(&self) -> Estimate {
        let count = self.extent.count();
        self.moments().map_or(Estimate::UNKNOWN, |(mean, variance)| student(mean, variance * count as f64, count))
    }
}
