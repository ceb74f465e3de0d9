//! The texts that `L__"KEY"` stands for.

use std::path::Path;

use toml::Value;

use super::Options;
use super::mods::Mod;
use super::reader::{Reader, Toml};
use super::schema::Table;
use crate::script::Localization;
use crate::source::{Diagnostic, Span, list_of};

const FALLBACK: &str = "en";

/// A later mod's text replaces an earlier one's, and the chosen language replaces English.
pub fn read(mods: &[Mod], options: &Options, reader: &mut Reader) -> Localization {
    let files = || mods.iter().flat_map(|found| &found.languages);
    let chosen = options.language.as_deref().unwrap_or(FALLBACK).to_lowercase();
    let mut languages: Vec<String> = files().map(|path| language_of(path)).chain([FALLBACK.to_owned()]).collect();
    languages.sort();
    languages.dedup();
    if !languages.contains(&chosen) {
        let diagnostic = Diagnostic::error("unknown-language", format!("no mod has a file localization/{chosen}.toml"));
        reader.diagnostics.push(diagnostic.help(format!("the languages here are {}", list_of(&languages, "and"))));
    }

    let (mut texts, mut translated, mut unused) =
        (Localization::default(), Localization::default(), Localization::default());
    for path in files() {
        let into = match language_of(path) {
            language if language == FALLBACK => &mut texts,
            language if language == chosen => &mut translated,
            _ if options.all_languages => &mut unused,
            _ => continue,
        };
        let Some(file): Option<Toml<Table>> = reader.toml(path) else { continue };
        for (key, value) in &file.content {
            add(into, key.get_ref().clone(), value.get_ref(), file.span(value), reader);
        }
    }
    texts.extend(translated);
    texts
}

fn language_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// TOML reads `riot.title = "..."` as a table, so tables are joined back into dotted keys.
fn add(texts: &mut Localization, key: String, value: &Value, span: Span, reader: &mut Reader) {
    match value {
        Value::String(text) => drop(texts.insert(key, text.clone())),
        Value::Table(table) => {
            table.iter().for_each(|(inner, value)| add(texts, format!("{key}.{inner}"), value, span, reader))
        }
        _ => reader
            .diagnostics
            .push(Diagnostic::error("type", format!("the text of `{key}` must be in quotes")).at(span)),
    }
}
