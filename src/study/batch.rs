//! Plays many campaigns side by side.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use crate::model::Symbol;
use crate::sim::{Campaign, RunError, Simulator};

/// Which campaigns to play, and what to look at in them.
#[derive(Clone)]
pub struct Sample<'a> {
    pub campaigns: Range<u64>,
    /// Counts only what happens to this nation.
    pub nation: Option<Symbol>,
    /// Called after each campaign, from the thread that played it.
    pub progress: &'a (dyn Fn() + Sync),
}

impl Sample<'_> {
    /// The first `count` campaigns, for all nations.
    pub fn of(count: u64) -> Self {
        Self { campaigns: 0..count, nation: None, progress: &|| () }
    }

    pub fn count(&self) -> u64 {
        self.campaigns.end.saturating_sub(self.campaigns.start)
    }

    /// The memory for one thread's campaigns. A lone campaign gets all the threads.
    pub(super) fn campaign<'s>(&self, simulator: &'s Simulator) -> Campaign<'s> {
        if self.count() == 1 { Campaign::parallel(simulator) } else { Campaign::new(simulator) }
    }

    /// Gives each thread a worker from `start`, and hands the campaigns out one at a time. Returns the workers, at
    /// least one; or the error of the lowest campaign that fails.
    pub(super) fn play<W: Send>(
        &self,
        start: impl Fn() -> W + Sync,
        play: impl Fn(&mut W, u64) -> Result<(), RunError> + Sync,
    ) -> Result<Vec<W>, RunError> {
        let (next, end) = (AtomicU64::new(self.campaigns.start), AtomicU64::new(self.campaigns.end));
        let work = |_| {
            let mut worker = start();
            // Numbers are handed out in order, so every campaign below one that fails is still played.
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for number in numbers.take_while(|&number| number < end.load(Relaxed)) {
                play(&mut worker, number).inspect_err(|_| _ = end.fetch_min(number, Relaxed))?;
                (self.progress)();
            }
            Ok(worker)
        };
        let threads = self.count().clamp(1, rayon::current_num_threads() as u64) as usize;
        let mut outcomes: Vec<Result<W, RunError>> = (0..threads).into_par_iter().with_max_len(1).map(work).collect();
        outcomes.sort_by_key(|outcome| outcome.as_ref().map_or_else(|error| error.campaign, |_| u64::MAX));
        outcomes.into_iter().collect()
    }
}
