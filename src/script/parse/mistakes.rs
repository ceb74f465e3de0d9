//! What people type out of habit, or their editors put in, and what to tell them.

use super::lex::Kind;
use crate::model::Binary;
use crate::source::{Diagnostic, Span};

pub struct Mistake {
    /// What the parser takes it for, so that one slip gives one message.
    pub read_as: Option<Kind>,
    pub message: &'static str,
    pub help: &'static str,
}

const fn skipped(message: &'static str, help: &'static str) -> Mistake {
    Mistake { read_as: None, message, help }
}

const fn meaning(kind: Kind, message: &'static str, help: &'static str) -> Mistake {
    Mistake { read_as: Some(kind), message, help }
}

const fn comparing(operator: Binary, help: &'static str) -> Mistake {
    meaning(Kind::Operator(operator), "this comparison is spelt another way here", help)
}

const fn invalid(message: &'static str, help: &'static str) -> Mistake {
    meaning(Kind::Invalid, message, help)
}

pub const AT_LEAST: Mistake = comparing(Binary::GreaterOrEqual, "write `>=`");
pub const AT_MOST: Mistake = comparing(Binary::LessOrEqual, "write `<=`");
pub const UNEQUAL: Mistake = comparing(Binary::NotEqual, "write `!=`");
pub const BANG: Mistake = meaning(Kind::Not, "`!` is spelt as a word here", "write `not`");
pub const AMPERSANDS: Mistake = meaning(Kind::And, "`&&` is spelt as a word here", "write `and`");
pub const BARS: Mistake = meaning(Kind::Or, "`||` is spelt as a word here", "write `or`");
pub const HASH: Mistake = skipped("`#` does not start a comment here", "write `//` instead");
pub const SEMICOLON: Mistake = skipped("statements do not end with `;`", "remove it");
pub const FENCE: Mistake = skipped("this line came with the text from where it was copied", "remove it");
pub const INVISIBLE: Mistake =
    skipped("there is an invisible character here, as copied text often has", "delete this part, and type it again");
pub const DASH: Mistake = meaning(
    Kind::Operator(Binary::Subtract),
    "this is a dash, which word processors put in",
    "type a plain minus, `-`",
);
pub const SINGLE_QUOTES: Mistake = invalid("text goes in double quotes, not single ones", "write \"like this\"");
pub const CURLY_QUOTES: Mistake = invalid(
    "these are curly quotes, which word processors put in",
    "type straight ones, \"like this\", in a plain text editor",
);
pub const FULL_WIDTH: Mistake =
    invalid("this is a full-width sign", "switch your keyboard to half-width signs, and type it again");
pub const UNCLOSED_TEXT: Mistake =
    invalid("this text has no closing quote", "end it with a straight `\"` on the same line");
pub const UNCLOSED_COMMENT: Mistake = invalid("this comment never ends", "close it with `*/`");
pub const BAD_NUMBER: Mistake = invalid(
    "this is neither a number nor a name",
    "a number is written like `1500` or `0.25`, and a name starts with a letter",
);
pub const DATE: Mistake =
    invalid("a script has no dates", "compare `year` and `month`, or write a fractional year such as 1848.25");
pub const NOT_PLAIN_TEXT: Mistake =
    invalid("this file is not saved as plain text", "in your editor choose Save As, and pick plain text in UTF-8");
pub const STRAY: Mistake = invalid("this character has no meaning in a script", "remove it, or put it inside quotes");

/// The error, if two numbers of `text` were meant as one, such as `1,5` or `1 500`.
pub fn split_number(text: &str, first: Span, second: Span) -> Option<Diagnostic> {
    let gap = match &text[first.end as usize..second.start as usize] {
        "," => "a comma",
        " " | "\u{a0}" | "\u{202f}" if second.range().len() == 3 => "a space",
        _ => return None,
    };
    let whole = first.to(second);
    let help = "write a fraction with a point, as in `1.5`, and thousands with nothing between, as in `1500`";
    Some(Diagnostic::error("syntax", format!("`{}` has {gap} in it", &text[whole.range()])).at(whole).help(help))
}
