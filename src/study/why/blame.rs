//! Finds the smallest parts of a condition that are to blame for its failing.

use super::condition::{Condition, PartKind};
use super::judge::{Occasions, PartCount, PartCounts, bit};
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
pub struct FailingPart {
    pub node: usize,
    pub occasions: Occasions,
    pub failure: Failure,
    /// The innermost scope around it.
    pub scope: Option<usize>,
    /// The outermost call that it is reached through.
    pub call: Option<usize>,
    /// Not every month was looked at there.
    pub is_in_a_sample: bool,
    /// That bears on its being picked from among others.
    pub is_sampled: bool,
}

impl FailingPart {
    pub fn is_of_all_months(self) -> bool {
        self.occasions == Occasions::All
    }
}

/// A condition, and how its parts came out.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub condition: &'a Condition,
    pub counts: &'a PartCounts,
}

impl<'a> Evidence<'a> {
    pub fn count(self, failing_part: FailingPart) -> &'a PartCount {
        self.counts.of(failing_part.node, failing_part.occasions)
    }

    fn whole(self) -> FailingPart {
        let node = self.condition.root();
        FailingPart {
            node,
            occasions: Occasions::All,
            failure: Failure::Always,
            scope: None,
            call: None,
            is_in_a_sample: false,
            is_sampled: false,
        }
    }

    /// The top clauses to blame for a condition that never held.
    pub fn clauses_to_blame(self) -> Vec<FailingPart> {
        let decisive = |clause: FailingPart| match clause.failure {
            Failure::WhenAlone => {
                FailingPart { occasions: Occasions::Decisive, failure: Failure::WhenDecisive, ..clause }
            }
            _ => clause,
        };
        self.among_needed(self.whole()).into_iter().map(decisive).take(MAX_CULPRITS).collect()
    }

    /// The top clause that was most often the only one to fail, and how often.
    pub fn most_frequent_blocker(self) -> Option<(FailingPart, u64)> {
        let clauses = self.condition.clauses().iter().map(|&node| (self.counts.of(node, Occasions::All).alone, node));
        let (alone, node) = clauses.max().filter(|most| most.0 > 0)?;
        Some((
            FailingPart { node, occasions: Occasions::Decisive, failure: Failure::WhenDecisive, ..self.whole() },
            alone,
        ))
    }

    /// The tests, and the scopes that lead nowhere, through which a part fails.
    pub fn leaves(self, failing_part: FailingPart) -> Vec<FailingPart> {
        // Within a clause, those for whom nothing else is in the way are the ones that matter.
        let is_decisive = !self.condition.nodes[failing_part.node].parts.is_empty()
            && self.counts.of(failing_part.node, Occasions::All).alone > 0;
        let (occasions, mut leaves) =
            (if is_decisive { Occasions::Decisive } else { failing_part.occasions }, Vec::new());
        self.descend(FailingPart { occasions, ..failing_part }, &mut leaves);
        leaves.truncate(MAX_CULPRITS);
        leaves
    }

    fn is_never_met(self, node: usize) -> bool {
        self.counts.of(node, Occasions::All).met == 0
    }

    /// Whether a part fails by asking to be some other entity.
    fn is_for_another(self, part: FailingPart) -> bool {
        let node = &self.condition.nodes[part.node];
        match node.shape {
            PartKind::Test { .. } => {
                self.count(part).met == 0 && node.reads.iter().any(|it| matches!(it.thing, Thing::Identity(_)))
            }
            _ => node.needs_all() && node.parts.iter().any(|&node| self.is_for_another(FailingPart { node, ..part })),
        }
    }

    fn descend(self, mut failing_part: FailingPart, leaves: &mut Vec<FailingPart>) {
        if failing_part.failure == Failure::Always && !self.is_never_met(failing_part.node) {
            failing_part.failure = Failure::WhenDecisive;
        }
        let node = &self.condition.nodes[failing_part.node];
        let parts = || node.parts.iter().map(|&node| FailingPart { node, ..failing_part });
        let parts = match node.shape {
            PartKind::Test { .. } => Vec::new(),
            PartKind::Not => parts().collect(),
            _ if failing_part.failure == Failure::Together => Vec::new(),
            PartKind::Call => {
                parts().map(|part| FailingPart { call: part.call.or(Some(failing_part.node)), ..part }).collect()
            }
            PartKind::Scope { .. } => {
                let is_in_a_sample = failing_part.is_in_a_sample || self.count(failing_part).skipped > 0;
                let body =
                    FailingPart { node: node.parts[0], scope: Some(failing_part.node), is_in_a_sample, ..failing_part };
                let PartCount { judged, met, .. } = *self.count(body);
                let failure = if met > 0 { Failure::Sometimes } else { failing_part.failure };
                Vec::from_iter((met < judged).then_some(FailingPart { failure, ..body }))
            }
            _ if node.needs_all() => {
                self.among_needed(FailingPart { is_sampled: failing_part.is_in_a_sample, ..failing_part })
            }
            _ if failing_part.failure == Failure::Sometimes => Vec::new(),
            // An alternative that is meant for another nation is not one that anybody would mend.
            _ => parts().filter(|&part| !self.is_for_another(part)).collect(),
        };
        leaves.extend(parts.is_empty().then_some(failing_part));
        parts.into_iter().for_each(|part| self.descend(part, leaves));
    }

    /// Of parts that are all needed, those to blame.
    fn among_needed(self, group: FailingPart) -> Vec<FailingPart> {
        let nodes = &self.condition.nodes;
        let parts = || nodes[group.node].parts.iter().map(|&node| FailingPart { node, ..group });
        let failing = |failure: Failure| move |part: FailingPart| FailingPart { failure, ..part };
        let mut never: Vec<FailingPart> = parts().filter(|&part| self.count(part).met == 0).collect();
        let preferences: [&dyn Fn(&FailingPart) -> bool; 2] =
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
            return vec![FailingPart { failure: Failure::WhenAlone, ..part }];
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
