//! Texts for a reader: those of a localisation, and an author's comments where there is none.

use crate::source::{Sources, Span};

/// The comment that ends the line on which `span` ends, if nothing but braces and `=` lies between.
pub fn comment_after(sources: &Sources, span: Span) -> Option<&str> {
    let rest = &sources.file(span.file).text[span.end as usize..];
    note(rest.trim_start_matches([' ', '\t', '=', '{', '"']))
}

/// The comment that fills the line above the one that `span` opens.
pub fn comment_above(sources: &Sources, span: Span) -> Option<&str> {
    let before = sources.file(span.file).text[..span.start as usize].trim_end_matches([' ', '\t']);
    let before = ["\r\n", "\n", "\r"].into_iter().find_map(|ending| before.strip_suffix(ending))?;
    note(before.rsplit(['\r', '\n']).next()?.trim_start())
}

/// The words of a comment that a text starts with, unless it is long, or is code that was switched off.
fn note(text: &str) -> Option<&str> {
    const LONGEST: usize = 80;
    let line = text.strip_prefix('#')?.split(['\r', '\n']).next()?.trim_matches(['#', '-', '*', '"', ' ', '\t']);
    let is_prose = line.contains(char::is_alphabetic) && !line.contains(['=', '{', '}']);
    (is_prose && line.len() <= LONGEST && !line.to_ascii_lowercase().starts_with("portent")).then_some(line)
}

/// Drops the colour codes, each a `§` and one letter.
pub fn plain(text: &str) -> String {
    if !text.contains(['§', '\\']) {
        return text.to_owned();
    }
    let mut runs = text.split('§');
    let first = runs.next().unwrap_or_default();
    [first]
        .into_iter()
        .chain(runs.map(|run| &run[run.ceil_char_boundary(1)..]))
        .collect::<String>()
        .replace("\\n", "\n")
}
