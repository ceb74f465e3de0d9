//! A checked program and the world it starts in. Front ends build one; nothing later knows which front end did.
//!
//! Every value is an `f64`: a boolean is 0 or 1, and a string is the number of its [`Symbol`].

mod calendar;
mod event;
mod experiment;
mod expr;
pub mod limits;
mod names;
mod statement;
mod world;

pub use calendar::{Calendar, Date, Month, TICKS_PER_MONTH, Unit};
pub use event::{Event, EventOption, Factor, Mtth, Trigger};
pub use experiment::{Action, Assumption, Choice, Goal, Law, Measure};
pub use expr::{Aggregate, Binary, Expr, ExprKind, History, Target, Unary};
pub use names::{EventId, KindId, ModifierId, Names, Site, Symbol, VariableId, name_key};
pub use statement::{Duration, Rule, Statement, StatementKind};
pub use world::{Entity, Kind, Type, Value, Variable, World};

use crate::source::Sources;

/// Everything that a campaign depends on.
#[derive(Clone, Debug)]
pub struct Model {
    pub sources: Sources,
    pub calendar: Calendar,
    pub seed: u64,
    pub law: Law,
    pub world: World,
    /// Events and decisions, in byte order of their ids, which is the order that settles ties.
    pub events: Vec<Event>,
    pub rules: Vec<Rule>,
    pub choices: Vec<Choice>,
    pub actions: Vec<Action>,
    pub goals: Vec<Goal>,
    /// What the author did not state, and portent had to suppose.
    pub assumptions: Vec<Assumption>,
}

impl Model {
    pub fn event(&self, id: EventId) -> &Event {
        &self.events[id.index()]
    }

    pub fn find_event(&self, id: &str) -> Option<EventId> {
        self.events.binary_search_by(|event| event.id.as_str().cmp(id)).ok().map(EventId::new)
    }
}
