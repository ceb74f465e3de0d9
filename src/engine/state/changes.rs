//! The writes made since the last roll, from which the scheduler learns what to evaluate again.

use crate::engine::program::{Column, Flag};
use crate::engine::util::{BranchlessVec, DirtySet};
use crate::model::Symbol;

/// A list that forgets repeats when it grows long, so it is never much longer than the state is large.
#[derive(Debug, Default)]
pub struct WriteLog<T>(BranchlessVec<T>);

impl<T: Copy + Default + Ord> WriteLog<T> {
    const COMPACT_FROM: usize = 1 << 16;

    #[inline(always)]
    pub fn entries(&self) -> &[T] {
        self.0.items()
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
    /// By column.
    pub world: DirtySet,
}

impl Changes {
    pub fn new(world_columns: usize) -> Self {
        Self { columns: WriteLog::default(), flags: WriteLog::default(), world: DirtySet::new(world_columns) }
    }

    /// Moves them all to another log.
    #[inline(always)]
    pub fn drain_into(&mut self, other: &mut Self) {
        self.columns.0.drain().iter().for_each(|&write| other.columns.record(write, true));
        self.flags.0.drain().iter().for_each(|&write| other.flags.record(write, true));
        self.world.drain().iter().for_each(|&column| other.world.insert_if(column, true));
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.columns.0.clear();
        self.flags.0.clear();
        self.world.drain();
    }
}
