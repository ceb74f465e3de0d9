//! The texts that titles and options stand for.

use foldhash::HashMap;

use crate::paradox::files::Files;
use crate::source::{Diagnostic, Sources, Span, list_of};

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
