//! Results as text, JSON, CSV and HTML. No format holds a timing, a thread count or an absolute path, so the same inputs
//! give the same bytes.
//!
//! ```
//! use portent::report::{Format, Report};
//!
//! let odds = portent::Scenario::load("mods/first")?.odds(100)?;
//! let mut csv = Vec::new();
//! odds.write(Format::Csv, &mut csv)?;
//! assert!(csv.starts_with(b"row,id,text,"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod chronicle;
mod csv;
mod diff;
mod drivers;
mod ending;
mod findings;
mod goals;
#[cfg(feature = "html")]
pub(crate) mod html;
pub mod journal;
mod json;
#[cfg(feature = "html")]
mod junit;
mod odds;
mod play;
mod plot;
mod profile;
mod rows;
mod sarif;
mod sweep;
mod telling;
mod trial;
mod tune;
mod why;
mod words;

use std::io::{self, Write};

use serde::Serialize;

pub use check::Checked;
#[cfg(feature = "html")]
pub use html::Page;
pub use trial::{Tested, Trials};

/// The forms that every [`Report`] can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For reading; the least useful details are left out.
    Text,
    /// For reading, with nothing left out.
    VerboseText,
    /// For programs. A later version only adds fields.
    Json,
    /// For spreadsheets.
    Csv,
}

/// What comes before the number of campaigns, in the heading of a result.
fn partial_mark(is_partial: bool) -> &'static str {
    if is_partial { "Partial result, as the run was stopped early: " } else { "" }
}

/// A result that can be written out.
pub trait Report: Serialize {
    /// For a terminal. Unless `verbose`, the least useful details are left out.
    fn write_text(&self, verbose: bool, out: &mut dyn Write) -> io::Result<()>;

    /// One table, with a row of headings.
    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()>;

    /// Writes it in any format, through a buffer of its own.
    fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        // Buffered here, so that each small write is not a call through the trait object.
        let mut out = io::BufWriter::with_capacity(1 << 16, out);
        match format {
            Format::Text | Format::VerboseText => self.write_text(format == Format::VerboseText, &mut out)?,
            Format::Csv => self.write_csv(&mut out)?,
            Format::Json => json::write(self, &mut out)?,
        }
        out.flush()
    }
}
