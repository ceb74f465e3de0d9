//! The token stream that the grammar reads, and the ways it recovers from an error.

use smallvec::SmallVec;
use winnow::error::ParserError;
use winnow::prelude::*;
use winnow::stream::{Stateful, Stream, TokenSlice};
use winnow::token::any;

use super::lex::{Bracket, Kind, Token};
use super::mistakes;
use crate::script::vocabulary::KEYWORDS;
use crate::source::{Diagnostic, Diagnostics, Span};

/// A name or a string longer than this is cut short in a message.
const MAX_QUOTED_CHARACTERS: usize = 40;

#[derive(Debug)]
pub struct Context<'t> {
    text: &'t str,
    /// What comes after the tokens: a closing bracket, or nothing.
    end: Span,
    pub diagnostics: &'t mut Diagnostics,
    pub created_kinds: &'t mut Vec<Span>,
    /// How many conditions of `if` expressions are being read. No brackets bound these.
    pub open_conditions: usize,
}

pub type Input<'t> = Stateful<TokenSlice<'t, Token>, Context<'t>>;

#[derive(Debug)]
pub enum Stop {
    /// Something else may fit here.
    NoMatch,
    /// The problem has been reported.
    Reported,
}

pub type Parsed<T> = Result<T, Stop>;

impl<'t> ParserError<Input<'t>> for Stop {
    type Inner = Self;

    fn from_input(_: &Input<'t>) -> Self {
        Self::NoMatch
    }

    fn is_backtrack(&self) -> bool {
        matches!(self, Self::NoMatch)
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

pub fn over<'t>(
    tokens: &'t [Token],
    text: &'t str,
    span: Span,
    diagnostics: &'t mut Diagnostics,
    created_kinds: &'t mut Vec<Span>,
) -> Input<'t> {
    let end = Span { start: span.end, ..span };
    Stateful {
        input: TokenSlice::new(tokens),
        state: Context { text, end, diagnostics, created_kinds, open_conditions: 0 },
    }
}

pub fn text<'t>(input: &Input<'t>, span: Span) -> &'t str {
    &input.state.text[span.range()]
}

pub fn token<'t>(kind: Kind) -> impl Parser<Input<'t>, Span, Stop> {
    any.verify(move |token: &&Token| token.kind == kind).map(|token: &Token| token.span)
}

/// Takes the next token if it is of this kind.
pub fn accept(input: &mut Input, kind: Kind) -> Option<Span> {
    if ahead(input, 0) == Some(kind) { input.next_token().map(|token| token.span) } else { None }
}

/// Takes the next token if it is this word.
pub fn keyword(input: &mut Input, word: &str) -> Option<Span> {
    let span = input.input.first()?.span;
    (text(input, span) == word).then(|| input.next_token().map_or(span, |token| token.span))
}

/// A name that is not a keyword, or else a report that `what` was wanted.
pub fn name(input: &mut Input, what: &str, help: &str) -> Parsed<Span> {
    match ahead(input, 0) {
        Some(Kind::Name) if !KEYWORDS.contains(&text(input, here(input))) => token(Kind::Name).parse_next(input),
        _ => Err(expected(input, what, help)),
    }
}

/// Whether the token this far ahead is `=`, or a `:` in its place.
pub fn is_equals(input: &Input, distance: usize) -> bool {
    matches!(ahead(input, distance), Some(Kind::Assign(None) | Kind::Colon))
}

/// Takes the next token if it [`is_equals`].
pub fn equals(input: &mut Input) -> bool {
    let Some(colon) = accept(input, Kind::Colon) else { return accept(input, Kind::Assign(None)).is_some() };
    report(input, Diagnostic::error("syntax", "a value is given with `=`, not `:`").at(colon).help("write `=`"));
    true
}

/// The kind of the token this far ahead.
pub fn ahead(input: &Input, distance: usize) -> Option<Kind> {
    input.input.get(distance).map(|token| token.kind)
}

/// The span of the next token, or of what ends the input.
pub fn here(input: &Input) -> Span {
    input.input.first().map_or(input.state.end, |token| token.span)
}

/// From `start` to the last token taken.
pub fn since(input: &Input, start: Span) -> Span {
    start.to(input.input.previous_tokens().next().map_or(start, |token| token.span))
}

pub fn report(input: &mut Input, diagnostic: Diagnostic) -> Stop {
    input.state.diagnostics.push(diagnostic);
    Stop::Reported
}

/// Reports that the next token is not `what` was wanted.
pub fn expected(input: &mut Input, what: &str, help: &str) -> Stop {
    if ahead(input, 0) == Some(Kind::Invalid) {
        return Stop::Reported;
    }
    let span = here(input);
    let found = match text(input, span).chars().take(MAX_QUOTED_CHARACTERS).collect::<String>().as_str() {
        "" => "the end".to_owned(),
        found => format!("`{found}`"),
    };
    let help = habit(input, span).unwrap_or(help);
    let diagnostic = split_number(input)
        .unwrap_or_else(|| Diagnostic::error("syntax", format!("expected {what}, found {found}")).at(span).help(help));
    report(input, diagnostic)
}

/// The fix, if the token at `span` or the one before it is a habit from another language.
fn habit(input: &Input, span: Span) -> Option<&'static str> {
    let before = input.input.previous_tokens().next().map_or("", |token| text(input, token.span));
    [text(input, span), before].into_iter().find_map(|word| match word {
        "AND" | "OR" | "NOT" | "And" | "Or" | "Not" | "IF" | "If" => {
            Some("the words of the language are in small letters: `and`, `or`, `not`, `if`")
        }
        "return" => Some("a function gives the value that it ends with, so leave out `return`"),
        "elif" | "elseif" | "else_if" => Some("write `else if`"),
        "country_event" | "province_event" => {
            Some("this is how the game writes events; give portent the Victoria 2 mod's folder, with its `.txt` files")
        }
        "%" => Some("`%` is the remainder of a division; write 50% as `0.5`"),
        _ => None,
    })
}

/// Recognises `1,5` and `1 500` with the input stopped within them, or just after the comma.
fn split_number(input: &Input) -> Option<Diagnostic> {
    let mut near: Vec<&Token> = input.input.previous_tokens().take(2).collect();
    near.reverse();
    near.extend(input.input.iter().take(2));
    near.retain(|token| token.kind == Kind::Number);
    near.windows(2).find_map(|two| mistakes::split_number(input.state.text, two[0].span, two[1].span))
}

/// Parses what a pair of brackets holds, as an input of its own, and steps past the pair.
pub fn bracketed<T>(input: &mut Input, bracket: Bracket, inner: impl FnOnce(&mut Input) -> T) -> Parsed<T> {
    let opener = any.verify(|token: &&Token| token.kind == Kind::Open(bracket)).parse_next(input)?;
    let tokens = input.next_slice(opener.inside as usize);
    let end = any.parse_next(input)?.span;
    let Context { text, open_conditions, ref mut diagnostics, ref mut created_kinds, .. } = input.state;
    let state = Context { text, end, diagnostics, created_kinds, open_conditions };
    Ok(inner(&mut Stateful { input: TokenSlice::new(tokens), state }))
}

/// Parses items to the end of the input, with or without commas between them. After an error it skips to where
/// `restarts` sees the start of another. Also returns whether there was an error.
pub fn sequence<T>(
    input: &mut Input,
    restarts: impl Fn(&Input) -> bool,
    mut item: impl FnMut(&mut Input) -> Parsed<T>,
) -> (Vec<T>, bool) {
    let (mut items, mut damaged) = (Gathered::new(), false);
    while !input.input.is_empty() && !input.state.diagnostics.is_full() {
        let before = input.input.len();
        match item(input) {
            Ok(parsed) => {
                items.push(parsed);
                accept(input, Kind::Comma);
            }
            Err(_) => {
                damaged = true;
                skip_until(input, |input| input.input.len() < before && restarts(input));
            }
        }
    }
    (fitted(&mut items), damaged)
}

/// Items being collected. Most lists are short, and so are allocated once, at their final size.
pub type Gathered<T> = SmallVec<[T; 8]>;

pub fn fitted<T>(items: &mut Gathered<T>) -> Vec<T> {
    if items.spilled() {
        return std::mem::take(items).into_boxed_slice().into_vec();
    }
    let mut exact = Vec::with_capacity(items.len());
    exact.extend(items.drain(..));
    exact
}

/// Steps over tokens, and over whole pairs of brackets.
pub fn skip_until(input: &mut Input, stops: impl Fn(&Input) -> bool) {
    while !input.input.is_empty() && !stops(input) {
        if let Some(token) = input.next_token()
            && matches!(token.kind, Kind::Open(_))
        {
            input.next_slice(token.inside as usize + 1);
        }
    }
}
