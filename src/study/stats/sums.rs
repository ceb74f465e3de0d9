//! Means and shares.

use serde::{Deserialize, Serialize};

use super::exact::ExactSum;
use super::interval::{Estimate, student, wilson};
use super::paired::scatter;
use super::quantiles::{Bucket, ordered, unordered};
use crate::model::limits::{MAX_FIRINGS, MAX_MONTHS};

/// A mean that rests on fewer campaigns with a value other than zero is marked as rough.
const ENOUGH_NON_ZERO: u64 = 30;
/// So is one with a value more deviations out than this, if so few like it would make up all the variance.
const FAR_DEVIATIONS: f64 = 5.0;
const FEW_OUTLIERS: f64 = 10.0;
/// More than one campaign can count of anything.
const MAX_COUNT: u128 = MAX_FIRINGS as u128 * MAX_MONTHS as u128;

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

    /// Whether so many campaigns could have given these sums.
    pub fn is_consistent(&self, campaigns: u64) -> bool {
        let non_zero = u128::from(self.non_zero);
        self.non_zero <= campaigns
            && (non_zero..=non_zero * MAX_COUNT).contains(&self.sum)
            && (self.sum / non_zero.max(1) * self.sum..=self.sum * (self.sum + 1 - non_zero).min(MAX_COUNT))
                .contains(&self.squares)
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
        // Measured from a whole number near the mean, so that nothing large is taken away in floating point.
        let (whole, rest) = (self.sum / u128::from(campaigns.max(1)), self.sum % u128::from(campaigns.max(1)));
        let squares = self.squares.saturating_sub(whole * (self.sum + rest));
        let estimate = student(mean, squares as f64 - (rest as f64).powi(2) / campaigns as f64, campaigns);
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

    /// `whole` is consistent itself.
    pub fn is_consistent(&self, whole: &Counts) -> bool {
        self.part.is_consistent(whole.non_zero)
            && self.part.sum <= whole.sum
            && (self.part.squares..=whole.squares).contains(&self.products)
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
        self.squares.add_product(value, value);
        self.extent.add(value);
    }

    pub fn merge(&mut self, other: &Self) {
        self.non_zero += other.non_zero;
        self.sum.merge(&other.sum);
        self.squares.merge(&other.squares);
        self.extent.merge(&other.extent);
    }

    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// Whether a few campaigns decide it.
    pub fn is_rough(&self) -> bool {
        let has_outliers =
            self.moments().zip(self.extent.ends()).is_some_and(|((mean, variance), [least, greatest])| {
                let share = FAR_DEVIATIONS.powi(2).max(self.extent.count() as f64 / FEW_OUTLIERS);
                variance > 0.0 && (mean - least).max(greatest - mean).powi(2) > share * variance
            });
        self.non_zero < ENOUGH_NON_ZERO || has_outliers
    }

    /// Adds the most that was lost if each square was rounded, so that the interval errs on the wide side.
    pub fn allow_for_rounded_squares(&mut self) {
        self.squares.add_product(self.squares.over(1).min(f64::MAX), f64::EPSILON);
    }

    /// Whether these could be the sums of at most so many numbers.
    pub fn is_consistent(&self, most: u64) -> bool {
        let count = self.extent.count();
        let fit_the_extent = |bucket: Bucket<u64>| {
            let [least, greatest] = [bucket.least, bucket.greatest].map(unordered);
            let (size, mean, square) =
                (least.abs().max(greatest.abs()), self.sum.over(count), self.squares.over(count));
            let slack = size * 1e-12 + f64::MIN_POSITIVE.sqrt();
            bucket.is_consistent()
                && least.is_finite()
                && greatest.is_finite()
                && (least - slack..=greatest + slack).contains(&mean)
                && ((size * size).is_infinite() || (mean.abs() - slack..=size + slack).contains(&square.sqrt()))
        };
        self.non_zero <= count
            && count <= most
            && self.sum.is_consistent(count)
            && self.squares.is_consistent(2 * count)
            && self.extent.0.is_none_or(fit_the_extent)
    }

    /// The mean, and the variance of one value.
    pub fn moments(&self) -> Option<(f64, f64)> {
        let ([least, greatest], count) = (self.extent.ends()?, self.extent.count());
        let (mean, size) = (self.sum.over(count), least.abs().max(greatest.abs()));
        Some(match least == greatest {
            true => (least, 0.0),
            false if (size * count as f64).powi(2).is_infinite() => (mean, f64::INFINITY),
            false => (mean, (scatter([&self.sum; 2], &self.squares, count).over(count) / count as f64).max(0.0)),
        })
    }

    pub fn mean(&self) -> Estimate {
        let count = self.extent.count();
        self.moments().map_or(Estimate::UNKNOWN, |(mean, variance)| student(mean, variance * count as f64, count))
    }
}
