//! What one or two settings do: the same campaigns, played at each of their values.

mod axis;

use indexmap::IndexMap;
use serde::Serialize;

pub use axis::{Axis, AxisValue};

use super::batch::Sample;
use super::catalog::Catalog;
use super::tally::Tally;
use super::{Estimate, FirstDates, GoalOdds, Odds, OptionOdds, horizon};
use crate::model::{Assumption, Law, Model, Month, Origin, Supposed};
use crate::sim::Simulator;
use crate::source::{Diagnostic, Error, grouped};

const MAX_POINTS: usize = 1000;

/// The odds at each value of one setting, or at each pair of values of two.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Sweep {
    /// That of the first point, as are the law, the start and the end.
    pub seed: u64,
    /// How many were played at each point.
    pub campaigns: u64,
    /// It was cancelled, so the later points are missing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// How mean times to happen were read.
    pub law: Law,
    /// The first month played.
    pub start: Month,
    /// The month, or else the day, from which nothing was played. It comes early if the goals are settled by then.
    pub end: String,
    /// The one nation whose events were counted, if not all.
    pub nation: Option<String>,
    /// What the files left unsaid.
    pub assumptions: Vec<Assumption>,
    /// The tests of the game's state that were taken to come out as events need.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub supposed: Vec<Supposed>,
    /// One or two.
    pub axes: Vec<Axis>,
    /// For each value of the first axis, one for each value of the second. There is at least one.
    pub points: Vec<SweepPoint>,
    #[serde(skip)]
    #[cfg_attr(not(feature = "html"), expect(dead_code, reason = "only the web page reads it"))]
    pub(crate) origin: Origin,
}

/// The odds with one value for each axis.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SweepPoint {
    /// By the name of the axis.
    pub values: IndexMap<String, AxisValue>,
    /// In the same order at every point, as are the events.
    pub goals: Vec<GoalOdds>,
    /// In byte order of their ids.
    pub events: Vec<SweepEvent>,
}

/// The chief figures of [`EventOdds`](super::EventOdds).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SweepEvent {
    /// The name that scripts know it by.
    pub id: String,
    /// The heading of its window.
    pub title: Option<String>,
    /// That it happens at least once in a campaign.
    pub chance: Estimate,
    /// In a campaign, all nations together.
    pub firings: Estimate,
    /// `None` if it never happened.
    pub first: Option<FirstDates>,
    /// In the order written.
    pub options: Vec<OptionOdds>,
}

impl Sweep {
    /// Plays the sample at every point, each read from the scenario's files with its values for what-ifs.
    pub fn measure(model: &Model, axes: &[Axis], sample: &Sample) -> Result<Self, Error> {
        Self::measure_in_stages(model, axes, sample, |_| ())
    }

    /// The same, showing the points so far before each further one is played.
    pub(crate) fn measure_in_stages(
        model: &Model,
        axes: &[Axis],
        sample: &Sample,
        show: impl Fn(&Self),
    ) -> Result<Self, Error> {
        let mut sweep = None;
        for (index, values) in points(model, axes)?.into_iter().enumerate() {
            sweep.iter().for_each(&show);
            let (catalog, tally) = play(model, &values, sample)?;
            // A point with fewer campaigns would not be on the same dice as the others.
            if index == 0 || tally.campaigns == sample.count() {
                sweep = Some(Self::with_point(sweep, axes, values, Odds::new(catalog, tally)?));
            }
            if sample.is_cancelled() {
                break;
            }
        }
        let sweep = sweep.expect("every axis has a value");
        Ok(Self { partial: sweep.campaigns < sample.count() || sweep.points.len() < Self::size(axes), ..sweep })
    }

    /// How many points some axes have.
    pub fn size(axes: &[Axis]) -> usize {
        axes.iter().fold(1, |size, axis| size.saturating_mul(axis.values.len()))
    }

    /// Adds a point, to a new sweep if there is none yet.
    pub(super) fn with_point(sweep: Option<Self>, axes: &[Axis], values: Values, odds: Odds) -> Self {
        let mut sweep = sweep.unwrap_or_else(|| Self {
            seed: odds.seed,
            campaigns: odds.campaigns,
            partial: false,
            law: odds.law,
            start: odds.start,
            end: odds.end_text(),
            nation: odds.nation.clone(),
            assumptions: odds.assumptions.iter().filter(|it| !values.contains_key(&it.name)).cloned().collect(),
            supposed: odds.supposed.clone(),
            axes: axes.to_vec(),
            points: Vec::new(),
            origin: {
                let mut origin = odds.catalog.origin();
                origin.settings.truncate(origin.settings.len().saturating_sub(axes.len()));
                origin
            },
        });
        let events = odds.events.into_iter().map(|it| SweepEvent {
            id: it.id,
            title: it.title,
            chance: it.chance,
            firings: it.firings,
            first: it.first,
            options: it.options,
        });
        sweep.points.push(SweepPoint { values, goals: odds.goals, events: events.collect() });
        sweep
    }
}

type Values = IndexMap<String, AxisValue>;

/// The values at each point, in order.
pub(super) fn grid(axes: &[Axis]) -> Vec<Values> {
    axes.iter().fold(vec![Values::new()], |points, axis| {
        let extended = |point: &Values, value: &AxisValue| {
            point.clone().into_iter().chain([(axis.name.clone(), value.clone())]).collect()
        };
        points.iter().flat_map(|point| axis.values.iter().map(move |value| extended(point, value))).collect()
    })
}

/// Refuses axes that make no sweep.
pub(super) fn check(axes: &[Axis]) -> Result<(), Diagnostic> {
    let refuse = |problem: String, help: &str| Err(Diagnostic::error("setting", problem).help(help));
    match axes {
        [first, second] if first.name == second.name => {
            refuse(format!("`{}` is varied twice", first.name), "give all its values to one `--vary`")
        }
        [_] | [_, _] if (1..=MAX_POINTS).contains(&Sweep::size(axes)) => Ok(()),
        [_] | [_, _] => {
            refuse(format!("a sweep has at most {} points", grouped(MAX_POINTS as u64)), "give fewer values")
        }
        _ => refuse("a sweep varies one thing or two".into(), "fix the others with `--set`"),
    }
}

/// The grid, once its last point has been seen to load: a mistake there should not wait for all the others to be played.
pub(super) fn points(model: &Model, axes: &[Axis]) -> Result<Vec<Values>, Error> {
    check(axes)?;
    let points = grid(axes);
    points.last().iter().try_for_each(|values| model.with_settings(&settings(values)).map(drop))?;
    Ok(points)
}

fn settings(values: &Values) -> Vec<String> {
    values.iter().map(|(name, value)| format!("{name}={value}")).collect()
}

pub(super) fn play(model: &Model, values: &Values, sample: &Sample) -> Result<(Catalog, Tally), Error> {
    let varied = model.with_settings(&settings(values))?;
    let [rows, varied_rows] = [model, &varied].map(|it| it.events.iter().map(|event| (&event.id, event.options.len())));
    if rows.ne(varied_rows) {
        let problem = format!("with {} the scenario has other events", settings(values).join(" and "));
        return Err(Diagnostic::error("setting", problem).help("compare the two with `portent diff`").into());
    }
    let nation = sample.nation.map(|nation| varied.nation_named(model.world.text(nation))).transpose()?;
    let simulator = Simulator::new(Model { calendar: horizon::calendar(&varied), ..varied });
    let (model, sample) = (simulator.model(), Sample { nation, ..sample.clone() });
    let tally = Tally::play(&simulator, &sample).map_err(|error| model.error(error.diagnostic))?;
    let mut catalog = Catalog::new(model);
    // Here is the last place at which a goal's fault can still be shown in its file.
    for (sums, goal) in tally.goals.iter().zip(&catalog.goals) {
        sums.odds(goal, catalog.start(), catalog.seed).map_err(|problem| model.error(problem))?;
    }
    // A sweep has no findings, and a shard of it has a catalog for each point.
    (catalog.ways, catalog.outline, catalog.problems) = (None, None, Vec::new());
    catalog.events.iter_mut().for_each(|event| event.source.0.clear());
    Ok((catalog, tally))
}
