//! The month loop: open, roll and resolve, for one campaign or several in lockstep.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u32x16};
use rayon::prelude::*;

use super::{Batch, DueList, Executor, Observer, OpenPhase, Simulator, View, spent_after_a_save};
use crate::engine::evaluate::{BatchFault, Fault, RunError, Scratch};
use crate::engine::program::Program;
use crate::engine::schedule::{CampaignSet, MAX_LOCKSTEP, Partition, each_campaign, hazard_spent};
use crate::engine::state::{AgendaKey, State};
use crate::engine::util::{CHUNK, LANES, RngKey, outlined, share};
use crate::model::{EventId, Symbol};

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
    open_phase: OpenPhase<'s>,
    pub(super) partitions: Vec<Partition<'s>>,
    /// The threads that roll, besides the caller's.
    helpers: usize,
    /// Indexed by campaign, as are the next two.
    pub(super) states: Vec<State>,
    pub(super) scratches: Vec<Scratch>,
    due_lists: Vec<DueList>,
}

/// How one campaign of a convoy ended.
pub struct Ending<'c> {
    /// The campaign's, counting from 0.
    pub number: u64,
    /// The state that it ended in.
    pub view: View<'c>,
    partitions: &'c [Partition<'c>],
    state: &'c State,
    campaign: usize,
}

impl Ending<'_> {
    /// The hazard that an event's clocks spent, in units of [`HAZARD_UNIT`](crate::sim::HAZARD_UNIT): for one entity or
    /// all. On average it equals the number of times that the event comes up, even where it never does.
    pub fn hazard_spent(&self, event: EventId, entity: Option<Symbol>) -> u128 {
        hazard_spent(self.partitions, self.campaign, event, entity)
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
        let clocks = program.networks.iter().flat_map(|network| &network.clocks);
        let pairs: usize = clocks.map(|clock| clock.entities.len()).sum();
        let parts = (pairs / PAIRS_WORTH_A_THREAD).clamp(1, threads);
        Self { open_phase: OpenPhase::new(simulator, threads), ..Self::with_layout(simulator, 1, parts) }
    }

    /// At most one of `campaigns` and `parts` is above 1.
    pub(super) fn with_layout(simulator: &'s Simulator, campaigns: usize, parts: usize) -> Self {
        let program = simulator.program();
        let shares = program.networks.iter().zip(&simulator.rates.hazard_tables).flat_map(|(network, hazard_table)| {
            let addrs = program.layout.members(network.kind);
            let share = addrs.len().div_ceil(parts.max(1)).max(1).next_multiple_of(LANES);
            addrs.chunks(share).map(move |addrs| (network, hazard_table, addrs))
        });
        let shares: Vec<_> = shares.collect();
        let partition = |&(network, hazard_table, addrs)| {
            Partition::new(program, network, hazard_table, addrs, campaigns, &simulator.start)
        };
        Self {
            simulator,
            level: Level::new(),
            open_phase: OpenPhase::new(simulator, parts),
            partitions: if parts > 1 {
                shares.par_iter().map(partition).collect()
            } else {
                shares.iter().map(partition).collect()
            },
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
        (observers.iter_mut().enumerate().take_while(|_| program.model.resumed.is_some()))
            .try_for_each(|(campaign, observer)| {
                self.finish_saved_month(campaign, observer).map_err(|fault| (campaign, fault))
            })
            .and_then(|()| dispatch!(self.level, simd => self.months(simd, observers)))
            .map_err(|(campaign, fault)| fault.in_campaign(&program.model, seed, number(campaign)))?;
        let (partitions, states) = (self.partitions.as_slice(), self.states.as_slice());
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

    /// Puts so many campaigns at the start, each with its root of draws.
    pub(super) fn reset(&mut self, count: usize, root: impl Fn(usize) -> RngKey) {
        let (program, states) = (self.simulator.program(), &mut self.states[..count]);
        for (campaign, (state, due_list)) in states.iter_mut().zip(&mut self.due_lists).enumerate() {
            state.reset(program, &self.simulator.start, root(campaign));
            program.model.progress().inspect(|progress| state.restore(program, progress));
            due_list.drain().for_each(drop);
        }
        self.open_phase.reset(self.simulator.first_month());
        self.partitions.iter_mut().for_each(|partition| partition.reset(states));
    }

    /// Opens and rolls a month of a lone campaign, which may have been written to in any way. Returns what is due.
    pub(super) fn open_month(&mut self, observer: &mut impl Observer, now: u32) -> Result<Vec<AgendaKey>, Fault> {
        let observers = std::slice::from_mut(observer);
        dispatch!(self.level, simd => self.open_and_roll(simd, observers, [1, 1], true, now)).map_err(|it| it.1)?;
        self.states[0].changes.clear();
        self.states[0].agenda.advance_to(now);
        Ok(self.partitions.iter_mut().flat_map(|partition| partition.due[0].drain(..)).collect())
    }

    /// Takes the campaigns that have been written to since their last roll, and those that are waking. Returns all that
    /// were written to before this roll, and those in which anything is due.
    #[inline(always)]
    fn open_and_roll<S: Simd, O: Observer>(
        &mut self,
        simd: S,
        observers: &mut [O],
        [written, waking]: [CampaignSet; 2],
        is_watched: bool,
        now: u32,
    ) -> Result<[CampaignSet; 2], BatchFault> {
        let count = observers.len();
        let batch = Batch { states: &mut self.states[..count], scratches: &mut self.scratches, observers };
        let written = written | self.open_phase.open(simd, batch, &mut self.partitions, waking, now)?;
        if is_watched {
            self.observe(observers, O::rolling);
        }
        Ok([written, self.roll(simd, count, written, now)?])
    }

    /// Compiled once for each set of vector instructions.
    #[inline(always)]
    fn months<S: Simd, O: Observer>(&mut self, simd: S, observers: &mut [O]) -> Result<(), BatchFault> {
        let (simulator, count, mut resolved) = (self.simulator, observers.len(), 0);
        let (mut wakeups, is_watched) = (NextWakeups::new(count), observers.iter().any(O::watches_months));
        for now in simulator.first_month()..simulator.model().calendar.months {
            let written;
            [written, resolved] =
                self.open_and_roll(simd, observers, [resolved, wakeups.due(simd, now)], is_watched, now)?;
            for campaign in each_campaign(written) {
                let state = &mut self.states[campaign];
                state.changes.clear();
                resolved |= CampaignSet::from(state.agenda.next_month == now) << campaign;
                wakeups.set(campaign, state.next_wakeup(now + 1));
            }
            // All campaigns prepare before any resolves, so that their cache misses overlap.
            for campaign in each_campaign(resolved) {
                let (state, due_list) = (&mut self.states[campaign], &mut self.due_lists[campaign]);
                self.partitions.iter_mut().for_each(|partition| due_list.take(&mut partition.due[campaign]));
                state.agenda.advance_to(now);
                due_list.prepare(&simulator.program, &simulator.rates, state);
            }
            for campaign in each_campaign(resolved) {
                let state = &mut self.states[campaign];
                let executor =
                    Executor::new(simulator, state, &mut self.scratches[campaign], &mut observers[campaign], now);
                executor.resolve(&mut self.due_lists[campaign]).map_err(|fault| (campaign, fault))?;
                wakeups.set(campaign, state.next_wakeup(now + 1));
            }
            if is_watched {
                self.observe(observers, O::month_ended);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn observe<O>(&mut self, observers: &mut [O], look: impl Fn(&mut O, &mut View)) {
        let views = views(&self.simulator.program, &self.states, &mut self.scratches);
        observers.iter_mut().zip(views).for_each(|(observer, mut view)| look(observer, &mut view));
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
        if self.partitions.iter().all(|partition| partition.fault.is_none()) {
            return Ok(busy);
        }
        let first = self
            .partitions
            .iter_mut()
            .filter_map(|partition| partition.fault.take())
            .min_by_key(|fault| (fault.0, fault.1));
        first.map_or(Ok(busy), |(campaign, _, fault)| Err((campaign, fault)))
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

/// By campaign: the next month with an expiry or a delayed event. Until then, opening a month skips the campaign.
struct NextWakeups([u32; MAX_LOCKSTEP]);

impl NextWakeups {
    /// The first `campaigns` wake in the first month, and the others never.
    pub fn new(campaigns: usize) -> Self {
        Self(std::array::from_fn(|campaign| if campaign < campaigns { 0 } else { u32::MAX }))
    }

    #[inline(always)]
    pub fn set(&mut self, campaign: usize, month: u32) {
        self.0[campaign] = month;
    }

    #[inline(always)]
    pub fn due<S: Simd>(&self, simd: S, now: u32) -> CampaignSet {
        self.0.as_chunks().0.iter().rfold(0, |due, months| {
            due << 16 | u32x16::load_array_ref(simd, months).simd_le(now).to_bitmask() as CampaignSet
        })
    }
}
