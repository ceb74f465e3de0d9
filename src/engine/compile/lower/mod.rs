//! From a model's expressions to terms. Whatever an expression reads is given a column or a flag on the way.

mod constants;
mod guards;
mod loops;
mod ranking;

use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashSet};

pub use self::ranking::*;
use super::{StructuralKey, Term};
use crate::engine::program::{Column, Flag, Layout, Meaning, WrittenBy};
use crate::model::{
    Admission, Binary, EventId, Expr, ExprKind, History, KindId, Model, Statement, StatementKind, Target, Type, Unary,
    Value, VariableId, WriteKind,
};

/// What is known of the scope that an expression is evaluated in.
#[derive(Clone, Copy)]
pub struct ScopeInfo {
    /// The entity in scope is the one that has the event.
    pub is_this: bool,
    /// Nothing fired the event, so `from` means `this`.
    pub unprompted: bool,
    /// It is in a simultaneous rule, which reads other entities from a snapshot.
    pub is_simultaneous: bool,
}

impl ScopeInfo {
    pub const FIRED: Self = Self { is_this: true, unprompted: false, is_simultaneous: false };
    pub const UNPROMPTED: Self = Self { unprompted: true, ..Self::FIRED };
    pub const SIMULTANEOUS: Self = Self { is_simultaneous: true, ..Self::UNPROMPTED };

    pub fn elsewhere(self) -> Self {
        Self { is_this: false, ..self }
    }
}

pub struct Lowering<'m> {
    pub model: &'m Model,
    pub layout: Layout,
    /// By kind: the `exists` column, unless every member always exists.
    pub existences: Vec<Option<Column>>,
    /// The first slot that no local of the model has.
    first_temporary: u32,
    /// The locals that may be read after the end of a block that has set them.
    escaping: HashSet<VariableId>,
    /// What has been worked out from the starting values: who passes each test, and the usual size of each set.
    tests: HashMap<StructuralKey, FixedBitSet>,
    sizes: HashMap<VariableId, u32>,
}

impl<'m> Lowering<'m> {
    /// With `is_open`, any variable may be written from outside.
    pub fn new(model: &'m Model, is_open: bool) -> Self {
        let (world, layout, escaping) = (&model.world, Layout::new(&model.world), guards::escaping_locals(model));
        let (first_temporary, (existences, tests, sizes)) = (layout.local_slots, Default::default());
        let mut lowering = Self { model, layout, existences, first_temporary, escaping, tests, sizes };
        let mut written = HashSet::from_iter((0..world.variables.len()).filter(|_| is_open).map(VariableId::new));
        Statement::walk_distinct(model.bodies(), |statement| {
            written.extend(statement.also_sets(world));
            if let Some(WriteKind::Sets(variable)) = statement.write_kind() {
                written.insert(variable);
            } else if let StatementKind::Create(kind, _) = statement.kind {
                written.extend(world.kind(kind).spares.as_ref().map(|spares| spares.made));
            }
        });
        let is_kept = |kind: KindId| {
            world.kind(kind).exists.is_some_and(|exists| !written.contains(&exists))
                && world.kind(kind).members().all(|entity| world.starts_existing(kind, entity))
        };
        let kinds = (0..).map(KindId).zip(&lowering.layout.kinds);
        lowering.existences = kinds.map(|(kind, laid_out)| laid_out.exists.filter(|_| !is_kept(kind))).collect();
        written.into_iter().for_each(|variable| lowering.note_writer(variable, WrittenBy::Effects));
        lowering
    }

    pub fn note_writer(&mut self, variable: VariableId, writer: WrittenBy) {
        let (declared, info) = (self.model.world.variable(variable), self.layout.variables[variable.index()]);
        let elements = declared.per.map_or(0, |keys| self.model.world.kind(keys).members.len());
        if !declared.is_local {
            let columns = &mut self.layout.kinds[info.kind.index()].columns[info.column.index()..];
            columns[..=elements].iter_mut().for_each(|column| column.writer = writer);
        }
    }

    /// The term that reads a variable, whatever is known of its value.
    pub fn variable(&self, id: VariableId) -> Term {
        let (variable, column) = (self.model.world.variable(id), self.layout.variables[id.index()].column);
        match (variable.is_local, variable.of_type) {
            (true, Type::Set) => Term::LocalSet(column.0),
            (true, _) => Term::Local(column.0),
            _ => Term::Load { kind: variable.kind, column },
        }
    }

    /// Whether the log of writes tells of all that could change a term's value for some entity and some `this`.
    pub fn is_trackable(&self, term: &Term) -> bool {
        term.is_trackable(&|kind, column| self.layout.info(kind, column).writer == WrittenBy::Rules)
    }

    /// The set that a loop of statements picks from, and what it asks of a member besides its own condition.
    pub fn picked_from(&mut self, kind: KindId, among: Option<&Expr>, scope: ScopeInfo) -> (Term, Term) {
        match among {
            Some(set) => (self.term(set, scope), Term::TRUE),
            None => self.existing(kind),
        }
    }

    pub fn term(&mut self, expr: &Expr, scope: ScopeInfo) -> Term {
        match &expr.kind {
            ExprKind::Constant(value) => Term::Constant(*value),
            ExprKind::Variable(id) => match self.constant(&self.variable(*id)) {
                Some(&Value::Scalar(value)) => Term::Constant(value),
                _ => self.variable(*id).typed(self.model.world.variable(*id).of_type),
            },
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
            ExprKind::If(parts) => {
                let [condition, yes, no] = parts.each_ref().map(|part| self.term(part, scope));
                Term::choice(condition, yes, no)
            }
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
                self.aggregate(*fold, *kind, body, scope)
            }
            ExprKind::Over(fold, set, inner) => {
                let (set, body) = (self.term(set, scope), self.term(inner, scope.elsewhere()));
                self.over(*fold, set, body, scope)
            }
            ExprKind::Element(id, key) => {
                let variable = self.model.world.variable(*id);
                let elements = self.layout.elements(*id, variable.per.expect("only such a variable has elements"));
                match self.term(key, scope) {
                    Term::Constant(key) => {
                        Term::Load { kind: variable.kind, column: self.layout.element(elements, key) }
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
        Term::Load { kind, column: self.layout.column(kind, meaning, writer) }
    }

    fn within(&mut self, target: &Target, inner: &Expr, scope: ScopeInfo) -> Term {
        match target {
            Target::Named(kind, id) => {
                let named = match self.term(inner, scope.elsewhere()) {
                    constant @ Term::Constant(_) => return constant,
                    body => Term::Named(*kind, self.boxed(id, scope), Box::new(body)),
                };
                // A set's value is its number, which is negative if the set is read from the snapshot.
                match scope.is_simultaneous && self.is_a_set(inner) {
                    true => Term::unary(Unary::Negate, Term::unary(Unary::Abs, named)),
                    false => named,
                }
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

    /// All that must hold for an event to happen: the entity exists, no limit is reached, and it is eligible.
    pub fn allowed(&mut self, id: EventId, checks: Admission, scope: ScopeInfo) -> Term {
        let event = self.model.event(id);
        let mut parts = Vec::from_iter(checks.existence.then(|| self.exists(event.kind)));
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
