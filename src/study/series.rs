//! A goal's answer as time goes by.

use std::num::NonZeroU32;

use indexmap::IndexMap;
use serde::Serialize;

use super::batch::Sample;
use super::catalog::GoalInfo;
use super::goals::GoalTally;
use super::stats::Estimate;
use crate::model::{Model, Month};
use crate::source::{Diagnostic, Error, grouped};

/// Of all the goals' series together. Each thread keeps sums for every point.
const MAX_POINTS: usize = 100_000;

/// What a goal would come to if the campaigns ended as a month opens.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SeriesPoint {
    /// The first month of which nothing had been played.
    pub date: Month,
    /// NaN for shares, and for a mean that some campaign had no finite value of yet.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// For shares: each value that a campaign then had, the commonest first.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub shares: IndexMap<String, Estimate>,
}

/// The first month that ends in a campaign, from the start.
pub fn first_turn(model: &Model) -> u32 {
    model.progress().map_or(0, |saved| model.calendar.months_until(Month(saved.at.0)))
}

/// After how many months each point but the last falls. They go by the calendar, so years begin in January.
pub fn stops(model: &Model, every: NonZeroU32) -> Vec<u32> {
    let is_a_stop = |turn: &u32| i64::from(model.calendar.month(*turn).0) % i64::from(every.get()) == 0;
    (first_turn(model) + 1..model.calendar.months).filter(is_a_stop).collect()
}

/// Refuses a series or rows with nothing in them, and series that are too long.
pub fn check(model: &Model, sample: &Sample) -> Result<(), Error> {
    if model.goals.is_empty() && (sample.every.is_some() || sample.keeps_rows) {
        let what = if sample.keeps_rows { "to put in a row for each campaign" } else { "to follow over time" };
        let problem = Diagnostic::error("no-goals", format!("there is no question {what}"));
        return Err(problem.help("ask one with `--ask`, or add a `[[goal]]` to the scenario").into());
    }
    if sample.every.is_some_and(|every| stops(model, every).len() * model.goals.len() > MAX_POINTS) {
        let problem = format!("the series would have more than {} points in all", grouped(MAX_POINTS as u64));
        return Err(Diagnostic::error("limit", problem).help("give `--every` a longer time").into());
    }
    Ok(())
}

/// `stops` include the end.
pub fn points(sums: &GoalTally, goal: &GoalInfo, stops: &[u32], start: Month) -> Vec<SeriesPoint> {
    let point = |(index, &stop): (usize, &u32)| {
        let sums = sums.series.get(index).unwrap_or(sums);
        let estimate = sums.estimate(goal).unwrap_or(Estimate::UNKNOWN);
        SeriesPoint { date: Month(start.0 + stop as i32), estimate, shares: sums.shares(goal) }
    };
    stops.iter().enumerate().map(point).collect()
}
