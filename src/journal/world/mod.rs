//! What a journal has established at one moment: the graph of decisions, and the explorer's state.
//!
//! Invariant: every collection here shares its structure with its clones, so cloning a [`World`] takes constant time
//! and `save` copies nothing.

mod graph;
mod judge;
mod mechanisms;
mod meter;
mod names;
mod rules;
mod state;
mod table;
mod zones;

pub use graph::{Address, Found, Graph, Place, Transition};
pub use judge::RequirementChecker;
pub use mechanisms::{Home, Mechanism, Region};
pub use meter::Meter;
pub use names::{Name, Names, Role};
pub use rules::{Action, Challenge, Effect, Fact, Item, Remarks, Requirement, Rules, Skills, Value};
pub use state::{Aspect, Standing, State, Status};
pub use table::{DecisionId, Id, MechanismId, RuleId, TransitionId, ZoneId};
pub use zones::Zone;

#[derive(Clone, Debug, Default)]
pub struct World {
    pub graph: Graph,
    pub state: State,
}

impl World {
    /// The position that moved last.
    pub fn position(&self) -> Option<DecisionId> {
        self.graph.survivor(self.state.positions.latest?)
    }

    pub fn position_in(&self, domain: Name) -> Option<DecisionId> {
        self.graph.survivor(*self.state.positions.by_domain.get(&domain)?)
    }

    pub fn active_positions(&self) -> impl Iterator<Item = DecisionId> {
        self.graph.meter.counting(self.state.positions.active.iter()).filter_map(|&domain| self.position_in(domain))
    }

    pub fn is_at_an_ending(&self) -> bool {
        self.position().is_some_and(|at| self.graph[at].domain == Name::ENDINGS)
    }

    pub fn meets(&self, requirement: &Requirement) -> bool {
        RequirementChecker::new(self).meets(requirement)
    }

    /// Whether the transition is not deactivated and its requirement is met.
    pub fn can_take(&self, transition: TransitionId) -> bool {
        RequirementChecker::new(self).can_take(transition)
    }
}
