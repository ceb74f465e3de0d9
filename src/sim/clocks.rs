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
use super::shifts::{Shift, Shifts, Ticket};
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
    /// By clock: a member's pair is this plus the member, wrapping. It has none until it first runs.
    rows: Vec<Option<u32>>,
    /// For each row in turn: one past its last pair, and its clock.
    row_ends: Vec<(u32, u32)>,
    pairs: Vec<Pair>,
    /// The month of the roll in hand.
    pub now: u32,
    /// The pairs that have a new hazard.
    shifts: Shifts,
    /// Those that have yet to draw a budget.
    unfunded: List<(Ticket, Dice)>,
    /// Those that are due this season, with their months.
    near: List<(Ticket, u32)>,
    /// The pairs that are due now, with their moments.
    due: List<(Ticket, f64)>,
    calendar: Calendar<Ticket>,
}

impl<'s> Clocks<'s> {
    pub fn new(circuit: &'s Circuit, seating: Seating<'s>, end: u32) -> Self {
        let (pairs, shifts, unfunded, near, due, row_ends) = Default::default();
        let (rows, calendar) = (vec![None; circuit.clocks.len()], Calendar::new(end));
        Self {
            circuit,
            seating,
            dice: Box::new([Dice::default(); WIDTH]),
            end,
            now: 0,
            rows,
            pairs,
            shifts,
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
                while row_ends.first()?.0 <= pair as u32 {
                    row_ends = &row_ends[1..];
                }
                let (clock, row) = (row_ends[0].1, self.rows[row_ends[0].1 as usize]?);
                Some(Ticket::new(row, clock, (pair as u32).wrapping_sub(row) as u8))
            },
        );
    }

    #[inline(always)]
    pub fn is_idle(&mut self) -> bool {
        self.shifts.all.is_empty() & self.calendar.at(self.now).is_empty()
    }

    /// Starts to fetch the pairs that the calendar lists for this month.
    #[inline(always)]
    pub fn look_ahead(&mut self) {
        self.calendar.at(self.now).items().iter().for_each(|ticket| prefetch_index(&self.pairs, ticket.pair as usize));
    }

    /// The members of a campaign that have a pair of this clock.
    fn members(&self, clock: u32, campaign: usize) -> std::ops::Range<u32> {
        let (homes, entities) = (self.seating.homes, &self.circuit.clocks[clock as usize].entities);
        let (first, seat) = (homes[0].entity.0, self.seating.first_of(campaign) as u32);
        let within = |entity: u32| entity.clamp(first, first + homes.len() as u32) - first + seat;
        within(entities.start)..within(entities.end)
    }

    /// Notes members whose hazard may have changed.
    #[inline(always)]
    pub fn note(&mut self, clock: u32, members: &Mask) {
        let row = self.row(clock);
        self.shifts.note(row, clock, members);
    }

    /// Asks for the hazard of each clock and member that has been noted since the last time.
    #[inline(always)]
    pub fn set_hazards(&mut self, mut hazard: impl FnMut(u32, u8) -> u64) {
        for Shift { ticket, hazard_or_month } in self.shifts.list(&self.pairs) {
            *hazard_or_month = hazard(ticket.clock(), ticket.member());
        }
    }

    /// Gives a new hazard to members who will be given another next month, and so need no place in the calendar.
    /// Returns those that it leaves as they were: who have no `hazard`, have no budget, or are due.
    #[inline(always)]
    pub fn poll(&mut self, clock: u32, members: &Mask, hazard: impl Fn(usize) -> Option<u64>) -> Mask {
        let (row, pairs, now) = (self.row(clock), self.pairs.as_mut_slice(), self.now);
        let mut left = Mask::NONE;
        for (first, members) in members.words() {
            for member in ones(members).map(|bit| u32::from(first) + bit) {
                let pair = &mut pairs[row.wrapping_add(member) as usize];
                match hazard(member as usize) {
                    Some(hazard) if hazard < pair.left(now) => _ = pair.change_hazard(hazard, now),
                    _ => left.toggle(member as u8),
                }
            }
        }
        left
    }

    #[inline(always)]
    fn row(&mut self, clock: u32) -> u32 {
        self.rows[clock as usize].unwrap_or_else(|| self.add_row(clock))
    }

    #[inline(never)]
    fn add_row(&mut self, clock: u32) -> u32 {
        let members = self.members(clock, 0).start..self.members(clock, self.seating.campaigns - 1).end;
        let row = (self.pairs.len() as u32).wrapping_sub(members.start);
        self.pairs.resize(self.pairs.len() + members.len(), Pair::default());
        self.calendar.widen(self.pairs.len());
        self.row_ends.push((self.pairs.len() as u32, clock));
        *self.rows[clock as usize].insert(row)
    }

    /// Calls `come_up` with the clock, the member, the campaign and the slot of whatever is due.
    #[inline(always)]
    pub fn roll(&mut self, mut come_up: impl FnMut(u32, u8, usize, Slot)) {
        if !self.shifts.all.is_empty() {
            self.carry_out_shifts();
        }
        self.consult_the_calendar();
        let (pairs, clocks, seating) = (self.pairs.as_mut_slice(), self.circuit.clocks.as_slice(), self.seating);
        for &mut (ticket, moment) in self.due.drain() {
            let (clock, (campaign, Home { entity, .. })) =
                (&clocks[ticket.clock() as usize], seating.who_is(ticket.member()));
            let by_clock = Slot::event(clock::tick(moment), entity, clock.event);
            pairs[ticket.pair as usize].come_up();
            let slot = if clock.is_decision { Slot::decision(entity, clock.event) } else { by_clock };
            come_up(ticket.clock(), ticket.member(), campaign, slot);
        }
    }

    #[inline(always)]
    pub fn carry_out_shifts(&mut self) {
        self.fund();
        self.change_hazards();
        self.book();
    }

    #[inline(always)]
    fn fund(&mut self) {
        let (pairs, mut unfunded) = (self.pairs.as_mut_slice(), self.unfunded.tail(self.shifts.all.length()));
        for &Shift { ticket, hazard_or_month: hazard } in self.shifts.all.items() {
            unfunded.offer((ticket, Dice::default()), (hazard != 0) & !pairs[ticket.pair as usize].has_budget());
        }
        drop(unfunded);
        let (clocks, dice) = (self.circuit.clocks.as_slice(), &*self.dice);
        let unfunded = self.unfunded.drain();
        for (ticket, drawn) in unfunded.iter_mut() {
            *drawn = draw(clocks, dice, *ticket, pairs[ticket.pair as usize].times_up());
        }
        unfunded.iter().for_each(|&(ticket, drawn)| pairs[ticket.pair as usize].grant(clock::budget(drawn)));
    }

    #[inline(always)]
    fn change_hazards(&mut self) {
        let (pairs, now, never) = (self.pairs.as_mut_slice(), self.now, self.calendar.never);
        let bookings = self.calendar.bookings();
        for shift in self.shifts.all.items_mut() {
            bookings.fetch(shift.ticket.pair as usize);
            let (pair, hazard) = (&mut pairs[shift.ticket.pair as usize], shift.hazard_or_month);
            shift.hazard_or_month = clock::due(pair.change_hazard(hazard, now), hazard, now, never).into();
        }
    }

    #[inline(always)]
    fn book(&mut self) {
        let (shifts, now) = (self.shifts.all.drain(), self.now);
        let (mut near, mut bookings) = (self.near.tail(shifts.len()), self.calendar.bookings());
        for &mut Shift { ticket, hazard_or_month: month } in shifts {
            bookings.book(ticket.pair as usize, month as u32);
            near.offer((ticket, month as u32), is_near(month as u32, now));
        }
        drop(near);
        self.near.drain().iter().for_each(|&(ticket, month)| self.calendar.list(ticket, month, true));
    }

    /// Finds which of the pairs that were listed for this month are still due in it.
    #[inline(always)]
    fn consult_the_calendar(&mut self) {
        let (pairs, listed, now) = (self.pairs.as_mut_slice(), self.calendar.at(self.now).drain(), self.now);
        let mut due = self.due.tail(listed.len());
        for &mut ticket in listed {
            let pair = &mut pairs[ticket.pair as usize];
            due.offer((ticket, clock::moment(pair.left(now), pair.hazard())), pair.claim(now));
        }
    }

    /// Nothing is counted while the campaign runs: the budgets are drawn again, less what is left of the last.
    pub fn hazard_spent(&self, clock: u32, campaign: usize, entity: Option<Symbol>) -> u128 {
        let Some(row) = self.rows[clock as usize] else { return 0 };
        let dice = &*self.dice;
        let spent = |member: u32| {
            let ticket = Ticket::new(row, clock, member as u8);
            let pair = &self.pairs[ticket.pair as usize];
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
