//! Who is eligible for each event and which factors apply to them; and from that, whose hazard has changed.
//!
//! Each stage is a loop with few branches to guess, which leaves a shorter list for the next. The plain clocks go
//! through the stages first, with a judge that calls nothing.

use fearless_simd::Simd;

use super::clocks::Clocks;
use super::judge::Judge;
use super::list::{List, Roster};
use super::mask::{Mask, any, members, ones};
use super::pacing::Tempo;
use crate::bytecode::{Circuit, TABLED_FACTORS};

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Verdict {
    /// Those for whom the gate is open.
    open: Mask,
    /// Those whose clock is running.
    eligible: Mask,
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
    /// The clocks whose gates may have opened or shut.
    swinging: Roster,
    /// The clocks that are being looked at, each with the members whose hazard may have changed.
    looks: List<(u32, Mask)>,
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
            swinging: Roster::new(clocks),
            looks: List::default(),
            is_unsettled: true,
        }
    }

    pub fn reset(&mut self) {
        self.all.fill(Verdict::default());
        self.marks.fill(Marks::default());
        (0..self.all.len() as u32).for_each(|clock| self.swinging.enrol(clock, true));
        self.is_unsettled = true;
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

    /// Marks the clocks that read the `shaken` atoms, and opens and shuts their gates.
    #[inline(always)]
    pub fn wake<S: Simd>(&mut self, mut judge: impl Judge<S>, shaken: &[u32], is_stormy: bool) {
        let (simd, circuit, marks) = (judge.simd(), self.circuit, self.marks.as_mut_slice());
        let mut swinging = self.swinging.open();
        for &atom in shaken {
            for listener in circuit.listeners(atom) {
                Marks::stir(marks, listener.clock);
                swinging.enrol(listener.clock, listener.in_gate);
            }
        }
        drop(swinging);
        let (verdicts, everyone) = (self.all.as_mut_slice(), self.everyone.bits(simd));
        let gates = &circuit.gates[..verdicts.len()];
        for &clock in self.swinging.drain() {
            let open = judge.narrow(&gates[clock as usize], everyone, clock);
            let (verdict, marks) = (&mut verdicts[clock as usize], &mut marks[clock as usize / 64]);
            verdict.open = Mask::from_bits(open);
            marks.awake = marks.awake & !(1 << (clock % 64)) | u64::from(any(open)) << (clock % 64);
            marks.stirred |= u64::from(any(open | verdict.eligible.bits(simd))) << (clock % 64);
        }
        if is_stormy {
            marks.iter_mut().zip(&circuit.fickle).for_each(|(marks, fickle)| marks.stirred |= marks.awake & fickle);
        }
        self.is_unsettled = false;
    }

    /// Finds who is eligible now, for the marked clocks among the first `count`. Returns whether any is to be weighed.
    #[inline(always)]
    pub fn judge<S: Simd>(&mut self, mut judge: impl Judge<S>, count: usize) -> bool {
        let (simd, verdicts, hurdles) = (judge.simd(), &mut self.all[..count], &self.circuit.hurdles[..count]);
        let mut looks = self.looks.tail(count);
        for (word, marks) in self.marks[..count.div_ceil(64)].iter_mut().enumerate() {
            let stirred = marks.stirred & u64::MAX >> (word * 64 + 64).saturating_sub(count);
            marks.stirred ^= stirred;
            for bit in ones(stirred) {
                let clock = word * 64 + bit as usize;
                let verdict = &mut verdicts[clock];
                let now = judge.narrow(&hurdles[clock], verdict.open.bits(simd), clock as u32);
                let before = verdict.eligible.bits(simd);
                verdict.eligible = Mask::from_bits(now);
                looks.offer((clock as u32, Mask::from_bits(before ^ now)), any(before | now));
            }
        }
        drop(looks);
        !self.looks.is_empty()
    }

    /// Finds whom each factor applies to, and keeps the looks at which anything has changed.
    #[inline(always)]
    pub fn weigh<S: Simd>(&mut self, mut judge: impl Judge<S>) {
        let (simd, verdicts, applied) =
            (judge.simd(), self.all.as_slice(), &mut self.applied[..self.circuit.whens.len()]);
        let (clocks, whens) = (&self.circuit.clocks[..verdicts.len()], self.circuit.whens.as_slice());
        self.looks.sift(
            #[inline(always)]
            |(clock, changed)| {
                let (eligible, factors) =
                    (verdicts[*clock as usize].eligible.bits(simd), clocks[*clock as usize].factors());
                let mut stale = Mask::NONE.bits(simd);
                for ((factor, when), applied) in factors.clone().zip(&whens[factors.clone()]).zip(&mut applied[factors])
                {
                    let (now, revalued) = judge.applies(factor, when, eligible, *clock);
                    stale |= now ^ applied.bits(simd) | revalued;
                    *applied = Mask::from_bits(now);
                }
                let stale = stale & eligible | changed.bits(simd);
                *changed = Mask::from_bits(stale);
                any(stale)
            },
        );
    }

    /// Works out each hazard that may have changed.
    #[inline(always)]
    pub fn pace<S: Simd>(&mut self, mut judge: impl Judge<S>, tempo: &Tempo, clocks: &mut Clocks) {
        for &mut (clock, ref changed) in self.looks.drain() {
            let eligible = &self.all[clock as usize].eligible;
            let applied = &self.applied[self.circuit.clocks[clock as usize].factors().start..];
            let (table, first) = (tempo.table(clock), &applied[..TABLED_FACTORS]);
            clocks.shift(
                clock,
                members(changed.bits(judge.simd())),
                #[inline(always)]
                |member| {
                    let bits = first.iter().rfold(0, |bits, applied| bits * 2 + usize::from(applied.get(member)));
                    judge.hazard(table[bits & (table.len() - 1)], clock, applied, member)
                        * u64::from(eligible.get(member))
                },
            );
        }
    }
}
