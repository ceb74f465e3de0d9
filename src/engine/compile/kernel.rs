//! Code generation for kernels: from a term to vector instructions.

use super::{Assembler, Term};
use crate::engine::program::{Code, Kernel, KernelOp, Operand, Scan};
use crate::model::Binary;

/// Each instruction needs a register of a whole tile.
const MAX_OPS: usize = 4096;

/// Whom the lanes of a kernel stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LaneRole {
    /// Each lane is the entity that has the event or runs the rule.
    This,
    /// Each lane is an entity that an aggregate visits, and `this` is the same for all.
    Visited,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ResultKind {
    Values,
    Truths,
}

impl LaneRole {
    fn is_uniform(self, term: &Term) -> bool {
        match self {
            Self::This => term.is_uniform(),
            Self::Visited => !term.reads_scope() && !term.draws(),
        }
    }

    pub fn fits(self, term: &Term) -> bool {
        self.ops(term).is_some_and(|ops| ops <= MAX_OPS)
    }

    fn ops(self, term: &Term) -> Option<usize> {
        match term {
            Term::Random(_) | Term::Normal(_) => (self == Self::This).then_some(1),
            Term::Has(..) | Term::This(_) | Term::From(_) | Term::Named(..) => self.is_uniform(term).then_some(0),
            Term::Aggregate(..) | Term::Over(..) | Term::Element(..) => self.is_uniform(term).then_some(0),
            Term::Local(_)
            | Term::LocalSet(_)
            | Term::Let(..)
            | Term::Length(_)
            | Term::Item(..)
            | Term::Repeat(..) => self.is_uniform(term).then_some(0),
            _ => term.parts().try_fold(1, |ops, part| Some(ops + self.ops(part)?)),
        }
    }
}

impl Assembler {
    /// The term must [fit](LaneRole::fits). The code of its uniform parts is added to `uniforms`.
    pub fn kernel(&mut self, term: &Term, role: LaneRole, result_kind: ResultKind, uniforms: &mut Vec<Code>) -> Kernel {
        let mut emitter = KernelEmitter { assembler: self, role, uniforms, ops: Vec::new() };
        if result_kind == ResultKind::Truths {
            emitter.truths(term);
        } else if let result @ (Operand::Column(_) | Operand::Constant(_) | Operand::Uniform(_)) = emitter.operand(term)
        {
            emitter.add(KernelOp::Copy(result));
        }
        Kernel(emitter.ops)
    }

    /// The index of a new scan, if the term fits one.
    pub fn scan(&mut self, term: &Term, role: LaneRole, result_kind: ResultKind) -> Option<u32> {
        role.fits(term).then(|| {
            let mut uniforms = Vec::new();
            let kernel = self.kernel(term, role, result_kind, &mut uniforms);
            self.scans.push(Scan { kernel, uniforms });
            self.scans.len() as u32 - 1
        })
    }
}

struct KernelEmitter<'w> {
    assembler: &'w mut Assembler,
    role: LaneRole,
    uniforms: &'w mut Vec<Code>,
    ops: Vec<KernelOp>,
}

impl KernelEmitter<'_> {
    fn operand(&mut self, term: &Term) -> Operand {
        let op = match term {
            &Term::Constant(value) => return Operand::Constant(value),
            _ if let Some(column) = term.as_own_column() => return Operand::Column(column),
            _ if self.role.is_uniform(term) => {
                self.uniforms.push(self.assembler.code(term));
                return Operand::Uniform(self.uniforms.len() as u32 - 1);
            }
            _ if term.is_condition() => KernelOp::Number(self.truths(term)),
            &Term::Random(site) => KernelOp::Random(site),
            &Term::Normal(site) => KernelOp::Normal(site),
            Term::Unary(operator, inner) => KernelOp::Unary(*operator, self.operand(inner)),
            Term::Binary(operator, a, b) => KernelOp::Binary(*operator, self.operand(a), self.operand(b)),
            Term::If(parts) => {
                KernelOp::Select(self.truths(&parts[0]), self.operand(&parts[1]), self.operand(&parts[2]))
            }
            _ => unreachable!("no other term fits a kernel"),
        };
        Operand::Register(self.add(op))
    }

    /// Returns the register that says where a term is not zero.
    fn truths(&mut self, term: &Term) -> u32 {
        let op = match term {
            _ if !term.is_condition() || term.as_constant().is_some() || self.role.is_uniform(term) => {
                KernelOp::Binary(Binary::NotEqual, self.operand(term), Operand::Constant(0.0))
            }
            &Term::Flag(flag) => KernelOp::Flag(flag),
            Term::RangeTest(test) => {
                let (operator, limit) = test.comparison();
                KernelOp::Binary(operator, Operand::Column(test.column), Operand::Constant(limit))
            }
            // No column that is tested holds a NaN, so the opposite comparison says the same.
            Term::Unary(_, inner) if let Term::RangeTest(test) = **inner => {
                let (operator, limit) = test.comparison();
                let opposite = match operator {
                    Binary::Equal => Binary::NotEqual,
                    Binary::GreaterOrEqual => Binary::Less,
                    _ => Binary::Greater,
                };
                KernelOp::Binary(opposite, Operand::Column(test.column), Operand::Constant(limit))
            }
            Term::Unary(_, inner) => KernelOp::Not(self.truths(inner)),
            Term::Binary(operator, a, b) => KernelOp::Binary(*operator, self.operand(a), self.operand(b)),
            Term::And(parts) => return self.join(parts, KernelOp::And),
            Term::Or(parts) => return self.join(parts, KernelOp::Or),
            _ => unreachable!("no other condition fits a kernel"),
        };
        self.add(op)
    }

    /// There are two parts or more.
    fn join(&mut self, parts: &[Term], op: fn(u32, u32) -> KernelOp) -> u32 {
        let first = self.truths(&parts[0]);
        parts[1..].iter().fold(first, |left, right| {
            let right = self.truths(right);
            self.add(op(left, right))
        })
    }

    fn add(&mut self, op: KernelOp) -> u32 {
        self.ops.push(op);
        self.ops.len() as u32 - 1
    }
}
