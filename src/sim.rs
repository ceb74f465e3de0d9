//! The simulator: plays a compiled model month by month.
//!
//! A campaign reads no clock, file or thread id, so the seed and its number alone decide it.

pub use crate::engine::campaign::{Campaign, Change, Convoy, Ending, Firing, Lapse, Observer, Simulator, View};
pub use crate::engine::evaluate::{Frame, RunError};
pub use crate::engine::schedule::{HAZARD_UNIT, Parameters};
pub use crate::engine::state::Cause;
// The command line prints a program and the tests repeat its draws, but these change whenever the engine does.
#[doc(hidden)]
pub use crate::engine::{campaign::CHOICE, program::Program, util::Purpose, util::RngKey, util::daily_occurrence};
