//! The verdicts of `test`, for people and for CI servers.

use std::io::{self, Write};

use serde::Serialize;

use super::csv::{Cell, Sheet};
use super::words::{law, write_assumptions};
use super::{Report, goals, partial_mark};
use crate::model::Measure;
use crate::source::{Error, count_of, list_of, printable};
use crate::study::{GoalOdds, Trial, Verdict};

/// The trials of one or more scenarios.
pub struct Trials {
    /// In the order in which to report them.
    pub scenarios: Vec<Tested>,
    /// A goal that is still unsure at the end fails too.
    pub strict: bool,
}

/// One scenario's part in [`Trials`].
pub struct Tested {
    /// The scenario's path, as it was typed.
    pub name: String,
    /// Its verdicts, or why it could not be loaded or played.
    pub outcome: Result<Trial, Error>,
}

#[derive(Serialize)]
struct TrialJson<'t> {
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
struct TrialsJson<'t> {
    passed: bool,
    /// With one scenario, its trial says this.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    partial: bool,
    #[serde(flatten)]
    only: Option<&'t Trial>,
    scenarios: Vec<TrialJson<'t>>,
}

impl Serialize for Trials {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let scenarios = self.scenarios.iter().map(|tested| TrialJson {
            scenario: &tested.name,
            passed: tested.passes(self.strict),
            trial: tested.outcome.as_ref().ok(),
            error: tested.outcome.as_ref().err().map(Error::to_string),
            replays: tested.goals().iter().filter_map(|goal| goal.replay.as_deref()).collect(),
        });
        let only = if let [only] = &self.scenarios[..] { only.outcome.as_ref().ok() } else { None };
        TrialsJson {
            passed: self.pass(),
            partial: only.is_none() && self.is_partial(),
            only,
            scenarios: scenarios.collect(),
        }
        .serialize(serializer)
    }
}

impl Tested {
    fn passes(&self, strict: bool) -> bool {
        self.outcome.as_ref().is_ok_and(|trial| trial.passes(strict))
    }

    /// Whether Ctrl-C cut it short, or came before its turn.
    fn is_partial(&self) -> bool {
        let is_interruption = |error: &Error| error.diagnostics.iter().any(|it| it.code == "interrupted");
        self.outcome.as_ref().map_or_else(is_interruption, |trial| trial.partial)
    }

    pub(super) fn goals(&self) -> &[GoalOdds] {
        self.outcome.as_ref().map_or(&[], |trial| &trial.goals)
    }
}

impl Trials {
    /// Whether every scenario ran, and no goal failed.
    pub fn pass(&self) -> bool {
        self.scenarios.iter().all(|tested| tested.passes(self.strict))
    }

    fn is_partial(&self) -> bool {
        self.scenarios.iter().any(Tested::is_partial)
    }

    pub(super) fn goals(&self) -> impl Iterator<Item = &GoalOdds> {
        self.scenarios.iter().flat_map(Tested::goals)
    }

    /// What was found, and how far it can be trusted.
    fn summary(&self) -> Vec<String> {
        let count = |test: &dyn Fn(&GoalOdds) -> bool| self.goals().filter(|goal| test(goal)).count();
        let [met, missed, unsure] = [Verdict::Met, Verdict::Missed, Verdict::Unsure]
            .map(|verdict| count(&|goal| goal.verdict == Some(verdict) && !goal.is_unmeasured()));
        let untested = self.scenarios.iter().filter(|tested| tested.outcome.is_err()).count();
        let others = [(missed, "missed"), (unsure, "unsure"), (count(&GoalOdds::is_unmeasured), "not measured")];
        let counts = [(met, "met")].into_iter().chain(others.into_iter().filter(|other| other.0 > 0));
        let counts = counts.map(|(count, what)| format!("{count} {what}"));
        let counts = counts.chain((untested > 0).then(|| format!("{} not tested", count_of(untested, "scenario"))));
        let outcome = if self.is_partial() {
            "Interrupted"
        } else if self.pass() {
            "Passed"
        } else {
            "Failed"
        };

        let unguaranteed =
            |measure: Measure| self.goals().filter(move |it| it.measure == measure && it.guaranteed == Some(false));
        let means: Vec<String> = unguaranteed(Measure::Mean).map(|goal| format!("\"{}\"", goal.name)).collect();
        let [sure, doubtful] = [true, false].map(|it| count(&|goal| goal.guaranteed == Some(it)));
        let promise = match (sure, doubtful) {
            (1.., 0) => " The chance of a wrong verdict in a scenario is at most 1%.",
            _ => "",
        };
        let lines = [
            Some(format!("{outcome}: {}.{promise}", list_of(counts, "and"))),
            unguaranteed(Measure::Always).next().map(|_| {
                "An `always` that is met never broke. At 99% confidence, it breaks in under 1 campaign in 800.".into()
            }),
            (!means.is_empty()).then(|| {
                format!(
                    "No guarantee covers {}: a mean needs close bounds on its value, which `min` and `max` can give.",
                    list_of(means, "or")
                )
            }),
            (sure > 0 && doubtful > 0)
                .then(|| "For the other goals, the chance of a wrong verdict in a scenario is at most 1%.".into()),
            (unsure > 0 && !self.is_partial())
                .then(|| "An unsure goal could not be shown to hold or to fail; only --strict fails on it.".into()),
        ];
        lines.into_iter().flatten().collect()
    }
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
                        "{name}: {}{} of seed {}. {}",
                        partial_mark(trial.partial),
                        count_of(trial.campaigns as usize, "campaign"),
                        trial.seed,
                        law(trial.law)
                    )?;
                    write_assumptions(&trial.assumptions, verbose, out)?;
                    goals::write(&trial.goals, verbose, out)?;
                }
            }
            writeln!(out)?;
        }
        self.summary().iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut sheet = Sheet::new(out, &["row", "id", "text", "scenario", "value", "low", "high", "verdict"])?;
        for tested in &self.scenarios {
            for goal in tested.goals() {
                let names = ["goal", &goal.name, goal.measure.name(), &tested.name].map(Cell::Text);
                sheet.row(
                    names.into_iter().chain(goals::numbers(goal.estimate)).chain([Cell::Text(goals::verdict(goal))]),
                )?;
                for (row, text, estimate) in goals::further_rows(goal) {
                    let names = [row, &goal.name, &text, &tested.name].map(Cell::Text);
                    sheet.row(names.into_iter().chain(goals::numbers(estimate)))?;
                }
            }
            match &tested.outcome {
                Err(error) => sheet.row(["error", "", &error.to_string(), &tested.name].map(Cell::Text))?,
                Ok(trial) => {
                    if trial.partial {
                        sheet.row(["setting", "partial", "true", &tested.name].map(Cell::Text))?;
                    }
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
