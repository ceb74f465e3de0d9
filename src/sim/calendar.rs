//! Which of many cells are due in each month.
//!
//! A cell's owner keeps its month, and may change it at any time. The calendar keeps just a byte for its season, and
//! lists the cells by month when their season comes. So a change of plan seldom touches more than that byte.

use fearless_simd::{Simd, prelude::*, u8x64};

use super::list::List;
use super::mask::ones;

/// The months in a season.
const SEASON: u32 = u64::BITS;
/// The cells that are searched at a time.
const STRETCH: usize = 64;

#[derive(Debug)]
pub struct Calendar<T> {
    /// A month in a season that is not played.
    pub never: u32,
    /// By cell. In a very long campaign several seasons share a number.
    seasons: Vec<u8>,
    /// The cells that have the number of the season which is opening.
    found: List<u32>,
    /// By month of this season. An entry is out of date if its cell has been given another month since.
    months: Box<[List<T>; SEASON as usize]>,
    /// A bit for each of those that may have an entry.
    occupied: u64,
}

#[inline(always)]
fn season(month: u32) -> u8 {
    (month / SEASON) as u8
}

/// The seasons of all the cells, open for writing.
pub struct Bookings<'c>(&'c mut [u8]);

impl Bookings<'_> {
    /// If the month is [near](is_near), the cell has to be [listed](Calendar::list) too.
    #[inline(always)]
    pub fn book(&mut self, cell: usize, month: u32) {
        self.0[cell] = season(month);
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
        Self { never, seasons: Vec::new(), found: List::default(), months, occupied: 0 }
    }

    /// Leaves it with no cells.
    pub fn clear(&mut self) {
        self.seasons.clear();
        self.empty_the_months();
    }

    fn empty_the_months(&mut self) {
        ones(std::mem::take(&mut self.occupied)).for_each(|month| self.months[month as usize].clear());
    }

    /// Makes room for this many cells in all. The new ones are never due.
    pub fn widen(&mut self, cells: usize) {
        self.seasons.resize(cells.next_multiple_of(STRETCH), season(self.never));
    }

    #[inline(always)]
    pub fn bookings(&mut self) -> Bookings<'_> {
        Bookings(&mut self.seasons)
    }

    /// Lists an item under a month of this season, if it is `wanted`.
    #[inline(always)]
    pub fn list(&mut self, item: T, month: u32, wanted: bool) {
        self.months[(month % SEASON) as usize].offer(item, wanted);
        self.occupied |= u64::from(wanted) << (month % SEASON);
    }

    /// Call before anything else in a month, at least in those that are [busy](Self::next_busy). `look_up` is given
    /// cells in order, and returns the item and the month of each that exists.
    #[inline(always)]
    pub fn turn_to<S: Simd>(&mut self, simd: S, now: u32, look_up: impl FnMut(usize) -> Option<(T, u32)>) {
        if now.is_multiple_of(SEASON) {
            self.open_season(simd, now, look_up);
        }
    }

    #[inline(never)]
    fn open_season<S: Simd>(&mut self, simd: S, now: u32, mut look_up: impl FnMut(usize) -> Option<(T, u32)>) {
        self.empty_the_months();
        let mut found = std::mem::take(&mut self.found);
        simd.vectorize(
            #[inline(always)]
            || {
                for (first, seasons) in (0..).step_by(STRETCH).zip(self.seasons.as_chunks().0) {
                    let due = u8x64::load_array_ref(simd, seasons).simd_eq(season(now)).to_bitmask();
                    if due != 0 {
                        let mut found = found.tail(STRETCH);
                        ones(due).for_each(|bit| found.offer(first + bit, true));
                    }
                }
                for &mut cell in found.drain() {
                    if let Some((item, month)) = look_up(cell as usize) {
                        self.list(item, month, is_near(month, now));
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
