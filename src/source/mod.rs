//! Files, positions in them, and the messages that point at those positions.

mod diagnostic;
mod files;
mod render;
mod text;

pub use diagnostic::{Details, Diagnostic, Diagnostics, Severity, nearest};
pub use files::{FileId, MAX_FILE_BYTES, Position, SourceFile, Sources, Span};
pub use render::render;
pub use text::{count_of, grouped, list_of, printable};
