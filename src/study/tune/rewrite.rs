//! Puts tuned numbers into the scripts, and changes no other byte.

use std::collections::BTreeMap;

use super::Adjustment;
use super::parameters::TunedParameter;
use crate::model::{Model, Unit};
use crate::source::{Diagnostic, FileId, Replacement, Sources, Span};

/// The digits to replace with a parameter's new value: in its event, or else those of the constant that it names.
pub fn target(parameter: &TunedParameter, model: &Model) -> Result<Span, Diagnostic> {
    let (span, sources) = (parameter.span, &*model.sources);
    let refuse = |problem: String| Diagnostic::error("unwritable", problem).at(span);
    let constant = parameter.constant.map(|constant| &model.constants[constant]);
    // A number that lies elsewhere is a function's, which others may call.
    let is_its_own = model.event(parameter.event).definition.holds(span);
    let digits = literal(constant.map_or(span, |it| it.span), sources).filter(|_| is_its_own).ok_or_else(|| {
        let help = match parameter.unit {
            Some(unit) => format!("write out the mean time, such as `{} = 12`", unit.name()),
            None => "write out the weight, such as `weight = 1`".into(),
        };
        refuse("there is no number here for `--write` to change".into()).help(help)
    })?;
    if let Some(constant) = constant.filter(|it| sources.text(digits).parse() != Ok(it.value)) {
        let problem = format!("a setting overrides `{}`, so to write its number would change nothing", constant.name);
        return Err(refuse(problem).help("leave out that setting, or `--write`"));
    }
    let before = sources.file(span.file).text[..span.start as usize].trim_end_matches(|c: char| !c.is_alphabetic());
    let written = Unit::ALL.into_iter().find(|written| before.ends_with(written.name()));
    match written.zip(parameter.unit) {
        Some((written, unit)) if written != unit => {
            Err(refuse(format!("this is in {}, but a setting had it tuned in {}", written.name(), unit.name())))
        }
        _ => Ok(digits),
    }
}

/// A span without any brackets and spaces at its ends.
pub fn unbracketed(span: Span, sources: &Sources) -> Span {
    let (text, is_padding) = (sources.text(span), |c: char| c == '(' || c == ')' || c.is_whitespace());
    let start = span.end as usize - text.trim_start_matches(is_padding).len();
    Span::new(span.file, start..start + text.trim_matches(is_padding).len())
}

/// The digits within a span, if it is a plain number.
pub fn literal(span: Span, sources: &Sources) -> Option<Span> {
    Some(unbracketed(span, sources)).filter(|&digits| sources.text(digits).parse().is_ok_and(f64::is_finite))
}

/// The line that a change is on: as it is, and with all the changes that fall on it.
pub fn lines(change: &Adjustment, all: &[Adjustment], sources: &Sources) -> Option<[String; 2]> {
    let own = *change.digits.as_ref().ok()?;
    let file = sources.file(own.file);
    let line = file.line_at(own.start).1;
    let mut edits: Vec<(Span, f64)> = (all.iter())
        .filter_map(|it| Some((*it.digits.as_ref().ok()?, it.to)))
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
        let span = change.digits.clone()?;
        edits.entry(span.file).or_default().push((span, change.to.to_string()));
    }
    let prepared = edits.into_iter().map(|(file, edits)| Replacement::prepare(sources.file(file), edits));
    Replacement::commit_all(prepared.collect::<Result<_, _>>()?)
}
