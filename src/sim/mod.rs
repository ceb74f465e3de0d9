//! The simulator: plays a compiled program month by month.
//!
//! Invariant: a campaign reads no clock, file or thread id, so the seed and its number alone decide it.
//! Invariant: sleeping through quiet months gives, bit for bit, what polling every pair every month would.

mod agenda;
mod alarms;
mod answers;
mod band;
mod calendar;
mod campaign;
mod choice;
mod clock;
mod clocks;
mod convoy;
mod docket;
mod effects;
mod fault;
mod gates;
mod gauges;
mod inquiry;
mod judge;
mod ladders;
mod list;
mod live;
mod mask;
mod news;
mod observer;
mod open;
mod pacing;
mod panel;
mod pruner;
mod resolve;
mod rules;
mod seating;
mod shifts;
mod signals;
mod solver;
mod stage;
mod state;
mod table;
mod team;
mod tracker;
mod verdicts;
mod wakers;

use std::sync::Arc;

pub use campaign::Campaign;
pub use choice::CHOICE;
pub use clock::HAZARD_UNIT;
pub use convoy::{Convoy, Ending};
pub use fault::RunError;
pub use observer::{Cause, Change, Firing, Lapse, Observer, View};
pub use pacing::Parameters;

use crate::bytecode::Program;
use crate::model::Model;
use crate::model::limits::MAX_LOAD;
use pacing::Pacing;

/// A program that is ready to play. It is cheap to clone, and any number of threads can share it.
#[derive(Clone, Debug)]
pub struct Simulator {
    program: Arc<Program>,
    pacing: Arc<Pacing>,
}

impl Simulator {
    pub fn new(model: Model) -> Self {
        let program = Program::compile(model);
        let pacing = Pacing::new(&program, Parameters::written_in(&program.model));
        Self { program: Arc::new(program), pacing: Arc::new(pacing) }
    }

    /// The same program with other mean times and weights. Nothing is compiled again.
    pub fn with_parameters(&self, parameters: Parameters) -> Self {
        Self { pacing: Arc::new(Pacing::new(&self.program, parameters)), ..self.clone() }
    }

    /// How many threads may each hold a campaign. Only in a world near the limit does memory matter more than speed.
    pub fn most_threads(&self) -> u64 {
        match MAX_LOAD / self.model().load().max(1) {
            fitting @ ..4 => fitting.max(1) as u64,
            _ => u64::MAX,
        }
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
