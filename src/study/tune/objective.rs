//! Plays a scenario with its parameters in any position, and counts the campaigns that this takes.

use std::cell::Cell;
use std::ops::Range;

use super::parameters::TunedParameter;
use super::reading::GoalReading;
use crate::sim::Simulator;
use crate::source::{Diagnostic, Error};
use crate::study::Sample;
use crate::study::goals::GoalTally;

/// A position gives each parameter the logarithm of the factor by which it differs from what was written.
pub type LogFactors = Vec<f64>;

const INTERRUPTED: &str = "interrupted";

/// `None` for a step that was cut short because the sample was cancelled.
pub fn unless_cancelled<T>(step: Result<T, Error>) -> Result<Option<T>, Error> {
    match step {
        Err(error) if error.diagnostics.iter().any(|it| it.code == INTERRUPTED) => Ok(None),
        step => step.map(Some),
    }
}

pub struct Objective<'a> {
    pub simulator: &'a Simulator,
    pub parameters: &'a [TunedParameter],
    pub sample: &'a Sample<'a>,
    pub played: Cell<u64>,
    /// The first campaign that has not been handed out.
    pub unused: Cell<u64>,
}

impl Objective<'_> {
    pub fn values(&self, position: &[f64]) -> Vec<f64> {
        self.parameters.iter().zip(position).map(|(parameter, &shift)| parameter.written * libm::exp(shift)).collect()
    }

    pub fn with_values(&self, values: &[f64]) -> Simulator {
        let mut parameters = self.simulator.parameters().clone();
        self.parameters.iter().zip(values).for_each(|(parameter, &value)| parameter.set(value, &mut parameters));
        self.simulator.with_parameters(parameters)
    }

    pub fn fresh(&self, count: u64) -> Range<u64> {
        let first = self.unused.replace(self.unused.get() + count);
        first..first + count
    }

    /// The campaigns, counted as played.
    pub fn counted(&self, campaigns: &Range<u64>) -> Sample<'_> {
        self.played.set(self.played.get() + campaigns.end - campaigns.start);
        self.sample.over(campaigns.clone())
    }

    /// Fails if the sample was cancelled, as part of a batch cannot be compared with the whole of another.
    pub fn tallies(&self, values: &[f64], campaigns: &Range<u64>) -> Result<Vec<GoalTally>, Error> {
        let tallies = GoalTally::play(&self.with_values(values), &self.counted(campaigns));
        if self.sample.is_cancelled() {
            return Err(Diagnostic::error(INTERRUPTED, "the tuning was interrupted").into());
        }
        tallies.map_err(|error| self.simulator.model().error(error.diagnostic))
    }

    pub fn readings_of(&self, tallies: &[GoalTally], played: u64) -> Vec<GoalReading> {
        self.simulator
            .model()
            .goals
            .iter()
            .zip(tallies)
            .map(|(goal, tally)| GoalReading::new(goal, tally, played))
            .collect()
    }

    pub fn read(&self, position: &[f64], campaigns: &Range<u64>) -> Result<Vec<GoalReading>, Error> {
        Ok(self.readings_of(&self.tallies(&self.values(position), campaigns)?, campaigns.end - campaigns.start))
    }
}
