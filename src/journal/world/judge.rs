//! Decides whether requirements are met.

use foldhash::HashMap;

use super::{Fact, Requirement, TransitionId, World};

/// A chain of `F` entries is as long as the journal likes, so the stack grows on demand.
const STACK_MARGIN: usize = 256 << 10;
const STACK_GROWTH: usize = 4 << 20;

enum Proof {
    /// `doubted` once a cycle has come back to it and taken it for false.
    Underway {
        doubted: bool,
    },
    Settled(bool),
}

/// Judges against one world, and proves each goal of an `F` entry only once.
pub struct RequirementChecker<'a> {
    world: &'a World,
    proofs: HashMap<Fact, Proof>,
    refuted: Vec<Fact>,
    consulted: Option<&'a mut Vec<Fact>>,
}

impl<'a> RequirementChecker<'a> {
    pub fn new(world: &'a World) -> Self {
        Self { world, proofs: HashMap::default(), refuted: Vec::new(), consulted: None }
    }

    /// Also lists the facts that it looks at: until one of them changes, its verdicts stand.
    pub fn listing(world: &'a World, consulted: &'a mut Vec<Fact>) -> Self {
        Self { consulted: Some(consulted), ..Self::new(world) }
    }

    pub fn can_take(&mut self, id: TransitionId) -> bool {
        let world = self.world;
        !world.state.deactivated.contains(&id) && world.graph[id].requirements().all(|part| self.meets(part))
    }

    pub fn meets(&mut self, requirement: &Requirement) -> bool {
        self.world.graph.meter.spend(1);
        match requirement {
            Requirement::Always => true,
            Requirement::Never => false,
            Requirement::Fact(fact) => self.holds(*fact) || self.is_fulfilled(*fact),
            Requirement::Not(inner) => !self.meets(inner),
            Requirement::All(parts) => parts.iter().all(|part| self.meets(part)),
            Requirement::Any(parts) => parts.iter().any(|part| self.meets(part)),
        }
    }

    /// Whether a fact is so in itself, whatever else fulfills it.
    pub fn holds(&mut self, fact: Fact) -> bool {
        if let Some(consulted) = &mut self.consulted {
            consulted.push(fact);
        }
        let World { graph, state } = self.world;
        match fact {
            Fact::Capability(name) => state.capabilities.contains(&name),
            Fact::Tokens(name, least) => state.token_count(name) >= least,
            Fact::Skill(name, least) => state.skill_level(name) >= least,
            Fact::Mechanism(id, wanted) => state.mechanism(id) == wanted,
            Fact::Tag(..) if graph.meter.is_spent() => false,
            Fact::Tag(name, wanted) => self.world.active_positions().any(|at| {
                let of_zones = graph.ancestors(at).into_iter().map(|zone| &graph[zone].remarks);
                of_zones.chain([&graph[at].remarks]).filter_map(|remarks| remarks.tag(name)).any(|v| v.equals(wanted))
            }),
        }
    }

    fn is_fulfilled(&mut self, goal: Fact) -> bool {
        let graph = &self.world.graph;
        let Some(ways) = graph.equivalences.get(&goal).filter(|_| !graph.meter.is_spent()) else { return false };
        match self.proofs.get_mut(&goal) {
            Some(Proof::Settled(verdict)) => return *verdict,
            Some(Proof::Underway { doubted }) => {
                *doubted = true;
                return false;
            }
            None => self.proofs.insert(goal, Proof::Underway { doubted: false }),
        };
        let refuted_before = self.refuted.len();
        let verdict = stacker::maybe_grow(STACK_MARGIN, STACK_GROWTH, || ways.iter().any(|way| self.meets(way)));
        let earlier = self.proofs.insert(goal, Proof::Settled(verdict));
        if !verdict {
            self.refuted.push(goal);
        } else if matches!(earlier, Some(Proof::Underway { doubted: true })) {
            // These may have failed only because this goal was taken for false.
            for stale in self.refuted.drain(refuted_before..) {
                self.proofs.remove(&stale);
            }
        }
        verdict
    }
}
