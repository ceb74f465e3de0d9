//! Finds the members of a panel for whom a formula holds.

use fearless_simd::{Simd, prelude::*, u8x32};
use prefetch_index::prefetch_index;

use super::clocks::Clocks;
use super::mask::{Bits, Gist, Mask};
use super::shifts::Ticket;
use crate::bytecode::{Circuit, Conjunction, Couple, Factor, Flip, Literal, TABLED_FACTORS};

/// What was last found about one clock.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Dossier {
    /// The ticket of its first member.
    pub first: Ticket,
    /// Where its hazards begin: one for each combination of `applied`.
    pub table: u32,
    factors: u16,
    /// The place of its one live factor, if there is nothing else to its factors that is not plain.
    pub lone_live: Option<u8>,
    whens: [Literal; TABLED_FACTORS],
    pub eligible: Mask,
    /// Whom each factor applies to, if eligible. These stay empty if there are too many for a table.
    pub applied: [Mask; TABLED_FACTORS],
}

impl Dossier {
    pub fn new(circuit: &Circuit, clock: u32, table: u32) -> Self {
        let listed = &circuit.whens[circuit.factors_of(clock)];
        let whens = std::array::from_fn(|factor| listed.get(factor).copied().unwrap_or_default());
        let (first, eligible, applied) = Default::default();
        let factors = &circuit.factors[circuit.factors_of(clock)];
        let mut odd = (0..).zip(factors.iter().take(TABLED_FACTORS)).filter(|(_, factor)| !factor.is_plain());
        let lone_live = match (odd.next(), odd.next()) {
            (Some((place, Factor { formula: None, live: Some(_), .. })), None) if factors.len() <= TABLED_FACTORS => {
                Some(place)
            }
            _ => None,
        };
        Self { first, table, factors: listed.len().min(TABLED_FACTORS) as u16, lone_live, whens, eligible, applied }
    }

    /// Starts to bring each of its lines into the cache.
    #[inline(always)]
    pub fn fetch(&self) {
        prefetch_index(self.whens.as_slice(), 0);
        (0..TABLED_FACTORS).step_by(2).for_each(|factor| prefetch_index(self.applied.as_slice(), factor));
    }
}

/// Judges the parts of a clock.
pub trait Judge<S: Simd> {
    fn simd(&self) -> S;

    /// Those of `among` for whom it all holds.
    fn narrow(&mut self, all: &Conjunction, among: Bits<S>, clock: u32) -> Bits<S>;

    /// The same, for a clock's hurdles. Since the last time, what their harder parts read has changed only for those
    /// in `doubt`, which this empties.
    fn admits(&mut self, hurdles: &Conjunction, among: Bits<S>, clock: u32, doubt: &mut Gist) -> Bits<S>;

    /// Notes whom each factor applies to. Returns those for whom that, or a factor's value, may have changed. Only the
    /// `eligible` matter.
    fn apply_factors(&mut self, dossier: &mut Dossier, eligible: Bits<S>, clock: u32) -> Bits<S>;

    /// Deals with any of the `changed` members for whom there is a quicker way, and returns the others.
    #[inline(always)]
    fn pace_in_bulk(&mut self, _first: Ticket, changed: Bits<S>, _: &mut Clocks) -> Bits<S> {
        changed
    }

    /// A pair's hazard, given what the table says.
    fn hazard(&mut self, tabled: u64, ticket: Ticket) -> u64;
}

/// The judge of the clocks that are made of literals and sound constants alone.
#[derive(Clone, Copy)]
pub struct Plain<'a, S> {
    pub simd: S,
    pub couples: &'a [Couple],
    pub truths: &'a [Mask],
}

impl<S: Simd> Plain<'_, S> {
    #[inline(always)]
    fn flipped(&self, bits: Bits<S>, flip: Flip) -> Bits<S> {
        bits ^ u8x32::splat(self.simd, flip).bitcast::<Bits<S>>()
    }

    #[inline(always)]
    pub fn holders(&self, literal: &Literal) -> Bits<S> {
        self.flipped(self.truths[literal.atom as usize].bits(self.simd), literal.flip)
    }

    #[inline(always)]
    fn passers(&self, couple: &Couple) -> Bits<S> {
        self.flipped(self.holders(&couple.literal(0)) & self.holders(&couple.literal(1)), couple.flip)
    }
}

impl<S: Simd> Judge<S> for Plain<'_, S> {
    #[inline(always)]
    fn simd(&self) -> S {
        self.simd
    }

    #[inline(always)]
    fn narrow(&mut self, all: &Conjunction, mut among: Bits<S>, _: u32) -> Bits<S> {
        among &= self.passers(&all.first);
        for couple in all.others(self.couples) {
            among &= self.passers(couple);
        }
        among
    }

    #[inline(always)]
    fn admits(&mut self, hurdles: &Conjunction, among: Bits<S>, clock: u32, _: &mut Gist) -> Bits<S> {
        self.narrow(hurdles, among, clock)
    }

    #[inline(always)]
    fn apply_factors(&mut self, dossier: &mut Dossier, _: Bits<S>, _: u32) -> Bits<S> {
        let mut changed = Mask::NONE.bits(self.simd);
        for factor in (0..TABLED_FACTORS).take_while(|&factor| factor < dossier.factors as usize) {
            changed |= dossier.applied[factor].replace(self.holders(&dossier.whens[factor]));
        }
        changed
    }

    #[inline(always)]
    fn hazard(&mut self, tabled: u64, _: Ticket) -> u64 {
        tabled
    }
}
