//! The commands, on the example mod.

use std::path::Path;

use portent::Scenario;
use portent::sim::Campaign;
use serde_json::Value;

use crate::compare::compare;
use crate::support::Folder;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A copy of the mod, with a scenario of its own.
fn example() -> Folder {
    let (folder, root) = (Folder::with(&[]), Path::new(ROOT).join("mods/two_shores"));
    for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap).filter(|it| it.file_type().is_file()) {
        folder.write(entry.path().strip_prefix(&root).unwrap().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
    }
    folder.write("scenario.toml", "mods = ['.']\nend = 1940\n[assumptions]\noutcomes = 'Outcome'");
    folder
}

fn output(folder: &Folder, arguments: &str) -> String {
    let output = folder.command(arguments).output().unwrap();
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn json(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&output(folder, &format!("{arguments} --format json"))).unwrap()
}

#[test]
fn the_naive_simulator_agrees_on_the_example() {
    let scenario = Scenario::load(Path::new(ROOT).join("scenarios/two_shores.toml")).unwrap();
    let mut campaign = Campaign::new(scenario.simulator());
    assert!((0..12).all(|number| compare(scenario.simulator(), &mut campaign, number).is_some()));
}

#[test]
fn check_counts_focuses_and_states() {
    let checked = json(&example(), "check .");
    let counts = ["events", "decisions", "focuses", "nations", "states"].map(|it| checked[it].as_u64().unwrap());
    assert_eq!((counts, &checked["diagnostics"]), ([6, 2, 3, 3, 6], &Value::Array(vec![])));
}

#[test]
fn odds_list_what_the_author_wrote_and_are_the_same_on_any_threads() {
    let folder = example();
    let odds = json(&folder, "odds . -n 200 --threads 1");
    assert_eq!(odds, json(&folder, "odds . -n 200 --threads 2"));
    let count = |kind: &str| odds["events"].as_array().unwrap().iter().filter(|it| it["kind"] == kind).count();
    assert_eq!(
        (["event", "decision", "focus", "outcome"].map(count), odds["events"].as_array().unwrap().len()),
        ([6, 2, 3, 2], 13)
    );
}

#[test]
fn a_game_rule_is_set_in_a_scenario_or_on_the_command_line() {
    let folder = example();
    let chance = |settings: &[&str]| {
        folder.load(settings).unwrap().odds(50).unwrap().event("log:Socialists govern Arden").unwrap().chance.value
    };
    assert_eq!(chance(&["rule.ARD_election=LIBERALS"]), 0.0);
    folder.write("scenario.toml", folder.read("scenario.toml") + "\n[rules]\nARD_election = 'SOCIALISTS'");
    // In about one campaign in ten, Arden loses a civil war before it votes.
    assert!(chance(&["end=1950"]) > 0.75);
    let refusal = folder.load(&["rule.ARD_election=KINGS"]).unwrap_err().to_string();
    assert!(refusal.contains("must be random, liberals or socialists"), "{refusal}");
}

#[test]
fn a_run_shows_names_and_resumes_exactly() {
    let folder = example();
    let whole = output(&folder, "run .");
    assert!(whole.contains("The Dockers Walk Out") && !whole.contains("internal:"), "{whole}");
    output(&folder, "run . --until 1937-03-10 --save half.json");
    assert_eq!(json(&folder, "run . --resume half.json")["end"], json(&folder, "run .")["end"]);
}

#[test]
fn why_explains_an_event_a_focus_and_a_decision() {
    let folder = example();
    for (id, expected) in [
        ("arden.4", "ARD_general_strike"),
        ("ARD_claim_the_isles", "date > 1938.1.1"),
        ("ARD_meet_the_unions", "has_government = socialist"),
    ] {
        let answer = output(&folder, &format!("why . {id} -n 50 --set end=1937-03 --verbose"));
        assert!(answer.contains(expected), "{answer}");
    }
}

/// The example, with another trigger for the event that comes by itself.
fn with_trigger(trigger: &str) -> Folder {
    let folder = example();
    folder.write(
        "events/arden.txt",
        folder.read("events/arden.txt").replace("tag = ARD has_idea = ARD_depression", trigger),
    );
    folder
}

#[test]
fn why_blames_only_what_the_author_wrote_and_speaks_in_dates() {
    let answer = json(&with_trigger("tag = ARD date > 1946.5.1"), "why . arden.3 -n 2 --set end=1938");
    let clauses: Vec<&Value> =
        answer["eligibility"]["clauses"].as_array().unwrap().iter().map(|it| &it["text"]).collect();
    assert_eq!(clauses, ["tag = ARD", "date > 1946.5.1"]);
    assert!(answer["root_causes"].to_string().contains("It is asked from 1936-01-01 to 1937-12-31."), "{answer:#}");
}

#[test]
fn an_event_that_comes_by_itself_can_be_supposed() {
    let odds = json(&with_trigger("tag = VEL owns_state = 6"), "odds . -n 2000 --set end=1937-06-25 --suppose arden.3");
    let event = odds["events"].as_array().unwrap().iter().find(|it| it["id"] == "arden.3").unwrap();
    // That is 540 days, its mean time.
    assert!((event["chance"]["value"].as_f64().unwrap() - 0.5).abs() < 0.04, "{event}");
    assert_eq!(odds["supposed"].as_array().unwrap().len(), 1);
}

#[test]
fn the_page_lists_what_the_author_wrote_and_links_a_mission_to_what_its_timer_sends() {
    let folder = example();
    output(&folder, "odds . -n 20 --html page.html");
    let page = crate::page::unpacked(&folder.read("page.html"));
    let (rows, edges) = (page["table"]["events"].as_array().unwrap(), page["table"]["edges"].as_array().unwrap());
    let row = |id: &str| rows.iter().position(|it| it["id"] == id).unwrap();
    assert_eq!((rows.len(), page["details"].as_array().unwrap().len()), (13, 13));
    assert_eq!([row("arden.4"), row("ARD_works")].map(|it| &rows[it]["kind"]), ["event", "focus"]);
    assert!(edges.iter().any(|it| it[0] == row("ARD_general_strike") && it[1] == row("arden.4")), "{edges:?}");
}
