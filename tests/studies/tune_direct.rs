//! Tuning one mean time or one choice from few campaigns; and tuning constants and factors.

use portent::Scenario;
use portent::model::{Date, Month};
use portent::study::tune::{Technique, Wish};
use portent::study::{Budget, Sample, Tuning};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::support::{Folder, scenario, seeded};
use crate::{assert_says, in_memory, portent, prose, said};

const WORLD: &str = "start = 1900\nend = 1920\n[variables]\nopen = true\nside = ''\n[nations.A]\n[nations.B]\n";

fn wished(scenario: &Scenario, id: &str, nation: Option<&str>, chance: f64, year: i32) -> Tuning {
    let (model, before) = (scenario.model(), Some(Date { month: Month::containing(year.into()), tick: 0 }));
    let (event, nation) = (model.event_named(id).unwrap(), nation.map(|id| model.nation_named(id).unwrap()));
    scenario.wishing(&[Wish { event, nation, chance, before }]).tune().unwrap()
}

fn tuned(folder: &Folder, flags: &str) -> Value {
    let output = portent(folder, &format!("tune . {flags} --format json"));
    assert!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stderr),
        said(folder, &format!("tune . {flags}"))
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

#[track_caller]
fn assert_near(value: f64, wanted: f64) {
    assert!((value - wanted).abs() <= 0.02, "{value} is not near {wanted}");
}

#[test]
fn one_mean_time_takes_at_most_five_hundred_campaigns() {
    let first = Scenario::load("mods/first").unwrap();
    for (chance, year) in [(0.8, 1860), (0.5, 1840), (0.1, 1900), (0.95, 1850)] {
        let tuning = wished(&first, "comet", None, chance, year);
        assert!(tuning.met && tuning.technique == Technique::Exposure && tuning.campaigns <= 500, "{}", prose(&tuning));
        assert_near(-(f64::from(1836 - year) / tuning.changes[0].to).exp_m1(), chance);
    }
}

/// An event with some of: a gate to wait for, a factor, a rival that makes it lapse, another sender, and a daily clock.
fn generated(dice: &mut impl Rng) -> (String, &'static str) {
    let mut either = |yes: &'static str, no: &'static str| if dice.random() { yes } else { no };
    let (unit, factor) = (either("days", "months"), either("{ factor = 0.2 when = { year >= 1901 } }", ""));
    let (limit, gate) =
        (either("globalRepetitionLimit = 1", "eventRepetitionLimit = 2"), either("hasFired(\"gate\")", "true"));
    let rival = either("{ id = \"flip\" mtth = { months = 1 } immediate = { open = not open } }", "");
    let sender = either("{ id = \"sender\" mtth = { years = 30 } immediate = { fireEvent(\"e\", months = 2) } }", "");
    let start = dice.random_range(2..200) * if unit == "days" { 30 } else { 1 };
    let script = format!(
        "{{ id = \"gate\" mtth = {{ months = 5 }} eventRepetitionLimit = 1 }} {rival} {sender}
         {{ id = \"e\" {limit} eligibility = {{ open and {gate} }} mtth = {{ {unit} = {start} modifiers = [{factor}] }} }}"
    );
    (script, unit)
}

#[test]
fn answers_are_truly_in_range_with_lapses_and_other_senders() {
    let (cases, mut right, mut covered, mut costs) = (seeded(24).cases, 0, 0, Vec::new());
    for seed in 0..cases {
        let mut dice = ChaCha8Rng::seed_from_u64(seed.into());
        let ((script, unit), nation) = (generated(&mut dice), dice.random::<bool>().then_some("A"));
        // Where B can use up a global limit, A has an even chance at best.
        let chance =
            if nation.is_some() && script.contains("global") { 0.3 } else { f64::from(dice.random_range(3..9)) / 10.0 };
        let asked = nation.map_or(
            "chance = 'any(firstFired(\"e\") < 1903)'",
            |_| "nation = 'A'\nchance = 'firstFired(\"e\") < 1903'",
        );
        let folder = Folder::of(&script, &format!("seed = {seed}\n{WORLD}[[goal]]\n{asked}"));
        let tuning = wished(&folder.load(&[]).unwrap(), "e", nation, chance, 1903);
        assert!(tuning.met && tuning.technique == Technique::Exposure, "{script}\n{}", prose(&tuning));
        let setting = tuning.changes.first().map_or("open=true".into(), |change| format!("e.{unit}={}", change.to));
        let truth = folder.load(&[&setting, "end=1903"]).unwrap().odds(40_000).unwrap().goals[0].estimate;
        let own = tuning.goals[0].estimate;
        right += u32::from((truth.value - chance).abs() <= 0.02);
        covered += u32::from((own.low..=own.high).contains(&truth.value));
        costs.push(tuning.campaigns);
    }
    costs.sort_unstable();
    println!("of {cases}: {right} in range, {covered} covered; median cost {}", costs[costs.len() / 2]);
    assert!(f64::from(right) >= 0.95 * f64::from(cases) && f64::from(covered) >= 0.85 * f64::from(cases));
}

#[test]
fn an_event_that_cannot_come_in_time_is_explained_at_once() {
    let script =
        r#"{ id = "e" eligibility = { year >= 1910 } mtth = { months = 9 } } { id = "f" mtth = { months = 9 } }"#;
    let tuning = wished(&in_memory(script, WORLD), "e", None, 0.8, 1905);
    assert!(!tuning.met && tuning.changes.is_empty() && tuning.campaigns <= 100);
    assert_says(&prose(&tuning), &["`e` never happens before 1905-01", "year >= 1910"]);
    let text = said(&Folder::of(script, WORLD), "tune . --event e --event f --chance 0.8 --by 1905");
    assert_says(&text, &["`e` never happens before 1905-01", "year >= 1910"]);
}

const VOTE: &str = r#"{ id = "vote" eventRepetitionLimit = 1 eligibility = { nationId == "A" } mtth = { years = 5 } options = [
    { id = "left" text = "" weight = 1 effect = { side = "left" } }
    { id = "right" text = "" weight = 2 modifiers = [{ factor = 3 when = { year >= 1905 } }] effect = { side = "right" } }
    { id = "neither" text = "" weight = 1 } ] }"#;

/// The chances of the first two options, over twenty years.
fn sides([left, right, neither]: [f64; 3], factor: f64) -> [f64; 2] {
    let (early, late) = (1.0 - (-1f64).exp(), (-1f64).exp() - (-4f64).exp());
    let [early, late] = [early / (left + right + neither), late / (left + right * factor + neither)];
    [left * (early + late), right * (early + factor * late)]
}

#[test]
fn shares_are_met_by_weights() {
    let goal = "[[goal]]\nnation = 'A'\nshares = 'side'\nbetween = { left = [0.48, 0.52], right = [0.08, 0.12] }\n\
                tune = ['vote.left', 'vote.right']";
    let tuning = scenario(VOTE, &format!("{WORLD}{goal}")).tune().unwrap();
    assert!(tuning.met && tuning.technique == Technique::Linear && tuning.campaigns < 5000, "{}", prose(&tuning));
    let [left, right] = sides([tuning.changes[0].to, tuning.changes[1].to, 1.0], 3.0);
    assert_near(left, 0.5);
    assert_near(right, 0.1);
}

#[test]
fn an_options_share_is_met_by_its_weight_or_its_factor() {
    let (folder, fires) = (Folder::of(VOTE, WORLD), 1.0 - (-4f64).exp());
    let to = |flags: &str| tuned(&folder, flags)["changes"][0]["to"].as_f64().unwrap();
    assert_near(sides([to("--event vote --option left --chance 60%"), 2.0, 1.0], 3.0)[0] / fires, 0.6);
    assert_near(
        sides([1.0, 2.0, 1.0], to("--event vote --option 2 --chance 0.45 --vary vote.2.factor1"))[1] / fires,
        0.45,
    );
    let early = to("--event vote --option 1 --chance 0.5 --by 1905");
    assert_near(early / (early + 3.0), 0.5);
}

#[test]
fn a_weight_that_is_zero_or_left_out_is_tuned_and_written() {
    let event = |options: &str| format!("{{ id = \"e\" mtth = {{ years = 5 }} options = [{options}] }}");
    for (before, after) in [
        ("{ text = '' weight = 0 } { text = '' weight = 90 }", "{ text = '' weight = 30 } { text = '' weight = 90 }"),
        ("{ text = '' weight = 10 } { text = '' weight = 0 }", "{ text = '' weight = 10 } { text = '' weight = 30 }"),
        (
            "{ text = '' weight = 2 + 0 * year } { text = '' }",
            "{ text = '' weight = 2 + 0 * year } { weight = 6 text = '' }",
        ),
        ("{\r\n\ttext = '' } { text = '' weight = 6 }", "{\r\n\tweight = 2\r\n\ttext = '' } { text = '' weight = 6 }"),
    ] {
        let [before, after] = [before, after].map(|it| event(&it.replace('\'', "\"")));
        let folder = Folder::of(&before, WORLD);
        tuned(&folder, "--event e --option 1 --chance 0.25 --write");
        assert_eq!(folder.read("main.events"), after);
    }
}

#[test]
fn the_search_moves_a_weight_from_zero_and_leaves_one_that_does_not_matter() {
    let script = r#"{ id = "e" mtth = { years = 5 } options = [{ text = "" weight = 0 effect = { open = false } } { text = "" weight = 9 }] }
        { id = "idle" mtth = { years = 5 } options = [{ text = "" weight = 0 } { text = "" }] }"#;
    let tuning = tuned(&Folder::of(script, WORLD), "--ask open --nation A --chance 0.5 --vary e.1 --vary idle.1");
    let [change] = &tuning["changes"].as_array().unwrap()[..] else { panic!("{tuning}") };
    let weight = change["to"].as_f64().unwrap();
    assert_near((1.0 + (-1f64 / 60.0).exp_m1() * weight / (weight + 9.0)).powi(240), 0.5);
}

#[test]
fn constants_and_factors_are_tuned_and_written() {
    let script = r#"const HASTE = 2 const FROM = 1903
        { id = "a" eligibility = { year >= FROM } mtth = { months = 400 modifiers = [{ factor = 1 / HASTE } { factor = 1.5 }] } }
        { id = "b" mtth = { months = 9 modifiers = [{ factor = HASTE }] } }"#;
    for (name, place) in [("HASTE", "HASTE = 2"), ("a.factor2", "factor = 1.5"), ("FROM", "FROM = 1903")] {
        let (folder, chance) = (Folder::of(script, WORLD), 0.3);
        let tuning = tuned(&folder, &format!("--ask hasFired('a') --nation A --chance {chance} --vary {name} --write"));
        let to = tuning["changes"][0]["to"].as_f64().unwrap();
        let [haste, factor, from] =
            [("HASTE", 2.0), ("a.factor2", 1.5), ("FROM", 1903.0)].map(|it| if it.0 == name { to } else { it.1 });
        assert_near(-((from.ceil() - 1920.0) * 12.0 * haste / factor / 400.0).exp_m1(), chance);
        let key = place.split(" = ").next().unwrap();
        assert_eq!(folder.read("main.events"), script.replace(place, &format!("{key} = {to}")));
    }
}

#[test]
fn a_budget_gives_the_best_so_far() {
    let goal = "[[goal]]\nnation = 'A'\nchance = 'timesFired(\"e\") == 0'\nbetween = [0.49, 0.51]\ntune = ['e']";
    let scenario = scenario(r#"{ id = "e" mtth = { months = 100 } }"#, &format!("{WORLD}{goal}"));
    let tuning = scenario.tune_with(&Sample::of(0).within(&Budget::of_campaigns(9000))).unwrap();
    assert!(tuning.partial && !tuning.met && tuning.campaigns < 9010, "{}", prose(&tuning));
    assert!(((-240.0 / tuning.changes[0].to).exp() - 0.5).abs() < 0.05, "{}", prose(&tuning));
}
