//! Starts a mod, or gives existing scripts the files that they lack.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::mods::{MANIFEST, SCENARIO};
use super::paths::{child, list_files};
use super::{Options, games, load, stand_ins, values};
use crate::model::{KindId, Model};
use crate::paradox::files::{Overlay, folder_of};
use crate::paradox::games::Title;
use crate::source::{Diagnostic, Diagnostics, Error, write_atomically};

const STARTER: [(&str, &str); 4] = [
    ("events/harvest.events", include_str!("starter/harvest.events")),
    ("localization/en.toml", include_str!("starter/en.toml")),
    (MANIFEST, include_str!("starter/mod.toml")),
    (SCENARIO, include_str!("starter/scenario.toml")),
];

/// Makes `folder` a mod with a scenario, and returns the files written. It never replaces a file.
///
/// A folder with no scripts gets a small working mod. One with scripts gets a `mod.toml` and a `scenario.toml` that
/// spell out what would otherwise be assumed. A game's mod gets only the scenario.
pub fn init(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    if folder.is_file() {
        return Err(refuse(format!("{} is a file", folder.display()), "give the folder that it is in, or a new one"));
    }
    if let Some(scenario) = child(folder, SCENARIO) {
        return Err(refuse(
            format!("{} is already there", scenario.display()),
            "`portent odds` with the folder's name plays it",
        ));
    }
    let has_manifest = child(folder, MANIFEST).is_some();
    let scripts = list_files(folder, usize::MAX, "events", &mut Diagnostics::default());
    let files: Vec<(&str, String)> = if !has_manifest && folder_of(folder).is_some() {
        vec![(SCENARIO, game_scenario(title_of(folder)?, false))]
    } else if (has_manifest || !scripts.is_empty()) && !was_cut_short(folder, &scripts) {
        let model = load(folder, &Options::default())?.model;
        let manifest = (!has_manifest).then(|| (MANIFEST, manifest(folder, &model)));
        manifest.into_iter().chain([(SCENARIO, scenario(&model))]).collect()
    } else {
        STARTER.iter().filter(|file| !is_written(folder, file)).map(|&(name, text)| (name, text.to_owned())).collect()
    };

    write_new(folder, &files)
}

/// Writes out the scripts that stand in for the game of the mod in `folder`, and a scenario that plays them in place of
/// the built-in ones, unless there is one already. It returns the files written, and never replaces a file.
pub fn init_world(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    if folder_of(folder).is_none() || !folder.is_dir() {
        let message = format!("{} is not the folder of a game's mod", folder.display());
        return Err(refuse(message, "only a game has stand-ins; for a mod of your own, leave out `--world`"));
    }
    let title = title_of(folder)?;
    let scripts =
        games::stand_ins(title).iter().map(|&(name, text)| (format!("{}/{name}", stand_ins::FOLDER), text.to_owned()));
    let scenario = child(folder, SCENARIO).is_none().then(|| (SCENARIO.to_owned(), game_scenario(title, true)));
    write_new(folder, &scripts.chain(scenario).collect::<Vec<_>>())
}

fn title_of(folder: &Path) -> Result<Title, Error> {
    Ok(Overlay::new(&[folder.to_owned()], &mut Diagnostics::default())?.title)
}

fn refuse(message: String, help: &str) -> Error {
    Diagnostic::error("init", message).help(help).into()
}

/// Stand-ins that are written out hold their own constants, which `[assumptions]` would override.
fn game_scenario(title: Title, has_stand_ins: bool) -> String {
    let base =
        format!("# If the mod leaves files to the game, say where that is: base = \"C:/Games/{}\"", title.name());
    let (mods, constants) = match has_stand_ins {
        true => (format!("\".\", \"{}\"", stand_ins::FOLDER), String::new()),
        false => ("\".\"".to_owned(), stand_ins::template(games::stand_ins(title))),
    };
    format!("mods = [{mods}]\n{base}\n\n[assumptions]\n{}{constants}", games::usual_assumptions(title).template())
}

fn write_new(folder: &Path, files: &[(impl AsRef<Path>, String)]) -> Result<Vec<PathBuf>, Error> {
    let paths: Vec<PathBuf> = files.iter().map(|file| folder.join(&file.0)).collect();
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(refuse(format!("{} is already there", taken.display()), "choose a new folder"));
    }
    for (path, (_, text)) in paths.iter().zip(files) {
        write_atomically(path, |out| out.write_all(text.as_bytes()))?;
    }
    Ok(paths)
}

fn is_written(folder: &Path, (name, text): &(&str, &str)) -> bool {
    std::fs::read(folder.join(name)).is_ok_and(|content| content == text.as_bytes())
}

/// Whether a folder holds the first files of the starter, untouched, as a full disk or a kill leaves it.
fn was_cut_short(folder: &Path, scripts: &[PathBuf]) -> bool {
    let mut rest = STARTER.iter().skip_while(|file| is_written(folder, file));
    scripts.len() == 1 && rest.all(|file| !folder.join(file.0).exists()) && is_written(folder, &STARTER[0])
}

/// A name as a TOML key.
fn key(name: &str) -> String {
    let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    if is_bare { name.to_owned() } else { quoted(name) }
}

/// JSON's strings are also TOML's, and are always on one line.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn manifest(folder: &Path, model: &Model) -> String {
    let name = folder.canonicalize().ok().and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
    let mut text = format!("name = {}\n", quoted(&name.unwrap_or_default()));
    let headings = [
        (
            KindId::NATION,
            "# Each nation has its own. To keep a number in range: { default = 30, min = 0, max = 100 }\n[variables]",
        ),
        (KindId::WORLD, "# The whole campaign shares these. Scripts write them as world.name\n[world]"),
    ];
    for (kind, heading) in headings {
        let _ = writeln!(text, "\n{heading}");
        for (_, variable) in model.world.variables_of(kind).filter(|(id, _)| Some(*id) != model.world.kind(kind).exists)
        {
            let _ = writeln!(
                text,
                "{} = {}",
                key(&variable.name),
                values::declaration(variable.of_type, variable.per.is_some())
            );
        }
    }
    text
}

fn scenario(model: &Model) -> String {
    let (start, end) = (model.calendar.start.year(), model.calendar.end().year());
    let mut text = format!("mods = [\".\"]\nstart = {start}\nend = {end}\n\n");
    text += "# Under a nation's heading, list the values that it starts with, and any modifiers = [\"name\"].\n";
    for nation in values::listed(&model.world, KindId::NATION) {
        let _ = writeln!(text, "[nations.{}]", key(model.world.text(nation)));
    }
    for kind in &model.world.kinds[KindId::NATION.index() + 1..] {
        let _ = writeln!(text, "\n# Give each {0} a heading too: [entities.{1}.itsId]", kind.noun, key(&kind.noun));
    }
    text
}
