//! Verdicts on a mean. Its interval rests on the values seen, so a verdict must also allow for rare ones yet unseen.

use super::bounds::GoalBounds;
use super::goals::Verdict;
use super::stats::{Estimate, Reals, above_edge};
use super::trial::MOST_CAMPAIGNS;

/// What comes in this many of n campaigns on average comes in none of them less than 1% of the time.
const UNSEEN_CAMPAIGNS: f64 = 5.0;
/// An interval is rough if unseen values could move the mean by this many times its width.
const ROUGH_WIDTHS: f64 = 8.0;

/// The values of a `mean` goal.
#[derive(Clone, Copy)]
pub struct Mean {
    estimate: Estimate,
    variance: f64,
    count: u64,
    /// The least and the greatest.
    seen: [f64; 2],
    certain: [f64; 2],
    /// What a verdict allows for where it has no guarantee.
    pub likely: [f64; 2],
}

impl Mean {
    /// `None` if there are no values.
    pub fn new(reals: &Reals, bounds: GoalBounds) -> Option<Self> {
        let (seen @ [least, greatest], (_, variance)) = (reals.extent().ends()?, reals.moments()?);
        let widened = |[low, high]: [f64; 2], by: f64| [low.min(least - by), high.max(greatest + by)];
        let certain = if bounds.is_fixed { seen } else { widened(bounds.certain(), 0.0) };
        let [low, high] = widened(bounds.likely(), greatest - least);
        let likely = [low.max(certain[0]), high.min(certain[1])];
        Some(Self { estimate: reals.mean(), variance, count: reals.extent().count(), seen, certain, likely })
    }

    /// The likely bounds, with one that is infinite replaced by a guess from the values seen.
    fn guessed(&self) -> [f64; 2] {
        let spread = self.seen[1] - self.seen[0];
        let guesses = [self.seen[0] - spread, self.seen[1] + spread];
        [0, 1].map(|end| if self.likely[end].is_finite() { self.likely[end] } else { guesses[end] })
    }

    /// Where the scripts give no hint of a bound, a goal is met only once as many campaigns are played as ever will be.
    fn within_likely_bounds(&self, played: u64, judge: impl Fn([f64; 2]) -> Verdict) -> Verdict {
        match judge(self.guessed()) {
            Verdict::Met if played < MOST_CAMPAIGNS => judge(self.likely),
            verdict => verdict,
        }
    }

    /// The 95% interval, widened by what a few unseen campaigns at each bound would do to it.
    fn allowing_for(&self, [least, greatest]: [f64; 2]) -> Estimate {
        let (Estimate { value, low, high }, share) = (self.estimate, UNSEEN_CAMPAIGNS / self.count as f64);
        let (low, high) = (low - (value - least) * share, high + (greatest - value) * share);
        Estimate { value, low: low.max(least), high: high.min(greatest) }
    }

    pub fn could_move_far(&self) -> bool {
        let width = |estimate: Estimate| estimate.high - estimate.low;
        width(self.allowing_for(self.guessed())) > ROUGH_WIDTHS * width(self.estimate)
    }

    /// As `odds` judges it.
    pub fn by_interval(&self, wanted: [f64; 2]) -> Verdict {
        self.within_likely_bounds(self.count, |bounds| Verdict::of(self.allowing_for(bounds), wanted))
    }

    /// As a trial judges it; and whether the chance of an error at each end is certainly at most `risk`.
    pub fn by_test(&self, wanted: [f64; 2], risk: f64, played: u64) -> (Verdict, bool) {
        let certainly = |count: u64| Self { count, ..*self }.bet(self.certain, wanted, risk);
        match certainly(self.count) {
            // The guarantee is given up only if all the campaigns of a trial would not earn it.
            Verdict::Unsure if certainly(self.count * MOST_CAMPAIGNS / played) == Verdict::Unsure => {
                (self.within_likely_bounds(played, |bounds| self.bet(bounds, wanted, risk)), false)
            }
            verdict => (verdict, true),
        }
    }

    fn bet(&self, [least, greatest]: [f64; 2], [low, high]: [f64; 2], risk: f64) -> Verdict {
        let mean = self.estimate.value;
        let above = |edge: f64| above_edge(mean - edge, self.variance, edge - least, self.count) <= risk;
        let below = |edge: f64| above_edge(edge - mean, self.variance, greatest - edge, self.count) <= risk;
        match (low <= least || above(low)) && (greatest <= high || below(high)) {
            true => Verdict::Met,
            false if above(high) || below(low) => Verdict::Missed,
            false => Verdict::Unsure,
        }
    }

    /// The same values, as if none could lie beyond those seen.
    pub fn bounded_by_those_seen(&self) -> Self {
        Self { certain: self.seen, likely: self.seen, ..*self }
    }
}
