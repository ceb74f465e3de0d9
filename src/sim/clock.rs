//! The arithmetic of one clock, in integers, so that skipping months is exact.
//!
//! A clock holds a budget drawn from Exp(1). Each eligible month spends that month's hazard, and the event comes up in
//! the month whose hazard is more than what is left.

use crate::bytecode::Dice;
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

/// A budget is under 2^46, and the count of a pair's draws fits in the bits that this leaves.
const STAGE_BITS: u32 = 18;
const STAGE: u64 = (1 << STAGE_BITS) - 1;

/// The clock of one event for one entity. Nothing needs doing to it while its hazard stays the same.
#[derive(Clone, Copy, Debug)]
#[repr(align(16))]
pub struct Pair {
    /// Above: the budget, as if the present hazard had been spent since the first month; it wraps. Below: twice the
    /// number of times that it has come up, plus one while it has a budget.
    account: u64,
    /// The truth of the event's atoms; see [`Signature`](super::logic::Signature).
    pub bits: u32,
    /// The month in which the calendar will look at it. That is never after it is due.
    pub wake_at: u32,
}

/// What a hazard takes out of an account by the time month `now` opens.
#[inline(always)]
fn spent(hazard: u64, now: u32) -> u64 {
    hazard.wrapping_mul(u64::from(now) << STAGE_BITS)
}

impl Pair {
    /// `end` is the first month that is not played.
    pub fn new(bits: u32, end: u32) -> Self {
        Self { account: 0, bits, wake_at: end }
    }

    #[inline(always)]
    pub fn has_budget(&self) -> bool {
        self.account % 2 == 1
    }

    #[inline(always)]
    pub fn times_up(&self) -> u32 {
        (self.account & STAGE) as u32 / 2
    }

    /// The budget that is left as month `now` opens; zero if none has been drawn.
    #[inline(always)]
    pub fn left(&self, hazard: u64, now: u32) -> u64 {
        self.account.wrapping_sub(spent(hazard, now)) >> STAGE_BITS
    }

    /// Spends at a new rate from month `now` on. Returns whether it may now be due before the calendar looks.
    #[inline(always)]
    pub fn change_hazard(&mut self, before: u64, after: u64, now: u32) -> bool {
        let left = self.account.wrapping_sub(spent(before, now));
        self.account = left.wrapping_add(spent(after, now));
        u128::from(left >> STAGE_BITS) < u128::from(after) * u128::from(self.wake_at - now)
    }

    /// Does nothing if it already has a budget.
    #[inline(always)]
    pub fn grant(&mut self, budget: u64) {
        let deposit = std::hint::select_unpredictable(self.has_budget(), 0, budget << STAGE_BITS | 1);
        self.account = self.account.wrapping_add(deposit);
    }

    /// Leaves it with no budget as the next month opens.
    #[inline(always)]
    pub fn come_up(&mut self, hazard: u64, now: u32, end: u32) {
        (self.account, self.wake_at) = (spent(hazard, now + 1) | ((self.account & STAGE) + 1), end);
    }
}
