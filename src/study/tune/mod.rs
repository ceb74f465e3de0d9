//! Finds the mean times and weights that meet a scenario's goals.

mod influence;
mod objective;
mod parameters;
mod reading;
mod rewrite;
mod search;
mod shortfall;
mod wish;

use std::ops::Range;

use serde::Serialize;

pub use influence::Influence;
pub use shortfall::Shortfall;
pub use wish::Wish;

use super::catalog::GoalInfo;
use super::trial::MOST_CAMPAIGNS;
use super::{Estimate, GoalOdds, Odds, Sample, Trial, Verdict};
use crate::model::{Assumption, Law, Measure, Origin, Supposed, Tunable};
use crate::sim::Simulator;
use crate::source::{Diagnostic, Error, Position, Span};
use objective::{Objective, unless_cancelled};
use parameters::TunedParameter;
use search::Search;

/// Far from campaign 0, so that `test` and `odds` judge a tuned mod on campaigns that tuning never saw.
const FIRST_CAMPAIGN: u64 = 1 << 40;
const RECHECKS: u64 = 3;
/// For the figures before and after that no verdict rests on.
const SHOWING_CAMPAIGNS: u64 = 2000;
const CURVE_CAMPAIGNS: u64 = 400;
const FEW_CURVES: usize = 3;

/// Where the goals of a tuning, and the numbers that may change, came from.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(tag = "request", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Request {
    /// The scenario's goals, with what they name under `tune`.
    #[default]
    Goals,
    /// The scenario's goals, with other events to change.
    Events,
    /// Wishes, in place of the scenario's goals.
    Wishes {
        /// The names of those goals.
        goals_left_aside: Vec<String>,
    },
}

/// The numbers that meet the goals, or come nearest. Every figure is from campaigns that the search did not use.
#[derive(Clone, Debug, Serialize)]
pub struct Tuning {
    /// The same files and seed give the same numbers.
    pub seed: u64,
    /// How mean times to happen were read.
    pub law: Law,
    /// How many were played in all.
    pub campaigns: u64,
    /// Those of them that the search played, with any recheck that it learnt from.
    pub search_campaigns: u64,
    /// What the files left unsaid.
    pub assumptions: Vec<Assumption>,
    /// The tests of the game's state that were taken to come out as events need.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub supposed: Vec<Supposed>,
    /// It was cancelled, so the changes are the best so far, and the goals are not known to be met.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// Where its goals, and the numbers that might change, came from.
    #[serde(flatten)]
    pub request: Request,
    /// Every one of `goals` that wants something is met.
    pub met: bool,
    /// Empty if the numbers are best as written.
    pub changes: Vec<Adjustment>,
    /// With the changes.
    pub goals: Vec<GoalOdds>,
    /// The same goals, without them.
    pub before: Vec<GoalOdds>,
    /// For each goal that is not met: why.
    pub shortfalls: Vec<Shortfall>,
    /// Empty until [`draw_curves`](Self::draw_curves) is called.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub curves: Vec<Curve>,
    #[serde(skip)]
    result: SearchResult,
}

/// Where the search left the parameters.
#[derive(Clone, Debug, Default)]
struct SearchResult {
    parameters: Vec<TunedParameter>,
    values: Vec<f64>,
    /// By goal: the parameter that moves it most.
    strongest_by_goal: Vec<Option<usize>>,
    /// The first campaign of the last recheck, from which the search learnt nothing.
    unseen: u64,
}

/// A number to change.
#[derive(Clone, Debug, Serialize)]
pub struct Adjustment {
    /// The id of the event that it belongs to.
    pub event: String,
    /// Counting from 1, if the number is an option's weight.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub option: Option<u32>,
    /// `months`, `days`, `years` or `weight`.
    pub unit: &'static str,
    /// The number as written.
    pub from: f64,
    /// What to write in its place.
    pub to: f64,
    /// The constant that the event names for it, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constant: Option<String>,
    /// Where it is written.
    #[serde(flatten)]
    pub position: Position,
    /// The event's chance of happening at all, so that a goal met by silencing it shows.
    pub chance_before: Estimate,
    /// The same chance, with all the changes.
    pub chance_after: Estimate,
    /// Its line, before and after all the changes.
    #[serde(skip)]
    pub lines: Option<[String; 2]>,
    /// What `--write` would replace, or why it cannot.
    #[serde(skip)]
    digits: Result<Span, Diagnostic>,
}

/// One goal against one number, with the others as tuned.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Curve {
    /// Its place among the goals.
    pub goal: usize,
    /// The number that is varied, by the name of its event and option.
    pub knob: String,
    /// `months`, `days`, `years` or `weight`.
    pub unit: &'static str,
    /// The number as written.
    pub from: f64,
    /// The number as tuned.
    pub to: f64,
    /// Values of the number, in rising order, each with the goal's answer.
    pub points: Vec<(f64, Estimate)>,
}

impl Tuning {
    /// Checks that each number that the goals name can be tuned, and with `to_write`, that it can be written back.
    pub fn check(simulator: &Simulator, to_write: bool) -> Result<(), Error> {
        let parameters = parameters_of(simulator)?;
        let model = simulator.model();
        let unwritable = parameters
            .iter()
            .filter(|_| to_write)
            .try_for_each(|parameter| rewrite::target(parameter, model).map(drop));
        unwritable.map_err(|problem| model.error(problem))
    }

    /// Solves all the goals together. The sample only reports progress, and can cancel it.
    pub fn solve(simulator: &Simulator, sample: &Sample) -> Result<Self, Error> {
        let (tuning, played) = sample.counting(|sample| Self::search(simulator, sample));
        // The objective counts each batch in full.
        let cut_short = |it: Self| Self { campaigns: played, search_campaigns: it.search_campaigns.min(played), ..it };
        tuning.map(|it| if it.partial { cut_short(it) } else { it })
    }

    fn search(simulator: &Simulator, sample: &Sample) -> Result<Self, Error> {
        let (model, parameters) = (simulator.model(), parameters_of(simulator)?);
        let objective = Objective {
            simulator,
            parameters: &parameters,
            sample,
            played: 0.into(),
            unused: recheck(RECHECKS).start.into(),
        };
        let judge = |values: &[f64], attempt: u64, first_miss: bool| {
            let trial =
                Trial::measure_until(&objective.with_values(values), &sample.over(recheck(attempt)), first_miss)?;
            objective.counted(&(0..trial.campaigns));
            Ok::<Trial, Error>(trial)
        };
        // The numbers as they stand are judged on the campaigns of the rechecks, so what passed once passes again.
        let written: Vec<f64> = parameters.iter().map(|parameter| parameter.written).collect();
        let mut trial = judge(&written, 0, !parameters.is_empty())?;
        for attempt in 1..RECHECKS {
            if trial.passes(false) && !trial.passes(true) {
                trial = judge(&written, attempt, !parameters.is_empty())?;
            }
        }

        let (mut values, mut search_campaigns, mut unseen) = (written.clone(), 0, recheck(0).start);
        let (started, is_needed) = (objective.played.get(), !trial.passes(true) && !parameters.is_empty());
        let mut search = if is_needed { unless_cancelled(Search::run(&objective))? } else { None };
        if let Some(search) = &mut search {
            for attempt in 0..RECHECKS {
                values = unless_cancelled(search.round())?.unwrap_or_else(|| search.unrounded());
                search_campaigns = objective.played.get() - started;
                (trial, unseen) = (judge(&values, attempt, false)?, recheck(attempt).start);
                let readings = objective.readings_of(&trial.tallies, trial.campaigns);
                let is_last = trial.partial || attempt + 1 == RECHECKS;
                if trial.passes(true) || is_last || !search.can_do_better(readings, trial.campaigns) {
                    break;
                }
            }
        }

        let shown = unseen..unseen + SHOWING_CAMPAIGNS;
        let odds = |values: &[f64]| Odds::measure(&objective.with_values(values), &objective.counted(&shown));
        let both = if values == written { None } else { Some([odds(&written)?, odds(&values)?]) };
        let changed = parameters.iter().zip(&values).filter(|(parameter, value)| parameter.written != **value);
        let bare: Vec<Adjustment> = both
            .iter()
            .flat_map(|both| changed.clone().map(|(parameter, &to)| Adjustment::new(parameter, to, both, simulator)))
            .collect();
        let changes: Vec<Adjustment> = (bare.iter())
            .map(|change| Adjustment { lines: rewrite::lines(change, &bare, &model.sources), ..change.clone() })
            .collect();
        let shortfalls = unless_cancelled(shortfall::explain(&objective, &values, search.as_ref(), &trial))?;
        let partial = sample.is_cancelled();
        let settings: Vec<String> = changes.iter().map(|change| format!("{}={}", change.name(), change.to)).collect();
        let origin = Origin { settings: [&model.origin.settings[..], &settings].concat(), ..model.origin.clone() };
        let goals: Vec<GoalOdds> =
            trial.goals.iter().map(|goal| goal.clone().replayed_from(&origin, model.seed)).collect();
        let strongest_by_goal =
            (0..model.goals.len()).map(|goal| strongest(&objective, search.as_ref(), goal)).collect();
        Ok(Self {
            seed: model.seed,
            law: model.law,
            campaigns: objective.played.get(),
            search_campaigns,
            assumptions: model.assumptions.clone(),
            supposed: model.outlook.supposed.clone(),
            request: Request::Goals,
            partial,
            met: trial.passes(true) && !partial,
            changes,
            before: both.map_or_else(|| trial.goals.clone(), |[before, _]| before.goals),
            goals,
            shortfalls: shortfalls.filter(|_| !partial).unwrap_or_default(),
            curves: Vec::new(),
            result: SearchResult { parameters: parameters.clone(), values, strongest_by_goal, unseen },
        })
    }

    /// Whether there was any number that it could change.
    pub fn had_numbers(&self) -> bool {
        !self.result.parameters.is_empty()
    }

    /// Plays goals against the number that moves each most: every goal, or else the few that the tuning was about.
    pub fn draw_curves(&mut self, simulator: &Simulator, sample: &Sample, every_goal: bool) -> Result<(), Error> {
        let (drawn, played) = sample.counting(|sample| self.add_curves(simulator, sample, every_goal));
        self.campaigns += played;
        self.curves.sort_by_key(|curve| curve.goal);
        unless_cancelled(drawn).map(drop)
    }

    fn add_curves(&mut self, simulator: &Simulator, sample: &Sample, every_goal: bool) -> Result<(), Error> {
        let (SearchResult { parameters, values, strongest_by_goal, unseen }, model) = (&self.result, simulator.model());
        let objective = Objective { simulator, parameters, sample, played: 0.into(), unused: 0.into() };
        let mut goals: Vec<(usize, usize)> =
            strongest_by_goal.iter().enumerate().filter_map(|(goal, strongest)| Some((goal, (*strongest)?))).collect();
        let has_moved = |strongest: usize| parameters[strongest].written != values[strongest];
        goals.retain(|&(goal, strongest)| {
            every_goal || has_moved(strongest) || self.goals[goal].verdict != Some(Verdict::Met)
        });
        goals.sort_by_key(|&(goal, _)| self.before[goal].verdict == Some(Verdict::Met));
        goals.truncate(if every_goal { usize::MAX } else { FEW_CURVES });
        goals.sort_by_key(|&(_, strongest)| strongest);
        let (infos, campaigns) = (GoalInfo::all(model), *unseen..unseen + CURVE_CAMPAIGNS);
        for goals in goals.chunk_by(|a, b| a.1 == b.1) {
            let (strongest, mut values) = (goals[0].1, values.clone());
            let (parameter, from, to) = (&parameters[strongest], parameters[strongest].written, values[strongest]);
            let (least, greatest) = ((to / 4.0).min(from), (to * 4.0).max(from));
            let mut line = Vec::new();
            for step in 0..=8 {
                values[strongest] = least * libm::pow(greatest / least, f64::from(step) / 8.0);
                line.push((values[strongest], objective.tallies(&values, &campaigns)?));
            }
            self.curves.extend(goals.iter().map(|&(goal, _)| {
                let estimate = |tally: &super::goals::GoalTally| {
                    tally
                        .odds(&infos[goal], model.calendar.start, model.seed)
                        .map_or(Estimate::UNKNOWN, |it| it.estimate)
                };
                let points = line.iter().map(|(value, tallies)| (*value, estimate(&tallies[goal]))).collect();
                Curve { goal, knob: parameter.name(model), unit: unit_of(parameter), from, to, points }
            }));
        }
        Ok(())
    }

    /// Puts the changes into the scripts. It refuses unless every goal is met and every file is as it was read.
    pub fn write(&self, simulator: &Simulator) -> Result<(), Error> {
        if !self.met {
            return Err(Diagnostic::error("unwritable", "nothing was written, as not every goal is met").into());
        }
        rewrite::write(&self.changes, &simulator.model().sources).map_err(|problem| simulator.model().error(problem))
    }
}

fn recheck(attempt: u64) -> Range<u64> {
    FIRST_CAMPAIGN + attempt * MOST_CAMPAIGNS..FIRST_CAMPAIGN + (attempt + 1) * MOST_CAMPAIGNS
}

fn parameters_of(simulator: &Simulator) -> Result<Vec<TunedParameter>, Error> {
    let model = simulator.model();
    if model.goals.iter().all(|goal| goal.between.is_none() && goal.measure != Measure::Always) {
        let help = "add a `[[goal]]` with `between` and `tune`, or give `--event` with `--chance` or `--median`";
        return Err(Diagnostic::error("no-goals", "there is no goal to tune for").help(help).into());
    }
    let mut named: Vec<_> = model.goals.iter().flat_map(|goal| goal.tune.iter().copied()).collect();
    named.sort_unstable();
    named.dedup();
    let parameter = |tunable: Tunable| match tunable {
        Tunable::Mtth(event) | Tunable::Weight(event, _) => TunedParameter::new(model, event, tunable.option()),
        _ => Err(Diagnostic::error("goal", format!("`{}` is neither an MTTH nor a weight", tunable.name(model)))),
    };
    named.into_iter().map(|tunable| parameter(tunable).map_err(|problem| model.error(problem))).collect()
}

fn unit_of(parameter: &TunedParameter) -> &'static str {
    parameter.unit.map_or("weight", |unit| unit.name())
}

/// Of the parameters that a goal names, the one that moves it most.
fn strongest(objective: &Objective, search: Option<&Search>, goal: usize) -> Option<usize> {
    let wanted = &objective.simulator.model().goals[goal];
    let own = (0..objective.parameters.len())
        .filter(|&parameter| wanted.tune.contains(&objective.parameters[parameter].tunable()));
    let slope = |parameter: &usize| search.map_or(0.0, |search| search.slopes[*parameter][goal].abs());
    own.rev().max_by(|a, b| slope(a).total_cmp(&slope(b))).filter(|_| wanted.between.is_some())
}

impl Adjustment {
    /// The name by which `--set` knows it.
    pub fn name(&self) -> String {
        let option = self.option.map(|option| format!(".{option}")).unwrap_or_default();
        format!("{}{option}.{}", self.event, self.unit)
    }

    fn new(parameter: &TunedParameter, to: f64, odds: &[Odds; 2], simulator: &Simulator) -> Self {
        let model = simulator.model();
        let [chance_before, chance_after] = odds
            .each_ref()
            .map(|odds| if odds.partial { Estimate::UNKNOWN } else { odds.events[parameter.event.index()].chance });
        let constant = parameter.constant.map(|constant| &model.constants[constant]);
        Self {
            event: model.event(parameter.event).id.clone(),
            option: parameter.option.map(|option| option + 1),
            unit: unit_of(parameter),
            from: parameter.written,
            to,
            constant: constant.map(|constant| constant.name.clone()),
            position: model.sources.position(constant.map_or(parameter.span, |constant| constant.span)),
            chance_before,
            chance_after,
            lines: None,
            digits: rewrite::target(parameter, model),
        }
    }
}
