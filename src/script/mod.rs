//! The front end for portent's own script language: text to syntax tree, syntax tree to checked model.

pub mod ast;
mod check;
mod infer;
mod parse;
pub mod vocabulary;

pub use check::{Checker, Listed, Localization, Permissions, constant_names, unknown_nation};
pub use infer::Inference;
pub use parse::{Bracket, Kind, Token, expression, script, statements, tokens};
pub use vocabulary::{is_name, is_reserved};

const STACK_NEEDED: usize = 16 << 20;

/// The parser, the checker and the compiler recurse as deep as a script may nest, which is more than every thread's stack holds.
pub(crate) fn on_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_NEEDED, STACK_NEEDED, work)
}

/// The same for a definition, which can be met at any depth of another. The new stack has room for many.
fn with_stack_to_spare<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_NEEDED * 3 / 4, STACK_NEEDED * 2, work)
}
