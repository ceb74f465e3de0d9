//! Help with writing scripts: the formatter behind `portent fmt`, and the language server behind `portent lsp`.

mod files;
mod layout;
mod server;
mod words;

pub use files::{Reformatted, scripts_in};
pub use layout::format;
pub use server::serve;

const SCRIPT_EXTENSION: &str = "events";
