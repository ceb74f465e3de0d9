//! Which of many cells are due in each month.
//!
//! Each cell has a date, which may change at any time. The cells are listed by month only when their season comes, so
//! a change of date seldom touches more than two bytes. A cell may be listed when it is not due: its owner must check.

use fearless_simd::{Simd, prelude::*, u16x32};

use super::list::{List, SPREE};
use super::mask::ones;

/// The months in a season.
const SEASON: u32 = u64::BITS;
/// The cells that are searched at a time.
const STRETCH: usize = 32;

#[derive(Debug)]
pub struct Calendar<T> {
    /// A month in a season that is not played.
    pub never: u32,
    /// By cell: the low bits of its month.
    dates: Vec<u16>,
    /// The cells whose date is in the season that is opening.
    found: List<u32>,
    /// By month of this season.
    months: Box<[List<T>; SEASON as usize]>,
    /// A bit for each of those that may have an entry.
    occupied: u64,
}

/// The dates of all the cells, open for writing.
pub struct Bookings<'c>(&'c mut [u16]);

impl Bookings<'_> {
    /// Those of the first cells only, which saves a loop one check of its index.
    #[inline(always)]
    pub fn up_to(self, cells: usize) -> Self {
        Self(&mut self.0[..cells])
    }

    /// If the month is [near](is_near), the cell has to be [listed](Calendar::list) too.
    #[inline(always)]
    pub fn book(&mut self, cell: usize, month: u32) {
        self.0[cell] = month as u16;
    }
}

/// Whether a month is in the present season.
#[inline(always)]
pub fn is_near(month: u32, now: u32) -> bool {
    month ^ now < SEASON
}

impl<T: Copy + Default> Calendar<T> {
    /// `end` is the first month that is not played.
    pub fn new(end: u32) -> Self {
        let (never, months) = (end.next_multiple_of(SEASON), Box::new(std::array::from_fn(|_| List::default())));
        Self { never, dates: Vec::new(), found: List::default(), months, occupied: 0 }
    }

    /// Leaves it with no cells.
    pub fn clear(&mut self) {
        self.dates.clear();
        self.empty_the_months();
    }

    fn empty_the_months(&mut self) {
        ones(std::mem::take(&mut self.occupied)).for_each(|month| self.months[month as usize].clear());
    }

    /// Makes room for this many cells in all. The new ones are never due.
    pub fn widen(&mut self, cells: usize) {
        self.dates.resize(cells.next_multiple_of(STRETCH), self.never as u16);
    }

    /// By cell, for fetching ahead.
    #[inline(always)]
    pub fn dates(&self) -> &[u16] {
        &self.dates
    }

    #[inline(always)]
    pub fn bookings(&mut self) -> Bookings<'_> {
        Bookings(&mut self.dates)
    }

    /// Lists an item under a month of this season, if it is `wanted`.
    #[inline(always)]
    pub fn list(&mut self, item: T, month: u32, wanted: bool) {
        self.months[(month % SEASON) as usize].offer(item, wanted);
        self.occupied |= u64::from(wanted) << (month % SEASON);
    }

    /// Lists an item under the date of its cell, which is in this season.
    #[inline(always)]
    pub fn list_as_booked(&mut self, item: T, cell: usize) {
        self.list(item, self.dates[cell].into(), true);
    }

    /// Call before anything else in a month, at least in those that are [busy](Self::next_busy). `look_up` is given
    /// cells in order, and returns the item of each that exists.
    #[inline(always)]
    pub fn turn_to<S: Simd>(&mut self, simd: S, now: u32, look_up: impl FnMut(usize) -> Option<T>) {
        if now.is_multiple_of(SEASON) {
            self.open_season(simd, now, look_up);
        }
    }

    #[inline(never)]
    fn open_season<S: Simd>(&mut self, simd: S, now: u32, mut look_up: impl FnMut(usize) -> Option<T>) {
        self.empty_the_months();
        let mut found = std::mem::take(&mut self.found);
        simd.vectorize(
            #[inline(always)]
            || {
                for (first, dates) in (0..).step_by(STRETCH).zip(self.dates.as_chunks().0) {
                    let due = (u16x32::load_array_ref(simd, dates) ^ now as u16).simd_lt(SEASON as u16).to_bitmask();
                    found.tail(STRETCH + SPREE).offer_ones(first, due);
                }
                for &mut cell in found.drain() {
                    if let Some(item) = look_up(cell as usize) {
                        self.list_as_booked(item, cell as usize);
                    }
                }
            },
        );
        self.found = found;
    }

    /// The first month from `now` on that may have entries, or that opens a season.
    #[inline(always)]
    pub fn next_busy(&self, now: u32) -> u32 {
        now + (self.occupied >> (now % SEASON)).trailing_zeros().min(now.next_multiple_of(SEASON) - now)
    }

    /// The list of the present month.
    #[inline(always)]
    pub fn at(&mut self, now: u32) -> &mut List<T> {
        &mut self.months[(now % SEASON) as usize]
    }
}
