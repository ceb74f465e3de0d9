//! What decides an outcome.

use std::fmt::Write;

use portent::study::{DriverKind, Drivers};
use portent::{Options, Scenario};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::support::{Folder, seeded};
use crate::{assert_says, cancelled_after, portent, prose};

const WORLD: &str = "start = 1900\nend = 1910\n[variables]\nwon = false\nmood = 0\nnoise = 0\n[nations.A]\n[nations.B]";

fn asking(script: &str, question: &str) -> Scenario {
    let options = Options { questions: vec![question.into()], nation: Some("A".into()), ..Options::default() };
    let scenario = format!("mods = ['main.events']\n{WORLD}");
    Scenario::from_files([("main.events", script), ("scenario.toml", &scenario)], &options).unwrap()
}

fn names(drivers: &Drivers) -> Vec<&str> {
    drivers.drivers.iter().map(|driver| driver.name.as_str()).collect()
}

/// Two hundred events, of which one decides `won` by its wait or its choice, some steps back. Many others seem to: they
/// follow from the cause, write what the last step reads to no effect, or move the answer slightly.
fn planted(seed: u64) -> (String, String) {
    let mut dice = ChaCha8Rng::seed_from_u64(seed);
    let mut ids: Vec<String> = (0..200).map(|number| format!("e{number}")).collect();
    ids.shuffle(&mut dice);
    let (mut script, steps, is_a_choice) = (String::new(), dice.random_range(1..5), dice.random());
    let mut add = |id: &str, when: &str, months: u32, rest: &str| {
        let fields = format!("eventRepetitionLimit = 1 eligibility = {{ {when} }} mtth = {{ months = {months} }}");
        writeln!(script, "{{ id = \"{id}\" {fields} {rest} }}").unwrap();
    };
    let either =
        |effect: &str| format!("options = [{{ text = \"a\" effect = {{ {effect} }} }} {{ text = \"b\" weight = 2 }}]");
    match is_a_choice {
        true => add(&ids[0], "true", 6, &either("mood += 100")),
        false => add(&ids[0], "true", dice.random_range(60..400), "immediate = { mood += 100 }"),
    }
    for step in 1..=steps {
        let when = if step == 1 { "mood >= 100".into() } else { format!("hasFired(\"{}\")", ids[step - 1]) };
        add(&ids[step], &when, 3, if step == steps { "immediate = { won = chance(0.5) }" } else { "" });
    }
    for id in &ids[steps + 1..] {
        let (when, effect) = match dice.random_range(0..4) {
            0 => (format!("hasFired(\"{}\")", ids[dice.random_range(0..=steps)]), "noise += 1"),
            1 => ("true".into(), "mood += 0.1"),
            2 => ("true".into(), "if chance(0.01) { won = true }"),
            _ => (format!("noise >= {}", dice.random_range(0..20)), "noise += 1"),
        };
        add(id, &when, dice.random_range(6..300), &either(effect));
    }
    (script, ids.swap_remove(0))
}

#[test]
fn a_cause_planted_among_two_hundred_events_comes_first() {
    let cases = u64::from(seeded(12).cases);
    let is_found = |&seed: &u64| {
        let (script, cause) = planted(seed);
        asking(&script, "won").drivers(0, 1000).unwrap().drivers.first().is_some_and(|it| it.event == Some(cause))
    };
    let found = (0..cases).filter(is_found).count() as f64;
    println!("{found} of {cases}");
    assert!(found >= 0.95 * cases as f64);
}

const STORY: &str = r#"const LUCK = 0.4 const IDLE = 3
    { id = "spark" eventRepetitionLimit = 1 mtth = { months = 120 } immediate = { won = chance(LUCK) } }
    { id = "rumour" eligibility = { won } mtth = { months = 2 } options = [{ text = "a" effect = { noise += IDLE } } { text = "b" }] }"#;

#[test]
fn causes_match_the_closed_form_and_what_only_goes_with_them_is_left_out() {
    let drivers = asking(STORY, "won").drivers(0, 8000).unwrap();
    assert_eq!(names(&drivers), ["LUCK", "spark.months"]);
    let chance = |months: f64, luck: f64| -luck * (-120.0 / months).exp_m1();
    let truths = [[chance(120.0, 0.2), chance(120.0, 0.8)], [chance(60.0, 0.4), chance(240.0, 0.4)]];
    for (driver, [low, high]) in drivers.drivers.iter().zip(truths) {
        for (estimate, truth) in [(driver.low.estimate, low), (driver.high.estimate, high), (driver.change, high - low)]
        {
            assert!((estimate.value - truth).abs() < estimate.high - estimate.low, "{}: {estimate:?}", driver.name);
        }
    }
    assert_eq!(drivers.drivers[0].kind, DriverKind::Constant);
    assert_says(&prose(&drivers), &["The wait for spark", "240 months"]);
}

#[test]
fn the_cause_of_what_never_happens_is_found_from_the_scripts() {
    let script = r#"{ id = "vote" eventRepetitionLimit = 1 mtth = { months = 9 }
        options = [{ text = "no" } { text = "yes" weight = 0 effect = { won = true } }] }"#;
    let drivers = asking(script, "won").drivers(0, 200).unwrap();
    assert!(drivers.question.estimate.value == 0.0 && drivers.drivers[0].change.value.abs() > 0.9);
    assert_eq!(names(&drivers), ["vote.2.weight"]);
}

#[test]
fn an_answer_is_the_same_on_any_threads_and_claims_nothing_if_cancelled() {
    let folder = Folder::of(STORY, WORLD);
    let [one, many] =
        [1, 3].map(|it| portent(&folder, &format!("why . --ask sum(noise) -n 300 --format json --threads {it}")));
    assert_eq!(one.stdout, many.stdout);
    assert_says(&String::from_utf8(one.stdout).unwrap(), &["\"name\": \"IDLE\""]);
    let scenario = asking(STORY, "won");
    let (drivers, _) = cancelled_after(50, |sample| Drivers::measure(scenario.simulator(), 0, sample).unwrap());
    assert!(drivers.partial && drivers.drivers.is_empty() && drivers.unconfirmed.is_empty());
    assert_says(&asking(STORY, "nationId").drivers(0, 10).unwrap_err().to_string(), &["needs a condition or a number"]);
}
