//! Small pieces of wording that messages and reports share.

use std::borrow::Cow;

use super::{Sources, Span};

/// Whether a character is a control, or changes the direction of the text after it.
#[inline]
pub fn steers_a_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Users' text, made safe for one line of a terminal: it cannot move the cursor, recolour or reorder what follows.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(steers_a_terminal) {
        return Cow::Borrowed(text);
    }
    let shown = |c: char| match c {
        '\t' | '\n' | '\r' => ' ',
        c if steers_a_terminal(c) => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    Cow::Owned(text.chars().map(shown).collect())
}

/// A piece of a script on one line, cut short if it is long.
pub fn excerpt(sources: &Sources, span: Span) -> String {
    const MOST_CHARACTERS: usize = 100;
    let words = sources.text(span).split_whitespace().flat_map(|word| [" ", word]).skip(1);
    let mut characters = words.flat_map(str::chars);
    let line: String = characters.by_ref().take(MOST_CHARACTERS).collect();
    if characters.next().is_some() { line + "..." } else { line }
}

/// A name as a TOML file has to spell it.
pub fn toml_key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    if is_bare { name.to_owned() } else { toml::Value::from(name).to_string() }
}

/// A whole number with commas between the thousands.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `1 event`, `2,000 events`.
pub fn count_of(count: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(count as u64),
        if count == 1 {
            ""
        } else if noun.ends_with('s') {
            "es"
        } else {
            "s"
        }
    )
}

/// `a`, `a and b`, `a, b and c`, with `last` as the final joining word.
pub fn list_of<T: AsRef<str>>(items: impl IntoIterator<Item = T>, last: &str) -> String {
    let items: Vec<T> = items.into_iter().collect();
    let words: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match words.split_last() {
        Some((end, rest)) if !rest.is_empty() => format!("{} {last} {end}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// A number with about four figures, and no zeros at the end.
pub fn number(value: f64) -> String {
    let decimals = match value.abs() {
        size if size.is_nan() => return "-".into(),
        f64::INFINITY => return if value > 0.0 { "infinite" } else { "-infinite" }.into(),
        0.0 => 0,
        ..0.0001 | 1e15.. => return format!("{value:.2e}"),
        ..0.1 => 5,
        ..10.0 => 3,
        ..10_000.0 => 2,
        _ => 0,
    };
    let text = format!("{:.decimals$}", value + 0.0);
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

/// Only what is certain or impossible shows as 100% or 0%.
pub fn percent(share: f64) -> String {
    match share {
        _ if share.is_nan() => "-".into(),
        0.0 | 1.0 => format!("{}%", share * 100.0),
        ..0.00005 => "<0.01%".into(),
        0.99995.. => ">99.99%".into(),
        ..0.001 | 0.999.. => format!("{:.2}%", share * 100.0),
        _ => format!("{:.1}%", share * 100.0),
    }
}
