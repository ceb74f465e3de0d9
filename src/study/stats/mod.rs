//! Accumulators and intervals. The campaign is the only independent unit, so each takes one value a campaign.
//!
//! Invariant: merging accumulators is exact, so any way of sharing out the campaigns gives the same bytes.

mod dates;
mod exact;
mod interval;
mod quantiles;
mod sums;

pub use dates::Dates;
pub use interval::{Estimate, median_ranks};
pub use quantiles::Quantiles;
pub use sums::{Counts, Reals, Shares};
