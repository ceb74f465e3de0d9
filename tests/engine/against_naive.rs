use portent::model::KindId;
use portent::sim::{Campaign, Convoy, Simulator};
use proptest::prelude::*;

use crate::compare::{compare, compare_abreast};
use crate::game_only::with_a_games_constructs;
use crate::generate::generate;
use crate::naive::Naive;
use crate::support::{scenario, seeded};

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn generated_mods_play_as_in_the_naive_simulator(seed: u64, parts in 1..4usize) {
        let scenario = generate(seed).load(&[]).unwrap();
        // The second campaign shows that nothing of the first is left behind.
        let mut campaign = Campaign::split(scenario.simulator(), parts);
        compare(scenario.simulator(), &mut campaign, 0);
        compare(scenario.simulator(), &mut campaign, 1);
    }

    #[test]
    fn campaigns_abreast_play_as_in_the_naive_simulator(seed: u64, counts in [1..7usize, 0..4]) {
        let scenario = generate(seed).load(&[]).unwrap();
        let mut convoy = Convoy::new(scenario.simulator(), 6);
        for (first, count) in [0, 9].into_iter().zip(counts) {
            compare_abreast(scenario.simulator(), &mut convoy, first, count);
        }
    }

    #[test]
    fn models_of_a_game_play_as_in_the_naive_simulator(seed: u64, parts in 1..3usize) {
        let simulator = Simulator::new(with_a_games_constructs(seed));
        compare(&simulator, &mut Campaign::split(&simulator, parts), 0);
        compare_abreast(&simulator, &mut Convoy::new(&simulator, 2), 1, 2);
    }
}

#[test]
fn a_world_of_several_panels_is_exact() {
    let nations: String = (0..530)
        .map(|n| format!("[nations.N{n}]\na = {}\nexists = {}\nrival = 'N{}'\n", n % 41, n % 7 > 0, n * 7 % 530))
        .collect();
    let scenario = scenario(
        r#"monthly { b += a / (1 + b) }
           { id = "rich" eligibility = { a * count(exists) > sum(a) and a > b / 3 }
             mtth = { months = 9 modifiers = [{ factor = 20 / (1 + b) }] } immediate = { a -= 7 } }
           { id = "first" eligibility = { count(a > this(a)) < 30 } mtth = { months = 2 } immediate = { b = 0 } }
           { id = "calm" eligibility = { b > 6 and c < 2 and not hasModifier("m") and world.t < 70 }
             mtth = { months = 8 modifiers = [{ factor = 0.5 when = { a >= 20 } }] }
             immediate = { addModifier("m", months = 1)  c += 1  world.t += 1 } }
           { id = "envy" eligibility = { nation(rival, c) > c or c * 30 > world.t } mtth = { months = 6 } }
           { id = "lone" eligibility = { nationId == "N99" } mtth = { months = 0 } }"#,
        &format!(
            "start = 1900\nend = \"1900-04\"\n[variables]\na = 0\nb = 1\nc = 0\nrival = ''\n[world]\nt = 0\n{nations}"
        ),
    );
    for parts in [1, 2] {
        assert!(compare(scenario.simulator(), &mut Campaign::split(scenario.simulator(), parts), 0) > Some(100));
    }
}

#[test]
fn links_searches_and_guards_over_many_provinces_are_exact() {
    let script = r#"
        { id = "conquest" eligibility = { any(provinces, unrest < 2) } mtth = { months = 7 }
          immediate = { let us = nationId  oneOf province where owner != us { owner = us  unrest = 3 }
                        creed = if chance(0.5) { "old" } else { "new" }  gold += 1 } }
        { id = "cooling" for = province eligibility = { unrest > 0 and (owner.creed == "old" or owner == "N3") }
          mtth = { months = 20 modifiers = [{ factor = 0.3 when = { owner.gold > 3 and not owner.hasModifier("m") } }
                                            { factor = 2 when = { owner.gold > unrest } }] }
          immediate = { unrest -= 1  if chance(0.1) { owner = "" } } }
        { id = "plot" for = province eligibility = { any(owner.provinces, unrest == 3 and coast) and coast }
          mtth = { months = 60 } immediate = { unrest = (unrest + 1) % 5  owner.addModifier("m", months = 3) } }
        { id = "purge" eligibility = { creed == "new" or nationId == "N1" } mtth = { months = 1 }
          immediate = { every province where unrest == 4 and owner.creed == "new" { unrest = 0  owner.gold -= 1 }
                        every nation { every provinces where unrest == 2 and coast { coast = false } }
                        if any(province, unrest == 1 and not owner.exists) { gold += 0.5 } } }"#;
    for (provinces, abreast) in [(40, 3), (300, 1)] {
        let province = |n: usize| {
            format!("P{n} = {{ owner = 'N{}', coast = {}, unrest = {} }}\n", n % 6, !n.is_multiple_of(3), n % 4)
        };
        let scenario = scenario(
            script,
            &format!(
                "start = 1900\nend = 1906\n[variables]\ngold = 0\ncreed = 'old'\n[kinds.province.variables]\n\
                 owner = {{ link = 'nation', inverse = 'provinces' }}\nunrest = 0\ncoast = false\n{}[entities.province]\n{}",
                (0..6).map(|n| format!("[nations.N{n}]\n")).collect::<String>(),
                (0..provinces).map(province).collect::<String>(),
            ),
        );
        let (simulator, listing) = (scenario.simulator(), scenario.simulator().program().to_string());
        for feature in ["run for owner", "true unless a memo", "memo until a read changes", "creed is \"new\""] {
            assert!(provinces < 300 || listing.contains(feature), "no {feature} in {listing}");
        }
        assert!(compare_abreast(simulator, &mut Convoy::new(simulator, abreast), 0, abreast) > Some(200));
        assert!(compare(simulator, &mut Campaign::split(simulator, 2), 7) > Some(200));
    }
}

#[test]
fn events_that_wake_and_sleep_among_many_thresholds_are_exact() {
    let event = |n: usize| {
        let (height, opens, gate) = (n * 37 % 100, 1900 + n % 23, ["not ", ""][n % 2]);
        format!(
            r#"{{ id = "e{n}"
                  eligibility = {{ year >= {opens} and year < {opens} + 9 and {gate}hasModifier("m{}")
                                   and (a >= {height} or b < {n} / 2) }}
                  mtth = {{ months = 40 modifiers = [{{ factor = 0.2 when = {{ a < {height} + 10.5 }} }}] }}
                  immediate = {{ a += {n} % 61 - 30  b = (b + {n}) % 45  addModifier("m{}", months = 3) }} }}"#,
            n % 17,
            n % 19,
        )
    };
    let nations: String = (0..11).map(|n| format!("[nations.N{n}]\na = {}\nb = {n}\n", n * 9)).collect();
    let scenario = scenario(
        &format!("monthly {{ a += (50 - a) * 0.05 }} {}", (0..90).map(event).collect::<String>()),
        &format!("start = 1900\nend = 1934\n[variables]\na = {{ default = 0, min = 0, max = 100 }}\nb = 0\n{nations}"),
    );
    let mut convoy = Convoy::new(scenario.simulator(), 99);
    assert_eq!(convoy.width(), 16);
    for count in [1, 16, 3] {
        assert!(compare_abreast(scenario.simulator(), &mut convoy, 0, count) > Some(500 * count));
    }
}

#[test]
fn a_rank_within_a_group_is_exact() {
    let nations: String = (0..40).map(|n| format!("[nations.N{n}]\na = {}\ng = {}\n", n * 7 % 11, n % 5 - 1)).collect();
    for comparison in ["<", "<=", "==", "!=", ">=", ">"] {
        // A group or a key that is divided by itself is not a number when it is zero.
        let scenario = scenario(
            &format!(
                r#"{{ id = "e" eligibility = {{ count(a * a / a {comparison} this(a * a / a) and g == this(g)) % 2 == 0 }}
                      mtth = {{ months = 3 }} immediate = {{ a = (a + 3) % 7 }} }}
                   {{ id = "f" eligibility = {{ not any(this(g / g) == g / g and nationId != this(nationId)
                                                    and a + 9 {comparison} this(a) and a < 2) or a == 1 }}
                      mtth = {{ months = 9 }} immediate = {{ g = -g }} }}"#
            ),
            &format!("start = 1900\nend = 1902\n[variables]\na = 0\ng = 0\n{nations}"),
        );
        assert!(compare(scenario.simulator(), &mut Campaign::new(scenario.simulator()), 0) > Some(20), "{comparison}");
    }
}

#[test]
fn a_live_factor_that_many_nations_share_is_exact() {
    let nations: String = (0..30).map(|n| format!("[nations.N{n}]\na = {n}\n")).collect();
    let play = |floor: &str| {
        let scenario = scenario(
            &format!(
                r#"monthly {{ a += (20 - a) * 0.03 }}
                   {{ id = "e" eligibility = {{ not hasModifier("m") }}
                      mtth = {{ months = 90 modifiers = [{{ factor = 0.7 when = {{ a > 12 }} }}
                                                        {{ factor = 9 / (a - {floor}) when = {{ a > 7 and a < 19 }} }}
                                                        {{ factor = 1 + count(a > 15) / 30 when = {{ year < 1912 }} }}] }}
                      immediate = {{ a = 30 * random()  addModifier("m", months = 2) }} }}"#
            ),
            &format!("start = 1900\nend = 1925\n[variables]\na = 0\n{nations}"),
        );
        [1, 8].map(|count| compare_abreast(scenario.simulator(), &mut Convoy::new(scenario.simulator(), 8), 0, count))
    };
    assert!(play("6").iter().all(|&firings| firings > Some(60)));
    // The mean time turns negative, and both simulators must stop at the same fault.
    assert_eq!(play("7.1"), [None; 2]);
}

#[test]
fn a_rule_that_overflows_is_blamed_on_its_own_campaign() {
    let nations: String = (0..11).map(|n| format!("[nations.N{n}]\n")).collect();
    for rule in ["a += a * 1e90", "if a > 0 { a = a * a * 1e90 }"] {
        let scenario = scenario(
            &format!("monthly {{ {rule} }} {{ id = \"e\" mtth = {{ years = 900 }} immediate = {{ a = 1 }} }}"),
            &format!("start = 1900\nend = 1950\n[variables]\na = 0\n{nations}"),
        );
        let mut convoy = Convoy::new(scenario.simulator(), 16);
        for first in [0, 16, 32] {
            assert_eq!(compare_abreast(scenario.simulator(), &mut convoy, first, 16), None, "{rule}");
        }
    }
}

#[test]
fn a_mod_too_large_for_the_cache_is_exact() {
    let event = |n: usize| {
        format!(
            r#"{{ id = "e{n}" eligibility = {{ a < {n} % 9 }} mtth = {{ years = 20 }}
                  options = [{{ text = "" effect = {{ a += 1  fireEvent("f{n}", days = {n} % 50) }} }}] }}
               {{ id = "f{n}" immediate = {{ a -= 1  addModifier("m{n}") }} }}"#
        )
    };
    let action = "[[action]]\ndate = '1901-02-03'\neffect = 'a = 3'";
    let scenario = scenario(
        &(0..300).map(event).collect::<String>(),
        &format!("start = 1900\nend = 1903\n[variables]\na = 0\n[nations.A]\n[nations.B]\n{action}"),
    );
    assert!(compare_abreast(scenario.simulator(), &mut Convoy::new(scenario.simulator(), 3), 0, 3) > Some(200));
}

#[test]
fn generated_mods_are_lively_and_some_fail() {
    let outcomes: Vec<Option<usize>> = (0..60)
        .map(|seed| {
            let scenario = generate(seed).load(&[]).unwrap();
            compare(scenario.simulator(), &mut Campaign::new(scenario.simulator()), 0)
        })
        .collect();
    assert!(outcomes.iter().filter(|outcome| outcome.is_some_and(|firings| firings > 20)).count() > 30, "{outcomes:?}");
    assert!(outcomes.contains(&None));
}

#[test]
fn generated_mods_use_every_construct() {
    let constructs = [
        "Day,",
        "WorldHistory(",
        "If([",
        "Let(",
        "Element(",
        "Over(Least",
        "Aggregate(Greatest",
        "Round",
        "Sqrt",
        "Exp,",
        "Ln,",
        "Power",
        "AssignElement",
        "While(",
        "Create(",
        "Routine(",
        "weight: Some",
        "period: Start",
        "period: Year",
        "period: Day, is_simultaneous: true",
        "period: Day, is_simultaneous: false",
        "parameters: [V",
        "unit: Days",
    ];
    let (mut counts, mut of_other_kinds) = (constructs.map(|it| (it, 0)), 0);
    for scenario in (0..60).map(|seed| generate(seed).load(&[]).unwrap()) {
        let (model, mut naive) = (scenario.model(), Naive::new(scenario.model(), 0));
        let listing = format!("{:?} {:?}", model.events, model.rules);
        counts.iter_mut().for_each(|(construct, count)| *count += usize::from(listing.contains(*construct)));
        let _ = naive.play();
        of_other_kinds += usize::from(naive.log.iter().any(|row| model.event(row.event).kind != KindId::NATION));
    }
    assert!(counts.iter().all(|it| it.1 >= 3) && of_other_kinds > 10, "{counts:?} {of_other_kinds}");
}

#[test]
fn each_kind_of_error_stops_both_simulators_alike() {
    for (code, rest) in [
        ("endless-chain", r#"immediate = { a += 1  fireEvent("e") }"#),
        ("not-finite", "immediate = { a -= 1  b = 1 / a }"),
        ("negative", r#"immediate = { a -= 1  fireEvent("e", days = a) }"#),
        ("negative", r#"immediate = { a -= 1  addModifier("m", days = a) }"#),
        ("negative", r#"options = [{ text = "" weight = a effect = { a -= 2 } }]"#),
        ("endless-loop", "immediate = { while a > 0 { let i = 0  while i < 999 { i += 1 } } }"),
        ("too-many-entities", "immediate = { while a > 0 { create nation { a = 0 } } }"),
        ("bad-mtth", "immediate = { b -= 0.4 }"),
    ] {
        let scenario = scenario(
            &format!(r#"{{ id = "e" mtth = {{ months = 2 modifiers = [{{ factor = b }}] }} {rest} }}"#),
            "start = 1900\nend = 1910\n[variables]\na = 3\nb = 1\n[nations.A]\n[nations.B]",
        );
        let mut campaign = Campaign::new(scenario.simulator());
        assert_eq!(campaign.play(scenario.model().seed, 0, &mut ()).err().map(|it| it.diagnostic.code), Some(code));
        assert_eq!(compare(scenario.simulator(), &mut campaign, 0), None);
    }
}

#[test]
fn thousands_of_clocks_are_exact() {
    // All but one in fifty compare only with constants, which is more than go through a roll together.
    let event = |n: usize| {
        let limit = if n.is_multiple_of(50) { "b".to_owned() } else { (n % 13).to_string() };
        format!(
            r#"{{ id = "e{n}" eligibility = {{ a >= {limit} and not hasModifier("m{}") }}
                  mtth = {{ years = 25 modifiers = [{{ factor = 0.3 when = {{ b < {n} % 7 }} }}] }}
                  immediate = {{ a = (a + {n}) % 15  b = (a + b) % 8  addModifier("m{}", months = 2) }} }}"#,
            n % 31,
            n % 37,
        )
    };
    let scenario = scenario(
        &(0..4400).map(event).collect::<String>(),
        "start = 1900\nend = 1901\n[variables]\na = 9\nb = 4\n[nations.A]\n[nations.B]\n[nations.C]",
    );
    assert!(compare_abreast(scenario.simulator(), &mut Convoy::new(scenario.simulator(), 2), 0, 2) > Some(300));
}

#[test]
fn waits_of_centuries_are_exact() {
    let scenario = scenario(
        r#"{ id = "slow" eligibility = { not hasModifier("rest") } mtth = { months = 20000 }
             immediate = { addModifier("rest", months = 70000 * random())  fireEvent("echo", years = 300) } }
           { id = "echo" }"#,
        "start = 0\nend = 9000\n[nations.A]\n[nations.B]\n[nations.C]",
    );
    assert!(compare(scenario.simulator(), &mut Campaign::new(scenario.simulator()), 0) > Some(8));
}

#[test]
fn rules_shared_among_threads_are_exact() {
    let rules = "if random() < 0.5 { a += b * 0.01 } else { b = abs(a - b) % 7 + normal(0, 1) }\n".repeat(8);
    let nations: String = (0..1001).map(|number| format!("[nations.N{number}]\na = {number}\n")).collect();
    let scenario = scenario(
        &format!("monthly {{ {rules} }} {{ id = \"e\" eligibility = {{ b > 3 }} mtth = {{ months = 9 }} }}"),
        &format!("start = 1900\nend = \"1900-04\"\n[variables]\na = 0\nb = 1\n{nations}"),
    );
    assert!(compare(scenario.simulator(), &mut Campaign::split(scenario.simulator(), 3), 0) > Some(50));
}
