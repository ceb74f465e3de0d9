//! The shares of a text, series over time, and a row for each campaign.

use portent::study::{Estimate, Outcome, Sample, Verdict};
use portent::{Options, Scenario};
use serde_json::Value;

use crate::support::{Folder, scenario};
use crate::{assert_says, portent, prose, said};

const VOTE: &str = r#"{ id = "vote" eventRepetitionLimit = 1 mtth = { years = 5 } options = [
    { id = "left" text = "l" weight = 1 effect = { regime = "commune" } }
    { id = "right" text = "r" weight = 3 effect = { regime = "=junta" } } ] }"#;
const WORLD: &str = "start = 1900\nend = 1910\nvariables.regime = 'crown'\n[nations.A]\n";
const REGIME: &str = "[[goal]]\nname = 'regime'\nnation = 'A'\nshares = 'regime'\n";

/// After so many years.
fn truths(years: f64) -> [(&'static str, f64); 3] {
    let undecided = (-years / 5.0).exp();
    [("=junta", 0.75 * (1.0 - undecided)), ("commune", 0.25 * (1.0 - undecided)), ("crown", undecided)]
}

fn covers(estimate: Estimate, truth: f64) -> bool {
    (estimate.low..=estimate.high).contains(&truth)
}

#[test]
fn the_ranges_of_shares_and_of_their_series_cover_the_truth() {
    let (scenario, mut covered) = (scenario(VOTE, &format!("{WORLD}{REGIME}")), Vec::new());
    for run in 0..300 {
        let odds = scenario.odds_with(&Sample::of(0).over(run * 200..(run + 1) * 200).every(36)).unwrap();
        let goal = &odds.goals[0];
        assert_eq!(goal.shares, goal.series.last().unwrap().shares);
        for point in &goal.series {
            let truths = truths(point.date.years() - 1900.0);
            covered.extend(truths.map(|(text, truth)| covers(point.shares[text], truth)));
        }
    }
    let share = covered.iter().filter(|&&it| it).count() as f64 / covered.len() as f64;
    assert!((0.935..0.965).contains(&share), "{share}");
}

#[test]
fn a_point_of_a_series_is_what_an_earlier_end_gives() {
    let goals =
        "[[goal]]\nnation = 'A'\nmean = 'timesFired(\"vote\")'\n[[goal]]\nalways = 'all(regime != \"commune\")'";
    let folder = Folder::of(VOTE, &format!("{WORLD}{REGIME}{goals}"));
    let odds = folder.load(&[]).unwrap().odds_with(&Sample::of(300).every(12)).unwrap();
    for year in [1901, 1904, 1910] {
        let earlier = folder.load(&[&format!("end={year}")]).unwrap().odds(300).unwrap();
        let points = odds.goals.iter().map(|goal| &goal.series[year - 1901]);
        for (point, goal) in points.zip(&earlier.goals) {
            assert_eq!(
                format!("{:?}", (point.estimate, &point.shares)),
                format!("{:?}", (goal.estimate, &goal.shares))
            );
        }
    }
}

#[test]
fn each_wanted_share_gets_a_verdict() {
    let wanted = "between = { commune = [0.15, 0.3], crown = [0.5, 1], unheard = [0, 0.1] }";
    let trial = scenario(VOTE, &format!("{WORLD}{REGIME}{wanted}")).test().unwrap();
    let verdicts: Vec<_> = trial.goals.iter().map(|goal| (goal.name.as_str(), goal.verdict)).collect();
    let [met, missed] = [Verdict::Met, Verdict::Missed].map(Some);
    assert_eq!(
        verdicts,
        [("regime", None), ("regime: commune", met), ("regime: crown", missed), ("regime: unheard", met)]
    );
    let error = Folder::of(VOTE, &format!("{WORLD}{REGIME}between = [0, 1]")).load(&[]).unwrap_err();
    assert_says(&error.to_string(), &["a range for each value"]);
}

#[test]
fn rows_add_up_to_the_odds_on_any_threads_and_stay_text() {
    let folder = Folder::of(VOTE, &format!("{WORLD}{REGIME}"));
    let asked = "odds . -n 200 --nation A --ask hasFired('vote') --format json";
    let odds: Value = serde_json::from_str(&said(&folder, &format!("{asked} --each one.csv --threads 1"))).unwrap();
    said(&folder, &format!("{asked} --each many.csv --threads 3"));
    let rows = folder.read("one.csv");
    assert_eq!(rows, folder.read("many.csv"));
    assert!(rows.starts_with("campaign,regime,") && rows.lines().nth(200).unwrap().starts_with("199,"));
    assert_eq!(odds["goals"][0]["shares"]["=junta"]["value"], rows.matches(",'=junta,1\n").count() as f64 / 200.0);
    assert_eq!(odds["goals"][0]["shares"]["crown"]["value"], rows.matches(",crown,0\n").count() as f64 / 200.0);
}

#[test]
fn a_series_or_rows_need_a_question_and_a_file_of_their_own() {
    let folder = Folder::of(VOTE, WORLD);
    for (flags, phrase) in [
        ("--every year", "no question to follow over time"),
        ("--every fortnight", "month, year or decade"),
        ("--each rows.csv", "no question to put in a row"),
        ("--ask true --each rows.csv --out rows.csv", "cannot both be written"),
        ("--ask true --each main.events", "is not written over"),
    ] {
        assert_says(&String::from_utf8(portent(&folder, &format!("odds . {flags}")).stderr).unwrap(), &[phrase]);
    }
}

#[test]
fn two_versions_are_compared_value_by_value_whatever_order_their_texts_come_in() {
    let ask = |script: &str| {
        let questions = ["regime", "regime == \"commune\""].map(String::from).into();
        let options = Options { questions, nation: Some("A".into()), ..Options::default() };
        Scenario::load_with(Folder::of(script, WORLD).path(""), &options).unwrap()
    };
    let after = format!("const FIRST = \"=junta\" {}", VOTE.replace("weight = 1", "weight = 3"));
    let diff = ask(VOTE).diff(&ask(&after), 700).unwrap();
    let goal = |name: &str| diff.goals.iter().find(|goal| goal.name == name).unwrap();
    assert_eq!(goal("regime: crown").verdict, Outcome::Identical);
    assert_eq!(goal("regime: commune").verdict, Outcome::Changed);
    assert_eq!(goal("regime: commune").change, goal("regime == \"commune\"").change);
    assert_says(&prose(&diff), &["regime: =junta changed"]);
}
