//! The clocks of a panel, one for each member and event, and the calendar that says when to look at them.
//!
//! Each stage of the roll is a loop with no branch on its common path, in which the cache misses overlap.

use fearless_simd::Simd;
use prefetch_index::prefetch_index;

use super::agenda::Slot;
use super::calendar::{Calendar, is_near};
use super::clock::{self, Pair};
use super::list::List;
use super::mask::{Mask, WIDTH, ones};
use super::seating::Seating;
use super::shifts::Ticket;
use super::table::Table;
use crate::bytecode::{Circuit, Clock, Dice, Home, Purpose};
use crate::model::Symbol;

pub struct Clocks<'s> {
    circuit: &'s Circuit,
    seating: Seating<'s>,
    /// By member.
    dice: Box<[Dice; WIDTH]>,
    /// The first month that is not played.
    end: u32,
    /// By clock: the ticket of its first member. It has no pairs until it first runs.
    rows: Vec<Option<Ticket>>,
    /// For each row in turn: one past its last pair, and the ticket of its first member.
    row_ends: Vec<(usize, Ticket)>,
    pairs: Vec<Pair>,
    /// The month of the roll in hand.
    pub now: u32,
    /// The pairs that have a new hazard, and have yet to draw a budget.
    unfunded: List<Ticket>,
    /// For those in turn. Each step of a draw is a loop of its own, as one long one would keep few in flight.
    draws: Vec<Dice>,
    budgets: Vec<u64>,
    /// The pairs that have a new date in this season, and have yet to be listed under it.
    near: List<Ticket>,
    /// The pairs that are due now, with their moments.
    due: List<(Ticket, f64)>,
    calendar: Calendar<Ticket>,
}

impl<'s> Clocks<'s> {
    pub fn new(circuit: &'s Circuit, seating: Seating<'s>, end: u32) -> Self {
        let (pairs, draws, budgets, unfunded, near, due, row_ends) = Default::default();
        let (rows, calendar) = (vec![None; circuit.clocks.len()], Calendar::new(end));
        Self {
            circuit,
            seating,
            dice: Box::new([Dice::default(); WIDTH]),
            end,
            now: 0,
            rows,
            pairs,
            draws,
            budgets,
            unfunded,
            near,
            due,
            row_ends,
            calendar,
        }
    }

    pub fn reset(&mut self, seating: Seating<'s>, tables: &[Table]) {
        self.seating = seating;
        for (member, campaign, home) in seating.members() {
            self.dice[usize::from(member)] = tables[campaign].state.dice[home.entity.index()];
        }
        self.rows.fill(None);
        self.row_ends.clear();
        self.pairs.clear();
        self.calendar.clear();
    }

    #[inline(always)]
    pub fn turn_to<S: Simd>(&mut self, simd: S, now: u32) {
        self.now = now;
        let mut row_ends = self.row_ends.as_slice();
        self.calendar.turn_to(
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
        self.unfunded.is_empty() & self.near.is_empty() & self.calendar.at(self.now).is_empty()
    }

    /// Starts to fetch the pairs that the calendar lists for this month.
    #[inline(always)]
    pub fn look_ahead(&mut self) {
        self.calendar.at(self.now).items().iter().for_each(|ticket| prefetch_index(&self.pairs, ticket.pair()));
    }

    /// Frees the lists that a roll works in. They are empty between rolls.
    #[cold]
    pub fn release_lists(&mut self) {
        (self.unfunded, self.draws, self.budgets, self.near, self.due) = Default::default();
    }

    /// The members of a campaign that have a pair of this clock.
    fn members(&self, clock: u32, campaign: usize) -> std::ops::Range<u32> {
        let (homes, entities) = (self.seating.homes, &self.circuit.clocks[clock as usize].entities);
        let (first, seat) = (homes[0].entity.0, self.seating.first_of(campaign) as u32);
        let within = |entity: u32| entity.clamp(first, first + homes.len() as u32) - first + seat;
        within(entities.start)..within(entities.end)
    }

    /// Starts to fetch a pair and its date.
    #[inline(always)]
    pub fn fetcher(&self) -> impl Fn(Ticket) {
        let (pairs, dates) = (self.pairs.as_slice(), self.calendar.dates());
        move |ticket| {
            prefetch_index(pairs, ticket.pair());
            prefetch_index(dates, ticket.pair());
        }
    }

    /// Gives a new hazard to members who will be given another next month, and so need no place in the calendar.
    /// Returns those that it leaves as they were: who have no `hazard`, have no budget, or are due.
    #[inline(always)]
    pub fn poll(&mut self, row: Ticket, members: &Mask, hazard: impl Fn(usize) -> Option<u64>) -> Mask {
        let (pairs, now) = (self.pairs.as_mut_slice(), self.now);
        let mut left = Mask::NONE;
        for (first, members) in members.words() {
            for member in ones(members).map(|bit| u32::from(first) + bit) {
                let pair = &mut pairs[row.after(member).pair()];
                match hazard(member as usize) {
                    Some(hazard) if hazard < pair.left(now) => _ = pair.change_hazard(hazard, now),
                    _ => left.toggle(member as u8),
                }
            }
        }
        left
    }

    /// Gives a clock its pairs, and returns the ticket of its first member.
    #[inline(never)]
    pub fn add_row(&mut self, clock: u32) -> Ticket {
        let members = self.members(clock, 0).start..self.members(clock, self.seating.campaigns - 1).end;
        let row = Ticket::new((self.pairs.len() as u32).wrapping_sub(members.start), clock);
        self.pairs.resize(self.pairs.len() + members.len(), Pair::default());
        self.calendar.widen(self.pairs.len());
        self.row_ends.push((self.pairs.len(), row));
        *self.rows[clock as usize].insert(row)
    }

    /// Calls `come_up` with the clock, the member, the campaign and the slot of whatever is due.
    #[inline(always)]
    pub fn roll(&mut self, mut come_up: impl FnMut(u32, u8, usize, Slot)) {
        self.book();
        self.consult_the_calendar();
        let (pairs, clocks, seating) = (self.pairs.as_mut_slice(), self.circuit.clocks.as_slice(), self.seating);
        for &mut (ticket, moment) in self.due.drain() {
            let (clock, (campaign, Home { entity, .. })) =
                (&clocks[ticket.clock() as usize], seating.who_is(ticket.member()));
            let by_clock = Slot::event(clock::tick(moment), entity, clock.event);
            pairs[ticket.pair()].come_up();
            let slot = if clock.is_decision { Slot::decision(entity, clock.event) } else { by_clock };
            come_up(ticket.clock(), ticket.member(), campaign, slot);
        }
    }

    /// What this leaves undone is left to [`book`](Self::book).
    #[inline(always)]
    pub fn change_hazards(&mut self, shifts: impl ExactSizeIterator<Item = (Ticket, u64)>) {
        let (pairs, now, never) = (self.pairs.as_mut_slice(), self.now, self.calendar.never);
        let (mut unfunded, mut near) = (self.unfunded.tail(shifts.len()), self.near.tail(shifts.len()));
        let mut bookings = self.calendar.bookings().up_to(pairs.len());
        for (ticket, hazard) in shifts {
            let pair = &mut pairs[ticket.pair()];
            let has_budget = pair.has_budget();
            unfunded.offer(ticket, (hazard != 0) & !has_budget);
            let month = clock::due(pair.change_hazard(hazard, now), hazard, now, never);
            bookings.book(ticket.pair(), month);
            near.offer(ticket, is_near(month, now) & has_budget);
        }
    }

    /// Gives a budget to each pair that lacks one, and lists those that are due this season.
    #[inline(always)]
    pub fn book(&mut self) {
        let (pairs, now, never) = (self.pairs.as_mut_slice(), self.now, self.calendar.never);
        let (clocks, dice, unfunded) = (self.circuit.clocks.as_slice(), &*self.dice, self.unfunded.drain());
        self.draws.clear();
        self.draws.extend(unfunded.iter().map(|&ticket| draw(clocks, dice, ticket, pairs[ticket.pair()].times_up())));
        self.budgets.clear();
        self.budgets.extend(self.draws.iter().map(|&drawn| clock::budget(drawn)));
        let (mut near, mut bookings) = (self.near.tail(unfunded.len()), self.calendar.bookings().up_to(pairs.len()));
        for (&ticket, &budget) in unfunded.iter().zip(&self.budgets) {
            let pair = &mut pairs[ticket.pair()];
            pair.grant(budget);
            let month = clock::due(budget, pair.hazard(), now, never);
            bookings.book(ticket.pair(), month);
            near.offer(ticket, is_near(month, now));
        }
        drop(near);
        self.near.drain().iter().for_each(|&ticket| self.calendar.list_as_booked(ticket, ticket.pair()));
    }

    /// Finds which of the pairs that were listed for this month are still due in it.
    #[inline(always)]
    fn consult_the_calendar(&mut self) {
        let (pairs, listed, now) = (self.pairs.as_mut_slice(), self.calendar.at(self.now).drain(), self.now);
        let mut due = self.due.tail(listed.len());
        for &mut ticket in listed {
            let pair = &mut pairs[ticket.pair()];
            due.offer((ticket, clock::moment(pair.left(now), pair.hazard())), pair.claim(now));
        }
    }

    /// Nothing is counted while the campaign runs: the budgets are drawn again, less what is left of the last.
    pub fn hazard_spent(&self, clock: u32, campaign: usize, entity: Option<Symbol>) -> u128 {
        let Some(row) = self.rows[clock as usize] else { return 0 };
        let dice = &*self.dice;
        let spent = |member: u32| {
            let ticket = row.after(member);
            let pair = &self.pairs[ticket.pair()];
            let draws = pair.times_up() + u32::from(pair.has_budget());
            let budget = |number: u32| u128::from(clock::budget(draw(&self.circuit.clocks, dice, ticket, number)));
            let drawn: u128 = (0..draws).map(budget).sum();
            drawn - u128::from(pair.left(self.end))
        };
        let is_counted =
            |member: &u32| entity.is_none_or(|entity| entity == self.seating.who_is(*member as u8).1.entity);
        self.members(clock, campaign).filter(is_counted).map(spent).sum()
    }
}

/// The dice of a pair's budget, after it has come up this many times. `dice` are the members' own.
#[inline(always)]
fn draw(clocks: &[Clock], dice: &[Dice; WIDTH], ticket: Ticket, times_up: u32) -> Dice {
    dice[usize::from(ticket.member())].named(clocks[ticket.clock() as usize].key).occurrence(Purpose::Budget, times_up)
}
