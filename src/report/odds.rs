//! The odds.

use std::io::{self, Write};

use super::Report;
use super::csv::{BLANK, Cell, Sheet};
use super::words::{Grid, conditions, number, percent, write_assumptions};
use crate::model::{Measure, Month};
use crate::source::{count_of, grouped, printable};
use crate::study::{Estimate, EventOdds, GoalOdds, Odds};

/// About two screens.
const MAX_ROWS: usize = 60;
/// The shares of more options than this do not fit on a line.
const MAX_OPTIONS: usize = 5;

impl Report for Odds {
    fn write_text(&self, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
        let campaigns = count_of(self.campaigns as usize, "campaign");
        writeln!(out, "{campaigns} of seed {}, {}", self.seed, conditions(self.start, self.end, self.law))?;
        if let Some(nation) = &self.nation {
            writeln!(out, "Only the events of {} are counted.", printable(nation))?;
        }
        write_assumptions(&self.assumptions, out)?;
        write_events(self, verbose, out)?;
        write_goals(&self.goals, self.campaigns, self.seed, out)
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        #[rustfmt::skip]
        let mut sheet = Sheet::new(out, &[
            "row", "id", "text", "value", "low", "high", "firings", "firings_low", "firings_high",
            "first_p10", "first_median", "first_p90", "option", "verdict",
        ])?;
        let numbers = |estimate: Estimate| [estimate.value, estimate.low, estimate.high].map(Cell::Number);
        for event in &self.events {
            let kind = if event.decision { "decision" } else { "event" };
            let names = [kind, &event.id, event.title.as_deref().unwrap_or_default()].map(Cell::Text);
            let first = event.first.map_or([BLANK; 3], |first| [first.p10, first.median, first.p90].map(Cell::Number));
            sheet.row([names, numbers(event.chance), numbers(event.firings), first].concat())?;
            for (position, option) in (1..).zip(&event.options) {
                let names = ["option", &event.id, &option.text].map(Cell::Text);
                let share = [option.share, option.low, option.high].map(Cell::Number);
                sheet.row([&names[..], &share, &[BLANK; 6], &[Cell::Number(f64::from(position))]].concat())?;
            }
            if let Some(share) = event.pin_unavailable {
                sheet.row([["pin_unavailable", &event.id, ""].map(Cell::Text), numbers(share)].concat())?;
            }
        }
        for goal in &self.goals {
            let verdict = Cell::Text(goal.verdict.map_or("", |verdict| verdict.name()));
            let names = ["goal", &goal.name, goal.measure.name()].map(Cell::Text);
            sheet.row([&names[..], &numbers(goal.estimate), &[BLANK; 7], &[verdict]].concat())?;
        }
        let mut settings = vec![("seed", self.seed.to_string()), ("campaigns", self.campaigns.to_string())];
        settings.push(("law", self.law.name().to_owned()));
        settings.extend(self.nation.clone().map(|nation| ("nation", nation)));
        sheet.finish_with(&settings, &self.assumptions)
    }
}

fn write_events(odds: &Odds, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    if odds.events.is_empty() {
        return writeln!(out, "\nThere are no events.");
    }
    let mut events: Vec<&EventOdds> = odds.events.iter().collect();
    let first_date = |event: &EventOdds| event.first.map_or(f64::INFINITY, |first| first.median);
    events.sort_by(|a, b| first_date(a).total_cmp(&first_date(b)));
    let shown = if verbose { events.len() } else { events.len().min(MAX_ROWS) };

    let headings =
        ["Event", ">Chance", "95% range", ">Times", "First", "Early to late", if verbose { "" } else { "Options" }];
    let mut grid = Grid::with_headings(&headings).unwrapped();
    for event in &events[..shown] {
        let month = |years: f64| Month::containing(years).to_string();
        grid.row([
            event.id.clone(),
            percent(event.chance.value),
            range(event.chance.low, event.chance.high, percent),
            number(event.firings.value),
            event.first.map_or("never".into(), |first| month(first.median)),
            event.first.map_or(String::new(), |first| range(first.p10, first.p90, month)),
            if verbose { event.title.clone().unwrap_or_default() } else { shares(event) },
        ]);
        for (position, option) in (1..).zip(&event.options).filter(|_| verbose && event.first.is_some()) {
            let mut cells = [const { String::new() }; 7];
            (cells[0], cells[1]) = (format!("  option {position}"), percent(option.share));
            (cells[2], cells[6]) = (range(option.low, option.high, percent), format!("  {}", option.text));
            grid.row(cells);
        }
    }
    writeln!(out)?;
    grid.write(out)?;
    if shown < events.len() {
        let never = events[shown..].iter().filter(|event| event.first.is_none()).count() as u64;
        let (rest, never) = (grouped((events.len() - shown) as u64), grouped(never));
        writeln!(
            out,
            "...and {rest} more, of which {never} never happened. --verbose or --format csv lists them all."
        )?;
    }
    writeln!(
        out,
        "\nChance: of happening at least once. Times: in an average campaign. First: the median date of the first time;"
    )?;
    writeln!(out, "eight campaigns in ten, of those that see it, fall between early and late.")?;
    for event in &events {
        if let Some(share) = event.pin_unavailable {
            let (id, share) = (printable(&event.id), percent(share.value));
            writeln!(
                out,
                "The pinned option of {id} was not available in {share} of its firings, so another was drawn."
            )?;
        }
    }
    Ok(())
}

fn shares(event: &EventOdds) -> String {
    if event.decision {
        return "(decision)".into();
    }
    if event.first.is_none() || matches!(&event.options[..], [only] if only.share == 1.0) {
        return String::new();
    }
    let whole = |share: f64| match (share * 100.0).round() {
        0.0 if share > 0.0 => "<1%".into(),
        100.0 if share < 1.0 => ">99%".into(),
        rounded => format!("{rounded}%"),
    };
    let mut shares: Vec<String> = event.options.iter().take(MAX_OPTIONS).map(|option| whole(option.share)).collect();
    shares.extend((event.options.len() > MAX_OPTIONS).then(|| "...".to_owned()));
    shares.join(" / ")
}

fn range(low: f64, high: f64, show: impl Fn(f64) -> String) -> String {
    format!("{} to {}", show(low), show(high))
}

pub(super) fn write_goals(goals: &[GoalOdds], campaigns: u64, seed: u64, out: &mut dyn Write) -> io::Result<()> {
    if goals.is_empty() {
        return Ok(());
    }
    let mut grid = Grid::with_headings(&["Goal", "Measure", ">Result", "95% range", "Wanted", "Verdict"]);
    let mut notes = Vec::new();
    for goal in goals {
        let show = |value: f64| match goal.measure {
            Measure::Chance | Measure::Always => percent(value),
            Measure::Median if value == f64::INFINITY => "never".into(),
            Measure::Mean | Measure::Median => number(value),
        };
        let unbroken = |low: f64, high: f64| range(low, high, show).replace(' ', "\u{a0}");
        grid.row([
            goal.name.clone(),
            goal.measure.name().into(),
            show(goal.estimate.value),
            if goal.campaigns == 0 { String::new() } else { unbroken(goal.estimate.low, goal.estimate.high) },
            goal.between.map_or(String::new(), |[low, high]| unbroken(low, high)),
            goal.verdict.map_or("", |verdict| verdict.name()).into(),
        ]);
        let name = printable(&goal.name);
        if goal.campaigns < campaigns {
            notes.push(format!(
                "\"{name}\" counts only the {} in which its `given` held.",
                count_of(goal.campaigns as usize, "campaign")
            ));
        }
        if goal.rough && goal.campaigns > 0 {
            notes.push(format!("\"{name}\" was other than zero in so few campaigns that its range is rough."));
        }
        notes.extend(goal.broken_in.map(|campaign| {
            format!("\"{name}\" is broken in campaign {campaign}; `portent run` with `--seed {seed} --campaign {campaign}` shows how.")
        }));
    }
    writeln!(out)?;
    grid.write(out)?;
    if !notes.is_empty() {
        writeln!(out, "\n{}", notes.join("\n"))?;
    }
    Ok(())
}
