//! The clocks of a panel, one for each member and event, and the calendar that says when to look at them.
//!
//! A pair is *early* if its new hazard may bring it up before the calendar would look. An early pair goes into the
//! calendar, and what lands on this very month comes up. Each stage is a loop with no branch on its common path, in
//! which the cache misses overlap.

use std::hint::select_unpredictable;

use prefetch_index::prefetch_index;

use super::agenda::Slot;
use super::calendar::{Calendar, Entry, HORIZON};
use super::clock::{self, Pair};
use super::list::List;
use super::mask::WIDTH;
use super::state::State;
use crate::bytecode::{Circuit, Dice, Home, Purpose};
use crate::model::Symbol;

/// Names a pair.
#[derive(Clone, Copy, Debug, Default)]
struct Ticket {
    pair: u32,
    /// The clock, and in the lowest byte the member.
    whose: u32,
}

impl Ticket {
    #[inline(always)]
    fn new(row: u32, clock: u32, member: u8) -> Self {
        Self { pair: row.wrapping_add(member.into()), whose: clock << u8::BITS | u32::from(member) }
    }

    #[inline(always)]
    fn clock(self) -> u32 {
        self.whose >> u8::BITS
    }

    #[inline(always)]
    fn member(self) -> u8 {
        self.whose as u8
    }
}

pub struct Clocks<'s> {
    circuit: &'s Circuit,
    homes: &'s [Home],
    /// The first month that is not played.
    end: u32,
    /// By clock: a member's pair is this plus the member, wrapping. It has none until it first runs.
    rows: Vec<Option<u32>>,
    pairs: Vec<Pair>,
    /// The month of the roll in hand.
    pub now: u32,
    /// Pairs with their hazards: first those that have a new one, then the early ones, then those that are due.
    moving: List<(Ticket, u64)>,
    /// The early pairs that have yet to draw a budget.
    unfunded: List<(Ticket, Dice)>,
    /// The early pairs that are not yet due, each with the month in which to look again.
    waiting: List<(Ticket, u32)>,
    calendar: Calendar<Ticket>,
}

impl<'s> Clocks<'s> {
    pub fn new(circuit: &'s Circuit, homes: &'s [Home], end: u32) -> Self {
        let (pairs, moving, unfunded, waiting) = Default::default();
        let (rows, calendar) = (vec![None; circuit.clocks.len()], Calendar::new());
        Self { circuit, homes, end, now: 0, rows, pairs, moving, unfunded, waiting, calendar }
    }

    pub fn reset(&mut self) {
        self.rows.fill(None);
        self.pairs.clear();
        self.calendar.clear();
    }

    #[inline(always)]
    pub fn turn_to(&mut self, now: u32) {
        self.now = now;
        self.calendar.turn_to(now);
    }

    /// The first month from `now` on in which a pair may be due.
    #[inline(always)]
    pub fn next_due(&self, now: u32) -> u32 {
        self.calendar.next_busy(now)
    }

    #[inline(always)]
    pub fn is_idle(&mut self) -> bool {
        self.moving.is_empty() & self.calendar.at(self.now).is_empty()
    }

    /// Starts to fetch the pairs that the calendar lists for this month.
    #[inline(always)]
    pub fn look_ahead(&mut self) {
        self.calendar
            .at(self.now)
            .items()
            .iter()
            .for_each(|entry| prefetch_index(&self.pairs, entry.item.pair as usize));
    }

    /// The members that have a pair of this clock.
    fn members(&self, clock: u32) -> std::ops::Range<u32> {
        let (first, entities) = (self.homes[0].entity.0, &self.circuit.clocks[clock as usize].entities);
        let within = |entity: u32| entity.clamp(first, first + self.homes.len() as u32) - first;
        within(entities.start)..within(entities.end)
    }

    /// Notes a new hazard for each of these members, and starts to fetch their pairs.
    #[inline(always)]
    pub fn shift(&mut self, clock: u32, members: impl Iterator<Item = u8>, mut hazard: impl FnMut(u8) -> u64) {
        let row = self.rows[clock as usize].unwrap_or_else(|| self.add_row(clock));
        let (pairs, mut moving) = (self.pairs.as_slice(), self.moving.tail(WIDTH));
        for member in members {
            let ticket = Ticket::new(row, clock, member);
            prefetch_index(pairs, ticket.pair as usize);
            moving.offer((ticket, hazard(member)), true);
        }
    }

    #[inline(never)]
    fn add_row(&mut self, clock: u32) -> u32 {
        let members = self.members(clock);
        let row = (self.pairs.len() as u32).wrapping_sub(members.start);
        self.pairs.resize(self.pairs.len() + members.len(), Pair::new(self.end));
        *self.rows[clock as usize].insert(row)
    }

    /// Calls `come_up` with the clock, the member and the slot of whatever is due.
    #[inline(always)]
    pub fn roll(&mut self, state: &State, mut come_up: impl FnMut(u32, u8, Slot)) {
        if !self.moving.is_empty() {
            self.change_hazards();
            self.fund(state);
        }
        self.consult_the_calendar();
        self.sort_out();
        if !self.waiting.is_empty() {
            self.schedule();
        }
        let (pairs, clocks, first) =
            (self.pairs.as_mut_slice(), self.circuit.clocks.as_slice(), self.homes[0].entity.0);
        for &mut (ticket, hazard) in self.moving.drain() {
            let (pair, clock) = (&mut pairs[ticket.pair as usize], &clocks[ticket.clock() as usize]);
            let entity = Symbol(first + u32::from(ticket.member()));
            let by_clock = Slot::event(clock::tick(pair.left(self.now), hazard), entity, clock.event);
            pair.come_up(self.end);
            let slot = if clock.is_decision { Slot::decision(entity, clock.event) } else { by_clock };
            come_up(ticket.clock(), ticket.member(), slot);
        }
    }

    /// Leaves in `moving` only the early pairs.
    #[inline(always)]
    fn change_hazards(&mut self) {
        let (pairs, now) = (self.pairs.as_mut_slice(), self.now);
        let mut unfunded = self.unfunded.tail(self.moving.items().len());
        self.moving.sift(
            #[inline(always)]
            |&mut (ticket, hazard)| {
                let pair = &mut pairs[ticket.pair as usize];
                unfunded.offer((ticket, Dice::default()), (hazard != 0) & !pair.has_budget());
                pair.change_hazard(hazard, now)
            },
        );
    }

    #[inline(always)]
    fn fund(&mut self, state: &State) {
        let (pairs, unfunded) = (self.pairs.as_mut_slice(), self.unfunded.drain());
        for (ticket, dice) in unfunded.iter_mut() {
            *dice = draw(self.circuit, self.homes, *ticket, pairs[ticket.pair as usize].times_up(), state);
        }
        for &mut (ticket, dice) in unfunded {
            pairs[ticket.pair as usize].grant(clock::budget(dice));
        }
    }

    /// Adds the pairs that the calendar lists to the early ones, if they are spending.
    #[inline(always)]
    fn consult_the_calendar(&mut self) {
        let (now, end) = (self.now, self.end);
        let (pairs, listed) = (self.pairs.as_mut_slice(), self.calendar.at(now).drain());
        let mut moving = self.moving.tail(listed.len());
        for &mut Entry { item: ticket, .. } in listed {
            let pair = &mut pairs[ticket.pair as usize];
            // An entry is out of date if the pair has since been given an earlier one.
            let is_current = pair.wake_at() == now;
            pair.set_wake_at(select_unpredictable(is_current, end, pair.wake_at()));
            moving.offer((ticket, pair.hazard()), is_current & (pair.hazard() != 0));
        }
    }

    /// Leaves in `moving` only the pairs that are due now. Of two entries for one pair, the first counts.
    #[inline(always)]
    fn sort_out(&mut self) {
        let (pairs, now) = (self.pairs.as_mut_slice(), self.now);
        let mut waiting = self.waiting.tail(self.moving.items().len());
        self.moving.sift(
            #[inline(always)]
            |&mut (ticket, _)| {
                let pair = &mut pairs[ticket.pair as usize];
                let (is_due, wake_at) = (pair.left(now) < pair.hazard(), pair.wake_at());
                pair.set_wake_at(select_unpredictable(is_due, now, wake_at));
                waiting.offer((ticket, 0), !is_due);
                is_due & (wake_at != now)
            },
        );
    }

    #[inline(always)]
    fn schedule(&mut self) {
        let (pairs, now) = (self.pairs.as_mut_slice(), self.now);
        self.waiting.sift(
            #[inline(always)]
            |(ticket, month)| {
                let pair = &mut pairs[ticket.pair as usize];
                *month = now + pair.wait(now).min(HORIZON);
                let wake_at = pair.wake_at();
                pair.set_wake_at(wake_at.min(*month));
                *month < wake_at
            },
        );
        self.calendar.add(now, self.waiting.drain());
    }

    /// Nothing is counted while the campaign runs: the budgets are drawn again, less what is left of the last.
    pub fn hazard_spent(&self, clock: u32, entity: Option<Symbol>, state: &State) -> u128 {
        let Some(row) = self.rows[clock as usize] else { return 0 };
        let spent = |member: u32| {
            let ticket = Ticket::new(row, clock, member as u8);
            let pair = &self.pairs[ticket.pair as usize];
            let draws = pair.times_up() + u32::from(pair.has_budget());
            let budget = |number: u32| u128::from(clock::budget(draw(self.circuit, self.homes, ticket, number, state)));
            let drawn: u128 = (0..draws).map(budget).sum();
            drawn - u128::from(pair.left(self.end))
        };
        let is_counted = |member: &u32| entity.is_none_or(|entity| entity == self.homes[*member as usize].entity);
        self.members(clock).filter(is_counted).map(spent).sum()
    }
}

/// The dice of a pair's budget, after it has come up this many times.
#[inline(always)]
fn draw(circuit: &Circuit, homes: &[Home], ticket: Ticket, times_up: u32, state: &State) -> Dice {
    let dice = state.dice[homes[0].entity.index() + usize::from(ticket.member())];
    dice.named(circuit.clocks[ticket.clock() as usize].key).occurrence(Purpose::Budget, times_up)
}
