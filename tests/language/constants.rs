//! Constants under settings and later mods, and what `check` notes about short clocks.

use portent::load::{Options, load_from_memory};

use crate::{NATIONS, folder};

const SCRIPT: &str = r#"
const war.length = 2 * BASE
const BASE = 6
const NAME = "peace"
{ id = "e"  mtth = { months = war.length }  immediate = { word = NAME } }
"#;

#[test]
fn a_setting_reaches_all_that_is_made_of_the_constant() {
    let months =
        |settings| folder(SCRIPT, NATIONS).load(settings).map(|it| it.model().events[0].mtth().unwrap().amount);
    assert_eq!(months(&[]).unwrap(), 12.0);
    assert_eq!(months(&["BASE=10"]).unwrap(), 20.0);
    assert_eq!(months(&["BASE=10", "war.length=7.5", "NAME=war"]).unwrap(), 7.5);
    assert_eq!(months(&["BASE=many"]).unwrap_err().diagnostics[0].code, "type");
    assert_eq!(months(&["BASE=-1"]).unwrap_err().diagnostics[0].code, "negative");
}

#[test]
fn a_later_mod_replaces_definitions_and_adds_answers() {
    let files = [
        ("scenario.toml", "mods = [\"one.events\", \"two.events\"]\nend = 1837\n[world]\nx = 0\n[nations.A]"),
        ("one.events", "const K = 1  function f() { K }  hook h  on h { world.x += f() }  on start { raise h }"),
        ("two.events", "const K = 2  function f() { 10 * K }  on h { world.x *= 3 }"),
    ];
    let scenario = crate::Folder::with(&files).load(&[]).unwrap();
    assert_eq!(serde_json::to_value(scenario.run(0).unwrap()).unwrap()["world"]["x"], 60.0);
}

#[test]
fn only_a_short_monthly_clock_gets_a_note() {
    let cases = [("months = 2", 1), ("years = 0.1", 1), ("months = 0", 0), ("months = 2.1", 0), ("days = 3", 0)];
    for (length, notes) in cases {
        let script = format!("{{ id = \"e\"  mtth = {{ {length} }} }}");
        let loaded =
            load_from_memory([("main.events", script.as_str()), ("scenario.toml", NATIONS)], &Options::default())
                .unwrap();
        assert_eq!((loaded.notes.len(), loaded.warnings.len()), (notes, 0), "{length}");
    }
}
