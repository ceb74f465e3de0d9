//! Supposing that the game does its part: on the ways to an event, its state comes out as each condition needs.

mod rewrite;

use foldhash::{HashMap, HashSet};

pub use rewrite::unshare_procedures;

use super::facts::Fact;
use super::reads::{game_state, walk_written};
use super::shape::{LogicShape, Wanted, weighs};
use super::values::Values;
use super::ways::Needs;
use super::writes::{Awaited, Runner, Write, Writes};
use crate::model::{
    EventId, Expr, ExprKind, KindId, Model, Need, Owner, Statement, Symbol, Target, Trigger, VariableId,
};
use crate::source::Span;

/// What is to be supposed.
#[derive(Default)]
pub struct Supposition {
    /// By address, as nothing else tells apart two tests that a front end made from one.
    tests: HashMap<*const Expr, bool>,
    /// These hold too, but are no tests of the author's.
    notices: HashSet<*const Expr>,
    /// The nations that have to exist, each with the place of an event that is for it.
    founded: Vec<(Symbol, Span)>,
    /// The events that only the game sends.
    sent: Vec<EventId>,
    /// The events on the ways.
    pub events: HashSet<EventId>,
}

struct Finder<'a, 'm> {
    model: &'m Model,
    writes: &'a Writes<'m>,
    needs: &'a Needs,
    found: Supposition,
    pending: Vec<u32>,
    /// The outermost statements of the rules that an author writes as effects.
    in_rules: HashSet<*const Statement>,
}

impl Supposition {
    /// `recipients` gives those who may have an event.
    pub fn find(
        targets: &[EventId],
        model: &Model,
        writes: &Writes,
        needs: &Needs,
        mut recipients: impl FnMut(EventId) -> Values,
    ) -> Self {
        // The other rules are the game's part already.
        let rules = model.rules.iter().filter(|rule| model.game.is_absent() && !rule.is_simultaneous);
        let in_rules = rules.flat_map(|rule| &rule.body).map(std::ptr::from_ref).collect();
        let mut finder = Finder { model, writes, needs, found: Self::default(), pending: Vec::new(), in_rules };
        targets.iter().for_each(|&target| finder.owner(Owner::Event(target, None)));
        let mut followed = HashSet::default();
        while let Some(supply) = finder.pending.pop() {
            if !followed.insert(supply) {
                continue;
            }
            for supplier in &needs.supplies[supply as usize] {
                supplier.needs().for_each(|need| finder.follow(need));
            }
            match needs.awaited[supply as usize] {
                awaited if let Fact::Fired(event) = awaited.fact => finder.owner(Owner::Event(event, None)),
                awaited if let Fact::Chose(event, option) = awaited.fact => {
                    finder.owner(Owner::Event(event, Some(option)))
                }
                awaited => awaited.writes(writes).for_each(|write| finder.write(write, awaited)),
            }
        }
        let mut found = finder.found;
        let mut events: Vec<EventId> = found.events.iter().copied().collect();
        events.sort_unstable();
        let only_the_game_sends = |&id: &EventId| {
            let (event, sends) = (model.event(id), writes.of(Fact::Sent(id)));
            let is_the_games = |send: &Write| writes.is_outside_events(send);
            let is_unprompted = !matches!(event.trigger, Trigger::FiredOnly);
            let can_be_supposed =
                !model.game.is_absent() && event.kind == KindId::NATION && event.parameters.is_empty();
            !is_unprompted && can_be_supposed && !sends.is_empty() && sends.iter().all(is_the_games)
        };
        found.sent = events.iter().copied().filter(only_the_game_sends).collect();
        let is_the_games =
            model.world.kind(KindId::NATION).exists.is_some_and(|it| model.game.variables.contains_key(&it));
        for id in events.into_iter().filter(|&id| is_the_games && model.event(id).kind == KindId::NATION) {
            let nations: Vec<Symbol> =
                recipients(id).listed().into_iter().flatten().map(|&it| Symbol::from_value(it)).collect();
            if let Some(&first) = nations.first()
                && !nations.iter().any(|&it| {
                    model.world.starts_existing(KindId::NATION, it) || found.founded.iter().any(|known| known.0 == it)
                })
            {
                found.founded.push((first, model.event(id).span));
            }
        }
        found
    }
}

impl Finder<'_, '_> {
    fn owner(&mut self, owner: Owner) {
        let Owner::Event(id, option) = owner else { return };
        let event = self.model.event(id);
        let own = self.model.world.kind(event.kind).owner;
        if let Some(option) = option.map(|option| &event.options[option as usize]) {
            weighs(option).chain([Wanted::holds(&option.when)]).for_each(|it| self.condition(it, own));
        }
        if self.found.events.insert(id) {
            let before = self.found.tests.len();
            self.condition(Wanted::holds(&event.eligibility), own);
            // The game's own look at the trigger is not changed, and would never find it to hold.
            if self.found.tests.len() > before {
                event.eligibility.walk(&mut |part| {
                    self.found.notices.extend(self.model.game.is_a_notice(part).then_some(std::ptr::from_ref(part)))
                });
            }
            if let Trigger::Decision { willing } = &event.trigger {
                self.condition(Wanted::holds(willing), own);
            }
            self.follow(&self.needs.events[id.index()]);
        }
    }

    fn write(&mut self, write: &Write, awaited: Awaited) {
        let outermost = write.path.first().map_or(write.statement, |block| block.statement);
        match write.runner {
            Runner::Owner(owner @ Owner::Event(..)) => self.owner(owner),
            Runner::Owner(Owner::Rules) if self.in_rules.contains(&std::ptr::from_ref(outermost)) => {}
            Runner::Owner(_) => return,
            Runner::Procedure(_) if !self.model.game.is_absent() && self.writes.is_outside_events(write) => return,
            Runner::Procedure(_) => {}
        }
        let given = write.value.filter(|_| awaited.fact.is_local(self.model));
        let given = given.and_then(|value| awaited.as_condition(value, self.model));
        write.path.iter().flat_map(|block| block.guards()).chain(given).for_each(|it| self.condition(it, None));
    }

    /// Goes on to the suppliers that are still needed once the game has done its part.
    fn follow(&mut self, need: &Need) {
        fn is_granted(need: &Need) -> bool {
            match need {
                Need::Supply(_) => false,
                Need::All(parts) => parts.iter().all(is_granted),
                Need::Any(parts) => parts.iter().any(is_granted),
                _ => true,
            }
        }
        match need {
            _ if is_granted(need) => {}
            Need::Supply(supply) => self.pending.push(*supply),
            Need::All(parts) | Need::Any(parts) => parts.iter().for_each(|part| self.follow(part)),
            _ => {}
        }
    }

    /// Whether a fact is of an entity's variable that nothing changes, as a province's region is.
    fn is_geography(&self, fact: Fact) -> bool {
        let Fact::Assigned(id) = fact else { return false };
        let variable = self.model.world.variable(id);
        (variable.is_internal || variable.kind > KindId::NATION) && self.writes.of(fact).is_empty()
    }

    /// `owner` is the variable that names the nation of the entity in scope, which is part of who that is.
    fn condition(&mut self, condition: Wanted, owner: Option<VariableId>) {
        let (game, whole) = (&self.model.game, condition.expr);
        let is_moved = |expr: &Expr| {
            let mut is_moved = false;
            walk_written(expr, &mut |part| {
                let is_the_owner = matches!(part.kind, ExprKind::Variable(it) if Some(it) == owner);
                is_moved |= game_state(part, game).is_some_and(|state| !state.is_identity && !is_the_owner);
            });
            is_moved
        };
        let (mut is_scripted, mut is_one_test) = (false, true);
        walk_written(whole, &mut |part| {
            is_scripted |= Fact::read_by(part, None, self.model).any(|fact| !self.is_geography(fact));
            is_one_test &= part.span == whole.span;
        });
        // A scope that the game moves can lead nowhere, so what it asks there is supposed as one test.
        let is_whole = !is_scripted
            && match condition.shape() {
                _ if is_one_test => true,
                LogicShape::Test(_) => true,
                LogicShape::Let(_, value, _) => is_moved(value),
                LogicShape::Within(target, _) => target.id().is_some_and(is_moved),
                LogicShape::ForSome(domain, _) | LogicShape::ForEvery(domain, _) => domain.set().is_some_and(is_moved),
                LogicShape::All(..) | LogicShape::Any(..) => false,
            };
        // So is a flag that the game may set, as by peace terms.
        let is_unplayed = |write: &Write| matches!(write.runner, Runner::Owner(Owner::Unplayed(_)));
        let is_left_to_the_game = matches!(condition.shape(), LogicShape::Test(test) if test.holds && Awaited::by(test, self.model).iter().any(|it| it.writes(self.writes).any(is_unplayed)));
        if is_left_to_the_game {
            self.found.tests.insert(whole, condition.holds);
            return;
        }
        // What has no place is the front end's own, such as the test that a country exists before a loop visits it.
        match condition.shape() {
            _ if is_whole && (!is_moved(whole) || whole.span == Span::default()) => {}
            _ if is_whole => _ = self.found.tests.insert(whole, condition.holds),
            LogicShape::All(parts) | LogicShape::Any(parts) => parts.iter().for_each(|it| self.condition(it, owner)),
            LogicShape::Within(Target::This, inner) | LogicShape::Let(_, _, inner) => self.condition(inner, owner),
            LogicShape::Within(_, inner) | LogicShape::ForSome(_, inner) | LogicShape::ForEvery(_, inner) => {
                self.condition(inner, None)
            }
            LogicShape::Test(_) => {}
        }
    }
}
