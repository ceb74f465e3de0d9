//! The files of a mod, laid over those of the mods and the game beneath it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::games::{Title, is_a_games_folder, other_games};
use super::syntax::{self, Dialect, ScriptEntry};
use crate::source::{Diagnostic, Diagnostics, FileId, Sources, list_of};

const FOLDERS: [&str; 9] =
    ["common", "decisions", "events", "history", "inventions", "localisation", "map", "poptypes", "technologies"];

/// Each file within the folders that matter, by its path from `root`: in lower case, as Windows ignores case.
fn listing(root: &Path, depth: usize) -> impl Iterator<Item = Result<(String, PathBuf), walkdir::Error>> {
    let matters = |entry: &walkdir::DirEntry| match entry.depth() {
        0 => true,
        1 => {
            let name = entry.file_name().to_string_lossy().to_lowercase();
            FOLDERS.contains(&&*name) || is_a_games_folder(&name) || name.ends_with(".mod") || name.ends_with(".events")
        }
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

/// The entries of a `.mod` file, and its mod's folder: the one beside it that has its `path` or its name, or else the
/// one that it is in.
fn descriptor(path: &Path) -> Option<(Vec<ScriptEntry>, PathBuf)> {
    let mut sources = Sources::default();
    let file = sources.read_as(path, "", encoding_rs::WINDOWS_1252).ok()?;
    let entries = syntax::parse(file, &sources.file(file).text, Dialect::Classic, &mut Diagnostics::default());
    let written = entries.iter().find(|entry| entry.name() == "path").and_then(ScriptEntry::word);
    let named = written.and_then(|word| word.text.split(['/', '\\']).rfind(|part| !part.is_empty()));
    let around = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let beside = |name: &OsStr| {
        let found = around.read_dir().ok()?.flatten().find(|it| it.file_name().eq_ignore_ascii_case(name))?;
        Some(path.with_file_name(found.file_name())).filter(|folder| is_a_mod(folder))
    };
    let folder = named.map(OsStr::new).into_iter().chain(path.file_stem()).find_map(beside);
    Some((entries, folder.unwrap_or(around.to_owned())))
}

/// Whether a folder holds the scripts of one of Paradox's games, and none in portent's language.
fn is_a_mod(folder: &Path) -> bool {
    let is_script = |name: &String| {
        name.ends_with(".txt") && ["events/", "decisions/", "common/"].iter().any(|folder| name.starts_with(folder))
    };
    let files = |depth: usize| listing(folder, depth).flatten().collect::<FileIndex>();
    let near = files(2);
    if near.keys().any(is_script) {
        return !near.keys().any(|name| name.ends_with(".events") && name.contains('/'));
    }
    let all = files(usize::MAX);
    !all.keys().any(|name| name.ends_with(".events")) && !other_games(&all).is_empty()
}

/// The folder of the mod that `path` stands for, if it is one or is its `.mod` file. It is left to [`overlay`] to refuse
/// another game's mod, and a `.mod` file that has no folder and so stands for itself.
pub fn folder_of(path: &Path) -> Option<PathBuf> {
    if !is_descriptor(path) {
        return is_a_mod(path).then(|| path.to_owned());
    }
    let (entries, folder) = descriptor(path)?;
    if is_a_mod(&folder) { Some(folder) } else { entries.iter().any(|it| it.name() == "path").then(|| path.to_owned()) }
}

/// The folders whose files a mod hides from those beneath it, each with a `/` at its end.
fn replaced_by(folder: &Path) -> Option<Vec<String>> {
    let folder = folder.canonicalize().ok()?;
    let near = [folder.parent()?, &folder].into_iter().flat_map(Path::read_dir).flatten().flatten();
    let descriptors = near.map(|entry| entry.path()).filter(|path| is_descriptor(path));
    let ours = descriptors.filter_map(|path| descriptor(&path)).filter(|it| it.1 == folder);
    let entries = ours.flat_map(|it| it.0).filter(|entry| entry.name() == "replace_path");
    Some(entries.filter_map(|it| Some(format!("{}/", it.word()?.text.replace('\\', "/").trim_matches('/')))).collect())
}

/// A parsed file.
pub struct ParsedFile {
    /// Its name without its folder, in lower case.
    pub name: String,
    pub file: FileId,
    pub entries: Vec<ScriptEntry>,
}

/// Where each file is, by its name within a mod.
pub type FileIndex = BTreeMap<String, PathBuf>;

/// The files of some mods together, and the game that they are for.
pub struct Overlay {
    pub title: Title,
    paths: FileIndex,
}

impl Overlay {
    /// A later folder's file replaces an earlier one's that has the same name. A folder of another game's is refused.
    pub fn new(folders: &[PathBuf], diagnostics: &mut Diagnostics) -> Result<Self, Diagnostic> {
        if let Some(folder) = folders.iter().find(|folder| is_descriptor(folder)) {
            let message = format!("cannot find the scripts of the mod that {} describes", folder.display());
            let help = "put it in its mod's folder, or beside the folder that its `path` names";
            return Err(Diagnostic::error("no-scripts", message).help(help));
        }
        let mut warn = |error: walkdir::Error| diagnostics.push(Diagnostic::warning("unreadable", error.to_string()));
        let layers: Vec<FileIndex> = (folders.iter())
            .map(|folder| listing(folder, usize::MAX).filter_map(|file| file.map_err(&mut warn).ok()).collect())
            .collect();
        let games: Vec<Vec<&str>> = layers.iter().map(other_games).collect();
        let title =
            if games.iter().any(|games| *games == [Title::Hoi4.name()]) { Title::Hoi4 } else { Title::Victoria2 };
        let mut paths = FileIndex::new();
        for ((folder, mut own), games) in folders.iter().zip(layers).zip(games) {
            if !games.is_empty() && !games.contains(&title.name()) {
                let message = format!("the files in {} are for {}", folder.display(), list_of(games, "or"));
                let help = "of Paradox's games, portent reads Victoria 2 and Hearts of Iron IV";
                return Err(Diagnostic::error("other-game", message).help(help));
            }
            if !paths.is_empty() {
                let replaced = replaced_by(folder).unwrap_or_default();
                // The later games leave what is in a subfolder alone.
                let is_within = |rest: &str| title.dialect() == Dialect::Classic || !rest.contains('/');
                paths.retain(|name, _| !replaced.iter().any(|hidden| name.strip_prefix(hidden).is_some_and(is_within)));
            }
            paths.append(&mut own);
        }
        Ok(Self { title, paths })
    }
}

/// Where files are read into, and the folder that they are named from.
pub struct LoadContext<'d> {
    pub root: &'d Path,
    pub sources: &'d mut Sources,
    pub diagnostics: &'d mut Diagnostics,
}

pub struct Files<'r> {
    paths: &'r FileIndex,
    dialect: Dialect,
    root: &'r Path,
    pub sources: &'r mut Sources,
    pub diagnostics: &'r mut Diagnostics,
}

impl<'r> Files<'r> {
    pub fn new(overlay: &'r Overlay, LoadContext { root, sources, diagnostics }: LoadContext<'r>) -> Self {
        Self { paths: &overlay.paths, dialect: overlay.title.dialect(), root, sources, diagnostics }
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
        let encoding = if self.dialect == Dialect::Classic { encoding_rs::WINDOWS_1252 } else { encoding_rs::UTF_8 };
        self.sources.read_as(path, name_from(self.root, path), encoding).map_err(|it| self.diagnostics.push(it)).ok()
    }

    /// Empty if there is no such file.
    pub fn text(&mut self, name: &str) -> &str {
        self.read(name).map_or("", |file| &self.sources.file(file).text)
    }

    /// Parses some files side by side. Without `checks` there are no warnings, for files in which a block may rightly
    /// have no name.
    pub fn parse(&mut self, names: &[String], checks: bool) -> Vec<ParsedFile> {
        let files: Vec<(&String, FileId)> = names.iter().filter_map(|name| Some((name, self.read(name)?))).collect();
        let (sources, dialect) = (&*self.sources, self.dialect);
        let parse = |&(name, file): &(&String, FileId)| {
            let mut warnings = Diagnostics::default();
            let entries = syntax::parse(file, &sources.file(file).text, dialect, &mut warnings);
            (ParsedFile { name: name.rsplit('/').next().unwrap_or(name).to_owned(), file, entries }, warnings)
        };
        let (parsed, warnings): (Vec<_>, Vec<_>) = files.par_iter().map(parse).unzip();
        self.diagnostics.extend(warnings.into_iter().filter(|_| checks).flat_map(Diagnostics::into_sorted));
        parsed
    }

    /// The entries of some files, one after another.
    pub fn entries_of(&mut self, names: &[String], checks: bool) -> Vec<ScriptEntry> {
        self.parse(names, checks).into_iter().flat_map(|file| file.entries).collect()
    }

    /// None if there is no such file.
    pub fn entries(&mut self, name: &str) -> Vec<ScriptEntry> {
        self.entries_of(&[name.to_owned()], true)
    }

    pub fn entries_unchecked(&mut self, name: &str) -> Vec<ScriptEntry> {
        self.entries_of(&[name.to_owned()], false)
    }

    /// Every script within `folder`, however deep.
    pub fn scripts_under(&mut self, folder: &str) -> Vec<ParsedFile> {
        self.parse(&self.names(folder, ".txt"), true)
    }

    /// The names of the scripts directly in `folder`. The game reads no deeper, and authors retire files there.
    pub fn names_in(&self, folder: &str) -> Vec<String> {
        self.names(folder, ".txt").into_iter().filter(|name| !name[folder.len() + 1..].contains('/')).collect()
    }

    pub fn entries_in(&mut self, folder: &str) -> Vec<ScriptEntry> {
        self.entries_of(&self.names_in(folder), true)
    }
}
