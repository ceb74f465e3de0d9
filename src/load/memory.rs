//! A folder of files that are only in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

/// Texts by their paths from the top of the folder, which is also the current one.
#[derive(Clone)]
pub struct MemoryFolder(BTreeMap<PathBuf, String>);

impl MemoryFolder {
    pub fn new(files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<String>)>) -> Self {
        let path = |name: &str| normal(Path::new(&name.replace('\\', "/")));
        Self(files.into_iter().map(|(name, text)| (path(name.as_ref()), text.into())).collect())
    }

    pub fn text(&self, path: &Path) -> Option<&str> {
        self.0.get(&normal(path)).map(|text| text.trim_start_matches('\u{feff}'))
    }

    /// The files within a folder, each by its path from there.
    pub fn below(&self, folder: &Path) -> impl Iterator<Item = &Path> {
        let folder = normal(folder);
        let later = self.0.range(folder.clone()..).map_while(move |(path, _)| path.strip_prefix(&folder).ok());
        later.filter(|rest| !rest.as_os_str().is_empty())
    }

    /// The files and folders that a folder holds.
    pub fn entries(&self, folder: &Path) -> BTreeSet<PathBuf> {
        self.below(folder).filter_map(|rest| rest.iter().next()).map(|name| folder.join(name)).collect()
    }
}

/// One spelling for all the paths that lead to a file. One that leads out of the folder keeps its `..`.
pub fn normal(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut path, part| {
        match part {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() => _ = path.pop(),
            _ => path.push(part),
        }
        path
    })
}
