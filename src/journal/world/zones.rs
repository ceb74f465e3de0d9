//! Zones hold decisions and lower zones. A parent's level is always above its child's, so there are no cycles.

use std::collections::BTreeSet;

use imbl::OrdSet;

use super::{DecisionId, Graph, Id, Name, Remarks, ZoneId};

#[derive(Clone, Debug)]
pub struct Zone {
    pub name: Name,
    pub level: i64,
    pub parents: OrdSet<ZoneId>,
    pub children: OrdSet<ZoneId>,
    /// The decisions directly inside, by name.
    pub members: OrdSet<(Option<Name>, DecisionId)>,
    pub remarks: Remarks,
}

impl Zone {
    pub(super) fn members_named(&self, name: Name) -> impl Iterator<Item = DecisionId> {
        self.members.range((Some(name), DecisionId::MIN)..=(Some(name), DecisionId::MAX)).map(|&(_, id)| id)
    }
}

impl Graph {
    pub fn zone_named(&self, name: Name) -> Option<ZoneId> {
        self.zones_by_name.get(name).copied()
    }

    pub fn add_zone(&mut self, id: ZoneId, name: Name, level: i64) {
        let (parents, children, members, remarks) = Default::default();
        *self.zones.slot(id) = Some(Zone { name, level, parents, children, members, remarks });
        *self.zones_by_name.slot(name) = Some(id);
    }

    pub fn rename_zone(&mut self, id: ZoneId, name: Name) {
        let old = std::mem::replace(&mut self[id].name, name);
        *self.zones_by_name.slot(old) = None;
        *self.zones_by_name.slot(name) = Some(id);
    }

    pub fn join_zone(&mut self, decision: DecisionId, zone: ZoneId) {
        let member = (self[decision].name, decision);
        self.meter.spend(1);
        self[decision].zones.insert(zone);
        self[zone].members.insert(member);
    }

    /// Takes a decision out of its direct zones, and returns them.
    pub fn leave_zones(&mut self, decision: DecisionId) -> OrdSet<ZoneId> {
        let member = (self[decision].name, decision);
        let zones = std::mem::take(&mut self[decision].zones);
        for &zone in &zones {
            self[zone].members.remove(&member);
        }
        zones
    }

    pub fn nest_zone(&mut self, child: ZoneId, parent: ZoneId) {
        self.meter.spend(1);
        self[child].parents.insert(parent);
        self[parent].children.insert(child);
    }

    pub fn leave_parents(&mut self, child: ZoneId) {
        for parent in std::mem::take(&mut self[child].parents) {
            self[parent].children.remove(&child);
        }
    }

    /// Every zone that holds a decision, directly or not.
    pub fn ancestors(&self, decision: DecisionId) -> BTreeSet<ZoneId> {
        self.zones_from(self[decision].zones.iter().copied(), |zone| &zone.parents)
    }

    /// A zone and all that hold it.
    pub fn zone_and_ancestors(&self, zone: ZoneId) -> BTreeSet<ZoneId> {
        self.zones_from([zone], |zone| &zone.parents)
    }

    pub fn is_within(&self, decision: DecisionId, zone: ZoneId) -> bool {
        self[decision].zones.contains(&zone) || self.ancestors(decision).contains(&zone)
    }

    /// The decisions in a zone or below it. One that is in two of those zones comes twice.
    pub fn decisions_within(&self, zone: ZoneId) -> impl Iterator<Item = DecisionId> {
        let zones = self.zones_from([zone], |zone| &zone.children);
        self.meter.counting(zones.into_iter().flat_map(|zone| &self[zone].members).map(|&(_, id)| id))
    }

    fn zones_from(
        &self,
        first: impl IntoIterator<Item = ZoneId>,
        next: impl Fn(&Zone) -> &OrdSet<ZoneId>,
    ) -> BTreeSet<ZoneId> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(first));
        while let Some(zone) = pending.pop() {
            self.meter.spend(1);
            if found.insert(zone) {
                pending.extend(next(&self[zone]));
            }
        }
        found
    }
}
