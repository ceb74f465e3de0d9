//! Plays a scenario with its parameters in any position.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::parameters::TunedParameter;
use super::reading::GoalReading;
use super::solution::FIRST_UNUSED;
use crate::model::Tunable;
use crate::sim::Simulator;
use crate::source::{Diagnostic, Error};
use crate::study::catalog::GoalInfo;
use crate::study::goals::GoalTally;
use crate::study::{Sample, horizon, variant};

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
    pub infos: &'a [GoalInfo],
    pub parameters: &'a [TunedParameter],
    pub sample: &'a Sample<'a>,
    /// How many campaigns of the sample have been played.
    pub played: &'a AtomicU64,
    /// The first campaign that has not been handed out.
    pub unused: AtomicU64,
}

/// Does some work with an objective, and also returns how many campaigns that played.
pub fn with_objective<T>(
    simulator: &Simulator,
    parameters: &[TunedParameter],
    sample: &Sample,
    work: impl FnOnce(&Objective) -> T,
) -> (T, u64) {
    let (simulator, played) = (&horizon::shortened(simulator), &AtomicU64::new(0));
    let progress = || {
        played.fetch_add(1, Relaxed);
        (sample.progress)();
    };
    let (infos, sample) = (&GoalInfo::all(simulator.model()), &sample.clone().with_progress(&progress));
    (
        work(&Objective { simulator, infos, parameters, sample, played, unused: FIRST_UNUSED.into() }),
        played.load(Relaxed),
    )
}

impl Objective<'_> {
    pub fn written(&self) -> Vec<f64> {
        self.parameters.iter().map(|parameter| parameter.written).collect()
    }

    pub fn values(&self, position: &[f64]) -> Vec<f64> {
        self.parameters.iter().zip(position).map(|(parameter, &shift)| parameter.shifted(shift)).collect()
    }

    pub fn changes(&self, values: &[f64]) -> Vec<(Tunable, f64)> {
        self.parameters.iter().map(|parameter| parameter.tunable).zip(values.iter().copied()).collect()
    }

    pub fn with_values(&self, values: &[f64]) -> Result<Simulator, Error> {
        variant::turned(self.simulator, &self.changes(values))
    }

    /// Whether a goal has a parameter under `tune`.
    pub fn is_named_by(&self, goal: usize, parameter: usize) -> bool {
        self.simulator.model().goals[goal].tune.contains(&self.parameters[parameter].tunable)
    }

    pub fn fresh(&self, count: u64) -> Range<u64> {
        let first = self.unused.fetch_add(count, Relaxed);
        first..first + count
    }

    /// Fails if the sample was cancelled, as part of a batch cannot be compared with the whole of another.
    pub fn go_on(&self) -> Result<(), Error> {
        match self.sample.is_cancelled() {
            true => Err(Diagnostic::error(INTERRUPTED, "the tuning was interrupted").into()),
            false => Ok(()),
        }
    }

    pub fn tallies(&self, values: &[f64], campaigns: &Range<u64>) -> Result<Vec<GoalTally>, Error> {
        self.go_on()?;
        let simulator = self.with_values(values)?;
        let tallies = GoalTally::play(&simulator, &self.sample.over(campaigns.clone()));
        self.go_on().and(tallies.map_err(|error| simulator.model().error(error.diagnostic)))
    }

    pub fn readings_of(&self, tallies: &[GoalTally], played: u64) -> Vec<GoalReading> {
        let goals = self.simulator.model().goals.iter();
        goals.zip(tallies).map(|(goal, tally)| GoalReading::new(goal, tally, played, 0.0)).collect()
    }

    pub fn read(&self, position: &[f64], campaigns: &Range<u64>) -> Result<Vec<GoalReading>, Error> {
        Ok(self.readings_of(&self.tallies(&self.values(position), campaigns)?, campaigns.end - campaigns.start))
    }
}
