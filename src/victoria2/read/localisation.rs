//! The texts that titles and options stand for.

use foldhash::HashMap;

use super::files::Files;
use crate::source::{Diagnostic, list_of};

/// In the order of the columns that follow the key.
const LANGUAGES: [&str; 6] = ["en", "fr", "de", "pl", "es", "it"];

/// By key, in lower case.
pub type Texts = HashMap<String, String>;

/// The first text for a key wins, and English fills in what `language` lacks.
pub fn read(files: &mut Files, language: Option<&str>) -> Texts {
    let language = language.unwrap_or(LANGUAGES[0]);
    let column = LANGUAGES.iter().position(|known| known.eq_ignore_ascii_case(language)).unwrap_or_else(|| {
        let diagnostic = Diagnostic::error("unknown-language", format!("Victoria 2 has no language `{language}`"));
        files.diagnostics.push(diagnostic.help(format!("its languages are {}", list_of(LANGUAGES, "and"))));
        0
    });
    let mut texts = Texts::default();
    for name in files.names("localisation", ".csv") {
        for line in files.text(&name).split(['\r', '\n']).filter(|line| !line.starts_with('#')) {
            let Some((key, rest)) = line.split_once(';') else { continue };
            let cell = |column: usize| rest.split(';').nth(column).filter(|text| !matches!(text.trim(), "" | "x"));
            if let Some(text) = cell(column).or_else(|| cell(0)) {
                texts.entry(key.to_ascii_lowercase()).or_insert_with(|| plain(text));
            }
        }
    }
    texts
}

/// Drops the colour codes, each a `§` and one letter.
fn plain(text: &str) -> String {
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
