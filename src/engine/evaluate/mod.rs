//! The interpreters for expressions, kernels and vector rules. They know nothing of time or of the agenda.

mod aggregates;
mod dependencies;
mod expression;
pub mod fault;
mod kernel;
mod loops;
mod memos;
mod profile;
mod rules;

pub use self::{aggregates::*, dependencies::*, expression::*, fault::*, kernel::*, memos::*, profile::*, rules::*};
