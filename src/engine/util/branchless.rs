//! Lists for the scheduler's inner loops, which keep or drop each item without a branch.

use std::cell::Cell;

/// Its storage is always initialised, so an item can be written first and kept or not afterwards.
#[derive(Clone, Debug, Default)]
pub struct BranchlessVec<T> {
    storage: Vec<T>,
    length: usize,
}

/// The end of a [`BranchlessVec`], with room for a known number of pushes. Its position can stay in a register.
pub struct Tail<'l, T> {
    storage: &'l mut [T],
    position: usize,
    length: &'l mut usize,
}

impl<T: Copy + Default> BranchlessVec<T> {
    #[inline(always)]
    pub fn items(&self) -> &[T] {
        &self.storage[..self.length]
    }

    #[inline(always)]
    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.storage[..self.length]
    }

    #[inline(always)]
    pub fn length(&self) -> usize {
        self.length
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// Empties the list, and returns what it held.
    #[inline(always)]
    pub fn drain(&mut self) -> &mut [T] {
        &mut self.storage[..std::mem::take(&mut self.length)]
    }

    #[inline(always)]
    pub fn tail(&mut self, pushes: usize) -> Tail<'_, T> {
        if self.storage.len() < self.length + pushes {
            self.grow(pushes);
        }
        Tail { storage: &mut self.storage, position: self.length, length: &mut self.length }
    }

    #[cold]
    fn grow(&mut self, room: usize) {
        self.storage.resize((self.length + room).max(self.storage.len() * 3 / 2), T::default());
    }

    #[inline(always)]
    pub fn push_if(&mut self, item: T, wanted: bool) {
        match self.storage.get_mut(self.length) {
            Some(entry) => *entry = item,
            None => self.grow_for(item),
        }
        self.length += usize::from(wanted);
    }

    #[cold]
    fn grow_for(&mut self, item: T) {
        self.grow(1);
        self.storage[self.length] = item;
    }

    /// Whether another push would make it grow.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.length >= self.storage.len()
    }

    /// Lets `change` alter each item, and keeps those for which it returns true.
    #[inline(always)]
    pub fn retain_mut(&mut self, mut change: impl FnMut(&mut T) -> bool) {
        let (items, mut kept) = (Cell::from_mut(&mut self.storage[..self.length]).as_slice_of_cells(), 0);
        for mut item in items.iter().map(Cell::get) {
            let keep = change(&mut item);
            items[kept].set(item);
            kept += usize::from(keep);
        }
        self.length = kept;
    }
}

impl<T: Copy> Tail<'_, T> {
    #[inline(always)]
    pub fn push_if(&mut self, item: T, wanted: bool) {
        self.storage[self.position] = item;
        self.position += usize::from(wanted);
    }

    /// Writes all the items, and keeps the first `wanted`.
    #[inline(always)]
    pub fn push_first<const N: usize>(&mut self, items: [T; N], wanted: usize) {
        // From 32 bits the sum cannot overflow, which saves a check.
        let position = self.position as u32 as usize;
        self.storage[position..position + N].copy_from_slice(&items);
        self.position += wanted;
    }
}

/// [`Tail::push_ones`] needs this much spare room.
pub const SLACK: usize = 8;

impl Tail<'_, u32> {
    /// Adds `first` plus the index of each bit that is set. The loop seldom runs twice, so its end is well predicted.
    #[inline(always)]
    pub fn push_ones(&mut self, first: u32, mut bits: u64) {
        while bits != 0 {
            let count = SLACK.min(bits.count_ones() as usize);
            let next = |_| {
                let entry = bits.trailing_zeros();
                bits &= bits.wrapping_sub(1);
                first + entry
            };
            self.push_first::<SLACK>(std::array::from_fn(next), count);
        }
    }
}

impl<T> Drop for Tail<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.length = self.position;
    }
}

/// A set of small numbers, kept as a list in order of insertion.
#[derive(Clone, Debug, Default)]
pub struct DirtySet {
    list: BranchlessVec<u32>,
    /// By number.
    is_listed: Vec<bool>,
}

impl DirtySet {
    /// For the numbers below `count`.
    pub fn new(count: usize) -> Self {
        Self { list: BranchlessVec { storage: vec![0; count + 1], length: 0 }, is_listed: vec![false; count] }
    }

    #[inline(always)]
    pub fn items(&self) -> &[u32] {
        self.list.items()
    }

    #[inline(always)]
    pub fn insert_if(&mut self, number: u32, wanted: bool) {
        self.open().insert_if(number, wanted);
    }

    #[inline(always)]
    pub fn open(&mut self) -> DirtySetWriter<'_> {
        let BranchlessVec { storage, length } = &mut self.list;
        DirtySetWriter { tail: Tail { storage, position: *length, length }, is_listed: &mut self.is_listed }
    }

    /// Empties the list, and returns what it held.
    #[inline(always)]
    pub fn drain(&mut self) -> &[u32] {
        let (numbers, is_listed) = (self.list.drain(), self.is_listed.as_mut_slice());
        numbers.iter().for_each(|&number| is_listed[number as usize] = false);
        numbers
    }
}

pub struct DirtySetWriter<'r> {
    tail: Tail<'r, u32>,
    is_listed: &'r mut [bool],
}

impl DirtySetWriter<'_> {
    #[inline(always)]
    pub fn insert_if(&mut self, number: u32, wanted: bool) {
        let is_listed = &mut self.is_listed[number as usize];
        self.tail.push_if(number, wanted & !*is_listed);
        *is_listed |= wanted;
    }
}
