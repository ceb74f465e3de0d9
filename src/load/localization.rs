//! The texts that `L__"KEY"` stands for.

use std::path::Path;

use toml::de::{DeTable, DeValue};

use super::mods::Mod;
use super::reader::Reader;
use super::{Options, toml_errors};
use crate::script::Localization;
use crate::source::{Diagnostic, Diagnostics, FileId, Span, list_of};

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

    let (mut localization, mut translated) = (Localization::default(), Vec::new());
    for path in files() {
        let language = language_of(path);
        if language != FALLBACK && language != chosen && !options.all_languages {
            continue;
        }
        let entries = entries(path, reader);
        let keys = entries.iter().map(|(key, span, _)| (key.clone(), *span)).collect();
        let texts = entries.into_iter().map(|(key, _, text)| (key, text));
        if language == FALLBACK {
            localization.english.push(keys);
            localization.texts.extend(texts);
        } else {
            localization.translations.push(keys);
            translated.extend(texts.filter(|_| language == chosen));
        }
    }
    localization.texts.extend(translated);
    localization
}

fn language_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Each key of a file, with its place and its text.
fn entries(path: &Path, reader: &mut Reader) -> Vec<(String, Span, String)> {
    let (mut entries, Some(file)) = (Vec::new(), reader.toml_text(path)) else { return Vec::new() };
    match DeTable::parse(&reader.sources.file(file).text) {
        Ok(table) => gather(table.get_ref(), "", file, &mut entries, &mut reader.diagnostics),
        Err(error) => toml_errors::report(&error, file, &reader.sources, &mut reader.diagnostics),
    }
    entries
}

/// TOML reads `riot.title = "..."` as a table, so tables are joined back into dotted keys.
fn gather(
    table: &DeTable,
    prefix: &str,
    file: FileId,
    entries: &mut Vec<(String, Span, String)>,
    diagnostics: &mut Diagnostics,
) {
    for (name, value) in table {
        let key = format!("{prefix}{}", name.get_ref());
        match value.get_ref() {
            DeValue::String(text) => entries.push((key, Span::new(file, name.span()), text.to_string())),
            DeValue::Table(inner) => gather(inner, &(key + "."), file, entries, diagnostics),
            _ => {
                let message = format!("the text of `{key}` must be in quotes");
                diagnostics.push(Diagnostic::error("type", message).at(Span::new(file, value.span())));
            }
        }
    }
}
