//! 95% intervals.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::binomial::Binomial;

/// The 97.5% point of the normal distribution.
pub const Z: f64 = 1.959_963_984_540_054;
/// From here on a series is good to six decimals, and the exact method is slow to converge.
const MANY_CAMPAIGNS: u64 = 200;

/// A figure, and its 95% interval. What cannot be estimated is NaN, which JSON shows as null, as it does infinity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// What the campaigns came to.
    pub value: f64,
    /// The least that the true figure is likely to be.
    pub low: f64,
    /// The most that it is likely to be.
    pub high: f64,
}

impl Estimate {
    pub(crate) const UNKNOWN: Self = Self { value: f64::NAN, low: f64::NAN, high: f64::NAN };

    /// The share of what came in none of so many campaigns.
    pub(crate) fn unseen_in(campaigns: u64) -> Self {
        if campaigns == 0 { Self::UNKNOWN } else { wilson(0.0, campaigns as f64) }
    }
}

/// Wilson's interval for a share of some trials.
pub fn wilson(share: f64, trials: f64) -> Estimate {
    let pull = Z * Z / trials;
    let centre = (share + pull / 2.0) / (1.0 + pull);
    let reach = Z * ((share * (1.0 - share) + pull / 4.0) / trials).sqrt() / (1.0 + pull);
    let low = if share == 0.0 { 0.0 } else { centre - reach };
    Estimate { value: share, low, high: if share == 1.0 { 1.0 } else { centre + reach } }
}

/// Student's interval for a mean. `spread` is the sum of the squared distances from it.
pub fn student(mean: f64, spread: f64, count: u64) -> Estimate {
    let reach = match count {
        0 | 1 => f64::INFINITY,
        _ => critical_t(count - 1) * (spread.max(0.0) / (count - 1) as f64 / count as f64).sqrt(),
    };
    Estimate { value: mean, low: mean - reach, high: mean + reach }
}

/// Rounded, because statrs uses the platform's logarithm, whose last bits vary.
fn critical_t(freedom: u64) -> f64 {
    let n = freedom as f64;
    let t = match StudentsT::new(0.0, 1.0, n) {
        Ok(distribution) if freedom < MANY_CAMPAIGNS => distribution.inverse_cdf(0.975),
        _ => Z + Z * (Z * Z + 1.0) / (4.0 * n) + Z * ((5.0 * Z * Z + 16.0) * Z * Z + 3.0) / (96.0 * n * n),
    };
    (t * 1e6).round() / 1e6
}

/// The chance that Student's t is above `t`. It is rounded to single precision, as [`critical_t`] is rounded.
pub fn student_tail(t: f64, freedom: u64) -> f64 {
    let n = freedom as f64;
    let tail = match StudentsT::new(0.0, 1.0, n) {
        Ok(distribution) if freedom < MANY_CAMPAIGNS && t.is_finite() => distribution.sf(t),
        // Wallace's transformation to the normal distribution.
        _ => libm::erfc(((n - 0.5).max(0.5) * libm::log1p(t * t / n.max(1.0)) / 2.0).sqrt().copysign(t)) / 2.0,
    };
    f64::from(tail as f32)
}

/// The ranks, from 1, of the median of `count` values and of the ends of its interval. An end that is 0, or beyond
/// `count`, lies outside all the values seen.
pub fn median_ranks(count: u64) -> [u64; 3] {
    let low = Binomial::new(count, 0.5).quantile(0.025);
    [count.div_ceil(2), low, count - low + 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_published_tables() {
        for (freedom, t) in [(1, 12.7062), (10, 2.2281), (199, 1.9720), (200, 1.9719), (1000, 1.9623)] {
            assert!((critical_t(freedom) - t).abs() < 1e-4, "{freedom}");
        }
        for (freedom, t, tail) in [(10, 3.169, 0.005), (1000, 3.300, 0.0005), (1000, -1.9623, 0.975)] {
            assert!((student_tail(t, freedom) / tail - 1.0).abs() < 0.005, "{t}");
        }
        let estimate = wilson(0.5, 100.0);
        assert!((estimate.low - 0.4038).abs() < 1e-4 && (estimate.high - 0.5962).abs() < 1e-4);
        assert_eq!(median_ranks(100), [50, 40, 61]);
        assert_eq!(median_ranks(5), [3, 0, 6]);
    }

    #[test]
    fn every_sample_size_has_ranks_in_order() {
        for count in (1..300).chain([10_000, 1 << 30]) {
            let [middle, low, high] = median_ranks(count);
            assert!(low <= middle && middle <= high && high <= count + 1, "{count}");
        }
    }
}
