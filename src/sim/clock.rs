//! The arithmetic of one clock, in integers, so that skipping months is exact.
//!
//! A clock holds a budget drawn from Exp(1). Each eligible month spends that month's hazard, and the event comes up in
//! the month whose hazard is more than what is left.

use crate::bytecode::Dice;
use crate::model::TICKS_PER_MONTH;
use crate::model::limits::MAX_MONTHS;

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

/// More than any budget, so a greater hazard need not be told from it once the pair is known to be due.
const OVERWHELMING: u64 = 1 << (u64::BITS - STAGE_BITS);
const MONTH_BITS: u32 = 17;
const MONTH: u64 = (1 << MONTH_BITS) - 1;
const _: () = assert!(MAX_MONTHS as u64 <= MONTH);

/// The clock of one event for one entity. Nothing needs doing to it while its hazard stays the same.
#[derive(Clone, Copy, Debug)]
#[repr(align(16))]
pub struct Pair {
    /// Above: the budget, as if the present hazard had been spent since the first month; it wraps. Below: twice the
    /// number of times that it has come up, plus one while it has a budget.
    account: u64,
    /// Above: the hazard. Below: the month in which the calendar will look at it, which is never after it is due.
    pace: u64,
}

/// What a hazard takes out of an account by the time month `now` opens.
#[inline(always)]
fn spent(hazard: u64, now: u32) -> u64 {
    hazard.wrapping_mul(u64::from(now) << STAGE_BITS)
}

impl Pair {
    /// `end` is the first month that is not played.
    pub fn new(end: u32) -> Self {
        Self { account: 0, pace: end.into() }
    }

    #[inline(always)]
    pub fn has_budget(&self) -> bool {
        self.account % 2 == 1
    }

    #[inline(always)]
    pub fn times_up(&self) -> u32 {
        (self.account & STAGE) as u32 / 2
    }

    #[inline(always)]
    pub fn hazard(&self) -> u64 {
        self.pace >> MONTH_BITS
    }

    #[inline(always)]
    pub fn wake_at(&self) -> u32 {
        (self.pace & MONTH) as u32
    }

    #[inline(always)]
    pub fn set_wake_at(&mut self, month: u32) {
        self.pace = self.pace & !MONTH | u64::from(month);
    }

    /// The budget that is left as month `now` opens; zero if none has been drawn.
    #[inline(always)]
    pub fn left(&self, now: u32) -> u64 {
        self.account.wrapping_sub(spent(self.hazard(), now)) >> STAGE_BITS
    }

    /// How many whole months it has yet to spend; it must be spending. Both numbers are so far under 2^53 that the
    /// quotient never rounds up to a whole one.
    #[inline(always)]
    pub fn wait(&self, now: u32) -> u32 {
        (self.left(now) as i64 as f64 / self.hazard() as i64 as f64) as u32
    }

    /// Spends at a new rate from month `now` on. Returns whether it may be due now, or before the calendar looks.
    #[inline(always)]
    pub fn change_hazard(&mut self, hazard: u64, now: u32) -> bool {
        let (hazard, left) = (hazard.min(OVERWHELMING), self.account.wrapping_sub(spent(self.hazard(), now)));
        self.account = left.wrapping_add(spent(hazard, now));
        self.pace = hazard << MONTH_BITS | self.pace & MONTH;
        left >> STAGE_BITS < hazard * u64::from((self.wake_at() - now).max(1))
    }

    /// It must have no budget.
    #[inline(always)]
    pub fn grant(&mut self, budget: u64) {
        self.account = self.account.wrapping_add(budget << STAGE_BITS | 1);
    }

    /// Leaves it with no budget and no hazard.
    #[inline(always)]
    pub fn come_up(&mut self, end: u32) {
        (self.account, self.pace) = ((self.account & STAGE) + 1, end.into());
    }
}
