//! A quick way to tell that a write cannot have changed a condition.

use std::ops::BitOrAssign;

use super::{Column, Flag};

/// A Bloom filter over one entity's columns and flags.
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
}

impl BitOrAssign for Footprint {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
