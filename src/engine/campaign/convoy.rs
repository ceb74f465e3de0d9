//! The month loop: open, roll and resolve, for one campaign or several in lockstep.

use fearless_simd::{Level, Simd, dispatch};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::{
    Batch, DueList, NextWakeups, Observer, OpenPhase, Resolver, Simulator, View, all_campaigns, spent_after_a_save,
};
use crate::engine::evaluate::{BatchFault, Fault, RunError, Scratch};
use crate::engine::program::Program;
use crate::engine::schedule::{CampaignSet, MAX_LOCKSTEP, Partition, each_campaign, hazard_spent};
use crate::engine::state::{AgendaKey, State};
use crate::engine::util::{CHUNK, LANES, RngKey, outlined, share};
use crate::model::{Date, Day, EventId, Symbol, TICKS_PER_MONTH};

/// A thread needs this many (entity, event) pairs to pay for handing it work every month.
const PAIRS_WORTH_A_THREAD: usize = 100_000;
/// Caps the events and rows of state of all a convoy's campaigns together, so that they fit in the cache.
const LOAD: usize = 1 << 17;

/// The memory for playing several campaigns in lockstep, month by month. Where the world is small they share the work of
/// each roll. Each comes out exactly as it would alone.
///
/// ```
/// use portent::Scenario;
/// use portent::sim::{Convoy, Firing, Observer};
///
/// #[derive(Clone)]
/// struct Count(u32);
///
/// impl Observer for Count {
///     fn fired(&mut self, _: &Firing) {
///         self.0 += 1;
///     }
/// }
///
/// let scenario = Scenario::load("mods/first/comet.events")?;
/// let mut convoy = Convoy::new(scenario.simulator(), 8);
/// let mut counts = vec![Count(0); convoy.width()];
/// for (count, ending) in convoy.play(scenario.model().seed, 0, &mut counts).unwrap() {
///     assert_eq!(count.0 as usize, scenario.run(ending.number)?.firings().count());
/// }
/// # Ok::<(), portent::Error>(())
/// ```
pub struct Convoy<'s> {
    pub(super) simulator: &'s Simulator,
    level: Level,
    pub(super) open_phase: OpenPhase<'s>,
    /// Of the monthly clocks, and of the daily ones.
    pub(super) partitions: Vec<Partition<'s>>,
    pub(super) daily_partitions: Vec<Partition<'s>>,
    /// The next day on which the daily clocks must be rolled even if nothing happens before it.
    pub(super) next_roll_day: u32,
    /// The threads that roll, besides the caller's.
    helpers: usize,
    /// Indexed by campaign, as are the next two.
    pub(super) states: Vec<State>,
    pub(super) scratches: Vec<Scratch>,
    pub(super) due_lists: Vec<DueList>,
}

/// How one campaign of a convoy ended.
pub struct Ending<'c> {
    /// The campaign's, counting from 0.
    pub number: u64,
    /// The state that it ended in.
    pub view: View<'c>,
    partitions: [&'c [Partition<'c>]; 2],
    state: &'c State,
    campaign: usize,
}

impl Ending<'_> {
    /// The hazard that an event's clocks spent, in units of [`HAZARD_UNIT`](crate::sim::HAZARD_UNIT): for one entity or
    /// all. On average it equals the number of times that the event comes up, even where it never does.
    pub fn hazard_spent(&self, event: EventId, entity: Option<Symbol>) -> u128 {
        self.partitions.iter().map(|it| hazard_spent(it, self.campaign, event, entity)).sum::<u128>()
            + spent_after_a_save(self.view.program, self.state, event, entity)
    }
}

impl<'s> Convoy<'s> {
    /// Makes room for as many campaigns as fit, up to `most` and at least one. They are played on the calling thread.
    pub fn new(simulator: &'s Simulator, most: usize) -> Self {
        let program = simulator.program();
        let kinds = program.networks.iter().map(|network| network.kind).chain(program.rules.iter().map(|it| it.kind));
        let lanes = kinds.map(|kind| program.layout.kind(kind).blocks() * LANES);
        let fitting = CHUNK / lanes.fold(LANES, usize::max);
        Self::with_layout(
            simulator,
            most.min(fitting).min(LOAD / (program.events.len() + program.layout.rows)).max(1),
            1,
        )
    }

    /// For a lone campaign, whose nations are shared out among rayon's threads if there is enough work to gain by it.
    pub fn parallel(simulator: &'s Simulator) -> Self {
        let (program, threads) = (simulator.program(), rayon::current_num_threads());
        let clocks = program.networks.iter().filter(|network| !network.is_daily).flat_map(|network| &network.clocks);
        let pairs: usize = clocks.map(|clock| clock.entities.len()).sum();
        let parts = (pairs / PAIRS_WORTH_A_THREAD).clamp(1, threads);
        Self { open_phase: OpenPhase::new(simulator, threads), ..Self::with_layout(simulator, 1, parts) }
    }

    /// At most one of `campaigns` and `parts` is above 1.
    pub(super) fn with_layout(simulator: &'s Simulator, campaigns: usize, parts: usize) -> Self {
        let program = simulator.program();
        let shares = program.networks.iter().zip(&simulator.rates.hazard_tables).flat_map(|(network, hazard_table)| {
            let addrs = program.layout.members(network.kind);
            // A day's roll is too short to share among threads.
            let share =
                addrs.len().div_ceil(if network.is_daily { 1 } else { parts.max(1) }).max(1).next_multiple_of(LANES);
            addrs.chunks(share).map(move |addrs| (network, hazard_table, addrs))
        });
        let shares: Vec<_> = shares.collect();
        let partition = |&(network, hazard_table, addrs)| {
            Partition::new(program, network, hazard_table, addrs, campaigns, &simulator.start)
        };
        let mut partitions: Vec<Partition> =
            if parts > 1 { shares.par_iter().map(partition).collect() } else { shares.iter().map(partition).collect() };
        Self {
            simulator,
            level: Level::new(),
            open_phase: OpenPhase::new(simulator, parts),
            daily_partitions: partitions.extract_if(.., |partition| partition.network.is_daily).collect(),
            partitions,
            next_roll_day: 0,
            helpers: parts.saturating_sub(1),
            states: (0..campaigns).map(|_| State::new(program)).collect(),
            scratches: (0..campaigns).map(|_| Scratch::new(program)).collect(),
            due_lists: (0..campaigns).map(|_| DueList::default()).collect(),
        }
    }

    /// How many campaigns it has room for.
    pub fn width(&self) -> usize {
        self.states.len()
    }

    /// Plays a campaign of a seed for each observer, numbered from `first`. Returns each observer with its ending; or
    /// the error that comes first in time, which need not be that of the lowest campaign to fail.
    ///
    /// # Panics
    /// If there are more observers than it has [room](Self::width) for.
    pub fn play<'c, 'o, O: Observer>(
        &'c mut self,
        seed: u64,
        first: u64,
        observers: &'o mut [O],
    ) -> Result<impl Iterator<Item = (&'o mut O, Ending<'c>)>, RunError> {
        let (program, number) = (self.simulator.program(), move |campaign: usize| first.wrapping_add(campaign as u64));
        let simulator = self.simulator;
        self.reset(observers.len(), |campaign| RngKey::for_simulator(simulator, seed, number(campaign)));
        self.play_out(&mut observers.iter_mut().map(|it| it as Resolver).collect::<SmallVec<[_; MAX_LOCKSTEP]>>())
            .map_err(|(campaign, fault)| fault.in_campaign(&program.model, seed, number(campaign)))?;
        let (partitions, states) = ([self.partitions.as_slice(), &self.daily_partitions], self.states.as_slice());
        let views = views(program, &self.states, &mut self.scratches);
        let endings = views.enumerate().map(move |(campaign, view)| Ending {
            number: number(campaign),
            view,
            partitions,
            state: &states[campaign],
            campaign,
        });
        Ok(observers.iter_mut().zip(endings))
    }

    fn play_out(&mut self, observers: &mut [Resolver]) -> Result<(), BatchFault> {
        let program = self.simulator.program();
        for (campaign, observer) in observers.iter_mut().enumerate().take_while(|_| program.model.resumed.is_some()) {
            self.finish_saved_month(campaign, *observer).map_err(|fault| (campaign, fault))?;
        }
        match program.has_days {
            true => dispatch!(self.level, simd => self.months_of_days(simd, observers)),
            false => dispatch!(self.level, simd => self.months(simd, observers)),
        }
    }

    /// Puts so many campaigns at the start, each with its root of draws.
    pub(super) fn reset(&mut self, count: usize, root: impl Fn(usize) -> RngKey) {
        let (program, states) = (self.simulator.program(), &mut self.states[..count]);
        for (campaign, (state, due_list)) in states.iter_mut().zip(&mut self.due_lists).enumerate() {
            state.reset(program, &self.simulator.start, root(campaign));
            program.model.progress().inspect(|progress| state.restore(program, progress));
            due_list.clear();
            self.scratches[campaign].memos.reset();
        }
        self.open_phase.reset(self.simulator.first_month());
        self.partitions.iter_mut().chain(&mut self.daily_partitions).for_each(|partition| partition.reset(states));
        self.next_roll_day = if self.daily_partitions.is_empty() { u32::MAX } else { 0 };
    }

    /// Opens and rolls a day of a lone campaign, which may have been written to in any way; and if it is the 1st, its
    /// month. Returns what is due.
    pub(super) fn open_alone(&mut self, observer: Resolver, day: Day) -> Result<Vec<AgendaKey>, Fault> {
        let (calendar, is_watched) = (self.simulator.model().calendar, observer.watches_days());
        let (now, observers) = (calendar.months_until(day.month()), &mut [observer]);
        let opened = dispatch!(self.level, simd => match day == day.month().first_day() {
            true => self.open_and_roll_all(simd, observers, true, now),
            false => self.open_and_roll_day(simd, observers, 1, is_watched, calendar.days_until(day)).map(drop),
        });
        opened.map_err(|fault| fault.1)?;
        let daily = self.daily_partitions.iter_mut().flat_map(|it| it.due[0].drain(..)).map(|key| key.within(day));
        Ok(self.partitions.iter_mut().flat_map(|partition| partition.due[0].drain(..)).chain(daily).collect())
    }

    /// Returns the campaigns that are `waking`, and any others whose state or agenda may have changed.
    #[inline(always)]
    fn open<S: Simd>(
        &mut self,
        simd: S,
        observers: &mut [Resolver],
        waking: CampaignSet,
        is_watched: bool,
        now: u32,
    ) -> Result<CampaignSet, BatchFault> {
        let batch = Batch { states: &mut self.states[..observers.len()], scratches: &mut self.scratches, observers };
        let written = self.open_phase.open_month(simd, batch, &mut self.partitions, waking, now)?;
        if is_watched {
            self.observe(observers, |observer, view| observer.rolling(view));
        }
        Ok(written)
    }

    /// Opens a month and its first day, and rolls both, in every campaign.
    #[inline(always)]
    fn open_and_roll_all<S: Simd>(
        &mut self,
        simd: S,
        observers: &mut [Resolver],
        is_watched: bool,
        now: u32,
    ) -> Result<(), BatchFault> {
        let (calendar, count, all) = (self.simulator.model().calendar, observers.len(), all_campaigns(observers.len()));
        let (today, watches_days) =
            (calendar.days_until(calendar.month(now).first_day()), observers.iter().any(|it| it.watches_days()));
        self.open(simd, observers, all, is_watched, now)?;
        self.roll_day(simd, observers, all, watches_days, today)?;
        for campaign in 0..count {
            let state = self.finish_log(campaign);
            state.backlog.drain_into(&mut state.changes);
        }
        self.roll(simd, count, all, now)?;
        for state in &mut self.states[..count] {
            state.changes.clear();
            state.agenda.advance_to(now);
        }
        Ok(())
    }

    /// The month loop of a mod that speaks of days. Its days look only at the campaigns that are busy.
    #[inline(always)]
    fn months_of_days<S: Simd>(&mut self, simd: S, observers: &mut [Resolver]) -> Result<(), BatchFault> {
        let (simulator, calendar) = (self.simulator, self.simulator.model().calendar);
        let is_watched = observers.iter().any(|it| it.watches_months());
        let saved = simulator.model().progress().filter(|it| it.is_rolled && calendar.contains(it.at.into()));
        for now in simulator.first_month() - u32::from(saved.is_some())..calendar.months {
            let mut today = calendar.days_until(calendar.month(now).first_day());
            if let Some(saved) = saved.filter(|_| now < simulator.first_month()) {
                today = calendar.days_until(Date::from(saved.at).whole_day()) - u32::from(saved.awaits_day);
            } else {
                self.open_and_roll_all(simd, observers, is_watched, now)?;
                (0..observers.len()).for_each(|campaign| self.prepare(campaign));
                self.queue_daily_events(all_campaigns(observers.len()), today);
            }
            self.play_days(simd, observers, now, today)?;
            if is_watched {
                self.observe(observers, |observer, view| observer.month_ended(view));
            }
        }
        Ok(())
    }

    /// Tells the memos of a campaign's effects of its last writes. Call before its log is emptied.
    #[inline(always)]
    pub(super) fn finish_log(&mut self, campaign: usize) -> &mut State {
        let state = &mut self.states[campaign];
        self.scratches[campaign].memos.finish_log(&self.simulator.program, &state.store, &state.changes, |_| {});
        state
    }

    /// Gets a campaign ready to resolve the month that has been rolled.
    #[inline(always)]
    fn prepare(&mut self, campaign: usize) {
        let (state, due_list) = (&mut self.states[campaign], &mut self.due_lists[campaign]);
        due_list.clear();
        self.partitions.iter_mut().for_each(|partition| due_list.take(&mut partition.due[campaign]));
        due_list.prepare(&self.simulator.program, &self.simulator.rates, state);
        state.forget_footprints();
    }

    /// Compiled once for each set of vector instructions.
    #[inline(always)]
    fn months<S: Simd>(&mut self, simd: S, observers: &mut [Resolver]) -> Result<(), BatchFault> {
        let (simulator, count, mut resolved) = (self.simulator, observers.len(), 0);
        let (mut wakeups, is_watched) = (NextWakeups::new(count), observers.iter().any(|it| it.watches_months()));
        let calendar = simulator.model().calendar;
        for now in simulator.first_month()..calendar.months {
            let written = resolved | self.open(simd, observers, wakeups.due(simd, now), is_watched, now)?;
            resolved = self.roll(simd, count, written, now)?;
            for campaign in each_campaign(written) {
                let state = self.finish_log(campaign);
                state.changes.clear();
                resolved |=
                    CampaignSet::from((state.agenda.next_month == now) | !state.agenda.queue.is_empty()) << campaign;
                wakeups.set(campaign, state.next_wakeup(now + 1));
            }
            // All campaigns prepare before any resolves, so that their cache misses overlap.
            for campaign in each_campaign(resolved) {
                self.states[campaign].agenda.advance_to(now);
                self.prepare(campaign);
            }
            let until = if now + 1 == calendar.months { calendar.last_ticks } else { TICKS_PER_MONTH };
            for campaign in each_campaign(resolved) {
                let (state, scratch) = (&mut self.states[campaign], &mut self.scratches[campaign]);
                (observers[campaign].resolve(simulator, state, scratch, &mut self.due_lists[campaign], now, 0..until))
                    .map_err(|fault| (campaign, fault))?;
                wakeups.set(campaign, state.next_wakeup(now + 1));
            }
            if is_watched {
                self.observe(observers, |observer, view| observer.month_ended(view));
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn observe(&mut self, observers: &mut [Resolver], look: impl Fn(&mut dyn Observer, &mut View)) {
        let views = views(&self.simulator.program, &self.states, &mut self.scratches);
        observers.iter_mut().zip(views).for_each(|(observer, mut view)| look(*observer, &mut view));
    }

    /// Rolls for the first `count` campaigns, and returns those in which anything is due.
    #[inline(always)]
    fn roll<S: Simd>(
        &mut self,
        simd: S,
        count: usize,
        written: CampaignSet,
        now: u32,
    ) -> Result<CampaignSet, BatchFault> {
        let (states, mut busy) = (&self.states[..count], 0);
        if self.helpers > 0 {
            busy = share(self.helpers, &mut self.partitions, |partition| {
                outlined!(simd, partition.roll(simd, states, written, now))
            });
        } else {
            for partition in &mut self.partitions {
                busy |= partition.roll(simd, states, written, now);
            }
        }
        first_fault(&mut self.partitions).map_or(Ok(busy), Err)
    }
}

#[inline(always)]
fn views<'v>(
    program: &'v Program,
    states: &'v [State],
    scratches: &'v mut [Scratch],
) -> impl Iterator<Item = View<'v>> {
    states.iter().zip(scratches).map(|(state, scratch)| View { program, store: &state.store, scratch })
}

/// The earliest fault that the last roll of these partitions found.
#[inline(always)]
pub(super) fn first_fault(partitions: &mut [Partition]) -> Option<BatchFault> {
    if partitions.iter().all(|partition| partition.fault.is_none()) {
        return None;
    }
    let faults = partitions.iter_mut().filter_map(|partition| partition.fault.take());
    faults.min_by_key(|fault| (fault.0, fault.1)).map(|(campaign, _, fault)| (campaign, fault))
}
