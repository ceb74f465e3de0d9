//! Counts what happens in a campaign, and adds it to the sums of its thread.

use smallvec::SmallVec;

use super::audience::Audience;
use super::batch::Sample;
use super::goals::GoalWatch;
use super::spread::Spread;
use super::tally::Tally;
use crate::model::{Date, EventId, KindId, Model, Symbol};
use crate::sim::{Ending, Firing, Lapse, Observer, View};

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
    /// By event, over all the campaigns that it has counted: its lapses, and the events that have fired it.
    extras: Vec<(u64, SmallVec<[u32; 4]>)>,
    pub goals: GoalWatch<'m>,
}

/// The sums of one thread, whose counters take turns to add to them.
pub struct Ledger {
    tally: Tally,
    /// The events with a clock that this thread has not yet seen fire.
    silent: Vec<EventId>,
}

impl Ledger {
    pub fn new(model: &Model, sample: &Sample) -> Self {
        let has_a_clock = |event: &EventId| model.event(*event).mtth().is_some() || model.event(*event).is_decision();
        let silent = (0..model.events.len()).map(EventId::new).filter(has_a_clock).collect();
        Self { tally: Tally::new(model, sample), silent }
    }

    /// Adds what the thread's counters have kept to themselves.
    pub fn close<'m>(mut self, counters: impl IntoIterator<Item = Counter<'m>>) -> Tally {
        for mut counter in counters {
            counter.spread.empty_into(&mut self.tally.events);
            for (sums, (lapses, senders)) in self.tally.events.iter_mut().zip(counter.extras) {
                sums.lapses += lapses;
                sums.add_senders(&senders);
            }
        }
        self.tally
    }
}

impl<'m> Counter<'m> {
    pub fn new(model: &'m Model, nation: Option<Symbol>) -> Self {
        let (mut starts, mut counts) = (Vec::new(), 0);
        for event in &model.events {
            starts.push(counts);
            counts += (OPTIONS + event.options.len()) as u32;
        }
        Self {
            model,
            audience: Audience::new(model, nation),
            starts,
            counts: vec![0; counts as usize],
            fired: Vec::new(),
            notes: Vec::new(),
            picks: Vec::new(),
            spread: Spread::new(model),
            extras: vec![Default::default(); model.events.len()],
            goals: GoalWatch::new(model),
        }
    }

    /// Finishes the count of a campaign. It can be read until [`settle`](Self::settle) is called, which it must be.
    pub fn conclude(&mut self, ledger: &mut Ledger, ending: &mut Ending) {
        self.count();
        self.goals.empty_into(&mut ledger.tally.goals, ending);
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
            let senders = &mut self.extras[event.index()].1;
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
    pub fn settle(&mut self, Ledger { tally, silent }: &mut Ledger, ending: &Ending) {
        self.spread.end_campaign(&mut tally.events);
        tally.campaigns += 1;
        for (event, date) in self.fired.drain(..) {
            let sums = &mut tally.events[event.index()];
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
        silent.retain(|&event| {
            let sums = &mut tally.events[event.index()];
            // What a province spent cannot be split among its owners.
            let whose = tally.nation.map(Symbol).filter(|_| self.model.event(event).kind == KindId::NATION);
            sums.spent = if sums.firings.sum == 0 { sums.spent + ending.hazard_spent(event, whose) } else { 0 };
            sums.firings.sum == 0
        });
    }
}

impl Observer for Counter<'_> {
    fn watches_months(&self) -> bool {
        self.audience.can_change() || self.goals.watches_months()
    }

    #[inline(always)]
    fn rolling(&mut self, view: &mut View) {
        self.audience.refresh(view);
    }

    #[inline(always)]
    fn lapsed(&mut self, lapse: &Lapse, _: &mut View) {
        self.extras[lapse.event.index()].0 += u64::from(self.audience.includes(lapse.entity));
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
