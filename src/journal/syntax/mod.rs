//! The text of a journal: entries, their heads, names, requirements and consequences.

mod consequence;
mod entry;
mod habits;
mod head;
mod requirement;
mod words;

pub use consequence::{EffectBinder, consequence};
pub use entry::{Entries, Entry, Word};
pub use habits::{BRACKETS, has_quoted_words, with_habit_named};
pub use head::{Head, Kind, StepType, Target};
pub use requirement::{Binder, Located, requirement};
pub use words::{Path, is_integer, mechanism_state, name, path, value};

use crate::source::{Diagnostic, list_of, nearest};

/// Either the value, or why the journal is refused.
pub type OrRefusal<T> = Result<T, Diagnostic>;

/// Looks a word up in a fixed vocabulary. `what` names the vocabulary in the refusal.
pub fn keyword<T: Copy>(text: &str, what: &str, choices: &[(&str, T)]) -> OrRefusal<T> {
    choices.iter().find(|(word, _)| *word == text).map(|&(_, meaning)| meaning).ok_or_else(|| {
        let words = || choices.iter().map(|&(word, _)| word);
        Diagnostic::error("journal-syntax", format!("`{}` is not {what}", excerpt(text)))
            .help(format!("write {}", list_of(words().map(|word| format!("`{word}`")), "or")))
            .did_you_mean(nearest(text, words()))
    })
}

/// Refuses a part of the format that portent leaves out.
pub fn unsupported(feature: &str, instead: &str) -> Diagnostic {
    Diagnostic::error("journal-unsupported", format!("{feature} is not supported")).help(instead)
}

/// The start of a text, short enough to quote in a message.
pub fn excerpt(text: &str) -> String {
    const MAX_CHARACTERS: usize = 60;
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
