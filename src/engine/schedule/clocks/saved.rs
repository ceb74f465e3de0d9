//! Moves the clocks of a lone campaign to and from the plain form that is saved. Due dates follow from the next roll.

use super::{ClockState, Clocks, PairId};
use crate::model::{EventId, Progress, SavedClock, Symbol};

impl Clocks<'_> {
    /// Call after `reset`, with clocks of any chunk. From now on, it remembers the hazards of what comes up.
    pub fn restore(&mut self, saved: &[SavedClock]) {
        self.came_up = Some(Vec::new());
        for &SavedClock(event, entity, times_up, left) in saved {
            let (clock, lane) = (self.network.clock_of(event), self.lane_map.index_of(entity) as u32);
            if let Some(clock) = clock.filter(|&clock| self.lane_range(clock, 0).contains(&lane)) {
                let id = self.add_row(clock).after(lane);
                self.pairs[id.pair()] = ClockState::stopped(times_up, left);
            }
        }
    }

    /// Adds the budgets as month `next` opens, and the hazards of the last roll.
    pub fn save(&self, next: u32, progress: &mut Progress) {
        for (clock, row) in (0..).zip(&self.rows).filter_map(|(clock, row)| Some((clock, (*row)?))) {
            for id in self.lane_range(clock, 0).map(|lane| row.after(lane)) {
                let (pair, (event, entity)) = (self.pairs[id.pair()], self.names(id));
                let left = pair.has_budget().then(|| pair.left(next));
                let is_used = pair.times_up() > 0 || pair.has_budget();
                progress.clocks.extend(is_used.then_some(SavedClock(event, entity, pair.times_up(), left)));
                progress.running.extend((pair.hazard() > 0).then_some((event, entity, pair.hazard())));
            }
        }
        for &(id, hazard) in self.came_up.iter().flatten().filter(|_| self.came_up_in + 1 == next) {
            let (event, entity) = self.names(id);
            progress.running.push((event, entity, hazard));
        }
    }

    /// Call just before the due pairs are claimed, which forgets their hazards.
    #[cold]
    pub(super) fn remember_hazards(&mut self) {
        let listed = self.wheel.at(self.now).items().iter().map(|&id| (id, self.pairs[id.pair()]));
        let due = listed.filter(|(_, pair)| pair.left(self.now) < pair.hazard());
        (self.came_up, self.came_up_in) = (Some(due.map(|(id, pair)| (id, pair.hazard())).collect()), self.now);
    }

    fn names(&self, id: PairId) -> (EventId, Symbol) {
        (self.network.clocks[id.clock() as usize].event, self.lane_map.locate(id.lane()).1.entity)
    }
}
