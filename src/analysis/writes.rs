//! Every statement that brings a fact about, with what it belongs to and the blocks around it.

use foldhash::HashMap;

use super::facts::Fact;
use super::shape::Wanted;
use crate::model::{Binary, Expr, Model, Owner, Statement, StatementKind};

/// Of the branches before one of an `if`, only this many count among its guards, which keeps a long chain linear.
const MAX_PASSED: usize = 32;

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

pub struct Write<'m> {
    pub statement: &'m Statement,
    pub owner: Owner,
    /// Outermost first.
    pub path: Vec<Block<'m>>,
}

/// A front end's own routines are left out: they only move about what the scripts have written.
pub struct Writes<'m>(HashMap<Fact, Vec<Write<'m>>>);

impl<'m> Writes<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut writes = Self(HashMap::default());
        for owner in Owner::played(model).chain((0..model.game.unplayed.len()).map(Owner::Unplayed)) {
            owner.bodies(model).into_iter().for_each(|(_, body)| writes.add(body, owner, &mut Vec::new(), model));
        }
        writes
    }

    fn add(&mut self, body: &'m [Statement], owner: Owner, path: &mut Vec<Block<'m>>, model: &Model) {
        for statement in body.iter().filter(|it| !matches!(it.kind, StatementKind::Routine(..))) {
            for fact in Fact::written_by(statement, &model.game) {
                self.0.entry(fact).or_default().push(Write { statement, owner, path: path.clone() });
            }
            for (index, body) in statement.blocks().enumerate() {
                path.push(Block { statement, index });
                self.add(body, owner, path, model);
                path.pop();
            }
        }
    }

    pub fn of(&self, fact: Fact) -> &[Write<'m>] {
        self.0.get(&fact).map_or(&[], Vec::as_slice)
    }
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

    /// For a comparison: the writes that it has in common with all other comparisons of its variable.
    pub fn computed_part(self) -> Option<Self> {
        matches!(self.value, AwaitedValue::Compared(..)).then_some(Self { value: AwaitedValue::Computed, ..self })
    }

    /// Whether it takes a statement, and there is none that could do it.
    pub fn is_never_written(self, writes: &Writes, model: &Model) -> bool {
        !matches!(self.fact, Fact::Fired(_) | Fact::Chose(..)) && self.writes(writes, model).next().is_none()
    }

    /// All that could turn a test the way that is wanted.
    pub fn by(test: Wanted, model: &Model) -> Vec<Self> {
        let (it, game) = (test.comparison(), &model.game);
        if !it.term.has_parts() {
            let rises = (it.admits(0.0) != it.admits(1.0)).then(|| it.admits(1.0));
            let awaited = |fact: Fact| match fact {
                Fact::Assigned(_) => {
                    Self { fact, value: AwaitedValue::Compared(it.operator, it.limit.to_bits(), it.holds) }
                }
                _ => Self::any(fact),
            };
            return Fact::read_by(it.term, rises, game).map(awaited).collect();
        }
        let mut all = Vec::new();
        test.expr.walk(&mut |part| all.extend(Fact::read_by(part, None, game).map(Self::any)));
        all
    }

    /// The writes that could be what it waits for. To clear a flag is no help to a test that wants it set.
    pub fn writes<'w, 'm>(self, writes: &'w Writes<'m>, model: &Model) -> impl Iterator<Item = &'w Write<'m>> {
        writes.of(self.fact).iter().filter(move |write| self.may_be_met_by(write, model))
    }

    pub fn may_be_met_by(self, write: &Write, model: &Model) -> bool {
        match (self.value, write.constant(model)) {
            (AwaitedValue::Any, _) | (_, None) => true,
            (AwaitedValue::Computed, Some(_)) => false,
            (AwaitedValue::Compared(operator, limit, holds), Some(value)) => {
                (operator.apply(value, f64::from_bits(limit)) != 0.0) == holds
            }
        }
    }
}

impl Write<'_> {
    /// The value that it stores in a variable, if that is always the same.
    pub fn constant(&self, model: &Model) -> Option<f64> {
        let StatementKind::Assign(id, value) = &self.statement.kind else { return None };
        let variable = model.world.variable(*id);
        value.as_constant().map(|value| value.clamp(variable.min, variable.max))
    }
}
