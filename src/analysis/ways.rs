//! What each event waits for, as a formula that a study can hold against what its campaigns saw.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::constraints::Subject;
use super::facts::Fact;
use super::fixed_point::FixedPoint;
use super::reads::{stand_ins, walk_written};
use super::shape::{Domain, LogicShape, Wanted, weighs};
use super::values::Values;
use super::writes::{Awaited, Block, Runner, Write, Writes};
use crate::model::{EventId, Expr, ExprKind, Model, Need, Owner, StatementKind, Supplier, Trigger};

/// What lies deeper in a condition is taken as one test, as a shard with much deeper needs could not be read back.
const MAX_DEPTH: u32 = 24;

/// Reads the facts as they stand under [`Allowance::Game`](crate::model::Allowance::Game).
pub struct WayFinder<'a, 'm> {
    model: &'m Model,
    fixed: &'a mut FixedPoint<'m>,
    writes: &'a Writes<'m>,
    /// In the order of [`Need::Supply`].
    awaited: IndexSet<Awaited, foldhash::fast::RandomState>,
    /// The writes of a constant to each variable that is compared.
    constant_writes: HashMap<Fact, Vec<&'a Write<'m>>>,
    /// What each option takes, which all its statements share.
    options: HashMap<(EventId, u32), Need>,
    depth: u32,
}

pub struct Needs {
    pub events: Vec<Need>,
    pub supplies: Vec<Vec<Supplier>>,
    /// What each of the supplies is of.
    pub awaited: Vec<Awaited>,
}

impl<'a, 'm> WayFinder<'a, 'm> {
    pub fn find(model: &'m Model, fixed: &'a mut FixedPoint<'m>, writes: &'a Writes<'m>) -> Needs {
        let (awaited, constant_writes, options) = Default::default();
        let mut finder = Self { model, fixed, writes, awaited, constant_writes, options, depth: 0 };
        let events = (0..model.events.len()).map(|id| finder.event(EventId::new(id))).collect();
        let mut supplies = Vec::new();
        // A supplier can wait for more, so this grows as it is gone through.
        while let Some(&awaited) = finder.awaited.get_index(supplies.len()) {
            supplies.push(finder.suppliers(awaited));
        }
        Needs { events, supplies, awaited: finder.awaited.into_iter().collect() }
    }

    fn supply(&mut self, awaited: Awaited) -> Need {
        Need::Supply(self.awaited.insert_full(awaited).0 as u32)
    }

    /// Puts an event's recipients in scope, and returns them.
    fn turn_to(&mut self, id: EventId) -> Values {
        let evaluator = &mut self.fixed.solver.evaluator;
        evaluator.this = evaluator.facts.read(Fact::Fired(id)).clone();
        evaluator.this.clone()
    }

    fn event(&mut self, id: EventId) -> Need {
        let scope = self.turn_to(id);
        if scope.is_empty() {
            return Need::SHUT;
        }
        let (sent, unprompted) = (self.when_sent(id, &scope), self.unprompted(id, &scope));
        Need::any([sent, unprompted])
    }

    fn when_sent(&mut self, id: EventId, recipients: &Values) -> Need {
        let (event, fact) = (self.model.event(id), Fact::Sent(id));
        let addressees = self.fixed.solver.evaluator.facts.read(fact).clone();
        if addressees.is_empty() {
            return Need::SHUT;
        }
        let on_arrival =
            event.when_fired.eligibility.then(|| self.condition(Wanted::holds(&event.eligibility), recipients));
        Need::all([self.supply(Awaited::any(fact)), self.existence(id, &addressees)].into_iter().chain(on_arrival))
    }

    fn unprompted(&mut self, id: EventId, recipients: &Values) -> Need {
        let event = self.model.event(id);
        let mut conditions = vec![Wanted::holds(&event.eligibility)];
        match &event.trigger {
            Trigger::FiredOnly => return Need::SHUT,
            Trigger::Mtth(_) => {}
            Trigger::Decision { willing } => conditions.push(Wanted::holds(willing)),
        }
        let Ok(scope) = self.fixed.solver.solve(&conditions, recipients, Some(Subject::THIS)) else {
            return Need::SHUT;
        };
        Need::all(self.each(conditions, &scope).into_iter().chain([self.existence(id, &scope)]))
    }

    /// That a recipient stays alive is taken for granted, but not that one comes to be.
    fn existence(&mut self, id: EventId, scope: &Values) -> Need {
        let Some(exists) = self.model.world.kind(self.model.event(id).kind).exists else { return Need::Met };
        match self.model.game.variables.get(&exists) {
            _ if self.at_start(|it| it.fixed.solver.evaluator.variable(exists, scope).may_be(true)) => Need::Met,
            Some(state) => Need::Game { stand_in: state.stand_in.0, at_start: false },
            None => self.supply(Awaited::any(Fact::Assigned(exists))),
        }
    }

    fn at_start<T>(&mut self, ask: impl FnOnce(&mut Self) -> T) -> T {
        self.fixed.solver.evaluator.at_start = true;
        let answer = ask(self);
        self.fixed.solver.evaluator.at_start = false;
        answer
    }

    fn game(&self, expr: &Expr, at_start: bool) -> Need {
        let read = stand_ins([expr], &self.model.game);
        Need::all(read.into_iter().map(|stand_in| Need::Game { stand_in: stand_in.0, at_start }))
    }

    /// Whether scripts or luck have any part in a condition.
    fn is_scripted(&self, expr: &Expr) -> bool {
        let mut is_scripted = false;
        walk_written(expr, &mut |part| {
            is_scripted |= is_a_draw(part) || Fact::read_by(part, None, self.model).next().is_some();
        });
        is_scripted
    }

    fn condition(&mut self, condition: Wanted<'m>, scope: &Values) -> Need {
        self.depth += 1;
        let need = if self.depth > MAX_DEPTH { self.test(condition, scope) } else { self.by_shape(condition, scope) };
        self.depth -= 1;
        need
    }

    fn by_shape(&mut self, condition: Wanted<'m>, scope: &Values) -> Need {
        let (inner, entities, way_in) = match condition.shape() {
            LogicShape::All(parts) => return Need::all(self.each(parts.iter(), scope)),
            LogicShape::Any(parts) => return Need::any(self.each(parts.iter(), scope)),
            LogicShape::Test(test) => return self.test(test, scope),
            LogicShape::Let(..) => return self.test(condition, scope),
            _ if !self.is_scripted(condition.expr) => return self.test(condition, scope),
            LogicShape::Within(target, inner) => {
                (inner, self.fixed.solver.evaluator.target(target, scope), target.id())
            }
            LogicShape::ForSome(domain, inner) | LogicShape::ForEvery(domain, inner) => {
                (inner, self.fixed.solver.evaluator.members(domain, scope), domain.set())
            }
        };
        let need = Need::all([self.condition(inner, &entities), way_in.map_or(Need::Met, |it| self.game(it, true))]);
        // There may be no members.
        if need == Need::SHUT && matches!(condition.shape(), LogicShape::ForEvery(..)) { Need::Met } else { need }
    }

    fn each(&mut self, conditions: impl IntoIterator<Item = Wanted<'m>>, scope: &Values) -> Vec<Need> {
        conditions.into_iter().map(|condition| self.condition(condition, scope)).collect()
    }

    fn test(&mut self, test: Wanted<'m>, scope: &Values) -> Need {
        let is_met_at_start = self.at_start(|it| it.fixed.solver.may_be(test, scope));
        if !is_met_at_start && !self.fixed.solver.may_be(test, scope) {
            return Need::SHUT;
        }
        self.reading(test.expr, is_met_at_start, |model| Awaited::by(test, model))
    }

    /// What it takes for an expression to come out right, given that it may.
    fn reading(&mut self, expr: &Expr, is_met_at_start: bool, awaited: impl FnOnce(&Model) -> Vec<Awaited>) -> Need {
        let (model, mut is_drawn, mut reads_a_local) = (self.model, false, false);
        walk_written(expr, &mut |part| {
            is_drawn |= is_a_draw(part);
            reads_a_local |= model.world.local_read_by(part).is_some();
        });
        let mut awaited = if reads_a_local || !is_met_at_start { awaited(model) } else { Vec::new() };
        awaited.retain(|it| !it.is_never_written(self.writes));
        // A local has no value but those that it is given, so it needs whatever one of those does.
        let locals: Vec<Awaited> = awaited.extract_if(.., |it| it.fact.is_local(model)).collect();
        let mut needs: Vec<Need> = locals.into_iter().map(|it| self.supply(it)).collect();
        if is_met_at_start {
            needs.extend([self.game(expr, true)].into_iter().chain(is_drawn.then_some(Need::Luck)));
        } else {
            let mut ways: Vec<Need> = awaited.into_iter().map(|it| self.supply(it)).collect();
            ways.extend(Some(self.game(expr, false)).filter(|game| *game != Need::Met));
            // With none, it rests on a guess at how a campaign starts, or on a trade of modifiers.
            needs.extend((!ways.is_empty()).then(|| Need::any(ways)));
        }
        Need::all(needs)
    }

    /// What it takes for the value that a local is given to be one that is waited for.
    fn given(&mut self, awaited: Awaited, value: &'m Expr, scope: &Values) -> Need {
        if let Some(condition) = awaited.as_condition(value, self.model) {
            return self.condition(condition, scope);
        }
        let may_do = |finder: &mut Self| {
            awaited.comparison().is_none_or(|(operator, limit, holds)| {
                let values = finder.fixed.solver.evaluator.values(value, scope);
                values.binary(operator, &Values::one(limit)).may_be(holds)
            })
        };
        match self.at_start(may_do) {
            false if !may_do(self) => Need::SHUT,
            is_met_at_start => self.reading(value, is_met_at_start, |model| Awaited::in_any_way(value, model)),
        }
    }

    fn suppliers(&mut self, awaited: Awaited) -> Vec<Supplier> {
        let (writes, is_local) = (self.writes, awaited.fact.is_local(self.model));
        let part_of = |event: EventId, option: Option<u32>| Runner::Owner(Owner::Event(event, option));
        match awaited.fact {
            Fact::Fired(event) => vec![self.supplier(part_of(event, None), &[], None)],
            Fact::Chose(event, option) => vec![self.supplier(part_of(event, Some(option)), &[], None)],
            _ => {
                // A thousand thresholds on a variable with a thousand writers must not make a million suppliers.
                let shared = awaited.computed_part().filter(|_| !is_local);
                let mut live: Vec<&Write> = if shared.is_some() {
                    let constants = self.constant_writes.entry(awaited.fact).or_insert_with(|| {
                        writes.of(awaited.fact).iter().filter(|write| write.constant.is_some()).collect()
                    });
                    constants.iter().copied().filter(|write| awaited.may_be_met_by(write)).collect()
                } else {
                    awaited.writes(writes).collect()
                };
                live.retain(|write| self.fixed.ran.contains_key(&std::ptr::from_ref(write.statement)));
                let given = |write: &Write<'m>| Some((awaited, write.value.filter(|_| is_local)?));
                let mut all: Vec<Supplier> =
                    live.iter().map(|it| self.supplier(it.runner, &it.path, given(it))).collect();
                all.dedup();
                all.extend(shared.map(|it| Supplier { event: None, option: None, need: self.supply(it) }));
                all
            }
        }
    }

    /// `given` is what is waited for of a local, and the value that the statement gives it.
    fn supplier(&mut self, runner: Runner, path: &[Block<'m>], given: Option<(Awaited, &'m Expr)>) -> Supplier {
        self.fixed.solver.evaluator.this = Values::ANY;
        let mut scope = runner.event().map_or(Values::ANY, |event| self.turn_to(event));
        let (mut option, mut needs) = (None, Vec::new());
        match runner {
            Runner::Owner(Owner::Event(event, Some(index))) => {
                option = Some((index, self.option(event, index, &scope)))
            }
            Runner::Owner(Owner::Unplayed(index)) => {
                needs.push(Need::Game { stand_in: self.model.game.unplayed[index].stand_in.0, at_start: false });
            }
            Runner::Owner(_) => {}
            Runner::Procedure(called) => {
                scope = self.fixed.solver.evaluator.facts.read(called).clone();
                needs.push(self.supply(Awaited::any(called)));
            }
        }
        for block in path {
            let evaluator = &mut self.fixed.solver.evaluator;
            scope = match &block.statement.kind {
                StatementKind::Within(target, _) => evaluator.target(target, &scope),
                StatementKind::Each { kind, among, .. } => evaluator.members(Domain::of(*kind, among), &scope),
                StatementKind::Create(kind, _) => Values::members_of(self.model.world.kind(*kind)),
                _ => scope,
            };
            needs.extend(block.way_in().map(|it| self.game(it, true)));
            needs.extend(self.each(block.guards(), &scope));
        }
        needs.extend(given.map(|(awaited, value)| self.given(awaited, value, &scope)));
        Supplier { event: runner.event().map(|event| event.0), option, need: Need::all(needs) }
    }

    fn option(&mut self, event: EventId, index: u32, scope: &Values) -> Need {
        if let Some(known) = self.options.get(&(event, index)) {
            return known.clone();
        }
        let option = &self.model.event(event).options[index as usize];
        let weighs = Need::all(self.each(weighs(option), scope));
        // An option that weighs nothing is still taken if it is pinned, or if all the rest weigh nothing too.
        let drawn = if weighs == Need::SHUT { Need::Met } else { weighs };
        let need = Need::all([self.condition(Wanted::holds(&option.when), scope), drawn, Need::Luck]);
        self.options.entry((event, index)).or_insert(need).clone()
    }
}

fn is_a_draw(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Random(_) | ExprKind::Normal(_))
}
