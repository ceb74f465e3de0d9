//! From a path to a checked model: finds the files, reads the scenario, and runs the front end.

mod baseline;
mod dates;
mod experiment;
mod games;
mod inventory;
mod journals;
mod json_schema;
mod localization;
mod memory;
mod mods;
mod names;
mod outlook;
mod paths;
mod reader;
mod renumber;
mod resume;
mod schema;
mod settings;
mod setup;
mod stand_ins;
mod starter;
mod toml_errors;
mod values;
mod world;

use std::path::Path;
use std::sync::Arc;

pub use baseline::Baseline;
#[doc(hidden)]
pub use dates::parse as parse_date;
#[doc(hidden)]
pub use inventory::{files_of, is_source};
pub use json_schema::json_schemas;
#[cfg(feature = "editor")]
pub(crate) use mods::{MANIFEST, SCENARIO};
#[doc(hidden)]
pub use paths::is_journal;
#[cfg(feature = "editor")]
pub(crate) use paths::{child, follow, has_extension, is_named, list_files};
pub use starter::{init, init_world};

use crate::model::{Event, Model, Month, Origin, Period, Reload};
use crate::paradox::Parts;
use crate::save::Save;
use crate::script::{self, Checker};
use crate::source::{Diagnostic, Drafts, Error};
pub(crate) use memory::MemoryFolder;
use reader::Reader;
use renumber::Renumbering;
use settings::Settings;
use stand_ins::StandIns;

/// How to read a scenario.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Replaces the scenario's seed.
    pub seed: Option<u64>,
    /// What-ifs, each written `NAME=VALUE`, such as `riot.months=24` or `Austria.literacy=80`.
    pub settings: Vec<String>,
    /// The language of titles and options, such as `de`. English fills in what it lacks.
    pub language: Option<String>,
    /// Reads the files of every language, to find the mistakes in them.
    pub all_languages: bool,
    /// Expressions to add as goals: the chance of a condition, the mean of a number, or the shares of a text.
    pub questions: Vec<String>,
    /// The nation that the questions are about.
    pub nation: Option<String>,
    /// The events on whose ways the game is taken to do its part.
    pub suppose: Vec<String>,
    /// The month from which it is, if not from the start.
    pub suppose_from: Option<Month>,
    /// A save that every campaign starts from, each with luck of its own.
    pub resume: Option<Save>,
    /// Scripts and TOML files that an editor has not saved yet.
    pub drafts: Drafts,
}

/// A model, and what is doubtful about it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// Ready for a [`Simulator`](crate::sim::Simulator) to compile.
    pub model: Model,
    /// They point into the model's `sources`.
    pub warnings: Vec<Diagnostic>,
    /// What is worth knowing but need not be mended. Those with one code are together.
    pub notes: Vec<Diagnostic>,
}

/// Reads a scenario, a mod's folder or a single script.
pub fn load(path: &Path, options: &Options) -> Result<Loaded, Error> {
    load_from(path, None, options)
}

/// Reads a folder that is only in memory, given each file's path within it and its text. It never touches the file
/// system. The folder holds a scenario or a mod in portent's own language, laid out as on a disk.
pub fn load_from_memory(
    files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<String>)>,
    options: &Options,
) -> Result<Loaded, Error> {
    load_from(Path::new("."), Some(MemoryFolder::new(files)), options)
}

pub(crate) fn load_from(path: &Path, memory: Option<MemoryFolder>, options: &Options) -> Result<Loaded, Error> {
    let again = (path.to_owned(), memory.clone(), options.clone());
    let reload = Reload(Arc::new(move |more| {
        let (path, memory, options) = &again;
        let options = Options { settings: [&options.settings, more].concat(), ..options.clone() };
        load_from(path, memory.clone(), &options).map(|loaded| loaded.model)
    }));
    script::on_deep_stack(|| {
        let mut reader = Reader { drafts: options.drafts.clone(), memory, ..Reader::default() };
        let model = build(path, options, &mut reader).filter(|_| !reader.diagnostics.has_errors());
        let (sources, mut diagnostics) = (Arc::new(reader.sources), reader.diagnostics.into_sorted());
        diagnostics.retain(|diagnostic| !stand_ins::is_about_ours(diagnostic, &sources));
        match model {
            Some(model) => {
                let mut model = Model { sources, ..model };
                model.origin.reload = Some(reload);
                options.resume.iter().try_for_each(|save| save.fit(&mut model))?;
                let mut loaded = outlook::analyse(model, diagnostics, options)?;
                resume::finish(&mut loaded);
                Ok(loaded)
            }
            None => {
                // What could not be read may well hold the very things that the warnings find missing. But an empty
                // file explains the errors.
                diagnostics.retain(|diagnostic| diagnostic.is_error() || diagnostic.code == "empty-file");
                Err(Error { diagnostics, sources })
            }
        }
    })
}

/// In byte order of their ids, as each of the two lists is.
fn merge(mut of_the_game: Vec<Event>, of_scripts: Vec<Event>) -> Vec<Event> {
    if of_the_game.is_empty() {
        return of_scripts;
    }
    of_the_game.extend(of_scripts);
    of_the_game.sort_by(|a, b| a.id.cmp(&b.id));
    of_the_game
}

fn build(path: &Path, options: &Options, reader: &mut Reader) -> Option<Model> {
    let (scenario, mut mods) = mods::open(path, reader)?;
    let settings = Settings::read(&options.settings, reader);
    let mut assumptions = Vec::new();
    let overlay = games::overlay(&scenario, &mods, reader)?;
    let (is_a_games, built_in) = (overlay.is_some(), overlay.as_ref().map_or(&[][..], |it| games::stand_ins(it.title)));
    let (stand_ins, of_the_game) = StandIns::read(built_in, &mut mods, reader);
    let scripts: Vec<_> = [of_the_game].into_iter().chain(mods.iter().map(|found| found.parse(reader))).collect();
    let constants = script::constant_names(&scripts, &reader.sources);
    let (overrides, assumed) = stand_ins.overrides(&scenario, &settings, &constants, reader);
    let ((calendar, seed, law), foreign) = if let Some(overlay) = overlay {
        let given = games::Given { settings: &settings, assumed, constants: &constants };
        let (setup, parts) = games::read(overlay, &scenario, given, options, &mut assumptions, reader)?;
        (setup, Some(parts))
    } else {
        (setup::read(&scenario, &settings, None, &mut assumptions, reader), None)
    };
    let (mut game, mut supplied) = Default::default();
    let (localization, names) =
        if foreign.is_none() { localization::read(&mods, options, reader) } else { Default::default() };
    let parsed = experiment::Parsed::read(&scenario, options, reader);
    let description =
        world::Description { scenario: &scenario, mods: &mods, settings: &settings, constants: &constants };
    let ((mut world, listed), mut events, mut rules, days_between_rolls) = match foreign {
        Some(Parts { world, events, rules, days_between_rolls, game: around, supplied: procedures, .. }) => {
            (game, supplied) = (around, procedures);
            (world::adjust(world, &description, reader), events, rules, days_between_rolls)
        }
        None => {
            let of_scripts = scripts.iter().flatten().flat_map(script::ast::Script::creates);
            let created: Vec<_> = of_scripts.chain(parsed.creates.iter().copied()).collect();
            (world::read(&description, &scripts, &created, &mut assumptions, reader)?, vec![], vec![], 1)
        }
    };
    let journals = journals::read(&scenario, calendar, &mut world, reader)?;

    let named: Vec<_> = journals.iter().map(|it| (it.name.as_str(), &it.journal, it.started_by)).collect();
    let mut checker =
        Checker::new(&reader.sources, scripts, &mut world, &localization, &named, &overrides, &mut reader.diagnostics);
    if is_a_games {
        Renumbering::make_room(&checker.event_ids(), &mut events, &mut rules, &mut supplied, &mut game);
        checker.adopt(&events, &rules, supplied);
    }
    events = merge(events, checker.events());
    // A front end sets the world up before any script runs, and tidies it after them.
    rules.sort_by_key(|rule| rule.period != Period::Start);
    let opening = rules.partition_point(|rule| rule.period == Period::Start);
    rules.splice(opening..opening, checker.rules());
    settings.change_events(&mut events, &mut checker);
    let (choices, actions, goals) = parsed.check(&events, calendar, &mut checker);
    let constants = checker.constants();
    let queries = checker.finish(&listed);
    stand_ins.list(&constants, &overrides, &mut assumptions);
    if reader.diagnostics.has_errors() {
        return None;
    }
    let series = journals::series(&journals, &queries, calendar, &mut world);
    let annals = journals::annals(&journals, calendar);
    localization::translate_names(&localization, &names, &mut world, &mut reader.diagnostics);

    let (sources, probes, seed) = (Arc::default(), Vec::new(), options.seed.unwrap_or(seed));
    let (settings, language) = (options.settings.clone(), options.language.clone());
    let (suppose, suppose_from) = (options.suppose.clone(), options.suppose_from.map(|month| month.to_string()));
    let model = Model {
        sources,
        origin: Origin {
            path: path.to_string_lossy().into_owned(),
            settings,
            language,
            suppose,
            suppose_from,
            resume: None,
            mods: names::of_mods(path, &scenario, &mods, reader),
            questions: options.questions.clone(),
            reload: None,
        },
        calendar,
        seed,
        law,
        days_between_rolls,
        constants,
        world,
        events,
        rules,
        choices,
        actions,
        goals,
        probes,
        series,
        annals,
        assumptions,
        game: Arc::new(game),
        outlook: Arc::default(),
        resumed: None,
    };
    reader.diagnostics.extend(world::too_large(&model, &scenario));
    Some(model)
}
