//! Turns a term into a sheet.

use super::assemble::Assembler;
use super::op::Code;
use super::sheet::{Line, Operand, Sheet, Survey};
use super::term::{Term, Test};
use crate::model::Binary;

/// Each line takes a page of memory.
const MOST_LINES: usize = 4096;

/// Whom the lanes of a sheet stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// Each is an entity on its own, which has the event or runs the rule.
    Themselves,
    /// They are the rounds of an aggregate, for one entity that has the event.
    Rounds,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gives {
    Values,
    Truths,
}

impl Subject {
    fn is_uniform(self, term: &Term) -> bool {
        match self {
            Self::Themselves => term.is_shared(),
            Self::Rounds => !term.reads_scope() && !term.draws(),
        }
    }

    pub fn fits(self, term: &Term) -> bool {
        self.lines(term).is_some_and(|lines| lines <= MOST_LINES)
    }

    fn lines(self, term: &Term) -> Option<usize> {
        match term {
            Term::Random(_) | Term::Normal(_) => (self == Self::Themselves).then_some(1),
            Term::Has(..) | Term::This(_) | Term::From(_) | Term::Named(..) => self.is_uniform(term).then_some(0),
            Term::Aggregate(..) | Term::Over(..) | Term::Element(..) => self.is_uniform(term).then_some(0),
            _ => term.parts().try_fold(1, |lines, part| Some(lines + self.lines(part)?)),
        }
    }
}

impl Assembler {
    /// The term must [fit](Subject::fits). The code of its uniform parts is added to `uniforms`.
    pub fn sheet(&mut self, term: &Term, subject: Subject, gives: Gives, uniforms: &mut Vec<Code>) -> Sheet {
        let mut writer = Writer { assembler: self, subject, uniforms, lines: Vec::new() };
        if gives == Gives::Truths {
            writer.truths(term);
        } else if let result @ (Operand::Column(_) | Operand::Constant(_) | Operand::Uniform(_)) = writer.operand(term)
        {
            writer.add(Line::Copy(result));
        }
        Sheet(writer.lines)
    }

    /// The place of a new survey, if the term fits one.
    pub fn survey(&mut self, term: &Term, subject: Subject, gives: Gives) -> Option<u32> {
        subject.fits(term).then(|| {
            let mut uniforms = Vec::new();
            let sheet = self.sheet(term, subject, gives, &mut uniforms);
            self.surveys.push(Survey { sheet, uniforms });
            self.surveys.len() as u32 - 1
        })
    }
}

struct Writer<'w> {
    assembler: &'w mut Assembler,
    subject: Subject,
    uniforms: &'w mut Vec<Code>,
    lines: Vec<Line>,
}

impl Writer<'_> {
    fn operand(&mut self, term: &Term) -> Operand {
        let line = match term {
            &Term::Constant(value) => return Operand::Constant(value),
            &Term::Load { of_world: false, column } => return Operand::Column(column),
            _ if self.subject.is_uniform(term) => {
                self.uniforms.push(self.assembler.code(term));
                return Operand::Uniform(self.uniforms.len() as u32 - 1);
            }
            _ if term.is_condition() => Line::Number(self.truths(term)),
            &Term::Random(site) => Line::Random(site),
            &Term::Normal(site) => Line::Normal(site),
            Term::Unary(operator, inner) => Line::Unary(*operator, self.operand(inner)),
            Term::Binary(operator, a, b) => Line::Binary(*operator, self.operand(a), self.operand(b)),
            _ => unreachable!("no other term fits a sheet"),
        };
        Operand::Line(self.add(line))
    }

    /// Returns the line that says where a term is not zero.
    fn truths(&mut self, term: &Term) -> u32 {
        let line = match term {
            _ if !term.is_condition() || term.as_constant().is_some() || self.subject.is_uniform(term) => {
                Line::Binary(Binary::NotEqual, self.operand(term), Operand::Constant(0.0))
            }
            &Term::Flag(flag) => Line::Flag(flag),
            Term::Test(test) => {
                let (operator, limit) = test.comparison();
                Line::Binary(operator, Operand::Column(test.column), Operand::Constant(limit))
            }
            // No column that is tested holds a NaN, so the opposite comparison says the same.
            Term::Unary(_, inner) if let Term::Test(test @ Test { of_world: false, .. }) = **inner => {
                let (operator, limit) = test.comparison();
                let opposite = match operator {
                    Binary::Equal => Binary::NotEqual,
                    Binary::GreaterOrEqual => Binary::Less,
                    _ => Binary::Greater,
                };
                Line::Binary(opposite, Operand::Column(test.column), Operand::Constant(limit))
            }
            Term::Unary(_, inner) => Line::Not(self.truths(inner)),
            Term::Binary(operator, a, b) => Line::Binary(*operator, self.operand(a), self.operand(b)),
            Term::And(parts) => return self.join(parts, Line::And),
            Term::Or(parts) => return self.join(parts, Line::Or),
            _ => unreachable!("no other condition fits a sheet"),
        };
        self.add(line)
    }

    /// There are two parts or more.
    fn join(&mut self, parts: &[Term], line: fn(u32, u32) -> Line) -> u32 {
        let first = self.truths(&parts[0]);
        parts[1..].iter().fold(first, |left, right| {
            let right = self.truths(right);
            self.add(line(left, right))
        })
    }

    fn add(&mut self, line: Line) -> u32 {
        self.lines.push(line);
        self.lines.len() as u32 - 1
    }
}
