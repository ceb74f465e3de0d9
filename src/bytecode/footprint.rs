//! A quick way to tell that a write cannot have changed a condition.

use std::ops::BitOrAssign;

use super::layout::{Column, Flag};
use super::term::Term;

/// Some of one entity's columns and flags, or more than those: several share each bit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint(u32);

/// The bits for columns. The others are for flags.
const HALF: u32 = u32::BITS / 2;

impl Footprint {
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn of_column(column: Column) -> Self {
        Self(1 << (column.0 % HALF))
    }

    #[inline(always)]
    pub fn of_flag(flag: Flag) -> Self {
        Self(1 << (HALF + flag.0 % HALF))
    }

    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Adds what a term reads: of an entity, and of the world.
    pub(super) fn add_reads(term: &Term, reads: &mut [Self; 2]) {
        if let Some((of_world, column)) = term.reads() {
            reads[usize::from(of_world)] |= Self::of_column(column);
        } else if let &Term::Flag(flag) = term {
            reads[0] |= Self::of_flag(flag);
        }
        term.parts().for_each(|part| Self::add_reads(part, reads));
    }
}

impl BitOrAssign for Footprint {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
