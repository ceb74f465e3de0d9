//! What some statements are sure to do to the entity that runs them, and what else they may touch.

use foldhash::{HashMap, HashSet};

use super::reads::walk_written;
use super::shape::{Comparison, LogicShape, Wanted};
use crate::model::{
    Basis, Binary, EventId, Expr, ExprKind, History, Model, ModifierId, Statement, StatementKind, Target, VariableId,
};

/// Past this many events sent, anything is taken to be touched.
const MAX_FOLLOWED: usize = 50;

/// Something that a statement can change, and a condition can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StateKey {
    Variable(VariableId),
    Modifier(ModifierId),
    History(EventId),
}

impl StateKey {
    fn read_by(expr: &Expr) -> Option<Self> {
        match expr.kind {
            ExprKind::Variable(variable) => Some(Self::Variable(variable)),
            ExprKind::Element(variable, _) => Some(Self::Variable(variable)),
            ExprKind::HasModifier(modifier) => Some(Self::Modifier(modifier)),
            ExprKind::History(_, event) => Some(Self::History(event)),
            _ => None,
        }
    }
}

#[derive(Clone, Default)]
pub struct Effects {
    /// With the value that each is left with, if that is sure.
    changed: HashMap<StateKey, Option<f64>>,
    /// What is surely added to variables.
    pub gains: HashMap<VariableId, f64>,
    /// The variables that may be changed in any other way.
    pub unsure: HashSet<VariableId>,
    followed: HashSet<EventId>,
    /// Some effects are not played, so any state that only stands in may have changed.
    has_omissions: bool,
}

/// How a condition that held stands after some effects.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum After {
    Fails,
    Unsure,
    Holds,
}

impl Effects {
    /// Adds what an event does whatever is chosen, and then what one option does.
    pub fn then(mut self, id: EventId, option: Option<u32>, model: &Model) -> Self {
        self.changed.insert(StateKey::History(id), None);
        for (part, body) in model.event(id).bodies().filter(|(part, _)| part.is_none() || *part == option) {
            self.has_omissions |= model.game.omitted.contains(&(id, part));
            self.add(body, true, model);
        }
        self
    }

    fn add(&mut self, body: &[Statement], is_sure: bool, model: &Model) {
        for statement in body {
            let mut change =
                |place: StateKey, value: Option<f64>| self.changed.insert(place, value.filter(|_| is_sure));
            match &statement.kind {
                &StatementKind::Assign(variable, ref value) => {
                    change(StateKey::Variable(variable), value.as_constant());
                    match step_of(variable, value).filter(|_| is_sure) {
                        Some(step) => *self.gains.entry(variable).or_default() += step,
                        None => _ = self.unsure.insert(variable),
                    }
                }
                StatementKind::AssignElement { variable, .. } => _ = change(StateKey::Variable(*variable), None),
                StatementKind::Include { set, .. } | StatementKind::Clear(set) => {
                    _ = change(StateKey::Variable(*set), None)
                }
                StatementKind::AddModifier(it, duration) => {
                    _ = change(StateKey::Modifier(*it), duration.is_none().then_some(1.0))
                }
                StatementKind::RemoveModifier(modifier) => _ = change(StateKey::Modifier(*modifier), Some(0.0)),
                StatementKind::Fire(event, ..) | StatementKind::TakeDecision(event) => self.follow(*event, model),
                StatementKind::SwapModifiers(..) => self.followed.extend((0..=MAX_FOLLOWED).map(EventId::new)),
                _ => statement.blocks().for_each(|body| self.add(body, false, model)),
            }
        }
    }

    fn follow(&mut self, id: EventId, model: &Model) {
        if self.followed.len() <= MAX_FOLLOWED && self.followed.insert(id) {
            self.changed.insert(StateKey::History(id), None);
            for (part, body) in model.event(id).bodies() {
                self.has_omissions |= model.game.omitted.contains(&(id, part));
                self.add(body, false, model);
            }
        }
    }

    /// Whether they may change anything that an expression reads.
    pub fn touch(&self, expr: &Expr) -> bool {
        let mut is_touched = false;
        expr.walk(&mut |it| is_touched |= StateKey::read_by(it).is_some_and(|place| self.changed.contains_key(&place)));
        is_touched
    }

    /// Whether they are sure to give a modifier for good.
    pub fn set_a_flag(&self) -> bool {
        self.changed.iter().any(|(place, value)| matches!(place, StateKey::Modifier(_)) && *value == Some(1.0))
    }

    pub fn leave(&self, condition: &Expr) -> After {
        let mut after = if self.followed.len() > MAX_FOLLOWED { After::Unsure } else { After::Holds };
        Wanted::holds(condition).for_each_conjunct(&mut |part| after = after.min(self.leave_part(part)));
        after
    }

    fn leave_part(&self, part: Wanted) -> After {
        if let Some((place, test)) = literal(part) {
            let value = match test.term.kind {
                ExprKind::History(History::HasFired, _)
                    if !self.followed.iter().any(|it| place == StateKey::History(*it)) =>
                {
                    self.changed.get(&place).map(|_| 1.0)
                }
                _ => self.changed.get(&place).copied().flatten(),
            };
            if let Some(value) = value {
                return if test.admits(value) { After::Holds } else { After::Fails };
            }
        }
        let mut is_touched = self.touch(part.expr);
        walk_written(part.expr, &mut |it| is_touched |= it.basis != Basis::Exact && self.has_omissions);
        if is_touched { After::Unsure } else { After::Holds }
    }
}

/// A test of one place against a constant.
pub fn literal(part: Wanted) -> Option<(StateKey, Comparison)> {
    let LogicShape::Test(test) = part.shape() else { return None };
    let comparison = test.comparison();
    let is_plain = test.expr.basis == Basis::Exact && !comparison.term.has_parts();
    StateKey::read_by(comparison.term).filter(|_| is_plain).map(|place| (place, comparison))
}

/// What `x = x + 1` or `x = x - 1` adds.
fn step_of(variable: VariableId, value: &Expr) -> Option<f64> {
    match &value.kind {
        ExprKind::Binary(operator @ (Binary::Add | Binary::Subtract), left, right)
            if StateKey::read_by(left) == Some(StateKey::Variable(variable)) =>
        {
            right.as_constant().map(|step| operator.apply(0.0, step))
        }
        _ => None,
    }
}

/// The events that some statements are sure to send with no delay, each with its place.
pub fn sure_sends<'m>(body: &'m [Statement], sends: &mut Vec<(EventId, &'m Statement)>) {
    for statement in body {
        match &statement.kind {
            StatementKind::Fire(event, delay, _)
                if delay.as_ref().is_none_or(|it| it.amount.as_constant() == Some(0.0)) =>
            {
                sends.push((*event, statement));
            }
            StatementKind::Within(target, body) if is_someone(target) => sure_sends(body, sends),
            _ => {}
        }
    }
}

/// Whether a scope leads to a given entity or back to a sender, and so not along some chain that has an end.
fn is_someone(target: &Target) -> bool {
    let mut is_someone = target.id().is_none_or(|id| id.as_constant().is_some_and(|id| id != 0.0));
    target.id().into_iter().for_each(|id| {
        id.walk(&mut |part| is_someone |= matches!(part.kind, ExprKind::Within(Target::This | Target::From, _)));
    });
    is_someone
}
