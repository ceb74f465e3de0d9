//! Lets a loop over entities pass by those who fail the first test of its condition, without starting the machine.

use super::layout::{Column, Flag, Home};
use super::op::{Code, Instruction, Jump, Op};
use super::program::Program;
use super::store::{Store, includes};
use crate::model::Symbol;

/// With the truth that an entity must have to pass.
#[derive(Clone, Copy)]
pub enum Screen {
    Open,
    Flag(Flag, bool),
    Test(Column, (f64, f64), bool),
    Holds(Column, Symbol, bool),
}

impl Screen {
    #[inline(always)]
    pub fn of(program: &Program, condition: Code) -> Self {
        let Instruction { op, then } = program.instructions[condition.0 as usize];
        let wanted = match then {
            [Jump::NO | Jump::RETURN, _] => true,
            [_, Jump::NO] => false,
            _ => return Self::Open,
        };
        match op {
            Op::Holds(column, member) => Self::Holds(column, member, wanted),
            Op::Flag(flag) => Self::Flag(flag, wanted),
            Op::Test { of_world: false, column, range } => Self::Test(column, program.ranges[range as usize], wanted),
            _ => Self::Open,
        }
    }

    #[inline(always)]
    pub fn passes(self, store: &Store, home: Home) -> bool {
        match self {
            Self::Open => true,
            Self::Holds(column, member, wanted) => includes(store.members(store.get(home, column)), member) == wanted,
            Self::Flag(flag, wanted) => store.flags.get(home.entity, flag) == wanted,
            Self::Test(column, (low, high), wanted) => (low..=high).contains(&store.get(home, column)) == wanted,
        }
    }
}
