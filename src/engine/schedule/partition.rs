//! The chunks that one thread rolls. Partitions share nothing that they write, so they can roll in parallel.

use fearless_simd::Simd;

use super::chunk::Chunk;
use super::lanes::{CampaignSet, LaneMap, each_campaign};
use super::predicates::PredicateEvaluator;
use super::rates::HazardTable;
use crate::engine::evaluate::{FirstFault, Scratch};
use crate::engine::program::{Column, EntityAddr, Flag, Network, Program};
use crate::engine::state::{AgendaKey, Changes, State, Store};
use crate::engine::util::{CHUNK, outlined};
use crate::model::{EventId, Symbol};

/// With more pairs than this, the first roll's buffers are freed, as the memory matters more than the time.
const HUGE: usize = 1 << 23;

type Inbox = (Vec<(Symbol, Column)>, Vec<(Symbol, Flag)>);

pub struct Partition<'s> {
    pub network: &'s Network,
    pub chunks: Vec<Chunk<'s>>,
    first: Symbol,
    is_huge: bool,
    /// By chunk: the writes that may concern it.
    inboxes: Vec<Inbox>,
    /// By campaign.
    predicates: Vec<PredicateEvaluator<'s>>,
    /// By campaign: what came up in the last roll.
    pub due: Vec<Vec<AgendaKey>>,
    pub fault: FirstFault,
}

impl<'s> Partition<'s> {
    /// `addrs` is not empty, and starts at the start of a block.
    pub fn new(
        program: &'s Program,
        network: &'s Network,
        hazard_table: &'s HazardTable,
        addrs: &'s [EntityAddr],
        campaigns: usize,
        start: &Store,
    ) -> Self {
        let chunk =
            |addrs: &'s [EntityAddr]| Chunk::new(program, network, hazard_table, LaneMap::new(addrs, campaigns), start);
        Self {
            network,
            chunks: addrs.chunks(CHUNK).map(chunk).collect(),
            first: addrs[0].entity,
            is_huge: program.layout.members(network.kind).len() * network.clocks.len() > HUGE,
            inboxes: vec![Inbox::default(); addrs.len().div_ceil(CHUNK)],
            predicates: (0..campaigns).map(|_| PredicateEvaluator::new(program, network)).collect(),
            due: vec![Vec::new(); campaigns],
            fault: None,
        }
    }

    pub fn reset(&mut self, states: &[State]) {
        self.chunks.iter_mut().for_each(|chunk| chunk.reset(states));
        self.predicates.iter_mut().for_each(PredicateEvaluator::reset);
        self.due.iter_mut().for_each(Vec::clear);
        self.fault = None;
    }

    /// `written` holds every campaign that has logged writes. Returns the campaigns in which anything is due.
    #[inline(always)]
    pub fn roll<S: Simd>(&mut self, simd: S, states: &[State], written: CampaignSet, now: u32) -> CampaignSet {
        self.apply_all_writes(simd, states, written);
        let mut busy = 0;
        for chunk in &mut self.chunks {
            let come_up = |campaign: usize, key: AgendaKey| {
                self.due[campaign].push(key);
                busy |= 1 << campaign;
            };
            chunk.roll(simd, &mut self.predicates, states, now, &mut self.fault, come_up);
            if self.is_huge && now == 0 {
                chunk.release_buffers();
            }
        }
        busy
    }

    /// Takes note of the logged writes, which the next roll then acts on.
    #[inline(always)]
    pub fn apply_all_writes<S: Simd>(&mut self, simd: S, states: &[State], written: CampaignSet) {
        if written != 0 {
            outlined!(
                simd,
                for campaign in each_campaign(written) {
                    self.apply_writes(campaign, &states[campaign])
                }
            );
        }
    }

    /// Until something is written, no roll before this one need be made. `next` is the first that has not been.
    #[inline(always)]
    pub fn next_busy(&self, next: u32) -> u32 {
        self.chunks.iter().fold(u32::MAX, |first, chunk| first.min(chunk.clocks.next_busy(next)))
    }

    pub fn scratches(&mut self) -> impl Iterator<Item = &mut Scratch> {
        self.predicates.iter_mut().map(|evaluator| &mut evaluator.scratch)
    }

    #[inline(always)]
    fn apply_writes(&mut self, campaign: usize, state: &State) {
        let Changes { columns, flags, .. } = &state.changes;
        if let [only] = self.chunks.as_mut_slice() {
            only.apply_writes(campaign, state, (columns.entries(), flags.entries()));
        } else {
            let chunk_of = |entity: Symbol| entity.0.wrapping_sub(self.first.0) as usize / CHUNK;
            for &write in columns.entries() {
                self.inboxes.get_mut(chunk_of(write.0)).into_iter().for_each(|inbox| inbox.0.push(write));
            }
            for &write in flags.entries() {
                self.inboxes.get_mut(chunk_of(write.0)).into_iter().for_each(|inbox| inbox.1.push(write));
            }
            for (chunk, (columns, flags)) in self.chunks.iter_mut().zip(&mut self.inboxes) {
                chunk.apply_writes(campaign, state, (columns.drain(..).as_slice(), flags.drain(..).as_slice()));
            }
        }
        self.predicates[campaign].apply_writes(state, |predicate, subject| {
            let chunks = match self.network.predicates[predicate as usize].link {
                Some(_) => self.chunks.as_mut_slice(),
                None => std::slice::from_mut(&mut self.chunks[(subject.0 - self.first.0) as usize / CHUNK]),
            };
            chunks.iter_mut().for_each(|chunk| chunk.invalidate(predicate, campaign, subject));
        });
    }
}

pub fn hazard_spent(partitions: &[Partition], campaign: usize, event: EventId, entity: Option<Symbol>) -> u128 {
    let clocked =
        partitions.iter().filter_map(|partition| Some((&partition.chunks, partition.network.clock_of(event)?)));
    clocked
        .flat_map(|(chunks, clock)| chunks.iter().map(move |it| it.clocks.hazard_spent(clock, campaign, entity)))
        .sum()
}
