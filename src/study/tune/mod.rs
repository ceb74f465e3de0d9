//! Finds the mean times, weights, factors and constants that meet a scenario's goals.

mod aim;
mod curve;
mod direct;
mod objective;
mod parameters;
mod reach;
mod reading;
mod rewrite;
mod scores;
mod search;
mod shortfall;
mod solution;
mod wish;

use std::collections::BTreeSet;

use serde::Serialize;

pub use aim::Aim;
pub use curve::Curve;
pub(super) use reading::as_a_number;
pub use shortfall::{Influence, Shortfall};
pub use solution::Technique;
pub use wish::Wish;
pub(crate) use wish::{around, for_an_option};

use super::{Estimate, GoalOdds, Sample, Verdict};
use crate::model::{Assumption, Law, Measure, Model, Origin, Supposed, Tunable};
use crate::sim::Simulator;
use crate::source::{Diagnostic, Error, Position};
use objective::{Objective, unless_cancelled, with_objective};
use parameters::TunedParameter;
use solution::Solution;

const FEW_CURVES: usize = 3;

/// Where the goals of a tuning, and the numbers that may change, came from.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(tag = "request", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Request {
    /// The scenario's goals, with what they name under `tune`.
    #[default]
    Goals,
    /// The scenario's goals, with other numbers to change.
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
    /// The month, or else the day, from which nothing was played. It comes early if the goals are settled by then.
    pub end: String,
    /// How the numbers were found.
    pub technique: Technique,
    /// How many were played in all.
    pub campaigns: u64,
    /// Those of them that the search played, with any recheck that it learnt from.
    pub search_campaigns: u64,
    /// What the files left unsaid.
    pub assumptions: Vec<Assumption>,
    /// The tests of the game's state that were taken to come out as events need.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub supposed: Vec<Supposed>,
    /// It was cancelled or ran out of budget, so the changes are the best so far, and the goals are not known to be met.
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
    #[cfg_attr(not(feature = "html"), expect(dead_code, reason = "only the web page reads it"))]
    pub(crate) origin: Origin,
    #[serde(skip)]
    result: SearchResult,
}

/// Where the search left the parameters.
#[derive(Clone, Debug, Default)]
struct SearchResult {
    parameters: Vec<TunedParameter>,
    values: Vec<f64>,
    /// As in a [`Solution`].
    curves: Vec<Curve>,
}

/// A number to change.
#[derive(Clone, Debug, Serialize)]
pub struct Adjustment {
    pub(crate) name: String,
    /// The id of the event that it belongs to; empty if a constant was named.
    pub event: String,
    /// Counting from 1, if the number is an option's weight or one of its factors.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub option: Option<u32>,
    /// `months`, `days`, `years`, `weight`, `factor` or `constant`.
    pub unit: &'static str,
    /// The number as written.
    pub from: f64,
    /// What to write in its place.
    pub to: f64,
    /// The constant that it is, or that the event names for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constant: Option<String>,
    /// Where it is written.
    #[serde(flatten)]
    pub position: Position,
    /// The event's chance of happening before the end, so that a goal met by silencing it shows.
    pub chance_before: Estimate,
    /// The same chance, with all the changes.
    pub chance_after: Estimate,
    /// Its line, before and after all the changes.
    #[serde(skip)]
    pub lines: Option<[String; 2]>,
    /// What `--write` would replace, or why it cannot.
    #[serde(skip)]
    target: Result<rewrite::Target, Diagnostic>,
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

    /// Solves all the goals together. The sample only reports progress, and can cancel it or hold it to a budget.
    pub fn solve(simulator: &Simulator, sample: &Sample) -> Result<Self, Error> {
        Self::solve_for(Request::Goals, simulator, sample)
    }

    pub(crate) fn solve_for(request: Request, whole: &Simulator, sample: &Sample) -> Result<Self, Error> {
        let (tuning, campaigns) = with_objective(whole, &parameters_of(whole)?, sample, |objective| {
            let (solution, search) = Solution::find(objective, matches!(request, Request::Wishes { .. }))?;
            let shortfalls =
                unless_cancelled(shortfall::explain(objective, &solution, search.as_ref(), whole.model()))?;
            Ok::<_, Error>(Self::new(request, solution, shortfalls.unwrap_or_default(), objective))
        });
        tuning.map(|tuning| Self { campaigns, ..tuning })
    }

    fn new(request: Request, solution: Solution, shortfalls: Vec<Shortfall>, objective: &Objective) -> Self {
        let (model, partial) = (objective.simulator.model(), objective.sample.is_cancelled());
        let numbers = objective.parameters.iter().zip(&solution.values).zip(&solution.event_chances);
        let bare: Vec<Adjustment> = numbers
            .filter(|((parameter, to), _)| parameter.written != **to)
            .map(|((parameter, &to), &chances)| Adjustment::new(parameter, to, chances, model))
            .collect();
        let changes: Vec<Adjustment> = (bare.iter())
            .map(|change| Adjustment { lines: rewrite::lines(change, &bare, &model.sources), ..change.clone() })
            .collect();
        let settings: Vec<String> = changes.iter().map(|change| format!("{}={}", change.name, change.to)).collect();
        let origin = Origin { settings: [&model.origin.settings[..], &settings].concat(), ..model.origin.clone() };
        let goals: Vec<GoalOdds> = solution.goals.into_iter().map(|it| it.replayed_from(&origin, model.seed)).collect();
        Self {
            seed: model.seed,
            law: model.law,
            end: model.calendar.end_text(),
            technique: solution.technique,
            campaigns: 0,
            search_campaigns: solution.search_campaigns,
            assumptions: model.assumptions.clone(),
            supposed: model.outlook.supposed.clone(),
            request,
            partial,
            met: !partial && !goals.iter().any(|goal| goal.fails(true)),
            changes,
            before: solution.before,
            goals,
            shortfalls: if partial { Vec::new() } else { shortfalls },
            curves: Vec::new(),
            origin: model.origin.clone(),
            result: SearchResult {
                parameters: objective.parameters.to_vec(),
                values: solution.values,
                curves: solution.curves,
            },
        }
    }

    /// Whether there was any number that it could change.
    pub fn had_numbers(&self) -> bool {
        !self.result.parameters.is_empty()
    }

    /// Draws goals against the number that moves each most: every goal, or else the few that the tuning was about.
    /// After a search, that takes more campaigns.
    pub fn draw_curves(&mut self, simulator: &Simulator, sample: &Sample, every_goal: bool) -> Result<(), Error> {
        let is_of_interest = |curve: &&Curve| {
            every_goal || curve.from != curve.to || self.goals[curve.goal].verdict != Some(Verdict::Met)
        };
        let mut curves: Vec<Curve> = self.result.curves.iter().filter(is_of_interest).cloned().collect();
        curves.sort_by_key(|curve| self.before[curve.goal].verdict == Some(Verdict::Met));
        curves.truncate(if every_goal { usize::MAX } else { FEW_CURVES });
        if self.technique == Technique::Search && !curves.is_empty() {
            let SearchResult { parameters, values, .. } = &self.result;
            let (drawn, played) =
                with_objective(simulator, parameters, sample, |it| curve::play(&mut curves, values, it));
            self.campaigns += played;
            if unless_cancelled(drawn)?.is_none() {
                return Ok(());
            }
        }
        curves.sort_by_key(|curve| curve.goal);
        self.curves = curves;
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

fn parameters_of(simulator: &Simulator) -> Result<Vec<TunedParameter>, Error> {
    let model = simulator.model();
    if model.goals.iter().all(|goal| goal.between.is_none() && goal.measure != Measure::Always) {
        let help = "add a `[[goal]]` with `between` and `tune`, or give `--event` with `--chance` or `--median`";
        return Err(Diagnostic::error("no-goals", "there is no goal to tune for").help(help).into());
    }
    let named: BTreeSet<Tunable> = model.goals.iter().flat_map(|goal| goal.tune.iter().copied()).collect();
    let mut parameters: Vec<TunedParameter> = Vec::new();
    for tunable in named {
        let parameter = TunedParameter::new(simulator, tunable).map_err(|problem| model.error(problem))?;
        if let Some(other) = parameters.iter().find(|it| it.constant.is_some() && it.constant == parameter.constant) {
            let problem = format!("`{}` and `{}` are the same number", other.name(model), parameter.name(model));
            return Err(model.error(Diagnostic::error("goal", problem).at(other.span).help("name only one of them")));
        }
        parameters.push(parameter);
    }
    Ok(parameters)
}

impl Adjustment {
    /// The name by which `--set` knows it.
    pub fn name(&self) -> String {
        self.name.clone()
    }

    fn new(parameter: &TunedParameter, to: f64, [chance_before, chance_after]: [Estimate; 2], model: &Model) -> Self {
        let constant = parameter.constant.map(|constant| &model.constants[constant]);
        let event = parameter.tunable.event().map(|event| model.event(event));
        let is_written = parameter.span.start < parameter.span.end;
        let span = event.filter(|_| !is_written).map_or(parameter.span, |event| event.span);
        Self {
            name: parameter.tunable.name(model),
            event: event.map(|event| event.id.clone()).unwrap_or_default(),
            option: parameter.tunable.option().map(|option| option + 1),
            unit: parameter.unit_name(),
            from: parameter.written,
            to,
            constant: constant.map(|constant| constant.name.clone()),
            position: model.sources.position(constant.map_or(span, |constant| constant.span)),
            chance_before,
            chance_after,
            lines: None,
            target: rewrite::target(parameter, model),
        }
    }
}
