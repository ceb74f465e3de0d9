//! For which entities a condition may come out as wanted; and if for none, what is in the way.

use super::constraints::{Constraints, Subject};
use super::evaluate::RangeEvaluator;
use super::facts::Fact;
use super::shape::{Domain, LogicShape, Wanted};
use super::values::Values;
use crate::model::{Allowance, Binary, Expr, ExprKind, History, KindId, Model};
use crate::source::Span;

#[derive(Clone, Copy, Debug)]
pub enum Obstacle<'m> {
    /// Nothing that may happen makes this test come out so. An id or a set is wanted to name someone.
    Test(Wanted<'m>),
    /// Two tests exclude each other, the second of them the later.
    Conflict(Span, Span),
    /// No entity of this kind ever exists.
    Nobody(KindId),
}

impl<'m> Obstacle<'m> {
    pub fn test(&self) -> Option<Wanted<'m>> {
        if let Self::Test(test) = self { Some(*test) } else { None }
    }
}

/// To mend any one of the obstacles would open a way, unless another lies behind it.
pub type Solution<'m> = Result<Values, Vec<Obstacle<'m>>>;

pub struct Solver<'m> {
    pub evaluator: RangeEvaluator<'m>,
    constraints: Constraints<'m>,
    /// The places of the front end's warnings, in order. A constant that holds one stands for a mistake.
    warned: Vec<Span>,
    /// A simultaneous rule reads other entities as they were before it, so one entity can show it two values.
    pub is_in_rule: bool,
}

impl<'m> Solver<'m> {
    pub fn new(model: &'m Model, mut warned: Vec<Span>) -> Self {
        warned.sort_unstable();
        Self {
            evaluator: RangeEvaluator::new(model),
            constraints: Constraints::new(&model.world),
            warned,
            is_in_rule: false,
        }
    }

    /// Those of `scope` for which all the conditions may come out as wanted at one moment.
    pub fn solve(&mut self, conditions: &[Wanted<'m>], scope: &Values, subject: Option<Subject>) -> Solution<'m> {
        let Some(first) = conditions.first() else { return Ok(scope.clone()) };
        let subject = subject.unwrap_or_else(|| Subject::fresh(first.expr));
        let solution = self.all(conditions.iter().copied(), scope, subject);
        self.constraints.undo(0);
        solution
    }

    pub fn may_be(&mut self, condition: Wanted<'m>, scope: &Values) -> bool {
        self.solve(&[condition], scope, None).is_ok()
    }

    /// Whether an author has switched something off with this test: by a constant, as in `always = no`, or by a flag
    /// whose name says so.
    pub fn is_switch(&self, test: Wanted) -> bool {
        let (span, model) = (test.expr.span, self.evaluator.model);
        let next = self.warned.get(self.warned.partition_point(|warned| *warned < Span { end: span.start, ..span }));
        match test.expr.kind {
            _ if self.evaluator.is_open(test.expr) => false,
            ExprKind::Constant(value) => (value != 0.0) != test.holds && !next.is_some_and(|&it| span.holds(it)),
            _ => test.holds && Fact::read_by(test.expr, Some(true), model).any(|it| says_off(it.name(model))),
        }
    }

    /// Alternatives go last, so that each is held against all that the plain parts demand.
    fn all(&mut self, parts: impl Iterator<Item = Wanted<'m>>, scope: &Values, subject: Subject) -> Solution<'m> {
        let (mut plain, mut alternatives) = (Vec::new(), Vec::new());
        for part in parts {
            part.for_each_conjunct(&mut |part| match part.shape() {
                LogicShape::Any(..) => alternatives.push(part),
                _ => plain.push(part),
            });
        }
        plain.into_iter().chain(alternatives).try_fold(scope.clone(), |scope, part| self.narrow(part, &scope, subject))
    }

    fn narrow(&mut self, condition: Wanted<'m>, scope: &Values, subject: Subject) -> Solution<'m> {
        match condition.shape() {
            LogicShape::All(parts) => self.all(parts.iter(), scope, subject),
            LogicShape::Any(parts) if parts.iter().len() == 1 => self.all(parts.iter(), scope, subject),
            LogicShape::Any(parts) => {
                let (mut passing, mut obstacles, mark) = (Values::default(), Vec::new(), self.constraints.mark());
                for part in parts.iter() {
                    match self.narrow(part, scope, subject) {
                        Ok(more) => passing = passing.join(&more),
                        Err(more) => obstacles.extend(more),
                    }
                    self.constraints.undo(mark);
                    if passing == *scope {
                        break;
                    }
                }
                match passing.is_empty() {
                    true if parts.iter().len() == 0 && self.evaluator.facts.grants(Allowance::SwitchedOn) => {
                        Ok(scope.clone())
                    }
                    true => Err(obstacles),
                    false => Ok(passing),
                }
            }
            LogicShape::Let(local, value, inner) => {
                self.evaluator.bind(local, value, scope);
                self.constraints.bind(local, value, subject);
                let solution = self.narrow(inner, scope, subject);
                self.constraints.unbind();
                self.evaluator.unbind();
                solution
            }
            LogicShape::Within(target, inner) => {
                let entities = self.evaluator.target(target, scope);
                let subject = self.constraints.turn(subject, target, inner.expr);
                self.narrow(inner, &entities, subject).map(|_| scope.clone())
            }
            LogicShape::ForSome(domain, inner) => match (self.evaluator.members(domain, scope), domain) {
                (none, Domain::Set(set)) if none.is_empty() => {
                    Err(vec![Obstacle::Test(Wanted { expr: set, holds: true, ..inner })])
                }
                (none, Domain::Kind(kind)) if none.is_empty() => Err(vec![Obstacle::Nobody(kind)]),
                (members, _) => self.narrow(inner, &members, Subject::fresh(inner.expr)).map(|_| scope.clone()),
            },
            LogicShape::ForEvery(..) => Ok(scope.clone()),
            LogicShape::Test(test) => self.test(test, scope, subject),
        }
    }

    fn test(&mut self, test: Wanted<'m>, scope: &Values, subject: Subject) -> Solution<'m> {
        if self.evaluator.is_open(test.expr) {
            return Ok(scope.clone());
        }
        if !self.is_in_rule
            && test.expr.as_constant().is_none()
            && !self.may_be_nan(test.comparison().term, scope)
            && let Err(earlier) = self.constraints.demand(test, subject)
        {
            return Err(vec![match (earlier.place() == test.place(), earlier.expr.span == test.expr.span) {
                (false, _) => Obstacle::Conflict(earlier.place(), test.place()),
                (true, false) => Obstacle::Conflict(earlier.expr.span, test.expr.span),
                (true, true) => Obstacle::Test(test),
            }]);
        }
        let mut passing = self.candidates(test, scope).meet(scope);
        let values = self.evaluator.values(test.expr, &passing);
        match &mut passing {
            _ if !values.may_be(test.holds) => passing = Values::default(),
            Values::Listed(entities) if entities.len() > 1 && values.may_be(!test.holds) => {
                entities.retain(|entity| self.evaluator.values(test.expr, &Values::one(*entity)).may_be(test.holds));
            }
            _ => {}
        }
        match passing.is_empty() {
            true if self.is_switch(test) && self.evaluator.facts.grants(Allowance::SwitchedOn) => Ok(scope.clone()),
            true => Err(vec![Obstacle::Test(test)]),
            false => Ok(passing),
        }
    }

    /// A NaN fails a comparison and its opposite alike.
    fn may_be_nan(&mut self, term: &Expr, scope: &Values) -> bool {
        let is_local = self.evaluator.model.world.local_read_by(term).is_some();
        (is_local || term.has_parts()) && self.evaluator.values(term, scope).contains(f64::NAN)
    }

    /// The entities that a test singles out, which spares going through many.
    fn candidates(&mut self, test: Wanted, scope: &Values) -> Values {
        match (&test.expr.kind, test.holds) {
            (&ExprKind::HasModifier(modifier), true) => self.evaluator.holders(modifier),
            (&ExprKind::History(history @ (History::HasFired | History::Chose(_)), event), true) => {
                self.evaluator.witnesses(history, event)
            }
            (ExprKind::Binary(Binary::Equal, a, b), true) | (ExprKind::Binary(Binary::NotEqual, a, b), false) => {
                match (&a.kind, &b.kind) {
                    (ExprKind::Id, _) => self.evaluator.values(b, scope),
                    (_, ExprKind::Id) => self.evaluator.values(a, scope),
                    _ => Values::ANY,
                }
            }
            _ => Values::ANY,
        }
    }
}

/// Whether a flag has a name such as `never_fires` or `debug_mode`, which nothing in play is meant to set.
fn says_off(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let has_any = |words: &[&str]| name.split(|c: char| !c.is_ascii_alphabetic()).any(|word| words.contains(&word));
    has_any(&["debug", "dummy", "unused", "impossible"])
        || has_any(&["never", "cannot", "cant", "dont"])
            && has_any(&["trigger", "triggers", "fire", "fires", "happen", "set"])
}
