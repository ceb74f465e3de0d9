//! Things to look at in later months.

use super::list::List;

/// The furthest ahead that an entry can be placed. Anything later is looked at then, and placed again.
pub const HORIZON: u32 = 2047;
/// A month that held more than this gives its memory back.
const KEPT_ENTRIES: usize = 2048;

/// A ring of months.
#[derive(Debug)]
pub struct Calendar<T> {
    months: Vec<List<T>>,
}

impl<T: Copy + Default> Calendar<T> {
    pub fn new(months: u32) -> Self {
        Self { months: vec![List::default(); months.min(HORIZON + 1) as usize] }
    }

    #[inline(always)]
    pub fn at(&mut self, month: u32) -> &mut List<T> {
        &mut self.months[(month & HORIZON) as usize]
    }

    #[inline(always)]
    pub fn forget(&mut self, month: u32) {
        self.at(month).clear();
        self.at(month).trim(KEPT_ENTRIES);
    }

    pub fn clear(&mut self) {
        self.months.iter_mut().for_each(List::clear);
    }
}
