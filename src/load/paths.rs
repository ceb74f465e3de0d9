//! Finds files as Windows would, so that a mod loads the same everywhere.

use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use crate::source::{Diagnostic, Diagnostics};

/// An empty path is the current folder, but the file system does not take it for one.
pub fn here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

/// Whether a path ends in this name, in any capitals.
pub fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|actual| actual.to_string_lossy().to_lowercase() == name.to_lowercase())
}

/// Whether a path has this extension, in any capitals.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

/// Whether a path names a journal, by the way that it ends.
pub fn is_journal(path: &Path) -> bool {
    has_extension(path, "exj")
}

/// What a folder holds under this name, in any capitals.
pub fn child(folder: &Path, name: &str) -> Option<PathBuf> {
    let entries = here(folder).read_dir().ok()?.flatten();
    entries.map(|entry| folder.join(entry.file_name())).filter(|path| is_named(path, name)).max()
}

/// Where a path leads from a folder, with either kind of slash and in any capitals.
pub fn follow(folder: &Path, written: &str) -> PathBuf {
    follow_with(folder, written, Path::exists, child)
}

/// The same, in any file system.
pub fn follow_with(
    folder: &Path,
    written: &str,
    exists: impl Fn(&Path) -> bool,
    child: impl Fn(&Path, &str) -> Option<PathBuf>,
) -> PathBuf {
    let step = |folder: PathBuf, part: Component| match folder.join(part) {
        exact if exists(&exact) => exact,
        missing => child(&folder, &part.as_os_str().to_string_lossy()).unwrap_or(missing),
    };
    Path::new(&written.replace('\\', "/")).components().fold(folder.to_owned(), step).components().collect()
}

/// The files with an extension, at most `depth` below a folder, in the order that a mod's are read. It leaves out
/// hidden ones, such as the `._` files that macOS puts in archives.
pub fn list_files(folder: &Path, depth: usize, extension: &str, diagnostics: &mut Diagnostics) -> Vec<PathBuf> {
    let is_shown =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(here(folder)).max_depth(depth).follow_links(true).into_iter().filter_entry(is_shown) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && has_extension(entry.path(), extension) => {
                files.push(entry.into_path())
            }
            Ok(_) => {}
            Err(error) => diagnostics.push(Diagnostic::error("unreadable", error.to_string())),
        }
    }
    sort(&mut files);
    files
}

/// In byte order, with the slashes of every system alike.
pub fn sort(paths: &mut [PathBuf]) {
    paths.sort_by_cached_key(|path| path.to_string_lossy().replace('\\', "/"));
}
