//! Each condition, asked of AAA at the start: one form that holds, and one that does not.

use crate::world::{event, firings, load, warnings, world};

/// Each line is `holds | fails`.
fn check(cases: &str) {
    let cases: Vec<&str> =
        cases.lines().filter(|line| !line.trim().is_empty()).flat_map(|line| line.split('|')).collect();
    let events: String =
        cases.iter().enumerate().map(|(id, case)| event(id, &format!("tag = AAA {case}"), "")).collect();
    let scenario = load(&world(&events), "1836-02", &[]);
    assert_eq!(warnings(&scenario).iter().find(|warning| !warning.starts_with("flag-")), None);
    let fired = firings(&scenario);
    for (id, case) in cases.iter().enumerate() {
        assert_eq!(fired.contains(&format!("1836-01 AAA {id}")), id % 2 == 0, "{case}");
    }
}

#[test]
fn logic_and_the_world() {
    check(
        "always = yes | always = no
         NOT = { tag = BBB tag = CCC } | not = { tag = BBB tag = AAA }
         OR = { tag = BBB tag = AAA } | Or = { tag = BBB tag = CCC }
         AND = { tag = aaa year = 1836 } | AND = { tag = AAA year = 1837 }
         month = 1 | month = 2
         has_global_flag = DAWN | has_global_flag = dusk
         is_ideology_enabled = whig | is_ideology_enabled = red
         great_wars_enabled = no | world_wars_enabled = yes
         NOT = { is_canal_enabled = 1 } | is_canal_enabled = 2
         exists = BBB | exists = REL
         REL = { exists = no } | exists = no
         BBB = { THIS = { tag = AAA } } | BBB = { tag = THIS }
         NOT = { FROM = { always = yes } } | vassal_of = FROM",
    );
}

#[test]
fn a_countrys_own_state() {
    check(
        "ai = yes | ai = no
         has_country_flag = proud | BBB = { has_country_flag = proud }
         NOT = { has_country_modifier = boom } | has_country_modifier = bust
         check_variable = { which = n value = 0 } | check_variable = { which = n value = .5 }
         government = crown | government = senate
         nationalvalue = duty | nationalvalue = joy
         tech_school = guilds | tech_school = academies
         civilized = yes | CCC = { civilized = yes }
         prestige = 50 | prestige = 51
         prestige = BBB | BBB = { prestige = THIS }
         money = 5000 | treasury = 5001
         badboy = 0 | badboy = 0.1
         looms = 1 rails = 0 | rails = 1
         votes = few mint = coins | votes = many
         primary_culture = upper | BBB = { primary_culture = THIS }
         is_primary_culture = THIS | is_primary_culture = BBB
         accepted_culture = lower | accepted_culture = upper
         religion = sun | religion = moon
         is_culture_group = hill BBB = { is_culture_group = THIS } | is_culture_group = DDD
         culture_group = hill | culture_group = shore
         DDD = { is_cultural_union = yes } | is_cultural_union = yes
         UNI = { is_cultural_union = THIS } | DDD = { is_cultural_union = THIS }
         this_culture_union = UNI | this_culture_union = DDD
         culture_has_union_tag = yes | CCC = { culture_has_union_tag = yes }
         cultural_union = { tag = UNI } | CCC = { cultural_union = { always = yes } }",
    );
}

#[test]
fn land() {
    check(
        "owns = 3 | owns = 4
         is_core = 4 | is_core = 3
         capital = 1 | capital = 2
         continent = north 7 = { continent = south } | continent = south
         num_of_cities = 4 | num_of_cities = 5
         number_of_states = 3 | number_of_states = 4
         colonial_nation = yes | BBB = { colonial_nation = yes }
         is_possible_vassal = REL | is_possible_vassal = UNI
         lost_national = 0.33 | lost_national = 0.34
         has_unclaimed_cores = yes | BBB = { has_unclaimed_cores = yes }
         have_core_in = BBB | have_core_in = CCC
         capital_scope = { province_id = 1 is_capital = yes } | 2 = { is_capital = yes }
         3 = { owned_by = THIS is_core = REL } | 3 = { is_core = THIS }
         5 = { empty = yes } | 5 = { owner = { always = yes } }
         4 = { owner = { tag = BBB } } | 4 = { has_country_flag = proud }
         1 = { region = west region = rim } | 2 = { region = rim }
         2 = { trade_goods_in_state = wool } | 3 = { trade_goods_in_state = wool }
         3 = { state_id = 4 } | 3 = { state_id = 2 }
         7 = { is_colonial = yes } | 1 = { is_colonial = yes }
         1 = { is_slave = yes } | 3 = { is_slave = yes }
         1 = { trade_goods = wool life_rating = 30 } | 1 = { life_rating = 31 }
         NOT = { 1 = { has_province_modifier = bust } } | 1 = { trade_goods = salt }
         any_owned_province = { province_id = 7 } | any_owned = { province_id = 4 }
         any_core = { owned_by = BBB } | all_core = { owned_by = THIS }
         all_core = { continent = north } | any_core = { continent = south }
         west = { owned_by = THIS } | middle = { owned_by = THIS }
         any_state = { any_owned_province = { province_id = 2 } is_slave = yes } | any_state = { province_id = 4 }
         1 = { state_scope = { any_owned_province = { province_id = 2 } } } | 3 = { state_scope = { province_id = 4 } }",
    );
}

#[test]
fn borders_come_from_the_bitmap() {
    check(
        "neighbour = BBB | neighbour = CCC
         any_neighbor_country = { tag = BBB } | any_neighbor_country = { tag = DDD }
         2 = { any_neighbor_province = { province_id = 3 } } | 2 = { any_neighbor_province = { province_id = 4 } }
         1 = { port = yes is_coastal = yes } | 2 = { port = yes }
         7 = { is_overseas = yes } | 3 = { is_overseas = yes }
         num_of_ports = 1 | num_of_ports = 2
         total_num_of_ports = 2 | total_num_of_ports = 3
         4 = { has_empty_adjacent_province = yes } | 3 = { has_empty_adjacent_province = yes }",
    );
}

#[test]
fn ties() {
    check(
        "BBB = { relation = { who = THIS value = 120 } } | relation = { who = BBB value = 121 }
         alliance_with = BBB | alliance_with = DDD
         num_of_allies = 1 | num_of_allies = 2
         NOT = { military_access = BBB } | military_access = CCC
         CCC = { vassal_of = THIS substate_of = THIS } | BBB = { substate_of = THIS }
         is_our_vassal = CCC | is_our_vassal = BBB
         CCC = { is_vassal = yes is_subject = yes is_substate = yes } | is_vassal = yes
         is_independant = yes | CCC = { is_independant = yes }
         num_of_vassals = 1 | num_of_vassals_no_substates = 1
         CCC = { overlord = { tag = AAA } } | overlord = { always = yes }
         any_substate = { tag = CCC } | any_substate = { tag = BBB }
         BBB = { in_sphere = THIS part_of_sphere = yes } | part_of_sphere = yes
         is_sphere_leader_of = BBB | is_sphere_leader_of = DDD
         BBB = { sphere_owner = { tag = AAA } } | DDD = { sphere_owner = { always = yes } }",
    );
}

#[test]
fn what_is_assumed() {
    check(
        "war = no | war_with = BBB
         is_greater_power = yes BBB = { rank = 2 is_secondary_power = yes } | BBB = { rank = 1 }
         any_greater_power = { tag = AAA } | any_greater_power = { tag = BBB }
         military_score = BBB | industrial_score = 1
         ruling_party_ideology = tory trade = closed | trade = open
         ruling_party = old | ruling_party = new
         tory = 75 upper_house = { ideology = whig value = 0.25 } | whig = 26
         pop_majority_ideology = tory | pop_majority_ideology = whig
         average_militancy = 2 1 = { literacy = 0.4 } | average_consciousness = 3
         NOT = { invention = shuttle } | invention = morse
         stronger_army_than = BBB | BBB = { stronger_army_than = THIS }
         has_factories = no can_build_fort_in_capital = { in_whole_capital_state = yes } | big_producer = wool
         2 = { terrain = hills } | 1 = { terrain = hills }
         any_pop = { type = lords strata = rich is_accepted_culture = yes } | any_pop = { type = lords culture = upper }
         any_pop = { has_pop_religion = moon location = { province_id = 3 } } | 3 = { is_primary_culture = yes }
         1 = { has_pop_culture = lower culture = upper herders = 0.9 } | 1 = { culture = lower }
         total_pops = 1500 | total_pops = 1501
         1 = { controlled_by = owner has_building = naval_base } | controls = 4
         unemployment_by_type = { type = herders value = 0.05 } wool = 100 | unemployment = 0.1
         crisis_exist = no | num_of_revolts = 1",
    );
}
