//! Results that are kept until something that they read changes.
//!
//! A *search* asks whether any member of a set passes a test. While none does, a change concerns only the member that
//! it was read for, or that has joined the set. Such a member is a *suspect*, and only suspects are tested again.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{CellId, Dependencies, Edge, Evaluator, Frame, Read};
use crate::engine::program::{EntityAddr, Fold, MemoCode, Program, SET_GAINS, WHOLE_VALUE};
use crate::engine::state::{Changes, LogCursor, Store};
use crate::engine::util::{SparseIds, grown};
use crate::model::Symbol;

/// An effect's memo is tried once it has been asked for this often, and again after this long if it did not pay.
const FIRST_WAIT: i32 = 64;
const LATER_WAIT: i32 = 4096;
/// A hit earns 1, and a miss costs this much.
const MISS: i32 = 4;
const STARTING_CREDIT: i32 = 1024;
const MOST_CREDIT: i32 = 1 << 14;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Validity {
    #[default]
    Unknown,
    Valid,
    /// It read nothing that can change.
    Constant,
    /// It is valid unless one of its suspects passes.
    Suspect,
}

#[derive(Clone, Copy, Debug, Default)]
struct Memo {
    value: f64,
    /// The member that passed when a search last found one.
    witness: Symbol,
    /// How many more suspects are cheaper than a new search.
    allowance: u16,
    validity: Validity,
}

/// In the graph, the caller's computations have even numbers, and memos odd ones.
#[derive(Debug, Default)]
pub struct Memos {
    /// Those of the evaluations that are under way.
    pub(super) reads: Vec<Read>,
    dependencies: Dependencies,
    ids: SparseIds,
    /// By id, as are the suspects.
    all: Vec<Memo>,
    suspects: HashMap<u32, SmallVec<[Symbol; 4]>>,
    /// By memo code: how well it has paid in effects. Below 0, it is how many more times it goes unused.
    credits: Vec<i32>,
    /// How far the logs of columns, flags and gains have been applied.
    cursors: [LogCursor; 3],
    written: Vec<(CellId, u64)>,
    changed: Vec<Edge>,
}

impl Memos {
    pub fn new(program: &Program) -> Self {
        Self { credits: vec![-FIRST_WAIT; program.memos.len()], ..Self::default() }
    }

    pub fn reset(&mut self) {
        self.dependencies.clear();
        self.all.fill(Memo::default());
        self.suspects.clear();
        self.cursors = Default::default();
    }

    /// Has a computation of the caller's depend on what the last tracked evaluation read, and on nothing else.
    pub fn record(&mut self, computation: u32) {
        self.dependencies.retire(2 * computation);
        self.dependencies.add(2 * computation, &self.reads);
        self.reads.clear();
    }

    /// Applies the rest of a log of writes, which must be emptied before it is next looked at. Calls `invalidate` once
    /// for each of the caller's computations that may have a new result.
    #[inline(always)]
    pub fn finish_log(&mut self, program: &Program, store: &Store, changes: &Changes, mut invalidate: impl FnMut(u32)) {
        if !self.dependencies.is_empty() {
            self.apply_writes(program, store, changes, &mut invalidate);
        }
        self.cursors = Default::default();
    }

    #[inline(never)]
    fn apply_writes(&mut self, program: &Program, store: &Store, changes: &Changes, invalidate: &mut dyn FnMut(u32)) {
        let (layout, Self { dependencies, written, changed, cursors: [columns, flags, gains], .. }) =
            (&program.layout, &mut *self);
        for &(entity, column) in changes.columns.since(columns) {
            let (addr, cell) = (layout.addrs[entity.index()], CellId::column(layout.addrs[entity.index()], column));
            written.extend(dependencies.may_be_read(cell).then(|| (cell, store.get(addr, column).to_bits())));
        }
        for &(entity, flag) in changes.flags.since(flags) {
            let cell = CellId::flag(layout, entity, flag);
            written.extend(
                dependencies.may_be_read(cell).then(|| (cell, f64::from(store.flags.get(entity, flag)).to_bits())),
            );
        }
        // A cell that was written many times would have its list walked as often.
        written.sort_unstable();
        written.dedup();
        for (cell, bits) in written.drain(..) {
            dependencies.take_changed(&program.ranges, cell, f64::from_bits(bits), changed);
        }
        for &(entity, column, member) in changes.gains.since(gains) {
            dependencies.find_gains(CellId::column(layout.addrs[entity.index()], column), member, changed);
        }
        while let Some(edge @ Edge { computation, .. }) = self.changed.pop() {
            if !self.dependencies.is_current(&edge) {
                continue;
            } else if computation % 2 == 1 {
                self.doubt(program, computation / 2, edge.read.member);
            } else {
                self.dependencies.retire(computation);
                invalidate(computation / 2);
            }
        }
    }

    /// Something that a memo read for a member has changed.
    fn doubt(&mut self, program: &Program, id: u32, member: Symbol) {
        let memo = &mut self.all[id as usize];
        match memo.validity {
            Validity::Valid => self.dependencies.take_changed(
                &program.ranges,
                CellId::memo(&program.layout, id),
                0.0,
                &mut self.changed,
            ),
            Validity::Suspect => {}
            Validity::Unknown | Validity::Constant => return,
        }
        if member != Symbol::NOBODY && memo.allowance > 0 {
            (memo.validity, memo.allowance) = (Validity::Suspect, memo.allowance - 1);
            return self.suspects.entry(id).or_default().push(member);
        }
        if std::mem::take(&mut memo.validity) == Validity::Suspect {
            self.suspects.remove(&id);
        }
        self.dependencies.retire(2 * id + 1);
    }
}

impl<const TRACKED: bool> Evaluator<'_, TRACKED> {
    /// The result of one of the program's memos. It is `None` where keeping one is not possible, or does not pay.
    #[inline(never)]
    pub(super) fn memo(&mut self, index: u32, frame: &Frame) -> Option<f64> {
        let (code, memos) = (&self.program.memos[index as usize], &mut self.scratch.memos);
        let entity = match (code.by_scope, code.by_this) {
            (true, true) if frame.scope != frame.this => return None,
            (true, _) => frame.scope.entity,
            (_, true) => frame.this.entity,
            _ => Symbol::NOBODY,
        };
        if !TRACKED {
            let (changes, credit) = (self.changes?, &mut memos.credits[index as usize]);
            if *credit < 0 {
                *credit = if *credit == -1 { STARTING_CREDIT } else { *credit + 1 };
                return None;
            } else if !changes.ends_at(&memos.cursors) {
                memos.apply_writes(self.program, self.store, changes, &mut |_| {});
            }
        }
        let id = memos.ids.id(index, entity.0);
        let before = grown(&mut memos.all, id).validity;
        if matches!(before, Validity::Unknown | Validity::Suspect) {
            self.tracked().refresh(code, id, frame);
        }
        let memos = &mut self.scratch.memos;
        let Memo { value, validity, .. } = memos.all[id as usize];
        if !TRACKED {
            let credit = &mut memos.credits[index as usize];
            *credit = MOST_CREDIT.min(*credit + if before == Validity::Unknown { -MISS } else { 1 });
            *credit = if *credit < 0 { -LATER_WAIT } else { *credit };
        } else if validity == Validity::Valid {
            let cell = CellId::memo(&self.program.layout, id);
            memos.reads.push(Read { cell, member: Symbol::NOBODY, range: WHOLE_VALUE, answer: true });
        }
        Some(value)
    }
}

impl Evaluator<'_, true> {
    /// Makes a memo valid. The reads that this takes become its edges.
    #[inline(never)]
    fn refresh(&mut self, code: &MemoCode, id: u32, frame: &Frame) {
        let (first, mut memo) = (self.scratch.memos.reads.len(), self.scratch.memos.all[id as usize]);
        let is_cleared = match code.search {
            Some(search) if memo.validity == Validity::Suspect => self.clear_suspects(search, id, &mut memo, frame),
            _ => false,
        };
        if !is_cleared {
            self.scratch.memos.reads.truncate(first);
            self.scratch.memos.dependencies.retire(2 * id + 1);
            match code.search {
                Some(search) => self.search(search, &mut memo, frame),
                None => memo.value = self.value(code.body, frame),
            }
        }
        let Memos { reads, dependencies, all, .. } = &mut self.scratch.memos;
        memo.validity = if is_cleared || reads.len() > first { Validity::Valid } else { Validity::Constant };
        all[id as usize] = memo;
        dependencies.add(2 * id + 1, &reads[first..]);
        reads.truncate(first);
    }

    /// Returns whether none of them passes. One that does becomes the witness.
    fn clear_suspects(&mut self, (test, selection): (Fold, u32), id: u32, memo: &mut Memo, frame: &Frame) -> bool {
        let (selection, first) = (&self.program.selections[selection as usize], self.scratch.memos.reads.len());
        let domain = self.enter(selection, SET_GAINS, frame);
        self.scratch.memos.reads.truncate(first);
        let suspects = self.scratch.memos.suspects.remove(&id).unwrap_or_default();
        let found = suspects.into_iter().find(|&member| domain.holds(member) && self.passes(test, member, frame));
        found.inspect(|&member| memo.witness = member).is_none()
    }

    fn search(&mut self, (test, selection): (Fold, u32), memo: &mut Memo, frame: &Frame) {
        let (selection, first) = (&self.program.selections[selection as usize], self.scratch.memos.reads.len());
        let domain = self.enter(selection, SET_GAINS, frame);
        let shared = self.scratch.memos.reads.len();
        let (mut own, witness) = (shared, memo.witness);
        let mut found = Some(witness).filter(|&member| domain.holds(member) && self.passes(test, member, frame));
        if found.is_none() {
            found = self.narrow(selection, domain, SET_GAINS, frame).iter().copied().find(|&member| {
                own = self.scratch.memos.reads.len();
                self.passes(test, member, frame)
            });
        }
        (memo.value, memo.witness) = (found.is_some().into(), found.unwrap_or_default());
        memo.allowance = if found.is_some() { 0 } else { domain.count().clamp(4, u16::MAX.into()) as u16 };
        if found.is_some() {
            // The result now rests on this one member, and on its staying in the set.
            let reads = &mut self.scratch.memos.reads;
            reads.drain(shared..own);
            reads[first..shared].iter_mut().filter(|it| it.range == SET_GAINS).for_each(|it| it.range = WHOLE_VALUE);
        }
    }

    /// Tests one member, and marks the reads as its own.
    #[inline(always)]
    fn passes(&mut self, test: Fold, member: Symbol, frame: &Frame) -> bool {
        let (scope, first): (EntityAddr, _) =
            (self.program.layout.addrs[member.index()], self.scratch.memos.reads.len());
        self.scratch.visits += 1;
        let passes = self.holds(test.body, &Frame { scope, ..*frame });
        self.scratch.memos.reads[first..].iter_mut().for_each(|read| read.member = member);
        passes
    }
}
