use portent::report::{Format, Page};
use portent::study::{Odds, Sample, Shard};
use proptest::prelude::*;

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
    folder.write("later.json", whole.replace("\"portent_shard\":1", "\"portent_shard\":2"));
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
        ("later.json", "later.json is in format 2"),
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
