//! Where a band's values stand on their ladders, and which rungs its pairs are watching.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, f64x8, prelude::*};

use super::plan::Plan;
use super::watch::{Audience, Edge, Listeners};
use crate::bytecode::{Column, Home, LANES, Lanes, Program, Store};

/// The values of one column in one block: their places on the ladder, and the rungs on either side.
#[derive(Clone, Copy)]
struct Gauge {
    below: Lanes,
    above: Lanes,
    positions: [u32; LANES],
}

#[derive(Clone)]
pub struct Tracker {
    /// By block, and by the column's gauge number.
    gauges: Vec<Gauge>,
    /// By column of the world.
    world_positions: Vec<u32>,
    /// By member: a bit for each rung.
    watched: Vec<u64>,
    words: usize,
    /// The members and gauges whose values have passed a rung.
    moved: Vec<(u32, u32)>,
}

impl Tracker {
    pub fn new(program: &Program, plan: &Plan, homes: &[Home]) -> Self {
        let listeners = &plan.listeners;
        let nowhere = Lanes([f64::NAN; LANES]);
        let blank = Gauge { below: nowhere, above: nowhere, positions: [0; LANES] };
        let words = listeners.own_rungs as usize / 64 + 1;
        let world = (0..).map(Column).zip(&listeners.world);
        let mut tracker = Self {
            gauges: vec![blank; homes.len().div_ceil(LANES) * listeners.gauges.len()],
            world_positions: world
                .map(|(column, audience)| listeners.climb(&audience.rungs, program.start.get(Home::WORLD, column)))
                .collect(),
            watched: vec![0; homes.len() * words],
            words,
            moved: Vec::new(),
        };
        for (member, &home) in (0..).zip(homes) {
            for gauge in 0..listeners.gauges.len() as u32 {
                tracker.reposition(listeners, member, gauge, home, &program.start);
            }
            for &rung in &listeners.standing {
                let owner = plan.clocks[listeners.edges[rung as usize].clock as usize].owner;
                tracker.watch(member, rung, owner.is_none_or(|owner| owner == home.entity));
            }
        }
        tracker
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.gauges.clone_from(&other.gauges);
        self.world_positions.clone_from(&other.world_positions);
        self.watched.clone_from(&other.watched);
        self.moved.clear();
    }

    #[inline(always)]
    pub fn is_settled(&self) -> bool {
        self.moved.is_empty()
    }

    #[inline(always)]
    fn watch(&mut self, member: u32, rung: u32, on: bool) {
        let word = &mut self.watched[member as usize * self.words + rung as usize / 64];
        *word = *word & !(1 << (rung % 64)) | u64::from(on) << (rung % 64);
    }

    /// Starts or stops watching a pair's comparisons, and returns its bits with those brought up to date.
    pub fn attend(
        &mut self,
        plan: &Plan,
        member: u32,
        clock: u32,
        on: bool,
        mut bits: u32,
        value: impl Fn(Column) -> f64,
    ) -> u32 {
        let sensors = &plan.clocks[clock as usize].sensors;
        for sensor in &plan.listeners.sensors[sensors.start as usize..sensors.end as usize] {
            sensor.rungs.iter().for_each(|&rung| self.watch(member, rung, on));
            let holds = sensor.test.holds(value(sensor.test.column)) == sensor.wanted;
            bits = bits & !sensor.mask | (sensor.mask * u32::from(holds));
        }
        bits
    }

    /// Notes every value of a column that rules write which has passed a rung.
    #[inline(always)]
    pub fn sweep(&mut self, level: Level, plan: &Plan, homes: &[Home], store: &Store) {
        if plan.listeners.swept > 0 {
            dispatch!(level, simd => self.sweep_with(simd, &plan.listeners, homes, store));
        }
    }

    #[inline(always)]
    fn sweep_with<S: Simd>(&mut self, simd: S, listeners: &Listeners, homes: &[Home], store: &Store) {
        let (stride, swept) = (listeners.gauges.len(), &listeners.gauges[..listeners.swept]);
        for (block, home) in homes.iter().step_by(LANES).enumerate() {
            let (rows, gauges) = (&store.rows[home.row()..], &self.gauges[block * stride..]);
            // Eight columns of eight lanes fill a word, and share the one hard branch that empties it.
            for (group, columns) in swept.chunks(8).enumerate() {
                let mut passed = 0;
                for (index, (column, gauge)) in columns.iter().zip(&gauges[group * 8..]).enumerate() {
                    let [value, below, above] = [&rows[column.index()], &gauge.below, &gauge.above]
                        .map(|row| f64x8::load_array_ref(simd, &row.0));
                    passed |= (value.simd_lt(below) | value.simd_ge(above)).to_bitmask() << (index * LANES);
                }
                while passed != 0 {
                    let bit = passed.trailing_zeros() as usize;
                    self.moved.push(((block * LANES + bit % LANES) as u32, (group * 8 + bit / LANES) as u32));
                    passed &= passed - 1;
                }
            }
        }
    }

    /// Notes a value that an effect wrote, if it has passed a rung and the sweep does not cover it.
    #[inline(always)]
    pub fn inspect(&mut self, listeners: &Listeners, member: u32, audience: &Audience, value: f64) {
        if !audience.rungs.is_empty() {
            let (gauge, lane) = self.gauge(listeners, member, audience.gauge);
            let passed = (value < gauge.below.0[lane]) | (value >= gauge.above.0[lane]);
            let unswept = audience.gauge as usize >= listeners.swept;
            super::band::push_if(&mut self.moved, (member, audience.gauge), passed & unswept);
        }
    }

    /// Moves each noted value on its ladder, and calls `flip` for each watched rung that it passed.
    #[inline(always)]
    pub fn settle(&mut self, listeners: &Listeners, homes: &[Home], store: &Store, mut flip: impl FnMut(u32, Edge)) {
        for index in 0..self.moved.len() {
            let (member, gauge) = self.moved[index];
            let passed = self.reposition(listeners, member, gauge, homes[member as usize], store);
            let watched = &self.watched[member as usize * self.words..][..self.words];
            let mut rung = passed.start;
            while rung < passed.end {
                let count = (passed.end - rung).min(64 - rung % 64);
                let mut bits = watched[rung / 64] >> (rung % 64) & (u64::MAX >> (64 - count));
                while bits != 0 {
                    flip(member, listeners.edges[rung + bits.trailing_zeros() as usize]);
                    bits &= bits - 1;
                }
                rung += count;
            }
        }
        self.moved.clear();
    }

    #[inline(always)]
    fn gauge(&mut self, listeners: &Listeners, member: u32, gauge: u32) -> (&mut Gauge, usize) {
        let member = member as usize;
        (&mut self.gauges[member / LANES * listeners.gauges.len() + gauge as usize], member % LANES)
    }

    /// Returns the rungs passed.
    #[inline(always)]
    fn reposition(
        &mut self,
        listeners: &Listeners,
        member: u32,
        gauge: u32,
        home: Home,
        store: &Store,
    ) -> Range<usize> {
        let column = listeners.gauges[gauge as usize];
        let rungs = &listeners.own[column.index()].rungs;
        let position = listeners.climb(rungs, store.get(home, column));
        let (gauge, lane) = self.gauge(listeners, member, gauge);
        (gauge.below.0[lane], gauge.above.0[lane]) = listeners.bounds(rungs, position);
        between(std::mem::replace(&mut gauge.positions[lane], position), position)
    }

    /// Moves a value of the world on its ladder, and returns the rungs passed.
    pub fn move_world(&mut self, listeners: &Listeners, column: Column, value: f64) -> Range<usize> {
        let position = listeners.climb(&listeners.world[column.index()].rungs, value);
        between(std::mem::replace(&mut self.world_positions[column.index()], position), position)
    }
}

#[inline(always)]
fn between(a: u32, b: u32) -> Range<usize> {
    a.min(b) as usize..a.max(b) as usize
}
