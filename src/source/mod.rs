//! Files, positions in them, and the messages that point at those positions.

mod diagnostic;
mod drafts;
mod error;
mod files;
mod render;
mod slips;
mod text;
mod write;

pub use diagnostic::{Details, Diagnostic, Diagnostics, Severity, nearest};
pub use drafts::{Drafts, real_path};
pub use error::Error;
pub use files::{FileId, MAX_FILE_BYTES, Position, SourceFile, Sources, Span};
pub use render::render;
pub use slips::is_slip;
pub use text::{count_of, excerpt, grouped, list_of, number, percent, printable, steers_a_terminal, toml_key};
pub use write::write_atomically;
pub(crate) use write::{Replacement, edited};
