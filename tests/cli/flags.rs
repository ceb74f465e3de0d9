//! What-ifs, languages, questions and filters.

use serde_json::json;

use crate::{Folder, RIOT, TWO_NATIONS, column};

#[test]
fn set_changes_variables_of_every_type() {
    let folder = Folder::riot();
    for (settings, place, expected) in [
        ("gold=5", "/nations/North/variables/gold", json!(4.0)),
        ("South.gold=5", "/nations/South/variables/gold", json!(4.0)),
        ("South.gold=5", "/nations/North/variables/gold", json!(19.0)),
        ("South.gold=5 --set gold=100", "/nations/South/variables/gold", json!(4.0)),
        ("ruler=queen", "/nations/North/variables/ruler", json!("queen")),
        ("atWar=true", "/nations/North/variables/atWar", json!(true)),
        ("North.allies=South,North", "/nations/North/variables/allies", json!(["North", "South"])),
        ("North.modifiers=proud", "/nations/North/modifiers", json!(["grudge", "proud"])),
        ("South.exists=false", "/nations/South/exists", json!(false)),
        ("world.tension=3", "/world/tension", json!(3.0)),
        ("start=1900.10", "/start", json!("1900-10")),
        ("end=1950", "/end", json!("1950-01")),
        ("seed=9", "/seed", json!(9)),
        ("law=median", "/law", json!("median")),
        ("riot.1.weight=1 --set riot.fight.weight=0", "/firings/0/option", json!(1)),
    ] {
        assert_eq!(folder.json(&format!("run . --set {settings}")).pointer(place), Some(&expected), "{settings}");
    }
}

#[test]
fn setting_an_mtth_is_the_same_as_editing_it() {
    for (setting, written) in [("months=12", "months = 12"), ("years=1", "months = 12"), ("days=365", "days = 365")] {
        let edited = Folder::of(&RIOT.replace("months = 0", written), TWO_NATIONS).json("odds . -n 50");
        assert_eq!(Folder::riot().json(&format!("odds . -n 50 --set riot.{setting}")), edited, "{setting}");
    }
}

#[test]
fn bad_flag_values_are_refused_by_name() {
    let folder = Folder::riot();
    for (flags, words) in [
        ("--set gold", "NAME=VALUE"),
        ("--set glod=1", "did you mean `gold`?"),
        ("--set gold=much", "must be a number"),
        ("--set Nort.gold=1", "did you mean `North`?"),
        ("--set riots.months=1", "did you mean `riot`?"),
        ("--set riot.months=-1", "0 or more"),
        ("--set riot.3.weight=1", "no option `3`"),
        ("--nation Nort", "did you mean `North`?"),
        ("--event riots", "did you mean `riot`?"),
        ("--lang fr", "[unknown-language]"),
    ] {
        folder.portent(&format!("run . {flags}")).is_refusal(&[words]);
    }
}

#[test]
fn a_language_falls_back_to_english_and_then_to_the_key() {
    let script = r#"{ id = "e"  title = L__"T"  description = L__"D"  mtth = { months = 0 }
        options = [{ text = L__"UNWRITTEN" }] }"#;
    let folder = Folder::with(&[
        ("events/a.events", script),
        ("localization/en.toml", "T = 'Flood'\nD = 'The river rises.'"),
        ("localization/de.toml", "T = 'Überschwemmung'"),
    ]);
    let firing = &folder.json("run . --set end=1837 --lang de")["firings"][0];
    let texts = ["title", "description", "text"].map(|field| &firing[field]);
    assert_eq!(texts, ["Überschwemmung", "The river rises.", "UNWRITTEN"]);
    assert_eq!(folder.json("run . --set end=1837")["firings"][0]["title"], "Flood");
}

#[test]
fn secret_effects_happen_but_are_told_only_on_request() {
    let folder = Folder::riot();
    let (plain, told) = (folder.json("run ."), folder.json("run . --secrets"));
    assert_eq!(column(&plain["firings"][0]["changes"], "secret"), json!([null]));
    assert_eq!(column(&told["firings"][0]["changes"], "secret"), json!([null, true]));
    assert_eq!(plain["nations"], told["nations"]);
    assert!(!folder.portent("run .").text().contains("gains grudge"));
    assert!(folder.portent("run . --secrets").text().contains("(secret) gains grudge"));
}

#[test]
fn a_question_is_a_chance_or_a_mean_by_its_type() {
    let folder = Folder::riot();
    let goals = &folder.json("odds . -n 10 --ask sum(gold) --ask any(gold>50)")["goals"];
    assert_eq!(column(goals, "measure"), json!(["mean", "chance"]));
    assert_eq!(column(goals, "value"), json!([28.0, 0.0]));
    assert_eq!(folder.json("odds . -n 10 --nation South --ask gold")["goals"][0]["value"], 9.0);
    folder.portent("odds . --ask gold").is_refusal(&["--ask:1:1", "--nation"]);
}

#[test]
fn a_nation_narrows_the_chronicle_and_the_counts() {
    let folder = Folder::riot();
    assert_eq!(column(&folder.json("run . --nation South")["firings"], "nation"), json!(["South"]));
    assert_eq!(folder.json("odds . -n 10")["events"][0]["firings"]["value"], 2.0);
    assert_eq!(folder.json("odds . -n 10 --nation South")["events"][0]["firings"]["value"], 1.0);
}

#[test]
fn a_random_seed_is_printed_and_replays() {
    let folder = Folder::of("monthly { gold = random() }", TWO_NATIONS);
    let outcome = folder.portent("run . --seed random --format json");
    let campaign: serde_json::Value = serde_json::from_str(&outcome.out).unwrap();
    let flag = format!("--seed {}", campaign["seed"]);
    assert!(outcome.err.contains(&flag), "{}", outcome.err);
    assert_eq!(folder.json(&format!("run . {flag}")), campaign);
}

#[test]
fn a_pinned_choice_and_an_action_shape_the_campaign() {
    let script = format!("{RIOT} {{ id = \"gift\" }}");
    let history = r#"choice = [{ event = "riot", option = "talk", nation = "South" }]
        action = [{ date = "1901-03-15", nation = "North", effect = 'fireEvent("gift")' }]"#;
    let firings = &Folder::of(&script, &format!("{TWO_NATIONS}{history}")).json("run .")["firings"];
    assert_eq!(column(firings, "option"), json!([2, 1, null]));
    assert_eq!([&firings[2]["date"], &firings[2]["cause"]], ["1901-03-15", "action"]);
}

#[test]
fn a_bare_script_says_what_was_assumed_in_every_format() {
    let script = r#"{ id = "e"  eligibility = { nationId == "Peru" and silver > 1 }  mtth = { months = 1 } }"#;
    let folder = Folder::with(&[("bare.events", script)]);
    for command in ["run", "odds", "check"] {
        let assumed = &folder.json(&format!("{command} bare.events"))["assumptions"];
        assert_eq!(column(assumed, "name"), json!(["start", "end", "nations", "silver"]));
        assert_eq!(column(assumed, "value"), json!(["1836-01", "1936-01", "Other, Peru", "0"]));
        assert!(folder.portent(&format!("{command} bare.events")).text().contains("silver = 0"));
        assert!(folder.portent(&format!("{command} bare.events --format csv")).text().contains("assumed,silver,0"));
    }
    let changed = folder.json("odds bare.events -n 10 --set silver=2");
    assert_eq!(column(&changed["assumptions"], "name"), json!(["start", "end", "nations"]));
    assert_eq!(changed["events"][0]["chance"]["value"], 1.0);
}
