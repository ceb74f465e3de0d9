//! Puts every kind of goal on one scale: a number that moves about evenly with the logarithm of a mean time.

use crate::model::{Goal, Measure};
use crate::study::goals::GoalTally;

/// A goal that names nothing to tune is there to be kept, so it counts for more.
const CONSTRAINT_WEIGHT: f64 = 10.0;

/// One goal, as a batch of campaigns saw it.
#[derive(Clone, Copy, Debug)]
pub struct GoalReading {
    /// Measured from the middle of the wanted range, in widths of that range.
    pub value: f64,
    /// The wanted range, likewise. An end that cannot be passed is infinite.
    pub range: [f64; 2],
    /// The standard error of one campaign, likewise, for a value near the middle.
    pub noise: f64,
    pub weight: f64,
}

impl GoalReading {
    /// `played` includes the campaigns that the goal's `given` left out. `shift` is added to the mean of the answers,
    /// each [as a number](as_a_number).
    pub fn new(goal: &Goal, tally: &GoalTally, played: u64, shift: f64) -> Self {
        let count = tally.campaigns as f64;
        let share = |hits: u64| (hits as f64 + 0.5) / (count + 1.0);
        let shifted = |share: f64| (share + shift).clamp(share / 2.0, (1.0 + share) / 2.0);
        let weight = Self::weight_of(goal);
        let reading = match (goal.measure, goal.between) {
            (Measure::Chance, Some(range)) => Self::of_chance(shifted(share(tally.truths.non_zero)), range),
            (Measure::Median, Some(_)) => {
                // The median is in range while the values beyond each end are both under half.
                let [below, above] = tally.beyond.map(|beyond| share(beyond) - 0.25 / (count + 1.0));
                let reach = (1.0 - below - above).clamp(0.02, 0.98) / 2.0;
                Self::of_chance(shifted((1.0 + above - below) / 2.0), [0.5 - reach, 0.5 + reach])
            }
            (Measure::Mean, Some(range)) => {
                let (mean, variance) = tally.reals.moments().unwrap_or((range[0], 0.0));
                Self::of_mean((mean + shift, variance), range)
            }
            _ => Self { value: 0.0, range: [f64::NEG_INFINITY, f64::INFINITY], noise: 0.0, weight },
        };
        Self { noise: reading.noise * (played as f64 / count.max(1.0)).sqrt(), weight, ..reading }
    }

    pub fn weight_of(goal: &Goal) -> f64 {
        if goal.tune.is_empty() { CONSTRAINT_WEIGHT } else { 1.0 }
    }

    pub fn of_chance(chance: f64, [low, high]: [f64; 2]) -> Self {
        let logit = |chance: f64| libm::log(chance / (1.0 - chance));
        let (middle, width) = (((low + high) / 2.0).clamp(0.0005, 0.9995), (high - low).max(0.001));
        let variance = middle * (1.0 - middle);
        let place = |chance: f64| (logit(chance) - logit(middle)) * variance / width;
        Self { value: place(chance), range: [place(low), place(high)], noise: variance.sqrt() / width, weight: 1.0 }
    }

    fn of_mean((mean, variance): (f64, f64), range: [f64; 2]) -> Self {
        // A range with one end is treated as if it were a fifth of that end wide.
        let size = range.into_iter().filter(|end| end.is_finite()).fold(0.0, |size: f64, end| size.max(end.abs()));
        let width = Some(range[1] - range[0])
            .filter(|width| width.is_finite() && *width > 0.0)
            .unwrap_or((size / 5.0).max(1e-3));
        let middle = match range.map(f64::is_finite) {
            [true, true] => (range[0] + range[1]) / 2.0,
            [true, false] => range[0] + width / 2.0,
            [false, true] => range[1] - width / 2.0,
            [false, false] => 0.0,
        };
        // Counts go as one over the mean time, so far from zero this is a logarithm.
        let place =
            |mean: f64| (libm::asinh(mean / width) - libm::asinh(middle / width)) * libm::hypot(1.0, middle / width);
        Self { value: place(mean), range: range.map(place), noise: variance.sqrt() / width, weight: 1.0 }
    }

    /// The part of the range to aim for: its middle half, or less where the estimate is too loose to be safe there.
    pub fn zone(&self, error: f64) -> [f64; 2] {
        let reach = (0.25 - 2.0 * error).max(0.0);
        [
            if self.range[0].is_finite() { -reach } else { f64::NEG_INFINITY },
            if self.range[1].is_finite() { reach } else { f64::INFINITY },
        ]
    }
}

/// A campaign's answer as a number whose mean rises with the goal's result, if it has one.
pub fn as_a_number(goal: &Goal, answer: f64) -> Option<f64> {
    match (goal.measure, goal.between) {
        (Measure::Shares, _) => None,
        (Measure::Chance | Measure::Always, _) => Some(f64::from(answer != 0.0)),
        (Measure::Median, Some([low, high])) => Some((f64::from(answer >= low) + f64::from(answer > high)) / 2.0),
        (Measure::Mean | Measure::Median, _) => Some(answer).filter(|answer| answer.is_finite()),
    }
}

/// How far a value is beyond a zone.
pub fn beyond(value: f64, [low, high]: [f64; 2]) -> f64 {
    value - value.clamp(low, high)
}
