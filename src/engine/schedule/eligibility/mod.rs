//! Finds the lanes that are eligible for each clock, the factors that apply, and so the hazards that have changed.
//!
//! `gates` puts clocks to sleep. Of those that are awake, `simple` updates the simple ones with `literal`'s help, and
//! `watching` the others, with `watches` to say which and `full` and `hazards` to evaluate them.

mod full;
mod gates;
mod hazards;
mod literal;
mod simple;
mod watches;
mod watching;

pub use self::{full::*, gates::*, literal::*, simple::*, watches::*, watching::*};
