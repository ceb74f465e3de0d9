//! The writes made since the last roll, from which the scheduler learns what to evaluate again.

use crate::engine::program::{Column, Flag};
use crate::engine::util::{BranchlessVec, DirtySet};
use crate::model::Symbol;

/// A list that forgets repeats when it grows long, so it is never much longer than the state is large.
#[derive(Debug, Default)]
pub struct WriteLog<T>(BranchlessVec<T>, u32);

/// A place in a [`WriteLog`]: how often it had been compacted, and how long it was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LogCursor(u32, u32);

impl<T: Copy + Default + Ord> WriteLog<T> {
    const COMPACT_FROM: usize = 1 << 16;

    #[inline(always)]
    pub fn entries(&self) -> &[T] {
        self.0.items()
    }

    #[inline(always)]
    fn end(&self) -> LogCursor {
        LogCursor(self.1, self.0.length() as u32)
    }

    /// The entries after a cursor, which then moves to the end. Once the log has been compacted, that is all of them.
    #[inline(always)]
    pub fn since(&self, cursor: &mut LogCursor) -> &[T] {
        let LogCursor(compactions, length) = std::mem::replace(cursor, self.end());
        &self.entries()[if compactions == self.1 { length as usize } else { 0 }..]
    }

    #[inline(always)]
    pub fn record(&mut self, entry: T, wanted: bool) {
        if self.0.is_full() {
            return self.grow_and_record(entry, wanted);
        }
        self.0.push_if(entry, wanted);
    }

    #[cold]
    fn grow_and_record(&mut self, entry: T, wanted: bool) {
        if self.0.length() >= Self::COMPACT_FROM {
            let mut previous = None;
            self.1 = self.1.wrapping_add(1);
            self.0.items_mut().sort_unstable();
            self.0.retain_mut(|&mut entry| previous.replace(entry) != Some(entry));
        }
        self.0.tail(self.0.length() + 1).push_if(entry, wanted);
    }
}

#[derive(Debug)]
pub struct Changes {
    pub columns: WriteLog<(Symbol, Column)>,
    pub flags: WriteLog<(Symbol, Flag)>,
    /// Each set that has gained a member, with that member.
    pub gains: WriteLog<(Symbol, Column, Symbol)>,
    /// The columns of the world, which are in `columns` too.
    pub world: DirtySet,
}

impl Changes {
    pub fn new(world_columns: usize) -> Self {
        let (columns, flags, gains) = Default::default();
        Self { columns, flags, gains, world: DirtySet::new(world_columns) }
    }

    /// Whether no column or flag has been written since these cursors. A gain comes with a write.
    #[inline(always)]
    pub fn ends_at(&self, [columns, flags, _]: &[LogCursor; 3]) -> bool {
        (self.columns.end() == *columns) & (self.flags.end() == *flags)
    }

    /// Moves them all to another log.
    #[inline(always)]
    pub fn drain_into(&mut self, other: &mut Self) {
        self.columns.0.drain().iter().for_each(|&write| other.columns.record(write, true));
        self.flags.0.drain().iter().for_each(|&write| other.flags.record(write, true));
        self.gains.0.drain().iter().for_each(|&gain| other.gains.record(gain, true));
        self.world.drain().iter().for_each(|&column| other.world.insert_if(column, true));
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.columns.0.clear();
        self.flags.0.clear();
        self.gains.0.clear();
        self.world.drain();
    }
}
