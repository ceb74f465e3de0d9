//! Accumulators and intervals. The campaign is the only independent unit, so each takes one value a campaign.
//!
//! Invariant: merging accumulators is exact, so any way of sharing out the campaigns gives the same bytes.

mod betting;
mod binomial;
mod bounded;
mod dates;
mod exact;
mod interval;
mod paired;
mod quantiles;
mod sums;

pub use betting::above_edge;
pub use binomial::Binomial;
pub use bounded::Bounded;
pub use dates::Dates;
pub use exact::ExactSum;
pub use interval::{Estimate, median_ranks, wilson};
pub use paired::{Difference, PairedMean, PairedShare, Signs, discovery_threshold};
pub use quantiles::Quantiles;
pub use sums::{Counts, Extent, Reals, Shares};
