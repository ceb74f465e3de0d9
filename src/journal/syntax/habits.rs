//! What people bring to a journal from other languages and from word processors.

use super::Word;
use crate::source::Diagnostic;

pub const BRACKETS: &str = "words that belong together go in `[ ]`, with no quotes";

/// Gives a badly formed line the advice that fits it, if it shows such a habit.
pub fn with_habit_named(problem: Diagnostic, line: &str) -> Diagnostic {
    let entry = line.split('#').next().unwrap_or_default();
    let help = match problem.code {
        "journal-syntax" if entry.contains('\0') || entry.starts_with("{\\rtf") => {
            "save the file as plain text, in UTF-8"
        }
        "journal-syntax" if entry.starts_with("//") || entry.contains(" // ") => {
            "a comment in a journal starts with `#`"
        }
        "journal-syntax" if entry.starts_with("```") => "remove this line, which came with the copied text",
        "journal-syntax" if entry.contains("&&") || entry.contains("||") => {
            "write a single `&` for and, and `|` for or"
        }
        "journal-syntax" if entry.contains('"') => BRACKETS,
        _ => return problem,
    };
    problem.help(help)
}

/// Whether curly quotes open in one argument and close in a later one.
pub fn has_quoted_words(arguments: &[Word]) -> bool {
    let closes = |word: &Word| word.text.ends_with(['”', '“', '»']);
    let mut rest = arguments.iter().skip_while(|word| !word.text.starts_with(['“', '„', '«']) || closes(word));
    rest.any(closes)
}
