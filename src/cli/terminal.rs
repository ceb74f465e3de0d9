//! Standard output for results; standard error for messages and progress.

use std::io::{self, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use portent::Error;
use portent::source::{Diagnostic, Sources, render, write_atomically};

/// A message that cannot be shown is no reason to stop.
pub fn say(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

pub fn show(diagnostics: &[Diagnostic], sources: &Sources) {
    say(&render(diagnostics, sources, true));
}

/// Writes a result to a file, or else to standard output, whose reader is free to stop reading.
pub fn emit(
    path: Option<&Path>,
    inputs: &Sources,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    if let Some(path) = path {
        if inputs.includes(path) {
            let message = format!("{} is one of the files being read, so it is not written over", path.display());
            return Err(Diagnostic::error("unwritable", message).help("give `--out` another name").into());
        }
        return Ok(write_atomically(path, fill)?);
    }
    let mut out = io::BufWriter::new(io::stdout().lock());
    match fill(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::error("unwritable", format!("cannot write the result: {error}")).into())
        }
        _ => Ok(()),
    }
}

/// It is drawn only on a terminal, and is gone once dropped.
pub fn progress_bar(campaigns: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {human_pos}/{human_len} campaigns, {eta} to go");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(campaigns).with_style(style).with_finish(ProgressFinish::AndClear)
}
