//! The bounds that are read from the scripts, as a shard records them.

use portent::study::{Sample, Shard};

use crate::support::scenario;

#[test]
fn bounds_follow_from_limits_clocks_senders_and_declarations() {
    let gift = |effect: &str| {
        format!(
            r#"{{ id = "s" mtth = {{ years = 9 }} immediate = {{ fireEvent("e", true) }} }} {{ id = "e" immediate = {{ {effect} }} }}"#
        )
    };
    let timed = |fields: &str| format!(r#"{{ id = "e" mtth = {{ years = 9 }} {fields} }}"#);
    let cases: [(String, &str, [f64; 2]); 12] = [
        ("monthly { cost += 2  cost -= 1 }".into(), "cost", [-7.0, 29.0]),
        (timed("immediate = { world.pot += 1 }"), "world.pot", [0.0, 36.0]),
        ("monthly { ships += 100 }".into(), "sum(ships)", [3.0, 150.0]),
        ("monthly { cost *= 2 }".into(), "cost", [f64::NEG_INFINITY, f64::INFINITY]),
        ("monthly { cost = ships * random() }".into(), "cost + nation(\"B\", cost)", [0.0, 6.0]),
        (gift("cost += 1"), "cost", [5.0, 41.0]),
        (gift("world.pot += 1"), "world.pot", [0.0, 108.0]),
        (timed(""), "count(hasFired(\"e\")) + timesFired(\"e\")", [0.0, 15.0]),
        (timed("eventRepetitionLimit = 2 immediate = { cost -= 10 }"), "cost", [-15.0, 5.0]),
        (timed("eligibility = { ships > 1 } immediate = { cost -= 10 }"), "cost", [5.0, 5.0]),
        (timed("immediate = { fireEvent(\"e\", months = 1) }"), "timesFired(\"e\")", [0.0, f64::INFINITY]),
        (timed(""), "min(firstFired(\"e\"), 1950)", [1900.0, 1950.0]),
    ];
    for (script, mean, expected) in cases {
        let world = format!(
            "start = 1900\nend = 1901\nworld.pot = 0\n[variables]\ncost = 0\nships = {{ default = 1, max = 50 }}\n\
             [nations.A]\ncost = 5\n[nations.B]\n[nations.C]\n[[goal]]\nnation = 'A'\nmean = '{mean}'"
        );
        let shard = Shard::play(scenario(&script, &world).simulator(), &Sample::of(1), "1/1".parse().unwrap()).unwrap();
        let bits = serde_json::to_value(shard).unwrap()["catalog"]["goals"][0]["bounds"]["certain"].clone();
        assert_eq!(serde_json::from_value::<[u64; 2]>(bits).unwrap().map(f64::from_bits), expected, "{script}");
    }
}
