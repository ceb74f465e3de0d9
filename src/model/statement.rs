//! Statements: the only things that change a campaign.

use std::sync::Arc;

use foldhash::HashSet;

use super::{EventId, Expr, KindId, ModifierId, Site, Target, Unit, VariableId, World};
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
    /// What it does itself, leaving aside the statements within it, the other side of a link, a new entity and a swap of modifiers.
    pub(crate) fn write_kind(&self) -> Option<WriteKind> {
        match self.kind {
            StatementKind::Fire(event, ..) | StatementKind::TakeDecision(event) => Some(WriteKind::Fires(event)),
            StatementKind::AddModifier(modifier, _) => Some(WriteKind::Adds(modifier)),
            StatementKind::RemoveModifier(modifier) => Some(WriteKind::Removes(modifier)),
            StatementKind::Assign(variable, _)
            | StatementKind::AssignElement { variable, .. }
            | StatementKind::Include { set: variable, .. }
            | StatementKind::Splice { list: variable, .. }
            | StatementKind::Clear(variable) => Some(WriteKind::Sets(variable)),
            _ => None,
        }
    }

    /// The variable that it sets without naming it: the other side of a link, or whether a new entity exists.
    pub(crate) fn also_sets(&self, world: &World) -> Option<VariableId> {
        match (&self.kind, self.write_kind()) {
            (StatementKind::Create(kind, _), _) => world.kind(*kind).exists,
            (_, Some(WriteKind::Sets(variable))) => world.variable(variable).inverse,
            _ => None,
        }
    }

    /// The statements that it calls, if an author wrote them. Those of a front end's own routine have no place.
    pub(crate) fn procedure(&self) -> Option<&[Statement]> {
        let StatementKind::Routine(body, _) = &self.kind else { return None };
        body.iter().any(|statement| statement.span != Span::default()).then_some(body)
    }

    /// Calls `visit` with each of its own expressions, leaving aside the statements within it.
    pub(crate) fn for_each_expr<'s>(&'s self, mut visit: impl FnMut(&'s Expr)) {
        match &self.kind {
            StatementKind::Assign(_, expr)
            | StatementKind::Include { member: expr, .. }
            | StatementKind::SwapModifiers(_, expr)
            | StatementKind::While(expr, _) => visit(expr),
            StatementKind::AssignElement { key, value, .. } => [key, value].into_iter().for_each(visit),
            StatementKind::Splice { at, remove, insert, .. } => [at, remove].into_iter().chain(insert).for_each(visit),
            StatementKind::If(branches, _) => branches.iter().for_each(|branch| visit(&branch.0)),
            StatementKind::AddModifier(_, duration) => duration.iter().for_each(|it| visit(&it.amount)),
            StatementKind::Fire(_, delay, arguments) => {
                delay.iter().map(|it| &it.amount).chain(arguments).for_each(visit)
            }
            StatementKind::Each { among, condition, one_of, .. } => {
                let weight = one_of.as_ref().and_then(|draw| draw.weight.as_deref());
                among.iter().chain([condition]).chain(weight).for_each(visit)
            }
            StatementKind::Within(target, _) => target.id().into_iter().for_each(visit),
            StatementKind::Clear(_)
            | StatementKind::RemoveModifier(_)
            | StatementKind::TakeDecision(_)
            | StatementKind::Create(..)
            | StatementKind::Routine(..)
            | StatementKind::Checkpoint(_) => {}
        }
    }

    /// The lists of statements directly within this one. Those of an `if` end with its `else`.
    pub fn blocks(&self) -> impl Iterator<Item = &[Statement]> {
        let (branches, last): (&[_], Option<&[Statement]>) = match &self.kind {
            StatementKind::If(branches, otherwise) => (branches, Some(otherwise)),
            StatementKind::Each { body, .. }
            | StatementKind::Within(_, body)
            | StatementKind::While(_, body)
            | StatementKind::Create(_, body) => (&[], Some(body)),
            StatementKind::Routine(body, _) => (&[], Some(body)),
            _ => (&[], None),
        };
        branches.iter().map(|(_, body)| body.as_slice()).chain(last)
    }

    /// The same lists, to be changed; less that of a routine, if other calls share it.
    pub(crate) fn blocks_mut(&mut self) -> Vec<&mut [Statement]> {
        match &mut self.kind {
            StatementKind::If(branches, otherwise) => {
                branches.iter_mut().map(|branch| &mut branch.1[..]).chain([&mut otherwise[..]]).collect()
            }
            StatementKind::Each { body, .. }
            | StatementKind::Within(_, body)
            | StatementKind::While(_, body)
            | StatementKind::Create(_, body) => vec![body],
            StatementKind::Routine(body, _) => Vec::from_iter(Arc::get_mut(body)),
            _ => Vec::new(),
        }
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
                if !matches!(&statement.kind, StatementKind::Routine(body, _) if !routines.insert(body.as_ptr())) {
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

/// Unless it says otherwise, a statement acts on the entity in scope. One that writes a link writes its
/// [`inverse`](super::Variable::inverse) too.
#[derive(Clone, Debug)]
pub enum StatementKind {
    /// `x += 1` arrives here as `x = x + 1`. A set is copied.
    Assign(VariableId, Expr),
    /// Assigns the value that a [`per`](super::Variable::per) variable has for the entity `key`, if there is one.
    AssignElement {
        variable: VariableId,
        key: Expr,
        value: Expr,
    },
    /// Puts an entity into a set, or takes it out.
    Include {
        set: VariableId,
        member: Expr,
        included: bool,
    },
    /// Takes so many items out of a list from an index on, and may put one in there. The three are worked out first, and
    /// the first two are rounded down and held within the list.
    Splice {
        list: VariableId,
        at: Expr,
        remove: Expr,
        insert: Option<Expr>,
    },
    /// Empties a set.
    Clear(VariableId),
    /// The first branch whose condition holds runs, or else the last list.
    If(Vec<(Expr, Vec<Statement>)>, Vec<Statement>),
    AddModifier(ModifierId, Option<Duration>),
    RemoveModifier(ModifierId),
    /// Trades all modifiers, and the time left on each, with the entity of this kind and id.
    SwapModifiers(KindId, Expr),
    /// With a delay, and a value for each of the event's [`parameters`](super::Event::parameters).
    Fire(EventId, Option<Duration>, Vec<Expr>),
    /// In a rule it waits for its turn, as an event fired with no delay does.
    TakeDecision(EventId),
    /// Picks the entities of a kind for which the condition holds, then runs the body for each; or for `one_of` them.
    Each {
        kind: KindId,
        /// A set to pick from, in place of all those that exist.
        among: Option<Expr>,
        condition: Expr,
        one_of: Option<Draw>,
        body: Vec<Statement>,
    },
    Within(Target, Vec<Statement>),
    /// Each round has draws of its own. Past [`MAX_ROUNDS`](super::limits::MAX_ROUNDS), the campaign stops.
    While(Expr, Vec<Statement>),
    /// Brings the next of a kind's [`spares`](super::Kind::spares) into play, and runs the body with it in scope.
    Create(KindId, Vec<Statement>),
    /// Statements that many places share, such as a procedure's. They are compiled once, and cannot reach themselves.
    /// The site of the call gives it draws of its own; a body that draws nothing needs none.
    Routine(Arc<[Statement]>, Option<Site>),
    /// Changes nothing, but tells the observer this number. Only a study adds one, to its own copy of the model.
    Checkpoint(u32),
}

/// How one entity is drawn from among several.
#[derive(Clone, Debug)]
pub struct Draw {
    pub site: Site,
    /// Of each, with it in scope. One whose weight is not above 0 is never drawn. With `None`, all are as likely.
    pub weight: Option<Box<Expr>>,
}

/// A delay, or how long a modifier lasts.
#[derive(Clone, Debug)]
pub struct Duration {
    pub amount: Expr,
    pub unit: Unit,
}

/// When a rule runs. Those that fall together run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Period {
    /// As the first month opens, unless the campaign is resumed after that.
    Start,
    /// As each January opens.
    Year,
    Month,
    Day,
}

/// Statements that run as a period opens, for the world or for every entity of a kind that exists.
#[derive(Clone, Debug)]
pub struct Rule {
    pub kind: KindId,
    pub period: Period,
    /// It runs monthly or daily, holds only `if` and assignments to locals and to its own kind's unlinked variables,
    /// and sees other entities as they were before any such rule of theirs ran. These go first: the monthly ones, and
    /// then the daily. Any other rule runs for one entity after another, and each sees all that has been done.
    pub is_simultaneous: bool,
    pub body: Vec<Statement>,
}
