//! What changed between two versions.

use std::io::{self, Write};

use super::csv::{BLANK, Cell, Sheet};
use super::words::{Grid, law, paragraph, range, write_assumptions};
use super::{Report, goals};
use crate::model::{Measure, Month};
use crate::source::{count_of, grouped, number, percent, printable};
use crate::study::{Aspect, Diff, Estimate, EventDiff, GoalDiff, Outcome, Shift};

const MAX_EVENTS: usize = 25;

pub fn aspect_name(aspect: Aspect) -> String {
    match aspect {
        Aspect::Chance => "chance".into(),
        Aspect::Firings => "times".into(),
        Aspect::First => "first date".into(),
        Aspect::Option(position) => format!("option {position}"),
    }
}

fn signed(value: f64) -> String {
    format!("{}{}", if value > 0.0 { "+" } else { "" }, number(value))
}

/// A change, and its interval.
fn change(estimate: Estimate, scale: f64, unit: &str) -> [String; 2] {
    let show = |value: f64| signed(if scale == 1.0 { value } else { (value * scale * 10.0).round() / 10.0 });
    [
        if estimate.value.is_nan() { String::new() } else { show(estimate.value) + unit },
        range(estimate.low, estimate.high, show),
    ]
}

/// Before, after, the change and its interval.
pub fn figures(shift: &Shift) -> [String; 4] {
    let date = |years: f64| if years.is_finite() { Month::containing(years).to_string() } else { "never".into() };
    let ([before, after], [change, interval]) = match shift.aspect {
        Aspect::Firings => ([shift.before, shift.after].map(number), change(shift.change, 1.0, "")),
        Aspect::First => ([shift.before, shift.after].map(date), change(shift.change, 12.0, "\u{a0}months")),
        Aspect::Chance | Aspect::Option(_) => {
            ([shift.before, shift.after].map(percent), change(shift.change, 100.0, "\u{a0}points"))
        }
    };
    [before, after, change, interval]
}

pub fn goal_figures(goal: &GoalDiff) -> [String; 4] {
    let [before, after] = [goal.before, goal.after].map(|value| goals::figure(goal.measure, value));
    let is_a_share = matches!(goal.measure, Measure::Chance | Measure::Always);
    let [change, interval] =
        if is_a_share { change(goal.change, 100.0, "\u{a0}points") } else { change(goal.change, 1.0, "") };
    [before, after, change, interval]
}

/// An event's id, with what else there is to know of it.
pub fn labelled(event: &EventDiff) -> String {
    let notes: Vec<&str> =
        event.status.into_iter().chain(event.standing.as_ref().map(|standing| standing.name())).collect();
    if notes.is_empty() { event.id.clone() } else { format!("{} ({})", event.id, notes.join(", ")) }
}

pub fn heading(diff: &Diff) -> String {
    let earlier = (diff.law_before != diff.law).then(|| format!(" Before, it was {}.", diff.law_before.name()));
    let [before, after] = [&diff.before, &diff.after].map(|odds| format!("from {} until {}", odds.start, odds.end));
    let dates = (before != after).then(|| format!(" They ran {before} before, and {after} after."));
    let whose = diff.nation.as_ref().map(|nation| format!(" Only the events of {nation} are counted."));
    let pairs = format!("{} of campaigns of seed {}.", count_of(diff.campaigns as usize, "pair"), diff.seed);
    format!("{pairs} {}{}", law(diff.law), [earlier, dates, whose].into_iter().flatten().collect::<String>())
}

pub fn tally(diff: &Diff) -> String {
    let [changed, undetected, identical] =
        [Outcome::Changed, Outcome::Undetected, Outcome::Identical].map(|it| grouped(diff.count(it) as u64));
    format!("Events: {changed} changed, {undetected} with no change detected, {identical} identical in every campaign.")
}

pub const CAVEAT: &str = "Ranges are for each row alone; the verdicts allow for how many were compared, so that at most 5% of \
    the changes are expected to be false. A first date is a median; its change is a mean, with never counted as the end.";

impl Report for Diff {
    fn write_text(&self, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", printable(&heading(self)))?;
        write_assumptions(&self.assumptions, verbose, out)?;
        writeln!(out, "\n{}", tally(self))?;
        let listed =
            self.events.iter().filter(|event| verbose || event.verdict == Outcome::Changed || event.status.is_some());
        let listed: Vec<&EventDiff> = listed.collect();
        let shown = if verbose { listed.len() } else { listed.len().min(MAX_EVENTS) };
        let mut grid =
            Grid::with_headings(&["Event", "Verdict", "What", ">Before", ">After", ">Change", "95% range"]).unwrapped();
        for event in &listed[..shown] {
            let mut names = [labelled(event), event.verdict.name().to_owned()];
            let mut shifts = event.measures.iter().filter(|shift| shift.significant || verbose).peekable();
            if shifts.peek().is_none() {
                grid.row(&names);
            }
            for shift in shifts {
                grid.row(
                    std::mem::take(&mut names).into_iter().chain([aspect_name(shift.aspect)]).chain(figures(shift)),
                );
            }
        }
        if shown > 0 {
            writeln!(out)?;
            grid.write(out)?;
        }
        if shown < listed.len() {
            writeln!(
                out,
                "...and {} more. --verbose, or --html report.html, shows them all.",
                grouped((listed.len() - shown) as u64)
            )?;
        }
        if !self.goals.is_empty() {
            let mut grid = Grid::with_headings(&["Goal", "Verdict", ">Before", ">After", ">Change", "95% range"]);
            for goal in &self.goals {
                grid.row(
                    [goal.name.clone(), goal.status.unwrap_or(goal.verdict.name()).into()]
                        .into_iter()
                        .chain(goal_figures(goal)),
                );
            }
            writeln!(out)?;
            grid.write(out)?;
        }
        if shown > 0 || self.goals.iter().any(|goal| goal.verdict != Outcome::Identical) {
            writeln!(out)?;
            paragraph(0, CAVEAT, out)?;
        }
        Ok(())
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let headings =
            ["row", "id", "text", "verdict", "before", "after", "change", "low", "high", "significant", "grade"];
        let mut sheet = Sheet::new(out, &headings)?;
        for event in &self.events {
            let grade = event.standing.as_ref().map(|standing| standing.described()).unwrap_or_default();
            let names = ["event", &event.id, event.status.unwrap_or_default(), event.verdict.name()].map(Cell::Text);
            sheet.row(names.into_iter().chain([BLANK; 6]).chain([Cell::Text(&grade)]))?;
            for shift in &event.measures {
                let aspect = aspect_name(shift.aspect);
                let names = ["measure", &event.id, &aspect, ""].map(Cell::Text);
                let figures =
                    [shift.before, shift.after].map(Cell::Number).into_iter().chain(goals::numbers(shift.change));
                let significant = Cell::Text(if shift.significant { "yes" } else { "no" });
                sheet.row(names.into_iter().chain(figures).chain([significant]))?;
            }
        }
        for goal in &self.goals {
            let names = ["goal", &goal.name, goal.measure.name(), goal.verdict.name()].map(Cell::Text);
            sheet.row(
                names.into_iter().chain([goal.before, goal.after].map(Cell::Number)).chain(goals::numbers(goal.change)),
            )?;
        }
        let settings = [
            ("seed", self.seed.to_string()),
            ("campaigns", self.campaigns.to_string()),
            ("law", self.law.name().into()),
        ];
        sheet.finish_with(&settings, &self.assumptions)
    }
}
