//! What some statements are sure to do to the entity that runs them, and what else they may touch.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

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
    /// Any journal that a script starts.
    Journals,
}

impl StateKey {
    fn read_by(expr: &Expr) -> Option<Self> {
        match expr.kind {
            ExprKind::Variable(variable) | ExprKind::Element(variable, _) => Some(Self::Variable(variable)),
            ExprKind::HasModifier(modifier) => Some(Self::Modifier(modifier)),
            ExprKind::History(_, event) | ExprKind::WorldHistory(_, event) => Some(Self::History(event)),
            ExprKind::Series(_) => Some(Self::Journals),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Effects {
    /// With the value that each is left with, if that is sure.
    changed: HashMap<StateKey, Option<f64>>,
    /// What is surely added to variables.
    pub gains: HashMap<VariableId, f64>,
    /// The variables that may be changed in any other way.
    pub unsure: HashSet<VariableId>,
    /// The events that may be sent, as far as they have been followed.
    followed: IndexSet<EventId, foldhash::fast::RandomState>,
    /// The routines whose every change is among those that are not sure.
    routines: HashSet<*const Statement>,
    /// Some effects are not played, so any state that only stands in may have changed.
    has_omissions: bool,
    has_swapped: bool,
}

/// How a condition that held stands after some effects.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum After {
    Fails,
    Unsure,
    Holds,
}

/// Works out effects, and goes through each routine only once.
pub struct EffectFinder<'m> {
    pub model: &'m Model,
    /// What each does when it is sure to run, with the events that it sends listed but not followed.
    routines: RefCell<HashMap<*const Statement, Rc<Effects>>>,
    journal_starts: HashSet<VariableId>,
}

/// How some statements are come to.
#[derive(Clone, Copy)]
struct Approach {
    is_sure: bool,
    follows_events: bool,
}

impl<'m> EffectFinder<'m> {
    pub fn new(model: &'m Model) -> Self {
        let journal_starts = model.series.iter().filter_map(|series| series.started_by).collect();
        Self { model, routines: RefCell::default(), journal_starts }
    }

    /// Of some events in turn: what each does whatever is chosen, and then what one option does.
    pub fn of(&self, events: &[EventId], option: Option<u32>) -> Effects {
        let mut effects = Effects::default();
        for &id in events {
            effects.changed.insert(StateKey::History(id), None);
            for (part, body) in self.model.event(id).bodies().filter(|(part, _)| part.is_none() || *part == option) {
                effects.has_omissions |= self.model.game.omitted.contains(&(id, part));
                self.add(body, Approach { is_sure: true, follows_events: true }, &mut effects);
            }
        }
        effects
    }

    fn add(&self, body: &[Statement], approach: Approach, effects: &mut Effects) {
        let (world, is_sure) = (&self.model.world, approach.is_sure);
        for statement in body {
            let mut change = |place: StateKey, value: Option<f64>| effects.change(place, value.filter(|_| is_sure));
            statement.also_sets(world).into_iter().for_each(|it| change(StateKey::Variable(it), None));
            match &statement.kind {
                StatementKind::Assign(variable, _) if world.variable(*variable).is_local => {}
                StatementKind::Assign(start, _) if self.journal_starts.contains(start) => {
                    change(StateKey::Journals, None)
                }
                &StatementKind::Assign(variable, ref value) => {
                    let is_a_link = world.variable(variable).refers_to.is_some();
                    change(StateKey::Variable(variable), value.as_constant().filter(|&it| !is_a_link || it == 0.0));
                    effects.step(variable, step_of(variable, value).filter(|_| is_sure));
                }
                StatementKind::AssignElement { variable, .. }
                | StatementKind::Include { set: variable, .. }
                | StatementKind::Clear(variable) => change(StateKey::Variable(*variable), None),
                StatementKind::AddModifier(it, duration) => {
                    change(StateKey::Modifier(*it), duration.is_none().then_some(1.0))
                }
                StatementKind::RemoveModifier(modifier) => change(StateKey::Modifier(*modifier), Some(0.0)),
                StatementKind::Fire(event, ..) | StatementKind::TakeDecision(event) => {
                    self.send(*event, approach, effects)
                }
                StatementKind::SwapModifiers(..) => effects.has_swapped = true,
                StatementKind::Routine(body, _) => self.call(
                    body,
                    Approach { is_sure: is_sure && statement.procedure().is_some(), ..approach },
                    effects,
                ),
                _ => {
                    statement.blocks().for_each(|body| self.add(body, Approach { is_sure: false, ..approach }, effects))
                }
            }
        }
    }

    fn call(&self, body: &[Statement], approach: Approach, effects: &mut Effects) {
        if !approach.is_sure && effects.routines.contains(&body.as_ptr()) {
            return;
        }
        let known = self.routines.borrow().get(&body.as_ptr()).cloned();
        let routine = known.unwrap_or_else(|| {
            let mut routine = Effects::default();
            self.add(body, Approach { is_sure: true, follows_events: false }, &mut routine);
            self.routines.borrow_mut().entry(body.as_ptr()).or_insert(routine.into()).clone()
        });
        let if_sure = |value: Option<f64>| value.filter(|_| approach.is_sure);
        routine.changed.iter().for_each(|(&place, &value)| effects.change(place, if_sure(value)));
        routine.gains.iter().for_each(|(&variable, &step)| effects.step(variable, if_sure(Some(step))));
        effects.unsure.extend(&routine.unsure);
        effects.has_swapped |= routine.has_swapped;
        routine.followed.iter().for_each(|&event| self.send(event, approach, effects));
        if !approach.is_sure {
            effects.routines.insert(body.as_ptr());
        }
    }

    fn send(&self, id: EventId, approach: Approach, effects: &mut Effects) {
        if effects.touch_anything() || !effects.followed.insert(id) || !approach.follows_events {
            return;
        }
        let event = self.model.event(id);
        effects.change(StateKey::History(id), None);
        event.parameters.iter().for_each(|&parameter| effects.change(StateKey::Variable(parameter), None));
        for (part, body) in event.bodies() {
            effects.has_omissions |= self.model.game.omitted.contains(&(id, part));
            self.add(body, Approach { is_sure: false, ..approach }, effects);
        }
    }
}

impl Effects {
    fn change(&mut self, place: StateKey, value: Option<f64>) {
        self.changed.insert(place, value);
        if value.is_some() && !self.routines.is_empty() {
            self.routines.clear();
        }
    }

    fn step(&mut self, variable: VariableId, step: Option<f64>) {
        match step {
            Some(step) => *self.gains.entry(variable).or_default() += step,
            None => _ = self.unsure.insert(variable),
        }
    }

    fn touch_anything(&self) -> bool {
        self.has_swapped || self.followed.len() > MAX_FOLLOWED
    }

    pub fn may_change(&self, variable: VariableId) -> bool {
        self.changed.contains_key(&StateKey::Variable(variable))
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
        let mut after = if self.touch_anything() { After::Unsure } else { After::Holds };
        Wanted::holds(condition).for_each_conjunct(&mut |part| after = after.min(self.leave_part(part)));
        after
    }

    fn leave_part(&self, part: Wanted) -> After {
        if let Some((place, test)) = literal(part) {
            let value = match test.term.kind {
                ExprKind::History(History::HasFired, _) | ExprKind::WorldHistory(History::HasFired, _)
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

/// Calls `visit` with each statement that is sure to run, those of a procedure once. With `elsewhere`, also with those
/// that run for some other entity that is sure to be there.
pub fn for_each_sure<'m>(body: &'m [Statement], elsewhere: bool, mut visit: impl FnMut(&'m Statement)) {
    let (mut pending, mut procedures): (Vec<_>, HashSet<_>) = (body.iter().rev().collect(), HashSet::default());
    while let Some(statement) = pending.pop() {
        match (&statement.kind, statement.procedure()) {
            (_, Some(body)) if procedures.insert(body.as_ptr()) => pending.extend(body.iter().rev()),
            (StatementKind::Within(target, body), _) if elsewhere && is_someone(target) => {
                pending.extend(body.iter().rev())
            }
            _ => visit(statement),
        }
    }
}

/// The events that some statements are sure to send with no delay, each with its place.
pub fn sure_sends<'m>(body: &'m [Statement], sends: &mut Vec<(EventId, &'m Statement)>) {
    for_each_sure(body, true, |statement| {
        if let StatementKind::Fire(event, delay, _) = &statement.kind
            && delay.as_ref().is_none_or(|it| it.amount.as_constant() == Some(0.0))
        {
            sends.push((*event, statement));
        }
    });
}

/// Whether a scope leads to a given entity or back to a sender, and so not along some chain that has an end.
fn is_someone(target: &Target) -> bool {
    let mut is_someone = target.id().is_none_or(|id| id.as_constant().is_some_and(|id| id != 0.0));
    target.id().into_iter().for_each(|id| {
        id.walk(&mut |part| is_someone |= matches!(part.kind, ExprKind::Within(Target::This | Target::From, _)));
    });
    is_someone
}
