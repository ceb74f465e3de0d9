//! Answers puzzles one entity at a time, and notices when an answer no longer stands.

use super::state::State;
use super::wakers::Wakers;
use crate::bytecode::{Circuit, Entry, Evaluator, Frame, Home, Program, Scratch, Watch};

const RUN: usize = 32;

/// One for each band and campaign, whose panels share what it has worked out.
pub struct Solver<'s> {
    pub program: &'s Program,
    circuit: &'s Circuit,
    homes: &'s [Home],
    /// A computation is a traced puzzle for a member. Those of neighbours are numbered in one run, when first needed.
    wakers: Wakers,
    /// By puzzle, and by run of members: the run's place, from 1.
    places: Vec<u32>,
    /// The puzzle and the first member of each.
    runs: Vec<(u32, u32)>,
    scratch: Scratch,
}

impl<'s> Solver<'s> {
    pub fn new(program: &'s Program, circuit: &'s Circuit, homes: &'s [Home]) -> Self {
        let traced =
            circuit.puzzles.iter().rposition(|puzzle| puzzle.watch == Watch::Traced).map_or(0, |last| last + 1);
        let (wakers, places) = (
            Wakers::new(if traced > 0 { program.layout.spots() } else { 0 }),
            vec![0; traced * homes.len().div_ceil(RUN)],
        );
        Self { program, circuit, homes, wakers, places, runs: Vec::new(), scratch: Scratch::new(program) }
    }

    pub fn reset(&mut self) {
        self.wakers.reset(&mut self.scratch.trace);
    }

    #[inline(never)]
    pub fn answer(&mut self, puzzle: u32, home: Home, state: &State) -> f64 {
        let (code, frame) = (&self.circuit.puzzles[puzzle as usize], Frame::of(home));
        let mut evaluator = Evaluator::new(self.program, &state.store, &mut self.scratch);
        if code.watch != Watch::Traced {
            return evaluator.value(code.code, &frame);
        }
        let (answer, member) =
            (evaluator.traced().value(code.code, &frame), home.entity.index() - self.homes[0].entity.index());
        let place = &mut self.places[puzzle as usize * self.homes.len().div_ceil(RUN) + member / RUN];
        if *place == 0 {
            self.runs.push((puzzle, (member / RUN * RUN) as u32));
            *place = self.runs.len() as u32;
        }
        self.wakers.sleep((*place - 1) * RUN as u32 + (member % RUN) as u32, &mut self.scratch.trace);
        answer
    }

    /// Calls `take` with the answers of a whole panel, by block.
    #[inline(always)]
    pub fn survey(&mut self, survey: u32, homes: &[Home], state: &State, mut take: impl FnMut(Entry)) {
        let (stride, frame) = (self.circuit.own.by_column.len(), Frame::of(homes[0]));
        let mut evaluator = Evaluator::new(self.program, &state.store, &mut self.scratch);
        evaluator.survey(
            survey,
            homes,
            stride,
            &frame,
            #[inline(always)]
            |_, answers| take(answers),
        );
    }

    /// Calls `forget` with each puzzle and member whose answer the changes since the last roll may have altered.
    #[inline(always)]
    pub fn hear(&mut self, state: &State, mut forget: impl FnMut(u32, usize)) {
        if !self.runs.is_empty() {
            self.wakers.wake(self.program, state, &mut self.scratch.trace, |computation| {
                let (puzzle, first) = self.runs[computation as usize / RUN];
                forget(puzzle, first as usize + computation as usize % RUN);
            });
        }
    }
}
