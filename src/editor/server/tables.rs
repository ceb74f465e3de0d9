//! The names that TOML files define and use. What stands around a mistake in such a file is still read.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::mentions::{Mention, Named};
use crate::editor::words::BracketContent;
use crate::model::{KindId, Law, Measure};
use crate::source::{FileId, Span};

type TomlValue<'t> = Spanned<DeValue<'t>>;
/// A key or a string, and where it is written with any quotes.
type TomlString<'v> = (&'v str, std::ops::Range<usize>);

/// What a file's `mods` lists.
pub fn mods_of(text: &str) -> Vec<String> {
    strings(parse(text).get_ref().get("mods")).map(|(path, _)| path.to_owned()).collect()
}

#[derive(Default)]
pub struct Tables<'t> {
    file: FileId,
    text: &'t str,
    pub mentions: Vec<Mention>,
    /// The strings that hold script: where each is written, its value, and what that holds.
    pub passages: Vec<(Span, String, BracketContent<'static>)>,
    pub law: Option<Law>,
}

impl<'t> Tables<'t> {
    /// Reads a scenario or a `mod.toml`.
    pub fn of_declarations(file: FileId, text: &'t str) -> Self {
        let (mut tables, document) = (Self { file, text, ..Self::default() }, parse(text));
        let part = |key: &str| document.get_ref().get(key);
        tables.law = strings(part("law")).find_map(|(name, _)| Law::ALL.into_iter().find(|law| law.name() == name));
        tables.note(Named::Variable(KindId::NATION), true, keys(part("variables")));
        tables.note(Named::Variable(KindId::WORLD), true, keys(part("world")));
        tables.note(Named::Journal, true, keys(part("journals")));
        tables.note(Named::Nation, true, keys(part("nations")));
        for (_, nation) in entries(part("nations")) {
            tables.note(Named::Variable(KindId::NATION), false, keys(Some(nation)).filter(|key| key.0 != "modifiers"));
            tables.note(Named::Modifier, true, strings(nation.get_ref().get("modifiers")));
        }
        for entry in ["choice", "action", "goal"].into_iter().flat_map(|heading| items(part(heading))) {
            tables.experiment(entry.get_ref());
        }
        tables
    }

    /// Reads a file of the localization.
    pub fn of_texts(file: FileId, text: &'t str) -> Self {
        let mut tables = Self { file, text, ..Self::default() };
        tables.texts("", &parse(text));
        tables
    }

    fn texts(&mut self, prefix: &str, table: &TomlValue) {
        for ((key, bytes), value) in entries(Some(table)) {
            match value.get_ref().is_table() {
                true => self.texts(&format!("{prefix}{key}."), value),
                false => self.note(Named::Key, true, [(format!("{prefix}{key}").as_str(), bytes)]),
            }
        }
    }

    /// A choice, an action or a goal.
    fn experiment(&mut self, entry: &DeValue) {
        self.note(Named::Nation, false, strings(entry.get("nation")));
        self.note(Named::Event, false, strings(entry.get("event")));
        for (knob, bytes) in strings(entry.get("tune")) {
            // An id may have a dot in it, so `a.b` is either an event or an option of one.
            let readings = knob.rsplit_once('.').map(|(event, _)| event).into_iter().chain([knob]);
            self.note(Named::Event, false, readings.map(|event| (event, bytes.clone())));
        }
        let measures = [Measure::Chance, Measure::Mean, Measure::Median, Measure::Always].map(Measure::name);
        let expressions = measures.into_iter().chain(["given"]).map(|key| (key, BracketContent::Expression));
        for (key, place) in expressions.chain([("effect", BracketContent::Statements)]) {
            let passages = strings(entry.get(key));
            self.passages.extend(passages.map(|(text, bytes)| (Span::new(self.file, bytes), text.to_owned(), place)));
        }
    }

    fn note<'v>(&mut self, subject: Named, defines: bool, names: impl IntoIterator<Item = TomlString<'v>>) {
        for (name, bytes) in names {
            let Some(written) = self.text.get(bytes.clone()).filter(|_| !name.is_empty()) else { continue };
            let start = written.find(name).map(|at| bytes.start + at);
            let span = Span::new(self.file, start.map_or(bytes, |start| start..start + name.len()));
            self.mentions.push(Mention { subject, name: name.to_owned(), span, defines, is_decision: false });
        }
    }
}

fn parse(text: &str) -> TomlValue<'_> {
    let table = DeTable::parse_recoverable(text).0;
    Spanned::new(table.span(), DeValue::Table(table.into_inner()))
}

fn entries<'v, 't>(table: Option<&'v TomlValue<'t>>) -> impl Iterator<Item = (TomlString<'v>, &'v TomlValue<'t>)> {
    let pairs = table.and_then(|table| table.get_ref().as_table()).into_iter().flatten();
    pairs.map(|(key, value)| ((&**key.get_ref(), key.span()), value))
}

fn keys<'v>(table: Option<&'v TomlValue>) -> impl Iterator<Item = TomlString<'v>> {
    entries(table).map(|(key, _)| key)
}

/// The members of a list, or else the value by itself.
fn items<'v, 't>(value: Option<&'v TomlValue<'t>>) -> &'v [TomlValue<'t>] {
    value.map_or(&[], |value| value.get_ref().as_array().map_or(std::slice::from_ref(value), |list| &list[..]))
}

fn strings<'v>(value: Option<&'v TomlValue>) -> impl Iterator<Item = TomlString<'v>> {
    items(value).iter().filter_map(|item| Some((item.get_ref().as_str()?, item.span())))
}
