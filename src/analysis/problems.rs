//! One list of all that is wrong: by cause, in the order in which to mend it.

use std::cmp::Reverse;

use foldhash::HashMap;
use indexmap::IndexMap;

use crate::model::{Event, EventId, Grade, Model, Problem, Role, Urgency};
use crate::source::{Diagnostic, Span, grouped, list_of};

/// Warnings that a name is never set, whose place is that name.
const UNSET: [&str; 3] = ["flag-never-set", "flag-wrong-kind", "modifier-never-added"];
/// The message of these names the cause, wherever it shows.
const BY_NAME: [&str; 8] =
    ["flag-", "modifier-", "undefined-", "unknown-", "repeated-id", "missing-localization", "text-", "never-fired"];
/// Mistakes that no reading of the files excuses.
const CERTAIN: [&str; 7] =
    ["exclusive-focuses", "brace", "syntax", "repeated-id", "negative", "date-as-sum", "empty-range"];
const MAX_LISTED: usize = 12;
const LARGEST_UNFOLDED: usize = 5;

/// A problem that the analysis found.
pub struct Draft {
    pub cause: String,
    pub urgency: Urgency,
    pub diagnostic: Diagnostic,
    pub events: Vec<EventId>,
    /// A warning of the front end that has the same cause.
    pub absorbs: Option<usize>,
}

/// The front end's warnings, in the order of their places.
pub struct Warnings<'m> {
    model: &'m Model,
    pub all: Vec<Diagnostic>,
    pub causes: Vec<String>,
    /// The events, in the order of their places.
    definitions: Vec<EventId>,
    unset: HashMap<String, usize>,
}

impl<'m> Warnings<'m> {
    pub fn new(mut all: Vec<Diagnostic>, model: &'m Model) -> Self {
        all.sort_by_key(|warning| warning.span);
        let mut definitions: Vec<EventId> =
            (0..model.events.len()).map(EventId::new).filter(|&it| is_listed(it, model)).collect();
        definitions.sort_unstable_by_key(|&event| model.event(event).definition);
        let unset = all.iter().enumerate().rev().filter(|it| UNSET.contains(&it.1.code));
        let name = |span: Span| model.sources.text(span).trim_matches('"').to_lowercase();
        let unset = unset.filter_map(|(index, warning)| Some((name(warning.span?), index))).collect();
        let mut warnings = Self { model, all, causes: Vec::new(), definitions, unset };
        warnings.causes = warnings.all.iter().map(|warning| warnings.cause_of(warning)).collect();
        warnings
    }

    fn cause_of(&self, warning: &Diagnostic) -> String {
        let cause = format!("{}: {}", warning.code, warning.message);
        let cause = if self.model.game.ignores_case { cause.to_lowercase() } else { cause };
        match warning.span.filter(|_| !BY_NAME.iter().any(|code| warning.code.starts_with(code))) {
            // One brace that is out of place upsets the rest of its file.
            Some(span) if warning.code == "brace" => format!("brace in {}", self.model.sources.file(span.file).name),
            Some(span) => format!("{cause} in {}", self.whereabouts(span)),
            None => cause,
        }
    }

    fn event_at(&self, span: Span) -> Option<EventId> {
        let definition = |event: &EventId| self.model.event(*event).definition;
        let before = self
            .definitions
            .partition_point(|it| (definition(it).file, definition(it).start) <= (span.file, span.start));
        self.definitions[..before].last().copied().filter(|event| definition(event).holds(span))
    }

    /// The event that a place lies in, or else its file.
    pub fn whereabouts(&self, span: Span) -> &str {
        self.event_at(span).map_or(&self.model.sources.file(span.file).name, |event| &self.model.event(event).id)
    }

    /// The first warning that lies within a place.
    pub fn within(&self, span: Span) -> Option<usize> {
        let index = self.all.partition_point(|warning| warning.span < Some(Span { end: span.start, ..span }));
        self.all.get(index)?.span.filter(|&warned| span.holds(warned)).map(|_| index)
    }

    pub fn of_unsent(&self, event: &Event) -> Option<usize> {
        self.within(event.span).filter(|&index| self.all[index].code == "never-fired")
    }

    /// The name that a warning offers in place of one that is never set.
    pub fn near_name(&self, index: usize) -> Option<&str> {
        offered_name(&self.all[index]).filter(|_| UNSET.contains(&self.all[index].code))
    }

    pub fn of_unset(&self, name: &str) -> Option<usize> {
        self.unset.get(&name.to_lowercase()).copied()
    }

    /// Joins the warnings with what the analysis found.
    pub fn into_problems(self, drafts: Vec<Draft>, grades: &[Option<Grade>]) -> Vec<Problem> {
        let mut problems: IndexMap<String, Problem> = IndexMap::new();
        let mut absorbed: HashMap<&str, String> = HashMap::default();
        for Draft { cause, urgency, diagnostic, events, absorbs } in drafts {
            absorbed.extend(absorbs.map(|warning| (self.causes[warning].as_str(), cause.clone())));
            let blank = || Problem { cause: cause.clone(), urgency, diagnostics: Vec::new(), events: Vec::new() };
            let problem = problems.entry(cause.clone()).or_insert_with(blank);
            problem.diagnostics.push(diagnostic);
            problem.events.extend(events);
        }
        let blocked = self.blocked_by_warning(grades);
        for (index, (warning, cause)) in self.all.iter().zip(&self.causes).enumerate() {
            let leader = absorbed.get(cause.as_str());
            let cause = leader.unwrap_or(cause);
            let blank = || Problem {
                cause: cause.clone(),
                urgency: urgency_of(warning, self.model),
                diagnostics: vec![],
                events: vec![],
            };
            let problem = problems.entry(cause.clone()).or_insert_with(blank);
            problem.diagnostics.push(with_help(warning.clone()));
            if let Some(events) = blocked.get(&index) {
                problem.urgency = Urgency::Certain;
                problem.events.extend(events);
            } else if leader.is_none() {
                problem.events.extend(warning.span.and_then(|span| self.event_at(span)));
            }
        }
        let mut problems = fold_families(problems.into_values());
        for problem in &mut problems {
            problem.events = problem.events.iter().copied().collect::<indexmap::IndexSet<_>>().into_iter().collect();
        }
        problems.sort_by_key(|it| (it.urgency, Reverse(it.events.len()), it.diagnostics[0].span));
        problems
    }

    /// The events that get no odds, by the warning about the word that is in their way.
    fn blocked_by_warning(&self, grades: &[Option<Grade>]) -> HashMap<usize, Vec<EventId>> {
        let mut blocked: HashMap<usize, Vec<EventId>> = HashMap::default();
        for (id, grade) in (0..).map(EventId).zip(grades).filter(|it| is_listed(it.0, self.model)) {
            if let Some(Grade::Blocked { span, .. }) = *grade {
                self.within(span).into_iter().for_each(|warning| blocked.entry(warning).or_default().push(id));
            }
        }
        blocked
    }
}

fn is_listed(event: EventId, model: &Model) -> bool {
    !matches!(model.event(event).role, Role::Internal | Role::Outcome)
}

/// Generated code repeats a harmless slip hundreds of times within one event. Those are one problem.
fn fold_families(problems: impl Iterator<Item = Problem>) -> Vec<Problem> {
    let mut families: IndexMap<_, Vec<Problem>> = IndexMap::new();
    for (index, problem) in problems.enumerate() {
        let code = problem.diagnostics[0].code;
        let family = problem.events.first().filter(|_| problem.urgency >= Urgency::Unproved && code != "impossible");
        families
            .entry(family.map(|&event| (code, problem.urgency as u8, event)).ok_or(index))
            .or_default()
            .push(problem);
    }
    let fold = |mut family: Vec<Problem>| {
        if family.len() > LARGEST_UNFOLDED {
            let others = family.split_off(1);
            let first = &mut family[0];
            first.diagnostics[0].message +=
                &format!(" (and {} more like it in the same event)", grouped(others.len() as u64));
            for other in others {
                first.diagnostics.extend(other.diagnostics);
                first.events.extend(other.events);
            }
        }
        family
    };
    families.into_values().flat_map(fold).collect()
}

/// Every problem has a likely fix.
fn with_help(mut warning: Diagnostic) -> Diagnostic {
    let help = match warning.code {
        "undefined-event" => "correct the id, or write that event",
        "undefined-name" => "correct the name, or define it",
        "unknown-key" => "correct the word, or remove it",
        "syntax" | "brace" => "look for a missing or stray `=`, quote or brace here or just above",
        _ => "correct it, or remove it",
    };
    warning.help.get_or_insert_with(|| help.into());
    warning
}

fn offered_name(warning: &Diagnostic) -> Option<&str> {
    warning.help.as_ref()?.strip_prefix("did you mean `")?.strip_suffix("`?")
}

/// For a warning that keeps no event from coming.
fn urgency_of(warning: &Diagnostic, model: &Model) -> Urgency {
    match warning.code {
        code if CERTAIN.contains(&code) => Urgency::Certain,
        "flag-never-set" | "modifier-never-added" | "undefined-name" if offered_name(warning).is_none() => {
            Urgency::Minor
        }
        "undefined-event" if model.game.lacks_base => Urgency::Unproved,
        _ => Urgency::Likely,
    }
}

pub fn events_note(events: &[EventId], model: &Model) -> String {
    let names = events.iter().take(MAX_LISTED).map(|&event| model.event(event).named());
    let more = (events.len() > MAX_LISTED).then(|| format!("{} more", grouped((events.len() - MAX_LISTED) as u64)));
    format!("they are {}", list_of(names.chain(more), "and"))
}
