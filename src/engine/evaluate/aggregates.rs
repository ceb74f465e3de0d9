//! Evaluates aggregates over all the entities of a kind.

use super::{Evaluator, Frame, KernelInput, KernelOutput, TILE, TileExtent};
use crate::engine::program::{EntityAddr, Fold, RankingCode};
use crate::engine::util::LANES;
use crate::model::{Binary, KindId};

impl<const TRACKED: bool> Evaluator<'_, TRACKED> {
    /// Runs a scan over `addrs`, which are of one kind and start at the start of a block. Calls `take` with the
    /// entities of each tile and their results.
    #[inline(always)]
    pub fn scan(
        &mut self,
        scan: u32,
        addrs: &[EntityAddr],
        stride: usize,
        frame: &Frame,
        mut take: impl FnMut(&[EntityAddr], KernelOutput),
    ) {
        let (scan, store, base) = (&self.program.scans[scan as usize], self.store, self.scratch.stack.len());
        self.scratch.visits += addrs.len() as u64;
        for &code in &scan.uniforms {
            let value = self.value(code, frame);
            self.scratch.stack.push(value);
        }
        for addrs in addrs.chunks(TILE * LANES) {
            let (rows, uniforms) = (&store.rows[addrs[0].row()..], &self.scratch.stack[base..]);
            let input = KernelInput { rows, uniforms, flags: &store.flags, rng: &[] };
            take(addrs, self.scratch.registers.fill(&scan.kernel, &TileExtent::of(addrs, stride, 0), &[input]));
        }
        self.scratch.stack.truncate(base);
    }

    /// How many entities pass a condition, which itself tests that they exist.
    #[inline(never)]
    pub(super) fn count(&mut self, kind: KindId, scan: u32, frame: &Frame) -> f64 {
        let (layout, mut count) = (&self.program.layout, 0);
        let (addrs, stride) = (layout.members(kind), layout.kind(kind).columns.len());
        self.reading_others().scan(scan, addrs, stride, frame, |addrs, KernelOutput { truths, .. }| {
            count += truths.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word).count_ones()).sum::<u32>();
            // The lanes past the last entity are padding.
            count -= truths.get(addrs.len() / LANES).map_or(0, |last| (last >> (addrs.len() % LANES)).count_ones());
        });
        count.into()
    }

    /// Adds up in the order of ids, as rounding depends on it.
    #[inline(never)]
    pub(super) fn total(&mut self, kind: KindId, scan: u32, frame: &Frame) -> f64 {
        let (layout, store, mut total) = (&self.program.layout, self.others, 0.0);
        let exists = |addr: EntityAddr| layout.kind(kind).exists.is_none_or(|exists| store.get(addr, exists) != 0.0);
        self.reading_others().scan(
            scan,
            layout.members(kind),
            layout.kind(kind).columns.len(),
            frame,
            |addrs, KernelOutput { values, .. }| {
                let values = addrs.iter().zip(values.iter().flat_map(|block| block.0));
                total = values.filter(|it| exists(*it.0)).fold(total, |total, (_, value)| total + value);
            },
        );
        total
    }

    #[inline(never)]
    pub(super) fn aggregate(&mut self, fold: Fold, kind: KindId, frame: &Frame) -> f64 {
        self.fold(fold, self.program.existing(kind, self.others), frame)
    }
}

/// Sorting pays only after this many queries with no write in between.
const QUERIES_BEFORE_SORTING: u32 = 8;

/// The keys of a ranking, for one version of the state.
#[derive(Clone, Debug, Default)]
pub struct SortedKeys {
    version: u64,
    queries: u32,
    /// Each entity's group and key, in order, once there have been enough queries. NaN keys come last in their group.
    keys: Vec<(f64, f64)>,
}

impl<const TRACKED: bool> Evaluator<'_, TRACKED> {
    #[inline(never)]
    pub(super) fn rank(&mut self, slot: u32, frame: &Frame) -> f64 {
        let (code, mut this) = (&self.program.rankings[slot as usize], self.reading_others());
        let sorted_keys = &mut this.scratch.sorted_keys[slot as usize];
        if std::mem::replace(&mut sorted_keys.version, this.store.version) != this.store.version {
            sorted_keys.queries = 0;
        }
        sorted_keys.queries = sorted_keys.queries.saturating_add(1);
        match sorted_keys.queries {
            ..QUERIES_BEFORE_SORTING => return this.value(code.direct, frame),
            QUERIES_BEFORE_SORTING => this.sort(slot, code, frame),
            _ => {}
        }
        let (group, limit) = (code.group.map(|it| this.value(it.limit, frame)), this.value(code.order.limit, frame));
        let mut peers = this.scratch.sorted_keys[slot as usize].keys.as_slice();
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
        let mut keys = std::mem::take(&mut self.scratch.sorted_keys[slot as usize].keys);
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
        self.scratch.sorted_keys[slot as usize].keys = keys;
    }
}
