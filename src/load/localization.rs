//! The texts that `L__"KEY"` stands for.

use std::path::Path;

use toml::de::{DeTable, DeValue};

use super::mods::Mod;
use super::reader::Reader;
use super::{Options, toml_errors};
use crate::model::{NameForm, Symbol, World};
use crate::script::Localization;
use crate::source::{Diagnostic, Diagnostics, FileId, Span, is_slip, list_of};

const FALLBACK: &str = "en";
/// The key `name.France` gives what a reader is shown for the id or the text `France`.
const NAME_PREFIXES: [(&str, NameForm); 2] = [("name.", NameForm::Name), ("adjective.", NameForm::Adjective)];

/// The keys that give names, with their places.
pub type NameKeys = Vec<(String, Span)>;

/// A later mod's text replaces an earlier one's, and the chosen language replaces English.
pub fn read(mods: &[Mod], options: &Options, reader: &mut Reader) -> (Localization, NameKeys) {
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
    let mut names = NameKeys::new();
    for path in files() {
        let language = language_of(path);
        if language != FALLBACK && language != chosen && !options.all_languages {
            continue;
        }
        let entries = entries(path, reader);
        // An id is its own English name, so a translation of one is not stray for want of that.
        let (of_names, keys): (NameKeys, NameKeys) =
            entries.iter().map(|(key, span, _)| (key.clone(), *span)).partition(|(key, _)| named_by(key).is_some());
        names.extend(of_names);
        let keys = keys.into_iter().collect();
        for (key, span, text) in entries.iter().filter(|(.., text)| text.contains('{')) {
            localization.with_braces.entry(key.clone()).or_default().push((*span, text.clone()));
        }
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
    (localization, names)
}

fn named_by(key: &str) -> Option<(&str, NameForm)> {
    NAME_PREFIXES.into_iter().find_map(|(prefix, form)| Some((key.strip_prefix(prefix)?, form)))
}

/// Call once the world has all its strings.
pub fn translate_names(localization: &Localization, keys: &NameKeys, world: &mut World, diagnostics: &mut Diagnostics) {
    for (key, span) in keys {
        let Some((id, form)) = named_by(key) else { continue };
        if let Some(symbol) = world.symbols.find(id).map(Symbol::new) {
            world.display_names.extend(localization.texts.get(key).map(|name| ((symbol, form), name.clone())));
            continue;
        }
        // A mod may well name entities that this scenario leaves out, so only a slip for a nameless one is reported.
        let near = diagnostics.suggest(id, world.symbols.iter()).filter(|near| is_slip(id, near));
        let meant = near.map(|near| format!("{}{near}", &key[..key.len() - id.len()]));
        if let Some(meant) = meant.filter(|meant| keys.iter().all(|(key, _)| key != meant)) {
            let diagnostic = Diagnostic::warning("stray-key", format!("no entity or text here is called `{id}`"));
            diagnostics.push(diagnostic.at(*span).did_you_mean(Some(&meant)));
        }
    }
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
