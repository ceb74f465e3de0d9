//! From a model's expressions to terms. Whatever an expression reads is given a column or a flag on the way.

use super::{Term, aggregate};
use crate::engine::program::{Column, Flag, Layout, Meaning, WrittenBy};
use crate::model::{
    Admission, Binary, EventId, Expr, ExprKind, History, KindId, Model, Target, Type, Unary, VariableId,
};

/// What is known of the scope that an expression is evaluated in.
#[derive(Clone, Copy)]
pub struct ScopeInfo {
    /// The entity in scope is the one that has the event.
    pub is_this: bool,
    /// Nothing fired the event, so `from` means `this`.
    pub unprompted: bool,
}

impl ScopeInfo {
    pub const FIRED: Self = Self { is_this: true, unprompted: false };
    pub const UNPROMPTED: Self = Self { is_this: true, unprompted: true };

    pub fn elsewhere(self) -> Self {
        Self { is_this: false, ..self }
    }
}

pub struct Lowering<'m> {
    pub model: &'m Model,
    pub layout: Layout,
    /// By kind: the `exists` column, if conditions have to test it.
    pub existences: Vec<Option<Column>>,
}

impl<'m> Lowering<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { model, layout: Layout::new(&model.world), existences: Vec::new() }
    }

    pub fn term(&mut self, expr: &Expr, scope: ScopeInfo) -> Term {
        match &expr.kind {
            ExprKind::Constant(value) => Term::Constant(*value),
            ExprKind::Variable(id) => {
                let (variable, column) = (self.model.world.variable(*id), self.layout.variables[id.index()].column);
                match (variable.is_local, variable.of_type) {
                    (true, Type::Set) => Term::Constant(column.0.into()),
                    (true, _) => Term::Local(column.0).typed(variable.of_type),
                    _ => Term::Load { of_world: variable.kind == KindId::WORLD, column }.typed(variable.of_type),
                }
            }
            ExprKind::Id => self.load(KindId::NATION, Meaning::Id, WrittenBy::Nothing),
            ExprKind::Year => self.load(KindId::WORLD, Meaning::Year, WrittenBy::Calendar),
            ExprKind::Month => self.load(KindId::WORLD, Meaning::Month, WrittenBy::Calendar),
            ExprKind::Day => self.load(KindId::WORLD, Meaning::Day, WrittenBy::Calendar),
            ExprKind::Series(series) => {
                let load = self.load(KindId::WORLD, Meaning::Series(*series), WrittenBy::Calendar);
                load.typed(self.model.series[series.index()].of_type)
            }
            ExprKind::HasModifier(modifier) => Term::Flag(Flag::of(*modifier)),
            ExprKind::History(history @ (History::HasFired | History::Chose(_)), event) => {
                Term::Flag(self.layout.flag(Meaning::History(*history, *event)))
            }
            ExprKind::History(history, event) => {
                self.load(self.model.event(*event).kind, Meaning::History(*history, *event), WrittenBy::Effects)
            }
            &ExprKind::WorldHistory(history, event) => {
                let is_a_count = matches!(history, History::HasFired | History::TimesFired);
                let meaning = if is_a_count { Meaning::TotalFirings(event) } else { Meaning::History(history, event) };
                let load = self.load(KindId::WORLD, meaning, WrittenBy::Effects);
                if matches!(history, History::HasFired | History::Chose(_)) { load.holds_true() } else { load }
            }
            ExprKind::If(parts) => match parts.each_ref().map(|part| self.term(part, scope)) {
                [Term::Constant(holds), yes, no] => {
                    if holds != 0.0 {
                        yes
                    } else {
                        no
                    }
                }
                parts => Term::If(Box::new(parts)),
            },
            ExprKind::Let(local, value, body) => Term::Let(
                self.layout.variables[local.index()].column.0,
                self.boxed(value, scope),
                self.boxed(body, scope),
            ),
            ExprKind::Has(set, member) => Term::Has(self.boxed(set, scope), self.boxed(member, scope)),
            ExprKind::Unary(operator, operand) => Term::unary(*operator, self.term(operand, scope)),
            ExprKind::Binary(operator, a, b) => Term::binary(*operator, self.term(a, scope), self.term(b, scope)),
            ExprKind::And(parts) => Term::all(parts.iter().map(|part| self.term(part, scope))),
            ExprKind::Or(parts) => Term::any(parts.iter().map(|part| self.term(part, scope))),
            ExprKind::Within(target, inner) => self.within(target, inner, scope),
            ExprKind::Aggregate(fold, kind, inner) => {
                let body = self.term(inner, scope.elsewhere());
                aggregate(*fold, *kind, self.layout.kind(*kind), body)
            }
            ExprKind::Over(fold, set, inner) => match self.term(inner, scope.elsewhere()) {
                Term::Constant(value) if value == fold.of_none() => Term::Constant(value),
                inner => Term::Over(*fold, self.boxed(set, scope), Box::new(inner)),
            },
            ExprKind::Element(id, key) => {
                let variable = self.model.world.variable(*id);
                let elements = self.layout.elements(*id, variable.per.expect("only such a variable has elements"));
                match self.term(key, scope) {
                    Term::Constant(key) => {
                        Term::Load { of_world: elements.of_world, column: self.layout.element(elements, key) }
                    }
                    key => Term::Element(elements, Box::new(key)),
                }
                .typed(variable.of_type)
            }
            ExprKind::Length(list) => Term::Length(self.list(*list)),
            ExprKind::Item(list, index) => Term::Item(self.list(*list), self.boxed(index, scope)),
            ExprKind::Repeat(fold, local, count, body) => {
                let slot = self.layout.variables[local.index()].column.0;
                Term::Repeat(*fold, slot, self.boxed(count, scope), self.boxed(body, scope))
            }
            ExprKind::Random(site) => Term::Random(*site),
            ExprKind::Normal(site) => Term::Normal(*site),
        }
    }

    fn boxed(&mut self, expr: &Expr, scope: ScopeInfo) -> Box<Term> {
        Box::new(self.term(expr, scope))
    }

    fn list(&mut self, list: VariableId) -> Box<Term> {
        Box::new(self.load(self.model.world.variable(list).kind, Meaning::Variable(list), WrittenBy::Nothing))
    }

    fn load(&mut self, kind: KindId, meaning: Meaning, writer: WrittenBy) -> Term {
        Term::Load { of_world: kind == KindId::WORLD, column: self.layout.column(kind, meaning, writer) }
    }

    fn within(&mut self, target: &Target, inner: &Expr, scope: ScopeInfo) -> Term {
        match target {
            Target::Named(kind, id) => {
                let named = match self.term(inner, scope.elsewhere()) {
                    constant @ Term::Constant(_) => return constant,
                    body => Term::Named(*kind, self.boxed(id, scope), Box::new(body)),
                };
                if self.is_a_set(inner) { named.read_from_others() } else { named }
            }
            Target::From if !scope.unprompted => Term::From(self.boxed(inner, scope.elsewhere())),
            _ if scope.is_this => self.term(inner, scope),
            _ => Term::This(self.boxed(inner, scope)),
        }
    }

    fn is_a_set(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Variable(id) => self.model.world.variable(*id).of_type == Type::Set,
            ExprKind::Within(_, inner) | ExprKind::Let(_, _, inner) => self.is_a_set(inner),
            _ => false,
        }
    }

    /// Whether any member of a kind starts out not existing, or what has been emitted so far can change who does.
    pub fn may_vanish(&self, kind: KindId) -> bool {
        let world = &self.model.world;
        self.layout.kind(kind).exists.is_some_and(|exists| self.layout.info(kind, exists).writer != WrittenBy::Nothing)
            || !world.kind(kind).members().all(|entity| world.starts_existing(kind, entity))
    }

    /// Call once every statement has been emitted. Where every member always exists, no condition need test it.
    pub fn resolve_existence(&mut self) {
        let existence = |kind: KindId| self.layout.kind(kind).exists.filter(|_| self.may_vanish(kind));
        self.existences = (0..self.layout.kinds.len()).map(KindId::new).map(existence).collect();
    }

    /// All that must hold for an event to happen: the entity exists, no limit is reached, and it is eligible.
    pub fn allowed(&mut self, id: EventId, checks: Admission, scope: ScopeInfo) -> Term {
        let event = self.model.event(id);
        let mut parts = Vec::from_iter(
            self.existences[event.kind.index()]
                .filter(|_| checks.existence)
                .map(|exists| Term::own(exists).holds_true()),
        );
        parts.extend(event.limit.filter(|_| checks.limits).map(|limit| match limit {
            0 => Term::Constant(0.0),
            _ => Term::unary(Unary::Not, Term::Flag(self.layout.flag(Meaning::Exhausted(id)))),
        }));
        parts.extend(event.global_limit.filter(|_| checks.limits).map(|limit| {
            let total = self.load(KindId::WORLD, Meaning::TotalFirings(id), WrittenBy::Effects);
            Term::binary(Binary::Less, total, Term::Constant(f64::from(limit)))
        }));
        parts.extend(checks.eligibility.then(|| self.term(&event.eligibility, scope)));
        Term::all(parts)
    }
}
