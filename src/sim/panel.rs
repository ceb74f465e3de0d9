//! The roll, for as many entities as a mask has bits.
//!
//! Changes to the state alter the truth of atoms; the clocks that read those are judged again, for all the members at
//! once; and only a member whose hazard has really changed is dealt with singly.

use fearless_simd::Simd;

use super::agenda::Slot;
use super::answers::Answers;
use super::clocks::Clocks;
use super::demand::Demand;
use super::gates::Gates;
use super::inquiry::Inquiry;
use super::judge::Plain;
use super::list::Roster;
use super::pacing::Tempo;
use super::signals::{Saved, Signals};
use super::solver::Solver;
use super::stage::stage;
use super::state::State;
use super::verdicts::Verdicts;
use crate::bytecode::{Circuit, Column, Flag, Home, Program};
use crate::model::Symbol;

/// This many plain clocks go through the stages at a time, so that what one stage fetches is still at hand for the next.
const BATCH: usize = 2048;

pub struct Panel<'s> {
    circuit: &'s Circuit,
    homes: &'s [Home],
    tempo: &'s Tempo,
    pub signals: Signals<'s>,
    /// The signals before the first month.
    start: Saved,
    demand: Option<Demand>,
    answers: Answers,
    /// The columns that puzzles watch, and that have been written for a member.
    written: Roster,
    gates: Gates<'s>,
    verdicts: Verdicts<'s>,
    pub clocks: Clocks<'s>,
}

impl<'s> Panel<'s> {
    /// `homes` is not empty, and starts at the start of a block.
    pub fn new(program: &'s Program, circuit: &'s Circuit, tempo: &'s Tempo, homes: &'s [Home]) -> Self {
        let signals = Signals::new(circuit, homes, &program.start);
        Self {
            circuit,
            homes,
            tempo,
            start: signals.save(),
            signals,
            demand: Demand::of(circuit),
            answers: Answers::new(circuit),
            written: Roster::new(circuit.readers[0].len()),
            gates: Gates::new(circuit, homes.len()),
            verdicts: Verdicts::new(circuit),
            clocks: Clocks::new(circuit, homes, program.model.calendar.months),
        }
    }

    pub fn reset(&mut self) {
        self.signals.restore(&self.start);
        self.demand.iter_mut().for_each(Demand::reset);
        self.answers.reset();
        self.gates.reset();
        self.verdicts.reset();
        self.clocks.reset();
    }

    /// Takes in the writes that were announced: these, which may include strangers', and the world's.
    #[inline(always)]
    pub fn hear(&mut self, state: &State, columns: &[(Symbol, Column)], flags: &[(Symbol, Flag)]) {
        self.signals.hear(state, columns, flags);
        let ([own, world], first) = (&self.circuit.readers, self.homes[0].entity.0);
        if !own.is_empty() {
            for &(entity, column) in columns.iter().filter(|write| write.1.index() < own.len()) {
                self.written.enrol(column.0, entity.0.wrapping_sub(first) < self.homes.len() as u32);
            }
        }
        let own = self.written.drain().iter().map(|&column| &own[column as usize]);
        for &puzzle in own.chain(state.changes.world.items().iter().filter_map(|&it| world.get(it as usize))).flatten()
        {
            self.signals.news.note(Circuit::atom_of(puzzle), self.answers.forget(self.circuit, puzzle, 0));
        }
    }

    /// A member's answer to a puzzle no longer stands.
    #[inline(always)]
    pub fn forget(&mut self, puzzle: u32, member: u8) {
        self.signals.news.note(Circuit::atom_of(puzzle), self.answers.forget(self.circuit, puzzle, member));
    }

    /// The first month from `now` on whose roll has work to do, even if the state stays as it is.
    #[inline(always)]
    pub fn next_busy(&self, now: u32) -> u32 {
        if self.gates.is_unsettled { now } else { self.clocks.next_due(now) }
    }

    #[inline(always)]
    pub fn roll<S: Simd>(&mut self, simd: S, solver: &mut Solver<'s>, state: &State, now: u32, due: &mut Vec<Slot>) {
        self.clocks.turn_to(simd, now);
        self.signals.tracker.sweep(simd, &state.store);
        let is_quiet = (self.signals.tracker.moves() == 0) & self.signals.news.is_empty() & !self.gates.is_unsettled;
        if !(is_quiet & self.clocks.is_idle()) {
            stage!(simd, self.roll_in_full(simd, solver, state, due));
        }
    }

    #[inline(always)]
    fn roll_in_full<S: Simd>(&mut self, simd: S, solver: &mut Solver<'s>, state: &State, due: &mut Vec<Slot>) {
        let &mut Self { circuit, homes, tempo, .. } = self;
        let Self { signals, demand, answers, gates, verdicts, clocks, .. } = self;
        clocks.look_ahead();
        if signals.tracker.moves() > 0 {
            stage!(simd, signals.settle(simd, &state.store));
        }
        if signals.is_stormy | !signals.news.is_empty() | gates.is_unsettled {
            let plain = Plain { simd, couples: &circuit.couples, truths: &signals.truths };
            stage!(simd, gates.wake(plain, &mut signals.news, std::mem::take(&mut signals.is_stormy)));
            if let Some(demand) = demand {
                stage!(simd, demand.meet(simd, gates.awake(), signals, &state.store, clocks.now));
            }
            let plain = Plain { simd, couples: &circuit.couples, truths: &signals.truths };
            for first in (0..circuit.plain).step_by(BATCH) {
                if first > 0 {
                    stage!(simd, clocks.carry_out_shifts(state));
                }
                if stage!(simd, verdicts.judge(plain, gates, first..circuit.plain.min(first + BATCH))) {
                    stage!(simd, verdicts.weigh(plain, gates));
                    stage!(simd, verdicts.pace(plain, tempo, clocks));
                }
            }
            if circuit.plain < circuit.clocks.len() {
                let (truths, now) = (signals.truths.as_slice(), clocks.now);
                let inquiry = &mut Inquiry { simd, circuit, homes, tempo, truths, answers, solver, state, now };
                if stage!(simd, verdicts.judge(&mut *inquiry, gates, circuit.plain..circuit.clocks.len())) {
                    stage!(simd, verdicts.weigh(&mut *inquiry, gates));
                    stage!(simd, verdicts.pace(&mut *inquiry, tempo, clocks));
                }
                answers.forget_polled().iter().for_each(|&clock| gates.stir(clock));
            }
        }
        if !clocks.is_idle() {
            let come_up = |clock: u32, member: u8, slot: Slot| {
                verdicts.stop(clock, member);
                gates.stir(clock);
                due.push(slot);
            };
            stage!(simd, clocks.roll(state, come_up));
        }
    }
}
