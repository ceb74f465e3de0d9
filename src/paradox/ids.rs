//! Gives each definition an id of its own.

use foldhash::HashMap;

use crate::source::{Diagnostic, Diagnostics, Span};

/// By key: where it is first used, and how often it has been.
#[derive(Default)]
pub struct RepeatedIds(HashMap<String, (Span, usize)>);

impl RepeatedIds {
    /// `id`; or, with a warning, that with `#` and a number if the game takes it for an earlier one, by its `key`.
    pub fn distinct(&mut self, key: String, id: &str, span: Span, diagnostics: &mut Diagnostics) -> String {
        let (first, count) = self.0.entry(key).or_insert((span, 0));
        *count += 1;
        if *count == 1 {
            return id.to_owned();
        }
        let (often, distinct) = (if *count == 2 { "twice" } else { "more than twice" }, format!("{id}#{count}"));
        let diagnostic = Diagnostic::warning("repeated-id", format!("the id `{id}` is used {often}"));
        let diagnostic = diagnostic.at(span).label(format!("this one goes by `{distinct}`"));
        diagnostics.push(diagnostic.related(*first, "first used here").help("give each an id of its own"));
        distinct
    }
}
