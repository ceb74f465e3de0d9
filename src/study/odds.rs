//! How often, when, and with which choices each event happens.

use serde::Serialize;

use super::batch::Sample;
use super::goals::GoalOdds;
use super::stats::{Estimate, median_ranks};
use super::tally::{EventTally, Tally};
use crate::model::{Assumption, Event, Law, Model, Month};
use crate::sim::Simulator;
use crate::source::Error;

/// The summary of many campaigns.
#[derive(Clone, Debug, Serialize)]
pub struct Odds {
    pub seed: u64,
    pub campaigns: u64,
    pub law: Law,
    pub start: Month,
    pub end: Month,
    /// The one nation whose events were counted, if not all.
    pub nation: Option<String>,
    pub assumptions: Vec<Assumption>,
    /// Events and decisions, in byte order of their ids.
    pub events: Vec<EventOdds>,
    pub goals: Vec<GoalOdds>,
}

#[derive(Clone, Debug, Serialize)]
pub struct EventOdds {
    pub id: String,
    pub title: Option<String>,
    pub decision: bool,
    /// That it happens at least once in a campaign.
    pub chance: Estimate,
    /// In a campaign, all nations together.
    pub firings: Estimate,
    /// It happened in so few campaigns that the interval of `firings` is not to be trusted.
    pub rough: bool,
    /// `None` if it never happened.
    pub first: Option<FirstDates>,
    pub options: Vec<OptionOdds>,
    /// The share of firings in which the option that the scenario pins was not available, if there were any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pin_unavailable: Option<Estimate>,
}

/// When an event first happens, as fractional years, among the campaigns in which it does.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct FirstDates {
    pub p10: f64,
    pub median: f64,
    pub p90: f64,
    /// The median's interval.
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct OptionOdds {
    pub id: Option<String>,
    pub text: String,
    /// Of the event's firings; 0 if there were none.
    pub share: f64,
    pub low: f64,
    pub high: f64,
}

impl Odds {
    /// Plays a sample of campaigns on rayon's threads.
    pub fn measure(simulator: &Simulator, sample: &Sample) -> Result<Self, Error> {
        let model = simulator.model();
        let tally = Tally::of(simulator, sample).map_err(|error| model.error(error.diagnostic))?;
        let goals = tally.goals.iter().zip(&model.goals).map(|(sums, goal)| sums.odds(goal, model));
        let events = tally.events.iter().zip(&model.events);
        Ok(Self {
            seed: model.seed,
            campaigns: tally.campaigns,
            law: model.law,
            start: model.calendar.start,
            end: model.calendar.end(),
            nation: sample.nation.map(|nation| model.world.text(nation).to_owned()),
            assumptions: model.assumptions.clone(),
            goals: goals.collect::<Result<_, _>>().map_err(|problem| model.error(problem))?,
            events: events.map(|(sums, event)| EventOdds::new(event, sums, tally.campaigns, model)).collect(),
        })
    }

    pub fn event(&self, id: &str) -> Option<&EventOdds> {
        self.events.iter().find(|event| event.id == id)
    }

    pub fn goal(&self, name: &str) -> Option<&GoalOdds> {
        self.goals.iter().find(|goal| goal.name == name)
    }
}

impl EventOdds {
    fn new(event: &Event, sums: &EventTally, campaigns: u64, model: &Model) -> Self {
        let fired = sums.firings.non_zero;
        let options = event.options.iter().zip(&sums.options).map(|(option, picks)| {
            let never = Estimate { value: 0.0, low: 0.0, high: 1.0 };
            let Estimate { value, low, high } = if fired == 0 { never } else { picks.share(&sums.firings, campaigns) };
            OptionOdds { id: option.id.clone(), text: option.text.clone(), share: value, low, high }
        });
        Self {
            id: event.id.clone(),
            title: event.title.clone(),
            decision: event.is_decision(),
            chance: sums.firings.chance(campaigns),
            firings: sums.firings.mean(campaigns),
            rough: sums.firings.is_rough(),
            first: FirstDates::new(sums, model),
            options: options.collect(),
            pin_unavailable: (sums.overruled.part.sum > 0).then(|| sums.overruled.share(&sums.firings, campaigns)),
        }
    }
}

impl FirstDates {
    fn new(sums: &EventTally, model: &Model) -> Option<Self> {
        let count = sums.firings.non_zero;
        let [median, low, high] = median_ranks(count).map(|rank| sums.first.at_rank(rank));
        Some(Self {
            p10: sums.first.at_rank(count.div_ceil(10))?,
            median: median?,
            p90: sums.first.at_rank(count - count / 10)?,
            low: low.unwrap_or(model.calendar.start.years()),
            high: high.unwrap_or(model.calendar.end().years()),
        })
    }
}
