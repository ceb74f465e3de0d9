//! Tracks which bucket each of a chunk's values is in, and finds the thresholds that a new value crosses.

use fearless_simd::{Simd, f64x8, prelude::*, u32x8, u64x8};

use super::{BoundsTable, MARGIN, PackedThresholds, WINDOW};
use crate::engine::program::{Column, NO_ENTRY, Network, Threshold};
use crate::engine::schedule::lanes::LaneMap;
use crate::engine::state::{Lanes, State, Store};
use crate::engine::util::{BranchlessVec, LANES, Mask, lanes_in};
use crate::model::Symbol;

/// The buckets of one column of one block.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct BucketRow {
    /// For each value: the position of the first threshold that it is below.
    buckets: [u32; LANES],
    campaign: u32,
    store_row: u32,
    first_lane: u64,
    bounds: u32,
}

impl BucketRow {
    #[inline(always)]
    fn values<'t>(&self, states: &'t [State]) -> &'t Lanes {
        &states[self.campaign as usize].store.rows[self.store_row as usize]
    }

    fn set_bucket(&mut self, offset: usize, bucket: usize, cutoffs: &[f64], bounds_table: &mut BoundsTable) {
        self.buckets[offset] = bucket as u32;
        bounds_table.all[self.bounds as usize].set(offset, cutoffs[bucket - 1], cutoffs[bucket]);
    }
}

/// A value that may have left its bucket: its row's index times [`LANES`], plus its offset in the block.
type Move = u32;

/// The thresholds that a move crosses, ready to be added to an entry of `crossings`; and how many they are. It is
/// indexed by the highest threshold that the value now meets. All positions count from one window below the highest
/// that it met before.
static CROSSED: ([[u64; WINDOW]; 2 * WINDOW + 1], [usize; 2 * WINDOW + 1]) = {
    let (mut table, mut cell) = (([[0; _]; _], [0; _]), 0);
    while cell < (2 * WINDOW + 1) * WINDOW {
        let (highest, threshold) = (cell / WINDOW, cell % WINDOW);
        let lowest = 1 + if highest < WINDOW { highest } else { WINDOW };
        (table.0[highest][threshold], table.1[highest]) =
            (((lowest + threshold) as u64) << u8::BITS, highest.abs_diff(WINDOW));
        cell += 1;
    }
    table
};

#[derive(Clone)]
pub struct ThresholdTracker {
    packed: PackedThresholds,
    /// By threshold list, and by block.
    rows: Vec<BucketRow>,
    /// The blocks of all the campaigns that there is room for, and of one.
    blocks: usize,
    blocks_each: usize,
    pub bounds_table: BoundsTable,
    /// On the volatile threshold lists, and on the others.
    moves: [BranchlessVec<Move>; 2],
    /// Each threshold that has been crossed: its position, and in the lowest byte the lane.
    crossings: BranchlessVec<u64>,
}

impl ThresholdTracker {
    /// Also fills in the truths of the thresholds.
    pub fn new(network: &Network, lane_map: &LaneMap, store: &Store, truths: &mut [Mask]) -> Self {
        let (packed, blocks, blocks_each) = (PackedThresholds::new(network), lane_map.blocks(), lane_map.blocks_each);
        let (mut rows, mut bounds_table) = (Vec::new(), BoundsTable::new(network.rule_lists, blocks));
        for (number, list) in network.own.all.iter().enumerate() {
            let positions = packed.positions(number);
            for (block, addrs) in (0..blocks).zip(lane_map.addrs.chunks(LANES).cycle()) {
                let mut row = BucketRow {
                    buckets: [0; LANES],
                    campaign: (block / blocks_each) as u32,
                    store_row: (addrs[0].row() + list.column.index()) as u32,
                    first_lane: (block * LANES) as u64,
                    bounds: rows.len().min(bounds_table.all.len() - 1) as u32,
                };
                for (offset, &addr) in addrs.iter().enumerate() {
                    let value = store.get(addr, list.column);
                    let passed = packed.cutoffs[positions.clone()].partition_point(|&cutoff| cutoff <= value);
                    if passed > 0 {
                        truths[list.thresholds[passed - 1].atom as usize].toggle((block * LANES + offset) as u8);
                    }
                    row.set_bucket(offset, positions.start + passed, &packed.cutoffs, &mut bounds_table);
                }
                rows.push(row);
            }
            for [lower, higher] in list.thresholds.array_windows().rev() {
                let higher = truths[higher.atom as usize];
                truths[lower.atom as usize].add(&higher);
            }
        }
        let (moves, crossings) = Default::default();
        Self { packed, rows, blocks, blocks_each, bounds_table, moves, crossings }
    }

    /// Adds a threshold to its list, and returns the lanes that meet it. The buckets must be up to date.
    #[inline(always)]
    pub fn add_threshold<S: Simd>(&mut self, simd: S, list: usize, threshold: Threshold, states: &[State]) -> Mask {
        let position = self.packed.insert(list, threshold) as u32;
        let rows = &mut self.rows[list * self.blocks..][..states.len() * self.blocks_each];
        let (mut above, mut beside) = ([0; _], [0; _]);
        for ((row, above), beside) in rows.iter_mut().zip(&mut above).zip(&mut beside) {
            let before = u32x8::load_array_ref(simd, &row.buckets);
            [*above, *beside] = [before.simd_gt(position), before.simd_eq(position)].map(|it| it.to_bitmask() as u8);
            before.simd_gt(position).select(before + 1, before).store_array(&mut row.buckets);
        }
        let mut truth = Mask::of_bytes(above);
        for lane in lanes_in(Mask::of_bytes(beside).bits(simd)) {
            let (row, offset) = (&mut rows[usize::from(lane) / LANES], usize::from(lane) % LANES);
            let is_past = row.values(states).0[offset] >= threshold.cutoff;
            let bucket = position as usize + usize::from(is_past);
            row.set_bucket(offset, bucket, &self.packed.cutoffs, &mut self.bounds_table);
            truth.put(lane, is_past);
        }
        truth
    }

    /// The bounds stay as they are. They are then tighter than they need be, which is harmless.
    #[inline(always)]
    pub fn remove_threshold<S: Simd>(&mut self, simd: S, list: usize, threshold: Threshold) {
        let position = self.packed.remove(list, threshold.cutoff) as u32;
        for row in &mut self.rows[list * self.blocks..][..self.blocks] {
            let before = u32x8::load_array_ref(simd, &row.buckets);
            before.simd_gt(position).select(before - 1, before).store_array(&mut row.buckets);
        }
    }

    #[inline(always)]
    pub fn moves(&self) -> usize {
        self.moves[0].length() + self.moves[1].length()
    }

    /// Records the logged writes to columns that have thresholds, unless the monthly check of bounds covers them.
    #[inline(always)]
    pub fn record_writes(
        &mut self,
        network: &Network,
        lane_map: &LaneMap,
        campaign: usize,
        writes: &[(Symbol, Column)],
    ) {
        let (first, lanes, by_column) =
            (lane_map.first_lane(campaign), self.blocks * LANES, network.own.by_column.as_slice());
        let [rule_lists, volatile, all] =
            [network.rule_lists, network.volatile_lists, network.own.all.len()].map(|it| it as u32);
        for &(entity, column) in writes {
            // Another kind's column may lie beyond this kind's.
            let (list, position) = (*by_column.get(column.index()).unwrap_or(&NO_ENTRY), lane_map.index_of(entity));
            let entry = list.wrapping_mul(lanes as u32).wrapping_add(first.wrapping_add(position) as u32);
            let is_wanted = (position < lane_map.addrs.len()) & (list.wrapping_sub(rule_lists) < all - rule_lists);
            self.moves[usize::from(list >= volatile)].push_if(entry, is_wanted);
        }
    }

    /// Records each value that has left its bucket, in the columns that rules write.
    #[inline(always)]
    pub fn check_bounds<S: Simd>(&mut self, simd: S, states: &[State]) {
        self.bounds_table.check_bounds(
            simd,
            states.len() * self.blocks_each,
            |position| self.rows[position].values(states),
            &mut self.moves[0],
        );
    }

    /// Moves each recorded value to its new bucket. Calls `crossed` with batches of the thresholds that were crossed,
    /// and with whether their columns are volatile.
    #[inline(always)]
    pub fn update_buckets<S: Simd>(&mut self, simd: S, states: &[State], mut crossed: impl FnMut(Crossings, bool)) {
        for (moves, is_volatile) in self.moves.iter_mut().zip([true, false]) {
            // One pass moves each value by up to a window, without branching. Few need another.
            while !moves.is_empty() {
                let (rows, bounds_table, cutoffs) =
                    (self.rows.as_mut_slice(), self.bounds_table.all.as_mut_slice(), self.packed.cutoffs.as_slice());
                let mut crossings = self.crossings.tail(moves.length() * WINDOW);
                moves.retain_mut(
                    #[inline(always)]
                    |&mut entry| {
                        let (row, offset) = (&mut rows[entry as usize / LANES], entry as usize % LANES);
                        let (value, start) =
                            (row.values(states).0[offset], row.buckets[offset].wrapping_sub(MARGIN as u32) as usize);
                        let around = &cutoffs[start..start + 2 * MARGIN];
                        let lower = WINDOW * usize::from(value >= around[WINDOW]);
                        let is_past = f64x8::from_slice(simd, &around[1 + lower..][..WINDOW]).simd_le(value);
                        let highest = lower + (is_past.to_bitmask() as u8).count_ones() as usize;
                        row.buckets[offset] = (start + highest + 1) as u32;
                        bounds_table[row.bounds as usize].set(offset, around[highest], around[highest + 1]);
                        let (thresholds, count) =
                            (u64x8::load_array_ref(simd, &CROSSED.0[highest]), CROSSED.1[highest]);
                        crossings.push_first(
                            (thresholds + ((start << u8::BITS | offset) as u64 + row.first_lane)).to_array(),
                            count,
                        );
                        count == WINDOW
                    },
                );
                drop(crossings);
                crossed(Crossings(self.crossings.drain(), &self.packed.atoms), is_volatile);
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Crossings<'t>(&'t [u64], &'t [u32]);

impl Crossings<'_> {
    /// Calls `visit` with each crossed threshold's atom, and the lane that crossed it.
    #[inline(always)]
    pub fn each(self, mut visit: impl FnMut(u32, u8)) {
        self.0.iter().for_each(|&crossed| visit(self.1[(crossed >> u8::BITS) as usize], crossed as u8));
    }
}
