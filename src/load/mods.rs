//! Finds a scenario's mods, and the files in them.

use std::path::{Path, PathBuf};

use toml::Spanned;
use walkdir::WalkDir;

use super::reader::{Reader, Toml};
use super::schema::{ModFile, ScenarioFile};
use crate::script::{self, ast::Script};
use crate::source::{Diagnostic, Diagnostics};
use crate::victoria2;

pub const MANIFEST: &str = "mod.toml";
pub const SCENARIO: &str = "scenario.toml";

/// A scenario's file; `None` when the input is a bare script or mod.
pub type Scenario = Option<Toml<ScenarioFile>>;

/// A folder of scripts, or a single one.
#[derive(Default)]
pub struct Mod {
    pub manifest: Option<Toml<ModFile>>,
    /// In byte order of their paths.
    scripts: Vec<PathBuf>,
    /// The files of its `localization` folder.
    pub languages: Vec<PathBuf>,
    /// Its folder, if it is a mod of Victoria 2.
    pub victoria2: Option<PathBuf>,
}

/// A folder that holds a `scenario.toml` stands for that scenario.
pub fn open(path: &Path, reader: &mut Reader) -> Option<(Scenario, Vec<Mod>)> {
    let parent = path.parent().unwrap_or(path);
    let inner = child(path, SCENARIO);
    let (root, scenario) = match &inner {
        Some(scenario) => (path, Some(scenario.as_path())),
        None if path.is_dir() => (path, None),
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
        let whole = events.and_then(Path::parent).filter(|whole| child(whole, MANIFEST).is_some());
        let part = Mod::open(path, reader)?;
        let found = whole.map_or(Some(None), |whole| Mod::open(whole, reader).map(Some))?;
        return Some((None, vec![if let Some(whole) = found { Mod { scripts: part.scripts, ..whole } } else { part }]));
    };

    let scenario: Toml<ScenarioFile> = reader.toml(scenario)?;
    if scenario.content.mods.is_empty() {
        let diagnostic =
            Diagnostic::error("missing-key", "this scenario has no `mods`").at(reader.sources.whole(scenario.file));
        return reader
            .fail(diagnostic.help("start the file with a line like `mods = [\"myMod\"]`, naming folders or scripts"));
    }
    let mut seen = Vec::new();
    let open = |written: &Spanned<String>| {
        let path = beside(&scenario, written, reader)?;
        let real = here(&path).canonicalize().unwrap_or_default();
        if seen.contains(&real) {
            return reader
                .fail(Diagnostic::error("repeated-id", "this mod is listed twice").at(scenario.span(written)));
        }
        seen.push(real);
        Mod::open(&path, reader)
    };
    let mods: Vec<Option<Mod>> = scenario.content.mods.iter().map(open).collect();
    Some((Some(scenario), mods.into_iter().collect::<Option<_>>()?))
}

/// The folder or file that a scenario names, if it is there.
pub fn beside(scenario: &Toml<ScenarioFile>, written: &Spanned<String>, reader: &mut Reader) -> Option<PathBuf> {
    let path: PathBuf = reader.root.join(written.get_ref().replace('\\', "/")).components().collect();
    if path.exists() {
        return Some(path);
    }
    let diagnostic = Diagnostic::error("unreadable", format!("there is no folder or file {}", path.display()));
    reader.fail(diagnostic.at(scenario.span(written)).help("a path starts from the folder that the scenario is in"))
}

/// Whether a path names a journal, by the way that it ends.
pub fn is_journal(path: &Path) -> bool {
    has_extension(path, "exj")
}

impl Mod {
    fn open(path: &Path, reader: &mut Reader) -> Option<Self> {
        if is_journal(path) {
            let diagnostic = Diagnostic::error("no-scripts", format!("{} is a journal, not a script", path.display()));
            return reader
                .fail(diagnostic.help("`portent journal` reads it, and a scenario names it under `[journals.NAME]`"));
        }
        if let Some(folder) = victoria2::folder_of(here(path)).filter(|_| child(path, MANIFEST).is_none()) {
            return Some(Self { victoria2: Some(folder), ..Self::default() });
        }
        if !path.as_os_str().is_empty() && !path.is_dir() {
            return Some(Self { scripts: vec![path.to_owned()], ..Self::default() });
        }
        let manifest = match child(path, MANIFEST) {
            Some(manifest) => Some(reader.toml(&manifest)?),
            None => None,
        };
        let events = child(path, "events").filter(|folder| folder.is_dir());
        let scripts = files_in(events.as_deref().unwrap_or(path), usize::MAX, "events", reader);
        for stray in events.iter().flat_map(|_| files_in(path, 1, "events", reader)).collect::<Vec<_>>() {
            let diagnostic = Diagnostic::warning("stray-script", format!("{} is not read", stray.display()));
            reader.diagnostics.push(diagnostic.help("move it into the mod's `events` folder"));
        }
        if scripts.is_empty() && manifest.is_none() {
            let diagnostic =
                Diagnostic::error("no-scripts", format!("{} holds no `.events` files", here(path).display()));
            let misnamed = files_in(path, 2, "txt", reader)
                .into_iter()
                .find(|file| has_extension(&file.with_extension(""), "events"));
            let help = misnamed
                .map(|file| format!("rename {} so that it ends in `.events`; Notepad adds the `.txt`", file.display()));
            return reader.fail(
                diagnostic.help(help.unwrap_or("`portent init` with a folder's name starts a mod there".into())),
            );
        }
        let localization = child(path, "localization").or_else(|| child(path, "localisation"));
        let languages = localization.map(|folder| files_in(&folder, 1, "toml", reader)).unwrap_or_default();
        Some(Self { manifest, scripts, languages, victoria2: None })
    }

    pub fn parse(&self, reader: &mut Reader) -> Vec<Script> {
        let parse = |path: &PathBuf| {
            let file = reader.text(path)?;
            Some(script::script(&reader.sources, reader.sources.whole(file), &mut reader.diagnostics))
        };
        self.scripts.iter().filter_map(parse).collect()
    }
}

/// An empty path is the current folder, but the file system does not take it for one.
fn here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

/// Names are matched whatever their case, as on Windows, so a mod loads the same everywhere.
pub fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|actual| actual.eq_ignore_ascii_case(name))
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

pub fn child(folder: &Path, name: &str) -> Option<PathBuf> {
    let entries = here(folder).read_dir().ok()?.flatten();
    entries.map(|entry| folder.join(entry.file_name())).filter(|path| is_named(path, name)).max()
}

/// The files with an extension, at most `depth` below a folder, in the order that a mod's are read.
pub fn list_files(folder: &Path, depth: usize, extension: &str, diagnostics: &mut Diagnostics) -> Vec<PathBuf> {
    let mut reader = Reader::default();
    let files = files_in(folder, depth, extension, &mut reader);
    diagnostics.extend(reader.diagnostics.into_sorted());
    files
}

/// Leaves out hidden files, such as the `._` ones that macOS puts in archives.
pub fn files_in(folder: &Path, depth: usize, extension: &str, reader: &mut Reader) -> Vec<PathBuf> {
    let walk = WalkDir::new(here(folder)).max_depth(depth).follow_links(true).into_iter();
    let mut files = Vec::new();
    for entry in
        walk.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."))
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() && has_extension(entry.path(), extension) => {
                files.push(entry.into_path())
            }
            Ok(_) => {}
            Err(error) => reader.diagnostics.push(Diagnostic::error("unreadable", error.to_string())),
        }
    }
    files.extend(reader.drafts.new_in(folder, depth).filter(|path| has_extension(path, extension)));
    files.sort_by_cached_key(|path| path.to_string_lossy().replace('\\', "/"));
    files
}
