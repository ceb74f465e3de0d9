//! Counts how many compare so with the one who asks, from keys that are sorted once for all.

use super::eval::{Evaluator, Frame};
use super::op::Code;
use crate::model::{Binary, KindId};

/// Sorting pays only if this many more ask before anything is written.
const ASKINGS_BEFORE_SORTING: u32 = 8;

/// The code of a [`Criterion`](super::aggregates::Criterion).
#[derive(Clone, Copy, Debug)]
pub struct Sides {
    pub key: Code,
    pub limit: Code,
}

/// The code of a [`Ranking`](super::aggregates::Ranking).
#[derive(Clone, Copy, Debug)]
pub struct RankingCode {
    pub kind: KindId,
    pub filter: Option<Code>,
    pub group: Option<Sides>,
    pub order: Sides,
    pub comparison: Binary,
    /// The count, worked out the long way.
    pub direct: Code,
}

/// The keys of a ranking, for one version of the state.
#[derive(Clone, Debug, Default)]
pub struct Standings {
    version: u64,
    askings: u32,
    /// Each entity's group and key, in order, if enough have asked. A key that is not a number is last in its group.
    keys: Vec<(f64, f64)>,
}

impl<const TRACED: bool> Evaluator<'_, TRACED> {
    #[inline(never)]
    pub(super) fn rank(&mut self, slot: u32, frame: &Frame) -> f64 {
        let (code, mut this) = (&self.program.rankings[slot as usize], self.going_abroad());
        let standings = &mut this.scratch.standings[slot as usize];
        if std::mem::replace(&mut standings.version, this.store.version) != this.store.version {
            standings.askings = 0;
        }
        standings.askings = standings.askings.saturating_add(1);
        match standings.askings {
            ..ASKINGS_BEFORE_SORTING => return this.value(code.direct, frame),
            ASKINGS_BEFORE_SORTING => this.sort(slot, code, frame),
            _ => {}
        }
        let (group, limit) = (code.group.map(|it| this.value(it.limit, frame)), this.value(code.order.limit, frame));
        let mut peers = this.scratch.standings[slot as usize].keys.as_slice();
        if let Some(group) = group {
            peers = &peers[peers.partition_point(|it| it.0 < group)..peers.partition_point(|it| it.0 <= group)];
        }
        let below = || peers.partition_point(|it| it.1 < limit);
        let up_to = || peers.partition_point(|it| it.1 <= limit);
        let comparable = match peers.last() {
            _ if limit.is_nan() => 0,
            Some(last) if last.1.is_nan() => peers.partition_point(|it| !it.1.is_nan()),
            _ => peers.len(),
        };
        let count = match code.comparison {
            Binary::Less => below(),
            Binary::LessOrEqual => up_to(),
            Binary::Equal => up_to() - below(),
            Binary::GreaterOrEqual => comparable - below(),
            Binary::Greater => comparable - up_to(),
            _ => peers.len() - (up_to() - below()),
        };
        count as f64
    }

    fn sort(&mut self, slot: u32, code: &RankingCode, frame: &Frame) {
        let mut keys = std::mem::take(&mut self.scratch.standings[slot as usize].keys);
        keys.clear();
        for scope in self.program.existing(code.kind, self.store) {
            let frame = Frame { scope, ..*frame };
            // Adding zero turns -0 into 0, so that the two are one group.
            let group = code.group.map_or(0.0, |it| self.value(it.key, &frame) + 0.0);
            if !group.is_nan() && code.filter.is_none_or(|filter| self.holds(filter, &frame)) {
                let key = self.value(code.order.key, &frame);
                keys.push((group, if key.is_nan() { key.abs() } else { key }));
            }
        }
        keys.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        self.scratch.standings[slot as usize].keys = keys;
    }
}
