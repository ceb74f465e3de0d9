//! `why` speaks of a mod in its own words, and blames only what its author wrote.

use crate::world::{event, load, world};

fn causes(events: &str, hooks: &str, id: &str) -> Vec<String> {
    let folder = world(events);
    folder.write("common/on_actions.txt", hooks);
    let why = load(&folder, "1838", &[]).why(id, 2).unwrap();
    why.root_causes.into_iter().map(|cause| cause.message).collect()
}

#[test]
fn each_cause_is_named_in_the_games_words() {
    let sent = "country_event = { id = 1 is_triggered_only = yes }\n";
    let waiting = |trigger: &str| event(1, &format!("tag = AAA {trigger}"), "");
    let cases = [
        (
            waiting("has_global_flag = truce") + &event(2, "tag = BBB", "set_country_flag = truce"),
            "`truce` is tested as a global flag, but is only set as a country flag.",
        ),
        (
            waiting("has_country_flag = mine") + &event(2, "tag = AAA", "any_owned = { set_province_flag = mine }"),
            "`mine` is tested as a country flag, but is only set as a province flag.",
        ),
        (
            waiting("has_country_flag = pact") + &event(2, "tag = BBB", "set_country_flag = pact"),
            "`pact` is only set for BBB, not for AAA.",
        ),
        (waiting("wires = 1") + &event(2, "tag = AAA", "wires = 0"), "It comes from what stands in for the game."),
        (waiting("owns = 6"), "`owns = 6` never holds. `owner` starts as \"CCC\" for province 6"),
        (waiting("BBB = { civilized = yes prestige = 40 }"), "`prestige` of BBB is always 5"),
        (waiting("any_owned_province = { is_colonial = no life_rating = 99 }"), "`life_rating = 99` never holds"),
        (
            waiting("check_variable = { which = debt value = 2 }")
                + &event(2, "year = 1900", "change_variable = { which = debt value = 2 }")
                + &event(3, "always = no", "change_tag = UNI"),
            "In `2`, `year = 1900` never holds.",
        ),
        (
            sent.to_owned() + &event(2, "tag = AAA", "UNI = { country_event = 1 }"),
            "comes to UNI, which does not exist at the time. It is fired by `2`.",
        ),
        (
            sent.to_owned() + &event(2, "tag = AAA", "overlord = { country_event = 1 }"),
            "`overlord = { ... }` finds nobody",
        ),
        (
            sent.to_owned()
                + &event(
                    2,
                    "tag = AAA",
                    "any_country = { limit = { civilized = yes money = 99999999 } country_event = 1 }",
                ),
            "`money = 99999999` never holds",
        ),
        (
            sent.to_owned()
                + &event(
                    2,
                    "tag = AAA",
                    "ai_chance = { factor = 9 modifier = { factor = 0 civilized = yes } } country_event = 1 } option = { ai_chance = { factor = 1 }",
                ),
            "`civilized = yes` always holds when the choice is made, and brings a factor of 0",
        ),
    ];
    for (events, words) in cases {
        let causes = causes(&events, "", "1");
        assert!(
            matches!(&causes[..], [cause] if cause.contains(words) && !cause.contains("flag:")),
            "{words}: {causes:#?}"
        );
    }
}

#[test]
fn an_event_of_a_hook_is_followed_to_its_trigger() {
    let events =
        "country_event = { id = 1 is_triggered_only = yes trigger = { civilized = yes has_country_flag = never } }
        country_event = { id = 2 is_triggered_only = yes }";
    let causes = causes(events, "on_yearly_pulse = { 5 = 1 5 = 2 }", "1");
    assert!(matches!(&causes[..], [cause] if cause.contains("`has_country_flag = never` never holds")), "{causes:#?}");
}

#[test]
fn a_decision_that_a_factor_vetoes_says_so() {
    let folder = world("");
    let will = "ai_will_do = { factor = 1 modifier = { factor = 0 war = no } }";
    folder.write(
        "decisions/all.txt",
        format!("political_decisions = {{ arm = {{ potential = {{ tag = AAA }} {will} }} }}"),
    );
    let why = load(&folder, "1838", &[]).why("arm", 2).unwrap();
    let [cause] = &why.root_causes[..] else { panic!("{:#?}", why.root_causes) };
    assert!(cause.message.contains("`war = no` always holds, and brings a factor of 0"), "{}", cause.message);
}
