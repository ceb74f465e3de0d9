//! Updates the hazards of the clocks that are not simple. Only the conditions whose watches say so are evaluated.

use fearless_simd::Simd;

use super::{FullEvaluator, Gates, Watches};
use crate::engine::program::Network;
use crate::engine::schedule::clocks::{Clocks, HazardUpdates};
use crate::engine::util::{Bits, Mask, any, ones, outlined};

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct ClockLanes {
    /// Its gate, when its residual was last evaluated.
    open: Mask,
    /// The lanes that are eligible, less those that have just come up.
    running: Mask,
}

pub struct WatchingClocks<'s> {
    network: &'s Network,
    pub watches: Watches<'s>,
    /// By clock, from the first that is not simple.
    lanes: Vec<ClockLanes>,
    /// By condition: the lanes that passed it. A factor's are among those of its clock's residual.
    passing: Vec<Mask>,
    updates: HazardUpdates,
}

impl<'s> WatchingClocks<'s> {
    pub fn new(network: &'s Network) -> Self {
        Self {
            network,
            watches: Watches::new(network),
            lanes: vec![ClockLanes::default(); network.clocks.len() - network.simple],
            passing: vec![Mask::NONE; network.conditions.len()],
            updates: HazardUpdates::default(),
        }
    }

    pub fn reset(&mut self) {
        self.watches.reset();
        self.lanes.fill(ClockLanes::default());
        for clock in self.network.simple..self.network.clocks.len() {
            self.passing[self.network.conditions_of(clock as u32).0] = Mask::NONE;
        }
    }

    /// Frees the buffer, which is empty between rolls.
    #[cold]
    pub fn release_buffers(&mut self) {
        self.updates = HazardUpdates::default();
    }

    /// Stops a lane's clock, which has come up. In the next roll, it starts again if it is still eligible.
    #[inline(always)]
    pub fn stop(&mut self, clock: u32, lane: u8) {
        self.lanes[clock as usize - self.network.simple].running.toggle(lane);
    }

    /// No simple clock may be dirty.
    #[inline(always)]
    pub fn update<S: Simd>(&mut self, evaluator: &mut FullEvaluator<S>, gates: &mut Gates, clocks: &mut Clocks) {
        let simd = evaluator.simd;
        outlined!(simd, evaluator.refresh(&mut self.watches, gates));
        outlined!(simd, self.evaluate_dirty(evaluator, gates, clocks));
        if !self.updates.is_empty() {
            outlined!(simd, self.update_hazards(evaluator, clocks));
        }
    }

    #[inline(always)]
    fn evaluate_dirty<S: Simd>(&mut self, evaluator: &mut FullEvaluator<S>, gates: &mut Gates, clocks: &mut Clocks) {
        let (simd, first_word, mut updates) =
            (evaluator.simd, self.network.simple / 64, std::mem::take(&mut self.updates));
        let dirty = gates.clock_bits[first_word..].iter().map(|clock_bits| clock_bits.dirty.count_ones() as usize);
        let mut writer = updates.writer(dirty.sum());
        for (word, clock_bits) in gates.clock_bits.iter_mut().enumerate().skip(first_word) {
            for clock in ones(std::mem::take(&mut clock_bits.dirty)).map(|bit| word as u32 * 64 + bit) {
                let changed = self.evaluate(evaluator, clock, &gates.gate_states[clock as usize].open);
                if any(changed) {
                    let (first, applied) = (clocks.add_row(clock), &self.passing[self.network.conditions_of(clock).1]);
                    writer.add(simd, first, evaluator.update_in_bulk(first, applied, changed, clocks));
                }
            }
        }
        writer.close();
        self.updates = updates;
    }

    /// Returns the lanes whose hazard may have changed.
    #[inline(always)]
    fn evaluate<S: Simd>(&mut self, evaluator: &mut FullEvaluator<S>, clock: u32, open: &Mask) -> Bits<S> {
        let (simd, network, (residual, whens)) = (evaluator.simd, self.network, self.network.conditions_of(clock));
        let (lanes, mut has_changed) = (&mut self.lanes[clock as usize - network.simple], false);
        if any(lanes.open.replace(open.bits(simd))) | self.watches.is_dirty[residual] {
            let eligible = evaluator.filter(&mut self.watches, residual, *open);
            has_changed = any(self.passing[residual].replace(eligible.bits(simd)));
        }
        let (eligible, mut changed) = (self.passing[residual], Mask::NONE.bits(simd));
        for (condition, factor) in whens.zip(network.factors_of(clock)) {
            if has_changed | self.watches.is_dirty[condition] {
                let applies = evaluator.filter(&mut self.watches, condition, eligible).bits(simd);
                changed |= self.passing[condition].replace(applies);
                if let Some(predicate) = network.factors[factor].dynamic.filter(|_| any(applies)) {
                    changed |= evaluator.revalued(predicate, applies);
                }
            }
        }
        changed & eligible.bits(simd) | lanes.running.replace(eligible.bits(simd))
    }

    /// Gives each pair whose hazard may have changed its new one.
    #[inline(always)]
    fn update_hazards<S: Simd>(&mut self, evaluator: &mut FullEvaluator<S>, clocks: &mut Clocks) {
        let prefetch = clocks.prefetcher();
        let (network, passing) = (self.network, self.passing.as_slice());
        let updates = self.updates.expand(
            #[inline(always)]
            move |id| {
                prefetch(id);
                let (residual, whens) = network.conditions_of(id.clock());
                if passing[residual].get(id.lane()) { evaluator.hazard(id, &passing[whens]) } else { 0 }
            },
        );
        clocks.change_hazards(updates.iter());
    }
}
