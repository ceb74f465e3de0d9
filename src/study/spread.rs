//! How each event's firings are spread over the entities.
//!
//! There is a count for every event and entity, and these must not crowd the scheduler out of the cache. So they are
//! narrow, are moved into the wide sums before they can overflow, and are updated in batches whose misses overlap.

use super::tally::{EntityTally, EventTally};
use crate::model::Model;
use crate::sim::Firing;

/// A firing is a repeat if the one before it, for the same entity, was at most this many months earlier.
pub const REPEAT_MONTHS: u32 = 24;
const BATCH: usize = 4096;

pub struct Spread<'m> {
    model: &'m Model,
    /// By event: an entity's cell is this plus its symbol, wrapping.
    rows: Vec<u32>,
    /// The cell and the month of each recent firing.
    log: Vec<(u32, i32)>,
    firings: Vec<u32>,
    /// For the first cells, which are of the events that can repeat: the time of the last firing, the campaigns, and
    /// the repeats. One more stands in for all the other cells.
    repeating: Vec<[u32; 3]>,
    /// Time runs on from one campaign to the next, with a gap between; this is when the present one began.
    epoch: u32,
    /// Since the counts were last moved.
    counted: u64,
}

impl<'m> Spread<'m> {
    pub fn new(model: &'m Model) -> Self {
        let (mut rows, mut cells, mut repeating) = (vec![0; model.events.len()], 0u32, 0);
        for once in [false, true] {
            repeating = cells;
            for (row, event) in rows.iter_mut().zip(&model.events).filter(|(_, event)| (event.limit == Some(1)) == once)
            {
                let members = &model.world.kind(event.kind).members;
                (*row, cells) = (cells.wrapping_sub(members.start), cells + members.len() as u32);
            }
        }
        let (firings, repeating) = (vec![0; cells as usize], vec![[0; 3]; repeating as usize + 1]);
        Self { model, rows, log: Vec::with_capacity(BATCH), firings, repeating, epoch: REPEAT_MONTHS + 1, counted: 0 }
    }

    #[inline(always)]
    pub fn note(&mut self, firing: &Firing) {
        if self.log.len() == BATCH {
            self.count();
        }
        self.log.push((self.rows[firing.event.index()].wrapping_add(firing.entity.0), firing.date.month.0));
    }

    #[inline(never)]
    fn count(&mut self) {
        self.counted += self.log.len() as u64;
        let (firings, repeating) = (self.firings.as_mut_slice(), self.repeating.as_mut_slice());
        self.log.iter().for_each(|&(cell, _)| firings[cell as usize] = firings[cell as usize].saturating_add(1));
        for (cell, month) in self.log.drain(..) {
            let time = self.epoch + (month - self.model.calendar.start.0) as u32;
            let [last, campaigns, repeats] = &mut repeating[(cell as usize).min(repeating.len() - 1)];
            *campaigns += u32::from(*last < self.epoch);
            *repeats = repeats.saturating_add(u32::from(time - *last <= REPEAT_MONTHS));
            *last = time;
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
            let cells = self
                .model
                .world
                .kind(event.kind)
                .members
                .clone()
                .map(|entity| (entity, row.wrapping_add(entity) as usize));
            let counts = cells.filter(|&(_, cell)| self.firings[cell] > 0).map(|(entity, cell)| {
                let firings = self.firings[cell];
                let [_, campaigns, repeats] =
                    if event.limit == Some(1) { [0, firings, 0] } else { self.repeating[cell] };
                (entity, EntityTally { campaigns: campaigns.into(), firings: firings.into(), repeats: repeats.into() })
            });
            sums.add_entities(counts);
        }
        (self.firings, self.repeating) = (vec![0; self.firings.len()], vec![[0; 3]; self.repeating.len()]);
        (self.epoch, self.counted) = (REPEAT_MONTHS + 1, 0);
    }
}
