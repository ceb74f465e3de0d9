//! A scenario's journals: when each step begins, and so what each query answers in each month.

use super::dates;
use super::mods::{ScenarioSource, beside};
use super::reader::{Reader, Toml};
use super::schema::{JournalEntry, ScenarioFile};
use crate::journal::{Answer, Journal, Query};
use crate::model::{
    Annal, Calendar, Date, KindId, Month, NOT_STARTED, Series, TICKS_PER_MONTH, Type, Value, Variable, VariableId,
    World,
};
use crate::script::{is_name, is_reserved};
use crate::source::{Diagnostic, count_of};

/// The `start` of a journal that waits for `startJournal`.
pub const BY_SCRIPT: &str = "script";
const TICKS: i64 = TICKS_PER_MONTH as i64;
/// The chronicle tells only the last few steps of a month that has many.
const STEPS_TOLD_A_MONTH: usize = 3;

/// A journal, placed on the calendar.
pub struct Dated {
    pub name: String,
    pub journal: Journal,
    /// As in a [`Series`]. The steps are then placed as if a script started it in the campaign's first month.
    pub started_by: Option<VariableId>,
    /// By step: when it begins, in ticks. They never fall, as a pinned step brings forward those that lead up to it.
    beginnings: Vec<i64>,
}

/// `None` if one of them cannot be read, as every query of it would then be reported too.
pub fn read(
    scenario: &ScenarioSource,
    calendar: Calendar,
    world: &mut World,
    reader: &mut Reader,
) -> Option<Vec<Dated>> {
    let Some(scenario) = scenario else { return Some(Vec::new()) };
    let read = |(name, entry): (&toml::Spanned<String>, &JournalEntry)| {
        if !is_name(name.get_ref()) || is_reserved(name.get_ref()) {
            let diagnostic =
                Diagnostic::error("name", format!("a script could not call a journal `{}`", name.get_ref()));
            return reader.fail(
                diagnostic.at(scenario.span(name)).help("use letters, digits and `_`, and no word of the language"),
            );
        }
        let path = beside(scenario, &entry.file, reader)?;
        let file = reader.text(&path)?;
        let reading = Journal::read(&reader.sources, file).map_or_else(|refusal| reader.fail(refusal), Some)?;
        reader.diagnostics.extend(reading.warnings);
        let beginnings =
            beginnings(&reading.journal, scenario, entry, calendar).map_or_else(|it| reader.fail(it), Some)?;
        let started_by = waits_for_a_script(entry).then(|| {
            let name = format!("start of {}", name.get_ref());
            let month = Variable::unbounded(&name, KindId::WORLD, Type::Number, Value::Scalar(NOT_STARTED));
            world.add_variable(Variable { is_internal: true, ..month })
        });
        Some(Dated { name: name.get_ref().clone(), journal: reading.journal, started_by, beginnings })
    };
    scenario.content.journals.iter().map(read).collect::<Vec<_>>().into_iter().collect()
}

fn waits_for_a_script(entry: &JournalEntry) -> bool {
    entry.start.as_ref().is_some_and(|start| start.get_ref().as_str() == Some(BY_SCRIPT))
}

fn ticks(date: Date) -> i64 {
    i64::from(date.month.0) * TICKS + i64::from(date.tick)
}

fn beginnings(
    journal: &Journal,
    scenario: &Toml<ScenarioFile>,
    entry: &JournalEntry,
    calendar: Calendar,
) -> Result<Vec<i64>, Diagnostic> {
    let pace = match &entry.months_per_step {
        Some(pace) if !pace.get_ref().is_finite() || *pace.get_ref() < 0.0 => {
            return Err(
                Diagnostic::error("out-of-range", "`months_per_step` must be 0 or more").at(scenario.span(pace))
            );
        }
        pace => pace.as_ref().map_or(1.0, |pace| *pace.get_ref()),
    };
    let start = match &entry.start {
        // It sets out as the next month opens, so that no step comes before the event that started it.
        Some(_) if waits_for_a_script(entry) => Date::on_day(calendar.month(1), 1),
        Some(start) => dates::read(start.get_ref(), scenario.span(start)).map_err(|problem| {
            problem.note(format!("`start = \"{BY_SCRIPT}\"` leaves it to a script's `startJournal`"))
        })?,
        None => Date::on_day(calendar.start, 1),
    };
    // The step that the others are counted from, and when it begins.
    let mut anchor = (0, ticks(start));
    // Rounded to a tick, thirty steps of 0.1 are three months exactly.
    let paced = |(first, begins): (usize, i64), step: usize| {
        begins.saturating_add(((step - first) as f64 * pace * TICKS as f64).round() as i64)
    };
    // In a journal that a script starts, the first date falls where the pace puts it, and the rest keep their distance.
    let mut shift = (!waits_for_a_script(entry)).then_some(0);
    let mut pins = journal.dates().iter().peekable();
    let mut last_pin = None;
    let mut beginnings = Vec::with_capacity(journal.step_count());
    for step in 0..journal.step_count() {
        if let Some(pin) = pins.next_if(|pin| pin.step == step) {
            let date = dates::parse(&pin.text).map_err(|problem| dates::refusal(problem, pin.span))?;
            if let Some((_, earlier)) = last_pin.replace((date, pin.span)).filter(|last| date < last.0) {
                return Err(Diagnostic::error("date", "this step is dated before an earlier one")
                    .at(pin.span)
                    .related(earlier, "the earlier step"));
            }
            let shift = *shift.get_or_insert(paced(anchor, step).saturating_sub(ticks(date)));
            anchor = (step, ticks(date).saturating_add(shift));
        }
        beginnings.push(paced(anchor, step));
    }
    for step in (1..beginnings.len()).rev() {
        beginnings[step - 1] = beginnings[step - 1].min(beginnings[step]);
    }
    Ok(beginnings)
}

/// The answers to each query, given with the number of its journal. Each journal is gone through once.
pub fn series(journals: &[Dated], queries: &[(usize, Query)], calendar: Calendar, world: &mut World) -> Vec<Series> {
    let answer = |(number, dated): (usize, &Dated)| {
        let own: Vec<Query> = queries.iter().filter(|query| query.0 == number).map(|query| query.1.clone()).collect();
        dated.answer(&own, calendar, world).into_iter()
    };
    let mut answers: Vec<_> = journals.iter().enumerate().map(answer).collect();
    queries.iter().filter_map(|(number, _)| answers[*number].next()).collect()
}

pub fn annals(journals: &[Dated], calendar: Calendar) -> Vec<Annal> {
    let mut annals: Vec<Annal> = journals.iter().flat_map(|dated| dated.annals(calendar)).collect();
    annals.sort_by_key(|annal| annal.date);
    annals
}

impl Dated {
    /// How many steps have begun when a month opens.
    fn begun(&self, month: Month) -> usize {
        self.beginnings.partition_point(|&beginning| beginning <= i64::from(month.0) * TICKS)
    }

    /// The answers to the queries, month by month.
    fn answer(&self, queries: &[Query], calendar: Calendar, world: &mut World) -> Vec<Series> {
        let steps: Vec<usize> =
            (0..calendar.months).map(|turn| self.begun(calendar.month(turn)).saturating_sub(1)).collect();
        let mut value = |answer: Answer| match answer {
            Answer::Number(number) => number,
            Answer::Bool(truth) => f64::from(truth),
            Answer::Text(text) => world.symbol(&text).value(),
        };
        let tables = if queries.is_empty() { Vec::new() } else { self.journal.tables(queries, &steps) };
        let series = queries.iter().zip(tables).map(|(query, table)| Series {
            name: format!("{}.{query:?}", self.name),
            of_type: match table.first() {
                Some((_, Answer::Bool(_))) => Type::Boolean,
                Some((_, Answer::Text(_))) => Type::String,
                _ => Type::Number,
            },
            changes: table.into_iter().map(|(turn, answer)| (turn as u32, value(answer))).collect(),
            started_by: self.started_by,
        });
        series.collect()
    }

    /// The steps that begin during the campaign.
    fn annals(&self, calendar: Calendar) -> Vec<Annal> {
        let first_from = |month: Month| self.beginnings.partition_point(|&it| it < i64::from(month.0) * TICKS).max(1);
        let mut annals = Vec::new();
        for month in (0..calendar.months).map(|turn| calendar.month(turn)) {
            let (first, end) = (first_from(month), first_from(Month(month.0 + 1)));
            let told = first.max(end.saturating_sub(STEPS_TOLD_A_MONTH));
            annals.extend((told..end).map(|step| {
                let date = Date { month, tick: self.beginnings[step].rem_euclid(TICKS) as u32 };
                let skipped =
                    (step == told && told > first).then(|| format!("after {}, ", count_of(told - first, "other step")));
                Annal {
                    date,
                    journal: self.name.clone(),
                    step,
                    text: skipped.unwrap_or_default() + &self.journal.describe_step(step),
                    started_by: self.started_by,
                }
            }));
        }
        annals
    }
}
