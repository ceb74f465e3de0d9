//! Victoria 2 mods: what a scenario and `--set` say about them, and the parts of the model that they give.

use std::path::PathBuf;

use toml::Value;

use super::mods::{self, Mod, ScenarioSource};
use super::reader::Reader;
use super::settings::Settings;
use super::{Options, setup};
use crate::model::{Assumption, Calendar, Law};
use crate::paradox::files::LoadContext;
use crate::source::{Diagnostic, Span};
use crate::victoria2::{Assumptions, Mods, Parts};

/// The base game and the mods, if the scenario is one of Victoria 2.
pub fn folders(scenario: &ScenarioSource, mods: &[Mod], reader: &mut Reader) -> Option<Vec<PathBuf>> {
    let folders: Vec<PathBuf> = mods.iter().filter_map(|found| found.victoria2.clone()).collect();
    let Some(scenario) = scenario else { return Some(folders) };
    let file = &scenario.content;
    let odd = file.mods.iter().zip(mods).find(|(_, found)| found.victoria2.is_none());
    if let Some((written, _)) = odd.filter(|_| !folders.is_empty()) {
        let diagnostic = Diagnostic::error("mixed-mods", "this is not a Victoria 2 mod, but another in the list is");
        return reader.fail(diagnostic.at(scenario.span(written)).help("give each kind a scenario of its own"));
    }
    let setting = file.base.as_ref().or(file.assumptions.keys().next());
    if let Some(written) = setting.filter(|_| folders.is_empty()) {
        let diagnostic = Diagnostic::error("unknown-key", "`base` and `[assumptions]` are only for Victoria 2 mods");
        return reader.fail(diagnostic.at(scenario.span(written)));
    }
    let base = match &file.base {
        Some(written) => Some(mods::beside(scenario, written, reader)?),
        None => None,
    };
    Some(base.into_iter().chain(folders).collect())
}

pub fn read(
    folders: &[PathBuf],
    scenario: &ScenarioSource,
    settings: &Settings,
    options: &Options,
    assumed: &mut Vec<Assumption>,
    reader: &mut Reader,
) -> Option<((Calendar, u64, Law), Parts)> {
    let mods = Mods::open(folders, context(reader))?;
    let setup = setup::read(scenario, settings, Some(mods.months()), assumed, reader);
    let mut assumptions = Assumptions::default();
    for scenario in scenario.iter() {
        for (name, value) in &scenario.content.assumptions {
            assume(&mut assumptions, name.get_ref(), value, scenario.span(name), reader);
        }
    }
    for setting in settings.unclaimed() {
        let name = setting.path();
        if assumptions.covers(&name) {
            setting.claimed.set(true);
            assumptions.set(&name, setting.text.trim_matches('"'), setting.span, &mut reader.diagnostics);
        }
    }
    let mut parts = mods.lower(setup.0, assumptions, options.language.as_deref(), context(reader))?;
    parts.game.lacks_base = scenario.as_ref().is_none_or(|scenario| scenario.content.base.is_none());
    assumed.append(&mut parts.assumptions);
    Some((setup, parts))
}

fn context(reader: &mut Reader) -> LoadContext<'_> {
    LoadContext { root: &reader.root, sources: &mut reader.sources, diagnostics: &mut reader.diagnostics }
}

/// TOML reads `war.peace = 0.1` as a table, so tables are joined back into dotted names.
fn assume(assumptions: &mut Assumptions, name: &str, value: &Value, span: Span, reader: &mut Reader) {
    match value {
        Value::Table(table) => {
            table
                .iter()
                .for_each(|(inner, value)| assume(assumptions, &format!("{name}.{inner}"), value, span, reader));
        }
        _ => assumptions.set(name, value.to_string().trim_matches('"'), span, &mut reader.diagnostics),
    }
}
