//! Makes zones, and moves decisions and zones between them.

use std::collections::BTreeSet;

use super::{Call, JournalReader, misfit};
use crate::journal::syntax::{OrRefusal, Target};
use crate::journal::world::{DecisionId, Name, Role, ZoneId};

impl JournalReader<'_> {
    fn make_zone(&mut self, name: Name, level: i64) -> ZoneId {
        let id = self.serials.zones.next();
        self.world.graph.add_zone(id, name, level);
        id
    }

    /// A zone that is first named in a decision's prefix lies beside the zones of here.
    pub fn zone_or_new(&mut self, name: Name) -> ZoneId {
        self.world.graph.zone_named(name).unwrap_or_else(|| {
            let (zone, here) = (self.make_zone(name, 0), self.try_here());
            let graph = &mut self.world.graph;
            let siblings = graph.meter.counting(here.into_iter().flat_map(|here| &graph[here].zones));
            for parent in siblings.flat_map(|&sibling| &graph[sibling].parents).copied().collect::<Vec<_>>() {
                graph.nest_zone(zone, parent);
            }
            zone
        })
    }

    pub fn zones_at(&self, level: i64, decision: DecisionId) -> BTreeSet<ZoneId> {
        self.world.graph.ancestors(decision).into_iter().filter(|&zone| self.world.graph[zone].level == level).collect()
    }

    /// The zone of that level above here; of several, the smallest.
    pub fn zone_above(&self, level: i64) -> OrRefusal<ZoneId> {
        let (here, graph) = (self.here()?, &self.world.graph);
        let zones = self.zones_at(level, here);
        let is_contested = zones.len() > 1;
        let size = |zone| if is_contested { BTreeSet::from_iter(graph.decisions_within(zone)).len() } else { 0 };
        let affordable = zones.into_iter().take_while(|_| !graph.meter.is_spent());
        let smallest = affordable.min_by_key(|&zone| (size(zone), &self.names[graph[zone].name]));
        self.check_work()?;
        smallest.ok_or_else(|| {
            let message = format!("{} is in no zone of level {level}", self.quote(here));
            misfit(message, format!("put it in one first, with `z{level} NAME`"))
        })
    }

    /// `z NAME`, `zz NAME`, `z -`
    pub fn rezone(&mut self, call: &Call) -> OrRefusal<()> {
        let ([word], here) = (call.exactly()?, self.here()?);
        let level = if let Target::Zone(level) = call.head.target { level } else { 0 };
        if word.text == "-" {
            self.leave_zones_under(level, here);
            return Ok(());
        }
        let name = self.name_in(word, Role::Zone)?;
        let zone = self.world.graph.zone_named(name).unwrap_or_else(|| self.make_zone(name, level));
        match self.world.graph[zone].level {
            same if same == level => self.move_into(zone, here),
            other => {
                let message = format!("`{}` is a zone of level {other}, not {level}", word.text);
                return Err(misfit(message, format!("write `z{other}` to join it, or pick a new name")).at(word.span));
            }
        }
        Ok(())
    }

    fn leave_zones_under(&mut self, level: i64, here: DecisionId) {
        let left = self.zones_at(level, here);
        let graph = &mut self.world.graph;
        for zone in graph.leave_zones(here) {
            if !graph.meter.is_spent() && graph.zone_and_ancestors(zone).is_disjoint(&left) {
                graph.join_zone(here, zone);
            }
        }
    }

    /// Puts `zone` in the place of the zones of its level above here.
    fn move_into(&mut self, zone: ZoneId, here: DecisionId) {
        let graph = &self.world.graph;
        let (level, ancestors) = (graph[zone].level, graph.ancestors(here));
        let levels = || ancestors.iter().map(|&ancestor| graph[ancestor].level);
        let at = |level: Option<i64>| level.map(|level| self.zones_at(level, here)).unwrap_or_default();
        let old = at(Some(level));
        let (parents, children) = if old.is_empty() {
            (at(levels().filter(|&other| other > level).min()), at(levels().filter(|&other| other < level).max()))
        } else {
            let is_in_old = |&child: &ZoneId| graph[child].parents.iter().any(|parent| old.contains(parent));
            let parents = old.iter().flat_map(|&old| &graph[old].parents).copied().collect();
            (parents, ancestors.iter().copied().filter(is_in_old).collect())
        };
        let moves_itself =
            graph[here].zones.iter().any(|zone| old.contains(zone)) || levels().all(|other| other > level);

        let graph = &mut self.world.graph;
        parents.into_iter().for_each(|parent| graph.nest_zone(zone, parent));
        for child in children {
            graph.leave_parents(child);
            graph.nest_zone(child, zone);
        }
        if moves_itself {
            graph.leave_zones(here);
            graph.join_zone(here, zone);
        }
    }
}
