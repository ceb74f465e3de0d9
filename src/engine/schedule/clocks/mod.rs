//! The state of each (lane, clock) *pair* of a chunk, and the timing wheel that says when each is due.
//!
//! Each stage is a loop with no branch on its common path, so that its cache misses overlap.

mod math;
mod saved;
mod updates;

use fearless_simd::Simd;
use prefetch_index::prefetch_index;

pub use self::{math::*, updates::*};
use super::lanes::LaneMap;
use crate::engine::program::{Clock, EntityAddr, Network};
use crate::engine::state::{AgendaKey, State};
use crate::engine::util::{BranchlessVec, CHUNK, Mask, Purpose, RngKey, TimingWheel, is_near, ones};
use crate::model::Symbol;

pub struct Clocks<'s> {
    network: &'s Network,
    lane_map: LaneMap<'s>,
    /// By lane.
    rng: Box<[RngKey; CHUNK]>,
    /// The first month that is not played.
    end: u32,
    /// By clock: the id of its pair in lane 0. A clock gets its row of pairs when it first runs.
    rows: Vec<Option<PairId>>,
    /// For each row in turn: one past its last pair, and the id of its first lane.
    row_ends: Vec<(usize, PairId)>,
    pairs: Vec<ClockState>,
    /// The month being rolled.
    pub now: u32,
    /// The pairs that have a new hazard, and have yet to draw a budget.
    needs_budget: BranchlessVec<PairId>,
    /// Buffers for those. Each step of a draw is a loop of its own, so that many are in flight at once.
    draws: Vec<RngKey>,
    budgets: Vec<u64>,
    /// The pairs that have a new date in this epoch, and have yet to be put in that month's list.
    near: BranchlessVec<PairId>,
    /// The pairs that are due now, with their moments.
    due: BranchlessVec<(PairId, f64)>,
    wheel: TimingWheel<PairId>,
    /// Only for a campaign that may be saved: the pairs that last came up, with their hazards; and the month.
    came_up: Option<Vec<(PairId, u64)>>,
    came_up_in: u32,
}

impl<'s> Clocks<'s> {
    pub fn new(network: &'s Network, lane_map: LaneMap<'s>, end: u32) -> Self {
        let (pairs, draws, budgets, needs_budget, near, due, row_ends) = Default::default();
        let (rows, wheel) = (vec![None; network.clocks.len()], TimingWheel::new(end));
        Self {
            network,
            lane_map,
            rng: Box::new([RngKey::default(); CHUNK]),
            end,
            now: 0,
            rows,
            pairs,
            draws,
            budgets,
            needs_budget,
            near,
            due,
            row_ends,
            wheel,
            came_up: None,
            came_up_in: 0,
        }
    }

    pub fn reset(&mut self, lane_map: LaneMap<'s>, states: &[State]) {
        self.lane_map = lane_map;
        for (lane, campaign, addr) in lane_map.lanes() {
            self.rng[usize::from(lane)] = states[campaign].rng[addr.entity.index()];
        }
        self.rows.fill(None);
        self.row_ends.clear();
        self.pairs.clear();
        self.wheel.clear();
    }

    #[inline(always)]
    pub fn advance_to<S: Simd>(&mut self, simd: S, now: u32) {
        self.now = now;
        let mut row_ends = self.row_ends.as_slice();
        self.wheel.advance_to(
            simd,
            now,
            #[inline(always)]
            |pair| {
                while row_ends.first()?.0 <= pair {
                    row_ends = &row_ends[1..];
                }
                let first = row_ends[0].1;
                Some(first.after(pair.wrapping_sub(first.pair()) as u32))
            },
        );
    }

    #[inline(always)]
    pub fn is_idle(&mut self) -> bool {
        self.needs_budget.is_empty() & self.near.is_empty() & self.wheel.at(self.now).is_empty()
    }

    /// The first roll from `next` on in which something may come up, or that must be made for the wheel's sake.
    #[inline(always)]
    pub fn next_busy(&self, next: u32) -> u32 {
        self.wheel.next_busy(next)
    }

    /// Frees the buffers, which are empty between rolls.
    #[cold]
    pub fn release_buffers(&mut self) {
        (self.needs_budget, self.draws, self.budgets, self.near, self.due) = Default::default();
    }

    /// The lanes of a campaign that have a pair of this clock.
    fn lane_range(&self, clock: u32, campaign: usize) -> std::ops::Range<u32> {
        let (addrs, entities) = (self.lane_map.addrs, &self.network.clocks[clock as usize].entities);
        let (first, first_lane) = (addrs[0].entity.0, self.lane_map.first_lane(campaign) as u32);
        let within = |entity: u32| entity.clamp(first, first + addrs.len() as u32) - first + first_lane;
        within(entities.start)..within(entities.end)
    }

    /// Returns a function that prefetches a pair and its date.
    #[inline(always)]
    pub fn prefetcher(&self) -> impl Fn(PairId) {
        let (pairs, dates) = (self.pairs.as_slice(), self.wheel.dates());
        move |id| {
            prefetch_index(pairs, id.pair());
            prefetch_index(dates, id.pair());
        }
    }

    /// Gives a new hazard to lanes that will get another next month, and so need no due date. Returns the lanes that it
    /// leaves unchanged: those that have no `hazard`, have no budget, or are due.
    #[inline(always)]
    pub fn poll(&mut self, row: PairId, lanes: &Mask, hazard: impl Fn(usize) -> Option<u64>) -> Mask {
        let (pairs, now) = (self.pairs.as_mut_slice(), self.now);
        let mut left = Mask::NONE;
        for (first, lanes) in lanes.words() {
            for lane in ones(lanes).map(|bit| u32::from(first) + bit) {
                let pair = &mut pairs[row.after(lane).pair()];
                match hazard(lane as usize) {
                    Some(hazard) if hazard < pair.left(now) => _ = pair.change_hazard(hazard, now),
                    _ => left.toggle(lane as u8),
                }
            }
        }
        left
    }

    /// Gives a clock its pairs, unless a save already has, and returns the id of its first lane.
    #[inline(never)]
    pub fn add_row(&mut self, clock: u32) -> PairId {
        if let Some(row) = self.rows[clock as usize] {
            return row;
        }
        let lanes = self.lane_range(clock, 0).start..self.lane_range(clock, self.lane_map.campaigns - 1).end;
        let row = PairId::new((self.pairs.len() as u32).wrapping_sub(lanes.start), clock);
        self.pairs.resize(self.pairs.len() + lanes.len(), ClockState::default());
        self.wheel.resize(self.pairs.len());
        self.row_ends.push((self.pairs.len(), row));
        *self.rows[clock as usize].insert(row)
    }

    /// Calls `come_up` with the clock, the lane, the campaign and the key of whatever is due.
    #[inline(always)]
    pub fn roll(&mut self, mut come_up: impl FnMut(u32, u8, usize, AgendaKey)) {
        self.assign_budgets();
        if self.came_up.is_some() {
            self.remember_hazards();
        }
        self.find_due();
        let (pairs, clocks, lane_map) = (self.pairs.as_mut_slice(), self.network.clocks.as_slice(), self.lane_map);
        for &mut (id, moment) in self.due.drain() {
            let (clock, (campaign, EntityAddr { entity, .. })) =
                (&clocks[id.clock() as usize], lane_map.locate(id.lane()));
            let by_clock = AgendaKey::event(math::tick(moment), entity, clock.event);
            pairs[id.pair()].come_up();
            let key = if clock.is_decision { AgendaKey::decision(entity, clock.event) } else { by_clock };
            come_up(id.clock(), id.lane(), campaign, key);
        }
    }

    /// Sets new hazards and due dates. [`assign_budgets`](Self::assign_budgets) must follow.
    #[inline(always)]
    pub fn change_hazards(&mut self, updates: impl ExactSizeIterator<Item = (PairId, u64)>) {
        let (pairs, now, never) = (self.pairs.as_mut_slice(), self.now, self.wheel.never);
        let (mut needs_budget, mut near) = (self.needs_budget.tail(updates.len()), self.near.tail(updates.len()));
        let mut due_dates = self.wheel.due_dates().up_to(pairs.len());
        for (id, hazard) in updates {
            let pair = &mut pairs[id.pair()];
            let has_budget = pair.has_budget();
            needs_budget.push_if(id, (hazard != 0) & !has_budget);
            let month = math::due(pair.change_hazard(hazard, now), hazard, now, never);
            due_dates.schedule(id.pair(), month);
            near.push_if(id, is_near(month, now) & has_budget);
        }
    }

    /// Gives a budget to each pair that lacks one, and lists those that are due this epoch.
    #[inline(always)]
    pub fn assign_budgets(&mut self) {
        let (pairs, now, never) = (self.pairs.as_mut_slice(), self.now, self.wheel.never);
        let (clocks, rng, needs_budget) = (self.network.clocks.as_slice(), &*self.rng, self.needs_budget.drain());
        self.draws.clear();
        self.draws.extend(needs_budget.iter().map(|&id| draw(clocks, rng, id, pairs[id.pair()].times_up())));
        self.budgets.clear();
        self.budgets.extend(self.draws.iter().map(|&drawn| math::budget(drawn)));
        let (mut near, mut due_dates) = (self.near.tail(needs_budget.len()), self.wheel.due_dates().up_to(pairs.len()));
        for (&id, &budget) in needs_budget.iter().zip(&self.budgets) {
            let pair = &mut pairs[id.pair()];
            pair.grant(budget);
            let month = math::due(budget, pair.hazard(), now, never);
            due_dates.schedule(id.pair(), month);
            near.push_if(id, is_near(month, now));
        }
        drop(near);
        self.near.drain().iter().for_each(|&id| self.wheel.insert_as_scheduled(id, id.pair()));
    }

    /// Finds which of the pairs that were listed for this month are still due in it.
    #[inline(always)]
    fn find_due(&mut self) {
        let (pairs, listed, now) = (self.pairs.as_mut_slice(), self.wheel.at(self.now).drain(), self.now);
        let mut due = self.due.tail(listed.len());
        for &mut id in listed {
            let pair = &mut pairs[id.pair()];
            due.push_if((id, math::moment(pair.left(now), pair.hazard())), pair.claim(now));
        }
    }

    /// Nothing is counted while the campaign runs: the budgets are drawn again, less what is left of the last.
    pub fn hazard_spent(&self, clock: u32, campaign: usize, entity: Option<Symbol>) -> u128 {
        let Some(row) = self.rows[clock as usize] else { return 0 };
        let rng = &*self.rng;
        let spent = |lane: u32| {
            let id = row.after(lane);
            let pair = &self.pairs[id.pair()];
            let draws = pair.times_up() + u32::from(pair.has_budget());
            let budget = |number: u32| u128::from(math::budget(draw(&self.network.clocks, rng, id, number)));
            let drawn: u128 = (0..draws).map(budget).sum();
            drawn - u128::from(pair.left(self.end))
        };
        let is_counted = |lane: &u32| entity.is_none_or(|entity| entity == self.lane_map.locate(*lane as u8).1.entity);
        self.lane_range(clock, campaign).filter(is_counted).map(spent).sum()
    }
}

/// The key of a pair's budget, after it has come up this many times. `rng` has each lane's own key.
#[inline(always)]
fn draw(clocks: &[Clock], rng: &[RngKey; CHUNK], id: PairId, times_up: u32) -> RngKey {
    rng[usize::from(id.lane())].named(clocks[id.clock() as usize].key).occurrence(Purpose::Budget, times_up)
}
