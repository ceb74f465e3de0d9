//! Reads files, and gathers what is wrong with them.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::source::{Diagnostic, Diagnostics, Drafts, FileId, Sources, Span};

#[derive(Default)]
pub struct Reader {
    pub sources: Sources,
    pub diagnostics: Diagnostics,
    /// The folder that files are named from in results.
    pub root: PathBuf,
    pub drafts: Drafts,
}

/// A TOML file's content.
#[derive(Default)]
pub struct Toml<T> {
    pub file: FileId,
    pub content: T,
}

impl<T> Toml<T> {
    pub fn span<U>(&self, value: &Spanned<U>) -> Span {
        Span::new(self.file, value.span())
    }
}

impl Reader {
    pub fn fail<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.diagnostics.push(diagnostic);
        None
    }

    pub fn text(&mut self, path: &Path) -> Option<FileId> {
        let name = path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().replace('\\', "/");
        if let Some(text) = self.drafts.get(path) {
            return Some(self.sources.add(path, name, text.to_owned()));
        }
        self.sources.read(path, name).map_or_else(|diagnostic| self.fail(diagnostic), Some)
    }

    /// A span for text from the command line, so that messages can quote it.
    pub fn argument(&mut self, flag: &str, text: &str) -> Span {
        let file = self.sources.add(flag, flag, text.to_owned());
        self.sources.whole(file)
    }

    pub fn toml<T: DeserializeOwned>(&mut self, path: &Path) -> Option<Toml<T>> {
        let file = self.text(path)?;
        let text = &self.sources.file(file).text;
        let error = match toml::from_str(text) {
            Ok(content) => return Some(Toml { file, content }),
            Err(error) => error,
        };
        let bytes = error.span().unwrap_or_default();
        let span = Span::new(file, text.floor_char_boundary(bytes.start)..text.ceil_char_boundary(bytes.end));
        // serde quotes the unknown key, and then each key that it knows.
        let mut quoted = error.message().split('`').skip(1).step_by(2);
        match quoted.next().filter(|_| error.message().starts_with("unknown field")) {
            Some(key) => {
                let known: Vec<&str> = quoted.collect();
                let diagnostic = Diagnostic::error("unknown-key", format!("`{key}` means nothing here")).at(span);
                let help = format!("the keys here are {}; a key belongs to the `[heading]` above it", known.join(", "));
                self.diagnostics.unknown(diagnostic.help(help), key, known);
            }
            None => {
                let line = &text[self.sources.file(file).line_at(span.start).1];
                self.diagnostics.push(
                    Diagnostic::error("toml", plain(error.message()))
                        .at(span)
                        .help(advice(line, text[span.start as usize..].chars().next())),
                );
            }
        }
        None
    }
}

/// serde's message, in the words of TOML.
fn plain(message: &str) -> String {
    let swaps = [
        ("invalid type: ", "found "),
        ("a sequence", "a list"),
        ("sequence", "a list"),
        ("a map", "a table"),
        ("map", "a table"),
    ];
    match message {
        _ if message.starts_with("invalid float") || message.starts_with("invalid boolean") => {
            "this is not a value".into()
        }
        _ => swaps.iter().fold(message.to_owned(), |message, (from, to)| message.replace(from, to)),
    }
}

/// A fix for the line that TOML refused. `found` is the character that it stopped at.
fn advice(line: &str, found: Option<char>) -> &'static str {
    let has_decimal_comma = |three: &[u8]| three[0].is_ascii_digit() && three[1] == b',' && three[2].is_ascii_digit();
    let (key, value) = line.split_once('=').map_or((line.trim(), ""), |(key, value)| (key.trim(), value.trim()));
    match key {
        _ if found == Some('\r') => "its lines end as on an old Mac; save it with Windows or Unix line endings",
        _ if line.contains('\u{a0}') => "there is a no-break space on this line; type a plain one in its place",
        _ if value.starts_with(['“', '”', '„', '‘', '’'])
            || value.ends_with(['”', '“', '’'])
            || value.starts_with("[“") =>
        {
            "use straight quotes, not a word processor's curly ones"
        }
        "[goal]" | "[action]" | "[choice]" => "this heading takes two brackets, as in `[[goal]]`",
        "nations" => "give each nation a heading of its own, as in `[nations.Austria]`",
        "chance" | "mean" | "median" if value.parse::<f64>().is_ok() => {
            "this key takes an expression in quotes; the wanted range goes in `between`"
        }
        _ if key.starts_with("```") => "remove this line, which came with the text from where it was copied",
        _ if key.starts_with('[') && key.contains(' ') => {
            "put a name that has a space in quotes, as in `[nations.\"Great Britain\"]`"
        }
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
        _ => "each line is a `[heading]` or `name = value`; text and dates such as \"1836-04\" go in quotes",
    }
}
