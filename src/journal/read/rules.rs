//! The entries that say what a transition needs and does, and what counts as having something.

use std::sync::Arc;

use super::mechanisms::ExpressionBinder;
use super::{Call, JournalReader, misfit};
use crate::journal::syntax::{self, OrRefusal, Target};
use crate::journal::world::{Fact, Item, Requirement, TransitionId};

impl JournalReader<'_> {
    /// The current transition, its reciprocal, or both.
    pub fn aimed_transitions(&self, target: Target) -> OrRefusal<Vec<TransitionId>> {
        let current = self.current()?;
        Ok(match target {
            Target::Reciprocal => vec![self.reciprocal_of(current)?],
            Target::Both => vec![current, self.reciprocal_of(current)?],
            _ => vec![current],
        })
    }

    /// `q REQ`
    pub fn require(&mut self, call: &Call) -> OrRefusal<()> {
        let transitions = self.aimed_transitions(call.head.target)?;
        let requirement = call.expression(|text| syntax::requirement(text, &mut self.scope()))?;
        let requirement = (requirement != Requirement::Always).then(|| Arc::new(requirement));
        for id in transitions {
            self.world.graph[id].rules_mut().requirements = requirement.iter().cloned().collect();
        }
        Ok(())
    }

    pub fn consequence_in(&mut self, call: &Call) -> OrRefusal<Vec<Item>> {
        call.expression(|text| syntax::consequence(text, &mut self.scope()))
    }

    /// `e CONS`
    pub fn add_consequence(&mut self, call: &Call) -> OrRefusal<()> {
        for id in self.aimed_transitions(call.head.target)? {
            // Read once for each side, so that each counts its own uses.
            let items = self.consequence_in(call)?;
            self.world.graph[id].rules_mut().consequence.extend(items.into_iter().map(Arc::new));
        }
        Ok(())
    }

    /// `F REQ GOAL`
    pub fn fulfill(&mut self, call: &Call) -> OrRefusal<()> {
        let words = call.exactly::<2>()?;
        let mut scope = ExpressionBinder { starts: Vec::from_iter(self.try_here()), declares: true, reader: self };
        let [way, goal] = words.map(|word| word.parse(|text| syntax::requirement(text, &mut scope).map_err(|e| e.1)));
        let (way, Requirement::Fact(goal @ (Fact::Capability(_) | Fact::Mechanism(..)))) = (way?, goal?) else {
            let help = "end the entry with a capability, such as `climb`, or a mechanism state, such as `gate:open`";
            return Err(misfit("this cannot be the goal of an `F` entry", help).at(words[1].span));
        };
        self.world.graph.equivalences.entry(goal).or_default().insert(Arc::new(way));
        Ok(())
    }
}
