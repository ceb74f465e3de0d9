//! A tiny world for tests to put their scripts in.
//!
//! AAA owns the states 1, 2 and 3; BBB owns 4; CCC owns 5. REL owns nothing, and has a core on 3. One strategic region
//! holds 3 and 4.

use portent::Scenario;
use portent::sim::Campaign;

use crate::compare::compare;
use crate::support::Folder;

const FILES: &[(&str, &str)] = &[
    ("common/bookmarks/a.txt", "bookmarks = { bookmark = { date = 1936.1.1.12 } }"),
    ("common/country_tags/a.txt", "AAA = a BBB = b CCC = c REL = r dynamic_tags = yes D01 = d D02 = d"),
    ("common/country_tag_aliases/a.txt", "RIV = { original_tag = AAA has_country_flag = rival } CHF = { global_event_target = chief fallback = CCC }"),
    ("common/ideologies/a.txt", "ideologies = { blue = { types = { navy = { } } } red = { types = { scarlet = { } } } }"),
    (
        "common/ideas/a.txt",
        "ideas = {
            country = {
                calm = { modifier = { stability_factor = 0.2 } on_remove = { set_country_flag = stirred } }
                brief = { } envied = { on_add = { set_country_flag = rival } } wartime = { cancel = { has_war = no } }
            }
            drafts = { law = yes light = { default = yes } heavy = { } }
        }",
    ),
    (
        "common/characters/a.txt",
        "characters = {
            AAA_first = { country_leader = { ideology = navy } }
            AAA_second = { country_leader = { ideology = navy traits = { sly } } }
            AAA_clerk = { advisor = { slot = political_advisor idea_token = clerk } }
        }",
    ),
    ("common/game_rules/a.txt", "path = { default = { name = ANY } option = { name = LEFT } }"),
    ("common/opinion_modifiers/a.txt", "opinion_modifiers = { fond = { value = 30 } }"),
    (
        "common/bop/a.txt",
        "scales = { initial_value = 0.1 range = { id = high min = 0.5 max = 1 on_activate = { set_country_flag = tipped } } }",
    ),
    ("common/mtth/a.txt", "score = { base = 2 modifier = { add = 3 tag = AAA } modifier = { factor = 2 always = yes } }"),
    (
        "common/scripted_triggers/a.txt",
        "is_a = { tag = AAA } borders_prev = { is_neighbor_of = PREV }
         counts_states = { set_temp_variable = { n = num_owned_states } if = { limit = { tag = AAA } add_to_temp_variable = { n = 10 } } }",
    ),
    (
        "common/scripted_effects/a.txt",
        "give_to_prev = { transfer_state_to = PREV } double = { multiply_temp_variable = { n = 2 } } mark = { set_variable = { marked = 1 } }",
    ),
    ("map/strategicregions/a.txt", "strategic_region = { id = 7 provinces = { 30 40 } }"),
    ("history/states/1.txt", "state = { id = 1 history = { owner = AAA add_core_of = AAA buildings = { arms_factory = 2 } } }"),
    ("history/states/2.txt", "state = { id = 2 history = { owner = BBB 1930.1.1 = { owner = AAA } 1939.1.1 = { owner = CCC } } }"),
    ("history/states/3.txt", "state = { id = 3 history = { owner = AAA add_core_of = REL } provinces = { 30 } }"),
    ("history/states/4.txt", "state = { id = 4 history = { owner = BBB add_core_of = BBB set_state_flag = old } provinces = { 40 } }"),
    ("history/states/5.txt", "state = { id = 5 history = { owner = CCC } }"),
    ("history/countries/BBB - B.txt", "capital = 4 set_politics = { ruling_party = red }"),
];

const HISTORY: &str = "capital = 1 set_politics = { ruling_party = blue } set_popularities = { blue = 75 red = 25 }
    recruit_character = AAA_first recruit_character = AAA_second recruit_character = AAA_clerk\n";

/// `history` is AAA's.
pub fn world(history: &str, events: &str) -> Folder {
    let folder = Folder::with(FILES);
    folder.write("history/countries/AAA - A.txt", [HISTORY, history].concat());
    folder.write("events/main.txt", events);
    folder
}

/// With wars that never end by themselves.
pub fn load(folder: &Folder, end: &str, settings: &[&str]) -> Scenario {
    let end = format!("end={end}");
    folder.load(&[&["war.months=1000000000", &end], settings].concat()).unwrap_or_else(|error| panic!("{error}"))
}

/// An event that has to be sent.
pub fn event(id: &str, body: &str) -> String {
    format!("country_event = {{ id = {id} is_triggered_only = yes {body} }}\n")
}

/// Each firing of the first campaign that a script defines, as "1936-01-31 AAA t.1". The naive simulator has to agree.
pub fn firings(scenario: &Scenario) -> Vec<String> {
    assert!(compare(scenario.simulator(), &mut Campaign::new(scenario.simulator()), 0).is_some());
    let (chronicle, model) = (scenario.run(0).unwrap(), scenario.model());
    let is_listed = |id: &str| model.event(model.find_event(id).unwrap()).role != portent::model::Role::Internal;
    let listed = chronicle.firings().filter(|it| is_listed(it.event));
    listed.map(|it| format!("{} {} {}", it.date, it.nation, it.event)).collect()
}

/// The chance of each of some events, in 4,000 campaigns, has to be within four standard errors of what is expected.
pub fn assert_chances(scenario: &Scenario, expected: &[(&str, f64)]) {
    let odds = scenario.odds(4000).unwrap();
    for &(id, chance) in expected {
        let (seen, error) = (odds.event(id).unwrap().chance.value, (chance * (1.0 - chance) / 4000.0).sqrt());
        assert!((seen - chance).abs() <= 4.0 * error, "{id} came in {seen} of campaigns, not {chance}");
    }
}
