//! Finds the scenario or the mod that a file belongs to.

use std::path::{Path, PathBuf};

use super::tables::mods_of;
use crate::editor::SCRIPT_EXTENSION;
use crate::load::{MANIFEST, SCENARIO, child, follow, has_extension, is_named, list_files};
use crate::source::{Diagnostics, Drafts, Sources, real_path};

/// What might be loaded to see `file` in its context, the fullest first: a scenario, a mod, or the script alone.
pub fn candidates(file: &Path, drafts: &Drafts) -> Vec<PathBuf> {
    if !is_script(file) && (is_named(file, SCENARIO) || !named_by(file, drafts).is_empty()) {
        return vec![file.to_owned()];
    }
    let (real, folders) = (real_path(file), || file.ancestors().skip(1).filter(|folder| folder.is_dir()));
    let names_it = |scenario: &PathBuf| named_by(scenario, drafts).iter().any(|named| real.starts_with(named));
    let scenarios = folders().flat_map(toml_near).filter(names_it);
    let whole_mod = folders().find_map(|folder| {
        let above_events = folder.parent().filter(|_| is_named(folder, SCRIPT_EXTENSION));
        above_events.map(|it| child(it, MANIFEST).unwrap_or(it.to_owned())).or_else(|| child(folder, MANIFEST))
    });
    scenarios.chain(whole_mod).chain(is_script(file).then(|| file.to_owned())).collect()
}

/// An editor sends scripts and TOML files, and a script that has never been saved has no extension.
pub fn is_script(file: &Path) -> bool {
    !has_extension(file, "toml")
}

/// The TOML files of a folder and of its `scenarios` folder, with any `scenario.toml` first.
fn toml_near(folder: &Path) -> Vec<PathBuf> {
    let folders = [folder.to_owned()].into_iter().chain(child(folder, "scenarios"));
    let mut files: Vec<_> = folders.flat_map(|it| list_files(&it, 1, "toml", &mut Diagnostics::default())).collect();
    files.sort_by_key(|file| !is_named(file, SCENARIO));
    files
}

/// The mods of a scenario, and none for any other TOML file.
fn named_by(file: &Path, drafts: &Drafts) -> Vec<PathBuf> {
    let mut sources = Sources::default();
    let text = drafts.get(file).or_else(|| sources.read(file, "").ok().map(|id| sources.file(id).text.as_str()));
    let mods = mods_of(text.unwrap_or_default());
    mods.iter().map(|named| real_path(&follow(file.parent().unwrap_or(file), named))).collect()
}
