//! The verdicts of `test`, for people and for CI servers.

use std::io::{self, Write};

use maud::{PreEscaped, html};
use serde::Serialize;

use super::csv::{Cell, Sheet};
use super::words::{law, write_assumptions};
use super::{Report, goals};
use crate::source::{Error, count_of, list_of, printable};
use crate::study::{GoalOdds, Trial, Verdict};

/// The trials of one or more scenarios.
pub struct Trials {
    pub scenarios: Vec<Tested>,
    /// A goal that is still unsure at the end fails too.
    pub strict: bool,
}

pub struct Tested {
    /// The scenario's path, as it was typed.
    pub name: String,
    pub outcome: Result<Trial, Error>,
}

#[derive(Serialize)]
struct Entry<'t> {
    scenario: &'t str,
    passed: bool,
    #[serde(flatten)]
    trial: Option<&'t Trial>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    /// For each broken `always`, the command that shows it.
    replays: Vec<&'t str>,
}

/// With one scenario, its figures stand at the top as well.
#[derive(Serialize)]
struct Entries<'t> {
    passed: bool,
    #[serde(flatten)]
    only: Option<&'t Trial>,
    scenarios: Vec<Entry<'t>>,
}

impl Serialize for Trials {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let scenarios = self.scenarios.iter().map(|tested| Entry {
            scenario: &tested.name,
            passed: tested.passes(self.strict),
            trial: tested.outcome.as_ref().ok(),
            error: tested.outcome.as_ref().err().map(Error::to_string),
            replays: tested.goals().iter().filter_map(|goal| goal.replay.as_deref()).collect(),
        });
        let only = if let [only] = &self.scenarios[..] { only.outcome.as_ref().ok() } else { None };
        Entries { passed: self.pass(), only, scenarios: scenarios.collect() }.serialize(serializer)
    }
}

impl Tested {
    fn passes(&self, strict: bool) -> bool {
        self.outcome.as_ref().is_ok_and(|trial| trial.passes(strict))
    }

    fn goals(&self) -> &[GoalOdds] {
        self.outcome.as_ref().map_or(&[], |trial| &trial.goals)
    }
}

impl Trials {
    pub fn pass(&self) -> bool {
        self.scenarios.iter().all(|tested| tested.passes(self.strict))
    }

    fn fails(&self, goal: &GoalOdds) -> bool {
        goal.verdict == Some(Verdict::Missed) || (self.strict && goal.verdict == Some(Verdict::Unsure))
    }

    /// JUnit's XML: a suite for each scenario, and a case for each goal. One with no verdict is skipped.
    pub fn write_junit(&self, out: &mut dyn Write) -> io::Result<()> {
        let clean = |text: &str| printable(text).replace(['\u{fffe}', '\u{ffff}'], "");
        let is_skipped = |goal: &GoalOdds| !self.fails(goal) && goal.verdict != Some(Verdict::Met);
        let document = html! {
            (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
            testsuites name="portent" {
                @for tested in &self.scenarios {
                    @let (name, errors) = (clean(&tested.name), usize::from(tested.outcome.is_err()));
                    @let count = |test: &dyn Fn(&GoalOdds) -> bool| tested.goals().iter().filter(|goal| test(goal)).count();
                    testsuite name=(name) tests=(tested.goals().len() + errors) errors=(errors)
                        failures=(count(&|goal| self.fails(goal))) skipped=(count(&is_skipped)) {
                        @if let Err(error) = &tested.outcome {
                            testcase classname=(name) name="loads and runs" { error message=(clean(&error.to_string())) {} }
                        }
                        @for goal in tested.goals() {
                            @let said = clean(&verdict_in_words(goal));
                            testcase classname=(name) name=(clean(&goal.name)) {
                                @if self.fails(goal) { failure message=(said) {} }
                                @else if is_skipped(goal) { skipped message=(said) {} }
                            }
                        }
                    }
                }
            }
        };
        writeln!(out, "{}", document.into_string())
    }
}

fn verdict_in_words(goal: &GoalOdds) -> String {
    let wanted = goal.between.map(|_| format!(", wanted {}", goals::wanted(goal))).unwrap_or_default();
    let value = goals::figure(goal.measure, goal.estimate.value);
    let head = format!(
        "{} {value} ({}){wanted}. {}",
        goal.measure.name(),
        goals::interval(goal),
        goals::notes(goal).join(" ")
    );
    head.trim_end().replace('\u{a0}', " ")
}

impl Report for Trials {
    fn write_text(&self, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
        for tested in &self.scenarios {
            let name = printable(&tested.name);
            match &tested.outcome {
                Err(_) => writeln!(out, "{name}: could not be tested.")?,
                Ok(trial) => {
                    writeln!(
                        out,
                        "{name}: {} of seed {}. {}",
                        count_of(trial.campaigns as usize, "campaign"),
                        trial.seed,
                        law(trial.law)
                    )?;
                    write_assumptions(&trial.assumptions, verbose, out)?;
                    goals::write(&trial.goals, out)?;
                }
            }
            writeln!(out)?;
        }
        let trials = || self.scenarios.iter().filter_map(|tested| tested.outcome.as_ref().ok());
        let count = |verdict: Verdict| trials().map(|trial| trial.count(verdict)).sum::<usize>();
        let counts = [Verdict::Met, Verdict::Missed, Verdict::Unsure]
            .into_iter()
            .filter(|&verdict| verdict == Verdict::Met || count(verdict) > 0);
        let counts = list_of(counts.map(|verdict| format!("{} {}", count(verdict), verdict.name())), "and");
        writeln!(
            out,
            "{}: {counts}. The chance of a wrong verdict in a scenario is at most 1%.",
            if self.pass() { "Passed" } else { "Failed" }
        )?;
        if count(Verdict::Unsure) > 0 {
            writeln!(out, "An unsure goal lies too near an end of its range to tell; only --strict fails on it.")?;
        }
        Ok(())
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut sheet = Sheet::new(out, &["row", "id", "text", "scenario", "value", "low", "high", "verdict"])?;
        for tested in &self.scenarios {
            for goal in tested.goals() {
                let names = ["goal", &goal.name, goal.measure.name(), &tested.name].map(Cell::Text);
                sheet.row(
                    names.into_iter().chain(goals::numbers(goal.estimate)).chain([Cell::Text(goals::verdict(goal))]),
                )?;
            }
            match &tested.outcome {
                Err(error) => sheet.row(["error", "", &error.to_string(), &tested.name].map(Cell::Text))?,
                Ok(trial) => {
                    sheet.row(["setting", "law", trial.law.name(), &tested.name].map(Cell::Text))?;
                    trial
                        .assumptions
                        .iter()
                        .try_for_each(|it| sheet.row(["assumed", &it.name, &it.value, &tested.name].map(Cell::Text)))?;
                }
            }
        }
        sheet.finish()
    }
}
