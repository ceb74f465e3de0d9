//! Goals, as every command shows them.

use std::io::{self, Write};

use indexmap::IndexMap;

use super::csv::Cell;
use super::plot::Plot;
use super::sweep::Line;
use super::words::{Grid, range};
use crate::model::Measure;
use crate::source::{count_of, number, percent, printable};
use crate::study::{Estimate, GoalOdds, Verdict};

/// The table has a row for so many values of a text, and one for all the rest.
const FEW_SHARES: usize = 12;

/// A goal's value, in the form that suits its measure.
pub fn figure(measure: Measure, value: f64) -> String {
    match measure {
        Measure::Chance | Measure::Always | Measure::Shares => percent(value),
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

/// A value of a text, as a label.
pub fn share_name(text: &str) -> &str {
    if text.is_empty() { "(none)" } else { text }
}

/// Each value's share at several points, given the shares and the campaigns of each. The commonest comes first.
pub fn share_lines(points: &[(&IndexMap<String, Estimate>, u64)]) -> Vec<Line> {
    let mut totals: IndexMap<&String, f64> = IndexMap::new();
    points.iter().flat_map(|point| point.0).for_each(|(text, share)| *totals.entry(text).or_default() += share.value);
    totals.sort_by(|_, a, _, b| b.total_cmp(a));
    let line = |&text: &&String| {
        let shares = points.iter().map(|it| it.0.get(text).copied().unwrap_or(Estimate::unseen_in(it.1)));
        Line { name: share_name(text).into(), estimates: shares.collect() }
    };
    totals.keys().map(line).collect()
}

/// The rows that follow a goal's own in a sheet: what each is, its text, and its figures.
pub fn further_rows(goal: &GoalOdds) -> Vec<(&'static str, String, Estimate)> {
    let mut rows: Vec<_> = goal.shares.iter().map(|(text, &share)| ("share", text.clone(), share)).collect();
    for point in &goal.series {
        rows.extend((goal.measure != Measure::Shares).then(|| ("series", point.date.to_string(), point.estimate)));
        rows.extend(point.shares.iter().map(|(text, &share)| ("series", format!("{} {text}", point.date), share)));
    }
    rows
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

pub fn write(goals: &[GoalOdds], verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    if goals.is_empty() {
        return Ok(());
    }
    let mut grid = Grid::with_headings(&["Goal", "Measure", ">Result", "95% range", "Wanted", "Verdict"]);
    let (mut rest, indented) = (goals.iter().peekable(), |text: &str| format!("\u{a0}\u{a0}{}", share_name(text)));
    while let Some(goal) = rest.next() {
        let own = if goal.shares.is_empty() { result(goal) } else { String::new() };
        grid.row([&goal.name, goal.measure.name(), &own, &interval(goal), &wanted(goal), verdict(goal)]);
        let mut shares = goal.shares.clone();
        while let Some(part) = rest.next_if(|next| next.value_in(goal).is_some()) {
            let text = part.value_in(goal).unwrap_or_default();
            grid.row([&indented(text), "", &result(part), &interval(part), &wanted(part), verdict(part)]);
            shares.shift_remove(text);
        }
        let shown = if verbose { usize::MAX } else { FEW_SHARES };
        for (text, share) in shares.iter().take(shown) {
            grid.row([&indented(text), "", &percent(share.value), &range(share.low, share.high, percent)]);
        }
        if shares.len() > shown {
            let others = percent(shares.values().skip(shown).map(|share| share.value).sum());
            grid.row([&indented(&count_of(shares.len() - shown, "other")), "", &others]);
        }
    }
    writeln!(out)?;
    grid.write(out)?;
    write_notes(goals, out)?;
    goals.iter().filter(|goal| goal.series.len() > 1).try_for_each(|goal| write_series(goal, verbose, out))
}

/// A plot; and if `verbose`, its figures.
fn write_series(goal: &GoalOdds, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    let (first, last) = (goal.series[0].date, goal.series[goal.series.len() - 1].date);
    let lines = match goal.measure {
        Measure::Shares => share_lines(&goal.series.iter().map(|it| (&it.shares, goal.campaigns)).collect::<Vec<_>>()),
        _ => vec![Line { name: String::new(), estimates: goal.series.iter().map(|it| it.estimate).collect() }],
    };
    let places = || goal.series.iter().map(|it| f64::from(it.date.0 - first.0) / f64::from(last.0 - first.0));
    let points = |line: &Line| places().zip(line.estimates.iter().map(|it| it.value)).collect();
    let plot = Plot {
        title: goal.name.clone(),
        lines: lines.iter().map(|line| (line.name.clone(), points(line))).collect(),
        labels: [first.to_string(), String::new(), last.to_string()],
        ..Plot::default()
    };
    plot.write(|value| figure(goal.measure, value), out)?;
    if !verbose {
        return Ok(());
    }
    let mut grid = Grid::plain().indented().unwrapped();
    grid.row(
        ["Before"]
            .into_iter()
            .chain(lines.iter().map(|it| if it.name.is_empty() { &goal.name } else { &it.name }).map(String::as_str)),
    );
    for (index, point) in goal.series.iter().enumerate() {
        let figures = lines.iter().map(|line| figure(goal.measure, line.estimates[index].value));
        grid.row([point.date.to_string()].into_iter().chain(figures));
    }
    writeln!(out).and_then(|()| grid.write(out))
}

pub fn write_notes(goals: &[GoalOdds], out: &mut dyn Write) -> io::Result<()> {
    let notes = goals.iter().flat_map(notes);
    notes
        .enumerate()
        .try_for_each(|(index, note)| writeln!(out, "{}{}", if index == 0 { "\n" } else { "" }, printable(&note)))
}
