//! Goals: each campaign's answer, the sum of those answers, and the verdict.

use serde::Serialize;

use super::stats::{Counts, Estimate, Quantiles, Reals};
use crate::model::{Goal, Measure, Model};
use crate::sim::View;
use crate::source::Diagnostic;

/// With no breach in this many campaigns, the rate of breaches is under 0.12%, at 99% confidence.
const CLEAN_CAMPAIGNS: u64 = 4000;

/// How an estimate stands to the range that the author wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Its whole interval is inside.
    Met,
    /// Its whole interval is outside.
    Missed,
    /// More campaigns are needed to tell.
    Unsure,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Met => "met",
            Self::Missed => "missed",
            Self::Unsure => "unsure",
        }
    }

    fn of(estimate: Estimate, [low, high]: [f64; 2]) -> Self {
        match estimate {
            _ if low <= estimate.low && estimate.high <= high => Self::Met,
            _ if estimate.high < low || high < estimate.low => Self::Missed,
            _ => Self::Unsure,
        }
    }
}

/// The answer to one goal.
#[derive(Clone, Debug, Serialize)]
pub struct GoalOdds {
    pub name: String,
    pub measure: Measure,
    pub nation: Option<String>,
    #[serde(flatten)]
    pub estimate: Estimate,
    /// How many campaigns met its `given`.
    pub campaigns: u64,
    /// A mean that few campaigns contributed to, so that its interval is not to be trusted.
    pub rough: bool,
    pub between: Option<[f64; 2]>,
    /// `None` if the goal wants nothing in particular.
    pub verdict: Option<Verdict>,
    /// For `always`: the lowest campaign that broke it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub broken_in: Option<u64>,
}

/// Follows the goals through one campaign.
pub struct GoalWatch {
    /// The `always` goals.
    standing: Vec<usize>,
    /// By goal.
    broken: Vec<bool>,
}

impl GoalWatch {
    pub fn new(model: &Model) -> Self {
        let standing = (0..model.goals.len()).filter(|&goal| model.goals[goal].measure == Measure::Always);
        Self { standing: standing.collect(), broken: vec![false; model.goals.len()] }
    }

    #[inline(always)]
    pub fn month_ended(&mut self, view: &mut View) {
        for &goal in &self.standing {
            self.broken[goal] = self.broken[goal] || view.goal(goal) == 0.0;
        }
    }

    /// A goal's value in the campaign that has just ended, unless its `given` fails. Call it once for each goal.
    pub fn answer(&mut self, model: &Model, goal: usize, end: &mut View) -> Option<f64> {
        let held = !std::mem::take(&mut self.broken[goal]);
        end.counts_for(goal)
            .then(|| if model.goals[goal].measure == Measure::Always { f64::from(held) } else { end.goal(goal) })
    }
}

/// One goal's answers so far.
#[derive(Clone, Debug, Default)]
pub struct GoalTally {
    campaigns: u64,
    truths: Counts,
    reals: Reals,
    quantiles: Quantiles,
    /// The lowest campaign that broke an `always`, or gave a value that the measure cannot take.
    first_odd: Option<u64>,
}

impl GoalTally {
    pub fn add(&mut self, measure: Measure, value: f64, campaign: u64) {
        self.campaigns += 1;
        match measure {
            Measure::Chance | Measure::Always if value != 0.0 => self.truths.add(1),
            Measure::Chance => {}
            Measure::Mean if value.is_finite() => self.reals.add(value),
            Measure::Median if !value.is_nan() => self.quantiles.add(value),
            _ => self.first_odd = lowest(self.first_odd, Some(campaign)),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.campaigns += other.campaigns;
        self.truths.merge(&other.truths);
        self.reals.merge(&other.reals);
        self.quantiles.merge(&other.quantiles);
        self.first_odd = lowest(self.first_odd, other.first_odd);
    }

    pub fn odds(&self, goal: &Goal, model: &Model) -> Result<GoalOdds, Diagnostic> {
        let estimate = match (goal.measure, self.first_odd) {
            (Measure::Chance | Measure::Always, _) => self.truths.chance(self.campaigns),
            (Measure::Mean, None) => self.reals.mean(),
            (Measure::Median, None) => self.quantiles.median(),
            (_, Some(campaign)) => return Err(no_answer(goal, campaign, model.seed)),
        };
        let verdict = match (goal.measure, self.first_odd) {
            (Measure::Always, Some(_)) => Some(Verdict::Missed),
            (Measure::Always, None) => {
                Some(if self.campaigns >= CLEAN_CAMPAIGNS { Verdict::Met } else { Verdict::Unsure })
            }
            _ => goal.between.map(|range| Verdict::of(estimate, range)),
        };
        Ok(GoalOdds {
            name: goal.name.clone(),
            measure: goal.measure,
            nation: goal.nation.map(|nation| model.world.text(nation).to_owned()),
            estimate,
            campaigns: self.campaigns,
            rough: goal.measure == Measure::Mean && self.reals.is_rough(),
            between: goal.between,
            verdict,
            broken_in: self.first_odd,
        })
    }
}

fn lowest(a: Option<u64>, b: Option<u64>) -> Option<u64> {
    a.into_iter().chain(b).min()
}

fn no_answer(goal: &Goal, campaign: u64, seed: u64) -> Diagnostic {
    let (problem, help) = match goal.measure {
        Measure::Mean => (
            "infinite or not a number, so it has no mean",
            "the date of an event that never fired is infinite: use a goal with `median`, or one with `given`",
        ),
        _ => ("not a number, as 0 / 0 is not, so it has no median", "leave such campaigns out with `given`"),
    };
    Diagnostic::error("goal", format!("`{}` is sometimes {problem}", goal.name))
        .at(goal.expr.span)
        .note(format!("first in campaign {campaign} of seed {seed}"))
        .help(help)
}
