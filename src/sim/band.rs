//! The roll, for a run of entities. Bands share nothing that they write, so they can roll in parallel.
//!
//! A month's work passes down a series of lists. Changes to the state flip bits, and so change hazards. A pair is
//! *early* if its new hazard may bring it up before the calendar would look. An early pair goes into the calendar, and
//! what lands on this very month comes up. The time goes to mispredicted branches and cache misses, so each stage is a
//! loop with no branch on its common path, in which the misses overlap.

use std::hint::select_unpredictable;

use fearless_simd::Simd;

use super::agenda::Slot;
use super::calendar::{Calendar, HORIZON};
use super::clock;
use super::fault::Fault;
use super::list::{List, warm};
use super::pacing::{Hazards, RECIPE, Recipe};
use super::pairs::{Flip, Pairs, Ticket};
use super::plan::Plan;
use super::state::State;
use super::truths::Truths;
use super::wakers::Wakers;
use crate::bytecode::{Evaluator, Frame, Home, Program, Purpose, Scratch};
use crate::model::{Date, EventId, Symbol};

pub struct Band<'s> {
    program: &'s Program,
    plan: &'s Plan,
    recipes: &'s [Recipe],
    homes: &'s [Home],
    truths: Truths<'s>,
    pairs: Pairs<'s>,
    /// The pairs that follow a recipe every month; and by pair, whether it is one of them.
    polled: (List<Ticket>, Vec<bool>),
    /// In place of polling, if the program is traced.
    wakers: Wakers,
    /// By pair, likewise: its condition failed, and nothing that the failure rests on has changed.
    is_ruled_out: Vec<bool>,
    /// The early pairs that are spending, with their hazards.
    spending: List<(Ticket, u64)>,
    /// Those of them that have yet to draw a budget.
    unfunded: List<Ticket>,
    calendar: Calendar<Ticket>,
    scratch: Scratch,
    /// What came up in the last roll.
    pub due: Vec<Slot>,
    /// The first mean time, in the order of ids, that the last roll found to be negative or not a number.
    pub fault: Option<(Slot, Fault)>,
}

impl<'s> Band<'s> {
    /// `homes` is not empty, and starts at the start of a block.
    pub fn new(program: &'s Program, plan: &'s Plan, hazards: &'s Hazards, homes: &'s [Home]) -> Self {
        let pairs = Pairs::new(plan, &hazards.table, homes, &program.start);
        let traced = if program.is_traced() { pairs.computed.len() } else { 0 };
        Self {
            program,
            plan,
            recipes: &hazards.recipes,
            homes,
            truths: Truths::new(&plan.listeners, homes, &pairs, &program.start),
            polled: (List::default(), vec![false; pairs.computed.len()]),
            wakers: Wakers::new(traced),
            is_ruled_out: vec![false; traced],
            pairs,
            spending: List::default(),
            unfunded: List::default(),
            calendar: Calendar::new(program.model.calendar.months),
            scratch: Scratch::new(program),
            due: Vec::new(),
            fault: None,
        }
    }

    pub fn reset(&mut self) {
        self.pairs.reset(self.program.model.calendar.months);
        self.truths.reset(&mut self.pairs);
        self.polled.0.drain().iter().for_each(|ticket| self.polled.1[ticket.pair as usize] = false);
        self.wakers.reset(&mut self.scratch.trace);
        self.is_ruled_out.fill(false);
        self.calendar.clear();
        self.due.clear();
        self.fault = None;
    }

    /// Returns whether the month was busy. If not, nothing is due.
    #[inline(always)]
    pub fn roll<S: Simd>(&mut self, simd: S, state: &State, now: u32) -> bool {
        let has_news = self.truths.sweep(simd, state);
        let is_busy =
            has_news | !(self.pairs.flips.is_empty() & self.polled.0.is_empty() & self.calendar.at(now).is_empty());
        if is_busy {
            self.roll_in_full(state, now);
        }
        is_busy
    }

    #[inline(never)]
    fn roll_in_full(&mut self, state: &State, now: u32) {
        self.truths.hear(state, &mut self.pairs, now);
        if self.program.is_traced() && !self.recipes.is_empty() {
            self.trace_recipes(state, now);
        } else if !(self.pairs.uncertain.is_empty() & self.polled.0.is_empty()) {
            self.follow_recipes(state, now);
        }
        if !(self.pairs.early.is_empty() & self.calendar.at(now).is_empty()) {
            self.gather(now);
            self.fund(state);
            self.schedule(now);
            self.come_up(now);
        }
    }

    #[inline(never)]
    fn follow_recipes(&mut self, state: &State, now: u32) {
        let mut uncertain = std::mem::take(&mut self.pairs.uncertain);
        let (mut polled, mut is_polled) = std::mem::take(&mut self.polled);
        for &ticket in uncertain.drain() {
            match self.recipe(ticket) {
                Some(recipe) if !recipe.poll => self.follow(recipe, ticket, state, now),
                _ => polled.offer(ticket, !std::mem::replace(&mut is_polled[ticket.pair as usize], true)),
            }
        }
        polled.sift(|&mut ticket| {
            let recipe = self.recipe(ticket).filter(|recipe| recipe.poll);
            is_polled[ticket.pair as usize] = recipe.is_some();
            recipe.inspect(|recipe| self.follow(recipe, ticket, state, now)).is_some()
        });
        (self.pairs.uncertain, self.polled) = (uncertain, (polled, is_polled));
    }

    /// Follows each recipe that is new to its pair, or whose last result rested on something that has changed.
    #[inline(never)]
    fn trace_recipes(&mut self, state: &State, now: u32) {
        let mut uncertain = std::mem::take(&mut self.pairs.uncertain);
        self.wakers.wake(self.program, state, &mut self.scratch.trace, |pair| {
            self.is_ruled_out[pair as usize] = false;
            uncertain.offer(self.pairs.ticket(pair), true);
        });
        uncertain.sift(|ticket| !self.is_ruled_out[ticket.pair as usize]);
        uncertain.sift(|ticket| !std::mem::replace(&mut self.polled.1[ticket.pair as usize], true));
        for &ticket in uncertain.drain() {
            self.polled.1[ticket.pair as usize] = false;
            let Some(recipe) = self.recipe(ticket) else { continue };
            let frame = Frame::of(self.home(ticket));
            let months = recipe.follow(Evaluator::new(self.program, &state.store, &mut self.scratch).traced(), &frame);
            self.is_ruled_out[ticket.pair as usize] = months.is_none();
            self.wakers.sleep(ticket.pair, &mut self.scratch.trace);
            self.pace(ticket, months, state, now);
        }
        self.pairs.uncertain = uncertain;
    }

    #[inline(always)]
    fn recipe(&self, ticket: Ticket) -> Option<&'s Recipe> {
        Some(&self.recipes[self.pairs.entry(ticket).checked_sub(RECIPE)? as usize])
    }

    #[inline(always)]
    fn home(&self, ticket: Ticket) -> Home {
        self.homes[self.pairs.dials[ticket.clock as usize].member(ticket)]
    }

    #[inline(always)]
    fn follow(&mut self, recipe: &Recipe, ticket: Ticket, state: &State, now: u32) {
        let frame = Frame::of(self.home(ticket));
        let months = recipe.follow(Evaluator::new(self.program, &state.store, &mut self.scratch), &frame);
        self.pace(ticket, months, state, now);
    }

    #[inline(always)]
    fn pace(&mut self, ticket: Ticket, months: Option<f64>, state: &State, now: u32) {
        let months = months.unwrap_or(f64::INFINITY);
        if months >= 0.0 {
            self.pairs.compute(ticket, clock::hazard(self.program.model.law.rate_for(self.plan.kind), months), now);
        } else {
            self.blame(ticket, months, state, now);
        }
    }

    #[cold]
    fn blame(&mut self, ticket: Ticket, months: f64, state: &State, now: u32) {
        let (home, event) = (self.home(ticket), self.plan.clocks[ticket.clock as usize].event);
        let slot = Slot::event(0, home.entity, event);
        if self.fault.as_ref().is_none_or(|(first, _)| slot < *first) {
            let date = Date { month: self.program.model.calendar.month(now), tick: 0 };
            let mut evaluator = Evaluator::new(self.program, &state.store, &mut self.scratch);
            self.fault = Some((slot, Fault::bad_mtth(self.program, &mut evaluator, event, months, home, date)));
        }
    }

    /// Joins the pairs that the calendar lists to the early ones, and keeps those that are spending.
    #[inline(never)]
    fn gather(&mut self, now: u32) {
        let (pairs, end) = (self.pairs.all.as_mut_slice(), self.program.model.calendar.months);
        let listed = self.calendar.at(now).drain();
        warm(listed.iter().map(|ticket| pairs[ticket.pair as usize].wake_at));
        self.pairs.early.extend(listed.iter().map(|&ticket| {
            // An entry is out of date if the pair has since been given an earlier one.
            let pair = &mut pairs[ticket.pair as usize];
            pair.wake_at = select_unpredictable(pair.wake_at == now, end, pair.wake_at);
            ticket
        }));
        let early = self.pairs.early.items();
        let (mut spending, mut unfunded) = (self.spending.tail(early.len()), self.unfunded.tail(early.len()));
        for &ticket in early {
            let hazard = self.pairs.hazard(ticket);
            spending.offer((ticket, hazard), hazard != 0);
            unfunded.offer(ticket, (hazard != 0) & !self.pairs.all[ticket.pair as usize].has_budget());
        }
        self.pairs.early.clear();
    }

    #[inline(always)]
    fn budget(&self, ticket: Ticket, draw: u32, state: &State) -> u64 {
        let dice = state.dice[self.home(ticket).entity.index()].named(self.plan.clocks[ticket.clock as usize].key);
        clock::budget(dice.occurrence(Purpose::Budget, draw))
    }

    /// Nothing is counted while the campaign runs: the budgets are drawn again, less what is left of the last.
    pub fn hazard_spent(&self, event: EventId, entity: Option<Symbol>, state: &State) -> u128 {
        let clocks = (0..).zip(&self.plan.clocks).skip(self.plan.clocks.partition_point(|clock| clock.event < event));
        let tickets = clocks.take_while(|(_, clock)| clock.event == event).flat_map(|(clock, _)| {
            let dial = &self.pairs.dials[clock as usize];
            dial.members().map(move |member| dial.ticket(clock, member))
        });
        let spent = |ticket: Ticket| {
            let pair = &self.pairs.all[ticket.pair as usize];
            let draws = pair.times_up() + u32::from(pair.has_budget());
            let drawn: u128 = (0..draws).map(|draw| u128::from(self.budget(ticket, draw, state))).sum();
            match pair.has_budget() {
                true => drawn - u128::from(pair.left(self.pairs.hazard(ticket), self.program.model.calendar.months)),
                false => drawn,
            }
        };
        tickets.filter(|&ticket| entity.is_none_or(|entity| entity == self.home(ticket).entity)).map(spent).sum()
    }

    #[inline(never)]
    fn fund(&mut self, state: &State) {
        for &ticket in self.unfunded.items() {
            let budget = self.budget(ticket, self.pairs.all[ticket.pair as usize].times_up(), state);
            self.pairs.all[ticket.pair as usize].grant(budget);
        }
        self.unfunded.clear();
    }

    /// Leaves in `spending` only the pairs that are due now.
    #[inline(never)]
    fn schedule(&mut self, now: u32) {
        let (pairs, calendar) = (self.pairs.all.as_mut_slice(), &mut self.calendar);
        self.spending.sift(|&mut (ticket, hazard)| {
            let pair = &mut pairs[ticket.pair as usize];
            let wait = pair.left(hazard, now) / hazard;
            let is_sooner = wait < u64::from(pair.wake_at - now);
            let month = now + select_unpredictable(is_sooner, HORIZON.min(wait as u32), 0);
            pair.wake_at = select_unpredictable(is_sooner, month, pair.wake_at);
            calendar.at(month).offer(ticket, month != now);
            is_sooner & (wait == 0)
        });
        calendar.forget(now);
    }

    #[inline(never)]
    fn come_up(&mut self, now: u32) {
        let (Pairs { all, dials, flips, .. }, end) = (&mut self.pairs, self.program.model.calendar.months);
        let spending = self.spending.drain();
        // Next month's look at each will draw its next budget, if it is still eligible.
        flips.extend(spending.iter().map(|&(ticket, _)| Flip { ticket, mask: 0 }));
        self.due.extend(spending.iter().map(|&(ticket, hazard)| {
            let (pair, clock) = (&mut all[ticket.pair as usize], &self.plan.clocks[ticket.clock as usize]);
            let entity = self.homes[dials[ticket.clock as usize].member(ticket)].entity;
            let by_clock = Slot::event(clock::tick(pair.left(hazard, now), hazard), entity, clock.event);
            pair.come_up(hazard, now, end);
            if clock.is_decision { Slot::decision(entity, clock.event) } else { by_clock }
        }));
    }
}
