//! Finds the smallest parts of a condition that are to blame for its failing.

use super::condition::{Condition, Shape};
use super::judge::{Count, Counts, Occasions, bit};
use super::reads::Thing;

/// More parts than this are no easier to mend than the whole.
const MAX_CULPRITS: usize = 4;

/// How a part fails.
#[derive(Clone, Copy, PartialEq)]
pub enum Failure {
    Always,
    /// Whenever the other top clauses hold.
    WhenDecisive,
    /// Whenever the parts beside it are as wanted.
    WhenAlone,
    /// It is one of several that are never as wanted together.
    Together,
    Sometimes,
}

#[derive(Clone, Copy)]
pub struct Culprit {
    pub node: usize,
    pub occasions: Occasions,
    pub failure: Failure,
    /// The innermost scope around it.
    pub scope: Option<usize>,
    /// Not every month was looked at there.
    pub is_in_a_sample: bool,
    /// That bears on its being picked from among others.
    pub is_sampled: bool,
}

impl Culprit {
    pub fn is_of_all_months(self) -> bool {
        self.occasions == Occasions::All
    }
}

/// A condition, and how its parts came out.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub condition: &'a Condition,
    pub counts: &'a Counts,
}

impl<'a> Evidence<'a> {
    pub fn count(self, culprit: Culprit) -> &'a Count {
        self.counts.of(culprit.node, culprit.occasions)
    }

    fn whole(self) -> Culprit {
        let node = self.condition.root();
        Culprit {
            node,
            occasions: Occasions::All,
            failure: Failure::Always,
            scope: None,
            is_in_a_sample: false,
            is_sampled: false,
        }
    }

    /// The top clauses to blame for a condition that never held.
    pub fn clauses_to_blame(self) -> Vec<Culprit> {
        let decisive = |clause: Culprit| match clause.failure {
            Failure::WhenAlone => Culprit { occasions: Occasions::Decisive, failure: Failure::WhenDecisive, ..clause },
            _ => clause,
        };
        self.among_needed(self.whole()).into_iter().map(decisive).take(MAX_CULPRITS).collect()
    }

    /// The top clause that was most often the only one to fail, and how often.
    pub fn greatest_hindrance(self) -> Option<(Culprit, u64)> {
        let clauses = self.condition.clauses().iter().map(|&node| (self.counts.of(node, Occasions::All).alone, node));
        let (alone, node) = clauses.max().filter(|most| most.0 > 0)?;
        Some((Culprit { node, occasions: Occasions::Decisive, failure: Failure::WhenDecisive, ..self.whole() }, alone))
    }

    /// The tests, and the scopes that lead nowhere, through which a part fails.
    pub fn leaves(self, culprit: Culprit) -> Vec<Culprit> {
        // Within a clause, those for whom nothing else is in the way are the ones that matter.
        let is_decisive = !self.condition.nodes[culprit.node].parts.is_empty()
            && self.counts.of(culprit.node, Occasions::All).alone > 0;
        let (occasions, mut leaves) = (if is_decisive { Occasions::Decisive } else { culprit.occasions }, Vec::new());
        self.descend(Culprit { occasions, ..culprit }, &mut leaves);
        leaves.truncate(MAX_CULPRITS);
        leaves
    }

    fn is_never_met(self, node: usize) -> bool {
        self.counts.of(node, Occasions::All).met == 0
    }

    /// Whether a part fails by asking to be some other entity.
    fn is_for_another(self, part: Culprit) -> bool {
        let node = &self.condition.nodes[part.node];
        match node.shape {
            Shape::Test { .. } => {
                self.count(part).met == 0 && node.reads.iter().any(|it| matches!(it.thing, Thing::Identity(_)))
            }
            _ => node.needs_all() && node.parts.iter().any(|&node| self.is_for_another(Culprit { node, ..part })),
        }
    }

    fn descend(self, mut culprit: Culprit, leaves: &mut Vec<Culprit>) {
        if culprit.failure == Failure::Always && !self.is_never_met(culprit.node) {
            culprit.failure = Failure::WhenDecisive;
        }
        let node = &self.condition.nodes[culprit.node];
        let parts = || node.parts.iter().map(|&node| Culprit { node, ..culprit });
        let parts = match node.shape {
            Shape::Test { .. } => Vec::new(),
            Shape::Not => parts().collect(),
            _ if culprit.failure == Failure::Together => Vec::new(),
            Shape::Scope { .. } => {
                let is_in_a_sample = culprit.is_in_a_sample || self.count(culprit).skipped > 0;
                let body = Culprit { node: node.parts[0], scope: Some(culprit.node), is_in_a_sample, ..culprit };
                let Count { judged, met, .. } = *self.count(body);
                let failure = if met > 0 { Failure::Sometimes } else { culprit.failure };
                Vec::from_iter((met < judged).then_some(Culprit { failure, ..body }))
            }
            _ if node.needs_all() => self.among_needed(Culprit { is_sampled: culprit.is_in_a_sample, ..culprit }),
            _ if culprit.failure == Failure::Sometimes => Vec::new(),
            // An alternative that is meant for another nation is not one that anybody would mend.
            _ => parts().filter(|&part| !self.is_for_another(part)).collect(),
        };
        leaves.extend(parts.is_empty().then_some(culprit));
        parts.into_iter().for_each(|part| self.descend(part, leaves));
    }

    /// Of parts that are all needed, those to blame.
    fn among_needed(self, group: Culprit) -> Vec<Culprit> {
        let nodes = &self.condition.nodes;
        let parts = || nodes[group.node].parts.iter().map(|&node| Culprit { node, ..group });
        let failing = |failure: Failure| move |part: Culprit| Culprit { failure, ..part };
        let mut never: Vec<Culprit> = parts().filter(|&part| self.count(part).met == 0).collect();
        let preferences: [&dyn Fn(&Culprit) -> bool; 2] =
            [&|it| self.is_never_met(it.node), &|it| nodes[it.node].is_written];
        for is_preferred in preferences {
            if never.iter().any(is_preferred) {
                never.retain(is_preferred);
            }
        }
        if !never.is_empty() {
            return never;
        }
        if self.count(group).met > 0 {
            let rarest = parts().min_by_key(|&part| self.count(part).met);
            return rarest.map(failing(Failure::Sometimes)).into_iter().collect();
        }
        if let Some(part) = parts().max_by_key(|&part| self.count(part).alone).filter(|&it| self.count(it).alone > 0) {
            return vec![Culprit { failure: Failure::WhenAlone, ..part }];
        }
        // Parts that never all hold, though they do if any one is left out.
        let never_together = |parts: u64| self.count(group).together.iter().all(|failing| failing & parts != 0);
        let needed = (0..nodes[group.node].parts.len()).fold(u64::MAX, |kept, place| {
            Some(kept & !bit(place)).filter(|&fewer| never_together(fewer)).unwrap_or(kept)
        });
        let needed = parts()
            .enumerate()
            .filter(|&(place, part)| needed & bit(place) != 0 && self.count(part).met < self.count(part).judged);
        needed.map(|it| it.1).map(failing(Failure::Together)).collect()
    }
}
