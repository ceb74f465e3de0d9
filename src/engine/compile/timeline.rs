//! Works out in advance what the calendar writes: the date, and the answers of journals.

use crate::engine::program::{Column, Layout, Meaning};
use crate::model::{KindId, Model};

/// In order: each month in which a column of the world takes a new value.
pub fn timeline(model: &Model, layout: &Layout) -> Vec<(u32, Column, f64)> {
    let months = || (0..model.calendar.months).map(|turn| (turn, model.calendar.month(turn)));
    let mut timeline = Vec::new();
    for (column, info) in (0..).map(Column).zip(&layout.kind(KindId::WORLD).columns) {
        let mut changes: Vec<(u32, f64)> = match info.meaning {
            Meaning::Year => months().map(|(turn, month)| (turn, month.year().into())).collect(),
            Meaning::Month => months().map(|(turn, month)| (turn, month.of_year().into())).collect(),
            Meaning::Series(series) => model.series[series.index()].changes.clone(),
            _ => continue,
        };
        changes.dedup_by_key(|change| change.1);
        timeline.extend(changes.into_iter().map(|(turn, value)| (turn, column, value)));
    }
    timeline.sort_by_key(|change| change.0);
    timeline
}
