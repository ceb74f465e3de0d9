//! Dates as people write them.

use toml::Value;

use crate::model::{Date, Month};
use crate::source::{Diagnostic, Span};

const YEARS: std::ops::RangeInclusive<i32> = -99_999..=99_999;
const FORMS: &str = "write a year, \"1836-04\" or \"1836-04-30\": the year first";

/// A year, a TOML date, or text such as "1836-04" or "1836.4.1".
pub fn read(value: &Value, span: Span) -> Result<Date, Diagnostic> {
    let date = match value {
        Value::Integer(year) => parse(&year.to_string()),
        Value::String(text) => parse(text),
        Value::Datetime(datetime) => {
            datetime.date.ok_or("a time of day is not a date").and_then(|date| parse(&date.to_string()))
        }
        Value::Float(_) => Err("a date with a point in it must be in quotes, or 1836.1 could be January or October"),
        _ => Err("this is not a date"),
    };
    date.map_err(|problem| refusal(problem, span))
}

pub fn refusal(problem: &str, span: Span) -> Diagnostic {
    Diagnostic::error("date", problem).at(span).help(FORMS)
}

/// A date with the year first, such as 1836, 1836-04 or 1836.4.30; or what is wrong with it.
pub fn parse(text: &str) -> Result<Date, &'static str> {
    let text = text.trim();
    let (sign, unsigned) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let parts: Vec<&str> = unsigned.split(['-', '.', '/']).map(str::trim).collect();
    let numbers: Vec<i32> = parts.iter().map_while(|part| part.parse().ok()).collect();
    if numbers.len() != parts.len() || parts.len() > 3 {
        return Err("this is not a date");
    }
    if parts[1..].iter().any(|part| part.len() > 2) {
        return Err("the year must come first, as the day and the month could be either way round");
    }
    if matches!(parts[..], [first, _, last] if first.len() <= 2 && numbers[0] <= 31 && last.len() == 2 && sign > 0) {
        return Err("the year could be at either end of this; give it four digits, and put it first");
    }
    let (year, month, day) = (sign * numbers[0], *numbers.get(1).unwrap_or(&1), *numbers.get(2).unwrap_or(&1));
    if !YEARS.contains(&year) {
        return Err("a year has at most five digits");
    }
    if !(1..=12).contains(&month) {
        return Err("a month is from 1 to 12");
    }
    let month = Month::new(year, month as u8);
    // The calendar has no leap years, so the 29th of February is the 28th.
    let day = if (month.of_year(), day) == (2, 29) { 28 } else { day };
    match (1..=i32::from(month.days())).contains(&day) {
        true => Ok(Date::on_day(month, day as u8)),
        false => Err("that month has no such day"),
    }
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn every_spelling_with_the_year_first_is_read() {
        for text in ["1836-04", "1836-4-1", "1836.4.1", "1836/04/01", " 1836.04 "] {
            assert_eq!(parse(text).unwrap().to_string(), "1836-04-01", "{text}");
        }
        assert_eq!(parse("0014-08-19").unwrap().month.year(), 14);
        assert_eq!(parse("-44-03-15").unwrap().month.year(), -44);
    }

    #[test]
    fn doubtful_dates_are_refused() {
        for text in
            ["01.04.1836", "12.03.20", "1/4/12", "1836-13", "1836-04-31", "April 1836", "", "1836-04-01-01", "1836--4"]
        {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
