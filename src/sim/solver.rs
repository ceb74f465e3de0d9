//! Answers puzzles one entity at a time, and notices when an answer no longer stands.

use super::agenda::Slot;
use super::fault::Fault;
use super::state::State;
use super::wakers::Wakers;
use crate::bytecode::{Circuit, Evaluator, Frame, Home, Lanes, Program, Scratch, Watch};

/// One for each band, whose panels share what it has worked out.
pub struct Solver<'s> {
    pub program: &'s Program,
    circuit: &'s Circuit,
    homes: &'s [Home],
    /// A computation is a puzzle for a member. There are none if no puzzle is traced.
    wakers: Option<Wakers>,
    scratch: Scratch,
    /// The first mean time, in the order of ids, that the last roll found to be negative or not a number.
    pub fault: Option<(Slot, Fault)>,
}

impl<'s> Solver<'s> {
    pub fn new(program: &'s Program, circuit: &'s Circuit, homes: &'s [Home]) -> Self {
        let last_traced = circuit.puzzles.iter().rposition(|puzzle| puzzle.watch == Watch::Traced);
        let wakers = last_traced.map(|last| Wakers::new(program, (last + 1) * homes.len()));
        Self { program, circuit, homes, wakers, scratch: Scratch::new(program), fault: None }
    }

    pub fn reset(&mut self) {
        self.wakers.iter_mut().for_each(|wakers| wakers.reset(&mut self.scratch.trace));
        self.fault = None;
    }

    #[inline(never)]
    pub fn answer(&mut self, puzzle: u32, home: Home, state: &State) -> f64 {
        let (code, frame) = (&self.circuit.puzzles[puzzle as usize], Frame::of(home));
        let mut evaluator = Evaluator::new(self.program, &state.store, &mut self.scratch);
        match &mut self.wakers {
            Some(wakers) if code.watch == Watch::Traced => {
                let answer = evaluator.traced().value(code.code, &frame);
                let member = home.entity.0 - self.homes[0].entity.0;
                wakers.sleep(puzzle * self.homes.len() as u32 + member, &mut self.scratch.trace);
                answer
            }
            _ => evaluator.value(code.code, &frame),
        }
    }

    /// Calls `take` with the answers of a whole panel, by block.
    #[inline(always)]
    pub fn survey(&mut self, survey: u32, homes: &[Home], state: &State, mut take: impl FnMut(&[Lanes])) {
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
        let count = self.homes.len() as u32;
        if let Some(wakers) = &mut self.wakers {
            wakers.wake(self.program, state, &mut self.scratch.trace, |it| forget(it / count, (it % count) as usize));
        }
    }

    pub fn blame(&mut self, slot: Slot, fault: impl FnOnce() -> Fault) {
        if self.fault.as_ref().is_none_or(|(first, _)| slot < *first) {
            self.fault = Some((slot, fault()));
        }
    }
}
