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
mod ending;
mod findings;
mod goals;
mod html;
pub mod journal;
mod json;
mod odds;
mod sarif;
mod trial;
mod tune;
mod why;
mod words;

use std::io::{self, Write};

use serde::Serialize;

pub use check::Checked;
pub use html::Page;
pub use trial::{Tested, Trials};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// For reading; the least useful details are left out.
    Text,
    /// For reading, with nothing left out.
    VerboseText,
    Json,
    Csv,
}

/// What comes before the number of campaigns, in the heading of a result.
fn partial_mark(is_partial: bool) -> &'static str {
    if is_partial { "Partial result, as the run was interrupted: " } else { "" }
}

/// A result that can be written out.
pub trait Report: Serialize {
    fn write_text(&self, verbose: bool, out: &mut dyn Write) -> io::Result<()>;

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()>;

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
