//! The game's text format: a list of `key = value`, `key = { ... }` and bare words.
//!
//! Invariant: any text parses. Damage costs a warning, and what surrounds it is kept.

use compact_str::CompactString;
use foldhash::HashMap;

pub use super::tokens::Dialect;
use super::tokens::{self, Input, Token};
use crate::model::Binary;
use crate::model::limits::MAX_NESTING;
use crate::source::{Diagnostic, Diagnostics, FileId, Span};

/// A file with more damage than this is not what it was taken for, and more warnings would not help.
const MAX_WARNINGS_OF_A_FILE: usize = 100;

/// A name or a number, without any quotes.
#[derive(Clone, Debug)]
pub struct Word {
    /// In lower case, as the game ignores case. The span has the author's spelling.
    pub text: CompactString,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Value {
    /// The key stands alone, as in a list.
    Nothing,
    Word(Word),
    Block(Box<[ScriptEntry]>),
}

#[derive(Clone, Debug)]
pub struct ScriptEntry {
    pub key: Word,
    /// `Equal`, or another comparison.
    pub operator: Binary,
    pub value: Value,
    /// From the key to the end of the value.
    pub span: Span,
}

/// A year, a month and a day.
pub type Day = (i32, u8, u8);

impl Word {
    /// Bounded, so that no sum of a mod's numbers is infinite.
    pub fn number(&self) -> Option<f64> {
        self.text.parse::<f64>().ok().filter(|number| number.abs() < 1e18).map(|number| number + 0.0)
    }

    pub fn truth(&self) -> Option<bool> {
        match self.text.as_str() {
            "yes" => Some(true),
            "no" => Some(false),
            _ => self.number().map(|number| number != 0.0),
        }
    }

    pub fn day(&self) -> Option<Day> {
        day(&self.text)
    }

    /// The id of an event or a province, whatever zeros lead it.
    pub fn id(&self) -> Option<u64> {
        self.text.parse().ok()
    }
}

pub fn day(text: &str) -> Option<Day> {
    let mut parts = text.split('.');
    let (year, month) = (parts.next()?.parse::<i16>().ok()?, parts.next()?.parse().ok()?);
    (1..=12).contains(&month).then_some((year.into(), month, parts.next()?.parse().ok()?))
}

impl ScriptEntry {
    /// `key = value`, for an entry that no file has in this form.
    pub fn new(key: Word, value: Value, span: Span) -> Self {
        Self { key, operator: Binary::Equal, value, span }
    }

    pub fn name(&self) -> &str {
        &self.key.text
    }

    pub fn word(&self) -> Option<&Word> {
        if let Value::Word(word) = &self.value { Some(word) } else { None }
    }

    pub fn is_block(&self) -> bool {
        matches!(self.value, Value::Block(_))
    }

    /// None, unless it is a block.
    pub fn entries(&self) -> &[ScriptEntry] {
        if let Value::Block(entries) = &self.value { entries } else { &[] }
    }

    pub fn entries_mut(&mut self) -> &mut [ScriptEntry] {
        if let Value::Block(entries) = &mut self.value { entries } else { &mut [] }
    }

    pub fn into_entries(self) -> Vec<ScriptEntry> {
        if let Value::Block(entries) = self.value { entries.into_vec() } else { Vec::new() }
    }

    pub fn all<'e>(&'e self, name: &str) -> impl DoubleEndedIterator<Item = &'e ScriptEntry> {
        self.entries().iter().filter(move |entry| entry.name() == name)
    }

    /// Of a field that is written twice, the last counts.
    pub fn get(&self, name: &str) -> Option<&ScriptEntry> {
        self.all(name).next_back()
    }

    /// A field that has several spellings, with spaces between.
    pub fn get_any(&self, names: &str) -> Option<&ScriptEntry> {
        names.split(' ').find_map(|name| self.get(name))
    }

    pub fn field(&self, name: &str) -> Option<&Word> {
        self.get(name)?.word()
    }

    pub fn says_yes(&self, name: &str) -> bool {
        self.field(name).and_then(Word::truth) == Some(true)
    }

    /// Whether it has this key, or anything within it has.
    pub fn name_uses(&self, name: &str) -> bool {
        self.name() == name || self.entries().iter().any(|entry| entry.name_uses(name))
    }
}

/// The entries that are blocks.
pub fn blocks(entries: &[ScriptEntry]) -> impl Iterator<Item = &ScriptEntry> + Clone {
    entries.iter().filter(|entry| entry.is_block())
}

pub fn parse(file: FileId, text: &str, dialect: Dialect, diagnostics: &mut Diagnostics) -> Vec<ScriptEntry> {
    let mut reader = ScriptParser {
        file,
        text,
        dialect,
        constants: HashMap::default(),
        input: Input::new(text.as_bytes()),
        next: None,
        warnings: 0,
        unfinished: Vec::new(),
        diagnostics,
    };
    reader.advance();
    reader.entries(None, 0).0.into_vec()
}

struct ScriptParser<'t, 'd> {
    file: FileId,
    text: &'t str,
    dialect: Dialect,
    /// The values of the `@name`s so far.
    constants: HashMap<CompactString, Word>,
    input: Input<'t>,
    next: Option<(Token, Span)>,
    warnings: usize,
    /// The entries of the blocks that are open. Each block takes its own when it closes, so none has spare room.
    unfinished: Vec<ScriptEntry>,
    diagnostics: &'d mut Diagnostics,
}

impl ScriptParser<'_, '_> {
    fn advance(&mut self) -> Option<(Token, Span)> {
        let following =
            tokens::next(&mut self.input, self.dialect).map(|(token, bytes)| (token, Span::new(self.file, bytes)));
        std::mem::replace(&mut self.next, following)
    }

    fn take(&mut self, wanted: Token) -> Option<Span> {
        self.next.filter(|next| next.0 == wanted).and_then(|_| self.advance()).map(|taken| taken.1)
    }

    fn warn(&mut self, code: &'static str, span: Span, message: &str, outcome: &str) {
        self.warnings += 1;
        if self.warnings <= MAX_WARNINGS_OF_A_FILE {
            self.diagnostics.push(Diagnostic::warning(code, message).at(span).label(outcome));
        }
    }

    fn word(&mut self) -> Option<Word> {
        let (token, span) = self.next?;
        let written = &self.text[span.range()];
        let text = match token {
            Token::Word => written,
            Token::Quoted => &written[1..written.len() - 1],
            Token::Unclosed => {
                self.warn("syntax", span, "this text has no closing `\"`", "it is taken to end with its line");
                &written[1..]
            }
            Token::Open | Token::Close | Token::Operator(_) => return None,
        };
        self.advance();
        let mut text = CompactString::new(text);
        text.make_ascii_lowercase();
        Some(Word { text, span })
    }

    /// The entries up to the `}` that matches `open`, and the last thing read.
    fn entries(&mut self, open: Option<Span>, depth: usize) -> (Box<[ScriptEntry]>, Span) {
        let first = self.unfinished.len();
        let last = loop {
            if let Some(key) = self.word() {
                let entry = self.entry(key, depth);
                self.unfinished.extend(entry);
                continue;
            }
            match (self.advance(), open) {
                (Some((Token::Close, span)), Some(_)) => break span,
                (Some((Token::Close, span)), None) => {
                    self.warn("brace", span, "this `}` closes nothing", "it is skipped")
                }
                (Some((Token::Open, span)), _) => {
                    self.warn("brace", span, "this block has no name", "it is skipped");
                    self.skip_block(span);
                }
                (Some((_, span)), _) => self.warn("syntax", span, "this `=` has no name before it", "it is skipped"),
                (None, _) => {
                    if let Some(open) = open {
                        self.warn("brace", open, "this `{` is never closed", "it is taken to end with the file");
                    }
                    break self.unfinished[first..].last().map(|entry| entry.span).or(open).unwrap_or_default();
                }
            }
        };
        (self.unfinished.drain(first..).collect(), last)
    }

    fn entry(&mut self, key: Word, depth: usize) -> Option<ScriptEntry> {
        let operator = if let Some((Token::Operator(operator), _)) = self.next { operator } else { Binary::Equal };
        let equals = self.take(Token::Operator(operator));
        let (value, end) = if let Some(open) = self.take(Token::Open) {
            if equals.is_none() {
                self.warn("syntax", key.span.to(open), "there is no `=` before this `{`", "one is supposed");
            }
            if depth == MAX_NESTING {
                self.warn(
                    "limit",
                    open,
                    &format!("blocks are nested more than {MAX_NESTING} deep"),
                    "this one is skipped",
                );
                (Value::Block(Box::default()), self.skip_block(open))
            } else {
                let (entries, end) = self.entries(Some(open), depth + 1);
                (Value::Block(entries), end)
            }
        } else if let Some(equals) = equals {
            let Some(word) = self.word() else {
                self.warn("syntax", key.span.to(equals), "this `=` has no value after it", "it is skipped");
                return None;
            };
            let end = word.span;
            // A constant's value keeps the place where it is defined, which is the one to edit.
            let word =
                word.text.starts_with('@').then(|| self.constants.get(&word.text).cloned()).flatten().unwrap_or(word);
            if key.text.starts_with('@') && self.dialect == Dialect::Modern {
                self.constants.insert(key.text, word);
                return None;
            }
            (Value::Word(word), end)
        } else {
            (Value::Nothing, key.span)
        };
        Some(ScriptEntry { span: key.span.to(end), key, operator, value })
    }

    /// Returns the last thing skipped.
    fn skip_block(&mut self, open: Span) -> Span {
        let (mut depth, mut last) = (1usize, open);
        while depth > 0
            && let Some((token, span)) = self.advance()
        {
            depth = depth + usize::from(token == Token::Open) - usize::from(token == Token::Close);
            last = span;
        }
        last
    }
}
