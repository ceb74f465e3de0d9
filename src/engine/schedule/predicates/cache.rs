//! A chunk's cached results of predicates.

use fearless_simd::Simd;

use crate::engine::program::Network;
use crate::engine::state::Lanes;
use crate::engine::util::{CHUNK, DirtySet, LANES, Mask, any};

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct CacheEntry {
    /// The lanes whose result is valid.
    pub known: Mask,
    pub truth: Mask,
}

pub struct PredicateCache {
    /// By predicate.
    pub all: Vec<CacheEntry>,
    /// By predicate: the values of a dynamic factor, if it is polled. Only those that are `known` count.
    values: Vec<Vec<Lanes>>,
    /// The polled predicates that this roll has evaluated.
    pub polled: DirtySet,
    /// The predicates that have lost a result since the last roll.
    pub stale: DirtySet,
}

impl PredicateCache {
    pub fn new(network: &Network) -> Self {
        let predicates = network.predicates.len();
        Self {
            all: vec![CacheEntry::default(); predicates],
            values: vec![Vec::new(); predicates],
            polled: DirtySet::new(predicates),
            stale: DirtySet::new(predicates),
        }
    }

    #[inline(always)]
    pub fn invalidate(&mut self, predicate: u32, lanes: &Mask) {
        let known = &mut self.all[predicate as usize].known;
        let before = *known;
        known.copy_among(lanes, &Mask::NONE);
        self.stale.insert_if(predicate, *known != before);
    }

    pub fn reset(&mut self) {
        self.all.fill(CacheEntry::default());
    }

    #[inline(always)]
    pub fn values_of(&mut self, predicate: u32) -> &mut [Lanes] {
        let values = &mut self.values[predicate as usize];
        values.resize(CHUNK / LANES, Lanes::default());
        values
    }

    /// The values of a polled factor by block, if this roll has worked them out for all of `among`.
    #[inline(always)]
    pub fn scanned<S: Simd>(&self, simd: S, predicate: u32, among: &Mask) -> Option<&[Lanes]> {
        let (values, known) = (&self.values[predicate as usize], &self.all[predicate as usize].known);
        (!values.is_empty() && !any(among.bits(simd) & !known.bits(simd))).then_some(values)
    }

    /// Ends a roll.
    #[inline(always)]
    pub fn invalidate_polled(&mut self) {
        for &predicate in self.polled.drain() {
            self.all[predicate as usize].known = Mask::NONE;
            self.stale.insert_if(predicate, true);
        }
    }
}
