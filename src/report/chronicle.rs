//! The chronicle of one campaign.

use std::borrow::Cow;
use std::io::{self, Write};

use indexmap::IndexMap;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::Report;
use super::csv::{BLANK, Cell, Sheet};
use super::ending::{self, value};
use super::words::{conditions, write_assumptions};
use crate::model::Model;
use crate::sim::Cause;
use crate::source::{count_of, printable};
use crate::study::catalog::end_within_a_month;
use crate::study::{ChangeEntry, Chronicle, Effect, Entry, FiringEntry, KindEntry, NamedValue};

/// An effect on every nation would otherwise fill the screen.
const MAX_CHANGES: usize = 8;
const MAX_NATION_WIDTH: usize = 24;

/// Serializes a sequence without gathering it first.
struct Streamed<F>(F);

impl<I: Iterator<Item: Serialize>, F: Fn() -> I> Serialize for Streamed<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

impl<'m> Serialize for Chronicle<'m> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let model = self.model;
        let nations: IndexMap<&str, _> = self.nations().map(|nation| (nation.id, nation)).collect();
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("seed", &self.seed)?;
        map.serialize_entry("campaign", &self.campaign)?;
        map.serialize_entry("law", &model.law)?;
        map.serialize_entry("start", &model.calendar.start)?;
        map.serialize_entry("end", &model.calendar.end())?;
        end_within_a_month(model.calendar).iter().try_for_each(|date| map.serialize_entry("end_date", date))?;
        self.until.iter().try_for_each(|date| map.serialize_entry("until", date))?;
        map.serialize_entry("assumptions", &model.assumptions)?;
        if !model.outlook.supposed.is_empty() {
            map.serialize_entry("supposed", &model.outlook.supposed)?;
        }
        map.serialize_entry("firings", &Streamed(|| self.firings()))?;
        map.serialize_entry("actions", &Streamed(|| self.actions()))?;
        map.serialize_entry("journals", self.annals())?;
        map.serialize_entry("nations", &nations)?;
        let by_id = |kind: KindEntry<'m>| (kind.noun, kind.members.into_iter().map(|it| (it.id, it)).collect());
        let entities: IndexMap<&str, IndexMap<&str, _>> = self.kinds().map(by_id).collect();
        if !entities.is_empty() {
            map.serialize_entry("entities", &entities)?;
        }
        map.serialize_entry("world", &self.world)?;
        map.end()
    }
}

impl Report for Chronicle<'_> {
    fn write_text(&self, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
        let model = self.model;
        let conditions = conditions(model.calendar.start, &model.calendar.end_text(), model.law);
        writeln!(out, "Campaign {} of seed {}, {conditions}", self.campaign, self.seed)?;
        write_assumptions(&model.assumptions, verbose, out)?;
        writeln!(out)?;

        let width = self.nations().map(|nation| nation.id.chars().count()).max().unwrap_or(0).min(MAX_NATION_WIDTH);
        let margin = " ".repeat(width + "1836-01-01    ".len());
        let mut is_empty = true;
        for entry in self.entries() {
            let (nation, heading, changes) = match &entry {
                Entry::Firing(firing) => {
                    let nation = if firing.kind.is_some() { firing.owner.unwrap_or_default() } else { firing.nation };
                    (nation, heading(firing, model), firing.changes.as_slice())
                }
                // What it fires says so itself.
                Entry::Action(action) if action.changes.is_empty() => continue,
                Entry::Action(action) => {
                    (action.nation.unwrap_or_default(), "An action of the scenario".into(), action.changes.as_slice())
                }
                Entry::Journal(annal) => {
                    ("", format!("[{}, step {}] {}", annal.journal, annal.step, annal.text), [].as_slice())
                }
            };
            let subject = if let Entry::Firing(firing) = &entry { firing.nation } else { nation };
            writeln!(out, "{}  {:width$}  {}", entry.date(), printable(nation), printable(&heading))?;
            let mut line = |label: &str, text: Option<&str>| match text.filter(|text| !text.is_empty()) {
                Some(text) => writeln!(out, "{margin}  {label}{}", printable(text)),
                None => Ok(()),
            };
            if let Entry::Firing(firing) = &entry {
                line("", firing.texts.description.as_deref().filter(|_| verbose))?;
                line("Picture: ", firing.image_name.filter(|_| verbose))?;
                line("> ", firing.texts.text.as_deref())?;
                line("  ", firing.texts.hover_text.as_deref().filter(|_| verbose))?;
            }
            line("", Some(&describe(changes, subject, if verbose { usize::MAX } else { MAX_CHANGES })))?;
            is_empty = false;
        }
        if is_empty {
            writeln!(out, "Nothing happened.")?;
        }
        ending::write(self, verbose, out)
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let headings = ["row", "id", "text", "date", "nation", "option", "option_text", "cause", "parent", "changes"];
        let mut sheet = Sheet::new(out, &headings)?;
        // By firing: its place among all the rows.
        let mut rows = Vec::new();
        for (row, entry) in self.entries().enumerate() {
            match entry {
                Entry::Firing(firing) => {
                    rows.push(row);
                    let kind = if firing.is_decision { "decision" } else { "event" };
                    let (date, changes) =
                        (firing.date.to_string(), describe(&firing.changes, firing.nation, usize::MAX));
                    let names =
                        [kind, firing.event, firing.texts.title.as_deref().unwrap_or_default(), &date, firing.nation]
                            .map(Cell::Text);
                    sheet.row(names.into_iter().chain([
                        firing.option.map_or(BLANK, |option| Cell::Number(f64::from(option))),
                        Cell::Text(firing.texts.text.as_deref().unwrap_or_default()),
                        Cell::Text(firing.cause.name()),
                        firing.parent.map_or(BLANK, |parent| Cell::Number(rows[parent] as f64)),
                        Cell::Text(&changes),
                    ]))?;
                }
                Entry::Journal(annal) => {
                    sheet.row(["journal", &annal.journal, &annal.text, &annal.date.to_string()].map(Cell::Text))?;
                }
                Entry::Action(action) => {
                    let nation = action.nation.unwrap_or_default();
                    let (date, changes) = (action.date.to_string(), describe(&action.changes, nation, usize::MAX));
                    sheet.row(["action", "", "", &date, nation, "", "", "", "", &changes].map(Cell::Text))?;
                }
            }
        }
        let model = self.model;
        let settings = [
            ("seed", self.seed.to_string()),
            ("campaign", self.campaign.to_string()),
            ("law", model.law.name().into()),
        ];
        let settings: Vec<_> = settings.into_iter().chain(self.until.map(|date| ("until", date.to_string()))).collect();
        sheet.finish_with(&settings, &model.assumptions)
    }
}

fn heading(firing: &FiringEntry, model: &Model) -> String {
    let verb = if firing.is_decision { "taken in" } else { "fired by" };
    let cause: Cow<str> = match (firing.cause, firing.sender) {
        (_, Some((nation, event))) if nation == firing.nation => format!("{verb} {event}").into(),
        (_, Some((nation, event))) => format!("{verb} {event} in {nation}").into(),
        (Cause::Action, None) => format!("{verb} an action").into(),
        (Cause::Decision, None) => "a decision".into(),
        (cause, None) if cause == Cause::Rule || !firing.has_a_clock => format!("{verb} {}", model.rule_noun()).into(),
        (_, None) => "by its MTTH".into(),
    };
    let whose = match firing.kind {
        None => String::new(),
        Some(kind) if !model.game.is_absent() => format!("in {kind} {}, ", firing.nation),
        // The id of one that was made in play tells its kind.
        Some(kind) if firing.nation.strip_prefix(kind).is_some_and(|it| it.starts_with('#')) => {
            format!("for {}, ", firing.nation)
        }
        Some(kind) => format!("for {kind} {}, ", firing.nation),
    };
    let cause = whose + &cause;
    match &firing.texts.title {
        Some(title) => format!("{title}  ({}, {cause})", firing.event),
        None => format!("{}  ({cause})", firing.event),
    }
}

/// The first `most` changes, in one line. Those of `nation` itself go without its name.
fn describe(changes: &[ChangeEntry], nation: &str, most: usize) -> String {
    let mut line = String::new();
    for change in changes.iter().take(most) {
        line.extend([if line.is_empty() { "" } else { "; " }, if change.secret { "(secret) " } else { "" }]);
        match (change.nation, &change.what) {
            (Some(entity), Effect::Created { .. }) => line += entity,
            (None, _) => line += "world.",
            (Some(other), _) if other != nation => line.extend([other, ": "]),
            _ => {}
        }
        let shown = |held: &NamedValue| match held {
            NamedValue::Text("") if change.is_a_link => "nobody".to_owned(),
            NamedValue::Text(id) if change.is_a_link => (*id).to_owned(),
            _ => value(held),
        };
        match &change.what {
            Effect::Assigned { variable, from, to } => line.extend([variable, " ", &shown(from), " -> ", &shown(to)]),
            Effect::Element { variable, key, from, to } => {
                line += &format!("{variable}[{key}] {} -> {}", value(from), value(to))
            }
            Effect::Created { .. } => line += " is created",
            Effect::Member { variable, member, added } => {
                line.extend([*variable, if *added { " gains " } else { " loses " }, *member])
            }
            Effect::Modifier { modifier, added, months } => {
                line.extend([if *added { "gains " } else { "loses " }, modifier]);
                let lasts = change.days.map(|days| (days, "day")).or(months.map(|months| (months, "month")));
                line.extend(lasts.map(|(count, unit)| format!(" for {}", count_of(count as usize, unit))));
            }
        }
    }
    if changes.len() > most {
        line += &format!("; and {} more", changes.len() - most);
    }
    line
}
