//! A condition as logic: what it takes for it to come out one way.

use crate::model::{Aggregate, Basis, Binary, EventOption, Expr, ExprKind, KindId, Target, Unary, VariableId};
use crate::source::Span;

/// A condition, and the way in which it has to come out.
#[derive(Clone, Copy, Debug)]
pub struct Wanted<'m> {
    pub expr: &'m Expr,
    pub holds: bool,
    /// The outermost call that it is reached through, if it is written in a function.
    pub call: Option<&'m Expr>,
}

/// The parts of an `and` or an `or`, each wanted in the same way.
#[derive(Clone, Copy)]
pub struct Parts<'m> {
    exprs: &'m [Expr],
    whole: Wanted<'m>,
}

impl<'m> Parts<'m> {
    pub fn iter(self) -> impl ExactSizeIterator<Item = Wanted<'m>> {
        self.exprs.iter().map(move |expr| Wanted { expr, ..self.whole })
    }
}

/// What a quantifier or a loop goes over.
#[derive(Clone, Copy, Debug)]
pub enum Domain<'m> {
    /// Those of a kind that exist.
    Kind(KindId),
    Set(&'m Expr),
}

impl<'m> Domain<'m> {
    /// That of a loop.
    pub fn of(kind: KindId, among: &'m Option<Expr>) -> Self {
        among.as_ref().map_or(Self::Kind(kind), Self::Set)
    }

    pub fn set(self) -> Option<&'m Expr> {
        if let Self::Set(set) = self { Some(set) } else { None }
    }
}

pub enum LogicShape<'m> {
    All(Parts<'m>),
    Any(Parts<'m>),
    /// It has to come out so with a local holding a value.
    Let(VariableId, &'m Expr, Wanted<'m>),
    Within(&'m Target, Wanted<'m>),
    /// It has to come out so for some member.
    ForSome(Domain<'m>, Wanted<'m>),
    /// It has to for every member, and does if there are none.
    ForEvery(Domain<'m>, Wanted<'m>),
    Test(Wanted<'m>),
}

impl<'m> Wanted<'m> {
    pub fn holds(expr: &'m Expr) -> Self {
        Self { expr, holds: true, call: None }
    }

    pub fn fails(expr: &'m Expr) -> Self {
        Self { expr, holds: false, call: None }
    }

    /// Where it is written; or else the call, as a function's own text stands for every call of it.
    pub fn place(self) -> Span {
        self.call.unwrap_or(self.expr).span
    }

    /// Looks through any `not`, and into any call.
    pub fn shape(self) -> LogicShape<'m> {
        let (holds, inner) = (self.holds, |expr: &'m Expr| Self { expr, ..self });
        let quantified = |fold: Aggregate, domain: Domain<'m>, expr: &'m Expr| match (fold, holds) {
            (Aggregate::Sum | Aggregate::Least | Aggregate::Greatest, _) => LogicShape::Test(self),
            (Aggregate::Any, true) | (Aggregate::All, false) => LogicShape::ForSome(domain, inner(expr)),
            (Aggregate::Any, false) | (Aggregate::All, true) => LogicShape::ForEvery(domain, inner(expr)),
        };
        match &self.expr.kind {
            _ if self.expr.basis != Basis::Exact => LogicShape::Test(self),
            ExprKind::Unary(Unary::Not, expr) => Self { expr, holds: !holds, ..self }.shape(),
            ExprKind::And(_) if let Some(expr) = self.expr.called() => {
                Self { expr, holds, call: self.call.or(Some(self.expr)) }.shape()
            }
            ExprKind::And(exprs) if holds => LogicShape::All(Parts { exprs, whole: self }),
            ExprKind::Or(exprs) if !holds => LogicShape::All(Parts { exprs, whole: self }),
            ExprKind::And(exprs) | ExprKind::Or(exprs) => LogicShape::Any(Parts { exprs, whole: self }),
            ExprKind::Let(local, value, expr) => LogicShape::Let(*local, value, inner(expr)),
            ExprKind::Within(target, expr) => LogicShape::Within(target, inner(expr)),
            ExprKind::Aggregate(fold, kind, expr) => quantified(*fold, Domain::Kind(*kind), expr),
            ExprKind::Over(fold, set, expr) => quantified(*fold, Domain::Set(set), expr),
            _ => LogicShape::Test(self),
        }
    }

    /// Calls `visit` with each of the parts that all have to come out right, in the order written.
    pub fn for_each_conjunct(self, visit: &mut impl FnMut(Self)) {
        match self.shape() {
            LogicShape::All(parts) => parts.iter().for_each(|part| part.for_each_conjunct(visit)),
            LogicShape::Test(test) => visit(test),
            _ => visit(self),
        }
    }

    /// A test as a comparison of a term with a constant. Any other test is its own term, compared with 0.
    pub fn comparison(self) -> Comparison<'m> {
        let (term, operator, limit) = match &self.expr.kind {
            ExprKind::Binary(operator, left, right) => {
                match (left.as_constant(), right.as_constant(), operator.mirrored()) {
                    (None, Some(limit), Some(_)) => (&**left, *operator, limit),
                    (Some(limit), None, Some(mirrored)) => (&**right, mirrored, limit),
                    _ => (self.expr, Binary::NotEqual, 0.0),
                }
            }
            _ => (self.expr, Binary::NotEqual, 0.0),
        };
        Comparison { term, operator, limit, holds: self.holds }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Comparison<'m> {
    pub term: &'m Expr,
    pub operator: Binary,
    pub limit: f64,
    pub holds: bool,
}

impl Comparison<'_> {
    /// Whether it comes out as wanted when its term has this value.
    pub fn admits(self, value: f64) -> bool {
        (self.operator.apply(value, self.limit) != 0.0) == self.holds
    }
}

/// The conditions under which an option weighs anything.
pub fn weighs(option: &EventOption) -> impl Iterator<Item = Wanted<'_>> {
    let vetoes = option.factors.iter().filter(|factor| factor.is_veto());
    vetoes.map(|veto| Wanted::fails(&veto.when)).chain([Wanted::holds(&option.weight)])
}
