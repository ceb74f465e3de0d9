//! The entries that correct the graph: unify, extinguish, complicate and rename.

use super::{Call, JournalReader, misfit};
use crate::journal::syntax::{self, OrRefusal, Target, Word};
use crate::journal::world::{Name, Role, Transition, TransitionId};
use crate::source::nearest;

impl JournalReader<'_> {
    /// `u [D1] D2`, `ut T`, `ur T`
    pub fn unify(&mut self, call: &Call) -> OrRefusal<()> {
        if call.head.target != Target::Default {
            let ([word], merged) = (call.exactly()?, self.aimed_transitions(call.head.target)?[0]);
            let kept = self.exit_in(self.world.graph[merged].source, word)?;
            return word.parse(|_| self.unify_transitions(merged, kept));
        }
        let (merged, kept) = match call.take()? {
            ([merged], [Some(kept)]) => (self.existing_in(merged)?, self.existing_in(kept)?),
            ([kept], [None]) => (self.here()?, self.existing_in(kept)?),
        };
        if merged == kept {
            self.warn_of_self_merge();
        }
        self.merge_decisions(merged, kept)
    }

    fn warn_of_self_merge(&mut self) {
        self.warn(|_| misfit("this merges something with itself, which does nothing", "name what it is the same as"));
    }

    fn unify_transitions(&mut self, merged: TransitionId, kept: TransitionId) -> OrRefusal<()> {
        let graph = &self.world.graph;
        let Transition { source, destination: end, .. } = graph[merged];
        let drops_end = end != graph[kept].destination;
        if merged == kept {
            self.warn_of_self_merge();
            return Ok(());
        }
        if drops_end && (graph[end].confirmed || end == source) {
            let ends = [end, graph[kept].destination].map(|end| self.quote(end)).join(" and ");
            return Err(misfit(format!("the two transitions lead to {ends}"), "merge those decisions first, with `u`"));
        }
        let graph = &mut self.world.graph;
        // Two actions may be each other's reciprocal, and then there is nothing further to merge.
        if graph[merged].reciprocal == Some(kept) {
            [merged, kept].into_iter().for_each(|id| graph.make_one_way(Some(id)));
        }
        let (back, transition) = (graph.detach_reciprocal(merged), graph.detach(merged));
        self.merge_transitions((merged, transition), kept);
        if drops_end {
            self.drop_decision(end);
        }
        match (back, self.world.graph[kept].reciprocal) {
            (Some(back), Some(kept_back)) => self.merge_transitions(back, kept_back),
            (Some((id, back)), None) => self.settle(id, self.as_way_back(kept, back))?,
            (None, _) => {}
        }
        Ok(())
    }

    /// `X T`, `Xt T`, `Xr T`, `Xd D`
    pub fn extinguish(&mut self, call: &Call) -> OrRefusal<()> {
        let [word] = call.exactly()?;
        if call.head.target == Target::Decision {
            return self.existing_in(word).map(|decision| self.drop_decision(decision));
        }
        let id = self.exit_in(self.here()?, word)?;
        let Transition { source, destination, reciprocal, .. } = self.world.graph[id];
        let doomed = match call.head.target {
            Target::Transition => [Some(id), None],
            Target::Reciprocal => [Some(word.parse(|_| self.reciprocal_of(id))?), None],
            _ => [Some(id), reciprocal],
        };
        let end = &self.world.graph[destination];
        // After `Xr` the transition still leads there.
        let is_left_bare = doomed.contains(&Some(id)) && end.exits.values().all(|&exit| doomed.contains(&Some(exit)));
        if !end.confirmed && is_left_bare && destination != source {
            self.drop_decision(destination);
        }
        doomed.into_iter().flatten().for_each(|id| self.world.graph.delete_transition(id));
        Ok(())
    }

    /// `C T NAME R1 R2`
    pub fn complicate(&mut self, call: &Call) -> OrRefusal<()> {
        let [way, name, back, onward] = call.exactly()?;
        let here = self.here()?;
        let (id, name) = (self.exit_in(here, way)?, self.decision_name_in(name)?);
        let (way_back, way_onward) = (self.way_back_in(Some(back), false)?, self.name_in(onward, Role::Transition)?);
        let middle = self.make_unnamed(self.world.graph[here].domain, true);
        self.give_name(middle, name);
        self.world.state.raise(middle, self.world.state.status(here));

        let graph = &mut self.world.graph;
        graph[here].zones.clone().into_iter().for_each(|zone| graph.join_zone(middle, zone));
        let (far_end, reciprocal) = (graph[id].destination, graph[id].reciprocal.take());
        reciprocal.into_iter().chain([id]).for_each(|id| graph.redirect(id, middle));
        self.make_way_back(id, way_back)?;
        let transition = Transition { reciprocal, ..Transition::new(way_onward, middle, far_end) };
        onward.parse(|_| self.make_transition(transition)).map(drop)
    }

    /// `N NAME`, `Nt NAME`, `Nz OLD NEW`
    pub fn rename(&mut self, call: &Call) -> OrRefusal<()> {
        if let Target::Zone(_) = call.head.target {
            return call.exactly().and_then(|[old, new]| self.rename_zone(old, new));
        }
        let [word] = call.exactly()?;
        if let Target::Default | Target::Decision = call.head.target {
            let (here, name) = (self.here()?, self.decision_name_in(word)?);
            self.give_name(here, name);
            return Ok(());
        }
        let (transitions, name) = (self.aimed_transitions(call.head.target)?, self.name_in(word, Role::Transition)?);
        transitions.iter().for_each(|&id| self.world.graph[id].implied = false);
        transitions.into_iter().try_for_each(|id| {
            let transition = self.world.graph.detach(id);
            word.parse(|_| self.settle(id, Transition { name, ..transition }))
        })
    }

    fn rename_zone(&mut self, old: &Word, new: &Word) -> OrRefusal<()> {
        let (old_name, new_name) = (self.names.find(&old.text), self.name_in(new, Role::Zone)?);
        let graph = &mut self.world.graph;
        let Some(zone) = graph.zone_named(old_name) else {
            let known = graph.zones.iter().map(|(_, zone)| &self.names[zone.name]);
            let problem = misfit(format!("there is no zone `{}`", syntax::excerpt(&old.text)), "write `Nz OLD NEW`");
            return Err(problem.did_you_mean(nearest(&old.text, known)).at(old.span));
        };
        if graph.zone_named(new_name).is_some() {
            return Err(misfit(format!("there already is a zone `{}`", new.text), "choose another name").at(new.span));
        }
        graph.rename_zone(zone, new_name);
        Ok(())
    }

    pub fn decision_name_in(&mut self, word: &Word) -> OrRefusal<Name> {
        word.parse(|text| self.decision_name(syntax::name(text)?))
    }
}
