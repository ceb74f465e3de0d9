//! Compiles monthly rules into instructions that run for all entities at once.
//!
//! An entity's rules see only its own writes, so running each statement for everyone before the next gives the same
//! result as running everything for one entity at a time.

use super::emit::Emitter;
use super::layout::{Column, Meaning, Writer};
use super::lower::Scope;
use super::op::{Code, Destination, Drift, Guard, LaneOp, Op, Slope};
use super::program::{RuleCode, Stage};
use super::sheet::Sheet;
use super::sheet_emit::{Gives, Subject};
use super::term::Term;
use crate::model::{Binary, Expr, KindId, Statement, StatementKind, Type, Unary, VariableId};
use crate::source::Span;

pub fn compile_rules(emitter: &mut Emitter, kind: KindId, statements: Vec<&Statement>) -> Option<RuleCode> {
    if statements.is_empty() {
        return None;
    }
    let mut lanes = LaneEmitter { emitter, kind, ops: Vec::new(), uniforms: Vec::new() };
    let running = lanes.running(&statements);
    let mut stages = Vec::new();
    let first_op = lanes.emitter.assembler.instructions.len();
    for statement in statements {
        if lanes.has_lane_form(statement) {
            let guard = running.map(|running| lanes.guard_by(running));
            lanes.statement(statement, guard, 2);
        } else {
            stages.extend(lanes.finish_stage());
            stages.push(Stage::Scalar(lanes.emitter.block([statement], Scope::UNPROMPTED)));
        }
    }
    stages.extend(lanes.finish_stage());
    let looks_abroad = |op: &Op| {
        matches!(
            op,
            Op::Named(..)
                | Op::Fetch(..)
                | Op::Aggregate(..)
                | Op::Count(..)
                | Op::Total(..)
                | Op::Rank(_)
                | Op::Remembered(..)
                | Op::Over(..)
        )
    };
    let needs_snapshot = stages.iter().any(|stage| matches!(stage, Stage::Scalar(_)))
        && lanes.emitter.assembler.instructions[first_op..].iter().any(|instruction| looks_abroad(&instruction.op));
    Some(RuleCode { kind, uniforms: lanes.uniforms, running, stages, needs_snapshot })
}

struct LaneEmitter<'e, 'm> {
    emitter: &'e mut Emitter<'m>,
    kind: KindId,
    ops: Vec<LaneOp>,
    uniforms: Vec<Code>,
}

impl LaneEmitter<'_, '_> {
    /// The column that says who existed as the month opened, unless everyone always does.
    fn running(&mut self, statements: &[&Statement]) -> Option<Column> {
        let world = &self.emitter.lowering.model.world;
        let variable = world.kind(self.kind).exists?;
        let column = self.emitter.lowering.layout.places[variable.index()].column;
        if statements.iter().any(|it| assigns(it, variable)) {
            let to = self.emitter.lowering.layout.column(self.kind, Meaning::Existed, Writer::Rules);
            self.ops.push(LaneOp::Note { to, from: column });
            return Some(to);
        }
        self.emitter.lowering.may_vanish(self.kind).then_some(column)
    }

    /// The first guard, which each stage fills once from the column that says who runs.
    fn guard_by(&mut self, running: Column) -> Guard {
        if self.ops.iter().all(|op| matches!(op, LaneOp::Note { .. })) {
            self.split(None, &Term::own(running), 0);
        }
        0
    }

    fn finish_stage(&mut self) -> Option<Stage> {
        (!self.ops.is_empty()).then(|| Stage::Lanes(std::mem::take(&mut self.ops)))
    }

    fn term(&mut self, expr: &Expr) -> Term {
        self.emitter.lowering.term(expr, Scope::UNPROMPTED)
    }

    fn has_lane_form(&mut self, statement: &Statement) -> bool {
        match &statement.kind {
            StatementKind::Assign(variable, value) => {
                self.emitter.lowering.model.world.variable(*variable).of_type != Type::Set
                    && Subject::Themselves.fits(&self.term(value))
            }
            StatementKind::If(branches, otherwise) => {
                let mut bodies = branches.iter().flat_map(|(_, body)| body).chain(otherwise);
                branches.iter().all(|(condition, _)| Subject::Themselves.fits(&self.term(condition)))
                    && bodies.all(|inner| self.has_lane_form(inner))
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
            _ => unreachable!("only assignments and `if` have a lane form"),
        }
    }

    fn split(&mut self, among: Option<Guard>, condition: &Term, to: Guard) {
        let condition = self.sheet(condition, Gives::Truths);
        self.ops.push(LaneOp::Split { among, condition, to });
    }

    fn assign(&mut self, variable: VariableId, value: &Expr, guard: Option<Guard>, span: Span) {
        let current = self.emitter.written(variable, Writer::Rules);
        let place = self.emitter.lowering.layout.places[variable.index()];
        let destination = Destination { column: place.column, min: place.min, max: place.max, guard, span };
        let value = self.term(value);
        let Some((slopes, constant)) = drift(&value, &current) else {
            let value = self.sheet(&value, Gives::Values);
            return self.ops.push(LaneOp::Assign(destination, value));
        };
        let reach = |slope: &Slope| (self.greatest(slope.column) + slope.offset.abs()) * slope.scale.abs();
        let greatest = self.greatest(place.column) + slopes.iter().flatten().map(reach).sum::<f64>() + constant.abs();
        let drift =
            Drift { to: destination, slopes, constant, is_carefree: guard.is_none() && (greatest * 2.0).is_finite() };
        match self.ops.last_mut() {
            Some(LaneOp::Drifts(drifts)) => drifts.push(drift),
            _ => self.ops.push(LaneOp::Drifts(vec![drift])),
        }
    }

    /// How far from zero a column's value can be.
    fn greatest(&self, column: Column) -> f64 {
        let layout = &self.emitter.lowering.layout;
        let Meaning::Variable(variable) = layout.info(self.kind, column).meaning else { return f64::INFINITY };
        layout.places[variable.index()].min.abs().max(layout.places[variable.index()].max.abs())
    }

    fn sheet(&mut self, term: &Term, gives: Gives) -> Sheet {
        self.emitter.assembler.sheet(term, Subject::Themselves, gives, &mut self.uniforms)
    }
}

fn assigns(statement: &Statement, variable: VariableId) -> bool {
    match &statement.kind {
        StatementKind::Assign(assigned, _) => *assigned == variable,
        StatementKind::If(branches, otherwise) => {
            branches.iter().flat_map(|(_, body)| body).chain(otherwise).any(|inner| assigns(inner, variable))
        }
        _ => false,
    }
}

type Slopes = [Option<Slope>; 2];

/// Recognises `current ± change`. Only signs are moved, so the result is the same to the last bit.
fn drift(value: &Term, current: &Term) -> Option<(Slopes, f64)> {
    let (left, change, sign) = sum(value)?;
    if left != current {
        return None;
    }
    let (slopes, constant) = match (change, sum(change)) {
        (&Term::Constant(constant), _) => ([None; 2], constant),
        (_, Some((rest, &Term::Constant(constant), inner))) => (two_slopes(rest)?, inner * constant),
        (_, Some((&Term::Constant(constant), rest, inner))) => (scaled(two_slopes(rest)?, inner), constant),
        _ => (two_slopes(change)?, 0.0),
    };
    Some((scaled(slopes, sign), sign * constant))
}

/// The two sides of an addition or subtraction, and the sign of the second.
fn sum(term: &Term) -> Option<(&Term, &Term, f64)> {
    match term {
        Term::Binary(Binary::Add, left, right) => Some((left, right, 1.0)),
        Term::Binary(Binary::Subtract, left, right) => Some((left, right, -1.0)),
        _ => None,
    }
}

fn scaled<const N: usize>(slopes: [Option<Slope>; N], sign: f64) -> [Option<Slope>; N] {
    slopes.map(|slope| slope.map(|slope| Slope { scale: slope.scale * sign, ..slope }))
}

fn two_slopes(term: &Term) -> Option<Slopes> {
    slope(term).map(|only| [Some(only), None]).or_else(|| {
        let (left, right, sign) = sum(term)?;
        Some([Some(slope(left)?), scaled([Some(slope(right)?)], sign)[0]])
    })
}

fn slope(term: &Term) -> Option<Slope> {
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
    match *read {
        Term::Load { of_world: false, column } => Some(Slope { column, offset, scale: scale * sign }),
        _ => None,
    }
}
