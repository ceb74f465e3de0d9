//! Numbers, tables and phrases for the terminal.

use std::io::{self, Write};

use comfy_table::{CellAlignment, ContentArrangement, Table, presets};

use crate::model::{Assumption, Law, Month};
use crate::source::printable;

/// Output is the same whatever the terminal, so tables wrap at a fixed width.
const WIDTH: u16 = 118;

/// A number with about four figures, and no zeros at the end.
pub fn number(value: f64) -> String {
    let decimals = match value.abs() {
        size if size.is_nan() => return "-".into(),
        f64::INFINITY => return if value > 0.0 { "infinite" } else { "-infinite" }.into(),
        0.0 => 0,
        ..0.0001 | 1e15.. => return format!("{value:.2e}"),
        ..0.1 => 5,
        ..10.0 => 3,
        ..100.0 => 2,
        ..10_000.0 => 1,
        _ => 0,
    };
    let text = format!("{:.decimals$}", value + 0.0);
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

/// Only what is certain or impossible shows as 100% or 0%.
pub fn percent(share: f64) -> String {
    match share {
        _ if share.is_nan() => "-".into(),
        0.0 | 1.0 => format!("{}%", share * 100.0),
        ..0.00005 => "<0.01%".into(),
        0.99995.. => ">99.99%".into(),
        ..0.001 | 0.999.. => format!("{:.2}%", share * 100.0),
        _ => format!("{:.1}%", share * 100.0),
    }
}

/// The dates and the law of a result.
pub fn conditions(start: Month, end: Month, law: Law) -> String {
    let promise = match law {
        Law::Mean => "63% of waits are over by the MTTH",
        Law::Alice => "39% of a nation's waits are over by the MTTH, and 63% of a province's",
        Law::Median => "half of all waits are over by the MTTH",
    };
    format!("from {start} until {end}. Law: {} ({promise}).", law.name())
}

pub fn write_assumptions(assumptions: &[Assumption], out: &mut dyn Write) -> io::Result<()> {
    if assumptions.is_empty() {
        return Ok(());
    }
    // A non-breaking space keeps each name with its value; the table wraps at the plain ones.
    let listed: Vec<String> = assumptions.iter().map(|it| format!("{}\u{a0}=\u{a0}{}", it.name, it.value)).collect();
    writeln!(out)?;
    Grid::plain()
        .row(["Assumed:".to_owned(), listed.join("; ")])
        .row([String::new(), "Change a value with --set NAME=VALUE, or write them all out with `portent init`.".into()])
        .write(out)
}

/// A table with no lines.
pub struct Grid {
    table: Table,
    numeric: Vec<usize>,
}

impl Grid {
    pub fn plain() -> Self {
        let mut table = Table::new();
        table.load_style(presets::NOTHING).set_width(WIDTH).set_content_arrangement(ContentArrangement::Dynamic);
        Self { table, numeric: Vec::new() }
    }

    /// A heading that starts with `>` is of a column that is aligned to the right.
    pub fn with_headings(headings: &[&str]) -> Self {
        let mut grid = Self::plain();
        grid.numeric = (0..headings.len()).filter(|&column| headings[column].starts_with('>')).collect();
        grid.row(headings.iter().map(|heading| heading.trim_start_matches('>')));
        grid
    }

    /// Lets lines run long, so that each row stays on one.
    pub fn unwrapped(mut self) -> Self {
        self.table.set_content_arrangement(ContentArrangement::Disabled);
        self
    }

    pub fn row<T: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = T>) -> &mut Self {
        self.table.add_row(cells.into_iter().map(|cell| printable(cell.as_ref()).into_owned()));
        self
    }

    pub fn write(&mut self, out: &mut dyn Write) -> io::Result<()> {
        for (index, column) in self.table.column_iter_mut().enumerate() {
            column.set_padding((0, 2));
            if self.numeric.contains(&index) {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        self.table.lines().try_for_each(|line| writeln!(out, "{}", line.trim_end().replace('\u{a0}', " ")))
    }
}
