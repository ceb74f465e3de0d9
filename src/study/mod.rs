//! Questions put to campaigns. A study returns values; [`report`](crate::report) writes them out.
//!
//! Invariant: a result depends on which campaigns were played, never on their order or on the threads that played them.

mod batch;
mod bounds;
mod budget;
pub(crate) mod catalog;
mod chronicle;
mod consistency;
mod counter;
mod diff;
mod drivers;
mod ending;
mod findings;
mod goals;
mod grade;
mod horizon;
mod links;
mod means;
mod nation_filter;
mod odds;
pub(crate) mod outline;
mod pairing;
pub mod play;
mod profile;
mod reach;
mod record;
mod rows;
mod series;
mod shard;
mod spread;
#[cfg(feature = "workbench")]
mod stages;
mod stats;
mod sweep;
mod tally;
mod trial;
pub mod tune;
mod unfolding;
mod variant;
pub mod why;

pub use batch::Sample;
pub use budget::Budget;
pub use chronicle::{ActionEntry, ChangeEntry, Chronicle, Effect, Entry, FiringEntry, Selection, Texts};
pub use diff::{Aspect, Diff, EventDiff, GoalDiff, Outcome, Shift};
pub use drivers::{Driver, DriverKind, Drivers, Turned};
pub use ending::{KindEntry, NamedValue, NationEntry, PerEntity, Snapshot};
pub use findings::{Fault, Finding};
pub use goals::{GoalOdds, Verdict};
pub use grade::{GradeReport, UpstreamAssumptions};
pub use odds::{EventOdds, FirstDates, NationOdds, Odds, OptionOdds};
pub use profile::{Hotspot, Profile};
pub use reach::Reach;
pub use rows::Rows;
pub use series::SeriesPoint;
pub use shard::{Merged, Shard, ShardNumber};
pub use stats::Estimate;
pub use sweep::{Axis, AxisValue, Sweep, SweepEvent, SweepPoint};
pub use trial::Trial;
pub use tune::Tuning;
pub use why::Why;
