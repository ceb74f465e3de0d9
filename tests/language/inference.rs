//! A script that comes with no declarations gets its variables and nations from the way it uses them.

use portent::Scenario;
use portent::model::KindId;

use crate::Folder;

fn load(script: &str) -> Result<Scenario, portent::source::Error> {
    Scenario::load(Folder::with(&[("main.events", script)]).path("main.events"))
}

/// Each variable with its type.
fn variables(scenario: &Scenario) -> String {
    let variables = scenario.model().world.variables_of(KindId::NATION).skip(1);
    let described = variables.map(|(_, it)| format!("{}{}: {:?}", it.name, it.per.map_or("", |_| "[]"), it.of_type));
    described.collect::<Vec<_>>().join(", ")
}

#[test]
fn only_variables_are_declared() {
    let script = r#"
        const HOME = "Rome"
        const war.cost = 3
        on month {
            let limit = war.cost
            mood = temper(limit)
            every allies where day > 1 { offend("Gaul") }
            with HOME { rival.proud = any(angry) }
        }
        function temper(x: number) { if x > 1 { "calm" } else { "cross" } }
        procedure offend(other: nation) { opinion[other] -= 1  last = other }
    "#;
    let scenario = load(script).unwrap();
    let expected =
        "mood: String, allies: Set, rival: String, proud: Boolean, angry: Boolean, opinion[]: Number, last: String";
    assert_eq!(variables(&scenario), expected);
    assert!(["Rome", "Gaul"].iter().all(|id| scenario.model().world.find_nation(id).is_some()));
}

#[test]
fn a_day_that_is_set_is_a_variable() {
    assert_eq!(variables(&load("monthly { day += 1 }").unwrap()), "day: Number");
}

#[test]
fn a_local_out_of_reach_is_not_taken_for_a_variable() {
    let error = load("on month { if true { let x = 1 }  gold = x }").err().unwrap();
    assert_eq!(error.diagnostics[0].message, "`x` is out of reach here");
}
