//! Plays many campaigns side by side.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use crate::model::Symbol;
use crate::sim::{Campaign, Firing, Lapse, Observer, Simulator, View};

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

    /// The same sample, of other campaigns.
    pub fn over(&self, campaigns: Range<u64>) -> Self {
        Self { campaigns, ..self.clone() }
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
    pub(super) fn play<W: Send, E: Send>(
        &self,
        start: impl Fn() -> W + Sync,
        play: impl Fn(&mut W, u64) -> Result<(), E> + Sync,
    ) -> Result<Vec<W>, E> {
        let (next, end) = (AtomicU64::new(self.campaigns.start), AtomicU64::new(self.campaigns.end));
        let work = |_| {
            let mut worker = start();
            // Numbers are handed out in order, so every campaign below one that fails is still played.
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for number in numbers.take_while(|&number| number < end.load(Relaxed)) {
                play(&mut worker, number)
                    .map_err(|error| (number, error))
                    .inspect_err(|_| _ = end.fetch_min(number, Relaxed))?;
                (self.progress)();
            }
            Ok(worker)
        };
        let threads = self.count().clamp(1, rayon::current_num_threads() as u64) as usize;
        let mut outcomes: Vec<Result<W, (u64, E)>> = (0..threads).into_par_iter().with_max_len(1).map(work).collect();
        outcomes.sort_by_key(|outcome| outcome.as_ref().map_or_else(|failure| failure.0, |_| u64::MAX));
        outcomes.into_iter().collect::<Result<_, _>>().map_err(|failure| failure.1)
    }
}

/// Lets two observers count one campaign.
pub struct Both<'o, A, B>(pub &'o mut A, pub &'o mut B);

/// Lets any number of observers of one type count it.
pub struct Each<'o, A>(pub &'o mut [A]);

macro_rules! pass_on {
    ($($method:ident($($name:ident: $of_type:ty),*);)*) => {
        impl<A: Observer, B: Observer> Observer for Both<'_, A, B> {$(
            #[inline(always)]
            fn $method(&mut self, $($name: $of_type),*) {
                self.0.$method($($name),*);
                self.1.$method($($name),*);
            }
        )*}

        impl<A: Observer> Observer for Each<'_, A> {$(
            #[inline(always)]
            fn $method(&mut self, $($name: $of_type),*) {
                self.0.iter_mut().for_each(|observer| observer.$method($($name),*));
            }
        )*}
    };
}

// Changes are not passed on, as only a chronicle wants them.
pass_on! {
    rolling(view: &mut View);
    lapsed(lapse: &Lapse, view: &mut View);
    fired(firing: &Firing);
    choosing(firing: &Firing, from: Symbol, view: &mut View);
    chose(firing: &Firing, option: u32, overruled: bool);
    month_ended(view: &mut View);
}
