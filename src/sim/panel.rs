//! The roll, for as many entities as a mask has bits.
//!
//! Changes to the state alter the truth of atoms; the clocks that read those are judged again, for all the members at
//! once; and only a member whose hazard has really changed is dealt with singly.

use fearless_simd::Simd;

use super::agenda::Slot;
use super::answers::Answers;
use super::clocks::Clocks;
use super::fault::FirstFault;
use super::gates::Gates;
use super::inquiry::Inquiry;
use super::judge::Plain;
use super::list::Roster;
use super::mask::Mask;
use super::pacing::Tempo;
use super::pruner::Pruner;
use super::seating::Seating;
use super::signals::{Saved, Signals};
use super::solver::Solver;
use super::stage::stage;
use super::state::State;
use super::table::Table;
use super::verdicts::Verdicts;
use crate::bytecode::{Circuit, Column, Flag, Lookout, Program};
use crate::model::Symbol;

/// This many plain clocks go through the stages at a time, so that what one stage fetches is still at hand for the next.
const BATCH: usize = 2048;

pub struct Panel<'s> {
    circuit: &'s Circuit,
    pub seating: Seating<'s>,
    tempo: &'s Tempo,
    signals: Signals<'s>,
    /// The signals before the first month.
    start: Saved,
    pruner: Option<Pruner>,
    answers: Answers,
    /// The columns that puzzles watch, and that have been written for a member.
    written: Roster,
    gates: Gates<'s>,
    verdicts: Verdicts<'s>,
    pub clocks: Clocks<'s>,
}

impl<'s> Panel<'s> {
    pub fn new(program: &'s Program, circuit: &'s Circuit, tempo: &'s Tempo, seating: Seating<'s>) -> Self {
        let signals = Signals::new(circuit, seating, &program.start);
        Self {
            circuit,
            seating,
            tempo,
            start: signals.save(),
            signals,
            pruner: Pruner::of(circuit),
            answers: Answers::new(circuit),
            written: Roster::new(circuit.readers[0].len()),
            gates: Gates::new(circuit),
            verdicts: Verdicts::new(circuit, tempo),
            clocks: Clocks::new(circuit, seating, program.model.calendar.months),
        }
    }

    pub fn reset(&mut self, tables: &[Table]) {
        self.seating.campaigns = tables.len();
        self.signals.restore(&self.start);
        self.pruner.iter_mut().for_each(Pruner::reset);
        self.answers.reset();
        self.gates.reset(Mask::of(self.seating.members().map(|member| member.0)));
        self.clocks.reset(self.seating, tables);
    }

    /// Takes in the writes that a campaign has announced: these, which may include strangers', and the world's.
    #[inline(always)]
    pub fn hear(&mut self, campaign: usize, state: &State, columns: &[(Symbol, Column)], flags: &[(Symbol, Flag)]) {
        self.signals.hear(campaign, state, columns, flags);
        let ([own, world], seating) = (&self.circuit.readers, &self.seating);
        if own.is_empty() & world.is_empty() {
            return;
        }
        for &(entity, column) in columns.iter().filter(|write| write.1.index() < own.len()) {
            self.written.enrol(column.0, seating.place_of(entity) < seating.homes.len());
        }
        let own = self.written.drain().iter().map(|&column| &own[column as usize]);
        for &puzzle in own.chain(state.changes.world.items().iter().filter_map(|&it| world.get(it as usize))).flatten()
        {
            self.signals
                .news
                .note(Circuit::atom_of(puzzle), self.answers.forget(self.circuit, puzzle, seating, campaign, 0));
        }
    }

    /// The answer to a puzzle no longer stands for the entity at a place among the panel's, in one campaign.
    #[inline(always)]
    pub fn forget(&mut self, puzzle: u32, campaign: usize, place: usize) {
        let whom = self.answers.forget(self.circuit, puzzle, &self.seating, campaign, place);
        self.signals.news.note(Circuit::atom_of(puzzle), whom);
    }

    /// The first roll starts every clock at once, so its lists are far longer than later ones need.
    pub fn release_lists(&mut self) {
        self.verdicts.release_lists();
        self.clocks.release_lists();
    }

    /// Stands in for this month's sweep. It must be shown every column that rules write.
    #[inline(always)]
    pub fn lookout<S: Simd>(&mut self) -> impl Lookout<S> {
        self.signals.tracker.gauges.lookout(&self.circuit.own.by_column)
    }

    /// Calls `come_up` with the campaign and the slot of whatever is due.
    #[inline(always)]
    pub fn roll<S: Simd>(
        &mut self,
        simd: S,
        solvers: &mut [Solver<'s>],
        tables: &[Table],
        now: u32,
        fault: &mut FirstFault,
        come_up: impl FnMut(usize, Slot),
    ) {
        self.clocks.turn_to(simd, now);
        if self.circuit.swept > 0 {
            stage!(simd, self.signals.tracker.sweep(simd, tables));
        }
        let is_quiet = (self.signals.tracker.moves() == 0) & self.signals.news.is_empty() & !self.gates.is_unsettled;
        if !(is_quiet & self.clocks.is_idle()) {
            stage!(simd, self.roll_in_full(simd, solvers, tables, fault, come_up));
        }
    }

    #[inline(always)]
    fn roll_in_full<S: Simd>(
        &mut self,
        simd: S,
        solvers: &mut [Solver<'s>],
        tables: &[Table],
        fault: &mut FirstFault,
        mut come_up: impl FnMut(usize, Slot),
    ) {
        let &mut Self { circuit, seating, tempo, .. } = self;
        let Self { signals, pruner, answers, gates, verdicts, clocks, .. } = self;
        clocks.look_ahead();
        if signals.tracker.moves() > 0 {
            stage!(simd, signals.settle(simd, tables));
        }
        if signals.is_stormy | !signals.news.is_empty() | gates.is_unsettled {
            let plain = Plain { simd, couples: &circuit.couples, truths: &signals.truths };
            stage!(simd, gates.wake(plain, &mut signals.news, std::mem::take(&mut signals.is_stormy)));
            if let Some(pruner) = pruner {
                stage!(simd, pruner.meet(simd, gates.awake(), signals, tables, clocks.now));
            }
            let plain = Plain { simd, couples: &circuit.couples, truths: &signals.truths };
            for first in (0..circuit.plain).step_by(BATCH) {
                if first > 0 {
                    stage!(simd, clocks.book());
                }
                if stage!(simd, verdicts.judge(plain, gates, clocks, first..circuit.plain.min(first + BATCH)))
                    && stage!(simd, verdicts.weigh(plain, gates, clocks))
                {
                    stage!(simd, verdicts.pace(plain, clocks));
                }
            }
            if circuit.plain < circuit.clocks.len() {
                let (truths, now) = (signals.truths.as_slice(), clocks.now);
                let inquiry =
                    &mut Inquiry { simd, circuit, seating, tempo, truths, answers, solvers, tables, fault, now };
                if stage!(simd, verdicts.judge(&mut *inquiry, gates, clocks, circuit.plain..circuit.clocks.len()))
                    && stage!(simd, verdicts.weigh(&mut *inquiry, gates, clocks))
                {
                    stage!(simd, verdicts.pace(&mut *inquiry, clocks));
                }
                answers.forget_polled().iter().for_each(|&clock| gates.stir(clock));
            }
        }
        if !clocks.is_idle() {
            let come_up = |clock: u32, member: u8, campaign: usize, slot: Slot| {
                verdicts.stop(clock, member);
                gates.stir(clock);
                come_up(campaign, slot);
            };
            stage!(simd, clocks.roll(come_up));
        }
    }
}
