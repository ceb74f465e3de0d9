//! Every statement that brings a fact about, with what it belongs to and the blocks around it.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::facts::Fact;
use super::shape::{LogicShape, Wanted};
use crate::model::{Binary, EventId, Expr, ExprKind, Model, Owner, Statement, StatementKind, Type, VariableId};

/// Of the branches before one of an `if`, only this many count among its guards, which keeps a long chain linear.
const MAX_PASSED: usize = 32;

/// What flows into a test is followed back through no more assignments to locals than this.
const MAX_FLOWS: usize = 64;

/// A block of a statement. The blocks of an `if` count from 0, and its `else` is the last.
#[derive(Clone, Copy, Debug)]
pub struct Block<'m> {
    pub statement: &'m Statement,
    pub index: usize,
}

impl<'m> Block<'m> {
    pub fn key(self) -> (*const Statement, usize) {
        (self.statement, self.index)
    }

    /// The id or the set that says for whom it runs.
    pub fn way_in(self) -> Option<&'m Expr> {
        match &self.statement.kind {
            StatementKind::Within(target, _) => target.id(),
            StatementKind::Each { among, .. } => among.as_ref(),
            _ => None,
        }
    }

    /// The conditions under which it runs.
    pub fn guards(self) -> Vec<Wanted<'m>> {
        match &self.statement.kind {
            StatementKind::If(branches, _) => {
                let passed = branches[self.index.saturating_sub(MAX_PASSED)..self.index]
                    .iter()
                    .map(|branch| Wanted::fails(&branch.0));
                passed.chain(branches.get(self.index).map(|branch| Wanted::holds(&branch.0))).collect()
            }
            StatementKind::Each { condition, .. } | StatementKind::While(condition, _) => {
                vec![Wanted::holds(condition)]
            }
            _ => Vec::new(),
        }
    }
}

/// What runs a statement.
#[derive(Clone, Copy)]
pub enum Runner {
    Owner(Owner),
    /// Whatever brings about this [`Fact::Called`].
    Procedure(Fact),
}

impl Runner {
    pub fn event(self) -> Option<EventId> {
        if let Self::Owner(owner) = self { owner.event() } else { None }
    }

    /// What has to come about for it to run, unless it runs by itself.
    pub fn fact(self) -> Option<Fact> {
        if let Self::Procedure(called) = self { Some(called) } else { self.event().map(Fact::Fired) }
    }
}

pub struct Write<'m> {
    pub statement: &'m Statement,
    pub runner: Runner,
    /// Outermost first.
    pub path: Rc<[Block<'m>]>,
    /// What it gives a variable, if it says.
    pub value: Option<&'m Expr>,
    /// What the variable then holds, if that is always the same.
    pub constant: Option<f64>,
}

/// A front end's own routines are left out: they only move about what the scripts have written.
pub struct Writes<'m>(HashMap<Fact, Vec<Write<'m>>>);

impl<'m> Writes<'m> {
    pub fn new(model: &'m Model) -> Self {
        let (mut writes, mut procedures) = (Self(HashMap::default()), Vec::new());
        for owner in Owner::played(model).chain((0..model.game.unplayed.len()).map(Owner::Unplayed)) {
            for (_, body) in owner.bodies(model) {
                writes.add(body, Runner::Owner(owner), &mut Vec::new(), &mut procedures, model);
            }
        }
        while let Some(body) = procedures.pop() {
            writes.add(body, Runner::Procedure(Fact::called(body)), &mut Vec::new(), &mut procedures, model);
        }
        writes
    }

    /// `procedures` gains those that are called for the first time.
    fn add(
        &mut self,
        body: &'m [Statement],
        runner: Runner,
        path: &mut Vec<Block<'m>>,
        procedures: &mut Vec<&'m [Statement]>,
        model: &Model,
    ) {
        let mut shared_path: Option<Rc<[Block]>> = None;
        for statement in body {
            procedures.extend(statement.procedure().filter(|it| !self.0.contains_key(&Fact::called(it))));
            for (fact, value) in values_written(statement, model) {
                let path = shared_path.get_or_insert_with(|| Rc::from(&path[..])).clone();
                let constant = value.and_then(|value| stored_constant(fact, value, model));
                self.0.entry(fact).or_default().push(Write { statement, runner, path, value, constant });
            }
            if !matches!(statement.kind, StatementKind::Routine(..)) {
                for (index, body) in statement.blocks().enumerate() {
                    path.push(Block { statement, index });
                    self.add(body, runner, path, procedures, model);
                    path.pop();
                }
            }
        }
    }

    /// Whether nothing but rules and unplayed effects lead to a write, through however many procedures.
    pub fn is_outside_events(&self, write: &Write) -> bool {
        let (mut pending, mut seen) = (vec![write.runner], HashSet::default());
        while let Some(runner) = pending.pop() {
            match runner {
                Runner::Owner(Owner::Rules | Owner::Unplayed(_)) => {}
                Runner::Owner(_) => return false,
                Runner::Procedure(called) if seen.insert(called) => {
                    pending.extend(self.of(called).iter().map(|call| call.runner));
                }
                Runner::Procedure(_) => {}
            }
        }
        true
    }

    pub fn of(&self, fact: Fact) -> &[Write<'m>] {
        self.0.get(&fact).map_or(&[], Vec::as_slice)
    }
}

/// Each fact that a statement brings about, with the value that it names for it.
fn values_written<'m>(statement: &'m Statement, model: &Model) -> impl Iterator<Item = (Fact, Option<&'m Expr>)> {
    let value_of = move |fact: Fact| match &statement.kind {
        StatementKind::Assign(variable, value) | StatementKind::AssignElement { variable, value, .. } => {
            (fact == Fact::Assigned(*variable)).then_some(value)
        }
        _ => None,
    };
    let (parameters, arguments) = match &statement.kind {
        StatementKind::Fire(event, _, arguments) => (&model.event(*event).parameters[..], &arguments[..]),
        _ => (&[][..], &[][..]),
    };
    let passed = parameters.iter().zip(arguments).map(|(&parameter, value)| (Fact::Assigned(parameter), Some(value)));
    Fact::written_by(statement, model).map(move |fact| (fact, value_of(fact))).chain(passed)
}

fn stored_constant(fact: Fact, value: &Expr, model: &Model) -> Option<f64> {
    let Fact::Assigned(id) = fact else { return None };
    let variable = model.world.variable(id);
    // To set a link may leave it, or another's, at nobody.
    value.as_constant().filter(|_| variable.refers_to.is_none()).map(|value| value.clamp(variable.min, variable.max))
}

/// Something that a test waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Awaited {
    pub fact: Fact,
    value: AwaitedValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum AwaitedValue {
    Any,
    /// Any that is not a constant.
    Computed,
    /// A variable is compared with a constant: the operator, the constant's bits, and the outcome wanted.
    Compared(Binary, u64, bool),
}

impl Awaited {
    pub fn any(fact: Fact) -> Self {
        Self { fact, value: AwaitedValue::Any }
    }

    /// That a variable is made true.
    pub fn truth(variable: VariableId) -> Self {
        Self { fact: Fact::Assigned(variable), value: AwaitedValue::Compared(Binary::NotEqual, 0f64.to_bits(), true) }
    }

    /// For a comparison: the writes that it has in common with all other comparisons of its variable.
    pub fn computed_part(self) -> Option<Self> {
        self.comparison().map(|_| Self { value: AwaitedValue::Computed, ..self })
    }

    /// For a comparison: its operator, its constant and the outcome wanted.
    pub fn comparison(self) -> Option<(Binary, f64, bool)> {
        let AwaitedValue::Compared(operator, limit, holds) = self.value else { return None };
        Some((operator, f64::from_bits(limit), holds))
    }

    /// Where it is a local that is true or false: a value that is given to it, as it has to come out.
    pub fn as_condition<'m>(self, value: &'m Expr, model: &Model) -> Option<Wanted<'m>> {
        let (Fact::Assigned(id), Some((operator, limit, holds))) = (self.fact, self.comparison()) else { return None };
        let [if_false, if_true] = [0.0, 1.0].map(|truth| (operator.apply(truth, limit) != 0.0) == holds);
        let is_a_condition = model.world.variable(id).of_type == Type::Boolean && if_false != if_true;
        is_a_condition.then_some(Wanted { expr: value, holds: if_true, call: None })
    }

    /// Whether it takes a statement, and there is none that could do it.
    pub fn is_never_written(self, writes: &Writes) -> bool {
        !matches!(self.fact, Fact::Fired(_) | Fact::Chose(..)) && self.writes(writes).next().is_none()
    }

    /// All that could turn a test the way that is wanted.
    pub fn by(test: Wanted, model: &Model) -> Vec<Self> {
        let it = test.comparison();
        if it.term.has_parts() && !matches!(it.term.kind, ExprKind::Element(..)) {
            return Self::in_any_way(test.expr, model);
        }
        let rises = (it.admits(0.0) != it.admits(1.0)).then(|| it.admits(1.0));
        let awaited = Fact::read_by(it.term, rises, model).map(|fact| match (fact, &it.term.kind) {
            (Fact::Assigned(_), ExprKind::Variable(_) | ExprKind::Element(..)) => {
                Self { fact, value: AwaitedValue::Compared(it.operator, it.limit.to_bits(), it.holds) }
            }
            _ => Self::any(fact),
        });
        let mut all: Vec<Self> = awaited.collect();
        it.term.for_each_part(|key| all.extend(Self::in_any_way(key, model)));
        all
    }

    /// All that could change an expression.
    pub fn in_any_way(expr: &Expr, model: &Model) -> Vec<Self> {
        let mut all = Vec::new();
        expr.walk(&mut |part| all.extend(Fact::read_by(part, None, model).map(Self::any)));
        all
    }

    /// As [`by`](Self::by), and after each local, all that could turn what it is given.
    pub fn through_locals(test: Wanted, writes: &Writes, model: &Model) -> Vec<Self> {
        let (mut all, mut next, mut followed) = (Self::by(test, model), 0, 0);
        let mut seen: HashSet<Self> = HashSet::default();
        while let Some(&awaited) = all.get(next) {
            next += 1;
            if awaited.fact.is_local(model) && seen.insert(awaited) {
                let computed = writes.of(awaited.fact).iter().filter(|write| write.constant.is_none());
                for value in computed.filter_map(|write| write.value).take(MAX_FLOWS - followed) {
                    followed += 1;
                    all.extend(match awaited.as_condition(value, model).map(Wanted::shape) {
                        Some(LogicShape::Test(test)) => Self::by(test, model),
                        _ => Self::in_any_way(value, model),
                    });
                }
            }
        }
        all
    }

    /// The writes that could be what it waits for. To clear a flag is no help to a test that wants it set.
    pub fn writes<'w, 'm>(self, writes: &'w Writes<'m>) -> impl Iterator<Item = &'w Write<'m>> {
        writes.of(self.fact).iter().filter(move |write| self.may_be_met_by(write))
    }

    pub fn may_be_met_by(self, write: &Write) -> bool {
        match (self.value, write.constant) {
            (AwaitedValue::Any, _) | (_, None) => true,
            (AwaitedValue::Computed, Some(_)) => false,
            (AwaitedValue::Compared(operator, limit, holds), Some(value)) => {
                (operator.apply(value, f64::from_bits(limit)) != 0.0) == holds
            }
        }
    }
}
