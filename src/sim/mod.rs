//! The simulator: plays a compiled program month by month.
//!
//! Invariant: a campaign reads no clock, file or thread id, so the seed and its number alone decide it.
//! Invariant: sleeping through quiet months gives, bit for bit, what polling every pair every month would.

mod agenda;
mod band;
mod calendar;
mod campaign;
mod clock;
mod effects;
mod fault;
mod ladder;
mod list;
mod logic;
mod observer;
mod open;
mod pacing;
mod pairs;
mod plan;
mod resolve;
mod state;
mod table;
mod tracker;
mod truths;
mod wakers;
mod watch;

use std::sync::Arc;

pub use campaign::Campaign;
pub use clock::HAZARD_UNIT;
pub use fault::RunError;
pub use observer::{Cause, Change, Firing, Lapse, Observer, View};
pub use pacing::Parameters;
pub use resolve::CHOICE;

use crate::bytecode::Program;
use crate::model::{KindId, Model};
use pacing::Pacing;
use plan::Plan;

/// A program that is ready to play. It is cheap to clone, and any number of threads can share it.
#[derive(Clone, Debug)]
pub struct Simulator {
    program: Arc<Program>,
    /// One for each kind of entity that has events.
    plans: Arc<[Plan]>,
    pacing: Arc<Pacing>,
}

impl Simulator {
    pub fn new(model: Model) -> Self {
        let program = Program::compile(model);
        let kinds =
            (1..program.layout.kinds.len()).map(KindId::new).filter(|&kind| !program.model.world.kind(kind).is_passive);
        let plans: Arc<[Plan]> = kinds.map(|kind| Plan::new(&program, kind)).collect();
        let pacing = Pacing::new(&program, &plans, Parameters::written_in(&program.model));
        Self { program: Arc::new(program), plans, pacing: Arc::new(pacing) }
    }

    /// The same program with other mean times and weights. Nothing is compiled again.
    pub fn with_parameters(&self, parameters: Parameters) -> Self {
        Self { pacing: Arc::new(Pacing::new(&self.program, &self.plans, parameters)), ..self.clone() }
    }

    pub fn parameters(&self) -> &Parameters {
        &self.pacing.parameters
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn model(&self) -> &Model {
        &self.program.model
    }
}
