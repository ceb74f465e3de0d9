//! Sweeps, the date at which a study stops, and budgets.

use portent::study::{Axis, Budget, Sample};

use crate::support::Folder;
use crate::{assert_says, cancelled_after, in_memory, portent, prose, said};

const RACE: &str = r#"const HASTE = 1
    { id = "a" eventRepetitionLimit = 1 mtth = { months = 60 } options = [{ text = "y" effect = { side = "y" } } { text = "n" }] }
    { id = "b" eventRepetitionLimit = 1 mtth = { months = 50 modifiers = [{ factor = 1 / HASTE }] } }"#;
const WORLD: &str = "start = 1900\nend = 1950\nvariables.side = ''\n[nations.A]\n";
const EARLY: &str = "[[goal]]\nnation = 'A'\nchance = 'firstFired(\"a\") < 1905 and firstFired(\"b\") < 1902'\n";

fn axes(texts: &[&str]) -> Vec<Axis> {
    texts.iter().map(|text| Axis::read(text, 4).unwrap()).collect()
}

#[test]
fn the_ranges_of_a_heat_map_cover_the_closed_form() {
    let (scenario, mut covered) = (in_memory(RACE, &format!("{WORLD}{EARLY}")), Vec::new());
    for run in 0..60 {
        let sample = Sample::of(0).over(run * 200..(run + 1) * 200);
        let sweep = scenario.sweep_with(&axes(&["a.months=20..80", "HASTE=1,3"]), &sample).unwrap();
        assert_eq!((sweep.points.len(), sweep.end.as_str()), (8, "1905-01"));
        for point in &sweep.points {
            let [months, haste] = ["a.months", "HASTE"].map(|name| point.values[name].number().unwrap());
            let (truth, it) = ((-60.0 / months).exp_m1() * (-24.0 * haste / 50.0).exp_m1(), point.goals[0].estimate);
            covered.push((it.low..=it.high).contains(&truth));
        }
    }
    let share = covered.iter().filter(|&&it| it).count() as f64 / covered.len() as f64;
    assert!((0.92..0.98).contains(&share), "{share}");
}

#[test]
fn each_point_is_what_the_same_setting_gives_in_a_whole_campaign() {
    let folder = Folder::of(RACE, &format!("{WORLD}{EARLY}"));
    for text in ["b.factor1=0.5,2", "law=mean,median", "a.years=1..9", "seed=1,2"] {
        for point in folder.load(&[]).unwrap().sweep(&axes(&[text]), 300).unwrap().points {
            let (name, value) = point.values.first().unwrap();
            let odds = folder.load(&[&format!("{name}={value}")]).unwrap().odds(300).unwrap();
            assert_eq!(point.goals[0].estimate, odds.goals[0].estimate, "{name}={value}");
        }
    }
}

#[test]
fn a_study_stops_early_only_when_nothing_later_can_matter() {
    for (question, end) in [
        (r#"chance = 'firstFired("a") < 1903.5'"#, "1903-07"),
        (r#"chance = 'not (1903 <= firstFired("a"))'"#, "1903-01"),
        (r#"chance = 'firstFired("a") <= 1903'"#, "1903-01-02"),
        (r#"chance = 'firstFired("a") < 1903 and side == "y"'"#, "1950-01"),
        (r#"chance = 'lastFired("a") < 1903'"#, "1950-01"),
        (r#"chance = 'firstFired("a") < firstFired("b")'"#, "1950-01"),
        (r#"always = 'firstFired("a") > 1903'"#, "1950-01"),
        ("chance = 'firstFired(\"a\") < 1903'\ngiven = 'hasFired(\"b\")'", "1950-01"),
    ] {
        let scenario = in_memory(RACE, &format!("{WORLD}[[goal]]\nnation = 'A'\n{question}"));
        let sweep = scenario.sweep(&axes(&["HASTE=1"]), 400).unwrap();
        assert_eq!(sweep.end, end, "{question}");
        assert_eq!(sweep.points[0].goals[0].estimate, scenario.odds(400).unwrap().goals[0].estimate, "{question}");
    }
}

#[test]
fn a_sweep_that_is_cancelled_keeps_its_whole_points() {
    let scenario = in_memory(RACE, WORLD);
    let study = |sample: &Sample| scenario.sweep_with(&axes(&["a.months=10..90"]), &sample.over(0..2000)).unwrap();
    let (sweep, _) = cancelled_after(4100, study);
    assert_eq!((sweep.partial, sweep.points.len(), sweep.campaigns), (true, 2, 2000));
    assert!(prose(&sweep).starts_with("Partial result"));
}

#[test]
fn a_mistake_in_what_varies_is_refused() {
    let folder = Folder::of(RACE, WORLD);
    for (flags, phrase) in [
        ("--vary a.months", "neither NAME=LOW..HIGH"),
        ("--vary HAST=1..2", "HASTE"),
        ("--vary a.months=5,-1", "0 or more"),
        ("--vary b.factor2=1,2", "has no `factor2`"),
        ("--vary HASTE=1 --vary HASTE=2", "varied twice"),
        ("--vary HASTE=1 --vary a.months=2 --vary b.months=2", "one thing or two"),
        ("--vary HASTE=1..999 --vary a.months=1..999 --steps 40", "at most 1,000 points"),
    ] {
        assert_says(&String::from_utf8(portent(&folder, &format!("sweep . {flags}")).stderr).unwrap(), &[phrase]);
    }
}

#[test]
fn shards_of_each_study_merge_into_the_bytes_of_one_run() {
    let folder = Folder::of(RACE, &format!("{WORLD}{EARLY}[[goal]]\nnation = 'A'\nshares = 'side'"));
    let studies =
        ["sweep . --vary a.years=9,90 --vary HASTE=1,2", "diff . --set a.1.weight=4", "odds . --every decade"];
    for (number, study) in studies.into_iter().enumerate() {
        for share in 1..=3 {
            said(&folder, &format!("{study} -n 200 --shard {share}/3 --out {number}-{share}.json"));
        }
        for format in ["text", "json", "csv"] {
            let merged =
                said(&folder, &format!("merge {number}-3.json {number}-1.json {number}-2.json --format {format}"));
            assert!(merged.contains("side"), "{study}");
            assert_eq!(merged, said(&folder, &format!("{study} -n 200 --format {format}")));
        }
    }
    let mixed = portent(&folder, "merge 0-1.json 1-2.json 0-3.json");
    assert_says(&String::from_utf8(mixed.stderr).unwrap(), &["not from the same run"]);
}

#[test]
fn a_trial_stops_at_its_budget_and_does_not_pass() {
    // The truth is 24.1%, which is too near the edge to tell soon.
    let scenario = in_memory(RACE, &format!("{WORLD}{EARLY}between = [0.24, 0.5]"));
    let trial = scenario.test_with(&Sample::of(0).within(&Budget::of_campaigns(700))).unwrap();
    assert_eq!((trial.campaigns, trial.partial, trial.passes(false)), (700, true, false));
    assert!(["0", "-1s", "soon", "1e99h"].iter().all(|text| text.parse::<Budget>().is_err()));
}
