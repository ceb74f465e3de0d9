//! A scenario's dates, seed and law.

use toml::{Spanned, Value};

use super::dates;
use super::mods::ScenarioSource;
use super::reader::Reader;
use super::schema::ScenarioFile;
use super::settings::Settings;
use crate::model::limits::MAX_MONTHS;
use crate::model::{Assumption, Calendar, Date, Law, Month};
use crate::source::{Diagnostic, Span, grouped, list_of};

const USUAL_START: Month = Month::new(1836, 1);
const USUAL_MONTHS: i32 = 1200;

/// `own` holds the start, the end and the law that a game's mods give.
pub fn read(
    scenario: &ScenarioSource,
    settings: &Settings,
    own: Option<([Month; 2], Law)>,
    assumptions: &mut Vec<Assumption>,
    reader: &mut Reader,
) -> (Calendar, u64, Law) {
    let given = |name: &str, field: fn(&ScenarioFile) -> &Option<Spanned<Value>>| -> Option<(Value, Span)> {
        settings.of_scenario(name).or_else(|| {
            let scenario = scenario.as_ref()?;
            field(&scenario.content).as_ref().map(|value| (value.get_ref().clone(), scenario.span(value)))
        })
    };
    let (own, usual_law) = (own.map(|own| own.0), own.map_or(Law::Mean, |own| own.1));
    let (start, end) = (given("start", |file| &file.start), given("end", |file| &file.end));
    let calendar = calendar(start.as_ref(), end.as_ref(), own);
    let seed = given("seed", |file| &file.seed).map_or(Ok(1), |(value, span)| seed(&value, span));
    let law = given("law", |file| &file.law).map_or(Ok(usual_law), |(value, span)| law(&value, span));

    let problems = [calendar.as_ref().err(), seed.as_ref().err(), law.as_ref().err()];
    reader.diagnostics.extend(problems.into_iter().flatten().cloned());
    let calendar = calendar.unwrap_or(Calendar::between(USUAL_START, usual_end(USUAL_START)));
    for (name, written, month) in [("start", &start, calendar.start), ("end", &end, calendar.end())] {
        if written.is_none() && own.is_none() {
            assumptions.push(Assumption { name: name.into(), value: month.to_string() });
        }
    }
    (calendar, seed.unwrap_or_default(), law.unwrap_or_default())
}

fn usual_end(start: Month) -> Date {
    Date::on_day(Month(start.0 + USUAL_MONTHS), 1)
}

fn calendar(
    start: Option<&(Value, Span)>,
    end: Option<&(Value, Span)>,
    own: Option<[Month; 2]>,
) -> Result<Calendar, Diagnostic> {
    let date = |(value, span): &(Value, Span)| dates::read(value, *span);
    let first = start.map(date).transpose()?.map_or(own.map_or(USUAL_START, |own| own[0]), |date| date.month);
    let last = end.map_or(Ok(own.map_or(usual_end(first), |own| Date::on_day(own[1], 1))), date)?;
    let calendar = Calendar::between(first, last);
    let problem = if last <= Date::on_day(first, 1) {
        let last = if last.tick == 0 { last.month.to_string() } else { last.to_string() };
        Diagnostic::error("date", format!("the campaign ends ({last}) no later than it starts ({first})"))
            .help("`end` is the first day that is not played, so it must come after `start`")
    } else if calendar.months > MAX_MONTHS {
        Diagnostic::error("limit", format!("a campaign can last at most {} months", grouped(MAX_MONTHS.into())))
    } else {
        return Ok(calendar);
    };
    Err(problem.at(end.or(start).map_or(Span::default(), |written| written.1)))
}

fn seed(value: &Value, span: Span) -> Result<u64, Diagnostic> {
    let seed = value.as_integer().and_then(|seed| u64::try_from(seed).ok()).or_else(|| value.as_str()?.parse().ok());
    seed.ok_or_else(|| Diagnostic::error("type", "a seed is a whole number, 0 or more").at(span))
}

fn law(value: &Value, span: Span) -> Result<Law, Diagnostic> {
    Law::ALL.into_iter().find(|law| value.as_str() == Some(law.name())).ok_or_else(|| {
        let laws = list_of(Law::ALL.map(|law| format!("\"{}\"", law.name())), "or");
        Diagnostic::error("unknown-law", format!("there is no law {value}")).at(span).help(format!("write {laws}"))
    })
}
