//! Reach and findings, as text.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::words::{Grid, paragraph};
use crate::model::{Urgency, named};
use crate::source::{count_of, grouped, list_of};
use crate::study::{Fault, Finding, Odds, Reach};

/// A large mod can have hundreds.
pub const SHOWN: usize = 10;
const MAX_TITLES: usize = 12;
/// More assumptions than this are only counted. The JSON names them.
const FEW_ASSUMED: usize = 6;

/// The message, with what it costs and what it rests on.
pub fn sentence(finding: &Finding, odds: &Odds) -> String {
    let assumed = match finding.assumed.as_slice() {
        [] => String::new(),
        many if many.len() > FEW_ASSUMED => format!(" This rests on {} assumptions.", many.len()),
        assumed => format!(" This rests on assumed values: {}.", assumed.join(", ")),
    };
    format!("{}{}{assumed}", finding.message, costs(finding, odds))
}

/// The events that the message does not name itself.
fn costs(finding: &Finding, odds: &Odds) -> String {
    let name = |id: &String| named(id, odds.event(id).and_then(|event| event.title.as_deref()));
    let others: Vec<&String> =
        finding.events.iter().filter(|id| !finding.message.contains(&format!("`{id}`"))).collect();
    let more = others.len().checked_sub(MAX_TITLES + 1).map(|rest| format!("{} more", grouped(rest as u64 + 1)));
    let names = list_of(others.iter().take(MAX_TITLES).map(|id| name(id)).chain(more), "and");
    match finding.code.as_str() {
        _ if others.is_empty() => String::new(),
        "impossible" if others.len() == finding.events.len() => format!(" They are {names}."),
        _ if finding.kind == Fault::Warning => format!(" It touches {names}."),
        "loop" | "spam" | "endless-loop" => format!(" It brings {names} too."),
        _ => format!(" That keeps away {names} too."),
    }
}

/// How many events have each reach.
pub fn reach_counts(odds: &Odds) -> Option<String> {
    let mut counts = BTreeMap::new();
    odds.listed().filter_map(|event| event.reach).for_each(|reach| *counts.entry(reach).or_insert(0) += 1);
    let counts: Vec<String> =
        counts.into_iter().map(|(reach, count)| format!("{} {}", grouped(count), reach.name())).collect();
    let whose = if odds.nation.is_some() { ", for any nation" } else { "" };
    (!counts.is_empty()).then(|| format!("Reach{whose}: {}.", counts.join(", ")))
}

/// What a reach means, unless the event was seen.
pub fn explained(reach: Reach, needs: &[String]) -> Option<String> {
    let meaning = match reach {
        Reach::Seen => return None,
        Reach::Earlier => "it came before the save".into(),
        Reach::Blocked => "a word that portent does not know is in the way of any answer".into(),
        Reach::Disabled => "it is switched off, or all that leads to it is".into(),
        Reach::Impossible => "with these files, no game, no luck and no player can bring it".into(),
        Reach::Rare => "it had a chance, and was unlucky".into(),
        Reach::Later => "every way to it waits for a date after the end".into(),
        Reach::PlayerOnly => "it takes a person to play, or a choice that the AI never makes".into(),
        Reach::NeedsGame => {
            format!("it waits for state that the game moves, and portent only stands in for ({})", needs.join(", "))
        }
        Reach::Unreached => "no campaign got there, though nothing proves that none can".into(),
    };
    Some(format!("Its reach is {}: {meaning}.", reach.name()))
}

pub fn heading(odds: &Odds) -> String {
    let accepted = match odds.accepted.len() {
        0 => String::new(),
        count => format!(", besides {} in the baseline", grouped(count as u64)),
    };
    match odds.findings.len() {
        0 => format!("No findings{accepted}."),
        1 => format!("1 finding{accepted}"),
        count => format!("{}{accepted}, in the order to mend them", count_of(count, "finding")),
    }
}

/// Where it is, and what to do.
pub fn advice(finding: &Finding) -> String {
    let parts = finding
        .position
        .iter()
        .map(ToString::to_string)
        .chain((!finding.help.is_empty()).then(|| finding.help.clone()));
    parts.collect::<Vec<_>>().join(": ")
}

pub fn write(odds: &Odds, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out)?;
    reach_counts(odds).iter().try_for_each(|counts| paragraph(0, counts, out))?;
    writeln!(out, "{}", heading(odds))?;
    let (shown, rest) =
        odds.findings.split_at(if verbose { odds.findings.len() } else { odds.findings.len().min(SHOWN) });
    let mut grid = Grid::plain().indented();
    for finding in shown {
        grid.row([finding.code.replace('-', "\u{a0}"), sentence(finding, odds)]);
        grid.row([String::new(), advice(finding)]);
    }
    grid.write(out)?;
    if !rest.is_empty() {
        let counted = |same: &[Finding]| format!("{} {}", grouped(same.len() as u64), urgency(same[0].urgency));
        let counts = list_of(rest.chunk_by(|a, b| a.urgency == b.urgency).map(counted), "and");
        writeln!(
            out,
            "...and {} more: {counts}. --verbose, or --html report.html, shows them all.",
            grouped(rest.len() as u64)
        )?;
    }
    Ok(())
}

pub fn urgency(urgency: Urgency) -> &'static str {
    match urgency {
        Urgency::Certain => "certain",
        Urgency::Likely => "likely",
        Urgency::Unproved => "unproved",
        Urgency::Minor => "minor",
    }
}
