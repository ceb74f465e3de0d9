//! What `check` finds, and what it must not.

use portent::study::Reach;

use crate::support::Folder;
use crate::world::{event, load, world};

fn warnings(folder: &Folder) -> Vec<String> {
    load(folder, "1937", &[]).warnings().iter().map(|it| format!("{}: {}", it.code, it.message)).collect()
}

fn assert_warns(folder: &Folder, expected: &str) {
    let all = warnings(folder);
    assert!(matches!(&all[..], [only] if only.starts_with(expected)), "{all:#?}");
}

fn sent(body: &str) -> Folder {
    world("country_event = t.1", &event("t.1", body))
}

fn tree(focuses: &str) -> Folder {
    let folder = sent("");
    folder.write("common/national_focus/a.txt", format!("focus_tree = {{ id = all default = yes {focuses} }}"));
    folder
}

#[test]
fn slips_are_named() {
    assert_eq!(warnings(&sent("")), [""; 0]);
    assert_warns(&sent("option = { country_event = t.9 }"), "undefined-event: the event `t.9` is not defined");
    assert_warns(&sent("option = { add_ideas = clam }"), "undefined-name: the idea `clam`");
    assert_warns(&sent("option = { add_stabilty = 1 }"), "unknown-key: `add_stabilty` is no effect");
    assert_warns(&sent("option = { has_war = yes }"), "unknown-key: `has_war` is a condition");
    assert_warns(&sent("option = { } }"), "brace");
}

#[test]
fn a_hidden_event_with_weights_is_found() {
    assert_warns(&sent("hidden = yes option = { ai_chance = { base = 9 } } option = { }"), "hidden-weights");
    assert!(
        warnings(&sent("hidden = yes option = { trigger = { has_war = yes } ai_chance = { base = 9 } } option = { }"))
            .is_empty()
    );
}

#[test]
fn a_weight_that_a_leading_zero_cancels_is_found() {
    let weight = |step: &str| {
        sent(&format!("option = {{ ai_chance = {{ factor = 0 modifier = {{ {step} = 5 has_war = yes }} }} }}"))
    };
    assert_warns(&weight("factor"), "cancelled-weight");
    assert!(warnings(&weight("add")).is_empty());
}

#[test]
fn a_focus_that_can_never_be_taken_is_found() {
    let rivals =
        "focus = { id = a mutually_exclusive = { focus = b } } focus = { id = b mutually_exclusive = { focus = a } }";
    let both = "focus = { id = c prerequisite = { focus = a } prerequisite = { focus = b } }";
    assert_warns(&tree(&format!("{rivals} {both}")), "exclusive-focuses: the focus `c` can never be taken");
    assert!(
        warnings(&tree(&format!("{rivals} focus = {{ id = c prerequisite = {{ focus = a focus = b }} }}"))).is_empty()
    );

    let unset = tree(
        "focus = { id = a available = { has_country_flag = lost } } focus = { id = b prerequisite = { focus = a } }",
    );
    assert!(
        warnings(&unset).iter().any(|it| it.starts_with("impossible") && it.contains("`lost`, so 2 focuses can never"))
    );
}

#[test]
fn a_delayed_event_that_is_always_dropped_is_found() {
    let late = |days: u32| {
        world(&format!("country_event = {{ id = t.1 days = {days} }}"), &event("t.1", "trigger = { date < 1936.3.1 }"))
    };
    let codes = |days| {
        load(&late(days), "1937", &[]).odds(40).unwrap().findings.into_iter().map(|it| it.code).collect::<Vec<_>>()
    };
    assert_eq!((codes(30), codes(90)), (vec![], vec!["always-lapses".to_owned()]));
    let misdirected = world("country_event = { id = t.1 days = 9 }", &event("t.1", "trigger = { tag = BBB }"));
    assert_warns(&misdirected, "impossible: `tag = BBB` never holds");
}

#[test]
fn each_silent_event_has_its_reach() {
    let triggers = [
        ("is_in_an_unknown_state = 5", Reach::Blocked),
        ("has_game_rule = { rule = path option = LEFT }", Reach::Disabled),
        ("has_country_flag = unset", Reach::Impossible),
        ("date > 1937.2.1", Reach::Later),
        ("is_ai = no", Reach::PlayerOnly),
        ("has_war = yes", Reach::NeedsGame),
        ("has_country_flag = clicked", Reach::NeedsGame),
        ("has_country_flag = made_up", Reach::NeedsGame),
    ];
    let events =
        triggers.iter().zip(0..).map(|(it, id)| format!("country_event = {{ id = t.{id} trigger = {{ {} }} }}", it.0));
    let folder = world(
        "meta_effect = { text = { set_country_flag = made_[X] } X = \"[GetWord]\" }",
        &events.collect::<String>(),
    );
    folder.write(
        "common/scripted_guis/a.txt",
        "scripted_gui = { g = { effects = { click = { set_country_flag = clicked } } } }",
    );
    let odds = load(&folder, "1937", &[]).odds(5).unwrap();
    for ((trigger, reach), id) in triggers.into_iter().zip(0..) {
        assert_eq!(odds.event(&format!("t.{id}")).unwrap().reach, Some(reach), "{trigger}");
    }
}

#[test]
fn scripts_that_call_themselves_or_multiply_are_cut_short() {
    let folder = sent("trigger = { wide0 = yes } option = { again = yes }");
    let wide: String = (0..35).map(|it| format!("wide{it} = {{ wide{0} = yes wide{0} = yes }}\n", it + 1)).collect();
    folder.write("common/scripted_triggers/b.txt", wide + "wide35 = { wide0 = yes }");
    folder.write("common/scripted_effects/b.txt", "again = { again = yes }");
    assert!(warnings(&folder).iter().any(|it| it.starts_with("limit")));
}
