//! Plays campaigns until every goal has a verdict.

use serde::Serialize;

use super::batch::Sample;
use super::catalog::GoalInfo;
use super::goals::{CLEAN_CAMPAIGNS, GoalOdds, GoalTally, Verdict};
use super::horizon;
use super::stats::Estimate;
use crate::model::{Assumption, Law, Measure, Supposed};
use crate::sim::Simulator;
use crate::source::{Diagnostic, Error};

/// The goals are looked at after this many campaigns, and then each time the number has doubled.
const FIRST_LOOK: u64 = 250;
const LOOKS: u32 = 9;
/// The most campaigns that a trial plays.
pub const MOST_CAMPAIGNS: u64 = FIRST_LOOK << (LOOKS - 1);
/// The chance that a trial gives any wrong verdict that it calls guaranteed is at most this.
pub const ERROR_RATE: f64 = 0.01;

/// The verdicts on a scenario's goals.
#[derive(Clone, Debug, Serialize)]
pub struct Trial {
    /// The same files and seed give the same verdicts.
    pub seed: u64,
    /// How many it took.
    pub campaigns: u64,
    /// It was cancelled, or ran out of budget, before every goal had a verdict.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// How mean times to happen were read.
    pub law: Law,
    /// The chance of a wrong verdict, at most, where a goal's is `guaranteed`.
    pub error_rate: f64,
    /// What the files left unsaid.
    pub assumptions: Vec<Assumption>,
    /// The tests of the game's state that were taken to come out as events need.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub supposed: Vec<Supposed>,
    /// Each as it stood when it got its verdict.
    pub goals: Vec<GoalOdds>,
    /// Over all the campaigns played.
    #[serde(skip)]
    pub(super) tallies: Vec<GoalTally>,
}

/// The look at which a goal should get its verdict, going by its interval after so many campaigns.
fn likely_need(goal: &GoalOdds, played: u64) -> u64 {
    let Estimate { value, low, high } = goal.estimate;
    let needed = match (goal.verdict, goal.between) {
        (Some(Verdict::Unsure), Some(ends)) => {
            // A verdict takes about twice the reach of a 95% interval.
            let room = ends.map(|end| (value - end).abs()).into_iter().fold(f64::INFINITY, f64::min);
            (played as f64 * ((high - low) / room).powi(2)).min(MOST_CAMPAIGNS as f64) as u64
        }
        (Some(Verdict::Unsure), None) => CLEAN_CAMPAIGNS,
        _ => 0,
    };
    FIRST_LOOK * needed.div_ceil(FIRST_LOOK).next_power_of_two()
}

impl Trial {
    /// Plays from the first of the sample's campaigns, and as many as it needs, each for as long as the goals can tell.
    pub fn measure(simulator: &Simulator, sample: &Sample) -> Result<Self, Error> {
        if simulator.model().goals.iter().all(|goal| goal.between.is_none() && goal.measure != Measure::Always) {
            let problem = if simulator.model().goals.is_empty() {
                "there are no goals to test"
            } else {
                "no goal says what it wants"
            };
            let help = "add a `[[goal]]` with a `between`, or with an `always`, to the scenario";
            return Err(Diagnostic::error("no-goals", problem).help(help).into());
        }
        Self::measure_until(&horizon::shortened(simulator), sample, false)
    }

    /// With `first_miss`, one missed goal ends it.
    pub(super) fn measure_until(simulator: &Simulator, sample: &Sample, first_miss: bool) -> Result<Self, Error> {
        let (model, first) = (simulator.model(), sample.campaigns.start);
        let infos = GoalInfo::all(model);
        // Each look at each goal can err on two sides.
        let risk = ERROR_RATE / f64::from(2 * LOOKS) / infos.len() as f64;
        let mut tallies = vec![GoalTally::default(); infos.len()];
        let (mut goals, mut campaigns, mut partial): (Vec<GoalOdds>, u64, bool) = (Vec::new(), 0, false);
        for look in (0..LOOKS).map(|look| FIRST_LOOK << look) {
            let needed = goals.iter().map(|goal| likely_need(goal, campaigns)).fold(look, u64::max);
            (sample.forecast)(needed - campaigns);
            let next = sample.over(first + campaigns..first + look);
            let (more, played) = next.counting(|sample| GoalTally::play(simulator, sample));
            GoalTally::merge_all(&mut tallies, &more.map_err(|error| model.error(error.diagnostic))?);
            campaigns += played;
            partial = campaigns < look;
            let mut earlier = std::mem::take(&mut goals).into_iter();
            for (info, tally) in infos.iter().zip(&tallies) {
                let odds = tally.odds(info, model.calendar.start, model.seed);
                let odds = odds.map_err(|problem| model.error(problem))?.replayed_from(&model.origin, model.seed);
                goals.push(match earlier.next() {
                    // A verdict with no guarantee stays open to what later campaigns show.
                    Some(settled) if settled.guaranteed == Some(true) => settled,
                    // The error rate allows for the looks alone, but a breach is a breach.
                    earlier if partial && info.measure != Measure::Always => earlier
                        .filter(|goal| goal.guaranteed.is_some())
                        .unwrap_or(GoalOdds { verdict: odds.verdict.and(Some(Verdict::Unsure)), ..odds }),
                    _ => tally.judged(odds, info, risk, campaigns),
                });
            }
            let any = |verdict: Verdict| goals.iter().any(|goal| !goal.is_blocked() && goal.verdict == Some(verdict));
            if partial || !any(Verdict::Unsure) || (first_miss && any(Verdict::Missed)) {
                break;
            }
        }
        let (seed, law, assumptions) = (model.seed, model.law, model.assumptions.clone());
        Ok(Self {
            seed,
            campaigns,
            partial,
            law,
            error_rate: ERROR_RATE,
            assumptions,
            supposed: model.outlook.supposed.clone(),
            goals,
            tallies,
        })
    }

    /// How many goals got this verdict.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.goals.iter().filter(|goal| goal.verdict == Some(verdict)).count()
    }

    /// Whether it ran to its end, and no goal fails.
    pub fn passes(&self, strict: bool) -> bool {
        !self.partial && !self.goals.iter().any(|goal| goal.fails(strict))
    }
}
