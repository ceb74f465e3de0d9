//! The verdict on a set of files.

use std::io::{self, Write};

use serde::Serialize;

use super::Report;
use super::csv::{BLANK, Cell, Sheet};
use super::words::write_assumptions;
use crate::load::Loaded;
use crate::model::{Assumption, KindId};
use crate::source::{Diagnostic, Error, Position, Severity, Sources, count_of, list_of};

/// What loading found. The counts are `None` if it failed.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Checked {
    pub events: Option<usize>,
    pub decisions: Option<usize>,
    /// Those that exist at the start.
    pub nations: Option<usize>,
    /// Of a journal that was checked by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<usize>,
    pub assumptions: Vec<Assumption>,
    diagnostics: Vec<Problem>,
}

#[derive(Clone, Debug, Serialize)]
struct Problem {
    severity: Severity,
    code: &'static str,
    #[serde(flatten)]
    position: Option<Position>,
    message: String,
    help: Option<String>,
}

impl Checked {
    pub fn new(outcome: &Result<Loaded, Error>) -> Self {
        let Loaded { model, warnings } = match outcome {
            Ok(loaded) => loaded,
            Err(error) => return Self { diagnostics: problems(&error.diagnostics, &error.sources), ..Self::default() },
        };
        let decisions = model.events.iter().filter(|event| event.is_decision()).count();
        Self {
            events: Some(model.events.len() - decisions),
            decisions: Some(decisions),
            nations: Some(
                model.world.nations().filter(|&nation| model.world.starts_existing(KindId::NATION, nation)).count(),
            ),
            steps: None,
            assumptions: model.assumptions.clone(),
            diagnostics: problems(warnings, &model.sources),
        }
    }

    /// `steps` is `None` if the journal was refused.
    pub fn of_journal(steps: Option<usize>, diagnostics: &[Diagnostic], sources: &Sources) -> Self {
        Self { steps, diagnostics: problems(diagnostics, sources), ..Self::default() }
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.diagnostics.iter().filter(|problem| problem.severity == severity).count()
    }
}

fn problems(diagnostics: &[Diagnostic], sources: &Sources) -> Vec<Problem> {
    let problem = |diagnostic: &Diagnostic| Problem {
        severity: diagnostic.severity,
        code: diagnostic.code,
        position: diagnostic.span.map(|span| sources.position(span)),
        message: diagnostic.message.clone(),
        help: diagnostic.help.clone(),
    };
    diagnostics.iter().map(problem).collect()
}

impl Report for Checked {
    fn write_text(&self, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
        let counts =
            [(self.events, "event"), (self.decisions, "decision"), (self.nations, "nation"), (self.steps, "step")];
        let checked = list_of(counts.iter().filter_map(|&(count, noun)| Some(count_of(count?, noun))), "and");
        match (self.count(Severity::Error), self.count(Severity::Warning)) {
            (0, 0) => writeln!(out, "Checked {checked}: no problems.")?,
            (0, warnings) => writeln!(out, "Checked {checked}: {}.", count_of(warnings, "warning"))?,
            (errors, _) => writeln!(out, "Found {}.", count_of(errors, "error"))?,
        }
        write_assumptions(&self.assumptions, verbose, out)
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut sheet = Sheet::new(out, &["row", "id", "text", "file", "line", "column", "help"])?;
        for Problem { severity, code, position, message, help } in &self.diagnostics {
            let severity = if *severity == Severity::Error { "error" } else { "warning" };
            let place = position.as_ref().map_or([BLANK; 3], |at| {
                [Cell::Text(&at.file), Cell::Number(at.line as f64), Cell::Number(at.column as f64)]
            });
            let help = Cell::Text(help.as_deref().unwrap_or_default());
            sheet.row([[severity, code, message].map(Cell::Text), place].concat().into_iter().chain([help]))?;
        }
        sheet.finish_with(&[], &self.assumptions)
    }
}
