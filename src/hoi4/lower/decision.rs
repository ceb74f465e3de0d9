//! Decisions and missions. Each is an event that comes as it is taken or starts, and another runs while it lasts.

use super::flags::give_for;
use super::scope::{Body, Entity, Members};
use super::tables::Table;
use super::value::non_negative;
use super::weight::Weight;
use super::{CHECKED, Lowerer, UNCHECKED, bind, reads_local, spanned};
use crate::hoi4::fields::Field::*;
use crate::hoi4::fields::{NATION, NEVER, STATE};
use crate::hoi4::names::Path;
use crate::hoi4::outline::{Decision, Part};
use crate::hoi4::read::is_never;
use crate::hoi4::survey::word_or;
use crate::model::{Admission, Event, Expr, ExprKind, KindId, ModifierId, Role, Target, Trigger};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::{ScriptEntry, Word};

/// What a row of a country's table of timers is for.
#[derive(Clone, Copy)]
pub enum Timer {
    Running,
    Resting,
    Offered,
    Idea,
}

/// More than there are countries and states.
const TARGETS: f64 = 1e5;

pub fn timer_key(timer: Timer, index: usize) -> f64 {
    (index * 4 + timer as usize) as f64 * TARGETS
}

fn key_for(timer: Timer, index: usize, target: impl IntoExpr) -> Expr {
    target.plus(timer_key(timer, index))
}

/// The kind of its targets, if it has any.
fn target_kind(decision: &ScriptEntry) -> Option<KindId> {
    let is_for_states = decision.field("state_target").is_some_and(|it| it.text != "no");
    let has_targets = decision.get_any("targets target_array target_trigger target_root_trigger").is_some();
    if is_for_states { Some(STATE) } else { has_targets.then_some(NATION) }
}

fn conjuncts(condition: Expr, all: &mut Vec<Expr>) {
    match condition.kind {
        ExprKind::And(parts) if condition.basis == crate::model::Basis::Exact => {
            parts.into_iter().for_each(|part| conjuncts(part, all))
        }
        ExprKind::Constant(1.0) => {}
        _ => all.push(condition),
    }
}

/// Whether a condition comes out the same all through a campaign.
fn is_fixed(condition: &Expr) -> bool {
    let mut is_fixed = true;
    condition.walk(&mut |part| {
        is_fixed &= match part.kind {
            ExprKind::Variable(it) => it == OriginalTag.id() || it == IsDynamic.id(),
            ExprKind::Constant(_) | ExprKind::Id | ExprKind::Within(..) => true,
            ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Unary(..) | ExprKind::Binary(..) => true,
            _ => false,
        }
    });
    is_fixed
}

impl<'a> Lowerer<'a> {
    fn definition(&self, index: usize) -> &'a Decision<'a> {
        &self.input.outline.decisions[index]
    }

    fn decision_named(&mut self, word: &Word) -> Option<usize> {
        let by_name = &self.input.outline.decisions_by_name;
        by_name.get(word.text.as_str()).copied().or_else(|| self.undefined("decision", word, by_name.keys().copied()))
    }

    /// Whether each of its targets has a timer of its own.
    fn is_targeted(&self, index: usize) -> bool {
        let entry = self.definition(index).entry;
        target_kind(entry).is_some() || self.survey.offered.contains(entry.name())
    }

    fn running(&mut self, index: usize) -> ModifierId {
        self.builder.mark("running", self.definition(index).entry.name())
    }

    fn key(&self, timer: Timer, index: usize) -> Expr {
        if self.is_targeted(index) { key_for(timer, index, From) } else { timer_key(timer, index).expr() }
    }

    fn open_decision(&mut self, index: usize, event: &mut Event) {
        let entry = self.definition(index).entry;
        event.span = entry.key.span;
        self.context.parameters = vec![From.id(), Ticket.id()];
        self.context.from_kind = target_kind(entry).filter(|_| !self.survey.offered.contains(entry.name()));
        self.context.from_kind = self.context.from_kind.or((!self.is_targeted(index)).then_some(NATION));
    }

    /// All the blocks with this key that the decision's category has.
    fn of_category(&mut self, index: usize, key: &str) -> Expr {
        let blocks = self.input.catalog.categories.get(self.definition(index).category.text.as_str());
        let blocks = blocks.into_iter().flatten().filter(|it| it.get(key).is_some());
        all_of(blocks.map(|it| self.blocks_of(it, key)).collect::<Vec<_>>())
    }

    /// `allowed` is tested only as a country starts.
    fn allowed(&mut self, index: usize) -> Expr {
        let entry = self.definition(index).entry;
        let parameters = std::mem::take(&mut self.context.parameters);
        let allowed =
            with_span(self.of_category(index, "allowed").and(self.blocks_of(entry, "allowed")), entry.key.span);
        self.context.parameters = parameters;
        allowed
    }

    /// Whether the AI could take it for the target in `FROM`, leaving aside who is allowed to.
    fn is_available(&mut self, index: usize) -> Expr {
        let (decision, timers) = (self.definition(index), Table::timers());
        let (entry, mut parts) = (decision.entry, Vec::new());
        let has_a_timer = self.outline.id(Part::Timer(index)).is_some();
        if !self.is_targeted(index) {
            parts.extend(has_a_timer.then(|| not(self.running(index))));
            parts.extend(self.rest(index).map(|_| not(self.builder.mark("resting", entry.name()))));
        }
        if decision.is_a_mission() {
            parts.push(match entry.get("activation").filter(|it| !it.entries().is_empty()) {
                Some(_) => self.blocks_of(entry, "activation"),
                // Only an effect starts it.
                None => with_span(false.expr(), entry.key.span),
            });
        } else {
            parts.extend([self.of_category(index, "visible"), self.blocks_of(entry, "visible")]);
            parts.extend(self.cost(entry).map(|cost| with_span(PoliticalPower.at_least(&cost), cost.span)));
            parts.extend([self.of_category(index, "available"), self.blocks_of(entry, "available")]);
            parts.push(self.blocks_of(entry, "custom_cost_trigger"));
        }
        if self.is_targeted(index) {
            parts.extend(has_a_timer.then(|| not(timers.has(self.key(Timer::Running, index)))));
            parts.extend(self.rest(index).map(|_| timers.get(self.key(Timer::Resting, index)).at_most(Today)));
        }
        parts.retain(|part| part.as_constant() != Some(1.0) || part.basis != crate::model::Basis::Exact);
        with_span(all_of(parts), entry.key.span)
    }

    fn cost(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let cost = self.field_value(entry, "cost").filter(|_| entry.get("custom_cost_trigger").is_none());
        cost.filter(|cost| cost.as_constant() != Some(0.0))
    }

    /// For how many days it cannot be taken again, once it is over.
    fn rest(&mut self, index: usize) -> Option<Expr> {
        let entry = self.definition(index).entry;
        let days =
            self.field_value(entry, "days_re_enable").filter(|days| days.as_constant().is_none_or(|it| it > 0.0));
        if entry.says_yes("fire_only_once") { Some(NEVER.expr()) } else { days }
    }

    fn begin_rest(&mut self, index: usize) -> Statements {
        let Some(days) = self.rest(index) else { return Vec::new() };
        if self.is_targeted(index) {
            return Table::timers().set(self.key(Timer::Resting, index), Today.plus(days));
        }
        let mark = self.builder.mark("resting", self.definition(index).entry.name());
        give_for(mark, Some(days).filter(|days| days.as_constant() != Some(NEVER)))
    }

    fn will(&mut self, index: usize) -> Weight {
        let entry = self.definition(index).entry;
        match entry.get("ai_will_do") {
            Some(block) => self.weight(block).bounded(block.span),
            None => Weight::plain(0.0, entry.key.span),
        }
    }

    /// Takes it for the target in `FROM`. A short delay puts those that the AI wants most first, give or take a tenth.
    fn take(&mut self, index: usize) -> Statements {
        let arguments = vec![From.expr(), 1.0.expr()];
        if self.definition(index).is_a_mission() {
            return self.fire(Part::Decision(index), None, arguments);
        }
        let weight = self.will(index).total();
        if self.reads("decision_pick", "chance") {
            return when(self.random().below(weight), [self.fire(Part::Decision(index), None, arguments)]);
        }
        let rank = weight.times(self.random().times(0.2).plus(0.9));
        self.fire(Part::Decision(index), Some(0.25.over(rank.plus(1.0))), arguments)
    }

    pub(super) fn decision(&mut self, index: usize, event: &mut Event) {
        self.open_decision(index, event);
        let (decision, entry) = (self.definition(index), self.definition(index).entry);
        (event.role, event.definition, event.is_polled) = (Role::Decision, entry.span, true);
        event.when_fired =
            if decision.is_a_mission() { UNCHECKED } else { Admission { existence: true, waits: false, ..CHECKED } };
        let willing = if decision.is_a_mission() { true.expr() } else { self.will(index).is_positive() };
        let willing = with_span(willing, entry.get("ai_will_do").map_or(entry.key.span, |it| it.span));
        let (allowed, available) = (self.allowed(index), self.is_available(index));
        let mut is_allowed = allowed.clone();
        if !is_fixed(&allowed) {
            let mark = self.builder.mark("allowed", entry.name());
            self.polls.at_the_start.extend(spanned(when(&allowed, [set(mark, true)]), allowed.span));
            is_allowed = with_span(mark.expr(), allowed.span);
        }
        let is_a_target = ["target_root_trigger", "target_trigger"].map(|key| self.blocks_of(entry, key));
        let unprompted = with_span(all_of([is_allowed].into_iter().chain(is_a_target)), entry.key.span);
        let is_never_taken = !decision.is_a_mission() && entry.get("ai_will_do").is_none()
            || decision.is_a_mission() && entry.get("activation").is_none_or(is_never);
        if decision.is_a_mission() || self.is_targeted(index) {
            self.builder.game.not_on_offer.extend(self.outline.id(Part::Decision(index)));
        }
        if !is_never_taken {
            let by_the_ai = (!decision.is_a_mission()).then(|| Ai.expr());
            let parts = by_the_ai.into_iter().chain([&unprompted, &available, &willing].map(Expr::clone));
            self.poll(index, &allowed, all_of(parts));
        }
        let is_offered =
            self.outline.id(Part::Offer(index)).is_some() || self.survey.is_in_a_template("activate_", entry.name());
        let offered = is_offered.then(|| self.builder.mark("offered", entry.name()).expr());
        event.eligibility = with_span(any_of([unprompted].into_iter().chain(offered)).and(available), entry.key.span);
        if !decision.is_a_mission() && self.survey.forced.contains(entry.name()) {
            event.eligibility = Ticket.equals(0.0).or(&event.eligibility);
        }
        event.trigger = Trigger::Decision { willing };

        let mut effects = vec![when(From.equals(NOBODY), [set(From, ID)])];
        let timer = self.start_timer(index);
        if !decision.is_a_mission() {
            effects.extend(self.cost(entry).map(|cost| set(PoliticalPower, PoliticalPower.minus(cost))));
        }
        let is_timed = timer.is_some();
        effects.push(timer.unwrap_or_else(|| self.begin_rest(index)));
        event.immediate = spanned(steps(effects), entry.key.span);
        if !decision.is_a_mission() {
            event.immediate.extend(self.effects_of(entry, "complete_effect"));
        }
        if !is_timed {
            event.immediate.extend(self.effects_of(entry, "remove_effect"));
        }
        self.add_named_texts(entry.name(), event);
    }

    /// Has the AI look at a decision, for each of its targets. What does not depend on the target is tested first.
    fn poll(&mut self, index: usize, allowed: &Expr, condition: Expr) {
        let (entry, mut parts) = (self.definition(index).entry, Vec::new());
        conjuncts(condition, &mut parts);
        let (of_target, general): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| reads_local(part, From.id()));
        let (of_target, take) = (all_of(of_target), self.take(index));
        let is_for_any = entry.says_yes("target_non_existing");
        let kind = target_kind(entry);
        let for_one = |target: Expr| {
            let exists = (kind == Some(NATION) && !is_for_any).then(|| Exists.of(From));
            steps([set(From, target), when(all_of(exists.into_iter().chain([of_target.clone()])), [take.clone()])])
        };
        let for_each = |Members { kind, among, filter }: Members| {
            let exists = (kind == NATION && !is_for_any).then(|| Exists.expr());
            let passes = bind(From.id(), ID, (&of_target).seen_by(Target::This));
            let body = steps([set(From, ID), take.clone().within(Target::This)]);
            visit(kind, among, all_of(exists.into_iter().chain(filter).chain([passes])), None, body)
        };
        let body = match (kind, entry.get("targets"), entry.field("target_array")) {
            (None, ..) => for_one(ID.expr()),
            (Some(kind), Some(list), _) => {
                let ids = self.listed(list, kind);
                let shared: Routine = for_one(From.expr()).into();
                let each = |id: Expr| match kind == NATION && entry.says_yes("targets_dynamic") {
                    true => each(NATION, Kin.of(id), true, [set(From, ID), run(&shared).within(Target::This)]),
                    false => steps([set(From, id), run(&shared)]),
                };
                steps(ids.into_iter().map(each))
            }
            (Some(_), _, Some(array)) => {
                let path = Path::of(&array.text);
                let of_the_game = self.of_game_array(path, |_, members| for_each(members));
                of_the_game
                    .unwrap_or_else(|| self.for_each_item(entry, path, |it, value, _| for_one(it.decoded(value).id)))
            }
            (Some(kind), ..) => {
                let scope = entry.field("state_target").map_or("", |word| word.text.as_str());
                let among = match scope {
                    "any_owned_state" => Some(States.expr()),
                    "any_controlled_state" => Some(Controlled.expr()),
                    _ => (kind == NATION && is_for_any).then(|| Tags.expr()),
                };
                let is_a_continent = self.map.continents.iter().any(|it| it == scope);
                let filter = is_a_continent.then(|| Continent.equals(self.builder.world.symbol(scope)));
                for_each(Members { kind, among, filter })
            }
        };
        self.context.uses.temporaries.clear();
        self.polls.decisions.add(allowed, when(all_of(general), [body]));
    }

    /// `None` if it is over at once.
    fn start_timer(&mut self, index: usize) -> Option<Statements> {
        self.outline.id(Part::Timer(index))?;
        let entry = self.definition(index).entry;
        let days =
            entry.get_any("days_mission_timeout days_remove").and_then(ScriptEntry::word).map(|it| self.value(it));
        let due = match days {
            Some(days) if days.as_constant().is_none_or(|it| it >= 0.0) => Today.plus(non_negative(floor(days))),
            _ => NEVER.expr(),
        };
        Some(steps([set(self.running(index), true), set(SecondOperand, due), self.set_timer(index, From.expr(), true)]))
    }

    /// Sets a timer to end on the day in [`SecondOperand`].
    fn set_timer(&mut self, index: usize, target: Expr, looks_soon: bool) -> Statements {
        let key = if self.is_targeted(index) {
            key_for(Timer::Running, index, &target)
        } else {
            self.key(Timer::Running, index)
        };
        let wait = SecondOperand.minus(Today).raised_to(0.0);
        let wait = if looks_soon && self.is_watched(index) {
            wait.capped_at(1.0)
        } else {
            wait.capped_at(self.longest_wait(index))
        };
        steps([
            Table::timers().set(key, SecondOperand),
            self.fire(Part::Timer(index), Some(wait), vec![target, SecondOperand.expr()]),
        ])
    }

    /// Whether anything but time can end it.
    fn is_watched(&self, index: usize) -> bool {
        let (decision, entry) = (self.definition(index), self.definition(index).entry);
        let can_be_met = |key: &str| entry.get(key).is_some_and(|it| !is_never(it));
        let can_succeed = decision.is_a_mission()
            && (entry.get("available").is_none_or(|it| it.entries().is_empty()) || can_be_met("available"));
        can_succeed
            || can_be_met("cancel_trigger")
            || can_be_met("remove_trigger")
            || entry.says_yes("cancel_if_not_visible")
    }

    fn longest_wait(&self, index: usize) -> f64 {
        if self.is_watched(index) { self.poll_days() } else { 1e6 }
    }

    fn stop(&mut self, index: usize, key: Expr) -> Statements {
        let running = self.running(index);
        steps([Table::timers().remove(key), set(running, false)])
    }

    pub(super) fn decision_timer(&mut self, index: usize, event: &mut Event) {
        self.open_decision(index, event);
        let (decision, entry) = (self.definition(index), self.definition(index).entry);
        event.when_fired = CHECKED;
        event.eligibility = Table::timers().get(self.key(Timer::Running, index)).equals(Ticket);
        let mut ends: Vec<(Expr, &str)> = Vec::new();
        let is_given = |key: &str| entry.get(key).is_some_and(|it| !it.entries().is_empty());
        ends.extend(is_given("cancel_trigger").then(|| (self.blocks_of(entry, "cancel_trigger"), "cancel_effect")));
        if entry.says_yes("cancel_if_not_visible") && !decision.is_a_mission() {
            ends.push((not(self.blocks_of(entry, "visible")), "cancel_effect"));
        }
        if decision.is_a_mission() {
            let mut succeeds = vec![self.blocks_of(entry, "available")];
            if entry.says_yes("selectable_mission") {
                succeeds.extend(self.cost(entry).map(|cost| PoliticalPower.at_least(cost)));
                succeeds.push(self.will(index).is_positive().or(not(Ai)));
            }
            ends.push((all_of(succeeds), "complete_effect"));
        }
        ends.extend(is_given("remove_trigger").then(|| (self.blocks_of(entry, "remove_trigger"), "remove_effect")));
        let is_due = Today.at_least(Ticket);
        ends.push((is_due, if decision.is_a_mission() { "timeout_effect" } else { "remove_effect" }));
        let branches = ends.into_iter().map(|(condition, effect)| {
            let pays = decision.is_a_mission() && effect == "complete_effect" && entry.says_yes("selectable_mission");
            let pay = self.cost(entry).filter(|_| pays).map(|cost| set(PoliticalPower, PoliticalPower.minus(cost)));
            let end = steps([
                self.stop(index, self.key(Timer::Running, index)),
                self.begin_rest(index),
                pay.unwrap_or_default(),
            ]);
            (with_span(condition, entry.key.span), steps([end, self.effects_of(entry, effect)]))
        });
        let branches = branches.collect();
        let wait = Ticket.minus(Today).capped_at(self.longest_wait(index));
        let again = self.fire(Part::Timer(index), Some(wait), vec![From.expr(), Ticket.expr()]);
        event.immediate = spanned(Self::first_of(branches, again), entry.key.span);
    }

    /// While an effect has a decision on offer, the AI looks at it now and then.
    pub(super) fn offer(&mut self, index: usize, event: &mut Event) {
        self.open_decision(index, event);
        event.when_fired = CHECKED;
        let (key, timers) = (self.key(Timer::Offered, index), Table::timers());
        event.eligibility = timers.get(&key).equals(Ticket);
        if self.definition(index).entry.get("ai_will_do").is_none() {
            return;
        }
        let is_spent = timers.get(self.key(Timer::Resting, index)).at_least(NEVER);
        let take = when(self.is_available(index).and(self.will(index).is_positive()), [self.take(index)]);
        let again = self.fire(Part::Offer(index), Some(self.poll_days().expr()), vec![From.expr(), Ticket.expr()]);
        let look: Routine = when_else(is_spent, [timers.remove(key)], [take, again]).into();
        event.immediate = run(&look);
    }

    fn target_of(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let Some(word) = entry.field("target") else { return Some(ID.expr()) };
        let Entity { id, .. } = self.scope_named(word).or_else(|| self.undefined_entity(word, NATION))?;
        Some(id)
    }

    pub fn activate(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let index = self.decision_named(word_or(entry, "decision")?)?;
        let (decision, timers) = (self.definition(index), Table::timers());
        if entry.name() != "activate_targeted_decision" {
            let is_idle = decision.is_a_mission().then(|| not(self.running(index)));
            return Some(when(all_of(is_idle), [self.force(Part::Decision(index))]));
        }
        let target = set(Them, self.target_of(entry)?);
        if decision.is_a_mission() {
            let start = self.fire(Part::Decision(index), None, vec![Them.expr(), 0.0.expr()]);
            return Some(steps([target, when(not(timers.has(key_for(Timer::Running, index, Them))), [start])]));
        }
        let key = key_for(Timer::Offered, index, Them);
        let offer =
            [timers.set(&key, Today), self.fire(Part::Offer(index), Some(1.0.expr()), vec![Them.expr(), Today.expr()])];
        let mark = set(self.builder.mark("offered", decision.entry.name()), true);
        Some(steps([
            target,
            mark,
            timers.remove(key_for(Timer::Resting, index, Them)),
            when(not(timers.has(key)), offer),
        ]))
    }

    pub fn deactivate(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let index = self.decision_named(word_or(entry, "decision")?)?;
        if !self.is_targeted(index) {
            return Some(self.stop(index, self.key(Timer::Running, index)));
        }
        let target = set(Them, self.target_of(entry)?);
        let withdraw = Table::timers().remove(key_for(Timer::Offered, index, Them));
        Some(steps([target, withdraw, self.stop(index, key_for(Timer::Running, index, Them))]))
    }

    /// The day on which a timer of the country in scope ends, if it is its own target. 0 if it is not running.
    fn due(&self, index: usize) -> Expr {
        let target = if self.is_targeted(index) { ID.expr() } else { 0.0.expr() };
        Table::timers().get(key_for(Timer::Running, index, target))
    }

    pub fn extend_timer(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let index = self.decision_named(entry.get_any("mission decision")?.word()?)?;
        let (days, due) = (self.field_value(entry, "days")?, self.due(index));
        let extend =
            [set(SecondOperand, (&due).plus(floor(days)).raised_to(1.0)), self.set_timer(index, ID.expr(), false)];
        Some(when(due.above(0.0), extend))
    }

    pub(super) fn days_left(&mut self, word: &Word) -> Option<Expr> {
        let index = self.decision_named(word)?;
        Some(self.due(index).minus(Today).raised_to(0.0))
    }

    pub fn running_test(&mut self, word: &Word) -> Option<Expr> {
        let index = self.decision_named(word)?;
        if !self.is_targeted(index) {
            return Some(self.running(index).expr());
        }
        let (keys, first) = (Table::timers().keys, timer_key(Timer::Running, index));
        let key = || super::tables::item(keys, Counter);
        let is_its = key().at_least(first).and(key().below(first + TARGETS));
        Some(super::tables::over_indexes(crate::model::Aggregate::Any, keys, Counter.id(), is_its))
    }
}
