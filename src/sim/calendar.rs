//! Things to look at in later months.
//!
//! Entries wait in one list for each season, and are sorted into months when their season comes. So only a few lists
//! are ever being added to, and their ends stay in the cache.

use std::hint::select_unpredictable;

use super::list::List;

const SEASON: u32 = 32;
const SEASONS: u32 = 64;
/// The furthest ahead that an entry can be placed. Anything later is looked at then, and placed again.
pub const HORIZON: u32 = (SEASONS - 1) * SEASON;

/// An entry, and the month that it is for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entry<T> {
    pub item: T,
    month: u32,
}

#[derive(Debug)]
pub struct Calendar<T> {
    /// The months of this season, then a ring of seasons.
    lists: Box<[List<Entry<T>>; (SEASON + SEASONS) as usize]>,
    /// A bit for each month of this season that has had an entry.
    occupied: u32,
}

impl<T: Copy + Default> Calendar<T> {
    pub fn new() -> Self {
        Self { lists: Box::new(std::array::from_fn(|_| List::default())), occupied: 0 }
    }

    /// Each item's month is from `now` to the horizon.
    #[inline(always)]
    pub fn add(&mut self, now: u32, items: &[(T, u32)]) {
        let (lists, mut occupied) = (&mut *self.lists, self.occupied);
        for &(item, month) in items {
            let is_this_season = month ^ now < SEASON;
            let list = select_unpredictable(is_this_season, month % SEASON, SEASON + month / SEASON % SEASONS);
            lists[list as usize].offer(Entry { item, month }, true);
            occupied |= u32::from(is_this_season) << (month % SEASON);
        }
        self.occupied = occupied;
    }

    /// Call before anything else in a month, at least in those that are [busy](Self::next_busy).
    #[inline(always)]
    pub fn turn_to(&mut self, now: u32) {
        if now.is_multiple_of(SEASON) {
            self.open_season(now);
        }
    }

    #[inline(never)]
    fn open_season(&mut self, now: u32) {
        let (months, seasons) = self.lists.split_at_mut(SEASON as usize);
        self.occupied = 0;
        for &mut entry in seasons[(now / SEASON % SEASONS) as usize].drain() {
            months[(entry.month % SEASON) as usize].offer(entry, true);
            self.occupied |= 1 << (entry.month % SEASON);
        }
    }

    /// The first month from `now` on that has entries, or that opens a season.
    #[inline(always)]
    pub fn next_busy(&self, now: u32) -> u32 {
        now + (self.occupied >> (now % SEASON)).trailing_zeros().min(now.next_multiple_of(SEASON) - now)
    }

    /// The list of the present month.
    #[inline(always)]
    pub fn at(&mut self, now: u32) -> &mut List<Entry<T>> {
        &mut self.lists[(now % SEASON) as usize]
    }

    pub fn clear(&mut self) {
        self.lists.iter_mut().for_each(List::clear);
    }
}
