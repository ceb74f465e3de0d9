//! Counter-based random numbers, keyed by names.
//!
//! A draw depends on the seed, the campaign and its own key, never on what was drawn before it. Every conversion from
//! bits to a number is here, so that no update of a library can change a campaign.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha12Rng;

use crate::model::{Day, Site};

const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// Why an entity draws.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub enum Purpose {
    Budget,
    Firing,
    Rules,
    Action,
}

/// The occurrence of a daily rule's draws. That of any other rule's is its month.
#[doc(hidden)]
pub fn daily_occurrence(day: Day) -> u32 {
    day.0 as u32 ^ 1 << 31
}

/// 64 random bits. Each method derives another key from them, or reads them as a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[doc(hidden)]
pub struct RngKey(u64);

impl RngKey {
    /// The root of all the draws of one campaign.
    pub fn for_campaign(seed: u64, campaign: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        let mut generator = ChaCha12Rng::from_seed(key);
        generator.set_stream(campaign);
        Self(generator.next_u64())
    }

    /// The inverse of [`to_bits`](Self::to_bits).
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The draws that belong to an entity or an event, given its [`name_key`](crate::model::name_key).
    #[inline]
    pub fn named(self, key: u64) -> Self {
        Self(mix(self.0 ^ key))
    }

    /// The draws of a loop's round, counting from 0.
    #[inline]
    pub fn in_round(self, round: u32) -> Self {
        self.occurrence(Purpose::Firing, round)
    }

    #[inline]
    pub fn at(self, site: Site) -> Self {
        self.named(site.0)
    }

    #[inline]
    pub fn occurrence(self, purpose: Purpose, number: u32) -> Self {
        let counter = u64::from(number) << 2 | purpose as u64;
        Self(mix(self.0.wrapping_add((counter + 1).wrapping_mul(GOLDEN_GAMMA))))
    }

    /// Uniform, and never exactly 0 or 1.
    #[inline]
    pub fn uniform(self) -> f64 {
        ((self.0 >> 12) as i64 as f64 + 0.5) / (1u64 << 52) as f64
    }

    /// Exponential with mean 1; always under 37.
    #[inline]
    pub fn exponential(self) -> f64 {
        -libm::log(self.uniform())
    }

    /// Standard normal, by Box and Muller's method.
    pub fn normal(self) -> f64 {
        libm::sqrt(2.0 * self.exponential()) * libm::cos(std::f64::consts::TAU * self.named(GOLDEN_GAMMA).uniform())
    }
}

/// The finaliser of SplitMix64.
#[inline]
fn mix(mut z: u64) -> u64 {
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
