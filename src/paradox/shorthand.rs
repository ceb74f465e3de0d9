//! A short way to write the model's expressions and statements, so that the meaning of a key fits on a line.
//!
//! What is built here has no position until [`fill_span`] or [`fill_spans`] gives it that of the key that it stands for.

use std::sync::Arc;

use crate::model::{
    Aggregate, Binary, Draw, Duration, Expr, ExprKind, KindId, ModifierId, Site, Statement, StatementKind, Symbol,
    Target, Unary, Unit, VariableId, name_key,
};
use crate::source::Span;

pub const NOBODY: Symbol = Symbol::NOBODY;
/// The entity in scope.
pub const ID: ExprKind = ExprKind::Id;
pub const YEAR: ExprKind = ExprKind::Year;
pub const MONTH: ExprKind = ExprKind::Month;

macro_rules! operators {
    ($($name:ident $operator:ident),*) => {$(
        fn $name(self, other: impl IntoExpr) -> Expr {
            Expr::binary(Binary::$operator, self.expr(), other.expr(), Span::default())
        }
    )*};
}

pub trait IntoExpr: Sized {
    fn expr(self) -> Expr;

    operators!(
        plus Add, minus Subtract, times Multiply, over Divide, modulo Remainder, capped_at Min, raised_to Max,
        equals Equal, differs NotEqual, below Less, above Greater, at_least GreaterOrEqual, at_most LessOrEqual
    );

    fn and(self, other: impl IntoExpr) -> Expr {
        ExprKind::And(vec![self.expr(), other.expr()]).expr()
    }

    fn or(self, other: impl IntoExpr) -> Expr {
        ExprKind::Or(vec![self.expr(), other.expr()]).expr()
    }

    /// Whether an entity-valued expression names anyone.
    fn names_someone(self) -> Expr {
        self.differs(NOBODY)
    }

    fn has(self, member: impl IntoExpr) -> Expr {
        ExprKind::Has(Box::new(self.expr()), Box::new(member.expr())).expr()
    }

    fn fold(self, fold: Aggregate, body: impl IntoExpr) -> Expr {
        ExprKind::Over(fold, Box::new(self.expr()), Box::new(body.expr())).expr()
    }

    fn any(self, body: impl IntoExpr) -> Expr {
        self.fold(Aggregate::Any, body)
    }

    fn sum(self, body: impl IntoExpr) -> Expr {
        self.fold(Aggregate::Sum, body)
    }

    fn count(self) -> Expr {
        self.sum(1.0)
    }

    /// This expression's value for the entity of a kind that `id` names.
    fn at(self, kind: KindId, id: impl IntoExpr) -> Expr {
        ExprKind::Within(Target::Named(kind, Box::new(id.expr())), Box::new(self.expr())).expr()
    }

    fn of(self, country: impl IntoExpr) -> Expr {
        self.at(KindId::NATION, country)
    }

    fn seen_by(self, target: Target) -> Expr {
        ExprKind::Within(target, Box::new(self.expr())).expr()
    }
}

macro_rules! formulas {
    ($($of_type:ty: $value:ident => $kind:expr,)*) => {$(
        impl IntoExpr for $of_type {
            fn expr(self) -> Expr {
                let $value = self;
                Expr::new($kind, Span::default())
            }
        }
    )*};
}

formulas! {
    ExprKind: kind => kind,
    f64: number => ExprKind::Constant(number),
    bool: truth => ExprKind::Constant(truth.into()),
    Symbol: symbol => ExprKind::Constant(symbol.value()),
    VariableId: variable => ExprKind::Variable(variable),
    ModifierId: modifier => ExprKind::HasModifier(modifier),
}

impl IntoExpr for Expr {
    fn expr(self) -> Expr {
        self
    }
}

impl IntoExpr for &Expr {
    fn expr(self) -> Expr {
        self.clone()
    }
}

pub fn not(condition: impl IntoExpr) -> Expr {
    ExprKind::Unary(Unary::Not, Box::new(condition.expr())).expr()
}

pub fn floor(number: impl IntoExpr) -> Expr {
    ExprKind::Unary(Unary::Floor, Box::new(number.expr())).expr()
}

pub fn all_of(parts: impl IntoIterator<Item = Expr>) -> Expr {
    joined(parts.into_iter().collect(), true, ExprKind::And)
}

pub fn any_of(parts: impl IntoIterator<Item = Expr>) -> Expr {
    joined(parts.into_iter().collect(), false, ExprKind::Or)
}

fn joined(mut parts: Vec<Expr>, if_none: bool, join: fn(Vec<Expr>) -> ExprKind) -> Expr {
    match parts.len() {
        0 => if_none.expr(),
        1 => parts.remove(0),
        _ => {
            parts.shrink_to_fit();
            join(parts).expr()
        }
    }
}

pub fn either(condition: impl IntoExpr, then: impl IntoExpr, otherwise: impl IntoExpr) -> Expr {
    ExprKind::If(Box::new([condition.expr(), then.expr(), otherwise.expr()])).expr()
}

/// The months since the year 0.
pub fn now() -> Expr {
    YEAR.times(12.0).plus(MONTH)
}

/// What the country in scope has noted about another.
pub fn entry(variable: VariableId, country: impl IntoExpr) -> Expr {
    ExprKind::Element(variable, Box::new(country.expr())).expr()
}

pub fn site(name: &str) -> Site {
    Site(name_key(name))
}

pub fn chance(site: Site, chance: impl IntoExpr) -> Expr {
    ExprKind::Random(site).below(chance)
}

/// Statements, in order.
pub type Statements = Vec<Statement>;
/// Statements that are compiled once, however often they are called.
pub type Routine = Arc<[Statement]>;

pub fn statement(kind: StatementKind) -> Statements {
    vec![Statement { kind, span: Span::default() }]
}

pub fn steps(steps: impl IntoIterator<Item = Statements>) -> Statements {
    let mut all = steps
        .into_iter()
        .reduce(|mut all, mut more| {
            all.append(&mut more);
            all
        })
        .unwrap_or_default();
    // A large mod has hundreds of thousands of these lists.
    all.shrink_to_fit();
    all
}

fn variable(place: impl IntoExpr) -> VariableId {
    match place.expr().kind {
        ExprKind::Variable(variable) => variable,
        other => unreachable!("{other:?} is not a variable"),
    }
}

/// `place` is a variable, an element of one, or a modifier.
pub fn set(place: impl IntoExpr, value: impl IntoExpr) -> Statements {
    let value = value.expr();
    statement(match place.expr().kind {
        ExprKind::Element(variable, key) => StatementKind::AssignElement { variable, key: *key, value },
        ExprKind::HasModifier(modifier) if value.as_constant() == Some(0.0) => StatementKind::RemoveModifier(modifier),
        ExprKind::HasModifier(modifier) => StatementKind::AddModifier(modifier, None),
        place => StatementKind::Assign(variable(place), value),
    })
}

/// Writes only a value that differs, as every write wakes those who read it.
pub fn update(place: impl IntoExpr + Copy, value: impl IntoExpr) -> Statements {
    let value = value.expr();
    when(place.differs(&value), [set(place, value)])
}

pub fn add(place: impl IntoExpr, amount: impl IntoExpr) -> Statements {
    let place = place.expr();
    set(&place, (&place).plus(amount))
}

/// Gives a modifier for a time, or for good if that is not above zero.
pub fn grant(modifier: impl IntoExpr, amount: f64, unit: Unit) -> Statements {
    match modifier.expr().kind {
        ExprKind::HasModifier(modifier) if amount > 0.0 => {
            statement(StatementKind::AddModifier(modifier, Some(Duration { amount: amount.expr(), unit })))
        }
        modifier => set(modifier, true),
    }
}

pub fn set_membership(set: impl IntoExpr, member: impl IntoExpr, included: bool) -> Statements {
    statement(StatementKind::Include { set: variable(set), member: member.expr(), included })
}

pub fn include(set: impl IntoExpr, member: impl IntoExpr) -> Statements {
    set_membership(set, member, true)
}

pub fn exclude(set: impl IntoExpr, member: impl IntoExpr) -> Statements {
    set_membership(set, member, false)
}

pub fn clear(set: impl IntoExpr) -> Statements {
    statement(StatementKind::Clear(variable(set)))
}

pub fn when(condition: impl IntoExpr, body: impl IntoIterator<Item = Statements>) -> Statements {
    when_else(condition, body, [])
}

pub fn when_else(
    condition: impl IntoExpr,
    body: impl IntoIterator<Item = Statements>,
    otherwise: impl IntoIterator<Item = Statements>,
) -> Statements {
    statement(StatementKind::If(vec![(condition.expr(), steps(body))], steps(otherwise)))
}

/// The members of a set, or else all that exist; and of those that pass, one or all.
pub fn visit(
    kind: KindId,
    among: Option<Expr>,
    condition: impl IntoExpr,
    one_of: Option<Site>,
    body: Statements,
) -> Statements {
    let one_of = one_of.map(|site| Draw { site, weight: None });
    statement(StatementKind::Each { kind, among, condition: condition.expr(), one_of, body })
}

pub fn each(
    kind: KindId,
    set: impl IntoExpr,
    condition: impl IntoExpr,
    body: impl IntoIterator<Item = Statements>,
) -> Statements {
    visit(kind, Some(set.expr()), condition, None, steps(body))
}

/// For every country that exists and passes.
pub fn countries(condition: impl IntoExpr, body: impl IntoIterator<Item = Statements>) -> Statements {
    visit(KindId::NATION, None, condition, None, steps(body))
}

pub fn within(kind: KindId, id: impl IntoExpr, body: impl IntoIterator<Item = Statements>) -> Statements {
    statement(StatementKind::Within(Target::Named(kind, Box::new(id.expr())), steps(body)))
}

pub fn run(routine: &Routine) -> Statements {
    statement(StatementKind::Routine(routine.clone(), None))
}

/// One of the outcomes of a [`draw`].
pub struct Branch {
    pub condition: Expr,
    pub weight: f64,
    pub body: Statements,
}

/// Runs one of the branches whose condition holds, in proportion to their weights. `left` is a local number.
pub fn draw(site: Site, left: VariableId, branches: Vec<Branch>) -> Statements {
    let weigh = steps(branches.iter().map(|it| when(&it.condition, [add(left, it.weight)])));
    let take = branches.into_iter().map(|Branch { condition, weight, body }| {
        when(left.above(0.0).and(condition), [when(left.at_most(weight), [body]), add(left, -weight)])
    });
    let cut = set(left, left.times(1.0.minus(ExprKind::Random(site))));
    steps([set(left, 0.0), weigh, when(left.above(0.0), [cut, steps(take)])])
}

/// Gives `span` to every part that has no position yet.
pub fn fill_span(expr: &mut Expr, span: Span) {
    if expr.span != Span::default() {
        return;
    }
    expr.span = span;
    expr.for_each_part_mut(|part| fill_span(part, span));
}

pub fn with_span(mut expr: Expr, span: Span) -> Expr {
    fill_span(&mut expr, span);
    expr
}

/// Likewise for statements. The expressions in them keep what they have, as no message points at one.
pub fn fill_spans(statements: &mut [Statement], span: Span) {
    for statement in statements.iter_mut().filter(|statement| statement.span == Span::default()) {
        statement.span = span;
        match &mut statement.kind {
            StatementKind::If(branches, otherwise) => {
                branches.iter_mut().map(|branch| &mut branch.1).chain([otherwise]).for_each(|it| fill_spans(it, span));
            }
            StatementKind::Each { body, .. } | StatementKind::Within(_, body) | StatementKind::While(_, body) => {
                fill_spans(body, span)
            }
            _ => {}
        }
    }
}
