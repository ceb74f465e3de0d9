//! What an evaluation read, so that it need not be repeated until one of those things changes.

use foldhash::HashMap;

use crate::engine::program::{Column, EntityAddr, Flag, Layout};
use crate::engine::util::LANES;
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

/// How many entities have their memoized results side by side.
const GROUP: u32 = 32;

/// The reads of tracked evaluations, and their memoized parts.
#[derive(Debug, Default)]
pub struct ReadSet {
    /// What the latest result depends on.
    pub reads: Vec<Read>,
    /// By memo slot and group of entities: the id of the first entity's result.
    groups: HashMap<(u32, u32), u32>,
    /// The ids of results that depend on two entities. These are too sparse for groups.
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
        let mut add = |count: u32| {
            self.memo_tracked.resize(self.memo_tracked.len() + count as usize, None);
            self.memo_tracked.len() as u32 - count
        };
        match (scope, this, scope.or(this).unwrap_or(Symbol::NOBODY)) {
            (Some(scope), Some(this), _) if scope != this => {
                *self.pairs.entry((slot, scope, this)).or_insert_with(|| add(1))
            }
            (.., Symbol(entity)) => {
                *self.groups.entry((slot, entity / GROUP)).or_insert_with(|| add(GROUP)) + entity % GROUP
            }
        }
    }

    /// Memoizes the result of a part, and moves its reads, which begin at `first`, to `memo_reads`.
    pub(super) fn store_memo(&mut self, memo_id: u32, value: f64, first: usize) -> (f64, bool) {
        let count = self.reads.len() - first;
        self.fresh.push((memo_id, count));
        self.memo_reads.extend(self.reads.drain(first..));
        *self.memo_tracked[memo_id as usize].insert((value, count > 0))
    }
}
