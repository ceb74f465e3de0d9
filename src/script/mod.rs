//! The front end for portent's own script language: text to syntax tree, syntax tree to checked model.

pub mod ast;
mod check;
mod infer;
mod parse;
mod vocabulary;

pub use check::{Checker, Localization, Setting};
pub use infer::Inference;
pub use parse::{expression, script, statements};
pub use vocabulary::{is_name, is_reserved};
