//! The dates on which something first happened.

use super::quantiles::{Bucket, locate};
use crate::model::{Date, Month};

/// For each month that has any: how many, and the earliest and latest tick.
#[derive(Clone, Debug, Default)]
pub struct Dates(Vec<(Month, Bucket<u32>)>);

impl Dates {
    pub fn add(&mut self, date: Date) {
        self.absorb(date.month, Bucket::of(date.tick));
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|&(month, bucket)| self.absorb(month, bucket));
    }

    fn absorb(&mut self, month: Month, bucket: Bucket<u32>) {
        match self.0.binary_search_by_key(&month, |entry| entry.0) {
            Ok(at) => self.0[at].1.merge(&bucket),
            Err(at) => self.0.insert(at, (month, bucket)),
        }
    }

    /// The date of this rank, counting from 1, as a fractional year. Within a month they are taken to be evenly spread.
    pub fn at_rank(&self, rank: u64) -> Option<f64> {
        let (month, bucket, before) = locate(self.0.iter().map(|(month, bucket)| (*month, bucket)), rank)?;
        let way = u128::from(bucket.greatest - bucket.least) * u128::from(before) / u128::from(bucket.count - 1).max(1);
        Some(Date { month, tick: bucket.least + way as u32 }.years())
    }
}
