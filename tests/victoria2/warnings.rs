//! The mistakes that `check` finds, and damage that must not stop a load.

use proptest::prelude::*;

use crate::support::seeded;
use crate::world::{event, firings, load, warnings, world};

fn found(events: &str) -> Vec<String> {
    let warnings = warnings(&load(&world(events), "1837", &[]));
    warnings.iter().map(|warning| warning.replace("events/main.txt:", "")).collect()
}

#[test]
fn flags_that_are_never_set_or_of_the_wrong_kind() {
    let events = event(1, "has_country_flag = pround", "") + &event(2, "has_global_flag = Proud", "");
    let scenario = load(&world(&events), "1837", &[]);
    assert_eq!(scenario.warnings()[0].help.as_deref(), Some("did you mean `proud`?"));
    assert_eq!(
        found(&events),
        [
            "flag-never-set 1 nothing sets the country flag `pround`",
            "flag-wrong-kind 2 `Proud` is tested as a global flag, but only set as a country flag"
        ]
    );
}

#[test]
fn a_flag_that_rebels_set_is_set() {
    let folder = world(&event(1, "has_country_flag = toppled", ""));
    folder.write("common/rebel_types.txt", "mob = { demands_enforced_effect = { set_country_flag = toppled } }");
    assert_eq!(warnings(&load(&folder, "1837", &[])), [""; 0]);
}

#[test]
fn names_that_are_not_defined() {
    let events = [
        event(1, "", "country_event = 99999999999"),
        event(1, "tag = XYZ", "9 = { change_province_name = \"Sea\" }"),
        event(2, "government = crwon", ""),
        event(3, "prestige = lots", "country_event = 4"),
        "province_event = { id = 4 }".into(),
    ];
    assert_eq!(
        found(&events.concat()),
        [
            "undefined-event 1 event 99999999999 is not defined in the mod",
            "repeated-id 2 the id `1` is used twice",
            "undefined-name 2 the country `XYZ` is not defined in the mod",
            "undefined-name 3 the government `crwon` is not defined in the mod",
            "bad-value 4 `prestige` takes a number or a country",
            "undefined-event 4 event 4 is a province event, but is sent to a country",
        ]
    );
}

#[test]
fn damage_is_reported_and_the_rest_still_plays() {
    let events = "} = \ncountry_event { id = 1 fire_only_once = yes option = { stray\n option = { } }\n\
                  country_event = { id = 2 option = { } } }\ncountry_event = { id = 3 fire_only_once = yes title = \"open\n";
    assert_eq!(
        found(events),
        [
            "brace 1 this `}` closes nothing",
            "syntax 1 this `=` has no name before it",
            "syntax 2 there is no `=` before this `{`",
            "unknown-key 2 `stray` stands alone, with no `=`",
            "brace 3 `option` is inside a block that it cannot belong to",
            "brace 4 `country_event` is inside a block that it cannot belong to",
            "brace 5 this `{` is never closed",
            "syntax 5 this text has no closing `\"`",
        ]
    );
    assert_eq!(firings(&load(&world(events), "1837", &[])), ["1836-01 AAA 1", "1836-01 AAA 3"]);
}

#[test]
fn nesting_past_the_limit_is_a_warning() {
    for (block, inner) in
        [("trigger", "any_owned_province = { owner = { "), ("option", "random = { chance = 9 AAA = { ")]
    {
        let deep =
            format!("country_event = {{ id = 1 {block} = {{ {} {} }} }}", inner.repeat(50_000), "} } ".repeat(50_000));
        assert!(found(&deep).iter().any(|warning| warning.starts_with("limit 1")));
    }
}

const WORDS: &str = "{ { } } } = = = = \" # THIS FROM AAA REL 1 5 9 -1 1e99 nan yes no west limit option trigger NOT OR owner \
                     any_pop any_owned random_state random_list random chance country_event id secede_province inherit \
                     change_tag release_vassal add_core relation who value modifier factor ai_chance herders tory votes many";

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_jumble_loads_and_plays(picks in prop::collection::vec(any::<prop::sample::Index>(), 90), bytes: Vec<u8>) {
        let words: Vec<&str> = WORDS.split_whitespace().collect();
        let entry = |picks: &[prop::sample::Index]| {
            let [key, inner, value] = [0, 1, 2].map(|at| *picks[at].get(&words));
            format!("{key} = {{ {inner} = {value} }} {inner} = {value} ")
        };
        let events = picks.chunks(9).enumerate().map(|(id, it)| {
            event(id, "", &(entry(it) + &entry(&it[3..]))) + &event(id + 10, &entry(&it[6..]), "")
        });
        let folder = world(&events.collect::<String>());
        folder.write("decisions/noise.txt", &bytes);
        folder.write("map/provinces.bmp", [b"BM", &bytes[..]].concat());
        let scenario = load(&folder, "1836-04", &[]);
        prop_assert!(firings(&scenario).len() <= 1000);
    }
}

#[test]
fn a_wide_blank_parts_words_and_other_wide_letters_do_not() {
    let script = event(1, "tag\u{a0}=\u{feff}AAA\u{a0}", "set_country_flag = \u{a7}a\u{fb01}b")
        + &event(2, "has_country_flag = \"\u{a7}a\u{fb01}b\"", "");
    let scenario = load(&world(&format!("\u{feff}{script}")), "1837", &[]);
    assert_eq!(warnings(&scenario), [""; 0]);
    assert_eq!(firings(&scenario), ["1836-01 AAA 1", "1836-02 AAA 2"]);
}

#[test]
fn a_word_of_the_game_that_is_out_of_place_is_called_what_it_is() {
    let effects =
        "BBB = { NOT = { war = yes } AND = { } }\nai = no\nlimit = { }\nrandom = { }\ncountry_event = { days = 2 }";
    let conditions = "set_country_flag = x\nBBB = yes\nupper = yes\ngovernment = no";
    assert_eq!(
        found(&(event(1, "", effects) + &event(2, conditions, ""))),
        [
            "unknown-key 1 `NOT` is a condition, but stands among effects",
            "unknown-key 1 `AND` is a condition, but stands among effects",
            "unknown-key 2 `ai` is a condition, but stands among effects",
            "unknown-key 3 `limit` is out of place",
            "unknown-key 4 `random` has no `chance` that is a number",
            "bad-value 5 `country_event` takes the id of an event, which is a number",
            "unknown-key 6 `set_country_flag` is an effect, but stands among conditions",
            "unknown-key 7 `BBB` takes a block",
            "unknown-key 8 `upper` is the name of a culture, and not a condition",
            "bad-value 9 `government` takes a country or a government",
        ]
    );
}

#[test]
fn what_a_misplaced_brace_leaves_outside_is_not_played() {
    let folder = world("country_event = { id = 7 days = 3 }");
    let strays = "allow = { } NOT = { tag = AAA } any_owned = { fort = 1 } ai_will_do = { factor = 1 }";
    let nested = "political_decisions = { lost = { effect = { } } }";
    folder.write(
        "decisions/all.txt",
        format!("political_decisions = {{ election = {{ effect = {{ }} }} {strays} {nested} }}"),
    );
    let scenario = load(&folder, "1837", &[]);
    assert_eq!(scenario.model().events.iter().map(|event| &event.id).collect::<Vec<_>>(), ["election"]);
    assert_eq!(scenario.warnings().iter().map(|warning| warning.code).collect::<Vec<_>>(), ["brace"; 6]);
}

#[test]
fn what_would_quietly_be_read_as_something_else_gets_a_warning() {
    let events = "country_event = { id = 1 mean_time_to_happen = { days = 1 factor = { modifier = 2 } }
                  option = { ai_chance = { factor = high } secede_province = ZZZ war = { target = YYY attacker_goal = { } } } }";
    assert_eq!(
        found(events),
        [
            "bad-value 1 `factor` cannot open a block",
            "bad-value 2 `factor` takes a number",
            "undefined-name 2 the country `ZZZ` is not defined in the mod",
            "undefined-name 2 the country `YYY` is not defined in the mod",
        ]
    );
}
