//! Tests of whether two versions differ, on campaigns that share their draws.

use serde::{Deserialize, Serialize};

use super::binomial::Binomial;
use super::exact::ExactSum;
use super::interval::{Estimate, student, student_tail};

/// With fewer campaigns that differ, their signs are trusted more than their sizes.
const ENOUGH_DIFFERING: u64 = 30;

/// A sum that does not depend on the order of its terms.
pub trait Sum: Clone + Default + Serialize + serde::de::DeserializeOwned {
    /// What a variance is worked out in. It is a small difference of large sums, where values lie far from zero.
    type Number: From<f64> + std::ops::Add<Output = Self::Number> + std::ops::Mul<Output = Self::Number>;

    fn add_product(&mut self, a: f64, b: f64);
    fn merge(&mut self, other: &Self);
    fn number(&self) -> Self::Number;
    fn divide(number: Self::Number, count: u64) -> f64;
    /// Whether so many campaigns could have given it, with room to spare for adding others.
    fn is_consistent(&self, campaigns: u64) -> bool;
}

/// For counts and for changes of date, which are whole and never far from zero for their spread.
impl Sum for i128 {
    type Number = f64;

    fn add_product(&mut self, a: f64, b: f64) {
        *self += i128::from(a as i64) * i128::from(b as i64);
    }

    fn merge(&mut self, other: &Self) {
        *self += other;
    }

    fn number(&self) -> f64 {
        *self as f64
    }

    fn divide(number: f64, count: u64) -> f64 {
        number / count as f64
    }

    fn is_consistent(&self, campaigns: u64) -> bool {
        self.unsigned_abs() <= u128::from(campaigns) << 80
    }
}

impl Sum for ExactSum {
    type Number = Self;

    fn add_product(&mut self, a: f64, b: f64) {
        Self::add_product(self, a, b);
    }

    fn merge(&mut self, other: &Self) {
        Self::merge(self, other);
    }

    fn number(&self) -> Self {
        self.clone()
    }

    fn divide(number: Self, count: u64) -> f64 {
        number.over(count)
    }

    fn is_consistent(&self, campaigns: u64) -> bool {
        Self::is_consistent(self, 2 * campaigns)
    }
}

/// The covariance of two numbers times the square of `count`, from their sums and the sum of their products.
pub fn scatter<S: Sum>(sums: [&S; 2], products: &S, count: u64) -> S::Number {
    products.number() * (count as f64).into() + sums[0].number() * sums[1].number() * (-1.0).into()
}

/// The means and covariances of `N` numbers that each campaign has. A campaign of zeros need not be added.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "S: Serialize + serde::de::DeserializeOwned, [S; N]: Serialize + serde::de::DeserializeOwned")]
pub struct Moments<S, const N: usize> {
    sums: [S; N],
    /// Of each number with itself and those before it.
    products: Vec<S>,
}

impl<S: Sum, const N: usize> Default for Moments<S, N> {
    fn default() -> Self {
        Self { sums: std::array::from_fn(|_| S::default()), products: vec![S::default(); N * (N + 1) / 2] }
    }
}

impl<S: Sum, const N: usize> Moments<S, N> {
    fn pairs() -> impl Iterator<Item = (usize, usize)> {
        (0..N).flat_map(|row| (0..=row).map(move |column| (row, column)))
    }

    pub fn add(&mut self, values: [f64; N]) {
        self.sums.iter_mut().zip(values).for_each(|(sum, value)| sum.add_product(value, 1.0));
        self.products
            .iter_mut()
            .zip(Self::pairs())
            .for_each(|(sum, (row, column))| sum.add_product(values[row], values[column]));
    }

    pub fn merge(&mut self, other: &Self) {
        let own = self.sums.iter_mut().chain(&mut self.products);
        own.zip(other.sums.iter().chain(&other.products)).for_each(|(sum, other)| sum.merge(other));
    }

    fn is_consistent(&self, campaigns: u64) -> bool {
        self.products.len() == N * (N + 1) / 2
            && self.sums.iter().chain(&self.products).all(|sum| sum.is_consistent(campaigns))
    }

    pub fn means(&self, count: u64) -> [f64; N] {
        self.sums.each_ref().map(|sum| S::divide(sum.number(), count))
    }

    /// The variance of the sum of the numbers, each times its weight.
    pub fn variance(&self, weights: [f64; N], count: u64) -> f64 {
        if !weights.iter().all(|weight| weight.is_finite()) {
            return 0.0;
        }
        let terms = self.products.iter().zip(Self::pairs()).map(|(products, (row, column))| {
            let weight =
                S::Number::from(weights[row]) * weights[column].into() * f64::from(1 + u8::from(row != column)).into();
            scatter([&self.sums[row], &self.sums[column]], products, count) * weight
        });
        (S::divide(terms.fold(0.0.into(), |total, term| total + term), count) / count as f64).max(0.0)
    }
}

/// A change, and the chance of seeing so large a one if there were none.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    pub estimate: Estimate,
    pub p_value: f64,
}

impl Difference {
    fn of(change: f64, variance: f64, count: u64) -> Self {
        let error = (variance / (count - 1) as f64).sqrt();
        let p_value =
            if change == 0.0 || error.is_nan() { 1.0 } else { 2.0 * student_tail(change.abs() / error, count - 1) };
        Self { estimate: student(change, variance * count as f64, count), p_value }
    }
}

/// How many campaigns went down, and how many up.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Signs([u64; 2]);

impl Signs {
    pub fn add(&mut self, before: f64, after: f64) {
        self.0[usize::from(after > before)] += u64::from(after != before);
    }

    pub fn merge(&mut self, other: &Self) {
        self.0 = [self.0[0] + other.0[0], self.0[1] + other.0[1]];
    }

    pub fn is_consistent(&self, campaigns: u64) -> bool {
        self.0[0].saturating_add(self.0[1]) <= campaigns
    }

    pub fn differing(&self) -> u64 {
        self.0[0] + self.0[1]
    }

    /// The exact sign test.
    pub fn p_value(&self) -> f64 {
        (2.0 * Binomial::new(self.differing(), 0.5).at_most(self.0[0].min(self.0[1]))).min(1.0)
    }
}

/// One number, before and after.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct PairedMean<S: Sum> {
    signs: Signs,
    changes: Moments<S, 1>,
}

impl<S: Sum> PairedMean<S> {
    pub fn add(&mut self, before: f64, after: f64) {
        if before != after {
            self.signs.add(before, after);
            self.changes.add([after - before]);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.signs.merge(&other.signs);
        self.changes.merge(&other.changes);
    }

    pub fn is_consistent(&self, campaigns: u64) -> bool {
        self.signs.is_consistent(campaigns) && self.changes.is_consistent(campaigns)
    }

    /// `is_a_truth` says that the number is 0 or 1, for which the sign test is exact.
    pub fn difference(&self, count: u64, is_a_truth: bool) -> Difference {
        let by_size = Difference::of(self.changes.means(count)[0], self.changes.variance([1.0], count), count);
        let by_sign = is_a_truth || self.signs.differing() < ENOUGH_DIFFERING;
        if by_sign { Difference { p_value: self.signs.p_value(), ..by_size } } else { by_size }
    }
}

/// A part of a whole, before and after.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct PairedShare<S: Sum> {
    differing: u64,
    moments: Moments<S, 4>,
}

impl<S: Sum> PairedShare<S> {
    pub fn add(&mut self, before: [f64; 2], after: [f64; 2]) {
        self.differing += u64::from(before != after);
        self.moments.add([before[0], before[1], after[0], after[1]]);
    }

    pub fn merge(&mut self, other: &Self) {
        self.differing += other.differing;
        self.moments.merge(&other.moments);
    }

    pub fn is_consistent(&self, campaigns: u64) -> bool {
        self.differing <= campaigns && self.moments.is_consistent(campaigns)
    }

    pub fn difference(&self, count: u64) -> Difference {
        let [part_before, whole_before, part_after, whole_after] = self.moments.means(count);
        let (before, after) = (part_before / whole_before, part_after / whole_after);
        let weights = [-1.0 / whole_before, before / whole_before, 1.0 / whole_after, -after / whole_after];
        let difference = Difference::of(after - before, self.moments.variance(weights, count), count);
        // A share of a handful of firings can come out with no spread at all, and prove nothing by it.
        let evidence = self.differing.min((whole_before.min(whole_after) * count as f64) as u64);
        if evidence < ENOUGH_DIFFERING { Difference { p_value: 1.0, ..difference } } else { difference }
    }
}

/// The greatest p-value that counts as a discovery, if at most `rate` of the discoveries are to be false. This is
/// Benjamini and Yekutieli's rule, which holds however the tests depend on each other.
pub fn discovery_threshold(mut p_values: Vec<f64>, rate: f64) -> f64 {
    p_values.sort_by(f64::total_cmp);
    let tests = p_values.len() as f64;
    let harmonic: f64 = (1..=p_values.len()).map(|test| 1.0 / test as f64).sum();
    let passing = (1u32..).zip(p_values).filter(|&(rank, p)| p <= rate * f64::from(rank) / (tests * harmonic));
    passing.last().map_or(-1.0, |(_, p)| p)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_steps_up_past_a_test_that_fails_alone() {
        // With four tests the steps are 0.006, 0.012, 0.018 and 0.024.
        assert_eq!(discovery_threshold(vec![0.5, 0.011, 0.007, 0.019], 0.05), 0.011);
        assert!(discovery_threshold(vec![0.5, 0.013, 0.007, 0.019], 0.05) < 0.0);
    }
}
