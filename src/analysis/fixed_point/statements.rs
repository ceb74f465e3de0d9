//! What each statement adds to the facts.

use super::{FixedPoint, WorkItem};
use crate::analysis::facts::Fact;
use crate::analysis::shape::{Domain, Wanted};
use crate::analysis::solve::{Obstacle, Solution};
use crate::analysis::values::Values;
use crate::analysis::writes::Block;
use crate::model::{
    Allowance, Date, Duration, EventId, Expr, Range, Spares, Statement, StatementKind, Symbol, Target, Type, VariableId,
};

impl<'m> FixedPoint<'m> {
    pub(super) fn run(&mut self, body: &'m [Statement], scope: &Values) {
        if scope.is_empty() {
            return;
        }
        for statement in body {
            let block = |index: usize| Block { statement, index };
            match &statement.kind {
                StatementKind::If(branches, otherwise) => {
                    let mut rest = Ok(scope.clone());
                    for (index, (condition, body)) in branches.iter().enumerate() {
                        let mut narrow = |wanted| rest.clone().and_then(|it| self.solver.solve(&[wanted], &it, None));
                        let taken = narrow(Wanted::holds(condition));
                        if index + 1 < branches.len() || !otherwise.is_empty() {
                            rest = narrow(Wanted::fails(condition));
                        }
                        self.enter(block(index), body, taken);
                    }
                    self.enter(block(branches.len()), otherwise, rest);
                }
                StatementKind::Each { kind, among, condition, one_of, body } => {
                    let members = self.solver.evaluator.members(Domain::of(*kind, among), scope);
                    let picked = match (among, one_of.as_ref().and_then(|draw| draw.weight.as_deref())) {
                        (Some(set), _) if members.is_empty() => Err(vec![Obstacle::Test(Wanted::holds(set))]),
                        (None, _) if members.is_empty() => Err(vec![Obstacle::Nobody(*kind)]),
                        (_, Some(weight)) => self.solver.solve(&[condition, weight].map(Wanted::holds), &members, None),
                        _ => self.solver.solve(&[Wanted::holds(condition)], &members, None),
                    };
                    self.enter(block(0), body, picked);
                }
                StatementKind::Splice { .. } => self.write(statement, scope),
                StatementKind::While(condition, body) => {
                    let going = self.solver.solve(&[Wanted::holds(condition)], scope, None);
                    self.enter(block(0), body, going);
                }
                StatementKind::Within(target, body) => {
                    let entities = match (self.solver.evaluator.target(target, scope), target) {
                        (nobody, Target::Named(_, id)) if !nobody.may_be(true) => {
                            Err(vec![Obstacle::Test(Wanted::holds(id))])
                        }
                        (entities, _) => Ok(entities),
                    };
                    self.enter(block(0), body, entities);
                }
                StatementKind::Create(kind, body) => {
                    if let Some(Spares { members, made }) = &self.model.world.kind(*kind).spares {
                        self.write(statement, scope);
                        self.add(Fact::Assigned(*made), &Range::new(0.0, members.len() as f64).into());
                        self.run(body, &Values::of_symbols(members.clone().map(Symbol)));
                    }
                }
                StatementKind::Routine(body, _) => self.call(statement, body, scope),
                StatementKind::Fire(event, delay, arguments) => {
                    let is_late = delay.as_ref().is_some_and(|delay| self.outlasts_the_campaign(delay, scope));
                    if !is_late || self.grants(Allowance::LaterDates) {
                        self.pass(*event, arguments, scope);
                        self.write(statement, scope);
                    }
                }
                StatementKind::Assign(..)
                | StatementKind::AssignElement { .. }
                | StatementKind::Include { .. }
                | StatementKind::Clear(_)
                | StatementKind::AddModifier(..)
                | StatementKind::RemoveModifier(_)
                | StatementKind::SwapModifiers(..)
                | StatementKind::TakeDecision(_)
                | StatementKind::Checkpoint(_) => self.write(statement, scope),
            }
        }
    }

    fn enter(&mut self, block: Block<'m>, body: &'m [Statement], scope: Solution<'m>) {
        match scope {
            Ok(scope) => {
                self.closed.remove(&block.key());
                self.run(body, &scope);
            }
            Err(obstacles) => _ = self.closed.insert(block.key(), obstacles),
        }
    }

    fn call(&mut self, statement: &'m Statement, body: &'m [Statement], scope: &Values) {
        let (is_a_procedure, known) = (statement.procedure().is_some(), self.units.len() as u32);
        if is_a_procedure {
            self.write(statement, scope);
            self.add(Fact::CalledFor(body.as_ptr().addr()), &self.solver.evaluator.this.clone());
        }
        match self.routines.insert(body.as_ptr()) {
            true if is_a_procedure => self.units.push(WorkItem::Procedure(body)),
            true => self.units.extend(body.iter().map(WorkItem::Anywhere)),
            false => {}
        }
        self.solver.evaluator.facts.stale.extend(known..self.units.len() as u32);
    }

    fn outlasts_the_campaign(&mut self, delay: &Duration, scope: &Values) -> bool {
        let least = self.solver.evaluator.values(&delay.amount, scope).range().map_or(0.0, |range| range.low.max(0.0));
        let calendar = self.model.calendar;
        Date { month: calendar.start, tick: 0 }.after(least, delay.unit) >= calendar.end_date()
    }

    fn pass(&mut self, event: EventId, arguments: &[Expr], scope: &Values) {
        for (&parameter, argument) in self.model.event(event).parameters.iter().zip(arguments) {
            let values = self.stored(parameter, argument, scope);
            self.add(Fact::Assigned(parameter), &values);
        }
    }

    fn write(&mut self, statement: &'m Statement, scope: &Values) {
        for fact in Fact::written_by(statement, self.model) {
            self.ran.entry(statement).or_insert(self.allowance);
            let values = match (fact, &statement.kind) {
                (Fact::Assigned(variable), _) => self.assigned(variable, statement, scope),
                (_, StatementKind::SwapModifiers(kind, _)) => Values::members_of(self.model.world.kind(*kind)),
                _ => scope.clone(),
            };
            self.add(fact, &values);
        }
    }

    /// What a statement may put in a variable of any entity, whether or not it is the variable that it names.
    fn assigned(&mut self, id: VariableId, statement: &Statement, scope: &Values) -> Values {
        let world = &self.model.world;
        let own = match &statement.kind {
            StatementKind::Create(..) => return Values::one(1.0),
            StatementKind::Assign(variable, value) | StatementKind::AssignElement { variable, value, .. }
                if *variable == id =>
            {
                self.stored(id, value, scope)
            }
            StatementKind::Include { set, member, included: true } if *set == id => {
                self.solver.evaluator.values(member, scope)
            }
            _ => Values::default(),
        };
        let Some(inverse) = world.variable(id).inverse else { return own };
        // A new partner gains the entity in scope, and an old one may be left with nobody.
        let is_the_far_side = statement.also_sets(world) == Some(id);
        let parts = matches!(statement.kind, StatementKind::Include { included: false, .. } | StatementKind::Clear(_));
        let own = if is_the_far_side && !parts { own.join(scope) } else { own };
        let is_single = |link: VariableId| world.variable(link).of_type != Type::Set;
        let may_be_left = is_single(id) && (is_the_far_side || is_single(inverse));
        if may_be_left { own.join(&Values::one(Symbol::NOBODY.value())) } else { own }
    }

    /// What a variable holds once it is given a value.
    fn stored(&mut self, id: VariableId, value: &Expr, scope: &Values) -> Values {
        let (variable, values) = (self.model.world.variable(id), self.solver.evaluator.values(value, scope));
        match variable.refers_to {
            // A local holds whatever it is given, even a NaN.
            _ if variable.is_local => values,
            Some(kind) if variable.of_type != Type::Set => self.solver.evaluator.named(kind, &values),
            _ => values.clamped(variable.min, variable.max),
        }
    }
}
