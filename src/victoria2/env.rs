//! What the meanings of keys are built from: one mod's variables, settings and routines.

use std::cell::RefCell;

use indexmap::IndexMap;

use super::assumptions::Assumptions;
use super::fields::{Field, PARTY};
use super::read::registry::{Class, Registry};
use super::routines::Routines;
use super::shorthand::*;
use super::start::{GameData, WorldBuilder};
use crate::model::{Expr, ModifierId, Symbol, VariableId, World};

/// The variables whose number depends on the mod.
pub struct ModVariables {
    pub relation: VariableId,
    /// The month in which a truce ends, as [`now`](super::shorthand::now) counts.
    pub truce: VariableId,
    /// Likewise for a justification of war.
    pub claim: VariableId,
    /// A local: the country that `THIS` means in a hook's trigger or an invention's limit.
    pub hooked: VariableId,
    /// Likewise for `FROM`.
    pub hooked_by: VariableId,
    /// The local of a hook's draw.
    pub hook_weight: VariableId,
    /// By name.
    pub reforms: IndexMap<String, VariableId>,
    /// By the name of the issue: a party's position.
    pub positions: IndexMap<String, VariableId>,
    /// By ideology: its share of the upper house, from 0 to 1.
    pub seats: IndexMap<String, (Symbol, VariableId)>,
    /// The mod's own variables, by name.
    pub counters: IndexMap<String, VariableId>,
    /// A fort, a naval base and a railway.
    pub buildings: [Symbol; 3],
    /// Stands for any factory.
    pub factory: Symbol,
    pub slaves: Symbol,
    pub election: ModifierId,
    pub defeat: ModifierId,
    pub disarmed: ModifierId,
}

impl ModVariables {
    /// Where the country in scope stands on a reform, or its ruling party on an issue.
    pub fn stance(&self, issue: &str) -> Expr {
        self.reforms.get(issue).map_or_else(|| self.positions[issue].at(PARTY, Field::RulingParty), |it| it.expr())
    }

    /// Whether a reform or a position turns on one of the game's `rules`. `None` if none in the mod can.
    fn rule(&self, rule: &str, registry: &Registry, world: &mut World) -> Option<Expr> {
        let options =
            registry.all(Class::IssueOption).filter(|it| it.1.get("rules").is_some_and(|it| it.says_yes(rule)));
        let tests: Vec<Expr> = options.map(|(name, it)| self.stance(&it.parent).equals(world.symbol(name))).collect();
        (!tests.is_empty()).then(|| any_of(tests))
    }
}

pub struct Environment {
    pub assumptions: Assumptions,
    pub vars: ModVariables,
    pub routines: Routines,
    pub infamy_limit: f64,
    /// For the economic reforms and the military ones: each reform's variable and its first stage.
    pub first_stages: [Vec<(VariableId, Symbol)>; 2],
    /// Each with the good that it makes.
    pub factories: Vec<(Symbol, Symbol)>,
    pub tags: Vec<Symbol>,
    pub rebels: Option<Symbol>,
    pub allows_slavery: Option<Expr>,
    pub allows_factories: Option<Expr>,
    /// Of the fields that are costly to keep up, those that some script reads.
    required: RefCell<Vec<Field>>,
}

impl Environment {
    pub fn new(vars: ModVariables, data: &GameData, builder: &mut WorldBuilder) -> Self {
        let (registry, routines) = (data.registry, Routines::new(&vars, data, builder));
        let (rebels, world) = (builder.country("reb"), &mut builder.world);
        let first_stages = ["economic_reforms", "military_reforms"].map(|family| {
            let reforms = registry.all(Class::Reform).filter(|reform| reform.1.parent == family);
            let first = |(name, _)| Some((vars.reforms[name], world.symbol(registry.stages(name).next()?)));
            reforms.filter_map(first).collect()
        });
        Self {
            assumptions: data.assumptions.clone(),
            routines,
            infamy_limit: registry.constant("badboy_limit", 25.0),
            first_stages,
            factories: registry
                .all(Class::Factory)
                .map(|(name, it)| (world.symbol(name), world.symbol(&it.parent)))
                .collect(),
            tags: world.nations().collect(),
            rebels,
            allows_slavery: vars.rule("slavery_allowed", registry, world),
            allows_factories: vars.rule("pop_build_factory", registry, world),
            required: RefCell::default(),
            vars,
        }
    }

    /// Has the rules keep a field up to date. They skip those that nothing asks for.
    pub fn require(&self, field: Field) -> Field {
        if !self.is_required(field) {
            self.required.borrow_mut().push(field);
        }
        field
    }

    pub fn is_required(&self, field: Field) -> bool {
        self.required.borrow().contains(&field)
    }
}
