//! The binomial distribution, by plain arithmetic so that it is the same on every machine.

/// Chances below this share of the greatest are taken for zero.
const NEGLIGIBLE: f64 = 1e-30;

pub struct Binomial {
    /// The least count that has any chance.
    first: u64,
    /// From that count up, as multiples of the greatest.
    weights: Vec<f64>,
    total: f64,
}

impl Binomial {
    pub fn new(trials: u64, chance: f64) -> Self {
        let mode = (((trials + 1) as f64 * chance) as u64).min(trials);
        // How much likelier `count + 1` is than `count`.
        let ratio = |count: u64| (trials - count) as f64 * chance / ((count + 1) as f64 * (1.0 - chance));
        let away = |weight: &mut f64, ratio: f64| {
            *weight *= ratio;
            (*weight > NEGLIGIBLE).then_some(*weight)
        };
        let mut weights: Vec<f64> = (0..mode).rev().map(|count| 1.0 / ratio(count)).scan(1.0, away).collect();
        let first = mode - weights.len() as u64;
        weights.reverse();
        weights.push(1.0);
        weights.extend((mode..trials).map(ratio).scan(1.0, away));
        Self { first, total: weights.iter().sum(), weights }
    }

    pub fn at_most(&self, count: u64) -> f64 {
        self.weights.iter().take((count + 1).saturating_sub(self.first) as usize).sum::<f64>() / self.total
    }

    pub fn at_least(&self, count: u64) -> f64 {
        self.weights.iter().skip(count.saturating_sub(self.first) as usize).rev().sum::<f64>() / self.total
    }

    /// The least count whose `at_most` reaches `share`.
    pub fn quantile(&self, share: f64) -> u64 {
        let mut reached = 0.0;
        let short = self.weights.iter().take_while(|&weight| {
            reached += weight;
            reached < share * self.total
        });
        self.first + short.count() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::Binomial;

    #[test]
    fn tails_match_counting_by_hand() {
        let coins = Binomial::new(10, 0.5);
        assert!((coins.at_most(2) - 56.0 / 1024.0).abs() < 1e-15 && (coins.at_least(9) - 11.0 / 1024.0).abs() < 1e-15);
        assert!((Binomial::new(4000, 0.001).at_most(0) - 0.999f64.powi(4000)).abs() < 1e-12);
        assert_eq!([Binomial::new(5, 0.0).at_most(0), Binomial::new(5, 0.0).at_least(1)], [1.0, 0.0]);
        assert_eq!([Binomial::new(5, 1.0).at_most(4), Binomial::new(5, 1.0).at_least(5)], [0.0, 1.0]);
    }
}
