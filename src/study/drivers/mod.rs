//! What decides an outcome: the choices, mean times, constants and stand-ins that move it most.
//!
//! One batch of campaigns screens them all, and `nearness` adds what the scripts say. The likeliest are then turned down
//! and up on the same dice: first on a few campaigns, and the best of those on fresh ones. Only that last test counts.

mod nearness;
mod screen;

use std::ops::Range;

use serde::Serialize;

use super::batch::Sample;
use super::catalog::GoalInfo;
use super::goals::GoalTally;
use super::record::{self, Plan};
use super::stats::{Difference, ExactSum, PairedMean};
use super::tune::as_a_number;
use super::{Estimate, GoalOdds, horizon, variant};
use crate::model::{Assumption, Goal, Law, Measure, Model, Month, Role, Supposed, Tunable, Type};
use crate::sim::Simulator;
use crate::source::{Diagnostic, Error, Position};
use nearness::{Nearness, STEP};
use screen::{Screening, screen};

/// So many of the events' numbers are turned, and so many constants; and so many of them all a second time.
const TRIED_OF_EVENTS: usize = 10;
const TRIED_CONSTANTS: usize = 10;
const CONFIRMED: usize = 6;
/// The chance that anything which does not move the outcome is given as a driver.
const RISK: f64 = 0.01;
/// Past this [load](Model::load), campaigns cost so much that a quarter as many are turned.
const LARGE_WORLD: usize = 50_000;
/// What it is worth, in standard errors, to be an event that the question reads. Those further back get less.
const NEARNESS: f64 = 3.0;
/// A weight that leaves the other options no chance.
const CERTAIN_WEIGHT: f64 = 1e9;
/// A constant that could be a year of the campaign is turned by so many, as half a year's number means nothing.
const YEARS: f64 = 5.0;

/// What moves the answer to one question.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Drivers {
    /// The same files and seed give the same drivers.
    pub seed: u64,
    /// How many were played in all.
    pub campaigns: u64,
    /// It was cancelled, so some of the likely drivers were not tried.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// How mean times to happen were read.
    pub law: Law,
    /// The first month played.
    pub start: Month,
    /// The month, or else the day, from which nothing was played. It comes early if the question is settled by then.
    pub end: String,
    /// What the files left unsaid.
    pub assumptions: Vec<Assumption>,
    /// The tests of the game's state that were taken to come out as events need.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub supposed: Vec<Supposed>,
    /// Its answer with nothing turned.
    pub question: GoalOdds,
    /// Each was seen to move the answer when it was turned. The greatest move comes first.
    pub drivers: Vec<Driver>,
    /// What else was turned, by the names that `--set` takes. A small effect may have gone unseen.
    pub unconfirmed: Vec<String>,
    /// How many mean times and options came into play, and were screened.
    pub screened: usize,
    /// The constants that may bear on the question, but lie too far from it to have been turned.
    pub untried: Vec<String>,
}

/// What sort of thing a [`Driver`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DriverKind {
    /// An option, which was turned from never being taken to always.
    Choice,
    /// A mean time to happen, which was halved and doubled.
    Mtth,
    /// One of the scripts' constants.
    Constant,
    /// A setting of something that stands in for the game.
    StandIn,
}

/// Something that moves an outcome.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Driver {
    /// What sort of thing it is.
    pub kind: DriverKind,
    /// The id of the event that it belongs to, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<String>,
    /// That event's heading.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Counting from 1, if it is a choice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub option: Option<u32>,
    /// What that option's button says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// As `--set` and `--vary` spell it.
    pub name: String,
    /// The number as it stands, if it is a plain one.
    pub value: Option<f64>,
    /// The answer with it turned down.
    pub low: Turned,
    /// The answer with it turned up.
    pub high: Turned,
    /// The second less the first, on the same dice.
    pub change: Estimate,
    /// Where it is written.
    #[serde(flatten)]
    pub position: Position,
}

/// An answer under one what-if.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Turned {
    /// For `--set`.
    pub setting: String,
    /// The question's answer.
    #[serde(flatten)]
    pub estimate: Estimate,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Candidates {
    All,
    MeanTimes,
}

/// A number to turn.
struct Candidate {
    tunable: Tunable,
    ends: [f64; 2],
    /// What speaks for it so far, in standard errors.
    evidence: f64,
}

impl Drivers {
    /// For one of the model's goals, by its place. The sample is the batch that screens; the turning takes
    /// several times as many campaigns again.
    pub fn measure(simulator: &Simulator, goal: usize, sample: &Sample) -> Result<Self, Error> {
        let (model, goal) = (simulator.model(), &simulator.model().goals[goal]);
        if goal.measure == Measure::Shares {
            let problem = Diagnostic::error("type", "this is text, but `why` needs a condition or a number");
            return Err(
                model.error(problem.at(goal.expr.span).help("compare it with the one value that you care about"))
            );
        }
        let mut alone = Model { goals: vec![Goal { between: None, ..goal.clone() }], ..model.clone() };
        alone.calendar = horizon::calendar(&alone);
        let (drivers, campaigns) = sample.counting(|sample| find(&Simulator::new(alone), 0, Candidates::All, sample));
        Ok(Self { campaigns, ..drivers? })
    }
}

/// The campaigns of the first turning and of the second, after so many that screen.
fn turnings(screening: u64, model: &Model) -> [u64; 2] {
    let many = if model.load() > LARGE_WORLD { screening / 4 } else { screening };
    [(many / 5).max(20), many.max(50)]
}

/// How many campaign numbers it uses, from the first of a sample of so many.
pub(super) fn span_of(screening: u64, model: &Model) -> u64 {
    screening + turnings(screening, model).iter().sum::<u64>()
}

pub(super) fn find(simulator: &Simulator, goal: usize, which: Candidates, sample: &Sample) -> Result<Drivers, Error> {
    let (model, [few, many]) = (simulator.model(), turnings(sample.count(), simulator.model()));
    let info = GoalInfo::all(model).swap_remove(goal);
    (sample.forecast)(sample.count().saturating_add(many.saturating_mul(20)));
    let screening = screen(simulator, goal, which, sample)?;
    let question = screening.tally.odds(&info, model.calendar.start, model.seed).map_err(|it| model.error(it))?;
    let (mut candidates, untried) = match info.is_blocked() {
        true => Default::default(),
        false => candidates(simulator, goal, which, &screening),
    };

    let (turner, first) = (Turner { simulator, goal, info: &info, sample }, sample.campaigns.end);
    let mut unconfirmed = Vec::new();
    if candidates.len() > CONFIRMED {
        (sample.forecast)(2 * (few * candidates.len() as u64 + many * CONFIRMED as u64));
        for candidate in &mut candidates {
            let Some((_, difference)) = turner.turn(candidate, first..first + few)? else { continue };
            let Estimate { value, high, .. } = difference.estimate;
            // What changed no campaign is left out, unless the screening was sure of it.
            let errors = if value == 0.0 && high == 0.0 { -NEARNESS - 1.0 } else { 2.0 * value.abs() / (high - value) };
            candidate.evidence += errors;
        }
        candidates.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
        let kept = candidates.iter().take(CONFIRMED).take_while(|it| it.evidence > 0.0).count();
        unconfirmed
            .extend(candidates.drain(kept..).filter(|_| !sample.is_cancelled()).map(|it| it.tunable.name(model)));
    }
    (sample.forecast)(2 * many * candidates.len() as u64);
    let mut drivers = Vec::new();
    for candidate in &candidates {
        match turner.turn(candidate, first + few..first + few + many)? {
            Some((ends, it)) if it.p_value <= RISK / candidates.len() as f64 => {
                drivers.push(Driver::new(candidate, ends, it.estimate, simulator))
            }
            Some(_) => unconfirmed.push(candidate.tunable.name(model)),
            None => {}
        }
    }
    drivers.sort_by(|a, b| b.change.value.abs().total_cmp(&a.change.value.abs()));
    unconfirmed.sort_unstable();
    Ok(Drivers {
        seed: model.seed,
        campaigns: screening.campaigns,
        partial: sample.is_cancelled(),
        law: model.law,
        start: model.calendar.start,
        end: model.calendar.end_text(),
        assumptions: model.assumptions.clone(),
        supposed: model.outlook.supposed.clone(),
        question,
        drivers,
        unconfirmed,
        screened: screening.strengths.len(),
        untried,
    })
}

/// The likeliest first; and the names of the constants that there was no room for.
fn candidates(
    simulator: &Simulator,
    goal: usize,
    which: Candidates,
    screening: &Screening,
) -> (Vec<Candidate>, Vec<String>) {
    let model = simulator.model();
    let nearness = Nearness::to(&model.goals[goal], model);
    let worth = |distance: u32| NEARNESS * f64::from(STEP) / f64::from(distance.max(STEP));
    let of_events = screening.strengths.iter().filter_map(|(&tunable, strength)| {
        let ends = match tunable {
            Tunable::Weight(..) => [0.0, CERTAIN_WEIGHT],
            _ => variant::value(simulator, tunable).map(|value| [value / 2.0, value * 2.0])?,
        };
        let event = tunable.event()?;
        let is_on_the_way = tunable.option().is_none_or(|option| nearness.options.contains(&(event, option)));
        let near = nearness.events[event.index()].map_or(0.0, worth) * if is_on_the_way { 1.0 } else { 0.5 };
        Some(Candidate { tunable, ends, evidence: strength + near })
    });
    let mut ranked: Vec<Candidate> = of_events.filter(|it| it.evidence > 0.0).collect();
    ranked.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
    let mut chosen: Vec<Candidate> = Vec::new();
    for candidate in ranked {
        // One option speaks for its whole choice.
        let is_a_rival = |other: &Candidate| match (other.tunable, candidate.tunable) {
            (Tunable::Weight(a, _), Tunable::Weight(b, _)) => a == b,
            _ => false,
        };
        if chosen.len() < TRIED_OF_EVENTS && !chosen.iter().any(is_a_rival) {
            chosen.push(candidate);
        }
    }

    // A constant that is just one event's mean time has been screened as that.
    let waits: Vec<_> = model.events.iter().filter_map(|event| event.mtth()).filter(|it| it.amount > 0.0).collect();
    let constants = model.constants.iter().enumerate().filter(|(_, constant)| {
        let is_a_wait = matches!(constant.uses[..], [only] if waits.iter().any(|mtth| mtth.span.holds(only)));
        which == Candidates::All && constant.of_type != Type::String && constant.value.is_finite() && !is_a_wait
    });
    let mut near: Vec<(u32, usize)> =
        constants.filter_map(|(index, _)| Some((nearness.constants[index]?, index))).collect();
    near.sort_unstable();
    let untried = near.split_off(near.len().min(TRIED_CONSTANTS));
    chosen.extend(near.into_iter().map(|(distance, constant)| Candidate {
        tunable: Tunable::Constant(constant),
        ends: ends_of(constant, model),
        evidence: 2.0 + worth(distance) / 2.0,
    }));
    (chosen, untried.into_iter().map(|(_, constant)| model.constants[constant].name.clone()).collect())
}

fn ends_of(index: usize, model: &Model) -> [f64; 2] {
    let constant = &model.constants[index];
    match constant.value {
        value if value == 0.0 || constant.of_type == Type::Boolean => [0.0, 1.0],
        value if variant::is_a_year(value, model) => [value - YEARS, value + YEARS],
        value if value % 2.0 == 1.0 && variant::must_be_whole(model, index) => [(value / 2.0).floor(), value * 2.0],
        value => [(value / 2.0).min(value * 2.0), (value / 2.0).max(value * 2.0)],
    }
}

struct Turner<'a> {
    simulator: &'a Simulator,
    goal: usize,
    info: &'a GoalInfo,
    sample: &'a Sample<'a>,
}

impl Turner<'_> {
    /// The answer at each end, and how they differ. `None` if it was cancelled, or the scripts cannot be played so.
    fn turn(&self, candidate: &Candidate, campaigns: Range<u64>) -> Result<Option<([Estimate; 2], Difference)>, Error> {
        let (goal, mut sides) = (&self.simulator.model().goals[self.goal], Vec::<(GoalTally, Vec<Option<f64>>)>::new());
        for end in candidate.ends.into_iter().take_while(|_| !self.sample.is_cancelled()) {
            let simulator = variant::turned(self.simulator, &[(candidate.tunable, end)]);
            let played = simulator.and_then(|simulator| {
                record::play(&simulator, &self.sample.over(campaigns.clone()), &Plan::default(), |recorder, _| {
                    recorder.answers()[self.goal].and_then(|it| as_a_number(goal, it))
                })
            });
            match played {
                Ok((mut tallies, answers)) => sides.push((tallies.swap_remove(self.goal), answers)),
                Err(error) if error.diagnostics.iter().any(|it| it.code == "unreadable") => return Err(error),
                // An option that is always taken may well loop for ever.
                Err(_) => return Ok(None),
            }
        }
        let ([low, high], false) = (&sides[..], self.sample.is_cancelled()) else { return Ok(None) };
        let (mut paired, mut count) = (PairedMean::<ExactSum>::default(), 0);
        for (low, high) in low.1.iter().zip(&high.1).filter_map(|(low, high)| low.zip(*high)) {
            paired.add(low, high);
            count += 1;
        }
        let ends = [low, high].map(|side| side.0.estimate(self.info).unwrap_or(Estimate::UNKNOWN));
        Ok((count > 1).then(|| (ends, paired.difference(count, goal.measure != Measure::Mean))))
    }
}

impl Driver {
    fn new(candidate: &Candidate, answers: [Estimate; 2], change: Estimate, simulator: &Simulator) -> Self {
        let (model, tunable) = (simulator.model(), candidate.tunable);
        let event = tunable.event().map(|event| model.event(event));
        let option = event.zip(tunable.option()).map(|(event, option)| &event.options[option as usize]);
        let name = tunable.name(model);
        let is_a_stand_in = name.split_once('.').is_some_and(|it| model.game.stand_ins.iter().any(|name| name == it.0));
        let (kind, span) = match (tunable, event.and_then(|event| event.mtth()), option) {
            (Tunable::Constant(it), ..) if is_a_stand_in => (DriverKind::StandIn, model.constants[it].span),
            (Tunable::Constant(it), ..) => (DriverKind::Constant, model.constants[it].span),
            (_, Some(mtth), None) => (DriverKind::Mtth, mtth.span),
            _ => (DriverKind::Choice, option.map(|option| option.weight.span).unwrap_or_default()),
        };
        let span = event.filter(|_| span.start == span.end).map_or(span, |event| event.span);
        // A front end's own choice among focuses is told as the focus.
        let is_internal = event.is_some_and(|event| event.role == Role::Internal);
        let focus = option.and_then(|option| model.find_event(option.id.as_ref().filter(|_| is_internal)?));
        let event = focus.map(|focus| model.event(focus)).or(event);
        let [low, high] = [0, 1].map(|end| Turned {
            setting: variant::setting(model, tunable, candidate.ends[end]),
            estimate: answers[end],
        });
        Self {
            kind,
            event: event.map(|event| event.id.clone()),
            title: event.and_then(|event| event.title.clone()),
            option: tunable.option().filter(|_| focus.is_none()).map(|option| option + 1),
            text: option.filter(|_| focus.is_none()).map(|option| option.text.clone()),
            name,
            value: variant::value(simulator, tunable),
            low,
            high,
            change,
            position: model.sources.position(span),
        }
    }
}
