//! What is offered when no path was given: the examples, and the folders of this computer.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use serde::Serialize;

use crate::load::{is_journal, is_source, load_from};
use crate::source::{Diagnostic, Error};
use crate::{Options, Scenario};

static FOLDERS: [(&str, Dir); 2] =
    [("mods", include_dir!("$CARGO_MANIFEST_DIR/mods")), ("scenarios", include_dir!("$CARGO_MANIFEST_DIR/scenarios"))];

#[derive(Serialize)]
pub struct Example {
    /// Within portent's own source.
    pub path: &'static str,
    name: &'static str,
    about: &'static str,
}

pub static EXAMPLES: [Example; 3] = [
    Example {
        path: "scenarios/1848.toml",
        name: "The revolutions of 1848",
        about: "Hunger and a slump raise barricades, and the news spreads from one capital to the next.",
    },
    Example { path: "mods/crowns", name: "Crowns", about: "Wars, rulers, provinces and a voyage." },
    Example {
        path: "scenarios/polar.toml",
        name: "A polar race",
        about: "Four nations race a British expedition for a northern passage.",
    },
];

impl Example {
    pub fn load(&self, options: &Options) -> Result<Scenario, Error> {
        let mut pending: Vec<(&str, &Dir)> = FOLDERS.iter().map(|(top, folder)| (*top, folder)).collect();
        let mut files = Vec::new();
        while let Some((top, folder)) = pending.pop() {
            pending.extend(folder.dirs().map(|inner| (top, inner)));
            let texts = folder.files().filter_map(|file| Some((file.path().display(), file.contents_utf8()?)));
            files.extend(texts.map(|(path, text)| (format!("{top}/{path}"), text)));
        }
        load_from(Path::new(self.path), Some(crate::load::MemoryFolder::new(files)), options).map(Scenario::compile)
    }
}

/// The names in one folder. No file is opened.
#[derive(Serialize)]
pub struct Listing {
    path: PathBuf,
    parent: Option<PathBuf>,
    folders: Vec<(String, PathBuf)>,
    /// Only those that can be played.
    files: Vec<(String, PathBuf)>,
    shortcuts: Vec<(&'static str, PathBuf)>,
}

/// Where mods usually are. A relative path starts at the user's home.
const USUAL_FOLDERS: [(&str, &str); 6] = [
    ("Home", ""),
    ("Hearts of Iron IV mods", "Documents/Paradox Interactive/Hearts of Iron IV/mod"),
    ("Hearts of Iron IV mods", "OneDrive/Documents/Paradox Interactive/Hearts of Iron IV/mod"),
    ("Hearts of Iron IV mods", ".local/share/Paradox Interactive/Hearts of Iron IV/mod"),
    ("Victoria 2 mods", "C:/Program Files (x86)/Steam/steamapps/common/Victoria 2/mod"),
    ("Steam Workshop", "C:/Program Files (x86)/Steam/steamapps/workshop/content"),
];

impl Listing {
    /// Of the current folder, if the path is empty.
    pub fn of(typed: &str) -> Result<Self, Diagnostic> {
        let refuse = |error| Diagnostic::error("unreadable", format!("cannot list {typed}: {error}"));
        let path = std::path::absolute(if typed.is_empty() { "." } else { typed }).map_err(refuse)?;
        let entries = path.read_dir().map_err(refuse)?.flatten();
        let named = entries.filter_map(|entry| {
            Some((entry.path().to_str().and(entry.file_name().to_str())?.to_owned(), entry.path()))
        });
        let mut shown: Vec<(String, PathBuf)> = named.filter(|(name, _)| !name.starts_with('.')).collect();
        shown.sort_by_cached_key(|(name, _)| name.to_lowercase());
        let (folders, mut files): (Vec<_>, Vec<_>) = shown.into_iter().partition(|(_, path)| path.is_dir());
        files.retain(|(_, path)| is_source(path) && !is_journal(path));
        let usual = USUAL_FOLDERS.iter().filter_map(|&(name, path)| Some((name, std::env::home_dir()?.join(path))));
        let shortcuts = usual.filter(|(_, path)| path.is_dir()).collect();
        Ok(Self { parent: path.parent().map(Path::to_owned), path, folders, files, shortcuts })
    }
}
