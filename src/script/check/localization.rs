//! The texts that `L__"KEY"` stands for, and the keys that are misspelt.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::Checker;
use crate::source::{Diagnostic, Span, is_slip, toml_key};

#[derive(Default)]
pub struct Localization {
    /// The texts of the reader's language, over the English ones.
    pub texts: HashMap<String, String>,
    /// The keys of each English file, with their places.
    pub english: Vec<IndexMap<String, Span>>,
    /// The same, for each other file that was read.
    pub translations: Vec<IndexMap<String, Span>>,
    /// By key: each text with a `{` in it, of any file that was read, and the place of its key.
    pub with_braces: HashMap<String, Vec<(Span, String)>>,
}

impl Checker<'_> {
    pub(super) fn localized(&mut self, key: &str, span: Span) -> String {
        let Localization { texts, translations, .. } = self.localization;
        self.uses.keys.insert(key.to_owned());
        if let Some(text) = texts.get(key) {
            return text.clone();
        }
        let mut diagnostic =
            Diagnostic::warning("missing-localization", format!("no English text has the key `{key}`"))
                .at(span)
                .label("the key itself will be shown")
                .help(format!("add `{} = \"...\"` to localization/en.toml", toml_key(key)));
        let translated = translations.iter().find_map(|file| file.get(key));
        diagnostic.related.extend(translated.map(|&place| (place, "a translation has it".into())));
        self.diagnostics.unknown(diagnostic, key, texts.keys().map(String::as_str));
        key.to_owned()
    }

    pub(super) fn lint_keys(&mut self) {
        let (Localization { texts, english, translations, .. }, used) = (self.localization, &self.uses.keys);
        let in_english: HashSet<&str> = english.iter().flat_map(IndexMap::keys).map(String::as_str).collect();
        for file in translations {
            // A key that is used and has no text has been reported in the script.
            let is_suspect = |key: &str| match used.contains(key) {
                true => !english.is_empty() && texts.contains_key(key),
                false => true,
            };
            for (key, &span) in file.iter().filter(|(key, _)| !in_english.contains(key.as_str()) && is_suspect(key)) {
                let known = in_english.iter().copied().chain(used.iter().map(String::as_str));
                let near = self.diagnostics.suggest(key, known.filter(|known| !file.contains_key(*known)));
                let message = match english.is_empty() {
                    true => format!("no script here uses the key `{key}`"),
                    false => format!("the key `{key}` is translated, but no English text has it"),
                };
                let diagnostic = Diagnostic::warning("stray-key", message).at(span);
                self.diagnostics.push(diagnostic.help("correct the key, or remove this line").did_you_mean(near));
            }
        }
        // A spare English text does no harm, unless it was meant to replace an earlier mod's.
        for file in english.iter().skip(1) {
            for (key, &span) in file.iter().filter(|(key, _)| !used.contains(*key)) {
                let lacking = used.iter().filter(|it| !file.contains_key(*it)).map(String::as_str);
                if let near @ Some(_) = self.diagnostics.suggest(key, lacking).filter(|near| is_slip(key, near)) {
                    let diagnostic = Diagnostic::warning("stray-key", format!("no script here uses the key `{key}`"));
                    self.diagnostics.push(diagnostic.at(span).did_you_mean(near));
                }
            }
        }
    }
}
