//! Where a band's values stand on their ladders, and which rungs they have passed.

use std::ops::Range;

use fearless_simd::{Simd, f64x8, prelude::*};

use super::list::List;
use super::watch::Listeners;
use crate::bytecode::{Column, Home, LANES, Lanes, Store};
use crate::model::Symbol;

/// The heights on either side of the values of one column in one block.
#[derive(Clone, Copy)]
struct Gauge {
    below: Lanes,
    above: Lanes,
}

/// A member's value that has left its footing, and the column's place among the gauges.
#[derive(Clone, Copy, Default)]
struct Move {
    member: u32,
    gauge: u32,
}

/// Rungs that a member's value has passed.
#[derive(Clone, Copy, Default)]
pub struct Passage {
    pub member: u32,
    pub first: u32,
    pub end: u32,
}

#[derive(Clone)]
pub struct Tracker {
    /// By block, and by gauge.
    gauges: Vec<Gauge>,
    /// By member, and by gauge: the first rung that the value is below.
    rungs: Vec<u32>,
    /// The same, by column of the world.
    world_rungs: Vec<u32>,
    moved: List<Move>,
}

impl Tracker {
    pub fn new(listeners: &Listeners, homes: &[Home], start: &Store) -> Self {
        let nowhere = Lanes([f64::NAN; LANES]);
        let world = (0..).map(Column).zip(&listeners.world);
        let mut tracker = Self {
            gauges: vec![
                Gauge { below: nowhere, above: nowhere };
                homes.len().div_ceil(LANES) * listeners.gauges.len()
            ],
            rungs: vec![0; homes.len() * listeners.gauges.len()],
            world_rungs: world.map(|(column, it)| it.ladder.find(start.get(Home::WORLD, column)).rung).collect(),
            moved: List::default(),
        };
        for member in 0..homes.len() as u32 {
            (0..listeners.gauges.len() as u32).for_each(|gauge| tracker.moved.offer(Move { member, gauge }, true));
        }
        tracker.settle(listeners, homes, start, &mut List::default());
        tracker.moved = List::default();
        tracker
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.gauges.clone_from(&other.gauges);
        self.rungs.clone_from(&other.rungs);
        self.world_rungs.clone_from(&other.world_rungs);
        self.moved.clear();
    }

    #[inline(always)]
    pub fn is_settled(&self) -> bool {
        self.moved.is_empty()
    }

    /// Notes each value, in the columns that rules write, that has left its footing.
    #[inline(always)]
    pub fn sweep<S: Simd>(&mut self, simd: S, listeners: &Listeners, homes: &[Home], store: &Store) {
        // Eight columns of eight lanes fill a word, and share the one hard branch that empties it.
        const GROUP: usize = 64 / LANES;
        let stride = listeners.gauges.len();
        let mut first = 0;
        while first < listeners.swept {
            let columns = &listeners.gauges[first..listeners.swept.min(first + GROUP)];
            for block in 0..homes.len().div_ceil(LANES) {
                let rows = &store.rows[homes[block * LANES].row()..];
                let mut passed = 0;
                for (column, gauge) in columns.iter().zip(&self.gauges[block * stride + first..][..columns.len()]).rev()
                {
                    let value = f64x8::load_array_ref(simd, &rows[column.index()].0);
                    let is_below = value.simd_lt(f64x8::load_array_ref(simd, &gauge.below.0));
                    passed = passed << LANES
                        | (is_below | value.simd_ge(f64x8::load_array_ref(simd, &gauge.above.0))).to_bitmask();
                }
                if passed != 0 {
                    let mut moved = self.moved.tail(64);
                    while passed != 0 {
                        let bit = passed.trailing_zeros() as usize;
                        moved.offer(
                            Move { member: (block * LANES + bit % LANES) as u32, gauge: (first + bit / LANES) as u32 },
                            true,
                        );
                        passed &= passed - 1;
                    }
                }
            }
            first += GROUP;
        }
    }

    /// Notes the writes to members' columns that have a ladder, unless the sweep covers them.
    #[inline(always)]
    pub fn note_writes(&mut self, listeners: &Listeners, entities: &Range<u32>, writes: &[(Symbol, Column)]) {
        let mut moved = self.moved.tail(writes.len());
        for &(entity, column) in writes {
            // Another kind's column may lie beyond this kind's.
            let audience = &listeners.own[column.index().min(listeners.own.len() - 1)];
            let member = entity.0.wrapping_sub(entities.start);
            moved.offer(
                Move { member, gauge: audience.gauge },
                audience.is_announced & (member < entities.len() as u32),
            );
        }
    }

    /// Finds the new footing of each noted value.
    #[inline(never)]
    pub fn settle(&mut self, listeners: &Listeners, homes: &[Home], store: &Store, passages: &mut List<Passage>) {
        let (stride, moved) = (listeners.gauges.len(), self.moved.drain());
        let (gauges, rungs) = (self.gauges.as_mut_slice(), self.rungs.as_mut_slice());
        let (columns, audiences) = (listeners.gauges.as_slice(), listeners.own.as_slice());
        passages.extend(moved.iter().map(|&Move { member, gauge }| {
            let (index, gauge) = (member as usize, gauge as usize);
            let footing = audiences[columns[gauge].index()].ladder.find(store.get(homes[index], columns[gauge]));
            let bounds = &mut gauges[index / LANES * stride + gauge];
            (bounds.below.0[index % LANES], bounds.above.0[index % LANES]) = (footing.below, footing.above);
            let before = std::mem::replace(&mut rungs[index * stride + gauge], footing.rung);
            Passage { member, first: before.min(footing.rung), end: before.max(footing.rung) }
        }));
    }

    /// Moves a value of the world on its ladder, and returns the rungs passed.
    pub fn move_world(&mut self, listeners: &Listeners, column: Column, value: f64) -> Range<usize> {
        let rung = listeners.world[column.index()].ladder.find(value).rung;
        let before = std::mem::replace(&mut self.world_rungs[column.index()], rung);
        before.min(rung) as usize..before.max(rung) as usize
    }
}
