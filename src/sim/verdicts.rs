//! Who is eligible for each event and which factors apply to them; and from that, whose hazard has changed.
//!
//! Each stage is a loop with few branches to guess, which leaves a shorter list for the next. The plain clocks go
//! through the stages first, with a judge that calls nothing.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::Simd;
use prefetch_index::prefetch_index;

use super::clocks::Clocks;
use super::judge::Judge;
use super::list::{List, Roster};
use super::mask::{Gist, Mask, WIDTH, any, ones};
use super::news::News;
use super::pacing::Tempo;
use crate::bytecode::{Circuit, Conjunction, TABLED_FACTORS};

/// More members than this are seldom in one [`Crew`].
const TURNS: usize = 2;

/// All that most clocks are judged by, in one line of the cache.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Entrance {
    /// Those for whom the gate is open.
    open: Mask,
    hurdles: Conjunction,
}

#[derive(Clone, Copy, Default)]
struct Look {
    members: Mask,
    clock: u32,
}

/// A bit for each of 64 members whose hazard may have changed.
#[derive(Clone, Copy, Default)]
struct Crew {
    clock: u32,
    first: u8,
    members: u64,
}

/// A bit for each of 64 clocks.
#[derive(Clone, Copy, Default)]
struct Marks {
    /// Its gate is open for someone.
    awake: u64,
    /// It is to be judged in the next roll.
    stirred: u64,
    /// Someone was eligible when it was last judged.
    running: u64,
}

impl Marks {
    #[inline(always)]
    fn stir(all: &mut [Self], clock: u32) {
        let marks = &mut all[clock as usize / 64];
        marks.stirred |= marks.awake & 1 << (clock % 64);
    }
}

pub struct Verdicts<'s> {
    circuit: &'s Circuit,
    everyone: Mask,
    /// By clock.
    entrances: Vec<Entrance>,
    /// For each clock in turn: the members who are eligible, then those of them to whom each factor applies.
    findings: Vec<Mask>,
    marks: Vec<Marks>,
    /// By clock: those for whom its gate is open.
    reach: Vec<Gist>,
    /// By clock: those for whom a harder part of its hurdles may have changed since it was judged.
    doubts: Vec<Gist>,
    /// The clocks whose gates may have opened or shut.
    swinging: Roster,
    /// The clocks that are being looked at, each with the members that are eligible; and once weighed, with those
    /// whose hazard may have changed.
    looks: List<Look>,
    /// The places in `looks` that have any such members.
    changed: List<u32>,
    crews: List<Crew>,
    /// Something has been left for the next roll.
    pub is_unsettled: bool,
}

impl<'s> Verdicts<'s> {
    pub fn new(circuit: &'s Circuit, members: usize) -> Self {
        let clocks = circuit.clocks.len();
        Self {
            circuit,
            everyone: Mask::of_first(members),
            entrances: circuit.hurdles.iter().map(|&hurdles| Entrance { open: Mask::NONE, hurdles }).collect(),
            findings: vec![Mask::NONE; clocks + circuit.factors.len() + TABLED_FACTORS],
            marks: vec![Marks::default(); clocks.div_ceil(64)],
            reach: vec![Gist::NONE; clocks],
            doubts: vec![Gist::NONE; clocks],
            swinging: Roster::new(clocks),
            looks: List::default(),
            changed: List::default(),
            crews: List::default(),
            is_unsettled: true,
        }
    }

    pub fn reset(&mut self) {
        self.reach.fill(Gist::NONE);
        self.marks.fill(Marks::default());
        for (clock, entrance) in (0..).zip(&mut self.entrances) {
            (entrance.open, self.findings[first_finding(clock, self.circuit.first_factors[clock as usize])]) =
                Default::default();
            self.swinging.enrol(clock, true);
        }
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
        Marks::stir(&mut self.marks, clock);
        self.is_unsettled = true;
    }

    /// Stops a member's clock, which has come up. The next roll starts it again, if it is still eligible.
    #[inline(always)]
    pub fn stop(&mut self, clock: u32, member: u8) {
        self.findings[first_finding(clock, self.circuit.first_factors[clock as usize])].toggle(member);
        self.stir(clock);
    }

    /// Marks the clocks that the news concerns, and opens and shuts their gates.
    #[inline(always)]
    pub fn wake<S: Simd>(&mut self, mut judge: impl Judge<S>, news: &mut News, is_stormy: bool) {
        let (simd, circuit, marks) = (judge.simd(), self.circuit, self.marks.as_mut_slice());
        let (mut swinging, reach) = (self.swinging.open(), self.reach.as_mut_slice());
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
        if is_stormy {
            self.doubts[circuit.plain..].fill(Gist::ALL);
            marks.iter_mut().zip(&circuit.fickle).for_each(|(marks, fickle)| marks.stirred |= marks.awake & fickle);
        }
        self.is_unsettled = false;
    }

    /// Finds who is eligible now, for the marked clocks in a range; none before it may be marked. Returns whether any
    /// is to be weighed.
    #[inline(always)]
    pub fn judge<S: Simd>(&mut self, mut judge: impl Judge<S>, clocks: Range<usize>) -> bool {
        let (first_word, count) = (clocks.start / 64, clocks.end);
        let (simd, entrances, doubts) = (judge.simd(), &self.entrances[..count], &mut self.doubts[..count]);
        self.looks.clear();
        let mut looks = self.looks.tail(clocks.len());
        for (word, marks) in self.marks[..count.div_ceil(64)].iter_mut().enumerate().skip(first_word) {
            let stirred = marks.stirred & u64::MAX >> (word * 64 + 64).saturating_sub(count);
            let (was_running, mut running) = (marks.running, marks.running & !stirred);
            for bit in ones(stirred) {
                let clock = word * 64 + bit as usize;
                let Entrance { open, hurdles } = &entrances[clock];
                let eligible = judge.admits(hurdles, open.bits(simd), clock as u32, &mut doubts[clock]);
                running |= u64::from(any(eligible)) << bit;
                let look = Look { members: Mask::from_bits(eligible), clock: clock as u32 };
                looks.offer(look, (running | was_running) >> bit & 1 == 1);
            }
            (marks.stirred, marks.running) = (marks.stirred ^ stirred, running);
        }
        drop(looks);
        !self.looks.is_empty()
    }

    /// Finds whom each factor applies to, and notes the looks at which anything has changed.
    #[inline(always)]
    pub fn weigh<S: Simd>(&mut self, mut judge: impl Judge<S>) {
        let (simd, findings) = (judge.simd(), self.findings.as_mut_slice());
        let (first_factors, whens) = (self.circuit.first_factors.as_slice(), self.circuit.whens.as_slice());
        let mut changed = self.changed.tail(self.looks.length());
        for (place, &mut Look { ref mut members, clock }) in self.looks.items_mut().iter_mut().enumerate() {
            let [first, end] = [0, 1].map(|later| first_factors[clock as usize..][..2][later]);
            let whens = &whens[first as usize..end as usize];
            let findings = &mut findings[first_finding(clock, first)..][..whens.len() + 1];
            let (eligible, mut stale) = (members.bits(simd), Mask::NONE.bits(simd));
            let before = std::mem::replace(&mut findings[0], *members).bits(simd);
            for (index, when) in whens.iter().enumerate() {
                let (now, revalued) = judge.applies(first as usize + index, when, eligible, clock);
                stale |= now ^ findings[index + 1].bits(simd) | revalued;
                findings[index + 1] = Mask::from_bits(now);
            }
            let stale = stale & eligible | before ^ eligible;
            *members = Mask::from_bits(stale);
            changed.offer(place as u32, any(stale));
        }
    }

    /// Works out each hazard that may have changed.
    #[inline(always)]
    pub fn pace<S: Simd>(&mut self, mut judge: impl Judge<S>, tempo: &Tempo, clocks: &mut Clocks) {
        let (looks, earlier) = (self.looks.items_mut(), clocks.noted());
        if self.changed.is_empty() {
            return;
        }
        let mut crews = self.crews.tail(self.changed.length() * WIDTH / 64);
        for &mut place in self.changed.drain() {
            let Look { ref mut members, clock } = looks[place as usize];
            clocks.start(clock);
            prefetch_index(&tempo.hazards, tempo.tables[clock as usize].first as usize);
            let applied = || &self.findings[first_finding(clock, self.circuit.first_factors[clock as usize]) + 1..];
            judge.pace_in_bulk(clock, applied, members, clocks);
            members
                .words()
                .into_iter()
                .for_each(|(first, members)| crews.offer(Crew { clock, first, members }, members != 0));
        }
        drop(crews);
        // A loop over so few members would end with a wrong guess, so the crews take turns.
        for _ in 0..TURNS {
            let mut shifting = clocks.shifting(self.crews.length());
            self.crews.sift(
                #[inline(always)]
                |Crew { clock, first, members }| {
                    shifting.note(*clock, *first + members.trailing_zeros() as u8);
                    *members &= *members - 1;
                    *members != 0
                },
            );
        }
        for &mut Crew { clock, first, members } in self.crews.drain() {
            let mut shifting = clocks.shifting(64);
            ones(members).for_each(|bit| shifting.note(clock, first + bit as u8));
        }
        let (findings, tables, hazards) = (self.findings.as_slice(), tempo.tables.as_slice(), tempo.hazards.as_slice());
        clocks.set_hazards(
            earlier,
            #[inline(always)]
            |clock, member| {
                let table = tables[clock as usize];
                let findings = &findings[first_finding(clock, table.first_factor)..];
                let (eligible, applied) = (&findings[0], &findings[1..]);
                let bits = applied[..TABLED_FACTORS].iter().rfold(0, |bits, it| bits * 2 + u32::from(it.get(member)));
                let hazard =
                    judge.hazard(hazards[(table.first + (bits & table.all_bits)) as usize], clock, applied, member);
                select_unpredictable(eligible.get(member), hazard, 0)
            },
        );
    }
}

#[inline(always)]
fn first_finding(clock: u32, first_factor: u32) -> usize {
    clock as usize + first_factor as usize
}
