//! Keeps track of which decisions can reach each goal, as the graph and the state change.
//!
//! Each goal has a tree of ways towards it, from area to area, so a move of the explorer costs nothing. Between two
//! sampled steps only the transitions that changed, or whose requirement looked at something that changed, are judged
//! again; a tree loses the branches behind those that shut, and regrows from what is left.

use std::collections::{BTreeSet, VecDeque};

use super::areas::{Area, Areas};
use super::gates::GateCache;
use crate::journal::world::{DecisionId, Place, Transition, TransitionId, World};

#[derive(Default)]
pub struct Reachability {
    areas: Areas,
    trees: Vec<Tree>,
    gates: GateCache,
}

impl Reachability {
    /// The areas come from a survey of the very steps that are to be sampled.
    pub fn new(areas: Areas) -> Self {
        Self { areas, ..Self::default() }
    }

    /// Returns the goal's number. Goals are added before the first step.
    pub fn add_goal(&mut self, place: Option<Place>) -> usize {
        self.trees.push(Tree { place, roots: BTreeSet::new(), links: vec![Link::Cut; self.areas.exits.len()] });
        self.trees.len() - 1
    }

    pub fn leads_to(&self, goal: usize, from: DecisionId) -> bool {
        self.trees[goal].links[self.areas.of(from)] != Link::Cut
    }

    /// `before` is the world of the previous call, or an empty one.
    pub fn advance(&mut self, before: &World, now: &World) {
        let Self { areas, trees, gates } = self;
        if !trees.is_empty() {
            let doubtful = gates.forget_changes(before, now);
            trees.iter_mut().for_each(|tree| tree.repair(before, now, &doubtful, areas, gates));
        }
    }
}

/// How an area gets to the goal.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    Cut,
    IsGoal,
    By(TransitionId),
}

struct Tree {
    place: Option<Place>,
    /// The areas of the decisions that match the goal's name at present.
    roots: BTreeSet<Area>,
    /// By area.
    links: Vec<Link>,
}

impl Tree {
    fn repair(&mut self, before: &World, now: &World, doubtful: &[TransitionId], areas: &Areas, gates: &mut GateCache) {
        let goals = self.place.into_iter().flat_map(|place| now.graph.matching(place));
        let roots: BTreeSet<Area> = goals.map(|goal| areas.of(goal)).collect();
        let mut broken: Vec<Area> = self.roots.difference(&roots).copied().collect();
        for &id in doubtful {
            let is_a_link = |old: &&Transition| self.links[areas.of(old.source)] == Link::By(id);
            if let Some(old) = before.graph.transitions.get(id).filter(is_a_link) {
                let same_ends = |new: &Transition| (new.source, new.destination) == (old.source, old.destination);
                if !(now.graph.transitions.get(id).is_some_and(same_ends) && gates.is_open(now, id)) {
                    broken.push(areas.of(old.source));
                }
            }
        }

        let mut ways = VecDeque::from(doubtful.to_vec());
        ways.extend(self.cut(broken, areas).into_iter().flat_map(|area| &areas.exits[area]));
        for &root in &roots {
            if std::mem::replace(&mut self.links[root], Link::IsGoal) != Link::IsGoal {
                ways.extend(areas.entrances[root].iter().map(|crossing| crossing.0));
            }
        }
        self.roots = roots;
        self.grow(now, ways, areas, gates);
    }

    /// Cuts off areas and all that went through them.
    fn cut(&mut self, mut pending: Vec<Area>, areas: &Areas) -> Vec<Area> {
        let mut cut = Vec::new();
        while let Some(area) = pending.pop() {
            if std::mem::replace(&mut self.links[area], Link::Cut) != Link::Cut {
                cut.push(area);
                let branches = areas.entrances[area].iter().filter(|&&(way, from)| self.links[from] == Link::By(way));
                pending.extend(branches.map(|crossing| crossing.1));
            }
        }
        cut
    }

    /// Breadth first, which keeps branches short. A way with a requirement is tried only when no free one is left,
    /// so that the tree rests on as little of the state as it can.
    fn grow(&mut self, now: &World, mut ways: VecDeque<TransitionId>, areas: &Areas, gates: &mut GateCache) {
        let mut guarded = VecDeque::new();
        while let Some((id, is_last_resort)) =
            ways.pop_front().map(|id| (id, false)).or_else(|| guarded.pop_front().map(|id| (id, true)))
        {
            let Some(way) = now.graph.transitions.get(id) else { continue };
            let (from, to) = (areas.of(way.source), areas.of(way.destination));
            if self.links[from] != Link::Cut || self.links[to] == Link::Cut {
                continue;
            }
            if !is_last_resort && way.requirements().next().is_some() {
                guarded.push_back(id);
            } else if gates.is_open(now, id) {
                self.links[from] = Link::By(id);
                ways.extend(areas.entrances[from].iter().map(|crossing| crossing.0));
            }
        }
    }
}
