//! Keeps a mask of where each atom holds in a chunk, in step with the state.

mod active;
mod bounds;
mod packed;
mod texts;
mod tracker;

use fearless_simd::Simd;

pub use self::{active::*, bounds::*, packed::*, texts::*, tracker::*};
use super::lanes::LaneMap;
use crate::engine::program::{Atom, Column, EntityAddr, Flag, NO_ENTRY, Network, Predicate, Program};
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
    /// By atom: its truths when its watchers last heard of it. It is empty if there are no watchers.
    pub seen: Vec<Mask>,
    pub tracker: ThresholdTracker,
    /// By text column.
    pub texts: Vec<TextValues>,
    /// By campaign, and by threshold list of the world: the bucket of its value.
    world: Vec<usize>,
    pub dirty_atoms: DirtySet,
    /// So many volatile values have moved that it is quicker to mark every volatile clock dirty than to list the atoms.
    pub is_bulk: bool,
}

impl<'s> AtomValues<'s> {
    pub fn new(program: &Program, network: &'s Network, lane_map: LaneMap<'s>, store: &Store) -> Self {
        let mut truths = vec![Mask::NONE; network.atoms()];
        truths[0] = Mask::ALL;
        let tracker = ThresholdTracker::new(network, &lane_map, store, &mut truths);
        for (flag, &atom) in (0..).map(Flag).zip(&network.flags).filter(|flag| *flag.1 != NO_ENTRY) {
            let set_for = lane_map.lanes().filter(|lane| store.flags.get(lane.2.entity, flag));
            truths[atom as usize] = Mask::of(set_for.map(|lane| lane.0));
        }
        for (truth, atom) in truths.iter_mut().zip(&network.atoms) {
            let &Atom::Among(set) = atom else { continue };
            let members = &program.constant_sets[set as usize].members;
            let from_here = members[members.partition_point(|&it| it < lane_map.addrs[0].entity)..].iter();
            for index in from_here.map(|&it| lane_map.index_of(it)).take_while(|&it| it < lane_map.addrs.len()) {
                (0..lane_map.campaigns).for_each(|it| truth.toggle((lane_map.first_lane(it) + index) as u8));
            }
        }
        let mut texts = vec![TextValues::new(); network.text_columns.len()];
        for (values, column) in texts.iter_mut().zip(&network.text_columns) {
            for (lane, _, addr) in lane_map.lanes() {
                let text = Symbol::from_value(store.get(addr, column.column));
                values.set(column, lane, text, |atom| truths[atom as usize].toggle(lane));
            }
        }
        let world = vec![0; lane_map.campaigns * network.world.all.len()];
        let dirty_atoms = DirtySet::new(network.atoms());
        let mut atoms =
            Self { network, lane_map, truths, seen: Vec::new(), tracker, texts, world, dirty_atoms, is_bulk: false };
        for campaign in 0..lane_map.campaigns {
            network.world.all.iter().for_each(|list| atoms.update_world_column(campaign, list.column, store));
        }
        atoms.dirty_atoms.drain();
        if !network.tests.is_empty() {
            atoms.seen = atoms.truths.clone();
        }
        atoms
    }

    /// The lanes of a campaign whose result for a predicate is that for one subject.
    #[inline(always)]
    pub fn sharing(&self, predicate: &Predicate, campaign: usize, subject: Symbol) -> Mask {
        let (mut lanes, all) = (Mask::NONE, self.lane_map.campaign_mask(campaign));
        match predicate.link {
            _ if predicate.is_uniform => return all,
            Some((link, _)) => {
                lanes.copy_among(&all, self.texts[link as usize].lanes_with(subject).unwrap_or(&Mask::NONE))
            }
            None => lanes.toggle((self.lane_map.first_lane(campaign) + self.lane_map.index_of(subject)) as u8),
        }
        lanes
    }

    /// Whom a predicate is evaluated for, on behalf of a lane.
    #[inline(always)]
    pub fn subject(&self, predicate: &Predicate, lane: u8) -> Symbol {
        match predicate.link {
            _ if predicate.is_uniform => self.lane_map.addrs[0].entity,
            Some((link, _)) => self.texts[link as usize].text(lane),
            None => self.lane_map.locate(lane).1.entity,
        }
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
        for &(entity, column) in if self.texts.is_empty() { &[] } else { columns } {
            let (index, number) = (lane_map.index_of(entity), self.network.text_column_of.get(column.index()));
            if let (Some(&addr), Some(&number)) = (lane_map.addrs.get(index), number.filter(|&&it| it != NO_ENTRY)) {
                let (lane, text) = ((first + index) as u8, Symbol::from_value(state.store.get(addr, column)));
                self.texts[number as usize].set(&self.network.text_columns[number as usize], lane, text, |atom| {
                    truths[atom as usize].toggle(lane);
                    dirty_atoms.insert_if(atom, true);
                });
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
