//! The roll for one chunk: as many entities as a mask has bits.
//!
//! Writes change the truth of atoms. The clocks that read those are evaluated again, for all lanes at once. Only a lane
//! whose hazard has really changed is handled singly.

use fearless_simd::Simd;

use super::atoms::{ActiveThresholds, AtomValues, Writes};
use super::clocks::Clocks;
use super::eligibility::{FullEvaluator, Gates, LiteralEvaluator, SimpleClocks, WatchingClocks};
use super::lanes::LaneMap;
use super::predicates::{PredicateCache, PredicateEvaluator};
use super::rates::HazardTable;
use crate::engine::evaluate::{FirstFault, WriteHook};
use crate::engine::program::{Network, Program};
use crate::engine::state::{AgendaKey, State, Store};
use crate::engine::util::{DirtySet, Mask, outlined};
use crate::model::Symbol;

/// Simple clocks go through the stages this many at a time, so that what one stage loads is still cached for the next.
const BATCH: usize = 2048;

pub struct Chunk<'s> {
    network: &'s Network,
    pub lane_map: LaneMap<'s>,
    hazard_table: &'s HazardTable,
    atoms: AtomValues<'s>,
    /// The atoms before the first month.
    start: AtomValues<'s>,
    active: Option<ActiveThresholds>,
    cache: PredicateCache,
    /// The columns that predicates read, and that have been written for an entity of this chunk.
    written: DirtySet,
    gates: Gates<'s>,
    simple: SimpleClocks<'s>,
    watching: WatchingClocks<'s>,
    pub clocks: Clocks<'s>,
}

impl<'s> Chunk<'s> {
    pub fn new(
        program: &'s Program,
        network: &'s Network,
        hazard_table: &'s HazardTable,
        lane_map: LaneMap<'s>,
        start: &Store,
    ) -> Self {
        let atoms = AtomValues::new(program, network, lane_map, start);
        Self {
            network,
            lane_map,
            hazard_table,
            start: atoms.clone(),
            atoms,
            active: ActiveThresholds::of(network),
            cache: PredicateCache::new(network),
            written: DirtySet::new(network.readers[0].len()),
            gates: Gates::new(network),
            simple: SimpleClocks::new(network, hazard_table),
            watching: WatchingClocks::new(network),
            clocks: Clocks::new(network, lane_map, program.rolls(network)),
        }
    }

    pub fn reset(&mut self, states: &[State]) {
        self.lane_map.campaigns = states.len();
        self.atoms = self.start.clone();
        self.active.iter_mut().for_each(ActiveThresholds::reset);
        self.cache.reset();
        self.watching.reset();
        self.gates.reset(Mask::of(self.lane_map.lanes().map(|lane| lane.0)));
        self.clocks.reset(self.lane_map, states);
    }

    /// Applies a campaign's logged writes: the world's, and those given, which may include other chunks' entities.
    #[inline(always)]
    pub fn apply_writes(&mut self, campaign: usize, state: &State, writes: Writes) {
        self.atoms.apply_writes(campaign, state, writes);
        let ([own, world], lane_map) = (&self.network.readers, &self.lane_map);
        if own.is_empty() & world.is_empty() {
            return;
        }
        for &(entity, column) in writes.0.iter().filter(|write| write.1.index() < own.len()) {
            self.written.insert_if(column.0, lane_map.index_of(entity) < lane_map.addrs.len());
        }
        let own = self.written.drain().iter().map(|&column| &own[column as usize]);
        let world = state.changes.world.items().iter().filter_map(|&column| world.get(column as usize));
        let lanes = lane_map.campaign_mask(campaign);
        own.chain(world).flatten().for_each(|&predicate| self.cache.invalidate(predicate, &lanes));
    }

    /// Invalidates a tracked predicate in the lanes that share its result for one subject.
    #[inline(always)]
    pub fn invalidate(&mut self, number: u32, campaign: usize, subject: Symbol) {
        let lanes = self.atoms.sharing(&self.network.predicates[number as usize], campaign, subject);
        self.cache.invalidate(number, &lanes);
    }

    /// The first roll starts every clock at once, so its buffers are far larger than later rolls need.
    pub fn release_buffers(&mut self) {
        self.simple.release_buffers();
        self.watching.release_buffers();
        self.clocks.release_buffers();
    }

    /// Notes each value that a rule moves past a threshold. It must see every column that they write.
    #[inline(always)]
    pub fn write_hook<S: Simd>(&mut self) -> impl WriteHook<S> {
        self.atoms.tracker.bounds_table.write_hook(&self.network.own.by_column)
    }

    /// Calls `come_up` with the campaign and the key of whatever is due.
    #[inline(always)]
    pub fn roll<S: Simd>(
        &mut self,
        simd: S,
        predicates: &mut [PredicateEvaluator<'s>],
        states: &[State],
        now: u32,
        fault: &mut FirstFault,
        mut come_up: impl FnMut(usize, AgendaKey),
    ) {
        let &mut Self { network, lane_map, hazard_table, .. } = self;
        let Self { atoms, active, cache, gates, simple, watching, clocks, .. } = self;
        clocks.advance_to(simd, now);
        if network.rule_lists > 0 {
            outlined!(simd, atoms.tracker.check_bounds(simd, states));
        }
        if atoms.tracker.moves() > 0 {
            outlined!(simd, atoms.update_buckets(simd, states));
        }
        for (values, column) in
            atoms.texts.iter_mut().zip(&network.text_columns).filter(|it| it.0.changed != Mask::NONE)
        {
            let changed = std::mem::take(&mut values.changed);
            column.followers.iter().for_each(|&predicate| cache.invalidate(predicate, &changed));
        }
        if atoms.is_bulk | !atoms.dirty_atoms.items().is_empty() | !cache.stale.items().is_empty() | gates.has_dirty {
            if !network.tests.is_empty() {
                outlined!(simd, watching.watches.note_flips(simd, atoms, gates));
            }
            let literals = LiteralEvaluator { simd, clauses: &network.clauses, truths: &atoms.truths };
            outlined!(simd, gates.propagate(literals, &mut atoms.dirty_atoms, std::mem::take(&mut atoms.is_bulk)));
            if let Some(active) = active {
                outlined!(simd, active.update(simd, gates.awake(), atoms, states, now));
            }
            let literals = LiteralEvaluator { simd, clauses: &network.clauses, truths: &atoms.truths };
            for first in (0..network.simple).step_by(BATCH) {
                if first > 0 {
                    outlined!(simd, clocks.assign_budgets());
                }
                simple.update(literals, gates, clocks, first..network.simple.min(first + BATCH));
            }
            if network.simple < network.clocks.len() {
                let mut full = FullEvaluator {
                    simd,
                    network,
                    lane_map,
                    hazard_table,
                    atoms,
                    cache,
                    predicates,
                    states,
                    fault,
                    now,
                };
                watching.update(&mut full, gates, clocks);
                cache.invalidate_polled();
            }
            gates.has_dirty = false;
        }
        if !clocks.is_idle() {
            let come_up = |clock: u32, lane: u8, campaign: usize, key: AgendaKey| {
                if (clock as usize) < network.simple {
                    simple.stop(clock, lane)
                } else {
                    watching.stop(clock, lane)
                }
                gates.mark_dirty(clock);
                come_up(campaign, key);
            };
            outlined!(simd, clocks.roll(come_up));
        }
    }
}
