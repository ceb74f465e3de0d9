//! Expressions, and what each operator computes.

use super::{Basis, EventId, KindId, ModifierId, SeriesId, Site, Symbol, Type, VariableId, World};
use crate::source::Span;

/// In nodes.
const SMALL_ENOUGH_TO_REPEAT: usize = 4;

/// A type-checked expression.
#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    pub basis: Basis,
}

/// Unless it says otherwise, an expression speaks of the entity in scope.
#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(f64),
    /// A variable of the entity in scope, of the world, or a local one.
    Variable(VariableId),
    /// The entity's id.
    Id,
    Year,
    Month,
    /// Of the month, from 1.
    Day,
    Series(SeriesId),
    HasModifier(ModifierId),
    History(History, EventId),
    /// The same of all entities together, whether or not they still exist.
    WorldHistory(History, EventId),
    /// Whether a set holds an entity.
    Has(Box<Expr>, Box<Expr>),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// A condition, the value if it holds, and the value if not. Neither value is a set.
    If(Box<[Expr; 3]>),
    /// Gives a local variable, which is not a set, a value for the second expression to read in any scope.
    Let(VariableId, Box<Expr>, Box<Expr>),
    /// An expression with another entity in scope.
    Within(Target, Box<Expr>),
    /// An expression folded over every entity of a kind that exists.
    Aggregate(Aggregate, KindId, Box<Expr>),
    /// An expression folded over the members of a set, whether or not they exist. The set comes first.
    Over(Aggregate, Box<Expr>, Box<Expr>),
    /// The value that a [`per`](super::Variable::per) variable has for the entity with this id; or else its default.
    Element(VariableId, Box<Expr>),
    /// How many items a list has.
    Length(VariableId),
    /// The item of a list at an index from 0, rounded down; or else 0.
    Item(VariableId, Box<Expr>),
    /// Folds the second expression, in the same scope, with a local at 0, 1 and so on while it is below the first. That
    /// counts as [`MAX_ITEMS`](super::limits::MAX_ITEMS) at most.
    Repeat(Aggregate, VariableId, Box<Expr>, Box<Expr>),
    /// Uniform from 0 up to 1.
    Random(Site),
    /// Normal, with mean 0 and deviation 1.
    Normal(Site),
}

/// Serves shared and exclusive borrows alike.
macro_rules! for_each_part {
    ($kind:expr, $visit:ident, $iter:ident) => {
        match $kind {
            ExprKind::Has(a, b)
            | ExprKind::Binary(_, a, b)
            | ExprKind::Over(_, a, b)
            | ExprKind::Let(_, a, b)
            | ExprKind::Repeat(_, _, a, b)
            | ExprKind::Within(Target::Named(_, a), b) => {
                $visit(a);
                $visit(b);
            }
            ExprKind::Unary(_, a)
            | ExprKind::Within(_, a)
            | ExprKind::Aggregate(_, _, a)
            | ExprKind::Element(_, a)
            | ExprKind::Item(_, a) => $visit(a),
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                for part in parts {
                    $visit(part);
                }
            }
            ExprKind::If(parts) => parts.$iter().for_each($visit),
            _ => {}
        }
    };
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Self { kind, span, basis: Basis::Exact }
    }

    pub fn constant(value: f64, span: Span) -> Self {
        Self::new(ExprKind::Constant(value), span)
    }

    pub fn binary(operator: Binary, left: Expr, right: Expr, span: Span) -> Self {
        Self::new(ExprKind::Binary(operator, Box::new(left), Box::new(right)), span)
    }

    /// `body`, with a local variable holding `value`. Where it means the same and costs no more, the value takes the
    /// variable's place, so that proofs and the scheduler see plain tests.
    pub fn with_local(local: VariableId, value: Expr, mut body: Expr, world: &World) -> Self {
        let is_fixed = match value.kind {
            ExprKind::Variable(variable) => world.variable(variable).is_local,
            _ => value.as_constant().is_some(),
        };
        let (mut size, mut uses, mut uses_elsewhere) = (0, 0, 0);
        value.walk(&mut |_| size += 1);
        body.for_each_use(local, false, &mut |_, is_elsewhere| {
            *(if is_elsewhere { &mut uses_elsewhere } else { &mut uses }) += 1
        });
        if is_fixed || uses_elsewhere == 0 && (uses <= 1 || size <= SMALL_ENOUGH_TO_REPEAT) {
            body.for_each_use(local, false, &mut |read, _| read.kind = value.kind.clone());
            return body;
        }
        let span = body.span;
        Self::new(ExprKind::Let(local, Box::new(value), Box::new(body)), span)
    }

    /// Calls `visit` with each read of a variable, and whether another entity is in scope there.
    pub(crate) fn for_each_use(
        &mut self,
        variable: VariableId,
        is_elsewhere: bool,
        visit: &mut impl FnMut(&mut Expr, bool),
    ) {
        match &mut self.kind {
            ExprKind::Variable(read) if *read == variable => visit(self, is_elsewhere),
            ExprKind::Within(Target::Named(_, here), inner) | ExprKind::Over(_, here, inner) => {
                here.for_each_use(variable, is_elsewhere, visit);
                inner.for_each_use(variable, true, visit);
            }
            ExprKind::Within(_, inner) | ExprKind::Aggregate(_, _, inner) => inner.for_each_use(variable, true, visit),
            _ => self.for_each_part_mut(|part| part.for_each_use(variable, is_elsewhere, visit)),
        }
    }

    /// Calls `visit` with each expression directly within this one.
    pub fn for_each_part<'e>(&'e self, mut visit: impl FnMut(&'e Expr)) {
        for_each_part!(&self.kind, visit, iter);
    }

    pub fn for_each_part_mut(&mut self, mut visit: impl FnMut(&mut Expr)) {
        for_each_part!(&mut self.kind, visit, iter_mut);
    }

    pub fn parts(&self) -> Vec<&Expr> {
        let mut parts = Vec::new();
        self.for_each_part(|part| parts.push(part));
        parts
    }

    pub fn has_parts(&self) -> bool {
        let mut has_parts = false;
        self.for_each_part(|_| has_parts = true);
        has_parts
    }

    /// Calls `visit` with this expression, and then with every one within it.
    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        visit(self);
        self.for_each_part(|part| part.walk(visit));
    }

    /// The one entity for which a condition can hold, if it names it outright.
    pub(crate) fn named_entity(&self) -> Option<Symbol> {
        self.named_id()?.as_constant().map(Symbol::from_value)
    }

    /// The constant that names it.
    pub(crate) fn named_id(&self) -> Option<&Expr> {
        match &self.kind {
            ExprKind::And(parts) => parts.iter().find_map(Self::named_id),
            ExprKind::Binary(Binary::Equal, id, name) if matches!(id.kind, ExprKind::Id) => {
                name.as_constant().map(|_| &**name)
            }
            _ => None,
        }
    }

    /// If this is a call of a function that gives true or false: what the function says, which is written elsewhere.
    pub(crate) fn called(&self) -> Option<&Expr> {
        let ExprKind::And(parts) = &self.kind else { return None };
        let [body] = &parts[..] else { return None };
        let is_apart = !self.span.holds(body.span) && !body.span.holds(self.span);
        (is_apart && self.span != Span::default() && body.span != Span::default()).then_some(body)
    }

    pub fn as_constant(&self) -> Option<f64> {
        match self.kind {
            ExprKind::Constant(value) => Some(value),
            _ => None,
        }
    }
}

/// What an entity remembers of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum History {
    HasFired,
    TimesFired,
    FirstFired,
    LastFired,
    /// Whether it ever took this option, counting from 0.
    Chose(u32),
}

impl History {
    /// The answer while the event has not fired.
    pub fn before_firing(self) -> f64 {
        match self {
            Self::FirstFired => f64::INFINITY,
            Self::LastFired => f64::NEG_INFINITY,
            Self::HasFired | Self::TimesFired | Self::Chose(_) => 0.0,
        }
    }
}

/// The entity that a scope turns to.
#[derive(Clone, Debug)]
pub enum Target {
    /// The one that has the event.
    This,
    /// The one that fired the event.
    From,
    /// The one of this kind with this id. An id that names none reads as an entity that never existed.
    Named(KindId, Box<Expr>),
}

impl Target {
    pub fn id(&self) -> Option<&Expr> {
        if let Self::Named(_, id) = self { Some(id) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aggregate {
    Any,
    All,
    /// Also counts, as a condition is 0 or 1.
    Sum,
    Least,
    Greatest,
}

impl Aggregate {
    /// Its result over no entities.
    pub fn of_none(self) -> f64 {
        match self {
            Self::Any | Self::Sum => 0.0,
            Self::All => 1.0,
            Self::Least => f64::INFINITY,
            Self::Greatest => f64::NEG_INFINITY,
        }
    }

    /// What joins the result so far with the next entity's value.
    pub fn operator(self) -> Binary {
        match self {
            Self::Sum => Binary::Add,
            Self::All | Self::Least => Binary::Min,
            Self::Any | Self::Greatest => Binary::Max,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Not,
    Negate,
    Abs,
    Floor,
    /// Halves go away from zero.
    Round,
    /// The nearest number that a game can keep as 32 bits of thousandths.
    FixedPoint,
    Sqrt,
    Exp,
    Ln,
}

const NO_FRACTIONS: f64 = (3u64 << 51) as f64;

impl Unary {
    pub const LARGEST_FIXED: f64 = 2_147_483.647;

    #[inline(always)]
    pub fn apply(self, x: f64) -> f64 {
        match self {
            Self::Not => 1.0 - x,
            Self::Negate => -x,
            Self::Abs => x.abs(),
            Self::Floor => x.floor(),
            Self::Round => libm::round(x),
            // Adding so large a number rounds to a whole one, with no call.
            Self::FixedPoint => {
                (x.clamp(-Self::LARGEST_FIXED, Self::LARGEST_FIXED) * 1e3 + NO_FRACTIONS - NO_FRACTIONS) / 1e3
            }
            Self::Sqrt => x.sqrt(),
            Self::Exp => libm::exp(x),
            Self::Ln => libm::log(x),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Floored, so the result has the sign of the divisor.
    Remainder,
    Power,
    Min,
    Max,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Binary {
    /// The comparison that says the same with its sides swapped; `None` for arithmetic.
    pub fn mirrored(self) -> Option<Self> {
        match self {
            Self::Less => Some(Self::Greater),
            Self::LessOrEqual => Some(Self::GreaterOrEqual),
            Self::Greater => Some(Self::Less),
            Self::GreaterOrEqual => Some(Self::LessOrEqual),
            Self::Equal | Self::NotEqual => Some(self),
            _ => None,
        }
    }

    pub fn gives(self) -> Type {
        if self.mirrored().is_some() { Type::Boolean } else { Type::Number }
    }

    #[inline(always)]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => floored_remainder(a, b),
            Self::Power => libm::pow(a, b),
            // Unlike `f64::min`, these let a NaN through to be reported, and treat zeros alike on every platform.
            Self::Min if b < a || b.is_nan() => b,
            Self::Max if b > a || b.is_nan() => b,
            Self::Min | Self::Max => a,
            Self::Equal => f64::from(a == b),
            Self::NotEqual => f64::from(a != b),
            Self::Less => f64::from(a < b),
            Self::LessOrEqual => f64::from(a <= b),
            Self::Greater => f64::from(a > b),
            Self::GreaterOrEqual => f64::from(a >= b),
        }
    }
}

fn floored_remainder(a: f64, b: f64) -> f64 {
    let truncated = libm::fmod(a, b);
    if truncated != 0.0 && (truncated < 0.0) != (b < 0.0) { truncated + b } else { truncated + 0.0 }
}
