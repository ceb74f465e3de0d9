//! Tokens, each with the place where it stands. Unlike the parser, this loses nothing of a script that is half typed.

use crate::script::vocabulary::{DECISION, EVENT, FieldShape, ITEMS, KEYWORDS, STATEMENTS, Schema, meaning};
use crate::script::{Bracket, Kind, Token};
use crate::source::{Sources, Span};

pub const OPENS_BLOCK: Kind = Kind::Open(Bracket::Curly);

/// What a pair of brackets holds.
#[derive(Clone, Copy)]
pub enum BracketContent<'t> {
    /// Events, decisions, rules and definitions, outside all brackets.
    Items,
    Fields(&'static Schema),
    /// Blocks in `[ ]`.
    List(&'static Schema),
    Statements,
    /// Those of a `draw`.
    Branches,
    /// One expression in `{ }`, after any `let` lines.
    Expression,
    /// Part of an expression, in `( )` or `[ ]`.
    Group,
    Arguments {
        callee: &'t str,
        position: usize,
    },
    /// Names with their types.
    Parameters,
}

#[derive(Clone, Copy)]
pub struct Word<'t> {
    pub kind: Kind,
    pub span: Span,
    pub text: &'t str,
    /// What stands around it. A bracket is outside its own pair.
    pub place: BracketContent<'t>,
    /// For a bracket, and for an `else`: what its pair holds, or the block before it.
    pub holds: Option<BracketContent<'t>>,
    /// Among fields, the one that it names or is the value of. Elsewhere, any keyword that began its member.
    pub head: &'t str,
    /// It begins an item, a field, a block of a list, a statement, a branch, a `let` line or the value after those.
    pub starts_member: bool,
    /// Most of the language's words are keywords only in their own places, and plain names anywhere else.
    pub is_keyword: bool,
}

impl Word<'_> {
    /// Whether an expression could stop here.
    pub fn ends_value(&self) -> bool {
        match self.kind {
            Kind::Name => !self.is_keyword,
            kind => matches!(kind, Kind::Number | Kind::Text | Kind::Key | Kind::Close(_) | Kind::Invalid),
        }
    }

    pub fn is(&self, keyword: &str) -> bool {
        self.is_keyword && self.text == keyword
    }

    pub fn shape(&self) -> Option<FieldShape> {
        if let BracketContent::Fields(schema) = self.place { Some(schema.field(self.head)?.1) } else { None }
    }
}

/// A pair of brackets that is being read.
struct Frame<'t> {
    bracket: Option<Bracket>,
    place: BracketContent<'t>,
    head: &'t str,
    /// The present member has a block still to come.
    awaits_body: bool,
    /// The conditional expressions whose first value is still to come.
    open_conditions: usize,
}

impl<'t> Frame<'t> {
    fn new(bracket: Option<Bracket>, place: BracketContent<'t>) -> Self {
        Self { bracket, place, head: "", awaits_body: false, open_conditions: 0 }
    }

    /// No expression has two values side by side, so a name after a value begins something new.
    fn starts_member(&self, before: Option<&Word>, word: &Word, after: &[Token]) -> bool {
        let is_free = before.is_none_or(|it| it.ends_value() || matches!(it.kind, Kind::Open(_) | Kind::Comma));
        let next = after.first().map(|token| token.kind);
        match (self.place, word.kind) {
            (_, Kind::Name) if word.text == "else" => false,
            (BracketContent::Items, Kind::Name) => is_free && !self.takes_clause(word.text),
            (BracketContent::Items, OPENS_BLOCK) => {
                !self.awaits_body && self.open_conditions == 0 && !before.is_some_and(|it| it.is("else"))
            }
            (BracketContent::Fields(_), Kind::Name) => is_free || next == Some(Kind::Assign(None)),
            (BracketContent::Statements | BracketContent::Branches, Kind::Name) => {
                is_free && !self.takes_clause(word.text)
            }
            (BracketContent::Expression, Kind::Name | Kind::Number | Kind::Text | Kind::Not) if self.head == "let" => {
                is_free
            }
            (BracketContent::Expression, _) if self.head == "let" => before.is_some_and(|it| it.kind == Kind::Comma),
            (BracketContent::Expression, Kind::Name) => is_free && word.text == "let" && next == Some(Kind::Name),
            (BracketContent::List(_), Kind::Open(_)) => true,
            _ => false,
        }
    }

    /// Whether a word that follows a value carries on the present member.
    fn takes_clause(&self, word: &str) -> bool {
        match (self.place, word) {
            (BracketContent::Items, "for" | "world") | (BracketContent::Arguments { .. }, "where") => true,
            (BracketContent::Statements, "where" | "by") => self.awaits_body,
            _ => false,
        }
    }

    fn is_keyword(&self, before: Option<&Word>, word: &Word, after: &[Token]) -> bool {
        let next = |count: usize| after.get(count).map(|token| token.kind);
        match (self.place, word.text) {
            (_, text) if KEYWORDS.contains(&text) => true,
            (BracketContent::Items, text) if word.starts_member => meaning(&ITEMS, text).is_some(),
            (BracketContent::Items, "for") if before.is_some_and(|it| it.is("monthly") || it.is("daily")) => true,
            (BracketContent::Branches, "weight") if word.starts_member => true,
            (BracketContent::Statements, text) if word.starts_member => match next(0) {
                Some(Kind::Assign(_) | Kind::Dot | Kind::Open(Bracket::Square)) => false,
                Some(Kind::Open(Bracket::Round)) => matches!(text, "with" | "while"),
                _ => meaning(&STATEMENTS, text).is_some(),
            },
            (BracketContent::Statements, "create") => {
                before.is_some_and(|it| matches!(it.kind, Kind::Assign(_)))
                    && [next(0), next(1)] == [Some(Kind::Name), Some(OPENS_BLOCK)]
            }
            (BracketContent::Expression | BracketContent::Group, "let") => next(0) == Some(Kind::Name),
            (_, text) => text != "world" && before.is_some_and(Word::ends_value) && self.takes_clause(text),
        }
    }

    /// What an opening bracket holds.
    fn within(&mut self, before: Option<&Word<'t>>, opener: &Word<'t>) -> BracketContent<'t> {
        let name = before.filter(|it| it.kind == Kind::Name && !it.is_keyword);
        match (opener.kind, self.place, opener.shape()) {
            (Kind::Open(Bracket::Round), BracketContent::Items, _) if self.head != "const" => {
                BracketContent::Parameters
            }
            (Kind::Open(Bracket::Round), ..) => {
                name.map_or(BracketContent::Group, |name| BracketContent::Arguments { callee: name.text, position: 0 })
            }
            (Kind::Open(Bracket::Square), _, Some(FieldShape::List(schema))) => BracketContent::List(schema),
            (Kind::Open(Bracket::Square), _, Some(FieldShape::Parameters)) => BracketContent::Parameters,
            (Kind::Open(Bracket::Square), ..) => BracketContent::Group,
            _ if before.is_some_and(|it| it.is("else")) => before.and_then(|it| it.holds).unwrap_or(self.place),
            _ if self.open_conditions > 0 => {
                self.open_conditions -= 1;
                BracketContent::Expression
            }
            (_, place, shape) => {
                self.awaits_body = false;
                match (place, self.head, shape) {
                    (BracketContent::Items, "decision", _) => BracketContent::Fields(&DECISION),
                    (BracketContent::Items, "function", _) => BracketContent::Expression,
                    (BracketContent::Items, "", _) => BracketContent::Fields(&EVENT),
                    (BracketContent::List(schema), ..)
                    | (.., Some(FieldShape::Block(schema) | FieldShape::List(schema))) => {
                        BracketContent::Fields(schema)
                    }
                    (BracketContent::Statements, "draw", _) => BracketContent::Branches,
                    (BracketContent::Items | BracketContent::Statements | BracketContent::Branches, ..)
                    | (.., Some(FieldShape::Statements)) => BracketContent::Statements,
                    _ => BracketContent::Expression,
                }
            }
        }
    }

    fn begin_member(&mut self, word: &Word<'t>) {
        let is_named = word.is_keyword || matches!(self.place, BracketContent::Fields(_));
        (self.head, self.open_conditions) = (if is_named { word.text } else { "" }, 0);
        self.awaits_body = match self.place {
            BracketContent::Items => !matches!(self.head, "" | "const" | "hook"),
            _ => matches!(self.head, "every" | "oneOf"),
        };
    }
}

/// `outermost` is what the text as a whole holds.
pub fn words<'t>(sources: &'t Sources, tokens: &[Token], outermost: BracketContent<'t>) -> Vec<Word<'t>> {
    let count = |is: fn(&&Token) -> bool| tokens.iter().filter(is).count();
    let is_balanced = count(|it| matches!(it.kind, Kind::Open(_))) == count(|it| matches!(it.kind, Kind::Close(_)));
    let mut frames = vec![Frame::new(None, outermost)];
    let mut words: Vec<Word> = Vec::with_capacity(tokens.len());
    for (index, &Token { kind, span, .. }) in tokens.iter().enumerate() {
        let (text, after, mut before) = (sources.text(span), &tokens[index + 1..], words.last());
        let holds = if let Kind::Close(bracket) = kind { close(&mut frames, bracket) } else { None };
        if !is_balanced && looks_like_an_item(sources, span) {
            frames.truncate(1);
            before = None;
        }
        let Some(frame) = frames.last_mut() else { break };
        let mut word =
            Word { kind, span, text, place: frame.place, holds, head: "", starts_member: false, is_keyword: false };
        word.starts_member = frame.starts_member(before, &word, after);
        word.is_keyword = kind == Kind::Name && frame.is_keyword(before, &word, after);
        if word.starts_member {
            frame.begin_member(&word);
        }
        word.head = frame.head;
        match (kind, &mut frame.place) {
            (Kind::Comma, BracketContent::Arguments { position, .. }) => *position += 1,
            (Kind::Open(bracket), _) => {
                let content = frame.within(before, &word);
                word.holds = Some(content);
                frames.push(Frame::new(Some(bracket), content));
            }
            _ if word.is("else") => word.holds = before.and_then(|it| it.holds),
            (_, place) if word.is("if") => {
                let continued = before.filter(|it| it.is("else")).and_then(|it| it.holds);
                let is_a_statement = matches!(place, BracketContent::Statements)
                    && (word.starts_member || matches!(continued, Some(BracketContent::Statements)));
                frame.open_conditions += usize::from(!is_a_statement);
            }
            _ => {}
        }
        words.push(word);
    }
    words
}

/// Gives what the pair held. A bracket that is still being typed is closed along with the one around it.
fn close<'t>(frames: &mut Vec<Frame<'t>>, bracket: Bracket) -> Option<BracketContent<'t>> {
    const MOST_LEFT_OPEN: usize = 8;
    let within = frames.iter().rev().take(MOST_LEFT_OPEN).position(|frame| frame.bracket == Some(bracket))?;
    frames.drain(frames.len() - within - 1..).next().map(|frame| frame.place)
}

/// Where brackets cannot be trusted, the left margin shows where the next item starts.
fn looks_like_an_item(sources: &Sources, span: Span) -> bool {
    let text = sources.text(span);
    (text == "{" || meaning(&ITEMS, text).is_some())
        && sources.file(span.file).text[..span.start as usize].ends_with(['\n', '\r'])
}
