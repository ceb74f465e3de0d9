//! All that is wrong with a mod, as one list: what the analysis proved, and what the campaigns showed.

mod repeats;
mod silence;

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::catalog::{Catalog, EventInfo};
use super::reach::Reached;
use super::tally::Tally;
use crate::model::{Model, Problem, Urgency};
use crate::source::Position;

/// What kind of thing a [`Finding`] has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Fault {
    /// It is proved that an event can never come.
    Impossible,
    /// Events with no limit fire one another in a circle.
    Loop,
    /// An event with no limit comes to one nation again and again.
    Spam,
    /// Any other warning of `check`.
    Warning,
    /// An event's conditions held in no campaign.
    NeverEligible,
    /// An event was due at times, but never allowed.
    AlwaysLapses,
    /// An event was eligible, but its mean time is too long for it to come.
    TooSlow,
    /// An event has to be fired, and no script fires it.
    NothingFiresIt,
    /// A script can fire an event, but did in no campaign.
    NeverSent,
    /// An option was passed over in many firings, though its weight is not 0.
    OptionNeverChosen,
}

impl Fault {
    fn code(self) -> &'static str {
        match self {
            Self::Impossible => "impossible",
            Self::Loop => "loop",
            Self::Spam => "spam",
            Self::Warning => "warning",
            Self::NeverEligible => "never-eligible",
            Self::AlwaysLapses => "always-lapses",
            Self::TooSlow => "too-slow",
            Self::NothingFiresIt => "nothing-fires-it",
            Self::NeverSent => "never-sent",
            Self::OptionNeverChosen => "option-never-chosen",
        }
    }
}

/// Something wrong with a mod: one cause, with all the events that it costs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// What was proved, or seen.
    pub kind: Fault,
    /// That of `check`'s warning, or else the kind.
    pub code: String,
    /// Names the cause in words that do not change when lines move. A baseline goes by it.
    pub cause: String,
    /// How soon to mend it.
    pub urgency: Urgency,
    /// The first of `events`, or else empty.
    pub event: String,
    /// The ids of the events that it costs, or else that it lies in.
    pub events: Vec<String>,
    /// Where to look first.
    #[serde(flatten)]
    pub position: Option<Position>,
    /// What is wrong, in a sentence.
    pub message: String,
    /// How to mend it.
    pub help: String,
    /// For a loop: its events, ending with the first again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cycle: Vec<String>,
    /// Firings in a campaign: those seen in a loop or spam, those expected of an event that is too slow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate: Option<f64>,
    /// The assumed values that it rests on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assumed: Vec<String>,
}

impl Finding {
    fn new(kind: Fault, urgency: Urgency, event: &EventInfo, message: String, help: impl Into<String>) -> Self {
        Self {
            kind,
            code: kind.code().into(),
            cause: format!("{}: {}", kind.code(), event.id),
            urgency,
            event: event.id.clone(),
            events: vec![event.id.clone()],
            position: Some(event.position.clone()),
            message,
            help: help.into(),
            cycle: Vec::new(),
            rate: None,
            assumed: Vec::new(),
        }
    }

    /// What `check` says, as sentences.
    pub(crate) fn of_problem(problem: &Problem, model: &Model) -> Self {
        let lead = &problem.diagnostics[0];
        let events: Vec<String> = problem.events.iter().map(|&event| model.event(event).id.clone()).collect();
        let kind = match lead.code {
            "impossible" => Fault::Impossible,
            "endless-loop" => Fault::Loop,
            _ => Fault::Warning,
        };
        let outcome = lead.label.as_deref().map(|label| label.trim_start_matches("so "));
        let outcome = outcome
            .filter(|&it| kind == Fault::Warning && (it.starts_with("it is ") || Some(it) != lead.label.as_deref()));
        Self {
            kind,
            code: lead.code.into(),
            cause: problem.cause.clone(),
            urgency: problem.urgency,
            event: events.first().cloned().unwrap_or_default(),
            events,
            position: lead.span.map(|span| model.sources.position(span)),
            message: sentence(
                &outcome.map_or(lead.message.clone(), |outcome| format!("{}, so {outcome}", lead.message)),
            ),
            help: lead.help.as_deref().map(sentence).unwrap_or_default(),
            cycle: Vec::new(),
            rate: None,
            assumed: Vec::new(),
        }
    }
}

fn sentence(phrase: &str) -> String {
    let mut characters = phrase.chars();
    let stop = (!phrase.ends_with(['?', '.'])).then_some('.');
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).chain(stop).collect()
}

/// In the order in which to mend them: the surest first, and then those that cost the most.
pub fn find(catalog: &Catalog, tally: &Tally, reached: Option<&[Reached]>) -> Vec<Finding> {
    let mut findings = repeats::find(catalog, tally);
    findings.extend(silence::find(catalog, tally, reached));
    findings.sort_by(|a, b| a.kind.cmp(&b.kind).then(b.rate.unwrap_or(0.0).total_cmp(&a.rate.unwrap_or(0.0))));
    findings.splice(0..0, catalog.problems.iter().cloned());
    findings.sort_by_key(|finding| (finding.urgency, Reverse(finding.events.len())));
    findings
}
