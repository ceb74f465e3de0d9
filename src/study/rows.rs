//! Each campaign's own answers.

use super::ending::NamedValue;
use crate::model::{Measure, Model, Names, Symbol};

/// A row for each campaign, with a cell for each goal.
#[derive(Clone, Debug)]
pub struct Rows {
    goals: Vec<(String, Measure)>,
    texts: Names,
    rows: Vec<(u64, Vec<Option<f64>>)>,
}

impl Rows {
    pub(super) fn new(model: &Model, mut rows: Vec<(u64, Vec<Option<f64>>)>) -> Self {
        rows.sort_unstable_by_key(|row| row.0);
        let goals = model.goals.iter().map(|goal| (goal.name.clone(), goal.measure)).collect();
        Self { goals, texts: model.world.symbols.clone(), rows }
    }

    /// The goals' names, in the order of a row's cells.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.goals.iter().map(|goal| goal.0.as_str())
    }

    /// In order: each campaign's number, and its answers. One is `None` where the goal's `given` failed, and a number
    /// may be infinite, as the date of what never came is.
    pub fn iter(&self) -> impl Iterator<Item = (u64, impl Iterator<Item = Option<NamedValue<'_>>>)> {
        let named = |(answer, goal): (&Option<f64>, &(String, Measure))| {
            answer.map(|value| match goal.1 {
                Measure::Chance | Measure::Always => NamedValue::Boolean(value != 0.0),
                Measure::Mean | Measure::Median => NamedValue::Number(value),
                Measure::Shares => NamedValue::Text(self.texts.name(Symbol::from_value(value).index())),
            })
        };
        self.rows.iter().map(move |(campaign, answers)| (*campaign, answers.iter().zip(&self.goals).map(named)))
    }
}
