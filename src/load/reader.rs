//! Reads files, and gathers what is wrong with them.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::source::{Diagnostic, Diagnostics, FileId, Sources, Span};

#[derive(Default)]
pub struct Reader {
    pub sources: Sources,
    pub diagnostics: Diagnostics,
    /// The folder that files are named from in results.
    pub root: PathBuf,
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
                self.diagnostics.push(Diagnostic::error("toml", plain(error.message())).at(span).help(advice(line)));
            }
        }
        None
    }
}

/// serde's message, in the words of TOML.
fn plain(message: &str) -> String {
    let swaps =
        [("invalid type: ", "found "), ("a sequence", "a list in `[ ]`"), ("sequence", "a list"), ("a map", "a table")];
    swaps.iter().fold(message.to_owned(), |message, (from, to)| message.replace(from, to))
}

fn advice(line: &str) -> &'static str {
    let has_decimal_comma = |three: &[u8]| three[0].is_ascii_digit() && three[1] == b',' && three[2].is_ascii_digit();
    match line.trim_start() {
        line if line.contains(['“', '”', '„', '‘', '’']) => {
            "use straight quotes, not a word processor's curly ones"
        }
        line if line.contains('\\') => "write a path with `/`, or put text that has a `\\` in 'single quotes'",
        line if line.contains("//") => "a comment in this file starts with `#`",
        line if line.matches('"').count() > 2 && line.contains("(\"") => {
            "put an expression that has \"text\" in it inside 'single quotes'"
        }
        line if !line.contains('[') && line.as_bytes().windows(3).any(has_decimal_comma) => {
            "write a fraction with a point, as in `1.5`"
        }
        _ => "each line is a `[heading]` or `name = value`; text and dates such as \"1836-04\" go in quotes",
    }
}
