//! A scenario, a mod or a lone script, as it stands in the editor.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::declared::Declared;
use super::headings::{Heading, items};
use super::mentions::{Mention, Named, mentions};
use super::positions::PositionCursor;
use super::tables::Tables;
use crate::editor::SCRIPT_EXTENSION;
use crate::editor::layout::parsed;
use crate::editor::words::{BracketContent, Word, words};
use crate::load::{MANIFEST, Options, has_extension, is_named, load};
use crate::model::Law;
use crate::script;
use crate::source::{Diagnostic, Drafts, FileId, Sources, Span, real_path};

/// Only `diagnostics` rests on the checker, so all else holds while the files have errors.
#[derive(Default)]
pub struct Project {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    pub declared: Declared,
    /// Those of the TOML files' keys and values, and then those of the passages.
    pub mentions: Vec<Mention>,
    /// Of every script's items, in order.
    pub headings: Vec<Heading>,
    /// The stretches of script, whether files or a scenario's strings, with what each holds.
    pub passages: Vec<(Span, BracketContent<'static>)>,
    pub law: Law,
    /// A mistake in a TOML file ended the loading before any script was read.
    pub is_cut_short: bool,
    /// By real path.
    files: BTreeMap<PathBuf, FileId>,
    ruler: PositionCursor,
}

impl Project {
    pub fn load(root: &Path, drafts: &Drafts) -> Self {
        let options = Options { all_languages: true, drafts: drafts.clone(), ..Options::default() };
        let (sources, diagnostics) = match load(root, &options) {
            Ok(loaded) => (loaded.model.sources, [loaded.warnings, loaded.notes].concat()),
            Err(error) => (error.sources, error.diagnostics),
        };
        let mut project = Self { sources: Arc::unwrap_or_clone(sources), diagnostics, ..Self::default() };
        project.is_cut_short = project.diagnostics.iter().any(Diagnostic::is_error);
        for file in project.sources.ids() {
            let path = project.sources.file(file).path.clone();
            // An excerpt of a file comes after the file, under the same path.
            if *project.files.entry(real_path(&path)).or_insert(file) != file {
                continue;
            }
            if has_extension(&path, "toml") {
                project.read_toml(file, path == root || is_named(&path, MANIFEST));
            } else if has_extension(&path, SCRIPT_EXTENSION) || drafts.get(&path).is_some() {
                project.is_cut_short = false;
                project.passages.push((project.sources.whole(file), BracketContent::Items));
            }
        }
        project.read_passages(0);
        project
    }

    /// Takes in a script that the loading did not reach.
    pub fn adopt(&mut self, path: &Path, text: &str) {
        let file = self.sources.add(path, "", text.to_owned());
        self.files.insert(real_path(path), file);
        self.diagnostics.extend(parsed(&self.sources, file).err().unwrap_or_default());
        self.passages.push((self.sources.whole(file), BracketContent::Items));
        self.read_passages(self.passages.len() - 1);
    }

    fn read_toml(&mut self, file: FileId, declares: bool) {
        let text = &self.sources.file(file).text;
        let tables = if declares {
            Tables::of_declarations(file, text, &mut self.declared)
        } else {
            Tables::of_texts(file, text)
        };
        self.law = tables.law.unwrap_or(self.law);
        self.mentions.extend(tables.mentions);
        for (written, value, place) in tables.passages {
            let span = self.sources.unquoted(written, &value);
            self.passages.push((span, place));
        }
    }

    /// A name may be used before it is defined, so all that the passages define is gathered first.
    fn read_passages(&mut self, first: usize) {
        let sources = &self.sources;
        let split =
            |&(span, place): &(Span, BracketContent<'static>)| words(sources, &script::tokens(sources, span).0, place);
        let passages: Vec<Vec<Word>> = self.passages[first..].iter().map(split).collect();
        for heading in passages.iter().flat_map(|words| items(words)).filter_map(Heading::of) {
            self.declared.add_heading(&heading);
            self.headings.push(heading);
        }
        self.mentions.extend(passages.iter().flat_map(|words| mentions(words, &self.declared, sources)));
    }

    pub fn file(&self, path: &Path) -> Option<FileId> {
        self.files.get(&real_path(path)).copied()
    }

    pub fn range(&self, span: Span) -> gen_lsp_types::Range {
        self.ruler.range(&self.sources, span)
    }

    pub fn mention_at(&self, cursor: Span) -> Option<&Mention> {
        self.mentions.iter().find(|mention| touches(mention.span, cursor))
    }

    pub fn mentions_of<'p>(&'p self, subject: Named, name: &'p str) -> impl Iterator<Item = &'p Mention> {
        self.mentions.iter().filter(move |mention| mention.subject == subject && mention.name == name)
    }

    /// A variable that nothing declares is defined by its first use.
    pub fn definitions<'p>(&'p self, of: &'p Mention) -> Vec<&'p Mention> {
        let all = || self.mentions_of(of.subject, &of.name);
        match all().filter(|mention| mention.defines).collect::<Vec<_>>() {
            none if none.is_empty() && matches!(of.subject, Named::Variable(_)) => all().take(1).collect(),
            definitions => definitions,
        }
    }
}

/// Whether a cursor, which is an empty span, is within `span` or at either end of it.
pub fn touches(span: Span, cursor: Span) -> bool {
    span.file == cursor.file && (span.start..=span.end).contains(&cursor.start)
}
