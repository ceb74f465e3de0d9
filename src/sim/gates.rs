//! Which clocks are awake, and which of those have to be judged again.

use fearless_simd::Simd;
use prefetch_index::prefetch_index;

use super::judge::Judge;
use super::list::Roster;
use super::mask::{Gist, Mask, any};
use super::news::News;
use crate::bytecode::{Circuit, Conjunction};

/// All that most clocks are judged by, in one line of the cache.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Entrance {
    /// Those for whom the gate is open.
    pub open: Mask,
    pub hurdles: Conjunction,
}

/// A bit for each of 64 clocks.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    /// Its gate is open for someone.
    awake: u64,
    /// It is to be judged in the next roll.
    pub stirred: u64,
    /// Someone was eligible when it was last judged.
    pub running: u64,
    /// It has been running at some time in this campaign.
    pub has_run: u64,
}

pub struct Gates<'s> {
    circuit: &'s Circuit,
    everyone: Mask,
    /// By clock.
    pub entrances: Vec<Entrance>,
    pub marks: Vec<Marks>,
    /// By clock: those for whom its gate is open.
    reach: Vec<Gist>,
    /// By clock: those for whom a harder part of its hurdles may have changed since it was judged.
    pub doubts: Vec<Gist>,
    /// The clocks whose gates may have opened or shut.
    swinging: Roster,
    /// Something has been left for the next roll.
    pub is_unsettled: bool,
}

impl<'s> Gates<'s> {
    pub fn new(circuit: &'s Circuit) -> Self {
        let clocks = circuit.clocks.len();
        Self {
            circuit,
            everyone: Mask::NONE,
            entrances: circuit.hurdles.iter().map(|&hurdles| Entrance { open: Mask::NONE, hurdles }).collect(),
            marks: vec![Marks::default(); clocks.div_ceil(64)],
            reach: vec![Gist::NONE; clocks],
            doubts: vec![Gist::NONE; clocks],
            swinging: Roster::new(clocks),
            is_unsettled: true,
        }
    }

    pub fn reset(&mut self, everyone: Mask) {
        self.everyone = everyone;
        self.entrances.iter_mut().for_each(|entrance| entrance.open = Mask::NONE);
        self.reach.fill(Gist::NONE);
        self.marks.fill(Marks::default());
        (0..self.entrances.len() as u32).for_each(|clock| self.swinging.enrol(clock, true));
        self.is_unsettled = true;
    }

    /// A bit for each clock whose gate is open for someone.
    #[inline(always)]
    pub fn awake(&self) -> impl Iterator<Item = u64> {
        self.marks.iter().map(|marks| marks.awake)
    }

    /// Has a clock judged in the next roll.
    #[inline(always)]
    pub fn stir(&mut self, clock: u32) {
        let marks = &mut self.marks[clock as usize / 64];
        marks.stirred |= marks.awake & 1 << (clock % 64);
        self.is_unsettled = true;
    }

    /// Marks the clocks that the news concerns, and opens and shuts their gates.
    #[inline(always)]
    pub fn wake<S: Simd>(&mut self, judge: impl Judge<S>, news: &mut News, is_stormy: bool) {
        let (circuit, marks) = (self.circuit, self.marks.as_mut_slice());
        let (mut swinging, reach) = (self.swinging.open(), self.reach.as_mut_slice());
        if is_stormy {
            news.drop_where(&circuit.is_routine);
        }
        news.atoms().iter().for_each(|&atom| circuit.fetch_listeners(atom));
        for (atom, whom) in news.drain() {
            let [in_gates, on_the_surface, in_the_depths] = circuit.listeners(atom);
            let mut stir = |clock: u32| {
                marks[clock as usize / 64].stirred |= u64::from(reach[clock as usize].meets(whom)) << (clock % 64);
            };
            in_gates.iter().for_each(|&clock| swinging.enrol(clock, true));
            on_the_surface.iter().for_each(|&clock| stir(clock));
            for &clock in in_the_depths {
                stir(clock);
                self.doubts[clock as usize].0 |= whom.0;
            }
        }
        drop(swinging);
        self.swing(judge);
        if is_stormy {
            self.doubts[circuit.plain..].fill(Gist::ALL);
            self.marks
                .iter_mut()
                .zip(&circuit.fickle)
                .for_each(|(marks, fickle)| marks.stirred |= marks.awake & fickle);
        }
        self.is_unsettled = false;
    }

    #[inline(always)]
    fn swing<S: Simd>(&mut self, mut judge: impl Judge<S>) {
        let (simd, circuit, marks, reach) =
            (judge.simd(), self.circuit, self.marks.as_mut_slice(), self.reach.as_mut_slice());
        let (entrances, everyone) = (self.entrances.as_mut_slice(), self.everyone.bits(simd));
        let gates = &circuit.gates[..entrances.len()];
        for &clock in self.swinging.items() {
            prefetch_index(&*entrances, clock as usize);
            gates[clock as usize].fetch(&circuit.couples);
        }
        for &clock in self.swinging.drain() {
            let open = judge.narrow(&gates[clock as usize], everyone, clock);
            let (entrance, marks) = (&mut entrances[clock as usize], &mut marks[clock as usize / 64]);
            marks.stirred |= u64::from(any(open ^ entrance.open.bits(simd))) << (clock % 64);
            marks.awake = marks.awake & !(1 << (clock % 64)) | u64::from(any(open)) << (clock % 64);
            entrance.open = Mask::from_bits(open);
            reach[clock as usize] = Gist::of(&entrance.open);
        }
    }
}
