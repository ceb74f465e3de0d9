//! Keeps the truth of every flag and rung, for the members of a panel, in step with the state.

use super::list::Roster;
use super::mask::Mask;
use super::state::State;
use super::tracker::{Tracker, walk};
use crate::bytecode::{Circuit, Column, Flag, Home, Store, UNHEARD};
use crate::model::Symbol;

/// Telling the listeners of one value's move costs about as much as judging this many clocks, of which most are asleep.
const CLOCKS_PER_MOVE: usize = 24;
const FEW_MOVES: usize = 4;

pub struct Signals<'s> {
    circuit: &'s Circuit,
    homes: &'s [Home],
    /// By atom. A puzzle's is filled in when it is needed.
    pub truths: Vec<Mask>,
    pub tracker: Tracker,
    /// By ladder of the world: the footing of its value.
    world: Vec<usize>,
    /// The atoms that may have changed.
    pub shaken: Roster,
    /// So many fickle rungs have been passed that they are not listed, and all who read any are to be judged.
    pub is_stormy: bool,
}

impl<'s> Signals<'s> {
    pub fn new(circuit: &'s Circuit, homes: &'s [Home], store: &Store) -> Self {
        let mut truths = vec![Mask::NONE; circuit.atoms()];
        truths[0] = Mask::ALL;
        let tracker = Tracker::new(circuit, homes, store, &mut truths);
        for (truth, &flag) in truths[circuit.heights.len()..].iter_mut().zip(&circuit.heard_flags) {
            let members = (0..=u8::MAX).zip(homes);
            members.for_each(|(member, home)| truth.put(member, store.flags.get(home.entity, flag)));
        }
        let world = circuit.world.all.iter().map(|ladder| ladder.rungs.start as usize).collect();
        let shaken = Roster::new(circuit.atoms());
        let mut signals = Self { circuit, homes, truths, tracker, world, shaken, is_stormy: false };
        circuit.world.all.iter().for_each(|ladder| signals.move_the_world(ladder.column, store));
        signals
    }

    /// A copy of all that a campaign changes.
    pub fn save(&self) -> Saved {
        Saved(self.truths.clone(), self.tracker.clone(), self.world.clone())
    }

    pub fn restore(&mut self, Saved(truths, tracker, world): &Saved) {
        self.truths.clone_from(truths);
        self.tracker.copy_from(tracker);
        self.world.clone_from(world);
        self.shaken.drain();
    }

    /// Takes in the writes that were announced.
    #[inline(always)]
    pub fn hear(&mut self, state: &State, columns: &[(Symbol, Column)], flags: &[(Symbol, Flag)]) {
        let (first, count) = (self.homes[0].entity.0, self.homes.len() as u32);
        self.tracker.note_writes(self.circuit, self.homes, columns);
        let (atoms, truths) = (self.circuit.flags.as_slice(), self.truths.as_mut_slice());
        let mut shaken = self.shaken.open();
        for &(entity, flag) in flags {
            let (member, atom) = (entity.0.wrapping_sub(first), atoms[flag.index()]);
            if member < count && atom != UNHEARD {
                truths[atom as usize].put(member as u8, state.store.flags.get(entity, flag));
                shaken.enrol(atom, true);
            }
        }
        drop(shaken);
        for &column in state.changes.world.items() {
            self.move_the_world(Column(column), &state.store);
        }
    }

    #[inline(always)]
    fn move_the_world(&mut self, column: Column, store: &Store) {
        let place = self.circuit.world.by_column[column.index()] as usize;
        let Some(&footing) = self.world.get(place) else { return };
        self.world[place] = walk(&self.circuit.heights, footing, store.get(Home::WORLD, column), |rung| {
            self.truths[rung] = Mask::uniform(rung >= footing);
            self.shaken.enrol(rung as u32, true);
        });
    }

    /// Turns over the rungs that the members' values have passed.
    #[inline(always)]
    pub fn settle(&mut self, store: &Store) {
        self.is_stormy = self.tracker.moves() > self.circuit.clocks.len() / CLOCKS_PER_MOVE + FEW_MOVES;
        self.tracker.settle(&self.circuit.heights, store, &mut self.truths, &mut self.shaken, self.is_stormy);
    }
}

pub struct Saved(Vec<Mask>, Tracker, Vec<usize>);
