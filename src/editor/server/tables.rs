//! The names that TOML files define and use. What stands around a mistake in such a file is still read.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::declared::Declared;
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
    pub fn of_declarations(file: FileId, text: &'t str, declared: &mut Declared) -> Self {
        let (mut tables, document) = (Self { file, text, ..Self::default() }, parse(text));
        let part = |key: &str| document.get_ref().get(key);
        tables.law = strings(part("law")).find_map(|(name, _)| Law::ALL.into_iter().find(|law| law.name() == name));
        tables.note(Named::Kind, true, keys(part("kinds")));
        tables.note(Named::Kind, false, keys(part("entities")));
        let mut declarations = vec![(KindId::NATION, part("variables")), (KindId::WORLD, part("world"))];
        let kinds = entries(part("kinds"));
        declarations.extend(kinds.map(|((noun, _), it)| (declared.add_kind(noun), it.get_ref().get("variables"))));
        tables.variables(&declarations, declared);
        declared.journals.extend(keys(part("journals")).map(|(name, _)| name.to_owned()));
        tables.note(Named::Journal, true, keys(part("journals")));
        let mut rosters = vec![(KindId::NATION, part("nations"))];
        rosters.extend(entries(part("entities")).map(|((noun, _), members)| (declared.add_kind(noun), Some(members))));
        tables.entities(&rosters, declared);
        for entry in ["choice", "action", "goal"].into_iter().flat_map(|heading| items(part(heading))) {
            tables.experiment(entry.get_ref());
        }
        tables
    }

    /// An inverse that is not declared is defined by the link that names it.
    fn variables(&mut self, tables: &[(KindId, Option<&TomlValue>)], declared: &mut Declared) {
        let mut inverses = Vec::new();
        for &(kind, table) in tables {
            self.note(Named::Variable(kind), true, keys(table));
            for ((name, _), value) in entries(table) {
                let under = |key: &'static str| strings(value.get_ref().get(key));
                self.note(Named::Kind, false, ["per", "link", "links"].into_iter().flat_map(under));
                let target = under("link").chain(under("links")).next().map(|(noun, _)| declared.add_kind(noun));
                let is_a_set = value.get_ref().get("default").unwrap_or(value).get_ref().is_array();
                declared.add_variable(kind, name, target.or(is_a_set.then_some(KindId::NATION)));
                inverses.extend(target.zip(under("inverse").next()).map(|(target, name)| (target, name, kind)));
            }
        }
        for (target, name, kind) in inverses {
            let is_new = !declared.has_variable(target, name.0);
            declared.add_variable(target, name.0, Some(kind));
            self.note(Named::Variable(target), is_new, [name]);
        }
    }

    fn entities(&mut self, rosters: &[(KindId, Option<&TomlValue>)], declared: &mut Declared) {
        for &(kind, members) in rosters {
            self.note(Named::Entity(kind), true, keys(members));
            declared.entities.extend(keys(members).map(|(id, _)| (id.to_owned(), kind)));
        }
        for &(kind, members) in rosters {
            for (name, value) in entries(members).flat_map(|(_, member)| entries(Some(member))) {
                if name.0 == "modifiers" {
                    self.note(Named::Modifier, true, strings(Some(value)));
                    continue;
                }
                self.note(Named::Variable(kind), false, [name]);
                for id in strings(Some(value)).chain(keys(Some(value))) {
                    declared
                        .entities
                        .get(id.0)
                        .into_iter()
                        .for_each(|&kind| self.note(Named::Entity(kind), false, [id.clone()]));
                }
            }
        }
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
        self.note(Named::Entity(KindId::NATION), false, strings(entry.get("nation")));
        self.note(Named::Event, false, strings(entry.get("event")));
        for (knob, bytes) in strings(entry.get("tune")) {
            // An id may have a dot in it, so `a.b` is either an event or an option of one.
            let readings = knob.rsplit_once('.').map(|(event, _)| event).into_iter().chain([knob]);
            self.note(Named::Event, false, readings.map(|event| (event, bytes.clone())));
        }
        let measures =
            [Measure::Chance, Measure::Mean, Measure::Median, Measure::Shares, Measure::Always].map(Measure::name);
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
