//! Effects that only the game runs, such as those of peace terms. They are not played, but count as possible.

use super::{Context, Lowerer};
use crate::victoria2::formula::*;
use crate::victoria2::read::syntax::Entry;
use crate::victoria2::vocabulary::{Act, EFFECTS, Row, Scope, Takes};

/// Whether an effect acts on something that the game would otherwise leave alone.
fn is_scripted(row: &Row<Act>) -> bool {
    let names_it =
        |takes: &Takes| matches!(takes, Takes::Marked(_) | Takes::Switch(_) | Takes::Fields(_, Takes::Marked(_), ..));
    matches!(row.meaning, Act::Sends) || row.keys == "change_tag" || row.takes.iter().any(names_it)
}

impl Lowerer<'_> {
    /// What some entries may do, whatever lies around each effect. No mistake in them is reported.
    pub fn possible_effects(&mut self, entries: &[Entry]) -> Deeds {
        let context = std::mem::replace(&mut self.context, Context::new("", ID.expr(), Scope::Country));
        let diagnostics = std::mem::take(self.diagnostics);
        let mut effects = Deeds::new();
        self.gather(entries, &mut effects);
        (self.context, *self.diagnostics) = (context, diagnostics);
        effects
    }

    fn gather(&mut self, entries: &[Entry], effects: &mut Deeds) {
        for entry in entries {
            match EFFECTS.rows(entry.name(), Scope::Country).next().filter(|row| is_scripted(row)) {
                Some(row) if entry.get("option").is_none() => effects.extend(self.effect(entry, row.home)),
                _ => self.gather(entry.entries(), effects),
            }
        }
    }
}
