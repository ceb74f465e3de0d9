//! Finds the members of a panel for whom a formula holds.

use fearless_simd::{Simd, prelude::*, u32x8};

use super::mask::{Bits, Gist, Mask};
use crate::bytecode::{Conjunction, Literal};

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

    /// A member's hazard, given what the table says. `applied` begins with whom each of the clock's factors applies to.
    fn hazard(&mut self, tabled: u64, clock: u32, applied: &[Mask], member: u8) -> u64;
}

/// The judge of the clocks that are made of literals and sound constants alone.
#[derive(Clone, Copy)]
pub struct Plain<'a, S> {
    pub simd: S,
    pub literals: &'a [Literal],
    pub truths: &'a [Mask],
}

impl<S: Simd> Plain<'_, S> {
    #[inline(always)]
    pub fn holders(&self, literal: &Literal) -> Bits<S> {
        self.truths[literal.atom as usize].bits(self.simd) ^ u32x8::splat(self.simd, literal.flip).bitcast::<Bits<S>>()
    }
}

impl<S: Simd> Judge<S> for Plain<'_, S> {
    #[inline(always)]
    fn simd(&self) -> S {
        self.simd
    }

    #[inline(always)]
    fn narrow(&mut self, all: &Conjunction, mut among: Bits<S>, _: u32) -> Bits<S> {
        let (singles, pairs) = all.literals(self.literals);
        for literal in singles {
            among &= self.holders(literal);
        }
        for [one, other] in pairs {
            among &= self.holders(one) | self.holders(other);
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
