//! Goals, as every command shows them.

use std::io::{self, Write};

use super::csv::Cell;
use super::words::{Grid, range};
use crate::model::Measure;
use crate::source::{count_of, number, percent, printable};
use crate::study::{Estimate, GoalOdds, Verdict};

/// A goal's value, in the form that suits its measure.
pub fn figure(measure: Measure, value: f64) -> String {
    match measure {
        Measure::Chance | Measure::Always => percent(value),
        Measure::Median if value == f64::INFINITY => "never".into(),
        Measure::Mean | Measure::Median => number(value),
    }
}

pub fn interval(goal: &GoalOdds) -> String {
    range(goal.estimate.low, goal.estimate.high, |value| figure(goal.measure, value))
}

pub fn wanted(goal: &GoalOdds) -> String {
    goal.between.map_or(String::new(), |[low, high]| range(low, high, |value| figure(goal.measure, value)))
}

pub fn verdict(goal: &GoalOdds) -> &'static str {
    goal.verdict.map_or("", Verdict::name)
}

pub fn numbers(estimate: Estimate) -> [Cell<'static>; 3] {
    [estimate.value, estimate.low, estimate.high].map(Cell::Number)
}

/// What the table does not say.
pub fn notes(goal: &GoalOdds) -> Vec<String> {
    let name = &goal.name;
    let counted = count_of(goal.campaigns as usize, "campaign");
    let breach = goal.replay.as_ref().zip(goal.broken_on).map(|(replay, month)| {
        let share = percent(1.0 - goal.estimate.value);
        format!("\"{name}\" is broken in {share} of campaigns. To see it happen, in {month}: {replay}")
    });
    let notes = [
        goal.is_conditional.then(|| format!("\"{name}\" counts only the {counted} in which its `given` held.")),
        (goal.rough && goal.campaigns > 0)
            .then(|| format!("\"{name}\" was other than zero in so few campaigns that its range is rough.")),
        goal.standing.as_ref().map(|standing| format!("\"{name}\" is {}.", standing.described())),
        (goal.measure == Measure::Always && goal.verdict == Some(Verdict::Unsure)).then(|| {
            format!(
                "\"{name}\" was never broken, but is met only after 4,000 such campaigns; `portent test` plays them."
            )
        }),
        breach,
    ];
    notes.into_iter().flatten().collect()
}

pub fn write(goals: &[GoalOdds], out: &mut dyn Write) -> io::Result<()> {
    if goals.is_empty() {
        return Ok(());
    }
    let mut grid = Grid::with_headings(&["Goal", "Measure", ">Result", "95% range", "Wanted", "Verdict"]);
    for goal in goals {
        let value = figure(goal.measure, goal.estimate.value);
        grid.row([&goal.name, goal.measure.name(), &value, &interval(goal), &wanted(goal), verdict(goal)]);
    }
    writeln!(out)?;
    grid.write(out)?;
    write_notes(goals, out)
}

pub fn write_notes(goals: &[GoalOdds], out: &mut dyn Write) -> io::Result<()> {
    let notes = goals.iter().flat_map(notes);
    notes
        .enumerate()
        .try_for_each(|(index, note)| writeln!(out, "{}{}", if index == 0 { "\n" } else { "" }, printable(&note)))
}
