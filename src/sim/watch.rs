//! Who must hear of each change.
//!
//! All the constants that a column is compared with are sorted into a *ladder*. When a value moves, exactly the
//! comparisons on the rungs that it passed have changed their truth.

use std::ops::Range;

use crate::bytecode::{Column, Flag, Layout, Test, Writer};
use crate::model::KindId;

/// The bits of a clock's pair that follow one atom. With none, the pair is only looked at again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub clock: u32,
    pub mask: u32,
}

/// A comparison that is watched only while its pair is awake.
#[derive(Clone, Copy, Debug)]
pub struct Sensor {
    pub test: Test,
    pub wanted: bool,
    pub mask: u32,
    /// Its rungs. They are the same rung twice if the range has only one end.
    pub rungs: [u32; 2],
}

/// Those who listen to one column.
#[derive(Clone, Debug, Default)]
pub struct Audience {
    /// Its ladder, within [`Listeners::heights`].
    pub rungs: Range<u32>,
    /// Its place among the columns of the same owner that have a ladder.
    pub gauge: u32,
    /// The clocks that do more with the value than compare it with a constant.
    pub readers: Vec<u32>,
}

#[derive(Debug)]
pub struct Listeners {
    /// By column of the kind.
    pub own: Vec<Audience>,
    /// By column of the world.
    pub world: Vec<Audience>,
    /// By flag: each edge, and the state of the flag that sets its bits.
    pub flags: Vec<Vec<(Edge, bool)>>,
    /// By rung: a value is above the rung if it is at least this.
    pub heights: Vec<f64>,
    /// By rung.
    pub edges: Vec<Edge>,
    /// The rungs of the kind's own columns come first, and are this many.
    pub own_rungs: u32,
    /// The kind's rungs that are watched even while their pair sleeps.
    pub standing: Vec<u32>,
    pub sensors: Vec<Sensor>,
    /// The kind's columns that have a ladder, by gauge. Those that rules write come first, and are `swept`.
    pub gauges: Vec<Column>,
    pub swept: usize,
}

struct Rung {
    height: f64,
    edge: Edge,
    /// The sensor that it belongs to.
    sensor: Option<usize>,
}

pub struct ListenersBuilder<'l> {
    layout: &'l Layout,
    kind: KindId,
    /// For the kind and then for the world, by column.
    columns: [Vec<(Vec<Rung>, Vec<u32>)>; 2],
    flags: Vec<Vec<(Edge, bool)>>,
    sensors: Vec<Sensor>,
}

impl<'l> ListenersBuilder<'l> {
    pub fn new(layout: &'l Layout, kind: KindId) -> Self {
        let blank = |kind: KindId| layout.kind(kind).columns.iter().map(|_| Default::default()).collect();
        let flags = vec![Vec::new(); layout.flags.len()];
        Self { layout, kind, columns: [blank(kind), blank(KindId::WORLD)], flags, sensors: Vec::new() }
    }

    pub fn sensor_count(&self) -> u32 {
        self.sensors.len() as u32
    }

    fn writer(&self, of_world: bool, column: Column) -> Writer {
        self.layout.info(if of_world { KindId::WORLD } else { self.kind }, column).writer
    }

    pub fn on_flag(&mut self, flag: Flag, wanted: bool, edge: Edge) {
        self.flags[flag.index()].push((edge, wanted));
    }

    pub fn on_test(&mut self, test: Test, wanted: bool, edge: Edge, only_while_awake: bool) {
        let ends = [(test.low, f64::NEG_INFINITY, test.low), (test.high, f64::INFINITY, test.high.next_up())];
        let heights: Vec<f64> = ends.iter().filter(|(end, open, _)| end != open).map(|&(.., height)| height).collect();
        if heights.is_empty() || self.writer(test.of_world, test.column) == Writer::Nothing {
            return;
        }
        let sensor = only_while_awake.then(|| {
            self.sensors.push(Sensor { test, wanted, mask: edge.mask, rungs: [u32::MAX; 2] });
            self.sensors.len() - 1
        });
        let (ladder, _) = &mut self.columns[usize::from(test.of_world)][test.column.index()];
        ladder.extend(heights.into_iter().map(|height| Rung { height, edge, sensor }));
    }

    pub fn on_any_write(&mut self, of_world: bool, column: Column, clock: u32) {
        let announced = matches!(self.writer(of_world, column), Writer::Calendar | Writer::Effects);
        let (_, readers) = &mut self.columns[usize::from(of_world)][column.index()];
        if announced && readers.last() != Some(&clock) {
            readers.push(clock);
        }
    }

    pub fn finish(mut self) -> Listeners {
        let columns = std::mem::take(&mut self.columns);
        let (mut heights, mut edges, mut standing) = (Vec::new(), Vec::new(), Vec::new());
        let [mut own, world] = columns.map(|columns| {
            let audiences = columns.into_iter().map(|(mut ladder, readers)| {
                ladder.sort_by(|a, b| a.height.total_cmp(&b.height));
                let first = heights.len() as u32;
                for (number, rung) in (first..).zip(ladder) {
                    heights.push(rung.height);
                    edges.push(rung.edge);
                    match rung.sensor.map(|sensor| &mut self.sensors[sensor].rungs) {
                        Some(rungs) => *rungs = [rungs[0].min(number), number],
                        None => standing.push(number),
                    }
                }
                Audience { rungs: first..heights.len() as u32, gauge: 0, readers }
            });
            audiences.collect::<Vec<Audience>>()
        });
        let own_rungs = own.last().map_or(0, |audience| audience.rungs.end);
        standing.retain(|&rung| rung < own_rungs);

        let is_swept = |column: &Column| self.writer(false, *column) == Writer::Rules;
        let mut gauges: Vec<Column> = (0..own.len() as u32).map(Column).collect();
        gauges.retain(|column| !own[column.index()].rungs.is_empty());
        gauges.sort_by_key(|column| !is_swept(column));
        for (gauge, column) in (0..).zip(&gauges) {
            own[column.index()].gauge = gauge;
        }
        let swept = gauges.partition_point(is_swept);
        Listeners {
            own,
            world,
            flags: self.flags,
            heights,
            edges,
            own_rungs,
            standing,
            sensors: self.sensors,
            gauges,
            swept,
        }
    }
}

impl Listeners {
    /// The first rung of a ladder that `value` is below, or the ladder's end.
    #[inline(always)]
    pub fn climb(&self, rungs: &Range<u32>, value: f64) -> u32 {
        let ladder = &self.heights[rungs.start as usize..rungs.end as usize];
        rungs.start + ladder.partition_point(|&height| height <= value) as u32
    }

    /// The heights just below and just above a position. No value is ever past a NaN, which stands for no rung.
    #[inline(always)]
    pub fn bounds(&self, rungs: &Range<u32>, position: u32) -> (f64, f64) {
        let height = |rung: u32| if rungs.contains(&rung) { self.heights[rung as usize] } else { f64::NAN };
        (height(position.wrapping_sub(1)), height(position))
    }
}
