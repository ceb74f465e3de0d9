//! The syntax tree. Names and strings are spans, so nothing of the source is lost.

use std::borrow::Cow;

use crate::model::{Binary, Unary};
use crate::source::Span;

#[derive(Debug, Default)]
pub struct Script {
    pub items: Vec<Item>,
    pub comments: Vec<Span>,
    /// An item could not be read, so an event that seems missing may not be.
    pub damaged: bool,
    pub created_kinds: Vec<Span>,
}

impl Script {
    /// The kind's name in each `create`.
    pub fn creates(&self) -> impl Iterator<Item = Span> {
        self.created_kinds.iter().copied()
    }
}

#[derive(Debug)]
pub enum Item {
    Event(Block),
    Decision(Block),
    Rule { of_world: bool, body: Vec<Statement> },
}

/// `{ name = value ... }`
#[derive(Debug)]
pub struct Block {
    pub span: Span,
    pub fields: Vec<Field>,
    /// Part of it could not be read, so a field that seems missing may not be.
    pub damaged: bool,
}

#[derive(Debug)]
pub struct Field {
    pub name: &'static str,
    pub span: Span,
    pub value: FieldValue,
}

#[derive(Debug)]
pub enum FieldValue {
    Expr(Expr),
    Statements(Vec<Statement>),
    /// One block, or a list of them.
    Blocks(Vec<Block>),
}

impl Block {
    fn field(&self, name: &str) -> Option<&FieldValue> {
        self.fields.iter().find(|field| field.name == name).map(|field| &field.value)
    }

    pub fn expr(&self, name: &str) -> Option<&Expr> {
        if let Some(FieldValue::Expr(expr)) = self.field(name) { Some(expr) } else { None }
    }

    pub fn statements(&self, name: &str) -> &[Statement] {
        if let Some(FieldValue::Statements(statements)) = self.field(name) { statements } else { &[] }
    }

    pub fn blocks(&self, name: &str) -> &[Block] {
        if let Some(FieldValue::Blocks(blocks)) = self.field(name) { blocks } else { &[] }
    }
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// How many operators deep it is.
    pub depth: u16,
}

impl Expr {
    /// Its value, if it is a number written out, with or without a minus.
    pub fn as_number(&self) -> Option<f64> {
        match &self.kind {
            &ExprKind::Number(number) => Some(number),
            ExprKind::Unary(Unary::Negate, inner) => {
                if let ExprKind::Number(number) = inner.kind {
                    Some(-number)
                } else {
                    None
                }
            }
            _ => None,
        }
    }
}

#[derive(Debug)]
pub enum ExprKind {
    Number(f64),
    Boolean(bool),
    /// The span is what stands between the quotes.
    Text(Span),
    /// `L__"KEY"`
    Key(Span),
    Name(Path),
    Call(Path, Vec<Argument>),
    /// `["Austria", "Prussia"]`
    List(Vec<Expr>),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// Stands where something could not be read. The error has been reported.
    Invalid,
}

/// `name`, or `owner.name`.
#[derive(Clone, Copy, Debug)]
pub struct Path {
    pub owner: Option<Span>,
    pub name: Span,
}

impl Path {
    pub fn span(self) -> Span {
        self.owner.unwrap_or(self.name).to(self.name)
    }
}

/// `value`, or `label = value`.
#[derive(Debug)]
pub struct Argument {
    pub label: Option<Span>,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StatementKind {
    /// With the operator of `+=` and its like.
    Assign(Path, Option<Binary>, Expr),
    Call(Path, Vec<Argument>),
    If(Vec<(Expr, Vec<Statement>)>, Vec<Statement>),
    /// `every`, or `oneOf`.
    Each {
        only_one: bool,
        condition: Expr,
        body: Vec<Statement>,
    },
    /// `nation(id) { ... }`
    Within(Expr, Vec<Statement>),
}

/// The text of a string literal. A backslash before anything but `"`, `\` or `n` is just a backslash.
pub fn unescape(raw: &str) -> Cow<'_, str> {
    if !raw.bytes().any(|byte| byte == b'\\') {
        return Cow::Borrowed(raw);
    }
    let mut text = String::with_capacity(raw.len());
    let mut characters = raw.chars().peekable();
    while let Some(character) = characters.next() {
        let escaped = characters.next_if(|next| character == '\\' && matches!(next, '"' | '\\' | 'n'));
        text.push(escaped.map_or(character, |escaped| if escaped == 'n' { '\n' } else { escaped }));
    }
    Cow::Owned(text)
}
