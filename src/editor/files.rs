//! Formatting scripts where they lie.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::SCRIPT_EXTENSION;
use super::layout::laid_out;
use crate::load::{has_extension, list_files};
use crate::source::{Diagnostic, Diagnostics, Error, MAX_FILE_BYTES, Sources, edited, write_atomically};

/// The scripts in a folder and its subfolders, or the one script that `path` names. It is an error to find none.
pub fn scripts_in(path: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut diagnostics = Diagnostics::default();
    let scripts = match path.is_dir() {
        true => list_files(path, usize::MAX, SCRIPT_EXTENSION, &mut diagnostics),
        false if path.exists() && !has_extension(path, SCRIPT_EXTENSION) => Vec::new(),
        false => vec![path.to_owned()],
    };
    if scripts.is_empty() {
        let problem = if path.is_dir() { "holds no scripts" } else { "is not a script" };
        let diagnostic = Diagnostic::error("no-scripts", format!("{} {problem}", path.display()));
        diagnostics.push(diagnostic.help("only files whose names end in `.events` are formatted"));
    }
    match diagnostics.has_errors() {
        true => Err(Error { diagnostics: diagnostics.into_sorted(), sources: Arc::default() }),
        false => Ok(scripts),
    }
}

/// A script's file as [`format`](super::format()) would have it, in the encoding that it was saved in.
#[derive(Debug)]
pub struct Reformatted {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl Reformatted {
    /// Reads a script, and gives `None` if it is already in the standard layout.
    pub fn of(path: &Path) -> Result<Option<Self>, Error> {
        let mut sources = Sources::default();
        Self::read(path, &mut sources).map_err(|diagnostics| Error { diagnostics, sources: Arc::new(sources) })
    }

    fn read(path: &Path, sources: &mut Sources) -> Result<Option<Self>, Vec<Diagnostic>> {
        let file = sources.read(path, path.to_string_lossy()).map_err(|problem| vec![problem])?;
        let text = laid_out(sources, file)?;
        if text == sources.file(file).text {
            return Ok(None);
        }
        let bytes = edited(sources.file(file), vec![(sources.whole(file), text)]).map_err(|problem| vec![problem])?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            let message = format!("{} would grow past {} MiB", path.display(), MAX_FILE_BYTES >> 20);
            return Err(vec![Diagnostic::error("limit", message).help("split it into several files")]);
        }
        Ok(Some(Self { path: path.to_owned(), bytes }))
    }

    /// Replaces the file, whole or not at all.
    pub fn write(&self) -> Result<(), Error> {
        Ok(write_atomically(&self.path, |out| out.write_all(&self.bytes))?)
    }
}
