//! Errors and warnings as data; `render` turns them into text.

use std::fmt;
use std::ops::{Deref, DerefMut};

use serde::Serialize;

use super::Span;

const MAX_ERRORS: usize = 10_000;
/// Each search for a near name reads every known name, so only this many mistakes get one.
const MAX_SUGGESTIONS: usize = 200;
/// Comparing two names costs the product of their lengths. No new search starts once those so far have cost this.
const MAX_SUGGESTION_WORK: usize = 100_000_000;
/// A longer name is generated, not typed.
const MAX_SUGGESTED_BYTES: usize = 100;

/// Whether a problem stops the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Nothing can be played until it is mended.
    Error,
    /// It is probably a mistake, but the work goes on.
    Warning,
    /// It is worth knowing, and may well be meant. Only `check` and an editor show it, and nothing fails for it.
    Note,
}

impl Severity {
    /// As a message spells it, such as `warning`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// One problem: what is wrong, where, and how to mend it. Boxed, so that it is cheap to return.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic(Box<Details>);

/// The parts of a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Details {
    /// Whether it stops the work.
    pub severity: Severity,
    /// A stable key, such as `undefined-event`.
    pub code: &'static str,
    /// What is wrong, in one line.
    pub message: String,
    /// Where it is, unless it is in no one place.
    pub span: Option<Span>,
    /// Shown under the span.
    pub label: Option<String>,
    /// Other places that explain the problem.
    pub related: Vec<(Span, String)>,
    /// Further facts, a line each.
    pub notes: Vec<String>,
    /// How to mend it.
    pub help: Option<String>,
}

impl Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

/// The message alone. [`render`](super::render()) adds the place, which needs the files.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&super::printable(&self.message))
    }
}

impl std::error::Error for Diagnostic {}

impl Diagnostic {
    /// A problem that stops the work, with no place as yet. `code` is its stable key.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            severity: Severity::Error,
            code,
            message: message.into(),
            span: None,
            label: None,
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
        }))
    }

    /// A problem that lets the work go on, with no place as yet.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        let mut warning = Self::error(code, message);
        warning.severity = Severity::Warning;
        warning
    }

    /// Something that is worth knowing but need not be mended, with no place as yet.
    pub fn remark(code: &'static str, message: impl Into<String>) -> Self {
        let mut remark = Self::error(code, message);
        remark.severity = Severity::Note;
        remark
    }

    /// Whether it stops the work.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Sets the place that it points at.
    pub fn at(mut self, span: Span) -> Self {
        self.span = Some(span);
        self
    }

    /// Sets the words shown under that place.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }

    /// Adds another place that explains it.
    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    /// Adds a further fact.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Sets the advice on how to mend it.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Offers a near name, if there is one, in place of any general advice.
    pub(crate) fn did_you_mean(self, name: Option<&str>) -> Self {
        match name {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }
}

/// Every problem found so far.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    errors: usize,
    suggestions: usize,
    suggestion_work: usize,
    /// How many tokens of script have been read, for the limit on all of them together.
    pub(crate) tokens: usize,
}

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        if !self.is_full() {
            self.errors += usize::from(diagnostic.is_error());
            self.list.push(diagnostic);
        }
    }

    /// Records an error after which nothing more is read or reported.
    pub fn give_up(&mut self, error: Diagnostic) {
        self.push(error);
        self.errors = MAX_ERRORS;
    }

    /// Whether there are so many errors that the input cannot be what it was taken for, and reading may stop.
    pub fn is_full(&self) -> bool {
        self.errors >= MAX_ERRORS
    }

    /// Records that `name` is unknown, and offers the nearest of the `known` names.
    pub fn unknown<'a>(&mut self, diagnostic: Diagnostic, name: &str, known: impl IntoIterator<Item = &'a str>) {
        let near = self.suggest(name, known);
        self.push(diagnostic.did_you_mean(near));
    }

    /// The [`nearest`] name, until so many have been sought that it would hold up the messages.
    pub fn suggest<'a>(&mut self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
        self.suggestions += 1;
        if self.suggestions > MAX_SUGGESTIONS || self.suggestion_work > MAX_SUGGESTION_WORK {
            return None;
        }
        nearest(name, known.into_iter().inspect(|_| self.suggestion_work += name.len().pow(2)))
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Errors first, each kind in the order of the files.
    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.list.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.span));
        self.list.dedup();
        self.list
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}

/// The known name that `name` is most likely a slip for: at most one edit in three letters and three in all,
/// ignoring case.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > MAX_SUGGESTED_BYTES {
        return None;
    }
    let folded = name.to_lowercase();
    let most_edits = folded.chars().count().div_ceil(3).min(3).min(folded.len().saturating_sub(1));
    known
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= most_edits + 1)
        .map(|candidate| (strsim::osa_distance(&folded, &candidate.to_lowercase()), candidate))
        .filter(|&(edits, _)| edits <= most_edits)
        .min()
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn only_plausible_slips_are_suggested() {
        assert_eq!(nearest("sead", ["end", "seed", "start"]), Some("seed"));
        assert_eq!(nearest("AUSTRIA", ["Austria", "Prussia"]), Some("Austria"));
        assert_eq!(nearest("gold", ["literacy", "army"]), None);
        assert_eq!(nearest("x", ["y"]), None);
    }
}
