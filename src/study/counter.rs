//! Counts what happens in one thread's campaigns.

use super::batch::{Both, Sample};
use super::goals::GoalWatch;
use super::tally::{EntityTally, Tally};
use crate::model::{Date, EventId, Model, Symbol};
use crate::sim::{Campaign, Firing, Lapse, Observer, RunError, View};

/// A firing is a repeat if the one before it, for the same entity, was at most this many months earlier.
pub const REPEAT_MONTHS: u64 = 24;
/// The log of firings is worked off when it is this long.
const LOG_LENGTH: usize = 4096;

const FIRINGS: usize = 0;
const OVERRULED: usize = 1;
const OPTIONS: usize = 2;

/// Where one event's numbers are.
#[derive(Clone, Copy)]
struct Row {
    counts: u32,
    /// An entity's cell is this plus its symbol, wrapping.
    cells: u32,
}

pub struct Counter<'m> {
    model: &'m Model,
    seed: u64,
    nation: Option<Symbol>,
    /// By event.
    rows: Vec<Row>,
    /// This campaign's, for each event in turn: its firings, its overruled pins, and the picks of each option.
    counts: Vec<u64>,
    /// The events that have fired in this campaign, and when each first did.
    pub fired: Vec<(EventId, Date)>,
    /// The cell and the month of each recent firing. The cells are too many for the cache, so they are updated in one
    /// loop whose misses overlap.
    log: Vec<(u32, i32)>,
    /// For each event and entity: the time of its last firing, then its campaigns, firings and repeats.
    cells: Vec<[u64; 4]>,
    /// Time runs on from one campaign to the next, with a gap between; this is when the present one began.
    epoch: u64,
    /// The events with a clock that this thread has not yet seen fire.
    silent: Vec<EventId>,
    pub goals: GoalWatch<'m>,
    tally: Tally,
}

impl<'m> Counter<'m> {
    pub fn new(model: &'m Model, sample: &Sample) -> Self {
        let (mut rows, mut counts, mut cells) = (Vec::new(), 0, 0u32);
        for event in &model.events {
            let members = &model.world.kind(event.kind).members;
            rows.push(Row { counts, cells: cells.wrapping_sub(members.start) });
            (counts, cells) = (counts + (OPTIONS + event.options.len()) as u32, cells + members.len() as u32);
        }
        let has_a_clock = |event: &EventId| model.event(*event).mtth().is_some() || model.event(*event).is_decision();
        Self {
            model,
            seed: model.seed,
            nation: sample.nation,
            rows,
            counts: vec![0; counts as usize],
            fired: Vec::new(),
            log: Vec::with_capacity(LOG_LENGTH),
            cells: vec![[0; 4]; cells as usize],
            epoch: REPEAT_MONTHS + 1,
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
        self.goals.empty_into(&mut self.tally.goals, number, &mut end);
        Ok(())
    }

    /// How often an event fired in this campaign, and how often it took each option.
    pub fn counts(&self, event: EventId) -> (u64, &[u64]) {
        let counts = &self.counts[self.rows[event.index()].counts as usize..];
        (counts[FIRINGS], &counts[OPTIONS..][..self.model.event(event).options.len()])
    }

    /// Adds this campaign to the sums.
    pub fn settle(&mut self, campaign: &Campaign) {
        self.work_off_the_log();
        self.epoch += u64::from(self.model.calendar.months) + REPEAT_MONTHS;
        self.tally.campaigns += 1;
        for (event, date) in self.fired.drain(..) {
            let sums = &mut self.tally.events[event.index()];
            let counts = &mut self.counts[self.rows[event.index()].counts as usize..][..OPTIONS + sums.options.len()];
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
            sums.spent = if sums.firings.sum == 0 { sums.spent + campaign.hazard_spent(event, self.nation) } else { 0 };
            sums.firings.sum == 0
        });
    }

    #[inline(never)]
    fn work_off_the_log(&mut self) {
        for (cell, month) in self.log.drain(..) {
            let time = self.epoch + (month - self.model.calendar.start.0) as u64;
            let [last, campaigns, firings, repeats] = &mut self.cells[cell as usize];
            *campaigns += u64::from(*last < self.epoch);
            *repeats += u64::from(time - *last <= REPEAT_MONTHS);
            (*last, *firings) = (time, *firings + 1);
        }
    }

    pub fn finish(mut self) -> Tally {
        for ((event, row), sums) in self.model.events.iter().zip(&self.rows).zip(&mut self.tally.events) {
            let members = self.model.world.kind(event.kind).members.clone();
            let cells = members.map(|entity| (entity, self.cells[row.cells.wrapping_add(entity) as usize]));
            let used = cells.filter(|(_, [.., firings, _])| *firings > 0);
            sums.entities = used
                .map(|(entity, [_, campaigns, firings, repeats])| (entity, EntityTally { campaigns, firings, repeats }))
                .collect();
            sums.senders.sort_unstable();
        }
        self.tally
    }

    #[inline(always)]
    fn is_counted(&self, entity: Symbol) -> bool {
        self.nation.is_none_or(|nation| nation == entity)
    }
}

impl Observer for Counter<'_> {
    #[inline(always)]
    fn lapsed(&mut self, lapse: &Lapse, _: &mut View) {
        self.tally.events[lapse.event.index()].lapses += u64::from(self.is_counted(lapse.entity));
    }

    #[inline(always)]
    fn fired(&mut self, firing: &Firing) {
        let row = self.rows[firing.event.index()];
        if self.log.len() == LOG_LENGTH {
            self.work_off_the_log();
        }
        self.log.push((row.cells.wrapping_add(firing.entity.0), firing.date.month.0));
        if let Some(sender) = firing.sender
            && let senders = &mut self.tally.events[firing.event.index()].senders
            && !senders.contains(&sender.0)
        {
            senders.push(sender.0);
        }
        if self.is_counted(firing.entity) {
            let count = &mut self.counts[row.counts as usize + FIRINGS];
            if *count == 0 {
                self.fired.push((firing.event, firing.date));
            }
            *count += 1;
        }
    }

    #[inline(always)]
    fn chose(&mut self, firing: &Firing, option: u32, overruled: bool) {
        if self.is_counted(firing.entity) {
            let start = self.rows[firing.event.index()].counts as usize;
            self.counts[start + OPTIONS + option as usize] += 1;
            if overruled {
                self.counts[start + OVERRULED] += 1;
            }
        }
    }

    #[inline(always)]
    fn month_ended(&mut self, view: &mut View) {
        self.goals.month_ended(view);
    }
}
