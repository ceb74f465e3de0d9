//! Many short lists in one array, as in a compressed sparse row matrix.

use std::ops::Range;

#[derive(Debug)]
pub struct Csr<T> {
    items: Vec<T>,
    /// By group: where it begins. One more says where the last ends.
    starts: Vec<u32>,
}

impl<T> Default for Csr<T> {
    fn default() -> Self {
        Self { items: Vec::new(), starts: Vec::new() }
    }
}

impl<T: Copy + Ord> Csr<T> {
    /// Sorts items into `count` groups, by the number that each comes with. Repeats are dropped.
    pub fn new(count: usize, mut numbered: Vec<(u32, T)>) -> Self {
        numbered.sort_unstable();
        numbered.dedup();
        let starts = (0..=count as u32).map(|group| numbered.partition_point(|item| item.0 < group) as u32).collect();
        Self { items: numbered.iter().map(|item| item.1).collect(), starts }
    }

    #[inline(always)]
    pub fn of(&self, group: usize) -> &[T] {
        &self.items[self.positions(group)]
    }

    /// Where a group lies in [`all`](Self::all).
    #[inline(always)]
    pub fn positions(&self, group: usize) -> Range<usize> {
        self.starts[group] as usize..self.starts[group + 1] as usize
    }

    #[inline(always)]
    pub fn all(&self) -> &[T] {
        &self.items
    }
}
