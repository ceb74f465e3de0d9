//! The JSON Schemas under schemas/ are current, and judge files as portent does.

use std::path::Path;

use serde_json::Value;

use crate::{Folder, RIOT};

/// As an editor sees TOML: a date is text.
fn as_json(value: toml::Value) -> Value {
    match value {
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(as_json).collect(),
        toml::Value::Table(table) => table.into_iter().map(|(key, value)| (key, as_json(value))).collect(),
        plain => serde_json::to_value(plain).unwrap(),
    }
}

fn validate(schema: &str, text: &str) -> Result<(), String> {
    let mut schemas = boon::Schemas::new();
    let index = boon::Compiler::new().compile(&format!("schemas/{schema}"), &mut schemas).unwrap();
    schemas.validate(&as_json(toml::from_str(text).unwrap()), index).map_err(|error| format!("{error:#}"))
}

#[test]
fn they_are_what_the_types_give() {
    for (name, text) in portent::load::json_schemas() {
        let path = Path::new("schemas").join(name);
        if std::env::var("SCHEMAS").as_deref() == Ok("overwrite") {
            std::fs::write(&path, &text).unwrap();
        }
        let stored = std::fs::read_to_string(&path).unwrap();
        assert!(stored == text, "{name} is out of date: run the tests with SCHEMAS=overwrite");
    }
}

#[test]
fn they_accept_the_shipped_files() {
    let entries = ["mods", "scenarios", "src/load/starter"].into_iter().flat_map(walkdir::WalkDir::new);
    let mut checked = 0;
    for path in entries.map(|entry| entry.unwrap().into_path()) {
        let schema = match path.file_name().unwrap().to_str().unwrap() {
            "mod.toml" => "mod.json",
            "scenario.toml" => "scenario.json",
            name if name.ends_with(".toml") && path.starts_with("scenarios") => "scenario.json",
            _ => continue,
        };
        assert_eq!(validate(schema, &std::fs::read_to_string(&path).unwrap()), Ok(()), "{}", path.display());
        checked += 1;
    }
    assert!(checked >= 7);
}

#[test]
fn the_scenario_schema_agrees_with_portent() {
    for (lines, is_sound) in [
        ("start = 1900\nend = '1910.4.1'\nseed = '18446744073709551615'\nlaw = 'median'", true),
        ("start = 1900-01-20\nend = 1901-01-01T12:00:00", true),
        ("world = { a = { default = 1, min = 0 }, b = [], c = 'x', d = true }", true),
        ("nations.A = { exists = false, modifiers = ['grudge'], gold = 2.5 }", true),
        ("choice = [{ event = 'riot', option = 'talk' }]\naction = [{ date = 1850, effect = '' }]", true),
        ("goal = [{ chance = 'true', between = [0, 1], tune = ['riot'] }]", true),
        ("variables.opinion = { per = 'nation' }\nnations.A.opinion = { A = 1 }", true),
        ("kinds.town = { most = 5, variables.lord = { link = 'nation', inverse = 'towns' } }", true),
        ("kinds.town = {}\nentities.town.Ely.modifiers = ['grudge']", true),
        ("kinds.town.most = 0", false),
        ("kinds.town.size = 1", false),
        ("variables.foe = { link = true }", false),
        ("sead = 1", false),
        ("seed = -1", false),
        ("law = 'average'", false),
        ("start = '03/04/1900'", false),
        ("start = 1900.1", false),
        ("world.a = { maks = 1 }", false),
        ("nations.A.exists = 'no'", false),
        ("nations.A.modifiers = [1]", false),
        ("choice = [{ event = 'riot', option = 0 }]", false),
        ("action = [{ effect = '' }]", false),
        ("goal = [{ name = 'empty' }]", false),
        ("goal = [{ chance = 'true', mean = '1' }]", false),
        ("goal = [{ chance = 'true', between = [1] }]", false),
    ] {
        let folder = Folder::of(RIOT, &format!("variables.gold = 0\n{lines}"));
        assert_eq!(folder.load(&[]).is_ok(), is_sound, "portent on {lines}");
        assert_eq!(validate("scenario.json", &folder.read("scenario.toml")).is_ok(), is_sound, "the schema on {lines}");
    }
    assert!(validate("scenario.json", "seed = 1").is_err());
    assert!(validate("mod.json", "[variable]").is_err());
}
