//! Code generation for statements.

use std::ops::RangeInclusive;
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::{Assembler, Lowering, ScopeInfo, Term};
use crate::engine::program::{Code, EntityLoop, Flag, Op, Step, StepRange, TimeSpan};
use crate::model::{Binary, Duration, Expr, Statement, StatementKind, Target, Type, Unit, VariableId};
use crate::source::Span;

/// A run of at least so many statements gets a guard, which covers at most so many.
const GUARDED_RUNS: RangeInclusive<usize> = 4..=32;

pub struct Emitter<'m> {
    pub lowering: Lowering<'m>,
    pub assembler: Assembler,
    pub steps: Vec<Step>,
    pub loops: Vec<EntityLoop>,
    pub step_spans: Vec<Span>,
    /// The modifiers that are ever added for a time.
    pub timed: IndexSet<Flag, foldhash::fast::RandomState>,
    /// One of them is, for days.
    pub times_by_the_day: bool,
    has_waiting_events: bool,
    /// By the address of their statements.
    routines: HashMap<*const Statement, StepRange>,
}

impl<'m> Emitter<'m> {
    pub fn new(lowering: Lowering<'m>) -> Self {
        let model = lowering.model;
        Self {
            assembler: Assembler::new(lowering.existences.clone()),
            lowering,
            steps: Vec::new(),
            loops: Vec::new(),
            step_spans: Vec::new(),
            timed: IndexSet::default(),
            times_by_the_day: false,
            has_waiting_events: model.events.iter().any(|event| event.when_fired.waits),
            routines: HashMap::default(),
        }
    }

    pub fn expr(&mut self, expr: &Expr, scope: ScopeInfo) -> Code {
        let term = self.lowering.term(expr, scope);
        self.assembler.place = expr.span;
        self.assembler.code(&term)
    }

    /// `None` if it always holds.
    pub fn condition(&mut self, expr: &Expr, scope: ScopeInfo) -> Option<Code> {
        let term = self.lowering.term(expr, scope);
        self.assembler.place = expr.span;
        self.assembler.condition(&term)
    }

    pub fn statements(&mut self, list: &[Statement], scope: ScopeInfo) -> StepRange {
        let start = self.steps.len() as u32;
        let may_idle = |it: &Statement| {
            matches!(it.kind, StatementKind::If(..) | StatementKind::Each { .. } | StatementKind::Within(..))
        };
        for run in list.chunk_by(|a, b| may_idle(a) && may_idle(b)).flat_map(|run| run.chunks(*GUARDED_RUNS.end())) {
            let is_long = GUARDED_RUNS.contains(&run.len()) && !scope.is_simultaneous;
            let guard = is_long.then(|| Term::any(run.iter().map(|statement| self.lowering.guard(statement, scope))));
            let test = guard.and_then(|guard| self.guard(&guard));
            self.only_if(test, run[0].span, |emitter| run.iter().for_each(|it| emitter.statement(it, scope)));
        }
        StepRange { start, end: self.steps.len() as u32 }
    }

    /// The code that tests a guard, if it is worth a memo.
    fn guard(&mut self, guard: &Term) -> Option<Code> {
        self.assembler.memo(guard).map(|memo| self.assembler.single(Op::Guard(memo)))
    }

    fn only_if(&mut self, test: Option<Code>, span: Span, emit: impl FnOnce(&mut Self)) {
        let head = test.map(|test| (self.reserve(span), test));
        emit(self);
        if let Some((head, test)) = head {
            self.steps[head] = Step::SkipUnless(test, self.steps_after(head));
        }
    }

    fn each(&mut self, statement: &Statement, scope: ScopeInfo) {
        let StatementKind::Each { kind, among, condition, one_of, body } = &statement.kind else { return };
        let (guard, span) = (self.lowering.guard(statement, scope), statement.span);
        if guard == Term::FALSE {
            return;
        }
        let guard = self.guard(&guard);
        let label = if self.assembler.places.is_some() { self.assembler.code(&Term::TRUE) } else { Code(0) };
        let (set, exists) = self.lowering.picked_from(*kind, among.as_ref(), scope);
        let test = Term::all([exists, self.lowering.term(condition, scope.elsewhere())]);
        let weight = one_of.as_ref().and_then(|it| Some(self.lowering.term(it.weight.as_ref()?, scope.elsewhere())));
        let is_weighted = weight.is_some();
        let (precondition, planned) = self.lowering.plan(set, test, weight, &Term::FALSE, scope);
        let (precondition, selection) = (self.assembler.condition(&precondition), self.assembler.selection(&planned));
        // One that fails the test weighs nothing.
        let (condition, weight) = match (is_weighted, planned.body) {
            (false, test) => (self.assembler.condition(&test), None),
            (true, Term::If(parts)) if parts[2] == Term::FALSE => {
                (self.assembler.condition(&parts[0]), Some(self.assembler.code(&parts[1])))
            }
            (true, weight) => (None, Some(self.assembler.code(&weight))),
        };
        self.loops.push(EntityLoop { selection, condition, one_of: one_of.as_ref().map(|it| it.site), weight, label });
        let index = self.loops.len() as u32 - 1;
        self.only_if(precondition, span, |emitter| {
            emitter.only_if(guard, span, |emitter| {
                let head = emitter.reserve(span);
                emitter.statements(body, scope.elsewhere());
                emitter.steps[head] = Step::Each(index, emitter.steps_after(head));
            })
        });
    }

    fn statement(&mut self, statement: &Statement, scope: ScopeInfo) {
        let span = statement.span;
        self.assembler.place = span;
        let step = match &statement.kind {
            StatementKind::Assign(variable, value) if self.stops_countdowns(*variable) => {
                let at = self.reserve(span);
                self.steps[at] = self.assignment(*variable, value, scope);
                Step::UpdateCountdowns(*variable)
            }
            StatementKind::Assign(variable, value) => self.assignment(*variable, value, scope),
            StatementKind::Splice { list, at, remove, insert } => {
                let [at, remove] = [at, remove].map(|it| self.expr(it, scope));
                Step::Splice { list: *list, at, remove, insert: insert.as_ref().map(|it| self.expr(it, scope)) }
            }
            StatementKind::AssignElement { variable, key, value } => {
                Step::AssignElement(*variable, self.expr(key, scope), self.expr(value, scope))
            }
            StatementKind::SwapModifiers(kind, other) => Step::SwapModifiers(*kind, self.expr(other, scope)),
            StatementKind::Routine(body, site) => {
                let steps = self.routine(body, span);
                site.map_or(Step::Call(steps), |site| Step::CallAt(steps, site))
            }
            StatementKind::Create(kind, body) => {
                let head = self.reserve(span);
                self.statements(body, scope.elsewhere());
                self.steps[head] = Step::Create(*kind, self.steps_after(head));
                return;
            }
            StatementKind::While(condition, body) => {
                let (condition, head) = (self.expr(condition, scope), self.reserve(span));
                self.statements(body, scope);
                self.steps[head] = Step::While(condition, self.steps_after(head));
                return;
            }
            StatementKind::Include { set, member, included } => {
                Step::Include { set: *set, member: self.expr(member, scope), included: *included }
            }
            StatementKind::Clear(set) => Step::Clear(*set),
            StatementKind::AddModifier(modifier, duration) => {
                let flag = Flag::of(*modifier);
                self.timed.extend(duration.is_some().then_some(flag));
                self.times_by_the_day |= duration.as_ref().is_some_and(|it| it.unit == Unit::Days);
                match duration.as_ref().map(|it| (self.lowering.term(&it.amount, scope), it.unit)) {
                    None => Step::AddModifier(flag, None),
                    Some((Term::Constant(amount), unit)) if amount >= 0.0 && unit != Unit::Days => {
                        Step::AddModifier(flag, Some(unit.openings(amount)))
                    }
                    Some((amount, unit)) => Step::AddModifierFor(flag, self.assembler.code(&amount), unit),
                }
            }
            StatementKind::RemoveModifier(modifier) => Step::RemoveModifier(Flag::of(*modifier)),
            StatementKind::Fire(event, delay, arguments) => {
                for (&parameter, argument) in self.lowering.model.event(*event).parameters.iter().zip(arguments) {
                    let at = self.reserve(argument.span);
                    self.steps[at] = Step::Argument(parameter, self.expr(argument, scope));
                }
                Step::Fire(*event, delay.as_ref().map_or(TimeSpan::None, |delay| self.time_span(delay, scope)))
            }
            StatementKind::TakeDecision(decision) => Step::TakeDecision(*decision),
            StatementKind::Checkpoint(number) => Step::Checkpoint(*number),
            StatementKind::If(branches, otherwise) => return self.branches(branches, otherwise, scope, span),
            StatementKind::Each { .. } => return self.each(statement, scope),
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

    /// A routine's steps are emitted at its first use, and assume nothing about the scope. Every use calls them.
    fn routine(&mut self, body: &Arc<[Statement]>, span: Span) -> StepRange {
        self.routines.get(&body.as_ptr()).copied().unwrap_or_else(|| {
            let head = self.reserve(span);
            let steps = self.statements(body, ScopeInfo::FIRED.elsewhere());
            self.steps[head] = Step::Skip(self.steps_after(head));
            *self.routines.entry(body.as_ptr()).or_insert(steps)
        })
    }

    /// Whether a variable is an `exists` that delays wait for.
    fn stops_countdowns(&self, variable: VariableId) -> bool {
        let world = &self.lowering.model.world;
        self.has_waiting_events && world.kind(world.variable(variable).kind).exists == Some(variable)
    }

    fn assignment(&mut self, variable: VariableId, value: &Expr, scope: ScopeInfo) -> Step {
        let current = self.lowering.variable(variable);
        let value = self.lowering.term(value, scope);
        if let Term::Binary(operator @ (Binary::Add | Binary::Subtract), left, right) = &value
            && let (true, Some(amount)) = (**left == current && current.reads_scope(), right.as_constant())
        {
            return Step::AddConstant(variable, if *operator == Binary::Add { amount } else { -amount });
        }
        let (declared, code) = (self.lowering.model.world.variable(variable), self.assembler.code(&value));
        match declared.of_type {
            Type::Set => Step::CopySet(variable, code),
            _ if declared.is_local => {
                Step::AssignLocal(self.lowering.layout.variables[variable.index()].column.0, code)
            }
            _ if declared.refers_to.is_some() => Step::AssignLink(variable, code),
            _ => Step::Assign(variable, code),
        }
    }

    fn time_span(&mut self, duration: &Duration, scope: ScopeInfo) -> TimeSpan {
        match self.lowering.term(&duration.amount, scope) {
            Term::Constant(0.0) => TimeSpan::None,
            Term::Constant(amount) if amount > 0.0 => TimeSpan::Fixed(amount, duration.unit),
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
