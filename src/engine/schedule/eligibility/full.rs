//! Evaluates lists of tests. A predicate runs only for the lanes where it matters.

use fearless_simd::Simd;
use smallvec::SmallVec;

use super::{Gates, Watches};
use crate::engine::evaluate::FirstFault;
use crate::engine::program::{EntityAddr, Network, Predicate, TestKind, Tracking};
use crate::engine::schedule::atoms::AtomValues;
use crate::engine::schedule::lanes::LaneMap;
use crate::engine::schedule::predicates::{CacheEntry, PredicateCache, PredicateEvaluator};
use crate::engine::schedule::rates::HazardTable;
use crate::engine::state::State;
use crate::engine::util::{Bits, Mask, any, lanes_in, outlined};

/// A scan of a whole chunk costs about as much as interpreting one lane in this many.
const WORTH_A_SCAN: usize = 32;

/// It lives for one roll of one chunk.
pub struct FullEvaluator<'a, 's, S> {
    pub simd: S,
    pub network: &'s Network,
    pub lane_map: LaneMap<'s>,
    pub hazard_table: &'s HazardTable,
    pub atoms: &'a AtomValues<'s>,
    pub cache: &'a mut PredicateCache,
    /// By campaign.
    pub predicates: &'a mut [PredicateEvaluator<'s>],
    pub states: &'a [State],
    pub fault: &'a mut FirstFault,
    pub now: u32,
}

impl<S: Simd> FullEvaluator<'_, '_, S> {
    /// Evaluates again each result that has been invalidated and is watched. Most come out as they were, and so wake
    /// no condition.
    #[inline(always)]
    pub fn refresh(&mut self, watches: &mut Watches, gates: &mut Gates) {
        let (simd, mut stale) = (self.simd, std::mem::take(&mut self.cache.stale));
        for &number in stale.drain() {
            let (atom, before) = (Network::atom_of(number), self.cache.all[number as usize]);
            let mut changed = watches.watched(simd, atom) & !before.known.bits(simd);
            if any(changed) && self.network.predicates[number as usize].is_condition {
                changed &= self.truths(number, changed) ^ before.truth.bits(simd);
            }
            if any(changed) {
                watches.notify(atom, changed, gates);
            }
        }
        self.cache.stale = stale;
    }

    /// The lanes of `among` in which a condition holds. Its tests then watch the lanes that got as far as them.
    #[inline(always)]
    pub fn filter(&mut self, watches: &mut Watches, condition: usize, among: Mask) -> Mask {
        let (simd, mut tests) = (self.simd, watches.clear(condition));
        let (mut among, mut reached) = (among.bits(simd), tests.start);
        // For each `NotAll` that is under way: the lanes that came to it, and the end of the list that it is in.
        let mut outer = SmallVec::<[(Mask, u32); 8]>::new();
        loop {
            let Some(position) = tests.next().filter(|_| any(among)) else {
                let Some((came, end)) = outer.pop() else { break };
                (among, tests) = (came.bits(simd) & !among, tests.end..end);
                continue;
            };
            let test = self.network.tests[position as usize];
            watches.watch(test, among);
            reached = position + 1;
            let negation = |wanted: bool| u64::from(wanted).wrapping_sub(1);
            match test.kind {
                TestKind::Atom(atom, wanted) => among &= self.atoms.truths[atom as usize].bits(simd) ^ negation(wanted),
                TestKind::Predicate(number, wanted) => among &= self.truths(number, among) ^ negation(wanted),
                TestKind::Value => {}
                TestKind::NotAll(end) => outer.push((Mask::from_bits(among), std::mem::replace(&mut tests.end, end))),
            }
        }
        watches.set_reached(condition, reached);
        Mask::from_bits(among)
    }

    /// Where a predicate holds. Only the lanes of `among` are sure to be right.
    #[inline(always)]
    fn truths(&mut self, number: u32, among: Bits<S>) -> Bits<S> {
        let unknown = Mask::from_bits(self.unknown(number, among));
        if unknown != Mask::NONE {
            outlined!(self.simd, self.evaluate_unknown(number, unknown));
        }
        self.cache.all[number as usize].truth.bits(self.simd)
    }

    #[inline(always)]
    fn evaluate_unknown(&mut self, number: u32, unknown: Mask) {
        let predicate = &self.network.predicates[number as usize];
        self.cache.polled.insert_if(number, predicate.tracking == Tracking::Polled);
        let CacheEntry { truth, known } = &mut self.cache.all[number as usize];
        let Self { simd, lane_map, .. } = *self;
        for (campaign, unknown) in lane_map.by_campaign(simd, unknown.bits(simd)) {
            let (evaluator, state) = (&mut self.predicates[campaign], &self.states[campaign]);
            if let Some(scan) = worthwhile(predicate, unknown, lane_map.addrs) {
                let (lanes, first) = (lane_map.campaign_mask(campaign), campaign * lane_map.blocks_each);
                evaluator.scan(
                    number,
                    scan,
                    lane_map.addrs,
                    state,
                    #[inline(always)]
                    |output| truth.copy_among(&lanes, &Mask::of_bytes_from(first, *output.truths)),
                );
                known.add(&lanes);
                continue;
            }
            while let Some(lane) = lanes_in(unknown & !known.bits(simd)).next() {
                let subject = self.atoms.subject(predicate, lane);
                let lanes = self.atoms.sharing(predicate, campaign, subject);
                truth.copy_among(&lanes, &Mask::uniform(evaluator.evaluate(number, subject, state) != 0.0));
                known.add(&lanes);
            }
        }
    }

    /// The lanes of `among` that have no valid cached result for a predicate.
    #[inline(always)]
    pub fn unknown(&self, predicate: u32, among: Bits<S>) -> Bits<S> {
        among & !self.cache.all[predicate as usize].known.bits(self.simd)
    }
}

/// A predicate's scan, if it has one and so many lanes need a result that it pays.
#[inline(always)]
pub fn worthwhile<S: Simd>(predicate: &Predicate, unknown: Bits<S>, addrs: &[EntityAddr]) -> Option<u32> {
    predicate.scan.filter(|_| Mask::from_bits(unknown).count() > addrs.len() / WORTH_A_SCAN + 1)
}
