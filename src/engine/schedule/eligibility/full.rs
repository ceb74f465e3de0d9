//! Evaluates the clocks that have predicates or nested formulas. A predicate runs only for lanes where it matters.

use fearless_simd::Simd;

use super::{ClockMasks, LiteralEvaluator, MaskEvaluator};
use crate::engine::evaluate::FirstFault;
use crate::engine::program::{Conjunction, EntityAddr, HazardFactor, Nested, Network, Predicate, Tracking};
use crate::engine::schedule::clocks::{Clocks, PairId};
use crate::engine::schedule::lanes::LaneMap;
use crate::engine::schedule::predicates::{CacheEntry, PredicateCache, PredicateEvaluator};
use crate::engine::schedule::rates::HazardTable;
use crate::engine::state::State;
use crate::engine::util::{Bits, Mask, any, lanes_in, outlined};

/// A scan of a whole chunk costs about as much as interpreting one lane in this many.
const WORTH_A_SCAN: usize = 32;
/// Working out the mean times of a whole chunk costs about as much as working out this many singly.
const WORTH_BULK: usize = 6;

/// It lives for one roll of one chunk.
pub struct FullEvaluator<'a, 's, S> {
    pub simd: S,
    pub network: &'s Network,
    pub lane_map: LaneMap<'s>,
    pub hazard_table: &'s HazardTable,
    pub truths: &'a [Mask],
    pub cache: &'a mut PredicateCache,
    /// By campaign.
    pub predicates: &'a mut [PredicateEvaluator<'s>],
    pub states: &'a [State],
    pub fault: &'a mut FirstFault,
    pub now: u32,
}

impl<S: Simd> MaskEvaluator<S> for FullEvaluator<'_, '_, S> {
    #[inline(always)]
    fn simd(&self) -> S {
        self.simd
    }

    #[inline(always)]
    fn filter(&mut self, all: &Conjunction, among: Bits<S>, clock: u32) -> Bits<S> {
        let among = self.simple().filter(all, among, clock);
        if all.is_simple() || !any(among) {
            return among;
        }
        self.filter_nested(all, Mask::from_bits(among), clock).bits(self.simd)
    }

    #[inline(always)]
    fn apply_factors(&mut self, _: &mut ClockMasks, eligible: Bits<S>, clock: u32) -> Bits<S> {
        let (network, mut changed) = (self.network, Mask::NONE.bits(self.simd));
        for factor in network.factors_of(clock) {
            let HazardFactor { formula, dynamic, .. } = network.factors[factor];
            let mut applies = eligible & self.simple().true_lanes(&network.whens[factor]);
            if let Some(formula) = formula {
                applies = self.filter(&network.formulas[formula as usize], applies, clock);
            }
            if let Some(predicate) = dynamic.filter(|_| any(applies)) {
                changed |= self.revalued(predicate, applies, clock);
            }
            changed |= self.cache.applied[factor].replace(applies);
        }
        changed
    }

    #[inline(always)]
    fn update_in_bulk(&mut self, first: PairId, changed: Bits<S>, clocks: &mut Clocks) -> Bits<S> {
        let changed = Mask::from_bits(changed);
        // `poll` counts on a roll next time, and a day on which nothing changes has none.
        if changed.count() >= WORTH_BULK && !self.network.is_daily {
            outlined!(self.simd, self.poll(first, changed, clocks))
        } else {
            changed
        }
        .bits(self.simd)
    }

    #[inline(always)]
    fn hazard(&mut self, _: &[u64], _: &ClockMasks, id: PairId) -> u64 {
        self.untabled_hazard(id.clock(), id.lane())
    }
}

impl<S: Simd> FullEvaluator<'_, '_, S> {
    #[inline(always)]
    fn simple(&self) -> LiteralEvaluator<'_, S> {
        LiteralEvaluator { simd: self.simd, clauses: &self.network.clauses, truths: self.truths }
    }

    #[inline(never)]
    fn filter_nested(&mut self, all: &Conjunction, among: Mask, clock: u32) -> Mask {
        let (simd, nested) = (self.simd, self.network.nested(all));
        simd.vectorize(
            #[inline(always)]
            || {
                let mut among = among.bits(simd);
                for item in nested {
                    among &= match item {
                        Nested::NotAll(inner) => !self.filter(inner, among, clock),
                        &Nested::Predicate { number, wanted, is_polled } => {
                            let unknown = self.unknown(number, is_polled, among, clock);
                            if any(unknown) {
                                self.evaluate_unknown(number, unknown);
                            }
                            self.cache.all[number as usize].truth.bits(simd) ^ u64::from(wanted).wrapping_sub(1)
                        }
                    };
                    if !any(among) {
                        break;
                    }
                }
                Mask::from_bits(among)
            },
        )
    }

    #[inline(always)]
    fn evaluate_unknown(&mut self, number: u32, unknown: Bits<S>) {
        let predicate = self.network.predicates[number as usize];
        self.cache.polled.insert_if(number, predicate.tracking == Tracking::Polled);
        let CacheEntry { truth, known } = &mut self.cache.all[number as usize];
        let Self { simd, lane_map, .. } = *self;
        for (campaign, unknown) in lane_map.by_campaign(simd, unknown) {
            let (evaluator, state) = (&mut self.predicates[campaign], &self.states[campaign]);
            let (mut evaluated, mut results) = (lane_map.campaign_mask(campaign), Mask::NONE);
            if predicate.is_uniform {
                results = Mask::uniform(evaluator.evaluate(number, lane_map.addrs[0], state) != 0.0);
            } else if let Some(scan) = worthwhile(&predicate, unknown, lane_map.addrs) {
                evaluator.scan(
                    number,
                    scan,
                    lane_map.addrs,
                    state,
                    #[inline(always)]
                    |output| results = Mask::of_bytes_from(campaign * lane_map.blocks_each, *output.truths),
                );
            } else {
                evaluated = Mask::from_bits(unknown);
                for lane in lanes_in(unknown) {
                    results.put(lane, evaluator.evaluate(number, lane_map.locate(lane).1, state) != 0.0);
                }
            }
            truth.copy_among(&evaluated, &results);
            known.add(&evaluated);
        }
    }

    /// The lanes of `among` that have no valid cached result for a predicate.
    #[inline(always)]
    pub fn unknown(&mut self, predicate: u32, is_polled: bool, among: Bits<S>, clock: u32) -> Bits<S> {
        if is_polled {
            self.cache.polling_clocks.insert_if(clock, any(among));
        }
        among & !self.cache.all[predicate as usize].known.bits(self.simd)
    }
}

/// A predicate's scan, if it has one and so many lanes need a result that it pays.
#[inline(always)]
pub fn worthwhile<S: Simd>(predicate: &Predicate, unknown: Bits<S>, addrs: &[EntityAddr]) -> Option<u32> {
    predicate.scan.filter(|_| Mask::from_bits(unknown).count() > addrs.len() / WORTH_A_SCAN + 1)
}
