//! Reads files, and gathers what is wrong with them.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml_parser::lexer::TokenKind;

use super::memory::{MemoryFolder, normal};
use super::{paths, toml_errors};
use crate::model::limits::MAX_TOKENS;
use crate::source::{Diagnostic, Diagnostics, Drafts, FileId, MAX_FILE_BYTES, Sources, Span, grouped};

#[derive(Default)]
pub struct Reader {
    pub sources: Sources,
    pub diagnostics: Diagnostics,
    /// The folder that files are named from in results.
    pub root: PathBuf,
    pub drafts: Drafts,
    /// If there is one, it stands in for the file system.
    pub memory: Option<MemoryFolder>,
}

/// A TOML file's content.
#[derive(Default)]
pub struct Toml<T> {
    pub file: FileId,
    pub content: T,
}

impl<T> Toml<T> {
    pub fn span<U>(&self, value: &Spanned<U>) -> Span {
        Span::new(self.file, value.span())
    }
}

impl Reader {
    pub fn fail<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.diagnostics.push(diagnostic);
        None
    }

    pub fn text(&mut self, path: &Path) -> Option<FileId> {
        let name = path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().replace('\\', "/");
        if let Some(memory) = &self.memory {
            let Some(text) = memory.text(path).filter(|text| text.len() as u64 <= MAX_FILE_BYTES) else {
                let message = format!("there is no file {name} of at most {} MiB", MAX_FILE_BYTES >> 20);
                return self.fail(Diagnostic::error("unreadable", message));
            };
            return Some(self.sources.add(normal(path), name, text.to_owned()));
        }
        if let Some(text) = self.drafts.get(path) {
            return Some(self.sources.add(path, name, text.to_owned()));
        }
        self.sources.read(path, name).map_or_else(|diagnostic| self.fail(diagnostic), Some)
    }

    /// As [`paths::list_files`], with those that an editor has yet to save.
    pub fn files_in(&mut self, folder: &Path, depth: usize, extension: &str) -> Vec<PathBuf> {
        let (mut files, unsaved): (_, Vec<PathBuf>) = match &self.memory {
            Some(memory) => {
                let is_shown = |rest: &&Path| rest.iter().all(|name| !name.as_encoded_bytes().starts_with(b"."));
                let near = memory.below(folder).filter(|rest| rest.iter().count() <= depth).filter(is_shown);
                (Vec::new(), near.map(|rest| folder.join(rest)).collect())
            }
            None => (
                paths::list_files(folder, depth, extension, &mut self.diagnostics),
                self.drafts.new_in(folder, depth).collect(),
            ),
        };
        files.extend(unsaved.into_iter().filter(|path| paths::has_extension(path, extension)));
        paths::sort(&mut files);
        files
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.memory.as_ref().map_or_else(
            || path.is_dir(),
            |memory| normal(path) == Path::new("") || memory.below(path).next().is_some(),
        )
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.memory.as_ref().map_or_else(|| path.exists(), |memory| memory.text(path).is_some() || self.is_folder(path))
    }

    /// One spelling for all the paths that lead to something.
    pub fn identity(&self, path: &Path) -> PathBuf {
        if self.memory.is_some() { normal(path) } else { paths::here(path).canonicalize().unwrap_or_default() }
    }

    /// As [`paths::child`].
    pub fn child(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        match &self.memory {
            Some(memory) => memory.entries(folder).into_iter().rfind(|path| paths::is_named(path, name)),
            None => paths::child(folder, name),
        }
    }

    /// As [`paths::follow`], from the root.
    pub fn follow(&self, written: &str) -> PathBuf {
        paths::follow_with(&self.root, written, |path| self.exists(path), |folder, name| self.child(folder, name))
    }

    /// A span for text from the command line, so that messages can quote it.
    pub fn argument(&mut self, flag: &str, text: &str) -> Span {
        let file = self.sources.add(flag, flag, text.to_owned());
        self.sources.whole(file)
    }

    /// The text of a TOML file, unless parsing it would take too much memory.
    pub fn toml_text(&mut self, path: &Path) -> Option<FileId> {
        let file = self.text(path)?;
        let text = &self.sources.file(file).text;
        if text.len() <= MAX_TOKENS {
            return Some(file);
        }
        let mut tokens = toml_parser::Source::new(text).lex().filter(|token| token.kind() != TokenKind::Whitespace);
        let Some(extra) = tokens.nth(MAX_TOKENS).map(|token| token.span().start()) else { return Some(file) };
        let message = format!("this file has more than {} words, signs and lines", grouped(MAX_TOKENS as u64));
        self.fail(Diagnostic::error("limit", message).at(Span::new(file, extra..extra)).help("make it shorter"))
    }

    pub fn toml<T: DeserializeOwned>(&mut self, path: &Path) -> Option<Toml<T>> {
        let file = self.toml_text(path)?;
        match toml::from_str(&self.sources.file(file).text) {
            Ok(content) => return Some(Toml { file, content }),
            Err(error) => toml_errors::report(&error, file, &self.sources, &mut self.diagnostics),
        }
        None
    }
}
