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
    /// By factor: the eligible lanes that it applies to. Those of simple clocks are in their `ClockMasks` instead.
    pub applied: Vec<Mask>,
    /// The polled predicates that this roll has evaluated.
    pub polled: DirtySet,
    /// The clocks that depend on one of those, and so have to be evaluated in the next roll too.
    pub polling_clocks: DirtySet,
}

impl PredicateCache {
    pub fn new(network: &Network) -> Self {
        let (predicates, clocks) = (network.predicates.len(), network.clocks.len());
        Self {
            all: vec![CacheEntry::default(); predicates],
            values: vec![Vec::new(); predicates],
            applied: vec![Mask::NONE; network.factors.len()],
            polled: DirtySet::new(predicates),
            polling_clocks: DirtySet::new(clocks),
        }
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

    /// Ends a roll: invalidates the polled predicates, and returns the clocks that depend on them.
    #[inline(always)]
    pub fn invalidate_polled(&mut self) -> &[u32] {
        self.polled.drain().iter().for_each(|&predicate| self.all[predicate as usize].known = Mask::NONE);
        self.polling_clocks.drain()
    }
}
