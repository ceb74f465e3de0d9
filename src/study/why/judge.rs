//! Evaluates every part of a condition as a campaign is played, and counts how each comes out.

use foldhash::HashSet;

use super::condition::{Condition, PartKind, ScopeMembers};
use super::reads::Want;
use crate::model::Symbol;
use crate::sim::{Frame, View};

/// The truths of one part are kept in one word, for this many entities.
pub const BATCH: usize = 64;

/// The least and greatest of some values.
#[derive(Clone, Copy)]
pub struct SeenRange([f64; 2]);

impl Default for SeenRange {
    fn default() -> Self {
        Self([f64::INFINITY, f64::NEG_INFINITY])
    }
}

impl SeenRange {
    #[inline(always)]
    pub fn of(value: f64) -> Self {
        Self([value + 0.0; 2])
    }

    #[inline(always)]
    pub fn add(&mut self, value: f64) {
        self.merge(Self::of(value));
    }

    #[inline(always)]
    pub fn merge(&mut self, Self([least, greatest]): Self) {
        self.0 = [self.0[0].min(least), self.0[1].max(greatest)];
    }

    pub fn ends(self) -> Option<[f64; 2]> {
        Some(self.0).filter(|ends| ends[0] <= ends[1])
    }

    /// Where the values are ids: the entity, if it was always the same.
    pub fn sole(self) -> Option<Symbol> {
        (self.0[0] == self.0[1]).then(|| Symbol::from_value(self.0[0]))
    }
}

/// Which of the times that a part was judged are counted.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasions {
    All,
    /// Those in which its top clause was the only one to fail.
    Decisive,
}

/// How one part came out.
#[derive(Clone, Default)]
pub struct PartCount {
    pub judged: u64,
    /// It was as wanted.
    pub met: u64,
    /// It was not, and all the parts beside it were.
    pub alone: u64,
    /// For a scope: the times that it was not entered, to save time.
    pub skipped: u64,
    pub compared: SeenRange,
    /// When it was not as wanted: the entities that it was judged for, and its operands.
    pub entities: SeenRange,
    pub operands: Vec<SeenRange>,
    /// The sets of its parts that failed together, as [`bit`]s. They are complete only if two or more always did.
    pub together: HashSet<u64>,
    has_had_fewer: bool,
}

/// A part's place in a set of parts. Those that do not fit share the last.
pub fn bit(place: usize) -> u64 {
    1 << place.min(63)
}

/// By node.
#[derive(Clone)]
pub struct PartCounts(Vec<[PartCount; 2]>);

impl PartCounts {
    pub fn new(condition: &Condition) -> Self {
        let blank =
            |operands: usize| PartCount { operands: vec![SeenRange::default(); operands], ..PartCount::default() };
        Self(condition.nodes.iter().map(|node| [(); 2].map(|()| blank(node.operands.len()))).collect())
    }

    pub fn of(&self, node: usize, occasions: Occasions) -> &PartCount {
        &self.0[node][occasions as usize]
    }

    pub fn whole(&self) -> &PartCount {
        self.of(self.0.len() - 1, Occasions::All)
    }

    pub fn merge(&mut self, other: &Self) {
        for (own, other) in self.0.iter_mut().flatten().zip(other.0.iter().flatten()) {
            own.judged += other.judged;
            own.met += other.met;
            own.alone += other.alone;
            own.skipped += other.skipped;
            own.compared.merge(other.compared);
            own.entities.merge(other.entities);
            own.operands.iter_mut().zip(&other.operands).for_each(|(own, other)| own.merge(*other));
            own.together.extend(&other.together);
        }
    }
}

#[inline(always)]
fn places(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        place
    })
}

#[inline(always)]
fn everyone(frames: &[Frame]) -> u64 {
    u64::MAX >> (BATCH - frames.len())
}

pub struct ConditionCounter<'c> {
    condition: &'c Condition,
    pub counts: PartCounts,
    /// By node, for the frames in hand: a bit for each in which it is as wanted, and the values of its probe.
    met: Vec<u64>,
    values: Vec<[f64; BATCH]>,
    /// By node: how many more entities a scope may visit, if that is limited. Scopes within it draw on the same.
    allowances: Option<Vec<i64>>,
    visits: i64,
    depth: u32,
}

impl<'c> ConditionCounter<'c> {
    pub fn new(condition: &'c Condition) -> Self {
        let (counts, nodes) = (PartCounts::new(condition), condition.nodes.len());
        Self {
            condition,
            counts,
            met: vec![0; nodes],
            values: vec![[0.0; BATCH]; nodes],
            allowances: None,
            visits: 0,
            depth: 0,
        }
    }

    /// Limits each scope to this many more visits, less any that it has overdrawn.
    pub fn allow(&mut self, visits: i64) {
        let allowances = self.allowances.get_or_insert_with(|| vec![0; self.met.len()]);
        allowances.iter_mut().for_each(|left| *left = visits + (*left).min(0));
    }

    /// No campaign may depend on those that its thread played before.
    pub fn end_campaign(&mut self) {
        self.allowances.iter_mut().for_each(|allowances| allowances.fill(0));
    }

    /// Counts from 1 to [`BATCH`] frames, and returns a bit for each in which the condition holds.
    pub fn judge(&mut self, view: &mut View, frames: &[Frame]) -> u64 {
        let root = self.condition.root();
        let met = self.evaluate(root, view, frames);
        self.record(root, view, frames, 0);
        met
    }

    fn evaluate(&mut self, index: usize, view: &mut View, frames: &[Frame]) -> u64 {
        let node = &self.condition.nodes[index];
        let (probe, want) = match node.shape {
            PartKind::Test { probe, want, .. } => (probe, want),
            PartKind::Scope { probe, .. } => (probe, Want::truth(node.wanted)),
            _ => {
                let parts = node.parts.iter().map(|&part| self.evaluate(part, view, frames));
                let met = match node.needs_all() {
                    true => parts.fold(everyone(frames), |all, part| all & part),
                    false => parts.fold(0, |any, part| any | part),
                };
                self.met[index] = met;
                return met;
            }
        };
        let values = &mut self.values[index][..frames.len()];
        view.probe(probe, frames, values);
        self.met[index] = values.iter().rfold(0, |bits, &value| bits << 1 | u64::from(want.accepts(value)));
        self.met[index]
    }

    /// `decisive` has a bit for each frame in which the node's top clause alone fails.
    fn record(&mut self, index: usize, view: &mut View, frames: &[Frame], decisive: u64) {
        let (node, met, masks) = (&self.condition.nodes[index], self.met[index], [everyone(frames), decisive]);
        for (count, mask) in self.counts.0[index].iter_mut().zip(masks).filter(|it| it.1 != 0) {
            count.judged += u64::from(mask.count_ones());
            count.met += u64::from((mask & met).count_ones());
            if let PartKind::Test { compared: Some(_), .. } = node.shape {
                places(mask).for_each(|place| count.compared.add(self.values[index][place]));
            }
            let failed = if node.reads.is_empty() && !node.parts.is_empty() { 0 } else { mask & !met };
            let entities = places(failed).map(|place| frames[place].scope.entity);
            let ends = entities.fold([u32::MAX, 0], |[least, greatest], it| [least.min(it.0), greatest.max(it.0)]);
            if failed != 0 {
                count.entities.merge(SeenRange(ends.map(f64::from)));
            }
        }
        for (number, operand) in node.operands.iter().enumerate().filter(|_| met != masks[0]) {
            let values = &mut self.values[index][..frames.len()];
            view.probe(operand.probe, frames, values);
            for (count, mask) in self.counts.0[index].iter_mut().zip(masks) {
                places(mask & !met).for_each(|place| count.operands[number].add(values[place]));
            }
        }
        match node.shape {
            PartKind::Test { .. } => {}
            PartKind::Scope { members, filter, .. } => {
                for (mask, is_decisive) in [(decisive, true), (masks[0] & !decisive, false)] {
                    let visits =
                        self.visits_from(index, members, view, places(mask).map(|at| &frames[at]), is_decisive);
                    self.enter(index, filter, view, visits, is_decisive);
                }
            }
            _ => self.record_parts(index, view, frames, masks),
        }
    }

    fn record_parts(&mut self, index: usize, view: &mut View, frames: &[Frame], masks: [u64; 2]) {
        let (parts, is_root) = (&self.condition.nodes[index].parts, index == self.condition.root());
        let failures = parts.iter().map(|&part| !self.met[part]);
        let (_, twice) = failures.fold((0, 0), |(once, twice), failed| (once | failed, twice | once & failed));
        for (count, mask) in self.counts.0[index].iter_mut().zip(masks) {
            count.has_had_fewer |= mask & !twice != 0 || !self.condition.nodes[index].needs_all();
            let mut left = if count.has_had_fewer { 0 } else { mask };
            while let Some(place) = places(left).next() {
                let (mut failing, mut alike) = (0, u64::MAX);
                for (number, &part) in parts.iter().enumerate() {
                    let fails = !self.met[part] >> place & 1;
                    (failing, alike) =
                        (failing | (fails * bit(number)), alike & (self.met[part] ^ fails.wrapping_neg()));
                }
                count.together.insert(failing);
                left &= !alike;
            }
        }
        for &part in parts {
            let alone = masks[0] & !self.met[part] & !twice;
            for (count, mask) in self.counts.0[part].iter_mut().zip(masks) {
                count.alone += u64::from((alone & mask).count_ones());
            }
            self.record(part, view, frames, if is_root { alone } else { masks[1] });
        }
    }

    /// The frames within a scope, for as many of those outside it as its allowance covers.
    fn visits_from<'f>(
        &mut self,
        index: usize,
        members: ScopeMembers,
        view: &mut View,
        frames: impl Iterator<Item = &'f Frame>,
        is_decisive: bool,
    ) -> Vec<Frame> {
        let allowance = self.allowances.as_ref().filter(|_| self.depth == 0).map_or(i64::MAX, |left| left[index]);
        let mut visits = Vec::new();
        for frame in frames {
            match members {
                _ if visits.len() as i64 >= allowance => {
                    let [all, decisive] = &mut self.counts.0[index];
                    all.skipped += 1;
                    decisive.skipped += u64::from(is_decisive);
                }
                ScopeMembers::One(id, kind) => visits.extend(view.enter(id, kind, frame)),
                ScopeMembers::Set(set) => view.visit_members(set, frame, &mut visits),
                ScopeMembers::Existing(kind) => view.visit_existing(kind, frame, &mut visits),
            }
        }
        visits
    }

    fn enter(
        &mut self,
        index: usize,
        filter: Option<usize>,
        view: &mut View,
        mut visits: Vec<Frame>,
        is_decisive: bool,
    ) {
        let (body, before) = (self.condition.nodes[index].parts[0], self.visits);
        self.visits += visits.len() as i64;
        if let Some(filter) = filter {
            let mut passes = vec![0.0; visits.len()];
            view.probe(filter, &visits, &mut passes);
            let mut passes = passes.into_iter();
            visits.retain(|_| passes.next() != Some(0.0));
        }
        self.depth += 1;
        for frames in visits.chunks(BATCH) {
            self.evaluate(body, view, frames);
            self.record(body, view, frames, if is_decisive { everyone(frames) } else { 0 });
        }
        self.depth -= 1;
        if let Some(allowances) = &mut self.allowances {
            allowances[index] -= self.visits - before;
        }
    }
}
