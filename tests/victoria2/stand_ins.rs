//! What the game does by itself: each stand-in, in the tiny world.

use crate::support::Folder;
use crate::world::{event, firings, load, rate, world};

const GOALS: &str = "
    reclaim = { always = yes badboy_factor = 0 po_annex = yes can_use = { any_owned_province = { is_core = THIS } }
                on_po_accepted = { THIS = { set_country_flag = reunited } } }
    seize = { is_triggered_only = yes constructing_cb = no po_demand_state = yes allowed_states = { is_colonial = yes } }
    tame = { is_triggered_only = yes constructing_cb = no po_make_puppet = yes on_add = { FROM = { set_country_flag = warned } } }";

/// AAA does `deed` in the first month, and event 2 comes once `outcome` holds.
fn watching(deed: &str, outcome: &str) -> Folder {
    let folder = world(&(event(1, "tag = AAA", deed) + &event(2, outcome, "")));
    folder.write("common/cb_types.txt", GOALS);
    folder.write("history/pops/1836.1.1/many.txt", "2 = { herders = { culture = upper size = 1000000 } }");
    folder
}

fn chance(folder: &Folder, end: &str, settings: &[&str]) -> f64 {
    let scenario = load(folder, end, settings);
    firings(&scenario);
    rate(&scenario, "2", 200)
}

#[test]
fn the_stronger_side_wins_and_takes_its_goal() {
    let wars = [
        (
            "war = { target = DDD attacker_goal = { casus_belli = tame } }",
            "tag = DDD vassal_of = AAA has_country_flag = warned",
        ),
        ("war = { target = DDD attacker_goal = { casus_belli = reclaim } }", "owns = 8 has_country_flag = reunited"),
        (
            "DDD = { war = { target = AAA attacker_goal = { casus_belli = seize } defender_goal = { casus_belli = tame } } }",
            "tag = AAA owns = 7 is_our_vassal = DDD truce_with = DDD DDD = { has_recently_lost_war = yes }",
        ),
    ];
    for (deed, outcome) in wars {
        let folder = watching(deed, outcome);
        assert!(chance(&folder, "1846", &["war.peace=0.055"]) > 0.85, "{deed}");
        assert_eq!(chance(&folder, "1846", &[]), 0.0, "{deed}");
    }
}

#[test]
fn a_goal_takes_only_a_state_that_it_allows() {
    let deed = "DDD = { civilized = yes war = { target = AAA attacker_goal = { casus_belli = seize } } }";
    let folder = watching(deed, "tag = DDD owns = 7 AAA = { num_of_cities = 3 }");
    folder.write("history/pops/1836.1.1/more.txt", "8 = { herders = { culture = sandy size = 90000000 } }");
    assert!(chance(&folder, "1846", &["war.peace=0.055"]) > 0.85);
}

#[test]
fn a_great_power_may_defend_its_sphere() {
    let folder = watching("DDD = { war = { target = BBB } }", "tag = AAA war_with = DDD");
    assert!((chance(&folder, "1836-04", &["war.allies=0.3"]) - 0.3).abs() < 0.1);
}

#[test]
fn a_country_presses_its_cores_and_uses_a_casus_belli_that_it_is_given() {
    let cores = watching(
        "leave_alliance = BBB BBB = { neutrality = yes } relation = { who = BBB value = -200 }",
        "tag = AAA owns = 4",
    );
    assert!(chance(&cores, "1876", &["war.outbreak=0.01", "war.peace=0.055"]) > 0.85);
    let given = watching("casus_belli = { target = DDD type = tame months = 60 }", "tag = AAA war_with = DDD");
    assert!(chance(&given, "1846", &["war.claim=0.15"]) > 0.95);
}

#[test]
fn a_country_westernises_by_its_reforms_and_the_hook_hears_of_it() {
    let folder = world("country_event = { id = 2 is_triggered_only = yes trigger = { tag = DDD mint = banks } }");
    let stage = "{ technology_cost = 3000 civilization_progress_modifier =";
    folder.write(
        "common/issues.txt",
        format!("economic_reforms = {{ mint = {{ next_step_only = yes barter = {{ }} coins = {stage} 0.4 }} banks = {stage} 1 }} }} }}"),
    );
    folder.write("common/on_actions.txt", "on_civilize = { 1 = 2 }");
    assert_eq!([chance(&folder, "1838", &[]), chance(&folder, "1900", &[])], [0.0, 1.0]);
}

#[test]
fn a_majority_of_the_upper_house_passes_a_reform() {
    for (favour, expected) in [(1, 1.0), (0, 0.0)] {
        let folder = watching("", "tag = AAA votes = many");
        let ideologies = format!("all = {{ tory = {{ add_political_reform = {{ base = {favour} }} }} whig = {{ }} }}");
        folder.write("common/ideologies.txt", ideologies);
        assert_eq!(chance(&folder, "1876", &["politics.poll=0"]), expected);
    }
}

#[test]
fn elections_follow_what_the_pops_want() {
    for (government, is_elected) in [("senate", true), ("crown", false)] {
        let folder = watching(&format!("government = {government}"), "tag = AAA ruling_party_ideology = whig");
        folder.write(
            "common/governments.txt",
            "crown = { tory = yes whig = yes } senate = { election = yes tory = yes whig = yes }",
        );
        for pops in ["herders", "lords"] {
            folder
                .write(&format!("poptypes/{pops}.txt"), "ideologies = { whig = { factor = 9 } tory = { factor = 1 } }");
        }
        assert_eq!(chance(&folder, "1896", &[]), f64::from(is_elected));
    }
}

#[test]
fn rebels_change_the_government_of_a_militant_country() {
    let folder = watching("", "tag = BBB government = senate has_country_flag = stormed");
    folder.write("history/countries/BBB - more.txt", "government = crown");
    folder.write("history/pops/1836.1.1/more.txt", "4 = { herders = { culture = lower size = 900 } }");
    folder.write("common/countries.txt", "AAA = a BBB = b CCC = c DDD = d REL = r UNI = u REB = rebels");
    folder.write(
        "common/rebel_types.txt",
        "mob = { government = { crown = senate } demands_enforced_trigger = { capital_scope = { controlled_by = REB } }
                 demands_enforced_effect = { set_country_flag = stormed } }",
    );
    let at = |militancy: &str| chance(&folder, "1856", &["revolts.outbreak=0.002", "unrest.spread=0", militancy]);
    assert!(at("unrest.militancy=9") > 0.8 && at("unrest.militancy=1") == 0.0);
}

#[test]
fn influence_brings_a_country_into_a_sphere() {
    let sway = |value: u32| format!("diplomatic_influence = {{ who = DDD value = {value} }}");
    let is_won = |deed: &str, settings| chance(&watching(deed, "tag = DDD in_sphere = AAA"), "1866", settings);
    assert_eq!([is_won(&sway(50), &[]), is_won(&sway(400), &[])], [0.0, 1.0]);
    assert!(is_won("", &["influence.gain=150"]) > 0.9);
}

#[test]
fn empty_land_is_settled_if_it_can_be_lived_in() {
    for (life_rating, expected) in [(35, 1.0), (20, 0.0)] {
        let folder = watching("", "owns = 5");
        folder.write("history/provinces/5 - Five.txt", format!("life_rating = {life_rating}"));
        assert_eq!(chance(&folder, "1886", &["land.colonising=0.7"]), expected);
    }
}

#[test]
fn an_invention_waits_for_its_limit() {
    let folder = world(&event(2, "invention = morse", ""));
    folder.write("inventions/all.txt", "shuttle = { limit = { rails = 1 } } morse = { limit = { shuttle = 1 } }");
    assert_eq!([chance(&folder, "1840", &[]), chance(&folder, "1870", &[])], [0.0, 1.0]);
    assert_eq!(chance(&folder, "1870", &["inventions.discovered=false"]), 0.0);
}

#[test]
fn militancy_steps_as_often_as_is_asked() {
    let folder = watching("", "tag = AAA average_militancy = 2.001");
    let chances = ["unrest.months=12", "unrest.months=1"].map(|it| chance(&folder, "1836-03", &[it]));
    assert!(chances[0] == 0.0 && (chances[1] - 0.5).abs() < 0.12, "{chances:?}");
}

#[test]
fn rank_can_go_by_prestige_alone() {
    let folder = watching("BBB = { prestige = 46 }", "tag = BBB rank = 1");
    let passes = |settings: &[&str]| chance(&folder, "1838", settings) == 1.0;
    assert!(!passes(&["rank.lead=0"]) && !passes(&["rank.land=0"]) && passes(&["rank.lead=0", "rank.land=0"]));
}

#[test]
fn a_scenarios_script_replaces_the_stand_in_of_its_name() {
    let folder = watching("", "owns = 5");
    std::fs::remove_file(folder.path("scenario.toml")).ok();
    portent::init_world(&folder.path("")).unwrap();
    assert_eq!(chance(&folder, "1837", &[]), 0.0);
    let ours = folder.read("stand-ins/colonies.events");
    folder.write(
        "stand-ins/colonies.events",
        ours + r#"on start { if nationId == "DDD" { every area { settle("DDD") } } }"#,
    );
    assert_eq!(chance(&folder, "1837", &[]), 1.0);
}

#[test]
fn a_mod_may_name_its_reforms_and_flags_as_the_stand_ins_name_anything() {
    let scripts = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/victoria2/stand_ins")).unwrap();
    let text: String = scripts.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    let code = text
        .lines()
        .filter_map(|line| line.split("//").next())
        .flat_map(|it| it.split(|c: char| !c.is_alphabetic() && c != '_'));
    let words: std::collections::BTreeSet<String> = code.filter(|it| it.len() > 1).map(str::to_lowercase).collect();
    let for_each = |pattern: &str| words.iter().map(|word| pattern.replace('@', word)).collect::<String>();
    let folder = world(&event(1, "tag = AAA", &for_each("set_global_flag = @\n")));
    let reforms = format!(" military_reforms = {{ {} }}", for_each("@ = { no_@_yet = { } }\n"));
    folder.write("common/issues.txt", folder.read("common/issues.txt") + &reforms);
    assert_eq!(firings(&load(&folder, "1838", &[])), ["1836-01 AAA 1"]);
}
