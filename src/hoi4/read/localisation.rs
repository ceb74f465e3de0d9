//! The texts that titles and options stand for.

use compact_str::CompactString;
use foldhash::HashMap;
use rayon::prelude::*;

use crate::paradox::files::Files;
use crate::source::{Diagnostic, FileId, Sources, Span, list_of};

/// Each language's code, and the name that its files end in.
const LANGUAGES: [(&str, &str); 10] = [
    ("en", "english"),
    ("fr", "french"),
    ("de", "german"),
    ("es", "spanish"),
    ("pl", "polish"),
    ("pt", "braz_por"),
    ("ru", "russian"),
    ("ja", "japanese"),
    ("ko", "korean"),
    ("zh", "simp_chinese"),
];

/// Where each text is written, by its key in lower case.
pub type Localisation = HashMap<CompactString, Span>;

/// A file in a `replace` folder wins over the others, and English fills in what `language` lacks.
pub fn read(files: &mut Files, language: Option<&str>) -> Localisation {
    let language = language.unwrap_or(LANGUAGES[0].0);
    let chosen = LANGUAGES.iter().find(|known| known.0.eq_ignore_ascii_case(language)).unwrap_or_else(|| {
        let diagnostic =
            Diagnostic::error("unknown-language", format!("Hearts of Iron IV has no language `{language}`"));
        files
            .diagnostics
            .push(diagnostic.help(format!("its languages are {}", list_of(LANGUAGES.map(|it| it.0), "and"))));
        &LANGUAGES[0]
    });
    let of_language = |name: &str| {
        let mut names = files.names("localisation", &format!("l_{name}.yml"));
        names.sort_by_key(|name| name.contains("/replace/"));
        names
    };
    let mut names = of_language(LANGUAGES[0].1);
    names.extend(Some(chosen).filter(|chosen| **chosen != LANGUAGES[0]).into_iter().flat_map(|it| of_language(it.1)));
    let read: Vec<FileId> = names.iter().filter_map(|name| files.read(name)).collect();
    let texts: Vec<Vec<(CompactString, Span)>> = read.par_iter().map(|&file| texts_of(file, files.sources)).collect();
    texts.into_iter().flatten().collect()
}

/// Each line is `key:0 "text"`. A text may hold bare quotes, so it runs to the last that is not in a comment.
fn texts_of(file: FileId, sources: &Sources) -> Vec<(CompactString, Span)> {
    let whole = &sources.file(file).text;
    let text_of = |line: &str| {
        let (key, rest) = line.split_once(':').filter(|_| !line.trim_start().starts_with('#'))?;
        let (_, text) = rest.split_once('"')?;
        let mut ends = text.match_indices('"').map(|quote| quote.0);
        let end = ends.find(|&end| text[end + 1..].trim_start().starts_with('#')).or(text.rfind('"'))?;
        let start = text.as_ptr().addr() - whole.as_ptr().addr();
        let mut key = CompactString::new(key.trim());
        key.make_ascii_lowercase();
        Some((key, Span::new(file, start..start + end)))
    };
    whole.lines().filter_map(text_of).collect()
}
