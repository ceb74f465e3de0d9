//! Files, positions in them, and the messages that point at those positions.

mod diagnostic;
mod drafts;
mod error;
mod files;
mod render;
mod slips;
mod text;
mod write;

pub use diagnostic::{Details, Diagnostic, Severity};
pub use drafts::Drafts;
pub use error::Error;
pub use files::{FileId, Position, SourceFile, Sources, Span};
pub use render::render;
#[cfg(feature = "cli")]
pub(crate) use write::check_replaceable;
#[cfg(feature = "editor")]
pub(crate) use write::edited;
// For the tests and the benchmarks.
#[doc(hidden)]
pub use {
    diagnostic::Diagnostics,
    drafts::real_path,
    text::{count_of, number, printable},
    write::write_atomically,
};
pub(crate) use {
    diagnostic::nearest,
    files::MAX_FILE_BYTES,
    slips::is_slip,
    text::{excerpt, grouped, list_of, percent, steers_a_terminal, toml_key},
    write::Replacement,
};
