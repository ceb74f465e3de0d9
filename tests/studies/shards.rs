use portent::Scenario;
use portent::report::{Format, Page};
use portent::study::{GoalOdds, Odds, Sample, Shard, Verdict};
use proptest::prelude::{Just, Strategy, prop, prop_assert_eq, prop_oneof, proptest};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::support::{Folder, seeded};
use crate::{assert_says, portent, written};

fn folder() -> Folder {
    Folder::of(
        r#"monthly { gold += normal(0, 1) * 1e9 }
           { id = "often" mtth = { months = 2 } options = [{ text = "a" effect = { fireEvent("echo", months = 1) } } { text = "b" }] }
           { id = "echo" eligibility = { gold > 0 } } { id = "rare" mtth = { years = 200 } } { id = "never" mtth = { years = 1e7 } }"#,
        "start = 1900\nend = 1903\nvariables.gold = 0\n[nations.A]\n[nations.B]\n\
         [[goal]]\nmean = 'sum(gold)'\nbetween = [-inf, 5]\n[[goal]]\nnation = 'A'\nmedian = 'gold'\ngiven = 'hasFired(\"echo\")'\n\
         [[goal]]\nalways = 'all(gold < 9e9)'",
    )
}

fn every_output(odds: &Odds) -> Vec<String> {
    let mut page = Vec::new();
    odds.write_html(&mut page).unwrap();
    [Format::VerboseText, Format::Json, Format::Csv]
        .map(|format| written(odds, format))
        .into_iter()
        .chain(String::from_utf8(page))
        .collect()
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn shards_merged_in_any_order_give_the_unsharded_bytes(
        campaigns in prop_oneof![1..12u64, 12..2500u64],
        order in (1..9u32).prop_flat_map(|count| Just((1..=count).collect::<Vec<_>>()).prop_shuffle()),
        nation in prop::option::of(Just("B")),
    ) {
        let (folder, scenario) = (folder(), folder().load(&[]).unwrap());
        let sample = Sample { nation: nation.map(|id| scenario.model().nation_named(id).unwrap()), ..Sample::of(campaigns) };
        let paths: Vec<_> = order.iter().map(|index| folder.path(&format!("{index}.json"))).collect();
        for (index, path) in order.iter().zip(&paths) {
            let shard = Shard::play(scenario.simulator(), &sample, format!("{index}/{}", order.len()).parse().unwrap()).unwrap();
            shard.write(&mut std::fs::File::create(path).unwrap()).unwrap();
        }
        let whole = Odds::measure(scenario.simulator(), &sample).unwrap();
        prop_assert_eq!(every_output(&Shard::merge(&paths).unwrap()), every_output(&whole));
    }
}

#[test]
fn a_shard_that_does_not_belong_is_refused_by_name() {
    let folder = folder();
    let shards = [
        ("1", "1/3"),
        ("2", "2/3"),
        ("3", "3/3"),
        ("seed", "3/3 --seed 2"),
        ("set", "3/3 --set gold=1"),
        ("fourth", "3/4"),
    ];
    for (name, share) in shards {
        assert!(portent(&folder, &format!("odds . -n 30 --shard {share} --out {name}.json")).status.success());
    }
    let whole = folder.read("3.json");
    folder.write("cut.json", &whole[..whole.len() / 2]);
    folder.write("edited.json", whole.replace("\"campaigns\":10", "\"campaigns\":11"));
    folder.write("later.json", whole.replace("\"portent_shard\":2", "\"portent_shard\":3"));
    folder.write("other.json", portent(&folder, "odds . -n 30 --format json").stdout);
    assert_eq!(
        portent(&folder, "merge 3.json 1.json 2.json --format json").stdout,
        folder.read("other.json").as_bytes()
    );

    let cases = [
        ("", "missing from the run: shard 3/3"),
        ("3.json 2.json", "2.json and 2.json are both shard 2"),
        ("cut.json", "cut.json is cut short"),
        ("edited.json", "edited.json has been changed"),
        ("later.json", "later.json is in format 3"),
        ("other.json", "other.json is not a shard"),
        ("seed.json", "seed.json is not from the same run"),
        ("set.json", "its files or flags were different"),
        ("fourth.json", "another number of shards"),
    ];
    for (last, message) in cases {
        let output = portent(&folder, &format!("merge 1.json 2.json {last}"));
        assert_eq!(output.status.code(), Some(1));
        assert_says(&String::from_utf8(output.stderr).unwrap(), &[message]);
    }
}

const FORMAT_1: &str = "tests/studies/format-1";

#[test]
fn shards_of_format_1_still_merge_and_say_what_they_lack() {
    let paths = [1, 2].map(|index| format!("{FORMAT_1}/{index}.json"));
    let (old, new) = (Shard::merge(&paths).unwrap(), Scenario::load(FORMAT_1).unwrap().odds(200).unwrap());
    for (old, new) in old.events.iter().zip(&new.events) {
        assert_eq!((old.chance, old.firings), (new.chance, new.firings));
        assert!(old.first.zip(new.first).is_none_or(|(old, new)| old.low <= new.low && new.high <= old.high));
    }
    for (old, new) in old.goals.iter().zip(&new.goals) {
        assert_eq!((old.estimate.value, old.broken_in), (new.estimate.value, new.broken_in));
        assert!((old.estimate.high - new.estimate.high).abs() < 1e-9);
    }
    assert_eq!([&old, &new].map(|odds| odds.goals[0].verdict.unwrap()), [Verdict::Unsure, Verdict::Met]);
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_portent")).arg("merge").args(&paths).output().unwrap();
    assert!(output.status.success());
    assert_says(&String::from_utf8(output.stderr).unwrap(), &["format 1", "lack first dates finer than a month"]);
}

/// The JSON pointer of everything within a value, but for most of the words of a long sum.
fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    let parts: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(name, part)| (name.clone(), part)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, part)| (index.to_string(), part)).collect(),
        _ => Vec::new(),
    };
    let kept = parts.iter().step_by(if parts.len() > 30 { 17 } else { 1 });
    kept.for_each(|(name, part)| pointers(part, format!("{at}/{name}"), found));
    found.push(at);
}

fn edited(value: &Value, dice: &mut impl Rng) -> Value {
    let numbers =
        [json!(0), json!(1), json!(-1), json!(99), json!(i32::MAX), json!(i32::MIN), json!(u32::MAX), json!(u64::MAX)];
    let near = |number: u64| json!([number.wrapping_add(1), number.wrapping_sub(1), number.wrapping_mul(2)]);
    match value {
        Value::Array(items) if !items.is_empty() => match dice.random_range(0..3) {
            0 => items[1..].into(),
            1 => items.iter().chain(items.last()).cloned().collect(),
            _ => items.iter().rev().cloned().collect(),
        },
        Value::Array(_) => json!([numbers.choose(dice)]),
        Value::Bool(truth) => json!(!truth),
        Value::String(_) => json!(["", "mean", "always", "median", "\u{1b}[2J"].choose(dice)),
        Value::Number(number) if dice.random() => near(number.as_u64().unwrap_or(7))[dice.random_range(0..3)].clone(),
        Value::Object(_) => Value::Null,
        _ => json!(numbers.choose(dice)),
    }
}

#[test]
fn an_edited_shard_with_a_new_checksum_is_refused_or_still_makes_sense() {
    let (folder, scenario) = (Folder::with(&[]), Scenario::load(FORMAT_1).unwrap());
    let shards = ["1/2", "2/2"].map(|share| {
        serde_json::to_value(Shard::play(scenario.simulator(), &Sample::of(12), share.parse().unwrap()).unwrap())
            .unwrap()
    });
    let (paths, mut places) = (["1.json", "2.json"].map(|name| folder.path(name)), Vec::new());
    pointers(&shards[0], String::new(), &mut places);
    let (mut dice, mut merged) = (ChaCha8Rng::seed_from_u64(1848), 0);
    for place in places.iter().cycle().take(4 * places.len()) {
        let (value, in_both) = (edited(shards[0].pointer(place).unwrap(), &mut dice), dice.random());
        for (index, mut shard) in shards.clone().into_iter().enumerate() {
            shard.pointer_mut(place).filter(|_| index == 0 || in_both).into_iter().for_each(|it| *it = value.clone());
            let checksum = blake3::hash(shard.to_string().as_bytes()).to_string();
            std::fs::write(
                &paths[index],
                json!({ "portent_shard": 2, "checksum": checksum, "content": shard }).to_string(),
            )
            .unwrap();
        }
        let Ok(odds) = Shard::merge(&paths) else { continue };
        merged += 1;
        assert!(!every_output(&odds)[0].contains('\u{1b}'), "{place}");
        let is_a_share = |[low, value, high]: [f64; 3]| 0.0 <= low && low <= value && value <= high && high <= 1.0;
        for event in &odds.events {
            let options = event.options.iter().map(|it| [it.low, it.share, it.high]);
            let nations = event.nations.values().map(|it| [it.low, it.chance, it.high].map(f64::from));
            let chance = [event.chance.low, event.chance.value, event.chance.high];
            assert!(options.chain(nations).chain([chance]).all(is_a_share), "{place} = {value}");
            assert!(event.firings.value >= event.chance.value, "{place} = {value}");
            let dates = event.first.map(|it| [odds.start.years(), it.p10, it.median, it.p90, odds.end.years()]);
            assert!(dates.is_none_or(|dates| dates.is_sorted()), "{place} = {value}");
        }
        let is_sound = |goal: &GoalOdds| [goal.estimate.low, goal.estimate.value, goal.estimate.high].is_sorted();
        assert!(odds.campaigns == 12 && odds.goals.iter().all(is_sound), "{place} = {value}");
    }
    assert!((places.len() / 4..places.len() * 2).contains(&merged), "{merged} of {}", 4 * places.len());
}
