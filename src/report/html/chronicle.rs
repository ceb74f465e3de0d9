//! The chronicle of one campaign, as the page shows it.

use serde_json::{Value, json};

use crate::report::telling::Teller;
use crate::study::{Chronicle, Entry};

/// An effect on every nation would otherwise fill the screen.
const MAX_CHANGES: usize = 8;

/// Each entry's date, nation, event, title, cause, choice and changes.
pub(crate) fn entries(chronicle: &Chronicle) -> Vec<Value> {
    let teller = Teller::for_readers(chronicle.model);
    let told = |entry: Entry| match entry {
        Entry::Firing(firing) => {
            let nation = if firing.kind.is_some() { firing.owner.unwrap_or_default() } else { firing.nation };
            let (heading, title) = (teller.heading(&firing), firing.texts.title.as_deref().unwrap_or(firing.event));
            Some(json!({
                "date": firing.date,
                "nation": teller.name(nation),
                "event": firing.event,
                "title": title,
                "cause": heading.strip_prefix(title).unwrap_or(&heading).trim(),
                "choice": firing.texts.text,
                "changes": teller.changes(&firing.changes, firing.nation, MAX_CHANGES),
            }))
        }
        Entry::Action(action) if action.changes.is_empty() => None,
        Entry::Action(action) => {
            let nation = action.nation.unwrap_or_default();
            let changes = teller.changes(&action.changes, nation, MAX_CHANGES);
            let title = "An action of the scenario";
            Some(json!({ "date": action.date, "nation": teller.name(nation), "title": title, "changes": changes }))
        }
        Entry::Journal(annal) => Some(json!({ "date": annal.date, "nation": annal.journal, "title": annal.text })),
    };
    chronicle.entries().filter_map(told).collect()
}
