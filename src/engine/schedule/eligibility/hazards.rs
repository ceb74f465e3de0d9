//! Computes the hazards of the clocks that are not simple, which no table holds.

use std::hint::select_unpredictable;

use fearless_simd::{Simd, f64x8, mask64x8, prelude::*};

use super::{FullEvaluator, worthwhile};
use crate::engine::evaluate::Fault;
use crate::engine::program::{EntityAddr, HazardFactor, Tracking};
use crate::engine::schedule::clocks::{Clocks, PairId, hazard};
use crate::engine::state::{AgendaKey, Lanes};
use crate::engine::util::{Bits, CHUNK, LANES, Mask, any, outlined};

/// Working out the mean times of a whole chunk costs about as much as working out this many singly.
const WORTH_BULK: usize = 6;

impl<S: Simd> FullEvaluator<'_, '_, S> {
    /// Those of `among` for whom a dynamic factor may have a new value.
    #[inline(always)]
    pub fn revalued(&mut self, number: u32, among: Bits<S>) -> Bits<S> {
        let predicate = self.network.predicates[number as usize];
        let unknown = self.unknown(number, among);
        let lane_map = self.lane_map;
        for (campaign, unknown) in lane_map.by_campaign(self.simd, unknown) {
            let Some(scan) = worthwhile(&predicate, unknown, lane_map.addrs) else { continue };
            let values = &mut self.cache.values_of(number)[campaign * lane_map.blocks_each..][..lane_map.blocks_each];
            let state = &self.states[campaign];
            self.predicates[campaign]
                .scan(number, scan, lane_map.addrs, state, |output| values.copy_from_slice(output.values));
            self.cache.all[number as usize].known.add(&lane_map.campaign_mask(campaign));
            self.cache.polled.insert_if(number, true);
        }
        if predicate.tracking == Tracking::Polled { among } else { unknown }
    }

    /// That of a pair that is eligible. `applied` has the lanes that each of its clock's factors applies to.
    #[inline(always)]
    pub fn hazard(&mut self, id: PairId, applied: &[Mask]) -> u64 {
        let (table, clock, lane) = (self.hazard_table, id.clock(), id.lane());
        let factors = self.network.factors[self.network.factors_of(clock)].iter().zip(applied);
        let months = table.mean_time(
            clock,
            factors.map(
                #[inline(always)]
                |(factor, applied)| self.multiplier(factor, applied, lane),
            ),
        );
        if months.is_nan() || months < 0.0 {
            self.report_fault(months, clock, applied, lane);
        }
        hazard(self.hazard_table.rate, months)
    }

    /// Updates the hazards of any `changed` lanes for which there is a quicker way, and returns the others.
    #[inline(always)]
    pub fn update_in_bulk(&self, first: PairId, applied: &[Mask], changed: Bits<S>, clocks: &mut Clocks) -> Bits<S> {
        let mut changed = Mask::from_bits(changed);
        // `poll` counts on a roll next time, and a day on which nothing changes has none.
        if changed.count() >= WORTH_BULK && !self.network.is_daily {
            changed = outlined!(self.simd, self.poll(first, applied, changed, clocks));
        }
        changed.bits(self.simd)
    }

    /// Sets, in bulk, the hazards of the `changed` lanes that a polled factor applies to, and returns the other lanes.
    /// Does nothing if a value is not yet known.
    #[inline(always)]
    fn poll(&self, first: PairId, applied: &[Mask], changed: Mask, clocks: &mut Clocks) -> Mask {
        let (clock, factors) = (first.clock(), &self.network.factors[self.network.factors_of(first.clock())]);
        let (simd, mut polled) = (self.simd, Mask::NONE.bits(self.simd));
        let is_dynamic =
            |(factor, applied): (&HazardFactor, &Mask)| factor.dynamic.is_some() && any(applied.bits(simd));
        if !factors.iter().zip(applied).any(is_dynamic) {
            return changed;
        }
        let mut months = [Lanes([self.hazard_table.months[clock as usize]; LANES]); CHUNK / LANES];
        for (factor, applied) in factors.iter().zip(applied) {
            let mut values = None;
            if let Some(predicate) = factor.dynamic.filter(|_| any(applied.bits(simd))) {
                values = self.cache.scanned(simd, predicate, applied);
                polled |= applied.bits(simd);
                if values.is_none() {
                    return changed;
                }
            }
            for (block, months) in months[..self.lane_map.blocks()].iter_mut().enumerate() {
                let value = f64x8::from_slice(simd, &values.map_or([factor.value; LANES], |values| values[block].0));
                let applies = mask64x8::from_bitmask(simd, applied.block(block).into());
                let multiplier = applies.select(value, f64x8::splat(simd, 1.0));
                (months.vector(simd) * multiplier).store_array(&mut months.0);
            }
        }
        let rate = self.hazard_table.rate;
        let left = clocks.poll(first, &Mask::from_bits(polled & changed.bits(simd)), |lane| {
            let months = months[lane / LANES].0[lane % LANES];
            (months >= 0.0).then(|| hazard(rate, months))
        });
        Mask::from_bits(changed.bits(simd) & !polled | left.bits(simd))
    }

    #[inline(always)]
    fn multiplier(&mut self, factor: &HazardFactor, applied: &Mask, lane: u8) -> f64 {
        let (&HazardFactor { value, dynamic }, applies) = (factor, applied.get(lane));
        match dynamic {
            Some(predicate) if applies => self.value(predicate, lane),
            _ => f64::from_bits(select_unpredictable(applies, value.to_bits(), 1f64.to_bits())),
        }
    }

    /// The value of a dynamic factor. A tracked one is not stored, so every clock must have called `revalued` first.
    #[inline(always)]
    fn value(&mut self, number: u32, lane: u8) -> f64 {
        let (predicate, known) = (self.network.predicates[number as usize], &mut self.cache.all[number as usize].known);
        let (was_known, index) = (known.get(lane), usize::from(lane));
        let (lane_map, campaign, subject) =
            (self.lane_map, self.lane_map.locate(lane).0, self.atoms.subject(&predicate, lane));
        known.add(&self.atoms.sharing(&predicate, campaign, subject));
        let (evaluator, state) = (&mut self.predicates[campaign], &self.states[campaign]);
        if predicate.tracking != Tracking::Polled {
            return evaluator.evaluate(number, subject, state);
        }
        self.cache.polled.insert_if(number, true);
        let values = self.cache.values_of(number);
        if !was_known {
            let value = evaluator.evaluate(number, subject, state);
            match predicate.is_uniform {
                true => values[campaign * lane_map.blocks_each..][..lane_map.blocks_each].fill(Lanes([value; LANES])),
                false => values[index / LANES].0[index % LANES] = value,
            }
        }
        values[index / LANES].0[index % LANES]
    }

    #[cold]
    fn report_fault(&mut self, months: f64, clock: u32, applied: &[Mask], lane: u8) {
        let (model, (campaign, EntityAddr { entity, .. })) =
            (&self.predicates[0].program.model, self.lane_map.locate(lane));
        let event = self.network.clocks[clock as usize].event;
        let factors = self.network.factors[self.network.factors_of(clock)].iter().zip(applied);
        let values: Vec<f64> = factors.map(|(factor, applied)| self.multiplier(factor, applied, lane)).collect();
        let date = self.predicates[0].program.date_of_roll(self.network, self.now);
        let key = AgendaKey::event(0, entity, event);
        if self.fault.as_ref().is_none_or(|first| (campaign, key) < (first.0, first.1)) {
            *self.fault = Some((campaign, key, Fault::bad_mtth(model, event, months, &values, entity, date)));
        }
    }
}
