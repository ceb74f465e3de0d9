//! Commands on a journal by itself.

use std::path::Path;

use crate::journal::{Journal, Reading};
use crate::report::Checked;
use crate::report::journal::{diagnostic_line, printout_line, write_dot, write_json, write_summary, write_svg};
use crate::source::{Diagnostic, Sources};

use super::CommandResult;
use super::args::{self, JournalFormat};
use super::terminal::{emit, say};

/// Like the scenario, the journal is left for the end of the process to free.
fn read(path: &Path, sources: &mut Sources) -> Result<&'static Reading, Diagnostic> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let file = sources.read(path, name)?;
    Ok(Box::leak(Box::new(Journal::read(sources, file)?)))
}

pub fn describe(args: &args::Journal) -> CommandResult {
    let mut sources = Sources::default();
    let reading = match read(&args.file, &mut sources) {
        Ok(reading) => reading,
        Err(refusal) => {
            say(&(diagnostic_line(&refusal, &sources) + "\n"));
            return Ok(false);
        }
    };
    let warnings = reading.warnings.iter().map(|warning| diagnostic_line(warning, &sources));
    let printouts = reading.printouts.iter().map(|printout| printout_line(printout, &sources));
    say(&warnings.chain(printouts).map(|line| line + "\n").collect::<String>());
    emit(args.out.as_deref(), |out| match args::chosen_format(args.format, args.out.as_deref()) {
        None | Some(JournalFormat::Text) => write_summary(&reading.journal, args.steps, out),
        Some(JournalFormat::Json) => write_json(&reading.journal, args.steps, out),
        Some(JournalFormat::Dot) => write_dot(&reading.journal, out),
        Some(JournalFormat::Svg) => write_svg(&reading.journal, out),
    })?;
    Ok(true)
}

pub fn check(path: &Path) -> Checked {
    let mut sources = Sources::default();
    let (steps, diagnostics) = match read(path, &mut sources) {
        Ok(reading) => (Some(reading.journal.step_count()), reading.warnings.clone()),
        Err(refusal) => (None, vec![refusal]),
    };
    Checked::of_journal(steps, &diagnostics, sources.into())
}
