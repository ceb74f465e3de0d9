//! Effects that only the game runs, such as those of scripted interfaces. They are not played, but count as possible.

use super::scope::{Entity, Frame};
use super::{Context, Lowerer, Phase, spanned};
use crate::hoi4::assumptions::AssumptionId;
use crate::hoi4::fields::Field::Anyone;
use crate::hoi4::outline::{Part, RAISED_HOOKS, is_played};
use crate::hoi4::vocabulary::{Action, EFFECTS};
use crate::model::Unplayed;
use crate::paradox::shorthand::*;
use crate::paradox::syntax::ScriptEntry;

/// Whether an effect holds further ones, which are then gathered in its place.
fn holds_effects(entry: &ScriptEntry) -> bool {
    let key = entry.name();
    key.contains("loop")
        || key.starts_with("random")
        || matches!(key, "meta_effect" | "start_border_war" | "start_civil_war")
}

impl Lowerer<'_> {
    /// Lowers statements that may run for anyone at any time. No mistake in them is reported.
    fn unplayed(&mut self, assumption: AssumptionId, lower: impl FnOnce(&mut Self) -> Statements) {
        let frames = vec![Frame::named(Entity::unknown(Anyone))];
        let pool = std::mem::take(&mut self.unplayed_pool);
        let context =
            std::mem::replace(&mut self.context, Context { phase: Phase::Effect, frames, pool, ..Context::default() });
        let (was_quiet, mistakes) = (std::mem::replace(&mut self.is_quiet, true), self.mistakes);
        let body = lower(self);
        (self.is_quiet, self.mistakes) = (was_quiet, mistakes);
        self.unplayed_pool = std::mem::replace(&mut self.context, context).pool;
        self.builder
            .game
            .unplayed
            .extend((!body.is_empty()).then(|| Unplayed { stand_in: assumption.stand_in(), body }));
    }

    /// Notes all that some entries may do, whatever lies around each effect.
    pub(super) fn leave_to_the_game(&mut self, entries: &[ScriptEntry], assumption: AssumptionId) {
        if !entries.is_empty() {
            self.unplayed(assumption, |it| it.gather(entries));
        }
    }

    fn gather(&mut self, entries: &[ScriptEntry]) -> Statements {
        steps(entries.iter().map(|entry| {
            let meaning = EFFECTS.rows(entry.name()).first().map(|row| row.meaning);
            match meaning {
                Some(Action::Shows) => Vec::new(),
                Some(Action::Ignored) => self.gather(entry.entries()),
                Some(_) if entry.name() == "create_dynamic_country" || holds_effects(entry) && entry.is_block() => {
                    steps([spanned(self.effect(entry), entry.span), self.gather(entry.entries())])
                }
                Some(_) => spanned(self.effect(entry), entry.span),
                None if entry.word().is_some() && self.catalog.effects.contains_key(entry.name()) => {
                    spanned(self.effect(entry), entry.span)
                }
                None if entry.name() == "random_events" => {
                    let events = entry
                        .entries()
                        .iter()
                        .filter_map(|it| Some((self.outline.event_named(&it.word()?.text)?, it.span)));
                    steps(events.collect::<Vec<_>>().into_iter().map(|(event, span)| self.may_send(event, span)))
                }
                None => self.gather(entry.entries()),
            }
        }))
    }

    pub(super) fn may_send(&mut self, event: usize, span: crate::source::Span) -> Statements {
        spanned(self.fire(Part::Event(event), None, Vec::new()), span)
    }

    /// The game has an event of a state or a character come up by itself, which portent does not.
    pub(super) fn leave_event_to_the_game(&mut self, event: usize) {
        self.unplayed(AssumptionId::Hooks, |it| it.may_send(event, it.outline.events[event].name.span));
    }

    /// A border war is not played, so any of the events that it names may come.
    pub fn border_war(&mut self, entry: &ScriptEntry) -> Statements {
        let outcomes = entry.entries().iter().flat_map(ScriptEntry::entries).filter(|it| it.name().starts_with("on_"));
        let events: Vec<_> =
            outcomes.filter_map(|it| Some((self.outline.event_named(&it.word()?.text)?, it.span))).collect();
        self.unplayed(AssumptionId::War, |it| steps(events.into_iter().map(|(event, span)| it.may_send(event, span))));
        self.skip(entry)
    }

    pub(super) fn leave_the_rest_to_the_game(&mut self) {
        let super::Input { scripts, catalog, outline, survey, .. } = self.input;
        self.leave_to_the_game(&scripts.elsewhere, AssumptionId::Hooks);
        for block in outline.hooks.iter().filter(|hook| !is_played(hook.0)).flat_map(|hook| hook.1) {
            self.leave_to_the_game(block.entries(), AssumptionId::Hooks);
        }
        for entry in &catalog.with_effects {
            self.leave_to_the_game(entry.entries(), AssumptionId::Advisors);
        }
        for (name, idea) in catalog.ideas.iter().filter(|it| !it.1.is_a_spirit()) {
            let effects =
                ["on_add", "on_remove"].map(|effect| self.fire(Part::IdeaEffect(name, effect), None, Vec::new()));
            self.unplayed(AssumptionId::Advisors, |_| spanned(steps(effects), idea.entry.key.span));
        }
        for hook in RAISED_HOOKS.split(' ').filter_map(|name| outline.hooks.get_key_value(name)) {
            let is_political = ["party", "government", "election"].iter().any(|it| hook.0.contains(it));
            let assumption = if is_political { AssumptionId::Politics } else { AssumptionId::War };
            self.unplayed(assumption, |it| spanned(it.fire(Part::Hook(hook.0), None, Vec::new()), hook.1[0].key.span));
        }
        for (name, balance) in &catalog.balances {
            self.unplayed(AssumptionId::Politics, |it| {
                spanned(it.fire(Part::Balance(name), None, Vec::new()), balance.key.span)
            });
        }

        // A blank of a `meta_effect` may be filled with any name that fits.
        self.unplayed(AssumptionId::Skipped, |it| {
            let sent = outline
                .events
                .iter()
                .enumerate()
                .filter(|(_, event)| survey.is_in_a_template("_event", &event.name.text));
            let mut body = steps(sent.map(|(index, event)| it.may_send(index, event.name.span)));
            let named = outline
                .focuses
                .iter()
                .enumerate()
                .filter(|(_, focus)| survey.is_in_a_template("national_focus", &focus.name.text));
            body.extend(named.flat_map(|(index, focus)| spanned(it.force(Part::Focus(index)), focus.name.span)));
            for (index, decision) in outline.decisions.iter().enumerate() {
                if survey.is_in_a_template("activate_", decision.entry.name()) {
                    let offer = set(it.builder.mark("offered", decision.entry.name()), true);
                    body.extend(spanned(steps([offer, it.force(Part::Decision(index))]), decision.entry.key.span));
                }
            }
            it.uncalled.extend(
                catalog.effects.keys().filter(|name| survey.is_called_by_a_template(name)).map(|it| it.to_string()),
            );
            let mut done = std::collections::BTreeSet::new();
            while let Some(name) = it.uncalled.pop_first() {
                let script = catalog.effects[name.as_str()];
                body.extend(if done.insert(name) { spanned(it.call(script), script.key.span) } else { Vec::new() });
            }
            body
        });
    }
}
