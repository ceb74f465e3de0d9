//! Messages in the style of rustc, with the offending line quoted.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Severity, Sources, Span, count_of, printable};

/// More than this helps nobody, and one early mistake often causes the rest.
const MAX_SHOWN: usize = 50;
/// A longer line is generated, not written, so only its position is given.
const MAX_QUOTED_BYTES: usize = 2000;

/// The text of `diagnostics`, with terminal colours if `colour` is set.
pub fn render(diagnostics: &[Diagnostic], sources: &Sources, colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    let mut text = String::new();
    for diagnostic in diagnostics.iter().take(MAX_SHOWN) {
        text += &renderer.render(&[group(diagnostic, sources)]);
        text += "\n\n";
    }
    if diagnostics.len() > MAX_SHOWN {
        let rest = count_of(diagnostics.len() - MAX_SHOWN, "more problem");
        text += &format!("{rest} not shown; `portent check --format json` lists them all\n\n");
    }
    text
}

fn group<'a>(diagnostic: &'a Diagnostic, sources: &'a Sources) -> Group<'a> {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(level.primary_title(printable(&diagnostic.message)).id(diagnostic.code));
    if let Some(span) = diagnostic.span {
        group = quote(group, sources, span, AnnotationKind::Primary, diagnostic.label.as_deref());
    }
    for (span, label) in &diagnostic.related {
        group = quote(group, sources, *span, AnnotationKind::Context, Some(label));
    }
    group
        .elements(diagnostic.notes.iter().map(|note| Level::NOTE.message(printable(note))))
        .elements(diagnostic.help.iter().map(|help| Level::HELP.message(printable(help))))
}

/// Quotes the first line of a span.
fn quote<'a>(
    group: Group<'a>,
    sources: &'a Sources,
    span: Span,
    kind: AnnotationKind,
    label: Option<&'a str>,
) -> Group<'a> {
    let file = sources.file(span.file);
    let path = printable(&file.path.to_string_lossy()).into_owned();
    let (line, bytes) = file.line_at(span.start);
    if bytes.len() > MAX_QUOTED_BYTES {
        return group.element(Origin::path(path).line(line).char_column(sources.position(span).column));
    }
    let within = |offset: u32| (offset as usize).min(bytes.end) - bytes.start;
    let mark: Annotation<'a> = kind.span(within(span.start)..within(span.end)).label(label.map(printable));
    // The renderer shows the C0 controls as pictures; the C1 ones, which take two bytes as `¿` does, it lets through.
    let quoted = file.text[bytes.clone()].replace(|c: char| c.is_control() && !c.is_ascii(), "¿");
    group.element(Snippet::source(quoted).path(path).line_start(line).annotation(mark))
}
