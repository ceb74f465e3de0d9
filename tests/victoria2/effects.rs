//! Each effect, run by AAA in the first month, and a condition that holds only afterwards.

use crate::world::{event, firings, load, rate, warnings, world};

/// Each line is `effect | condition`. DDD asks the condition, of AAA.
fn check(cases: &str) {
    check_with(&[], cases);
}

/// With more files, or others in place of the usual ones.
fn check_with(files: &[(&str, &str)], cases: &str) {
    for (effect, condition) in cases.lines().filter_map(|line| line.split_once('|')) {
        let events = event(1, "tag = AAA", effect) + &event(2, &format!("tag = DDD AAA = {{ {condition} }}"), "");
        let folder = world(&events);
        files.iter().for_each(|(name, text)| folder.write(name, text));
        let scenario = load(&folder, "1836-03", &[]);
        assert_eq!(warnings(&scenario), [""; 0], "{effect}");
        assert_eq!(firings(&scenario), ["1836-01 AAA 1", "1836-02 DDD 2"], "{effect}");
    }
}

#[test]
fn flags_modifiers_and_variables() {
    check(
        "set_country_flag = 2nd_wind | has_country_flag = 2ND_WIND
         clr_country_flag = proud | NOT = { has_country_flag = proud }
         4 = { set_country_flag = x } | BBB = { has_country_flag = x }
         set_global_flag = x clr_global_flag = dawn | has_global_flag = x NOT = { has_global_flag = dawn }
         set_country_flag = boom | has_country_flag = boom NOT = { has_country_modifier = boom }
         add_country_modifier = { name = boom duration = -1 } | has_country_modifier = boom
         add_country_modifier = { name = boom duration = 9 } remove_country_modifier = boom prestige = 1 | prestige = 51 NOT = { has_country_modifier = boom }
         west = { add_province_modifier = { name = bust duration = 90 } } 1 = { remove_province_modifier = bust } | 2 = { has_province_modifier = bust } NOT = { 1 = { has_province_modifier = bust } }
         set_variable = { which = n value = 2 } change_variable = { which = n value = 3 } | check_variable = { which = n value = 5 }
         enable_canal = 1 enable_ideology = red | is_canal_enabled = 1 is_ideology_enabled = red
         great_wars_enabled = yes world_wars_enabled = yes | great_wars_enabled = yes world_wars_enabled = yes",
    );
}

#[test]
fn a_countrys_own_state() {
    check(
        "prestige = 10 prestige_factor = 0.5 | prestige = 90 NOT = { prestige = 91 }
         badboy = -5 badboy = 10 | badboy = 0.5 NOT = { badboy = 0.501 }
         treasury = 10 money = 10 any_pop = { money = 99 } | money = 5020 NOT = { money = 5021 }
         government = senate nationalvalue = joy tech_school = new | government = senate nationalvalue = joy tech_school = new
         civilized = no religion = moon | civilized = no religion = moon
         primary_culture = DDD | primary_culture = sandy
         add_accepted_culture = odd remove_accepted_culture = lower | accepted_culture = odd NOT = { accepted_culture = lower }
         BBB = { add_accepted_culture = union } | BBB = { accepted_culture = upper NOT = { accepted_culture = sandy } }
         activate_technology = wires | wires = 1
         activate_invention = morse | invention = morse
         political_reform = many social_reform = alms | votes = many care = alms
         economic_reform = barter military_reform = mob votes = many | mint = barter drill = mob votes = many
         remove_random_economic_reforms = 2 | mint = barter drill = ranks
         remove_random_military_reforms = 1 | mint = coins drill = mob
         ruling_party_ideology = whig | ruling_party_ideology = whig trade = open
         upper_house = { ideology = whig value = 1 } plurality = 5 | whig = 62.5 NOT = { whig = 63 } plurality = 15
         election = yes | election = yes",
    );
}

#[test]
fn land_changes_hands() {
    check(
        "capital = 2 | capital = 2
         add_core = 5 remove_core = 4 | 5 = { is_core = AAA } NOT = { is_core = 4 }
         5 = { add_core = THIS } 3 = { remove_core = REL } | is_core = 5 NOT = { REL = { is_core = 3 } }
         1 = { trade_goods = salt life_rating = 5 is_slave = no } | 1 = { trade_goods = salt life_rating = 35 is_slave = no }
         1 = { fort = 1 infrastructure = 2 naval_base = -6 } | 1 = { has_building = fort has_building = railroad NOT = { has_building = naval_base } }
         lords = { pop_type = herders } | 1 = { has_pop_type = herders NOT = { has_pop_type = lords } }
         3 = { any_pop = { pop_type = lords } } | 3 = { has_pop_type = lords NOT = { has_pop_type = herders } }
         3 = { secede_province = BBB } | NOT = { number_of_states = 3 } BBB = { num_of_cities = 2 NOT = { number_of_states = 2 } }
         2 = { secede_province = REL } | exists = REL REL = { capital = 2 } neighbour = REL 3 = { is_overseas = yes }
         1 = { secede_province = QQQ } | 1 = { empty = yes } number_of_states = 3 NOT = { capital = 1 capital = 7 }
         inherit = BBB | owns = 4 NOT = { exists = BBB alliance_with = BBB is_sphere_leader_of = BBB }
         annex_to = BBB | exists = no BBB = { num_of_cities = 5 } CCC = { is_vassal = no } has_country_flag = proud
         release = REL | REL = { owns = 3 is_vassal = no }
         release_vassal = REL | REL = { owns = 3 } is_our_vassal = REL num_of_vassals_no_substates = 1
         release_vassal = CCC | CCC = { is_vassal = no is_substate = no }",
    );
}

#[test]
fn a_country_keeps_its_state_under_a_new_tag() {
    check(
        "change_tag = UNI | exists = no UNI = { owns = 7 capital = 1 has_country_flag = proud looms = 1 prestige = 50 mint = coins }
         change_tag = culture | UNI = { is_core = 4 alliance_with = BBB is_our_vassal = CCC is_sphere_leader_of = BBB } NOT = { is_core = 4 }
         change_tag = UNI | BBB = { relation = { who = UNI value = 120 } alliance_with = UNI NOT = { alliance_with = AAA } }
         change_tag = UNI prestige = 7 BBB = { annex_to = THIS } | UNI = { prestige = 57 owns = 4 } exists = no
         change_tag_no_core_switch = UNI prestige = 1 | prestige = 51 exists = yes UNI = { ai = yes }",
    );
}

#[test]
fn ties() {
    check(
        "relation = { who = BBB value = 150 } relation = { who = BBB value = -10 } | BBB = { relation = { who = AAA value = 190 } NOT = { relation = { who = AAA value = 191 } } }
         create_alliance = DDD leave_alliance = BBB | DDD = { alliance_with = AAA } NOT = { BBB = { alliance_with = AAA } }
         military_access = DDD military_access = BBB end_military_access = BBB | military_access = DDD NOT = { military_access = BBB }
         create_vassal = BBB | BBB = { vassal_of = AAA is_substate = no }
         neutrality = yes | NOT = { num_of_allies = 1 num_of_vassals = 1 is_sphere_leader_of = BBB }
         war = { target = DDD } | war = yes DDD = { war_with = AAA war_countries = { tag = AAA } }
         war = { target = DDD } end_war = DDD prestige = 1 | prestige = 51 war = no NOT = { truce_with = DDD }
         war = { target = BBB } war = { attacker_goal = { } call_ally = yes } | war = yes BBB = { war_with = CCC }
         casus_belli = { target = BBB months = 6 } add_casus_belli = { target = DDD months = 6 } | casus_belli = BBB DDD = { casus_belli = AAA }
         war = { target = BBB } 4 = { change_controller = THIS } | controls = 4",
    );
}

#[test]
fn scopes() {
    check(
        "any_owned = { limit = { is_core = THIS } life_rating = 70 } | 2 = { life_rating = 70 } NOT = { 3 = { life_rating = 1 } }
         random_owned = { owner = { prestige = 1 } } | prestige = 51 NOT = { prestige = 52 }
         random_owned = { limit = { owner = { war = yes } } owner = { prestige = 9 } } prestige = 1 | prestige = 51 NOT = { prestige = 52 }
         all_core = { secede_province = THIS } | owns = 4
         any_state = { owner = { prestige = 1 } } | prestige = 53 NOT = { prestige = 54 }
         random_state = { limit = { is_slave = yes } random_province = { limit = { is_capital = no } secede_province = BBB } } | BBB = { owns = 2 }
         1 = { state_scope = { add_core = DDD } } | DDD = { is_core = 1 is_core = 2 NOT = { is_core = 3 } }
         capital_scope = { add_core = DDD } | DDD = { is_core = 1 }
         any_country = { set_country_flag = x } | REL = { has_country_flag = x } NOT = { has_country_flag = x }
         random_country = { limit = { owns = 4 } annex_to = THIS } | owns = 4
         any_neighbor_country = { government = senate } | BBB = { government = senate } NOT = { CCC = { government = senate } }
         any_substate = { overlord = { prestige = 1 } } BBB = { sphere_owner = { prestige = 1 } THIS = { prestige = 1 } } | prestige = 53
         3 = { any_neighbor_province = { add_core = DDD } } | DDD = { is_core = 2 is_core = 4 }
         3 = { random_neighbor_province = { limit = { owned_by = BBB } secede_province = THIS } } | owns = 4
         4 = { random_empty_neighbor_province = { secede_province = THIS } } | owns = 5 5 = { is_colonial = yes }
         random_pop = { limit = { culture = sandy } location = { secede_province = DDD } } | DDD = { owns = 3 }
         rich_strata = { location = { add_core = DDD } } | DDD = { is_core = 1 NOT = { is_core = 3 } }",
    );
}

#[test]
fn lots_are_drawn_by_their_weights() {
    let sent = |id: usize| format!("country_event = {{ id = {id} is_triggered_only = yes }}\n");
    let effect = "random = { chance = 30 country_event = 2 } random_list = { 25 = { country_event = 3 } 25 = { } 50 = { country_event = 4 } }";
    let scenario = load(&world(&(event(1, "tag = AAA", effect) + &sent(2) + &sent(3) + &sent(4))), "1836-02", &[]);
    for (id, share) in [("2", 0.3), ("3", 0.25), ("4", 0.5)] {
        assert!((rate(&scenario, id, 4000) - share).abs() < 0.03, "{id}");
    }
}

#[test]
fn a_new_country_takes_after_the_one_that_it_comes_from() {
    check(
        "badboy = 5 release = REL | REL = { exists = yes civilized = yes government = crown looms = 1 mint = coins tory = 75 NOT = { badboy = 0.1 } }
         activate_invention = morse 2 = { secede_province = UNI } | UNI = { invention = morse nationalvalue = duty accepted_culture = lower }
         release_vassal = REL | REL = { in_sphere = AAA } any_sphere_member = { tag = REL }
         DDD = { add_core = 4 } BBB = { release = DDD } | DDD = { owns = 4 civilized = no }",
    );
}

#[test]
fn land_brings_its_people_and_sheds_what_was_given_for_a_time() {
    check(
        "1 = { secede_province = BBB } | pop_majority_culture = sandy pop_majority_religion = moon BBB = { pop_majority_culture = upper }
         1 = { secede_province = BBB } | 2 = { is_state_capital = yes NOT = { state_scope = { culture = upper } } }
         1 = { add_core = BBB } | 1 = { any_pop = { type = lords has_culture_core = yes } }
         2 = { add_province_modifier = { name = boom duration = 99 } add_province_modifier = bust secede_province = BBB } | 2 = { has_province_modifier = bust NOT = { has_province_modifier = boom } }
         2 = { add_province_modifier = { name = boom duration = 99 } } change_tag = UNI | 2 = { owned_by = UNI has_province_modifier = boom }
         2 = { secede_province = FROM religion = moon any_owned = { add_core = DDD } } | owns = 2 religion = sun DDD = { is_core = 2 NOT = { is_core = 1 } }
         BBB = { annex_to = null } | 4 = { empty = yes }
         1 = { life_rating = -99 life_rating = 1 change_terrain = marsh } | 1 = { life_rating = 1 terrain = marsh }
         build_factory_in_capital_state = salt_factory | 2 = { has_building = salt_factory has_factories = yes }
         build_fort_in_capital = { in_whole_capital_state = yes } build_railway_in_capital = { in_whole_capital_state = no } | 2 = { has_building = fort NOT = { has_building = railroad } }",
    );
}

#[test]
fn one_tie_undoes_another() {
    check(
        "military_access = DDD | military_access = DDD NOT = { DDD = { military_access = AAA } }
         war = { target = DDD } create_vassal = DDD | is_our_vassal = DDD war = no
         create_vassal = BBB | BBB = { NOT = { num_of_allies = 1 } }
         war = { target = BBB } | NOT = { alliance_with = BBB }
         BBB = { neutrality = yes } | BBB = { part_of_sphere = no } NOT = { any_sphere_member = { tag = BBB } }
         change_tag = UNI | UNI = { any_sphere_member = { tag = BBB } }
         relation = { with = DDD value = 5 } modify_relation = { tag = DDD relation = 5 } | relation = { who = DDD value = 10 }
         casus_belli = { target = BBB months = 0 } casus_belli = { target = BBB months = 1 } | casus_belli = BBB
         casus_belli = { target = 8 months = 9 } | casus_belli = DDD
         add_casus_belli = { target = BBB } this_remove_casus_belli = { target = BBB } prestige = 1 | prestige = 51 NOT = { BBB = { casus_belli = AAA } }",
    );
}

#[test]
fn the_first_active_party_that_the_government_allows_rules() {
    let parties = "party = { name = old ideology = tory } party = { name = gone ideology = whig end_date = 1836.1.1 }
                   party = { name = new ideology = whig } party = { name = newer ideology = whig }";
    check_with(
        &[
            ("common/countries/A.txt", parties),
            ("common/governments.txt", "crown = { tory = yes } senate = { whig = yes }"),
        ],
        "ruling_party_ideology = whig | ruling_party = new
         ruling_party_ideology = red prestige = 1 | prestige = 51 ruling_party_ideology = tory
         government = senate | ruling_party = new ideology = whig
         BBB = { ruling_party_ideology = THIS } | BBB = { ideology = tory }",
    );
}

#[test]
fn cultures_money_and_what_project_alice_adds() {
    check(
        "primary_culture = lower add_accepted_culture = lower | primary_culture = lower NOT = { accepted_culture = lower }
         DDD = { add_accepted_culture = this_union } | DDD = { accepted_culture = upper accepted_culture = lower }
         treasury = -9000 treasury = 1 | money = 1 NOT = { money = 2 }
         remove_country_flag = proud clear_global_flag = dawn set_news_flag = x | has_news_flag = x NOT = { has_country_flag = proud has_global_flag = dawn }
         increment_variable = n increment_variable = n decrement_variable = n | check_variable = { which = n value = 1 } NOT = { check_variable = { which = n value = 2 } }
         if = { limit = { tag = BBB } prestige = 9 } else_if = { limit = { tag = AAA } prestige = 1 } else = { prestige = 9 } | prestige = 51 NOT = { prestige = 52 }
         hidden_tooltip = { random_greater_power = { random_neighbor_country = { prestige = 1 } } } | BBB = { prestige = 6 }
         any_existing_country_except_scoped = { set_country_flag = x } | BBB = { has_country_flag = x } NOT = { has_country_flag = x REL = { has_country_flag = x } }
         4 = { any_empty_neighbor_province = { add_core = THIS } } | is_core = 5 NOT = { is_core = 3 }",
    );
}

/// AAA has 1,500 people: 900 herders and 100 lords in province 1, and 500 herders in 3. Both means start at 2.
#[test]
fn an_effect_on_pops_moves_their_country_by_their_share() {
    let near = |key: &str, value: f64| format!("{key} = {} NOT = {{ {key} = {} }}", value - 0.001, value + 0.001);
    let cases = [
        ("any_pop = { militancy = 3 }", near("average_militancy", 5.0)),
        (
            "any_pop = { consciousness = 20 }",
            near("average_consciousness", 10.0) + " NOT = { BBB = { consciousness = 3 } }",
        ),
        ("lords = { consciousness = 3 militancy = 6 }", near("average_consciousness", 2.2) + &near(" militancy", 2.4)),
        ("any_pop = { limit = { culture = sandy } militancy = -9 }", near("average_militancy", 4.0 / 3.0)),
        ("1 = { any_pop = { militancy = 3 } }", near("average_militancy", 4.0)),
        ("any_state = { limit = { is_slave = yes } poor_strata = { militancy = 5 } }", near("average_militancy", 5.0)),
        ("random_pop = { limit = { type = lords } militancy = 3 }", near("average_militancy", 2.2)),
        ("any_pop = { scaled_militancy = { ideology = whig factor = 4 } }", near("average_militancy", 3.0)),
        ("any_pop = { scaled_consciousness = { issue = open factor = 4 } }", near("average_consciousness", 2.2)),
        ("3 = { literacy = 0.3 }", near("literacy", 0.5)),
        ("3 = { secede_province = BBB } lords = { militancy = 5 }", near("average_militancy", 2.5)),
    ];
    check(&cases.map(|(effect, condition)| format!("{effect} | {condition}\n")).concat());
}

#[test]
fn both_sides_of_a_tie_follow_land_and_tags() {
    check(
        "4 = { secede_province = DDD } | neighbour = DDD DDD = { neighbour = AAA } NOT = { neighbour = BBB }
         3 = { secede_province = BBB } 4 = { secede_province = THIS } | owns = 4 number_of_states = 3 BBB = { number_of_states = 1 NOT = { number_of_states = 2 } }
         war = { target = DDD } change_tag = UNI | DDD = { war_with = UNI NOT = { war_with = AAA } } UNI = { war = yes }
         change_tag = BBB | BBB = { owns = 1 is_our_vassal = CCC part_of_sphere = no NOT = { num_of_allies = 1 } }
         CCC = { create_vassal = AAA } | vassal_of = CCC CCC = { is_vassal = no } NOT = { num_of_vassals = 1 }
         war = { target = BBB } inherit = BBB | owns = 4 war = no",
    );
}
