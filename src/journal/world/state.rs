//! Where the explorer is, what they hold, and how far each decision has been explored.

use imbl::{OrdMap, OrdSet};

use super::table::IdMap;
use super::{DecisionId, MechanismId, Name, RuleId, TransitionId, World};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Unknown,
    Hypothesized,
    Noticed,
    Exploring,
    Explored,
}

impl Status {
    /// In the order of the variants.
    pub const WORDS: [(&str, Self); 5] = [
        ("unknown", Self::Unknown),
        ("hypothesized", Self::Hypothesized),
        ("noticed", Self::Noticed),
        ("exploring", Self::Exploring),
        ("explored", Self::Explored),
    ];

    pub fn word(self) -> &'static str {
        Self::WORDS[self as usize].0
    }

    pub fn is_visited(self) -> bool {
        self >= Self::Exploring
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Standing {
    pub status: Status,
    /// Leaving an unfinished decision does not make it `explored`.
    pub unfinished: bool,
}

/// These may name decisions since merged or deleted: [`World::position`] and its kin see through that.
#[derive(Clone, Debug)]
pub struct Positions {
    pub by_domain: OrdMap<Name, DecisionId>,
    pub latest: Option<DecisionId>,
    pub active: OrdSet<Name>,
}

impl Default for Positions {
    fn default() -> Self {
        Self { by_domain: OrdMap::new(), latest: None, active: OrdSet::unit(Name::MAIN) }
    }
}

/// Counts of zero and mechanisms that are `off` are left out.
#[derive(Clone, Debug, Default)]
pub struct State {
    pub positions: Positions,
    pub capabilities: OrdSet<Name>,
    pub tokens: OrdMap<Name, i64>,
    pub skills: OrdMap<Name, i64>,
    pub mechanisms: OrdMap<MechanismId, Name>,
    pub deactivated: OrdSet<TransitionId>,
    /// Only of effects with a delay or charges.
    pub uses: IdMap<RuleId, i64>,
    pub standings: IdMap<DecisionId, Standing>,
}

impl State {
    pub fn token_count(&self, token: Name) -> i64 {
        self.tokens.get(&token).copied().unwrap_or(0)
    }

    pub fn skill_level(&self, skill: Name) -> i64 {
        self.skills.get(&skill).copied().unwrap_or(0)
    }

    pub fn mechanism(&self, mechanism: MechanismId) -> Name {
        self.mechanisms.get(&mechanism).copied().unwrap_or(Name::OFF)
    }

    pub fn set_mechanism(&mut self, mechanism: MechanismId, state: Name) {
        match state {
            Name::OFF => self.mechanisms.remove(&mechanism),
            _ => self.mechanisms.insert(mechanism, state),
        };
    }

    pub fn status(&self, decision: DecisionId) -> Status {
        self.standings.get(decision).map_or(Status::Unknown, |standing| standing.status)
    }

    pub fn standing_mut(&mut self, decision: DecisionId) -> &mut Standing {
        self.standings.slot(decision).get_or_insert_default()
    }

    pub fn raise(&mut self, decision: DecisionId, status: Status) {
        if self.status(decision) < status {
            self.standing_mut(decision).status = status;
        }
    }
}

/// A part of the world that a revert can restore by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    Capabilities,
    Tokens,
    Skills,
    Positions,
    Mechanisms,
    Effects,
    Exploration,
    Graph,
}

impl World {
    pub fn restore(&mut self, aspect: Aspect, saved: &Self) {
        let (now, then) = (&mut self.state, &saved.state);
        match aspect {
            Aspect::Capabilities => now.capabilities = then.capabilities.clone(),
            Aspect::Tokens => now.tokens = then.tokens.clone(),
            Aspect::Skills => now.skills = then.skills.clone(),
            Aspect::Positions => now.positions = then.positions.clone(),
            Aspect::Mechanisms => now.mechanisms = then.mechanisms.clone(),
            Aspect::Effects => (now.deactivated, now.uses) = (then.deactivated.clone(), then.uses.clone()),
            Aspect::Exploration => now.standings = then.standings.clone(),
            Aspect::Graph => self.graph = saved.graph.clone(),
        }
    }
}
