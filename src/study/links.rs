//! What in the scripts acts on what: who fires each event, and who sets each modifier and variable.

use foldhash::HashMap;

use crate::model::{
    Event, EventId, Expr, ExprKind, History, Model, ModifierId, Statement, StatementKind, Unary, VariableId,
};
use crate::source::Span;

/// Something that a statement can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Deed {
    Fires(EventId),
    Adds(ModifierId),
    Removes(ModifierId),
    Sets(VariableId),
}

/// What a statement belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// With the option, if it is in one.
    Event(EventId, Option<u32>),
    Action(usize),
    Rule,
}

impl Owner {
    pub fn event(self) -> Option<EventId> {
        if let Self::Event(event, _) = self { Some(event) } else { None }
    }
}

pub struct Links(HashMap<Deed, Vec<(Owner, Span)>>);

impl Links {
    pub fn new(model: &Model) -> Self {
        let mut doers: HashMap<Deed, Vec<(Owner, Span)>> = HashMap::default();
        let mut note = |owner: Owner, statements: &[Statement]| {
            // A front end's own routines are written nowhere, so they take the place of what led to them.
            let mut place = Span::default();
            Statement::walk(statements, &mut |statement| {
                if statement.span != Span::default() || owner == Owner::Rule {
                    place = statement.span;
                }
                deed(statement).into_iter().for_each(|deed| doers.entry(deed).or_default().push((owner, place)));
            });
        };
        for (id, event) in (0..).map(EventId).zip(&model.events) {
            [&event.immediate, &event.secret].into_iter().for_each(|body| note(Owner::Event(id, None), body));
            for (index, option) in (0..).zip(&event.options) {
                [&option.effect, &option.secret].into_iter().for_each(|body| note(Owner::Event(id, Some(index)), body));
            }
        }
        model.rules.iter().for_each(|rule| note(Owner::Rule, &rule.body));
        model.actions.iter().enumerate().for_each(|(index, action)| note(Owner::Action(index), &action.effect));
        Self(doers)
    }

    /// The statements that do it, with those of each event together.
    pub fn doers(&self, deed: Deed) -> &[(Owner, Span)] {
        self.0.get(&deed).map_or(&[], Vec::as_slice)
    }

    /// The events that do it, each once.
    pub fn events(&self, deed: Deed) -> impl Iterator<Item = EventId> {
        self.doers(deed).chunk_by(|a, b| a.0.event() == b.0.event()).filter_map(|doers| doers[0].0.event())
    }
}

fn deed(statement: &Statement) -> Option<Deed> {
    match statement.kind {
        StatementKind::Fire(event, _) | StatementKind::TakeDecision(event) => Some(Deed::Fires(event)),
        StatementKind::AddModifier(modifier, _) => Some(Deed::Adds(modifier)),
        StatementKind::RemoveModifier(modifier) => Some(Deed::Removes(modifier)),
        StatementKind::Assign(variable, _)
        | StatementKind::Include { set: variable, .. }
        | StatementKind::Clear(variable) => Some(Deed::Sets(variable)),
        _ => None,
    }
}

/// Something that has to have happened for a condition to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    Modifier(ModifierId),
    Firing(EventId),
}

/// The modifiers and firings that a condition asks for, not those that it rules out.
pub fn needs(condition: &Expr) -> Vec<Need> {
    fn gather(expr: &Expr, wanted: bool, found: &mut Vec<Need>) {
        match &expr.kind {
            ExprKind::Unary(Unary::Not, inner) => gather(inner, !wanted, found),
            &ExprKind::HasModifier(modifier) if wanted => found.push(Need::Modifier(modifier)),
            &ExprKind::History(History::HasFired | History::Chose(_), event) if wanted => {
                found.push(Need::Firing(event))
            }
            _ => expr.parts().into_iter().for_each(|part| gather(part, wanted, found)),
        }
    }
    let mut found = Vec::new();
    gather(condition, true, &mut found);
    found
}

/// The assumed values that a part of an event reads. A graded event has its assumptions in its grade instead.
pub fn assumptions_in(event: &Event, expr: &Expr, model: &Model) -> Vec<String> {
    let mut names = Vec::new();
    if !model.assumptions.is_empty() && event.grade.is_none() {
        expr.walk(&mut |part| match part.kind {
            ExprKind::Variable(variable) => names.push(model.world.variable(variable).full_name()),
            ExprKind::Year => names.extend(["start".into(), "end".into()]),
            _ => {}
        });
    }
    let read = model.assumptions.iter().filter(|assumption| names.contains(&assumption.name));
    read.map(|assumption| format!("{} = {}", assumption.name, assumption.value)).collect()
}
