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
use super::judge::{Dossier, Judge};
use super::list::{List, SPREE};
use super::mask::{Mask, any, ones};
use super::pacing::Tempo;
use super::shifts::Shifts;
use super::stage::stage;
use crate::bytecode::Circuit;

/// With more clocks than this, each dossier is fetched some turns before it is needed.
const DOSSIERS_IN_CACHE: usize = 2048;
const TURNS_AHEAD: usize = 8;

pub struct Verdicts<'s> {
    hazards: &'s [u64],
    /// By clock.
    dossiers: Vec<Dossier>,
    /// The clocks that are to be weighed.
    running: List<u32>,
    shifts: Shifts,
}

impl<'s> Verdicts<'s> {
    pub fn new(circuit: &Circuit, tempo: &'s Tempo) -> Self {
        let dossiers = (0..).zip(&tempo.tables).map(|(clock, &table)| Dossier::new(circuit, clock, table)).collect();
        Self { hazards: &tempo.hazards, dossiers, running: List::default(), shifts: Shifts::default() }
    }

    /// Frees the list that a roll works in. It is empty between rolls.
    #[cold]
    pub fn release_lists(&mut self) {
        self.shifts = Shifts::default();
    }

    /// Stops a member's clock, which has come up. When next judged, it starts again if it is still eligible.
    #[inline(always)]
    pub fn stop(&mut self, clock: u32, member: u8) {
        self.dossiers[clock as usize].eligible.toggle(member);
    }

    /// Of the marked clocks in a range, lists those for which someone is eligible, or was. No clock before the range
    /// may be marked. Returns whether it listed any.
    #[inline(always)]
    pub fn judge<S: Simd>(
        &mut self,
        mut judge: impl Judge<S>,
        gates: &mut Gates,
        clocks: &mut Clocks,
        range: Range<usize>,
    ) -> bool {
        let (first_word, count) = (range.start / 64, range.end);
        let (simd, entrances, doubts) = (judge.simd(), &gates.entrances[..count], &mut gates.doubts[..count]);
        let mut running = self.running.tail(range.len() + SPREE);
        for (word, marks) in gates.marks[..count.div_ceil(64)].iter_mut().enumerate().skip(first_word) {
            let stirred = marks.stirred & u64::MAX >> (word * 64 + 64).saturating_sub(count);
            for bit in ones(stirred & !marks.running) {
                let clock = word * 64 + bit as usize;
                let Entrance { open, hurdles } = &entrances[clock];
                let admitted = judge.admits(hurdles, open.bits(simd), clock as u32, &mut doubts[clock]);
                marks.running |= u64::from(any(admitted)) << bit;
            }
            for clock in ones(marks.running & !marks.has_run).map(|bit| word as u32 * 64 + bit) {
                let dossier = &mut self.dossiers[clock as usize];
                (dossier.first, dossier.eligible) = (clocks.add_row(clock), Mask::NONE);
            }
            (marks.stirred, marks.has_run) = (marks.stirred ^ stirred, marks.has_run | marks.running);
            running.offer_ones(word as u32 * 64, marks.running & stirred);
        }
        drop(running);
        !self.running.is_empty()
    }

    /// Finds who is eligible for the listed clocks, and whom each factor applies to. Returns whether any hazard may
    /// have changed.
    #[inline(always)]
    pub fn weigh<S: Simd>(&mut self, mut judge: impl Judge<S>, gates: &mut Gates, clocks: &mut Clocks) -> bool {
        let (simd, dossiers) = (judge.simd(), self.dossiers.as_mut_slice());
        let (entrances, doubts) = (&gates.entrances[..dossiers.len()], &mut gates.doubts[..dossiers.len()]);
        let mut muster = self.shifts.muster(self.running.length());
        let running = &*self.running.drain();
        for (place, &clock) in running.iter().enumerate() {
            if dossiers.len() > DOSSIERS_IN_CACHE
                && let Some(&later) = running.get(place + TURNS_AHEAD)
            {
                dossiers[later as usize].fetch();
                prefetch_index(entrances, later as usize);
            }
            let (Entrance { open, hurdles }, dossier) = (&entrances[clock as usize], &mut dossiers[clock as usize]);
            let eligible = judge.admits(hurdles, open.bits(simd), clock, &mut doubts[clock as usize]);
            if !any(eligible) {
                gates.marks[clock as usize / 64].running ^= 1 << (clock % 64);
            }
            let stale = judge.apply_factors(dossier, eligible, clock) & eligible | dossier.eligible.replace(eligible);
            muster.add(simd, dossier.first, judge.pace_in_bulk(dossier.first, stale, clocks));
        }
        muster.close();
        !self.shifts.is_empty()
    }

    /// Gives each pair whose hazard may have changed its new one.
    #[inline(always)]
    pub fn pace<S: Simd>(&mut self, mut judge: impl Judge<S>, clocks: &mut Clocks) {
        let (simd, dossiers, hazards, fetch) = (judge.simd(), self.dossiers.as_slice(), self.hazards, clocks.fetcher());
        let shifts = self.shifts.list(
            #[inline(always)]
            move |ticket| {
                fetch(ticket);
                let (dossier, member) = (&dossiers[ticket.clock() as usize], ticket.member());
                let bits = dossier.applied.iter().rfold(0, |bits, it| bits * 2 + usize::from(it.get(member)));
                let hazard = judge.hazard(hazards[dossier.table as usize + bits], ticket);
                select_unpredictable(dossier.eligible.get(member), hazard, 0)
            },
        );
        stage!(simd, clocks.change_hazards(shifts.iter()));
    }
}
