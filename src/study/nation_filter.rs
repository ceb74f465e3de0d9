//! Whom a firing counts for. A province's counts for the nation that owned it as the month opened.

use crate::model::{Kind, Model, Symbol, Value};
use crate::sim::View;

/// The nation of each entity that can have events.
pub struct Owners<'m> {
    kinds: &'m [Kind],
    /// By entity.
    nations: Vec<Symbol>,
}

impl<'m> Owners<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { kinds: &model.world.kinds, nations: (0..model.world.actors()).map(Symbol::new).collect() }
    }

    /// To be called as each month opens.
    pub fn refresh(&mut self, view: &View) {
        for (kind, variable) in self.kinds.iter().filter_map(|kind| Some((kind, kind.owner?))) {
            for member in kind.members() {
                if let Value::Scalar(owner) = view.value(member, variable) {
                    self.nations[member.index()] = Symbol::from_value(owner);
                }
            }
        }
    }

    #[inline(always)]
    pub fn of(&self, entity: Symbol) -> Symbol {
        self.nations[entity.index()]
    }
}

/// The entities that a study counts: all, or one nation and what it owns.
pub struct NationFilter<'m>(Option<(Symbol, Owners<'m>)>);

impl<'m> NationFilter<'m> {
    pub fn new(model: &'m Model, nation: Option<Symbol>) -> Self {
        Self(nation.map(|nation| (nation, Owners::new(model))))
    }

    pub fn can_change(&self) -> bool {
        self.0.as_ref().is_some_and(|(_, owners)| owners.kinds.iter().any(|kind| kind.owner.is_some()))
    }

    /// To be called as each month opens.
    #[inline(always)]
    pub fn refresh(&mut self, view: &View) {
        if let Some((_, owners)) = &mut self.0 {
            owners.refresh(view);
        }
    }

    #[inline(always)]
    pub fn includes(&self, entity: Symbol) -> bool {
        self.0.as_ref().is_none_or(|(nation, owners)| owners.of(entity) == *nation)
    }
}
