use portent::study::Tuning;

use crate::support::{Folder, scenario};
use crate::{assert_says, cancelled_after, portent, prose, said};

const WORLD: &str = "start = 1900\nend = 1920\n[nations.A]\n";

fn once(id: &str, length: &str, eligibility: &str) -> String {
    format!("{{ id = \"{id}\" eventRepetitionLimit = 1 eligibility = {{ {eligibility} }} mtth = {{ {length} }} }}\n")
}

fn goal(measure: &str, expression: &str, [low, high]: [f64; 2], tune: &str) -> String {
    format!("[[goal]]\nnation = 'A'\n{measure} = '{expression}'\nbetween = [{low}, {high}]\ntune = [{tune}]\n")
}

fn tuned(script: &str, goals: &str) -> Tuning {
    scenario(script, &format!("{WORLD}{goals}")).tune().unwrap()
}

/// The values of a tuning that met its goals.
#[track_caller]
fn solved(script: &str, goals: &str) -> Vec<f64> {
    let tuning = tuned(script, goals);
    assert!(tuning.met, "{}", prose(&tuning));
    tuning.changes.iter().map(|change| change.to).collect()
}

#[track_caller]
fn assert_within(value: f64, [low, high]: [f64; 2]) {
    assert!((low..=high).contains(&value), "{value} is not within {low} to {high}");
}

#[test]
fn one_event_under_each_law_from_a_hundred_times_off() {
    for (law, rate) in [("mean", 1.0), ("median", std::f64::consts::LN_2)] {
        for start in ["months = 0.7", "months = 50", "months = 7000"] {
            let goals = goal("chance", r#"firstFired("e") < 1910"#, [0.75, 0.8], "'e'");
            let tuning = scenario(&once("e", start, "true"), &format!("law = '{law}'\n{WORLD}{goals}")).tune().unwrap();
            let months = tuning.changes.first().map_or(50.0, |change| change.to);
            assert!(tuning.met, "{law} {start}");
            assert_within(1.0 - (-rate * 120.0 / months).exp(), [0.75, 0.8]);
        }
    }
}

#[test]
fn a_window_takes_the_nearer_of_its_two_solutions() {
    let chance = |months: f64| (-24.0 / months).exp() - (-72.0 / months).exp();
    let goals = goal("chance", r#"firstFired("e") >= 1902 and firstFired("e") < 1906"#, [0.2, 0.25], "'e'");
    for (start, side) in [(1.0, [0.0, 44.0]), (30.0, [0.0, 44.0]), (80.0, [44.0, 1e4]), (5000.0, [44.0, 1e4])] {
        let months = solved(&once("e", &format!("months = {start}"), "true"), &goals)[0];
        assert_within(chance(months), [0.2, 0.25]);
        assert_within(months, side);
    }
}

#[test]
fn a_race_and_its_date_are_solved_together() {
    let script = once("a", "months = 10", r#"not hasFired("b")"#) + &once("b", "months = 10", r#"not hasFired("a")"#);
    let goals = goal("chance", r#"hasFired("a")"#, [0.2, 0.26], "'a'")
        + &goal("median", r#"min(firstFired("a"), firstFired("b"))"#, [1901.8, 1902.2], "'b'");
    let [a, b] = solved(&script, &goals)[..] else { panic!() };
    assert_within(b / (a + b), [0.2, 0.262]);
    assert_within(std::f64::consts::LN_2 * a * b / (a + b) / 12.0, [1.8, 2.2]);
}

#[test]
fn a_chain_is_tuned_without_breaking_the_goal_before_it() {
    let script = once("a", "months = 24", "true") + &once("b", "years = 300", r#"hasFired("a")"#);
    let goals = goal("chance", r#"firstFired("a") < 1902"#, [0.58, 0.68], "")
        + &goal("chance", r#"hasFired("b")"#, [0.6, 0.66], "'a', 'b'");
    let tuning = tuned(&script, &goals);
    let [change] = &tuning.changes[..] else { panic!("{}", prose(&tuning)) };
    assert_eq!((tuning.met, change.event.as_str(), change.unit), (true, "b", "years"));
    let (a, b) = (24.0f64, change.to * 12.0);
    assert_within(1.0 - (b * (-239.5 / b).exp() - a * (-239.5 / a).exp()) / (b - a), [0.6, 0.66]);
}

#[test]
fn a_weight_and_a_mean_are_tuned() {
    let script = r#"{ id = "e" mtth = { months = 12 } options = [{ id = "yes" text = "y" weight = 1 } { text = "n" weight = 3 }] }"#;
    let months = solved(script, &goal("mean", r#"timesFired("e")"#, [3.8, 4.2], "'e'"))[0];
    assert_within(240.0 * (1.0 - (-1.0 / months).exp()), [3.8, 4.2]);
    let script = script.replace("mtth", "eventRepetitionLimit = 1 mtth");
    let weight = solved(&script, &goal("chance", r#"chose("e", "yes")"#, [0.85, 0.9], "'e.yes'"))[0];
    assert_within(weight / (weight + 3.0), [0.85, 0.9]);
}

#[test]
fn a_goal_out_of_reach_is_said_to_be_so_and_why() {
    let script = once("gate", "months = 240", "true")
        + &once("e", "months = 20", r#"hasFired("gate")"#)
        + &once("idle", "months = 9", "true");
    let fired = r#"hasFired("e")"#;
    let cases = [
        (goal("chance", fired, [0.9, 0.95], "'e'"), "Even with no wait, `e` happens to A in only"),
        (goal("chance", fired, [0.9, 0.95], "'idle'"), "Changing `idle` has no influence"),
        (goal("chance", fired, [0.9, 0.95], ""), r#"Try `tune = ["gate"]`"#),
        (
            goal("chance", fired, [0.9, 0.95], "'gate'") + &goal("chance", r#"hasFired("gate")"#, [0.55, 0.7], ""),
            "pulled against by \"A: hasFired(\"gate\")\"",
        ),
        (
            goal("chance", r#"firstFired("idle") >= 1902 and firstFired("idle") < 1906"#, [0.6, 0.7], "'idle'"),
            "No value of `idle`",
        ),
    ];
    for (goals, reason) in cases {
        let tuning = tuned(&script, &goals);
        assert!(!tuning.met);
        assert_says(&prose(&tuning), &["not reached", reason]);
    }
}

#[test]
fn writing_changes_only_the_number_in_any_encoding() {
    let script = "// Größe 😀\r\n{ id = \"e\" eventRepetitionLimit = 1\r\n\tmtth = { days =   900 /* é */ } }\r\n";
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encode in encodings {
        let folder =
            Folder::of("", &format!("{WORLD}{}", goal("chance", r#"firstFired("e") < 1910"#, [0.5, 0.6], "'e'")));
        folder.write("main.events", encode(script));
        let bytes = || std::fs::read(folder.path("main.events")).unwrap();
        let proposal: serde_json::Value =
            serde_json::from_slice(&portent(&folder, "tune . --format json").stdout).unwrap();
        assert_eq!(bytes(), encode(script));

        assert!(portent(&folder, "tune . --write").status.success());
        let rewritten = encode(&script.replace("900", &proposal["changes"][0]["to"].as_f64().unwrap().to_string()));
        assert_eq!(bytes(), rewritten);
        assert!(portent(&folder, "test . --strict --seed 99").status.success());
        assert_says(
            &String::from_utf8(portent(&folder, "tune . --write").stdout).unwrap(),
            &["nothing needs to change"],
        );
        assert_eq!(bytes(), rewritten);
    }
}

#[test]
fn nothing_is_written_after_a_miss_or_over_a_changed_file() {
    let (first, second) = (once("a", "months = 9", "true"), once("b", "months = 9", "true"));
    let goals =
        ["a", "b"].map(|id| goal("chance", &format!("hasFired(\"{id}\")"), [0.4, 0.6], &format!("'{id}'"))).concat();
    let folder = Folder::with(&[
        ("a.events", &first),
        ("b.events", &second),
        ("scenario.toml", &format!("mods = ['.']\n{WORLD}{goals}")),
    ]);
    let scenario = folder.load(&[]).unwrap();
    let tuning = scenario.tune().unwrap();
    folder.write("b.events", format!("// edited\n{second}"));
    assert_says(&tuning.write(scenario.simulator()).unwrap_err().to_string(), &["b.events has changed"]);
    assert_eq!(folder.read("a.events"), first);

    assert_eq!(portent(&folder, "tune . --event a --chance 0.5 --by 1899 --write").status.code(), Some(1));
    assert_eq!(folder.read("a.events"), first);
}

#[test]
fn a_goal_can_be_given_in_one_line_and_any_thread_count_agrees() {
    let folder = Folder::of(&once("e", "months = 3", "true"), WORLD);
    let months = |arguments: &str| {
        let [one, many] = [1, 5].map(|threads| {
            portent(&folder, &format!("tune . --event e {arguments} --format json --threads {threads}")).stdout
        });
        assert_eq!(one, many);
        serde_json::from_slice::<serde_json::Value>(&one).unwrap()["changes"][0]["to"].as_f64().unwrap()
    };
    assert_within(1.0 - (-120.0 / months("--chance 80% --by 1910")).exp(), [0.78, 0.82]);
    assert_within(1.0 - (-66.0 / months("--median 1905-07 --nation A")).exp(), [0.48, 0.52]);
}

#[test]
fn a_later_file_that_cannot_be_written_leaves_the_first_as_it_was() {
    let (first, second) = (once("a", "months = 9", "true"), once("b", "months = 9", "true"));
    let folder = Folder::with(&[
        ("a.events", &first),
        ("b.events", &second),
        ("scenario.toml", &format!("mods = ['.']\n{WORLD}")),
    ]);
    let mut permissions = folder.path("b.events").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("b.events"), permissions).unwrap();
    let output = portent(&folder, "tune . --event a --event b --chance 0.5 --write");
    assert_eq!(output.status.code(), Some(1));
    assert_says(
        &String::from_utf8(output.stderr).unwrap(),
        &["b.events: the file is read-only", "every file is as it was"],
    );
    assert_eq!([folder.read("a.events"), folder.read("b.events")], [first, second]);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 3);
}

#[test]
fn the_line_that_is_shown_is_the_line_that_is_written() {
    let script = once("a", "months = 9", "true").replace('\n', " ") + &once("b", "months = 9", "true");
    let folder = Folder::of(&script, WORLD);
    let text = said(&folder, "tune . --event a --event b --chance 0.5 --write");
    let shown: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("+ ")).collect();
    assert_eq!(shown, [folder.read("main.events").trim()]);
}

#[test]
fn write_is_offered_only_where_it_would_work() {
    let script = r#"{ id = "e" eventRepetitionLimit = 1 mtth = { months = 9 } options = [{ text = "y" weight = 3 - 2 } { text = "n" }] }"#;
    let folder = Folder::of(script, &format!("{WORLD}{}", goal("chance", r#"chose("e", 1)"#, [0.7, 0.8], "'e.1'")));
    for (arguments, is_offered) in
        [("--event e --chance 0.5", true), ("--event e --chance 0.5 --set e.years=9", false), ("", false)]
    {
        let output = portent(&folder, &format!("tune . {arguments}"));
        assert!(output.status.success(), "{arguments}");
        assert_eq!(String::from_utf8(output.stderr).unwrap().contains("Add --write"), is_offered, "{arguments}");
        // A number of years must not be shown in the place of the months.
        assert_eq!(String::from_utf8(output.stdout).unwrap().contains("\n+ "), is_offered, "{arguments}");
    }
}

#[test]
fn a_suggestion_fits_the_way_that_the_tuning_was_asked_for() {
    let script = once("e", "months = 240", "true") + &once("idle", "months = 9", "true");
    let folder = Folder::of(&script, &format!("{WORLD}{}", goal("chance", r#"hasFired("e")"#, [0.8, 0.9], "")));
    assert_says(&said(&folder, "tune ."), &["nothing is named under `tune`", r#"Try `tune = ["e"]`"#]);
    assert_says(&said(&folder, "tune . --event idle"), &["Try `--event e`"]);
    assert!(portent(&folder, "tune . --event e").status.success());
}

#[test]
fn an_event_that_only_others_get_is_said_never_to_happen_to_the_nation() {
    let folder = Folder::of(&once("e", "months = 9", r#"nationId == "B""#), &format!("{WORLD}[nations.B]"));
    assert_says(&said(&folder, "tune . --event e --chance 0.5 --nation A"), &["`e` never happens to A"]);
}

#[test]
fn a_breach_is_replayed_with_the_tuned_numbers() {
    let always = "[[goal]]\nnation = 'A'\nalways = 'not hasFired(\"e\")'\n";
    let goals = goal("chance", r#"hasFired("e")"#, [0.5, 0.6], "'e'") + always;
    let tuning = tuned(&once("e", "months = 9", "true"), &goals);
    let setting = format!("--set e.months={}", tuning.changes[0].to);
    assert_says(tuning.goals[1].replay.as_ref().unwrap(), &[&setting]);
}

#[test]
fn a_tuning_that_is_cancelled_at_any_point_claims_nothing_and_keeps_its_progress() {
    let goals = goal("chance", r#"hasFired("e")"#, [0.5, 0.6], "'e'");
    let scenario = scenario(&once("e", "months = 100", "true"), &format!("{WORLD}{goals}"));
    let whole = scenario.tune().unwrap();
    for after in (1..whole.campaigns).step_by(1900) {
        let (tuning, played) = cancelled_after(after, |sample| scenario.tune_with(sample).unwrap());
        assert!(tuning.partial && !tuning.met && tuning.shortfalls.is_empty() && tuning.campaigns == played, "{after}");
        assert!(prose(&tuning).starts_with("Partial result") && tuning.write(scenario.simulator()).is_err());
        if after > whole.search_campaigns {
            assert_within(1.0 - (-240.0 / tuning.changes[0].to).exp(), [0.5, 0.6]);
        }
    }
}
