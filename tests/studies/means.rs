//! A mean is not met while a rare value that no campaign has shown could make it false.

use portent::study::{GoalOdds, Odds, Sample, Trial, Verdict};
use portent::{Options, Scenario};

use crate::support::{Folder, scenario};
use crate::{assert_says, portent};

/// It comes about 3.4 times a campaign.
const STORM: &str = r#"{ id = "storm" mtth = { months = 3 } immediate = { cost += 1 } }"#;

fn world(mean: &str, between: &str) -> String {
    format!(
        "start = 1900\nend = 1901\n[variables]\ncost = 0\nrate = 0\n[nations.A]\n\
         [[goal]]\nname = 'g'\nnation = 'A'\nmean = '{mean}'\nbetween = {between}\n"
    )
}

fn with_storms(script: &str, mean: &str, between: &str) -> Scenario {
    scenario(&format!("{STORM}\n{script}"), &world(mean, between))
}

fn tested(scenario: &Scenario) -> GoalOdds {
    scenario.test().unwrap().goals.remove(0)
}

#[test]
fn a_rare_jump_is_allowed_for_wherever_it_is_written() {
    // Each comes in about one campaign in 500, and takes the mean past 6.
    let rare = |effect: &str| format!(r#"{{ id = "wreck" mtth = {{ years = 500 }} immediate = {{ {effect} }} }}"#);
    let option = r#"{ id = "toll" mtth = { months = 0 } options = [{ text = "a" weight = 6000 } { text = "b" effect = { cost += 3000 } }] }"#;
    let cases = [
        (rare("cost += 3000"), "cost"),
        (rare("cost = 3000"), "cost"),
        (rare("cost *= 2000"), "cost"),
        (rare("cost += 3 / (random() / 500 + rate)"), "cost"),
        (rare("rate = 600") + "monthly { cost += rate }", "cost"),
        (rare("fireEvent(\"bill\")") + r#"{ id = "bill" immediate = { cost += 3000 } }"#, "cost"),
        (
            rare("fireEvent(\"leak\")") + r#"{ id = "leak" immediate = { cost += 15  fireEvent("leak", days = 1) } }"#,
            "cost",
        ),
        (rare("rate = 1"), "cost + 3000 * rate"),
        (rare("rate = 1"), "cost + 3000 * timesFired(\"wreck\")"),
        (option.into(), "cost"),
        ("monthly { if (random() < 1 / 6000) { cost += 3000 } }".into(), "cost"),
    ];
    for (script, mean) in cases {
        let scenario = with_storms(&script, mean, "[2, 6]");
        for run in 0..6 {
            let sample = Sample::of(0).over(run * 64_000..run * 64_000 + 250);
            let odds = Odds::measure(scenario.simulator(), &sample).unwrap();
            assert_ne!(odds.goals[0].verdict, Some(Verdict::Met), "{script}");
            assert!(run > 1 || !Trial::measure(scenario.simulator(), &sample).unwrap().passes(true), "{script}");
        }
    }
}

#[test]
fn tune_does_not_call_it_met_either() {
    let script = format!(r#"{STORM} {{ id = "wreck" mtth = {{ years = 5000 }} immediate = {{ cost += 1e5 }} }}"#);
    assert!(!scenario(&script, &(world("cost", "[2, 6]") + "tune = ['storm']")).tune().unwrap().met);
}

#[test]
fn a_true_mean_is_met_soon_and_guaranteed_only_within_bounds() {
    let dead = r#"{ id = "unsent" immediate = { cost += 1e9 } } monthly { if (rate > 0) { cost += 1e9 } }"#;
    let cases = [
        ("", "cost", "[2, 6]", true),
        (dead, "cost", "[2, 6]", true),
        ("", "1e9 + cost", "[1000000002, 1000000006]", true),
        ("monthly { rate += normal(1, 1) }", "rate", "[10, 14]", false),
        ("monthly { rate += normal(1, 1) }", "min(max(rate, 0), 30)", "[10, 14]", true),
        ("monthly { rate += (50 - rate) / 2 + random() }", "rate", "[45, 55]", false),
        (r#"{ id = "loan" mtth = { years = 1 } immediate = { cost *= 1.1 } }"#, "cost", "[2, 6]", false),
    ];
    for (script, mean, between, guaranteed) in cases {
        let goal = tested(&with_storms(script, mean, between));
        assert_eq!((goal.verdict, goal.guaranteed), (Some(Verdict::Met), Some(guaranteed)), "{script} {mean}");
        assert!(goal.campaigns <= 1000, "{script} {mean}: {}", goal.campaigns);
    }
}

#[test]
fn the_promise_is_made_only_for_what_it_covers() {
    let said = |script: &str, goals: &str| {
        let folder = Folder::of(&format!("{STORM}\n{script}"), goals);
        String::from_utf8(portent(&folder, "test scenario.toml").stdout).unwrap()
    };
    assert_says(&said("", &world("cost", "[2, 6]")), &["Passed: 1 met. The chance of a wrong verdict"]);
    let unbounded = said("monthly { cost += normal(0, 1) }", &world("cost", "[2, 6]"));
    assert!(unbounded.contains("No guarantee covers \"g\"") && !unbounded.contains("1%"), "{unbounded}");
    let held = said(r#"{ id = "doom" mtth = { years = 1e9 } immediate = { cost += 1e12 } }"#, &world("cost", "[2, 6]"));
    assert_says(&held, &["1 unsure", "a rare campaign might give a value anywhere from 0 to 1000000000"]);
}

#[test]
fn an_offset_leaves_a_range_as_wide_as_it_was() {
    let goals = "[[goal]]\nname = 'far'\nnation = 'A'\nmean = '1e12 + cost'\n\
                 [[goal]]\nname = 'near given'\nnation = 'A'\nmean = 'cost'\ngiven = 'cost > 1'\n\
                 [[goal]]\nname = 'far given'\nnation = 'A'\nmean = '1e9 + cost'\ngiven = 'cost > 1'\n";
    let folder = Folder::of(STORM, &(world("cost", "[2, 6]") + goals));
    let load = |setting: &str| {
        Scenario::load_with(folder.path(""), &Options { settings: vec![setting.into()], ..Options::default() }).unwrap()
    };
    let assert_alike = |widths: Vec<f64>| {
        assert!(widths.chunks(2).all(|pair| pair[0] > 0.01 && (pair[1] / pair[0] - 1.0).abs() < 0.02), "{widths:?}");
    };
    let (before, after) = (load("storm.months=3"), load("storm.months=4"));
    assert_alike(before.odds(500).unwrap().goals.iter().map(|it| it.estimate.high - it.estimate.low).collect());
    let changes = |after: &Scenario| -> Vec<f64> {
        before.diff(after, 500).unwrap().goals.iter().map(|it| it.change.high - it.change.low).collect()
    };
    assert_alike(changes(&after));
    let moved = Folder::of(STORM, &(world("1e10 + cost", "[2, 6]") + goals));
    assert_alike(vec![changes(&after)[0], changes(&moved.load(&["storm.months=4"]).unwrap())[0]]);
    assert_says(&crate::prose(&before.odds(500).unwrap()), &["1000000000003.", " to 1000000000003."]);
}
