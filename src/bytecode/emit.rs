//! Emits instructions for terms and statements.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::layout::{Column, Flag, Meaning, Writer};
use super::lower::{Lowering, Scope};
use super::op::{Block, Code, Op, Step, Wait};
use super::term::{Term, Test};
use super::trace::Read;
use crate::model::{Binary, Duration, Expr, KindId, Model, Statement, StatementKind, Target, Type, Unary, VariableId};
use crate::source::Span;

/// Looking up a kept result costs about as much as this many tests.
const WORTH_KEEPING: u32 = 10;

pub struct Emitter<'m> {
    pub lowering: Lowering<'m>,
    pub ops: Vec<Op>,
    pub steps: Vec<Step>,
    pub step_spans: Vec<Span>,
    /// Equal aggregates share a slot.
    pub memo_slots: HashMap<String, u32>,
    /// The modifiers that are ever added for a time, numbered.
    pub timers: HashMap<Flag, u32>,
    /// The bits of the ends of each range that is tested.
    pub ranges: IndexSet<(u64, u64), foldhash::fast::RandomState>,
    /// The code in hand will be traced.
    pub is_traced: bool,
    /// By the spelling of a term: its slot among the kept results, and its code.
    kept: HashMap<String, (u32, Code)>,
    /// By the address of their statements.
    routines: HashMap<*const Statement, Block>,
}

impl<'m> Emitter<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self {
            lowering: Lowering::new(model),
            ops: Vec::new(),
            steps: Vec::new(),
            step_spans: Vec::new(),
            memo_slots: HashMap::default(),
            timers: HashMap::default(),
            ranges: Read::FIXED_RANGES.iter().map(|(low, high)| (low.to_bits(), high.to_bits())).collect(),
            is_traced: false,
            kept: HashMap::default(),
            routines: HashMap::default(),
        }
    }

    pub fn expr(&mut self, expr: &Expr, scope: Scope) -> Code {
        let term = self.lowering.term(expr, scope);
        self.code(&term)
    }

    /// Code for a condition, or `None` if it always holds.
    pub fn condition(&mut self, term: &Term) -> Option<Code> {
        (*term != Term::TRUE).then(|| self.code(term))
    }

    pub fn code(&mut self, term: &Term) -> Code {
        self.gathered(|emitter, ops| emitter.emit(term, ops))
    }

    fn gathered(&mut self, emit: impl FnOnce(&mut Self, &mut Vec<Op>)) -> Code {
        // The bodies of scopes go into `self.ops` as they are met, so this expression is gathered apart.
        let mut ops = Vec::new();
        emit(self, &mut ops);
        let code = Code(self.ops.len() as u32);
        self.ops.extend(ops);
        self.ops.push(Op::Return);
        code
    }

    fn emit(&mut self, term: &Term, ops: &mut Vec<Op>) {
        if self.is_traced && matches!(term, Term::Over(..) | Term::Aggregate(..)) {
            ops.push(self.kept(term));
        } else {
            self.emit_afresh(term, ops);
        }
    }

    /// Equal terms share their code, and their results.
    fn kept(&mut self, term: &Term) -> Op {
        let spelling = format!("{term:?}");
        let (slot, body) = self.kept.get(&spelling).copied().unwrap_or_else(|| {
            let body = self.gathered(|emitter, ops| emitter.emit_afresh(term, ops));
            let slot = self.kept.len() as u32;
            *self.kept.entry(spelling).or_insert((slot, body))
        });
        Op::Kept { slot, by_scope: term.reads_scope(), by_this: term.is_personal(), body }
    }

    fn emit_afresh(&mut self, term: &Term, ops: &mut Vec<Op>) {
        let last = match term {
            &Term::Constant(value) => Op::Constant(value),
            &Term::Load { of_world: false, column } => Op::Load(column),
            &Term::Load { of_world: true, column } => Op::LoadWorld(column),
            &Term::Flag(flag) => Op::Flag(flag),
            &Term::Test(test) => self.test(test, true),
            Term::Unary(operator, operand) => match (operator, &**operand) {
                (Unary::Not, &Term::Test(test)) => self.test(test, false),
                _ => {
                    self.emit(operand, ops);
                    Op::Unary(*operator)
                }
            },
            Term::Binary(operator, left, right) => {
                self.emit(left, ops);
                match **right {
                    Term::Constant(value) => Op::WithConstant(*operator, value),
                    Term::Load { of_world: false, column } => Op::WithColumn(*operator, column),
                    _ => {
                        ops.push(Op::Push);
                        self.emit(right, ops);
                        Op::Binary(*operator)
                    }
                }
            }
            Term::Has(set, member) => {
                self.emit(set, ops);
                ops.push(Op::Push);
                self.emit(member, ops);
                Op::Has
            }
            Term::And(parts) => return self.short_circuit(parts, false, ops),
            Term::Or(parts) => return self.short_circuit(parts, true, ops),
            Term::This(body) => Op::This(self.code(body)),
            Term::From(body) => Op::From(self.code(body)),
            Term::Named(kind, id, body) => {
                self.emit(id, ops);
                // Many provinces ask the same of one owner.
                let is_kept = self.is_traced && !body.is_personal() && body.cost() >= WORTH_KEEPING;
                let kept = is_kept.then(|| self.kept(body));
                Op::Named(
                    *kind,
                    self.gathered(|emitter, ops| match kept {
                        Some(kept) => ops.push(kept),
                        None => emitter.emit(body, ops),
                    }),
                )
            }
            Term::Aggregate(fold, kind, body) => {
                let next = self.memo_slots.len() as u32;
                let memo = term.is_shared().then(|| *self.memo_slots.entry(format!("{term:?}")).or_insert(next));
                Op::Aggregate { fold: *fold, kind: *kind, body: self.code(body), memo }
            }
            Term::Over(fold, set, body) => {
                self.emit(set, ops);
                Op::Over(*fold, self.code(body))
            }
            Term::Element(first, keys, key) => {
                self.emit(key, ops);
                Op::Element(*first, *keys)
            }
            &Term::Random(site) => Op::Random(site),
            &Term::Normal(site) => Op::Normal(site),
        };
        ops.push(last);
    }

    /// A range past the last that can be numbered is traced as a use of the whole value.
    fn test(&mut self, test: Test, wanted: bool) -> Op {
        let (range, _) = self.ranges.insert_full((test.low.to_bits(), test.high.to_bits()));
        Op::Test(test, wanted, range.try_into().unwrap_or(Read::WHOLE_VALUE))
    }

    fn short_circuit(&mut self, parts: &[Term], decisive: bool, ops: &mut Vec<Op>) {
        let (mut exits, mut parts): (Vec<usize>, Vec<&Term>) = (Vec::new(), parts.iter().collect());
        // The part that decides is all that has to be run, or watched, so the cheap ones get the first chance.
        if self.is_traced || parts.iter().any(|part| part.contains(&|term| matches!(term, Term::Over(..)))) {
            parts.sort_by_cached_key(|part| part.cost());
        }
        ops.extend(self.is_traced.then_some(Op::Open));
        for (index, part) in parts.into_iter().enumerate() {
            if index > 0 {
                exits.push(ops.len());
                ops.push(Op::SkipIf(decisive, 0));
            }
            self.emit(part, ops);
        }
        for exit in exits {
            ops[exit] = Op::SkipIf(decisive, (ops.len() - exit - 1) as u32);
        }
        ops.extend(self.is_traced.then_some(Op::Close(decisive)));
    }

    pub fn block<'s>(&mut self, statements: impl IntoIterator<Item = &'s Statement>, scope: Scope) -> Block {
        let start = self.steps.len() as u32;
        for statement in statements {
            self.statement(statement, scope);
        }
        Block { start, end: self.steps.len() as u32 }
    }

    fn statement(&mut self, statement: &Statement, scope: Scope) {
        let span = statement.span;
        let step = match &statement.kind {
            StatementKind::Assign(variable, value) => self.assignment(*variable, value, scope),
            StatementKind::AssignElement { family, key, value } => {
                let layout = &self.lowering.layout;
                let (first, count) = (layout.places[family.first.index()], layout.kind(family.keys).members.len());
                let columns = &mut self.lowering.layout.kinds[first.kind.index()].columns[first.column.index()..];
                columns[..count].iter_mut().for_each(|info| info.writer = info.writer.max(Writer::Effects));
                Step::AssignElement(*family, self.expr(key, scope), self.expr(value, scope))
            }
            StatementKind::SwapModifiers(kind, other) => Step::SwapModifiers(*kind, self.expr(other, scope)),
            StatementKind::Routine(body) => match self.routines.get(&body.as_ptr()) {
                Some(&block) => Step::Call(block),
                None => return self.routine(body),
            },
            StatementKind::While(condition, body) => {
                let (condition, head) = (self.expr(condition, scope), self.reserve(span));
                self.block(body, scope);
                self.steps[head] = Step::While(condition, self.steps_after(head));
                return;
            }
            StatementKind::Include { set, member, included } => {
                self.written(*set, Writer::Effects);
                Step::Include { set: *set, member: self.expr(member, scope), included: *included }
            }
            StatementKind::Clear(set) => {
                self.written(*set, Writer::Effects);
                Step::Clear(*set)
            }
            StatementKind::AddModifier(modifier, duration) => {
                let (flag, next) = (Flag::of(*modifier), self.timers.len() as u32);
                if duration.is_some() {
                    self.timers.entry(flag).or_insert(next);
                }
                Step::AddModifier(flag, duration.as_ref().map(|duration| self.wait(duration, scope)))
            }
            StatementKind::RemoveModifier(modifier) => Step::RemoveModifier(Flag::of(*modifier)),
            StatementKind::Fire(event, delay) => {
                Step::Fire(*event, delay.as_ref().map_or(Wait::Months(0.0), |delay| self.wait(delay, scope)))
            }
            StatementKind::TakeDecision(decision) => Step::TakeDecision(*decision),
            StatementKind::If(branches, otherwise) => return self.branches(branches, otherwise, scope, span),
            &StatementKind::Each { kind, ref among, ref condition, one_of, ref body } => {
                let condition = self.expr(condition, scope.elsewhere());
                let head = self.reserve(span);
                if let Some(set) = among {
                    let at = self.reserve(span);
                    self.steps[at] = Step::Among(self.expr(set, scope));
                }
                let Block { start, end } = self.block(body, scope.elsewhere());
                self.steps[head] = Step::Each { kind, among: among.is_some(), condition, one_of, length: end - start };
                return;
            }
            StatementKind::Within(target, body) => {
                let own_id = Box::new(Term::Load { of_world: false, column: Column::ID });
                let (kind, id) = match target {
                    Target::Named(kind, id) => (Some(*kind), self.expr(id, scope)),
                    Target::This => (None, self.code(&Term::This(own_id))),
                    Target::From => (None, self.code(&Term::From(own_id))),
                };
                let head = self.reserve(span);
                self.block(body, scope.elsewhere());
                self.steps[head] = Step::Within { kind, id, length: self.steps_after(head) };
                return;
            }
        };
        let at = self.reserve(span);
        self.steps[at] = step;
    }

    /// The first use of a routine holds its steps, which suppose nothing about the scope.
    fn routine(&mut self, body: &Arc<[Statement]>) {
        let block = self.block(body.iter(), Scope::FIRED.elsewhere());
        self.routines.insert(body.as_ptr(), block);
    }

    fn assignment(&mut self, variable: VariableId, value: &Expr, scope: Scope) -> Step {
        let current = self.written(variable, Writer::Effects);
        let value = self.lowering.term(value, scope);
        if let Term::Binary(operator @ (Binary::Add | Binary::Subtract), left, right) = &value
            && let (true, Some(amount)) = (**left == current, right.as_constant())
        {
            return Step::Nudge(variable, if *operator == Binary::Add { amount } else { -amount });
        }
        match self.lowering.model.world.variable(variable).of_type {
            Type::Set => Step::CopySet(variable, self.code(&value)),
            _ => Step::Assign(variable, self.code(&value)),
        }
    }

    /// Notes that something writes a variable, and returns the term that reads it.
    pub fn written(&mut self, variable: VariableId, writer: Writer) -> Term {
        let kind = self.lowering.model.world.variable(variable).kind;
        let column = self.lowering.layout.column(kind, Meaning::Variable(variable), writer);
        Term::Load { of_world: kind == KindId::WORLD, column }
    }

    fn wait(&mut self, duration: &Duration, scope: Scope) -> Wait {
        match self.lowering.term(&duration.amount, scope) {
            Term::Constant(amount) if amount >= 0.0 => Wait::Months(duration.unit.to_months(amount)),
            amount => Wait::Computed(self.code(&amount), duration.unit),
        }
    }

    fn branches(&mut self, branches: &[(Expr, Vec<Statement>)], otherwise: &[Statement], scope: Scope, span: Span) {
        let mut exits = Vec::new();
        for (index, (condition, body)) in branches.iter().enumerate() {
            let condition = self.expr(condition, scope);
            let head = self.reserve(span);
            self.block(body, scope);
            if index + 1 < branches.len() || !otherwise.is_empty() {
                exits.push(self.reserve(span));
            }
            self.steps[head] = Step::SkipUnless(condition, self.steps_after(head));
        }
        self.block(otherwise, scope);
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
