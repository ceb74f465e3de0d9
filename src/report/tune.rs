//! The numbers that meet the goals.

use std::io::{self, Write};

use indexmap::IndexSet;

use super::csv::{Cell, Sheet};
use super::plot::Plot;
use super::words::{Grid, law, paragraph, write_assumptions, write_lines};
use super::{Report, goals, partial_mark};
use crate::model::{Measure, quoted};
use crate::source::{count_of, list_of, number, percent, printable};
use crate::study::tune::{Adjustment, Curve, Request, Shortfall};
use crate::study::{GoalOdds, Tuning, Verdict};

pub fn heading(tuning: &Tuning) -> String {
    format!(
        "{}{} of seed {}, until {}. {}",
        partial_mark(tuning.partial),
        count_of(tuning.campaigns as usize, "campaign"),
        tuning.seed,
        tuning.end,
        law(tuning.law)
    )
}

/// What came of it; and then which goals it says nothing of, if any.
pub fn outcome(tuning: &Tuning) -> Vec<String> {
    let left_aside = match &tuning.request {
        Request::Wishes { goals_left_aside } => &goals_left_aside[..],
        Request::Goals | Request::Events => &[],
    };
    let (all, not_all) = match left_aside {
        [] => ("every goal", "Not every goal was reached"),
        _ => ("what you asked for", "What you asked for was not reached"),
    };
    let result = match (tuning.met, tuning.changes.is_empty()) {
        (_, true) if tuning.partial => "It stopped before it had found any change to make.".into(),
        _ if tuning.partial => "These are the best values so far. They have not been fully checked.".into(),
        (true, true) => format!("{}{} is met already, so nothing needs to change.", all[..1].to_uppercase(), &all[1..]),
        (true, false) => {
            format!("With these changes {all} is met. All figures are from campaigns that the search did not use.")
        }
        (false, true) if !tuning.had_numbers() => format!("{not_all}, and nothing is named under `tune` to change."),
        (false, true) => format!("{not_all}, and no change was found that helps."),
        (false, false) => format!("{not_all}. These are the best values found."),
    };
    let unchecked = (!left_aside.is_empty()).then(|| {
        let names = list_of(left_aside.iter().map(|name| format!("\"{name}\"")), "and");
        let when = if tuning.changes.is_empty() { "" } else { ", once the changes are written" };
        format!("The scenario's own goals were left aside: {names}. `portent test` checks them{when}.")
    });
    [result].into_iter().chain(unchecked).collect()
}

pub const CHANGE_HEADINGS: [&str; 5] = ["Change", ">From", ">To", "Event's chance", "Where"];

pub fn change_cells(change: &Adjustment) -> [String; 5] {
    let [before, after] = [change.chance_before.value, change.chance_after.value];
    let chances = if before.is_nan() || after.is_nan() {
        "-".into()
    } else {
        format!("{} -> {}", percent(before), percent(after))
    };
    let constant = change
        .constant
        .as_ref()
        .filter(|_| !change.event.is_empty())
        .map(|name| format!(" ({name})"))
        .unwrap_or_default();
    [change.name() + &constant, change.from.to_string(), change.to.to_string(), chances, place(change)]
}

pub const GOAL_HEADINGS: [&str; 7] = ["Goal", ">Before", "95% range", ">After", "95% range", "Wanted", "Verdict"];

pub fn verdict(goal: &GoalOdds) -> &'static str {
    if goal.verdict == Some(Verdict::Missed) { "not\u{a0}reached" } else { goals::verdict(goal) }
}

pub fn goal_cells(before: &GoalOdds, after: &GoalOdds) -> [String; 7] {
    let [was, is] = [before, after].map(goals::result);
    [
        after.name.clone(),
        was,
        goals::interval(before),
        is,
        goals::interval(after),
        goals::wanted(after),
        verdict(after).into(),
    ]
}

/// The reasons, what holds its event back, and then each suggestion.
pub fn shortfall_lines(shortfall: &Shortfall, tuning: &Tuning) -> Vec<String> {
    let measure = tuning.goals.iter().find(|goal| goal.name == shortfall.goal).map(|goal| goal.measure);
    let suggestions = shortfall.suggestions.iter().zip(measure.into_iter().cycle()).map(|(it, measure)| {
        let [halved, doubled] = [it.halved, it.doubled].map(|value| goals::figure(measure, value));
        // JSON's strings are also TOML's.
        let (id, entry) = (&it.event, format!("`tune = [{}]`", serde_json::Value::from(it.event.as_str())));
        let step = match tuning.request {
            Request::Goals => entry,
            Request::Events => format!("`--event {}`", quoted(id)),
            Request::Wishes { .. } => format!("`--vary {}`", quoted(id)),
        };
        format!("Try {step}: half its MTTH gives {halved}, and twice gives {doubled}.")
    });
    let why = shortfall.why.iter().flat_map(super::why::in_brief);
    shortfall.reasons.iter().cloned().chain(why).chain(suggestions).collect()
}

/// Each line to edit, if every goal is met: where it is, how it reads, and how it should.
pub fn edits(tuning: &Tuning) -> IndexSet<[String; 3]> {
    let edit = |change: &Adjustment| {
        let [before, after] = change.lines.as_ref().filter(|[before, after]| before != after)?;
        Some([place(change), format!("- {before}"), format!("+ {after}")])
    };
    tuning.changes.iter().filter(|_| tuning.met).filter_map(edit).collect()
}

fn place(change: &Adjustment) -> String {
    format!("{}:{}", change.position.file, change.position.line)
}

impl Report for Tuning {
    fn write_text(&self, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", heading(self))?;
        write_assumptions(&self.assumptions, verbose, out)?;
        writeln!(out)?;
        outcome(self).iter().try_for_each(|sentence| paragraph(0, sentence, out))?;
        writeln!(out)?;
        if !self.changes.is_empty() {
            let mut grid = Grid::with_headings(&CHANGE_HEADINGS).unwrapped();
            self.changes.iter().for_each(|change| _ = grid.row(change_cells(change)));
            grid.write(out)?;
            writeln!(out)?;
        }
        let mut grid = Grid::with_headings(&GOAL_HEADINGS);
        // Each wanted share has a row of its own.
        let rows = self.before.iter().zip(&self.goals).filter(|(_, goal)| goal.measure != Measure::Shares);
        rows.for_each(|(before, after)| _ = grid.row(goal_cells(before, after)));
        grid.write(out)?;
        goals::write_notes(&self.goals, out)?;
        for shortfall in &self.shortfalls {
            writeln!(out, "\nNot reached: {}", printable(&shortfall.goal))?;
            shortfall_lines(shortfall, self).iter().try_for_each(|line| paragraph(2, line, out))?;
        }
        self.curves.iter().try_for_each(|curve| plot(curve, &self.goals[curve.goal], out))?;
        edits(self).iter().try_for_each(|edit| write_lines(edit, out))
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut sheet = Sheet::new(out, &["row", "id", "text", "before", "after", "low", "high", "verdict"])?;
        for change in &self.changes {
            let (name, place) = (change.name(), place(change));
            sheet.row(
                ["change", &name, &place].map(Cell::Text).into_iter().chain([change.from, change.to].map(Cell::Number)),
            )?;
            if change.event.is_empty() {
                continue;
            }
            let chances =
                [Cell::Number(change.chance_before.value)].into_iter().chain(goals::numbers(change.chance_after));
            sheet.row(["chance", &change.event, ""].map(Cell::Text).into_iter().chain(chances))?;
        }
        for (before, after) in self.before.iter().zip(&self.goals) {
            let figures = [Cell::Number(before.estimate.value)].into_iter().chain(goals::numbers(after.estimate));
            let names = ["goal", &after.name, after.measure.name()].map(Cell::Text);
            sheet.row(names.into_iter().chain(figures).chain([Cell::Text(goals::verdict(after))]))?;
        }
        for shortfall in &self.shortfalls {
            shortfall_lines(shortfall, self)
                .iter()
                .try_for_each(|line| sheet.row(["reason", &shortfall.goal, line].map(Cell::Text)))?;
        }
        if let Request::Wishes { goals_left_aside } = &self.request {
            goals_left_aside.iter().try_for_each(|name| sheet.row(["left_aside", name].map(Cell::Text)))?;
        }
        let mut settings = vec![("seed", self.seed.to_string()), ("law", self.law.name().into())];
        settings.extend(self.partial.then(|| ("partial", "true".to_owned())));
        sheet.finish_with(&settings, &self.assumptions)
    }
}

/// The goal against the number, on a scale of doublings, with the wanted range dotted.
fn plot(curve: &Curve, goal: &GoalOdds, out: &mut dyn Write) -> io::Result<()> {
    let (Some(wanted), Some(first), Some(last)) = (goal.between, curve.points.first(), curve.points.last()) else {
        return Ok(());
    };
    let place = |value: f64| libm::log(value / first.0) / libm::log(last.0 / first.0);
    let plot = Plot {
        title: goal.name.clone(),
        lines: vec![(String::new(), curve.points.iter().map(|point| (place(point.0), point.1.value)).collect())],
        wanted: Some(wanted),
        marks: vec![(place(curve.from), 'o'), (place(curve.to), '^')],
        labels: [number(first.0), format!("{}: o {}, ^ {}", curve.name, curve.from, curve.to), number(last.0)],
    };
    plot.write(|value| goals::figure(goal.measure, value), out)
}
