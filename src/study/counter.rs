//! Counts what happens in a campaign, and adds it to the sums of its thread.

use std::mem::take;
use std::num::NonZeroU32;

use prefetch_index::prefetch_index;
use smallvec::{SmallVec, smallvec};

use super::batch::Sample;
use super::goals::GoalWatch;
use super::nation_filter::{NationFilter, follow_owners};
use super::spread::{AHEAD, Spread, SpreadRow};
use super::stats::Dates;
use super::tally::Tally;
use crate::model::{Date, Event, EventId, KindId, Model, Symbol};
use crate::sim::{Ending, Firing, Lapse, Observer, View};

/// Counting a firing as it happens would wait for one cache miss after another. In a batch, they overlap.
const BATCH: usize = 1 << 11;

/// A firing that has yet to be counted.
#[derive(Clone, Copy)]
struct PendingFiring {
    event: EventId,
    entity: Symbol,
    date: Date,
    sender: Option<EventId>,
    passes_filter: bool,
}

/// What counting a firing touches of its event, in one line of the cache.
#[repr(align(64))]
struct HotCounts {
    /// In this campaign, as are the picks of each option.
    firings: u64,
    picks: SmallVec<[u64; 4]>,
    /// Once it has fired. In a large mod most events never do.
    row: Option<SpreadRow>,
    /// The latest of its senders.
    sender: Option<EventId>,
}

/// What is seldom counted of an event.
#[derive(Clone, Default)]
struct ColdCounts {
    /// In this campaign: the firings whose pinned option was not available.
    overruled: u64,
    /// Over all the counter's campaigns, as are the events that have fired it.
    lapses: u64,
    senders: Vec<u32>,
}

pub struct Counter<'m> {
    model: &'m Model,
    nation_filter: NationFilter<'m>,
    /// By event.
    hot: Vec<HotCounts>,
    cold: Vec<ColdCounts>,
    /// The events that have fired in this campaign, and when each first did.
    pub fired: Vec<(EventId, Date)>,
    pending: Vec<PendingFiring>,
    /// The options that have been taken, and have yet to be counted.
    picks: Vec<(EventId, u32)>,
    spread: Spread<'m>,
    pub goals: GoalWatch<'m>,
}

/// The sums of one thread, whose counters take turns to add to them.
pub struct ThreadTally {
    tally: Tally,
    /// The events with a clock that this thread has not yet seen fire.
    silent: Vec<EventId>,
}

impl ThreadTally {
    pub fn new(model: &Model, sample: &Sample) -> Self {
        let has_a_clock = |event: &EventId| model.event(*event).mtth().is_some() || model.event(*event).is_decision();
        let silent = (0..model.events.len()).map(EventId::new).filter(has_a_clock).collect();
        Self { tally: Tally::new(model, sample), silent }
    }

    /// Adds what the thread's counters have kept to themselves.
    pub fn close<'m>(mut self, counters: impl IntoIterator<Item = Counter<'m>>) -> Tally {
        for mut counter in counters {
            counter.spread.empty_into(&mut self.tally.events);
            for (sums, ColdCounts { lapses, senders, .. }) in self.tally.events.iter_mut().zip(counter.cold) {
                sums.lapses += lapses;
                sums.add_senders(&senders);
            }
        }
        self.tally
    }
}

impl<'m> Counter<'m> {
    pub fn new(model: &'m Model, nation: Option<Symbol>) -> Self {
        let counts =
            |event: &Event| HotCounts { firings: 0, picks: smallvec![0; event.options.len()], row: None, sender: None };
        Self {
            model,
            nation_filter: NationFilter::new(model, nation),
            hot: model.events.iter().map(counts).collect(),
            fired: Vec::new(),
            pending: Vec::new(),
            picks: Vec::new(),
            spread: Spread::new(model),
            cold: vec![Default::default(); model.events.len()],
            goals: GoalWatch::new(model),
        }
    }

    /// The same, with a series for each goal.
    pub fn every(self, months: Option<NonZeroU32>) -> Self {
        Self { goals: self.goals.every(months), ..self }
    }

    /// Finishes the count of a campaign. It can be read until [`settle`](Self::settle) is called, which it must be.
    pub fn conclude(&mut self, thread_tally: &mut ThreadTally, ending: &mut Ending) {
        self.count();
        self.goals.empty_into(&mut thread_tally.tally.goals, ending);
        thread_tally.tally.rows.iter_mut().for_each(|rows| rows.push((ending.number, self.goals.answers.clone())));
    }

    #[inline(never)]
    fn count(&mut self) {
        let hot = self.hot.as_mut_slice();
        for (place, &PendingFiring { event, entity, date, sender, passes_filter }) in self.pending.iter().enumerate() {
            self.pending.get(place + AHEAD).inspect(|later| prefetch_index(&*hot, later.event.index()));
            let counts = &mut hot[event.index()];
            let row = *counts.row.get_or_insert_with(|| self.spread.add_row(event));
            self.spread.note(row, entity, date.month);
            if (counts.firings == 0) & passes_filter {
                self.fired.push((event, date));
            }
            counts.firings += u64::from(passes_filter);
            if let Some(new) = sender.filter(|_| sender != counts.sender) {
                let senders = &mut self.cold[event.index()].senders;
                senders.extend(Some(new.0).filter(|new| !senders.contains(new)));
                counts.sender = sender;
            }
        }
        self.pending.clear();
        self.picks.drain(..).for_each(|(event, option)| hot[event.index()].picks[option as usize] += 1);
        self.spread.count_if_full();
    }

    /// How often an event fired in this campaign, and how often it took each option.
    pub fn counts(&self, event: EventId) -> (u64, &[u64]) {
        (self.hot[event.index()].firings, &self.hot[event.index()].picks)
    }

    /// Adds this campaign to the sums.
    pub fn settle(&mut self, ThreadTally { tally, silent }: &mut ThreadTally, ending: &Ending) {
        self.spread.end_campaign(&mut tally.events);
        tally.campaigns += 1;
        let room = Dates::room(tally.events.len());
        for (event, date) in self.fired.drain(..) {
            let sums = &mut tally.events[event.index()];
            let HotCounts { firings, picks, .. } = &mut self.hot[event.index()];
            let firings = take(firings);
            sums.firings.add(firings);
            sums.first.add(date, room);
            sums.overruled.add(take(&mut self.cold[event.index()].overruled), firings);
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
        self.nation_filter.can_change() || self.goals.watches_months()
    }

    follow_owners!();

    #[inline(always)]
    fn lapsed(&mut self, lapse: &Lapse, _: &mut View) {
        self.cold[lapse.event.index()].lapses += u64::from(self.nation_filter.includes(lapse.entity));
    }

    #[inline(always)]
    fn fired(&mut self, firing: &Firing) {
        let &Firing { event, entity, date, sender, .. } = firing;
        self.pending.push(PendingFiring {
            event,
            entity,
            date,
            sender,
            passes_filter: self.nation_filter.includes(entity),
        });
        if self.pending.len() == BATCH {
            self.count();
        }
    }

    #[inline(always)]
    fn chose(&mut self, firing: &Firing, option: u32, overruled: bool) {
        if self.nation_filter.includes(firing.entity) {
            self.picks.push((firing.event, option));
            if overruled {
                self.cold[firing.event.index()].overruled += 1;
            }
        }
    }

    #[inline(always)]
    fn month_ended(&mut self, view: &mut View) {
        self.goals.month_ended(view);
    }
}
