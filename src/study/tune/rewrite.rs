//! Puts tuned numbers into the scripts, and changes no other byte.

use std::collections::BTreeMap;

use super::Adjustment;
use super::parameters::TunedParameter;
use crate::model::{Model, Tunable, Unit};
use crate::source::{Diagnostic, FileId, Replacement, Sources, Span};

/// Where a number goes.
#[derive(Clone, Debug)]
pub struct Target {
    span: Span,
    /// What goes before and after it, if its field has still to be written.
    around: [String; 2],
}

impl Target {
    fn edit(&self, value: f64) -> (Span, String) {
        (self.span, format!("{}{value}{}", self.around[0], self.around[1]))
    }
}

/// The place for a parameter's new value: in its event, or else in the constant that it names.
pub fn target(parameter: &TunedParameter, model: &Model) -> Result<Target, Diagnostic> {
    let (span, sources) = (parameter.span, &*model.sources);
    let refuse = |problem: String| Diagnostic::error("unwritable", problem).at(span);
    let constant = parameter.constant.map(|constant| &model.constants[constant]);
    // A number that lies elsewhere is a function's, which others may call.
    let is_its_own = parameter.tunable.event().is_none_or(|event| model.event(event).definition.holds(span));
    if let Some(field) = new_weight(parameter, model).filter(|_| is_its_own) {
        return Ok(field);
    }
    let digits = literal(constant.map_or(span, |it| it.span), sources).filter(|_| is_its_own).ok_or_else(|| {
        let help = match parameter.tunable {
            Tunable::Mtth(_) => format!("write out the mean time, such as `{} = 12`", parameter.unit_name()),
            Tunable::Weight(..) if model.game.is_absent() => "write out the weight, such as `weight = 1`".into(),
            Tunable::Weight(..) => "write out the weight, such as `ai_chance = { factor = 1 }`".into(),
            _ => "write it as a plain number".into(),
        };
        refuse("there is no number here for `--write` to change".into()).help(help)
    })?;
    if sources.file(digits.file).path.to_string_lossy().starts_with('<') {
        let help = "leave out `--write`, and put the new number under `[assumptions]`";
        return Err(refuse("this number is a stand-in's, and in none of your files".into()).help(help));
    }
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
        _ => Ok(Target { span: digits, around: Default::default() }),
    }
}

/// The first field of an option that has no weight written. Such a weight has the span of the option's block, or in a
/// game's script the empty one after the key.
fn new_weight(parameter: &TunedParameter, model: &Model) -> Option<Target> {
    let (Tunable::Weight(..), span) = (parameter.tunable, parameter.span) else { return None };
    let (before, rest) = model.sources.file(span.file).text.split_at_checked(span.start as usize)?;
    let key = before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next()?.to_lowercase();
    let (open, close) = match key.as_str() {
        _ if model.game.is_absent() => ("weight = ", ""),
        "option" if span.start == span.end => ("ai_chance = { factor = ", " }"),
        "ai_chance" if span.start == span.end => ("factor = ", ""),
        _ => return None,
    };
    let inside = rest.trim_start_matches(|c: char| c == '=' || c.is_whitespace()).strip_prefix('{')?;
    let (gap, fields) = inside.split_at(inside.len() - inside.trim_start().len());
    // It gets a line of its own if the first field has one.
    let gap = gap.rfind('\n').map_or(" ", |end| &gap[gap[..end].strip_suffix('\r').map_or(end, str::len)..]);
    let at = before.len() + rest.len() - fields.len();
    Some(Target { span: Span::new(span.file, at..at), around: [open.into(), format!("{close}{gap}")] })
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
    let own = change.target.as_ref().ok()?.span;
    let file = sources.file(own.file);
    let line = file.line_at(own.start).1;
    let mut edits: Vec<(Span, String)> = (all.iter())
        .filter_map(|it| Some(it.target.as_ref().ok()?.edit(it.to)))
        .filter(|(span, _)| span.file == own.file && line.contains(&(span.start as usize)))
        .collect();
    edits.sort_by_key(|edit| std::cmp::Reverse(edit.0));
    let mut after = file.text[line.clone()].to_owned();
    for (span, text) in edits {
        after.replace_range(span.start as usize - line.start..span.end as usize - line.start, &text);
    }
    Some([&file.text[line], &after].map(|text| text.lines().map(str::trim).collect::<Vec<_>>().join(" ")))
}

/// Changes every file, or none.
pub fn write(changes: &[Adjustment], sources: &Sources) -> Result<(), Diagnostic> {
    let mut edits: BTreeMap<FileId, Vec<(Span, String)>> = BTreeMap::new();
    for change in changes {
        let edit = change.target.clone()?.edit(change.to);
        edits.entry(edit.0.file).or_default().push(edit);
    }
    let prepared = edits.into_iter().map(|(file, edits)| Replacement::prepare(sources.file(file), edits));
    Replacement::commit_all(prepared.collect::<Result<_, _>>()?)
}
