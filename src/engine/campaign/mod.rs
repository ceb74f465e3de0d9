//! Plays a program month by month. A month has three phases: `open.rs` moves the date on and runs the monthly rules;
//! the roll (see `schedule`) finds the events that come up; and `resolve.rs` carries them out in order.
//! Where a mod speaks of days, `days.rs` stops the last phase to open and roll each day that needs it.

mod convoy;
mod days;
mod due;
mod observer;
mod open;
mod options;
mod resolve;
mod rules;
mod single;
mod statement;
mod step;
mod stepper;
mod wakeups;
mod write;

use std::sync::Arc;

pub use self::{
    convoy::*, due::*, observer::*, open::*, options::*, resolve::*, rules::*, single::*, statement::*, step::*,
    stepper::*, wakeups::*,
};
use crate::engine::compile::Outside;
use crate::engine::program::Program;
use crate::engine::schedule::{Parameters, Rates};
use crate::engine::state::Store;
use crate::model::limits::MAX_LOAD;
use crate::model::{Model, Month, Progress};

/// A program that is ready to play. It is cheap to clone, and any number of threads can share it.
#[derive(Clone, Debug)]
pub struct Simulator {
    program: Arc<Program>,
    rates: Arc<Rates>,
    /// The values and flags that each campaign starts with.
    start: Arc<Store>,
}

impl Simulator {
    /// Compiles a model that has been loaded.
    pub fn new(model: Model) -> Self {
        Self::of(Program::compile(model))
    }

    /// The same mod, compiled so that its work can be traced to its places.
    pub(crate) fn for_a_profile(&self) -> Self {
        let program =
            Program::compile_with(self.model().clone(), &Outside { takes_a_profile: true, ..Outside::default() });
        Self::of(program).with_parameters(self.parameters().clone())
    }

    pub(crate) fn of(program: Program) -> Self {
        let rates = Rates::new(&program, Parameters::written_in(&program.model));
        let start = Arc::new(Store::for_program(&program));
        Self { program: Arc::new(program), rates: Arc::new(rates), start }
    }

    /// The same program with other mean times and weights. Nothing is compiled again.
    pub fn with_parameters(&self, parameters: Parameters) -> Self {
        Self { rates: Arc::new(Rates::new(&self.program, parameters)), ..self.clone() }
    }

    /// How many threads may each hold a campaign. Only in a world near the limit does memory matter more than speed.
    #[doc(hidden)]
    pub fn most_threads(&self) -> u64 {
        match MAX_LOAD / self.model().load().max(1) {
            fitting @ ..4 => fitting.max(1) as u64,
            _ => u64::MAX,
        }
    }

    /// The first month that a campaign opens.
    fn first_month(&self) -> u32 {
        let after = |it: &Progress| self.model().calendar.months_until(Month(it.at.0)) + u32::from(it.is_rolled);
        self.model().progress().map_or(0, after)
    }

    /// The mean times and weights that it plays with.
    pub fn parameters(&self) -> &Parameters {
        &self.rates.parameters
    }

    #[doc(hidden)]
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// What it was compiled from.
    pub fn model(&self) -> &Model {
        &self.program.model
    }
}
