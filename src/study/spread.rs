//! How each event's firings are spread over the entities.
//!
//! There is a count for every event and entity, and these must not crowd the scheduler out of the cache. So they are
//! narrow, are moved into the wide sums before they can overflow, and are updated in batches whose misses overlap.

use super::tally::{EntityTally, EventTally};
use crate::model::{EventId, Model, Month, Symbol};

/// A firing is a repeat if the one before it, for the same entity, was at most this many months earlier.
pub const REPEAT_MONTHS: u32 = 24;
/// No firing is a repeat of the time zero.
const FIRST_EPOCH: u32 = REPEAT_MONTHS + 1;
const BATCH: usize = 1 << 16;

/// One event that can repeat, for one entity.
#[derive(Clone, Copy, Default)]
struct Cell {
    firings: u32,
    /// The time of the latest.
    last: u32,
    campaigns: u32,
    repeats: u32,
}

#[derive(Clone, Copy)]
struct Row {
    /// An entity's cell is this plus its symbol, wrapping.
    start: u32,
    is_once: bool,
}

pub struct Spread<'m> {
    model: &'m Model,
    /// By event, once it has fired. In a large mod most never do.
    rows: Vec<Option<Row>>,
    /// The cell and the month of each recent firing: of the events that can repeat, and of the others.
    logs: [Vec<(u32, i32)>; 2],
    repeating: Vec<Cell>,
    /// The others need only their firings.
    once: Vec<u32>,
    /// Time runs on from one campaign to the next, with a gap between; this is when the present one began.
    epoch: u32,
    /// Since the counts were last moved.
    counted: u64,
}

impl<'m> Spread<'m> {
    pub fn new(model: &'m Model) -> Self {
        let (logs, repeating, once) = Default::default();
        Self { model, rows: vec![None; model.events.len()], logs, repeating, once, epoch: FIRST_EPOCH, counted: 0 }
    }

    pub fn note(&mut self, firings: impl Iterator<Item = (EventId, Symbol, Month)>) {
        for (event, entity, month) in firings {
            let row = self.rows[event.index()].unwrap_or_else(|| self.add_row(event));
            self.logs[usize::from(row.is_once)].push((row.start.wrapping_add(entity.0), month.0));
        }
        if self.logs.iter().any(|log| log.len() >= BATCH) {
            self.count();
        }
    }

    #[cold]
    fn add_row(&mut self, id: EventId) -> Row {
        let event = self.model.event(id);
        let (members, is_once) =
            (&self.model.world.kind(event.kind).members, event.limit == Some(1) && event.when_fired.limits);
        let first = if is_once { self.once.len() } else { self.repeating.len() };
        match is_once {
            true => self.once.resize(first + members.len(), 0),
            false => self.repeating.resize(first + members.len(), Cell::default()),
        }
        *self.rows[id.index()].insert(Row { start: (first as u32).wrapping_sub(members.start), is_once })
    }

    #[inline(never)]
    fn count(&mut self) {
        let [repeated, once] = &mut self.logs;
        self.counted += (repeated.len() + once.len()) as u64;
        let (firings, cells, start) =
            (self.once.as_mut_slice(), self.repeating.as_mut_slice(), self.model.calendar.start);
        once.drain(..).for_each(|(cell, _)| firings[cell as usize] = firings[cell as usize].saturating_add(1));
        for (cell, month) in repeated.drain(..) {
            let (cell, time) = (&mut cells[cell as usize], self.epoch + (month - start.0) as u32);
            cell.firings = cell.firings.saturating_add(1);
            cell.campaigns += u32::from(cell.last < self.epoch);
            cell.repeats = cell.repeats.saturating_add(u32::from(time - cell.last <= REPEAT_MONTHS));
            cell.last = time;
        }
    }

    pub fn end_campaign(&mut self, sums: &mut [EventTally]) {
        self.count();
        self.epoch += self.model.calendar.months + REPEAT_MONTHS;
        if self.counted.max(self.epoch.into()) > 1 << 26 {
            self.empty_into(sums);
        }
    }

    pub fn empty_into(&mut self, sums: &mut [EventTally]) {
        for ((event, row), sums) in self.model.events.iter().zip(&self.rows).zip(sums) {
            let Some(row) = row else { continue };
            let counts = self.model.world.kind(event.kind).members.clone().map(|entity| {
                let cell = row.start.wrapping_add(entity) as usize;
                let Cell { firings, campaigns, repeats, .. } = match row.is_once {
                    true => Cell { firings: self.once[cell], campaigns: self.once[cell], ..Cell::default() },
                    false => self.repeating[cell],
                };
                (entity, EntityTally { campaigns: campaigns.into(), firings: firings.into(), repeats: repeats.into() })
            });
            sums.add_entities(counts.filter(|count| count.1.firings > 0));
        }
        self.once.fill(0);
        self.repeating.fill(Cell::default());
        (self.epoch, self.counted) = (FIRST_EPOCH, 0);
    }
}
