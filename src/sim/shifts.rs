//! Turns masks of the members whose hazard has changed into a list of pairs.

use fearless_simd::{Simd, prelude::*};

use super::mask::{Bits, WORDS};

/// Names a pair. From the top: where it is kept, its clock, and in the lowest byte its member.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ticket(u64);

/// From one member's ticket to the next.
const STEP: u64 = 1 << 32 | 1;

impl Ticket {
    /// The ticket of a clock's first member, whose pair is kept at `row`; or would be, as that may have wrapped.
    pub fn new(row: u32, clock: u32) -> Self {
        Self(u64::from(row) << 32 | u64::from(clock << u8::BITS))
    }

    /// The ticket of a later member.
    #[inline(always)]
    pub fn after(self, members: u32) -> Self {
        Self(self.0.wrapping_add(u64::from(members) * STEP))
    }

    #[inline(always)]
    pub fn pair(self) -> usize {
        (self.0 >> 32) as usize
    }

    #[inline(always)]
    pub fn clock(self) -> u32 {
        self.0 as u32 >> u8::BITS
    }

    #[inline(always)]
    pub fn member(self) -> u8 {
        self.0 as u8
    }
}

/// A list of *crews*, each a bit for 64 members with the ticket of the first, which becomes a list of tickets with
/// their hazards.
#[derive(Default)]
pub struct Shifts {
    tickets: Vec<u64>,
    payloads: Vec<u64>,
    crews: usize,
}

/// [`Shifts`] with room for the crews of a known number of clocks.
pub struct Muster<'s> {
    tickets: &'s mut [u64],
    payloads: &'s mut [u64],
    count: usize,
    crews: &'s mut usize,
}

impl Shifts {
    #[inline(always)]
    fn with_room(&mut self, room: usize) -> Muster<'_> {
        if self.tickets.len() < room {
            self.grow(room);
        }
        Muster {
            tickets: &mut self.tickets[..room],
            payloads: &mut self.payloads[..room],
            count: 0,
            crews: &mut self.crews,
        }
    }

    #[cold]
    fn grow(&mut self, room: usize) {
        [&mut self.tickets, &mut self.payloads].into_iter().for_each(|list| list.resize(room, 0));
    }

    #[inline(always)]
    pub fn muster(&mut self, clocks: usize) -> Muster<'_> {
        self.with_room(clocks * WORDS)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.crews == 0
    }

    /// Takes the crews apart, and asks for the hazard of each pair.
    #[inline(always)]
    pub fn list(&mut self, mut hazard: impl FnMut(Ticket) -> u64) -> Listed<'_> {
        let mut end = std::mem::take(&mut self.crews);
        let pairs: usize = self.payloads[..end].iter().map(|members| members.count_ones() as usize).sum();
        let Muster { tickets, payloads, .. } = self.with_room(pairs + 1);
        // A loop over so few members would end with a wrong guess, so a crew gives up one and queues again.
        for place in 0..pairs {
            let (first, members) = (tickets[place], payloads[place]);
            let (ticket, rest) = (Ticket(first).after(members.trailing_zeros()), members & members.wrapping_sub(1));
            (tickets[end], payloads[end]) = (first, rest);
            end += usize::from(rest != 0);
            (tickets[place], payloads[place]) = (ticket.0, hazard(ticket));
        }
        Listed(&tickets[..pairs], &payloads[..pairs])
    }
}

/// Pairs, with their new hazards.
pub struct Listed<'s>(&'s [u64], &'s [u64]);

impl Listed<'_> {
    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Ticket, u64)> {
        self.0.iter().zip(self.1).map(|(&ticket, &hazard)| (Ticket(ticket), hazard))
    }
}

impl Muster<'_> {
    /// `first` is the ticket of the clock's first member.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, first: Ticket, members: Bits<S>) {
        let (is_manned, places) = (members.simd_ne(0), self.count..self.count + WORDS);
        let firsts = Bits::from_fn(simd, |word| word as u64 * 64 * STEP) + first.0;
        firsts.compress(is_manned).store_slice(&mut self.tickets[places.clone()]);
        members.compress(is_manned).store_slice(&mut self.payloads[places]);
        self.count += is_manned.to_bitmask().count_ones() as usize;
    }

    /// Without this, the crews are forgotten.
    #[inline(always)]
    pub fn close(self) {
        *self.crews = self.count;
    }
}
