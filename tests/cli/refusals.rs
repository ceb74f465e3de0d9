//! Bad input is status 1 with its position; bad usage is status 2.

use crate::{Folder, RIOT, TWO_NATIONS};

#[test]
fn a_bad_scenario_key_is_refused_on_its_line() {
    for (line, code, words) in [
        ("sead = 2", "unknown-key", "did you mean `seed`?"),
        ("seed = -1", "type", "whole number"),
        ("seed = ", "toml", ""),
        ("law = 'average'", "unknown-law", "\"median\""),
        ("start = '03/04/1900'", "date", "year must come first"),
        ("start = 1900.1", "date", "in quotes"),
        ("end = 1700", "date", "no later than it starts"),
        ("variables = { gold = 0, year = 1 }", "name", "built into"),
        ("variables = { gold = { default = 5, max = 4 } }", "out-of-range", "`max` is 4"),
        ("variables = { gold = { default = 5, maks = 4 } }", "unknown-key", "maks"),
    ] {
        let code = format!("[{code}]");
        Folder::of("", line).portent("run .").is_refusal(&["scenario.toml:2:", &code, words]);
    }
}

#[test]
fn a_bad_choice_action_or_goal_is_refused_on_its_line() {
    for (line, code, words) in [
        ("choice = [{ event = 'riots', option = 1 }]", "unknown-event", "did you mean `riot`?"),
        ("choice = [{ event = 'riot', option = 3 }]", "unknown-option", "2 options"),
        ("choice = [{ event = 'riot', option = 1, nation = 'Nort' }]", "unknown-nation", "did you mean `North`?"),
        ("action = [{ date = 1900, effect = 'glod = 1' }]", "unknown-variable", "did you mean `gold`?"),
        ("action = [{ date = '1900-02-30', effect = '' }]", "date", "no such day"),
        ("goal = [{ name = 'empty' }]", "goal", "exactly one"),
        ("goal = [{ mean = 'gold' }]", "no-nation", "`gold`"),
        ("goal = [{ chance = 'sum(gold)' }]", "type", "a number"),
        ("goal = [{ chance = 'true', between = [40, 60] }]", "goal", "0 to 1"),
        ("goal = [{ mean = 'smu(gold)' }]", "unknown-function", "did you mean `sum`?"),
        ("goal = [{ chance = 'true', tune = ['rout'] }]", "unknown-event", "`rout`"),
    ] {
        let folder = Folder::of(RIOT, &format!("{TWO_NATIONS}{line}"));
        folder.portent("odds .").is_refusal(&["scenario.toml:7:", &format!("[{code}]"), words]);
    }
}

#[test]
fn a_nation_cannot_start_with_an_unknown_or_mistyped_value() {
    for (value, words) in [("glod = 1", "did you mean `gold`?"), ("gold = 'lots'", "must be a number")] {
        let folder = Folder::of("", &format!("[variables]\ngold = 0\n[nations.North]\n{value}"));
        folder.portent("run .").is_refusal(&["scenario.toml:5:", words]);
    }
}

#[test]
fn missing_files_are_named() {
    let folder = Folder::with(&[("lost.toml", "mods = ['nowhere']"), ("bare.toml", "seed = 1"), ("empty/a.txt", "")]);
    folder.portent("run absent.events").is_refusal(&["[unreadable]", "absent.events"]);
    folder.portent("run lost.toml").is_refusal(&["lost.toml:1:9", "nowhere"]);
    folder.portent("run bare.toml").is_refusal(&["[missing-key]", "bare.toml:1:"]);
    folder.portent("run empty").is_refusal(&["[no-scripts]", "empty"]);
}

#[test]
fn a_run_error_says_where_to_whom_when_and_in_which_campaign() {
    for (fields, code) in [
        ("mtth = { months = 1  modifiers = [{ factor = -gold }] }", "bad-mtth"),
        ("mtth = { months = 1  modifiers = [{ factor = (gold - 10) / 0 }] }", "bad-mtth"),
        ("mtth = { months = 0 }  options = [{ text = \"a\"  weight = -gold } { text = \"b\" }]", "negative"),
        ("mtth = { months = 0 }  options = [{ text = \"a\"  weight = (gold - 10) / 0 }]", "negative"),
        ("mtth = { months = 0 }  immediate = { fireEvent(\"e\", months = -gold) }", "negative"),
        ("mtth = { months = 0 }  immediate = { fireEvent(\"e\", days = (gold - 10) / 0) }", "negative"),
        ("mtth = { months = 0 }  immediate = { gold /= 0 }", "not-finite"),
    ] {
        let script = format!("{{ id = \"e\"  eligibility = {{ nationId == \"South\" and month == 3 }}\n{fields} }}");
        let words = ["main.events:2:", &format!("[{code}]"), "South on 1900-03-01", "campaign 0 of seed 7"];
        Folder::of(&script, TWO_NATIONS).portent("odds . --seed 7").is_refusal(&words);
    }
}

#[test]
fn the_lowest_campaign_is_named_even_if_a_higher_one_fails_at_an_earlier_date() {
    let script = r#"{ id = "e" mtth = { years = 900 } immediate = { a = 1 / a } }"#;
    let folder = Folder::of(script, "start = 1836\nend = 1936\nvariables = { a = 0 }\n[nations.A]");
    for seed in 1..9 {
        let fails =
            |campaign: &u32| folder.portent(&format!("run . --seed {seed} --campaign {campaign}")).status == Some(1);
        let lowest = (0..200).find(fails).unwrap();
        let refusal = folder.portent(&format!("odds . --seed {seed} --threads 1"));
        refusal.is_refusal(&[&format!("campaign {lowest} of seed {seed}")]);
    }
}

#[test]
fn odds_names_the_lowest_campaign_that_fails() {
    let folder = Folder::of("monthly { if random() < 0.005 { gold /= 0 } }", TWO_NATIONS);
    let lowest = (0..100).find(|it| folder.portent(&format!("run . --campaign {it}")).status == Some(1)).unwrap();
    folder.portent("odds . --threads 4").is_refusal(&[&format!("campaign {lowest} of seed 1")]);
}

#[test]
fn the_mean_of_a_date_that_never_came_points_to_the_median() {
    let folder = Folder::riot();
    let asked = "odds . --set riot.years=1000 --nation North --ask firstFired(\"riot\")";
    folder.portent(asked).is_refusal(&["--ask:1:1", "median"]);
}

#[test]
fn warnings_fail_only_a_strict_check() {
    let folder = Folder::with(&[
        ("scenario.toml", "mods = ['.']\naction = [{ date = 1700, effect = '' }]"),
        ("events/read.events", "monthly { }"),
        ("stray.events", ""),
    ]);
    let codes = crate::column(&folder.json("check .")["diagnostics"], "code");
    assert_eq!(codes, serde_json::json!(["stray-script", "action-never-runs"]));
    folder.portent("check . --strict").is_refusal(&["stray.events", "scenario.toml:2:"]);
}

#[test]
fn check_gives_the_position_of_an_error_in_json() {
    let outcome = Folder::of("\nmonthly { glod = 1 }", TWO_NATIONS).portent("check . --format json");
    outcome.is_refusal(&["main.events:2:11"]);
    let problem = &serde_json::from_str::<serde_json::Value>(&outcome.out).unwrap()["diagnostics"][0];
    let fields = ["severity", "code", "file", "line", "column"].map(|field| &problem[field]);
    assert_eq!(serde_json::json!(fields), serde_json::json!(["error", "unknown-variable", "main.events", 2, 11]));
}

#[test]
fn bad_usage_is_status_two() {
    let folder = Folder::riot();
    for arguments in
        ["", "fly .", "run", "run . --loud", "odds . -n 0", "run . --seed x", "run . --threads 0", "run . --format xml"]
    {
        let outcome = folder.portent(arguments);
        assert_eq!((outcome.status, outcome.out.as_str()), (Some(2), ""), "{arguments}");
    }
}
