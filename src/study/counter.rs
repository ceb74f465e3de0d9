//! Counts what happens in a campaign, and adds it to the sums of its thread.

use std::mem::take;

use prefetch_index::prefetch_index;
use smallvec::{SmallVec, smallvec};

use super::audience::Audience;
use super::batch::Sample;
use super::goals::GoalWatch;
use super::spread::{AHEAD, Row, Spread};
use super::stats::Dates;
use super::tally::Tally;
use crate::model::{Date, Event, EventId, KindId, Model, Symbol};
use crate::sim::{Ending, Firing, Lapse, Observer, View};

/// Counting a firing as it happens would wait for one cache miss after another. In a batch, they overlap.
const BATCH: usize = 1 << 11;

/// A firing that has yet to be counted.
#[derive(Clone, Copy)]
struct Note {
    event: EventId,
    entity: Symbol,
    date: Date,
    sender: Option<EventId>,
    is_of_the_audience: bool,
}

/// What counting a firing touches of its event, in one line of the cache.
#[repr(align(64))]
struct Tab {
    /// In this campaign, as are the picks of each option.
    firings: u64,
    picks: SmallVec<[u64; 4]>,
    /// Once it has fired. In a large mod most events never do.
    row: Option<Row>,
    /// The latest of its senders.
    sender: Option<EventId>,
}

/// What is seldom counted of an event.
#[derive(Clone, Default)]
struct Extras {
    /// In this campaign: the firings whose pinned option was not available.
    overruled: u64,
    /// Over all the counter's campaigns, as are the events that have fired it.
    lapses: u64,
    senders: Vec<u32>,
}

pub struct Counter<'m> {
    model: &'m Model,
    audience: Audience<'m>,
    /// By event.
    tabs: Vec<Tab>,
    extras: Vec<Extras>,
    /// The events that have fired in this campaign, and when each first did.
    pub fired: Vec<(EventId, Date)>,
    notes: Vec<Note>,
    /// The options that have been taken, and have yet to be counted.
    picks: Vec<(EventId, u32)>,
    spread: Spread<'m>,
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
            for (sums, Extras { lapses, senders, .. }) in self.tally.events.iter_mut().zip(counter.extras) {
                sums.lapses += lapses;
                sums.add_senders(&senders);
            }
        }
        self.tally
    }
}

impl<'m> Counter<'m> {
    pub fn new(model: &'m Model, nation: Option<Symbol>) -> Self {
        let tab = |event: &Event| Tab { firings: 0, picks: smallvec![0; event.options.len()], row: None, sender: None };
        Self {
            model,
            audience: Audience::new(model, nation),
            tabs: model.events.iter().map(tab).collect(),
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
        let tabs = self.tabs.as_mut_slice();
        for (place, &Note { event, entity, date, sender, is_of_the_audience }) in self.notes.iter().enumerate() {
            self.notes.get(place + AHEAD).inspect(|later| prefetch_index(&*tabs, later.event.index()));
            let tab = &mut tabs[event.index()];
            let row = *tab.row.get_or_insert_with(|| self.spread.add_row(event));
            self.spread.note(row, entity, date.month);
            if (tab.firings == 0) & is_of_the_audience {
                self.fired.push((event, date));
            }
            tab.firings += u64::from(is_of_the_audience);
            if let Some(new) = sender.filter(|_| sender != tab.sender) {
                let senders = &mut self.extras[event.index()].senders;
                senders.extend(Some(new.0).filter(|new| !senders.contains(new)));
                tab.sender = sender;
            }
        }
        self.notes.clear();
        self.picks.drain(..).for_each(|(event, option)| tabs[event.index()].picks[option as usize] += 1);
        self.spread.count_if_full();
    }

    /// How often an event fired in this campaign, and how often it took each option.
    pub fn counts(&self, event: EventId) -> (u64, &[u64]) {
        (self.tabs[event.index()].firings, &self.tabs[event.index()].picks)
    }

    /// Adds this campaign to the sums.
    pub fn settle(&mut self, Ledger { tally, silent }: &mut Ledger, ending: &Ending) {
        self.spread.end_campaign(&mut tally.events);
        tally.campaigns += 1;
        let room = Dates::room(tally.events.len());
        for (event, date) in self.fired.drain(..) {
            let sums = &mut tally.events[event.index()];
            let Tab { firings, picks, .. } = &mut self.tabs[event.index()];
            let firings = take(firings);
            sums.firings.add(firings);
            sums.first.add(date, room);
            sums.overruled.add(take(&mut self.extras[event.index()].overruled), firings);
            sums.options.iter_mut().zip(picks).for_each(|(option, picks)| option.add(take(picks), firings));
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
        self.extras[lapse.event.index()].lapses += u64::from(self.audience.includes(lapse.entity));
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
            self.picks.push((firing.event, option));
            if overruled {
                self.extras[firing.event.index()].overruled += 1;
            }
        }
    }

    #[inline(always)]
    fn month_ended(&mut self, view: &mut View) {
        self.goals.month_ended(view);
    }
}
