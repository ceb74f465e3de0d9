//! Things to look at in later months.

/// The furthest ahead that an entry can be placed. Anything later is looked at then, and placed again.
pub const HORIZON: u32 = 2047;
/// A month that held more than this gives its memory back.
const KEPT_CAPACITY: usize = 2048;

/// A ring of months.
#[derive(Debug)]
pub struct Calendar<T> {
    months: Vec<Vec<T>>,
}

impl<T> Calendar<T> {
    pub fn new(months: u32) -> Self {
        Self { months: (0..months.min(HORIZON + 1)).map(|_| Vec::new()).collect() }
    }

    #[inline(always)]
    pub fn add(&mut self, month: u32, entry: T) {
        self.months[(month & HORIZON) as usize].push(entry);
    }

    #[inline(always)]
    pub fn at(&self, month: u32) -> &[T] {
        &self.months[(month & HORIZON) as usize]
    }

    #[inline(always)]
    pub fn forget(&mut self, month: u32) {
        let entries = &mut self.months[(month & HORIZON) as usize];
        entries.clear();
        entries.shrink_to(KEPT_CAPACITY);
    }

    pub fn clear(&mut self) {
        self.months.iter_mut().for_each(Vec::clear);
    }
}
