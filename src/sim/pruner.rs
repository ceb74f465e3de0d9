//! Keeps a long ladder down to the rungs that waking clocks read. In a large mod, most are asleep at any one time.

use fearless_simd::Simd;

use super::mask::ones;
use super::signals::Signals;
use super::table::Table;
use crate::bytecode::Circuit;

/// A clock gives up its rungs once it has slept from the start of one such period to the start of the next.
const MONTHS_OF_GRACE: u32 = 64;

/// A bit for each of 64 clocks.
#[derive(Clone, Copy, Default)]
struct Claims {
    /// Its rungs are on their ladders.
    held: u64,
    /// It has been awake in this period.
    renewed: u64,
}

pub struct Pruner {
    claims: Vec<Claims>,
    /// By the atom of a rung: how many clocks hold it.
    holders: Vec<u32>,
    period: u32,
}

impl Pruner {
    /// `None` if every ladder always has all its rungs.
    pub fn of(circuit: &Circuit) -> Option<Self> {
        circuit.own.all.iter().any(|ladder| ladder.is_on_demand).then(|| Self {
            claims: vec![Claims::default(); circuit.clocks.len().div_ceil(64)],
            holders: vec![0; circuit.atoms()],
            period: 0,
        })
    }

    pub fn reset(&mut self) {
        self.claims.fill(Claims::default());
        self.holders.fill(0);
        self.period = 0;
    }

    /// `awake` has a bit for each clock. Call after the values have settled, and before any clock is judged.
    #[inline(always)]
    pub fn meet<S: Simd>(
        &mut self,
        simd: S,
        awake: impl Iterator<Item = u64>,
        signals: &mut Signals,
        tables: &[Table],
        now: u32,
    ) {
        let circuit = signals.circuit;
        let is_new_period = std::mem::replace(&mut self.period, now / MONTHS_OF_GRACE) != self.period;
        for ((claims, awake), first) in self.claims.iter_mut().zip(awake).zip((0..).step_by(64)) {
            let Claims { held, renewed } = *claims;
            *claims = match is_new_period {
                true => Claims { held: renewed | awake, renewed: awake },
                false => Claims { held: held | awake, renewed: renewed | awake },
            };
            for bit in ones(held ^ claims.held) {
                let is_claimed = claims.held >> bit & 1 == 1;
                for &(ladder, place) in circuit.demands.of(first + bit as usize) {
                    let (ladder, rung) = (ladder as usize, circuit.own.all[ladder as usize].rungs[place as usize]);
                    let holders = &mut self.holders[rung.atom as usize];
                    *holders = if is_claimed { *holders + 1 } else { *holders - 1 };
                    if *holders == 0 {
                        signals.tracker.remove_rung(simd, ladder, rung);
                    } else if *holders == 1 && is_claimed {
                        signals.truths[rung.atom as usize] = signals.tracker.add_rung(simd, ladder, rung, tables);
                    }
                }
            }
        }
    }
}
