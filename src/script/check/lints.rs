//! Warnings that need the whole of a mod to have been read.

use foldhash::{HashMap, HashSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::spelling::TextUses;
use super::{Checker, Listed};
use crate::model::{EventId, ModifierId, VariableId};
use crate::source::{Diagnostic, Span};

/// What has to happen for a statement to run.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sender {
    /// A clock, a rule, a decision or an action, none of which waits for a script.
    #[default]
    Outside,
    Event(EventId),
    /// With the number of its definition.
    Routine(usize),
}

#[derive(Default)]
pub struct NameUsage {
    pub texts: TextUses,
    /// Of localized texts.
    pub keys: HashSet<String>,
    /// With the first place that tests or removes each.
    pub needed: HashMap<ModifierId, Span>,
    pub added: HashSet<ModifierId>,
    /// Each `fireEvent`, `takeDecision`, `raise` and call of a procedure: where it is, and what it sets off.
    pub firings: Vec<(Sender, Sender)>,
    /// The journals that wait for a script, by their variables: with the first question put to each.
    pub awaited: HashMap<VariableId, Span>,
    pub started: HashSet<VariableId>,
    /// Written ids of kinds that have no members. They are mistakes unless a scenario is yet to list some.
    pub unlisted_entities: Vec<Diagnostic>,
    pub reads_day: bool,
}

impl Checker<'_> {
    pub(super) fn lint(&mut self, Listed { modifiers: listed, texts, is_complete }: &Listed) {
        self.lint_texts(texts, *is_complete);
        self.lint_keys();
        let given_at_start = self.world.entities.iter().flat_map(|entity| &entity.modifiers);
        self.uses.added.extend(given_at_start.filter(|modifier| self.uses.needed.contains_key(modifier)));
        self.lint_listed_modifiers(listed);
        self.uses.added.extend(listed.iter().map(|(modifier, _)| modifier));
        self.lint_needed_modifiers();
        self.lint_firings();
        self.lint_journals();
        if *is_complete {
            self.diagnostics.extend(self.uses.unlisted_entities.drain(..));
        }
    }

    fn lint_journals(&mut self) {
        for (_, &span) in self.uses.awaited.iter().filter(|(journal, _)| !self.uses.started.contains(journal)) {
            let name = self.sources.text(span);
            let diagnostic =
                Diagnostic::warning("never-started", format!("nothing starts the journal `{name}`")).at(span);
            let help = format!("write `startJournal(\"{name}\")` where it should begin");
            self.diagnostics.push(diagnostic.label("so its answers never change").help(help));
        }
    }

    /// A nation may well start with a modifier that no script mentions, so only one that looks like a slip is reported.
    fn lint_listed_modifiers(&mut self, listed: &[(ModifierId, Span)]) {
        let in_use = &self.uses.added;
        let name = |modifier: &ModifierId| self.world.modifier_name(*modifier);
        for (modifier, span) in listed.iter().filter(|(modifier, _)| !in_use.contains(modifier)) {
            if let near @ Some(_) = self.diagnostics.suggest(name(modifier), in_use.iter().map(name)) {
                let message = format!("no script mentions the modifier `{}`", name(modifier));
                let diagnostic = Diagnostic::warning("modifier-never-used", message).at(*span);
                self.diagnostics.push(diagnostic.label("so having it changes nothing").did_you_mean(near));
            }
        }
    }

    fn lint_needed_modifiers(&mut self) {
        let NameUsage { needed, added, .. } = &self.uses;
        let name = |modifier: &ModifierId| self.world.modifier_name(*modifier);
        let mut missing: Vec<_> = needed.iter().filter(|(modifier, _)| !added.contains(modifier)).collect();
        missing.sort_unstable();
        for (modifier, &span) in missing {
            let message = format!("nothing adds the modifier `{}`", name(modifier));
            let diagnostic = Diagnostic::warning("modifier-never-added", message)
                .at(span)
                .label("so no nation ever has it")
                .help("add it with `addModifier`, or list it in a nation's `modifiers` in the scenario");
            self.diagnostics.unknown(diagnostic, name(modifier), added.iter().map(name));
        }
    }

    /// Reports each event, or ring of events, that nothing outside it fires. What only they would fire is left out.
    fn lint_firings(&mut self) {
        let mut graph = DiGraphMap::<Sender, (), foldhash::fast::RandomState>::default();
        for (id, _) in (0..).map(EventId).zip(&self.outlines).filter(|(_, outline)| outline.needs_firing) {
            graph.add_node(Sender::Event(id));
        }
        graph.extend(self.uses.firings.iter().copied());
        let rings = kosaraju_scc(&graph);
        let members = rings.iter().enumerate().flat_map(|(ring, events)| events.iter().map(move |&it| (it, ring)));
        let ring_of: HashMap<Sender, usize> = members.collect();
        let crossings = graph.all_edges().filter(|(from, to, ())| ring_of[from] != ring_of[to]);
        let entered: HashSet<usize> = crossings.map(|(_, to, ())| ring_of[&to]).collect();
        for (_, ring) in rings.iter().enumerate().filter(|(ring, _)| !entered.contains(ring)) {
            let events = ring.iter().filter_map(|&it| if let Sender::Event(event) = it { Some(event) } else { None });
            let Some(first) = events.clone().min() else { continue };
            let label = match ring[..] {
                [only] if !graph.contains_edge(only, only) => "it has no `mtth`, and nothing fires it",
                _ if events.count() == 1 => "it has no `mtth`, and only fires itself",
                _ => "it has no `mtth`, and is fired only by events that wait for it",
            };
            let outline = &self.outlines[first.index()];
            self.diagnostics.push(
                Diagnostic::warning("never-fired", format!("`{}` can never happen", outline.id))
                    .at(outline.span)
                    .label(label)
                    .help("give it `mtth = { months = 12 }`, or call `fireEvent` from another event"),
            );
        }
    }
}
