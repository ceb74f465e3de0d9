//! A first look at whether the numbers that may change come into play often enough to meet the goals.
//!
//! A campaign in which no tuned clock ever runs, and no tuned choice is ever made, comes out the same whatever they are.

use super::Solution;
use super::objective::Objective;
use crate::model::{Measure, Tunable};
use crate::source::Error;
use crate::study::goals::GoalTally;
use crate::study::record::{self, Plan};
use crate::study::stats::Binomial;

/// The second batch is played only if nothing came into play in the first.
const BATCHES: [u64; 2] = [40, 210];
/// The chance of giving up a goal that is within reach.
const RISK: f64 = 0.001;

/// The goals as they stand, if one of them is surely out of reach.
pub fn check(objective: &Objective) -> Result<Option<Solution>, Error> {
    let model = objective.simulator.model();
    let (mut tallies, mut records) = (vec![GoalTally::default(); model.goals.len()], Vec::new());
    if objective.parameters.is_empty() || objective.parameters.iter().any(|it| it.tunable.event().is_none()) {
        return Ok(None);
    }
    for count in BATCHES {
        let sample = objective.sample.over(objective.fresh(count));
        let (more, played) = record::play(objective.simulator, &sample, &Plan::default(), |recorder, ending| {
            let is_in_play = |tunable: Tunable| match (tunable.event(), tunable.option()) {
                (Some(event), None) => ending.hazard_spent(event, None) > 0,
                (event, _) => event.is_none_or(|event| recorder.first_date(event).is_finite()),
            };
            (objective.parameters.iter().any(|it| is_in_play(it.tunable)), recorder.answers().to_vec())
        })?;
        GoalTally::merge_all(&mut tallies, &more);
        records.extend(played);
        let (count, reached) = (records.len() as u64, records.iter().filter(|it| it.0).count() as u64);
        let goals =
            tallies.iter().zip(objective.infos).map(|(sums, info)| sums.odds(info, model.calendar.start, model.seed));
        let goals = goals.collect::<Result<Vec<_>, _>>().map_err(|problem| model.error(problem))?;
        let is_out_of_reach = |index: usize| match (model.goals[index].measure, model.goals[index].between) {
            (_, Some(_)) if goals[index].is_blocked() => true,
            (Measure::Chance, Some([low, high])) if model.goals[index].given.is_none() => {
                let sure = records.iter().filter(|it| !it.0 && it.1[index] == Some(1.0)).count() as u64;
                Binomial::new(count, low).at_most(sure + reached).min(Binomial::new(count, high).at_least(sure)) <= RISK
            }
            _ => reached == 0 && count > BATCHES[0] && goals[index].fails(false),
        };
        let hopeless: Vec<usize> = (0..goals.len()).filter(|&goal| is_out_of_reach(goal)).collect();
        if !hopeless.is_empty() && !objective.sample.is_cancelled() {
            let (values, reached) = (objective.written(), Some(reached as f64 / count as f64));
            let (before, only) = (goals.clone(), Some(hopeless));
            return Ok(Some(Solution { values, before, goals, reached, only, ..Solution::default() }));
        } else if reached > 0 || objective.sample.is_cancelled() {
            break;
        }
    }
    Ok(None)
}
