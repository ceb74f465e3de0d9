//! Finds the conditions whose results may have changed, as a SAT solver does with watched literals.
//!
//! A test *watches* the lanes that got as far as it when its condition was last evaluated. In any other lane, a change
//! of its atom cannot matter until something earlier has changed too. Most of a large mod's events wait for one flag or
//! one date, so most tests watch nothing.

use std::ops::Range;

use fearless_simd::Simd;

use super::Gates;
use crate::engine::program::{Network, Test, Watcher};
use crate::engine::schedule::atoms::AtomValues;
use crate::engine::util::{Bits, Mask, any, ones};

pub struct Watches<'s> {
    network: &'s Network,
    /// A bit for each watcher: it watches some lane.
    is_watching: Vec<u64>,
    /// By watcher: those lanes. It is out of date where the bit is not set.
    lanes: Vec<Mask>,
    /// By condition: one past its last test that may be watching.
    reached: Vec<u32>,
    /// By condition.
    pub is_dirty: Vec<bool>,
}

impl<'s> Watches<'s> {
    pub fn new(network: &'s Network) -> Self {
        Self {
            network,
            is_watching: vec![0; network.tests.len().div_ceil(64)],
            lanes: vec![Mask::NONE; network.tests.len()],
            reached: network.conditions.iter().map(|tests| tests.start).collect(),
            is_dirty: vec![false; network.conditions.len()],
        }
    }

    pub fn reset(&mut self) {
        self.is_watching.fill(0);
    }

    /// Ends a condition's watches, as it is about to be evaluated. Returns its tests.
    #[inline(always)]
    pub fn clear(&mut self, condition: usize) -> Range<u32> {
        let tests = self.network.conditions[condition].clone();
        for test in &self.network.tests[tests.start as usize..self.reached[condition] as usize] {
            self.is_watching[test.watcher as usize / 64] &= !(1 << (test.watcher % 64));
        }
        self.is_dirty[condition] = false;
        tests
    }

    #[inline(always)]
    pub fn watch<S: Simd>(&mut self, test: Test, lanes: Bits<S>) {
        self.is_watching[test.watcher as usize / 64] |= 1 << (test.watcher % 64);
        self.lanes[test.watcher as usize] = Mask::from_bits(lanes);
    }

    #[inline(always)]
    pub fn set_reached(&mut self, condition: usize, end: u32) {
        self.reached[condition] = end;
    }

    /// The lanes in which some test watches an atom.
    #[inline(always)]
    pub fn watched<S: Simd>(&self, simd: S, atom: u32) -> Bits<S> {
        let mut lanes = Mask::NONE;
        each_set(&self.is_watching, self.network.watchers.positions(atom as usize), |it| lanes.add(&self.lanes[it]));
        lanes.bits(simd)
    }

    /// Marks each condition that watches an atom in one of the lanes where it has changed.
    #[inline(always)]
    pub fn notify<S: Simd>(&mut self, atom: u32, changed: Bits<S>, gates: &mut Gates) {
        each_set(
            &self.is_watching,
            self.network.watchers.positions(atom as usize),
            #[inline(always)]
            |watcher| {
                if any(self.lanes[watcher].bits(changed.simd) & changed) {
                    let Watcher { condition, clock, .. } = self.network.watchers.all()[watcher];
                    self.is_dirty[condition as usize] = true;
                    gates.mark_dirty(clock);
                }
            },
        );
    }

    /// Does that for each atom that has flipped since the last roll.
    #[inline(always)]
    pub fn note_flips<S: Simd>(&mut self, simd: S, atoms: &mut AtomValues, gates: &mut Gates) {
        let unlisted = if atoms.is_bulk { self.network.watched_volatile.as_slice() } else { &[] };
        for &atom in atoms.dirty_atoms.items().iter().chain(unlisted) {
            let flipped = atoms.seen[atom as usize].replace(atoms.truths[atom as usize].bits(simd));
            if any(flipped) {
                self.notify(atom, flipped, gates);
            }
        }
    }
}

/// Calls `visit` with each index in a range whose bit is set.
#[inline(always)]
fn each_set(words: &[u64], range: Range<usize>, mut visit: impl FnMut(usize)) {
    for (first, word) in (range.start / 64..range.end.div_ceil(64)).map(|word| (word * 64, words[word])) {
        let within = u64::MAX << range.start.saturating_sub(first) & u64::MAX >> (first + 64).saturating_sub(range.end);
        for bit in ones(word & within) {
            visit(first + bit as usize);
        }
    }
}
