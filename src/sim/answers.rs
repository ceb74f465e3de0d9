//! What a panel remembers of its puzzles.

use fearless_simd::Simd;

use super::list::Roster;
use super::mask::{Gist, Mask, WIDTH, any};
use super::seating::Seating;
use crate::bytecode::{Circuit, LANES, Lanes, Watch};

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Answer {
    /// The members whose answer stands.
    pub known: Mask,
    pub truth: Mask,
}

pub struct Answers {
    /// By puzzle.
    pub all: Vec<Answer>,
    /// By puzzle: the values of a live factor, if it is polled. Only those that are `known` count.
    values: Vec<Vec<Lanes>>,
    /// By clock: the members whom the harder parts of its hurdles turned away when last asked.
    pub stuck: Vec<Mask>,
    /// By factor: the eligible members whom it applies to. Those of the plain clocks are not kept here; nor, while a
    /// lone live factor applies to nobody, are its clock's others.
    pub applied: Vec<Mask>,
    /// The polled puzzles that this roll has put.
    pub polled: Roster,
    /// The clocks that rest on one of those, and so have to be judged in the next roll too.
    pub uncertain: Roster,
}

impl Answers {
    pub fn new(circuit: &Circuit) -> Self {
        let (puzzles, clocks) = (circuit.puzzles.len(), circuit.clocks.len());
        Self {
            all: vec![Answer::default(); puzzles],
            values: vec![Vec::new(); puzzles],
            stuck: vec![Mask::NONE; clocks],
            applied: vec![Mask::NONE; circuit.factors.len()],
            polled: Roster::new(puzzles),
            uncertain: Roster::new(clocks),
        }
    }

    pub fn reset(&mut self) {
        self.all.fill(Answer::default());
        self.stuck.fill(Mask::NONE);
    }

    /// Undoes the answer of an entity in a campaign, with those that go with it. Returns whose they were.
    #[inline(always)]
    pub fn forget(&mut self, circuit: &Circuit, puzzle: u32, seating: &Seating, campaign: usize, place: usize) -> Gist {
        let (known, puzzle) = (&mut self.all[puzzle as usize].known, circuit.puzzles[puzzle as usize]);
        if puzzle.is_uniform || puzzle.watch == Watch::Columns {
            let party = seating.party(campaign);
            known.copy_among(&party, &Mask::NONE);
            return Gist::of(&party);
        }
        let member = (seating.first_of(campaign) + place) as u8;
        known.put(member, false);
        Gist::of_one(member)
    }

    #[inline(always)]
    pub fn values_of(&mut self, puzzle: u32) -> &mut [Lanes] {
        let values = &mut self.values[puzzle as usize];
        values.resize(WIDTH / LANES, Lanes::default());
        values
    }

    /// The values of a polled factor by block, if this roll has worked them out for all of `among`.
    #[inline(always)]
    pub fn surveyed<S: Simd>(&self, simd: S, puzzle: u32, among: &Mask) -> Option<&[Lanes]> {
        let (values, known) = (&self.values[puzzle as usize], &self.all[puzzle as usize].known);
        (!values.is_empty() && !any(among.bits(simd) & !known.bits(simd))).then_some(values)
    }

    /// Ends a roll, and returns the clocks that rested on what it polled.
    #[inline(always)]
    pub fn forget_polled(&mut self) -> &[u32] {
        self.polled.drain().iter().for_each(|&puzzle| self.all[puzzle as usize].known = Mask::NONE);
        let clocks = self.uncertain.drain();
        clocks.iter().for_each(|&clock| self.stuck[clock as usize] = Mask::NONE);
        clocks
    }
}
