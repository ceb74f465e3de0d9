//! Keeps a mask of where each flag and threshold holds in a chunk, in step with the state.

mod active;
mod bounds;
mod packed;
mod tracker;

use fearless_simd::Simd;

pub use self::{active::*, bounds::*, packed::*, tracker::*};
use super::lanes::LaneMap;
use crate::engine::program::{Column, EntityAddr, Flag, NO_ENTRY, Network};
use crate::engine::state::{State, Store};
use crate::engine::util::{DirtySet, Mask};
use crate::model::Symbol;

/// Logged writes to columns, and to flags.
pub type Writes<'w> = (&'w [(Symbol, Column)], &'w [(Symbol, Flag)]);

/// Marking the dependents of one moved value costs about as much as evaluating this many clocks.
const CLOCKS_PER_MOVE: usize = 24;
const FEW_MOVES: usize = 4;

#[derive(Clone)]
pub struct AtomValues<'s> {
    pub network: &'s Network,
    lane_map: LaneMap<'s>,
    /// By atom. Predicates are cached elsewhere.
    pub truths: Vec<Mask>,
    pub tracker: ThresholdTracker,
    /// By campaign, and by threshold list of the world: the bucket of its value.
    world: Vec<usize>,
    pub dirty_atoms: DirtySet,
    /// So many volatile values have moved that it is quicker to mark every volatile clock dirty than to list the atoms.
    pub is_bulk: bool,
}

impl<'s> AtomValues<'s> {
    pub fn new(network: &'s Network, lane_map: LaneMap<'s>, store: &Store) -> Self {
        let mut truths = vec![Mask::NONE; network.atoms()];
        truths[0] = Mask::ALL;
        let tracker = ThresholdTracker::new(network, &lane_map, store, &mut truths);
        for (flag, &atom) in (0..).map(Flag).zip(&network.flags).filter(|flag| *flag.1 != NO_ENTRY) {
            let set_for = lane_map.lanes().filter(|lane| store.flags.get(lane.2.entity, flag));
            truths[atom as usize] = Mask::of(set_for.map(|lane| lane.0));
        }
        let world = vec![0; lane_map.campaigns * network.world.all.len()];
        let dirty_atoms = DirtySet::new(network.atoms());
        let mut atoms = Self { network, lane_map, truths, tracker, world, dirty_atoms, is_bulk: false };
        for campaign in 0..lane_map.campaigns {
            network.world.all.iter().for_each(|list| atoms.update_world_column(campaign, list.column, store));
        }
        atoms.dirty_atoms.drain();
        atoms
    }

    /// Applies the logged writes of one campaign.
    #[inline(always)]
    pub fn apply_writes(&mut self, campaign: usize, state: &State, (columns, flags): Writes) {
        let (lane_map, first) = (self.lane_map, self.lane_map.first_lane(campaign));
        self.tracker.record_writes(self.network, &lane_map, campaign, columns);
        let (atoms, truths) = (self.network.flags.as_slice(), self.truths.as_mut_slice());
        let mut dirty_atoms = self.dirty_atoms.open();
        for &(entity, flag) in flags {
            let (index, atom) = (lane_map.index_of(entity), atoms[flag.index()]);
            if index < lane_map.addrs.len() && atom != NO_ENTRY {
                let lane = (first + index) as u8;
                truths[atom as usize].put(lane, state.store.flags.get(entity, flag));
                dirty_atoms.insert_if(atom, true);
            }
        }
        drop(dirty_atoms);
        for &column in state.changes.world.items() {
            self.update_world_column(campaign, Column(column), &state.store);
        }
    }

    #[inline(always)]
    fn update_world_column(&mut self, campaign: usize, column: Column, store: &Store) {
        let index = self.network.world.by_column[column.index()] as usize;
        let Some(list) = self.network.world.all.get(index) else { return };
        let after = list.bucket(store.get(EntityAddr::WORLD, column));
        let before = std::mem::replace(&mut self.world[campaign * self.network.world.all.len() + index], after);
        let campaign_mask = self.lane_map.campaign_mask(campaign);
        for threshold in &list.thresholds[before.min(after)..before.max(after)] {
            self.truths[threshold.atom as usize].copy_among(&campaign_mask, &Mask::uniform(after > before));
            self.dirty_atoms.insert_if(threshold.atom, true);
        }
    }

    /// Flips the thresholds that moved values have crossed, and marks them dirty.
    #[inline(always)]
    pub fn update_buckets<S: Simd>(&mut self, simd: S, states: &[State]) {
        self.is_bulk = self.tracker.moves() > self.network.clocks.len() / CLOCKS_PER_MOVE + FEW_MOVES;
        let (truths, mut dirty_atoms) = (self.truths.as_mut_slice(), self.dirty_atoms.open());
        self.tracker.update_buckets(
            simd,
            states,
            #[inline(always)]
            |crossings, is_volatile| {
                crossings.each(|threshold, lane| truths[threshold as usize].toggle(lane));
                if !(is_volatile & self.is_bulk) {
                    crossings.each(|threshold, _| dirty_atoms.insert_if(threshold, true));
                }
            },
        );
    }
}
