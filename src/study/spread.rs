//! How each event's firings are spread over the entities.
//!
//! There is a count for every event and entity, and these must not crowd the scheduler out of the cache. So they are
//! narrow, are moved into the wide sums before they can overflow, and are updated in batches whose misses overlap.

use prefetch_index::prefetch_index;

use super::tally::{EntityTally, EventTally};
use crate::model::{EventId, Model, Month, Symbol};

/// A firing is a repeat if the one before it, for the same entity, was at most this many months earlier.
pub const REPEAT_MONTHS: u32 = 24;
/// No firing is a repeat of the time zero.
const FIRST_EPOCH: u32 = REPEAT_MONTHS + 1;
const BATCH: usize = 1 << 16;
/// A loop that counts starts to fetch what it will need this many rounds later.
pub const AHEAD: usize = 24;

/// One event that can repeat, for one entity.
#[derive(Clone, Copy, Default)]
struct EntityCount {
    firings: u32,
    /// The time of the latest.
    last: u32,
    campaigns: u32,
    repeats: u32,
}

#[derive(Clone, Copy)]
pub struct SpreadRow {
    /// An entity's cell is this plus its symbol, wrapping.
    start: u32,
    is_once: bool,
}

pub struct Spread<'m> {
    model: &'m Model,
    rows: Vec<(EventId, SpreadRow)>,
    /// The cell and the month of each recent firing: of the events that can repeat, and of the others.
    logs: [Vec<(u32, i32)>; 2],
    repeating: Vec<EntityCount>,
    /// The others need only their firings.
    once: Vec<u32>,
    /// Time runs on from one campaign to the next, with a gap between; this is when the present one began.
    epoch: u32,
    /// Since the counts were last moved.
    counted: u64,
}

impl<'m> Spread<'m> {
    pub fn new(model: &'m Model) -> Self {
        let (rows, logs, repeating, once) = Default::default();
        Self { model, rows, logs, repeating, once, epoch: FIRST_EPOCH, counted: 0 }
    }

    #[inline(always)]
    pub fn note(&mut self, row: SpreadRow, entity: Symbol, month: Month) {
        self.logs[usize::from(row.is_once)].push((row.start.wrapping_add(entity.0), month.0));
    }

    pub fn count_if_full(&mut self) {
        if self.logs.iter().any(|log| log.len() >= BATCH) {
            self.count();
        }
    }

    /// Call once for an event, before its first firing is noted.
    #[cold]
    pub fn add_row(&mut self, id: EventId) -> SpreadRow {
        let event = self.model.event(id);
        let (members, is_once) =
            (&self.model.world.kind(event.kind).members, event.limit == Some(1) && event.when_fired.limits);
        let first = if is_once { self.once.len() } else { self.repeating.len() };
        match is_once {
            true => self.once.resize(first + members.len(), 0),
            false => self.repeating.resize(first + members.len(), EntityCount::default()),
        }
        self.rows.push_mut((id, SpreadRow { start: (first as u32).wrapping_sub(members.start), is_once })).1
    }

    #[inline(never)]
    fn count(&mut self) {
        let [repeated, once] = &mut self.logs;
        self.counted += (repeated.len() + once.len()) as u64;
        let (firings, cells, start) =
            (self.once.as_mut_slice(), self.repeating.as_mut_slice(), self.model.calendar.start);
        once.drain(..).for_each(|(cell, _)| firings[cell as usize] = firings[cell as usize].saturating_add(1));
        for (place, &(cell, month)) in repeated.iter().enumerate() {
            repeated.get(place + AHEAD).inspect(|later| prefetch_index(&*cells, later.0 as usize));
            let (cell, time) = (&mut cells[cell as usize], self.epoch + (month - start.0) as u32);
            cell.firings = cell.firings.saturating_add(1);
            cell.campaigns += u32::from(cell.last < self.epoch);
            cell.repeats = cell.repeats.saturating_add(u32::from(time - cell.last <= REPEAT_MONTHS));
            cell.last = time;
        }
        repeated.clear();
    }

    pub fn end_campaign(&mut self, sums: &mut [EventTally]) {
        self.count();
        self.epoch += self.model.calendar.months + REPEAT_MONTHS;
        if self.counted.max(self.epoch.into()) > 1 << 26 {
            self.empty_into(sums);
        }
    }

    pub fn empty_into(&mut self, sums: &mut [EventTally]) {
        for &(id, row) in &self.rows {
            let (event, sums) = (self.model.event(id), &mut sums[id.index()]);
            let counts = self.model.world.kind(event.kind).members.clone().map(|entity| {
                let cell = row.start.wrapping_add(entity) as usize;
                let EntityCount { firings, campaigns, repeats, .. } = match row.is_once {
                    true => {
                        EntityCount { firings: self.once[cell], campaigns: self.once[cell], ..EntityCount::default() }
                    }
                    false => self.repeating[cell],
                };
                (entity, EntityTally { campaigns: campaigns.into(), firings: firings.into(), repeats: repeats.into() })
            });
            sums.add_entities(counts.filter(|count| count.1.firings > 0));
        }
        self.once.fill(0);
        self.repeating.fill(EntityCount::default());
        (self.epoch, self.counted) = (FIRST_EPOCH, 0);
    }
}
