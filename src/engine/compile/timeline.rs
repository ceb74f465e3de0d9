//! Works out in advance the calendar's writes: the months in which a script could see the date or a journal change.

use crate::engine::program::{Check, Column, Comparand, Instruction, Layout, Meaning, Network, Op};
use crate::model::{KindId, Model};

/// How a column of the world is read.
#[derive(Clone, Default)]
struct Readings {
    /// Something uses the value itself.
    is_whole: bool,
    /// The cutoffs that it is compared with.
    cutoffs: Vec<f64>,
}

/// In order: each month in which a column takes a new value. One that is only ever compared with constants keeps its
/// old value until a comparison would come out differently.
pub fn timeline(model: &Model, layout: &Layout, code: &[Instruction], networks: &[Network]) -> Vec<(u32, Column, f64)> {
    let columns = &layout.kind(KindId::WORLD).columns;
    let months = || (0..model.calendar.months).map(|turn| (turn, model.calendar.month(turn)));
    let mut timeline = Vec::new();
    for ((column, info), mut readings) in (0..).map(Column).zip(columns).zip(readings(columns.len(), code, networks)) {
        let mut changes: Vec<(u32, f64)> = match info.meaning {
            Meaning::Year => months().map(|(turn, month)| (turn, month.year().into())).collect(),
            Meaning::Month => months().map(|(turn, month)| (turn, month.of_year().into())).collect(),
            Meaning::Series(series) if model.series[series.index()].started_by.is_none() => {
                model.series[series.index()].changes.clone()
            }
            _ => continue,
        };
        readings.cutoffs.sort_unstable_by(f64::total_cmp);
        let bucket = |value: f64| readings.cutoffs.partition_point(|&cutoff| cutoff <= value);
        changes.dedup_by(|a, b| if readings.is_whole { a.1 == b.1 } else { bucket(a.1) == bucket(b.1) });
        timeline.extend(changes.into_iter().map(|(turn, value)| (turn, column, value)));
    }
    timeline.sort_by_key(|change| change.0);
    timeline
}

/// By column of the world.
fn readings(columns: usize, code: &[Instruction], networks: &[Network]) -> Vec<Readings> {
    let mut readings = vec![Readings::default(); columns];
    for instruction in code {
        match instruction.op {
            Op::LoadWorld(column)
            | Op::WithWorld(_, column)
            | Op::Check(Check::Is(_, Comparand::World(column), _) | Check::Holds(_, Comparand::World(column))) => {
                readings[column.index()].is_whole = true;
            }
            Op::Check(Check::InRange { of_world: true, column, low, high, .. }) => {
                readings[column.index()].cutoffs.extend([low, high.next_up()]);
            }
            _ => {}
        }
    }
    for network in networks {
        for list in &network.world.all {
            readings[list.column.index()].cutoffs.extend(list.thresholds.iter().map(|threshold| threshold.cutoff));
        }
    }
    readings
}
