//! What some campaigns gave. Many give the same, and are worked through once.

use crate::study::stats::{Bounded, Estimate, wilson};

/// A record is compared with no more than so many others.
const MOST_COMPARED: usize = 64;

/// Each with the number of campaigns that gave it.
pub fn grouped<R: PartialEq>(records: Vec<R>) -> Vec<(R, usize)> {
    let mut groups: Vec<(R, usize)> = Vec::new();
    for record in records {
        match groups.iter_mut().take(MOST_COMPARED).find(|group| group.0 == record) {
            Some(group) => group.1 += 1,
            None => groups.push((record, 1)),
        }
    }
    groups
}

pub struct Records<'r, R>(Vec<&'r (R, usize)>);

impl<R> Clone for Records<'_, R> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<'r, R> Records<'r, R> {
    pub fn new(groups: impl Iterator<Item = &'r (R, usize)>) -> Self {
        Self(groups.collect())
    }

    /// Of the campaigns.
    pub fn count(&self) -> usize {
        self.0.iter().map(|group| group.1).sum()
    }

    /// Each at least once.
    pub fn distinct(&self) -> impl Iterator<Item = &R> {
        self.0.iter().map(|group| &group.0)
    }

    pub fn sum(&self, term: impl Fn(&R) -> f64) -> f64 {
        self.0.iter().map(|(record, count)| term(record) * *count as f64).sum()
    }

    /// The share of the campaigns of which something is true.
    pub fn chance(&self, holds: impl Fn(&R) -> bool) -> Estimate {
        wilson(self.sum(|record| holds(record).into()) / self.count() as f64, self.count() as f64)
    }

    /// From a part and a whole of each campaign.
    pub fn share(&self, part_and_whole: impl Fn(&R) -> [f64; 2]) -> Bounded {
        Bounded::of(self.0.iter().map(|(record, count)| (part_and_whole(record), *count)))
    }
}
