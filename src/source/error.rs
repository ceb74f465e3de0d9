//! The error that portent's library returns.

use std::fmt;
use std::sync::Arc;

use super::{Diagnostic, Sources, render};

/// Why something could not be done. It displays as the messages that the command line would print.
#[derive(Clone)]
#[non_exhaustive]
pub struct Error {
    /// At least one is an error; the rest may be warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// The files that the diagnostics point into.
    pub sources: Arc<Sources>,
}

/// For a problem that has no position.
impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic], sources: Arc::default() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(render(&self.diagnostics, &self.sources, false).trim_end())
    }
}

/// The same as `Display`, as this is what `?` in `main` prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
