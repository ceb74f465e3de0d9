//! What the meanings of keys are built from: one mod's variables, settings and routines.

use indexmap::IndexMap;

use super::assumptions::Assumptions;
use super::read::catalog::{Catalog, Class};
use super::routines::Routines;
use crate::model::{Family, ModifierId, Symbol, VariableId, World};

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
    pub election: ModifierId,
    pub defeat: ModifierId,
}

pub struct Kit {
    pub assumptions: Assumptions,
    pub slots: Slots,
    pub routines: Routines,
    pub infamy_limit: f64,
    /// For the economic reforms and the military ones: each reform's variable and its first stage.
    pub first_stages: [Vec<(VariableId, Symbol)>; 2],
}

impl Kit {
    pub fn new(slots: Slots, assumptions: Assumptions, catalog: &Catalog, world: &mut World) -> Self {
        let first_stages = ["economic_reforms", "military_reforms"].map(|family| {
            let reforms = catalog.all(Class::Reform).filter(|reform| reform.1.parent == family);
            let first = |(name, _)| Some((slots.reforms[name], world.symbol(catalog.first_stage(name)?)));
            reforms.filter_map(first).collect()
        });
        let (routines, infamy_limit) = (Routines::new(&slots, &assumptions), catalog.constant("badboy_limit", 25.0));
        Self { assumptions, slots, routines, infamy_limit, first_stages }
    }

    /// How long an election campaign lasts. It is never zero, which would mean for good.
    pub fn campaign_months(&self) -> f64 {
        self.assumptions.number("politics.campaign_months").max(f64::MIN_POSITIVE)
    }
}
