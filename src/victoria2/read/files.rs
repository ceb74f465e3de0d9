//! The files of a mod, laid over those of the mods and the game beneath it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::syntax::{self, Entry};
use crate::source::{Diagnostic, Diagnostics, FileId, Sources};
use crate::victoria2::Desk;

const FOLDERS: [&str; 9] =
    ["common", "decisions", "events", "history", "inventions", "localisation", "map", "poptypes", "technologies"];

/// Each file within the folders that matter, by its path from `root`: in lower case, as Windows ignores case.
fn listing(root: &Path, depth: usize) -> impl Iterator<Item = Result<(String, PathBuf), walkdir::Error>> {
    let matters = |entry: &walkdir::DirEntry| match entry.depth() {
        0 => true,
        1 => FOLDERS.iter().any(|name| entry.file_name().eq_ignore_ascii_case(name)),
        _ => !entry.file_name().as_encoded_bytes().starts_with(b"."),
    };
    let walk = WalkDir::new(root).max_depth(depth).follow_links(true).sort_by_file_name().into_iter();
    let files = walk.filter_entry(matters).filter(|entry| entry.as_ref().map_or(true, |it| it.file_type().is_file()));
    files.map(move |entry| entry.map(|entry| (name_from(root, entry.path()).to_lowercase(), entry.into_path())))
}

fn name_from(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace('\\', "/")
}

fn is_descriptor(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mod")) && path.is_file()
}

/// The entries of a `.mod` file, and the folder beside it that its `path` names.
fn descriptor(path: &Path) -> Option<(Vec<Entry>, PathBuf)> {
    let mut sources = Sources::default();
    let file = sources.read_windows_1252(path, "").ok()?;
    let entries = syntax::parse(file, &sources.file(file).text, &mut Diagnostics::default());
    let written = entries.iter().find(|entry| entry.name() == "path").and_then(Entry::word);
    let name = written.and_then(|word| sources.text(word.span).split(['/', '\\', '"']).rfind(|part| !part.is_empty()));
    let named = name.map(|name| path.with_file_name(name)).filter(|folder| folder.is_dir());
    Some((entries, named.unwrap_or_else(|| path.with_extension(""))))
}

/// The folder of the Victoria 2 mod that `path` stands for, if it is one or is its `.mod` file.
pub fn folder_of(path: &Path) -> Option<PathBuf> {
    let folder = if is_descriptor(path) { descriptor(path)?.1 } else { path.to_owned() };
    let is_script = |name: &str| {
        name.ends_with(".txt") && ["events/", "decisions/", "common/"].iter().any(|folder| name.starts_with(folder))
    };
    let names: Vec<String> = listing(&folder, 2).flatten().map(|file| file.0).collect();
    (names.iter().any(|name| is_script(name)) && !names.iter().any(|name| name.ends_with(".events"))).then_some(folder)
}

/// The folders whose files a mod hides from those beneath it, each with a `/` at its end.
fn replaced_by(folder: &Path) -> Option<Vec<String>> {
    let folder = folder.canonicalize().ok()?;
    let beside = folder.parent()?.read_dir().ok()?.flatten().map(|entry| entry.path());
    let ours =
        beside.filter(|path| is_descriptor(path)).filter_map(|path| descriptor(&path)).filter(|it| it.1 == folder);
    let entries = ours.flat_map(|it| it.0).filter(|entry| entry.name() == "replace_path");
    Some(entries.filter_map(|it| Some(format!("{}/", it.word()?.text.replace('\\', "/").trim_matches('/')))).collect())
}

/// A parsed file.
pub struct Script {
    /// Its name without its folder, in lower case.
    pub name: String,
    pub file: FileId,
    pub entries: Vec<Entry>,
}

/// Where each file is, by its name within a mod.
pub type Paths = BTreeMap<String, PathBuf>;

/// A later folder's file replaces an earlier one's that has the same name.
pub fn overlay(folders: &[PathBuf], diagnostics: &mut Diagnostics) -> Paths {
    let mut paths = Paths::new();
    for folder in folders {
        if !paths.is_empty() {
            let replaced = replaced_by(folder).unwrap_or_default();
            paths.retain(|name, _| !replaced.iter().any(|hidden| name.starts_with(hidden)));
        }
        for file in listing(folder, usize::MAX) {
            match file {
                Ok((name, path)) => drop(paths.insert(name, path)),
                Err(error) => diagnostics.push(Diagnostic::warning("unreadable", error.to_string())),
            }
        }
    }
    paths
}

pub struct Files<'r> {
    paths: &'r Paths,
    root: &'r Path,
    pub sources: &'r mut Sources,
    pub diagnostics: &'r mut Diagnostics,
}

impl<'r> Files<'r> {
    pub fn new(paths: &'r Paths, Desk { root, sources, diagnostics }: Desk<'r>) -> Self {
        Self { paths, root, sources, diagnostics }
    }

    pub fn path(&self, name: &str) -> Option<&Path> {
        self.paths.get(name).map(PathBuf::as_path)
    }

    /// The names of the files, however deep within `folder`, that end in `ending`.
    pub fn names(&self, folder: &str, ending: &str) -> Vec<String> {
        let start = format!("{folder}/");
        let within = self.paths.range(start.clone()..).map(|file| file.0).take_while(|name| name.starts_with(&start));
        within.filter(|name| name.ends_with(ending)).cloned().collect()
    }

    pub fn read(&mut self, name: &str) -> Option<FileId> {
        let path = self.paths.get(name)?;
        self.sources.read_windows_1252(path, name_from(self.root, path)).map_err(|it| self.diagnostics.push(it)).ok()
    }

    /// Empty if there is no such file.
    pub fn text(&mut self, name: &str) -> &str {
        self.read(name).map_or("", |file| &self.sources.file(file).text)
    }

    fn script(&mut self, name: &str) -> Option<Script> {
        let file = self.read(name)?;
        let entries = syntax::parse(file, &self.sources.file(file).text, self.diagnostics);
        Some(Script { name: name.rsplit('/').next()?.to_owned(), file, entries })
    }

    /// None if there is no such file.
    pub fn entries(&mut self, name: &str) -> Vec<Entry> {
        self.script(name).map(|script| script.entries).unwrap_or_default()
    }

    /// Every script within `folder`, however deep.
    pub fn scripts_under(&mut self, folder: &str) -> Vec<Script> {
        self.names(folder, ".txt").iter().filter_map(|name| self.script(name)).collect()
    }

    /// The entries of the scripts directly in `folder`. The game reads no deeper, and authors retire files there.
    pub fn entries_in(&mut self, folder: &str) -> Vec<Entry> {
        let names = self.names(folder, ".txt").into_iter().filter(|name| !name[folder.len() + 1..].contains('/'));
        names.flat_map(|name| self.entries(&name)).collect()
    }
}
