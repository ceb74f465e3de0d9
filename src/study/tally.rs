//! The raw sums over some campaigns.

use serde::{Deserialize, Serialize};

use super::batch::Sample;
use super::counter::{Counter, ThreadTally};
use super::goals::GoalTally;
use super::series;
use super::stats::{Counts, Dates, Shares};
use crate::model::Model;
use crate::sim::{Ending, RunError, Simulator};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tally {
    pub campaigns: u64,
    /// The one entity that was counted, if not all.
    pub nation: Option<u32>,
    pub events: Vec<EventTally>,
    pub goals: Vec<GoalTally>,
    /// The months after which the goals' series have a point, the end included.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stops: Vec<u32>,
    /// If they are kept: each campaign's number and answers, in any order.
    #[serde(skip)]
    pub rows: Option<Vec<(u64, Vec<Option<f64>>)>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct EventTally {
    pub firings: Counts,
    pub first: Dates,
    pub options: Vec<Shares>,
    /// Firings in which the pinned option was not available.
    pub overruled: Shares,
    pub lapses: u64,
    /// The hazard spent, in [`HAZARD_UNIT`](crate::sim::HAZARD_UNIT)s. It is complete only if there were no firings.
    pub spent: u128,
    /// The events that have fired it.
    pub senders: Vec<u32>,
    /// Sorted by entity. All of them are here, even if only one is counted in the rest.
    pub entities: Vec<(u32, EntityTally)>,
}

/// One event, for one entity.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct EntityTally {
    /// In which it fired.
    pub campaigns: u64,
    pub firings: u64,
    /// Firings that came soon after the one before.
    pub repeats: u64,
}

impl EntityTally {
    fn merge(&mut self, other: &Self) {
        self.campaigns += other.campaigns;
        self.firings += other.firings;
        self.repeats += other.repeats;
    }
}

impl EventTally {
    pub fn of_entity(&self, entity: u32) -> EntityTally {
        self.entities
            .binary_search_by_key(&entity, |it| it.0)
            .map_or_else(|_| EntityTally::default(), |at| self.entities[at].1)
    }

    fn merge(&mut self, other: &Self, room: usize) {
        self.firings.merge(&other.firings);
        self.first.merge(&other.first, room);
        self.overruled.merge(&other.overruled);
        self.options.iter_mut().zip(&other.options).for_each(|(option, other)| option.merge(other));
        self.lapses += other.lapses;
        // A thread stops measuring this once it has seen a firing, so then the sum means nothing.
        self.spent = if self.firings.sum == 0 { self.spent + other.spent } else { 0 };
        self.add_senders(&other.senders);
        self.add_entities(other.entities.iter().copied());
    }

    pub fn add_senders(&mut self, senders: &[u32]) {
        self.senders.extend(senders);
        self.senders.sort_unstable();
        self.senders.dedup();
    }

    /// `counts` name no entity twice.
    pub fn add_entities(&mut self, counts: impl Iterator<Item = (u32, EntityTally)>) {
        let known = self.entities.len();
        for (entity, more) in counts {
            match self.entities[..known].binary_search_by_key(&entity, |it| it.0) {
                Ok(at) => self.entities[at].1.merge(&more),
                Err(_) => self.entities.push((entity, more)),
            }
        }
        self.entities.sort_unstable_by_key(|entry| entry.0);
    }
}

impl Tally {
    pub fn new(model: &Model, sample: &Sample) -> Self {
        let blank = |options: usize| EventTally { options: vec![Shares::default(); options], ..EventTally::default() };
        Self {
            campaigns: 0,
            nation: sample.nation.map(|nation| nation.0),
            events: model.events.iter().map(|event| blank(event.options.len())).collect(),
            goals: vec![GoalTally::default(); model.goals.len()],
            stops: sample
                .every
                .map(|it| [series::stops(model, it), vec![model.calendar.months]].concat())
                .unwrap_or_default(),
            rows: sample.keeps_rows.then(Vec::new),
        }
    }

    pub fn play(simulator: &Simulator, sample: &Sample) -> Result<Self, RunError> {
        let model = simulator.model();
        let settle = |thread_tally: &mut ThreadTally, counter: &mut Counter, ending: &mut Ending| {
            counter.conclude(thread_tally, ending);
            counter.settle(thread_tally, ending);
        };
        let workers = sample.watch(
            simulator,
            || ThreadTally::new(model, sample),
            || Counter::new(model, sample.nation).every(sample.every),
            settle,
        )?;
        Ok(Self::join(workers.into_iter().map(|(thread_tally, counters)| thread_tally.close(counters))))
    }

    /// There is always at least one part.
    pub fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().reduce(Self::merged).expect("a sample has at least one worker")
    }

    pub fn merged(mut self, other: Self) -> Self {
        self.campaigns += other.campaigns;
        let room = Dates::room(self.events.len());
        self.events.iter_mut().zip(&other.events).for_each(|(event, other)| event.merge(other, room));
        GoalTally::merge_all(&mut self.goals, &other.goals);
        self.rows.iter_mut().zip(other.rows).for_each(|(rows, more)| rows.extend(more));
        self
    }
}
