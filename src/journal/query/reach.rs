//! Keeps track of which decisions can reach each goal, as the graph and the state change.
//!
//! Each goal has a tree of ways towards it, so a move of the explorer costs nothing. Between two sampled steps only
//! the transitions that changed, or whose requirement looked at something that changed, are judged again; a tree
//! loses the branches behind those that shut, and regrows from what is left.

use std::collections::{BTreeSet, VecDeque};
use std::ops::RangeInclusive;
use std::sync::Arc;

use foldhash::HashMap;
use imbl::{OrdMap, ordmap, ordset};

use crate::journal::world::{DecisionId, Fact, Id, Judge, Name, Place, Transition, TransitionId, World};

#[derive(Default)]
pub struct Reach {
    trees: Vec<Tree>,
    gates: Gates,
}

impl Reach {
    /// Returns the goal's number. Goals are added before the first step.
    pub fn add_goal(&mut self, place: Option<Place>) -> usize {
        self.trees.push(Tree { place, roots: BTreeSet::new(), links: Vec::new() });
        self.trees.len() - 1
    }

    pub fn leads_to(&self, goal: usize, from: DecisionId) -> bool {
        self.trees[goal].link(from) != Link::Cut
    }

    /// `before` is the world of the previous call, or an empty one.
    pub fn advance(&mut self, before: &World, now: &World) {
        if !self.trees.is_empty() {
            let doubtful = self.gates.forget_changes(before, now);
            self.trees.iter_mut().for_each(|tree| tree.repair(before, now, &doubtful, &mut self.gates));
        }
    }
}

/// Remembers whether transitions can be taken, until something that the verdict rests on changes.
#[derive(Default)]
struct Gates {
    verdicts: HashMap<TransitionId, bool>,
    watchers: BTreeSet<(Fact, TransitionId)>,
    /// Whether a tag holds depends on positions and zones, so those being watched are simply looked at each time.
    tags: HashMap<Fact, bool>,
}

impl Gates {
    fn is_open(&mut self, world: &World, id: TransitionId) -> bool {
        if world.graph[id].requirements().next().is_none() {
            return !world.state.deactivated.contains(&id);
        }
        *self.verdicts.entry(id).or_insert_with(|| {
            let mut consulted = Vec::new();
            let verdict = Judge::listing(world, &mut consulted).can_take(id);
            for fact in consulted {
                self.watchers.insert((fact, id));
                if let Fact::Tag(..) = fact {
                    self.tags.insert(fact, Judge::new(world).holds(fact));
                }
            }
            verdict
        })
    }

    /// Returns the transitions that may have appeared, gone, moved, opened or shut.
    fn forget_changes(&mut self, before: &World, now: &World) -> Vec<TransitionId> {
        let mut doubtful = Vec::new();
        let essence = |way: &Transition| (way.source, way.destination, way.rules.as_ref().map(Arc::as_ptr));
        before.graph.transitions.compare(&now.graph.transitions, |id, old, new| {
            doubtful.extend((old.map(essence) != new.map(essence)).then_some(id));
        });
        doubtful.extend(before.state.deactivated.diff(&now.state.deactivated).map(member));

        let mut changed = changed_facts(before, now);
        let flipped = self.tags.extract_if(|&fact, held| Judge::new(now).holds(fact) != *held);
        changed.extend(flipped.map(|(fact, _)| fact..=fact));
        for facts in changed {
            let range = (*facts.start(), TransitionId::MIN)..=(*facts.end(), TransitionId::MAX);
            for watcher in self.watchers.range(range).copied().collect::<Vec<_>>() {
                self.watchers.remove(&watcher);
                doubtful.push(watcher.1);
            }
        }
        for id in &doubtful {
            self.verdicts.remove(id);
        }
        doubtful
    }
}

fn member<T: Copy>(difference: ordset::DiffItem<T>) -> T {
    let (ordset::DiffItem::Add(item) | ordset::DiffItem::Remove(item)) = difference;
    *item
}

fn changed_keys<'a, K: Ord + Copy, V: PartialEq>(
    old: &'a OrdMap<K, V>,
    new: &'a OrdMap<K, V>,
) -> impl Iterator<Item = K> {
    old.diff(new).map(|difference| match difference {
        ordmap::DiffItem::Add(key, _) | ordmap::DiffItem::Remove(key, _) => *key,
        ordmap::DiffItem::Update { new, .. } => *new.0,
    })
}

/// A count that moves from 3 to 5 changes only the facts "at least 4" and "at least 5".
fn changed_facts(before: &World, now: &World) -> Vec<RangeInclusive<Fact>> {
    let (old, new) = (&before.state, &now.state);
    let crossed =
        |fact: fn(Name, i64) -> Fact, name, from: i64, to: i64| fact(name, from.min(to) + 1)..=fact(name, from.max(to));
    let tokens = changed_keys(&old.tokens, &new.tokens)
        .map(|name| crossed(Fact::Tokens, name, old.token_count(name), new.token_count(name)));
    let skills = changed_keys(&old.skills, &new.skills)
        .map(|name| crossed(Fact::Skill, name, old.skill_level(name), new.skill_level(name)));
    let mechanisms = changed_keys(&old.mechanisms, &new.mechanisms)
        .flat_map(|id| [old, new].map(|state| Fact::Mechanism(id, state.mechanism(id))));
    let capabilities = old.capabilities.diff(&new.capabilities).map(member).map(Fact::Capability);
    let goals = changed_keys(&before.graph.equivalences, &now.graph.equivalences);
    tokens.chain(skills).chain(mechanisms.chain(capabilities).chain(goals).map(|fact| fact..=fact)).collect()
}

/// How a decision gets to the goal.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    Cut,
    IsGoal,
    By(TransitionId),
}

struct Tree {
    place: Option<Place>,
    /// The decisions that match the goal's name at present.
    roots: BTreeSet<DecisionId>,
    links: Vec<Link>,
}

impl Tree {
    fn link(&self, id: DecisionId) -> Link {
        self.links.get(id.index()).copied().unwrap_or(Link::Cut)
    }

    fn set_link(&mut self, id: DecisionId, link: Link) {
        self.links.resize(self.links.len().max(id.index() + 1), Link::Cut);
        self.links[id.index()] = link;
    }

    fn repair(&mut self, before: &World, now: &World, doubtful: &[TransitionId], gates: &mut Gates) {
        let roots: BTreeSet<_> = self.place.into_iter().flat_map(|place| now.graph.matching(place)).collect();
        let mut broken: Vec<DecisionId> = self.roots.difference(&roots).copied().collect();
        for &id in doubtful {
            if let Some(old) = before.graph.transitions.get(id).filter(|old| self.link(old.source) == Link::By(id)) {
                let same_ends = |new: &Transition| (new.source, new.destination) == (old.source, old.destination);
                if !(now.graph.transitions.get(id).is_some_and(same_ends) && gates.is_open(now, id)) {
                    broken.push(old.source);
                }
            }
        }
        let cut = self.cut(before, broken);

        let mut ways = doubtful.to_vec();
        ways.extend(cut.into_iter().filter_map(|id| now.graph.decisions.get(id)).flat_map(|it| it.exits.values()));
        for &root in &roots {
            if self.link(root) != Link::IsGoal {
                self.set_link(root, Link::IsGoal);
                ways.extend(&now.graph[root].entrances);
            }
        }
        self.roots = roots;
        self.grow(now, ways.into(), gates);
    }

    /// Cuts off decisions and all that went through them. The links describe the graph of `before`.
    fn cut(&mut self, before: &World, mut pending: Vec<DecisionId>) -> Vec<DecisionId> {
        let mut cut = Vec::new();
        while let Some(id) = pending.pop() {
            if self.link(id) != Link::Cut {
                self.set_link(id, Link::Cut);
                cut.push(id);
                let ways_in = before.graph[id].entrances.iter().map(|&way| (way, before.graph[way].source));
                pending.extend(ways_in.filter(|&(way, from)| self.link(from) == Link::By(way)).map(|(_, from)| from));
            }
        }
        cut
    }

    /// Breadth first, which keeps branches short. A way with a requirement is tried only when no free one is left,
    /// so that the tree rests on as little of the state as it can.
    fn grow(&mut self, now: &World, mut ways: VecDeque<TransitionId>, gates: &mut Gates) {
        let mut guarded = VecDeque::new();
        while let Some((id, is_last_resort)) =
            ways.pop_front().map(|id| (id, false)).or_else(|| guarded.pop_front().map(|id| (id, true)))
        {
            let leads_in =
                |way: &&Transition| self.link(way.source) == Link::Cut && self.link(way.destination) != Link::Cut;
            let Some(way) = now.graph.transitions.get(id).filter(leads_in) else { continue };
            if !is_last_resort && way.requirements().next().is_some() {
                guarded.push_back(id);
            } else if gates.is_open(now, id) {
                self.set_link(way.source, Link::By(id));
                ways.extend(&now.graph[way.source].entrances);
            }
        }
    }
}
