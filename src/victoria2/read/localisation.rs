//! The texts that titles and options stand for.

use foldhash::HashMap;

use crate::paradox::files::Files;
pub use crate::paradox::texts::{comment_above, comment_after, plain};
use crate::source::{Diagnostic, Span, list_of};

/// In the order of the columns that follow the key.
const LANGUAGES: [&str; 6] = ["en", "fr", "de", "pl", "es", "it"];

/// By key, in lower case. The texts are as written, and not yet [`plain`].
pub type Localisation = HashMap<String, String>;

/// The first text for a key wins, and English fills in what `language` lacks.
pub fn read(files: &mut Files, language: Option<&str>) -> Localisation {
    let language = language.unwrap_or(LANGUAGES[0]);
    let column = LANGUAGES.iter().position(|known| known.eq_ignore_ascii_case(language)).unwrap_or_else(|| {
        let diagnostic = Diagnostic::error("unknown-language", format!("Victoria 2 has no language `{language}`"));
        files.diagnostics.push(diagnostic.help(format!("its languages are {}", list_of(LANGUAGES, "and"))));
        0
    });
    let mut texts = Localisation::default();
    for name in files.names("localisation", "") {
        let is_csv = name.ends_with(".csv");
        let may_hold_texts = is_csv || [".yml", ".yaml", ".txt"].iter().any(|ending| name.ends_with(ending));
        let Some(file) = may_hold_texts.then(|| files.read(&name)).flatten() else { continue };
        let (text, mut has_keys) = (&files.sources.file(file).text, false);
        let lines = || text.split(['\r', '\n']).filter(|line| !line.starts_with('#'));
        for (key, rest) in lines().filter(|_| is_csv).filter_map(|line| line.split_once(';')) {
            has_keys = has_keys || is_a_key(key);
            let cell = |column: usize| rest.split(';').nth(column).filter(|text| !matches!(text.trim(), "" | "x"));
            if let Some(text) = cell(column).or_else(|| cell(0)) {
                texts.entry(key.to_ascii_lowercase()).or_insert_with(|| text.to_owned());
            }
        }
        // An empty file is the way to switch off one of the base game's.
        if !has_keys && !text.trim().is_empty() {
            let help = match is_csv {
                true => {
                    "write each line as `KEY;English;French;...`, with semicolons and no quotes, and save it as Windows-1252"
                }
                false => "Victoria 2 reads only `.csv` files here, with lines such as `KEY;English;French;...`",
            };
            let first_line = Span::new(file, 0..text.find(['\r', '\n']).unwrap_or(text.len()));
            let diagnostic = Diagnostic::warning("no-keys", "this localisation file gives no keys").at(first_line);
            files.diagnostics.push(diagnostic.help(help));
        }
    }
    texts
}

/// What comes before a semicolon is no key if the file has another separator, quotes its cells or is in UTF-16.
fn is_a_key(text: &str) -> bool {
    !text.trim().is_empty() && !text.contains([',', '\t', '"', '\0'])
}
