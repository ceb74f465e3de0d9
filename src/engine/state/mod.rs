//! Everything that changes as one campaign is played, apart from the clocks. Writes go through [`State`], which logs
//! them for the scheduler.

mod agenda;
mod arguments;
mod changes;
mod links;
mod members;
mod progress;
mod sets;
mod store;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::Simd;
use prefetch_index::prefetch_index;

pub use self::{agenda::*, arguments::*, changes::*, members::*, sets::*, store::*};
use crate::engine::program::{Column, EntityAddr, EventCode, Flag, Footprint, Program};
use crate::engine::util::{RngKey, SparseIds, TimingWheel, is_near};
use crate::model::{KindId, Symbol};

/// When a modifier goes: as a month or a day opens, each counted from the campaign's first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expiry(u32);

impl Expiry {
    pub const NEVER: Self = Self(u32::MAX);
    const BY_THE_DAY: u32 = 1 << 31;

    #[inline(always)]
    pub fn in_month(month: u32) -> Self {
        Self(month)
    }

    #[inline(always)]
    pub fn on_day(day: u32) -> Self {
        Self(day | Self::BY_THE_DAY)
    }

    #[inline(always)]
    fn day(self) -> Option<u32> {
        self.0.checked_sub(Self::BY_THE_DAY).filter(|_| self != Self::NEVER)
    }
}

#[derive(Debug)]
pub struct State {
    pub store: Store,
    pub changes: Changes,
    /// The changes that the daily clocks have been told of, and the monthly ones have not.
    pub backlog: Changes,
    pub agenda: Agenda,
    /// The store as the month opened, if a rule needs it.
    pub snapshot: Store,
    /// By the rules of a kind: the values that are the same for every entity, as the month opened.
    pub uniforms: Vec<Vec<f64>>,
    /// By entity: the root of its draws.
    pub rng: Vec<RngKey>,
    /// By entity: what has been written since the month began to resolve.
    written: Vec<Footprint>,
    /// By an event's counter, and by entity.
    firings: Vec<u32>,
    /// Numbers the pairs of a timer and an entity that have been used. In a large mod, few ever are.
    timer_cells: SparseIds,
    expiries: Vec<Expiry>,
    /// Indexes of those by month, and by day. An entry is stale if its modifier has been given again since.
    expiring: TimingWheel<u32>,
    expiring_by_day: BinaryHeap<Reverse<(u32, u32)>>,
}

impl State {
    pub fn new(program: &Program) -> Self {
        let entities = program.model.world.actors();
        let counters = program.events.iter().map(|event| event.counter as usize).max().unwrap_or(0);
        Self {
            store: Store::default(),
            changes: Changes::new(program.layout.kind(KindId::WORLD).columns.len()),
            backlog: Changes::new(program.layout.kind(KindId::WORLD).columns.len()),
            agenda: Agenda::default(),
            snapshot: Store::default(),
            uniforms: program.rules.iter().map(|rules| vec![0.0; rules.uniforms.len()]).collect(),
            rng: Vec::new(),
            written: vec![Footprint::NONE; entities],
            firings: vec![0; counters + entities],
            expiring_by_day: BinaryHeap::new(),
            timer_cells: SparseIds::default(),
            expiries: Vec::new(),
            expiring: TimingWheel::new(program.model.calendar.months),
        }
    }

    pub fn reset(&mut self, program: &Program, start: &Store, rng: RngKey) {
        let unused_version = self.store.version + 1;
        self.store.copy_from(start);
        self.store.version = unused_version;
        self.changes.clear();
        self.backlog.clear();
        self.agenda.reset(program);
        self.rng.clear();
        self.rng.extend(program.entity_keys[..self.written.len()].iter().map(|&key| rng.named(key)));
        self.firings.fill(0);
        self.expiries.fill(Expiry::NEVER);
        self.expiring_by_day.clear();
        self.expiring.clear();
        self.expiring.resize(self.expiries.len());
    }

    /// Call as the month begins to resolve.
    #[inline(always)]
    pub fn forget_footprints(&mut self) {
        self.written.fill(Footprint::NONE);
    }

    /// Whether it is sure that nothing that an event's condition reads for an entity has changed since the roll.
    #[inline(always)]
    pub fn is_as_rolled(&self, entity: Symbol, event: &EventCode) -> bool {
        let [own, world] = [entity, Symbol::NOBODY].map(|entity| self.written[entity.index()]);
        event.self_contained & !own.meets(event.reads[0]) & !world.meets(event.reads[1])
    }

    #[inline(always)]
    pub fn write(&mut self, addr: EntityAddr, column: Column, value: f64) {
        if addr == EntityAddr::WORLD {
            self.changes.world.insert_if(column.0, true);
        }
        self.write_own(addr, column, value, true);
    }

    /// A write need not be logged if no trigger or memo reads its column, or if the scheduler checks that column every
    /// month, as it does those that rules write.
    #[inline(always)]
    pub fn write_own(&mut self, addr: EntityAddr, column: Column, value: f64, is_logged: bool) {
        self.store.set(addr, column, value);
        // An entity of a passive kind has no events, and so no footprint.
        if let Some(written) = self.written.get_mut(addr.entity.index()) {
            *written |= Footprint::of_column(column);
        }
        self.changes.columns.record((addr.entity, column), is_logged);
    }

    /// Writes a world column unless it already holds the value.
    #[inline(always)]
    pub fn update_world(&mut self, column: Column, value: f64) {
        if self.store.get(EntityAddr::WORLD, column).to_bits() != value.to_bits() {
            self.write(EntityAddr::WORLD, column, value);
        }
    }

    /// Returns whether the flag changed.
    #[inline(always)]
    pub fn set_flag(&mut self, entity: Symbol, flag: Flag, on: bool) -> bool {
        let changed = self.store.flags.set(entity, flag, on);
        if changed {
            self.store.version += 1;
            self.changes.flags.record((entity, flag), true);
            self.written[entity.index()] |= Footprint::of_flag(flag);
        }
        changed
    }

    /// When an entity's modifier goes, if it has it.
    fn expiry(&self, timer: u32, entity: Symbol) -> Expiry {
        self.timer_cells.find(timer, entity.0).map_or(Expiry::NEVER, |cell| self.expiries[cell as usize])
    }

    #[inline(always)]
    pub fn prefetch_count(&self, entity: Symbol, event: &EventCode) {
        prefetch_index(&self.firings, event.counter as usize + entity.index());
    }

    /// How many firings there will have been, with one more.
    #[inline(always)]
    pub fn next_count(&self, entity: Symbol, event: &EventCode) -> u32 {
        (self.firings[event.counter as usize + entity.index()] * u32::from(event.counter != 0)).saturating_add(1)
    }

    #[inline(always)]
    pub fn set_count(&mut self, entity: Symbol, event: &EventCode, count: u32) {
        self.firings[event.counter as usize + entity.index()] = count;
    }

    /// Says when a modifier goes, in place of whatever was said before.
    #[inline(always)]
    pub fn set_expiry(&mut self, program: &Program, entity: Symbol, flag: Flag, now: u32, expiry: Expiry) {
        let Some(timer) = program.timers[flag.index()] else { return };
        let cell = self.timer_cells.id(timer, entity.0) as usize;
        if cell >= self.expiries.len() {
            self.expiries.resize(self.timer_cells.count(), Expiry::NEVER);
            self.expiring.resize(self.expiries.len());
        }
        if let Some(day) = expiry.day().filter(|_| self.expiries[cell] != expiry) {
            self.expiring_by_day.push(Reverse((day, cell as u32)));
        }
        self.expiries[cell] = expiry;
        let month = expiry.0.min(self.expiring.never);
        self.expiring.due_dates().schedule(cell, month);
        self.expiring.insert_if(cell as u32, month, is_near(month, now));
    }

    /// Trades one modifier, and the time left on it, between two entities.
    pub fn swap_modifier(&mut self, program: &Program, flag: Flag, pair: [Symbol; 2], now: u32) {
        let held = pair.map(|entity| self.store.flags.get(entity, flag));
        if held == [false; 2] {
            return;
        }
        let expiries = pair.map(|it| program.timers[flag.index()].map(|timer| self.expiry(timer, it)));
        for (entity, other) in pair.into_iter().zip([1, 0]) {
            self.set_flag(entity, flag, held[other]);
            self.set_expiry(
                program,
                entity,
                flag,
                now,
                expiries[other].filter(|_| held[other]).unwrap_or(Expiry::NEVER),
            );
        }
    }

    /// The first month from `now` on in which a modifier may expire, or something delayed is due.
    #[inline(always)]
    pub fn next_wakeup(&self, now: u32) -> u32 {
        self.expiring.next_busy(now).min(self.agenda.next_month)
    }

    #[inline(always)]
    pub fn expire_modifiers<S: Simd>(&mut self, simd: S, program: &Program, now: u32) {
        self.expiring.advance_to(simd, now, |cell| (cell < self.expiries.len()).then_some(cell as u32));
        if !self.expiring.at(now).is_empty() {
            self.expire_listed(program, now);
        }
    }

    #[inline(never)]
    fn expire_listed(&mut self, program: &Program, now: u32) {
        for index in 0..self.expiring.at(now).length() {
            let cell = self.expiring.at(now).items()[index];
            self.expire(program, cell, Expiry::in_month(now));
        }
        self.expiring.at(now).clear();
    }

    /// The next day on which a modifier may expire.
    #[inline(always)]
    pub fn next_expiry_day(&self) -> u32 {
        self.expiring_by_day.peek().map_or(u32::MAX, |next| next.0.0)
    }

    #[inline(always)]
    pub fn expire_on_day(&mut self, program: &Program, today: u32) {
        while self.next_expiry_day() <= today
            && let Some(Reverse((day, cell))) = self.expiring_by_day.pop()
        {
            self.expire(program, cell, Expiry::on_day(day));
        }
    }

    #[inline(always)]
    fn expire(&mut self, program: &Program, cell: u32, expiry: Expiry) {
        if self.expiries[cell as usize] == expiry {
            let (timer, entity) = self.timer_cells.owner(cell);
            self.set_flag(Symbol(entity), program.timed[timer as usize], false);
        }
    }
}
