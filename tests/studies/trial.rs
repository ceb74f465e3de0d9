use portent::study::{Sample, Trial, Verdict};

use crate::support::{Folder, scenario};
use crate::{assert_says, portent};

const SCRIPT: &str = r#"{ id = "e" eventRepetitionLimit = 1 mtth = { months = 12 } immediate = { gold -= 10 } }"#;
const WORLD: &str = "start = 1900\nend = 1901\nvariables.gold = 5\n[nations.A]\n";

fn goal(name: &str, rest: &str) -> String {
    format!("[[goal]]\nname = '{name}'\nnation = 'A'\n{rest}\n")
}

#[test]
fn every_measure_can_be_met_and_missed() {
    let cases = [
        ("chance = 'hasFired(\"e\")'\nbetween = [0.55, 0.7]", Verdict::Met),
        ("chance = 'hasFired(\"e\")'\nbetween = [0.66, 1]", Verdict::Missed),
        ("chance = 'gold > 9'\nbetween = [0, 0.01]", Verdict::Met),
        ("mean = 'gold'\nbetween = [-2, -1]", Verdict::Met),
        ("mean = 'gold'\nbetween = [-inf, -2]", Verdict::Missed),
        ("median = 'firstFired(\"e\")'\nbetween = [1900.6, 1900.8]", Verdict::Met),
        ("median = 'firstFired(\"e\")'\ngiven = 'gold < 0'\nbetween = [1900.6, 1900.8]", Verdict::Missed),
        ("always = 'gold >= -5'", Verdict::Met),
        ("always = 'gold >= 0'", Verdict::Missed),
    ];
    let goals: String = cases.iter().enumerate().map(|(index, case)| goal(&index.to_string(), case.0)).collect();
    let trial = scenario(SCRIPT, &format!("{WORLD}{goals}")).test().unwrap();
    assert_eq!(trial.goals.iter().map(|goal| goal.verdict.unwrap()).collect::<Vec<_>>(), cases.map(|case| case.1));
    assert!(trial.goals[4].campaigns < trial.campaigns, "a goal keeps the figures that settled it");
}

#[test]
fn a_goal_on_the_very_edge_stays_unsure() {
    let edge = 1.0 - (-1.0f64).exp();
    let scenario = scenario(
        SCRIPT,
        &format!("{WORLD}{}", goal("edge", &format!("chance = 'hasFired(\"e\")'\nbetween = [{edge}, 0.9]"))),
    );
    let trial = |run: u64| Trial::measure(scenario.simulator(), &Sample::of(0).over(run * 64_000..u64::MAX)).unwrap();
    assert!((0..3).map(trial).all(|trial| trial.campaigns == 64_000 && trial.passes(false) && !trial.passes(true)));
}

#[test]
fn a_broken_always_fails_with_a_command_that_replays_it() {
    let folder = Folder::of(SCRIPT, &format!("{WORLD}{}", goal("solvent & <free>", "always = 'gold >= 0'")));
    let output = portent(&folder, "test scenario.toml missing.toml --seed 9 --set e.months=400 --junit results.xml");
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    let replay = text.lines().find_map(|line| line.split_once(": portent ")).unwrap().1;
    assert_says(&String::from_utf8(portent(&folder, replay).stdout).unwrap(), &["seed 9", "gold 5 -> -5"]);
    assert_says(
        &folder.read("results.xml"),
        &["name=\"solvent &amp; &lt;free&gt;\"", "<failure message=", "<error message="],
    );
}

#[test]
fn a_scenario_passes_with_status_0_but_not_with_no_goals() {
    let folder = Folder::of(SCRIPT, &format!("{WORLD}{}", goal("g", "chance = 'gold < 0'\nbetween = [0.5, 0.8]")));
    assert_eq!(portent(&folder, "test scenario.toml --strict").status.code(), Some(0));
    assert_eq!(portent(&folder, "test main.events").status.code(), Some(1));
}

#[test]
fn a_goal_that_no_campaign_measures_fails_in_every_measure() {
    let measures = [
        "chance = 'gold > 0'\nbetween = [0, 1]",
        "mean = 'gold'\nbetween = [-inf, inf]",
        "median = 'gold'\nbetween = [-9, 9]",
        "always = 'true'",
    ];
    for measure in measures {
        let folder = Folder::of(SCRIPT, &format!("{WORLD}{}", goal("g", &format!("{measure}\ngiven = 'gold > 5'"))));
        assert_eq!(folder.load(&[]).unwrap().odds(4000).unwrap().goals[0].verdict, Some(Verdict::Unsure));
        let output = portent(&folder, "test scenario.toml");
        assert_eq!(output.status.code(), Some(1));
        assert_says(
            &String::from_utf8(output.stdout).unwrap(),
            &["never measured", "Failed: 0 met and 1 not measured.\n"],
        );
    }
    assert!(scenario(SCRIPT, &format!("{WORLD}{}", goal("g", "mean = 'gold'"))).test().is_err(), "it wants nothing");
}

#[test]
fn an_always_that_breaks_after_it_was_met_is_missed() {
    let script = format!(r#"{SCRIPT} {{ id = "doom" mtth = {{ years = 20000 }} }}"#);
    let edge = format!("chance = 'gold < 0'\nbetween = [{}, 0.9]", 1.0 - (-1.0f64).exp());
    let goals = goal("safe", "always = 'not hasFired(\"doom\")'") + &goal("keeps the trial going", &edge);
    let safe = scenario(&script, &format!("{WORLD}{goals}")).test().unwrap().goals.remove(0);
    assert!(safe.verdict == Some(Verdict::Missed) && safe.broken_in > Some(4000), "{safe:?}");
}

#[cfg(unix)]
#[test]
fn the_replay_can_be_pasted_from_odds_test_and_merge() {
    let folder = Folder::of(SCRIPT, &format!("variables.motto = ''\n{WORLD}{}", goal("g", "always = 'gold >= 0'")));
    folder.write("it's $mine.toml", folder.read("scenario.toml"));
    let flags =
        ["it's $mine.toml", "--set", "e.months=300", "--set", "motto=\"a b\"", "--set", "gold=7", "--seed", "4"];
    let said = |verb: &str| folder.command(verb).args(flags).output().unwrap().stdout;
    said("odds --shard 1/1 --out part.json");
    for text in [said("odds"), said("test"), portent(&folder, "merge part.json").stdout] {
        let text = String::from_utf8(text).unwrap();
        let replay = text.lines().find_map(|line| line.split_once(": portent run ")).unwrap().1;
        let mut shell = std::process::Command::new("sh");
        shell.current_dir(folder.path("")).args(["-c", &format!("\"$0\" run {replay}"), env!("CARGO_BIN_EXE_portent")]);
        assert_says(&String::from_utf8(shell.output().unwrap().stdout).unwrap(), &["seed 4", "gold 7 -> -3"]);
    }
}
