//! Puts tuned numbers into the scripts, and changes no other byte.

use std::collections::BTreeMap;

use super::Adjustment;
use crate::source::{Diagnostic, FileId, SourceFile, Sources, Span, edited, write_atomically};

/// Whether a span holds just a number, which can be replaced.
pub fn check(span: Span, sources: &Sources) -> Result<(), Diagnostic> {
    match literal(span, sources) {
        Some(_) => Ok(()),
        None => Err(Diagnostic::error("unwritable", "there is no number here for `--write` to change")
            .at(span)
            .help("write out the weight, such as `weight = 1`")),
    }
}

/// The digits within a span, which may have brackets around them.
fn literal(span: Span, sources: &Sources) -> Option<Span> {
    let text = sources.text(span);
    let digits = text.trim_matches(|c: char| c == '(' || c == ')' || c.is_whitespace());
    let start = span.start as usize + text.find(digits)?;
    digits.parse::<f64>().is_ok().then(|| Span::new(span.file, start..start + digits.len()))
}

/// The line that a span is on, as it is and with `value` in the span's place.
pub fn lines(span: Span, value: f64, sources: &Sources) -> Option<[String; 2]> {
    let (span, file) = (literal(span, sources)?, sources.file(span.file));
    let line = file.line_at(span.start).1;
    let (before, after) = (&file.text[line.start..span.start as usize], &file.text[span.end as usize..line.end]);
    Some(
        [sources.text(span).to_owned(), value.to_string()]
            .map(|number| format!("{before}{number}{after}").trim().to_owned()),
    )
}

/// Changes every file, or none.
pub fn write(changes: &[Adjustment], sources: &Sources) -> Result<(), Diagnostic> {
    let mut edits: BTreeMap<FileId, Vec<(Span, String)>> = BTreeMap::new();
    for change in changes {
        check(change.span, sources)?;
        edits
            .entry(change.span.file)
            .or_default()
            .extend(literal(change.span, sources).map(|span| (span, change.to.to_string())));
    }
    let edited =
        |(file, edits): (FileId, Vec<(Span, String)>)| Ok((sources.file(file), edited(sources.file(file), edits)?));
    commit(&edits.into_iter().map(edited).collect::<Result<Vec<_>, Diagnostic>>()?)
}

/// Each file is written out in full before any takes the place of the old.
fn commit(files: &[(&SourceFile, Vec<u8>)]) -> Result<(), Diagnostic> {
    let Some(((file, bytes), rest)) = files.split_first() else { return Ok(()) };
    write_atomically(&file.path, |out| {
        out.write_all(bytes).and_then(|()| out.flush())?;
        commit(rest).map_err(|problem| std::io::Error::other(problem.message.clone()))
    })
}
