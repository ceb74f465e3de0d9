//! The arithmetic of one clock, in integers, so that skipping months is exact.
//!
//! A clock holds a budget drawn from Exp(1). Each eligible month spends that month's hazard, and the event comes up in
//! the month whose hazard is more than what is left.

use std::hint::select_unpredictable;

use crate::engine::util::RngKey;
use crate::model::TICKS_PER_MONTH;

/// The fixed-point value of 1.
const ONE: f64 = (1u64 << 40) as f64;
/// The least hazard that can be spent.
pub const HAZARD_UNIT: f64 = 1.0 / ONE;
/// The hazard of a mean time of zero, and of anything too short to tell from it.
pub const INSTANT: u64 = 1 << 62;

/// The hazard of a month, given the law's rate and a mean time that is not negative.
#[inline(always)]
pub fn hazard(rate: f64, months: f64) -> u64 {
    let hazard = rate * ONE / months.abs();
    (if hazard < INSTANT as f64 { hazard } else { INSTANT as f64 }) as i64 as u64
}

/// Adding this to a whole number below it leaves that number in the lowest bits, with no conversion to wait for.
const SHIFT: f64 = (1u64 << 52) as f64;

#[inline(always)]
pub fn budget(rng: RngKey) -> u64 {
    ((rng.exponential() * ONE).floor() + SHIFT).to_bits() - SHIFT.to_bits()
}

/// The month in which a budget that is `left` as month `now` opens runs out, or else `never`.
#[inline(always)]
pub fn due(left: u64, hazard: u64, now: u32, never: u32) -> u32 {
    // A budget is so far under 2^53 that the quotient never rounds up to a whole one. With no hazard, it is not less.
    let (wait, longest) = (left as i64 as f64 / hazard as i64 as f64, f64::from(never - now));
    (if wait < longest { wait } else { longest }.floor() + (SHIFT + f64::from(now))).to_bits() as u32
}

/// How far through the month the budget runs out.
#[inline(always)]
pub fn moment(left: u64, hazard: u64) -> f64 {
    select_unpredictable(hazard == INSTANT, 0, left) as i64 as f64 / hazard as i64 as f64
}

#[inline(always)]
pub fn tick(moment: f64) -> u32 {
    ((moment * f64::from(TICKS_PER_MONTH)) as u32).min(TICKS_PER_MONTH - 1)
}

/// A budget is under 2^46, and the count of a pair's draws fits in the bits that this leaves.
const DRAW_BITS: u32 = 18;
const DRAWS: u64 = (1 << DRAW_BITS) - 1;

/// The clock of one event for one entity. Nothing needs doing to it while its hazard stays the same.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(16))]
pub struct ClockState {
    /// High bits: the budget, as if the present hazard had been spent since the first month; it wraps. Low bits: twice
    /// the number of times that it has come up, plus one while it has a budget.
    packed: u64,
    hazard: u64,
}

/// What a hazard has taken from `packed` by the time month `now` opens.
#[inline(always)]
fn spent(hazard: u64, now: u32) -> u64 {
    hazard.wrapping_mul(u64::from(now) << DRAW_BITS)
}

impl ClockState {
    /// One that is not running, with what is `left` of its budget if it has one.
    pub fn stopped(times_up: u32, left: Option<u64>) -> Self {
        Self { packed: left.map_or(0, |left| left << DRAW_BITS | 1) + 2 * u64::from(times_up), hazard: 0 }
    }

    #[inline(always)]
    pub fn has_budget(&self) -> bool {
        self.packed % 2 == 1
    }

    #[inline(always)]
    pub fn times_up(&self) -> u32 {
        (self.packed & DRAWS) as u32 / 2
    }

    #[inline(always)]
    pub fn hazard(&self) -> u64 {
        self.hazard
    }

    /// The budget that is left as month `now` opens; zero if none has been drawn.
    #[inline(always)]
    pub fn left(&self, now: u32) -> u64 {
        self.packed.wrapping_sub(spent(self.hazard, now)) >> DRAW_BITS
    }

    /// Spends at a new rate from month `now` on, and returns what is left.
    #[inline(always)]
    pub fn change_hazard(&mut self, hazard: u64, now: u32) -> u64 {
        let left = self.packed.wrapping_sub(spent(self.hazard, now));
        *self = Self { packed: left.wrapping_add(spent(hazard, now)), hazard };
        left >> DRAW_BITS
    }

    /// It must have no budget.
    #[inline(always)]
    pub fn grant(&mut self, budget: u64) {
        self.packed = self.packed.wrapping_add(budget << DRAW_BITS | 1);
    }

    /// Whether it is due in month `now`. If so it stops, so that it is claimed only once, and the caller must call
    /// `come_up`.
    #[inline(always)]
    pub fn claim(&mut self, now: u32) -> bool {
        let is_due = self.left(now) < self.hazard;
        self.hazard &= u64::from(is_due).wrapping_sub(1);
        is_due
    }

    /// Leaves it with no budget. Only a daily clock that runs for centuries can make the count wrap.
    #[inline(always)]
    pub fn come_up(&mut self) {
        self.packed = self.packed.wrapping_add(1) & DRAWS;
    }
}
