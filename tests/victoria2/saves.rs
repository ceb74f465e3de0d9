//! Saves of a game's mod, with its provinces, hooks and stand-ins.

use portent::model::{Date, Month};
use portent::session::Stop;
use portent::{Options, Scenario};

use crate::stepping::assert_saves_change_nothing;
use crate::world::{load, world};

const EVENTS: &str = "
    country_event = { id = 1 mean_time_to_happen = { months = 6 }
        option = { any_owned = { country_event = 2 } add_country_modifier = { name = boom duration = 100 } }
        option = { any_neighbor_country = { country_event = { id = 2 days = 45 } } prestige = 5 } }
    country_event = { id = 2 is_triggered_only = yes option = { FROM = { set_country_flag = told } } option = { } }
    country_event = { id = 3 fire_only_once = yes trigger = { tag = AAA has_country_flag = told }
        mean_time_to_happen = { months = 20 } option = { change_tag = UNI country_event = { id = 2 days = 70 } } }
    province_event = { id = 4 mean_time_to_happen = { months = 30 }
        option = { any_pop = { militancy = 1 } } option = { secede_province = BBB } }";

#[test]
fn saving_and_restoring_anywhere_gives_the_unbroken_log() {
    let scenario = world(EVENTS).load(&["end=1844", "war.outbreak=0.2"]).unwrap();
    let players = |seed: u64| if seed.is_multiple_of(2) { &["AAA", "BBB"][..] } else { &[] };
    assert!(
        (0..8).map(|seed| assert_saves_change_nothing(&scenario, players(seed), seed).saves_at_choices).sum::<usize>()
            > 10
    );
}

#[test]
fn a_provinces_choice_falls_to_its_owner() {
    let events =
        "province_event = { id = 1 trigger = { province_id = 4 } mean_time_to_happen = { months = 2 } option = { } }";
    for (player, stops) in [("AAA", false), ("BBB", true)] {
        let mut session = load(&world(events), "1840", &[]).session(0);
        session.control(player, true).unwrap();
        assert_eq!(matches!(session.advance().unwrap(), Stop::Choice(choice) if choice.entity == "4"), stops);
    }
}

#[test]
fn a_person_can_be_made_known_to_the_scripts() {
    let mut session =
        load(&world("country_event = { id = 1 fire_only_once = yes trigger = { ai = no } option = { } }"), "1837", &[])
            .session(0);
    session.set("BBB", "ai", false).unwrap();
    session.advance().unwrap();
    assert_eq!(["AAA", "BBB"].map(|tag| session.times_fired(tag, "1").unwrap()), [0, 1]);
}

#[test]
fn a_study_from_a_save_draws_fresh_luck() {
    let folder =
        world("country_event = { id = 1 trigger = { tag = AAA } mean_time_to_happen = { months = 48 } option = { } }");
    let settings = ["end=1844", "law=mean", "war.outbreak=0"].map(String::from).to_vec();
    let options = Options { settings, ..Options::default() };
    let mut session = Scenario::load_with(folder.path(""), &options).unwrap().session(0);
    session.advance_to(Date { month: Month::new(1840, 1), tick: 0 }).unwrap();
    let resumed = Scenario::load_with(folder.path(""), &Options { resume: session.save().ok(), ..options }).unwrap();
    let chance = resumed.odds(2000).unwrap().event("1").unwrap().chance.value;
    assert!((chance - (1.0 - (-1f64).exp())).abs() < 0.04, "{chance}");
}
