//! The verdicts of `test`, as the XML that CI servers read.

use std::io::{self, Write};

use maud::{PreEscaped, html};

use super::{Tested, Trials, goals};
use crate::source::printable;
use crate::study::{GoalOdds, Verdict};

impl Tested {
    /// What kept it from running to its end.
    fn error(&self) -> Option<String> {
        match &self.outcome {
            Err(error) => Some(error.to_string()),
            Ok(trial) => trial.partial.then(|| "it was stopped before every goal had a verdict".into()),
        }
    }
}

impl Trials {
    fn fails(&self, goal: &GoalOdds) -> bool {
        goal.fails(self.strict)
    }

    /// JUnit's XML: a suite for each scenario, and a case for each goal. One with no verdict is skipped.
    pub fn write_junit(&self, out: &mut dyn Write) -> io::Result<()> {
        let clean = |text: &str| printable(text).replace(['\u{fffe}', '\u{ffff}'], "");
        let is_skipped = |goal: &GoalOdds| !self.fails(goal) && goal.verdict != Some(Verdict::Met);
        let document = html! {
            (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
            testsuites name="portent" {
                @for tested in &self.scenarios {
                    @let (name, errors) = (clean(&tested.name), usize::from(tested.error().is_some()));
                    @let count = |test: &dyn Fn(&GoalOdds) -> bool| tested.goals().iter().filter(|goal| test(goal)).count();
                    testsuite name=(name) tests=(tested.goals().len() + errors) errors=(errors)
                        failures=(count(&|goal| self.fails(goal))) skipped=(count(&is_skipped)) {
                        @if let Some(error) = tested.error() {
                            testcase classname=(name) name="loads and runs" { error message=(clean(&error)) {} }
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
    let value = goals::result(goal);

    let interval = if goal.estimate.low.is_nan() { String::new() } else { format!(" ({})", goals::interval(goal)) };
    let head = format!("{} {value}{interval}{wanted}. {}", goal.measure.name(), goals::notes(goal).join(" "));
    head.trim_end().replace('\u{a0}', " ")
}
