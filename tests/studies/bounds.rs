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
    let cases: [(String, &str, [f64; 2]); 22] = [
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
        ("daily { cost += 1 }".into(), "cost", [5.0, 370.0]),
        ("on start { cost += 1 } on year { cost += 10 } on day { cost -= 1 }".into(), "cost", [-360.0, 16.0]),
        (timed("").replace("years", "days"), "timesFired(\"e\") + world.timesFired(\"e\")", [0.0, 4.0 * 365.0]),
        ("procedure p() { cost += 1 } procedure q() { p() p() } on month { q() p() }".into(), "cost", [5.0, 41.0]),
        ("procedure p(by: number) { cost += by } on start { p(-2) p(3) }".into(), "cost", [1.0, 11.0]),
        ("on start { while random() < 0.5 { cost += 1 } }".into(), "cost", [5.0, f64::INFINITY]),
        (
            r#"on start { fireEvent("e", sum = 7) } { id = "e" takes = [sum: number] immediate = { cost = sum } }"#
                .into(),
            "cost",
            [0.0, 7.0],
        ),
        (r#"monthly { debt["B"] += 2 }"#.into(), "debt[\"B\"]", [0.0, 24.0]),
        ("monthly { ships += 1 }".into(), "greatest(ships) + if day > 9 { 100 } else { 0 }", [1.0, 113.0]),
        ("monthly { ships += 1 }".into(), "greatest(nation where ships > 5, ships)", [f64::NEG_INFINITY, 13.0]),
    ];
    for (script, mean, expected) in cases {
        let world = format!(
            "start = 1900\nend = 1901\nworld.pot = 0\n[variables]\ncost = 0\ndebt = {{ per = 'nation', default = 0 }}\nships = {{ default = 1, max = 50 }}\n\
             [nations.A]\ncost = 5\n[nations.B]\n[nations.C]\n[[goal]]\nnation = 'A'\nmean = '{mean}'"
        );
        let shard = Shard::play(scenario(&script, &world).simulator(), &Sample::of(1), "1/1".parse().unwrap()).unwrap();
        let bits = serde_json::to_value(shard).unwrap()["catalog"]["goals"][0]["bounds"]["certain"].clone();
        assert_eq!(serde_json::from_value::<[u64; 2]>(bits).unwrap().map(f64::from_bits), expected, "{script}");
    }
}
