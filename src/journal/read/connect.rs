//! Makes transitions, connects them to where they turn out to lead, and merges what proves to be one thing.

use std::sync::Arc;

use super::{JournalReader, misfit};
use crate::journal::labels::plain_label;
use crate::journal::syntax::{OrRefusal, Word};
use crate::journal::world::{Address, DecisionId, Home, Mechanism, Name, Role, Transition, TransitionId};
use crate::source::Diagnostic;

/// Moving or deleting a transition updates several indexes, so it costs this many look-ups.
const REWIRING_WORK: usize = 10;

/// Where a transition turns out to lead.
#[derive(Clone, Copy)]
pub enum FarEnd {
    Known(DecisionId),
    New(Address),
}

/// The reciprocal that an entry asks for.
#[derive(Clone, Copy)]
pub enum WayBack {
    Named(Name),
    None,
    Unsaid { implied: bool },
}

impl JournalReader<'_> {
    /// `implied` says whether an entry that names no reciprocal gets a `return`.
    pub fn way_back_in(&mut self, word: Option<&Word>, implied: bool) -> OrRefusal<WayBack> {
        Ok(match word {
            None => WayBack::Unsaid { implied },
            Some(word) if word.text == "-" => WayBack::None,
            Some(word) => WayBack::Named(self.name_in(word, Role::Transition)?),
        })
    }

    /// The transition of that name, unless it is an implied `return`, which is deleted to make room.
    pub fn occupant(&mut self, source: DecisionId, name: Name) -> Option<TransitionId> {
        let id = self.world.graph.exit(source, name)?;
        if self.world.graph[id].implied {
            self.world.graph.delete_transition(id);
            return None;
        }
        Some(id)
    }

    pub fn name_is_taken(&self, occupant: TransitionId) -> Diagnostic {
        let message = format!("there already is a transition {}", self.quote_transition(occupant));
        misfit(message, "choose another name, or rename the old one with `Nt`")
    }

    /// Attaches a transition, paired with the reciprocal that it names. An implied one gives way if its name is taken.
    pub fn settle(&mut self, id: TransitionId, mut transition: Transition) -> OrRefusal<()> {
        let Transition { source, name, .. } = transition;
        if transition.implied && self.world.graph.exit(source, name).is_some() {
            self.world.graph.make_one_way(transition.reciprocal);
            return Ok(());
        }
        if let Some(occupant) = self.occupant(source, name) {
            return Err(self.name_is_taken(occupant));
        }
        let graph = &mut self.world.graph;
        transition.reciprocal.take_if(|partner| graph.transitions.get(*partner).is_none());
        if let Some(partner) = transition.reciprocal {
            graph[partner].reciprocal = Some(id);
        }
        graph.attach(id, transition);
        self.record.exits.push((source, name));
        Ok(())
    }

    pub fn make_transition(&mut self, transition: Transition) -> OrRefusal<TransitionId> {
        let id = self.serials.transitions.next();
        self.settle(id, transition).map(|()| id)
    }

    /// The transition of that name; if there is none, a new one-way transition into the unknown.
    pub fn exit_or_new(&mut self, source: DecisionId, name: Name) -> OrRefusal<TransitionId> {
        if let Some(id) = self.world.graph.exit(source, name) {
            return Ok(id);
        }
        let unknown = self.make_unnamed(self.world.graph[source].domain, false);
        self.make_transition(Transition::new(name, source, unknown))
    }

    /// Gives a one-way transition a new reciprocal, if one is asked for.
    pub fn make_way_back(&mut self, id: TransitionId, way_back: WayBack) -> OrRefusal<()> {
        let (name, implied) = match way_back {
            WayBack::Named(name) => (name, false),
            WayBack::Unsaid { implied: true } => (Name::RETURN, true),
            _ => return Ok(()),
        };
        let Transition { source, destination, .. } = self.world.graph[id];
        let back = Transition { implied, reciprocal: Some(id), ..Transition::new(name, destination, source) };
        self.make_transition(back).map(drop)
    }

    /// `back`, with the ends and the partner that make it the reciprocal of a transition.
    pub fn as_way_back(&self, id: TransitionId, back: Transition) -> Transition {
        let Transition { source, destination, .. } = self.world.graph[id];
        Transition { source: destination, destination: source, reciprocal: Some(id), ..back }
    }

    pub fn require_unconfirmed_end(&self, id: TransitionId) -> OrRefusal<()> {
        let destination = self.world.graph[id].destination;
        if !self.world.graph[destination].confirmed {
            return Ok(());
        }
        let message = format!("{} is already known to lead to {}", self.quote_transition(id), self.quote(destination));
        Err(misfit(message, "take it with `t`, or give the new transition another name"))
    }

    pub fn connect(&mut self, id: TransitionId, far_end: FarEnd, way_back: WayBack) -> OrRefusal<()> {
        self.require_unconfirmed_end(id)?;
        let graph = &mut self.world.graph;
        graph[id].implied = false;
        // The old reciprocal sits out the merge, because it may be about to change its name.
        let (old_back, stand_in) = (graph.detach_reciprocal(id), graph[id].destination);
        match far_end {
            FarEnd::Known(decision) => self.merge_decisions(stand_in, decision)?,
            FarEnd::New(address) => self.give_address(stand_in, address),
        }
        let destination = self.world.graph[id].destination;
        self.world.graph[destination].confirmed = true;

        if let WayBack::Named(name) = way_back
            && let Some(observed) = self.occupant(destination, name)
        {
            return self.join_observed(id, old_back, observed);
        }
        match (old_back, way_back) {
            (None, _) | (_, WayBack::None) => self.make_way_back(id, way_back),
            (Some((back_id, back)), WayBack::Named(name)) => {
                self.settle(back_id, self.as_way_back(id, Transition { name, implied: false, ..back }))
            }
            (Some((back_id, back)), WayBack::Unsaid { .. }) => self.settle(back_id, self.as_way_back(id, back)),
        }
    }

    /// Pairs a transition with one that was observed from the other side, and merges what was noted of each.
    fn join_observed(
        &mut self,
        id: TransitionId,
        old_back: Option<(TransitionId, Transition)>,
        observed: TransitionId,
    ) -> OrRefusal<()> {
        self.require_unconfirmed_end(observed)?;
        let graph = &mut self.world.graph;
        let (observed_back, stand_in, source) =
            (graph.detach_reciprocal(observed), graph[observed].destination, graph[id].source);
        self.merge_decisions(stand_in, source)?;
        for (merged, kept, partner) in [(old_back, observed, id), (observed_back, id, observed)] {
            merged.into_iter().for_each(|merged| self.merge_transitions(merged, kept));
            self.world.graph[kept].reciprocal = Some(partner);
        }
        Ok(())
    }

    /// Merges a detached transition into one in the graph.
    pub fn merge_transitions(&mut self, (merged_id, merged): (TransitionId, Transition), kept_id: TransitionId) {
        let graph = &mut self.world.graph;
        graph.meter.spend(merged.remarks.count());
        *graph.merged_transitions.slot(merged_id) = Some(kept_id);
        let kept = &mut graph[kept_id];
        kept.implied &= merged.implied;
        kept.remarks.absorb(merged.remarks, true);
        if let Some(first) = merged.rules.map(Arc::unwrap_or_clone) {
            let size = first.requirements.len() + first.consequence.len();
            kept.rules_mut().absorb(first);
            graph.meter.spend(size);
        }
        graph.note_if_trigger(kept_id);
    }

    pub fn merge_decisions(&mut self, merged: DecisionId, kept: DecisionId) -> OrRefusal<()> {
        if merged == kept {
            return Ok(());
        }
        self.move_transitions(merged, kept)?;
        let graph = &mut self.world.graph;
        for id in graph.mechanisms_at(merged, None).collect::<Vec<_>>() {
            graph.put_mechanism(id, Mechanism { home: Home::At(kept), ..graph[id] });
        }
        graph.leave_zones(merged).into_iter().for_each(|zone| graph.join_zone(kept, zone));
        let (confirmed, remarks) = (graph[merged].confirmed, std::mem::take(&mut graph[merged].remarks));
        graph.meter.spend(remarks.count());
        graph[kept].confirmed |= confirmed;
        graph[kept].remarks.absorb(remarks, false);
        let domain = graph[merged].domain;
        graph.delete_decision(merged);
        *graph.merged_decisions.slot(merged) = Some(kept);

        // Positions would find the survivor anyway, but by an ever longer chain of merges.
        let positions = &mut self.world.state.positions;
        let held = [positions.by_domain.get_mut(&domain), positions.latest.as_mut()];
        held.into_iter().flatten().filter(|at| **at == merged).for_each(|at| *at = kept);
        Ok(())
    }

    fn move_transitions(&mut self, merged: DecisionId, kept: DecisionId) -> OrRefusal<()> {
        for &id in self.world.graph[merged].exits.clone().values() {
            let graph = &mut self.world.graph;
            graph.meter.spend(REWIRING_WORK);
            let transition = graph.detach(id);
            let name = transition.name;
            self.settle(id, Transition { source: kept, ..transition }).map_err(|_| {
                let (both, name) = ([merged, kept].map(|id| self.quote(id)).join(" and "), &self.names[name]);
                let help = "rename one of the two with `Nt`, or delete it with `X`, before they are merged";
                misfit(format!("{both} cannot be merged, because each has a transition `{name}`"), help)
            })?;
        }
        let graph = &mut self.world.graph;
        for id in graph[merged].entrances.clone() {
            graph.meter.spend(REWIRING_WORK);
            graph.redirect(id, kept);
        }
        Ok(())
    }

    /// Deletes a decision. Its mechanisms live on under its label.
    pub fn drop_decision(&mut self, id: DecisionId) {
        let (graph, names) = (&mut self.world.graph, &mut self.names);
        let mechanisms: Vec<_> = graph.mechanisms_at(id, None).collect();
        if !mechanisms.is_empty() {
            let mut label = plain_label(graph, names, id);
            let namesakes = graph[id].name.into_iter().flat_map(|name| graph.decisions_named(name));
            let rank = namesakes.filter(|&other| other <= id && plain_label(graph, names, other) == label).count();
            label.extend((rank > 1).then(|| format!("#{rank}")));
            let home = Home::Gone(names.add(&label, Role::Text));
            mechanisms.into_iter().for_each(|it| graph.put_mechanism(it, Mechanism { home, ..graph[it] }));
        }
        graph.meter.spend(REWIRING_WORK * (graph[id].exits.len() + graph[id].entrances.len()));
        graph.delete_decision(id);
    }
}
