//! The judge of the clocks that have puzzles or nested formulas. It puts a puzzle only to those for whom it matters.

use std::hint::select_unpredictable;

use fearless_simd::{Simd, f64x8, mask64x8, prelude::*};
use prefetch_index::prefetch_index;

use super::agenda::Slot;
use super::clock::hazard;
use super::clocks::Clocks;
use super::fault::Fault;
use super::judge::{Judge, Plain};
use super::list::Roster;
use super::mask::{Bits, Gist, Mask, WIDTH, any, members};
use super::pacing::{Tempo, UNTABLED};
use super::panel::stage;
use super::solver::Solver;
use super::state::State;
use crate::bytecode::{Circuit, Conjunction, Factor, Home, LANES, Lanes, Literal, Part, Puzzle, Watch};
use crate::model::Date;

/// Asking a whole panel at once costs about as much as asking one member in this many singly.
const WORTH_A_SURVEY: usize = 32;
/// So do the mean times of a whole panel, and of this many members.
const WORTH_BULK: usize = 6;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Answer {
    /// The members whose answer stands.
    known: Mask,
    truth: Mask,
}

/// What a panel remembers of its puzzles.
pub struct Answers {
    /// By puzzle.
    all: Vec<Answer>,
    /// By puzzle: the values of a live factor, if it is polled. Only those that are `known` count.
    values: Vec<Vec<Lanes>>,
    /// By clock: the members whom the harder parts of its hurdles turned away when last asked.
    stuck: Vec<Mask>,
    /// The polled puzzles that this roll has put.
    polled: Roster,
    /// The clocks that rest on one of those, and so have to be judged in the next roll too.
    uncertain: Roster,
}

impl Answers {
    pub fn new(circuit: &Circuit) -> Self {
        let (puzzles, clocks) = (circuit.puzzles.len(), circuit.clocks.len());
        Self {
            all: vec![Answer::default(); puzzles],
            values: vec![Vec::new(); puzzles],
            stuck: vec![Mask::NONE; clocks],
            polled: Roster::new(puzzles),
            uncertain: Roster::new(clocks),
        }
    }

    pub fn reset(&mut self) {
        self.all.fill(Answer::default());
        self.stuck.fill(Mask::NONE);
    }

    /// Undoes a member's answer, with those that go with it. Returns whose they were.
    #[inline(always)]
    pub fn forget(&mut self, circuit: &Circuit, puzzle: u32, member: u8) -> Gist {
        let (known, puzzle) = (&mut self.all[puzzle as usize].known, circuit.puzzles[puzzle as usize]);
        if puzzle.is_uniform || puzzle.watch == Watch::Columns {
            *known = Mask::NONE;
            return Gist::ALL;
        }
        known.put(member, false);
        Gist::of_one(member)
    }

    /// The values of a polled factor by block, if this roll has worked them out for all of `among`.
    #[inline(always)]
    fn surveyed<S: Simd>(&self, simd: S, puzzle: u32, among: &Mask) -> Option<&[Lanes]> {
        let (values, known) = (&self.values[puzzle as usize], &self.all[puzzle as usize].known);
        (!values.is_empty() && !any(among.bits(simd) & !known.bits(simd))).then_some(values)
    }

    /// Ends a roll, and returns the clocks that rested on what it polled.
    #[inline(always)]
    pub fn forget_polled(&mut self) -> &[u32] {
        self.polled.drain().iter().for_each(|&puzzle| self.all[puzzle as usize].known = Mask::NONE);
        let clocks = self.uncertain.drain();
        clocks.iter().for_each(|&clock| self.stuck[clock as usize] = Mask::NONE);
        clocks
    }
}

/// One roll of one panel.
pub struct Inquiry<'a, 's, S> {
    pub simd: S,
    pub circuit: &'s Circuit,
    pub homes: &'s [Home],
    pub tempo: &'s Tempo,
    pub truths: &'a [Mask],
    pub answers: &'a mut Answers,
    pub solver: &'a mut Solver<'s>,
    pub state: &'a State,
    pub now: u32,
}

impl<S: Simd> Judge<S> for &mut Inquiry<'_, '_, S> {
    #[inline(always)]
    fn simd(&self) -> S {
        self.simd
    }

    #[inline(always)]
    fn narrow(&mut self, all: &Conjunction, among: Bits<S>, clock: u32) -> Bits<S> {
        let among = self.plain().narrow(all, among, clock);
        self.narrow_further(all, among, clock)
    }

    #[inline(always)]
    fn admits(&mut self, hurdles: &Conjunction, among: Bits<S>, clock: u32, doubt: &mut Gist) -> Bits<S> {
        let (simd, doubt) = (self.simd, std::mem::take(doubt));
        let stuck = self.answers.stuck[clock as usize].bits(simd) & !doubt.0;
        let hopeful = self.plain().narrow(hurdles, among, clock) & !stuck;
        let admitted = self.narrow_further(hurdles, hopeful, clock);
        self.answers.stuck[clock as usize] = Mask::from_bits(stuck | hopeful & !admitted);
        admitted
    }

    #[inline(always)]
    fn applies(&mut self, factor: usize, when: &Literal, among: Bits<S>, clock: u32) -> (Bits<S>, Bits<S>) {
        let (circuit, details) = (self.circuit, self.circuit.factors[factor]);
        let (mut now, none) = self.plain().applies(factor, when, among, clock);
        if let Some(formula) = details.formula {
            now = self.narrow(&circuit.formulas[formula as usize], now, clock);
        }
        (now, if let Some(puzzle) = details.live { self.revalued(puzzle, now, clock) } else { none })
    }

    #[inline(always)]
    fn pace_in_bulk<'m>(
        &mut self,
        clock: u32,
        applied: impl Fn() -> &'m [Mask],
        changed: &mut Mask,
        clocks: &mut Clocks,
    ) {
        if changed.count() >= WORTH_BULK {
            stage(
                self.simd,
                #[inline(always)]
                || self.poll(clock, applied(), changed, clocks),
            );
        }
    }

    #[inline(always)]
    fn hazard(&mut self, tabled: u64, clock: u32, applied: &[Mask], member: u8) -> u64 {
        if tabled != UNTABLED {
            return tabled;
        }
        let mut months = self.tempo.months[clock as usize];
        for (factor, applied) in self.circuit.factors[self.circuit.factors_of(clock)].iter().zip(applied) {
            months *= self.multiplier(factor, applied, member);
        }
        if months.is_nan() || months < 0.0 {
            self.blame(months, clock, member, applied);
        }
        hazard(self.tempo.rate, months)
    }
}

impl<S: Simd> Inquiry<'_, '_, S> {
    #[inline(always)]
    fn plain(&self) -> Plain<'_, S> {
        Plain { simd: self.simd, couples: &self.circuit.couples, truths: self.truths }
    }

    #[inline(always)]
    fn narrow_further(&mut self, all: &Conjunction, among: Bits<S>, clock: u32) -> Bits<S> {
        if all.is_plain() || !any(among) {
            return among;
        }
        self.narrow_by_parts(all, Mask::from_bits(among), clock).bits(self.simd)
    }

    #[inline(never)]
    fn narrow_by_parts(mut self: &mut Self, all: &Conjunction, among: Mask, clock: u32) -> Mask {
        let (simd, parts) = (self.simd, self.circuit.parts(all));
        for part in parts {
            if let &Part::Puzzle { number, .. } = part {
                prefetch_index(&self.answers.all, number as usize);
            }
        }
        simd.vectorize(
            #[inline(always)]
            || {
                let mut among = among.bits(simd);
                for part in parts {
                    among &= match part {
                        Part::Unless(inner) => !self.narrow(inner, among, clock),
                        &Part::Puzzle { number, wanted, is_polled } => {
                            let unknown = self.unknown(number, is_polled, among, clock);
                            if any(unknown) {
                                self.solve(number, unknown);
                            }
                            self.answers.all[number as usize].truth.bits(simd) ^ u64::from(wanted).wrapping_sub(1)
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
    fn solve(&mut self, number: u32, unknown: Bits<S>) {
        let puzzle = self.circuit.puzzles[number as usize];
        self.answers.polled.enrol(number, puzzle.watch == Watch::Polled);
        let Answer { truth, known } = &mut self.answers.all[number as usize];
        if puzzle.is_uniform {
            (*truth, *known) = (Mask::uniform(self.solver.answer(number, self.homes[0], self.state) != 0.0), Mask::ALL);
        } else if let Some(survey) = worthwhile(&puzzle, unknown, self.homes) {
            *known = Mask::ALL;
            self.solver.survey(
                survey,
                self.homes,
                self.state,
                #[inline(always)]
                |answers| *truth = Mask::of_positive(self.simd, answers),
            );
        } else {
            *known = Mask::from_bits(known.bits(self.simd) | unknown);
            for member in members(unknown) {
                truth.put(member, self.solver.answer(number, self.homes[usize::from(member)], self.state) != 0.0);
            }
        }
    }

    /// Those of `among` whose answer to a puzzle has to be worked out afresh.
    #[inline(always)]
    fn unknown(&mut self, puzzle: u32, is_polled: bool, among: Bits<S>, clock: u32) -> Bits<S> {
        if is_polled {
            self.answers.uncertain.enrol(clock, any(among));
        }
        among & !self.answers.all[puzzle as usize].known.bits(self.simd)
    }

    /// Those of `among` for whom a live factor may have a new value.
    #[inline(always)]
    fn revalued(&mut self, number: u32, among: Bits<S>, clock: u32) -> Bits<S> {
        let puzzle = self.circuit.puzzles[number as usize];
        let unknown = self.unknown(number, puzzle.watch == Watch::Polled, among, clock);
        if let Some(survey) = worthwhile(&puzzle, unknown, self.homes) {
            let values = &mut self.answers.values[number as usize];
            self.solver.survey(survey, self.homes, self.state, |answers| answers.clone_into(values));
            self.answers.all[number as usize].known = Mask::ALL;
            self.answers.polled.enrol(number, true);
        }
        if puzzle.watch == Watch::Polled { among } else { unknown }
    }

    /// Paces the members whose hazard is worked out anew each month, from factors that have been surveyed.
    #[inline(always)]
    fn poll(&mut self, clock: u32, applied: &[Mask], changed: &mut Mask, clocks: &mut Clocks) -> Option<()> {
        let (simd, mut polled) = (self.simd, Mask::NONE);
        let mut months = [Lanes([self.tempo.months[clock as usize]; LANES]); WIDTH / LANES];
        for (factor, applied) in self.circuit.factors[self.circuit.factors_of(clock)].iter().zip(applied) {
            let live = factor.live.filter(|_| any(applied.bits(simd)));
            let values =
                if let Some(puzzle) = live { Some(self.answers.surveyed(simd, puzzle, applied)?) } else { None };
            live.iter().for_each(|_| polled.add(applied));
            for (block, months) in months[..self.homes.len().div_ceil(LANES)].iter_mut().enumerate() {
                let value =
                    values.map_or(f64x8::splat(simd, factor.value), |it| f64x8::load_array_ref(simd, &it[block].0));
                let value =
                    mask64x8::from_bitmask(simd, applied.block(block).into()).select(value, f64x8::splat(simd, 1.0));
                (f64x8::load_array_ref(simd, &months.0) * value).store_array(&mut months.0);
            }
        }
        let rate = self.tempo.rate;
        let hazard = |member: usize| {
            Some(months[member / LANES].0[member % LANES]).filter(|&it| it >= 0.0).map(|it| hazard(rate, it))
        };
        let left = clocks.poll(clock, &Mask::from_bits(polled.bits(simd) & changed.bits(simd)), hazard);
        *changed = Mask::from_bits(changed.bits(simd) & !polled.bits(simd) | left.bits(simd));
        Some(())
    }

    #[inline(always)]
    fn multiplier(&mut self, factor: &Factor, applied: &Mask, member: u8) -> f64 {
        match factor.live {
            Some(puzzle) if applied.get(member) => self.value(puzzle, member),
            _ => f64::from_bits(select_unpredictable(applied.get(member), factor.value.to_bits(), 1f64.to_bits())),
        }
    }

    /// The value of a live factor. A traced one is not stored, so every clock must have asked who is `revalued` before this.
    #[inline(always)]
    fn value(&mut self, number: u32, member: u8) -> f64 {
        let (puzzle, known) = (self.circuit.puzzles[number as usize], &mut self.answers.all[number as usize].known);
        let home = self.homes[if puzzle.is_uniform { 0 } else { usize::from(member) }];
        let was_known = known.get(member);
        if puzzle.is_uniform {
            *known = Mask::ALL
        } else {
            known.put(member, true)
        }
        if puzzle.watch != Watch::Polled {
            return self.solver.answer(number, home, self.state);
        }
        let (values, [block, lane]) =
            (&mut self.answers.values[number as usize], [usize::from(member) / LANES, usize::from(member) % LANES]);
        if !was_known {
            let value = self.solver.answer(number, home, self.state);
            values.resize(WIDTH / LANES, Lanes::default());
            if puzzle.is_uniform {
                values.fill(Lanes([value; LANES]))
            } else {
                values[block].0[lane] = value
            }
            self.answers.polled.enrol(number, true);
        }
        values[block].0[lane]
    }

    #[cold]
    fn blame(&mut self, months: f64, clock: u32, member: u8, applied: &[Mask]) {
        let model = &self.solver.program.model;
        let factors = self.circuit.factors[self.circuit.factors_of(clock)].iter().zip(applied);
        let (clock, entity) = (&self.circuit.clocks[clock as usize], self.homes[usize::from(member)].entity);
        let values: Vec<f64> = factors.map(|(factor, applied)| self.multiplier(factor, applied, member)).collect();
        let date = Date { month: model.calendar.month(self.now), tick: 0 };
        let fault = || Fault::bad_mtth(model, clock.event, months, &values, entity, date);
        self.solver.blame(Slot::event(0, entity, clock.event), fault);
    }
}

/// A puzzle's survey, if it has one and so many need an answer that it pays.
#[inline(always)]
fn worthwhile<S: Simd>(puzzle: &Puzzle, unknown: Bits<S>, homes: &[Home]) -> Option<u32> {
    puzzle.survey.filter(|_| Mask::from_bits(unknown).count() > homes.len() / WORTH_A_SURVEY + 1)
}
