//! Evaluates formulas as bit masks, for all the lanes of a chunk at once.

use fearless_simd::{Simd, prelude::*, u8x32};
use prefetch_index::prefetch_index;

use crate::engine::program::{Clause, Conjunction, Literal, Negation, Network, TABLED_FACTORS};
use crate::engine::schedule::clocks::PairId;
use crate::engine::util::{Bits, Mask};

/// The results of a simple clock's last evaluation.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct ClockMasks {
    /// The id of its first lane.
    pub first: PairId,
    /// Where its hazards begin: one for each combination of `applied`.
    first_hazard: u32,
    factors: u16,
    whens: [Literal; TABLED_FACTORS],
    pub eligible: Mask,
    /// The lanes that each factor applies to.
    applied: [Mask; TABLED_FACTORS],
}

impl ClockMasks {
    pub fn new(network: &Network, clock: u32, first_hazard: u32) -> Self {
        let listed = &network.whens[network.factors_of(clock)];
        let whens = std::array::from_fn(|factor| listed.get(factor).copied().unwrap_or_default());
        let (first, eligible, applied) = Default::default();
        Self { first, first_hazard, factors: listed.len() as u16, whens, eligible, applied }
    }

    /// A lane's hazard, if it is eligible. `hazards` are the tables of all the simple clocks.
    #[inline(always)]
    pub fn hazard(&self, hazards: &[u64], lane: u8) -> u64 {
        let bits = self.applied.iter().rfold(0, |bits, it| bits * 2 + usize::from(it.get(lane)));
        hazards[self.first_hazard as usize + bits]
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch_index(self.whens.as_slice(), 0);
        (0..TABLED_FACTORS).step_by(2).for_each(|factor| prefetch_index(self.applied.as_slice(), factor));
    }
}

/// Evaluates gates, and simple clocks.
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
    fn true_lanes(&self, literal: &Literal) -> Bits<S> {
        self.negated(self.truths[literal.atom as usize].bits(self.simd), literal.negation)
    }

    #[inline(always)]
    fn passing_lanes(&self, clause: &Clause) -> Bits<S> {
        self.negated(self.true_lanes(&clause.literal(0)) & self.true_lanes(&clause.literal(1)), clause.negation)
    }

    /// The lanes of `among` in which it all holds.
    #[inline(always)]
    pub fn filter(&self, all: &Conjunction, mut among: Bits<S>) -> Bits<S> {
        among &= self.passing_lanes(&all.first);
        for clause in all.others(self.clauses) {
            among &= self.passing_lanes(clause);
        }
        among
    }

    /// Records the lanes that each factor applies to, and returns those in which that has changed.
    #[inline(always)]
    pub fn apply_factors(&self, masks: &mut ClockMasks) -> Bits<S> {
        let mut changed = Mask::NONE.bits(self.simd);
        for factor in (0..TABLED_FACTORS).take_while(|&factor| factor < masks.factors as usize) {
            changed |= masks.applied[factor].replace(self.true_lanes(&masks.whens[factor]));
        }
        changed
    }
}
