//! Decisions and the transitions between them. The edits here keep the indexes in step and refuse nothing.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use imbl::{OrdMap, OrdSet};

use super::table::IdMap;
use super::{
    DecisionId, Fact, Id, Item, Mechanism, MechanismId, Meter, Name, Remarks, Requirement, RuleId, Rules, TransitionId,
    Zone, ZoneId,
};

#[derive(Clone, Debug)]
pub struct Decision {
    pub name: Option<Name>,
    pub domain: Name,
    /// Unconfirmed, it stands in for whatever a transition will turn out to reach.
    pub confirmed: bool,
    pub zones: OrdSet<ZoneId>,
    pub exits: OrdMap<Name, TransitionId>,
    pub entrances: OrdSet<TransitionId>,
    pub remarks: Remarks,
}

#[derive(Clone, Debug)]
pub struct Transition {
    pub name: Name,
    pub source: DecisionId,
    pub destination: DecisionId,
    pub reciprocal: Option<TransitionId>,
    /// A `return` that the journal never mentioned, which gives way to any other of that name.
    pub implied: bool,
    pub rules: Option<Arc<Rules>>,
    pub remarks: Remarks,
}

impl Transition {
    pub fn new(name: Name, source: DecisionId, destination: DecisionId) -> Self {
        Self { name, source, destination, reciprocal: None, implied: false, rules: None, remarks: Remarks::default() }
    }

    pub fn is_action(&self) -> bool {
        self.source == self.destination
    }

    pub fn requirements(&self) -> impl Iterator<Item = &Requirement> {
        self.rules.iter().flat_map(|rules| &rules.requirements).map(Arc::as_ref)
    }

    pub fn consequence(&self) -> impl Iterator<Item = &Item> {
        self.rules.iter().flat_map(|rules| &rules.consequence).map(Arc::as_ref)
    }

    pub fn rules_mut(&mut self) -> &mut Rules {
        self.implied = false;
        Arc::make_mut(self.rules.get_or_insert_default())
    }
}

/// `[domain//][zone::]name`. A missing part matches anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub domain: Option<Name>,
    pub zone: Option<Name>,
    pub name: Name,
}

/// A decision as an entry refers to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Address(Address),
    /// From an alias's `{__here__}` and the like.
    Exactly(DecisionId),
}

/// The result of a search that should have one answer.
#[derive(Clone, Copy, Debug)]
pub enum Found<T> {
    Nothing,
    One(T),
    /// The first two.
    Several(T, T),
}

impl<T> Found<T> {
    pub fn among(mut matches: impl Iterator<Item = T>) -> Self {
        let Some(first) = matches.next() else { return Self::Nothing };
        match matches.next() {
            None => Self::One(first),
            Some(second) => Self::Several(first, second),
        }
    }

    pub fn only(self) -> Option<T> {
        if let Self::One(only) = self { Some(only) } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub decisions: IdMap<DecisionId, Decision>,
    pub transitions: IdMap<TransitionId, Transition>,
    pub zones: IdMap<ZoneId, Zone>,
    pub mechanisms: IdMap<MechanismId, Mechanism>,
    /// What else counts as having a capability or a mechanism state.
    pub equivalences: OrdMap<Fact, OrdSet<Arc<Requirement>>>,
    /// How each challenge went last time.
    pub outcomes: IdMap<RuleId, bool>,
    pub merged_decisions: IdMap<DecisionId, DecisionId>,
    pub merged_transitions: IdMap<TransitionId, TransitionId>,
    pub meter: Meter,
    pub(super) decisions_by_name: IdMap<Name, OrdSet<DecisionId>>,
    pub(super) zones_by_name: IdMap<Name, ZoneId>,
    pub(super) mechanisms_by_name: IdMap<Name, OrdSet<MechanismId>>,
    pub(super) mechanisms_by_home: OrdSet<(DecisionId, Name, MechanismId)>,
    triggers: OrdSet<(DecisionId, TransitionId)>,
}

macro_rules! index_by_id {
    ($($table:ident: $id:ty => $item:ty),*) => {$(
        impl Index<$id> for Graph {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                self.$table.get(id).expect("an id that can go stale is checked before it is used")
            }
        }

        impl IndexMut<$id> for Graph {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                self.$table.slot(id).as_mut().expect("an id that can go stale is checked before it is used")
            }
        }
    )*};
}

index_by_id!(
    decisions: DecisionId => Decision,
    transitions: TransitionId => Transition,
    zones: ZoneId => Zone,
    mechanisms: MechanismId => Mechanism
);

impl Graph {
    /// What a decision has become through merges, unless it is deleted.
    pub fn survivor(&self, mut id: DecisionId) -> Option<DecisionId> {
        while self.decisions.get(id).is_none() {
            self.meter.spend(1);
            id = *self.merged_decisions.get(id)?;
        }
        Some(id)
    }

    /// The same for a transition.
    pub fn surviving_transition(&self, id: TransitionId) -> Option<TransitionId> {
        let merges = std::iter::successors(Some(id), |&id| self.merged_transitions.get(id).copied());
        self.meter.counting(merges).find(|&id| self.transitions.get(id).is_some())
    }

    pub fn exit(&self, decision: DecisionId, name: Name) -> Option<TransitionId> {
        self[decision].exits.get(&name).copied()
    }

    pub fn has_triggers(&self) -> bool {
        !self.triggers.is_empty()
    }

    /// The actions tagged `trigger` at a decision.
    pub fn triggers_at(&self, decision: DecisionId) -> impl Iterator<Item = TransitionId> {
        self.triggers.range((decision, TransitionId::MIN)..=(decision, TransitionId::MAX)).map(|&(_, action)| action)
    }

    pub fn decisions_named(&self, name: Name) -> impl Iterator<Item = DecisionId> {
        self.meter.counting(self.decisions_by_name.get(name).into_iter().flatten().copied())
    }

    pub fn matching(&self, place: Place) -> Box<dyn Iterator<Item = DecisionId> + '_> {
        let Address { domain, zone, name } = match place {
            Place::Exactly(id) => return Box::new(self.survivor(id).into_iter()),
            Place::Address(address) => address,
        };
        let in_domain = move |&id: &DecisionId| domain.is_none_or(|domain| self[id].domain == domain);
        match zone.map(|zone| self.zone_named(zone)) {
            None => Box::new(self.decisions_named(name).filter(in_domain)),
            Some(None) => Box::new(std::iter::empty()),
            // A name may recur in thousands of zones, so ask the zone where that is enough.
            Some(Some(zone)) if self[zone].children.is_empty() => {
                Box::new(self.meter.counting(self[zone].members_named(name)).filter(in_domain))
            }
            Some(Some(zone)) => {
                Box::new(self.decisions_named(name).filter(in_domain).filter(move |&id| self.is_within(id, zone)))
            }
        }
    }

    /// Adds a decision with no name and no zone.
    pub fn add_decision(&mut self, id: DecisionId, domain: Name, confirmed: bool) {
        *self.decisions.slot(id) = Some(Decision {
            name: None,
            domain,
            confirmed,
            zones: OrdSet::new(),
            exits: OrdMap::new(),
            entrances: OrdSet::new(),
            remarks: Remarks::default(),
        });
    }

    pub fn rename_decision(&mut self, id: DecisionId, name: Option<Name>) {
        let zones = self.leave_zones(id);
        if let Some(old) = std::mem::replace(&mut self[id].name, name) {
            self.decisions_by_name.slot(old).get_or_insert_default().remove(&id);
        }
        if let Some(new) = name {
            self.decisions_by_name.slot(new).get_or_insert_default().insert(id);
        }
        zones.into_iter().for_each(|zone| self.join_zone(id, zone));
    }

    /// Removes a decision together with every transition that touches it.
    pub fn delete_decision(&mut self, id: DecisionId) {
        let Decision { exits, entrances, .. } = self[id].clone();
        for &transition in exits.values().chain(&entrances) {
            self.delete_transition(transition);
        }
        self.leave_zones(id);
        self.rename_decision(id, None);
        *self.decisions.slot(id) = None;
    }

    /// Enters a transition under a name that is free at its source.
    pub fn attach(&mut self, id: TransitionId, transition: Transition) {
        self[transition.source].exits.insert(transition.name, id);
        self[transition.destination].entrances.insert(id);
        *self.transitions.slot(id) = Some(transition);
        self.note_if_trigger(id);
    }

    /// Call this after tagging a transition.
    pub fn note_if_trigger(&mut self, id: TransitionId) {
        if self[id].is_action() && self[id].remarks.tag(Name::TRIGGER).is_some() {
            self.triggers.insert((self[id].source, id));
        }
    }

    /// Lifts a transition out of the graph, to be changed and attached again. Its reciprocal still refers to it.
    pub fn detach(&mut self, id: TransitionId) -> Transition {
        let transition = self[id].clone();
        *self.transitions.slot(id) = None;
        self[transition.source].exits.remove(&transition.name);
        self[transition.destination].entrances.remove(&id);
        self.triggers.remove(&(transition.source, id));
        transition
    }

    pub fn redirect(&mut self, id: TransitionId, destination: DecisionId) {
        let transition = self.detach(id);
        self.attach(id, Transition { destination, ..transition });
    }

    /// Leaves its reciprocal one-way. Deleting twice does nothing.
    pub fn delete_transition(&mut self, id: TransitionId) {
        if self.transitions.get(id).is_some() {
            let reciprocal = self.detach(id).reciprocal;
            self.make_one_way(reciprocal);
        }
    }

    pub fn make_one_way(&mut self, id: Option<TransitionId>) {
        if let Some(transition) = id.and_then(|id| self.transitions.slot(id).as_mut()) {
            transition.reciprocal = None;
        }
    }

    /// Lifts out a transition's reciprocal, and leaves both one-way.
    pub fn detach_reciprocal(&mut self, id: TransitionId) -> Option<(TransitionId, Transition)> {
        let reciprocal = self[id].reciprocal.take()?;
        Some((reciprocal, Transition { reciprocal: None, ..self.detach(reciprocal) }))
    }
}
