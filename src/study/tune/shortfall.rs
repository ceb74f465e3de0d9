//! Why a goal was not reached.

use serde::Serialize;

use super::objective::Objective;
use super::parameters::TunedParameter;
use super::reading::beyond;
use super::search::{PROBE_STEP, Search};
use super::{Solution, Technique};
use crate::model::{EventId, KindId, Measure, Model, Tunable};
use crate::sim::Simulator;
use crate::source::{Error, count_of, list_of, percent};
use crate::study::drivers::{self, Candidates};
use crate::study::{GoalOdds, Odds, Sample, Verdict, Why};

const PROBING_CAMPAIGNS: u64 = 400;
const SCREENING_CAMPAIGNS: u64 = 1000;
const WHY_CAMPAIGNS: u64 = 20;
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
    /// What holds its event back, if that is the trouble.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<Why>,
}

/// What a goal comes to when one event's mean time is halved or doubled.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Influence {
    /// Its id.
    pub event: String,
    /// The goal's answer when the event comes twice as fast.
    pub halved: f64,
    /// The goal's answer when it comes half as fast.
    pub doubled: f64,
}

/// `whole` is the scenario before it was shortened.
pub fn explain(
    objective: &Objective,
    solution: &Solution,
    search: Option<&Search>,
    whole: &Model,
) -> Result<Vec<Shortfall>, Error> {
    let (model, mut shortfalls) = (objective.simulator.model(), Vec::new());
    for (index, odds) in solution.goals.iter().enumerate() {
        let is_left_out = solution.only.as_ref().is_some_and(|only| !only.contains(&index));
        if is_left_out || odds.verdict.is_none_or(|verdict| verdict == Verdict::Met) {
            continue;
        }
        objective.go_on()?;
        let (goal, mut reasons, mut held_back, mut needs_others) = (&model.goals[index], Vec::new(), None, false);
        let own = || objective.parameters.iter().filter(|parameter| goal.tune.contains(&parameter.tunable));
        let names = list_of(own().map(|parameter| format!("`{}`", parameter.name(model))), "and");
        let (value, [low, high]) = (odds.estimate.value, odds.between.unwrap_or([f64::NAN; 2]));
        if let Some(grade) = odds.grade.as_ref().filter(|grade| grade.is_blocked()) {
            reasons.push(format!("It asks about an event that is {}.", grade.described()));
        } else if goal.measure == Measure::Always {
            reasons.push("An `always` goal is checked, but not solved for.".into());
        } else if (low..=high).contains(&value) {
            let counted = count_of(odds.campaigns as usize, "campaign");
            reasons.push(format!("Its result is in its range, but {counted} could not make sure of that."));
        } else if let Some(reached) = solution.reached {
            // The campaigns have told all that any values could do.
            let first = own().next().or(objective.parameters.first());
            let is_sent = solution.technique == Technique::Exposure && value > high;
            if let Some(parameter) = first.filter(|_| is_sent) {
                reasons.push(format!("`{}` comes too often at any wait within reach. Something else may fire it, or a factor of 0 bring it at once.", parameter.name(model)));
                held_back = parameter.tunable.event();
            } else if let Some(parameter) = first.filter(|_| reached < USUALLY) {
                let nation = goal.nation.filter(|_| solution.technique == Technique::Exposure);
                let most = if solution.only.is_some() && objective.parameters.len() > 1 { "at most" } else { "only" };
                reasons.push(short_of_chances(
                    parameter,
                    (most, reached),
                    nation.map(|it| model.world.text(it)),
                    model,
                ));
                held_back = parameter.tunable.event();
            } else {
                reasons.push(format!("No value of {names} did better than this."));
                needs_others = solution.technique == Technique::Linear && goal.given.is_none();
            }
        } else if odds.campaigns == 0 {
            reasons.push("Its `given` never held.".into());
        } else {
            let moving = search.filter(|search| search.moved[index]);
            reasons.extend(moving.and_then(|search| rivals(search, index, &solution.goals)));
            for (event, reason) in rare_even_with_no_wait(objective, &solution.values, index)? {
                held_back = held_back.or(Some(event));
                reasons.push(reason);
            }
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
            needs_others = goal.tune.is_empty() || moving.is_none();
        }
        let suggestions = if needs_others { suggest(objective, &solution.values, index)? } else { Vec::new() };
        let why = held_back.map(|event| why(objective, event, index, whole)).transpose()?;
        shortfalls.push(Shortfall { goal: goal.name.clone(), reasons, suggestions, why });
    }
    Ok(shortfalls)
}

/// `why`'s answer for the time that the goals can read, with the numbers as written.
fn why(objective: &Objective, event: EventId, goal: usize, whole: &Model) -> Result<Why, Error> {
    let model = objective.simulator.model();
    // What an event waits for is judged against the end, as the scenario is read.
    let again = (model.calendar != whole.calendar)
        .then(|| whole.with_settings(&[format!("end={}", model.calendar.end_text())]));
    let simulator = again.and_then(Result::ok).map_or_else(|| objective.simulator.clone(), Simulator::new);
    let sample = Sample { nation: model.goals[goal].nation, ..objective.sample.over(0..WHY_CAMPAIGNS) };
    Why::measure(&simulator, event, &sample)
}

/// The events whose mean times move a goal most.
fn suggest(objective: &Objective, values: &[f64], goal: usize) -> Result<Vec<Influence>, Error> {
    let sample =
        objective.sample.over(objective.fresh(drivers::span_of(SCREENING_CAMPAIGNS, objective.simulator.model())));
    let sample = sample.over(sample.campaigns.start..sample.campaigns.start + SCREENING_CAMPAIGNS);
    let found = drivers::find(&objective.with_values(values)?, goal, Candidates::MeanTimes, &sample)?;
    let influence = |it: drivers::Driver| {
        Some(Influence { event: it.event?, halved: it.low.estimate.value, doubled: it.high.estimate.value })
    };
    Ok(found.drivers.into_iter().filter_map(influence).collect())
}

/// The goals that a step towards this one would carry out of their ranges, or further out.
fn rivals(search: &Search, goal: usize, goals: &[GoalOdds]) -> Option<String> {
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
        (0..search.readings.len()).filter(opposes).map(|other| format!("\"{}\"", goals[other].name)).collect();
    (!names.is_empty()).then(|| format!("It is pulled against by {}.", list_of(names, "and")))
}

fn short_of_chances(
    parameter: &TunedParameter,
    (most, chance): (&str, f64),
    nation: Option<&str>,
    model: &Model,
) -> String {
    let id = parameter.tunable.event().map_or("", |event| &model.event(event).id);
    let whom = nation.map(|nation| format!(" to {nation}")).unwrap_or_default();
    let happens = match chance {
        0.0 => format!("never happens{whom}"),
        _ => format!("happens{whom} in {most} {} of campaigns", percent(chance)),
    };
    let until = model.calendar.end_text();
    match parameter.tunable.option() {
        None => format!("Even with no wait, `{id}` {happens} before {until}. Something else holds it back."),
        Some(_) => format!("`{id}` itself {happens} before {until}."),
    }
}

/// Each of the goal's events that often fails to happen even when it has no wait at all, with a sentence.
fn rare_even_with_no_wait(objective: &Objective, values: &[f64], goal: usize) -> Result<Vec<(EventId, String)>, Error> {
    let (model, mut reasons) = (objective.simulator.model(), Vec::new());
    for (index, parameter) in objective.parameters.iter().enumerate().filter(|it| objective.is_named_by(goal, it.0)) {
        let (mut values, Some(id)) = (values.to_vec(), parameter.tunable.event()) else { continue };
        match parameter.tunable {
            Tunable::Mtth(_) => values[index] = 0.0,
            tunable if tunable.option().is_none() => continue,
            _ => {}
        }
        let sample = Sample { nation: None, ..objective.sample.over(objective.fresh(PROBING_CAMPAIGNS)) };
        // With no wait the event may run away, which says nothing of its chances.
        let Ok(odds) = Odds::measure(&objective.with_values(&values)?, &sample) else { continue };
        let event = &odds.events[id.index()];
        let nation = model.goals[goal].nation.filter(|_| model.event(id).kind == KindId::NATION);
        let nation = nation.map(|it| model.world.text(it));
        let chance =
            nation.map_or(event.chance.value, |nation| event.nations.get(nation).map_or(0.0, |own| own.chance.into()));
        if !event.is_blocked() && chance < USUALLY {
            reasons.push((id, short_of_chances(parameter, ("only", chance), nation, model)));
        }
    }
    reasons.dedup();
    Ok(reasons)
}
