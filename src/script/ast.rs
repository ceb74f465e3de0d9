//! The syntax tree. Names and strings are spans, so nothing of the source is lost.

use std::borrow::Cow;

use crate::model::{Binary, Period, Unary};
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
    Rule(Rule),
    Definition(Box<Definition>),
    Answer(Answer),
}

/// `monthly { }`, `daily { }`, or `on year { }` and its like.
#[derive(Debug)]
pub struct Rule {
    pub period: Period,
    /// It is written `monthly` or `daily`.
    pub is_simultaneous: bool,
    /// The name after `for`.
    pub kind: Option<Span>,
    pub body: Vec<Statement>,
}

/// `on hook { }`
#[derive(Debug)]
pub struct Answer {
    pub hook: Span,
    /// The name after `for`.
    pub kind: Option<Span>,
    pub body: Vec<Statement>,
}

/// Something that a script gives a name to.
#[derive(Debug)]
pub struct Definition {
    /// That of a constant can have dots.
    pub name: Span,
    pub parameters: Vec<Parameter>,
    /// The name after `for`.
    pub kind: Option<Span>,
    pub body: Defined,
}

#[derive(Debug)]
pub enum Defined {
    Constant(Expr),
    Function(Expr),
    Procedure(Vec<Statement>),
    Hook,
}

/// `name: type`
#[derive(Debug)]
pub struct Parameter {
    pub name: Span,
    pub of_type: Span,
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
    Kind(Span),
    Parameters(Vec<Parameter>),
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

    /// Leaves only empty blocks for its options, which a scenario may name by their positions.
    pub fn keep_only_options(&mut self) {
        self.damaged = true;
        self.fields.retain(|field| field.name == "options");
        for field in &mut self.fields {
            if let FieldValue::Blocks(options) = &mut field.value {
                options.iter_mut().for_each(Self::keep_only_options);
            }
        }
    }

    pub fn kind(&self) -> Option<Span> {
        if let Some(FieldValue::Kind(name)) = self.field("for") { Some(*name) } else { None }
    }

    pub fn parameters(&self) -> &[Parameter] {
        if let Some(FieldValue::Parameters(parameters)) = self.field("takes") { parameters } else { &[] }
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
    /// `opinion[other]`
    Element(Path, Box<Expr>),
    /// `["Austria", "Prussia"]`
    List(Vec<Expr>),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// A condition, the value if it holds, and the value if not.
    If(Box<[Expr; 3]>),
    /// `let` lines, and the value that they lead to.
    Let(Vec<(Span, Expr)>, Box<Expr>),
    /// `group where condition`, as an argument or in the head of a loop.
    Where(Box<Expr>, Box<Expr>),
    /// `create kind { }`, as the whole right side of a statement.
    Create(Span, Vec<Statement>),
    /// Stands where something could not be read. The error has been reported.
    Invalid,
}

/// `name`, or `owner.name`.
#[derive(Debug)]
pub struct Path {
    pub owner: Option<Owner>,
    pub name: Span,
}

/// What stands before a dot.
#[derive(Debug)]
pub enum Owner {
    /// Nearly always `world`, which is so read without an allocation.
    Name(Span),
    Expr(Box<Expr>),
}

impl Owner {
    pub fn span(&self) -> Span {
        match self {
            Self::Name(span) => *span,
            Self::Expr(expr) => expr.span,
        }
    }
}

impl Path {
    pub fn span(&self) -> Span {
        self.owner.as_ref().map_or(self.name, Owner::span).to(self.name)
    }

    /// The owner, if it is a single name.
    pub fn owner_name(&self) -> Option<Span> {
        if let Some(Owner::Name(name)) = self.owner { Some(name) } else { None }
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
    Assign(Assignment),
    Let(Span, Expr),
    Call(Path, Vec<Argument>),
    Raise(Path, Vec<Argument>),
    If(Vec<(Expr, Vec<Statement>)>, Vec<Statement>),
    /// `every`, or `oneOf` with the weight after its `by`.
    Each {
        only_one: bool,
        group: Expr,
        weight: Option<Box<Expr>>,
        body: Vec<Statement>,
    },
    /// `nation(id) { }`
    Within(Expr, Vec<Statement>),
    With(Expr, Vec<Statement>),
    While(Expr, Vec<Statement>),
    /// Each branch with its weight.
    Draw(Vec<(Expr, Vec<Statement>)>),
    Create(Span, Vec<Statement>),
}

/// `target = value`, or `target[key] += value` and its like.
#[derive(Debug)]
pub struct Assignment {
    pub target: Path,
    pub key: Option<Box<Expr>>,
    pub operator: Option<Binary>,
    pub value: Expr,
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
