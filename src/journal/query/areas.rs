//! Groups the decisions that can always reach one another, so that a search crosses each group in one stride.
//!
//! A journal's whole course is known before it is asked anything, so it is known which ways never shut.

use foldhash::HashSet;
use petgraph::unionfind::UnionFind;

use super::gates::changed_ways;
use crate::journal::world::{DecisionId, Id, TransitionId, World};

/// A group of decisions. At each sampled step, those of them that exist are joined by open ways.
pub type Area = usize;

/// A transition that runs between two areas at some sampled step, and the area that it then leaves.
pub type Crossing = (TransitionId, Area);

/// Notes how the graph changes from one sampled step to the next.
#[derive(Default)]
pub struct AreaTracker {
    sample: usize,
    /// By decision: the first sample that has it.
    births: Vec<usize>,
    /// Each transition with each pair of ends that it has had, and since which sample.
    ways: Vec<(TransitionId, DecisionId, DecisionId, usize)>,
    /// By transition, once it has appeared: whether it has kept its ends and stayed open, with no requirement.
    is_steady: Vec<Option<bool>>,
}

impl AreaTracker {
    pub fn advance(&mut self, before: &World, now: &World) {
        before.graph.decisions.compare(&now.graph.decisions, |id, _, new| {
            if new.is_some() {
                let birth = slot(&mut self.births, id.index(), usize::MAX);
                *birth = self.sample.min(*birth);
            }
        });
        for id in changed_ways(before, now) {
            let [old, new] = [before, now].map(|world| world.graph.transitions.get(id));
            let [old_ends, new_ends] = [old, new].map(|way| way.map(|way| (way.source, way.destination)));
            let is_free =
                new.is_some_and(|way| way.requirements().next().is_none()) && !now.state.deactivated.contains(&id);
            let is_steady = slot(&mut self.is_steady, id.index(), None);
            *is_steady = Some(is_free && is_steady.is_none_or(|was| was && old_ends == new_ends));
            if let Some((source, destination)) = new_ends.filter(|_| old_ends != new_ends) {
                self.ways.push((id, source, destination, self.sample));
            }
        }
        self.sample += 1;
    }

    pub fn areas(mut self) -> Areas {
        let mut groups = UnionFind::<Area>::new(self.births.len());
        let mut steady: HashSet<(DecisionId, DecisionId)> = HashSet::default();
        for &(_, from, to, sample) in self.ways.iter().filter(|way| self.is_steady[way.0.index()] == Some(true)) {
            steady.insert((from, to));
            let births = [from, to].map(|end| self.births[groups.find_mut(end.index())]);
            // Two groups that were both there at an earlier sample may have been apart then.
            if births.contains(&sample) && steady.contains(&(to, from)) {
                groups.union(from.index(), to.index());
                self.births[groups.find_mut(from.index())] = births[0].min(births[1]);
            }
        }
        let of_decision = groups.into_labeling();
        let (mut entrances, mut exits) = (vec![Vec::new(); of_decision.len()], vec![Vec::new(); of_decision.len()]);
        for (id, from, to, _) in self.ways {
            let (from, to) = (of_decision[from.index()], of_decision[to.index()]);
            if from != to {
                entrances[to].push((id, from));
                exits[from].push(id);
            }
        }
        Areas { of_decision, entrances, exits }
    }
}

fn slot<T: Clone>(list: &mut Vec<T>, index: usize, blank: T) -> &mut T {
    list.resize(list.len().max(index + 1), blank);
    &mut list[index]
}

#[derive(Default)]
pub struct Areas {
    of_decision: Vec<Area>,
    /// By area. Like the exits, they need not be there at any one step.
    pub entrances: Vec<Vec<Crossing>>,
    pub exits: Vec<Vec<TransitionId>>,
}

impl Areas {
    pub fn of(&self, decision: DecisionId) -> Area {
        self.of_decision[decision.index()]
    }
}
