//! The clocks of a band, one for each entity and event, and what a change of their bits does to them.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::clock::Pair;
use super::list::{List, warm};
use super::logic::Signature;
use super::pacing::RECIPE;
use super::plan::Plan;
use crate::bytecode::{Home, Store};

/// Names a pair.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ticket {
    pub pair: u32,
    pub clock: u32,
}

/// Bits of a pair that are to change. With none, the pair is only looked at again.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flip {
    pub ticket: Ticket,
    pub mask: u32,
}

/// What every look at a pair reads, kept small.
#[derive(Clone, Debug)]
#[repr(align(32))]
pub struct Dial {
    pub signature: Signature,
    /// Where the event's hazards begin in the table.
    table: u32,
    /// A member's pair is this plus the member, wrapping. A clock's pairs lie together, as they tend to be busy
    /// together.
    base: u32,
    /// Those that have this clock. No kind has more members than this can count.
    members: Range<u16>,
}

impl Dial {
    #[inline(always)]
    pub fn ticket(&self, clock: u32, member: u32) -> Ticket {
        Ticket { pair: self.base.wrapping_add(member), clock }
    }

    #[inline(always)]
    pub fn member(&self, ticket: Ticket) -> usize {
        ticket.pair.wrapping_sub(self.base) as usize
    }

    #[inline(always)]
    pub fn members(&self) -> Range<u32> {
        self.members.start.into()..self.members.end.into()
    }

    /// A pair's entry in the table of hazards, or zero if it is not eligible.
    #[inline(always)]
    pub fn entry(&self, table: &[u64], bits: u32) -> u64 {
        select_unpredictable(
            self.signature.passes(bits),
            table[(self.table + self.signature.combination(bits)) as usize],
            0,
        )
    }
}

pub struct Pairs<'s> {
    pub table: &'s [u64],
    /// By clock.
    pub dials: Vec<Dial>,
    pub all: Vec<Pair>,
    /// By pair: its bits before the first month.
    starting_bits: Vec<u32>,
    /// By pair: its hazard, while its entry in the table is a recipe.
    pub computed: Vec<u64>,
    /// What has yet to be applied.
    pub flips: List<Flip>,
    /// The pairs whose gates have opened or shut.
    pub stirring: List<Ticket>,
    /// The pairs whose hazard has to be worked out from a recipe.
    pub uncertain: List<Ticket>,
    /// The pairs that may be due before the calendar would look at them.
    pub early: List<Ticket>,
}

impl<'s> Pairs<'s> {
    pub fn new(plan: &Plan, table: &'s [u64], homes: &[Home], start: &Store) -> Self {
        let (first, count) = (homes[0].entity.0, homes.len() as u32);
        let within = |entity: u32| entity.clamp(first, first + count) - first;
        let (mut starting_bits, mut dials) = (Vec::new(), Vec::new());
        for clock in &plan.clocks {
            let members = clock.owner.map_or(0..count, |owner| within(owner.0)..within(owner.0 + 1));
            let base = (starting_bits.len() as u32).wrapping_sub(members.start);
            starting_bits.extend(members.clone().map(|member| clock.bits(homes[member as usize], start)));
            let members = members.start as u16..members.end as u16;
            dials.push(Dial { signature: clock.signature, table: clock.table, base, members });
        }
        let (flips, stirring, uncertain, early) = Default::default();
        let computed = vec![0; starting_bits.len()];
        Self { table, dials, all: Vec::new(), starting_bits, computed, flips, stirring, uncertain, early }
    }

    /// Every pair, with its dial and its bits before the first month.
    pub fn at_the_start(&self) -> impl Iterator<Item = (Ticket, &Dial, u32)> {
        let dials = (0..).zip(&self.dials);
        let tickets =
            dials.flat_map(|(clock, dial)| dial.members().map(move |member| (dial.ticket(clock, member), dial)));
        tickets.map(|(ticket, dial)| (ticket, dial, self.starting_bits[ticket.pair as usize]))
    }

    /// `end` is the first month that is not played.
    pub fn reset(&mut self, end: u32) {
        self.all.clear();
        self.all.extend(self.starting_bits.iter().map(|&bits| Pair::new(bits, end)));
        self.flips.clear();
    }

    /// The ticket of a pair that is known only by its number.
    pub fn ticket(&self, pair: u32) -> Ticket {
        let clock = self.dials.partition_point(|dial| dial.base.wrapping_add(dial.members().end) <= pair);
        Ticket { pair, clock: clock as u32 }
    }

    #[inline(always)]
    pub fn entry(&self, ticket: Ticket) -> u64 {
        self.dials[ticket.clock as usize].entry(self.table, self.all[ticket.pair as usize].bits)
    }

    /// What the pair is now spending each month.
    #[inline(always)]
    pub fn hazard(&self, ticket: Ticket) -> u64 {
        let entry = self.entry(ticket);
        if entry < RECIPE { entry } else { self.computed[ticket.pair as usize] }
    }

    /// Gives a hazard to a pair whose entry is a recipe.
    #[inline(always)]
    pub fn compute(&mut self, ticket: Ticket, hazard: u64, now: u32) {
        let before = std::mem::replace(&mut self.computed[ticket.pair as usize], hazard);
        self.early.offer(ticket, self.all[ticket.pair as usize].change_hazard(before, hazard, now));
    }

    /// Applies the flips. A pair that is flipped twice passes through a state that it was never really in, but as it
    /// spends no time there, that does no harm.
    #[inline(always)]
    pub fn flip(&mut self, now: u32) {
        let mut first = 0;
        warm(self.flips.items().iter().map(|flip| self.all[flip.ticket.pair as usize].bits));
        while first < self.flips.items().len() {
            first += flip_plainly(
                &self.flips.items()[first..],
                &self.dials,
                self.table,
                &mut self.all,
                now,
                &mut self.early,
            );
            if let Some(&flip) = self.flips.items().get(first) {
                self.flip_with_care(flip, now);
                first += 1;
            }
        }
        self.flips.clear();
    }

    /// Also for a flip that touches a gate or a recipe.
    #[inline(always)]
    pub fn flip_with_care(&mut self, Flip { ticket, mask }: Flip, now: u32) {
        let (dial, pair) = (&self.dials[ticket.clock as usize], &mut self.all[ticket.pair as usize]);
        let (before, after) = (pair.bits, pair.bits ^ mask);
        pair.bits = after;
        self.stirring.offer(ticket, dial.signature.gates_open(before) != dial.signature.gates_open(after));
        let [mut before, mut after] = [before, after].map(|bits| dial.entry(self.table, bits));
        if before >= RECIPE {
            before = self.computed[ticket.pair as usize];
        }
        if after >= RECIPE {
            (after, self.computed[ticket.pair as usize]) = (0, 0);
            self.uncertain.offer(ticket, true);
        }
        self.early.offer(ticket, pair.change_hazard(before, after, now));
    }
}

/// The busiest loop of all. Stops at the first flip that needs more care, and returns how many it applied.
#[inline(never)]
fn flip_plainly(
    flips: &[Flip],
    dials: &[Dial],
    table: &[u64],
    pairs: &mut [Pair],
    now: u32,
    early: &mut List<Ticket>,
) -> usize {
    let mut early = early.tail(flips.len());
    for (done, &Flip { ticket, mask }) in flips.iter().enumerate() {
        let (dial, pair) = (&dials[ticket.clock as usize], &mut pairs[ticket.pair as usize]);
        let (before, after) = (dial.entry(table, pair.bits), dial.entry(table, pair.bits ^ mask));
        if (before | after) >= RECIPE || dial.signature.touches_a_gate(mask) {
            return done;
        }
        pair.bits ^= mask;
        early.offer(ticket, pair.change_hazard(before, after, now));
    }
    flips.len()
}
