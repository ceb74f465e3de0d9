//! Who is eligible for each event and which factors apply to them; and from that, whose hazard has changed.
//!
//! Each stage is a loop with few branches to guess, which leaves a shorter list for the next. The plain clocks go
//! through the stages first, with a judge that calls nothing.

use std::hint::select_unpredictable;

use fearless_simd::Simd;
use prefetch_index::prefetch_index;

use super::clocks::Clocks;
use super::judge::Judge;
use super::list::{List, Roster};
use super::mask::{Gist, Mask, WIDTH, any, members, ones};
use super::news::News;
use super::pacing::Tempo;
use crate::bytecode::{Circuit, TABLED_FACTORS};

const TURNS: usize = 4;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Verdict {
    /// Those for whom the gate is open.
    open: Mask,
    /// Those whose clock is running.
    eligible: Mask,
}

#[derive(Clone, Copy, Default)]
struct Look {
    members: Mask,
    clock: u32,
    matters: bool,
}

/// A bit for each of 64 clocks.
#[derive(Clone, Copy, Default)]
struct Marks {
    /// Its gate is open for someone.
    awake: u64,
    /// It is to be judged in the next roll.
    stirred: u64,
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
    all: Vec<Verdict>,
    /// By factor: the eligible members that it applies to.
    applied: Vec<Mask>,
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
    /// Something has been left for the next roll.
    pub is_unsettled: bool,
}

impl<'s> Verdicts<'s> {
    pub fn new(circuit: &'s Circuit, members: usize) -> Self {
        let clocks = circuit.clocks.len();
        Self {
            circuit,
            everyone: Mask::of_first(members),
            all: vec![Verdict::default(); clocks],
            applied: vec![Mask::NONE; circuit.factors.len() + TABLED_FACTORS],
            marks: vec![Marks::default(); clocks.div_ceil(64)],
            reach: vec![Gist::NONE; clocks],
            doubts: vec![Gist::NONE; clocks],
            swinging: Roster::new(clocks),
            looks: List::default(),
            changed: List::default(),
            is_unsettled: true,
        }
    }

    pub fn reset(&mut self) {
        self.all.fill(Verdict::default());
        self.reach.fill(Gist::NONE);
        self.marks.fill(Marks::default());
        (0..self.all.len() as u32).for_each(|clock| self.swinging.enrol(clock, true));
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
        self.all[clock as usize].eligible.toggle(member);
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
        let (verdicts, everyone) = (self.all.as_mut_slice(), self.everyone.bits(simd));
        let gates = &circuit.gates[..verdicts.len()];
        for &clock in self.swinging.items() {
            prefetch_index(&*verdicts, clock as usize);
            gates[clock as usize].fetch(&circuit.literals);
        }
        for &clock in self.swinging.drain() {
            let open = judge.narrow(&gates[clock as usize], everyone, clock);
            let (verdict, marks) = (&mut verdicts[clock as usize], &mut marks[clock as usize / 64]);
            marks.stirred |= u64::from(any(open ^ verdict.open.bits(simd))) << (clock % 64);
            marks.awake = marks.awake & !(1 << (clock % 64)) | u64::from(any(open)) << (clock % 64);
            verdict.open = Mask::from_bits(open);
            reach[clock as usize] = Gist::of(&verdict.open);
        }
        if is_stormy {
            self.doubts[circuit.plain..].fill(Gist::ALL);
            marks.iter_mut().zip(&circuit.fickle).for_each(|(marks, fickle)| marks.stirred |= marks.awake & fickle);
        }
        self.is_unsettled = false;
    }

    /// Finds who is eligible now, for the marked clocks among the first `count`. Returns whether any is to be weighed.
    #[inline(always)]
    pub fn judge<S: Simd>(&mut self, mut judge: impl Judge<S>, count: usize) -> bool {
        let (simd, verdicts, hurdles) = (judge.simd(), &self.all[..count], &self.circuit.hurdles[..count]);
        self.looks.clear();
        let (mut looks, doubts) = (self.looks.tail(count), &mut self.doubts[..count]);
        for (word, marks) in self.marks[..count.div_ceil(64)].iter_mut().enumerate() {
            let stirred = marks.stirred & u64::MAX >> (word * 64 + 64).saturating_sub(count);
            marks.stirred ^= stirred;
            for bit in ones(stirred) {
                let clock = word * 64 + bit as usize;
                let verdict = &verdicts[clock];
                let now = judge.admits(&hurdles[clock], verdict.open.bits(simd), clock as u32, &mut doubts[clock]);
                let matters = any(verdict.eligible.bits(simd) | now);
                looks.offer(Look { members: Mask::from_bits(now), clock: clock as u32, matters }, true);
            }
        }
        drop(looks);
        let mut changed = self.changed.tail(self.looks.length());
        self.looks.items().iter().enumerate().for_each(|(place, look)| changed.offer(place as u32, look.matters));
        drop(changed);
        !self.changed.is_empty()
    }

    /// Finds whom each factor applies to, and notes the looks at which anything has changed.
    #[inline(always)]
    pub fn weigh<S: Simd>(&mut self, mut judge: impl Judge<S>) {
        let (simd, verdicts, applied) =
            (judge.simd(), self.all.as_mut_slice(), &mut self.applied[..self.circuit.whens.len()]);
        let (clocks, whens) = (&self.circuit.clocks[..verdicts.len()], self.circuit.whens.as_slice());
        let looks = self.looks.items_mut();
        for &place in self.changed.items() {
            let Look { ref mut members, clock, ref mut matters } = looks[place as usize];
            let (eligible, mut stale) = (members.bits(simd), Mask::NONE.bits(simd));
            let before = std::mem::replace(&mut verdicts[clock as usize].eligible, *members).bits(simd);
            let factors = clocks[clock as usize].factors();
            let (whens, applied) = (&whens[factors.clone()], &mut applied[factors.clone()]);
            for (index, when) in whens.iter().enumerate() {
                let (now, revalued) = judge.applies(factors.start + index, when, eligible, clock);
                stale |= now ^ applied[index].bits(simd) | revalued;
                applied[index] = Mask::from_bits(now);
            }
            let stale = stale & eligible | before ^ eligible;
            *members = Mask::from_bits(stale);
            *matters = any(stale);
        }
        self.changed.sift(|&mut place| looks[place as usize].matters);
    }

    /// Works out each hazard that may have changed.
    #[inline(always)]
    pub fn pace<S: Simd>(&mut self, mut judge: impl Judge<S>, tempo: &Tempo, clocks: &mut Clocks) {
        let (simd, looks, earlier) = (judge.simd(), self.looks.items_mut(), clocks.noted());
        self.changed.items().iter().for_each(|&place| clocks.start(looks[place as usize].clock));
        // Most looks have few members, and a loop over so few would end with a wrong guess. So they take turns.
        for _ in 0..TURNS {
            if self.changed.is_empty() {
                break;
            }
            let mut shifting = clocks.shifting(self.changed.length());
            self.changed.sift(
                #[inline(always)]
                |&mut place| {
                    let Look { clock, members, .. } = &mut looks[place as usize];
                    let (member, has_more) = members.pop(simd);
                    shifting.note(*clock, member);
                    has_more
                },
            );
        }
        for &mut place in self.changed.drain() {
            let (Look { clock, members: rest, .. }, mut shifting) = (&looks[place as usize], clocks.shifting(WIDTH));
            members(rest.bits(simd)).for_each(|member| shifting.note(*clock, member));
        }
        let (verdicts, applied) = (self.all.as_slice(), self.applied.as_slice());
        let (tables, hazards) = (&tempo.tables[..verdicts.len()], tempo.hazards.as_slice());
        clocks.set_hazards(
            earlier,
            #[inline(always)]
            |clock, member| {
                let table = tables[clock as usize];
                let applied = &applied[table.first_factor as usize..];
                let bits = applied[..TABLED_FACTORS].iter().rfold(0, |bits, it| bits * 2 + u32::from(it.get(member)));
                let hazard =
                    judge.hazard(hazards[(table.first + (bits & table.all_bits)) as usize], clock, applied, member);
                select_unpredictable(verdicts[clock as usize].eligible.get(member), hazard, 0)
            },
        );
    }
}
