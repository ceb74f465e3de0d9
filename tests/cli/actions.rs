//! How often an action that names no nation runs.

use serde_json::{Value, json};

use crate::{Folder, TWO_NATIONS, column};

const GIFT: &str = r#"{ id = "gift"  mtth = { years = 1e9 }  immediate = { gold += 1  ruler = from(nationId) } }"#;

fn acting(effect: &str) -> Folder {
    Folder::of(GIFT, &format!("{TWO_NATIONS}[[action]]\ndate = 1901\neffect = '{effect}'"))
}

/// The world's tension, and each nation's gold.
fn outcome(campaign: &Value) -> [f64; 3] {
    let gold = |nation: &str| &campaign["nations"][nation]["variables"]["gold"];
    [&campaign["world"]["tension"], gold("North"), gold("South")].map(|value| value.as_f64().unwrap())
}

#[test]
fn it_runs_once_unless_it_needs_a_nation() {
    for (effect, expected) in [
        ("world.tension += 3", [3.0, 20.0, 10.0]),
        ("world.tension += sum(gold) + nation(\"North\", gold)", [50.0, 20.0, 10.0]),
        ("if any(gold > 15) { world.tension += 1 }", [1.0, 20.0, 10.0]),
        ("nation(\"South\") { gold *= 2 }", [0.0, 20.0, 20.0]),
        ("world.tension += 1  every true { gold += 1 }", [1.0, 21.0, 11.0]),
        ("oneOf gold > 15 { gold += 1 }", [0.0, 21.0, 10.0]),
        ("fireEvent(\"gift\", true, months = 1)", [0.0, 21.0, 11.0]),
        ("gold += 1", [0.0, 21.0, 11.0]),
        ("fireEvent(\"gift\")", [0.0, 21.0, 11.0]),
        ("every nationId != this(nationId) { gold += 5 }", [0.0, 25.0, 15.0]),
        ("if gold > 0 { nation(\"South\") { gold += 1 } }", [0.0, 20.0, 12.0]),
    ] {
        let folder = acting(effect);
        folder.portent("check . --strict").text();
        assert_eq!(outcome(&folder.json("run .")), expected, "{effect}");
    }
}

#[test]
fn it_runs_with_no_nation_in_play_and_is_told_once() {
    let campaign = acting("world.tension += 3").json("run . --set exists=false --nation South");
    assert_eq!(campaign["world"]["tension"], 3.0);
    assert_eq!(column(&campaign["actions"], "nation"), json!([null]));
}

#[test]
fn what_it_fires_comes_from_the_recipient() {
    let campaign = acting("nation(\"South\") { fireEvent(\"gift\") }").json("run .");
    assert_eq!(campaign["nations"]["South"]["variables"]["ruler"], "South");
}

#[test]
fn a_mixture_is_repeated_with_a_warning() {
    for (effect, expected) in [
        ("world.tension += 1  gold += 1", [2.0, 21.0, 11.0]),
        ("world.tension += gold", [30.0, 20.0, 10.0]),
        ("gold += 1  if year > 0 { nation(\"South\") { gold += 5 } }", [0.0, 21.0, 21.0]),
    ] {
        let folder = acting(effect);
        folder.portent("check . --strict").is_refusal(&["[repeated-action]", "scenario.toml:9:"]);
        assert_eq!(outcome(&folder.json("run .")), expected, "{effect}");
    }
}
