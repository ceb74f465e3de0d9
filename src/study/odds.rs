//! How often, when, and with which choices each event happens.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use super::batch::Sample;
use super::catalog::{Catalog, EventInfo, Timing};
use super::findings::{self, Finding};
use super::goals::GoalOdds;
use super::grade::GradeReport;
use super::reach::{self, Reach};
use super::rows::Rows;
use super::series;
use super::stats::{Dates, Estimate, median_ranks, wilson};
use super::tally::{EventTally, Tally};
use crate::load::Baseline;
use crate::model::{Assumption, Law, Month, Role, Supposed};
use crate::sim::Simulator;
use crate::source::{Diagnostic, Error};

/// The summary of many campaigns.
#[derive(Clone, Debug, Serialize)]
pub struct Odds {
    /// The same files and seed give the same odds.
    pub seed: u64,
    /// How many were played.
    pub campaigns: u64,
    /// The run was cancelled, so these are only the first of the campaigns that were asked for.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// What the shards that it was merged from are too old to hold.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub lacks: &'static [&'static str],
    /// How mean times to happen were read.
    pub law: Law,
    /// The first month played.
    pub start: Month,
    /// The first month of which nothing was played.
    pub end: Month,
    /// The first day that was not played, if that is not the 1st of a month.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_date: Option<String>,
    /// The one nation whose events were counted, if not all.
    pub nation: Option<String>,
    /// What the files left unsaid.
    pub assumptions: Vec<Assumption>,
    /// The tests of the game's state that were taken to come out as events need.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub supposed: Vec<Supposed>,
    /// In the order in which to mend them.
    pub findings: Vec<Finding>,
    /// The causes of the findings that a baseline hides.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<String>,
    /// In byte order of their ids. Results show only those that are [`listed`](Self::listed).
    #[serde(serialize_with = "only_listed")]
    pub events: Vec<EventOdds>,
    /// The scenario's own, and the questions that it was loaded with.
    pub goals: Vec<GoalOdds>,
    /// Each campaign's answers to them, if [the sample](Sample::keeps_rows) kept those.
    #[serde(skip)]
    pub rows: Option<Rows>,
    #[serde(skip)]
    pub(crate) catalog: Catalog,
}

/// How often and when one event or decision happens. A blocked one's figures are all NaN, or absent.
#[derive(Clone, Debug, Serialize)]
pub struct EventOdds {
    /// The name that scripts know it by.
    pub id: String,
    /// The heading of its window.
    pub title: Option<String>,
    /// A nation takes it, where an event happens to it.
    pub decision: bool,
    /// What it is to its author.
    #[serde(skip)]
    pub role: Role,
    /// What it happens to, unless that is a nation; the keys of `nations` are then the ids of those. In a game that has
    /// focuses, its role instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// `None` only if it was merged from shards that are too old to tell.
    pub reach: Option<Reach>,
    /// If it needs the game: the stand-ins whose state it waits for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
    /// `None` where the front end models all that its language can say.
    #[serde(flatten)]
    pub grade: Option<GradeReport>,
    /// That it happens at least once in a campaign.
    pub chance: Estimate,
    /// In a campaign, all nations together.
    pub firings: Estimate,
    /// It happened in so few campaigns that the interval of `firings` is not to be trusted.
    pub rough: bool,
    /// `None` if it never happened.
    pub first: Option<FirstDates>,
    /// In the order written.
    pub options: Vec<OptionOdds>,
    /// The share of firings in which the option that the scenario pins was not available, if there were any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pin_unavailable: Option<Estimate>,
    /// The nations that it happened to.
    pub nations: IndexMap<Arc<str>, NationOdds, foldhash::fast::RandomState>,
    #[serde(skip)]
    first_dates: Dates,
}

/// When an event first happens, as fractional years, among the campaigns in which it does.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct FirstDates {
    /// One campaign in ten has had it by then.
    pub p10: f64,
    /// Half have had it by then.
    pub median: f64,
    /// Nine in ten have had it by then.
    pub p90: f64,
    /// The early end of the median's 95% interval.
    pub low: f64,
    /// Its late end.
    pub high: f64,
}

/// How often one of an event's options is chosen.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OptionOdds {
    /// The name that the author gave it, if any.
    pub id: Option<String>,
    /// What its button says.
    pub text: String,
    /// Of the event's firings; 0 if there were none.
    pub share: f64,
    /// The low end of the share's 95% interval.
    pub low: f64,
    /// Its high end.
    pub high: f64,
}

/// One event, for one nation. There can be very many of these, so they are kept in single precision.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct NationOdds {
    /// That it happens to the nation at least once in a campaign.
    pub chance: f32,
    /// The low end of the chance's 95% interval.
    pub low: f32,
    /// Its high end.
    pub high: f32,
    /// In an average campaign.
    pub firings: f32,
}

impl Odds {
    /// Plays a sample of campaigns on rayon's threads.
    pub fn measure(simulator: &Simulator, sample: &Sample) -> Result<Self, Error> {
        let model = simulator.model();
        series::check(model, sample)?;
        let mut tally = Tally::play(simulator, sample).map_err(|error| model.error(error.diagnostic))?;
        let rows = tally.rows.take().map(|rows| Rows::new(model, rows));
        let odds = Self::new(Catalog::new(model), tally).map_err(|problem| model.error(problem))?;
        Ok(Self { partial: odds.campaigns < sample.count(), rows, ..odds })
    }

    pub(super) fn new(catalog: Catalog, tally: Tally) -> Result<Self, Diagnostic> {
        let origin = catalog.origin();
        let goals = tally.goals.iter().zip(&catalog.goals).map(|(sums, goal)| {
            let series = series::points(sums, goal, &tally.stops, catalog.start());
            let odds = sums.odds(goal, catalog.start(), catalog.seed)?.replayed_from(&origin, catalog.seed);
            Ok::<_, Diagnostic>(GoalOdds { series, ..odds })
        });
        let reached =
            catalog.ways.as_ref().map(|ways| reach::classify(ways, &tally, |it| catalog.events[it].is_blocked()));
        let (goals, findings) =
            (goals.collect::<Result<_, _>>()?, findings::find(&catalog, &tally, reached.as_deref()));
        let names: Vec<Arc<str>> = catalog.entities.iter().map(|name| name.as_str().into()).collect();
        let Tally { campaigns, nation, events, .. } = tally;
        let events = events.into_iter().zip(&catalog.events).map(|(mut sums, event)| {
            sums.entities.retain(|(entity, _)| nation.is_none_or(|nation| nation == *entity));
            match event.is_blocked() {
                true => EventOdds::new(event, EventTally::default(), 0, &catalog, &names),
                false => EventOdds::new(event, sums, campaigns, &catalog, &names),
            }
        });
        let mut events: Vec<EventOdds> = events.collect();
        if events.iter().any(|event| event.role == Role::Internal) {
            events.iter_mut().for_each(|event| event.kind = event.kind.take().or(Some(event.role.name().into())));
        }
        for (event, reached) in events.iter_mut().zip(reached.into_iter().flatten()) {
            (event.reach, event.needs) = (Some(reached.reach), reached.needs);
        }
        Ok(Self {
            seed: catalog.seed,
            campaigns,
            partial: false,
            lacks: &[],
            law: catalog.law,
            start: catalog.start(),
            end: catalog.end(),
            end_date: catalog.end_date.clone(),
            nation: nation.map(|nation| catalog.entities[nation as usize].clone()),
            assumptions: catalog.assumptions.clone(),
            supposed: catalog.supposed.clone(),
            findings,
            accepted: Vec::new(),
            events,
            goals,
            rows: None,
            catalog,
        })
    }

    /// The events, less a front end's own.
    pub fn listed(&self) -> impl Iterator<Item = &EventOdds> {
        self.events.iter().filter(|event| event.role != Role::Internal)
    }

    /// The end as a report gives it.
    pub(crate) fn end_text(&self) -> String {
        self.end_date.clone().unwrap_or_else(|| self.end.to_string())
    }

    /// Hides the findings that a baseline has.
    pub fn accept(&mut self, baseline: &Baseline) {
        self.accepted.extend(self.findings.extract_if(.., |it| baseline.accepts(&it.cause)).map(|it| it.cause));
    }

    /// The odds of the event or decision with this id, if there is one.
    pub fn event(&self, id: &str) -> Option<&EventOdds> {
        self.events.binary_search_by(|event| event.id.as_str().cmp(id)).ok().map(|index| &self.events[index])
    }

    /// The answer to the goal with this name, if there is one.
    pub fn goal(&self, name: &str) -> Option<&GoalOdds> {
        self.goals.iter().find(|goal| goal.name == name)
    }

    /// The chance that an event has happened before each of some months, which are in order.
    pub fn chance_before(&self, event: &EventOdds, months: &[Month]) -> Vec<f64> {
        event.first_dates.before(months).into_iter().map(|count| count as f64 / self.campaigns as f64).collect()
    }
}

fn only_listed<S: serde::Serializer>(events: &[EventOdds], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(events.iter().filter(|event| event.role != Role::Internal))
}

impl EventOdds {
    fn new(event: &EventInfo, sums: EventTally, campaigns: u64, catalog: &Catalog, names: &[Arc<str>]) -> Self {
        let options = event.options.iter().zip(&sums.options).map(|(option, picks)| {
            let Estimate { value, low, high } = match sums.firings.sum {
                0 => Estimate { value: 0.0, low: 0.0, high: 1.0 },
                _ => picks.share(&sums.firings, campaigns),
            };
            OptionOdds { id: option.id.clone(), text: option.text.clone(), share: value, low, high }
        });
        let nations = sums.entities.iter().map(|(entity, counts)| {
            let Estimate { value, low, high } = wilson(counts.campaigns as f64 / campaigns as f64, campaigns as f64);
            let [chance, low, high, firings] =
                [value, low, high, counts.firings as f64 / campaigns as f64].map(|it| it as f32);
            (names[*entity as usize].clone(), NationOdds { chance, low, high, firings })
        });
        Self {
            id: event.id.clone(),
            title: event.title.clone(),
            decision: event.timing == Timing::Decision,
            role: event.role,
            kind: event.noun.clone(),
            reach: None,
            needs: Vec::new(),
            grade: event.grade.clone(),
            chance: sums.firings.chance(campaigns),
            firings: if campaigns == 0 { Estimate::UNKNOWN } else { sums.firings.mean(campaigns) },
            rough: sums.firings.is_rough(),
            first: FirstDates::new(&sums, catalog),
            options: options.collect(),
            pin_unavailable: (sums.overruled.part.sum > 0).then(|| sums.overruled.share(&sums.firings, campaigns)),
            nations: nations.collect(),
            first_dates: sums.first,
        }
    }

    /// Whether it depends on a word that portent does not know, and so has no figures.
    pub fn is_blocked(&self) -> bool {
        self.grade.as_ref().is_some_and(GradeReport::is_blocked)
    }
}

impl FirstDates {
    fn new(sums: &EventTally, catalog: &Catalog) -> Option<Self> {
        let count = sums.firings.non_zero;
        let [median, low, high] = median_ranks(count).map(|rank| sums.first.at_rank(rank));
        Some(Self {
            p10: sums.first.at_rank(count.div_ceil(10))?[1],
            median: median?[1],
            p90: sums.first.at_rank(count - count / 10)?[1],
            low: low.map_or(catalog.start().years(), |[earliest, ..]| earliest),
            high: high.map_or(catalog.end().years(), |[.., latest]| latest),
        })
    }
}
