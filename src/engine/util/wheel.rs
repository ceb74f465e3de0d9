//! A timing wheel: which of many cells are due in each month.
//!
//! Each cell has a date, which may change at any time. Cells are listed by month only when their *epoch* of 64 months
//! begins, so a change of date seldom touches more than two bytes. A cell may be listed when it is no longer due: its
//! owner must check.

use fearless_simd::{Simd, prelude::*, u16x32};

use super::{BranchlessVec, SLACK, ones};

const EPOCH: u32 = u64::BITS;
/// The cells that are searched at a time.
const SCAN_WIDTH: usize = 32;

#[derive(Debug)]
pub struct TimingWheel<T> {
    /// A month in an epoch that is not played.
    pub never: u32,
    /// By cell: the low bits of its month.
    dates: Vec<u16>,
    /// The cells whose date is in the epoch that is opening.
    found: BranchlessVec<u32>,
    /// By month of this epoch.
    months: Box<[BranchlessVec<T>; EPOCH as usize]>,
    /// A bit for each of those that may have an entry.
    occupied: u64,
}

/// The dates of all the cells, open for writing.
pub struct DueDates<'c>(&'c mut [u16]);

impl DueDates<'_> {
    /// Those of the first cells only, which saves a loop one check of its index.
    #[inline(always)]
    pub fn up_to(self, cells: usize) -> Self {
        Self(&mut self.0[..cells])
    }

    /// If the month is [near](is_near), the cell has to be [listed](TimingWheel::insert_if) too.
    #[inline(always)]
    pub fn schedule(&mut self, cell: usize, month: u32) {
        self.0[cell] = month as u16;
    }
}

/// Whether a month is in the present epoch.
#[inline(always)]
pub fn is_near(month: u32, now: u32) -> bool {
    month ^ now < EPOCH
}

impl<T: Copy + Default> TimingWheel<T> {
    /// `end` is the first month that is not played.
    pub fn new(end: u32) -> Self {
        let (never, months) =
            (end.next_multiple_of(EPOCH), Box::new(std::array::from_fn(|_| BranchlessVec::default())));
        Self { never, dates: Vec::new(), found: BranchlessVec::default(), months, occupied: 0 }
    }

    /// Leaves it with no cells.
    pub fn clear(&mut self) {
        self.dates.clear();
        self.clear_months();
    }

    fn clear_months(&mut self) {
        ones(std::mem::take(&mut self.occupied)).for_each(|month| self.months[month as usize].clear());
    }

    /// Makes room for this many cells in all. The new ones are never due.
    pub fn resize(&mut self, cells: usize) {
        self.dates.resize(cells.next_multiple_of(SCAN_WIDTH), self.never as u16);
    }

    /// By cell, for prefetching.
    #[inline(always)]
    pub fn dates(&self) -> &[u16] {
        &self.dates
    }

    #[inline(always)]
    pub fn due_dates(&mut self) -> DueDates<'_> {
        DueDates(&mut self.dates)
    }

    /// Lists an item under a month of this epoch, if it is `wanted`.
    #[inline(always)]
    pub fn insert_if(&mut self, item: T, month: u32, wanted: bool) {
        self.months[(month % EPOCH) as usize].push_if(item, wanted);
        self.occupied |= u64::from(wanted) << (month % EPOCH);
    }

    /// Lists an item under the date of its cell, which is in this epoch.
    #[inline(always)]
    pub fn insert_as_scheduled(&mut self, item: T, cell: usize) {
        self.insert_if(item, self.dates[cell].into(), true);
    }

    /// Call before anything else in a month, at least in those that are [busy](Self::next_busy). `look_up` is given
    /// cells in order, and returns the item of each that exists.
    #[inline(always)]
    pub fn advance_to<S: Simd>(&mut self, simd: S, now: u32, look_up: impl FnMut(usize) -> Option<T>) {
        if now.is_multiple_of(EPOCH) {
            self.start_epoch(simd, now, look_up);
        }
    }

    #[inline(never)]
    fn start_epoch<S: Simd>(&mut self, simd: S, now: u32, mut look_up: impl FnMut(usize) -> Option<T>) {
        self.clear_months();
        let mut found = std::mem::take(&mut self.found);
        simd.vectorize(
            #[inline(always)]
            || {
                for (first, dates) in (0..).step_by(SCAN_WIDTH).zip(self.dates.as_chunks().0) {
                    let due = (u16x32::load_array_ref(simd, dates) ^ now as u16).simd_lt(EPOCH as u16).to_bitmask();
                    found.tail(SCAN_WIDTH + SLACK).push_ones(first, due);
                }
                for &mut cell in found.drain() {
                    if let Some(item) = look_up(cell as usize) {
                        self.insert_as_scheduled(item, cell as usize);
                    }
                }
            },
        );
        self.found = found;
    }

    /// The first month from `now` on that may have entries, or that starts an epoch.
    #[inline(always)]
    pub fn next_busy(&self, now: u32) -> u32 {
        now + (self.occupied >> (now % EPOCH)).trailing_zeros().min(now.next_multiple_of(EPOCH) - now)
    }

    /// The list of the present month.
    #[inline(always)]
    pub fn at(&mut self, now: u32) -> &mut BranchlessVec<T> {
        &mut self.months[(now % EPOCH) as usize]
    }
}
