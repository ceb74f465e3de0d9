//! Compiles simultaneous rules into instructions that run for all entities at once.
//!
//! An entity's rules see only its own writes, so running each statement for everyone before the next gives the same
//! result as running everything for one entity at a time.

use super::{Emitter, LaneRole, ResultKind, ScopeInfo, Term};
use crate::engine::program::{
    Addend, AffineUpdate, Code, Column, Destination, Guard, Kernel, Meaning, Op, RuleCode, RuleOp, RuleStage, WrittenBy,
};
use crate::model::{Binary, Expr, KindId, Period, Statement, StatementKind, Type, Unary, Variable, VariableId};
use crate::source::Span;

pub fn compile_rules(emitter: &mut Emitter, kind: KindId, period: Period, bodies: &[&[Statement]]) -> Option<RuleCode> {
    if bodies.iter().all(|body| body.is_empty()) {
        return None;
    }
    let mut rules = RuleEmitter { emitter, kind, ops: Vec::new(), uniforms: Vec::new() };
    let running = rules.running(bodies);
    let mut stages = Vec::new();
    let first_op = rules.emitter.assembler.instructions.len();
    for mut rest in bodies.iter().copied() {
        while let Some(statement) = rest.first() {
            // A local holds one entity's value, so all that can read it has to run before the next entity's turn.
            let length = if rules.is_a_let(statement) { rest.len() } else { 1 };
            if rules.has_vector_form(statement) {
                let guard = running.map(|running| rules.guard_by(running));
                rules.statement(statement, guard, 2);
            } else {
                stages.extend(rules.finish_stage());
                stages.push(RuleStage::Scalar(rules.emitter.statements(&rest[..length], ScopeInfo::SIMULTANEOUS)));
            }
            rest = &rest[length..];
        }
    }
    stages.extend(rules.finish_stage());
    let reads_others = |op: &Op| {
        matches!(
            op,
            Op::Named(..)
                | Op::LoadNamed(..)
                | Op::Aggregate(..)
                | Op::Count(..)
                | Op::Total(..)
                | Op::Rank(_)
                | Op::Uniform(..)
                | Op::Over(..)
        )
    };
    let needs_snapshot = stages.iter().any(|stage| matches!(stage, RuleStage::Scalar(_)))
        && rules.emitter.assembler.instructions[first_op..].iter().any(|instruction| reads_others(&instruction.op));
    Some(RuleCode { kind, period, uniforms: rules.uniforms, running, stages, needs_snapshot })
}

struct RuleEmitter<'e, 'm> {
    emitter: &'e mut Emitter<'m>,
    kind: KindId,
    ops: Vec<RuleOp>,
    uniforms: Vec<Code>,
}

impl RuleEmitter<'_, '_> {
    /// The column that says who existed as the month opened, unless everyone always does.
    fn running(&mut self, bodies: &[&[Statement]]) -> Option<Column> {
        let world = &self.emitter.lowering.model.world;
        let variable = world.kind(self.kind).exists?;
        let column = self.emitter.lowering.layout.variables[variable.index()].column;
        if bodies.iter().any(|body| assigns(body, variable)) {
            let to = self.emitter.lowering.layout.column(self.kind, Meaning::Existed, WrittenBy::Rules);
            self.ops.push(RuleOp::Copy { to, from: column });
            return Some(to);
        }
        self.emitter.lowering.existences[self.kind.index()]
    }

    /// The first guard, which each stage fills once from the column that says who runs.
    fn guard_by(&mut self, running: Column) -> Guard {
        if self.ops.iter().all(|op| matches!(op, RuleOp::Copy { .. })) {
            self.split(None, &Term::Load { kind: self.kind, column: running }, 0);
        }
        0
    }

    fn finish_stage(&mut self) -> Option<RuleStage> {
        (!self.ops.is_empty()).then(|| RuleStage::Vector(std::mem::take(&mut self.ops)))
    }

    fn term(&mut self, expr: &Expr) -> Term {
        self.emitter.lowering.term(expr, ScopeInfo::SIMULTANEOUS)
    }

    fn is_a_let(&self, statement: &Statement) -> bool {
        matches!(statement.kind, StatementKind::Assign(it, _) if self.emitter.lowering.model.world.variable(it).is_local)
    }

    fn has_vector_form(&mut self, statement: &Statement) -> bool {
        match &statement.kind {
            StatementKind::Assign(variable, value) => {
                let Variable { of_type, is_local, refers_to, .. } =
                    *self.emitter.lowering.model.world.variable(*variable);
                of_type != Type::Set && !is_local && refers_to.is_none() && LaneRole::This.fits(&self.term(value))
            }
            StatementKind::If(branches, otherwise) => {
                let mut bodies = branches.iter().flat_map(|(_, body)| body).chain(otherwise);
                branches.iter().all(|(condition, _)| LaneRole::This.fits(&self.term(condition)))
                    && bodies.all(|inner| self.has_vector_form(inner))
            }
            _ => false,
        }
    }

    /// No guard from `free` on is in use.
    fn statement(&mut self, statement: &Statement, guard: Option<Guard>, free: Guard) {
        match &statement.kind {
            StatementKind::Assign(variable, value) => self.assign(*variable, value, guard, statement.span),
            StatementKind::If(branches, otherwise) => {
                let mut undecided = guard;
                for (condition, body) in branches {
                    let condition = self.term(condition);
                    self.split(undecided.replace(free + 1), &condition, free);
                    body.iter().for_each(|inner| self.statement(inner, Some(free), free + 2));
                }
                otherwise.iter().for_each(|inner| self.statement(inner, undecided, free + 2));
            }
            _ => unreachable!("only assignments and `if` have a vector form"),
        }
    }

    fn split(&mut self, among: Option<Guard>, condition: &Term, to: Guard) {
        let condition = self.kernel(condition, ResultKind::Truths);
        self.ops.push(RuleOp::Split { among, condition, to });
    }

    fn assign(&mut self, variable: VariableId, value: &Expr, guard: Option<Guard>, span: Span) {
        self.emitter.lowering.note_writer(variable, WrittenBy::Rules);
        let current = self.emitter.lowering.variable(variable);
        let info = self.emitter.lowering.layout.variables[variable.index()];
        let destination = Destination { column: info.column, min: info.min, max: info.max, guard, span };
        let value = self.term(value);
        let Some((addends, constant)) = affine(&value, &current) else {
            let value = self.kernel(&value, ResultKind::Values);
            return self.ops.push(RuleOp::Assign(destination, value));
        };
        let reach = |addend: &Addend| (self.greatest(addend.column) + addend.offset.abs()) * addend.scale.abs();
        let greatest = self.greatest(info.column) + addends.iter().flatten().map(reach).sum::<f64>() + constant.abs();
        let affine = AffineUpdate {
            to: destination,
            addends,
            constant,
            is_unchecked: guard.is_none() && (greatest * 2.0).is_finite(),
        };
        match self.ops.last_mut() {
            Some(RuleOp::Affine(updates)) => updates.push(affine),
            _ => self.ops.push(RuleOp::Affine(vec![affine])),
        }
    }

    /// The greatest magnitude that a column's value can have.
    fn greatest(&self, column: Column) -> f64 {
        let layout = &self.emitter.lowering.layout;
        let Meaning::Variable(variable) = layout.info(self.kind, column).meaning else { return f64::INFINITY };
        layout.variables[variable.index()].min.abs().max(layout.variables[variable.index()].max.abs())
    }

    fn kernel(&mut self, term: &Term, result_kind: ResultKind) -> Kernel {
        self.emitter.assembler.kernel(term, LaneRole::This, result_kind, &mut self.uniforms)
    }
}

fn assigns(statements: &[Statement], variable: VariableId) -> bool {
    let mut found = false;
    Statement::walk(statements, &mut |inner| {
        found |= matches!(inner.kind, StatementKind::Assign(assigned, _) if assigned == variable);
    });
    found
}

type Addends = [Option<Addend>; 2];

/// Recognises `current ± change`. Only signs are moved, so the result is the same to the last bit.
fn affine(value: &Term, current: &Term) -> Option<(Addends, f64)> {
    let (left, change, sign) = sum(value)?;
    if left != current {
        return None;
    }
    let (addends, constant) = match (change, sum(change)) {
        (&Term::Constant(constant), _) => ([None; 2], constant),
        (_, Some((rest, &Term::Constant(constant), inner))) => (two_addends(rest)?, inner * constant),
        (_, Some((&Term::Constant(constant), rest, inner))) => (scaled(two_addends(rest)?, inner), constant),
        _ => (two_addends(change)?, 0.0),
    };
    Some((scaled(addends, sign), sign * constant))
}

/// The two sides of an addition or subtraction, and the sign of the second.
fn sum(term: &Term) -> Option<(&Term, &Term, f64)> {
    match term {
        Term::Binary(Binary::Add, left, right) => Some((left, right, 1.0)),
        Term::Binary(Binary::Subtract, left, right) => Some((left, right, -1.0)),
        _ => None,
    }
}

fn scaled<const N: usize>(addends: [Option<Addend>; N], sign: f64) -> [Option<Addend>; N] {
    addends.map(|addend| addend.map(|addend| Addend { scale: addend.scale * sign, ..addend }))
}

fn two_addends(term: &Term) -> Option<Addends> {
    addend(term).map(|only| [Some(only), None]).or_else(|| {
        let (left, right, sign) = sum(term)?;
        Some([Some(addend(left)?), scaled([Some(addend(right)?)], sign)[0]])
    })
}

fn addend(term: &Term) -> Option<Addend> {
    let (shifted, scale) = match term {
        Term::Binary(Binary::Multiply, a, b) => match (a.as_constant(), b.as_constant()) {
            (_, Some(scale)) => (&**a, scale),
            (Some(scale), _) => (&**b, scale),
            _ => return None,
        },
        Term::Unary(Unary::Negate, inner) => (&**inner, -1.0),
        _ => (term, 1.0),
    };
    let (read, offset, sign) = match sum(shifted) {
        Some((read, &Term::Constant(offset), sign)) => (read, sign * offset, 1.0),
        Some((&Term::Constant(offset), read, sign)) => (read, sign * offset, sign),
        _ => (shifted, 0.0, 1.0),
    };
    Some(Addend { column: read.as_own_column()?, offset, scale: scale * sign })
}
