//! Keeps a long list down to the thresholds that awake clocks read. In a large mod, most gates are shut at any time.

use fearless_simd::Simd;

use super::AtomValues;
use crate::engine::program::Network;
use crate::engine::state::State;
use crate::engine::util::ones;

/// A clock's lease on its thresholds ends once its gate has been shut for one whole period of this length.
const MONTHS_OF_GRACE: u32 = 64;

/// A bit for each of 64 clocks.
#[derive(Clone, Copy, Default)]
struct Leases {
    /// Its thresholds are in their lists.
    held: u64,
    /// It has been awake in this period.
    renewed: u64,
}

pub struct ActiveThresholds {
    leases: Vec<Leases>,
    /// By the atom of a threshold: how many clocks have a lease on it.
    lease_counts: Vec<u32>,
    period: u32,
}

impl ActiveThresholds {
    /// `None` if no list is lazy.
    pub fn of(network: &Network) -> Option<Self> {
        network.own.all.iter().any(|list| list.is_lazy).then(|| Self {
            leases: vec![Leases::default(); network.clocks.len().div_ceil(64)],
            lease_counts: vec![0; network.atoms()],
            period: 0,
        })
    }

    pub fn reset(&mut self) {
        self.leases.fill(Leases::default());
        self.lease_counts.fill(0);
        self.period = 0;
    }

    /// `awake` has a bit for each clock. Call after the buckets are updated, and before any clock is evaluated.
    #[inline(always)]
    pub fn update<S: Simd>(
        &mut self,
        simd: S,
        awake: impl Iterator<Item = u64>,
        atoms: &mut AtomValues,
        states: &[State],
        now: u32,
    ) {
        let network = atoms.network;
        let is_new_period = std::mem::replace(&mut self.period, now / MONTHS_OF_GRACE) != self.period;
        for ((leases, awake), first) in self.leases.iter_mut().zip(awake).zip((0..).step_by(64)) {
            let Leases { held, renewed } = *leases;
            *leases = match is_new_period {
                true => Leases { held: renewed | awake, renewed: awake },
                false => Leases { held: held | awake, renewed: renewed | awake },
            };
            for bit in ones(held ^ leases.held) {
                let is_leased = leases.held >> bit & 1 == 1;
                for &(list, index) in network.lazy_thresholds.of(first + bit as usize) {
                    let (list, threshold) = (list as usize, network.own.all[list as usize].thresholds[index as usize]);
                    let lease_counts = &mut self.lease_counts[threshold.atom as usize];
                    *lease_counts = if is_leased { *lease_counts + 1 } else { *lease_counts - 1 };
                    if *lease_counts == 0 {
                        atoms.tracker.remove_threshold(simd, list, threshold);
                    } else if *lease_counts == 1 && is_leased {
                        let truth = atoms.tracker.add_threshold(simd, list, threshold, states);
                        atoms.truths[threshold.atom as usize] = truth;
                        atoms.seen.get_mut(threshold.atom as usize).into_iter().for_each(|seen| *seen = truth);
                    }
                }
            }
        }
    }
}
