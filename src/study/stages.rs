//! Studies that give their result so far while they play. The last is just what playing at one go gives.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::catalog::Catalog;
use super::diff::Pairs;
use super::tally::Tally;
use super::{Diff, Odds, Sample};
use crate::sim::Simulator;
use crate::source::Error;

const FIRST_STAGE: Duration = Duration::from_millis(40);
const LONGEST_STAGE: Duration = Duration::from_secs(5);
/// A stage lasts at least this many times as long as it took to show the last.
const PLAY_TO_SHOW: u32 = 4;

/// Plays a sample in stages of growing length. `show` is given the sums of all the stages so far.
fn in_stages<S>(
    sample: &Sample,
    play: impl Fn(&Sample) -> Result<S, Error>,
    merge: impl Fn(S, S) -> S,
    mut show: impl FnMut(&S) -> Result<(), Error>,
) -> Result<(), Error> {
    let (mut next, mut length, mut sums) = (sample.campaigns.start, FIRST_STAGE, None);
    loop {
        let (deadline, is_over) = (Instant::now() + length, AtomicBool::new(false));
        let progress = || {
            (sample.progress)();
            is_over.fetch_or(sample.is_cancelled() || Instant::now() > deadline, Relaxed);
        };
        let rest = sample.over(next..sample.campaigns.end);
        let (more, played) = Sample { progress: &progress, cancelled: &is_over, ..rest }.counting(&play);
        let all = match sums.take() {
            Some(earlier) => merge(earlier, more?),
            None => more?,
        };
        let shown_at = Instant::now();
        show(sums.insert(all))?;
        next += played;
        if next >= sample.campaigns.end || sample.is_cancelled() {
            return Ok(());
        }
        length = (length * 3).min(LONGEST_STAGE).max(shown_at.elapsed() * PLAY_TO_SHOW);
    }
}

impl Odds {
    /// As [`measure`](Self::measure), but each result but the last is `partial`.
    pub(crate) fn measure_in_stages(
        simulator: &Simulator,
        sample: &Sample,
        mut show: impl FnMut(Self),
    ) -> Result<(), Error> {
        let (model, catalog) = (simulator.model(), Catalog::new(simulator.model()));
        let play = |stage: &Sample| Tally::play(simulator, stage).map_err(|error| model.error(error.diagnostic));
        in_stages(sample, play, Tally::merged, |tally| {
            let odds = Self::new(catalog.clone(), tally.clone()).map_err(|problem| model.error(problem))?;
            show(Self { partial: odds.campaigns < sample.count(), ..odds });
            Ok(())
        })
    }
}

impl Diff {
    /// As [`measure`](Self::measure), but each result but the last is `partial`.
    pub(crate) fn measure_in_stages(
        sides: [&Simulator; 2],
        sample: &Sample,
        mut show: impl FnMut(Self),
    ) -> Result<(), Error> {
        let models = sides.map(Simulator::model);
        let catalogs = rayon::join(|| Catalog::new(models[0]), || Catalog::new(models[1]));
        let play = |stage: &Sample| Pairs::play(sides, stage);
        in_stages(sample, play, Pairs::merged, |pairs| {
            Self::of(pairs.clone(), catalogs.clone().into(), models, sample).map(&mut show)
        })
    }
}
