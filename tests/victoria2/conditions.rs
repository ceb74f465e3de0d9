//! Each condition, asked of AAA at the start: one form that holds, and one that does not.

use crate::world::{event, firings, load, warnings, world};

/// Each line is `holds | fails`.
fn check(cases: &str) {
    check_with(&[], cases);
}

/// With more files, or others in place of the usual ones.
fn check_with(files: &[(&str, &str)], cases: &str) {
    let cases: Vec<&str> =
        cases.lines().filter(|line| !line.trim().is_empty()).flat_map(|line| line.split('|')).collect();
    let events: String =
        cases.iter().enumerate().map(|(id, case)| event(id, &format!("tag = AAA {case}"), "")).collect();
    let folder = world(&events);
    files.iter().for_each(|(name, text)| folder.write(name, text));
    let scenario = load(&folder, "1836-02", &[]);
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

#[test]
fn the_largest_culture_of_a_state_or_a_country_need_not_lead_in_any_province() {
    let pop = |culture: &str, religion: &str, size: u32| {
        format!("herders = {{ culture = {culture} religion = {religion} size = {size} }}")
    };
    let (upper, sandy, lower) = (pop("upper", "sun", 60), pop("sandy", "moon", 61), pop("lower", "moon", 50));
    let pops = format!(
        "1 = {{ {upper} {lower} }} 2 = {{ {sandy} {lower} }} 3 = {{ {} }} 4 = {{ {lower} }}",
        pop("odd", "sun", 110)
    );
    check_with(
        &[("history/pops/1836.1.1/all.txt", &pops)],
        "pop_majority_culture = odd | pop_majority_culture = upper
         pop_majority_religion = sun | pop_majority_religion = moon
         1 = { state_scope = { culture = lower is_accepted_culture = yes } } | 1 = { state_scope = { is_primary_culture = yes } }
         1 = { state_scope = { pop_majority_religion = moon } } | 1 = { state_scope = { is_state_religion = yes } }
         2 = { state_scope = { is_culture_group = hill } } | 2 = { is_culture_group = hill }
         4 = { is_accepted_culture = THIS } | 4 = { is_accepted_culture = yes }
         BBB = { any_pop = { is_accepted_culture = AAA culture = THIS } } | 3 = { any_pop = { culture = THIS } }
         culture = lower culture = upper is_accepted_culture = BBB | culture = odd
         1 = { has_national_minority = yes minorities = no } | 2 = { minorities = no }
         1 = { has_culture_core = yes } | 3 = { any_pop = { has_culture_core = yes } }
         2 = { any_pop = { is_cultural_union = DDD is_slave = no } } | 1 = { any_pop = { is_cultural_union = DDD } }",
    );
}

#[test]
fn a_state_is_asked_as_a_whole() {
    check_with(
        &[("history/provinces/a/2 - Two.txt", "owner = AAA life_rating = 50 add_core = BBB add_core = AAA")],
        "1 = { state_scope = { is_core = THIS } } | 2 = { state_scope = { is_core = BBB } }
         2 = { state_scope = { life_rating = 30 } } | 2 = { state_scope = { life_rating = 50 } }
         1 = { is_core = yes continent = THIS } 3 = { is_core = no } | 7 = { continent = THIS }
         owns = west | owns = middle
         all_state = { owned_by = THIS } | all_state = { is_colonial = no }
         all_pop = { NOT = { culture = odd } } | all_pop = { type = herders }",
    );
}

#[test]
fn factories_are_historys() {
    check_with(
        &[
            ("common/buildings.txt", "pans = { type = factory production_type = boiling }"),
            ("common/production_types.txt", "boiling = { output_goods = salt employees = { { amount = 1 } } }"),
            ("history/provinces/2 - Works.txt", "state_building = { level = 1 building = pans }"),
        ],
        "has_factories = yes 1 = { has_building = pans has_building = factory } | 3 = { has_factories = yes }
         produces = salt produces = wool | BBB = { produces = salt }
         1 = { state_scope = { produces = salt } } | 2 = { produces = salt }",
    );
}

#[test]
fn unions_spheres_and_vassals_to_be() {
    check(
        "UNI = { is_cultural_union = yes } is_cultural_union = UNI | is_cultural_union = DDD
         BBB = { this_culture_union = this_union } | CCC = { this_culture_union = this_union }
         any_sphere_member = { tag = BBB } all_sphere_member = { owns = 4 } | any_sphere_member = { tag = CCC }
         has_cultural_sphere = yes | BBB = { has_cultural_sphere = yes }
         can_create_vassals = yes is_releasable_vassal = REL | BBB = { can_create_vassals = yes }
         every_country = { num_of_cities = 1 } all_greater_power = { tag = AAA } | every_country = { civilized = yes }
         BBB = { NOT = { brigades_compare = 0.3 } } | BBB = { brigades_compare = 1 }
         NOT = { 1 = { sea_zone = { always = yes } } } | crisis_state_scope = { always = yes }
         total_defensives = 0 is_ai = yes neighbor = BBB | total_sea_battles = 1",
    );
    check_with(
        &[("history/countries/REL - More.txt", "is_releasable_vassal = no")],
        "REL = { is_releasable_vassal = no } can_create_vassals = no | is_possible_vassal = REL",
    );
}

#[test]
fn reforms_have_an_order_and_rules() {
    let issues = "party_issues = { trade = { closed = { } open = { rules = { pop_build_factory = yes } } } }
                  political_reforms = { votes = { few = { rules = { slavery_allowed = yes } } some = { } many = { } } }";
    check_with(
        &[("common/issues.txt", issues), ("history/countries/BBB - More.txt", "votes = some")],
        "is_next_reform = some | is_next_reform = many
         BBB = { is_next_reform = many } | is_next_reform = few
         DDD = { is_slave = yes } | BBB = { is_slave = yes }
         can_build_factory = no | 1 = { can_build_factory = yes }",
    );
}

/// Of AAA's 1,500 people, the 500 in province 3 are in a colony and of a culture that it does not accept.
#[test]
fn a_country_starts_as_its_history_says() {
    let more = "consciousness = 6 nonstate_consciousness = 3 non_state_culture_literacy = 0.1 shuttle = yes";
    check_with(
        &[
            ("history/countries/AAA - more.txt", more),
            ("history/provinces/b/3 - more.txt", "colonial = 2"),
            ("technologies/all.txt", "looms = { year = 1836 } rails = { year = 1836 }"),
        ],
        "average_consciousness = 4.99 | average_consciousness = 5.01
         BBB = { average_consciousness = 2 } | BBB = { average_consciousness = 2.01 }
         literacy = 0.299 | literacy = 0.301
         looms = 1 invention = shuttle | rails = 1",
    );
}

#[test]
fn a_scope_that_leaves_out_the_country_in_hand_does_so_in_a_condition_too() {
    check(
        "any_existing_country_except_scoped = { tag = BBB } | any_existing_country_except_scoped = { tag = AAA }
         BBB = { any_existing_country_except_scoped = { tag = AAA } } | BBB = { any_existing_country_except_scoped = { tag = BBB } }",
    );
}
