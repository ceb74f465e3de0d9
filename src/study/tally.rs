//! Counts what happens in campaigns.

use super::batch::Sample;
use super::goals::{GoalTally, GoalWatch};
use super::stats::{Counts, Dates, Shares};
use crate::model::{Date, EventId, Model, Symbol};
use crate::sim::{Campaign, Firing, Observer, RunError, Simulator, View};

/// The raw sums over some campaigns.
#[derive(Clone, Debug)]
pub struct Tally {
    pub campaigns: u64,
    pub events: Vec<EventTally>,
    pub goals: Vec<GoalTally>,
}

#[derive(Clone, Debug, Default)]
pub struct EventTally {
    pub firings: Counts,
    pub first: Dates,
    pub options: Vec<Shares>,
    /// Firings in which the pinned option was not available.
    pub overruled: Shares,
}

impl Tally {
    fn new(model: &Model) -> Self {
        let blank = |options: usize| EventTally { options: vec![Shares::default(); options], ..EventTally::default() };
        Self {
            campaigns: 0,
            events: model.events.iter().map(|event| blank(event.options.len())).collect(),
            goals: vec![GoalTally::default(); model.goals.len()],
        }
    }

    pub fn of(simulator: &Simulator, sample: &Sample) -> Result<Self, RunError> {
        let model = simulator.model();
        let start = || (sample.campaign(simulator), Counter::new(model, sample.nation), Self::new(model));
        let play = |(campaign, counter, tally): &mut (Campaign, Counter, Self), number: u64| {
            let mut end = campaign.play(model.seed, number, counter)?;
            counter.empty_into(tally, model, number, &mut end);
            Ok(())
        };
        let tallies = sample.play(start, play)?.into_iter().map(|(.., tally)| tally);
        Ok(tallies.reduce(Self::merged).unwrap_or_else(|| Self::new(model)))
    }

    fn merged(mut self, other: Self) -> Self {
        self.campaigns += other.campaigns;
        for (event, other) in self.events.iter_mut().zip(&other.events) {
            event.firings.merge(&other.firings);
            event.first.merge(&other.first);
            event.overruled.merge(&other.overruled);
            event.options.iter_mut().zip(&other.options).for_each(|(option, other)| option.merge(other));
        }
        self.goals.iter_mut().zip(&other.goals).for_each(|(goal, other)| goal.merge(other));
        self
    }
}

/// The counts of the campaign being played.
struct Counter {
    nation: Option<Symbol>,
    /// For each event in turn: its firings, its overruled pins, and the picks of each option.
    counts: Vec<u64>,
    /// By event: where its counts begin.
    starts: Vec<u32>,
    /// The events that have fired, and when each first did.
    fired: Vec<(EventId, Date)>,
    goals: GoalWatch,
}

const OVERRULED: usize = 1;
const OPTIONS: usize = 2;

impl Counter {
    fn new(model: &Model, nation: Option<Symbol>) -> Self {
        let (mut counts, mut starts) = (Vec::new(), Vec::new());
        for event in &model.events {
            starts.push(counts.len() as u32);
            counts.resize(counts.len() + OPTIONS + event.options.len(), 0);
        }
        Self { nation, counts, starts, fired: Vec::new(), goals: GoalWatch::new(model) }
    }

    /// Where the counts of a firing's event begin, if the firing is to be counted.
    #[inline(always)]
    fn start(&self, firing: &Firing) -> Option<usize> {
        self.nation.is_none_or(|nation| nation == firing.entity).then(|| self.starts[firing.event.index()] as usize)
    }

    fn empty_into(&mut self, tally: &mut Tally, model: &Model, campaign: u64, end: &mut View) {
        tally.campaigns += 1;
        for (event, date) in self.fired.drain(..) {
            let sums = &mut tally.events[event.index()];
            let counts = &mut self.counts[self.starts[event.index()] as usize..][..OPTIONS + sums.options.len()];
            sums.firings.add(counts[0]);
            sums.first.add(date);
            sums.overruled.add(counts[OVERRULED], counts[0]);
            sums.options.iter_mut().zip(&counts[OPTIONS..]).for_each(|(option, &picks)| option.add(picks, counts[0]));
            counts.fill(0);
        }
        for (index, (goal, sums)) in model.goals.iter().zip(&mut tally.goals).enumerate() {
            if let Some(value) = self.goals.answer(model, index, end) {
                sums.add(goal.measure, value, campaign);
            }
        }
    }
}

impl Observer for Counter {
    #[inline(always)]
    fn fired(&mut self, firing: &Firing) {
        if let Some(start) = self.start(firing) {
            if self.counts[start] == 0 {
                self.fired.push((firing.event, firing.date));
            }
            self.counts[start] += 1;
        }
    }

    #[inline(always)]
    fn chose(&mut self, firing: &Firing, option: u32, overruled: bool) {
        if let Some(start) = self.start(firing) {
            self.counts[start + OPTIONS + option as usize] += 1;
            self.counts[start + OVERRULED] += u64::from(overruled);
        }
    }

    #[inline(always)]
    fn month_ended(&mut self, view: &mut View) {
        self.goals.month_ended(view);
    }
}
