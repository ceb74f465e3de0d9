//! What every phase of a month works on.

use super::Simulator;
use super::agenda::{Agenda, Slot};
use super::docket::Docket;
use super::fault::Fault;
use super::observer::{Observer, View};
use super::resolve::Turn;
use super::state::State;
use crate::bytecode::{Dice, Evaluator, Program, Scratch, Store};

pub struct Table<'s> {
    simulator: &'s Simulator,
    pub program: &'s Program,
    pub state: State,
    pub agenda: Agenda,
    docket: Docket,
    scratch: Scratch,
    /// The state as the month opened, if a rule needs it.
    pub snapshot: Store,
    /// By the rules of a kind: what they read that is the same for all its entities, as the month opened.
    pub uniforms: Vec<Vec<f64>>,
}

impl<'s> Table<'s> {
    pub fn new(simulator: &'s Simulator) -> Self {
        let program = simulator.program();
        let (state, scratch) = (State::new(program), Scratch::new(program));
        let (agenda, docket, snapshot) = Default::default();
        let uniforms = program.rules.iter().map(|rules| vec![0.0; rules.uniforms.len()]).collect();
        Self { simulator, program, state, agenda, docket, scratch, snapshot, uniforms }
    }

    pub fn reset(&mut self, dice: Dice) {
        self.state.reset(self.program, dice);
        self.agenda.reset(self.program);
        self.docket.drain().for_each(drop);
    }

    /// The first month from `now` on in which a modifier may expire, or something that was delayed is due.
    #[inline(always)]
    pub fn next_alarm(&self, now: u32) -> u32 {
        self.state.next_expiry(now).min(self.agenda.next_month)
    }

    /// Puts what has come up on the docket, and makes the month ready to be resolved.
    #[inline(always)]
    pub fn foresee<'d>(&mut self, now: u32, due: impl Iterator<Item = &'d mut Vec<Slot>>) {
        due.for_each(|due| self.docket.take(due));
        self.docket.foresee(self.program, &self.simulator.pacing, &self.state, self.agenda.turn_to(now));
    }

    /// Carries out what is on the docket, and whatever else is due.
    #[inline(never)]
    pub fn resolve(&mut self, now: u32, observer: &mut impl Observer) -> Result<(), Fault> {
        let mut docket = std::mem::take(&mut self.docket);
        let outcome = self.turn(now, observer).resolve(docket.drain());
        self.docket = docket;
        outcome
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
}
