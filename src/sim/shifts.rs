//! Turns masks of the members whose hazard has changed into a list of pairs.

use prefetch_index::prefetch_index;

use super::clock::Pair;
use super::list::{List, Tail};
use super::mask::{Mask, WIDTH, ones};

/// A crew seldom has more members than this.
const TURNS: usize = 2;

/// Names a pair.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ticket {
    pub pair: u32,
    /// The clock, and in the lowest byte the member.
    whose: u32,
}

impl Ticket {
    #[inline(always)]
    pub fn new(row: u32, clock: u32, member: u8) -> Self {
        Self { pair: row.wrapping_add(member.into()), whose: clock << u8::BITS | u32::from(member) }
    }

    /// The ticket of a later member.
    #[inline(always)]
    fn after(self, members: u32) -> Self {
        Self { pair: self.pair.wrapping_add(members), whose: self.whose + members }
    }

    #[inline(always)]
    pub fn clock(self) -> u32 {
        self.whose >> u8::BITS
    }

    #[inline(always)]
    pub fn member(self) -> u8 {
        self.whose as u8
    }
}

/// A pair's new hazard; and once it has been given that, the month in which it is due.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shift {
    pub ticket: Ticket,
    pub hazard_or_month: u64,
}

#[derive(Default)]
pub struct Shifts {
    /// Each has a bit for 64 members, with the ticket of the first.
    crews: List<(Ticket, u64)>,
    pub all: List<Shift>,
}

impl Shifts {
    #[inline(always)]
    pub fn note(&mut self, row: u32, clock: u32, members: &Mask) {
        let mut crews = self.crews.tail(WIDTH / 64);
        for (first, members) in members.words() {
            crews.offer((Ticket::new(row, clock, first), members), members != 0);
        }
    }

    /// Lists the pairs that have been noted, and starts to fetch them. Returns their shifts, which have no hazard yet.
    #[inline(always)]
    pub fn list(&mut self, pairs: &[Pair]) -> &mut [Shift] {
        let earlier = self.all.length();
        let add = |shifts: &mut Tail<Shift>, ticket: Ticket| {
            prefetch_index(pairs, ticket.pair as usize);
            shifts.offer(Shift { ticket, hazard_or_month: 0 }, true);
        };
        // A loop over so few members would end with a wrong guess, so the crews take turns.
        for _ in 0..TURNS {
            let mut shifts = self.all.tail(self.crews.length());
            self.crews.sift(
                #[inline(always)]
                |(first, members)| {
                    add(&mut shifts, first.after(members.trailing_zeros()));
                    *members &= *members - 1;
                    *members != 0
                },
            );
        }
        for &mut (first, members) in self.crews.drain() {
            let mut shifts = self.all.tail(64);
            ones(members).for_each(|member| add(&mut shifts, first.after(member)));
        }
        &mut self.all.items_mut()[earlier..]
    }
}
