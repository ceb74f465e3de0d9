//! How events, decisions, hooks and the disputed rules play out.

use portent::model::KindId;
use portent::sim::{Campaign, Convoy};
use portent::{Options, Scenario};

use crate::compare::{compare, compare_abreast};
use crate::world::{event, firings, load, rate, world};

fn sent(id: usize, body: &str) -> String {
    format!("country_event = {{ id = {id} is_triggered_only = yes {body} }}\n")
}

#[test]
fn from_is_the_senders_this_and_a_delay_is_in_days() {
    let events = event(1, "tag = AAA", "4 = { country_event = { id = 2 days = 45 } } change_tag = UNI")
        + &sent(2, "option = { random_owned = { limit = { FROM = { tag = UNI } } FROM = { country_event = 3 } } }")
        + &sent(3, "");
    assert_eq!(firings(&load(&world(&events), "1837", &[])), ["1836-01 AAA 1", "1836-02 BBB 2", "1836-02 UNI 3"]);
}

#[test]
fn a_province_event_is_tested_for_each_owned_province() {
    let events = "province_event = { id = 1 trigger = { region = east owned_by = THIS } option = { owner = { country_event = 2 } } }";
    let answer = sent(2, "option = { FROM = { country_event = 3 } }") + &sent(3, "");
    let fired = firings(&load(&world(&(answer + events)), "1836-02", &[]));
    assert_eq!(fired, ["6 1", "CCC 2", "CCC 3", "8 1", "DDD 2", "DDD 3"].map(|it| format!("1836-01 {it}")));
}

#[test]
fn a_second_copy_on_one_day_is_dropped_unless_allowed() {
    let events = event(1, "tag = AAA", "any_owned = { country_event = 2 country_event = 3 }")
        + &sent(2, "option = { country_event = 2 }")
        + &sent(3, "allow_multiple_instances = yes");
    let scenario = load(&world(&events), "1836-02", &[]);
    assert_eq!((firings(&scenario).len(), rate(&scenario, "2", 1), rate(&scenario, "3", 1)), (6, 1.0, 4.0));
}

#[test]
fn an_event_sent_past_its_limit_counts_once_towards_a_countrys_chance() {
    let events = event(1, "tag = AAA", "country_event = 2 country_event = { id = 2 days = 40 }")
        + &sent(2, "fire_only_once = yes");
    let odds = load(&world(&events), "1837", &[]).odds(10).unwrap();
    let of_the_country = &odds.event("2").unwrap().nations["AAA"];
    assert_eq!((of_the_country.chance, of_the_country.firings), (1.0, 2.0));
}

#[test]
fn each_disputed_rule_changes_what_happens() {
    let to_two = event(1, "tag = AAA", "BBB = { country_event = 2 } CCC = { country_event = 2 }");
    let counting = event(1, "tag = AAA", "any_country = { THIS = { country_event = 2 } }")
        + &sent(2, "allow_multiple_instances = yes");
    let cases = [
        ("fired_trigger=checked", to_two.clone() + &sent(2, "trigger = { tag = BBB }"), [2.0, 1.0]),
        ("fired_once=honoured", to_two + &sent(2, "fire_only_once = yes"), [2.0, 1.0]),
        ("any_country=all_tags", counting.clone(), [5.0, 6.0]),
        ("any_country=living", counting, [5.0, 3.0]),
        ("month_base=0", event(2, "month = 1", ""), [1.0, 0.0]),
        ("mtth_zero=never", "country_event = { id = 2 mean_time_to_happen = { months = -1 } }".into(), [4.0, 0.0]),
        (
            "missing_ai_chance=first",
            "country_event = { id = 1 fire_only_once = yes option = { } option = { country_event = 2 } }".to_owned()
                + &sent(2, ""),
            [0.5, 0.0],
        ),
    ];
    for (setting, events, expected) in cases {
        let folder = world(&events);
        let rates = [&[][..], &[setting]].map(|settings| rate(&load(&folder, "1836-02", settings), "2", 1000));
        assert!(
            rates.iter().zip(expected).all(|(rate, expected)| (rate - expected).abs() < 0.06),
            "{setting}: {rates:?}"
        );
    }
}

#[test]
fn decisions_are_taken_while_the_ai_is_willing() {
    let folder = world("");
    folder.write(
        "decisions/all.txt",
        "political_decisions = {
            grow = { potential = { tag = BBB } allow = { NOT = { prestige = 7 } } effect = { prestige = 1 } }
            shy = { potential = { tag = AAA } ai_will_do = { factor = 1 modifier = { factor = 0 owns = 1 } } }
            idle = { potential = { tag = DDD } ai_will_do = { factor = 0.25 } }
            founding = { potential = { always = no } effect = { release = REL } } }",
    );
    folder.write("history/countries/AAA - more.txt", "decision = founding");
    let fired = firings(&load(&folder, "1836-04", &["ai_will_do=positive"]));
    let others: Vec<&String> = fired.iter().filter(|it| !it.ends_with("idle")).collect();
    assert_eq!(others, ["1836-01 AAA founding", "1836-01 BBB grow", "1836-02 BBB grow"]);
    assert_eq!(fired.len(), 6);
    assert!((rate(&load(&folder, "1846", &[]), "idle", 50) - 30.0).abs() < 3.0);
}

#[test]
fn decisions_are_tried_in_the_order_of_their_files() {
    let folder = world("");
    let list = |choices: &[(&str, f64)]| {
        let rest = "potential = { tag = AAA NOT = { has_global_flag = picked } } effect = { set_global_flag = picked }";
        let each =
            choices.iter().map(|(name, factor)| format!("{name} = {{ {rest} ai_will_do = {{ factor = {factor} }} }}"));
        format!("political_decisions = {{ {} }}", each.collect::<String>())
    };
    folder.write("decisions/a.txt", list(&[("zinc", 0.5), ("tin", 0.2)]));
    folder.write("decisions/B.txt", list(&[("lead", 1.0), ("iron", 9.0)]));
    let scenario = load(&folder, "1836-03", &[]);
    assert_eq!(firings(&scenario).len(), 1);
    for (id, share) in [("zinc", 0.5), ("tin", 0.1), ("lead", 0.4), ("iron", 0.0)] {
        assert!((rate(&scenario, id, 3000) - share).abs() < 0.03, "{id}");
    }
}

#[test]
fn a_decision_reaches_a_dead_tag_only_if_it_asks_for_one() {
    let cases = [("", "all_tags", false), ("exists = no", "all_other_tags", true), ("exists = no", "living", false)];
    for (limit, reading, is_reached) in cases {
        let folder = world(&event(1, "tag = AAA REL = { has_country_flag = seen }", ""));
        let effect = format!("any_country = {{ limit = {{ tag = REL {limit} }} set_country_flag = seen }}");
        folder.write("decisions/all.txt", format!("political_decisions = {{ look = {{ effect = {{ {effect} }} }} }}"));
        assert_eq!(
            firings(&load(&folder, "1836-03", &[&format!("any_country={reading}")])).contains(&"1836-02 AAA 1".into()),
            is_reached
        );
    }
}

#[test]
fn odds_match_the_closed_form_of_each_law() {
    let mtth = "fire_only_once = yes mean_time_to_happen = { months = 48 modifier = { factor = 0.5 has_country_flag = proud } }";
    let folder = world(&format!(
        "country_event = {{ id = 1 trigger = {{ tag = AAA year = 1837 }} {mtth} }}
         province_event = {{ id = 2 trigger = {{ province_id = 2 year = 1837 }} {mtth} }}"
    ));
    for (law, chances) in [("law=mean", [0.632, 0.632]), ("law=median", [0.5, 0.5]), ("law=alice", [0.393, 0.632])] {
        let scenario = load(&folder, "1839", &[law]);
        for (id, chance) in ["1", "2"].into_iter().zip(chances) {
            assert!((rate(&scenario, id, 3000) - chance).abs() < 0.03, "{law} {id}");
        }
    }
}

#[test]
fn a_pulse_draws_one_event_among_those_whose_trigger_holds() {
    let folder = world(
        &(sent(1, "trigger = { owns = 1 }")
            + &sent(2, "trigger = { 1 = { owned_by = THIS } }")
            + &sent(3, "trigger = { always = no }")),
    );
    folder.write("common/on_actions.txt", "on_quarterly_pulse = { 30 = 1 10 = 2 500 = 3 }");
    let scenario = load(&folder, "1846", &[]);
    assert_eq!(firings(&scenario).len(), 40);
    assert!((rate(&scenario, "1", 100) - 30.0).abs() < 1.0);
}

#[test]
fn time_brings_technology_and_ends_modifiers_but_enables_no_ideology() {
    let events = event(
        1,
        "tag = AAA",
        "add_country_modifier = { name = bust duration = 365 } set_country_flag = waiting change_tag = UNI",
    ) + &event(2, "has_country_flag = waiting NOT = { has_country_modifier = bust }", "")
        + &event(3, "tag = BBB rails = 1", "")
        + &event(4, "tag = BBB is_ideology_enabled = red", "")
        + &event(5, "tag = CCC rails = 1", "");
    assert_eq!(firings(&load(&world(&events), "1851", &[])), ["1836-01 AAA 1", "1837-02 UNI 2", "1840-01 BBB 3"]);
}

#[test]
fn goals_read_flags_ownership_and_history() {
    let folder = world(
        &(event(7, "tag = AAA", "inherit = BBB set_global_flag = won set_country_flag = victor")
            + "province_event = { id = 8 }"),
    );
    let questions = [
        r#"hasFired("7")"#,
        r#"has(provinces, "4")"#,
        "world.won",
        r#"hasModifier("flag:victor")"#,
        r#"timesFired("8") == 7"#,
    ];
    let (questions, settings) = (questions.map(String::from).into(), vec!["end=1836-02".into()]);
    let options = Options { questions, settings, nation: Some("AAA".into()), ..Options::default() };
    let odds = Scenario::load_with(folder.path(""), &options).unwrap().odds(2).unwrap();
    assert_eq!(odds.goals.iter().map(|goal| goal.estimate.value).collect::<Vec<_>>(), [1.0; 5]);
}

#[test]
fn goals_can_name_what_reports_do_not_list() {
    let folder = world(&event(1, "tag = AAA", "build_factory_in_capital_state = mill 3 = { secede_province = BBB }"));
    let factory = |level: u32| format!("state_building = {{ level = {level} building = mill }} ");
    folder.write("history/provinces/b/2.txt", factory(2) + &factory(1));
    folder.write("history/provinces/b/3.txt", factory(5));
    let questions = [
        r#"has(subjects, "CCC") and has(sphere, "BBB") and has(cores, "4")"#,
        r#"relation["BBB"] == 120"#,
        r#"has(world.all_great_powers, "AAA")"#,
        "upper_house_whig == 0.25",
        "population == 1000 and num_of_cities == 3",
        r#"factories == 4 and nation("BBB", factories) == 5"#,
    ];
    let (questions, settings) = (questions.map(String::from).into(), vec!["end=1836-02".into()]);
    let options = Options { questions, settings, nation: Some("AAA".into()), ..Options::default() };
    let scenario = Scenario::load_with(folder.path(""), &options).unwrap();
    assert_eq!(scenario.odds(2).unwrap().goals.iter().map(|goal| goal.estimate.value).collect::<Vec<_>>(), [1.0; 6]);
    assert!(scenario.model().world.variables_of(KindId::NATION).all(|(_, variable)| variable.name != "subjects"));
}

#[test]
fn a_mean_time_in_days_is_looked_at_every_so_many_days() {
    let folder = world("country_event = { id = 1 trigger = { tag = AAA } mean_time_to_happen = { days = 5 } }");
    // Each look has the hazard of all the days until the next.
    for (days, looks) in [(1.0, 365.0), (10.0, 37.0), (30.0, 13.0)] {
        let scenario = load(&folder, "1837", &[&format!("check_days={days}")]);
        let (expected, found) = (looks * (1.0 - f64::exp(-days / 5.0)), rate(&scenario, "1", 200));
        assert!((found / expected - 1.0).abs() < 0.07 && !firings(&scenario).is_empty(), "{days}: {found}");
    }
    for wrong in ["check_days=0", "check_days=1.5", "check_days=often"] {
        assert!(folder.load(&[wrong]).unwrap_err().to_string().contains("a whole number from 1 to 365"));
    }
}

#[test]
fn a_modifier_ends_by_the_day() {
    let start = "add_country_modifier = { name = boom duration = 3 }
        country_event = { id = 2 days = 2 } country_event = { id = 2 days = 10 }";
    let events = event(1, "tag = AAA", start)
        + &sent(2, "option = { if = { limit = { has_country_modifier = boom } country_event = 3 } }")
        + &sent(3, "");
    let fired = firings(&load(&world(&events), "1837", &[]));
    assert_eq!(fired, ["1", "2", "3", "2"].map(|id| format!("1836-01 AAA {id}")));
}

#[test]
fn a_trigger_that_is_looked_at_daily_sees_new_borders_the_next_day() {
    let events = event(1, "tag = AAA", "5 = { secede_province = THIS }")
        + "country_event = { id = 2 fire_only_once = yes trigger = { tag = CCC neighbour = AAA } mean_time_to_happen = { days = 0 } }";
    assert_eq!(firings(&load(&world(&events), "1837", &["check_days=1"])), ["1836-01 AAA 1", "1836-01 CCC 2"]);
}

/// Land, tags and ties change all the time, and the triggers look at all of them.
#[test]
fn a_turbulent_world_plays_as_in_the_naive_simulator() {
    let deeds = [
        (
            "any_neighbor_country = { NOT = { num_of_cities = THIS } }",
            "any_neighbor_country = { random_owned = { secede_province = THIS } }",
        ),
        (
            "num_of_cities = 2",
            "random_country = { random_country = { limit = { tag = THIS } random_owned = { secede_province = REL } } }",
        ),
        ("any_owned_province = { is_core = BBB } NOT = { exists = BBB }", "release_vassal = BBB"),
        ("NOT = { exists = UNI }", "add_country_modifier = { name = boom duration = 900 } change_tag = UNI"),
        ("tag = UNI NOT = { exists = AAA }", "change_tag = AAA"),
        (
            "any_state = { any_neighbor_province = { empty = yes } }",
            "any_owned = { random_empty_neighbor_province = { secede_province = THIS } }",
        ),
        (
            "war = no",
            "random_country = { limit = { exists = yes } war = { target = THIS } relation = { who = THIS value = -40 } }",
        ),
        (
            "any_greater_power = { OR = { truce_with = THIS NOT = { relation = { who = THIS value = 0 } } } }",
            "random_owned = { secede_province = DDD }",
        ),
        (
            "any_pop = { is_primary_culture = no location = { is_overseas = no } }",
            "random_state = { add_province_modifier = { name = bust duration = 400 } }",
        ),
    ];
    let mtth = "mean_time_to_happen = { months = 30 modifier = { factor = 0.3 any_owned_province = { has_province_modifier = bust } }
                modifier = { factor = 2 average_militancy = 2 } }";
    let countries = deeds.iter().enumerate().map(|(id, (trigger, effect))| {
        format!("country_event = {{ id = {id} trigger = {{ {trigger} }} {mtth} option = {{ {effect} }} }}\n")
    });
    let provinces = format!(
        "province_event = {{ id = 99 trigger = {{ owner = {{ war = no any_neighbor_country = {{ has_country_modifier = boom }} }} }}
         {mtth} option = {{ secede_province = CCC }} }}"
    );
    let scenario = world(&(countries.collect::<String>() + &provinces)).load(&["end=1876"]).unwrap();
    let mut campaign = Campaign::new(scenario.simulator());
    let firings: usize = (0..20).map(|number| compare(scenario.simulator(), &mut campaign, number).unwrap()).sum();
    assert!(firings > 1000);
    assert_eq!(compare_abreast(scenario.simulator(), &mut Convoy::new(scenario.simulator(), 20), 0, 20), Some(firings));
}

#[test]
fn the_example_plays_as_in_the_naive_simulator() {
    let scenario = Scenario::load("scenarios/three_rivers.toml").unwrap();
    assert!(scenario.warnings().is_empty());
    let mut campaign = Campaign::split(scenario.simulator(), 2);
    assert!((0..10).all(|number| compare(scenario.simulator(), &mut campaign, number) > Some(3)));
    assert!(compare_abreast(scenario.simulator(), &mut Convoy::new(scenario.simulator(), 4), 10, 4) > Some(12));
}

#[test]
#[ignore = "needs a real mod: name its folder in VICTORIA2_MOD"]
fn a_real_mods_first_five_years_play_as_in_the_naive_simulator() {
    let folder = std::env::var("VICTORIA2_MOD").unwrap();
    let end = Scenario::load(&folder).unwrap().model().calendar.month(60);
    let scenario =
        Scenario::load_with(&folder, &Options { settings: vec![format!("end={end}")], ..Options::default() }).unwrap();
    assert!(compare(scenario.simulator(), &mut Campaign::new(scenario.simulator()), 0) > Some(0));
}
