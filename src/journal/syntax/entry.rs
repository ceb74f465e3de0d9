//! Splits text into entries, and entries into words and blocks.

use std::borrow::Cow;

use winnow::combinator::{alt, eof, opt, peek};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{take_till, take_while};

use super::OrRefusal;
use crate::source::{Diagnostic, FileId, Span};

type Lexed<T> = Result<T, EmptyError>;

/// A head or an argument.
#[derive(Clone, Debug)]
pub struct Word<'a> {
    /// For a block: without its brackets and comments, and trimmed.
    pub text: Cow<'a, str>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Entry<'a> {
    pub head: Word<'a>,
    pub arguments: Vec<Word<'a>>,
}

impl Entry<'_> {
    pub fn span(&self) -> Span {
        self.head.span.to(self.arguments.last().unwrap_or(&self.head).span)
    }
}

/// Reads one entry at a time, so that the first bad one is found first.
pub struct Entries<'a> {
    file: FileId,
    length: usize,
    rest: &'a str,
}

impl<'a> Entries<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        Self { file, length: text.len(), rest: text }
    }

    fn offset(&self) -> usize {
        self.length - self.rest.len()
    }

    /// The next word on this line, if there is one.
    fn word(&mut self) -> OrRefusal<Option<Word<'a>>> {
        if end_of_line(&mut self.rest).is_ok() {
            return Ok(None);
        }
        let start = self.offset();
        let text = alt((bare_word.map(Cow::Borrowed), block)).parse_next(&mut self.rest).map_err(|EmptyError| {
            Diagnostic::error("journal-syntax", "this `[` is never closed")
                .at(Span::new(self.file, start..start + 1))
                .help("close it with `]` on the same line, or end the line at `[` and start a later line with `]`")
        })?;
        Ok(Some(Word { text, span: Span::new(self.file, start..self.offset()) }))
    }

    fn entry(&mut self) -> OrRefusal<Option<Entry<'a>>> {
        let Some(head) = self.word()? else { return Ok(None) };
        let arguments = std::iter::from_fn(|| self.word().transpose()).collect::<OrRefusal<_>>()?;
        Ok(Some(Entry { head, arguments }))
    }
}

impl<'a> Iterator for Entries<'a> {
    /// With the offset at which the entry begins, good or bad.
    type Item = (usize, OrRefusal<Entry<'a>>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            self.rest = Some(self.rest.trim_start()).filter(|rest| !rest.is_empty())?;
            let start = self.offset();
            if let Some(entry) = self.entry().transpose() {
                return Some((start, entry));
            }
        }
    }
}

fn ends_line(c: char) -> bool {
    c == '\n' || c == '\r'
}

fn blanks(input: &mut &str) -> Lexed<()> {
    take_while(0.., |c: char| c.is_whitespace() && !ends_line(c)).void().parse_next(input)
}

fn line_break(input: &mut &str) -> Lexed<()> {
    alt(("\r\n", "\n", "\r")).void().parse_next(input)
}

/// Skips blanks and a comment, then succeeds if nothing else is on the line.
fn end_of_line(input: &mut &str) -> Lexed<()> {
    (blanks, opt(('#', take_till(0.., ends_line))), peek(alt((line_break, eof.void())))).void().parse_next(input)
}

fn bare_word<'a>(input: &mut &'a str) -> Lexed<&'a str> {
    take_till(1.., |c: char| c.is_whitespace() || c == '#' || c == '[').parse_next(input)
}

fn block<'a>(input: &mut &'a str) -> Lexed<Cow<'a, str>> {
    '['.parse_next(input)?;
    if opt(end_of_line).parse_next(input)?.is_some() {
        return block_of_lines(input).map(Cow::Owned);
    }
    block_within_line.take().map(|text: &str| text[..text.len() - 1].trim().into()).parse_next(input)
}

fn block_within_line(input: &mut &str) -> Lexed<()> {
    let mut depth = 1usize;
    while depth > 0 {
        take_till(0.., ['[', ']', '#', '\n', '\r']).parse_next(input)?;
        depth = alt(('['.value(depth + 1), ']'.value(depth - 1))).parse_next(input)?;
    }
    Ok(())
}

fn block_of_lines(input: &mut &str) -> Lexed<String> {
    let (mut text, mut depth) = (String::new(), 1usize);
    loop {
        line_break(input)?;
        let closes = peek(opt((blanks, ']'))).parse_next(input)?.is_some();
        depth -= usize::from(closes);
        if depth == 0 {
            return (blanks, ']').map(|_| text.trim().to_owned()).parse_next(input);
        }
        let (line, ()) = (take_till(0.., ['#', '\n', '\r']), end_of_line).parse_next(input)?;
        depth += usize::from(line.trim_end().ends_with('['));
        text.extend([line, "\n"]);
    }
}
