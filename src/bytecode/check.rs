//! The expression machine's simplest questions, which make up most of every condition.

use super::eval::{Evaluator, Frame};
use super::layout::Home;
use super::op::{Check, Code, Comparand, Instruction, Jump, Op};
use super::trace::{Read, Spot};
use crate::model::Symbol;

impl<const TRACED: bool> Evaluator<'_, TRACED> {
    #[inline(always)]
    pub(super) fn check(&mut self, check: &Check, frame: &Frame) -> bool {
        match *check {
            Check::Flag(flag) => {
                let answer = self.store.flags.get(frame.scope.entity, flag);
                if TRACED {
                    let spot = Spot::flag(&self.program.layout, frame.scope.entity, flag);
                    self.scratch.trace.reads.push(Read { spot, range: Read::SET, answer });
                }
                answer
            }
            Check::Within { of_world, column, low, high, range } => {
                let home = if of_world { Home::WORLD } else { frame.scope };
                let value = self.store.get(home, column);
                let answer = (low <= value) & (value <= high);
                self.note(home, column, range, answer);
                answer
            }
            Check::Is(column, other, wanted) => {
                (self.comparand(other, frame) == self.load(frame.scope, column)) == wanted
            }
            Check::Holds(column, member) => {
                let member = Symbol::from_value(self.comparand(member, frame));
                self.store.sets.holds(self.load(frame.scope, column), member)
            }
        }
    }

    #[inline(always)]
    fn comparand(&mut self, comparand: Comparand, frame: &Frame) -> f64 {
        match comparand {
            Comparand::Constant(value) => value,
            Comparand::This => frame.this.entity.value(),
            Comparand::World(column) => self.load(Home::WORLD, column),
            Comparand::Computed(code) => self.value(code, frame),
        }
    }
}

impl Evaluator<'_> {
    /// Drops the `homes` that fail one of the checks with which a condition begins. Each check is a short loop, in
    /// which the cache misses overlap. Returns the rest of the condition, if there is any.
    pub(super) fn screen(&mut self, homes: &mut Vec<Home>, mut condition: Code, frame: &Frame) -> Option<Code> {
        while !homes.is_empty() {
            let (mut check, wanted, then) = match self.program.instructions[condition.0 as usize] {
                Instruction { op: Op::Check(check), then: [Jump::NO | Jump::RETURN, then] } => (check, true, then),
                Instruction { op: Op::Check(check), then: [then, Jump::NO] } => (check, false, then),
                _ => break,
            };
            if let Check::Is(_, comparand, _) | Check::Holds(_, comparand) = &mut check {
                *comparand = Comparand::Constant(self.comparand(*comparand, frame));
            }
            homes.retain(|&scope| self.check(&check, &Frame { scope, ..*frame }) == wanted);
            match then {
                Jump::YES => return None,
                Jump::RETURN if wanted => return None,
                Jump::NO | Jump::RETURN => homes.clear(),
                Jump(ahead) => condition.0 += ahead,
            }
        }
        Some(condition)
    }
}
