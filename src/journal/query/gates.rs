//! Which transitions can be taken, and which of those verdicts a step puts in doubt.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use foldhash::HashMap;
use imbl::{OrdMap, ordmap, ordset};

use crate::journal::world::{Fact, Id, Name, RequirementChecker, Transition, TransitionId, World};

/// Remembers whether transitions can be taken, until something that the verdict rests on changes.
#[derive(Default)]
pub struct GateCache {
    verdicts: HashMap<TransitionId, bool>,
    watchers: BTreeSet<(Fact, TransitionId)>,
    /// Whether a tag holds depends on positions and zones, so those being watched are simply looked at each time.
    tags: HashMap<Fact, bool>,
}

impl GateCache {
    pub fn is_open(&mut self, world: &World, id: TransitionId) -> bool {
        if world.graph[id].requirements().next().is_none() {
            return !world.state.deactivated.contains(&id);
        }
        *self.verdicts.entry(id).or_insert_with(|| {
            let mut consulted = Vec::new();
            let verdict = RequirementChecker::listing(world, &mut consulted).can_take(id);
            for fact in consulted {
                self.watchers.insert((fact, id));
                if let Fact::Tag(..) = fact {
                    self.tags.insert(fact, RequirementChecker::new(world).holds(fact));
                }
            }
            verdict
        })
    }

    /// Returns the transitions that may have appeared, gone, moved, opened or shut.
    pub fn forget_changes(&mut self, before: &World, now: &World) -> Vec<TransitionId> {
        let mut doubtful = changed_ways(before, now);
        let mut changed = changed_facts(before, now);
        let flipped = self.tags.extract_if(|&fact, held| RequirementChecker::new(now).holds(fact) != *held);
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

/// The transitions that have appeared, gone, moved, been given other rules or been switched on or off.
pub fn changed_ways(before: &World, now: &World) -> Vec<TransitionId> {
    let mut changed: Vec<_> = before.state.deactivated.diff(&now.state.deactivated).map(member).collect();
    let essence = |way: &Transition| (way.source, way.destination, way.rules.as_ref().map(Arc::as_ptr));
    before.graph.transitions.compare(&now.graph.transitions, |id, old, new| {
        changed.extend((old.map(essence) != new.map(essence)).then_some(id));
    });
    changed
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
