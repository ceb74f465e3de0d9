//! Finds the events whose mean times move a goal most.
//!
//! In one batch, the slope of a goal in the logarithm of a mean time is the covariance of the goal with the hazard
//! that the event spent less the times that it came up. That ranks every event at once, but noisily in a large world,
//! so the best few are then measured by changing them.

use serde::Serialize;

use super::objective::Objective;
use super::parameters::TunedParameter;
use crate::model::{EventId, ExprKind, Measure, Symbol, WriteKind};
use crate::sim::{Cause, Firing, HAZARD_UNIT, Lapse, Observer, View};
use crate::source::Error;
use crate::study::batch::Both;
use crate::study::catalog::GoalInfo;
use crate::study::goals::{GoalTally, GoalWatch};
use crate::study::links::{Links, Prerequisite, prerequisites};
use crate::study::stats::{ExactSum, Moments};

const SCREENING_CAMPAIGNS: u64 = 1000;
const CANDIDATES: usize = 10;
const SUGGESTED: usize = 5;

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

/// By event: how often its clocks came up, for one entity or all.
struct ClockExpiries(Option<Symbol>, Vec<u64>);

impl ClockExpiries {
    fn note(&mut self, cause: Cause, entity: Symbol, event: EventId) {
        self.1[event.index()] += u64::from(cause == Cause::Mtth && self.0.is_none_or(|only| only == entity));
    }
}

impl Observer for ClockExpiries {
    fn watches_months(&self) -> bool {
        false
    }

    fn lapsed(&mut self, lapse: &Lapse, _: &mut View) {
        self.note(lapse.cause, lapse.entity, lapse.event);
    }

    fn fired(&mut self, firing: &Firing) {
        self.note(firing.cause, firing.entity, firing.event);
    }
}

/// The events with the most influence on a goal, the greatest first, with the parameters at `values`.
pub fn suggest(objective: &Objective, values: &[f64], goal: usize, info: &GoalInfo) -> Result<Vec<Influence>, Error> {
    let (simulator, campaigns) = (objective.with_values(values), objective.fresh(SCREENING_CAMPAIGNS));
    let model = simulator.model();
    let tunable: Vec<TunedParameter> = (0..model.events.len())
        .filter_map(|event| TunedParameter::new(model, EventId::new(event), None).ok())
        .collect();
    let mut candidates = named_by(objective, goal);
    candidates.extend(screen(objective, values, goal, &tunable)?);

    let mut influences: Vec<(f64, Influence)> = Vec::new();
    let mut tried = Vec::new();
    for parameter in candidates.iter().filter_map(|&event| tunable.iter().find(|parameter| parameter.event == event)) {
        if tried.len() == CANDIDATES || tried.contains(&parameter.event) {
            continue;
        }
        tried.push(parameter.event);
        let turned = Objective {
            simulator: &simulator,
            parameters: std::slice::from_ref(parameter),
            played: 0.into(),
            unused: 0.into(),
            ..*objective
        };
        let [halved, doubled] = [0.5, 2.0].map(|factor| turned.tallies(&[parameter.written * factor], &campaigns));
        let tallies = [halved?, doubled?];
        objective.played.set(objective.played.get() + turned.played.get());
        let [low, high] = tallies.each_ref().map(|tallies| objective.readings_of(tallies, SCREENING_CAMPAIGNS)[goal]);
        let [halved, doubled] = tallies.map(|it| {
            it[goal].odds(info, model.calendar.start, model.seed).map_or(f64::NAN, |odds| odds.estimate.value)
        });
        let size = (high.value - low.value).abs();
        if size > low.noise / (SCREENING_CAMPAIGNS as f64).sqrt() {
            influences.push((size, Influence { event: parameter.name(model), halved, doubled }));
        }
    }
    influences.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(influences.into_iter().take(SUGGESTED).map(|(_, influence)| influence).collect())
}

/// The events that the goal asks about, and those that lead to them. A goal that is stuck at 0 or 1 varies with
/// nothing, so the screening alone would not find them.
fn named_by(objective: &Objective, goal: usize) -> Vec<EventId> {
    let model = objective.simulator.model();
    let (links, mut events) = (Links::new(model), Vec::new());
    model.goals[goal].expr.walk(&mut |part| match part.kind {
        ExprKind::History(_, event) | ExprKind::WorldHistory(_, event) => events.push(event),
        ExprKind::HasModifier(modifier) => events.extend(links.events(WriteKind::Adds(modifier)).take(2)),
        _ => {}
    });
    events.dedup();
    let mut next = 0;
    while let Some(&event) = events.get(next).filter(|_| events.len() < CANDIDATES / 2) {
        let needed =
            prerequisites(&model.event(event).eligibility).into_iter().flat_map(|prerequisite| match prerequisite {
                Prerequisite::Firing(event) => vec![event],
                Prerequisite::Modifier(modifier) => links.events(WriteKind::Adds(modifier)).take(2).collect(),
            });
        events.extend(links.events(WriteKind::Fires(event)).take(2).chain(needed));
        next += 1;
    }
    events
}

/// Every tunable event, the likeliest to matter first.
fn screen(
    objective: &Objective,
    values: &[f64],
    goal: usize,
    tunable: &[TunedParameter],
) -> Result<Vec<EventId>, Error> {
    let (simulator, sample) = (objective.with_values(values), objective.counted(&objective.fresh(SCREENING_CAMPAIGNS)));
    let model = simulator.model();
    // Other nations' clocks would mostly add noise to a goal about one.
    let (nation, is_median) = (model.goals[goal].nation, model.goals[goal].measure == Measure::Median);
    let low = model.goals[goal].between.unwrap_or_default()[0];
    let blank: Vec<Moments<ExactSum, 2>> = vec![Moments::default(); tunable.len()];
    let workers = sample.watch(
        &simulator,
        || (blank.clone(), 0),
        || Both(GoalWatch::new(model), ClockExpiries(nation, vec![0; model.events.len()])),
        |(moments, counted), Both(watch, expiries), ending| {
            watch.empty_into(&mut vec![GoalTally::default(); model.goals.len()], ending);
            let answer = watch.answers[goal].map(|value| if is_median { f64::from(value < low) } else { value });
            if let Some(answer) = answer.filter(|answer| answer.is_finite()) {
                *counted += 1;
                for (parameter, moments) in tunable.iter().zip(moments) {
                    let spent = ending.hazard_spent(parameter.event, nation) as f64 * HAZARD_UNIT;
                    moments.add([answer, spent - expiries.1[parameter.event.index()] as f64]);
                }
            }
            expiries.1.fill(0);
        },
    );
    let (mut all, mut count) = (blank.clone(), 0);
    for ((moments, counted), _) in workers.map_err(|error| model.error(error.diagnostic))? {
        all.iter_mut().zip(&moments).for_each(|(all, other)| all.merge(other));
        count += counted;
    }
    let correlation = |moments: &Moments<ExactSum, 2>| {
        let covariance = (moments.variance([1.0, 1.0], count) - moments.variance([1.0, -1.0], count)) / 4.0;
        Some((covariance / moments.variance([0.0, 1.0], count).sqrt()).abs()).filter(|it| it.is_finite() && *it > 0.0)
    };
    let mut ranked: Vec<(f64, EventId)> =
        all.iter().zip(tunable).filter_map(|(it, parameter)| Some((correlation(it)?, parameter.event))).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(ranked.into_iter().map(|(_, event)| event).collect())
}
