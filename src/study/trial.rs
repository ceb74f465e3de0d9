//! Plays campaigns until every goal has a verdict.

use serde::Serialize;

use super::batch::Sample;
use super::catalog::GoalInfo;
use super::goals::{GoalOdds, GoalTally, Verdict};
use crate::model::{Assumption, Law};
use crate::sim::Simulator;
use crate::source::{Diagnostic, Error};

/// The goals are looked at after this many campaigns, and then each time the number has doubled.
const FIRST_LOOK: u64 = 250;
const LOOKS: u32 = 9;
/// The most campaigns that a trial plays.
pub const MOST_CAMPAIGNS: u64 = FIRST_LOOK << (LOOKS - 1);
/// The chance that a trial gives any wrong verdict is at most this.
pub const ERROR_RATE: f64 = 0.01;

/// The verdicts on a scenario's goals.
#[derive(Clone, Debug, Serialize)]
pub struct Trial {
    pub seed: u64,
    pub campaigns: u64,
    pub law: Law,
    pub error_rate: f64,
    pub assumptions: Vec<Assumption>,
    /// Each as it stood when it got its verdict.
    pub goals: Vec<GoalOdds>,
    /// Over all the campaigns played.
    #[serde(skip)]
    pub(super) tallies: Vec<GoalTally>,
}

impl Trial {
    /// Plays from the first of the sample's campaigns, and as many as it needs.
    pub fn hold(simulator: &Simulator, sample: &Sample) -> Result<Self, Error> {
        if simulator.model().goals.is_empty() {
            let help = "add a `[[goal]]` with a `between`, or with an `always`, to the scenario";
            return Err(Diagnostic::error("no-goals", "there are no goals to test").help(help).into());
        }
        Self::hold_until(simulator, sample, false)
    }

    /// With `first_miss`, one missed goal ends it.
    pub(super) fn hold_until(simulator: &Simulator, sample: &Sample, first_miss: bool) -> Result<Self, Error> {
        let (model, first) = (simulator.model(), sample.campaigns.start);
        let infos = GoalInfo::all(model);
        // Each look at each goal can err on two sides.
        let risk = ERROR_RATE / f64::from(2 * LOOKS) / infos.len() as f64;
        let mut tallies = vec![GoalTally::default(); infos.len()];
        let (mut goals, mut campaigns): (Vec<GoalOdds>, u64) = (Vec::new(), 0);
        for look in (0..LOOKS).map(|look| FIRST_LOOK << look) {
            let more = GoalTally::play(simulator, &sample.over(first + campaigns..first + look));
            GoalTally::merge_all(&mut tallies, &more.map_err(|error| model.error(error.diagnostic))?);
            campaigns = look;
            let mut earlier = std::mem::take(&mut goals).into_iter();
            for (info, tally) in infos.iter().zip(&tallies) {
                let settled =
                    earlier.next().filter(|goal| matches!(goal.verdict, Some(Verdict::Met | Verdict::Missed)));
                let odds =
                    tally.odds(info, model.calendar.start, model.seed).map_err(|problem| model.error(problem))?;
                let odds = odds.replayed_from(&model.origin, model.seed);
                goals.push(settled.unwrap_or(GoalOdds { verdict: tally.verdict(info, risk), ..odds }));
            }
            let can_be_told = |goal: &&GoalOdds| !goal.standing.as_ref().is_some_and(|standing| standing.is_blocked());
            let any = |verdict: Verdict| goals.iter().filter(can_be_told).any(|goal| goal.verdict == Some(verdict));
            if !any(Verdict::Unsure) || (first_miss && any(Verdict::Missed)) {
                break;
            }
        }
        let (seed, law, assumptions) = (model.seed, model.law, model.assumptions.clone());
        Ok(Self { seed, campaigns, law, error_rate: ERROR_RATE, assumptions, goals, tallies })
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.goals.iter().filter(|goal| goal.verdict == Some(verdict)).count()
    }

    /// Whether no goal is missed; and with `strict`, none is unsure.
    pub fn passes(&self, strict: bool) -> bool {
        self.count(Verdict::Missed) == 0 && !(strict && self.count(Verdict::Unsure) > 0)
    }
}
