//! Plays many campaigns side by side.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::budget::Budget;
use crate::model::Symbol;
use crate::sim::{Convoy, Ending, Firing, Lapse, Observer, RunError, Simulator, View};

/// Which campaigns to play, and what to look at in them.
#[derive(Clone)]
pub struct Sample<'a> {
    /// Their numbers. With the seed, a number decides all that happens in a campaign.
    pub campaigns: Range<u64>,
    /// Counts only what happens to this nation.
    pub nation: Option<Symbol>,
    /// Called after each campaign, from the thread that played it.
    pub progress: &'a (dyn Fn() + Sync),
    /// Once this is set, no more campaigns are started. Those that were played are then the first so many, at least one.
    pub cancelled: &'a AtomicBool,
    /// No more threads than this play at once.
    pub most_threads: u64,
    /// Called with about how many campaigns are still to come, by a study that does not know that at the start.
    pub forecast: &'a (dyn Fn(u64) + Sync),
    /// When this runs out, the study stops as if it were cancelled.
    pub budget: Option<&'a Budget>,
    /// The odds also give each goal's answer as it stands every so many months.
    pub every: Option<NonZeroU32>,
    /// The odds also keep each campaign's answers.
    pub keeps_rows: bool,
}

static NEVER_CANCELLED: AtomicBool = AtomicBool::new(false);

impl<'a> Sample<'a> {
    /// The first `count` campaigns, for all nations.
    pub fn of(count: u64) -> Self {
        Self {
            campaigns: 0..count,
            nation: None,
            progress: &|| (),
            cancelled: &NEVER_CANCELLED,
            most_threads: u64::MAX,
            forecast: &|_| (),
            budget: None,
            every: None,
            keeps_rows: false,
        }
    }

    /// The same sample, which stops once any thread sets `flag`. The study then returns what it has, marked `partial`.
    pub fn cancelled_by(self, flag: &'a AtomicBool) -> Self {
        Self { cancelled: flag, ..self }
    }

    /// The same sample, which calls `progress` after each campaign.
    pub fn with_progress(self, progress: &'a (dyn Fn() + Sync)) -> Self {
        Self { progress, ..self }
    }

    /// The same sample, which calls `forecast` whenever the study has a better idea of how many campaigns are to come.
    pub fn with_forecast(self, forecast: &'a (dyn Fn(u64) + Sync)) -> Self {
        Self { forecast, ..self }
    }

    /// The same sample, which stops when a budget runs out.
    pub fn within(self, budget: &'a Budget) -> Self {
        Self { budget: Some(budget), ..self }
    }

    /// The same sample, with a series for each goal that has a point every so many months; or none, for 0.
    pub fn every(self, months: u32) -> Self {
        Self { every: NonZeroU32::new(months), ..self }
    }

    /// The same sample, of other campaigns.
    pub fn over(&self, campaigns: Range<u64>) -> Self {
        Self { campaigns, ..self.clone() }
    }

    /// How many campaigns it asks for.
    pub fn count(&self) -> u64 {
        self.campaigns.end.saturating_sub(self.campaigns.start)
    }

    /// Whether its flag has been set, or its budget has run out.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed) || self.is_out_of_budget()
    }

    /// Whether its budget has run out, and its flag has not been set.
    pub fn is_out_of_budget(&self) -> bool {
        self.budget.is_some_and(Budget::has_run_out) && !self.cancelled.load(Relaxed)
    }

    /// Runs a study, and also returns how many campaigns it played: fewer than it asked for, if it was cancelled.
    #[doc(hidden)]
    pub fn counting<T>(&self, study: impl FnOnce(&Sample) -> T) -> (T, u64) {
        let played = AtomicU64::new(0);
        let progress = || {
            played.fetch_add(1, Relaxed);
            (self.progress)();
        };
        (study(&Sample { progress: &progress, ..self.clone() }), played.load(Relaxed))
    }

    fn threads(&self) -> u64 {
        self.count().min(self.most_threads).clamp(1, rayon::current_num_threads() as u64)
    }

    /// The memory for one thread's campaigns. A lone campaign gets all the threads.
    pub(super) fn worker<'s, O>(&self, simulator: &'s Simulator, observer: impl Fn() -> O) -> BatchWorker<'s, O> {
        let share = usize::try_from(self.count().div_ceil(self.threads())).unwrap_or(usize::MAX);
        let convoy = if self.count() == 1 { Convoy::parallel(simulator) } else { Convoy::new(simulator, share) };
        BatchWorker { observers: (0..convoy.width()).map(|_| observer()).collect(), convoy }
    }

    /// Plays the campaigns under observers, and has `settle` add each to the sums of its thread. Returns those, with the
    /// thread's observers.
    pub(super) fn watch<T: Send, O: Observer + Send>(
        &self,
        simulator: &Simulator,
        sums: impl Fn() -> T + Sync,
        observer: impl Fn() -> O + Sync,
        settle: impl Fn(&mut T, &mut O, &mut Ending) + Sync,
    ) -> Result<Vec<(T, Vec<O>)>, RunError> {
        let most_threads = simulator.most_threads().min(self.most_threads);
        let workers = Self { most_threads, ..self.clone() }.play::<_, RunError>(
            || (sums(), self.worker(simulator, &observer)),
            |(_, worker)| worker.observers.len(),
            |(sums, worker), numbers| {
                let endings = worker.play(simulator.model().seed, numbers)?;
                endings.for_each(|(observer, mut ending)| settle(sums, observer, &mut ending));
                Ok(())
            },
        )?;
        Ok(workers.into_iter().map(|(sums, worker)| (sums, worker.observers)).collect())
    }

    /// Gives each thread a worker from `start`, and hands the campaigns out in runs no longer than its `width`. Returns
    /// the workers, at least one; or the error of the lowest campaign that fails.
    pub(super) fn play<W: Send, E: Send>(
        &self,
        start: impl Fn() -> W + Sync,
        width: impl Fn(&W) -> usize + Sync,
        play: impl Fn(&mut W, Range<u64>) -> Result<(), E> + Sync,
    ) -> Result<Vec<W>, E> {
        let allowed = self.budget.map_or(self.count(), |budget| budget.take(self.count()).max(self.count().min(1)));
        let (next, end) = (AtomicU64::new(self.campaigns.start), AtomicU64::new(self.campaigns.start + allowed));
        let must_stop = || self.cancelled.load(Relaxed) || self.budget.is_some_and(Budget::is_overdue);
        // Runs are handed out in order, so every campaign below one that fails is still played.
        let take = |most: u64| {
            let (end, mut run) = (end.load(Relaxed), 0..0);
            let claim = |first: u64| {
                run = first..first + most.min(end.checked_sub(first)?.div_ceil(self.threads()));
                let is_over = run.is_empty() || must_stop() && first > self.campaigns.start;
                (!is_over).then_some(run.end)
            };
            next.fetch_update(Relaxed, Relaxed, claim).ok().map(|_| run)
        };
        let work = |_| {
            // Runs start short. If many campaigns run away, few will then have done so side by side.
            let (mut worker, mut length) = (start(), 1);
            while let Some(run) = take(length) {
                if let Err(error) = play(&mut worker, run.clone()) {
                    end.fetch_min(run.end, Relaxed);
                    // A lower campaign of the run may have been about to fail.
                    drop(worker);
                    let mut fresh = None;
                    let alone = |number: u64| play(fresh.get_or_insert_with(&start), number..number + 1).err();
                    let lower = (run.start..run.end - 1).find_map(alone);
                    return Err((run.start, lower.unwrap_or(error)));
                }
                run.for_each(|_| (self.progress)());
                length = (length * 2).min(width(&worker) as u64);
            }
            Ok(worker)
        };
        let threads = (0..self.threads() as usize).into_par_iter().with_max_len(1);
        let mut outcomes: Vec<Result<W, (u64, E)>> = threads.map(work).collect();
        outcomes.sort_by_key(|outcome| outcome.as_ref().map_or_else(|failure| failure.0, |_| u64::MAX));
        outcomes.into_iter().collect::<Result<_, _>>().map_err(|failure| failure.1)
    }
}

/// A convoy, and an observer for each campaign that it has room for.
pub struct BatchWorker<'s, O> {
    convoy: Convoy<'s>,
    pub observers: Vec<O>,
}

impl<O: Observer> BatchWorker<'_, O> {
    /// There are no more `numbers` than observers.
    pub fn play(
        &mut self,
        seed: u64,
        numbers: Range<u64>,
    ) -> Result<impl Iterator<Item = (&mut O, Ending<'_>)>, RunError> {
        self.convoy.play(seed, numbers.start, &mut self.observers[..(numbers.end - numbers.start) as usize])
    }
}

/// Lets two observers count one campaign.
pub struct Both<A, B>(pub A, pub B);

/// Lets any number of observers of one type count it.
pub struct Each<A>(pub Vec<A>);

macro_rules! pass_on {
    ($($method:ident($($name:ident: $of_type:ty),*);)*) => {
        impl<A: Observer, B: Observer> Observer for Both<A, B> {
            fn watches_months(&self) -> bool {
                self.0.watches_months() || self.1.watches_months()
            }

            fn watches_days(&self) -> bool {
                self.0.watches_days() || self.1.watches_days()
            }
        $(
            #[inline(always)]
            fn $method(&mut self, $($name: $of_type),*) {
                self.0.$method($($name),*);
                self.1.$method($($name),*);
            }
        )*}

        impl<A: Observer> Observer for Each<A> {
            fn watches_days(&self) -> bool {
                self.0.iter().any(A::watches_days)
            }
        $(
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
    rolling_day(view: &mut View);
    arriving(event: crate::model::EventId, frame: &crate::sim::Frame, view: &mut View);
    reached(checkpoint: u32, frame: &crate::sim::Frame, date: crate::model::Date, view: &mut View);
    lapsed(lapse: &Lapse, view: &mut View);
    fired(firing: &Firing);
    choosing(firing: &Firing, from: Symbol, view: &mut View);
    chose(firing: &Firing, option: u32, overruled: bool);
    month_ended(view: &mut View);
}
