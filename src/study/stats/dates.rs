//! The dates on which something first happened.

use serde::{Deserialize, Serialize};

use super::quantiles::{Bucket, locate};
use crate::model::{Date, Month, TICKS_PER_MONTH};

/// At this shift a bucket is a whole month, and none is ever wider.
const WHOLE_MONTH: u32 = TICKS_PER_MONTH.ilog2() + 1;
/// Stands for a sum of ticks that has overflowed, or that a shard of format 1 never kept.
const UNKNOWN: u64 = u64::MAX;

/// A month, some of the dates in it as ticks, and their sum.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct DateBucket(i32, Bucket<u32>, #[serde(default = "unknown")] u64);

fn unknown() -> u64 {
    UNKNOWN
}

/// Each month is cut into equal buckets: the narrowest that leave few enough in use, or else one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<DateBucket>", into = "Vec<DateBucket>")]
pub struct Dates {
    shift: u32,
    /// In order.
    entries: Vec<DateBucket>,
}

impl From<Vec<DateBucket>> for Dates {
    fn from(entries: Vec<DateBucket>) -> Self {
        let differing_bits = entries.iter().map(|entry| u32::BITS - (entry.1.least ^ entry.1.greatest).leading_zeros());
        Self { shift: differing_bits.max().unwrap_or(0).min(WHOLE_MONTH), entries }
    }
}

impl From<Dates> for Vec<DateBucket> {
    fn from(dates: Dates) -> Self {
        dates.entries
    }
}

impl DateBucket {
    fn key(&self, shift: u32) -> (i32, u32) {
        (self.0, self.1.least >> shift)
    }

    fn merge(&mut self, other: &Self) {
        self.1.merge(&other.1);
        self.2 = self.2.saturating_add(other.2);
    }

    /// How far from the least to the greatest lies the date with this share of the others before it.
    fn way(&self, share: f64) -> f64 {
        let (Bucket { count, least, greatest }, count_of) = (self.1, self.1.count as f64);
        let mean = (self.2 as f64 / count_of - f64::from(least)) / f64::from(greatest - least);
        // Evenly spread dates have a mean of a half, with a variance of a twelfth each.
        let is_uneven = count > 2 && (0.0..1.0).contains(&mean) && (mean - 0.5).powi(2) * 12.0 * count_of > 9.0;
        match is_uneven {
            true if mean < 0.5 => exponential_quantile(mean, share),
            true => 1.0 - exponential_quantile(1.0 - mean, 1.0 - share),
            false => share,
        }
    }
}

/// A quantile of the waits under 1 for an event that comes at a steady rate, given their mean, which is under a half.
fn exponential_quantile(mean: f64, share: f64) -> f64 {
    let (mut slow, mut fast) = (0.0, 1.0 / mean.max(1e-12));
    for _ in 0..30 {
        let rate = (slow + fast) / 2.0;
        *if 1.0 / rate - 1.0 / libm::expm1(rate) > mean { &mut slow } else { &mut fast } = rate;
    }
    (-libm::log1p(share * libm::expm1(-fast)) / fast).min(1.0)
}

impl Dates {
    /// How many buckets each of a mod's events may use. A large mod has less memory to spare for each.
    pub fn room(events: usize) -> usize {
        if events <= 2048 { 512 } else { 64 }
    }

    pub fn add(&mut self, date: Date, room: usize) {
        let (entry, shift) = (DateBucket(date.month.0, Bucket::of(date.tick), date.tick.into()), self.shift);
        match self.entries.binary_search_by_key(&entry.key(shift), |entry| entry.key(shift)) {
            Ok(at) => self.entries[at].merge(&entry),
            Err(at) => {
                // Doubling would waste half of it just as the room runs out.
                if self.entries.len() == room {
                    self.entries.reserve_exact(1);
                }
                self.entries.insert(at, entry);
                self.coarsen(room);
            }
        }
    }

    pub fn merge(&mut self, other: &Self, room: usize) {
        self.entries.extend(&other.entries);
        self.entries.sort_by_key(|entry| entry.key(0));
        self.regroup(self.shift.max(other.shift));
        self.coarsen(room);
        self.entries.shrink_to_fit();
    }

    fn coarsen(&mut self, room: usize) {
        while self.entries.len() > room && self.shift < WHOLE_MONTH {
            self.regroup(self.shift + 1);
        }
    }

    fn regroup(&mut self, shift: u32) {
        self.shift = shift;
        self.entries.dedup_by(|later, kept| (later.key(shift) == kept.key(shift)).then(|| kept.merge(later)).is_some());
    }

    /// How many are before each of some months, which are in order.
    pub fn before(&self, months: &[Month]) -> Vec<u64> {
        let (mut entries, mut count) = (self.entries.iter().peekable(), 0);
        let up_to = |month: &Month| {
            while let Some(entry) = entries.next_if(|entry| entry.0 < month.0) {
                count += entry.1.count;
            }
            count
        };
        months.iter().map(up_to).collect()
    }

    /// The date of this rank, counting from 1, as a fractional year: the earliest that it can be, an estimate, and the
    /// latest.
    pub fn at_rank(&self, rank: u64) -> Option<[f64; 3]> {
        let (entry, bucket, before) = locate(self.entries.iter().map(|entry| (entry, &entry.1)), rank)?;
        let &Bucket { count, least, greatest } = bucket;
        let ticks = match before {
            0 => [least; 3],
            _ if before + 1 == count => [greatest; 3],
            _ => {
                let way = entry.way(before as f64 / (count - 1) as f64);
                [least, least + (f64::from(greatest - least) * way) as u32, greatest]
            }
        };
        Some(ticks.map(|tick| Date { month: Month(entry.0), tick }.years()))
    }

    /// Whether these could be `count` dates within some months.
    pub fn is_consistent(&self, count: u64, months: std::ops::Range<i32>) -> bool {
        let is_sound = |DateBucket(month, bucket, _): &DateBucket| {
            months.contains(month) && bucket.is_consistent() && bucket.greatest < TICKS_PER_MONTH
        };
        self.entries.iter().all(is_sound)
            && self.entries.is_sorted_by(|a, b| a.key(self.shift) < b.key(self.shift))
            && self.entries.iter().map(|entry| u128::from(entry.1.count)).sum::<u128>() == count.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_split_merges_to_the_whole_in_bounded_room() {
        for months in [1, 5, 300] {
            let date = |n: u32| Date { month: Month((n * n % months) as i32), tick: n * 7919 % 9001 * 21_000 };
            let sketch = |numbers: std::ops::Range<u32>| {
                let mut sketch = Dates::default();
                numbers.for_each(|n| sketch.add(date(n), 16));
                serde_json::to_string(&sketch).unwrap()
            };
            let read = |text: String| serde_json::from_str::<Dates>(&text).unwrap();
            assert!(read(sketch(0..5000)).entries.len() <= months.max(16) as usize);
            for cut in [0, 3, 17, 2500] {
                let mut merged = read(sketch(0..cut));
                merged.merge(&read(sketch(cut..5000)), 16);
                assert_eq!(serde_json::to_string(&merged).unwrap(), sketch(0..5000));
            }
        }
    }
}
