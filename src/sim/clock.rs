//! The arithmetic of one clock, in integers, so that skipping months is exact.
//!
//! A clock holds a budget drawn from Exp(1). Each eligible month spends that month's hazard, and the event comes up in
//! the month whose hazard is more than what is left.

use crate::bytecode::Dice;
use crate::model::TICKS_PER_MONTH;

/// The fixed-point value of 1.
const ONE: f64 = (1u64 << 40) as f64;
/// The hazard of a mean time of zero, and of anything too short to tell from it.
pub const INSTANT: u64 = 1 << 62;

/// The hazard of a month, given the law's rate and a mean time that is not negative.
#[inline(always)]
pub fn hazard(rate: f64, months: f64) -> u64 {
    (rate * ONE / months.abs()).min(INSTANT as f64) as i64 as u64
}

#[inline(always)]
pub fn budget(dice: Dice) -> u64 {
    (dice.exponential() * ONE) as i64 as u64
}

/// When in the month the budget runs out.
#[inline(always)]
pub fn tick(left: u64, hazard: u64) -> u32 {
    let share = if hazard == INSTANT { 0.0 } else { left as i64 as f64 / hazard as i64 as f64 };
    ((share * f64::from(TICKS_PER_MONTH)) as u32).min(TICKS_PER_MONTH - 1)
}

/// The clock of one event for one entity. Nothing needs doing to it while its hazard stays the same.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub struct Pair {
    /// The budget, as if the present hazard had been spent since the first month. It wraps.
    origin: u64,
    pub hazard: u64,
    /// The truth of the event's atoms; see [`Signature`](super::logic::Signature).
    pub bits: u32,
    /// The month in which the calendar will look at it. That is never after it is due.
    pub wake_at: u32,
    /// How many budgets have been drawn.
    pub draws: u32,
    pub has_budget: bool,
    /// Its gates are open, so its comparisons are being watched.
    pub awake: bool,
    pub polled: bool,
}

impl Pair {
    pub fn new(bits: u32, awake: bool, months: u32) -> Self {
        Self { bits, awake, wake_at: months, ..Self::default() }
    }

    /// The budget that is left as month `now` opens; zero if none has been drawn.
    #[inline(always)]
    pub fn left(&self, now: u32) -> u64 {
        self.origin.wrapping_sub(self.hazard.wrapping_mul(u64::from(now)))
    }

    /// Spends at a new rate from month `now` on. Returns whether it may now be due before the calendar looks.
    #[inline(always)]
    pub fn spend_at(&mut self, hazard: u64, now: u32) -> bool {
        let left = self.left(now);
        self.hazard = hazard;
        self.origin = left.wrapping_add(hazard.wrapping_mul(u64::from(now)));
        u128::from(left) < u128::from(hazard) * u128::from(self.wake_at - now)
    }

    #[inline(always)]
    pub fn grant(&mut self, budget: u64) {
        self.origin = self.origin.wrapping_add(budget);
        self.draws += 1;
        self.has_budget = true;
    }

    /// After coming up, it has no budget and spends nothing until it is looked at again.
    #[inline(always)]
    pub fn stop(&mut self) {
        (self.origin, self.hazard, self.has_budget) = (0, 0, false);
    }
}
