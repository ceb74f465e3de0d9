//! What each event's odds rest on.

use portent::Scenario;
use portent::model::Grade;

use crate::world::{event, firings, load, world};

fn grades(scenario: &Scenario) -> Vec<String> {
    let model = scenario.model();
    let described = |grade: &Grade| match grade {
        Grade::Exact => "exact".into(),
        Grade::Assumed { stand_ins, through: None } => stand_ins.join(" "),
        Grade::Assumed { stand_ins, through: Some(through) } => {
            format!("{} / {}: {}", stand_ins.join(" "), model.event(through.event).id, through.stand_ins.join(" "))
        }
        Grade::Blocked { key, span } => format!("{key} at {}", model.sources.position(*span).line),
    };
    model.events.iter().map(|event| described(event.grade.as_ref().unwrap())).collect()
}

fn slow(id: usize, trigger: &str, effect: &str) -> String {
    event(id, trigger, effect).replace("trigger =", "mean_time_to_happen = { months = 9 } trigger =")
}

#[test]
fn a_grade_passes_down_sends_and_flags() {
    let events = [
        slow(1, "tag = AAA", "any_pop = { limit = { nonsense = 1 war = yes } militancy = 1 }"),
        slow(2, "war = no", "set_country_flag = calm"),
        slow(3, "has_country_flag = calm rank = 3", "country_event = 4"),
        "country_event = { id = 4 is_triggered_only = yes trigger = { literacy = 1 } }\n".into(),
        slow(5, "Moon_Phase = 3", "set_global_flag = tide"),
        slow(6, "NOT = { has_global_flag = tide }", ""),
        slow(7, "", "dance = yes"),
        event(8, "", ""),
    ];
    let scenario = load(&world(&events.concat()), "1837", &[]);
    let expected =
        ["exact", "war", "rank / 2: war", " / 3: rank", "Moon_Phase at 5", "Moon_Phase at 5", "skipped", "tick"];
    assert_eq!(grades(&scenario), expected);
    let listed: Vec<&str> = scenario.model().assumptions.iter().map(|it| it.name.as_str()).collect();
    assert!(listed.contains(&"war") && listed.contains(&"fired_once") && !listed.contains(&"pops"), "{listed:?}");
}

#[test]
fn a_block_passes_through_a_flag_that_others_write_too() {
    let events = [
        slow(1, "odd = 3", "set_global_flag = x"),
        slow(2, "", "set_global_flag = x"),
        slow(3, "has_global_flag = x", ""),
    ];
    assert_eq!(grades(&load(&world(&events.concat()), "1837", &[])), ["odd at 1", "exact", "odd at 1"]);
}

#[test]
fn a_slip_is_read_as_project_alice_reads_it_and_blocks_nothing() {
    let triggers =
        ["vassal = yes", "presitge = 999", "prestige = lots", "civilized = yeah", "civilized = nah", "owns = { 4 }"];
    let events: String = (1..).zip(triggers).map(|(id, it)| event(id, &format!("tag = AAA {it}"), "")).collect();
    let scenario = load(&world(&events), "1836-02", &[]);
    assert!(grades(&scenario).iter().all(|grade| grade.contains("slips tick")));
    assert_eq!(firings(&scenario), [1, 2, 3, 4, 6].map(|id| format!("1836-01 AAA {id}")));
    assert_eq!(scenario.warnings().len(), 6);
    assert_eq!(scenario.warnings()[0].help.as_deref(), Some("did you mean `is_vassal`?"));
}

#[test]
fn land_governments_and_who_exists_are_the_games_to_move() {
    let tests = ["owns = 4", "government = crown", "exists = REL", "tag = REL", "vassal_of = AAA", "shuttle = 1"];
    let events: String = (1..).zip(tests).map(|(id, test)| slow(id, test, "")).collect();
    let expected = ["land", "government", "countries", "countries", "diplomacy", "inventions"];
    assert_eq!(grades(&load(&world(&events), "1837", &[])), expected);
}

#[test]
fn a_question_is_graded_as_an_event_is() {
    let folder = world(&(slow(1, "war = no", "set_global_flag = x") + &slow(2, "tag = AAA", "")));
    let questions = ["world.x and nation('AAA', government == 'crown')", "any(hasFired('2'))", "nation('REL', exists)"];
    let options = portent::Options {
        questions: questions.map(|it| it.replace('\'', "\"")).into(),
        settings: vec!["end=1837".into()],
        ..Default::default()
    };
    let goals = Scenario::load_with(folder.path(""), &options).unwrap().odds(1).unwrap().goals;
    let described: Vec<String> = goals.iter().map(|goal| goal.grade.as_ref().unwrap().described()).collect();
    assert_eq!(described, ["assumed: government; through `1`, war", "exact", "assumed: countries"]);
}

#[test]
fn a_goal_on_a_global_flag_takes_the_grade_of_what_sets_it() {
    let folder = world(&slow(1, "odd = 3", "set_global_flag = x"));
    folder.write("scenario.toml", "mods = ['.']\n[[goal]]\nchance = 'world.x'");
    let odds = load(&folder, "1837", &[]).odds(2).unwrap();
    assert!(odds.goals[0].grade.as_ref().unwrap().is_blocked() && odds.goals[0].estimate.value.is_nan());
}

#[test]
fn borders_are_assumed_only_without_the_bitmap() {
    let folder = world(&slow(1, "neighbour = BBB", ""));
    assert_eq!(grades(&load(&folder, "1837", &[])), ["land"]);
    std::fs::remove_file(folder.path("map/provinces.bmp")).unwrap();
    assert_eq!(grades(&load(&folder, "1837", &[])), ["adjacency"]);
}

#[test]
fn a_bad_setting_is_refused_with_the_nearest_name() {
    let refusal = |setting: &str| world("").load(&[setting]).unwrap_err().to_string();
    assert!(refusal("war.outbrake=0.1").contains("did you mean `war.outbreak`?"));
    assert!(refusal("war.peace=-1").contains("a number from 0"));
    assert!(refusal("fired_once=twice").contains("ignored or honoured"));
}

#[test]
fn an_undefined_name_fails_its_test_and_blocks_nothing() {
    let tests =
        ["ZZZ_12 = { owned_by = THIS }", "far_coast = { empty = yes }", "ZZZ = { }", "owns = 77", "religion = star"];
    for test in tests {
        let events =
            event(1, &format!("tag = AAA OR = {{ {test} }}"), "") + &event(2, &format!("NOT = {{ {test} }}"), "");
        let scenario = load(&world(&events), "1836-02", &[]);
        assert_eq!(grades(&scenario), ["tick undefined"; 2], "{test}");
        assert_eq!(firings(&scenario), ["1836-01 AAA 2"], "{test}");
        let (model, warning) =
            (scenario.model(), scenario.warnings().iter().find(|it| it.code != "impossible").unwrap());
        let failing = model.events[0].eligibility.parts()[1].parts()[0];
        assert_eq!((failing.as_constant(), model.sources.text(failing.span)), (Some(0.0), test));
        assert!(
            warning.code == "undefined-name" && failing.span.range().contains(&warning.span.unwrap().range().start)
        );
    }
    let effects = slow(1, "", "ZZZ_12 = { add_core = THIS }") + &slow(2, "", "any_owned = { add_core = ZZZ }");
    assert_eq!(grades(&load(&world(&effects), "1837", &[])), ["undefined"; 2]);
}

#[test]
fn an_unknown_scope_or_condition_blocks() {
    let tests =
        ["any_rival = { tag = AAA }", "all_rivers = { }", "zeal = { who = BBB value = 1 }", "limit = { war = no }"];
    let events: String = (1..).zip(tests).map(|(id, test)| slow(id, test, "")).collect();
    assert_eq!(
        grades(&load(&world(&events), "1837", &[])),
        ["any_rival at 1", "all_rivers at 2", "zeal at 3", "limit at 4"]
    );
}

#[test]
fn always_no_is_a_constant_at_its_own_place() {
    let scenario = load(&world(&slow(1, "owner = { always = no }", "")), "1837", &[]);
    let test = scenario.model().events[0].eligibility.parts()[0];
    assert_eq!((test.as_constant(), scenario.model().sources.text(test.span)), (Some(0.0), "always = no"));
}
