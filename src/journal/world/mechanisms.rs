//! Mechanisms, and the widening search that finds which one a name means.

use std::collections::{BTreeMap, BTreeSet};

use super::{Address, DecisionId, Found, Graph, Id, MechanismId, Name, Place, ZoneId};

#[derive(Clone, Copy, Debug)]
pub struct Mechanism {
    pub name: Name,
    pub home: Home,
    /// Declared only by being used, so a later `m` may claim it.
    pub assumed: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Home {
    At(DecisionId),
    /// The last label of its deleted decision.
    Gone(Name),
}

/// The decisions that the prefix of a mechanism stands for.
#[derive(Clone, Copy, Debug)]
pub enum Region {
    Place(Place),
    Zone { domain: Option<Name>, zone: ZoneId },
    Domain(Name),
}

impl Graph {
    /// In `first::name`, `first` is a decision, or a zone if no decision has that name.
    pub fn region_of(&self, place: Place) -> Region {
        if let Place::Address(Address { domain, zone: None, name }) = place
            && self.decisions_named(name).next().is_none()
            && let Some(zone) = self.zone_named(name)
        {
            return Region::Zone { domain, zone };
        }
        Region::Place(place)
    }

    pub fn decisions_in(&self, region: Region) -> Box<dyn Iterator<Item = DecisionId> + '_> {
        match region {
            Region::Place(place) => self.matching(place),
            Region::Zone { domain, zone } => Box::new(
                self.decisions_within(zone).filter(move |&id| domain.is_none_or(|domain| self[id].domain == domain)),
            ),
            Region::Domain(domain) => Box::new(
                self.meter.counting(self.decisions.iter()).filter(move |(_, at)| at.domain == domain).map(|(id, _)| id),
            ),
        }
    }

    pub fn is_in_region(&self, decision: DecisionId, region: Region) -> bool {
        let in_domain = |domain| self[decision].domain == domain;
        match region {
            Region::Place(place) => self.matching(place).any(|found| found == decision),
            Region::Zone { domain, zone } => domain.is_none_or(in_domain) && self.is_within(decision, zone),
            Region::Domain(domain) => in_domain(domain),
        }
    }

    pub fn mechanisms_named(&self, name: Name) -> impl Iterator<Item = MechanismId> {
        self.meter.counting(self.mechanisms_by_name.get(name).into_iter().flatten().copied())
    }

    /// Those of a name whose decision passes a test.
    pub fn mechanisms_where(&self, name: Name, test: impl Fn(DecisionId) -> bool) -> impl Iterator<Item = MechanismId> {
        self.mechanisms_named(name).filter(move |&id| matches!(self[id].home, Home::At(home) if test(home)))
    }

    /// Those at a decision: all, or only those of one name.
    pub fn mechanisms_at(&self, home: DecisionId, name: Option<Name>) -> impl Iterator<Item = MechanismId> {
        let first = (home, name.unwrap_or(Name::MIN), MechanismId::MIN);
        let last = (home, name.unwrap_or(Name::MAX), MechanismId::MAX);
        self.meter.counting(self.mechanisms_by_home.range(first..=last).map(|&(_, _, id)| id))
    }

    /// Adds a mechanism, or moves it.
    pub fn put_mechanism(&mut self, id: MechanismId, mechanism: Mechanism) {
        if let Some(Mechanism { name, home: Home::At(old), .. }) = self.mechanisms.slot(id).replace(mechanism) {
            self.mechanisms_by_home.remove(&(old, name, id));
        }
        if let Home::At(home) = mechanism.home {
            self.mechanisms_by_home.insert((home, mechanism.name, id));
        }
        self.mechanisms_by_name.slot(mechanism.name).get_or_insert_default().insert(id);
    }

    /// Looks at `starts`, then in their zones level by level, in their domains, and everywhere.
    pub fn find_mechanism(&self, name: Name, starts: impl Iterator<Item = DecisionId>) -> Found<MechanismId> {
        let anywhere = Found::among(self.mechanisms_named(name));
        if !matches!(anywhere, Found::Several(..)) {
            return anywhere;
        }
        let starts = BTreeSet::from_iter(starts);
        let decisive = |found| (!matches!(found, Found::Nothing)).then_some(found);
        let in_zones = || {
            let mut rings: BTreeMap<i64, BTreeSet<ZoneId>> = BTreeMap::new();
            for zone in starts.iter().flat_map(|&start| self.ancestors(start)) {
                rings.entry(self[zone].level).or_default().insert(zone);
            }
            rings.values().take_while(|_| !self.meter.is_spent()).find_map(|ring| decisive(self.in_ring(name, ring)))
        };
        let in_domains = || {
            let domains: BTreeSet<Name> = starts.iter().map(|&start| self[start].domain).collect();
            decisive(Found::among(self.mechanisms_where(name, |home| domains.contains(&self[home].domain))))
        };
        decisive(self.at_any(name, &starts)).or_else(in_zones).or_else(in_domains).unwrap_or(anywhere)
    }

    fn at_any(&self, name: Name, homes: &BTreeSet<DecisionId>) -> Found<MechanismId> {
        Found::among(homes.iter().flat_map(|&home| self.mechanisms_at(home, Some(name))))
    }

    /// Goes through the ring's decisions or through the namesakes, whichever are fewer.
    fn in_ring(&self, name: Name, ring: &BTreeSet<ZoneId>) -> Found<MechanismId> {
        let namesakes = self.mechanisms_by_name.get(name).map_or(0, |all| all.len());
        if ring.iter().all(|&zone| self[zone].children.is_empty() && self[zone].members.len() < namesakes) {
            return self.at_any(name, &ring.iter().flat_map(|&zone| self.decisions_within(zone)).collect());
        }
        let inside = |home| !self.meter.is_spent() && !self.ancestors(home).is_disjoint(ring);
        Found::among(self.mechanisms_where(name, inside))
    }
}
