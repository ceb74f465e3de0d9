//! The judge of the clocks that have puzzles or nested formulas. It puts a puzzle only to those for whom it matters.

use fearless_simd::Simd;
use prefetch_index::prefetch_index;

use super::answers::{Answer, Answers};
use super::clocks::Clocks;
use super::fault::FirstFault;
use super::judge::{Dossier, Judge, Plain};
use super::mask::{Bits, Gist, Mask, any, members};
use super::pacing::{Tempo, UNTABLED};
use super::seating::Seating;
use super::shifts::Ticket;
use super::solver::Solver;
use super::stage::stage;
use super::table::Table;
use crate::bytecode::{Circuit, Conjunction, Factor, Home, Part, Puzzle, TABLED_FACTORS, Watch};

/// Asking a whole panel at once costs about as much as asking one member in this many singly.
const WORTH_A_SURVEY: usize = 32;
/// Working out the mean times of a whole panel costs about as much as working out this many singly.
const WORTH_BULK: usize = 6;

/// One roll of one panel.
pub struct Inquiry<'a, 's, S> {
    pub simd: S,
    pub circuit: &'s Circuit,
    pub seating: Seating<'s>,
    pub tempo: &'s Tempo,
    pub truths: &'a [Mask],
    pub answers: &'a mut Answers,
    /// By campaign.
    pub solvers: &'a mut [Solver<'s>],
    pub tables: &'a [Table<'a>],
    pub fault: &'a mut FirstFault,
    pub now: u32,
}

impl<S: Simd> Judge<S> for &mut Inquiry<'_, '_, S> {
    #[inline(always)]
    fn simd(&self) -> S {
        self.simd
    }

    #[inline(always)]
    fn narrow(&mut self, all: &Conjunction, among: Bits<S>, clock: u32) -> Bits<S> {
        let among = self.plain().narrow(all, among, clock);
        self.narrow_further(all, among, clock)
    }

    #[inline(always)]
    fn admits(&mut self, hurdles: &Conjunction, among: Bits<S>, clock: u32, doubt: &mut Gist) -> Bits<S> {
        if hurdles.is_plain() {
            return self.plain().narrow(hurdles, among, clock);
        }
        let (simd, doubt) = (self.simd, std::mem::take(doubt));
        let stuck = self.answers.stuck[clock as usize].bits(simd) & !doubt.0;
        let hopeful = self.plain().narrow(hurdles, among, clock) & !stuck;
        let admitted = self.narrow_further(hurdles, hopeful, clock);
        self.answers.stuck[clock as usize] = Mask::from_bits(stuck | hopeful & !admitted);
        admitted
    }

    #[inline(always)]
    fn apply_factors(&mut self, dossier: &mut Dossier, eligible: Bits<S>, clock: u32) -> Bits<S> {
        let (circuit, factors, mut changed) =
            (self.circuit, self.circuit.factors_of(clock), Mask::NONE.bits(self.simd));
        // A live factor mostly applies to few, and while it applies to nobody the clock is as good as plain.
        if let Some(live) = dossier.lone_live.map(usize::from)
            && !any(eligible & self.plain().holders(&circuit.whens[factors.start + live]))
        {
            self.answers.applied[factors.start + live] = Mask::NONE;
            return self.plain().apply_factors(dossier, eligible, clock);
        }
        let tabled = if factors.len() <= TABLED_FACTORS { dossier.applied.as_mut_slice() } else { &mut [] };
        for (place, factor) in factors.enumerate() {
            let Factor { formula, live, .. } = circuit.factors[factor];
            let mut applies = eligible & self.plain().holders(&circuit.whens[factor]);
            if let Some(formula) = formula {
                applies = self.narrow(&circuit.formulas[formula as usize], applies, clock);
            }
            if let Some(puzzle) = live.filter(|_| any(applies)) {
                changed |= self.revalued(puzzle, applies, clock);
            }
            let untabled = self.answers.applied[factor].replace(applies);
            changed |= tabled.get_mut(place).map_or(
                untabled,
                #[inline(always)]
                |tabled| tabled.replace(applies),
            );
        }
        changed
    }

    #[inline(always)]
    fn pace_in_bulk(&mut self, first: Ticket, changed: Bits<S>, clocks: &mut Clocks) -> Bits<S> {
        let changed = Mask::from_bits(changed);
        if changed.count() >= WORTH_BULK { stage!(self.simd, self.poll(first, changed, clocks)) } else { changed }
            .bits(self.simd)
    }

    #[inline(always)]
    fn hazard(&mut self, tabled: u64, ticket: Ticket) -> u64 {
        if tabled == UNTABLED { self.untabled_hazard(ticket.clock(), ticket.member()) } else { tabled }
    }
}

impl<S: Simd> Inquiry<'_, '_, S> {
    #[inline(always)]
    fn plain(&self) -> Plain<'_, S> {
        Plain { simd: self.simd, couples: &self.circuit.couples, truths: self.truths }
    }

    #[inline(always)]
    fn narrow_further(&mut self, all: &Conjunction, among: Bits<S>, clock: u32) -> Bits<S> {
        if all.is_plain() || !any(among) {
            return among;
        }
        self.narrow_by_parts(all, Mask::from_bits(among), clock).bits(self.simd)
    }

    #[inline(never)]
    fn narrow_by_parts(mut self: &mut Self, all: &Conjunction, among: Mask, clock: u32) -> Mask {
        let (simd, parts) = (self.simd, self.circuit.parts(all));
        for part in parts {
            if let &Part::Puzzle { number, .. } = part {
                prefetch_index(&self.answers.all, number as usize);
            }
        }
        simd.vectorize(
            #[inline(always)]
            || {
                let mut among = among.bits(simd);
                for part in parts {
                    among &= match part {
                        Part::Unless(inner) => !self.narrow(inner, among, clock),
                        &Part::Puzzle { number, wanted, is_polled } => {
                            let unknown = self.unknown(number, is_polled, among, clock);
                            if any(unknown) {
                                self.solve(number, unknown);
                            }
                            self.answers.all[number as usize].truth.bits(simd) ^ u64::from(wanted).wrapping_sub(1)
                        }
                    };
                    if !any(among) {
                        break;
                    }
                }
                Mask::from_bits(among)
            },
        )
    }

    #[inline(always)]
    fn solve(&mut self, number: u32, unknown: Bits<S>) {
        let puzzle = self.circuit.puzzles[number as usize];
        self.answers.polled.enrol(number, puzzle.watch == Watch::Polled);
        let Answer { truth, known } = &mut self.answers.all[number as usize];
        let Self { simd, seating, .. } = *self;
        for (campaign, unknown) in seating.parties(simd, unknown) {
            let (solver, state, party) =
                (&mut self.solvers[campaign], &self.tables[campaign].state, seating.party(campaign));
            if puzzle.is_uniform {
                truth.copy_among(&party, &Mask::uniform(solver.answer(number, seating.homes[0], state) != 0.0));
                known.add(&party);
            } else if let Some(survey) = worthwhile(&puzzle, unknown, seating.homes) {
                solver.survey(
                    survey,
                    seating.homes,
                    state,
                    #[inline(always)]
                    |answers| truth.copy_among(&party, &Mask::of_bytes_from(campaign * seating.span, *answers.truths)),
                );
                known.add(&party);
            } else {
                for member in members(unknown) {
                    truth.put(member, solver.answer(number, seating.who_is(member).1, state) != 0.0);
                }
                known.add(&Mask::from_bits(unknown));
            }
        }
    }

    /// Those of `among` whose answer to a puzzle has to be worked out afresh.
    #[inline(always)]
    pub fn unknown(&mut self, puzzle: u32, is_polled: bool, among: Bits<S>, clock: u32) -> Bits<S> {
        if is_polled {
            self.answers.uncertain.enrol(clock, any(among));
        }
        among & !self.answers.all[puzzle as usize].known.bits(self.simd)
    }
}

/// A puzzle's survey, if it has one and so many need an answer that it pays.
#[inline(always)]
pub fn worthwhile<S: Simd>(puzzle: &Puzzle, unknown: Bits<S>, homes: &[Home]) -> Option<u32> {
    puzzle.survey.filter(|_| Mask::from_bits(unknown).count() > homes.len() / WORTH_A_SURVEY + 1)
}
