//! Time: twelve equal months a year, each cut into integer ticks.

use std::fmt;

use serde::{Serialize, Serializer};

/// A multiple of 365, so that a day of delay is a whole number of ticks, and under 2^28.
pub const TICKS_PER_MONTH: u32 = 365 << 19;
const DAYS: [u8; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/// A calendar month, counted from January of the year 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Month(pub i32);

impl Month {
    /// `month` is from 1 to 12.
    pub const fn new(year: i32, month: u8) -> Self {
        Self(year * 12 + month as i32 - 1)
    }

    /// The year that it falls in, such as 1836.
    pub fn year(self) -> i32 {
        self.0.div_euclid(12)
    }

    /// From 1 to 12.
    pub fn of_year(self) -> u8 {
        self.0.rem_euclid(12) as u8 + 1
    }

    /// Its start, as a fractional year.
    pub fn years(self) -> f64 {
        Date { month: self, tick: 0 }.years()
    }

    /// The month in which a fractional year falls.
    pub fn containing(years: f64) -> Self {
        // Twelfths are not exact, so the very start of a month can come out a hair short.
        Self((years * 12.0 + 1e-9).floor() as i32)
    }

    /// From 28 to 31. There are no leap years.
    pub fn days(self) -> u8 {
        DAYS[usize::from(self.of_year()) - 1]
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}", self.year(), self.of_year())
    }
}

impl Serialize for Month {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A moment within a month.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date {
    /// The month that it falls in.
    pub month: Month,
    /// How far into the month it is, out of [`TICKS_PER_MONTH`].
    pub tick: u32,
}

impl Date {
    /// The first tick of a day, counting days from 1.
    pub fn on_day(month: Month, day: u8) -> Self {
        let tick = (u64::from(day - 1) * u64::from(TICKS_PER_MONTH)).div_ceil(u64::from(month.days()));
        Self { month, tick: tick as u32 }
    }

    /// The day of the month, counting from 1.
    pub fn day(self) -> u8 {
        (1 + u64::from(self.tick) * u64::from(self.month.days()) / u64::from(TICKS_PER_MONTH)) as u8
    }

    /// As a fractional year: the first of April 1836 is 1836.25.
    pub fn years(self) -> f64 {
        let moment = f64::from(self.tick) / f64::from(TICKS_PER_MONTH);
        f64::from(self.month.year()) + (f64::from(self.month.of_year() - 1) + moment) / 12.0
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{:02}", self.month, self.day())
    }
}

impl Serialize for Date {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The months that a campaign plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Calendar {
    /// The first month that is played.
    pub start: Month,
    /// How many are played.
    pub months: u32,
}

impl Calendar {
    /// The month that is `turn` months after the start.
    pub fn month(self, turn: u32) -> Month {
        Month(self.start.0 + turn as i32)
    }

    /// The first month that is not played.
    pub fn end(self) -> Month {
        self.month(self.months)
    }

    /// How many months after the start `month` is, which must not be before it.
    pub(crate) fn months_until(self, month: Month) -> u32 {
        month.0.abs_diff(self.start.0)
    }

    /// How many months after the start `month` is, if it is played.
    pub fn turn(self, month: Month) -> Option<u32> {
        u32::try_from(month.0 - self.start.0).ok().filter(|&turn| turn < self.months)
    }
}

/// The unit in which an author wrote a length of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// 365 make a year.
    Days,
    /// Each is a twelfth of a year.
    Months,
    /// Twelve months each.
    Years,
}

impl Unit {
    pub(crate) const ALL: [Self; 3] = [Self::Months, Self::Days, Self::Years];

    /// As a script spells it, such as `days`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Days => "days",
            Self::Months => "months",
            Self::Years => "years",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|unit| unit.name() == name)
    }

    /// So many of this unit, in months.
    pub fn to_months(self, amount: f64) -> f64 {
        match self {
            Self::Days => amount * 12.0 / 365.0,
            Self::Months => amount,
            Self::Years => amount * 12.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_day_of_the_year_prints_as_itself() {
        for month in (1..=12).map(|month| Month::new(1848, month)) {
            for day in 1..=month.days() {
                assert_eq!(Date::on_day(month, day).day(), day);
            }
            assert_eq!(Date { month, tick: TICKS_PER_MONTH - 1 }.day(), month.days());
        }
    }
}
