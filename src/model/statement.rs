//! Statements: the only things that change a campaign.

use std::sync::Arc;

use foldhash::HashSet;

use super::{EventId, Expr, Family, KindId, ModifierId, Site, Target, Unit, VariableId};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

/// Something that a statement can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WriteKind {
    Fires(EventId),
    Adds(ModifierId),
    Removes(ModifierId),
    Sets(VariableId),
}

impl Statement {
    /// What it does itself, leaving aside the statements within it, a family's elements and a swap of modifiers.
    pub(crate) fn write_kind(&self) -> Option<WriteKind> {
        match self.kind {
            StatementKind::Fire(event, _) | StatementKind::TakeDecision(event) => Some(WriteKind::Fires(event)),
            StatementKind::AddModifier(modifier, _) => Some(WriteKind::Adds(modifier)),
            StatementKind::RemoveModifier(modifier) => Some(WriteKind::Removes(modifier)),
            StatementKind::Assign(variable, _)
            | StatementKind::Include { set: variable, .. }
            | StatementKind::Clear(variable) => Some(WriteKind::Sets(variable)),
            _ => None,
        }
    }

    /// The lists of statements directly within this one. Those of an `if` end with its `else`.
    pub fn blocks(&self) -> impl Iterator<Item = &[Statement]> {
        let (branches, last): (&[_], Option<&[Statement]>) = match &self.kind {
            StatementKind::If(branches, otherwise) => (branches, Some(otherwise)),
            StatementKind::Each { body, .. } | StatementKind::Within(_, body) | StatementKind::While(_, body) => {
                (&[], Some(body))
            }
            StatementKind::Routine(body) => (&[], Some(body)),
            _ => (&[], None),
        };
        branches.iter().map(|(_, body)| body.as_slice()).chain(last)
    }

    /// Calls `visit` with every statement of some bodies, and with those of a routine once, however often it is called.
    pub(crate) fn walk_distinct<'s>(
        bodies: impl Iterator<Item = &'s [Statement]>,
        mut visit: impl FnMut(&'s Statement),
    ) {
        let (mut pending, mut routines) = (Vec::new(), HashSet::default());
        for body in bodies {
            pending.extend(body.iter().rev());
            while let Some(statement) = pending.pop() {
                visit(statement);
                if !matches!(&statement.kind, StatementKind::Routine(body) if !routines.insert(body.as_ptr())) {
                    let first = pending.len();
                    pending.extend(statement.blocks().flatten());
                    pending[first..].reverse();
                }
            }
        }
    }

    /// Calls `visit` with each of the statements, and with every one within them.
    pub fn walk<'s>(statements: &'s [Statement], visit: &mut impl FnMut(&'s Statement)) {
        for statement in statements {
            visit(statement);
            statement.blocks().for_each(|body| Self::walk(body, visit));
        }
    }
}

/// Unless it says otherwise, a statement acts on the entity in scope.
#[derive(Clone, Debug)]
pub enum StatementKind {
    /// `x += 1` arrives here as `x = x + 1`. A set is copied.
    Assign(VariableId, Expr),
    /// Assigns the variable of a family that belongs to the entity `key`, if there is one.
    AssignElement {
        family: Family,
        key: Expr,
        value: Expr,
    },
    /// Puts an entity into a set, or takes it out.
    Include {
        set: VariableId,
        member: Expr,
        included: bool,
    },
    /// Empties a set.
    Clear(VariableId),
    /// The first branch whose condition holds runs, or else the last list.
    If(Vec<(Expr, Vec<Statement>)>, Vec<Statement>),
    AddModifier(ModifierId, Option<Duration>),
    RemoveModifier(ModifierId),
    /// Trades all modifiers, and the time left on each, with the entity of this kind and id.
    SwapModifiers(KindId, Expr),
    Fire(EventId, Option<Duration>),
    TakeDecision(EventId),
    /// Picks the entities of a kind for which the condition holds, then runs the body for each; or for one of them,
    /// drawn at the site `one_of`.
    Each {
        kind: KindId,
        /// A set to pick from, in place of all those that exist.
        among: Option<Expr>,
        condition: Expr,
        one_of: Option<Site>,
        body: Vec<Statement>,
    },
    Within(Target, Vec<Statement>),
    /// The front end answers for the condition failing in the end.
    While(Expr, Vec<Statement>),
    /// Statements that many places share. They are compiled once.
    Routine(Arc<[Statement]>),
    /// Changes nothing, but tells the observer this number. Only a study adds one, to its own copy of the model.
    Checkpoint(u32),
}

/// A delay, or how long a modifier lasts.
#[derive(Clone, Debug)]
pub struct Duration {
    pub amount: Expr,
    pub unit: Unit,
}

/// Statements that run as each month opens, for the world or for every entity of a kind.
#[derive(Clone, Debug)]
pub struct Rule {
    pub kind: KindId,
    pub body: Vec<Statement>,
}
