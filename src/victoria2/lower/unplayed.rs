//! Effects that only the game runs, such as those of peace terms. They are not played, but count as possible.

use super::{Lowerer, ScopeContext};
use crate::paradox::syntax::ScriptEntry;
use crate::victoria2::shorthand::*;
use crate::victoria2::vocabulary::{ArgType, EFFECTS, EffectMeaning, KeyRow, ScopeType};

/// Whether an effect acts on something that the game would otherwise leave alone.
fn is_scripted(row: &KeyRow<EffectMeaning>) -> bool {
    let names_it = |takes: &ArgType| {
        matches!(takes, ArgType::Marked(_) | ArgType::Switch(_) | ArgType::Fields(_, ArgType::Marked(_), ..))
    };
    matches!(row.meaning, EffectMeaning::Sends) || row.keys == "change_tag" || row.takes.iter().any(names_it)
}

impl Lowerer<'_> {
    /// What some entries may do, whatever lies around each effect. No mistake in them is reported.
    pub fn possible_effects(&mut self, entries: &[ScriptEntry]) -> Statements {
        let context = std::mem::replace(&mut self.context, ScopeContext::new("", ID.expr(), ScopeType::Country));
        let diagnostics = std::mem::take(self.diagnostics);
        let mut effects = Statements::new();
        self.gather(entries, &mut effects);
        (self.context, *self.diagnostics) = (context, diagnostics);
        effects
    }

    fn gather(&mut self, entries: &[ScriptEntry], effects: &mut Statements) {
        for entry in entries {
            match EFFECTS.rows(entry.name(), ScopeType::Country).next().filter(|row| is_scripted(row)) {
                Some(row) if entry.get("option").is_none() => effects.extend(self.effect(entry, row.native_scope)),
                _ => self.gather(entry.entries(), effects),
            }
        }
    }
}
