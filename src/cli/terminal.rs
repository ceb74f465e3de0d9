//! Standard output for results; standard error for messages and progress.

use std::io::{self, Write};
use std::path::Path;

use crate::Error;
use crate::model::{Model, Problem};
use crate::report::Report;
use crate::source::{Diagnostic, Sources, count_of, render, write_atomically};
use crate::study::Sample;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::args::Output;
use super::interrupt;

/// A command that was asked something else shows no more warnings than this.
const FEW_WARNINGS: usize = 5;

/// A message that cannot be shown is no reason to stop.
pub fn say(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

pub fn show(diagnostics: &[Diagnostic], sources: &Sources) {
    say(&render(diagnostics, sources, true));
}

/// Warnings about what was typed with a flag are always shown, as `check` is not given it; the rest only if asked for.
pub fn show_briefly(model: &Model, with_the_rest: bool) {
    let sources = &model.sources;
    let is_typed =
        |it: &&Problem| it.diagnostics[0].span.is_some_and(|span| sources.file(span.file).name.starts_with("--"));
    let (typed, others): (Vec<_>, Vec<_>) =
        model.outlook.problems.iter().filter(|it| with_the_rest || is_typed(it)).partition(is_typed);
    // A game's mod has dozens, and the first few would bury each answer without bearing on it.
    let is_crowded = others.len() > FEW_WARNINGS && !model.game.is_absent();
    let (shown, rest) = others.split_at(if is_crowded { 0 } else { others.len().min(FEW_WARNINGS) });
    typed.iter().chain(shown).for_each(|problem| show(&[Problem::summary(&problem.diagnostics, sources)], sources));
    if is_crowded {
        say(&format!("The mod has {}; `portent check` lists them.\n\n", count_of(rest.len(), "warning")));
    } else if !rest.is_empty() {
        say(&format!("...and {}; `portent check` lists them.\n\n", count_of(rest.len(), "more warning")));
    }
}

pub fn deliver(report: &impl Report, output: &Output) -> Result<(), Error> {
    emit(output.out.as_deref(), |out| report.write(output.format(), out))
}

/// Writes a result to a file, or else to standard output, whose reader is free to stop reading.
pub fn emit(path: Option<&Path>, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    if let Some(path) = path {
        return Ok(write_atomically(path, fill)?);
    }
    let mut out = io::BufWriter::new(io::stdout().lock());
    match fill(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::error("unwritable", format!("cannot write the result: {error}")).into())
        }
        _ => Ok(()),
    }
}

/// Runs a study with a bar, which is drawn only on a terminal. If its number of campaigns is not known, that goes by the
/// study's own forecast. Ctrl-C cancels it.
pub fn with_progress<T>(campaigns: Option<u64>, sample: Sample, study: impl FnOnce(&Sample) -> T) -> T {
    let (bar, template) = match campaigns {
        Some(campaigns) => (ProgressBar::new(campaigns), "{bar:40} {human_pos}/{human_len} campaigns, {eta} to go"),
        None => (ProgressBar::new_spinner(), "{spinner} {human_pos} campaigns so far"),
    };
    let style =
        |template: &str| ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = bar.with_style(style(template)).with_finish(ProgressFinish::AndClear);
    let forecast = |more: u64| {
        let allowed = sample.budget.map_or(more, |budget| more.min(budget.campaigns_left(bar.position())));
        bar.set_length(bar.position().saturating_add(allowed));
        bar.set_style(style("{bar:40} {human_pos} of about {human_len} campaigns, about {eta} to go"));
    };
    let sample = Sample { cancelled: interrupt::listen(), ..sample };
    if bar.is_hidden() {
        study(&sample)
    } else {
        study(&Sample { progress: &|| bar.inc(1), forecast: &forecast, ..sample })
    }
}
