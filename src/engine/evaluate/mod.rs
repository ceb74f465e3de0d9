//! The interpreters for expressions, kernels and vector rules. They know nothing of time or of the agenda.

mod aggregates;
mod expression;
pub mod fault;
mod kernel;
mod profile;
mod read_set;
mod rules;

pub use self::{aggregates::*, expression::*, fault::*, kernel::*, profile::*, read_set::*, rules::*};
