//! What people call a scenario's mods.

use std::path::{Path, PathBuf};

use super::mods::{MANIFEST, Mod, ScenarioSource};
use super::paths::{has_extension, here, is_named};
use super::reader::Reader;
use crate::source::Sources;

/// The name in each mod's `mod.toml` or in its game's descriptor, or else that of its folder or file.
pub fn of_mods(path: &Path, scenario: &ScenarioSource, mods: &[Mod], reader: &Reader) -> Vec<String> {
    let places: Vec<PathBuf> = match scenario {
        Some(scenario) => scenario.content.mods.iter().map(|written| reader.follow(written.get_ref())).collect(),
        None if is_named(path, MANIFEST) => vec![reader.root.clone()],
        None => vec![path.to_owned()],
    };
    let name = |(found, place): (&Mod, PathBuf)| {
        let (declared, place) =
            (found.manifest.as_ref().and_then(|it| it.content.name.clone()), reader.identity(here(&place)));
        let described = || described(&place).filter(|_| reader.memory.is_none());
        declared.or_else(described).unwrap_or_else(|| place.file_name().unwrap_or_default().to_string_lossy().into())
    };
    mods.iter().zip(places).map(name).collect()
}

/// A launcher's `.mod` file lies in the mod's folder or beside it.
fn described(place: &Path) -> Option<String> {
    let candidates = [place.to_owned(), place.join("descriptor.mod"), place.with_added_extension("mod")];
    let descriptor = candidates.iter().find(|it| has_extension(it, "mod") && it.is_file())?;
    let mut sources = Sources::default();
    let file =
        sources.read(descriptor, "").or_else(|_| sources.read_as(descriptor, "", encoding_rs::WINDOWS_1252)).ok()?;
    let settings = sources.file(file).text.lines().filter_map(|line| line.split_once('='));
    settings.filter(|(key, _)| key.trim() == "name").find_map(|(_, value)| value.split('"').nth(1)).map(str::to_owned)
}
