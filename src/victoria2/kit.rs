//! What the meanings of keys are built from: one mod's variables, settings and routines.

use std::cell::RefCell;

use indexmap::IndexMap;

use super::assumptions::Assumptions;
use super::fields::{Field, PARTY};
use super::formula::*;
use super::read::catalog::{Catalog, Class};
use super::routines::Routines;
use super::start::{Origins, Stage};
use crate::model::{Expr, Family, ModifierId, Symbol, VariableId, World};

/// The variables whose number depends on the mod.
pub struct Slots {
    pub relation: Family,
    /// The month in which a truce ends, as [`now`](super::formula::now) counts.
    pub truce: Family,
    /// Likewise for a justification of war.
    pub claim: Family,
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
}

impl Slots {
    /// Where the country in scope stands on a reform, or its ruling party on an issue.
    pub fn stance(&self, issue: &str) -> Expr {
        self.reforms.get(issue).map_or_else(|| self.positions[issue].at(PARTY, Field::RulingParty), |it| it.expr())
    }

    /// Whether a reform or a position turns on one of the game's `rules`. `None` if none in the mod can.
    fn rule(&self, rule: &str, catalog: &Catalog, world: &mut World) -> Option<Expr> {
        let options =
            catalog.all(Class::IssueOption).filter(|it| it.1.get("rules").is_some_and(|it| it.says_yes(rule)));
        let tests: Vec<Expr> = options.map(|(name, it)| self.stance(&it.parent).equals(world.symbol(name))).collect();
        (!tests.is_empty()).then(|| any_of(tests))
    }
}

pub struct Kit {
    pub assumptions: Assumptions,
    pub slots: Slots,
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
    demanded: RefCell<Vec<Field>>,
}

impl Kit {
    pub fn new(slots: Slots, origins: &Origins, stage: &mut Stage) -> Self {
        let (catalog, routines) = (origins.catalog, Routines::new(&slots, origins, stage));
        let (rebels, world) = (stage.country("reb"), &mut stage.world);
        let first_stages = ["economic_reforms", "military_reforms"].map(|family| {
            let reforms = catalog.all(Class::Reform).filter(|reform| reform.1.parent == family);
            let first = |(name, _)| Some((slots.reforms[name], world.symbol(catalog.stages(name).next()?)));
            reforms.filter_map(first).collect()
        });
        Self {
            assumptions: origins.assumptions.clone(),
            routines,
            infamy_limit: catalog.constant("badboy_limit", 25.0),
            first_stages,
            factories: catalog
                .all(Class::Factory)
                .map(|(name, it)| (world.symbol(name), world.symbol(&it.parent)))
                .collect(),
            tags: world.nations().collect(),
            rebels,
            allows_slavery: slots.rule("slavery_allowed", catalog, world),
            allows_factories: slots.rule("pop_build_factory", catalog, world),
            demanded: RefCell::default(),
            slots,
        }
    }

    /// Has the upkeep look after a field, which it otherwise spares itself.
    pub fn demand(&self, field: Field) -> Field {
        if !self.is_demanded(field) {
            self.demanded.borrow_mut().push(field);
        }
        field
    }

    pub fn is_demanded(&self, field: Field) -> bool {
        self.demanded.borrow().contains(&field)
    }

    /// How long an election campaign lasts. It is never zero, which would mean for good.
    pub fn campaign_months(&self) -> f64 {
        self.assumptions.number("politics.campaign_months").max(f64::MIN_POSITIVE)
    }
}
