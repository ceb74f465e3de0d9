//! What decides an outcome.

use std::io::{self, Write};

use super::csv::{BLANK, Cell, Sheet};
use super::words::{Grid, conditions, paragraph, range, write_assumptions, write_lines};
use super::{Report, goals, partial_mark};
use crate::model::Measure;
use crate::source::{count_of, grouped, list_of, printable};
use crate::study::{Driver, DriverKind, Drivers, Turned};

/// A list of names is cut after so many.
const FEW_NAMES: usize = 12;

pub fn heading(drivers: &Drivers) -> String {
    let (mark, campaigns) = (partial_mark(drivers.partial), count_of(drivers.campaigns as usize, "campaign"));
    format!("{mark}{campaigns} of seed {}, {}", drivers.seed, conditions(drivers.start, &drivers.end, drivers.law))
}

/// The answer with nothing turned.
pub fn summary(drivers: &Drivers) -> String {
    let (goal, name) = (&drivers.question, &drivers.question.name);
    let (result, interval) = (goals::result(goal), goals::interval(goal));
    match goal.measure {
        _ if goal.is_blocked() => format!("`{name}` has no answer."),
        Measure::Chance | Measure::Always => format!("`{name}` holds in {result} of campaigns ({interval})."),
        measure => format!("`{name}` has a {} of {result} ({interval}).", measure.name()),
    }
}

/// What a driver is, in words.
pub fn described(driver: &Driver) -> String {
    let event = driver.event.as_deref().unwrap_or_default();
    let title = driver.title.as_ref().filter(|it| !it.is_empty() && *it != event).map(|it| format!(" ({it})"));
    let title = title.unwrap_or_default();
    match (driver.kind, driver.option.zip(driver.text.as_ref())) {
        (_, Some((option, text))) => format!("Option {option} of {event}{title}: \"{text}\""),
        (DriverKind::Choice, _) => format!("Choosing {event}{title}"),
        (DriverKind::Mtth, _) => format!("The wait for {event}{title}"),
        (DriverKind::Constant, _) => format!("The constant {}", driver.name),
        (DriverKind::StandIn, _) => format!("The stand-in {}", driver.name),
    }
}

/// How it was turned, down and up.
pub fn turns(driver: &Driver) -> [String; 2] {
    let unit = driver.name.rsplit('.').next().filter(|_| driver.kind == DriverKind::Mtth);
    let value = |turned: &Turned| {
        let value = turned.setting.rsplit('=').next().unwrap_or_default();
        unit.map_or(value.to_owned(), |unit| format!("{value}\u{a0}{unit}"))
    };
    match driver.kind {
        DriverKind::Choice => ["never", "always"].map(String::from),
        _ => [&driver.low, &driver.high].map(value),
    }
}

/// What goes under the table.
pub fn notes(drivers: &Drivers, verbose: bool) -> Vec<String> {
    let names = |names: &[String]| {
        let shown = if verbose { names.len() } else { names.len().min(FEW_NAMES) };
        let rest = (shown < names.len()).then(|| count_of(names.len() - shown, "other"));
        list_of(names[..shown].iter().cloned().chain(rest), "and")
    };
    let (goal, is_empty) = (&drivers.question, drivers.drivers.is_empty());
    let is_stuck = goal.measure == Measure::Chance && [0.0, 1.0].contains(&goal.estimate.value);
    let notes = [
        (is_empty && !drivers.partial && !goal.is_blocked()).then(|| match is_stuck {
            true => {
                "Nothing that was turned moves it. `portent why` with an event's id tells what that waits for.".into()
            }
            false => {
                "Nothing that was turned moves it by more than luck. More campaigns, with -n, show smaller effects."
                    .into()
            }
        }),
        (!is_empty)
            .then(|| "Each was turned by itself, on the same dice and on fresh campaigns, so each is a cause.".into()),
        drivers.drivers.iter().any(|it| it.kind == DriverKind::StandIn).then(|| {
            "A stand-in is a guess at what the game does, so the figure is only as good as that guess.".to_owned()
        }),
        goal.grade.as_ref().map(|grade| format!("It is {}.", grade.described())),
        Some(format!("Mean times and options screened: {}.", grouped(drivers.screened as u64))),
        (!drivers.unconfirmed.is_empty())
            .then(|| format!("Turned, with no clear effect: {}.", names(&drivers.unconfirmed))),
        (!drivers.untried.is_empty())
            .then(|| format!("Further from the question, and not turned: {}.", names(&drivers.untried))),
    ];
    notes.into_iter().flatten().collect()
}

impl Report for Drivers {
    fn write_text(&self, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", printable(&heading(self)))?;
        write_assumptions(&self.assumptions, verbose, out)?;
        writeln!(out).and_then(|()| paragraph(0, &summary(self), out))?;
        let figure = |value: f64| goals::figure(self.question.measure, value);
        for (rank, driver) in (1..).zip(&self.drivers) {
            let stands = driver.value.map(|value| format!(" = {value}")).unwrap_or_default();
            write_lines(&[format!("{rank}. {}", described(driver))], out)?;
            let mut grid = Grid::plain().indented();
            for (turn, Turned { estimate, .. }) in turns(driver).iter().zip([&driver.low, &driver.high]) {
                grid.row([
                    &format!("\u{a0}{turn}"),
                    &format!("{:>7}", figure(estimate.value)),
                    &range(estimate.low, estimate.high, figure),
                ]);
            }
            grid.write(out)?;
            let place = format!("{}{stands}  ({}:{})", driver.name, driver.position.file, driver.position.line);
            writeln!(out, "   {}", printable(&place))?;
        }
        writeln!(out)?;
        notes(self, verbose).iter().try_for_each(|note| paragraph(0, note, out))
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut sheet = Sheet::new(out, &["row", "id", "text", "value", "low", "high", "setting"])?;
        let question = ["question", &self.question.name, self.question.measure.name()].map(Cell::Text);
        sheet.row([question, goals::numbers(self.question.estimate)].concat())?;
        for driver in &self.drivers {
            let text = described(driver);
            let rows = [
                ("driver", driver.change, BLANK),
                ("low", driver.low.estimate, Cell::Text(&driver.low.setting)),
                ("high", driver.high.estimate, Cell::Text(&driver.high.setting)),
            ];
            for (row, estimate, setting) in rows {
                sheet.row(
                    [&[row, &driver.name, &text].map(Cell::Text)[..], &goals::numbers(estimate), &[setting]].concat(),
                )?;
            }
        }
        for (row, names) in [("unconfirmed", &self.unconfirmed), ("untried", &self.untried)] {
            names.iter().try_for_each(|name| sheet.row([row, name].map(Cell::Text)))?;
        }
        let mut settings = vec![("seed", self.seed.to_string()), ("law", self.law.name().into())];
        settings.extend(self.partial.then(|| ("partial", "true".to_owned())));
        sheet.finish_with(&settings, &self.assumptions)
    }
}
