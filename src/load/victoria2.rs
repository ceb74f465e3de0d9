//! Victoria 2 mods: what a scenario and `--set` say about them, and the parts of the model that they give.

use std::path::PathBuf;

use super::mods::{self, Mod, ScenarioSource};
use super::reader::Reader;
use super::settings::Settings;
use super::stand_ins::Override;
use super::{Options, setup};
use crate::model::{Assumption, Calendar, Law};
use crate::paradox::files::{LoadContext, Overlay};
use crate::source::Diagnostic;
use crate::victoria2::{self, Mods, Parts};

/// The base game and the mods, if the scenario is one of Victoria 2.
pub fn folders(scenario: &ScenarioSource, mods: &[Mod], reader: &mut Reader) -> Option<Vec<PathBuf>> {
    let folders: Vec<PathBuf> = mods.iter().filter_map(|found| found.victoria2.clone()).collect();
    let Some(scenario) = scenario else { return Some(folders) };
    let file = &scenario.content;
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

/// What a scenario and the command line ask of the front end.
pub struct Given<'a> {
    pub settings: &'a Settings,
    /// The lines of `[assumptions]` that name no constant.
    pub assumed: Vec<Override>,
    /// Their names, which a misspelt setting may have meant.
    pub constants: &'a [String],
}

pub fn read(
    folders: &[PathBuf],
    scenario: &ScenarioSource,
    Given { settings, assumed: written, constants }: Given,
    options: &Options,
    assumed: &mut Vec<Assumption>,
    reader: &mut Reader,
) -> Option<((Calendar, u64, Law), Parts)> {
    let overlay = Overlay::new(folders, &mut reader.diagnostics).map_err(|it| reader.diagnostics.push(it)).ok()?;
    let mods = Mods::open(overlay, context(reader));
    let setup = setup::read(scenario, settings, Some(mods.months()), assumed, reader);
    let mut assumptions = victoria2::assumptions();
    for (name, value, span) in written {
        assumptions.set(&name, value.to_string().trim_matches('"'), span, constants, &mut reader.diagnostics);
    }
    for setting in settings.unclaimed() {
        let name = setting.path();
        if assumptions.covers(&name) {
            setting.claimed.set(true);
            assumptions.set(&name, setting.text.trim_matches('"'), setting.span, constants, &mut reader.diagnostics);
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
