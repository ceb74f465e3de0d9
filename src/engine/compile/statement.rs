//! Code generation for statements.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::{Assembler, Lowering, ScopeInfo, Term};
use crate::engine::program::{Code, EntityLoop, Flag, Meaning, Step, StepRange, TimeSpan, WrittenBy};
use crate::model::{Binary, Duration, Expr, KindId, Model, Statement, StatementKind, Target, Type, VariableId};
use crate::source::Span;

pub struct Emitter<'m> {
    pub lowering: Lowering<'m>,
    pub assembler: Assembler,
    pub steps: Vec<Step>,
    pub loops: Vec<EntityLoop>,
    pub step_spans: Vec<Span>,
    /// The modifiers that are ever added for a time.
    pub timed: IndexSet<Flag, foldhash::fast::RandomState>,
    /// By the address of their statements.
    routines: HashMap<*const Statement, StepRange>,
}

impl<'m> Emitter<'m> {
    pub fn new(model: &'m Model) -> Self {
        let lowering = Lowering::new(model);
        Self {
            assembler: Assembler::new(&lowering.layout),
            lowering,
            steps: Vec::new(),
            loops: Vec::new(),
            step_spans: Vec::new(),
            timed: IndexSet::default(),
            routines: HashMap::default(),
        }
    }

    pub fn expr(&mut self, expr: &Expr, scope: ScopeInfo) -> Code {
        let term = self.lowering.term(expr, scope);
        self.assembler.code(&term)
    }

    pub fn statements<'s>(&mut self, list: impl IntoIterator<Item = &'s Statement>, scope: ScopeInfo) -> StepRange {
        let start = self.steps.len() as u32;
        for statement in list {
            self.statement(statement, scope);
        }
        StepRange { start, end: self.steps.len() as u32 }
    }

    fn statement(&mut self, statement: &Statement, scope: ScopeInfo) {
        let span = statement.span;
        let step = match &statement.kind {
            StatementKind::Assign(variable, value) => self.assignment(*variable, value, scope),
            StatementKind::AssignElement { family, key, value } => {
                let layout = &self.lowering.layout;
                let (first, count) = (layout.variables[family.first.index()], layout.kind(family.keys).members.len());
                let columns = &mut self.lowering.layout.kinds[first.kind.index()].columns[first.column.index()..];
                columns[..count].iter_mut().for_each(|info| info.writer = info.writer.max(WrittenBy::Effects));
                Step::AssignElement(*family, self.expr(key, scope), self.expr(value, scope))
            }
            StatementKind::SwapModifiers(kind, other) => Step::SwapModifiers(*kind, self.expr(other, scope)),
            StatementKind::Routine(body) => match self.routines.get(&body.as_ptr()) {
                Some(&range) => Step::Call(range),
                None => return self.routine(body),
            },
            StatementKind::While(condition, body) => {
                let (condition, head) = (self.expr(condition, scope), self.reserve(span));
                self.statements(body, scope);
                self.steps[head] = Step::While(condition, self.steps_after(head));
                return;
            }
            StatementKind::Include { set, member, included } => {
                self.written(*set, WrittenBy::Effects);
                Step::Include { set: *set, member: self.expr(member, scope), included: *included }
            }
            StatementKind::Clear(set) => {
                self.written(*set, WrittenBy::Effects);
                Step::Clear(*set)
            }
            StatementKind::AddModifier(modifier, duration) => {
                let flag = Flag::of(*modifier);
                self.timed.extend(duration.is_some().then_some(flag));
                match duration.as_ref().map(|duration| self.time_span(duration, scope)) {
                    None => Step::AddModifier(flag, None),
                    Some(TimeSpan::Ticks(ticks)) => Step::AddModifier(flag, Some(TimeSpan::rolls(ticks))),
                    Some(TimeSpan::Computed(code, unit)) => Step::AddModifierFor(flag, code, unit),
                }
            }
            StatementKind::RemoveModifier(modifier) => Step::RemoveModifier(Flag::of(*modifier)),
            StatementKind::Fire(event, delay) => {
                Step::Fire(*event, delay.as_ref().map_or(TimeSpan::Ticks(0), |delay| self.time_span(delay, scope)))
            }
            StatementKind::TakeDecision(decision) => Step::TakeDecision(*decision),
            StatementKind::Checkpoint(number) => Step::Checkpoint(*number),
            StatementKind::If(branches, otherwise) => return self.branches(branches, otherwise, scope, span),
            &StatementKind::Each { kind, ref among, ref condition, one_of, ref body } => {
                let condition = self.lowering.term(condition, scope.elsewhere());
                let condition = self.assembler.condition(&condition);
                let (among, head) = (among.as_ref().map(|set| self.expr(set, scope)), self.reserve(span));
                self.statements(body, scope.elsewhere());
                self.steps[head] = Step::Each(self.loops.len() as u32, self.steps_after(head));
                self.loops.push(EntityLoop { kind, among, condition, one_of });
                return;
            }
            StatementKind::Within(target, body) => {
                let own_id = Box::new(Term::ID);
                let (kind, id) = match target {
                    Target::Named(kind, id) => (Some(*kind), self.expr(id, scope)),
                    Target::This => (None, self.assembler.code(&Term::This(own_id))),
                    Target::From => (None, self.assembler.code(&Term::From(own_id))),
                };
                let head = self.reserve(span);
                self.statements(body, scope.elsewhere());
                self.steps[head] = Step::Within { kind, id, length: self.steps_after(head) };
                return;
            }
        };
        let at = self.reserve(span);
        self.steps[at] = step;
    }

    /// A routine's steps are emitted at its first use, and assume nothing about the scope. Later uses call them.
    fn routine(&mut self, body: &Arc<[Statement]>) {
        let range = self.statements(body.iter(), ScopeInfo::FIRED.elsewhere());
        self.routines.insert(body.as_ptr(), range);
    }

    fn assignment(&mut self, variable: VariableId, value: &Expr, scope: ScopeInfo) -> Step {
        let current = self.written(variable, WrittenBy::Effects);
        let value = self.lowering.term(value, scope);
        if let Term::Binary(operator @ (Binary::Add | Binary::Subtract), left, right) = &value
            && let (true, Some(amount)) = (**left == current && current.reads_scope(), right.as_constant())
        {
            return Step::AddConstant(variable, if *operator == Binary::Add { amount } else { -amount });
        }
        match self.lowering.model.world.variable(variable).of_type {
            Type::Set => Step::CopySet(variable, self.assembler.code(&value)),
            _ => Step::Assign(variable, self.assembler.code(&value)),
        }
    }

    /// Notes that something writes a variable, and returns the term that reads it.
    pub fn written(&mut self, variable: VariableId, writer: WrittenBy) -> Term {
        let kind = self.lowering.model.world.variable(variable).kind;
        let column = self.lowering.layout.column(kind, Meaning::Variable(variable), writer);
        Term::Load { of_world: kind == KindId::WORLD, column }
    }

    fn time_span(&mut self, duration: &Duration, scope: ScopeInfo) -> TimeSpan {
        match self.lowering.term(&duration.amount, scope) {
            Term::Constant(amount) if amount >= 0.0 => {
                TimeSpan::Ticks(TimeSpan::ticks(duration.unit.to_months(amount)))
            }
            amount => TimeSpan::Computed(self.assembler.code(&amount), duration.unit),
        }
    }

    fn branches(&mut self, branches: &[(Expr, Vec<Statement>)], otherwise: &[Statement], scope: ScopeInfo, span: Span) {
        let mut exits = Vec::new();
        for (index, (condition, body)) in branches.iter().enumerate() {
            let condition = self.expr(condition, scope);
            let head = self.reserve(span);
            self.statements(body, scope);
            if index + 1 < branches.len() || !otherwise.is_empty() {
                exits.push(self.reserve(span));
            }
            self.steps[head] = Step::SkipUnless(condition, self.steps_after(head));
        }
        self.statements(otherwise, scope);
        for exit in exits {
            self.steps[exit] = Step::Skip(self.steps_after(exit));
        }
    }

    /// Makes room for a step that is filled in later.
    fn reserve(&mut self, span: Span) -> usize {
        self.steps.push(Step::Skip(0));
        self.step_spans.push(span);
        self.steps.len() - 1
    }

    fn steps_after(&self, step: usize) -> u32 {
        (self.steps.len() - step - 1) as u32
    }
}
