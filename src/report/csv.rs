//! Tables for spreadsheets.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::model::Assumption;
use crate::source::printable;

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Text(&'a str),
    Number(f64),
}

pub const BLANK: Cell = Cell::Text("");

pub struct Sheet<'w> {
    writer: csv::Writer<&'w mut dyn Write>,
    columns: usize,
}

impl<'w> Sheet<'w> {
    pub fn new(out: &'w mut dyn Write, headings: &[&str]) -> io::Result<Self> {
        let mut sheet = Self { writer: csv::Writer::from_writer(out), columns: headings.len() };
        sheet.row(headings.iter().copied().map(Cell::Text))?;
        Ok(sheet)
    }

    /// Cells that are left off the end are blank.
    pub fn row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> io::Result<()> {
        for cell in cells.into_iter().chain(std::iter::repeat(BLANK)).take(self.columns) {
            let written = match cell {
                Cell::Text(text) => self.writer.write_field(inert(text).as_bytes()),
                Cell::Number(number) if number.is_finite() => self.writer.write_field(number.to_string()),
                Cell::Number(_) => self.writer.write_field(""),
            };
            written.map_err(plain)?;
        }
        self.writer.write_record(None::<&[u8]>).map_err(plain)
    }

    /// Ends a sheet whose columns begin `row,id,text` with how its result came about.
    pub fn finish_with(mut self, settings: &[(&str, String)], assumptions: &[Assumption]) -> io::Result<()> {
        let settings = settings.iter().map(|(name, value)| ["setting", name, value]);
        for row in settings.chain(assumptions.iter().map(|it| ["assumed", &it.name, &it.value])) {
            self.row(row.map(Cell::Text))?;
        }
        self.finish()
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Text that a terminal only shows, and that a spreadsheet does not run as a formula. Line breaks stay.
fn inert(text: &str) -> Cow<'_, str> {
    let text = match text.contains('\n') {
        true => text.split('\n').map(printable).collect::<Vec<_>>().join("\n").into(),
        false => printable(text),
    };
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}").into() } else { text }
}

/// Keeps the kind of the error, so that a closed pipe is still known for one.
fn plain(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
