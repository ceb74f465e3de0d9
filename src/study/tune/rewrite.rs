//! Puts tuned numbers into the scripts, and changes no other byte.

use std::collections::BTreeMap;

use super::Adjustment;
use crate::model::Unit;
use crate::source::{Diagnostic, FileId, Replacement, Sources, Span};

/// The number to replace with one in this unit.
pub fn target(span: Span, unit: &str, sources: &Sources) -> Result<Span, Diagnostic> {
    let refuse = |problem: String| Diagnostic::error("unwritable", problem).at(span);
    let digits = literal(span, sources).ok_or_else(|| {
        refuse("there is no number here for `--write` to change".into())
            .help("write out the weight, such as `weight = 1`")
    })?;
    let before = sources.file(span.file).text[..digits.start as usize].trim_end_matches(|c: char| !c.is_alphabetic());
    match Unit::ALL.map(Unit::name).into_iter().find(|written| before.ends_with(written)) {
        Some(written) if written != unit && Unit::named(unit).is_some() => {
            Err(refuse(format!("this is in {written}, but a setting had it tuned in {unit}")))
        }
        _ => Ok(digits),
    }
}

/// The digits within a span, which may have brackets around them.
fn literal(span: Span, sources: &Sources) -> Option<Span> {
    let text = sources.text(span);
    let digits = text.trim_matches(|c: char| c == '(' || c == ')' || c.is_whitespace());
    let start = span.start as usize + text.find(digits)?;
    digits.parse::<f64>().is_ok().then(|| Span::new(span.file, start..start + digits.len()))
}

/// The line that a change is on: as it is, and with all the changes that fall on it.
pub fn lines(change: &Adjustment, all: &[Adjustment], sources: &Sources) -> Option<[String; 2]> {
    let own = target(change.span, change.unit, sources).ok()?;
    let file = sources.file(own.file);
    let line = file.line_at(own.start).1;
    let mut edits: Vec<(Span, f64)> = (all.iter())
        .filter_map(|it| Some((target(it.span, it.unit, sources).ok()?, it.to)))
        .filter(|(span, _)| span.file == own.file && line.contains(&(span.start as usize)))
        .collect();
    edits.sort_by_key(|edit| std::cmp::Reverse(edit.0));
    let mut after = file.text[line.clone()].to_owned();
    for (span, value) in edits {
        after.replace_range(span.start as usize - line.start..span.end as usize - line.start, &value.to_string());
    }
    Some([&file.text[line], &after].map(|text| text.trim().to_owned()))
}

/// Changes every file, or none.
pub fn write(changes: &[Adjustment], sources: &Sources) -> Result<(), Diagnostic> {
    let mut edits: BTreeMap<FileId, Vec<(Span, String)>> = BTreeMap::new();
    for change in changes {
        let span = target(change.span, change.unit, sources)?;
        edits.entry(span.file).or_default().push((span, change.to.to_string()));
    }
    let prepared = edits.into_iter().map(|(file, edits)| Replacement::prepare(sources.file(file), edits));
    Replacement::commit_all(prepared.collect::<Result<_, _>>()?)
}
