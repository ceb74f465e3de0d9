//! The hazards that no table holds: those of live factors, and of more factors than a table has room for.

use std::hint::select_unpredictable;

use fearless_simd::{Simd, f64x8, mask64x8, prelude::*};

use super::agenda::Slot;
use super::clock::hazard;
use super::clocks::Clocks;
use super::fault::Fault;
use super::inquiry::{Inquiry, worthwhile};
use super::mask::{Bits, Mask, WIDTH, any};
use super::shifts::Ticket;
use crate::bytecode::{Factor, Home, LANES, Lanes, Watch};
use crate::model::Date;

impl<S: Simd> Inquiry<'_, '_, S> {
    /// Those of `among` for whom a live factor may have a new value.
    #[inline(always)]
    pub fn revalued(&mut self, number: u32, among: Bits<S>, clock: u32) -> Bits<S> {
        let puzzle = self.circuit.puzzles[number as usize];
        let unknown = self.unknown(number, puzzle.watch == Watch::Polled, among, clock);
        let seating = self.seating;
        for (campaign, unknown) in seating.parties(self.simd, unknown) {
            let Some(survey) = worthwhile(&puzzle, unknown, seating.homes) else { continue };
            let values = &mut self.answers.values_of(number)[campaign * seating.span..][..seating.span];
            let state = &self.tables[campaign].state;
            self.solvers[campaign]
                .survey(survey, seating.homes, state, |answers| values.copy_from_slice(answers.values));
            self.answers.all[number as usize].known.add(&seating.party(campaign));
            self.answers.polled.enrol(number, true);
        }
        if puzzle.watch == Watch::Polled { among } else { unknown }
    }

    #[inline(always)]
    pub fn untabled_hazard(&mut self, clock: u32, member: u8) -> u64 {
        let mut months = self.tempo.months[clock as usize];
        for factor in self.circuit.factors_of(clock) {
            months *= self.multiplier(factor, member);
        }
        if months.is_nan() || months < 0.0 {
            self.blame(months, clock, member);
        }
        hazard(self.tempo.rate, months)
    }

    /// Gives their hazards at once to the `changed` members whom a polled factor applies to, and returns the others. Does
    /// nothing if a value is not yet known.
    #[inline(always)]
    pub fn poll(&self, first: Ticket, changed: Mask, clocks: &mut Clocks) -> Mask {
        let (clock, factors) = (first.clock(), self.circuit.factors_of(first.clock()));
        let (simd, mut polled) = (self.simd, Mask::NONE.bits(self.simd));
        let is_live = |(factor, applied): (&Factor, &Mask)| factor.live.is_some() && any(applied.bits(simd));
        if !self.circuit.factors[factors.clone()].iter().zip(&self.answers.applied[factors.clone()]).any(is_live) {
            return changed;
        }
        let mut months = [Lanes([self.tempo.months[clock as usize]; LANES]); WIDTH / LANES];
        for (factor, applied) in self.circuit.factors[factors.clone()].iter().zip(&self.answers.applied[factors]) {
            let mut values = None;
            if let Some(puzzle) = factor.live.filter(|_| any(applied.bits(simd))) {
                values = self.answers.surveyed(simd, puzzle, applied);
                polled |= applied.bits(simd);
                if values.is_none() {
                    return changed;
                }
            }
            for (block, months) in months[..self.seating.blocks()].iter_mut().enumerate() {
                let value = f64x8::from_slice(simd, &values.map_or([factor.value; LANES], |values| values[block].0));
                let applies = mask64x8::from_bitmask(simd, applied.block(block).into());
                let multiplier = applies.select(value, f64x8::splat(simd, 1.0));
                (months.vector(simd) * multiplier).store_array(&mut months.0);
            }
        }
        let rate = self.tempo.rate;
        let left = clocks.poll(first, &Mask::from_bits(polled & changed.bits(simd)), |member| {
            let months = months[member / LANES].0[member % LANES];
            (months >= 0.0).then(|| hazard(rate, months))
        });
        Mask::from_bits(changed.bits(simd) & !polled | left.bits(simd))
    }

    #[inline(always)]
    fn multiplier(&mut self, factor: usize, member: u8) -> f64 {
        let (Factor { value, live, .. }, applies) =
            (self.circuit.factors[factor], self.answers.applied[factor].get(member));
        match live {
            Some(puzzle) if applies => self.value(puzzle, member),
            _ => f64::from_bits(select_unpredictable(applies, value.to_bits(), 1f64.to_bits())),
        }
    }

    /// The value of a live factor. A traced one is not stored, so every clock must have asked who is `revalued` first.
    #[inline(always)]
    fn value(&mut self, number: u32, member: u8) -> f64 {
        let (puzzle, known) = (self.circuit.puzzles[number as usize], &mut self.answers.all[number as usize].known);
        let (was_known, place) = (known.get(member), usize::from(member));
        let (seating, (campaign, home)) = (self.seating, self.seating.who_is(member));
        match puzzle.is_uniform {
            true => known.add(&seating.party(campaign)),
            false => known.put(member, true),
        }
        let (solver, state) = (&mut self.solvers[campaign], &self.tables[campaign].state);
        let home = if puzzle.is_uniform { seating.homes[0] } else { home };
        if puzzle.watch != Watch::Polled {
            return solver.answer(number, home, state);
        }
        self.answers.polled.enrol(number, true);
        let values = self.answers.values_of(number);
        if !was_known {
            let value = solver.answer(number, home, state);
            match puzzle.is_uniform {
                true => values[campaign * seating.span..][..seating.span].fill(Lanes([value; LANES])),
                false => values[place / LANES].0[place % LANES] = value,
            }
        }
        values[place / LANES].0[place % LANES]
    }

    #[cold]
    fn blame(&mut self, months: f64, clock: u32, member: u8) {
        let (model, (campaign, Home { entity, .. })) = (&self.solvers[0].program.model, self.seating.who_is(member));
        let event = self.circuit.clocks[clock as usize].event;
        let values: Vec<f64> = self.circuit.factors_of(clock).map(|factor| self.multiplier(factor, member)).collect();
        let date = Date { month: model.calendar.month(self.now), tick: 0 };
        let slot = Slot::event(0, entity, event);
        if self.fault.as_ref().is_none_or(|first| (campaign, slot) < (first.0, first.1)) {
            *self.fault = Some((campaign, slot, Fault::bad_mtth(model, event, months, &values, entity, date)));
        }
    }
}
