//! A list for the scheduler's inner loops, which keep or drop each item without a branch.

/// Its storage is always initialised, so an item can be written first and kept or not afterwards.
#[derive(Clone, Debug, Default)]
pub struct List<T> {
    storage: Vec<T>,
    length: usize,
}

/// The end of a [`List`], with room for a known number of offers. Its position can stay in a register.
pub struct Tail<'l, T> {
    storage: &'l mut [T],
    position: usize,
    length: &'l mut usize,
}

impl<T: Copy + Default> List<T> {
    #[inline(always)]
    pub fn items(&self) -> &[T] {
        &self.storage[..self.length]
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
    pub fn drain(&mut self) -> &[T] {
        &self.storage[..std::mem::take(&mut self.length)]
    }

    #[inline(always)]
    pub fn tail(&mut self, offers: usize) -> Tail<'_, T> {
        if self.storage.len() < self.length + offers {
            self.grow(offers);
        }
        Tail { storage: &mut self.storage, position: self.length, length: &mut self.length }
    }

    #[cold]
    fn grow(&mut self, room: usize) {
        self.storage.resize((self.length + room).max(self.storage.len() * 3 / 2), T::default());
    }

    #[inline(always)]
    pub fn offer(&mut self, item: T, wanted: bool) {
        self.tail(1).offer(item, wanted);
    }

    #[inline(always)]
    pub fn extend(&mut self, items: impl ExactSizeIterator<Item = T>) {
        let (count, mut tail) = (items.len(), self.tail(items.len()));
        tail.storage[tail.position..][..count].iter_mut().zip(items).for_each(|(place, item)| *place = item);
        tail.position += count;
    }

    /// Lets `change` alter each item, and keeps those for which it returns true.
    #[inline(always)]
    pub fn sift(&mut self, mut change: impl FnMut(&mut T) -> bool) {
        let (items, mut kept) = (&mut self.storage[..self.length], 0);
        for index in 0..items.len() {
            let mut item = items[index];
            let keep = change(&mut item);
            items[kept] = item;
            kept += usize::from(keep);
        }
        self.length = kept;
    }

    /// Gives back the memory of an empty list, beyond `kept` items.
    #[inline(always)]
    pub fn trim(&mut self, kept: usize) {
        if self.storage.len() > kept {
            self.storage = Vec::new();
        }
    }
}

impl<T> Tail<'_, T> {
    #[inline(always)]
    pub fn offer(&mut self, item: T, wanted: bool) {
        self.storage[self.position] = item;
        self.position += usize::from(wanted);
    }
}

impl<T> Drop for Tail<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.length = self.position;
    }
}

/// Reads values only to bring them into the cache. In a loop this short the misses overlap, which they would not in
/// the longer one that follows.
#[inline(always)]
pub fn warm(values: impl Iterator<Item = u32>) {
    std::hint::black_box(values.fold(0, |all, value| all ^ value));
}
