//! Counts what happens in one thread's campaigns.

use super::audience::Audience;
use super::batch::{Both, Sample};
use super::goals::GoalWatch;
use super::spread::Spread;
use super::tally::Tally;
use crate::model::{Date, EventId, KindId, Model, Symbol};
use crate::sim::{Campaign, Firing, Lapse, Observer, RunError, View};

const FIRINGS: usize = 0;
const OVERRULED: usize = 1;
const OPTIONS: usize = 2;

/// Counting a firing as it happens would wait for one cache miss after another. In a batch, they overlap.
const BATCH: usize = 1 << 12;

/// A firing that has yet to be counted.
#[derive(Clone, Copy)]
struct Note {
    event: EventId,
    entity: Symbol,
    date: Date,
    sender: Option<EventId>,
    is_of_the_audience: bool,
}

pub struct Counter<'m> {
    model: &'m Model,
    seed: u64,
    nation: Option<Symbol>,
    audience: Audience<'m>,
    /// By event: where its counts begin.
    starts: Vec<u32>,
    /// This campaign's, for each event in turn: its firings, its overruled pins, and the picks of each option.
    counts: Vec<u64>,
    /// The events that have fired in this campaign, and when each first did.
    pub fired: Vec<(EventId, Date)>,
    notes: Vec<Note>,
    /// The counts that have yet to be raised by one, each by its event and its place among that event's.
    picks: Vec<(EventId, u32)>,
    spread: Spread<'m>,
    /// The events with a clock that this thread has not yet seen fire.
    silent: Vec<EventId>,
    pub goals: GoalWatch<'m>,
    tally: Tally,
}

impl<'m> Counter<'m> {
    pub fn new(model: &'m Model, sample: &Sample) -> Self {
        let (mut starts, mut counts) = (Vec::new(), 0);
        for event in &model.events {
            starts.push(counts);
            counts += (OPTIONS + event.options.len()) as u32;
        }
        let has_a_clock = |event: &EventId| model.event(*event).mtth().is_some() || model.event(*event).is_decision();
        Self {
            model,
            seed: model.seed,
            nation: sample.nation,
            audience: Audience::new(model, sample.nation),
            starts,
            counts: vec![0; counts as usize],
            fired: Vec::new(),
            notes: Vec::new(),
            picks: Vec::new(),
            spread: Spread::new(model),
            silent: (0..model.events.len()).map(EventId::new).filter(has_a_clock).collect(),
            goals: GoalWatch::new(model),
            tally: Tally::new(model, sample),
        }
    }

    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Plays a campaign. Its counts can be read until [`settle`](Self::settle) is called, which it must be.
    pub fn play(&mut self, campaign: &mut Campaign, number: u64, also: &mut impl Observer) -> Result<(), RunError> {
        let mut end = campaign.play(self.seed, number, &mut Both(self, also))?;
        self.count();
        self.goals.empty_into(&mut self.tally.goals, number, &mut end);
        Ok(())
    }

    #[inline(never)]
    fn count(&mut self) {
        let (starts, counts) = (self.starts.as_slice(), self.counts.as_mut_slice());
        self.spread.note(self.notes.iter().map(|note| (note.event, note.entity, note.date.month)));
        for note in &self.notes {
            let count = &mut counts[starts[note.event.index()] as usize + FIRINGS];
            if (*count == 0) & note.is_of_the_audience {
                self.fired.push((note.event, note.date));
            }
            *count += u64::from(note.is_of_the_audience);
        }
        for (event, place) in self.picks.drain(..) {
            counts[(starts[event.index()] + place) as usize] += 1;
        }
        for (event, sender) in self.notes.drain(..).filter_map(|note| Some((note.event, note.sender?))) {
            let senders = &mut self.tally.events[event.index()].senders;
            if !senders.contains(&sender.0) {
                senders.push(sender.0);
            }
        }
    }

    /// How often an event fired in this campaign, and how often it took each option.
    pub fn counts(&self, event: EventId) -> (u64, &[u64]) {
        let counts = &self.counts[self.starts[event.index()] as usize..];
        (counts[FIRINGS], &counts[OPTIONS..][..self.model.event(event).options.len()])
    }

    /// Adds this campaign to the sums.
    pub fn settle(&mut self, campaign: &Campaign) {
        self.spread.end_campaign(&mut self.tally.events);
        self.tally.campaigns += 1;
        for (event, date) in self.fired.drain(..) {
            let sums = &mut self.tally.events[event.index()];
            let counts = &mut self.counts[self.starts[event.index()] as usize..][..OPTIONS + sums.options.len()];
            sums.firings.add(counts[FIRINGS]);
            sums.first.add(date);
            sums.overruled.add(counts[OVERRULED], counts[FIRINGS]);
            sums.options
                .iter_mut()
                .zip(&counts[OPTIONS..])
                .for_each(|(option, &picks)| option.add(picks, counts[FIRINGS]));
            counts.fill(0);
        }
        self.silent.retain(|&event| {
            let sums = &mut self.tally.events[event.index()];
            // What a province spent cannot be split among its owners.
            let whose = self.nation.filter(|_| self.model.event(event).kind == KindId::NATION);
            sums.spent = if sums.firings.sum == 0 { sums.spent + campaign.hazard_spent(event, whose) } else { 0 };
            sums.firings.sum == 0
        });
    }

    pub fn finish(mut self) -> Tally {
        self.spread.empty_into(&mut self.tally.events);
        self.tally.events.iter_mut().for_each(|sums| sums.senders.sort_unstable());
        self.tally
    }
}

impl Observer for Counter<'_> {
    #[inline(always)]
    fn rolling(&mut self, view: &mut View) {
        self.audience.refresh(view);
    }

    #[inline(always)]
    fn lapsed(&mut self, lapse: &Lapse, _: &mut View) {
        self.tally.events[lapse.event.index()].lapses += u64::from(self.audience.includes(lapse.entity));
    }

    #[inline(always)]
    fn fired(&mut self, firing: &Firing) {
        let &Firing { event, entity, date, sender, .. } = firing;
        self.notes.push(Note { event, entity, date, sender, is_of_the_audience: self.audience.includes(entity) });
        if self.notes.len() == BATCH {
            self.count();
        }
    }

    #[inline(always)]
    fn chose(&mut self, firing: &Firing, option: u32, overruled: bool) {
        if self.audience.includes(firing.entity) {
            self.picks.push((firing.event, OPTIONS as u32 + option));
            if overruled {
                self.picks.push((firing.event, OVERRULED as u32));
            }
        }
    }

    #[inline(always)]
    fn month_ended(&mut self, view: &mut View) {
        self.goals.month_ended(view);
    }
}
