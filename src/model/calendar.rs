//! Time: twelve months a year, each cut into the same number of integer ticks, which its days share out.

use std::fmt;

use serde::{Serialize, Serializer};

/// How finely a month is cut. It is under 2^28.
pub const TICKS_PER_MONTH: u32 = 365 << 19;
/// By month: the days of the year before it. The last is the whole year.
const DAYS_BEFORE: [i32; 13] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
/// No wait is longer than this many years, which is far beyond any campaign's end.
const LONGEST_WAIT: f64 = 1e6;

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
        (Self(self.0 + 1).first_day().0 - self.first_day().0) as u8
    }

    /// Its first day.
    pub fn first_day(self) -> Day {
        Day(self.year() * 365 + DAYS_BEFORE[self.0.rem_euclid(12) as usize])
    }
}

/// A calendar day, counted from the 1st of January of the year 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Day(pub i32);

impl Day {
    /// The month that it falls in.
    pub fn month(self) -> Month {
        let (year, of_year) = (self.0.div_euclid(365), self.0.rem_euclid(365));
        let earliest = of_year as usize / 31;
        Month(year * 12 + earliest as i32 + i32::from(DAYS_BEFORE[earliest + 1] <= of_year))
    }

    /// Its first moment.
    pub fn opening(self) -> Date {
        let month = self.month();
        Date::on_day(month, (self.0 - month.first_day().0) as u8 + 1)
    }

    /// How many ticks it has.
    pub fn ticks(self) -> u32 {
        let next = Self(self.0 + 1).opening().tick;
        (if next == 0 { TICKS_PER_MONTH } else { next }) - self.opening().tick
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

    /// The day that it falls in.
    pub fn whole_day(self) -> Day {
        Day(self.month.first_day().0 + i32::from(self.day()) - 1)
    }

    /// The moment that comes a length of time later. `amount` is 0 or more.
    ///
    /// Days go by the calendar, and keep the time of day. Months and years keep the place in the month.
    #[inline]
    pub fn after(self, amount: f64, unit: Unit) -> Self {
        if unit == Unit::Days {
            return self.after_days(amount);
        }
        let (ticks, month) = (u64::from(self.tick) + unit.to_ticks(amount), u64::from(TICKS_PER_MONTH));
        Self { month: Month(self.month.0 + (ticks / month) as i32), tick: (ticks % month) as u32 }
    }

    /// How long it is until a later moment.
    #[doc(hidden)]
    pub fn days_until(self, later: Self) -> f64 {
        let [from, to] = [self, later].map(|date| {
            let elapsed = u64::from(date.tick - date.whole_day().opening().tick) * u64::from(date.month.days());
            f64::from(date.whole_day().0 - self.whole_day().0) + elapsed as f64 / f64::from(TICKS_PER_MONTH)
        });
        to - from
    }

    fn after_days(self, days: f64) -> Self {
        // Here a day has as many parts as a month has ticks.
        let (today, parts) = (self.whole_day(), u64::from(TICKS_PER_MONTH));
        let elapsed = u64::from(self.tick - today.opening().tick) * u64::from(self.month.days());
        let later = elapsed + (days.min(LONGEST_WAIT * 365.0) * parts as f64 + 0.5) as u64;
        let day = Day(today.0 + (later / parts) as i32);
        let Self { month, tick } = day.opening();
        Self { month, tick: tick + ((later % parts / u64::from(month.days())) as u32).min(day.ticks() - 1) }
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

/// The time that a campaign plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Calendar {
    /// The first month that is played.
    pub start: Month,
    /// How many are played, in whole or in part.
    pub months: u32,
    /// How many ticks of the last are played.
    pub last_ticks: u32,
}

impl Calendar {
    /// From the start of a month until just before a later moment.
    pub fn between(start: Month, end: Date) -> Self {
        let whole = end.month.0.abs_diff(start.0);
        match end.tick {
            0 => Self { start, months: whole, last_ticks: TICKS_PER_MONTH },
            last_ticks => Self { start, months: whole + 1, last_ticks },
        }
    }

    /// The first moment that is not played.
    pub fn end_date(self) -> Date {
        match self.last_ticks {
            TICKS_PER_MONTH => Date { month: self.end(), tick: 0 },
            tick => Date { month: self.month(self.months - 1), tick },
        }
    }

    /// The end as a report gives it: with its day only if that is not the 1st.
    pub fn end_text(self) -> String {
        if self.last_ticks == TICKS_PER_MONTH { self.end().to_string() } else { self.end_date().to_string() }
    }

    /// Whether a moment is played.
    pub fn contains(self, date: Date) -> bool {
        self.start <= date.month && date < self.end_date()
    }

    /// How many days are played.
    pub fn days(self) -> u32 {
        self.days_until(self.end_date().whole_day())
    }

    /// The day that is so many after the first.
    pub fn day(self, number: u32) -> Day {
        Day(self.start.first_day().0 + number as i32)
    }

    /// How many days after the first `day` is, which must not be before it.
    pub(crate) fn days_until(self, day: Day) -> u32 {
        day.0.abs_diff(self.start.first_day().0)
    }

    /// The month that is `turn` months after the start.
    pub fn month(self, turn: u32) -> Month {
        Month(self.start.0 + turn as i32)
    }

    /// The first month of which nothing is played.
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

    #[inline]
    fn to_ticks(self, amount: f64) -> u64 {
        (self.to_months(amount).min(LONGEST_WAIT * 12.0) * f64::from(TICKS_PER_MONTH) + 0.5) as u64
    }

    /// How many openings see a modifier that is given for this long: of days if this unit is days, or else of months.
    pub fn openings(self, amount: f64) -> u32 {
        let ticks = match self {
            Self::Days => (amount.min(LONGEST_WAIT * 365.0) * f64::from(TICKS_PER_MONTH) + 0.5) as u64,
            _ => self.to_ticks(amount),
        };
        ticks.div_ceil(TICKS_PER_MONTH.into()) as u32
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

    #[test]
    fn a_wait_in_days_lands_where_counting_them_does() {
        let months = (0..36).map(|turn| Month(Month::new(1847, 12).0 + turn));
        let days: Vec<Date> =
            months.flat_map(|month| (1..=month.days()).map(move |it| Date::on_day(month, it))).collect();
        for (index, &morning) in days[..400].iter().enumerate() {
            let night = Date { tick: morning.tick + morning.whole_day().ticks() - 1, ..morning };
            assert_eq!(night.after(0.0, Unit::Days), night);
            for wait in [1, 27, 31, 59, 365, 500] {
                let expected = days[index + wait];
                assert_eq!(morning.after(wait as f64, Unit::Days), expected);
                assert_eq!(night.after(wait as f64, Unit::Days).whole_day(), expected.whole_day());
                assert_eq!(night.after(wait as f64 - 0.5, Unit::Days).whole_day(), expected.whole_day());
            }
        }
    }
}
