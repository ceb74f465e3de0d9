//! What every phase of a month works on.

use super::Simulator;
use super::agenda::Agenda;
use super::observer::View;
use super::resolve::Turn;
use super::state::State;
use super::wakers::Wakers;
use crate::bytecode::{Dice, Evaluator, Frame, Home, Program, Scratch, Store};

pub struct Table<'s> {
    simulator: &'s Simulator,
    pub program: &'s Program,
    pub state: State,
    pub agenda: Agenda,
    scratch: Scratch,
    /// The state as the month opened, if a rule needs it.
    pub snapshot: Store,
    /// The shared columns to work out before the next roll, by their place in the program.
    stale: Vec<u32>,
    wakers: Wakers,
}

impl<'s> Table<'s> {
    pub fn new(simulator: &'s Simulator) -> Self {
        let program = simulator.program();
        let (state, scratch) = (State::new(program), Scratch::new(program));
        let (agenda, snapshot, stale) = Default::default();
        Self { simulator, program, state, agenda, scratch, snapshot, stale, wakers: Wakers::new(program.shared.len()) }
    }

    pub fn reset(&mut self, dice: Dice) {
        self.state.reset(self.program, dice);
        self.agenda.reset(self.program);
        self.wakers.reset(&mut self.scratch.trace);
        self.stale.clear();
        self.stale.extend(0..self.program.shared.len() as u32);
    }

    #[inline(always)]
    pub fn turn<'a, O>(&'a mut self, now: u32, observer: &'a mut O) -> Turn<'a, O> {
        self.turn_seeing(false, now, observer)
    }

    /// With `snapshot`, other entities are read as the month opened.
    #[inline(always)]
    pub fn turn_seeing<'a, O>(&'a mut self, snapshot: bool, now: u32, observer: &'a mut O) -> Turn<'a, O> {
        Turn {
            program: self.program,
            pacing: &self.simulator.pacing,
            state: &mut self.state,
            agenda: &mut self.agenda,
            scratch: &mut self.scratch,
            observer,
            snapshot: snapshot.then_some(&self.snapshot),
            now,
            tick: 0,
            last_firing: u64::MAX,
        }
    }

    #[inline(always)]
    pub fn view(&mut self) -> View<'_> {
        View { program: self.program, store: &self.state.store, scratch: &mut self.scratch }
    }

    #[inline(always)]
    pub fn evaluator(&mut self) -> Evaluator<'_> {
        Evaluator::new(self.program, &self.state.store, &mut self.scratch)
    }

    /// Readies the world's columns for the roll: fills in the shared ones, and lists each change once.
    #[inline(never)]
    pub fn share(&mut self) {
        let (program, frame) = (self.program, Frame::of(Home::WORLD));
        if program.is_traced() {
            self.state.changes.world.compact();
            self.wakers.wake(program, &self.state, &mut self.scratch.trace, |number| self.stale.push(number));
            while let Some(number) = self.stale.pop() {
                let (column, code) = program.shared[number as usize];
                let value = self.evaluator().traced().value(code, &frame);
                self.wakers.sleep(number, &mut self.scratch.trace);
                self.state.update_world(column, value);
            }
        } else {
            for &(column, code) in &program.shared {
                let value = self.evaluator().value(code, &frame);
                self.state.update_world(column, value);
            }
        }
        self.state.changes.world.compact();
    }
}
