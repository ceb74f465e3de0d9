//! How events, focuses, decisions, hooks and wars play out.

use crate::support::Folder;
use crate::world::{assert_chances, event, firings, load, world};

fn with_focuses(history: &str, focuses: &str) -> Folder {
    let folder = world(history, &event("t.1", ""));
    let tree =
        format!("focus_tree = {{ id = ours country = {{ factor = 0 modifier = {{ add = 1 tag = AAA }} }} {focuses} }}");
    folder.write("common/national_focus/a.txt", tree);
    folder
}

fn with_decisions(history: &str, decisions: &str) -> Folder {
    let folder = world(history, &[event("t.1", ""), event("t.2", "")].concat());
    folder.write("common/decisions/categories/a.txt", "ours = { allowed = { tag = AAA } }");
    folder.write("common/decisions/a.txt", format!("ours = {{ {decisions} }}"));
    folder
}

fn daily(folder: &Folder, end: &str) -> Vec<String> {
    firings(&load(folder, end, &["decisions.days=1"]))
}

#[test]
fn senders_and_event_targets_travel_with_an_event() {
    let events = [
        event(
            "t.1",
            "option = { 5 = { save_event_target_as = place } BBB = { country_event = { id = t.02 months = 1 } } }",
        ),
        event("t.2", "option = { CCC = { country_event = { id = t.3 hours = 30 } } }"),
        event(
            "t.3",
            "trigger = { FROM = { tag = BBB } event_target:place = { state = 5 } } option = { FROM.FROM = { country_event = t.4 } }",
        ),
        event("t.4", ""),
    ];
    let fired = firings(&load(&world("country_event = t.1", &events.concat()), "1936-03", &[]));
    assert_eq!(fired, ["1936-01-01 AAA t.1", "1936-01-31 BBB t.2", "1936-02-01 CCC t.3", "1936-02-01 AAA t.4"]);
}

#[test]
fn a_delay_waits_for_its_country_and_a_limit_is_for_the_world() {
    let history = "REL = { country_event = { id = t.2 days = 5 } } country_event = { id = t.1 days = 10 } country_event = { id = t.2 days = 20 }";
    let events = event("t.1", "immediate = { release = REL }") + &event("t.2", "fire_only_once = yes");
    assert_eq!(firings(&load(&world(history, &events), "1936-03", &[])), ["1936-01-11 AAA t.1", "1936-01-16 REL t.2"]);
}

#[test]
fn a_major_event_acts_in_every_country_and_counts_once() {
    let events =
        event("t.1", "major = yes option = { trigger = { tag = CCC } country_event = t.2 }") + &event("t.2", "");
    assert_eq!(
        firings(&load(&world("country_event = t.1", &events), "1936-02", &[])),
        ["1936-01-01 AAA t.1", "1936-01-01 CCC t.2"]
    );
}

#[test]
fn weights_are_worked_out_in_order_and_a_hidden_event_takes_its_first_option() {
    let options = "option = { ai_chance = { base = 1 modifier = { add = 2 tag = AAA } modifier = { factor = 2 is_ai = yes } } country_event = t.2 }
        option = { ai_chance = { factor = 3 } random_list = { 1 = { country_event = t.3 } 1 = { modifier = { factor = 2 tag = AAA } } } }
        option = { }";
    let others = event("t.2", "") + &event("t.3", "");
    let shown = world("country_event = t.1", &(event("t.1", options) + &others));
    assert_chances(&load(&shown, "1936-01-03", &[]), &[("t.2", 0.6), ("t.3", 0.1)]);
    let hidden = world("country_event = t.1", &(event("t.1", &format!("hidden = yes {options}")) + &others));
    assert_chances(&load(&hidden, "1936-01-03", &[]), &[("t.2", 1.0)]);
    assert_chances(&load(&hidden, "1936-01-03", &["hidden_option=weighted"]), &[("t.2", 0.6)]);
}

#[test]
fn a_mean_time_is_a_median_that_starts_at_the_next_look_at_the_trigger() {
    let events = "country_event = { id = t.1 trigger = { tag = AAA date > 1936.1.5 } mean_time_to_happen = { months = 1 days = 10 } }";
    // The trigger holds from day 5, is seen on one of the 20 days from then, and is rolled from the day after that.
    let chance = (5..25).map(|seen| 1.0 - 0.5f64.powf(f64::from(59 - seen) / 40.0)).sum::<f64>() / 20.0;
    assert_chances(&load(&world("", events), "1936-03", &[]), &[("t.1", chance)]);
}

#[test]
fn the_focus_with_the_highest_roll_is_taken() {
    let focuses: String =
        (1..=3).map(|it| format!("focus = {{ id = f{it} cost = 1 ai_will_do = {{ factor = {it} }} }}")).collect();
    assert_chances(
        &load(&with_focuses("", &focuses), "1936-01-10", &[]),
        &[("f1", 1.0 / 18.0), ("f2", 11.0 / 36.0), ("f3", 23.0 / 36.0)],
    );
}

#[test]
fn focuses_follow_their_tree() {
    let focuses = "focus = { id = first cost = 1.5 mutually_exclusive = { focus = rival } }
        focus = { id = rival cost = 1 available = { date > 1936.1.5 } mutually_exclusive = { focus = first } }
        focus = { id = passed cost = 1 prerequisite = { focus = first } bypass = { tag = AAA } }
        focus = { id = last cost = 2 prerequisite = { focus = passed focus = rival } completion_reward = { complete_national_focus = given } }
        focus = { id = given cost = 1 ai_will_do = { factor = 0 } completion_reward = { country_event = t.1 } }
        focus = { id = hidden cost = 1 allow_branch = { tag = BBB } }";
    let expected = ["1936-01-11 AAA first", "1936-01-25 AAA last", "1936-01-25 AAA given", "1936-01-25 AAA t.1"];
    assert_eq!(daily(&with_focuses("", focuses), "1936-06"), expected);
}

#[test]
fn a_focus_that_is_no_longer_available_is_cancelled() {
    let focus = |more: &str| {
        with_focuses("", &format!("focus = {{ id = f cost = 5 available = {{ date < 1936.1.9 }} {more} }}"))
    };
    assert!(daily(&focus(""), "1936-06").is_empty());
    assert_eq!(daily(&focus("continue_if_invalid = yes"), "1936-06"), ["1936-02-05 AAA f"]);
}

#[test]
fn a_plan_overrules_the_weights() {
    let folder = with_focuses(
        "",
        "focus = { id = liked cost = 1 ai_will_do = { base = 99 } } focus = { id = planned cost = 1 ai_will_do = { base = 0 } }",
    );
    let plan = "plan = { allowed = { tag = AAA } enable = { has_game_rule = { rule = path option = LEFT } } ai_national_focuses = { planned } }";
    folder.write("common/ai_strategy_plans/a.txt", plan);
    assert_eq!(firings(&load(&folder, "1936-03", &[])), ["1936-01-08 AAA liked"]);
    assert_eq!(
        firings(&load(&folder, "1936-03", &["rule.path=left"])),
        ["1936-01-08 AAA planned", "1936-01-15 AAA liked"]
    );
}

#[test]
fn a_decision_is_paid_for_runs_and_rests() {
    let decisions = "unwanted = { } timed = { cost = 50 days_remove = 5 days_re_enable = 10 ai_will_do = { base = 1 } remove_effect = { country_event = t.1 } }";
    let fired = firings(&load(
        &with_decisions("add_political_power = 120", decisions),
        "1936-03",
        &["decisions.days=1", "power.for_scripts=0"],
    ));
    assert_eq!(fired, ["1936-01-02 AAA timed", "1936-01-07 AAA t.1", "1936-01-18 AAA timed", "1936-01-23 AAA t.1"]);
}

#[test]
fn the_decision_that_is_wanted_most_goes_first() {
    let decision = |name: &str, weight: u32| {
        format!(
            "{name} = {{ available = {{ NOT = {{ has_country_flag = a }} }} complete_effect = {{ set_country_flag = a }} ai_will_do = {{ base = {weight} }} }}"
        )
    };
    let folder = with_decisions("", &[decision("a", 1), decision("b", 5), decision("c", 5)].concat());
    assert_chances(&load(&folder, "1936-02", &[]), &[("a", 0.0), ("b", 0.5), ("c", 0.5)]);
}

#[test]
fn a_targeted_decision_is_taken_for_each_target() {
    let body = "fire_only_once = yes ai_will_do = { base = 1 } complete_effect = { FROM = { country_event = t.1 } }";
    let to_whom = |history: &str, targets: &str| {
        let fired = daily(&with_decisions(history, &format!("d = {{ {targets} {body} }}")), "1936-02");
        let mut tags: Vec<String> =
            fired.iter().filter(|it| it.ends_with("t.1")).map(|it| it[11..14].to_owned()).collect();
        tags.sort();
        tags
    };
    assert_eq!(to_whom("", "targets = { BBB REL }"), ["BBB"]);
    assert_eq!(to_whom("", "target_trigger = { FROM = { NOT = { tag = ROOT } } }"), ["BBB", "CCC"]);
    assert_eq!(to_whom("", "target_array = neighbors"), ["BBB"]);
    assert_eq!(to_whom("add_to_array = { list = CCC }", "target_array = list"), ["CCC"]);
    assert_eq!(to_whom("", "state_target = any_owned_state"), ["AAA"; 3]);
    assert_eq!(
        to_whom("activate_targeted_decision = { target = CCC decision = d }", "allowed = { always = no }"),
        ["CCC"]
    );
}

#[test]
fn a_mission_succeeds_or_runs_out() {
    let mission = |available: &str| {
        let ends = "complete_effect = { country_event = t.1 } timeout_effect = { country_event = t.2 }";
        let history = "activate_mission = m add_days_mission_timeout = { mission = m days = 5 }";
        daily(
            &with_decisions(
                history,
                &format!("m = {{ days_mission_timeout = 10 available = {{ {available} }} {ends} }}"),
            ),
            "1936-03",
        )
    };
    assert_eq!(mission("date > 1936.1.12"), ["1936-01-01 AAA m", "1936-01-13 AAA t.1"]);
    assert_eq!(mission("always = no"), ["1936-01-01 AAA m", "1936-01-16 AAA t.2"]);
}

#[test]
fn hooks_follow_time_and_effects_but_not_history() {
    let history = "set_politics = { last_election = 1935.2.1 election_frequency = 12 elections_allowed = yes }";
    let events = (1..=4).map(|it| event(&format!("t.{it}"), "")).collect::<String>();
    let folder = world(history, &events);
    let hooks = "on_actions = {
        on_startup = { effect = { CCC = { country_event = t.1 } } }
        on_monthly_BBB = { random_events = { 1 = t.2 } }
        on_new_term_election = { effect = { set_politics = { ruling_party = red } } }
        on_government_change = { effect = { country_event = t.3 } }
    }";
    folder.write("common/on_actions/a.txt", hooks);
    assert_eq!(
        firings(&load(&folder, "1936-03", &[])),
        ["1936-01-01 CCC t.1", "1936-02-01 BBB t.2", "1936-02-01 AAA t.3"]
    );
}

#[test]
fn a_war_is_won_in_proportion_to_land_unless_a_scenario_fixes_it() {
    let folder =
        world("declare_war_on = { target = BBB type = annex_everything }", &(event("t.1", "") + &event("t.2", "")));
    let hook = "if = { limit = { tag = AAA } country_event = t.1 } else = { country_event = t.2 }";
    folder.write("common/on_actions/a.txt", format!("on_actions = {{ on_annex = {{ effect = {{ {hook} }} }} }}"));
    assert_chances(&load(&folder, "1936-06", &["war.months=1"]), &[("t.1", 0.75), ("t.2", 0.25)]);
    folder.write("scenario.toml", "mods = ['.']\n[nations.BBB]\nbeats = { AAA = 3 }");
    assert_eq!(firings(&load(&folder, "1937", &[])), ["1936-05-01 BBB t.2"]);
}

#[test]
fn a_submod_lies_over_its_base() {
    let folder = world("country_event = t.1 country_event = t.2", &event("t.1", ""));
    let submod = Folder::with(&[("sub/descriptor.mod", "name = s supported_version = 1 replace_path = \"events\"")]);
    submod.write(
        "sub/events/other.txt",
        format!("\u{feff}add_namespace = t\r\n{}", event("t.2", "option = { add_political_power = 1 }")),
    );
    submod.write("scenario.toml", format!("mods = ['sub']\nbase = '{}'", folder.path("").display()));
    assert_eq!(firings(&load(&submod, "1936-02", &[])), ["1936-01-01 AAA t.2"]);
}
