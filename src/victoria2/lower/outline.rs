//! Finds the events and decisions, and gives each an id of its own.

use foldhash::HashMap;

use super::unknown::{DECISION_PARTS, LOGIC};
use crate::model::{EventId, KindId};
use crate::paradox::ids::RepeatedIds;
use crate::paradox::syntax::{ScriptEntry, Word};
use crate::source::{Diagnostic, Diagnostics, Sources};
use crate::victoria2::vocabulary::ScopeType;

/// What must be known of an event or a decision before anything that mentions it is lowered.
pub struct EventHeader {
    /// As scripts write it, but for a repeat, which is followed by `#` and its number.
    pub id: String,
    pub name: Word,
    pub entry: ScriptEntry,
    pub scope: ScopeType,
    pub is_decision: bool,
    /// Rises with the order of the files.
    pub precedence: u32,
}

/// A brace too many leaves the rest of a decision where the next decision should be.
fn is_a_decision(entry: &ScriptEntry) -> bool {
    let is_a_keyword = DECISION_PARTS.contains(&entry.name()) || LOGIC.contains(&entry.name());
    let has_a_part = DECISION_PARTS.iter().any(|part| entry.get(part).is_some());
    entry.is_block() && !is_a_keyword && (has_a_part || entry.entries().is_empty())
}

/// Likewise it can leave an effect that sends an event where the next event should be.
fn is_a_send(entry: &ScriptEntry) -> bool {
    entry.get("days").is_some() && entry.entries().iter().all(|field| ["id", "days"].contains(&field.name()))
}

/// Finds every definition, and returns them in byte order of their ids.
pub fn outline(
    events: Vec<ScriptEntry>,
    decisions: Vec<ScriptEntry>,
    sources: &Sources,
    diagnostics: &mut Diagnostics,
) -> Vec<EventHeader> {
    let mut outlines = Vec::new();
    let mut skip = |entry: &ScriptEntry, code: &'static str, problem: &str| {
        let diagnostic = Diagnostic::warning(code, format!("`{}` {problem}", sources.text(entry.key.span)));
        let diagnostic = diagnostic.at(entry.key.span).label("it is skipped");
        diagnostics.push(if code == "brace" { diagnostic.help("check the braces above it") } else { diagnostic });
    };
    for entry in events {
        let scope = [("country_event", ScopeType::Country), ("province_event", ScopeType::Province)];
        match (scope.iter().find(|it| it.0 == entry.name() && entry.is_block()), entry.field("id").cloned()) {
            (Some(_), _) if is_a_send(&entry) => skip(&entry, "brace", "sends an event, but is outside any event"),
            (Some(&(_, scope)), Some(name)) => {
                let id = name.id().map_or_else(|| name.text.to_string(), |id| id.to_string());
                outlines.push(EventHeader { id, name, entry, scope, is_decision: false, precedence: 0 });
            }
            (Some(_), None) => skip(&entry, "missing-field", "has no `id`"),
            (None, _) => skip(&entry, "brace", "is outside any event"),
        }
    }
    for list in decisions {
        if list.name() != "political_decisions" {
            skip(&list, "brace", "is outside `political_decisions`");
            continue;
        }
        for entry in list.into_entries() {
            if entry.name() == "political_decisions" {
                skip(&entry, "brace", "is inside another `political_decisions`");
            } else if is_a_decision(&entry) {
                let (id, precedence) = (sources.text(entry.key.span).to_owned(), outlines.len() as u32);
                outlines.push(EventHeader {
                    id,
                    name: entry.key.clone(),
                    entry,
                    scope: ScopeType::Country,
                    is_decision: true,
                    precedence,
                });
            } else {
                skip(&entry, "brace", "is not a decision, and is outside any decision");
            }
        }
    }
    let mut ids = RepeatedIds::default();
    for outline in &mut outlines {
        outline.id = ids.distinct(outline.id.to_ascii_lowercase(), &outline.id, outline.name.span, diagnostics);
    }
    outlines.sort_by(|a, b| a.id.cmp(&b.id));
    outlines
}

/// By the id that scripts send, and the kind that it is sent to: the first event that has it.
pub fn events_by_id(outlines: &[EventHeader]) -> HashMap<(u64, KindId), EventId> {
    let numbered = outlines.iter().enumerate().rev().filter(|(_, outline)| !outline.is_decision);
    numbered.filter_map(|(index, it)| Some(((it.name.id()?, it.scope.kind()), EventId::new(index)))).collect()
}
