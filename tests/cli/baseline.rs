//! Accepting findings, and showing the new ones in a pull request.

use serde_json::Value;

use crate::support::Folder;

const WORLD: &str = "start = 1900\nend = 1910\nvariables.gold = 0\n[nations.A]";
const OLD: &str = r#"{ id = "dead" eligibility = { gold > 5 } mtth = { months = 1 } }
{ id = "nag" mtth = { months = 1 } }"#;
const NEW: &str = r#"{ id = "fresh" title = "[A](b)" eligibility = { hasModifier("é") } mtth = { months = 1 } }"#;

/// Whether it passed, and its result.
fn run(folder: &Folder, arguments: &str) -> (bool, Value) {
    let output = folder.command(&format!("{arguments} --format json")).output().unwrap();
    (output.status.success(), serde_json::from_slice(&output.stdout).unwrap())
}

#[test]
fn a_baseline_hides_what_it_has_wherever_that_has_moved() {
    let folder = Folder::of(OLD, WORLD);
    assert!(!folder.command("odds . -n 5 --strict --out known.json").output().unwrap().status.success());
    folder.write("main.events", format!("\n\n// Moved down.\n{OLD}"));
    for command in ["check .", "odds . -n 9"] {
        assert!(run(&folder, &format!("{command} --strict --baseline known.json")).0, "{command}");
    }
    folder.write("main.events", format!("{NEW}\n{OLD}"));
    let (passed, odds) = run(&folder, "odds . -n 9 --strict --baseline known.json");
    assert!(!passed && odds["findings"][0]["events"][0] == "fresh" && odds["findings"][1].is_null());
    assert_eq!(odds["accepted"].as_array().unwrap().len(), 2);

    // A result that was made with a baseline keeps what that accepted.
    folder.command("check . --baseline known.json --out known.json").output().unwrap();
    assert!(run(&folder, "check . --strict --baseline known.json").0);
}

#[test]
fn a_file_that_is_no_baseline_is_refused() {
    let folder = Folder::of(OLD, WORLD);
    for (text, problem) in
        [("nonsense", "is not a result"), ("{}", "has no findings"), (r#"{"findings":[{}]}"#, "names no causes")]
    {
        folder.write("known.json", text);
        let output = folder.command("check . --baseline known.json").output().unwrap();
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(problem), "{text}");
    }
}

#[test]
fn sarif_has_one_result_for_each_new_cause_at_its_place() {
    let folder = Folder::with(&[("my mod/a.events", OLD), ("s.toml", &format!("mods = ['my mod']\n{WORLD}"))]);
    folder.command("check s.toml --out known.json").output().unwrap();
    folder.write("my mod/b.events", format!("\n{NEW}"));
    folder.command("check ./s.toml --baseline known.json --sarif new.sarif").output().unwrap();
    let log: Value = serde_json::from_str(&folder.read("new.sarif")).unwrap();
    let [result] = &log["runs"][0]["results"].as_array().unwrap()[..] else { panic!("{log}") };
    let place = &result["locations"][0]["physicalLocation"];
    assert!(log["version"] == "2.1.0" && result["ruleId"] == "impossible" && result["level"] == "warning");
    assert_eq!(place["artifactLocation"]["uri"], "my%20mod/b.events");
    assert_eq!(
        place["region"],
        serde_json::json!({ "startLine": 2, "startColumn": 49, "endLine": 2, "endColumn": 65 })
    );
    assert!(result["message"]["text"].as_str().unwrap().contains(r"\[A\](b)"));
}
