//! Numbers, tables and phrases for the terminal.

use std::io::{self, Write};

use comfy_table::{CellAlignment, ContentArrangement, Table, presets};

use crate::model::{Assumption, Law, Month, RESUMED, SUPPOSED};
use crate::source::printable;

/// Output is the same whatever the terminal, so tables wrap at a fixed width.
const WIDTH: u16 = 118;
/// Where the assumed values come to more bytes than this, only the short ones are spelt out.
const BRIEF_ASSUMPTIONS: usize = 300;
const SHORT_VALUE: usize = 20;
const FEW_SUPPOSED: usize = 15;

/// The dates and the law of a result.
pub fn conditions(start: Month, end: &str, in_force: Law) -> String {
    format!("from {start} until {end}. {}", law(in_force))
}

pub fn law(law: Law) -> String {
    // How many waits are over when the hazard has been spent for the whole MTTH.
    format!("Law: {} ({:.0}% of waits are over by the MTTH).", law.name(), -100.0 * libm::expm1(-law.rate()))
}

/// What follows a heading, if only one nation was looked at.
pub fn only_of(nation: &Option<String>) -> Option<String> {
    nation.as_ref().map(|nation| format!(" Only the events of {nation} are counted."))
}

/// An interval, which a table does not break; or nothing if it is not known.
pub fn range(low: f64, high: f64, show: impl Fn(f64) -> String) -> String {
    if low.is_nan() { String::new() } else { format!("{}\u{a0}to\u{a0}{}", show(low), show(high)) }
}

/// What is told of the save that a result starts from, and then the rest.
pub fn split_resumed(assumptions: &[Assumption]) -> (&[Assumption], &[Assumption]) {
    assumptions.split_at(assumptions.iter().take_while(|it| it.name == RESUMED).count())
}

/// What was assumed, and then what was supposed.
pub fn split_supposed(assumptions: &[Assumption]) -> (&[Assumption], &[Assumption]) {
    let supposed = assumptions.iter().rev().take_while(|it| it.name == SUPPOSED).count();
    assumptions.split_at(assumptions.len() - supposed)
}

pub fn write_assumptions(assumptions: &[Assumption], verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    let (resumed, assumptions) = split_resumed(assumptions);
    if !resumed.is_empty() {
        let mut grid = Grid::plain();
        (0..).zip(resumed).for_each(|(index, it)| _ = grid.row([if index == 0 { "Resumed:" } else { "" }, &it.value]));
        writeln!(out).and_then(|()| grid.write(out))?;
    }
    let (assumed, supposed) = split_supposed(assumptions);
    write_assumed(assumed, verbose, out)?;
    let (shown, rest) = supposed.split_at(if verbose { supposed.len() } else { supposed.len().min(FEW_SUPPOSED) });
    let more = (!rest.is_empty()).then(|| format!("...and {} more; --verbose shows them all.", rest.len()));
    let mut grid = Grid::plain();
    for (index, line) in shown.iter().map(|it| it.value.as_str()).chain(more.as_deref()).enumerate() {
        grid.row([if index == 0 { "Supposed:" } else { "" }, line]);
    }
    if supposed.is_empty() { Ok(()) } else { writeln!(out).and_then(|()| grid.write(out)) }
}

fn write_assumed(assumptions: &[Assumption], verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    if assumptions.is_empty() {
        return Ok(());
    }
    let (named, given): (Vec<_>, Vec<_>) =
        assumptions.iter().partition(|it| !verbose && is_wordy(assumptions) && it.value.len() > SHORT_VALUE);
    // A non-breaking space keeps each name with its value; the table wraps at the plain ones.
    let given = given.iter().map(|it| format!("{}\u{a0}=\u{a0}{}", it.name, it.value));
    let listed: Vec<String> =
        (!named.is_empty()).then(|| names(named.iter().copied())).into_iter().chain(given).collect();
    let which = if assumptions.iter().any(|it| it.name == "nations") { "any but `nations`" } else { "one" };
    let advice = match named.is_empty() {
        true => {
            format!("--set NAME=VALUE changes {which}. A scenario can state them; `portent init` writes a first one.")
        }
        false => format!("--verbose spells them out, and --set NAME=VALUE changes {which}."),
    };
    writeln!(out)?;
    Grid::plain().row(["Assumed:", &listed.join("; ")]).row(["", &advice]).write(out)
}

/// Whether the assumptions are too long to spell out unasked.
pub fn is_wordy(assumptions: &[Assumption]) -> bool {
    assumptions.iter().map(|it| it.value.len()).sum::<usize>() > BRIEF_ASSUMPTIONS
}

pub fn names<'a>(assumptions: impl Iterator<Item = &'a Assumption>) -> String {
    assumptions.map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ")
}

/// Text that wraps, with every line indented.
pub fn paragraph(indent: usize, text: &str, out: &mut dyn Write) -> io::Result<()> {
    let mut grid = Grid::plain();
    grid.indent = indent as u16;
    grid.row([text]).write(out)
}

/// After a blank line, if there are any. They do not wrap, so that a command in one can be pasted.
pub fn write_lines(lines: &[String], out: &mut dyn Write) -> io::Result<()> {
    if !lines.is_empty() {
        writeln!(out)?;
    }
    lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
}

/// A table with no lines.
pub struct Grid {
    table: Table,
    numeric: Vec<usize>,
    indent: u16,
}

impl Grid {
    pub fn plain() -> Self {
        let mut table = Table::new();
        table.load_style(presets::NOTHING).set_width(WIDTH).set_content_arrangement(ContentArrangement::Dynamic);
        Self { table, numeric: Vec::new(), indent: 0 }
    }

    /// A heading that starts with `>` is of a column that is aligned to the right.
    pub fn with_headings(headings: &[&str]) -> Self {
        let mut grid = Self::plain();
        grid.numeric = (0..headings.len()).filter(|&column| headings[column].starts_with('>')).collect();
        grid.row(headings.iter().map(|heading| heading.trim_start_matches('>')));
        grid
    }

    pub fn indented(self) -> Self {
        Self { indent: 2, ..self }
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
            column.set_padding((if index == 0 { self.indent } else { 0 }, 2));
            if self.numeric.contains(&index) {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        self.table.lines().try_for_each(|line| writeln!(out, "{}", line.trim_end().replace('\u{a0}', " ")))
    }
}

/// Of a noun that an author chose, by the usual rules of English.
pub fn plural(noun: &str) -> String {
    match noun.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'i', 'o', 'u']) => format!("{stem}ies"),
        _ if ["s", "x", "z", "ch", "sh"].iter().any(|end| noun.ends_with(end)) && !noun.ends_with("arch") => {
            format!("{noun}es")
        }
        _ => format!("{noun}s"),
    }
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
