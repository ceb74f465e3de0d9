//! Mods of Paradox's games: what a scenario and `--set` say about them, and the parts of the model that they give.

use std::path::PathBuf;

use super::mods::{self, Mod, ScenarioSource};
use super::reader::Reader;
use super::settings::Settings;
use super::stand_ins::{Override, StandInFiles};
use super::{Options, setup};
use crate::model::{Assumption, Calendar, Law};
use crate::paradox::files::{LoadContext, Overlay};
use crate::paradox::games::Title;
use crate::paradox::{Parts, assumptions::Assumptions};
use crate::source::{Diagnostic, Span};
use crate::{hoi4, victoria2};

/// What `--set` puts before the name of a game rule.
const RULE: &str = "rule.";

/// The files of the base game and the mods, if the scenario is of one of these games.
pub fn overlay(scenario: &ScenarioSource, mods: &[Mod], reader: &mut Reader) -> Option<Option<Overlay>> {
    let mut folders: Vec<PathBuf> = mods.iter().filter_map(|found| found.game_folder.clone()).collect();
    if let Some(scenario) = scenario {
        let file = &scenario.content;
        if let Some(written) = file.base.as_ref().or(file.assumptions.keys().next()).filter(|_| folders.is_empty()) {
            let message = "`base` and `[assumptions]` are only for mods of Victoria 2 and Hearts of Iron IV";
            return reader.fail(Diagnostic::error("unknown-key", message).at(scenario.span(written)));
        } else if let Some(written) = &file.base {
            folders.insert(0, mods::beside(scenario, written, reader)?);
        }
    }
    let overlay = (!folders.is_empty()).then(|| Overlay::new(&folders, &mut reader.diagnostics));
    let overlay = overlay.transpose().map_err(|it| reader.diagnostics.push(it)).ok()?;
    let rule = scenario.as_ref().and_then(|file| Some(file.span(file.content.rules.keys().next()?)));
    match rule.filter(|_| overlay.as_ref().is_none_or(|it| it.title != Title::Hoi4)) {
        Some(span) => {
            reader.fail(Diagnostic::error("unknown-key", "`[rules]` is only for Hearts of Iron IV mods").at(span))
        }
        None => Some(overlay),
    }
}

/// What a scenario and the command line ask of the front end.
pub struct Given<'a> {
    pub settings: &'a Settings,
    /// The lines of `[assumptions]` that name no constant.
    pub assumed: Vec<Override>,
    /// Their names, which a misspelt setting may have meant.
    pub constants: &'a [String],
}

/// The scripts that stand in for a game.
pub fn stand_ins(title: Title) -> StandInFiles {
    match title {
        Title::Victoria2 => victoria2::STAND_INS,
        Title::Hoi4 => hoi4::STAND_INS,
    }
}

/// What a game assumes unless it is told otherwise.
pub fn usual_assumptions(title: Title) -> Assumptions {
    match title {
        Title::Victoria2 => victoria2::assumptions(),
        Title::Hoi4 => hoi4::assumptions(hoi4::USUAL_CHECK_DAYS),
    }
}

impl Given<'_> {
    /// Takes the settings whose names pass a test, each with its text. Those of the command line come last.
    fn take(&mut self, is_wanted: impl Fn(&str) -> bool) -> Vec<(String, String, Span)> {
        let written = self.assumed.extract_if(.., |it| is_wanted(&it.0));
        let mut taken: Vec<_> = written.map(|(name, value, span)| (name, value.to_string(), span)).collect();
        for setting in self.settings.unclaimed().filter(|setting| is_wanted(&setting.path())) {
            setting.claimed.set(true);
            taken.push((setting.path(), setting.text.clone(), setting.span));
        }
        taken.into_iter().map(|(name, text, span)| (name, text.trim_matches('"').to_owned(), span)).collect()
    }

    fn apply_to(mut self, mut assumptions: Assumptions, reader: &mut Reader) -> Assumptions {
        let written: Vec<String> = self.assumed.iter().map(|it| it.0.clone()).collect();
        for (name, text, span) in self.take(|name| assumptions.covers(name) || written.iter().any(|it| it == name)) {
            assumptions.set(&name, &text, span, self.constants, &mut reader.diagnostics);
        }
        assumptions
    }
}

pub fn read(
    overlay: Overlay,
    scenario: &ScenarioSource,
    mut given: Given,
    options: &Options,
    assumed: &mut Vec<Assumption>,
    reader: &mut Reader,
) -> Option<((Calendar, u64, Law), Parts)> {
    let (settings, language) = (given.settings, options.language.as_deref());
    let (setup, mut parts) = match overlay.title {
        Title::Victoria2 => {
            let mods = victoria2::Mods::open(overlay, context(reader));
            let setup = setup::read(scenario, settings, Some((mods.months(), Law::Mean)), assumed, reader);
            let assumptions = given.apply_to(victoria2::assumptions(), reader);
            (setup, mods.lower(setup.0, assumptions, language, context(reader))?)
        }
        Title::Hoi4 => {
            let mods = hoi4::Mods::open(overlay, context(reader));
            let setup = setup::read(scenario, settings, Some((mods.months(), Law::Median)), assumed, reader);
            let written = scenario.iter().flat_map(|file| {
                file.content
                    .rules
                    .iter()
                    .map(|(name, option)| (name.get_ref().clone(), option.clone(), file.span(name)))
            });
            let set = given.take(|name| name.starts_with(RULE)).into_iter();
            let rules =
                written.chain(set.map(|(name, option, span)| (name[RULE.len()..].to_owned(), option, span))).collect();
            let outcomes = given.take(|name| name == "outcomes").pop().map(|it| it.1);
            let assumptions = given.apply_to(hoi4::assumptions(mods.check_days()), reader);
            (setup, mods.lower(setup.0, hoi4::Choices { assumptions, rules, outcomes, language }, context(reader))?)
        }
    };
    parts.game.lacks_base = scenario.as_ref().is_none_or(|scenario| scenario.content.base.is_none());
    assumed.append(&mut parts.assumptions);
    Some((setup, parts))
}

fn context(reader: &mut Reader) -> LoadContext<'_> {
    LoadContext { root: &reader.root, sources: &mut reader.sources, diagnostics: &mut reader.diagnostics }
}
