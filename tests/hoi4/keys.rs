//! What conditions and effects mean.

use crate::world::{event, firings, load, world};

/// Effects for AAA; then conditions that hold for it 20 days later; and then one that fails.
const CASES: &[(&str, &str, &str)] = &[
    (
        "",
        "tag = AAA is_a = yes owns_state = 2 date > 1936.1.20 date < 1936.1.23 blue > 0.7 has_government = blue",
        "has_government = BBB",
    ),
    ("", "NOT = { tag = BBB tag = CCC } OR = { tag = BBB is_ai = yes }", "NOT = { tag = BBB tag = AAA }"),
    (
        "",
        "if = { limit = { tag = BBB } always = no }",
        "if = { limit = { tag = BBB } always = yes else = { always = no } }",
    ),
    (
        "",
        "count_triggers = { amount = 2 tag = AAA tag = BBB exists = yes }",
        "count_triggers = { amount = 2 tag = AAA tag = BBB }",
    ),
    (
        "",
        "4 = { has_state_flag = old owner = { borders_prev = no } } BBB = { borders_prev = yes }",
        "CCC = { borders_prev = yes }",
    ),
    (
        "",
        "any_owned_state = { is_core_of = REL region = 7 } arms_factory = 2",
        "all_owned_state = { is_core_of = ROOT }",
    ),
    (
        "",
        "any_other_country = { any_owned_state = { is_core_of = PREV PREV.PREV = { tag = AAA } } }",
        "overlord = { always = yes }",
    ),
    (
        "",
        "has_game_rule = { rule = path option = ANY } CHF = { tag = CCC }",
        "has_game_rule = { rule = path option = LEFT }",
    ),
    ("", "counts_states = yes check_variable = { n = 13 }", "BBB = { counts_states = yes } check_variable = { n > 1 }"),
    (
        "set_country_flag = a set_country_flag = { flag = b days = 10 value = 1 }",
        "has_country_flag = { flag = a days > 19 }",
        "has_country_flag = b",
    ),
    (
        "set_global_flag = { flag = a value = 2 } modify_global_flag = { flag = a value = 3 }",
        "has_global_flag = { flag = a value = 5 }",
        "has_global_flag = { flag = a days > 30 }",
    ),
    (
        "1 = { set_state_flag = { flag = a days = 30 value = 1 } set_state_flag = { flag = b days = 5 value = 1 } }",
        "1 = { has_state_flag = a }",
        "1 = { has_state_flag = b }",
    ),
    (
        "BBB = { set_country_flag = met_@ROOT }",
        "BBB = { has_country_flag = met_AAA has_country_flag = met_@PREV }",
        "BBB = { has_country_flag = met_CCC }",
    ),
    (
        "set_variable = { x = 0.1 } add_to_variable = { x = 0.2 } divide_variable = { var = x value = 3 }",
        "check_variable = { x = 0.1 } has_variable = x",
        "BBB = { has_variable = x }",
    ),
    (
        "set_temp_variable = { n = 4 } double = yes set_variable = { BBB.x = n }",
        "check_variable = { BBB.x = 8 } check_variable = { x?5 = 5 }",
        "check_variable = { n = 8 }",
    ),
    (
        "set_variable = { global.who = BBB.id } set_variable = { where = 5 } var:where = { mark = yes }",
        "var:global.who = { tag = BBB } check_variable = { 5.marked = 1 }",
        "check_variable = { marked = 1 }",
    ),
    (
        "set_variable = { x@BBB = 3 } set_variable = { s = mtth:score }",
        "check_variable = { x@BBB = 3 } check_variable = { s = 10 }",
        "check_variable = { x@CCC = 3 }",
    ),
    (
        "every_other_country = { add_to_array = { ROOT.others = THIS } } remove_from_array = { others = CCC } for_each_scope_loop = { array = others set_country_flag = a }",
        "check_variable = { others^num = 1 } is_in_array = { others = BBB } all_of_scopes = { array = others has_country_flag = a }",
        "CCC = { has_country_flag = a }",
    ),
    (
        "for_loop_effect = { start = 1 end = 4 add_to_array = { list = v } } for_each_loop = { array = list add_to_variable = { x = v } } find_highest_in_array = { array = list value = top } set_variable = { y = top }",
        "check_variable = { x = 6 } check_variable = { y = 3 } check_variable = { list^1 = 2 }",
        "any_of = { array = list check_variable = { v > 3 } }",
    ),
    (
        "while_loop_effect = { limit = { always = yes } add_to_variable = { x = 1 } }",
        "check_variable = { x = 1000 }",
        "is_in_array = { owned_states = 4 }",
    ),
    (
        "set_variable = { i1 = token:calm } meta_effect = { text = { add_ideas = [I] set_country_flag = f_[N] } I = \"[?i1.GetTokenKey]\" N = two }",
        "has_idea = calm has_country_flag = f_two",
        "has_idea = brief",
    ),
    ("add_ideas = { calm heavy clerk }", "has_stability > 0.69 has_idea = heavy has_idea = clerk", "has_idea = light"),
    (
        "add_timed_idea = { idea = calm days = 10 } add_timed_idea = { idea = brief days = 10 }",
        "has_country_flag = stirred has_stability < 0.51",
        "OR = { has_idea = calm has_idea = brief }",
    ),
    (
        "add_timed_idea = { idea = brief days = 10 } modify_timed_idea = { idea = brief days = 20 } add_ideas = wartime",
        "has_idea = brief",
        "has_idea = wartime",
    ),
    (
        "add_popularity = { ideology = red popularity = 0.25 } set_politics = { ruling_party = red }",
        "blue < 0.51 has_government = BBB",
        "blue < 0.49",
    ),
    (
        "retire_country_leader = yes",
        "has_country_leader = { character = AAA_second } has_country_leader_with_trait = sly",
        "has_character = AAA_first",
    ),
    (
        "AAA_second = { promote_character = yes set_character_flag = a }",
        "AAA_second = { is_country_leader = yes has_character_flag = a }",
        "has_country_leader = { character = AAA_first }",
    ),
    ("4 = { give_to_prev = yes }", "owns_state = 4 controls_state = 4", "country_exists = BBB"),
    (
        "release_puppet = REL",
        "REL = { is_puppet_of = ROOT owns_state = 3 is_neighbor_of = BBB capital_scope = { state = 3 } }",
        "is_neighbor_of = BBB",
    ),
    (
        "create_faction = ours add_to_faction = BBB CCC = { declare_war_on = { target = BBB type = annex_everything } }",
        "is_faction_leader = yes has_war_with = CCC has_defensive_war = yes",
        "has_offensive_war = yes",
    ),
    (
        "declare_war_on = { target = BBB } white_peace = BBB add_opinion_modifier = { target = BBB modifier = fond }",
        "has_opinion = { target = BBB value > 29 }",
        "has_war = yes",
    ),
    (
        "start_civil_war = { ideology = red states = { 2 } set_country_flag = rival }",
        "has_civil_war = yes has_war_with = RIV RIV = { original_tag = AAA has_government = red owns_state = 2 }",
        "has_country_flag = rival",
    ),
    (
        "BBB = { save_global_event_target_as = chief }",
        "CHF = { tag = BBB } event_target:chief = { has_government = red }",
        "has_event_target = nobody",
    ),
    (
        "set_power_balance = { id = scales } add_power_balance_value = { id = scales value = 0.5 }",
        "has_country_flag = tipped is_power_balance_in_range = { id = scales range = high }",
        "power_balance_value = { id = scales value < 0.59 }",
    ),
    (
        "random_owned_state = { prioritize = { 2 } add_dynamic_modifier = { modifier = m } }",
        "2 = { has_dynamic_modifier = { modifier = m } }",
        "has_dynamic_modifier = { modifier = m }",
    ),
];

#[test]
fn each_key_does_what_the_game_does() {
    for (effects, holds, fails) in CASES {
        let sends = "country_event = { id = t.2 days = 20 } country_event = { id = t.3 days = 20 }";
        let events = [
            event("t.1", &format!("immediate = {{ {effects} {sends} }}")),
            event("t.2", &format!("trigger = {{ {holds} }}")),
            event("t.3", &format!("trigger = {{ {fails} }}")),
        ];
        let scenario = load(&world("country_event = { id = t.1 days = 1 }", &events.concat()), "1936-02", &[]);
        assert_eq!(firings(&scenario), ["1936-01-02 AAA t.1", "1936-01-22 AAA t.2"], "{effects}\n{holds}\n{fails}");
        let is_a_misreading = |code: &str| ["unknown-key", "undefined-name", "bad-value"].contains(&code);
        assert!(!scenario.warnings().iter().any(|it| is_a_misreading(it.code)), "{:?}", scenario.warnings());
    }
}
