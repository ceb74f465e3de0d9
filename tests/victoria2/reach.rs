//! Why an event of a game's mod did not come, what is proved of it, and what comes if the game does its part.

use portent::model::{Month, Urgency};
use portent::study::{Odds, Reach};
use portent::{Options, Scenario};

use crate::support::Folder;
use crate::world::{event, load, world};

fn sent(id: usize, effect: &str) -> String {
    format!("country_event = {{ id = {id} is_triggered_only = yes option = {{ {effect} }} }}\n")
}

fn with_decisions(events: &str, decisions: &str) -> Folder {
    let folder = world(events);
    folder.write("decisions/all.txt", format!("political_decisions = {{ {decisions} }}"));
    folder
}

fn reaches(folder: &Folder) -> Vec<Reach> {
    load(folder, "1838", &[]).odds(3).unwrap().events.iter().map(|it| it.reach.unwrap()).collect()
}

fn codes(folder: &Folder) -> Vec<&'static str> {
    load(folder, "1838", &[]).model().outlook.problems.iter().map(|it| it.diagnostics[0].code).collect()
}

#[test]
fn each_reach_passes_to_what_is_sent_and_to_what_waits_for_a_flag() {
    let triggers = [
        ("tag = AAA", Reach::Seen),
        ("moon = full", Reach::Blocked),
        ("always = no has_global_flag = lost", Reach::Disabled),
        ("has_global_flag = cannot_trigger", Reach::Disabled),
        ("has_global_flag = lost", Reach::Impossible),
        ("tag = AAA tag = BBB", Reach::Impossible),
        ("war = yes NOT = { war = yes }", Reach::NeedsGame),
        ("civilized = yes civilized = no", Reach::Impossible),
        ("far_isles = { empty = no }", Reach::Impossible),
        ("check_variable = { which = v value = 1 }", Reach::Impossible),
        ("year = 1838", Reach::Later),
        ("ai = no", Reach::PlayerOnly),
        ("war = yes", Reach::NeedsGame),
        ("tag = REL", Reach::NeedsGame),
        ("tag = BBB owns = 1", Reach::NeedsGame),
        ("poor_strata_militancy = 9 NOT = { rich_strata_militancy = 3 }", Reach::NeedsGame),
        ("crisis_state_scope = { is_colonial = yes }", Reach::NeedsGame),
        ("FROM = { tag = AAA }", Reach::NeedsGame),
        ("war = no is_mobilised = yes", Reach::NeedsGame),
    ];
    for (trigger, expected) in triggers {
        let events = event(1, trigger, "set_global_flag = x country_event = 2")
            + &sent(2, "")
            + &event(3, "has_global_flag = x", "");
        assert_eq!(reaches(&world(&events)), [expected; 3], "{trigger}");
    }
}

#[test]
fn a_country_has_to_exist_on_whichever_way_an_event_takes() {
    let folder = world(
        &(event(1, "tag = REL", "")
            + &event(2, "war = yes", "country_event = 1 change_tag = UNI")
            + &sent(3, "")
            + &event(4, "", "REL = { country_event = 3 }")),
    );
    assert_eq!(reaches(&folder), [Reach::NeedsGame, Reach::NeedsGame, Reach::NeedsGame, Reach::Seen]);
}

#[test]
fn it_names_the_state_that_is_waited_for() {
    let events = event(1, "tag = AAA civilized = yes war = yes", "country_event = 2") + &sent(2, "");
    let odds = load(&world(&events), "1838", &[]).odds(2).unwrap();
    assert!(odds.events.iter().all(|it| it.needs == ["war"]) && odds.findings.is_empty(), "{:?}", odds.events);
}

#[test]
fn what_the_ai_never_does_is_for_players() {
    let asks = "country_event = { id = 1 trigger = { tag = AAA } fire_only_once = yes
        option = { ai_chance = { factor = 1 } } option = { country_event = 2 ai_chance = { factor = 5 modifier = { factor = 0 tag = AAA } } } }";
    let decisions = "bold = { potential = { tag = AAA } effect = { country_event = 3 } ai_will_do = { factor = 1 modifier = { factor = 0 ai = yes } } }";
    let folder = with_decisions(&(asks.to_owned() + &sent(2, "") + &sent(3, "")), decisions);
    assert_eq!(reaches(&folder), [Reach::Seen, Reach::PlayerOnly, Reach::PlayerOnly, Reach::PlayerOnly]);
}

#[test]
fn effects_that_only_the_game_runs_count_as_possible() {
    let tests = [
        "has_country_flag = beaten",
        "has_country_modifier = bust",
        "check_variable = { which = v value = 5 }",
        "has_global_flag = late",
    ];
    let events: String = (1..).zip(tests).map(|(id, test)| event(id, test, "")).collect();
    let folder = world(&(events + &sent(5, "") + &sent(6, "")));
    assert_eq!(reaches(&folder), [Reach::Impossible; 6]);
    let effects = "set_country_flag = beaten add_country_modifier = { name = bust duration = 9 } change_variable = { which = v value = 1 }";
    folder.write(
        "common/cb_types.txt",
        format!("humble = {{ on_po_accepted = {{ {effects} FROM = {{ country_event = 5 }} }} }}"),
    );
    folder.write("common/on_actions.txt", "on_battle_won = { 10 = 6 }");
    folder.write("history/countries/CCC - C.txt", "capital = 6 1861.1.1 = { set_global_flag = late }");
    assert_eq!(reaches(&folder), [Reach::NeedsGame; 6]);
}

#[test]
fn so_do_effects_in_a_scope_that_only_the_game_has() {
    for scope in ["FROM", "flashpoint_tag_scope", "XYZ"] {
        let events = event(1, "tag = AAA", &format!("{scope} = {{ country_event = 2 }}")) + &sent(2, "");
        assert_eq!(reaches(&world(&events)), [Reach::Seen, Reach::NeedsGame], "{scope}");
    }
}

#[test]
fn a_mod_that_asks_for_what_comes_before_month_one_counts_from_zero() {
    let months = |trigger: &str| {
        crate::world::firings(&load(&world(&event(1, &format!("tag = AAA {trigger}"), "")), "1838", &[]))
    };
    assert_eq!(months("year = 1837 NOT = { month = 1 }"), ["1837-01 AAA 1"]);
    assert_eq!(months("month = 3 OR = { month = 0 }"), ["1836-04 AAA 1"]);
    assert_eq!(months("month = 3"), ["1836-03 AAA 1"]);
}

#[test]
fn a_flag_follows_a_change_of_tag() {
    let events =
        event(1, "tag = AAA", "set_country_flag = proud") + &event(2, "tag = UNI has_country_flag = proud", "");
    assert_eq!(reaches(&world(&events))[1], Reach::Impossible);
    assert_eq!(reaches(&world(&(events + &event(3, "tag = AAA year = 1837", "change_tag = UNI"))))[1], Reach::Seen);
}

#[test]
fn a_misspelt_flag_is_one_finding_before_all_that_is_harmless() {
    let harmless: String = (0..30).map(|n| format!("has_country_flag = omen_{n} ")).collect();
    let events = event(1, &format!("NOT = {{ {harmless} }}"), "set_global_flag = treaty_signed")
        + &event(2, "has_global_flag = treaty_singed", "country_event = 3")
        + &sent(3, "")
        + &event(4, "has_global_flag = Treaty_Singed", "");
    let findings = load(&world(&events), "1838", &[]).odds(2).unwrap().findings;
    assert_eq!((findings[0].events.len(), findings[0].help.as_str()), (3, "Did you mean `treaty_signed`?"));
    assert!(findings[0].message.ends_with("so 3 events can never happen in these files."), "{}", findings[0].message);
    assert!(findings.len() == 2 && findings[1].urgency == Urgency::Minor);
    assert!(findings[1].message.contains("and 29 more like it"), "{}", findings[1].message);
}

#[test]
fn a_flag_is_offered_if_it_is_a_word_apart_but_not_if_it_is_a_number_apart() {
    let help = |tested: &str| {
        let events = event(1, "", "set_global_flag = will_not_hold_congress set_global_flag = claimed_isle_12")
            + &event(2, &format!("has_global_flag = {tested}"), "");
        load(&world(&events), "1838", &[]).warnings()[0].help.clone().unwrap()
    };
    for tested in ["will_not_congress", "will_not_hold_the_congress"] {
        assert_eq!(help(tested), "did you mean `will_not_hold_congress`?");
    }
    assert!(help("claimed_isle_13").starts_with("set it"));
}

#[test]
fn an_event_that_rests_between_firings_or_is_slow_is_no_pressing_spam() {
    let urgencies = |months: u32, effect: &str| -> Vec<Urgency> {
        let event = format!(
            "country_event = {{ id = 1 trigger = {{ tag = AAA NOT = {{ has_country_modifier = boom }} }}
             mean_time_to_happen = {{ months = {months} }} option = {{ {effect} }} }}"
        );
        load(&world(&event), "1860", &[]).odds(3).unwrap().findings.iter().map(|it| it.urgency).collect()
    };
    assert_eq!(urgencies(1, ""), [Urgency::Likely]);
    assert_eq!(urgencies(10, ""), [Urgency::Minor]);
    assert_eq!(urgencies(1, "add_country_modifier = { name = boom duration = 300 }"), []);
}

#[test]
fn a_decision_or_a_pair_that_pays_for_ever_is_found() {
    let decision = |name: &str, potential: &str, effect: &str| {
        format!("{name} = {{ potential = {{ {potential} }} effect = {{ {effect} }} ai_will_do = {{ factor = 0 }} }}\n")
    };
    let on = decision("on", "tag = AAA NOT = { has_country_flag = lit }", "set_country_flag = lit prestige = 5");
    let off = |more: &str, cost: &str| {
        decision("off", &format!("has_country_flag = lit {more}"), &format!("clr_country_flag = lit {cost}"))
    };
    let endless = [
        decision("a", "owns = 1", "prestige = 1"),
        decision("a", "owns = 1", "research_points = 50"),
        on.clone() + &off("", "prestige = -1"),
    ];
    let bounded = [
        on.clone(),
        (on.clone() + &off("primary_culture = sandy", "")),
        on.clone() + &off("", "prestige = -5"),
        (on + &off("NOT = { tag = AAA }", "")).replace("_country_", "_global_"),
        decision("a", "owns = 1", "prestige = 1 treasury = -100"),
        decision("a", "ai = yes", "prestige = 1"),
        decision("a", "owns = 1", "prestige = 1 # portent: repeats\n"),
        decision("a", "average_militancy = 3", "prestige = 1 any_pop = { militancy = -1 }"),
        decision("a", "NOT = { has_global_flag = done }", "prestige = 1 country_event = 1"),
    ];
    let events = sent(1, "set_global_flag = done") + &event(2, "", "country_event = 1");
    for (cases, expected) in [(&endless[..], &["endless-decision"][..]), (&bounded[..], &[])] {
        cases.iter().for_each(|it| assert_eq!(codes(&with_decisions(&events, it)), expected, "{it}"));
    }
}

fn supposing(events: &str, target: &str, from: Option<Month>) -> Odds {
    let settings = ["end=1842", "war.outbreak=0"].map(String::from).into();
    let options = Options { settings, suppose: vec![target.into()], suppose_from: from, ..Options::default() };
    Scenario::load_with(world(events).path(""), &options).unwrap().odds(1500).unwrap()
}

#[test]
fn supposing_opens_the_ways_to_one_event_and_no_other() {
    let slow = |id, trigger: &str, effect: &str| {
        event(id, trigger, effect).replace("trigger =", "mean_time_to_happen = { years = 3 } trigger =")
    };
    let events = slow(1, "tag = BBB war = yes NOT = { civilized = yes }", "set_global_flag = fallen")
        + &event(
            2,
            "tag = AAA has_global_flag = fallen owns = 4",
            "random_owned = { limit = { owner = { badboy = 1 } } owner = { country_event = 3 } }",
        )
        + &sent(3, "")
        + &slow(4, "tag = AAA war = yes", "");
    let odds = supposing(&events, "3", None);
    let supposed: Vec<_> = odds.supposed.iter().map(|it| (it.test.as_str(), it.holds, it.position.line)).collect();
    let expected = [
        ("war = yes", true, 1),
        ("NOT = { civilized = yes }", true, 1),
        ("owns = 4", true, 2),
        ("badboy = 1", true, 2),
    ];
    assert_eq!(supposed, expected);
    let is_near = |odds: &Odds, months: f64| {
        (odds.event("3").unwrap().chance.value - (1.0 - (-months / 36.0).exp())).abs() < 0.04
    };
    assert!(is_near(&odds, 71.0) && odds.event("4").unwrap().reach == Some(Reach::NeedsGame));
    assert!(is_near(&supposing(&events, "3", Some(Month::new(1840, 7))), 17.0));
}

#[test]
fn what_only_the_game_sends_or_sets_is_supposed_too() {
    let folder = world(
        &(sent(1, "set_global_flag = x") + &event(2, "tag = AAA has_global_flag = x has_country_flag = beaten", "")),
    );
    folder.write("common/on_actions.txt", "on_battle_won = { 1 = 1 }");
    folder.write("common/cb_types.txt", "humble = { on_po_accepted = { set_country_flag = beaten } }");
    let why = folder.command("why . 2 -n 2 --set end=1838").output().unwrap().stdout;
    let why = String::from_utf8(why).unwrap();
    let offered = why.lines().last().unwrap().trim().strip_prefix("portent ").unwrap();
    let odds = folder.command(&format!("{offered} --format json")).output().unwrap().stdout;
    let odds: serde_json::Value = serde_json::from_slice(&odds).unwrap();
    assert!(odds["events"][1]["chance"]["value"] == 1.0 && odds["supposed"].as_array().unwrap().len() == 2, "{odds}");
}

#[test]
fn a_country_that_an_event_is_for_is_supposed_to_exist() {
    let odds = supposing(&event(1, "tag = REL", ""), "1", Some(Month::new(1839, 1)));
    assert_eq!((odds.supposed[0].test.as_str(), odds.events[0].chance.value), ("REL exists", 1.0));
    assert!(odds.events[0].first.unwrap().p10 >= 1839.0);
}
