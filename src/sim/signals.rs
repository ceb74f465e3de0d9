//! Keeps the truth of every flag and rung, for the members of a panel, in step with the state.

use fearless_simd::Simd;

use super::mask::{Gist, Mask};
use super::news::News;
use super::seating::Seating;
use super::state::State;
use super::table::Table;
use super::tracker::Tracker;
use crate::bytecode::{Circuit, Column, Flag, Home, Store, UNHEARD};
use crate::model::Symbol;

/// Telling the listeners of one value's move costs about as much as judging this many clocks, of which most are asleep.
const CLOCKS_PER_MOVE: usize = 24;
const FEW_MOVES: usize = 4;

pub struct Signals<'s> {
    pub circuit: &'s Circuit,
    seating: Seating<'s>,
    /// By atom. A puzzle's is not kept here.
    pub truths: Vec<Mask>,
    pub tracker: Tracker,
    /// By campaign, and by ladder of the world: the footing of its value.
    world: Vec<usize>,
    pub news: News,
    /// So many fickle rungs have been passed that they are not listed, and all who read any are to be judged.
    pub is_stormy: bool,
}

impl<'s> Signals<'s> {
    pub fn new(circuit: &'s Circuit, seating: Seating<'s>, store: &Store) -> Self {
        let mut truths = vec![Mask::NONE; circuit.atoms()];
        truths[0] = Mask::ALL;
        let tracker = Tracker::new(circuit, &seating, store, &mut truths);
        for (flag, &atom) in (0..).map(Flag).zip(&circuit.flags).filter(|flag| *flag.1 != UNHEARD) {
            let holders = seating.members().filter(|member| store.flags.get(member.2.entity, flag));
            truths[atom as usize] = Mask::of(holders.map(|member| member.0));
        }
        let world = vec![0; seating.campaigns * circuit.world.all.len()];
        let news = News::new(circuit.atoms());
        let mut signals = Self { circuit, seating, truths, tracker, world, news, is_stormy: false };
        for campaign in 0..seating.campaigns {
            circuit.world.all.iter().for_each(|ladder| signals.move_the_world(campaign, ladder.column, store));
        }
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
        self.news.drain().for_each(drop);
    }

    /// Takes in the writes that were announced.
    #[inline(always)]
    pub fn hear(&mut self, campaign: usize, state: &State, columns: &[(Symbol, Column)], flags: &[(Symbol, Flag)]) {
        let (seating, first) = (self.seating, self.seating.first_of(campaign));
        self.tracker.note_writes(self.circuit, &seating, campaign, columns);
        let (atoms, truths) = (self.circuit.flags.as_slice(), self.truths.as_mut_slice());
        let mut news = self.news.open();
        for &(entity, flag) in flags {
            let (place, atom) = (seating.place_of(entity), atoms[flag.index()]);
            if place < seating.homes.len() && atom != UNHEARD {
                let member = (first + place) as u8;
                truths[atom as usize].put(member, state.store.flags.get(entity, flag));
                news.note(atom, Gist::of_one(member));
            }
        }
        drop(news);
        for &column in state.changes.world.items() {
            self.move_the_world(campaign, Column(column), &state.store);
        }
    }

    #[inline(always)]
    fn move_the_world(&mut self, campaign: usize, column: Column, store: &Store) {
        let place = self.circuit.world.by_column[column.index()] as usize;
        let Some(ladder) = self.circuit.world.all.get(place) else { return };
        let after = ladder.footing(store.get(Home::WORLD, column));
        let before = std::mem::replace(&mut self.world[campaign * self.circuit.world.all.len() + place], after);
        let party = self.seating.party(campaign);
        for rung in &ladder.rungs[before.min(after)..before.max(after)] {
            self.truths[rung.atom as usize].copy_among(&party, &Mask::uniform(after > before));
            self.news.note(rung.atom, Gist::of(&party));
        }
    }

    /// Turns over the rungs that the members' values have passed.
    #[inline(always)]
    pub fn settle<S: Simd>(&mut self, simd: S, tables: &[Table]) {
        self.is_stormy = self.tracker.moves() > self.circuit.clocks.len() / CLOCKS_PER_MOVE + FEW_MOVES;
        let (truths, mut news) = (self.truths.as_mut_slice(), self.news.open());
        self.tracker.settle(
            simd,
            tables,
            #[inline(always)]
            |turns, is_fickle| {
                turns.each(|rung, member| truths[rung as usize].toggle(member));
                if !(is_fickle & self.is_stormy) {
                    turns.each(|rung, member| news.note(rung, Gist::of_one(member)));
                }
            },
        );
    }
}

pub struct Saved(Vec<Mask>, Tracker, Vec<usize>);
