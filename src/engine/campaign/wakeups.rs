//! When each campaign of a convoy next needs attention.

use fearless_simd::{Simd, prelude::*, u32x16};

use crate::engine::schedule::{CampaignSet, MAX_LOCKSTEP};

/// By campaign: a month or a day. Until then, the loop skips the campaign.
pub struct NextWakeups([u32; MAX_LOCKSTEP]);

impl NextWakeups {
    /// The first `campaigns` wake at once, and the others never.
    pub fn new(campaigns: usize) -> Self {
        Self(std::array::from_fn(|campaign| if campaign < campaigns { 0 } else { u32::MAX }))
    }

    #[inline(always)]
    pub fn set(&mut self, campaign: usize, time: u32) {
        self.0[campaign] = time;
    }

    #[inline(always)]
    pub fn first(&self) -> u32 {
        self.0.iter().fold(u32::MAX, |first, &time| first.min(time))
    }

    #[inline(always)]
    pub fn due<S: Simd>(&self, simd: S, now: u32) -> CampaignSet {
        self.0.as_chunks().0.iter().rfold(0, |due, times| {
            due << 16 | u32x16::load_array_ref(simd, times).simd_le(now).to_bitmask() as CampaignSet
        })
    }
}

/// The first so many campaigns.
#[inline(always)]
pub fn all_campaigns(count: usize) -> CampaignSet {
    ((1u64 << count) - 1) as CampaignSet
}
