//! Who is eligible for each event and which factors apply to them; and from that, whose hazard has changed.
//!
//! Each stage is a loop with few branches to guess, which leaves a shorter list for the next. The plain clocks go
//! through the stages first, with a judge that calls nothing.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::Simd;
use prefetch_index::prefetch_index;

use super::clocks::Clocks;
use super::gates::{Entrance, Gates};
use super::judge::Judge;
use super::list::{List, SPREE};
use super::mask::{Mask, any, ones};
use super::pacing::Tempo;
use crate::bytecode::{Circuit, TABLED_FACTORS};

/// The members whose hazard for a clock may have changed.
#[derive(Clone, Copy, Default)]
struct Look {
    members: Mask,
    clock: u32,
}

pub struct Verdicts<'s> {
    circuit: &'s Circuit,
    /// For each clock in turn: the members who are eligible, then those of them to whom each factor applies.
    findings: Vec<Mask>,
    /// The clocks that are to be weighed.
    running: List<u32>,
    looks: List<Look>,
}

impl<'s> Verdicts<'s> {
    pub fn new(circuit: &'s Circuit) -> Self {
        let findings = vec![Mask::NONE; circuit.clocks.len() + circuit.factors.len() + TABLED_FACTORS];
        Self { circuit, findings, looks: List::default(), running: List::default() }
    }

    pub fn reset(&mut self) {
        for (clock, &first_factor) in (0..).zip(&self.circuit.first_factors) {
            self.findings[first_finding(clock, first_factor)] = Mask::NONE;
        }
    }

    /// Stops a member's clock, which has come up. When next judged, it starts again if it is still eligible.
    #[inline(always)]
    pub fn stop(&mut self, clock: u32, member: u8) {
        self.findings[first_finding(clock, self.circuit.first_factors[clock as usize])].toggle(member);
    }

    /// Of the marked clocks in a range, lists those for which someone is eligible, or was. No clock before the range
    /// may be marked. Returns whether it listed any.
    #[inline(always)]
    pub fn judge<S: Simd>(&mut self, mut judge: impl Judge<S>, gates: &mut Gates, clocks: Range<usize>) -> bool {
        let (first_word, count) = (clocks.start / 64, clocks.end);
        let (simd, entrances, doubts) = (judge.simd(), &gates.entrances[..count], &mut gates.doubts[..count]);
        let mut running = self.running.tail(clocks.len() + SPREE);
        for (word, marks) in gates.marks[..count.div_ceil(64)].iter_mut().enumerate().skip(first_word) {
            let stirred = marks.stirred & u64::MAX >> (word * 64 + 64).saturating_sub(count);
            let mut runs = marks.running & stirred;
            for bit in ones(stirred & !runs) {
                let clock = word * 64 + bit as usize;
                let Entrance { open, hurdles } = &entrances[clock];
                runs |= u64::from(any(judge.admits(hurdles, open.bits(simd), clock as u32, &mut doubts[clock]))) << bit;
            }
            (marks.stirred, marks.running) = (marks.stirred ^ stirred, marks.running & !stirred);
            running.offer_ones(word as u32 * 64, runs);
        }
        drop(running);
        !self.running.is_empty()
    }

    /// Finds who is eligible for the listed clocks, and whom each factor applies to. Notes what has changed.
    #[inline(always)]
    pub fn weigh<S: Simd>(&mut self, mut judge: impl Judge<S>, gates: &mut Gates) {
        let (simd, findings) = (judge.simd(), self.findings.as_mut_slice());
        let (first_factors, whens) = (self.circuit.first_factors.as_slice(), self.circuit.whens.as_slice());
        let (entrances, marks) = (gates.entrances.as_slice(), gates.marks.as_mut_slice());
        let (mut looks, doubts) = (self.looks.tail(self.running.length()), &mut gates.doubts[..entrances.len()]);
        for &mut clock in self.running.drain() {
            let Entrance { open, hurdles } = &entrances[clock as usize];
            let eligible = judge.admits(hurdles, open.bits(simd), clock, &mut doubts[clock as usize]);
            marks[clock as usize / 64].running |= u64::from(any(eligible)) << (clock % 64);
            let [first, end] = [0, 1].map(|later| first_factors[clock as usize..][..2][later]);
            let whens = &whens[first as usize..end as usize];
            let findings = &mut findings[first_finding(clock, first)..][..whens.len() + 1];
            let mut stale = Mask::NONE.bits(simd);
            let before = std::mem::replace(&mut findings[0], Mask::from_bits(eligible)).bits(simd);
            for (index, when) in whens.iter().enumerate() {
                let (now, revalued) = judge.applies(first as usize + index, when, eligible, clock);
                stale |= now ^ findings[index + 1].bits(simd) | revalued;
                findings[index + 1] = Mask::from_bits(now);
            }
            let stale = stale & eligible | before ^ eligible;
            looks.offer(Look { members: Mask::from_bits(stale), clock }, any(stale));
        }
    }

    /// Works out each hazard that may have changed.
    #[inline(always)]
    pub fn pace<S: Simd>(&mut self, mut judge: impl Judge<S>, tempo: &Tempo, clocks: &mut Clocks) {
        if self.looks.is_empty() {
            return;
        }
        let (findings, tables, hazards) = (self.findings.as_slice(), tempo.tables.as_slice(), tempo.hazards.as_slice());
        for &mut Look { ref mut members, clock } in self.looks.drain() {
            let table = tables[clock as usize];
            prefetch_index(hazards, table.first as usize);
            judge.pace_in_bulk(clock, &findings[first_finding(clock, table.first_factor) + 1..], members, clocks);
            clocks.note(clock, members);
        }
        clocks.set_hazards(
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
