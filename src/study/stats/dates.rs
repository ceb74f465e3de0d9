//! The dates on which something first happened.

use serde::{Deserialize, Serialize};

use super::quantiles::{Bucket, locate};
use crate::model::{Date, Month};

/// For each month that has any: how many, and the earliest and latest tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Dates(Vec<(i32, Bucket<u32>)>);

impl Dates {
    pub fn add(&mut self, date: Date) {
        self.absorb(date.month.0, Bucket::of(date.tick));
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|&(month, bucket)| self.absorb(month, bucket));
    }

    fn absorb(&mut self, month: i32, bucket: Bucket<u32>) {
        match self.0.binary_search_by_key(&month, |entry| entry.0) {
            Ok(at) => self.0[at].1.merge(&bucket),
            Err(at) => self.0.insert(at, (month, bucket)),
        }
    }

    /// How many are before each of some months, which are in order.
    pub fn before(&self, months: &[Month]) -> Vec<u64> {
        let (mut entries, mut count) = (self.0.iter().peekable(), 0);
        let up_to = |month: &Month| {
            while let Some((_, bucket)) = entries.next_if(|entry| entry.0 < month.0) {
                count += bucket.count;
            }
            count
        };
        months.iter().map(up_to).collect()
    }

    /// The date of this rank, counting from 1, as a fractional year. Within a month they are taken to be evenly spread.
    pub fn at_rank(&self, rank: u64) -> Option<f64> {
        let (month, bucket, before) = locate(self.0.iter().map(|(month, bucket)| (Month(*month), bucket)), rank)?;
        let way = u128::from(bucket.greatest - bucket.least) * u128::from(before) / u128::from(bucket.count - 1).max(1);
        Some(Date { month, tick: bucket.least + way as u32 }.years())
    }
}
