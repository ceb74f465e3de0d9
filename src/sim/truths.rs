//! The first half of a roll: turns what has changed in the state into flips of the pairs' bits.

use std::ops::Range;

use fearless_simd::Simd;

use super::list::{List, warm};
use super::pairs::{Dial, Flip, Pairs};
use super::state::State;
use super::tracker::{Passage, Tracker};
use super::watch::{Edge, Listeners};
use crate::bytecode::{Home, Store};

/// The watched rungs, within one word, that a member has passed.
#[derive(Clone, Copy, Default)]
struct Crossing {
    member: u32,
    word: u32,
    rungs: u64,
}

/// Which rungs each member watches, and where its values stand among them.
#[derive(Clone)]
struct Vigil {
    /// By member: a bit for each rung.
    watched: Vec<u64>,
    words: usize,
    tracker: Tracker,
}

impl Vigil {
    #[inline(always)]
    fn watch(&mut self, member: usize, rung: u32, on: bool) {
        let word = &mut self.watched[member * self.words + rung as usize / 64];
        *word = *word & !(1 << (rung % 64)) | u64::from(on) << (rung % 64);
    }
}

pub struct Truths<'s> {
    listeners: &'s Listeners,
    homes: &'s [Home],
    entities: Range<u32>,
    vigil: Vigil,
    /// As before the first month, with the pairs that are eligible then.
    start: (Vigil, Vec<Flip>),
    passages: List<Passage>,
    crossings: List<Crossing>,
    /// The bits that follow the flags which have changed, and whether they are now to be set.
    flagged: List<(Flip, bool)>,
}

impl<'s> Truths<'s> {
    pub fn new(listeners: &'s Listeners, homes: &'s [Home], pairs: &Pairs, start: &Store) -> Self {
        let words = listeners.is_sensor.len() / 64 + 1;
        let mut vigil =
            Vigil { watched: vec![0; homes.len() * words], words, tracker: Tracker::new(listeners, homes, start) };
        for (rung, _) in (0..).zip(&listeners.is_sensor).filter(|(_, is_sensor)| !**is_sensor) {
            let members = pairs.dials[listeners.edges[rung as usize].clock as usize].members();
            members.for_each(|member| vigil.watch(member as usize, rung, true));
        }
        let mut eligible = Vec::new();
        for (ticket, dial, bits) in pairs.at_the_start().filter(|(_, dial, bits)| dial.signature.gates_open(*bits)) {
            let rungs = listeners.sensors_of(ticket.clock).iter().flat_map(|sensor| sensor.rungs);
            rungs.for_each(|rung| vigil.watch(dial.member(ticket), rung, true));
            eligible.extend(dial.signature.passes(bits).then_some(Flip { ticket, mask: 0 }));
        }
        let entities = homes[0].entity.0..homes[0].entity.0 + homes.len() as u32;
        Self {
            listeners,
            homes,
            entities,
            start: (vigil.clone(), eligible),
            vigil,
            passages: List::default(),
            crossings: List::default(),
            flagged: List::default(),
        }
    }

    pub fn reset(&mut self, pairs: &mut Pairs) {
        let (start, eligible) = &self.start;
        self.vigil.watched.clone_from(&start.watched);
        self.vigil.tracker.copy_from(&start.tracker);
        pairs.flips.extend(eligible.iter().copied());
    }

    /// Looks at what the rules wrote. Returns whether anything at all needs to be heard of.
    #[inline(always)]
    pub fn sweep<S: Simd>(&mut self, simd: S, state: &State) -> bool {
        self.vigil.tracker.sweep(simd, self.listeners, self.homes, &state.store);
        !(self.vigil.tracker.is_settled() & state.changes.is_empty())
    }

    #[inline(always)]
    pub fn hear(&mut self, state: &State, pairs: &mut Pairs, now: u32) {
        let (listeners, changes, tracker) = (self.listeners, &state.changes, &mut self.vigil.tracker);
        tracker.note_writes(listeners, &self.entities, &changes.columns.0);
        if !tracker.is_settled() {
            tracker.settle(listeners, self.homes, &state.store, &mut self.passages);
            find_crossings(&mut self.passages, &self.vigil.watched, self.vigil.words, &mut self.crossings);
            cross(&mut self.crossings, &listeners.edges, &pairs.dials, &mut pairs.flips);
        }
        if listeners.has_readers {
            self.tell_readers(state, pairs);
        }
        if !pairs.flips.is_empty() {
            pairs.flip(now);
        }
        if !changes.flags.0.is_empty() {
            self.hear_of_flags(state, pairs, now);
        }
        if !changes.world.0.is_empty() {
            self.hear_of_the_world(state, pairs, now);
        }
        if !pairs.stirring.is_empty() {
            self.stir(&state.store, pairs, now);
        }
    }

    #[inline(never)]
    fn tell_readers(&self, state: &State, pairs: &mut Pairs) {
        for &(entity, column) in state.changes.columns.0.iter().filter(|write| self.entities.contains(&write.0.0)) {
            for &clock in &self.listeners.own[column.index()].readers {
                let (dial, member) = (&pairs.dials[clock as usize], entity.0 - self.entities.start);
                pairs
                    .flips
                    .offer(Flip { ticket: dial.ticket(clock, member), mask: 0 }, dial.members().contains(&member));
            }
        }
    }

    #[inline(never)]
    fn hear_of_flags(&mut self, state: &State, pairs: &mut Pairs, now: u32) {
        for &(entity, flag) in &state.changes.flags.0 {
            let (is_on, member) = (state.store.flags.get(entity, flag), entity.0.wrapping_sub(self.entities.start));
            let edges = self.listeners.of_flag(flag);
            let mut flagged = self.flagged.tail(edges.len());
            for &(Edge { clock, mask }, wanted) in edges {
                let dial = &pairs.dials[clock as usize];
                flagged.offer(
                    (Flip { ticket: dial.ticket(clock, member), mask }, is_on == wanted),
                    dial.members().contains(&member),
                );
            }
        }
        let flagged = self.flagged.drain();
        warm(flagged.iter().map(|(flip, _)| pairs.all[flip.ticket.pair as usize].bits));
        for &(Flip { ticket, mask }, holds) in flagged {
            // A flag may have been set and unset again, so the bits are compared, not just flipped.
            let mask = (pairs.all[ticket.pair as usize].bits ^ (mask * u32::from(holds))) & mask;
            pairs.flip_with_care(Flip { ticket, mask }, now);
        }
    }

    #[inline(never)]
    fn hear_of_the_world(&mut self, state: &State, pairs: &mut Pairs, now: u32) {
        let listeners = self.listeners;
        for &column in &state.changes.world.0 {
            let passed = self.vigil.tracker.move_world(listeners, column, state.store.get(Home::WORLD, column));
            let readers = listeners.world[column.index()].readers.iter().map(|&clock| Edge { clock, mask: 0 });
            for Edge { clock, mask } in listeners.edges[passed].iter().copied().chain(readers) {
                let dial = pairs.dials[clock as usize].clone();
                dial.members()
                    .for_each(|member| pairs.flip_with_care(Flip { ticket: dial.ticket(clock, member), mask }, now));
            }
        }
    }

    /// Switches each stirring pair's sensors on or off as its gates now stand, and reads them afresh.
    #[inline(never)]
    fn stir(&mut self, store: &Store, pairs: &mut Pairs, now: u32) {
        // Sensors are no part of any gate, so the list does not grow meanwhile.
        for index in 0..pairs.stirring.items().len() {
            let ticket = pairs.stirring.items()[index];
            let (dial, bits) = (&pairs.dials[ticket.clock as usize], pairs.all[ticket.pair as usize].bits);
            let (member, is_open) = (dial.member(ticket), dial.signature.gates_open(bits));
            let mut mask = 0;
            for sensor in self.listeners.sensors_of(ticket.clock) {
                sensor.rungs.into_iter().for_each(|rung| self.vigil.watch(member, rung, is_open));
                let holds = sensor.test.holds(store.get(self.homes[member], sensor.test.column)) == sensor.wanted;
                mask |= (bits ^ (sensor.mask * u32::from(holds))) & sensor.mask;
            }
            pairs.flip_with_care(Flip { ticket, mask }, now);
        }
        pairs.stirring.clear();
    }
}

/// Each round takes one word of each passage, so that no loop runs a number of times that the processor would have to
/// guess afresh for each item.
#[inline(never)]
fn find_crossings(passages: &mut List<Passage>, watched: &[u64], words: usize, crossings: &mut List<Crossing>) {
    while !passages.is_empty() {
        let mut crossings = crossings.tail(passages.items().len());
        passages.sift(|Passage { member, first, end }| {
            let word = *first / 64;
            let stop = (*end).min(word * 64 + 64);
            let passed = ((1u128 << (stop - *first)) - 1) as u64;
            let rungs = passed << (*first % 64) & watched[*member as usize * words + word as usize];
            crossings.offer(Crossing { member: *member, word, rungs }, rungs != 0);
            *first = stop;
            stop < *end
        });
    }
}

/// Likewise, each round takes one rung of each word.
#[inline(never)]
fn cross(crossings: &mut List<Crossing>, edges: &[Edge], dials: &[Dial], flips: &mut List<Flip>) {
    while !crossings.is_empty() {
        let mut flips = flips.tail(crossings.items().len());
        crossings.sift(|Crossing { member, word, rungs }| {
            let Edge { clock, mask } = edges[(*word * 64 + rungs.trailing_zeros()) as usize];
            flips.offer(Flip { ticket: dials[clock as usize].ticket(clock, *member), mask }, true);
            *rungs &= *rungs - 1;
            *rungs != 0
        });
    }
}
