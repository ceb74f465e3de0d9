//! What drives a campaign: history, hooks, and each country's regular look at its events, decisions and focus.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::focus::PlanFactor;
use super::scope::{Entity, Frame};
use super::tables::switch;
use super::{Lowerer, Phase, spanned};
use crate::hoi4::fields::Field::*;
use crate::hoi4::fields::{IDEOLOGY, NATION, STATE, WORLD};
use crate::hoi4::outline::{PULSES, Part};
use crate::hoi4::start::STATIC_HISTORY;
use crate::hoi4::survey::OLD_IDEOLOGY;
use crate::model::{Basis, Binary, Event, Expr, ExprKind, KindId, ModifierId, Period, Rule, Symbol, Target};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::ScriptEntry;

/// The original tags of the only countries for which a condition can hold, if it names them.
fn tags_of(condition: &Expr) -> Option<BTreeSet<Symbol>> {
    match &condition.kind {
        ExprKind::Constant(0.0) => Some(BTreeSet::new()),
        _ if condition.basis != Basis::Exact => None,
        ExprKind::Binary(Binary::Equal, field, tag) => {
            let is_the_tag = matches!(field.kind, ExprKind::Id)
                || matches!(field.kind, ExprKind::Variable(it) if it == OriginalTag.id());
            tag.as_constant().filter(|_| is_the_tag).map(|tag| [Symbol::from_value(tag)].into())
        }
        ExprKind::Within(Target::This, inner) => tags_of(inner),
        ExprKind::And(parts) => parts.iter().filter_map(tags_of).min_by_key(BTreeSet::len),
        ExprKind::Or(parts) => parts.iter().try_fold(BTreeSet::new(), |all, part| Some(&all | &tags_of(part)?)),
        _ => None,
    }
}

/// Statements for countries, each kept with the tags that it can be of use to.
#[derive(Default)]
pub struct ByTag {
    for_all: Statements,
    for_some: BTreeMap<Symbol, Statements>,
}

impl ByTag {
    /// `body` does nothing for a country that cannot meet `condition`.
    pub fn add(&mut self, condition: &Expr, body: Statements) {
        let Some(tags) = tags_of(condition) else { return self.for_all.extend(body) };
        let body = if tags.len() > 1 { run(&body.into()) } else { body };
        tags.into_iter().for_each(|tag| self.for_some.entry(tag).or_default().extend(body.clone()));
    }

    pub fn into_routine(self) -> Routine {
        let cases = self.for_some.into_iter().map(|(tag, body)| (tag.value(), run(&body.into()))).collect();
        steps([self.for_all, switch(&OriginalTag.expr(), cases)]).into()
    }
}

/// What the definitions leave for the rules to do.
#[derive(Default)]
pub struct Polls {
    pub triggers: ByTag,
    pub decisions: ByTag,
    pub plans: ByTag,
    pub update_plans: Routine,
    /// Each plan's mark, and its focuses in order.
    pub orders: Vec<(ModifierId, Vec<usize>)>,
    pub plan_factors: HashMap<usize, Vec<PlanFactor>>,
    /// By the symbol of a focus: what may end it early.
    pub running_focuses: Vec<(f64, Statements)>,
    pub next_focus: Option<Routine>,
    pub forget_focuses: Option<Routine>,
    /// For each country, as it starts.
    pub at_the_start: Statements,
}

impl Lowerer<'_> {
    /// All the blocks of a hook.
    fn answers(&mut self, name: &str) -> Statements {
        let blocks = self.input.outline.hooks.get(name).into_iter().flatten();
        let gives_the_old_ideology = name.contains("party") || name.contains("government");
        steps(blocks.flat_map(|block| block.entries()).map(|entry| match entry.name() {
            "effect" => self.outermost(|it| {
                let body = it.effects(entry.entries(), &[]);
                let old = it.temporary(OLD_IDEOLOGY);
                let is_read = gives_the_old_ideology && it.context.uses.temporaries.contains(&old);
                if is_read { steps([set(old, it.encoded(Entity::of(IDEOLOGY, FromFrom))), body]) } else { body }
            }),
            "random_events" => spanned(self.outermost(|it| it.random_events(entry)), entry.span),
            _ => Vec::new(),
        }))
    }

    /// One event is drawn by weight, of those whose trigger holds.
    fn random_events(&mut self, list: &ScriptEntry) -> Statements {
        let mut arms = Vec::new();
        for (weight, id) in list.entries().iter().filter_map(|it| Some((&it.key, it.word()?))) {
            let weight = self.value(weight);
            match self.outline.event_named(&id.text) {
                Some(index) => {
                    let is_eligible = self.blocks_of(self.input.outline.events[index].entry, "trigger");
                    let weight = with_span(either(is_eligible, weight, 0.0), id.span);
                    arms.push((weight, spanned(self.send_with(index, None, NOBODY.expr()), id.span)));
                }
                None => {
                    if id.text != "0" {
                        self.undefined::<()>("event", id, std::iter::empty());
                    }
                    arms.push((weight, Vec::new()));
                }
            }
        }
        self.draw(arms)
    }

    pub(super) fn hook(&mut self, name: &str, event: &mut Event) {
        event.span = self.outline.hooks[name][0].key.span;
        if !PULSES.iter().any(|pulse| name.starts_with(pulse)) {
            self.context.parameters = vec![From.id(), FromFrom.id()];
        }
        event.immediate = self.answers(name);
    }

    pub(super) fn history(&mut self, tag: &str, event: &mut Event) {
        let files = &self.input.outline.histories[tag];
        event.span = files.iter().find_map(|entries| entries.first()).map(|it| it.key.span).unwrap_or_default();
        event.immediate = steps(files.iter().map(|entries| self.outermost(|it| it.effects(entries, &[]))));
    }

    /// The history of the states, and then that of each country.
    pub(super) fn start(&mut self, event: &mut Event) {
        let super::Input { map, scripts, catalog, outline, .. } = self.input;
        for (&number, state) in &map.states {
            let Some(id) = self.builder.state(number) else { continue };
            for history in state.entry.all("history") {
                let effects = |it: &mut Self| it.effects(history.entries(), &STATIC_HISTORY);
                event
                    .immediate
                    .extend(spanned(self.outermost(|it| it.enter(Entity::of(STATE, id), effects)), history.key.span));
            }
        }
        let mut tags: Vec<&str> = outline.histories.keys().copied().collect();
        if self.reads("history_order", "tag") {
            tags.sort_by_key(|&tag| catalog.tags.get_index_of(tag));
        }
        for tag in tags {
            let fire = self.fire(Part::History(tag), None, Vec::new());
            event.immediate.extend(self.builder.country(tag).map(|id| within(NATION, id, [fire])).unwrap_or_default());
        }
        event.immediate.extend(self.fire(Part::Opening, None, Vec::new()));
        event.span = scripts.states.first().map(|it| it.key.span).unwrap_or_default();
    }

    pub(super) fn opening(&mut self, event: &mut Event) {
        let scripts = self.input.scripts;
        event.span = scripts.states.first().map(|it| it.key.span).unwrap_or_default();
        // Neither has a country in scope.
        self.context.frames = vec![Frame::named(Entity::unknown(NOBODY))];
        let general = self.outermost(|it| it.effects(&scripts.general, &[]));
        let arrive = each(NATION, Tags, not(IsDynamic), [self.fire(Part::Arrival, None, Vec::new())]);
        event.immediate = steps([general, set(Started, true), self.answers("on_startup"), arrive]);
    }

    pub(super) fn arrival(&mut self, event: &mut Event) {
        event.span = self.scripts.states.first().map(|it| it.key.span).unwrap_or_default();
        let (check_days, poll_days) = (f64::from(self.setup.assumptions.check_days), self.poll_days());
        let phase =
            if self.reads("check_phase", "random") { floor(self.random().times(check_days)) } else { 0.0.expr() };
        event.immediate = steps([
            set(NextCheck, Today.plus(phase)),
            set(NextPoll, Today.plus(floor(self.random().times(poll_days)))),
            set(IdleSince, Today),
            self.routines.call_election.call([]),
            self.choose_tree(),
            self.next_focus(),
        ]);
    }

    /// A hook that runs for every country.
    fn pulse(&mut self, name: &str) -> Statements {
        self.begin(name);
        self.context.phase = Phase::Choice;
        let body = self.answers(name);
        if body.is_empty() { body } else { steps([self.prologue(), body]) }
    }

    /// The hooks such as `on_daily_GER`.
    fn own_pulses(&mut self, pulse: &str) -> Statements {
        steps(self.input.outline.hooks.keys().filter_map(|name| {
            let country = self.builder.country(name.strip_prefix(pulse)?.strip_prefix('_')?)?;
            let fire = when(Exists, [self.fire(Part::Hook(name), None, Vec::new())]);
            Some(spanned(within(NATION, country, [fire]), self.outline.hooks[name][0].key.span))
        }))
    }

    pub(super) fn rules(&mut self, events: &mut [Event]) -> Vec<Rule> {
        let next_focus = self.next_focus();
        let polls = std::mem::take(&mut self.polls);
        if let Some(arrival) = self.outline.id(Part::Arrival) {
            events[arrival.index()].immediate.extend(polls.at_the_start);
        }
        let wait = f64::from(self.setup.start.0 - self.setup.start.month().first_day().0);
        let first = self.builder.world.nations().next().unwrap_or(NOBODY);
        let start = within(NATION, first, [self.fire(Part::Start, Some(wait.expr()), Vec::new())]);
        let is_a_new_week = Today.minus(f64::from(self.setup.start.0)).modulo(7.0).equals(0.0);
        let only_if = |condition: Expr, body: Statements| Self::first_of(vec![(condition, body)], Vec::new());

        let own = steps([self.own_pulses("on_daily"), only_if(is_a_new_week.clone(), self.own_pulses("on_weekly"))]);
        let days =
            [add(Today, 1.0), when(Redrawn.any(true), [self.routines.redraw.call([])]), only_if(Started.expr(), own)];
        let running: Routine = switch(&Focus.expr(), polls.running_focuses).into();
        let look = [
            set(NextPoll, Today.plus(self.poll_days())),
            run(&running),
            next_focus,
            run(&polls.decisions.into_routine()),
        ];
        let check = [
            set(NextCheck, Today.plus(f64::from(self.setup.assumptions.check_days))),
            run(&polls.triggers.into_routine()),
        ];
        let pulses = steps([self.pulse("on_daily"), only_if(is_a_new_week, self.pulse("on_weekly"))]);
        let each_day = [
            when(Today.at_least(NextCheck), check),
            when(Today.at_least(NextPoll), look),
            when(Today.at_least(NextElection), [self.routines.hold_election.call([])]),
            only_if(Started.expr(), pulses),
        ];
        let rules: [(KindId, Period, Statements); 5] = [
            (WORLD, Period::Start, start),
            (WORLD, Period::Month, only_if(Started.expr(), self.own_pulses("on_monthly"))),
            (NATION, Period::Month, only_if(Started.expr(), self.pulse("on_monthly"))),
            (WORLD, Period::Day, steps(days)),
            (NATION, Period::Day, steps(each_day)),
        ];
        let rules = rules.into_iter().filter(|rule| !rule.2.is_empty());
        rules.map(|(kind, period, body)| Rule { kind, period, is_simultaneous: false, body }).collect()
    }
}
