//! What an evaluation read, so that it need not be repeated until one of those things changes.

use foldhash::HashMap;

use crate::engine::program::{Column, EntityAddr, Flag, Layout};
use crate::engine::util::{LANES, SparseIds, grown};
use crate::model::Symbol;

/// One column or flag of one entity, or a memoized result. If the state is so large that two share a number, a write to
/// one invalidates the readers of both, which is harmless.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CellId(u32);

impl CellId {
    #[inline(always)]
    pub fn column(addr: EntityAddr, column: Column) -> Self {
        Self(((addr.row() + column.index()) * LANES + addr.lane()) as u32)
    }

    #[inline(always)]
    pub fn flag(layout: &Layout, entity: Symbol, flag: Flag) -> Self {
        Self((layout.rows * LANES + flag.index() * layout.actors + entity.index()) as u32)
    }

    #[inline(always)]
    pub fn memo_tracked(layout: &Layout, memo_id: u32) -> Self {
        Self((layout.cells() + memo_id as usize) as u32)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A test of whether a cell's value lies in a range, with its result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Read {
    pub cell: CellId,
    /// Its index in `Program::ranges`.
    pub range: u16,
    pub answer: bool,
}

/// The reads of tracked evaluations, and their memoized parts.
#[derive(Debug, Default)]
pub struct ReadSet {
    /// What the latest result depends on.
    pub reads: Vec<Read>,
    /// The ids of memoized results. Memo slots count from 1 here, and slot 0 is for `pairs`.
    ids: SparseIds,
    /// A number for each result that depends on two entities.
    pairs: HashMap<(u32, Symbol, Symbol), u32>,
    /// By id: the result while it is valid, and whether it depends on anything that can change.
    pub memo_tracked: Vec<Option<(f64, bool)>>,
    /// The ids that have just been memoized, each with how many of `memo_reads` are its own.
    pub fresh: Vec<(u32, usize)>,
    pub memo_reads: Vec<Read>,
}

impl ReadSet {
    /// The id of a slot's result, for whichever of `scope` and `this` it depends on.
    #[inline(always)]
    pub(super) fn memo_id(&mut self, slot: u32, scope: Option<Symbol>, this: Option<Symbol>) -> u32 {
        let next_pair = self.pairs.len() as u32;
        let (slot, entity) = match (scope, this) {
            (Some(scope), Some(this)) if scope != this => {
                (0, *self.pairs.entry((slot, scope, this)).or_insert(next_pair))
            }
            _ => (slot + 1, scope.or(this).unwrap_or(Symbol::NOBODY).0),
        };
        let id = self.ids.id(slot, entity);
        grown(&mut self.memo_tracked, id);
        id
    }

    /// Memoizes the result of a part, and moves its reads, which begin at `first`, to `memo_reads`.
    pub(super) fn store_memo(&mut self, memo_id: u32, value: f64, first: usize) -> (f64, bool) {
        let count = self.reads.len() - first;
        self.fresh.push((memo_id, count));
        self.memo_reads.extend(self.reads.drain(first..));
        *self.memo_tracked[memo_id as usize].insert((value, count > 0))
    }
}
