//! The chronicle of one campaign.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::Report;
use super::csv::{BLANK, Cell, Sheet};
use super::ending;
use super::telling::Teller;
use super::words::{conditions, write_assumptions};
use crate::source::printable;
use crate::study::catalog::end_within_a_month;
use crate::study::{Chronicle, Entry, KindEntry};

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

        let teller = Teller::for_readers(model);
        let width = self
            .nations()
            .map(|nation| teller.name(nation.id).chars().count())
            .max()
            .unwrap_or(0)
            .min(MAX_NATION_WIDTH);
        let margin = " ".repeat(width + "1836-01-01    ".len());
        let mut is_empty = true;
        for entry in self.entries() {
            let (nation, heading, changes) = match &entry {
                Entry::Firing(firing) => {
                    let nation = if firing.kind.is_some() { firing.owner.unwrap_or_default() } else { firing.nation };
                    (nation, teller.heading(firing), firing.changes.as_slice())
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
            writeln!(out, "{}  {:width$}  {}", entry.date(), printable(teller.name(nation)), printable(&heading))?;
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
            line("", Some(&teller.changes(changes, subject, if verbose { usize::MAX } else { MAX_CHANGES })))?;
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
        let (mut rows, teller) = (Vec::new(), Teller::with_ids(self.model));
        for (row, entry) in self.entries().enumerate() {
            match entry {
                Entry::Firing(firing) => {
                    rows.push(row);
                    let kind = if firing.is_decision { "decision" } else { "event" };
                    let (date, changes) =
                        (firing.date.to_string(), teller.changes(&firing.changes, firing.nation, usize::MAX));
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
                    let (date, changes) =
                        (action.date.to_string(), teller.changes(&action.changes, nation, usize::MAX));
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
