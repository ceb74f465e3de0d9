//! Why a goal was not reached.

use serde::Serialize;

use super::influence::{self, Influence};
use super::objective::Objective;
use super::reading::beyond;
use super::search::{PROBE_STEP, Search};
use crate::model::{KindId, Measure};
use crate::source::{Error, count_of, list_of, percent};
use crate::study::catalog::GoalInfo;
use crate::study::{Odds, Trial, Verdict};

const PROBING_CAMPAIGNS: u64 = 1000;
/// An event that happens in fewer campaigns than this, even with no wait, is short of chances.
const USUALLY: f64 = 0.98;
/// A pull of less than this, in widths of a range for each step of a parameter, is noise.
const SLIGHT: f64 = 0.1;

/// Why tuning did not meet a goal.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Shortfall {
    /// Its name.
    pub goal: String,
    /// A sentence each.
    pub reasons: Vec<String>,
    /// Events to name under `tune`, if it names none that help.
    pub suggestions: Vec<Influence>,
}

pub fn explain(
    objective: &Objective,
    values: &[f64],
    search: Option<&Search>,
    trial: &Trial,
) -> Result<Vec<Shortfall>, Error> {
    let model = objective.simulator.model();
    let unmet =
        trial.goals.iter().enumerate().filter(|(_, goal)| goal.verdict.is_some_and(|verdict| verdict != Verdict::Met));
    let (infos, mut shortfalls) = (GoalInfo::all(model), Vec::new());
    for (index, odds) in unmet {
        let (goal, mut reasons) = (&model.goals[index], Vec::new());
        let moving = search.filter(|search| search.moved[index]);
        let is_blocked = odds.grade.as_ref().filter(|grade| grade.is_blocked());
        let is_inside = odds.between.is_some_and(|[low, high]| (low..=high).contains(&odds.estimate.value));
        if let Some(grade) = is_blocked {
            reasons.push(format!("It asks about an event that is {}.", grade.described()));
        } else if goal.measure == Measure::Always {
            reasons.push("An `always` goal is checked, but not solved for.".into());
        } else if odds.campaigns == 0 {
            reasons.push("Its `given` never held.".into());
        } else if is_inside {
            let counted = count_of(odds.campaigns as usize, "campaign");
            reasons.push(format!("Its result is in its range, but {counted} could not make sure of that."));
        } else {
            reasons.extend(moving.and_then(|search| rivals(search, index, trial)));
            reasons.extend(rare_even_with_no_wait(objective, values, index)?);
            let own = objective.parameters.iter().filter(|parameter| goal.tune.contains(&parameter.tunable()));
            let names = list_of(own.map(|parameter| format!("`{}`", parameter.name(model))), "and");
            match moving {
                _ if goal.tune.is_empty() => reasons.push("It names nothing under `tune`.".into()),
                None => {
                    reasons.insert(0, format!("Changing {names} has no influence on it that the search could see."))
                }
                Some(_) if reasons.is_empty() => {
                    reasons.push(format!("No value of {names} that was tried did better than this."))
                }
                Some(_) => {}
            }
        }
        let needs_others =
            (goal.tune.is_empty() || moving.is_none()) && goal.between.is_some() && is_blocked.is_none() && !is_inside;
        let suggestions =
            if needs_others { influence::suggest(objective, values, index, &infos[index])? } else { Vec::new() };
        shortfalls.push(Shortfall { goal: goal.name.clone(), reasons, suggestions });
    }
    Ok(shortfalls)
}

/// The goals that a step towards this one would carry out of their ranges, or further out.
fn rivals(search: &Search, goal: usize, trial: &Trial) -> Option<String> {
    let miss = |goal: usize, shift: f64| beyond(search.readings[goal].value + shift, search.readings[goal].range);
    let opposes = |&other: &usize| {
        search.slopes.iter().filter(|slopes| slopes[goal].abs() > SLIGHT && slopes[other].abs() > SLIGHT).any(
            |slopes| {
                let step = (-search.readings[goal].value / slopes[goal]).clamp(-PROBE_STEP, PROBE_STEP);
                other != goal && miss(other, slopes[other] * step).abs() > miss(other, 0.0).abs()
            },
        )
    };
    let names: Vec<String> =
        (0..search.readings.len()).filter(opposes).map(|other| format!("\"{}\"", trial.goals[other].name)).collect();
    (!names.is_empty()).then(|| format!("It is pulled against by {}.", list_of(names, "and")))
}

/// A sentence for each of the goal's events that often fails to happen even when it has no wait at all.
fn rare_even_with_no_wait(objective: &Objective, values: &[f64], goal: usize) -> Result<Vec<String>, Error> {
    let model = objective.simulator.model();
    let goal = &model.goals[goal];
    let mut reasons = Vec::new();
    for (index, parameter) in
        objective.parameters.iter().enumerate().filter(|(_, parameter)| goal.tune.contains(&parameter.tunable()))
    {
        let mut values = values.to_vec();
        if parameter.option.is_none() {
            values[index] = 0.0;
        }
        let sample = crate::study::Sample { nation: None, ..objective.counted(&objective.fresh(PROBING_CAMPAIGNS)) };
        // With no wait the event may run away, which says nothing of its chances.
        let Ok(odds) = Odds::measure(&objective.with_values(&values), &sample) else { continue };
        let event = &odds.events[parameter.event.index()];
        let nation =
            goal.nation.filter(|_| model.event(parameter.event).kind == KindId::NATION).map(|it| model.world.text(it));
        let chance =
            nation.map_or(event.chance.value, |nation| event.nations.get(nation).map_or(0.0, |own| own.chance.into()));
        if event.is_blocked() || chance >= USUALLY {
            continue;
        }
        let (id, whom) = (&event.id, nation.map(|nation| format!(" to {nation}")).unwrap_or_default());
        let happens = match chance {
            0.0 => format!("never happens{whom}"),
            _ => format!("happens{whom} in only {} of campaigns", percent(chance)),
        };
        reasons.push(match parameter.option {
            None => format!(
                "Even with no wait, `{id}` {happens}. Something else holds it back, such as not being eligible; \
                 `portent why` with the scenario and `{id}` shows what."
            ),
            Some(_) => format!("`{id}` itself {happens}."),
        });
    }
    reasons.dedup();
    Ok(reasons)
}
