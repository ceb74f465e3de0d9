//! Finds the members of a panel for whom a formula holds.

use fearless_simd::{Simd, prelude::*, u8x32};

use super::clocks::Clocks;
use super::mask::{Bits, Gist, Mask};
use crate::bytecode::{Conjunction, Couple, Flip, Literal};

/// Judges the parts of a clock.
pub trait Judge<S: Simd> {
    fn simd(&self) -> S;

    /// Those of `among` for whom it all holds.
    fn narrow(&mut self, all: &Conjunction, among: Bits<S>, clock: u32) -> Bits<S>;

    /// The same, for a clock's hurdles. Since the last time, what their harder parts read has changed only for those
    /// in `doubt`, which this empties.
    fn admits(&mut self, hurdles: &Conjunction, among: Bits<S>, clock: u32, doubt: &mut Gist) -> Bits<S>;

    /// Those of `among` to whom a factor applies, and those of them for whom its value may have changed.
    fn applies(&mut self, factor: usize, when: &Literal, among: Bits<S>, clock: u32) -> (Bits<S>, Bits<S>);

    /// Deals with any of the `changed` members for whom there is a quicker way, and leaves the others.
    #[inline(always)]
    fn pace_in_bulk(&mut self, _clock: u32, _applied: &[Mask], _changed: &mut Mask, _: &mut Clocks) {}

    /// A member's hazard, given what the table says. `applied` begins with whom each of the clock's factors applies to.
    fn hazard(&mut self, tabled: u64, clock: u32, applied: &[Mask], member: u8) -> u64;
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
    fn holders(&self, literal: &Literal) -> Bits<S> {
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
    fn applies(&mut self, _: usize, when: &Literal, among: Bits<S>, _: u32) -> (Bits<S>, Bits<S>) {
        (among & self.holders(when), Mask::NONE.bits(self.simd))
    }

    #[inline(always)]
    fn hazard(&mut self, tabled: u64, _: u32, _: &[Mask], _: u8) -> u64 {
        tabled
    }
}
