//! Plays every script under `scripts/` in the world of `scenario.toml`, or of `kinds.toml` if it is under `kinds/`.
//! A script says in comments what must happen:
//!
//! - `// error: CODE` or `// warning: CODE`: loading reports this on that line, and reports nothing unmarked;
//! - `// fault: CODE`: the campaign stops on that line;
//! - `// final A.x = JSON`: the value at the end, of an entity's variable, its `modifiers`, or `world.x`;
//! - `// shows TEXT`: the chronicle has this text.
//!
//! A is first by id, so it is the nation that gets an event which is due everywhere at once but may fire only once.

mod constants;
mod draws;
mod hostile;
mod inference;
mod limits;
mod long;
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};

use portent::source::{Diagnostic, Sources};
use serde_json::Value;
use support::Folder;

fn scripts() -> Vec<(PathBuf, String)> {
    let entries = walkdir::WalkDir::new("tests/language/scripts").sort_by_file_name().into_iter().map(Result::unwrap);
    let paths = entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

const NATIONS: &str = include_str!("scenario.toml");

/// The scenario that a script is played in.
fn world_of(script: &Path) -> &'static str {
    if script.iter().any(|part| part == "kinds") { include_str!("kinds.toml") } else { NATIONS }
}

fn folder(script: impl AsRef<[u8]>, world: &str) -> Folder {
    let folder = Folder::with(&[("scenario.toml", world)]);
    folder.write("main.events", script);
    folder
}

/// Each comment of a script, with its line.
fn comments(script: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(script.lines()).flat_map(|(number, line)| line.split("// ").skip(1).map(move |it| (number, it.trim())))
}

fn play(script: &str) -> (Vec<(usize, String)>, Value) {
    play_in(script, NATIONS)
}

/// The problems, written as a script marks them, and the campaign if there was one.
fn play_in(script: &str, world: &str) -> (Vec<(usize, String)>, Value) {
    let marks = |kind: &str, diagnostics: &[Diagnostic], sources: &Sources| -> Vec<_> {
        let mark = |it: &Diagnostic| (sources.position(it.span.unwrap()).line, format!("{kind}: {}", it.code));
        diagnostics.iter().map(mark).collect()
    };
    let scenario = match folder(script, world).load(&[]) {
        Ok(scenario) => scenario,
        Err(error) => return (marks("error", &error.diagnostics, &error.sources), Value::Null),
    };
    let mut warnings = marks("warning", scenario.warnings(), &scenario.model().sources);
    // Many scripts show that something does not happen. Proofs of that have tests of their own.
    warnings.retain(|(_, mark)| mark != "warning: impossible");
    match scenario.run(0) {
        Ok(chronicle) => (warnings, serde_json::to_value(chronicle).unwrap()),
        Err(error) => ([warnings, marks("fault", &error.diagnostics, &error.sources)].concat(), Value::Null),
    }
}

fn final_value<'c>(campaign: &'c Value, name: &str) -> &'c Value {
    let others = campaign["entities"].as_object().into_iter().flat_map(|kinds| kinds.values());
    let entity =
        |id| [&campaign["nations"]].into_iter().chain(others).find_map(|it| it.get(id)).unwrap_or(&Value::Null);
    match name.split_once('.').unwrap() {
        ("world", variable) => &campaign["world"][variable],
        (id, "modifiers") => &entity(id)["modifiers"],
        (id, variable) => &entity(id)["variables"][variable],
    }
}

fn disagreements(script: &str, world: &str) -> Vec<String> {
    let is_mark = |comment: &str| ["error: ", "warning: ", "fault: "].iter().any(|kind| comment.starts_with(kind));
    let marked: Vec<_> = comments(script).filter(|it| is_mark(it.1)).map(|(line, it)| (line, it.to_owned())).collect();
    let finals: Vec<_> = comments(script).filter_map(|it| it.1.strip_prefix("final ")?.split_once(" = ")).collect();
    let (reported, campaign) = play_in(script, world);

    let mut found = Vec::new();
    if marked.is_empty() && finals.is_empty() {
        found.push("it expects nothing".to_owned());
    }
    if reported != marked {
        found.push(format!("expected {marked:?}, got {reported:?}"));
    }
    for (name, expected) in finals {
        let actual = final_value(&campaign, name);
        let wanted = expected.parse::<f64>().map_or_else(|_| serde_json::from_str(expected).unwrap(), Value::from);
        if *actual != wanted {
            found.push(format!("{name} is {actual}, not {expected}"));
        }
    }
    let texts = comments(script).filter_map(|it| it.1.strip_prefix("shows "));
    found.extend(texts.filter(|text| !campaign.to_string().contains(text)).map(|text| format!("it lacks `{text}`")));
    found
}

#[test]
fn every_script_does_what_its_comments_say() {
    let scripts = scripts();
    assert!(!scripts.is_empty());
    let failures: Vec<String> = (scripts.iter())
        .flat_map(|(path, script)| {
            disagreements(script, world_of(path)).into_iter().map(move |it| format!("{}: {it}", path.display()))
        })
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
