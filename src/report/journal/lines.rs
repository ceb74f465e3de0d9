//! Messages as `FILE:LINE:COL: kind: text`, which editors can jump to.

use crate::journal::Printout;
use crate::source::{Diagnostic, Sources, Span, printable};

/// A refusal or warning with its notes and advice, on one line and without a line break. A refusal follows the lines
/// of the warnings that came before it.
pub fn diagnostic_line(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let mut text = diagnostic.message.clone();
    text.extend(diagnostic.notes.iter().map(|note| format!(" ({note})")));
    text.extend(diagnostic.help.iter().map(|help| format!("; {help}")));
    let earlier = diagnostic.related.iter().map(|(span, text)| line(Some(*span), "warning", text, sources) + "\n");
    earlier.chain([line(diagnostic.span, diagnostic.severity.name(), &text, sources)]).collect()
}

/// The output of a `DEBUG` entry, likewise.
pub fn printout_line(printout: &Printout, sources: &Sources) -> String {
    line(Some(printout.span), "debug", &printout.text, sources)
}

fn line(span: Option<Span>, kind: &str, text: &str, sources: &Sources) -> String {
    let place = span.map_or_else(String::new, |span| {
        let position = sources.position(span);
        format!("{}:{}:{}: ", sources.file(span.file).path.display(), position.line, position.column)
    });
    printable(&format!("{place}{kind}: {text}")).into_owned()
}
