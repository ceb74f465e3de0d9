//! Finds a scenario's mods, and the files in them.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use toml::Spanned;

use super::paths::{has_extension, here, is_journal, is_named};
use super::reader::{Reader, Toml};
use super::schema::{ModFile, ScenarioFile};
use crate::paradox::files::folder_of;
use crate::script::{self, ast::Script};
use crate::source::Diagnostic;

pub const MANIFEST: &str = "mod.toml";
pub const SCENARIO: &str = "scenario.toml";

/// A scenario's file; `None` when the input is a bare script or mod.
pub type ScenarioSource = Option<Toml<ScenarioFile>>;

/// A folder of scripts, or a single one.
#[derive(Default)]
pub struct Mod {
    pub manifest: Option<Toml<ModFile>>,
    /// In byte order of their paths.
    pub scripts: Vec<PathBuf>,
    /// The files of its `localization` folder.
    pub languages: Vec<PathBuf>,
    /// Its folder, if it is a mod of one of Paradox's games.
    pub game_folder: Option<PathBuf>,
}

/// A folder that holds a `scenario.toml` stands for that scenario.
pub fn open(path: &Path, reader: &mut Reader) -> Option<(ScenarioSource, Vec<Mod>)> {
    let parent = path.parent().unwrap_or(path);
    let inner = reader.child(path, SCENARIO);
    let (root, scenario) = match &inner {
        Some(scenario) => (path, Some(scenario.as_path())),
        None if reader.is_folder(path) => (path, None),
        None if is_named(path, MANIFEST) => {
            reader.root = parent.to_owned();
            return Some((None, vec![Mod::open(parent, reader)?]));
        }
        None => (parent, has_extension(path, "toml").then_some(path)),
    };
    reader.root = root.to_owned();
    let Some(scenario) = scenario else {
        // A part of a mod is played by itself, but with that mod's variables and texts.
        let events = path.ancestors().find(|folder| is_named(folder, "events"));
        let whole = events.and_then(Path::parent).filter(|whole| reader.child(whole, MANIFEST).is_some());
        let mut part = Mod::open(path, reader)?;
        if let Some(whole) = whole {
            part = Mod { scripts: part.scripts, ..Mod::open(whole, reader)? };
        }
        return Some((None, vec![part]));
    };

    let scenario: Toml<ScenarioFile> = reader.toml(scenario)?;
    if scenario.content.mods.is_empty() {
        let diagnostic =
            Diagnostic::error("missing-key", "this scenario has no `mods`").at(reader.sources.whole(scenario.file));
        return reader
            .fail(diagnostic.help("start the file with a line like `mods = [\"myMod\"]`, naming folders or scripts"));
    }
    let mut seen = HashSet::default();
    let open = |written: &Spanned<String>| {
        let path = beside(&scenario, written, reader)?;
        if !seen.insert(reader.identity(&path)) {
            return reader
                .fail(Diagnostic::error("repeated-id", "this mod is listed twice").at(scenario.span(written)));
        }
        Mod::open(&path, reader)
    };
    let mods: Vec<Option<Mod>> = scenario.content.mods.iter().map(open).collect();
    Some((Some(scenario), mods.into_iter().collect::<Option<_>>()?))
}

/// The folder or file that a scenario names, if it is there.
pub fn beside(scenario: &Toml<ScenarioFile>, written: &Spanned<String>, reader: &mut Reader) -> Option<PathBuf> {
    // TOML takes the backslash of "mods\new" for an escape, but no path holds a control character.
    let as_typed = reader.sources.text(scenario.span(written)).trim_matches('"');
    let path = reader.follow(if written.get_ref().contains(char::is_control) { as_typed } else { written.get_ref() });
    if reader.exists(&path) {
        return Some(path);
    }
    let diagnostic = Diagnostic::error("unreadable", format!("there is no folder or file {}", path.display()));
    reader.fail(diagnostic.at(scenario.span(written)).help("a path starts from the folder that the scenario is in"))
}

impl Mod {
    pub fn open(path: &Path, reader: &mut Reader) -> Option<Self> {
        if is_journal(path) {
            let diagnostic = Diagnostic::error("no-scripts", format!("{} is a journal, not a script", path.display()));
            return reader
                .fail(diagnostic.help("`portent journal` reads it, and a scenario names it under `[journals.NAME]`"));
        }
        if reader.memory.is_none()
            && reader.child(path, MANIFEST).is_none()
            && let Some(folder) = folder_of(here(path))
        {
            return Some(Self { game_folder: Some(folder), ..Self::default() });
        }
        if !path.as_os_str().is_empty() && !reader.is_folder(path) {
            return Some(Self { scripts: vec![path.to_owned()], ..Self::default() });
        }
        let manifest = match reader.child(path, MANIFEST) {
            Some(manifest) => Some(reader.toml(&manifest)?),
            None => None,
        };
        let events = reader.child(path, "events").filter(|folder| reader.is_folder(folder));
        let scripts = reader.files_in(events.as_deref().unwrap_or(path), usize::MAX, "events");
        for stray in events.iter().flat_map(|_| reader.files_in(path, 1, "events")).collect::<Vec<_>>() {
            let diagnostic = Diagnostic::warning("stray-script", format!("{} is not read", stray.display()));
            reader.diagnostics.push(diagnostic.help("move it into the mod's `events` folder"));
        }
        if scripts.is_empty() && manifest.is_none() {
            let diagnostic =
                Diagnostic::error("no-scripts", format!("{} holds no `.events` files", here(path).display()));
            let misnamed = reader
                .files_in(path, 2, "txt")
                .into_iter()
                .find(|file| has_extension(&file.with_extension(""), "events"));
            let help = misnamed
                .map(|file| format!("rename {} so that it ends in `.events`; Notepad adds the `.txt`", file.display()));
            return reader.fail(
                diagnostic.help(help.unwrap_or("`portent init` with a folder's name starts a mod there".into())),
            );
        }
        let localization = reader.child(path, "localization").or_else(|| reader.child(path, "localisation"));
        let languages = localization.map(|folder| reader.files_in(&folder, 1, "toml")).unwrap_or_default();
        Some(Self { manifest, scripts, languages, game_folder: None })
    }

    pub fn parse(&self, reader: &mut Reader) -> Vec<Script> {
        let parse = |path: &PathBuf| {
            let Some(file) = reader.text(path) else { return Script { damaged: true, ..Script::default() } };
            let whole = reader.sources.whole(file);
            if reader.sources.text(whole).trim().is_empty() {
                let diagnostic = Diagnostic::warning("empty-file", "this script is empty").at(whole);
                reader.diagnostics.push(diagnostic.help("save it in your editor, or delete it"));
            }
            script::script(&reader.sources, whole, &mut reader.diagnostics)
        };
        self.scripts.iter().map(parse).collect()
    }
}
