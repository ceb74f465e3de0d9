//! The files that belong to a scenario or a mod, whether or not a command would read them.

use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};
use walkdir::WalkDir;

use super::mods::{MANIFEST, Mod, SCENARIO};
use super::paths::{child, follow, has_extension, is_named};
use super::reader::Reader;

/// The folders of a mod that hold its content. Results may be kept anywhere else in it.
const GAME_FOLDERS: [&str; 19] = [
    "battleplans",
    "common",
    "decisions",
    "events",
    "gfx",
    "history",
    "interface",
    "inventions",
    "localisation",
    "map",
    "movies",
    "music",
    "news",
    "poptypes",
    "script",
    "sound",
    "technologies",
    "tutorial",
    "units",
];

/// Whether a name ends as only an author's files do. No result is of these kinds.
pub fn is_source(path: &Path) -> bool {
    ["events", "exj", "mod", "toml"].iter().any(|extension| has_extension(path, extension))
}

/// The files of whatever a command can be given. A scenario that has mistakes yields those that it can.
pub fn files_of(path: &Path) -> Vec<PathBuf> {
    let main = child(path, SCENARIO).unwrap_or_else(|| path.to_owned());
    let folder = main.parent().unwrap_or(path);
    let mut parts = vec![path.to_owned(), main.clone()];
    if is_named(&main, MANIFEST) {
        parts.push(folder.to_owned());
    } else if has_extension(&main, "toml") {
        parts.extend(named_by(&main).iter().map(|written| follow(folder, written)));
    }
    parts.dedup();
    let contents = parts.iter().filter_map(|part| Mod::open(part, &mut Reader::default())).flat_map(contents);
    contents.collect::<Vec<_>>().into_iter().chain(parts).collect()
}

/// The paths of a scenario's base game, mods and journals.
fn named_by(scenario: &Path) -> Vec<String> {
    let mut reader = Reader::default();
    let Some(file) = reader.toml_text(scenario) else { return Vec::new() };
    let table = DeTable::parse_recoverable(&reader.sources.file(file).text).0.into_inner();
    let value = |key: &str| table.get(key).map(|value| value.get_ref());
    let mods = value("mods").and_then(DeValue::as_array).into_iter().flat_map(|mods| mods.iter());
    let journals = value("journals").and_then(DeValue::as_table).into_iter().flat_map(|journals| journals.values());
    let named = mods.chain(journals.filter_map(|journal| journal.get_ref().get("file"))).chain(table.get("base"));
    named.filter_map(|written| written.get_ref().as_str()).map(str::to_owned).collect()
}

fn contents(found: Mod) -> Vec<PathBuf> {
    let folders = found.game_folder.iter().flat_map(|root| GAME_FOLDERS.iter().filter_map(|name| child(root, name)));
    let entries = folders.flat_map(|folder| WalkDir::new(folder).follow_links(true)).flatten();
    entries.map(walkdir::DirEntry::into_path).chain(found.scripts).chain(found.languages).collect()
}
