use portent::study::{Fault, Odds, Sample};

use crate::support::{Folder, scenario};
use crate::{assert_says, prose, written};

const WORLD: &str = "start = 1900\nend = 1930\nvariables.gold = 0\n[nations.A]\n[nations.B]";

fn faults(script: &str) -> Vec<(Fault, String)> {
    scenario(script, WORLD).odds(200).unwrap().findings.into_iter().map(|it| (it.kind, it.event)).collect()
}

#[test]
fn each_way_of_never_firing_is_told_apart() {
    let found = faults(
        r#"{ id = "fine" eventRepetitionLimit = 1 mtth = { months = 6 }
             immediate = { gold += normal(0, 1)  fireEvent("late", months = 1)  if gold > 99 { fireEvent("guarded") } } }
           { id = "late" eligibility = { gold > 99 } }
           { id = "shut" eligibility = { gold > 99 } mtth = { months = 1 } immediate = { fireEvent("sequel") } }
           { id = "slow" mtth = { years = 1e7 } }
           { id = "orphan" }
           { id = "sequel" }
           { id = "guarded" }
           decision { id = "unwanted" aiWillDo = { gold > 99 } }"#,
    );
    let expected = [
        (Fault::Impossible, "orphan"),
        (Fault::NeverEligible, "shut"),
        (Fault::NeverEligible, "unwanted"),
        (Fault::AlwaysLapses, "late"),
        (Fault::TooSlow, "slow"),
        (Fault::NeverSent, "guarded"),
    ];
    assert_eq!(found, expected.map(|(fault, event)| (fault, event.to_owned())));
}

#[test]
fn a_loop_is_named_by_its_cycle_and_is_not_also_spam() {
    let script = r#"{ id = "start" eventRepetitionLimit = 1 mtth = { months = 1 } immediate = { fireEvent("tick") } }
        { id = "tick" options = [{ text = "Yes" } { text = "No" }] immediate = { fireEvent("tock", months = 1) } }
        { id = "tock" immediate = { fireEvent("tick", months = 1) } }"#;
    let findings = scenario(script, WORLD).odds(20).unwrap().findings;
    assert_eq!((findings.len(), findings[0].kind), (1, Fault::Loop));
    assert_eq!(findings[0].cycle, ["tick", "tock", "tick"]);
    assert_eq!(faults(&script.replace(r#"id = "tock""#, r#"id = "tock" eventRepetitionLimit = 3"#)), []);
}

#[test]
fn spam_is_many_firings_close_together_with_no_limit() {
    let found = faults(
        r#"{ id = "burst" eligibility = { year >= 1910 and year < 1913 } mtth = { months = 2 } }
           { id = "steady" mtth = { years = 8 } }
           { id = "bounded" eventRepetitionLimit = 40 mtth = { months = 2 } }
           { id = "rested" eligibility = { not hasModifier("rest") } mtth = { months = 1 } immediate = { addModifier("rest", years = 3) } }"#,
    );
    assert_eq!(found, [(Fault::Spam, "burst".to_owned())]);
}

#[test]
fn the_rate_of_spam_is_that_of_the_table() {
    let script = r#"{ id = "curse" eventRepetitionLimit = 1 mtth = { years = 500 } immediate = { addModifier("cursed") } }
        { id = "plague" eligibility = { hasModifier("cursed") } mtth = { months = 3 } }"#;
    let odds = scenario(script, WORLD).odds(400).unwrap();
    let times = odds.event("plague").unwrap().firings.value;
    assert!(times < 8.0 && odds.findings[0].rate == Some(times));
    assert_says(&odds.findings[0].message, &["times in an average campaign", "if it comes there at all"]);
}

#[test]
fn an_option_that_is_never_chosen_is_found() {
    let odds = scenario(
        r#"{ id = "e" eventRepetitionLimit = 1 mtth = { months = 6 } options = [{ text = "Pay" when = { gold > 5 } } { text = "Run" }] }"#,
        WORLD,
    );
    assert_says(&prose(&odds.odds(100).unwrap()), &["Option 1 of `e`, \"Pay\", was never chosen in 200 firings."]);
}

#[test]
fn a_finding_says_which_assumed_value_it_rests_on() {
    let folder = Folder::with(&[(
        "a.events",
        r#"{ id = "e" eligibility = { literacy > 50 } mtth = { years = 90 } immediate = { literacy += 1 } }"#,
    )]);
    assert_says(&prose(&folder.load(&[]).unwrap().odds(10).unwrap()), &["rests on assumed values: literacy = 0"]);
    assert!(folder.load(&["literacy=60"]).unwrap().odds(50).unwrap().findings.is_empty());
}

#[test]
fn figures_by_nation_add_up_and_can_be_singled_out() {
    let scenario = scenario(
        r#"{ id = "both" mtth = { years = 20 } } { id = "own" eligibility = { nationId == "B" } mtth = { years = 20 } }"#,
        WORLD,
    );
    let all = scenario.odds(400).unwrap();
    let (both, nation) = (all.event("both").unwrap(), scenario.model().nation_named("A").ok());
    assert!((f64::from(both.nations["A"].firings + both.nations["B"].firings) - both.firings.value).abs() < 1e-5);
    assert_eq!(all.event("own").unwrap().nations.len(), 1);

    let only = Odds::measure(scenario.simulator(), &Sample { nation, ..Sample::of(400) }).unwrap();
    assert_eq!(only.event("both").unwrap().chance.value as f32, both.nations["A"].chance);
    assert!(only.event("own").unwrap().first.is_none() && only.findings.is_empty());
}

#[test]
fn the_text_of_a_large_mod_stays_short() {
    let script: String = (0..3000)
        .map(|n| {
            format!(
                "{{ id = \"e{n}\" eligibility = {{ gold < 1 and year < {} }} mtth = {{ years = 30 }} }}\n",
                [1800, 2000][n as usize % 2]
            )
        })
        .collect();
    let text = written(&scenario(&script, WORLD).odds(10).unwrap(), portent::report::Format::Text);
    assert!(text.lines().count() < 60, "{text}");
    assert_says(&text, &["1,500 findings", "1,490 more: 1,490 certain", "--verbose"]);
}
