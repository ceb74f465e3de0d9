//! The scripts that stand in for a game: those that portent has inside it, and a scenario's own in their place.

use std::path::Path;

use toml::Value;

use super::mods::{Mod, ScenarioSource};
use super::reader::Reader;
use super::settings::Settings;
use crate::model::{Assumption, Constant, Type};
use crate::paradox::assumptions::LARGEST_NUMBER;
use crate::script;
use crate::script::ast::{Defined, Item, Script};
use crate::source::{Diagnostic, Sources, Span};

/// What messages call the place of those inside portent, and where `init --world` writes them.
pub const FOLDER: &str = "stand-ins";

/// Each script's name and text, in the order in which their rules run.
pub type StandInFiles = &'static [(&'static str, &'static str)];
/// A constant's name, its new value, and where that is given.
pub type Override = (String, Value, Span);

pub struct StandIns {
    /// The constants that are written as numbers in the built-in files, or in those that replace them.
    settings: Vec<String>,
}

/// Whether a diagnostic is a remark on a script that the author has not written.
pub fn is_about_ours(diagnostic: &Diagnostic, sources: &Sources) -> bool {
    let is_ours = |span: Span| sources.file(span.file).path.starts_with(format!("<{FOLDER}>"));
    !diagnostic.is_error() && diagnostic.span.is_some_and(is_ours)
}

/// The constants of some files, as the lines of a scenario's `[assumptions]`.
pub fn template(files: StandInFiles) -> String {
    let constants = files.iter().flat_map(|file| file.1.lines()).filter_map(|line| line.strip_prefix("const "));
    constants.map(|line| line.replacen("//", "#", 1) + "\n").collect()
}

impl StandIns {
    /// A script of the mods that has the name of one of `files` is taken from its mod, and stands in that one's place.
    pub fn read(files: StandInFiles, mods: &mut [Mod], reader: &mut Reader) -> (Self, Vec<Script>) {
        let mut scripts = Vec::new();
        for &(name, text) in files {
            let has_its_name = |path: &Path| path.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name));
            let theirs = mods.iter_mut().flat_map(|it| it.scripts.extract_if(.., |path| has_its_name(path))).last();
            if let Some(path) = theirs {
                scripts.extend(Mod { scripts: vec![path], ..Mod::default() }.parse(reader));
                continue;
            }
            let file = reader.sources.add(format!("<{FOLDER}>/{name}"), format!("{FOLDER}/{name}"), text.to_owned());
            scripts.push(script::script(&reader.sources, reader.sources.whole(file), &mut reader.diagnostics));
        }
        let numbers = scripts.iter().flat_map(|script| &script.items).filter_map(|item| match item {
            Item::Definition(it) if let Defined::Constant(value) = &it.body => value.as_number().map(|_| it.name),
            _ => None,
        });
        (Self { settings: numbers.map(|name| reader.sources.text(name).to_owned()).collect() }, scripts)
    }

    /// Divides `[assumptions]` into the values of constants, with those of `--set` after them, and all the rest.
    pub fn overrides(
        &self,
        scenario: &ScenarioSource,
        settings: &Settings,
        constants: &[String],
        reader: &mut Reader,
    ) -> (Vec<Override>, Vec<Override>) {
        let mut assumed = Vec::new();
        for scenario in scenario.iter() {
            let entries = scenario.content.assumptions.iter();
            entries.for_each(|(name, value)| flatten(name.get_ref().clone(), value, scenario.span(name), &mut assumed));
        }
        let (mut overrides, rest): (Vec<_>, _) = assumed.into_iter().partition(|it| constants.contains(&it.0));
        overrides.extend(settings.claim_constants(constants));
        for (name, value, span) in overrides.iter_mut().filter(|it| self.settings.contains(&it.0)) {
            let text = value.to_string();
            let number = text.trim_matches('"').parse::<bool>().map(f64::from).or(text.trim_matches('"').parse());
            match number.ok().filter(|number| (0.0..=LARGEST_NUMBER).contains(number)) {
                Some(number) => *value = Value::Float(number + 0.0),
                None => {
                    let message = format!("`{name}` must be true, false, or a number from 0 to a billion");
                    reader.diagnostics.push(Diagnostic::error("setting", message).at(*span));
                    *value = Value::Float(0.0);
                }
            }
        }
        (overrides, rest)
    }

    /// Adds to each assumption the constants that go by its name, and lists those that were changed.
    pub fn list(&self, constants: &[Constant], overrides: &[Override], assumptions: &mut Vec<Assumption>) {
        let ours = || constants.iter().filter(|it| it.of_type == Type::Number && self.settings.contains(&it.name));
        for Assumption { name, value } in assumptions.iter_mut() {
            let of_it =
                |it: &Constant| Some(format!("{} {}", it.name.strip_prefix(&*name)?.strip_prefix('.')?, it.value));
            let values: Vec<String> = ours().filter_map(of_it).collect();
            if !values.is_empty() {
                let opening = value.strip_suffix(')').map_or(format!("{value} ("), |open| format!("{open}, "));
                *value = format!("{opening}{})", values.join(", "));
            }
        }
        let changed = ours().filter(|constant| overrides.iter().any(|it| it.0 == constant.name));
        assumptions.extend(changed.map(|it| Assumption { name: it.name.clone(), value: it.value.to_string() }));
    }
}

/// TOML reads `war.peace = 0.1` as a table, so tables are joined back into dotted names.
fn flatten(name: String, value: &Value, span: Span, all: &mut Vec<Override>) {
    match value {
        Value::Table(table) => table.iter().for_each(|(key, value)| flatten(format!("{name}.{key}"), value, span, all)),
        _ => all.push((name, value.clone(), span)),
    }
}
