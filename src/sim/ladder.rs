//! All the constants that one column is compared with, in order.
//!
//! Each end of each comparison is a *rung*. When a value moves, exactly the comparisons on the rungs that it passed
//! have changed their truth.

/// More buckets than heights make it rare for one to hold two.
const BUCKETS_PER_HEIGHT: usize = 4;

/// A height that has rungs. A value is above it if it is at least that high.
#[derive(Clone, Copy, Debug)]
struct Level {
    height: f64,
    first_rung: u32,
}

/// Where a value stands.
#[derive(Clone, Copy)]
pub struct Footing {
    /// The first rung that it is below.
    pub rung: u32,
    /// The heights on either side. No value is ever past a NaN, which stands for none.
    pub below: f64,
    pub above: f64,
}

#[derive(Clone, Debug)]
pub struct Ladder {
    /// With a NaN at each end.
    levels: Vec<Level>,
    lowest: f64,
    buckets_per_unit: f64,
    /// By bucket of equal width: the first level that is not in an earlier one.
    buckets: Vec<u32>,
}

impl Ladder {
    /// `heights` is sorted, and its rungs are numbered from `first_rung`.
    pub fn new(heights: &[f64], first_rung: u32) -> Self {
        let end = |rung: usize| Level { height: f64::NAN, first_rung: first_rung + rung as u32 };
        let rungs = (first_rung..).zip(heights).map(|(first_rung, &height)| Level { height, first_rung });
        let mut levels: Vec<Level> = [end(0)].into_iter().chain(rungs).chain([end(heights.len())]).collect();
        levels.dedup_by(|later, earlier| later.height == earlier.height);

        let mut finite = heights.iter().copied().filter(|height| height.is_finite());
        let lowest = finite.next().unwrap_or(0.0);
        let count = levels.len() * BUCKETS_PER_HEIGHT;
        let buckets_per_unit = (count - 1) as f64 / finite.next_back().map_or(1.0, |highest| highest - lowest);
        let buckets_per_unit = buckets_per_unit.clamp(f64::MIN_POSITIVE, f64::MAX);
        let mut ladder = Self { levels, lowest, buckets_per_unit, buckets: vec![0; count] };
        let heights = &ladder.levels[1..ladder.levels.len() - 1];
        let earlier = |bucket: usize| heights.partition_point(|level| ladder.bucket(level.height) < bucket);
        ladder.buckets = (0..count).map(|bucket| 1 + earlier(bucket) as u32).collect();
        ladder
    }

    pub fn is_empty(&self) -> bool {
        self.levels.len() == 2
    }

    /// Never falls as the value rises, which is all that `find` needs of it.
    #[inline(always)]
    fn bucket(&self, value: f64) -> usize {
        (((value - self.lowest) * self.buckets_per_unit) as u32 as usize).min(self.buckets.len() - 1)
    }

    #[inline(always)]
    pub fn find(&self, value: f64) -> Footing {
        let mut level = self.buckets[self.bucket(value)] as usize;
        level += usize::from(self.levels[level].height <= value);
        if self.levels[level].height <= value {
            level += self.levels[level..].partition_point(|level| level.height <= value);
        }
        let above = self.levels[level];
        Footing { rung: above.first_rung, below: self.levels[level - 1].height, above: above.height }
    }
}

#[cfg(test)]
mod tests {
    use super::Ladder;

    #[test]
    fn a_value_is_placed_above_exactly_the_rungs_that_it_reaches() {
        let infinity = f64::INFINITY;
        let ladders: [&[f64]; 6] = [
            &[],
            &[2.0, 2.0],
            &[-1.0, 0.0, 1e-9, 2e-9, 3e-9, 3e-9, 5.0, 1e9],
            &[f64::MIN, 0.0, f64::MAX],
            &[f64::MIN, -1.0, f64::MAX, infinity],
            &[1.0, 1.0f64.next_up(), infinity],
        ];
        for heights in ladders {
            let ladder = Ladder::new(heights, 7);
            let near = heights.iter().flat_map(|height| [height.next_down(), *height, height.next_up()]);
            for value in near.chain([-infinity, 0.5, infinity]) {
                let reached = heights.iter().filter(|&&height| height <= value).count() as u32;
                assert_eq!(ladder.find(value).rung, 7 + reached, "{value} on {heights:?}");
            }
        }
    }
}
