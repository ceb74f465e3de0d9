//! A limit on the work of a study.

use std::str::FromStr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::source::Diagnostic;

/// How much a study may play before it gives the best that it has. It is written as a number of campaigns, which gives
/// the same result every time, or as a time: `90s`, `5m` or `2h`.
#[derive(Debug)]
pub struct Budget {
    campaigns: u64,
    time: Duration,
    taken: AtomicU64,
    /// When the first campaign began.
    started: OnceLock<Instant>,
    has_run_out: AtomicBool,
}

impl Budget {
    /// So many campaigns.
    pub fn of_campaigns(campaigns: u64) -> Self {
        Self { campaigns, time: Duration::MAX, taken: 0.into(), started: OnceLock::new(), has_run_out: false.into() }
    }

    /// So long, from the first campaign. Those under way are finished.
    pub fn of_time(time: Duration) -> Self {
        Self { time, ..Self::of_campaigns(u64::MAX) }
    }

    /// Whether a study wanted more than it allowed.
    pub fn has_run_out(&self) -> bool {
        self.has_run_out.load(Relaxed)
    }

    /// About how many more campaigns it allows, once so many have been played.
    pub fn campaigns_left(&self, played: u64) -> u64 {
        let spent = self.started.get().map_or(0.0, |started| started.elapsed().as_secs_f64());
        let in_time = (self.time.as_secs_f64() / spent - 1.0) * played.max(1) as f64;
        self.campaigns.saturating_sub(played).min(in_time as u64)
    }

    /// How many of so many campaigns may be played.
    pub(super) fn take(&self, wanted: u64) -> u64 {
        let allowed = wanted.min(self.campaigns.saturating_sub(self.taken.load(Relaxed)));
        self.taken.fetch_add(allowed, Relaxed);
        self.has_run_out.fetch_or(allowed < wanted, Relaxed);
        allowed
    }

    /// To be asked before a campaign is started.
    pub(super) fn is_overdue(&self) -> bool {
        let is_overdue = self.started.get_or_init(Instant::now).elapsed() > self.time;
        if is_overdue {
            self.has_run_out.store(true, Relaxed);
        }
        is_overdue
    }
}

/// The same allowance, with none of it spent.
impl Clone for Budget {
    fn clone(&self) -> Self {
        Self { time: self.time, ..Self::of_campaigns(self.campaigns) }
    }
}

impl FromStr for Budget {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let time = [('s', 1.0), ('m', 60.0), ('h', 3600.0)].into_iter().find_map(|(unit, seconds)| {
            Duration::try_from_secs_f64(text.trim().strip_suffix(unit)?.trim().parse::<f64>().ok()? * seconds).ok()
        });
        let campaigns = text.trim().parse().ok().filter(|&campaigns| campaigns > 0).map(Self::of_campaigns);
        time.filter(|time| !time.is_zero()).map(Self::of_time).or(campaigns).ok_or_else(|| {
            Diagnostic::error(
                "bad-budget",
                "write a time, such as 90s, 5m or 2h, or a number of campaigns, such as 2000",
            )
        })
    }
}
