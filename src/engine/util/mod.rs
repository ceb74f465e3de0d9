//! Data structures and helpers that know nothing of events.

mod branchless;
mod csr;
mod mask;
mod outline;
mod parallel;
mod rng;
mod sparse_ids;
mod wheel;

pub use self::{branchless::*, csr::*, mask::*, outline::*, parallel::*, rng::*, sparse_ids::*, wheel::*};
