//! Evaluates formulas as bit masks, for all the lanes of a chunk at once.

use fearless_simd::{Simd, prelude::*, u8x32};
use prefetch_index::prefetch_index;

use crate::engine::program::{Clause, Conjunction, Literal, Negation, Network, TABLED_FACTORS};
use crate::engine::schedule::clocks::{Clocks, PairId};
use crate::engine::util::{Bits, Mask};

/// The results of a clock's last evaluation.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct ClockMasks {
    /// The id of its first lane.
    pub first: PairId,
    /// Where the hazards of a simple clock begin: one for each combination of `applied`.
    first_hazard: u32,
    factors: u16,
    whens: [Literal; TABLED_FACTORS],
    pub eligible: Mask,
    /// The lanes that each factor of a simple clock applies to.
    applied: [Mask; TABLED_FACTORS],
}

impl ClockMasks {
    pub fn new(network: &Network, clock: u32, first_hazard: u32) -> Self {
        let listed = &network.whens[network.factors_of(clock)];
        let whens = std::array::from_fn(|factor| listed.get(factor).copied().unwrap_or_default());
        let (first, eligible, applied) = Default::default();
        Self { first, first_hazard, factors: listed.len().min(TABLED_FACTORS) as u16, whens, eligible, applied }
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch_index(self.whens.as_slice(), 0);
        (0..TABLED_FACTORS).step_by(2).for_each(|factor| prefetch_index(self.applied.as_slice(), factor));
    }
}

/// Evaluates the parts of a clock. Simple clocks have an implementation of their own, which makes no calls.
pub trait MaskEvaluator<S: Simd> {
    fn simd(&self) -> S;

    /// The lanes of `among` in which it all holds.
    fn filter(&mut self, all: &Conjunction, among: Bits<S>, clock: u32) -> Bits<S>;

    /// Records the lanes that each factor applies to. Returns the lanes in which that, or a factor's value, may have
    /// changed. Only the `eligible` ones matter.
    fn apply_factors(&mut self, masks: &mut ClockMasks, eligible: Bits<S>, clock: u32) -> Bits<S>;

    /// Updates the hazards of any `changed` lanes for which there is a quicker way, and returns the others.
    #[inline(always)]
    fn update_in_bulk(&mut self, _first: PairId, changed: Bits<S>, _: &mut Clocks) -> Bits<S> {
        changed
    }

    /// A pair's hazard, if it is eligible. `hazards` are the tables of the simple clocks.
    fn hazard(&mut self, hazards: &[u64], masks: &ClockMasks, id: PairId) -> u64;
}

/// Evaluates simple clocks: those made only of literals and constant factors.
#[derive(Clone, Copy)]
pub struct LiteralEvaluator<'a, S> {
    pub simd: S,
    pub clauses: &'a [Clause],
    pub truths: &'a [Mask],
}

impl<S: Simd> LiteralEvaluator<'_, S> {
    #[inline(always)]
    fn negated(&self, bits: Bits<S>, negation: Negation) -> Bits<S> {
        bits ^ u8x32::splat(self.simd, negation).bitcast::<Bits<S>>()
    }

    #[inline(always)]
    pub fn true_lanes(&self, literal: &Literal) -> Bits<S> {
        self.negated(self.truths[literal.atom as usize].bits(self.simd), literal.negation)
    }

    #[inline(always)]
    fn passing_lanes(&self, clause: &Clause) -> Bits<S> {
        self.negated(self.true_lanes(&clause.literal(0)) & self.true_lanes(&clause.literal(1)), clause.negation)
    }
}

impl<S: Simd> MaskEvaluator<S> for LiteralEvaluator<'_, S> {
    #[inline(always)]
    fn simd(&self) -> S {
        self.simd
    }

    #[inline(always)]
    fn filter(&mut self, all: &Conjunction, mut among: Bits<S>, _: u32) -> Bits<S> {
        among &= self.passing_lanes(&all.first);
        for clause in all.others(self.clauses) {
            among &= self.passing_lanes(clause);
        }
        among
    }

    #[inline(always)]
    fn apply_factors(&mut self, masks: &mut ClockMasks, _: Bits<S>, _: u32) -> Bits<S> {
        let mut changed = Mask::NONE.bits(self.simd);
        for factor in (0..TABLED_FACTORS).take_while(|&factor| factor < masks.factors as usize) {
            changed |= masks.applied[factor].replace(self.true_lanes(&masks.whens[factor]));
        }
        changed
    }

    #[inline(always)]
    fn hazard(&mut self, hazards: &[u64], masks: &ClockMasks, id: PairId) -> u64 {
        let bits = masks.applied.iter().rfold(0, |bits, it| bits * 2 + usize::from(it.get(id.lane())));
        hazards[masks.first_hazard as usize + bits]
    }
}
