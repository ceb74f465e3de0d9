//! The TOML library's refusals, in an author's words and with a fix.

use crate::source::{Diagnostic, Diagnostics, FileId, Sources, Span};

/// serde's words, and TOML's for the same.
const WORDS: [(&str, &str); 8] = [
    ("invalid type: ", "found "),
    ("found string ", "found the text "),
    ("expected a string", "expected text"),
    ("expected f64", "expected a number"),
    ("a sequence", "a list"),
    ("found sequence", "found a list"),
    ("a map", "a table"),
    ("found map", "found a table"),
];

pub fn report(error: &toml::de::Error, file: FileId, sources: &Sources, diagnostics: &mut Diagnostics) {
    let (text, message, bytes) = (&sources.file(file).text, error.message(), error.span().unwrap_or_default());
    let span = Span::new(file, text.floor_char_boundary(bytes.start)..text.ceil_char_boundary(bytes.end));
    // serde quotes the unknown key, and then each key that it knows.
    let mut quoted = message.split('`').skip(1).step_by(2);
    if let Some(key) = quoted.next().filter(|_| message.starts_with("unknown field")) {
        let known: Vec<&str> = quoted.collect();
        let diagnostic = Diagnostic::error("unknown-key", format!("`{key}` means nothing here")).at(span);
        let help = format!("the keys here are {}; a key belongs to the `[heading]` above it", known.join(", "));
        return diagnostics.unknown(diagnostic.help(help), key, known);
    }
    let line = &text[sources.file(file).line_at(span.start).1];
    diagnostics.push(Diagnostic::error("toml", plain(message)).at(span).help(advice(line, message)));
}

fn plain(message: &str) -> String {
    if message.starts_with("invalid float") || message.starts_with("invalid boolean") {
        return "this is not a value".into();
    }
    WORDS.iter().fold(message.to_owned(), |message, (from, to)| message.replace(from, to))
}

/// A fix for the line that was refused with this message.
fn advice(line: &str, message: &str) -> &'static str {
    let has_decimal_comma = |three: &[u8]| three[0].is_ascii_digit() && three[1] == b',' && three[2].is_ascii_digit();
    let (key, value) = line.split_once('=').map_or((line.trim(), ""), |(key, value)| (key.trim(), value.trim()));
    let is_curly = |c: char| matches!(c, '“' | '”' | '„' | '‘' | '’');
    let is_mistyped_as = |wanted: &str| message.starts_with("invalid type") && message.ends_with(wanted);
    match key {
        _ if message.starts_with("carriage return") => {
            "its lines end as on an old Mac; save it with Windows or Unix line endings"
        }
        _ if line.contains('\0') => "in your editor choose Save As, and pick the encoding UTF-8",
        _ if line.contains('\u{a0}') => "there is a no-break space on this line; type a plain one in its place",
        _ if value.trim_start_matches('[').starts_with(is_curly) || value.ends_with(is_curly) => {
            "use straight quotes, not a word processor's curly ones"
        }
        "[goal]" | "[action]" | "[choice]" => "this heading takes two brackets, as in `[[goal]]`",
        "nations" => "give each nation a heading of its own, as in `[nations.Austria]`",
        "chance" | "mean" | "median" if value.parse::<f64>().is_ok() => {
            "this key takes an expression in quotes; the wanted range goes in `between`"
        }
        _ if message.starts_with("duplicate key") => "a heading or a name can stand only once; join the two",
        _ if message.starts_with("missing field") => "add a line for it under this heading",
        _ if is_mistyped_as("f64") => "write a number with no quotes",
        _ if is_mistyped_as("a sequence") => "put square brackets around it, even if there is only one",
        _ if is_mistyped_as("a string") => "write it as one text, in quotes",
        "start" | "end" | "date" if value.starts_with(|c: char| c.is_ascii_digit()) => {
            "put the date in quotes, with the year first, as in \"1836.4.1\" or \"1836-04\""
        }
        _ if key.starts_with("```") => "remove this line, which came with the text from where it was copied",
        _ if line.contains("//") && !line.contains('"') => "a comment in this file starts with `#`",
        _ if key.starts_with('[') && key.contains(' ') => {
            "put a name that has a space in quotes, as in `[nations.\"Great Britain\"]`"
        }
        _ if !key.is_ascii() => "put a name that has accents or other letters in quotes, as in `\"Württemberg\"`",
        _ if ["yes", "no", "true", "false"].contains(&value.to_lowercase().as_str()) => {
            "write `true` or `false`, in small letters"
        }
        _ if line.contains('\\') => "write a path with `/`, or put text that has a `\\` in 'single quotes'",
        _ if line.contains("//") => "a comment in this file starts with `#`",
        _ if value.starts_with('"') && value.contains("(\"") => {
            "put an expression that has \"text\" in it inside 'single quotes'"
        }
        _ if !value.contains('[') && value.as_bytes().windows(3).any(has_decimal_comma) => {
            "write a fraction with a point, as in `1.5`"
        }
        _ if message.starts_with("invalid mantissa") => "write a digit on each side of the point, as in `0.5`",
        _ => "each line is a `[heading]` or `name = value`; text and dates such as \"1836-04\" go in quotes",
    }
}
