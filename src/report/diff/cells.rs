//! The tables of a comparison, for the terminal and the page alike.

use crate::model::{Measure, Month};
use crate::report::goals;
use crate::report::words::range;
use crate::source::{number, percent};
use crate::study::{Aspect, Diff, Estimate, EventDiff, GoalDiff, GradeReport, Outcome, Shift};

pub fn aspect_name(shift: &Shift) -> String {
    match (shift.aspect, shift.status, shift.option_before) {
        (Aspect::Chance, ..) => "chance".into(),
        (Aspect::Firings, ..) => "times".into(),
        (Aspect::First, ..) => "first date".into(),
        (Aspect::Option(position), Some(status), _) => format!("option {position} ({status})"),
        (Aspect::Option(position), _, Some(before)) => format!("option {position} (was {before})"),
        (Aspect::Option(position), ..) => format!("option {position}"),
    }
}

/// A change, and its interval. `scale` turns it into `unit`, in which one decimal is enough unless that hides it.
fn change(estimate: Estimate, scale: f64, unit: &str) -> [String; 2] {
    let show = |value: f64| {
        let (exact, tenths) = (value * scale, (value * scale * 10.0).round() / 10.0);
        let is_hidden = scale == 1.0 || exact.abs() < 0.1 || tenths.abs() == 100.0;
        format!("{}{}", if value > 0.0 { "+" } else { "" }, number(if is_hidden { exact } else { tenths }))
    };
    [
        if estimate.value.is_nan() { String::new() } else { show(estimate.value) + unit },
        // Pairs that all agree show no spread, which is not to say that there is none.
        if estimate.low < estimate.high { range(estimate.low, estimate.high, show) } else { String::new() },
    ]
}

/// Whether an event is listed unasked, whatever was found of it.
pub fn is_touched(event: &EventDiff) -> bool {
    event.edited || event.status.is_some()
}

/// The events to list: those that were edited, then the greatest changes.
pub fn listed(diff: &Diff, verbose: bool) -> Vec<&EventDiff> {
    let is_listed = |event: &&EventDiff| verbose || event.verdict == Outcome::Changed || is_touched(event);
    let mut events: Vec<&EventDiff> = diff.events.iter().filter(is_listed).collect();
    events.sort_by_key(|event| !event.edited);
    events
}

pub fn verdict(event: &EventDiff) -> &'static str {
    if event.is_blocked() { "blocked" } else { event.verdict.name() }
}

/// What there is to know of an event besides its verdict.
pub fn labels(event: &EventDiff) -> Vec<&'static str> {
    let grade = event.grade.as_ref().filter(|_| !event.is_blocked()).map(GradeReport::name);
    event.status.into_iter().chain(event.edited.then_some("edited")).chain(grade).collect()
}

/// Each is what was compared, before, after, the change, its interval, and a word if the change is not shown to be real.
pub fn rows(event: &EventDiff, diff: &Diff, verbose: bool) -> Vec<[String; 6]> {
    let is_seen = [&diff.before, &diff.after].map(|odds| odds.event(&event.id).is_some_and(|it| it.first.is_some()));
    let is_shown = |shift: &&Shift| match event.verdict {
        Outcome::Changed => verbose || shift.significant,
        _ => verbose || shift.aspect == Aspect::Chance || shift.change.value.abs() > 0.0,
    };
    let date = |years: f64| if years.is_finite() { Month::containing(years).to_string() } else { "never".into() };
    let row = |shift: &Shift| {
        let values = [shift.before, shift.after];
        let ([before, after], [change, interval]) = match shift.aspect {
            Aspect::Firings => (values.map(number), change(shift.change, 1.0, "")),
            Aspect::First => (values.map(date), change(shift.change, 12.0, "\u{a0}months")),
            Aspect::Chance => (values.map(percent), change(shift.change, 100.0, "\u{a0}points")),
            Aspect::Option(_) => {
                ([0, 1].map(|side| share(values[side], is_seen[side])), change(shift.change, 100.0, "\u{a0}points"))
            }
        };
        let doubt = if !shift.significant && shift.change.value.abs() > 0.0 { "unproven" } else { "" };
        [aspect_name(shift), before, after, change, interval, doubt.into()]
    };
    event.measures.iter().filter(is_shown).map(row).collect()
}

/// An option's share, of which there is none if its event was never seen.
pub fn share(share: f64, is_seen: bool) -> String {
    percent(if is_seen { share } else { f64::NAN })
}

pub fn goal_headings(diff: &Diff) -> [&'static str; 7] {
    let is_judged = diff.after.goals.iter().any(|goal| goal.verdict.is_some());
    ["Goal", "Verdict", ">Before", ">After", ">Change", "95% range", if is_judged { "Now" } else { "" }]
}

pub fn goal_cells(goal: &GoalDiff, diff: &Diff) -> [String; 7] {
    let sides = [&diff.before, &diff.after].map(|odds| odds.goal(&goal.name).filter(|it| it.measure == goal.measure));
    let [before, after] = sides.map(|side| side.map_or("-".into(), goals::result));
    let is_a_share = matches!(goal.measure, Measure::Chance | Measure::Always);
    let [change, interval] =
        if is_a_share { change(goal.change, 100.0, "\u{a0}points") } else { change(goal.change, 1.0, "") };
    let verdict = match goal.status {
        Some(status) => status,
        None if goal.grade.as_ref().is_some_and(GradeReport::is_blocked) => "blocked",
        None if goal.before.is_nan() || goal.after.is_nan() => "unmeasured",
        None => goal.verdict.name(),
    };
    [goal.name.clone(), verdict.into(), before, after, change, interval, sides[1].map_or("", goals::verdict).into()]
}
