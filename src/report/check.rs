//! The verdict on a set of files.

use std::io::{self, Write};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use super::Report;
use super::csv::{BLANK, Cell, Sheet};
use super::findings::urgency;
use super::words::{Grid, plural, write_assumptions};
use crate::load::{Baseline, Loaded};
use crate::model::{Assumption, Constant, KindId, Problem, Role, Symbol, Type, Urgency};
use crate::source::{Diagnostic, Error, Position, Severity, Sources, count_of, grouped, list_of, number, printable};

/// What loading found. The counts are `None` if it failed.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Checked {
    /// How many there are, not counting decisions.
    pub events: Option<usize>,
    /// How many there are.
    pub decisions: Option<usize>,
    /// How many there are, in a game that has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focuses: Option<usize>,
    /// Likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub states: Option<usize>,
    /// Those that exist at the start.
    pub nations: Option<usize>,
    /// By each other kind of entity that scripts can name: those that exist at the start.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub entities: IndexMap<String, usize>,
    /// The value of each that the scripts declare, after any what-if.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub constants: IndexMap<String, serde_json::Value>,
    /// Of a journal that was checked by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<usize>,
    /// What the files left unsaid.
    pub assumptions: Vec<Assumption>,
    #[serde(rename = "diagnostics", serialize_with = "every_message")]
    pub(super) listed: Vec<MessageGroup>,
    /// The causes of the warnings that a baseline hides.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<String>,
    /// The files that its diagnostics point into.
    #[serde(skip)]
    pub sources: Arc<Sources>,
}

/// An error, or every warning or note that has one cause.
#[derive(Clone, Debug)]
pub(super) struct MessageGroup {
    pub diagnostics: Vec<Diagnostic>,
    positions: Vec<Option<Position>>,
    pub cause: Option<String>,
    pub urgency: Option<Urgency>,
    events: Vec<String>,
}

#[derive(Serialize)]
struct Message<'l> {
    severity: Severity,
    code: &'static str,
    #[serde(flatten)]
    position: &'l Option<Position>,
    message: &'l str,
    help: &'l Option<String>,
    cause: &'l Option<String>,
    urgency: Option<Urgency>,
    /// Only the first message of a cause has them.
    events: &'l [String],
}

impl MessageGroup {
    fn new(diagnostics: Vec<Diagnostic>, sources: &Sources) -> Self {
        let positions = diagnostics.iter().map(|it| it.span.map(|span| sources.position(span))).collect();
        Self { diagnostics, positions, cause: None, urgency: None, events: Vec::new() }
    }

    fn messages(&self) -> impl Iterator<Item = Message<'_>> {
        self.diagnostics.iter().zip(&self.positions).enumerate().map(|(index, (diagnostic, position))| Message {
            severity: diagnostic.severity,
            code: diagnostic.code,
            position,
            message: &diagnostic.message,
            help: &diagnostic.help,
            cause: &self.cause,
            urgency: self.urgency,
            events: if index == 0 { &self.events } else { &[] },
        })
    }
}

fn every_message<S: Serializer>(listed: &[MessageGroup], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(listed.iter().flat_map(MessageGroup::messages))
}

impl Checked {
    /// Sums up what [`load`](crate::load::load) returned.
    pub fn new(outcome: &Result<Loaded, Error>) -> Self {
        let (model, notes) = match outcome {
            Ok(loaded) => (&loaded.model, &loaded.notes),
            Err(error) => return Self::of_journal(None, &error.diagnostics, error.sources.clone()),
        };
        let listed = |problem: &Problem| MessageGroup {
            cause: Some(problem.cause.clone()),
            urgency: Some(problem.urgency),
            events: problem.events.iter().map(|&event| model.event(event).id.clone()).collect(),
            ..MessageGroup::new(problem.diagnostics.clone(), &model.sources)
        };
        let noted = |same: &[Diagnostic]| MessageGroup {
            cause: Some(same[0].code.into()),
            ..MessageGroup::new(same.to_vec(), &model.sources)
        };
        let notes = notes.chunk_by(|a, b| a.code == b.code).map(noted);
        let count = |role: Role| model.events.iter().filter(|event| event.role == role).count();
        let has_focuses = count(Role::Internal) > 0;
        let world = &model.world;
        let existing = |kind: KindId| world.kind(kind).members().filter(|&it| world.starts_existing(kind, it)).count();
        let kinds = (0..).map(KindId).zip(&world.kinds).filter(|it| it.0 > KindId::NATION && model.game.is_absent());
        let value = |constant: &Constant| match constant.of_type {
            Type::Boolean => (constant.value != 0.0).into(),
            Type::String => world.text(Symbol::from_value(constant.value)).into(),
            Type::Number | Type::Set | Type::List => constant.value.into(),
        };
        Self {
            events: Some(count(Role::Event)),
            decisions: Some(count(Role::Decision)),
            focuses: has_focuses.then(|| count(Role::Focus)),
            states: world.find_kind("state").filter(|_| has_focuses).map(existing),
            nations: Some(existing(KindId::NATION)),
            entities: kinds.map(|(id, kind)| (kind.noun.to_string(), existing(id))).collect(),
            constants: model.constants.iter().map(|constant| (constant.name.clone(), value(constant))).collect(),
            assumptions: model.assumptions.clone(),
            listed: model.outlook.problems.iter().map(listed).chain(notes).collect(),
            sources: model.sources.clone(),
            ..Self::default()
        }
    }

    /// `steps` is `None` if the journal was refused.
    pub fn of_journal(steps: Option<usize>, diagnostics: &[Diagnostic], sources: Arc<Sources>) -> Self {
        let listed = |diagnostic: &Diagnostic| MessageGroup {
            cause: (!diagnostic.is_error()).then(|| format!("{}: {}", diagnostic.code, diagnostic.message)),
            ..MessageGroup::new(vec![diagnostic.clone()], &sources)
        };
        Self { steps, listed: diagnostics.iter().map(listed).collect(), sources: sources.clone(), ..Self::default() }
    }

    /// Hides the warnings that a baseline has.
    pub fn accept(&mut self, baseline: &Baseline) {
        let is_accepted = |it: &mut MessageGroup| it.cause.as_ref().is_some_and(|cause| baseline.accepts(cause));
        self.accepted.extend(self.listed.extract_if(.., is_accepted).filter_map(|it| it.cause));
    }

    /// Warnings that have one cause count once.
    pub fn count(&self, severity: Severity) -> usize {
        self.listed.iter().filter(|it| it.diagnostics[0].severity == severity).count()
    }

    /// One for each cause, in the order in which to mend them.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.listed.iter().map(|it| Problem::summary(&it.diagnostics, &self.sources)).collect()
    }
}

impl Report for Checked {
    fn write_text(&self, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
        let counts = [
            (self.events, "event"),
            (self.decisions, "decision"),
            (self.focuses, "focus"),
            (self.nations, "nation"),
            (self.states, "state"),
            (self.steps, "step"),
        ];
        let counts = counts.iter().filter_map(|&(count, noun)| Some(count_of(count?, noun)));
        let entities = self.entities.iter().map(|(noun, &count)| {
            format!("{} {}", grouped(count as u64), if count == 1 { noun.clone() } else { plural(noun) })
        });
        let constants = (!self.constants.is_empty()).then(|| count_of(self.constants.len(), "constant"));
        let checked = list_of(counts.chain(entities).chain(constants), "and");
        let checked = printable(&checked);
        let counted =
            |same: &[MessageGroup]| Some(format!("{} {}", grouped(same.len() as u64), urgency(same[0].urgency?)));
        let kinds: Vec<String> = self.listed.chunk_by(|a, b| a.urgency == b.urgency).filter_map(counted).collect();
        let kinds = if kinds.len() > 1 { format!(" ({})", kinds.join(", ")) } else { String::new() };
        let accepted = match self.accepted.len() {
            0 => String::new(),
            count => format!(", besides {} in the baseline", grouped(count as u64)),
        };
        match (self.count(Severity::Error), self.count(Severity::Warning)) {
            (0, 0) => writeln!(out, "Checked {checked}: no problems{accepted}.")?,
            (0, warnings) => writeln!(out, "Checked {checked}: {}{kinds}{accepted}.", count_of(warnings, "warning"))?,
            (errors, _) => writeln!(out, "Found {}.", count_of(errors, "error"))?,
        }
        if verbose && !self.constants.is_empty() {
            let shown = |value: &serde_json::Value| value.as_f64().map_or_else(|| value.to_string(), number);
            let each = self.constants.iter().map(|(name, value)| format!("{name}\u{a0}=\u{a0}{}", shown(value)));
            writeln!(out)?;
            Grid::plain().row(["Constants:", &each.collect::<Vec<_>>().join("; ")]).write(out)?;
        }
        write_assumptions(&self.assumptions, verbose, out)
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut sheet = Sheet::new(out, &["row", "id", "text", "file", "line", "column", "help", "cause", "events"])?;
        for Message { severity, code, position, message, help, cause, events, .. } in
            self.listed.iter().flat_map(MessageGroup::messages)
        {
            let place = position.as_ref().map_or([BLANK; 3], |at| {
                [Cell::Text(&at.file), Cell::Number(at.line as f64), Cell::Number(at.column as f64)]
            });
            let events = events.join(" ");
            let rest = [help.as_deref().unwrap_or_default(), cause.as_deref().unwrap_or_default(), &events];
            sheet.row([[severity.name(), code, message].map(Cell::Text), place, rest.map(Cell::Text)].concat())?;
        }
        for (name, value) in &self.constants {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            sheet.row([
                Cell::Text("constant"),
                Cell::Text(name),
                value.as_f64().map_or(Cell::Text(&text), Cell::Number),
            ])?;
        }
        sheet.finish_with(&[], &self.assumptions)
    }
}
