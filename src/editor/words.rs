//! Tokens, each with the place where it stands. Unlike the parser, this loses nothing of a script that is half typed.

use crate::script::vocabulary::{DECISION, EVENT, FieldShape, KEYWORDS, Schema};
use crate::script::{Bracket, Kind, Token};
use crate::source::{Sources, Span};

/// What a pair of brackets holds.
#[derive(Clone, Copy)]
pub enum BracketContent<'t> {
    /// Events, decisions and rules, outside all brackets.
    Items,
    Fields(&'static Schema),
    /// Blocks in `[ ]`.
    List(&'static Schema),
    Statements,
    /// One expression in `{ }`.
    Expression,
    /// Part of an expression, in `( )` or `[ ]`.
    Group,
    Arguments {
        callee: &'t str,
        position: usize,
    },
}

#[derive(Clone, Copy)]
pub struct Word<'t> {
    pub kind: Kind,
    pub span: Span,
    pub text: &'t str,
    /// What stands around it. A bracket is outside its own pair.
    pub place: BracketContent<'t>,
    /// Among fields, the one that it names or is the value of.
    pub field: &'t str,
    /// It begins an item, a field, a block of a list or a statement.
    pub starts_member: bool,
}

impl Word<'_> {
    /// Whether an expression could stop here.
    pub fn ends_value(&self) -> bool {
        match self.kind {
            Kind::Name => !KEYWORDS.contains(&self.text),
            kind => matches!(kind, Kind::Number | Kind::Text | Kind::Key | Kind::Close(_) | Kind::Invalid),
        }
    }

    pub fn shape(&self) -> Option<FieldShape> {
        if let BracketContent::Fields(schema) = self.place { Some(schema.field(self.field)?.1) } else { None }
    }
}

struct OpenBracket<'t> {
    bracket: Option<Bracket>,
    place: BracketContent<'t>,
    field: &'t str,
}

/// `outermost` is what the text as a whole holds.
pub fn words<'t>(sources: &'t Sources, tokens: &[Token], outermost: BracketContent<'t>) -> Vec<Word<'t>> {
    let count = |is: fn(&&Token) -> bool| tokens.iter().filter(is).count();
    let is_balanced = count(|it| matches!(it.kind, Kind::Open(_))) == count(|it| matches!(it.kind, Kind::Close(_)));
    let mut frames = vec![OpenBracket { bracket: None, place: outermost, field: "" }];
    let mut words: Vec<Word> = Vec::with_capacity(tokens.len());
    for (index, &Token { kind, span, .. }) in tokens.iter().enumerate() {
        let text = sources.text(span);
        if let Kind::Close(bracket) = kind {
            close(&mut frames, bracket);
        } else if !is_balanced && looks_like_an_item(sources, span) {
            frames.truncate(1);
        }
        let Some(frame) = frames.last_mut() else { break };
        let mut word = Word { kind, span, text, place: frame.place, field: frame.field, starts_member: false };
        word.starts_member = starts_member(words.last(), &word, tokens.get(index + 1));
        match (kind, &mut frame.place) {
            (_, BracketContent::Fields(_)) if word.starts_member => (frame.field, word.field) = (text, text),
            (Kind::Comma, BracketContent::Arguments { position, .. }) => *position += 1,
            (Kind::Open(bracket), _) => {
                frames.push(OpenBracket { bracket: Some(bracket), place: within(words.last(), &word), field: "" });
            }
            _ => {}
        }
        words.push(word);
    }
    words
}

/// A bracket that is still being typed is closed along with the one around it.
fn close(frames: &mut Vec<OpenBracket>, bracket: Bracket) {
    const MOST_LEFT_OPEN: usize = 8;
    if let Some(within) = frames.iter().rev().take(MOST_LEFT_OPEN).position(|frame| frame.bracket == Some(bracket)) {
        frames.truncate(frames.len() - within - 1);
    }
}

/// Where brackets cannot be trusted, the left margin shows where the next item starts.
fn looks_like_an_item(sources: &Sources, span: Span) -> bool {
    matches!(sources.text(span), "{" | "decision" | "monthly")
        && sources.file(span.file).text[..span.start as usize].ends_with(['\n', '\r'])
}

/// No expression has two values side by side, so a name after a value begins something new.
fn starts_member(before: Option<&Word>, word: &Word, after: Option<&Token>) -> bool {
    let is_free = before.is_none_or(|it| it.ends_value() || matches!(it.kind, Kind::Open(_) | Kind::Comma));
    match (word.place, word.kind) {
        (BracketContent::Items, Kind::Name | Kind::Open(_)) => {
            before.is_none_or(|it| !matches!(it.text, "decision" | "monthly" | "world"))
        }
        (BracketContent::Fields(_), Kind::Name) => is_free || after.is_some_and(|it| it.kind == Kind::Assign(None)),
        (BracketContent::Statements, Kind::Name) => is_free && word.text != "else",
        (BracketContent::List(_), Kind::Open(_)) => true,
        _ => false,
    }
}

/// What an opening bracket holds.
pub fn within<'t>(before: Option<&Word<'t>>, opener: &Word<'t>) -> BracketContent<'t> {
    match (opener.kind, opener.place, opener.shape()) {
        (Kind::Open(Bracket::Round), ..) => match before {
            Some(name) if name.kind == Kind::Name && name.ends_value() => {
                BracketContent::Arguments { callee: name.text, position: 0 }
            }
            _ => BracketContent::Group,
        },
        (Kind::Open(Bracket::Square), _, Some(FieldShape::List(schema))) => BracketContent::List(schema),
        (Kind::Open(Bracket::Square), ..) => BracketContent::Group,
        (_, BracketContent::Items, _) => match before.map(|it| it.text) {
            Some("decision") => BracketContent::Fields(&DECISION),
            Some("monthly" | "world") => BracketContent::Statements,
            _ => BracketContent::Fields(&EVENT),
        },
        (_, BracketContent::List(schema), _) | (.., Some(FieldShape::Block(schema) | FieldShape::List(schema))) => {
            BracketContent::Fields(schema)
        }
        (_, BracketContent::Statements, _) | (.., Some(FieldShape::Statements)) => BracketContent::Statements,
        _ => BracketContent::Expression,
    }
}
