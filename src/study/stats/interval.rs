//! 95% intervals.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The 97.5% point of the normal distribution.
const Z: f64 = 1.959_963_984_540_054;
/// From here on a series is good to six decimals, and the exact method is slow to converge.
const MANY_CAMPAIGNS: u64 = 200;

/// A figure, and its 95% interval. What cannot be estimated is NaN, which JSON shows as null, as it does infinity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    pub const UNKNOWN: Self = Self { value: f64::NAN, low: f64::NAN, high: f64::NAN };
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

/// The ranks, from 1, of the median of `count` values and of the ends of its interval. An end that is 0, or beyond
/// `count`, lies outside all the values seen.
pub fn median_ranks(count: u64) -> [u64; 3] {
    // The chances that so many values fall below the median, from the middle down, as multiples of the greatest.
    let step = |&(below, chance): &(u64, f64)| {
        (below > 0 && chance > 1e-18).then(|| (below - 1, chance * below as f64 / (count - below + 1) as f64))
    };
    let chances: Vec<(u64, f64)> = std::iter::successors(Some((count / 2, 1.0)), step).collect();
    let total = 2.0 * chances.iter().map(|it| it.1).sum::<f64>() - f64::from(count.is_multiple_of(2));
    let mut tail = 0.0;
    let reached = chances.iter().rev().find(|(_, chance)| {
        tail += chance;
        tail >= 0.025 * total
    });
    let low = reached.map_or(0, |it| it.0);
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
