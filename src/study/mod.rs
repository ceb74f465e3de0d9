//! Questions put to campaigns. A study returns values; [`report`](crate::report) writes them out.
//!
//! Invariant: a result depends on which campaigns were played, never on their order or on the threads that played them.

mod batch;
mod chronicle;
mod goals;
mod odds;
mod stats;
mod tally;

pub use batch::Sample;
pub use chronicle::{ActionEntry, ChangeEntry, Chronicle, Effect, Entry, FiringEntry, NationEntry, Plain, Selection};
pub use goals::{GoalOdds, Verdict};
pub use odds::{EventOdds, FirstDates, Odds, OptionOdds};
pub use stats::Estimate;
