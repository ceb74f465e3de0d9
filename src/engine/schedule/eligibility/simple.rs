//! Updates the hazards of the simple clocks.
//!
//! Each stage is a loop with few unpredictable branches, which leaves a shorter list for the next.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::Simd;
use prefetch_index::prefetch_index;

use super::{ClockMasks, GateState, Gates, LiteralEvaluator};
use crate::engine::program::Network;
use crate::engine::schedule::clocks::{Clocks, HazardUpdates};
use crate::engine::schedule::rates::HazardTable;
use crate::engine::util::{BranchlessVec, Mask, SLACK, any, ones, outlined};

/// With more clocks than this, each one's masks are prefetched.
const CLOCKS_IN_CACHE: usize = 2048;
const PREFETCH_DISTANCE: usize = 8;

pub struct SimpleClocks<'s> {
    hazards: &'s [u64],
    /// By clock.
    clock_masks: Vec<ClockMasks>,
    /// The output of `find_running`, and the input of `diff_masks`.
    running: BranchlessVec<u32>,
    updates: HazardUpdates,
}

impl<'s> SimpleClocks<'s> {
    pub fn new(network: &Network, hazard_table: &'s HazardTable) -> Self {
        let clock_masks = (0..network.simple as u32)
            .zip(&hazard_table.starts)
            .map(|(clock, &first_hazard)| ClockMasks::new(network, clock, first_hazard))
            .collect();
        Self {
            hazards: &hazard_table.hazards,
            clock_masks,
            running: BranchlessVec::default(),
            updates: HazardUpdates::default(),
        }
    }

    /// Frees the buffer, which is empty between rolls.
    #[cold]
    pub fn release_buffers(&mut self) {
        self.updates = HazardUpdates::default();
    }

    /// Stops a lane's clock, which has come up. When next evaluated, it starts again if it is still eligible.
    #[inline(always)]
    pub fn stop(&mut self, clock: u32, lane: u8) {
        self.clock_masks[clock as usize].eligible.toggle(lane);
    }

    /// Takes the dirty clocks in a range through the stages. No clock before the range may be dirty.
    #[inline(always)]
    pub fn update<S: Simd>(
        &mut self,
        evaluator: LiteralEvaluator<S>,
        gates: &mut Gates,
        clocks: &mut Clocks,
        range: Range<usize>,
    ) {
        let simd = evaluator.simd;
        if outlined!(simd, self.find_running(evaluator, gates, clocks, range))
            && outlined!(simd, self.diff_masks(evaluator, gates))
        {
            outlined!(simd, self.update_hazards(simd, clocks));
        }
    }

    /// Lists the dirty clocks for which some lane is eligible, or was. Returns whether it listed any.
    #[inline(always)]
    fn find_running<S: Simd>(
        &mut self,
        evaluator: LiteralEvaluator<S>,
        gates: &mut Gates,
        clocks: &mut Clocks,
        range: Range<usize>,
    ) -> bool {
        let (first_word, count) = (range.start / 64, range.end);
        let (simd, gate_states) = (evaluator.simd, &gates.gate_states[..count]);
        let mut running = self.running.tail(range.len() + SLACK);
        for (word, clock_bits) in gates.clock_bits[..count.div_ceil(64)].iter_mut().enumerate().skip(first_word) {
            let dirty = clock_bits.dirty & u64::MAX >> (word * 64 + 64).saturating_sub(count);
            for bit in ones(dirty & !clock_bits.running) {
                let clock = word * 64 + bit as usize;
                let GateState { open, residual } = &gate_states[clock];
                let admitted = evaluator.filter(residual, open.bits(simd));
                clock_bits.running |= u64::from(any(admitted)) << bit;
            }
            for clock in ones(clock_bits.running & !clock_bits.has_run).map(|bit| word as u32 * 64 + bit) {
                let masks = &mut self.clock_masks[clock as usize];
                (masks.first, masks.eligible) = (clocks.add_row(clock), Mask::NONE);
            }
            (clock_bits.dirty, clock_bits.has_run) =
                (clock_bits.dirty ^ dirty, clock_bits.has_run | clock_bits.running);
            running.push_ones(word as u32 * 64, clock_bits.running & dirty);
        }
        drop(running);
        !self.running.is_empty()
    }

    /// Evaluates the listed clocks and their factors, and compares the masks with the last ones. Returns whether any
    /// hazard may have changed.
    #[inline(always)]
    fn diff_masks<S: Simd>(&mut self, evaluator: LiteralEvaluator<S>, gates: &mut Gates) -> bool {
        let (simd, clock_masks) = (evaluator.simd, self.clock_masks.as_mut_slice());
        let gate_states = &gates.gate_states[..clock_masks.len()];
        let mut writer = self.updates.writer(self.running.length());
        let running = &*self.running.drain();
        for (index, &clock) in running.iter().enumerate() {
            if clock_masks.len() > CLOCKS_IN_CACHE
                && let Some(&later) = running.get(index + PREFETCH_DISTANCE)
            {
                clock_masks[later as usize].prefetch();
                prefetch_index(gate_states, later as usize);
            }
            let (GateState { open, residual }, masks) =
                (&gate_states[clock as usize], &mut clock_masks[clock as usize]);
            let eligible = evaluator.filter(residual, open.bits(simd));
            if !any(eligible) {
                gates.clock_bits[clock as usize / 64].running ^= 1 << (clock % 64);
            }
            let stale = evaluator.apply_factors(masks) & eligible | masks.eligible.replace(eligible);
            writer.add(simd, masks.first, stale);
        }
        writer.close();
        !self.updates.is_empty()
    }

    /// Gives each pair whose hazard may have changed its new one.
    #[inline(always)]
    fn update_hazards<S: Simd>(&mut self, simd: S, clocks: &mut Clocks) {
        let (clock_masks, hazards, prefetch) = (self.clock_masks.as_slice(), self.hazards, clocks.prefetcher());
        let updates = self.updates.expand(
            #[inline(always)]
            move |id| {
                prefetch(id);
                let masks = &clock_masks[id.clock() as usize];
                select_unpredictable(masks.eligible.get(id.lane()), masks.hazard(hazards, id.lane()), 0)
            },
        );
        outlined!(simd, clocks.change_hazards(updates.iter()));
    }
}
