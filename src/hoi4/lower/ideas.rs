//! Ideas: national spirits, laws and advisors; and the other things that a country has or lacks.

use super::decision::{Timer, timer_key};
use super::flags::give_for;
use super::tables::Table;
use super::value::{non_negative, token};
use super::{CHECKED, Lowerer, spanned};
use crate::hoi4::assumptions::AssumptionId;
use crate::hoi4::fields::Field::*;
use crate::hoi4::fields::{CHARACTER, NEVER};
use crate::hoi4::outline::Part;
use crate::hoi4::read::listed;
use crate::model::{Event, Expr, Marker, ModifierId};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::{ScriptEntry, Word};

impl<'a> Lowerer<'a> {
    fn idea(&mut self, name: &str) -> ModifierId {
        let marker = self.builder.world.modifier(name);
        if !self.catalog.ideas[name].is_a_spirit() {
            self.builder.leave_marker_to_the_game(marker, AssumptionId::Advisors);
        } else if self.survey.is_in_a_template("idea", name) {
            self.builder.leave_marker_to_the_game(marker, AssumptionId::Skipped);
        }
        marker
    }

    /// The ideas that a word can stand for. For a variable, each has the test that the variable holds it.
    fn ideas_named(&mut self, word: &Word) -> Option<Vec<(&'a str, Option<Expr>)>> {
        let (ideas, survey) = (&self.input.catalog.ideas, self.input.survey);
        if let Some((&name, _)) = ideas.get_key_value(word.text.as_str()) {
            return Some(vec![(name, None)]);
        } else if !word.text.starts_with("var:") && !self.is_a_variable(&word.text) {
            return self.undefined("idea", word, ideas.keys().copied());
        }
        let held = self.value(word);
        let tokens = survey.tokens.iter().filter(|name| ideas.contains_key(*name));
        Some(tokens.map(|&name| (name, Some((&held).equals(token(self.builder.world.symbol(name)))))).collect())
    }

    /// The character who is this advisor.
    fn advisor(&self, word: &Word) -> Option<crate::model::Symbol> {
        let name = word.text.as_str();
        let character = self.builder.member(CHARACTER, self.catalog.advisors.get(name).unwrap_or(&name));
        character.filter(|_| !self.catalog.ideas.contains_key(name))
    }

    pub fn idea_test(&mut self, word: &Word) -> Option<Expr> {
        if let Some(character) = self.advisor(word) {
            return Some(Characters.has(character).and(IsHired.at(CHARACTER, character)));
        }
        let ideas = self.ideas_named(word)?;
        Some(any_of(ideas.into_iter().map(|(name, is_it)| all_of(is_it.into_iter().chain([self.idea(name).expr()])))))
    }

    fn ideas_with_trait(&self, word: &Word) -> &'a [&'a str] {
        self.input.catalog.ideas_by_trait.get(word.text.as_str()).map_or(&[], Vec::as_slice)
    }

    pub fn idea_trait_test(&mut self, word: &Word) -> Option<Expr> {
        let has_one = any_of(self.ideas_with_trait(word).iter().map(|name| self.idea(name).expr()));
        Some(Self::standing_in(has_one, AssumptionId::Advisors))
    }

    pub fn remove_ideas_with_trait(&mut self, word: &Word) -> Statements {
        steps(self.ideas_with_trait(word).iter().map(|name| self.take_idea(name)))
    }

    /// What comes with gaining an idea, or with losing it.
    fn consequences(&mut self, name: &'a str, gains: bool) -> Statements {
        let sign = if gains { 1.0 } else { -1.0 };
        let mood =
            [IdeaStability, IdeaWarSupport].into_iter().zip(self.catalog.ideas[name].mood()).filter(|it| it.1 != 0.0);
        let effect = self.fire(Part::IdeaEffect(name, if gains { "on_add" } else { "on_remove" }), None, Vec::new());
        steps(mood.map(|(field, amount)| add(field, sign * amount)).chain([effect]))
    }

    fn take_idea(&mut self, name: &'a str) -> Statements {
        let (marker, consequences) = (self.idea(name), self.consequences(name, false));
        steps([Self::first_of(vec![(marker.expr(), consequences)], Vec::new()), set(marker, false)])
    }

    fn idea_key(&self, name: &str) -> f64 {
        timer_key(Timer::Idea, self.catalog.ideas.get_index_of(name).unwrap_or_default())
    }

    /// Sets its timer to end on the day in [`SecondOperand`].
    fn time_idea(&mut self, name: &'a str) -> Statements {
        let wait = self.wait_of(name, SecondOperand.expr());
        let fire = self.fire(Part::IdeaTimer(name), Some(wait), vec![SecondOperand.expr()]);
        let (timers, key) = (Table::timers(), self.idea_key(name));
        when(timers.get(key).differs(SecondOperand), [timers.set(key, SecondOperand), fire])
    }

    fn wait_of(&self, name: &str, due: Expr) -> Expr {
        let longest = if self.catalog.ideas[name].cancel().is_some() { self.poll_days() } else { 1e6 };
        due.minus(Today).raised_to(0.0).capped_at(longest)
    }

    fn give_idea(&mut self, name: &'a str, days: Option<Expr>) -> Statements {
        let (marker, idea) = (self.idea(name), &self.input.catalog.ideas[name]);
        let rivals = self.input.catalog.laws.get(idea.group).into_iter().flatten().filter(|&&other| other != name);
        let mut gain = steps(rivals.map(|other| self.take_idea(other)));
        gain.extend(self.consequences(name, true));
        let gain = Self::first_of(vec![(not(marker), gain)], Vec::new());
        if self.outline.id(Part::IdeaTimer(name)).is_none() {
            return steps([gain, give_for(marker, days)]);
        }
        let due = days.map_or(NEVER.expr(), |days| Today.plus(non_negative(days)));
        steps([gain, set(marker, true), set(SecondOperand, due), self.time_idea(name)])
    }

    pub fn change_idea(&mut self, word: &Word, gains: bool, days: Option<Expr>) -> Option<Statements> {
        if let Some(character) = self.advisor(word) {
            return Some(within(CHARACTER, character, [set(IsHired, gains)]));
        }
        let ideas = self.ideas_named(word)?;
        Some(steps(ideas.into_iter().map(|(name, is_it)| {
            let change = if gains { self.give_idea(name, days.clone()) } else { self.take_idea(name) };
            if let Some(is_it) = is_it { when(is_it, [change]) } else { change }
        })))
    }

    fn change_all(&mut self, list: &ScriptEntry, gains: bool, days: Option<Expr>) -> Statements {
        let change = |word: &Word| {
            Some(spanned(
                self.change_idea(word, gains, days.clone())?,
                if list.is_block() { word.span } else { list.span },
            ))
        };
        steps(listed(list).filter_map(change))
    }

    pub fn change_ideas(&mut self, entry: &ScriptEntry) -> Statements {
        self.change_all(entry, entry.name() == "add_ideas", None)
    }

    /// `add_timed_idea` and `swap_ideas`.
    pub fn replace_ideas(&mut self, entry: &ScriptEntry) -> Statements {
        let days = self.days(entry);
        let removed = steps(entry.all("remove_idea").map(|list| self.change_all(list, false, None)));
        let added =
            entry.all("idea").chain(entry.all("add_idea")).map(|list| self.change_all(list, true, days.clone()));
        steps([removed].into_iter().chain(added))
    }

    pub fn extend_idea(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let (name, _) = *self.ideas_named(entry.field("idea")?)?.first()?;
        let (days, due) = (self.days(entry)?, Table::timers().get(self.idea_key(name)));
        Some(when((&due).above(0.0), [set(SecondOperand, due.plus(days).raised_to(1.0)), self.time_idea(name)]))
    }

    pub(super) fn idea_effect(&mut self, name: &str, effect: &str, event: &mut Event) {
        let entry = self.catalog.ideas[name].entry;
        (event.span, event.immediate) = (entry.key.span, self.effects_of(entry, effect));
    }

    pub(super) fn idea_timer(&mut self, name: &'a str, event: &mut Event) {
        let (idea, timers, key) = (&self.input.catalog.ideas[name], Table::timers(), self.idea_key(name));
        self.context.parameters = vec![Ticket.id()];
        (event.span, event.when_fired, event.eligibility) =
            (idea.entry.key.span, CHECKED, timers.get(key).equals(Ticket));
        let cancel = idea.cancel().map(|_| self.blocks_of(idea.entry, "cancel"));
        let is_over = any_of([not(self.idea(name)), Today.at_least(Ticket)].into_iter().chain(cancel));
        let again = self.fire(Part::IdeaTimer(name), Some(self.wait_of(name, Ticket.expr())), vec![Ticket.expr()]);
        let end = [timers.remove(key), self.take_idea(name)];
        event.immediate = spanned(when_else(with_span(is_over, event.span), end, [again]), event.span);
    }

    fn technology(&mut self, name: &str) -> ModifierId {
        let marker = self.builder.world.marker(Marker::Knowledge, name);
        self.builder.leave_marker_to_the_game(marker, AssumptionId::Tech);
        marker
    }

    pub fn technology_test(&mut self, word: &Word) -> Expr {
        let is_common =
            self.catalog.technologies.get(word.text.as_str()).copied().flatten().map(|year| YEAR.above(year));
        any_of([self.technology(&word.text).expr()].into_iter().chain(is_common))
    }

    pub fn set_technologies(&mut self, entry: &ScriptEntry) -> Statements {
        let tested = entry.entries().iter().filter(|it| self.input.survey.tested_technologies.contains(it.name()));
        steps(tested.filter_map(|it| Some(set(self.technology(it.name()), it.word()?.truth()?))))
    }

    pub fn sharing_group(&mut self, word: &Word) -> ModifierId {
        let marker = self.builder.mark("shares", &word.text);
        self.builder.leave_marker_to_the_game(marker, AssumptionId::Tech);
        marker
    }

    pub fn country_rule(&mut self, word: &Word) -> ModifierId {
        self.builder.mark("rule", &word.text)
    }
}
