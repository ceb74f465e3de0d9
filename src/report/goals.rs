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

/// As [`figure`], with more decimals if a number so large needs them to tell the ends of a range apart.
fn shown(goal: &GoalOdds, value: f64, [low, high]: [f64; 2]) -> String {
    let rounded = |end: f64| number(end).parse().unwrap_or(end);
    let (width, is_a_share) = (high - low, matches!(goal.measure, Measure::Chance | Measure::Always));
    match goal.measure {
        _ if !is_a_share
            && value.is_finite()
            && width > 0.0
            && (rounded(high) - rounded(low) - width).abs() > width / 2.0 =>
        {
            format!("{value:.*}", (1.0 - libm::log10(width).floor()).clamp(0.0, 17.0) as usize)
        }
        Measure::Median if !goal.has_dates => number(value),
        measure => figure(measure, value),
    }
}

pub fn result(goal: &GoalOdds) -> String {
    shown(goal, goal.estimate.value, [goal.estimate.low, goal.estimate.high])
}

pub fn interval(goal: &GoalOdds) -> String {
    let Estimate { low, high, .. } = goal.estimate;
    range(low, high, |value| shown(goal, value, [low, high]))
}

pub fn wanted(goal: &GoalOdds) -> String {
    goal.between.map_or(String::new(), |[low, high]| range(low, high, |value| shown(goal, value, [low, high])))
}

pub fn verdict(goal: &GoalOdds) -> &'static str {
    goal.verdict.map_or("", Verdict::name)
}

pub fn numbers(estimate: Estimate) -> [Cell<'static>; 3] {
    [estimate.value, estimate.low, estimate.high].map(Cell::Number)
}

/// What the table does not say.
pub fn notes(goal: &GoalOdds) -> Vec<String> {
    let (counted, is_measured) =
        (count_of(goal.campaigns as usize, "campaign"), goal.campaigns > 0 && !goal.is_blocked());
    let given = match goal.campaigns {
        0 => "was never measured: its `given` held at the end of no campaign.".into(),
        _ => format!("counts only the {counted} in which its `given` held."),
    };
    let held = goal.might_reach.map(|[low, high]| {
        let (values, cure) = match low.is_finite() && high.is_finite() {
            true => (format!("anywhere from {} to {}", number(low), number(high)), "narrow"),
            false => ("far beyond those seen".into(), "bound"),
        };
        format!(
            "is unsure because a rare campaign might give a value {values}, and move the mean more than {counted} can \
             rule out. Play more, {cure} the value with `min` and `max`, or ask for its `median`."
        )
    });
    let breach = goal.replay.as_ref().zip(goal.broken_on).map(|(replay, month)| {
        let (share, which) = (percent(1.0 - goal.estimate.value), if goal.is_conditional { "those " } else { "" });
        format!("is broken in {share} of {which}campaigns. To see it happen, in {month}: {replay}")
    });
    let notes = [
        (goal.is_conditional && !goal.is_blocked()).then_some(given),
        (goal.rough && held.is_none()).then(|| "has a rough range: a few campaigns decide its mean, or could.".into()),
        held,
        goal.grade.as_ref().map(|grade| format!("is {}.", grade.described())),
        (goal.measure == Measure::Always && goal.verdict == Some(Verdict::Unsure) && is_measured)
            .then(|| format!("was not broken in {counted}, but it takes 4,000 to meet it.")),
        breach,
    ];
    notes.into_iter().flatten().map(|note| format!("\"{}\" {note}", goal.name)).collect()
}

pub fn write(goals: &[GoalOdds], out: &mut dyn Write) -> io::Result<()> {
    if goals.is_empty() {
        return Ok(());
    }
    let mut grid = Grid::with_headings(&["Goal", "Measure", ">Result", "95% range", "Wanted", "Verdict"]);
    for goal in goals {
        grid.row([&goal.name, goal.measure.name(), &result(goal), &interval(goal), &wanted(goal), verdict(goal)]);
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
