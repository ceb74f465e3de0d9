//! Exploration journals (`.exj`), in the language of the Python library `exploration`.
//!
//! `syntax` splits the text into entries, `read` plays them one by one on a `world`, and `query` answers what scripts
//! ask about it.
//!
//! Invariant: a journal keeps only its final world. Whatever needs the earlier ones reads the text again and watches
//! the steps go by, so memory does not grow with the number of steps times the size of the graph.

mod labels;
mod query;
mod read;
mod steps;
mod syntax;
pub(crate) mod world;

use std::ops::ControlFlow;

pub(crate) use labels::Labels;
pub use query::{Answer, Query};
#[doc(hidden)]
pub use query::{AnswerType, Signature};
pub(crate) use steps::Step;
pub(crate) use syntax::{StepType, excerpt};

use crate::source::{Diagnostic, FileId, Sources, Span};
use read::Record;
use world::{Names, World};

/// A journal that has been read without a refusal.
#[derive(Debug)]
pub struct Journal {
    file: FileId,
    text: Box<str>,
    pub(crate) names: Names,
    /// As the last entry left it.
    pub(crate) world: World,
    record: Record,
}

/// A journal, and what there is to tell its author.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reading {
    /// As its last entry left it.
    pub journal: Journal,
    /// Entries that were accepted, but look like mistakes.
    pub warnings: Vec<Diagnostic>,
    /// What its `DEBUG` entries showed, in order.
    pub printouts: Vec<Printout>,
}

/// What a `DEBUG` entry has to show.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Printout {
    /// Where the entry is written.
    pub span: Span,
    /// What it shows of the world at that point.
    pub text: String,
}

/// A step tagged `date`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DateTag {
    /// Its number, counting the empty step 0.
    pub step: usize,
    /// The tag's value as written; empty if it has none.
    pub text: String,
    /// The entry that set the tag.
    pub span: Span,
}

impl Journal {
    /// Reads a whole file, or refuses its first bad entry.
    pub fn read(sources: &Sources, file: FileId) -> Result<Reading, Diagnostic> {
        read::read(file, &sources.file(file).text)
    }

    /// The number of steps, with the empty step 0.
    pub fn step_count(&self) -> usize {
        self.record.steps.len()
    }

    /// The steps tagged `date`, in order, each with the last such tag that it was given.
    pub fn dates(&self) -> &[DateTag] {
        &self.record.dates
    }

    pub(crate) fn steps(&self) -> &[Step] {
        &self.record.steps
    }

    /// Shows `watch` the world at the end of each step, until it breaks.
    pub(crate) fn replay(&self, mut watch: impl FnMut(usize, &World) -> ControlFlow<()>) {
        read::replay(self.file, &self.text, &mut watch);
    }
}
