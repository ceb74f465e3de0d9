//! Whom a firing counts for. A province's counts for the nation that owned it as the month opened, or else for the
//! first that has since.

use crate::model::{Kind, Model, Symbol, Value, VariableId};
use crate::sim::View;

/// The nation of each entity that can have events.
pub struct Owners<'m> {
    /// Those that can have both events and an owner.
    kinds: Vec<(&'m Kind, VariableId)>,
    /// By entity.
    nations: Vec<Symbol>,
}

impl<'m> Owners<'m> {
    pub fn new(model: &'m Model) -> Self {
        let kinds = model.world.kinds.iter().filter(|kind| !kind.is_passive);
        let kinds = kinds.filter_map(|kind| Some((kind, kind.owner?))).collect();
        Self { kinds, nations: (0..model.world.actors()).map(Symbol::new).collect() }
    }

    /// To be called as each month opens.
    pub fn refresh(&mut self, view: &View) {
        for &(kind, variable) in &self.kinds {
            kind.members().for_each(|member| self.nations[member.index()] = owner(member, variable, view));
        }
    }

    /// Looks again at an entity that had no owner, as a new one has none.
    pub fn adopt(&mut self, entity: Symbol, view: &View) {
        if self.of(entity) == Symbol::NOBODY
            && let Some(&(_, variable)) = self.kinds.iter().find(|it| it.0.members.contains(&entity.0))
        {
            self.nations[entity.index()] = owner(entity, variable, view);
        }
    }

    #[inline(always)]
    pub fn of(&self, entity: Symbol) -> Symbol {
        self.nations[entity.index()]
    }
}

fn owner(entity: Symbol, variable: VariableId, view: &View) -> Symbol {
    if let Value::Scalar(owner) = view.value(entity, variable) { Symbol::from_value(owner) } else { Symbol::NOBODY }
}

/// The entities that a study counts: all, or one nation and what it owns.
pub struct NationFilter<'m> {
    only: Option<(Symbol, Owners<'m>)>,
    /// The spares that have daily clocks, which may come up in the month in which one is made.
    daily: Vec<Symbol>,
}

impl<'m> NationFilter<'m> {
    pub fn new(model: &'m Model, nation: Option<Symbol>) -> Self {
        let only = nation.map(|nation| (nation, Owners::new(model)));
        let is_daily = |kind: &Kind| {
            model.events.iter().any(|it| it.is_daily() && model.world.kind(it.kind).members == kind.members)
        };
        let kinds = only.iter().flat_map(|it| &it.1.kinds).map(|it| it.0);
        let spares = kinds.filter_map(|kind| kind.spares.as_ref().filter(|_| is_daily(kind)));
        Self { daily: spares.flat_map(|spares| spares.members.clone().map(Symbol)).collect(), only }
    }

    pub fn can_change(&self) -> bool {
        self.only.as_ref().is_some_and(|(_, owners)| !owners.kinds.is_empty())
    }

    pub fn watches_days(&self) -> bool {
        !self.daily.is_empty()
    }

    /// To be called as each month opens.
    #[inline(always)]
    pub fn refresh(&mut self, view: &View) {
        if let Some((_, owners)) = &mut self.only {
            owners.refresh(view);
        }
    }

    /// To be called as each day opens, if it watches days.
    pub fn refresh_day(&mut self, view: &View) {
        if let Some((_, owners)) = &mut self.only {
            self.daily.iter().for_each(|&spare| owners.adopt(spare, view));
        }
    }

    /// To be called as an event that was fired arrives.
    #[inline(always)]
    pub fn adopt(&mut self, entity: Symbol, view: &View) {
        if let Some((_, owners)) = &mut self.only {
            owners.adopt(entity, view);
        }
    }

    #[inline(always)]
    pub fn includes(&self, entity: Symbol) -> bool {
        self.only.as_ref().is_none_or(|(nation, owners)| owners.of(entity) == *nation)
    }
}

/// The methods by which an observer keeps its `nation_filter` up to date.
macro_rules! follow_owners {
    () => {
        fn watches_days(&self) -> bool {
            self.nation_filter.watches_days()
        }

        #[inline(always)]
        fn rolling(&mut self, view: &mut View) {
            self.nation_filter.refresh(view);
        }

        fn rolling_day(&mut self, view: &mut View) {
            self.nation_filter.refresh_day(view);
        }

        #[inline(always)]
        fn arriving(&mut self, _: crate::model::EventId, frame: &crate::sim::Frame, view: &mut View) {
            self.nation_filter.adopt(frame.scope.entity, view);
        }
    };
}
pub(super) use follow_owners;
