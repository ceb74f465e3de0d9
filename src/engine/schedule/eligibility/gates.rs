//! Tracks which clocks are *awake*, with their gate open in some lane, and which of those are dirty.

use fearless_simd::Simd;

use super::LiteralEvaluator;
use crate::engine::program::{Conjunction, Network};
use crate::engine::util::{DirtySet, Mask, any};

/// All that it takes to evaluate most clocks, in one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct GateState {
    /// The lanes in which the gate is open.
    pub open: Mask,
    pub residual: Conjunction,
}

/// A bit for each of 64 clocks.
#[derive(Clone, Copy, Default)]
pub struct ClockBits {
    /// Its gate is open in some lane.
    awake: u64,
    /// It is to be evaluated in the next roll.
    pub dirty: u64,
    /// It is simple, and some lane was eligible when it was last evaluated.
    pub running: u64,
    /// It has been running at some time in this campaign.
    pub has_run: u64,
}

impl ClockBits {
    /// A clock that is asleep needs no evaluating.
    #[inline(always)]
    fn mark_dirty(&mut self, clocks: u64) {
        self.dirty |= self.awake & clocks;
    }
}

pub struct Gates<'s> {
    network: &'s Network,
    everyone: Mask,
    /// By clock.
    pub gate_states: Vec<GateState>,
    pub clock_bits: Vec<ClockBits>,
    /// The clocks whose gates may have opened or shut.
    dirty_gates: DirtySet,
    /// Something has been marked for the next roll.
    pub has_dirty: bool,
}

impl<'s> Gates<'s> {
    pub fn new(network: &'s Network) -> Self {
        let clocks = network.clocks.len();
        // A clock that is not simple has no use for one.
        let residuals = network.residuals.iter().chain(&network.gates[network.simple..]);
        Self {
            network,
            everyone: Mask::NONE,
            gate_states: residuals.map(|&residual| GateState { open: Mask::NONE, residual }).collect(),
            clock_bits: vec![ClockBits::default(); clocks.div_ceil(64)],
            dirty_gates: DirtySet::new(clocks),
            has_dirty: true,
        }
    }

    pub fn reset(&mut self, everyone: Mask) {
        self.everyone = everyone;
        self.gate_states.iter_mut().for_each(|gate_state| gate_state.open = Mask::NONE);
        self.clock_bits.fill(ClockBits::default());
        (0..self.gate_states.len() as u32).for_each(|clock| self.dirty_gates.insert_if(clock, true));
        self.has_dirty = true;
    }

    #[inline(always)]
    pub fn awake(&self) -> impl Iterator<Item = u64> {
        self.clock_bits.iter().map(|clock_bits| clock_bits.awake)
    }

    #[inline(always)]
    pub fn mark_dirty(&mut self, clock: u32) {
        self.clock_bits[clock as usize / 64].mark_dirty(1 << (clock % 64));
        self.has_dirty = true;
    }

    /// Marks the clocks that depend on the dirty atoms, and opens and shuts their gates.
    #[inline(always)]
    pub fn propagate<S: Simd>(&mut self, evaluator: LiteralEvaluator<S>, dirty_atoms: &mut DirtySet, is_bulk: bool) {
        let (network, clock_bits) = (self.network, self.clock_bits.as_mut_slice());
        let mut dirty_gates = self.dirty_gates.open();
        for &atom in dirty_atoms.drain().iter().filter(|&&it| !(is_bulk && network.only_volatile_readers[it as usize]))
        {
            let [in_gates, elsewhere] = network.dependents(atom);
            in_gates.iter().for_each(|&clock| dirty_gates.insert_if(clock, true));
            elsewhere.iter().for_each(|&clock| clock_bits[clock as usize / 64].mark_dirty(1 << (clock % 64)));
        }
        drop(dirty_gates);
        self.update_gates(evaluator);
        if is_bulk {
            self.clock_bits
                .iter_mut()
                .zip(&network.volatile)
                .for_each(|(clock_bits, volatile)| clock_bits.mark_dirty(*volatile));
        }
    }

    #[inline(always)]
    fn update_gates<S: Simd>(&mut self, evaluator: LiteralEvaluator<S>) {
        let (simd, network, clock_bits) = (evaluator.simd, self.network, self.clock_bits.as_mut_slice());
        let (gate_states, everyone) = (self.gate_states.as_mut_slice(), self.everyone.bits(simd));
        let gates = &network.gates[..gate_states.len()];
        for &clock in self.dirty_gates.drain() {
            let open = evaluator.filter(&gates[clock as usize], everyone);
            let (gate_state, clock_bits) = (&mut gate_states[clock as usize], &mut clock_bits[clock as usize / 64]);
            clock_bits.dirty |= u64::from(any(open ^ gate_state.open.bits(simd))) << (clock % 64);
            clock_bits.awake = clock_bits.awake & !(1 << (clock % 64)) | u64::from(any(open)) << (clock % 64);
            gate_state.open = Mask::from_bits(open);
        }
    }
}
