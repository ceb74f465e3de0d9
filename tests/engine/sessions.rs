//! What the caller of a session can do.

use portent::model::{Date, Month};
use portent::session::{Datum, Stop, WORLD};
use portent::{Options, Scenario, Session};

use crate::support::{Folder, scenario};

const SETUP: &str = "start = 1900\nend = 1902\nworld = { tension = 0 }\nnations = { North = {}, South = {} }
    variables = { gold = { default = 1, max = 100 }, ruler = 'king', allies = [] }";

fn on(month: u8) -> Date {
    Date { month: Month::new(1900, month), tick: 0 }
}

fn times(session: &Session, event: &str) -> [u32; 2] {
    ["North", "South"].map(|nation| session.times_fired(nation, event).unwrap())
}

#[test]
fn a_session_outlives_its_scenario_and_moves_between_threads() {
    let mut session = scenario(r#"{ id = "dawn"  mtth = { months = 0 } }"#, SETUP).session(0);
    assert_eq!(
        (session.advance_to(on(4)).unwrap(), session.date(), times(&session, "dawn")),
        (Stop::Date, on(4), [3, 3])
    );
    assert_eq!((session.advance_to(on(2)).unwrap(), session.date()), (Stop::Date, on(4)));
    let last = std::thread::spawn(move || (session.advance().unwrap(), times(&session, "dawn"))).join().unwrap();
    assert_eq!(last, (Stop::End, [24, 24]));
}

#[test]
fn a_person_chooses_among_what_is_on_offer_and_takes_their_own_decisions() {
    let script = r#"
        { id = "envoy"  mtth = { months = 0 }  eventRepetitionLimit = 1
          options = [{ text = "Bribe"  when = { gold > 50 } }  { text = "Bow" }  { text = "Defy"  weight = 0  effect = { fireEvent("war") } }] }
        { id = "war" }
        decision { id = "mint"  eligibility = { gold < 3 }  effect = { gold += 5 } }"#;
    let mut session = scenario(script, SETUP).session(0);
    session.control("South", true).unwrap();
    let Stop::Choice(choice) = session.advance().unwrap() else { panic!() };
    assert_eq!((choice.entity.as_str(), choice.options), ("South", vec![(1, "Bow".into()), (2, "Defy".into())]));
    assert!(session.choose(0).unwrap_err().to_string().contains("choose 1 or 2"));
    assert!(session.fire("North", "war").unwrap_err().to_string().contains("waiting for a choice"));
    session.choose(2).unwrap();
    assert!(session.choose(2).is_err() && session.let_ai_choose().is_err());
    session.advance_to(on(6)).unwrap();
    assert_eq!([times(&session, "war"), times(&session, "mint")], [[0, 1], [1, 0]]);

    assert_eq!(["North", "South"].map(|it| session.decisions(it).unwrap()), [vec![], vec!["mint"]]);
    session.take_decision("South", "mint").unwrap();
    assert_eq!(session.get("South", "gold").unwrap(), Datum::Number(6.0));
    assert!(session.take_decision("South", "mint").is_err() && session.take_decision("South", "war").is_err());
}

#[test]
fn a_fired_event_sees_the_date_and_may_lapse_or_wait_for_a_choice() {
    let script = r#"{ id = "gift"  eligibility = { year == 1900 and month == 3 }  options = [{ text = "Take"  effect = { gold += 1 } }] }"#;
    let mut session = scenario(script, SETUP).session(0);
    session.control("South", true).unwrap();
    assert!(!session.fire("North", "gift").unwrap());
    session.advance_to(on(3)).unwrap();
    assert!(session.fire("North", "gift").unwrap() && session.choice().is_none());
    assert!(session.fire("South", "gift").unwrap() && session.choice().is_some());
    assert_eq!(["North", "South"].map(|it| session.get(it, "gold").unwrap()), [2.0.into(), 1.0.into()]);
}

#[test]
fn the_clocks_see_state_that_only_the_caller_changes() {
    let event = |(id, condition): (&str, &str)| {
        format!(r#"{{ id = "{id}"  eligibility = {{ {condition} }}  mtth = {{ months = 0 }} }}"#)
    };
    let events = [
        ("rich", "gold == 100"),
        ("envious", r#"nation("North", gold) > gold"#),
        ("crowned", r#"ruler != "king""#),
        ("allied", r#"has(allies, "North")"#),
        ("tense", "world.tension > 0"),
        ("cursed", r#"hasModifier("curse")"#),
        ("alive", "true"),
    ];
    let mut session = scenario(&events.map(event).concat(), SETUP).session(0);
    session.advance_to(Date::on_day(on(2).month, 15)).unwrap();
    session.set("North", "gold", 500.0).unwrap();
    session.set("North", "ruler", "a stranger").unwrap();
    session.set("South", "allies", Datum::Set(vec!["North".into()])).unwrap();
    session.set(WORLD, "tension", 1.0).unwrap();
    session.add_modifier("North", "curse", Some(2)).unwrap();
    session.add_modifier("South", "curse", None).unwrap();
    session.advance_to(on(6)).unwrap();
    session.set("North", "gold", 0.0).unwrap();
    session.remove_modifier("South", "curse").unwrap();
    session.advance_to(on(7)).unwrap();
    session.set("South", "exists", false).unwrap();
    session.advance_to(on(8)).unwrap();
    assert_eq!(events.map(|it| times(&session, it.0)), [[3, 0], [0, 3], [5, 0], [0, 4], [5, 4], [2, 3], [7, 6]]);
    assert_eq!(session.get("North", "ruler").unwrap(), "a stranger".into());
    assert!(!session.has_modifier("North", "curse").unwrap());
}

#[test]
fn wrong_names_and_values_are_refused() {
    let mut session = scenario(r#"{ id = "hex"  immediate = { addModifier("curse") } }"#, SETUP).session(0);
    for (outcome, words) in [
        (session.set("Nort", "gold", 1.0), "`North`"),
        (session.set("North", "golf", 1.0), "`gold`"),
        (session.set("North", "tension", 1.0), "no nation variable `tension`"),
        (session.set("North", "gold", "much"), "it holds a number"),
        (session.set("North", "gold", f64::NAN), "cannot be set"),
        (session.set("North", "allies", Datum::Set(vec!["West".into()])), "no nation `West`"),
        (session.add_modifier("North", "cursed", None), "`curse`"),
        (session.add_modifier(WORLD, "curse", None), "has no modifiers"),
        (session.fire(WORLD, "hex").map(drop), "no nation"),
        (session.advance().and_then(|_| session.fire("North", "hex")).map(drop), "is over"),
    ] {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_session_whose_script_has_failed_stays_failed() {
    let mut session =
        scenario(r#"{ id = "ruin"  mtth = { months = 0 }  immediate = { gold = 1 / (gold - 1) } }"#, SETUP).session(0);
    let error = session.advance().unwrap_err().to_string();
    assert!(error.contains("`gold` would become infinity"), "{error}");
    assert_eq!(
        [session.advance().unwrap_err().to_string(), session.save().unwrap_err().to_string()],
        [error.clone(), error]
    );
}

#[test]
fn a_mod_in_memory_loads_as_it_does_from_a_disk() {
    let files = [
        (
            "scenario.toml",
            "mods = ['Base', 'extra/../extra/more.events']\nstart = 1900\nend = 1903\n[nations.North]\n[journals.trip]\nfile = 'trip.exj'\nstart = 1900",
        ),
        ("base/mod.toml", "[variables]\ngold = 1"),
        (
            "base/events/deep/a.events",
            r#"{ id = "a"  title = L__"greeting"  mtth = { months = 5 }  immediate = { gold += 1 } }"#,
        ),
        ("base/events/.hidden.events", "not a script"),
        ("base/localization/en.toml", "greeting = 'Hail'"),
        ("extra/more.events", r#"{ id = "b"  eligibility = { gold > 2 }  mtth = { months = 5 } }"#),
        ("trip.exj", "S Camp\nx north Hill"),
    ];
    let story = |scenario: Scenario| serde_json::to_string(&scenario.run(0).unwrap()).unwrap();
    let from_memory = story(Scenario::from_files(files, &Options::default()).unwrap());
    assert!(from_memory.contains("Hail") && from_memory.contains("Hill") && from_memory.contains(r#""event":"b""#));
    assert_eq!(from_memory, story(Folder::with(&files).load(&[]).unwrap()));

    // This folder is on the disk, where the tests run.
    let error = Scenario::from_files([("scenario.toml", "mods = ['mods/first']")], &Options::default()).unwrap_err();
    assert!(error.to_string().contains("there is no folder or file"), "{error}");
}
