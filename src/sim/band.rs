//! The roll, for a run of entities. Bands share nothing that they write, so they can roll in parallel.
//!
//! A month goes through three lists. Changes flip bits and make pairs *stale*; a stale pair gets its new hazard, and
//! becomes *early* if that may bring it up before the calendar would look; an early pair comes up, or is put in the
//! calendar again. The time goes to mispredicted branches, so the common path of each stage has none.

use std::ops::Range;

use fearless_simd::Level;

use super::agenda::Slot;
use super::calendar::{Calendar, HORIZON};
use super::clock::{self, Pair};
use super::fault::Fault;
use super::pacing::{Hazards, RECIPE, Recipe};
use super::plan::Plan;
use super::state::State;
use super::tracker::Tracker;
use super::watch::Edge;
use crate::bytecode::{Evaluator, Frame, Home, Program, Purpose, Scratch, Store};
use crate::model::{Date, Symbol};

/// What a roll reads.
#[derive(Clone, Copy)]
pub struct Roll<'a> {
    pub program: &'a Program,
    pub state: &'a State,
    pub level: Level,
    pub now: u32,
}

/// Names a pair.
#[derive(Clone, Copy, Debug)]
struct Ticket {
    /// The entity, counting from the band's first.
    member: u32,
    clock: u32,
}

/// The pairs of a band: a row of the common clocks for each member, then the clocks that have an owner.
struct Pairs {
    all: Vec<Pair>,
    common: u32,
    members: u32,
}

impl Pairs {
    #[inline(always)]
    fn get(&mut self, ticket: Ticket) -> &mut Pair {
        let row = if ticket.clock < self.common { ticket.member } else { self.members - 1 };
        &mut self.all[row as usize * self.common as usize + ticket.clock as usize]
    }
}

/// How a band stands before the first month.
struct Opening {
    /// By pair: its bits, and whether it is awake.
    pairs: Vec<(u32, bool)>,
    stale: Vec<Ticket>,
    tracker: Tracker,
}

pub struct Band<'s> {
    plan: &'s Plan,
    hazards: &'s Hazards,
    homes: &'s [Home],
    entities: Range<u32>,
    opening: Opening,
    pairs: Pairs,
    tracker: Tracker,
    stale: Vec<Ticket>,
    early: Vec<Ticket>,
    polled: Vec<Ticket>,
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
        let (first, members) = (homes[0].entity.0, homes.len() as u32);
        let entities = first..first + members;
        let common = (0..members).flat_map(|member| (0..plan.common).map(move |clock| Some(Ticket { member, clock })));
        let owned = (plan.common..plan.clocks.len() as u32).map(|clock| {
            let owner = plan.clocks[clock as usize].owner.filter(|owner| entities.contains(&owner.0))?;
            Some(Ticket { member: owner.0 - first, clock })
        });

        let mut opening = Opening { pairs: Vec::new(), stale: Vec::new(), tracker: Tracker::new(program, plan, homes) };
        for ticket in common.chain(owned) {
            let state = ticket.map(|ticket| opening.admit(plan, ticket, homes[ticket.member as usize], &program.start));
            opening.pairs.push(state.unwrap_or_default());
        }
        Self {
            plan,
            hazards,
            homes,
            entities,
            pairs: Pairs { all: Vec::new(), common: plan.common, members },
            tracker: opening.tracker.clone(),
            opening,
            stale: Vec::new(),
            early: Vec::new(),
            polled: Vec::new(),
            calendar: Calendar::new(program.model.calendar.months),
            scratch: Scratch::new(program),
            due: Vec::new(),
            fault: None,
        }
    }

    pub fn reset(&mut self, months: u32) {
        self.pairs.all.clear();
        self.pairs.all.extend(self.opening.pairs.iter().map(|&(bits, awake)| Pair::new(bits, awake, months)));
        self.tracker.copy_from(&self.opening.tracker);
        self.stale.clone_from(&self.opening.stale);
        self.polled.clear();
        self.calendar.clear();
        self.due.clear();
        self.fault = None;
    }

    #[inline(always)]
    pub fn roll(&mut self, roll: Roll) {
        let changes = &roll.state.changes;
        self.tracker.sweep(roll.level, self.plan, self.homes, &roll.state.store);
        let quiet = changes.columns.0.is_empty()
            & changes.flags.0.is_empty()
            & changes.world.0.is_empty()
            & self.tracker.is_settled()
            & self.stale.is_empty()
            & self.polled.is_empty()
            & self.calendar.at(roll.now).is_empty();
        if !quiet {
            self.roll_in_full(roll);
        }
    }

    #[inline(never)]
    fn roll_in_full(&mut self, roll: Roll) {
        self.hear_of_flags(roll.state);
        self.hear_of_columns(roll.state);
        self.hear_of_the_world(roll.state);
        self.refresh(roll);
        self.poll(roll);
        self.consult_calendar(roll);
        self.schedule(roll);
    }

    /// The ticket of an entity's pair, unless the clock is another's.
    #[inline(always)]
    fn ticket(&self, entity: Symbol, clock: u32) -> Option<Ticket> {
        let is_mine = clock < self.plan.common || self.plan.clocks[clock as usize].owner == Some(entity);
        is_mine.then_some(Ticket { member: entity.0 - self.entities.start, clock })
    }

    fn hear_of_flags(&mut self, state: &State) {
        for &(entity, flag) in &state.changes.flags.0 {
            if !self.entities.contains(&entity.0) {
                continue;
            }
            let is_on = state.store.flags.get(entity, flag);
            for &(Edge { clock, mask }, wanted) in &self.plan.listeners.flags[flag.index()] {
                if let Some(ticket) = self.ticket(entity, clock) {
                    let pair = self.pairs.get(ticket);
                    pair.bits = pair.bits & !mask | (mask * u32::from(is_on == wanted));
                    self.stale.push(ticket);
                }
            }
        }
    }

    fn hear_of_columns(&mut self, state: &State) {
        let listeners = &self.plan.listeners;
        for &(entity, column) in &state.changes.columns.0 {
            if !self.entities.contains(&entity.0) {
                continue;
            }
            let audience = &listeners.own[column.index()];
            let member = entity.0 - self.entities.start;
            self.tracker.inspect(listeners, member, audience, state.store.get(self.homes[member as usize], column));
            for &clock in &audience.readers {
                self.stale.extend(self.ticket(entity, clock));
            }
        }
        self.tracker.settle(listeners, self.homes, &state.store, |member, Edge { clock, mask }| {
            let ticket = Ticket { member, clock };
            self.pairs.get(ticket).bits ^= mask;
            self.stale.push(ticket);
        });
    }

    fn hear_of_the_world(&mut self, state: &State) {
        let listeners = &self.plan.listeners;
        for &column in &state.changes.world.0 {
            let passed = self.tracker.move_world(listeners, column, state.store.get(Home::WORLD, column));
            let readers = listeners.world[column.index()].readers.iter().map(|&clock| Edge { clock, mask: 0 });
            for Edge { clock, mask } in listeners.edges[passed].iter().copied().chain(readers) {
                let entities = match self.plan.clocks[clock as usize].owner {
                    Some(owner) => owner.0.max(self.entities.start)..(owner.0 + 1).min(self.entities.end),
                    None => self.entities.clone(),
                };
                let signature = self.plan.dials[clock as usize].signature;
                for entity in entities {
                    let ticket = Ticket { member: entity - self.entities.start, clock };
                    let pair = self.pairs.get(ticket);
                    pair.bits ^= mask;
                    push_if(&mut self.stale, ticket, pair.awake | signature.gates_open(pair.bits));
                }
            }
        }
    }

    /// A pair's entry in the table of hazards, or zero if it is not eligible.
    #[inline(always)]
    fn entry(plan: &Plan, hazards: &Hazards, clock: u32, bits: u32) -> u64 {
        let dial = &plan.dials[clock as usize];
        let entry = hazards.table[(dial.table + dial.signature.combination(bits)) as usize];
        std::hint::select_unpredictable(dial.signature.passes(bits), entry, 0)
    }

    fn refresh(&mut self, roll: Roll) {
        let (plan, hazards) = (self.plan, self.hazards);
        let mut stale = std::mem::take(&mut self.stale);
        for ticket in stale.drain(..) {
            let pair = self.pairs.get(ticket);
            if plan.dials[ticket.clock as usize].signature.gates_open(pair.bits) != pair.awake {
                pair.awake = !pair.awake;
                let home = self.homes[ticket.member as usize];
                pair.bits = self.tracker.attend(plan, ticket.member, ticket.clock, pair.awake, pair.bits, |column| {
                    roll.state.store.get(home, column)
                });
            }
            let entry = Self::entry(plan, hazards, ticket.clock, pair.bits);
            if entry < RECIPE {
                push_if(&mut self.early, ticket, pair.spend_at(entry, roll.now));
                continue;
            }
            let recipe = &hazards.recipes[(entry - RECIPE) as usize];
            if !recipe.poll {
                self.follow(recipe, ticket, roll);
            } else if !pair.polled {
                pair.polled = true;
                self.polled.push(ticket);
            }
        }
        self.stale = stale;
    }

    fn poll(&mut self, roll: Roll) {
        let (plan, hazards) = (self.plan, self.hazards);
        let mut polled = std::mem::take(&mut self.polled);
        polled.retain(|&ticket| {
            let pair = self.pairs.get(ticket);
            let recipe = Self::entry(plan, hazards, ticket.clock, pair.bits).checked_sub(RECIPE);
            let recipe = recipe.map(|number| &hazards.recipes[number as usize]).filter(|recipe| recipe.poll);
            pair.polled = recipe.is_some();
            recipe.inspect(|recipe| self.follow(recipe, ticket, roll)).is_some()
        });
        self.polled = polled;
    }

    #[inline(always)]
    fn follow(&mut self, recipe: &Recipe, ticket: Ticket, roll: Roll) {
        let frame = Frame::of(self.homes[ticket.member as usize]);
        let mut evaluator = Evaluator::new(roll.program, &roll.state.store, &mut self.scratch);
        let months = match recipe.check.is_none_or(|check| evaluator.holds(check, &frame)) {
            true => evaluator.product(recipe.months, &recipe.factors, &frame),
            false => f64::INFINITY,
        };
        if months >= 0.0 {
            let hazard = clock::hazard(roll.program.model.law.rate(), months);
            push_if(&mut self.early, ticket, self.pairs.get(ticket).spend_at(hazard, roll.now));
        } else {
            self.blame(ticket, months, roll);
        }
    }

    #[cold]
    fn blame(&mut self, ticket: Ticket, months: f64, roll: Roll) {
        let (home, event) = (self.homes[ticket.member as usize], self.plan.clocks[ticket.clock as usize].event);
        let slot = Slot::event(0, home.entity, event);
        if self.fault.as_ref().is_none_or(|(first, _)| slot < *first) {
            let date = Date { month: roll.program.model.calendar.month(roll.now), tick: 0 };
            let mut evaluator = Evaluator::new(roll.program, &roll.state.store, &mut self.scratch);
            self.fault = Some((slot, Fault::bad_mtth(roll.program, &mut evaluator, event, months, home, date)));
        }
    }

    fn consult_calendar(&mut self, roll: Roll) {
        let end = roll.program.model.calendar.months;
        for &ticket in self.calendar.at(roll.now) {
            let pair = self.pairs.get(ticket);
            // An entry is out of date if the pair has since been given an earlier one.
            let is_current = pair.wake_at == roll.now;
            pair.wake_at = std::hint::select_unpredictable(is_current, end, pair.wake_at);
            push_if(&mut self.early, ticket, is_current & (pair.hazard != 0));
        }
        self.calendar.forget(roll.now);
    }

    fn schedule(&mut self, roll: Roll) {
        for ticket in self.early.drain(..) {
            let pair = self.pairs.get(ticket);
            // Listed twice, and it has just come up.
            if pair.hazard == 0 {
                continue;
            }
            let entity = Symbol(self.entities.start + ticket.member);
            let clock = &self.plan.clocks[ticket.clock as usize];
            if !pair.has_budget {
                let dice = roll.state.dice[entity.index()].named(clock.key);
                pair.grant(clock::budget(dice.occurrence(Purpose::Budget, pair.draws)));
            }
            let left = pair.left(roll.now);
            if left < pair.hazard {
                self.due.push(match clock.is_decision {
                    true => Slot::decision(entity, clock.event),
                    false => Slot::event(clock::tick(left, pair.hazard), entity, clock.event),
                });
                pair.stop();
                self.stale.push(ticket);
            } else if let wait = left / pair.hazard
                && wait < u64::from(pair.wake_at - roll.now)
            {
                pair.wake_at = roll.now + HORIZON.min(wait as u32);
                self.calendar.add(pair.wake_at, ticket);
            }
        }
    }
}

impl Opening {
    /// Returns the pair's bits, and whether it is awake.
    fn admit(&mut self, plan: &Plan, ticket: Ticket, home: Home, start: &Store) -> (u32, bool) {
        let signature = plan.dials[ticket.clock as usize].signature;
        let bits = plan.bits(ticket.clock, home, start);
        if signature.gates_open(bits) {
            self.tracker.attend(plan, ticket.member, ticket.clock, true, bits, |column| start.get(home, column));
        }
        if signature.passes(bits) {
            self.stale.push(ticket);
        }
        (bits, signature.gates_open(bits))
    }
}

/// `if wanted { list.push(item) }`, without the branch.
#[inline(always)]
pub fn push_if<T: Copy>(list: &mut Vec<T>, item: T, wanted: bool) {
    let length = list.len();
    list.push(item);
    list.truncate(length + usize::from(wanted));
}
