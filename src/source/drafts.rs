//! Text that an editor holds and has not saved.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// Texts to read in place of what is on the disk. Their files need not exist yet.
#[derive(Clone, Debug, Default)]
pub struct Drafts(BTreeMap<PathBuf, Arc<str>>);

impl Drafts {
    /// Makes `text` the content of `path`.
    pub fn insert(&mut self, path: &Path, text: Arc<str>) {
        self.0.insert(real_path(path), text);
    }

    pub(crate) fn get(&self, path: &Path) -> Option<&str> {
        if self.0.is_empty() { None } else { self.0.get(&real_path(path)).map(|text| &**text) }
    }

    /// The files that have never been saved, at most `depth` below a folder.
    pub(crate) fn new_in(&self, folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> {
        let new = self.0.keys().filter(|path| !path.exists());
        let below = new.filter_map(move |path| path.strip_prefix(real_path(folder)).ok());
        below.filter(move |rest| rest.iter().count() <= depth).map(move |rest| folder.join(rest))
    }
}

/// One spelling for all the paths that lead to a file, whether or not it exists.
pub fn real_path(path: &Path) -> PathBuf {
    let of_new_file = || {
        let folder = real_path(path.parent()?);
        match path.components().next_back()? {
            Component::ParentDir => folder.parent().map(Path::to_owned),
            name => Some(folder.join(name).canonicalize().unwrap_or_else(|_| folder.join(name))),
        }
    };
    path.canonicalize().ok().or_else(of_new_file).unwrap_or_else(|| path.to_owned())
}
