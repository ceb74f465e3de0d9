//! What an evaluation read, so that it need not be repeated until one of those things changes.

use super::layout::{Column, Flag, Home, LANES};
use super::program::Program;
use crate::model::Symbol;

/// One column or flag of one entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spot(u64);

impl Spot {
    #[inline(always)]
    pub fn column(home: Home, column: Column) -> Self {
        Self(((home.row() + column.index()) * LANES + home.lane()) as u64)
    }

    #[inline(always)]
    pub fn flag(entity: Symbol, flag: Flag) -> Self {
        Self((u64::from(flag.0) + 1) << 32 | u64::from(entity.0))
    }
}

/// The question whether a spot's value lies in a range, and the answer that it got.
#[derive(Clone, Copy, Debug)]
pub struct Read {
    pub spot: Spot,
    /// Its place in [`Program::ranges`].
    pub range: u32,
    pub answer: bool,
}

impl Read {
    /// A range that holds nothing. With the answer `true`, it stands for a use of the value itself.
    pub const WHOLE_VALUE: u32 = 0;
    /// The range of a flag that is set.
    pub const SET: u32 = 1;
    pub const FIXED_RANGES: [(f64, f64); 2] = [(1.0, 0.0), (1.0, 1.0)];

    /// Whether a newly written value gives the same answer.
    #[inline(always)]
    pub fn still_stands(&self, program: &Program, value: f64) -> bool {
        let (low, high) = program.ranges[self.range as usize];
        (low <= value && value <= high) == self.answer
    }
}
