//! When each campaign of a convoy next has something scheduled, so that the others need not be looked at.

use fearless_simd::{Simd, prelude::*, u32x16};

use super::seating::{Campaigns, MOST_ABREAST};

/// By campaign: a month.
pub struct Alarms([u32; MOST_ABREAST]);

impl Alarms {
    /// Those of so many campaigns ring in the first month, and the others never.
    pub fn new(campaigns: usize) -> Self {
        Self(std::array::from_fn(|place| if place < campaigns { 0 } else { u32::MAX }))
    }

    #[inline(always)]
    pub fn set(&mut self, place: usize, month: u32) {
        self.0[place] = month;
    }

    #[inline(always)]
    pub fn ringing<S: Simd>(&self, simd: S, now: u32) -> Campaigns {
        self.0.as_chunks().0.iter().rfold(0, |ringing, months| {
            ringing << 16 | u32x16::load_array_ref(simd, months).simd_le(now).to_bitmask() as Campaigns
        })
    }
}
