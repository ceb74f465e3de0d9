//! Warnings that need the whole of a mod to have been read.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::Checker;
use crate::model::{EventId, ModifierId};
use crate::source::{Diagnostic, Span};

#[derive(Default)]
pub struct Uses {
    /// With the first test of each.
    pub tested: BTreeMap<ModifierId, Span>,
    pub added: HashSet<ModifierId>,
    pub fired: HashSet<EventId>,
}

impl Checker<'_> {
    pub(super) fn lint(&mut self) {
        self.uses.added.extend(self.world.entities.iter().flat_map(|entity| &entity.modifiers));
        let name = |modifier: &ModifierId| self.world.modifiers.name(modifier.index());
        for (modifier, &span) in self.uses.tested.iter().filter(|(modifier, _)| !self.uses.added.contains(modifier)) {
            let message = format!("nothing adds the modifier `{}`", name(modifier));
            let diagnostic = Diagnostic::warning("modifier-never-added", message)
                .at(span)
                .label("so no nation ever has it")
                .help("add it with `addModifier`, or list it in a nation's `modifiers` in the scenario");
            self.diagnostics.unknown(diagnostic, name(modifier), self.uses.added.iter().map(name));
        }
        for (id, outline) in (0..).map(EventId).zip(&self.outlines) {
            if !outline.is_decision
                && outline.block.is_some_and(|block| block.blocks("mtth").is_empty())
                && !self.uses.fired.contains(&id)
            {
                self.diagnostics.push(
                    Diagnostic::warning("never-fired", format!("`{}` can never happen", outline.id))
                        .at(outline.span)
                        .label("it has no `mtth`, and nothing fires it")
                        .help("give it `mtth = { months = 12 }`, or call `fireEvent` from another event"),
                );
            }
        }
    }
}
