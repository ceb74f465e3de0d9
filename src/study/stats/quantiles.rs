//! Quantiles of any number of values, in bounded memory.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::interval::{Estimate, median_ranks};

/// With no more distinct values than this, the quantiles are exact.
const MAX_BUCKETS: usize = 1024;

/// Some values that lie close together.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bucket<T> {
    pub count: u64,
    pub least: T,
    pub greatest: T,
}

impl<T: Copy + Ord> Bucket<T> {
    pub fn of(value: T) -> Self {
        Self { count: 1, least: value, greatest: value }
    }

    pub fn is_consistent(&self) -> bool {
        self.least <= self.greatest && self.count > u64::from(self.least != self.greatest)
    }

    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        (self.least, self.greatest) = (self.least.min(other.least), self.greatest.max(other.greatest));
    }
}

/// The bucket that holds the value of this rank, counting from 1, and how many of its own come before that value.
pub fn locate<'b, K, T>(
    buckets: impl Iterator<Item = (K, &'b Bucket<T>)>,
    rank: u64,
) -> Option<(K, &'b Bucket<T>, u64)> {
    let mut before = rank.checked_sub(1)?;
    for (key, bucket) in buckets {
        match before.checked_sub(bucket.count) {
            Some(rest) => before = rest,
            None => return Some((key, bucket, before)),
        }
    }
    None
}

/// Values are bucketed by their leading bits: as many as leave few enough buckets.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Quantiles {
    shift: u32,
    buckets: BTreeMap<u64, Bucket<u64>>,
}

impl Quantiles {
    /// `value` is not NaN.
    pub fn add(&mut self, value: f64) {
        self.absorb(Bucket::of(ordered(value + 0.0)));
        self.coarsen_to(self.shift);
    }

    pub fn merge(&mut self, other: &Self) {
        self.coarsen_to(other.shift);
        other.buckets.values().for_each(|&bucket| self.absorb(bucket));
        self.coarsen_to(self.shift);
    }

    fn absorb(&mut self, bucket: Bucket<u64>) {
        self.buckets.entry(bucket.least >> self.shift).and_modify(|known| known.merge(&bucket)).or_insert(bucket);
    }

    fn coarsen_to(&mut self, shift: u32) {
        while self.shift < shift || self.buckets.len() > MAX_BUCKETS {
            self.shift += 1;
            std::mem::take(&mut self.buckets).into_values().for_each(|bucket| self.absorb(bucket));
        }
    }

    pub fn count(&self) -> u64 {
        self.buckets.values().fold(0, |count, bucket| count.saturating_add(bucket.count))
    }

    pub fn is_consistent(&self) -> bool {
        let is_sound = |(&key, bucket): (&u64, &Bucket<u64>)| {
            let belongs = |bits: u64| bits >> self.shift == key && !unordered(bits).is_nan();
            bucket.is_consistent() && belongs(bucket.least) && belongs(bucket.greatest)
        };
        self.shift < u64::BITS && self.buckets.iter().all(is_sound)
    }

    pub fn median(&self) -> Estimate {
        let [middle, low, high] =
            median_ranks(self.count()).map(|rank| locate(self.buckets.iter(), rank).map(|found| found.1));
        middle.map_or(Estimate::UNKNOWN, |middle| Estimate {
            value: unordered(middle.least),
            low: low.map_or(f64::NEG_INFINITY, |bucket| unordered(bucket.least)),
            high: high.map_or(f64::INFINITY, |bucket| unordered(bucket.greatest)),
        })
    }
}

/// Bits that sort as the numbers do.
pub fn ordered(value: f64) -> u64 {
    if value.is_sign_negative() { !value.to_bits() } else { value.to_bits() | 1 << 63 }
}

pub fn unordered(bits: u64) -> f64 {
    f64::from_bits(if bits >> 63 == 1 { bits & !(1 << 63) } else { !bits })
}

#[cfg(test)]
mod tests {
    use super::Quantiles;

    #[test]
    fn any_split_merges_to_the_whole() {
        let values: Vec<f64> = (0..9001).map(|n| f64::from(n * 7919 % 9001) * 0.37 - 500.0).collect();
        let sketch = |values: &[f64]| {
            let mut sketch = Quantiles::default();
            values.iter().for_each(|&value| sketch.add(value));
            sketch
        };
        let whole = sketch(&values).median();
        assert!(whole.low < 1165.0 && 1165.0 < whole.high && (whole.value - 1165.0).abs() < 20.0, "{whole:?}");
        for cut in [0, 10, 1500, 9000] {
            let mut merged = sketch(&values[..cut]);
            merged.merge(&sketch(&values[cut..]));
            assert_eq!(merged.median(), whole);
        }
    }
}
