//! The mean of a chance that each campaign gives, in place of a yes or a no.

use super::interval::{Estimate, Z};

/// A share, from a part and a whole that each campaign has.
#[derive(Clone, Copy, Debug)]
pub struct Bounded {
    pub mean: f64,
    /// Of one trial.
    pub variance: f64,
    /// As how many trials the campaigns count: fewer than they are, if their wholes differ.
    pub trials: f64,
    /// The campaigns whose whole is not 0.
    pub counted: u64,
}

impl Bounded {
    /// Each part and whole comes with the number of campaigns that had it.
    pub fn of(campaigns: impl Iterator<Item = ([f64; 2], usize)>) -> Self {
        let (mut sums, mut counted) = ([0.0; 5], 0);
        for ([part, whole], count) in campaigns {
            let terms = [part, whole, part * part, part * whole, whole * whole];
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term * count as f64);
            counted += if whole > 0.0 { count as u64 } else { 0 };
        }
        let [parts, wholes, part_squares, products, whole_squares] = sums;
        let mean = parts / wholes;
        let variance = ((part_squares - 2.0 * mean * products) / whole_squares + mean * mean).max(0.0);
        Self { mean: mean.clamp(0.0, 1.0), variance, trials: wholes * wholes / whole_squares, counted }
    }

    fn mirrored(self) -> Self {
        Self { mean: 1.0 - self.mean, ..self }
    }

    /// Wilson's interval, for values between 0 and 1: each end allows for as many campaigns at 0, or at 1, as could have
    /// gone unseen. So it has a width even if every campaign gave the same.
    pub fn estimate(self) -> Estimate {
        self.within(Z)
    }

    /// The same, so many standard errors wide.
    pub fn within(self, errors: f64) -> Estimate {
        let pull = errors * errors / self.trials;
        let low = |Self { mean, variance, .. }: Self| {
            let middle = mean + pull * (variance / mean + mean) / 2.0;
            let root = (middle * middle - (1.0 + pull) * mean * mean).max(0.0).sqrt();
            if mean > 0.0 { mean * mean / (middle + root) } else { 0.0 }
        };
        if self.counted == 0 {
            return Estimate::UNKNOWN;
        }
        Estimate { value: self.mean, low: low(self), high: 1.0 - low(self.mirrored()) }
    }

    /// The trials that it takes for the 95% interval to lie within a range; infinite if the mean does not.
    pub fn trials_to_fit(self, [low, high]: [f64; 2]) -> f64 {
        let above = |Self { mean, variance, .. }: Self, edge: f64| match mean - edge {
            _ if edge <= 0.0 => 0.0,
            room if room > 0.0 => Z * Z * edge * (variance / mean + room) / (room * room),
            _ => f64::INFINITY,
        };
        above(self, low).max(above(self.mirrored(), 1.0 - high))
    }
}

#[cfg(test)]
mod tests {
    use super::super::wilson;
    use super::Bounded;

    #[test]
    fn it_is_wilsons_for_a_yes_or_a_no() {
        for hits in [0, 1, 30, 100] {
            let own = Bounded::of([([1.0, 1.0], hits), ([0.0, 1.0], 100 - hits)].into_iter()).estimate();
            let known = wilson(hits as f64 / 100.0, 100.0);
            assert!((own.low - known.low).abs() + (own.high - known.high).abs() < 1e-9, "{hits}: {own:?}");
        }
    }

    #[test]
    fn the_trials_that_it_asks_for_just_suffice() {
        let share = Bounded::of([([0.7, 1.0], 1), ([0.9, 1.0], 1)].into_iter());
        let fitted = Bounded { trials: share.trials_to_fit([0.78, 0.85]), ..share }.estimate();
        assert!((fitted.low - 0.78).abs() < 1e-9 && fitted.high < 0.85, "{fitted:?}");
    }
}
