//! A cancelled study reports on the campaigns that it had played.

use portent::Scenario;
use portent::report::{Format, Report, Tested, Trials};
use portent::study::{Odds, Shard, Trial, Verdict, Why};
use serde_json::Value;

use crate::support::Folder;
use crate::{assert_says, cancelled_after, prose, written};

fn folder() -> Folder {
    Folder::of(
        r#"{ id = "e" mtth = { months = 12 } immediate = { gold += 1 } }"#,
        "start = 1900\nend = 1901\nvariables.gold = 0\n[nations.A]\n\
         [[goal]]\nchance = 'any(gold > 0)'\nbetween = [0.632, 0.7]\ntune = ['e']\n\
         [[goal]]\nchance = 'any(gold > 1)'\nbetween = [0, 0.9]",
    )
}

fn scenario() -> Scenario {
    folder().load(&[]).unwrap()
}

/// The JSON of a partial result, without the mark.
fn unmarked(report: &impl Report) -> Value {
    assert_says(&prose(report), &["Partial result"]);
    let mut json: Value = serde_json::from_str(&written(report, Format::Json)).unwrap();
    assert_eq!(json.as_object_mut().unwrap().remove("partial"), Some(true.into()));
    json
}

fn json(report: &impl Report) -> Value {
    serde_json::from_str(&written(report, Format::Json)).unwrap()
}

#[test]
fn partial_odds_are_those_of_a_shorter_run() {
    let scenario = scenario();
    for campaigns in [0, 1, 777] {
        let odds = cancelled_after(campaigns, |sample| Odds::measure(scenario.simulator(), sample)).0.unwrap();
        assert!(odds.campaigns >= campaigns.max(1));
        assert_eq!(unmarked(&odds), json(&scenario.odds(odds.campaigns).unwrap()));
    }
}

#[test]
fn a_partial_trial_keeps_its_verdicts_but_does_not_pass() {
    let trial = cancelled_after(1100, |sample| Trial::measure(scenario().simulator(), sample)).0.unwrap();
    assert_eq!(
        trial.goals.iter().map(|goal| goal.verdict.unwrap()).collect::<Vec<_>>(),
        [Verdict::Unsure, Verdict::Met]
    );
    assert_eq!(trial.goals[0].estimate, scenario().odds(trial.campaigns).unwrap().goals[0].estimate);
    let trials = Trials { scenarios: vec![Tested { name: "s".into(), outcome: Ok(trial) }], strict: false };
    assert_eq!(unmarked(&trials)["passed"], false);
    assert_says(&prose(&trials), &["Interrupted: 1 met and 1 unsure."]);
}

#[test]
fn a_partial_why_is_that_of_a_shorter_run() {
    let script = r#"{ id = "a" mtth = { months = 3 } immediate = { if (gold > 5) { fireEvent("b") } } } { id = "b" }"#;
    let scenario = crate::support::scenario(script, "start = 1900\nend = 1901\nvariables.gold = 0\n[nations.A]");
    let event = scenario.model().event_named("b").unwrap();
    let why = cancelled_after(300, |sample| Why::measure(scenario.simulator(), event, sample)).0.unwrap();
    assert_eq!(unmarked(&why), json(&scenario.why("b", why.campaigns).unwrap()));
}

#[test]
fn part_of_a_shard_is_refused() {
    let shard = cancelled_after(5, |sample| Shard::play(scenario().simulator(), sample, "1/2".parse().unwrap())).0;
    assert_says(&shard.err().unwrap().to_string(), &["so it was not written"]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_gives_the_result_so_far_and_status_130() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    let folder = folder();
    // A signal that comes while the scenario is still loading ends the process, so it is then sent later.
    let outputs = (0..8).map(|attempt| {
        let mut command = folder.command("odds . -n 1000000000000 --format json");
        let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(200 << attempt));
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        child.wait_with_output().unwrap()
    });
    let output = { outputs }.find(|output| output.status.signal().is_none()).unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["partial"], true);
}
