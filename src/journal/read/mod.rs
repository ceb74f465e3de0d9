//! Plays a journal's entries in order. [`JournalReader::run`] sends each kind of entry to the file that handles it.

mod alias;
mod call;
mod connect;
mod debug;
mod effects;
mod holdings;
mod mechanisms;
mod moves;
mod observe;
mod remarks;
mod resolve;
mod revise;
mod rules;
mod settings;
mod zoning;

use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};

use super::steps::{Change, Step};
use super::syntax::{self, Entries, Entry, Head, Kind, OrRefusal};
use super::world::{DecisionId, Id, Meter, Name, Names, World};
use super::{DateTag, Journal, Printout, Reading};
use crate::source::{Diagnostic, FileId, Severity, Span, count_of};
use alias::Aliases;
use call::Call;
use resolve::Cursor;
use settings::Preferences;

/// What is left of the warnings, and of the `DEBUG` output, after this many would go unread.
const MAX_MESSAGES: usize = 1000;
/// A refusal comes with this many of the warnings before it, which often show its cause.
const MAX_WARNINGS_WITH_A_REFUSAL: usize = 20;
/// An ordinary entry costs a few units of work. Only a journal that repeats something huge uses these up.
const WORK_AT_FIRST: i64 = 20_000_000;
const WORK_PER_ENTRY: i64 = 300;

/// What is kept of a journal's course, beside the world that it ends in.
#[derive(Debug, Default)]
pub struct Record {
    pub steps: Vec<Step>,
    pub changes: Vec<Change>,
    pub dates: Vec<DateTag>,
    /// Every name that a decision has had, so that a query may use a former one. Sorted by name at the end.
    pub namings: Vec<(DecisionId, Name)>,
    /// Likewise every transition that a decision has had, sorted by decision.
    pub exits: Vec<(DecisionId, Name)>,
}

type Watch<'a> = &'a mut dyn FnMut(usize, &World) -> ControlFlow<()>;

/// Hands out the ids of one kind.
#[derive(Default)]
struct Serial(usize);

impl Serial {
    fn next<T: Id>(&mut self) -> T {
        self.0 += 1;
        T::from_index(self.0 - 1)
    }
}

#[derive(Default)]
struct Serials {
    decisions: Serial,
    transitions: Serial,
    zones: Serial,
    mechanisms: Serial,
    rules: Serial,
}

#[derive(Default)]
struct JournalReader<'a> {
    world: World,
    names: Names,
    record: Record,
    serials: Serials,
    cursor: Cursor,
    /// In relative mode, the cursor to go back to.
    suspended: Option<Cursor>,
    slots: HashMap<Name, World>,
    aliases: Aliases,
    preferences: Preferences,
    /// Spares most `m` entries their search.
    assumed_mechanisms: HashSet<Name>,
    /// The entry of the file that is being played: inside an alias, the outermost `>`.
    entry: Span,
    warnings: Vec<Diagnostic>,
    warning_count: usize,
    printouts: Vec<Printout>,
    watch: Option<Watch<'a>>,
    watch_is_over: bool,
}

pub fn read(file: FileId, text: &str) -> OrRefusal<Reading> {
    let mut reader = JournalReader::default();
    reader.world.graph.meter.reset(WORK_AT_FIRST);
    reader.play(file, text).map_err(|refusal| reader.with_warnings(refusal))?;
    reader.world.graph.meter.reset(Meter::UNLIMITED);
    if Entries::new(file, text).next().is_none() {
        reader.entry = Span::new(file, 0..0);
        let help = "save it in your editor, or begin it with a line like `S Harbour`";
        reader.warn(|_| Diagnostic::warning("empty-file", "this journal has no entries").help(help));
    }

    let JournalReader { names, world, mut record, mut warnings, warning_count, printouts, .. } = reader;
    record.namings.sort_by_key(|naming| naming.1);
    record.exits.sort_by_key(|exit| exit.0);
    if let Some(last) = warnings.last_mut().filter(|_| warning_count > MAX_MESSAGES) {
        last.notes.push(format!("{} after this one not shown", count_of(warning_count - MAX_MESSAGES, "warning")));
    }
    Ok(Reading { journal: Journal { file, text: text.into(), names, world, record }, warnings, printouts })
}

/// Plays a text that [`read`] has accepted. Every id and name comes out the same again.
pub fn replay(file: FileId, text: &str, watch: Watch) {
    let outcome = JournalReader { watch: Some(watch), ..JournalReader::default() }.play(file, text);
    debug_assert_eq!(outcome, Ok(()));
}

impl JournalReader<'_> {
    fn play(&mut self, file: FileId, text: &str) -> OrRefusal<()> {
        self.record.steps.push(Step::default());
        for (start, entry) in Entries::new(file, text) {
            self.entry = entry.as_ref().map_or(Span::new(file, start..start), Entry::span);
            self.aliases.allow_for_an_entry();
            entry.and_then(|entry| self.run(&entry)).map_err(|problem| self.locate(problem, text))?;
            if self.watch_is_over {
                return Ok(());
            }
        }
        self.end_step();
        Ok(())
    }

    /// Points at the offending word if that is on the entry's first line, else at the entry.
    fn locate(&self, problem: Diagnostic, text: &str) -> Diagnostic {
        let on_first_line = |word: &Span| !text[self.entry.start as usize..word.start as usize].contains(['\n', '\r']);
        let span = problem.span.filter(on_first_line).unwrap_or(self.entry);
        let line = text[self.entry.start as usize..].split(['\n', '\r']).next().unwrap_or_default();
        syntax::with_habit_named(problem, line).at(span)
    }

    fn with_warnings(&self, mut refusal: Diagnostic) -> Diagnostic {
        let latest = &self.warnings[self.warnings.len().saturating_sub(MAX_WARNINGS_WITH_A_REFUSAL)..];
        refusal.related.extend(latest.iter().filter_map(|it| Some((it.span?, it.message.clone()))));
        if self.warning_count > latest.len() {
            refusal.notes.push(format!("{} not shown", count_of(self.warning_count - latest.len(), "other warning")));
        }
        refusal
    }

    fn run(&mut self, entry: &Entry) -> OrRefusal<()> {
        let call = &Call { head: entry.head.parse(Head::parse)?, arguments: &entry.arguments };
        self.world.graph.meter.allow(WORK_PER_ENTRY);
        if !matches!(call.head.kind, Kind::Annotate | Kind::Alias) && syntax::has_quoted_words(call.arguments) {
            self.warn(|_| {
                Diagnostic::warning("journal-syntax", "quotes do not make one name of several words")
                    .help(syntax::BRACKETS)
            });
        }
        let is_step = call.head.kind.is_step() && self.suspended.is_none();
        if is_step {
            self.begin_step(call.head);
        }
        match call.head.kind {
            Kind::Start => self.start(call),
            Kind::Observe => self.observe(call),
            Kind::Explore => self.explore(call),
            Kind::Return => self.go_back(call),
            Kind::Retrace => self.retrace(call),
            Kind::Action => self.act(call),
            Kind::Wait => self.wait(call),
            Kind::Warp => self.warp(call),
            Kind::End => self.end(call),
            Kind::Requirement => self.require(call),
            Kind::Effect => self.add_consequence(call),
            Kind::Apply => self.apply_now(call),
            Kind::Mechanism => self.declare_mechanism(call),
            Kind::Tag => self.tag(call),
            Kind::Annotate => self.annotate(call),
            Kind::Zone => self.rezone(call),
            Kind::Status => self.set_status(call),
            Kind::Unify => self.unify(call),
            Kind::Obviate => self.obviate(call),
            Kind::Extinguish => self.extinguish(call),
            Kind::Complicate => self.complicate(call),
            Kind::Rename => self.rename(call),
            Kind::Revert => self.revert(call),
            Kind::Fulfills => self.fulfill(call),
            Kind::Alias => self.define_alias(call),
            Kind::Custom => self.run_alias(call),
            Kind::Relative => self.relative(call),
            Kind::Domain => self.choose_domain(call),
            Kind::Preference => self.prefer(call),
            Kind::Debug => self.debug(call),
        }?;
        if is_step {
            self.fire_triggers()?;
            self.note_arrival();
        }
        self.check_work()
    }

    fn begin_step(&mut self, head: Head) {
        self.end_step();
        let first_change = self.record.changes.len() as u32;
        let position = self.step().position;
        let step = Step { position, kind: Some(head.kind), step_type: head.step_type, first_change, ..Step::default() };
        self.record.steps.push(step);
    }

    fn note_arrival(&mut self) {
        let position = self.world.position();
        let reached = position.and_then(|at| self.world.graph[at].name);
        let step = self.step();
        (step.moved, step.reached) = (step.position != position, reached);
    }

    fn end_step(&mut self) {
        self.step().position = self.world.position();
        if let Some(watch) = self.watch.as_mut().filter(|_| !self.watch_is_over) {
            self.watch_is_over = watch(self.record.steps.len() - 1, &self.world).is_break();
        }
    }

    fn step(&mut self) -> &mut Step {
        self.record.steps.last_mut().expect("step 0 is there from the start")
    }

    fn check_work(&self) -> OrRefusal<()> {
        if !self.world.graph.meter.is_spent() {
            return Ok(());
        }
        Err(Diagnostic::error("journal-limit", "the journal takes too much work to read by this point")
            .help("look for something huge that is used over and over: a consequence, a chain of `F` entries or zones"))
    }

    fn warn(&mut self, warning: impl FnOnce(&Self) -> Diagnostic) {
        self.warning_count += 1;
        if self.warning_count <= MAX_MESSAGES {
            let mut warning = warning(self).at(self.entry);
            warning.severity = Severity::Warning;
            self.warnings.push(warning);
        }
    }
}

/// A refusal of an entry that is well formed, but does not fit what came before.
fn misfit(message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
    Diagnostic::error("journal-entry", message).help(help)
}
