//! The roll: from the writes since the last roll, finds the clocks that run out this month. It only reads the state.
//!
//! A *clock* is an event that comes up by itself, and a *pair* is one entity's instance of it. Entities are handled in
//! *chunks* of 256, one in each *lane* of a bit mask. A write changes the truth of `atoms` or invalidates the cached
//! results of `predicates`; `eligibility` evaluates the triggers that read those, for a whole chunk at once; and
//! `clocks` gives each pair whose hazard changed a new due date. `chunk.rs` runs these stages in order.

mod atoms;
mod chunk;
mod clocks;
mod eligibility;
mod lanes;
mod partition;
mod predicates;
mod rates;

pub use clocks::{HAZARD_UNIT, INSTANT, budget, moment, tick};
pub use lanes::{CampaignSet, MAX_LOCKSTEP, each_campaign};
pub use partition::{Partition, hazard_spent};
pub use rates::{FIXED_OPTIONS, Parameters, Rates};
