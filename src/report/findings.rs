//! Findings, as text.

use std::io::{self, Write};

use super::words::Grid;
use crate::source::{count_of, grouped};
use crate::study::Finding;

/// A large mod can have hundreds; so many are shown of each kind, or all if there are few enough in all.
const SHOWN_OF_A_KIND: usize = 2;
const FEW: usize = 10;
/// More assumptions than this are only counted. The JSON names them.
const FEW_ASSUMED: usize = 6;

/// What it means that there are none.
pub const ALL_CLEAR: &str = "every event fires, and none loops or spams.";

/// The message, with what it rests on.
pub fn sentence(finding: &Finding) -> String {
    match finding.assumed.as_slice() {
        [] => finding.message.clone(),
        many if many.len() > FEW_ASSUMED => format!("{} This rests on {} assumptions.", finding.message, many.len()),
        assumed => format!("{} This rests on assumed values: {}.", finding.message, assumed.join(", ")),
    }
}

pub fn write(findings: &[Finding], verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    if findings.is_empty() {
        return writeln!(out, "\nNo findings: {ALL_CLEAR}");
    }
    let most = if verbose || findings.len() <= FEW { usize::MAX } else { SHOWN_OF_A_KIND };
    let mut grid = Grid::plain().indented();
    for kind in findings.chunk_by(|a, b| a.kind == b.kind) {
        for finding in kind.iter().take(most) {
            grid.row([finding.kind.name().replace(' ', "\u{a0}"), sentence(finding)]);
            grid.row([String::new(), format!("{}: {}", finding.position, finding.help)]);
        }
        if kind.len() > most {
            grid.row([String::new(), format!("...and {} more like this.", grouped((kind.len() - most) as u64))]);
        }
    }
    writeln!(out, "\n{}", count_of(findings.len(), "finding"))?;
    grid.write(out)?;
    if findings.chunk_by(|a, b| a.kind == b.kind).any(|kind| kind.len() > most) {
        writeln!(out, "--verbose, or --html report.html, shows them all.")?;
    }
    Ok(())
}
