//! Picks the way to solve the goals, and rechecks what a search finds.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use serde::Serialize;

use super::objective::{Objective, unless_cancelled};
use super::search::Search;
use super::{Curve, direct, reach};
use crate::source::Error;
use crate::study::trial::MOST_CAMPAIGNS;
use crate::study::{Estimate, GoalOdds, Odds, Trial};

/// Far from campaign 0, so that `test` and `odds` judge a tuned mod on campaigns that tuning never saw.
const FIRST_CAMPAIGN: u64 = 1 << 40;
const RECHECKS: u64 = 4;
/// The first campaign that is no recheck's.
pub const FIRST_UNUSED: u64 = FIRST_CAMPAIGN + RECHECKS * MOST_CAMPAIGNS;
/// For the figures before and after that no verdict rests on.
const SHOWING_CAMPAIGNS: u64 = 1000;

/// How a tuning found its numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Technique {
    /// By steps, each on a batch of campaigns.
    #[default]
    Search,
    /// From the time for which one event was eligible, which gives its chance at every mean time.
    Exposure,
    /// From the odds that one choice had, which give the goals at every weight.
    Linear,
}

#[derive(Default)]
pub struct Solution {
    pub technique: Technique,
    /// By parameter.
    pub values: Vec<f64>,
    /// By parameter: its event's chance, as written and with the values.
    pub event_chances: Vec<[Estimate; 2]>,
    pub before: Vec<GoalOdds>,
    pub goals: Vec<GoalOdds>,
    pub search_campaigns: u64,
    /// Each goal against the parameter that moves it most. After a search, they have still to be played.
    pub curves: Vec<Curve>,
    /// The share of campaigns in which any parameter comes into play, if that is known.
    pub reached: Option<f64>,
    /// The goals that were out of reach, if nothing was tried because of them.
    pub only: Option<Vec<usize>>,
}

fn recheck(attempt: u64) -> Range<u64> {
    FIRST_CAMPAIGN + attempt * MOST_CAMPAIGNS..FIRST_CAMPAIGN + (attempt + 1) * MOST_CAMPAIGNS
}

impl Solution {
    /// By the cheapest way that is exact; and with the search, if it came to one.
    pub fn find<'a>(objective: &'a Objective<'a>, are_wishes: bool) -> Result<(Self, Option<Search<'a>>), Error> {
        if let Some(solution) = direct::solve(objective, are_wishes)? {
            return Ok((solution, None));
        }
        reach::check(objective)?.map_or_else(|| Self::search(objective), |hopeless| Ok((hopeless, None)))
    }

    fn search<'a>(objective: &'a Objective<'a>) -> Result<(Self, Option<Search<'a>>), Error> {
        let (written, sample) = (objective.written(), objective.sample);
        let judge = |values: &[f64], attempt: u64, first_miss: bool| {
            Trial::measure_until(&objective.with_values(values)?, &sample.over(recheck(attempt)), first_miss)
        };
        // The numbers as they stand are judged on the campaigns of the rechecks, so what passed once passes again.
        let mut trial = judge(&written, 0, !written.is_empty())?;
        for attempt in 1..RECHECKS {
            if trial.passes(false) && !trial.passes(true) {
                trial = judge(&written, attempt, !written.is_empty())?;
            }
        }

        let (mut values, mut before, mut unseen) = (written.clone(), trial.goals.clone(), recheck(0).start);
        let (started, mut search_campaigns) = (objective.played.load(Relaxed), 0);
        let is_needed = !trial.passes(true) && !written.is_empty();
        let mut search = if is_needed { unless_cancelled(Search::run(objective, true))? } else { None };
        if let Some(search) = &mut search {
            for attempt in 0..RECHECKS {
                values = unless_cancelled(search.round())?.unwrap_or_else(|| search.unrounded());
                search_campaigns = objective.played.load(Relaxed) - started;
                (trial, unseen) = (judge(&values, attempt, false)?, recheck(attempt).start);
                if trial.passes(true) || trial.partial || attempt + 1 == RECHECKS {
                    break;
                }
                let readings = objective.readings_of(&trial.tallies, trial.campaigns);
                let can_do_better = search.can_do_better(readings, trial.campaigns);
                if search.is_scored && (attempt > 0 || !can_do_better) && !trial.passes(false) {
                    let Some(again) = unless_cancelled(Search::run(objective, false))? else { break };
                    *search = again;
                } else if !can_do_better {
                    break;
                }
            }
        }

        let mut event_chances = vec![[Estimate::UNKNOWN; 2]; written.len()];
        if values == written {
            before = trial.goals.clone();
        } else if !sample.is_cancelled() {
            (sample.forecast)(2 * SHOWING_CAMPAIGNS);
            let odds = |values| {
                Odds::measure(&objective.with_values(values)?, &sample.over(unseen..unseen + SHOWING_CAMPAIGNS))
            };
            let both = [odds(&written)?, odds(&values)?];
            if !sample.is_cancelled() {
                for (chances, parameter) in event_chances.iter_mut().zip(objective.parameters) {
                    let chance = |odds: &Odds| parameter.tunable.event().map(|event| odds.events[event.index()].chance);
                    *chances = both.each_ref().map(|odds| chance(odds).unwrap_or(Estimate::UNKNOWN));
                }
                before = both[0].goals.clone();
            }
        }
        let curve = |goal| Some(Curve::new(goal, strongest(objective, search.as_ref(), goal)?, &values, objective));
        let (curves, goals) = ((0..trial.goals.len()).filter_map(curve).collect(), trial.goals);
        Ok((Self { values, event_chances, before, goals, search_campaigns, curves, ..Self::default() }, search))
    }
}

/// Of the parameters that a goal names, the one that moves it most.
fn strongest(objective: &Objective, search: Option<&Search>, goal: usize) -> Option<usize> {
    let own = (0..objective.parameters.len()).filter(|&parameter| objective.is_named_by(goal, parameter));
    let slope = |parameter: &usize| search.map_or(0.0, |search| search.slopes[*parameter][goal].abs());
    own.rev().max_by(|a, b| slope(a).total_cmp(&slope(b))).filter(|_| objective.infos[goal].between().is_some())
}
