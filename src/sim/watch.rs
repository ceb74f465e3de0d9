//! Who must hear of each change.

use super::ladder::Ladder;
use crate::bytecode::{Column, Flag, Layout, Test, Writer};
use crate::model::KindId;

/// The bits of a clock's pair that follow one atom. With none, the pair is only looked at again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub clock: u32,
    pub mask: u32,
}

/// A comparison that is watched only while its pair's gates are open.
#[derive(Clone, Copy, Debug)]
pub struct Sensor {
    pub test: Test,
    pub wanted: bool,
    pub mask: u32,
    /// Its rungs. They are the same rung twice if the range has only one end.
    pub rungs: [u32; 2],
}

/// Those who listen to one column.
#[derive(Clone, Debug)]
pub struct Audience {
    pub ladder: Ladder,
    /// The clocks that do more with the value than compare it with a constant.
    pub readers: Vec<u32>,
    /// Its place in [`Listeners::gauges`], if it has one.
    pub gauge: u32,
    /// It has a ladder, and only a write that is announced can move it.
    pub is_announced: bool,
}

#[derive(Debug)]
pub struct Listeners {
    /// By column of the kind.
    pub own: Vec<Audience>,
    /// By column of the world.
    pub world: Vec<Audience>,
    /// Sorted by flag: each edge, and the state of the flag that sets its bits.
    flag_edges: Vec<(Edge, bool)>,
    /// By flag: where its edges begin.
    flag_starts: Vec<u32>,
    /// By rung.
    pub edges: Vec<Edge>,
    /// By rung of the kind's own columns, which come first: whether it belongs to a sensor. The rest are always watched.
    pub is_sensor: Vec<bool>,
    sensors: Vec<Sensor>,
    /// By clock: where its sensors begin.
    sensor_starts: Vec<u32>,
    /// The kind's columns that have a ladder. Those that rules write come first, and are `swept`.
    pub gauges: Vec<Column>,
    pub swept: usize,
    /// One of the kind's columns has readers.
    pub has_readers: bool,
}

impl Listeners {
    #[inline(always)]
    pub fn sensors_of(&self, clock: u32) -> &[Sensor] {
        &self.sensors[self.sensor_starts[clock as usize] as usize..self.sensor_starts[clock as usize + 1] as usize]
    }

    #[inline(always)]
    pub fn of_flag(&self, flag: Flag) -> &[(Edge, bool)] {
        &self.flag_edges[self.flag_starts[flag.index()] as usize..self.flag_starts[flag.index() + 1] as usize]
    }
}

struct Rung {
    height: f64,
    edge: Edge,
    sensor: Option<usize>,
}

/// A column's rungs and readers, as they are gathered.
type Signups = (Vec<Rung>, Vec<u32>);

pub struct ListenersBuilder<'l> {
    layout: &'l Layout,
    kind: KindId,
    /// For the kind and then for the world, by column.
    columns: [Vec<Signups>; 2],
    flags: Vec<(Flag, Edge, bool)>,
    sensors: Vec<Sensor>,
    sensor_starts: Vec<u32>,
}

impl<'l> ListenersBuilder<'l> {
    pub fn new(layout: &'l Layout, kind: KindId) -> Self {
        let blank = |kind: KindId| layout.kind(kind).columns.iter().map(|_| Signups::default()).collect();
        Self {
            layout,
            kind,
            columns: [blank(kind), blank(KindId::WORLD)],
            flags: Vec::new(),
            sensors: Vec::new(),
            sensor_starts: vec![0],
        }
    }

    /// Call when all that one clock listens to has been said.
    pub fn next_clock(&mut self) {
        self.sensor_starts.push(self.sensors.len() as u32);
    }

    fn writer(&self, of_world: bool, column: Column) -> Writer {
        self.layout.info(if of_world { KindId::WORLD } else { self.kind }, column).writer
    }

    pub fn on_flag(&mut self, flag: Flag, wanted: bool, edge: Edge) {
        self.flags.push((flag, edge, wanted));
    }

    pub fn on_test(&mut self, test: Test, wanted: bool, edge: Edge, is_sensor: bool) {
        let ends = [(test.low, f64::NEG_INFINITY, test.low), (test.high, f64::INFINITY, test.high.next_up())];
        let mut heights = ends.into_iter().filter(|(end, open, _)| end != open).map(|(.., height)| height).peekable();
        if heights.peek().is_none() || self.writer(test.of_world, test.column) == Writer::Nothing {
            return;
        }
        let sensor = is_sensor.then(|| {
            self.sensors.push(Sensor { test, wanted, mask: edge.mask, rungs: [u32::MAX; 2] });
            self.sensors.len() - 1
        });
        let (rungs, _) = &mut self.columns[usize::from(test.of_world)][test.column.index()];
        rungs.extend(heights.map(|height| Rung { height, edge, sensor }));
    }

    pub fn on_any_write(&mut self, of_world: bool, column: Column, clock: u32) {
        let announced = matches!(self.writer(of_world, column), Writer::Calendar | Writer::Effects);
        let (_, readers) = &mut self.columns[usize::from(of_world)][column.index()];
        if announced && readers.last() != Some(&clock) {
            readers.push(clock);
        }
    }

    pub fn finish(mut self) -> Listeners {
        let (mut edges, mut is_sensor) = (Vec::new(), Vec::new());
        let own_rungs = self.columns[0].iter().map(|(rungs, _)| rungs.len()).sum();
        let [mut own, world] = std::mem::take(&mut self.columns).map(|columns| {
            let audiences = columns.into_iter().map(|(mut rungs, readers)| {
                rungs.sort_by(|a, b| a.height.total_cmp(&b.height));
                let heights: Vec<f64> = rungs.iter().map(|rung| rung.height).collect();
                let ladder = Ladder::new(&heights, edges.len() as u32);
                for (number, rung) in (edges.len() as u32..).zip(rungs) {
                    edges.push(rung.edge);
                    is_sensor.push(rung.sensor.is_some());
                    if let Some(rungs) = rung.sensor.map(|sensor| &mut self.sensors[sensor].rungs) {
                        *rungs = [rungs[0].min(number), number];
                    }
                }
                Audience { ladder, readers, gauge: 0, is_announced: false }
            });
            audiences.collect::<Vec<Audience>>()
        });
        is_sensor.truncate(own_rungs);

        let is_swept = |column: &Column| self.writer(false, *column) == Writer::Rules;
        let mut gauges: Vec<Column> = (0..own.len() as u32).map(Column).collect();
        gauges.retain(|column| !own[column.index()].ladder.is_empty());
        gauges.sort_by_key(|column| !is_swept(column));
        for (gauge, column) in (0..).zip(&gauges) {
            (own[column.index()].gauge, own[column.index()].is_announced) = (gauge, !is_swept(column));
        }
        let swept = gauges.partition_point(is_swept);

        self.flags.sort_by_key(|listener| listener.0);
        let start = |flag: u32| self.flags.partition_point(|listener| listener.0.0 < flag) as u32;
        Listeners {
            flag_starts: (0..=self.layout.flags.len() as u32).map(start).collect(),
            flag_edges: self.flags.iter().map(|&(_, edge, wanted)| (edge, wanted)).collect(),
            has_readers: own.iter().any(|audience| !audience.readers.is_empty()),
            own,
            world,
            edges,
            is_sensor,
            sensors: self.sensors,
            sensor_starts: self.sensor_starts,
            gauges,
            swept,
        }
    }
}
