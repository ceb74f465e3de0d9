//! A campaign's state, and the record of what has changed since the last roll.

use fearless_simd::Simd;
use prefetch_index::prefetch_index;

use super::calendar::{Calendar, is_near};
use super::list::{List, Roster};
use crate::bytecode::{Column, Dice, EventCode, Flag, Footprint, Home, Program, Store};
use crate::model::{KindId, Symbol};

/// A list that forgets repeats when it grows long, so it is never much longer than the state is large.
#[derive(Debug, Default)]
pub struct Log<T>(List<T>);

impl<T: Copy + Default + Ord> Log<T> {
    const SHORT: usize = 1 << 16;

    #[inline(always)]
    pub fn entries(&self) -> &[T] {
        self.0.items()
    }

    #[inline(always)]
    fn note(&mut self, entry: T, wanted: bool) {
        if self.0.is_full() {
            return self.make_room_and_note(entry, wanted);
        }
        self.0.offer(entry, wanted);
    }

    #[cold]
    fn make_room_and_note(&mut self, entry: T, wanted: bool) {
        if self.0.length() >= Self::SHORT {
            let mut previous = None;
            self.0.items_mut().sort_unstable();
            self.0.sift(|&mut entry| previous.replace(entry) != Some(entry));
        }
        self.0.tail(self.0.length() + 1).offer(entry, wanted);
    }
}

/// What has been written since the last roll.
#[derive(Debug)]
pub struct Changes {
    pub columns: Log<(Symbol, Column)>,
    pub flags: Log<(Symbol, Flag)>,
    /// By column.
    pub world: Roster,
}

impl Changes {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.columns.0.clear();
        self.flags.0.clear();
        self.world.drain();
    }
}

#[derive(Debug)]
pub struct State {
    pub store: Store,
    pub changes: Changes,
    /// By entity: the root of its draws.
    pub dice: Vec<Dice>,
    /// By entity: what has been written since the month began to resolve.
    written: Vec<Footprint>,
    /// By an event's counter, and by entity.
    firings: Vec<u32>,
    /// By timer and entity: the month whose opening removes the modifier.
    expiries: Vec<u32>,
    expiring: Calendar<u32>,
}

impl State {
    pub fn new(program: &Program) -> Self {
        let entities = program.model.world.actors();
        let counters = program.events.iter().map(|event| event.counter as usize).max().unwrap_or(0);
        Self {
            store: Store::default(),
            changes: Changes {
                columns: Log::default(),
                flags: Log::default(),
                world: Roster::new(program.layout.kind(KindId::WORLD).columns.len()),
            },
            dice: Vec::new(),
            written: vec![Footprint::NONE; entities],
            firings: vec![0; counters + entities],
            expiries: vec![0; entities * program.timed.len()],
            expiring: Calendar::new(program.model.calendar.months),
        }
    }

    pub fn reset(&mut self, program: &Program, dice: Dice) {
        let unused_version = self.store.version + 1;
        self.store.copy_from(&program.start);
        self.store.version = unused_version;
        self.changes.clear();
        self.dice.clear();
        self.dice.extend(program.entity_keys[..self.written.len()].iter().map(|&key| dice.named(key)));
        self.firings.fill(0);
        self.expiries.fill(self.expiring.never);
        self.expiring.clear();
        self.expiring.widen(self.expiries.len());
    }

    /// Call as the month begins to resolve.
    #[inline(always)]
    pub fn forget_footprints(&mut self) {
        self.written.fill(Footprint::NONE);
    }

    /// Whether it is sure that an event's condition still reads, for an entity, what the roll did.
    #[inline(always)]
    pub fn is_as_rolled(&self, entity: Symbol, event: &EventCode) -> bool {
        let [own, world] = [entity, Symbol::NOBODY].map(|entity| self.written[entity.index()]);
        event.self_contained & !own.meets(event.reads[0]) & !world.meets(event.reads[1])
    }

    #[inline(always)]
    pub fn write(&mut self, home: Home, column: Column, value: f64) {
        if home == Home::WORLD {
            self.store.set(home, column, value);
            self.written[Symbol::NOBODY.index()] |= Footprint::of_column(column);
            self.changes.world.enrol(column.0, true);
        } else {
            self.write_own(home, column, value, true);
        }
    }

    /// `home` is not the world. A write to a column that rules write need not be heard, as all who read such a column
    /// look every month.
    #[inline(always)]
    pub fn write_own(&mut self, home: Home, column: Column, value: f64, is_heard: bool) {
        self.store.set(home, column, value);
        self.written[home.entity.index()] |= Footprint::of_column(column);
        self.changes.columns.note((home.entity, column), is_heard);
    }

    /// Writes a world column unless it already holds the value.
    #[inline(always)]
    pub fn update_world(&mut self, column: Column, value: f64) {
        if self.store.get(Home::WORLD, column).to_bits() != value.to_bits() {
            self.write(Home::WORLD, column, value);
        }
    }

    /// Returns whether the flag changed.
    #[inline(always)]
    pub fn set_flag(&mut self, entity: Symbol, flag: Flag, on: bool) -> bool {
        let changed = self.store.flags.set(entity, flag, on);
        if changed {
            self.store.version += 1;
            self.changes.flags.note((entity, flag), true);
            self.written[entity.index()] |= Footprint::of_flag(flag);
        }
        changed
    }

    /// Where an entity's number is kept, in a table with a row for each timer.
    #[inline(always)]
    fn cell(&self, row: u32, entity: Symbol) -> usize {
        row as usize * self.written.len() + entity.index()
    }

    #[inline(always)]
    pub fn fetch_count(&self, entity: Symbol, event: &EventCode) {
        prefetch_index(&self.firings, event.counter as usize + entity.index());
    }

    /// Starts to fetch what adding a modifier touches.
    #[inline(always)]
    pub fn fetch_modifier(&self, program: &Program, entity: Symbol, flag: Flag) {
        self.store.flags.fetch(entity, flag);
        let cell = self.cell(program.timers.get(flag.index()).copied().flatten().unwrap_or(0), entity);
        prefetch_index(&self.expiries, cell);
        prefetch_index(self.expiring.dates(), cell);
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

    /// Says in which month a modifier goes, in place of whatever was said before.
    #[inline(always)]
    pub fn set_expiry(&mut self, program: &Program, entity: Symbol, flag: Flag, now: u32, month: Option<u32>) {
        let Some(timer) = program.timers[flag.index()] else { return };
        let (month, cell) = (month.unwrap_or(u32::MAX).min(self.expiring.never), self.cell(timer, entity));
        self.expiries[cell] = month;
        self.expiring.bookings().book(cell, month);
        self.expiring.list(cell as u32, month, is_near(month, now));
    }

    /// Trades one modifier, and the time left on it, between two entities.
    pub fn swap_modifier(&mut self, program: &Program, flag: Flag, pair: [Symbol; 2], now: u32) {
        let held = pair.map(|entity| self.store.flags.get(entity, flag));
        if held == [false; 2] {
            return;
        }
        let expiries = pair.map(|it| program.timers[flag.index()].map(|timer| self.expiries[self.cell(timer, it)]));
        for (entity, other) in pair.into_iter().zip([1, 0]) {
            self.set_flag(entity, flag, held[other]);
            self.set_expiry(program, entity, flag, now, expiries[other].filter(|_| held[other]));
        }
    }

    /// The first month from `now` on in which a modifier may expire.
    #[inline(always)]
    pub fn next_expiry(&self, now: u32) -> u32 {
        self.expiring.next_busy(now)
    }

    #[inline(always)]
    pub fn expire_modifiers<S: Simd>(&mut self, simd: S, program: &Program, now: u32) {
        self.expiring.turn_to(simd, now, |cell| (cell < self.expiries.len()).then_some(cell as u32));
        if !self.expiring.at(now).is_empty() {
            self.expire_listed(program, now);
        }
    }

    #[inline(never)]
    fn expire_listed(&mut self, program: &Program, now: u32) {
        let entities = self.written.len() as u32;
        for index in 0..self.expiring.at(now).length() {
            let cell = self.expiring.at(now).items()[index];
            if self.expiries[cell as usize] == now {
                self.set_flag(Symbol(cell % entities), program.timed[(cell / entities) as usize], false);
            }
        }
        self.expiring.at(now).clear();
    }
}
