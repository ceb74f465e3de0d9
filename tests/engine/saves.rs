//! Saves: unbroken logs, fresh luck, edits and damage.

use portent::model::{Date, Month, TICKS_PER_MONTH};
use portent::session::{Datum, Stop, WORLD};
use portent::sim::{Campaign, Convoy, HAZARD_UNIT};
use portent::study::{Odds, Reach, Verdict};
use portent::{Error, Options, Save, Scenario};
use proptest::prelude::*;
use serde_json::Value;

use crate::generate::generate;
use crate::stepping::{Log, assert_same, assert_saves_change_nothing};
use crate::support::seeded;

const TWO_NATIONS: &str = "start = 1900\nend = 1910\nvariables = { gold = 0 }\nnations = { North = {}, South = {} }";

fn load(script: &str, setup: &str, options: &Options) -> Result<Scenario, Error> {
    let setup = format!("mods = ['main.events']\n{setup}");
    Scenario::from_files([("main.events", script), ("scenario.toml", &setup)], options)
}

fn on(year: i32, month: u8) -> Date {
    Date { month: Month::new(year, month), tick: 0 }
}

fn saved(script: &str, setup: &str, date: Date) -> Save {
    let mut session = load(script, setup, &Options::default()).unwrap().session(0);
    session.advance_to(date).unwrap();
    session.save().unwrap()
}

fn resumed(script: &str, setup: &str, save: &Save, questions: &[&str]) -> Scenario {
    let questions = questions.iter().map(|it| it.to_string()).collect();
    load(script, setup, &Options { resume: Some(save.clone()), questions, ..Options::default() }).unwrap()
}

/// Within four standard errors.
#[track_caller]
fn assert_chance(odds: &Odds, event: &str, expected: f64) {
    let (chance, error) =
        (odds.event(event).unwrap().chance.value, expected * (1.0 - expected) / odds.campaigns as f64);
    assert!((chance - expected).abs() < 4.0 * error.sqrt(), "{event}: {chance}, not {expected}");
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn saving_and_restoring_anywhere_gives_the_unbroken_log(seed: u64) {
        assert_saves_change_nothing(&generate(seed).load(&[]).unwrap(), &[], seed);
    }

    #[test]
    fn a_studys_campaigns_are_the_same_alone_in_a_convoy_and_in_a_session(seed: u64, tick in 0..TICKS_PER_MONTH) {
        let folder = generate(seed);
        let scenario = folder.load(&[]).unwrap();
        let (calendar, mut session) = (scenario.model().calendar, scenario.session(0));
        let date = Date { month: calendar.month(calendar.months / 2), tick: tick * (tick % 2) };
        let Ok(save) = session.advance_to(date).and_then(|_| session.save()) else { return Ok(()) };
        let scenario = Scenario::load_with(folder.path(""), &Options { resume: Some(save), ..Options::default() }).unwrap();
        let (mut convoy, mut alone) = (Convoy::new(scenario.simulator(), 3), Campaign::new(scenario.simulator()));
        let mut logs: Vec<Log> = (0..convoy.width()).map(|_| Log::default()).collect();
        let is_whole = convoy.play(scenario.model().seed, 0, &mut logs).is_ok();
        for (number, in_convoy) in (0..).zip(&logs).filter(|_| is_whole) {
            let (mut log, mut session) = (Log::default(), scenario.session(number).observed_by(Log::default()));
            alone.play(scenario.model().seed, number, &mut log).unwrap();
            session.advance().unwrap();
            assert_same(&log, in_convoy);
            assert_same(&log, session.observer());
        }
        for (event, way) in scenario.odds(4).iter().flat_map(|odds| &odds.events).zip(&scenario.model().outlook.ways.events) {
            assert!(event.first.is_none() || way.allowance.is_some(), "{} came, but is impossible", event.id);
        }
    }
}

#[test]
fn saving_and_restoring_at_choices_gives_the_unbroken_log() {
    let at_choices = |seed: u64| {
        let scenario = generate(seed).load(&[]).unwrap();
        let players: Vec<&str> = scenario.model().world.nation_ids().step_by(2).collect();
        assert_saves_change_nothing(&scenario, &players, seed).saves_at_choices
    };
    assert!((0..150).map(at_choices).sum::<usize>() > 300);
}

#[test]
fn odds_from_a_save_follow_the_closed_form() {
    let script = r#"
        { id = "omen"  eventRepetitionLimit = 1  mtth = { months = 0 }  immediate = { fireEvent("doom", years = 7) } }
        { id = "doom"  options = [{ text = "a"  weight = 3 }  { text = "b" }] }
        { id = "comet"  eligibility = { nationId == "North" }  mtth = { years = 10 } }
        { id = "ague"  eligibility = { hasModifier("damp") }  mtth = { months = 24 } }
        { id = "rain"  eligibility = { year == 1903 }  eventRepetitionLimit = 1  mtth = { months = 0 }
          immediate = { addModifier("damp", months = 20) } }"#;
    let scenario = resumed(script, TWO_NATIONS, &saved(script, TWO_NATIONS, on(1904, 1)), &[]);
    let odds = scenario.odds(20_000).unwrap();
    assert_chance(&odds, "comet", 1.0 - (-0.6f64).exp());
    // Of the twenty rolls that see the modifier, nine are left, for each of two nations.
    assert_chance(&odds, "ague", 1.0 - (-2.0 * 9.0 / 24.0f64).exp());
    let (omen, doom) = (odds.event("omen").unwrap(), odds.event("doom").unwrap());
    assert_eq!((omen.chance.value, omen.reach, doom.firings.value), (0.0, Some(Reach::Earlier), 2.0));
    assert!((doom.options[0].share - 0.75).abs() < 0.01 && odds.findings.is_empty());
}

#[test]
fn the_rest_of_a_saves_month_is_drawn_afresh() {
    let (script, setup) =
        (r#"{ id = "knock"  mtth = { months = 1 } }"#, "start = 1900\nend = '1900-02'\n[nations.North]");
    let (scenario, mut outcomes) = (load(script, setup, &Options::default()).unwrap(), [0; 3]);
    for campaign in 0..12 {
        let mut session = scenario.session(campaign);
        session.advance_to(Date { tick: TICKS_PER_MONTH / 4, ..on(1900, 1) }).unwrap();
        let (has_come, later) =
            (session.times_fired("North", "knock").unwrap(), resumed(script, setup, &session.save().unwrap(), &[]));
        let odds = later.odds(4000).unwrap();
        match has_come {
            0 => assert_chance(&odds, "knock", 1.0 - (-0.75f64).exp()),
            _ => assert_eq!(odds.events[0].chance.value, 0.0, "an event comes up once a month"),
        }
        let mut memory = Campaign::new(later.simulator());
        let spent = (0..2000).map(|number| {
            memory.play(1, number, &mut ()).unwrap();
            memory.hazard_spent(later.model().event_named("knock").unwrap(), None) as f64 * HAZARD_UNIT
        });
        assert!((spent.sum::<f64>() / 2000.0 - odds.events[0].chance.value).abs() < 0.05);
        session.advance().unwrap();
        outcomes[(has_come + session.times_fired("North", "knock").unwrap()) as usize] += 1;
    }
    assert!(!outcomes.contains(&0), "it should come never, after the save, and before it: {outcomes:?}");
}

#[test]
fn a_study_from_a_choice_draws_the_option() {
    let script = r#"{ id = "ask"  globalRepetitionLimit = 1  mtth = { months = 1 }
                      options = [{ text = "a"  weight = 4  effect = { fireEvent("thanks") } }  { text = "b" }] }
                    { id = "thanks" }"#;
    let mut session = load(script, TWO_NATIONS, &Options::default()).unwrap().session(0);
    ["North", "South"].into_iter().for_each(|nation| session.control(nation, true).unwrap());
    assert!(matches!(session.advance().unwrap(), Stop::Choice(_)));
    let scenario = resumed(script, TWO_NATIONS, &session.save().unwrap(), &[]);
    assert_chance(&scenario.odds(5000).unwrap(), "thanks", 0.8);
    assert_eq!(
        scenario.run(0).unwrap().firings().next().map(|it| (it.event, it.option.is_some())),
        Some(("ask", true))
    );
    assert_eq!(scenario.why("ask", 50).unwrap().asked.chance.value, 1.0);
}

#[test]
fn history_that_nothing_read_is_there_for_an_edit_or_a_question() {
    let toll = |options: &str| {
        format!(r#"{{ id = "toll"  eligibility = {{ year < 1902 }}  mtth = {{ months = 0 }}  options = [{options}] }}"#)
    };
    let [pay, run] = [r#"{ id = "pay"  text = "Pay" }"#, r#"{ id = "run"  text = "Run"  weight = 0 }"#];
    let save = saved(&toll(&format!("{pay} {run}")), TWO_NATIONS, on(1905, 1));
    let edited = toll(&format!("{run} {pay}"))
        + r#"{ id = "audit"  eligibility = { timesFired("toll") == 24 }  mtth = { months = 0 } }"#;
    let questions = [
        r#"sum(timesFired("toll"))"#,
        r#"all(chose("toll", "pay") and not chose("toll", "run"))"#,
        r#"all(firstFired("toll") == 1900 and lastFired("toll") > 1901.9)"#,
    ];
    let odds = resumed(&edited, TWO_NATIONS, &save, &questions).odds(3).unwrap();
    assert_eq!(odds.goals.iter().map(|goal| goal.estimate.value).collect::<Vec<_>>(), [48.0, 1.0, 1.0]);
    assert_eq!(odds.event("audit").unwrap().firings.value, 120.0);
}

#[test]
fn what_no_longer_fits_is_left_out_with_a_note() {
    let before = r#"{ id = "a"  mtth = { months = 0 }  eventRepetitionLimit = 1
                      immediate = { gold += 50  mood = "sour"  addModifier("gone")  addModifier("lent", years = 2)  fireEvent("b", years = 3) } }
                    { id = "b" }"#;
    let setup = "start = 1900\nend = 1910\nvariables = { gold = 0, mood = '', old = 1, odd = 1 }\nnations = { North = {}, South = {} }";
    let after = r#"{ id = "a"  mtth = { months = 0 }  eventRepetitionLimit = 1 }
                   { id = "c"  eligibility = { not hasModifier("lent") }  mtth = { months = 0 }  eventRepetitionLimit = 1 }"#;
    let new_setup = "start = 1899\nend = 1910\nvariables = { new = 7, gold = { default = 0, max = 20 }, mood = '', odd = true }\nnations = { East = {}, South = {} }";
    let scenario = load(after, new_setup, &Options::default()).unwrap();
    let mut session = scenario.restore(&saved(before, setup, on(1901, 1))).unwrap();
    let notes = session.notes().join("\n");
    for name in
        ["variables: `gold`", "events: `b`", "nations: `North`", "variables: `old`", "modifiers: `gone`", "type: `odd`"]
    {
        assert!(notes.contains(name), "no {name} in:\n{notes}");
    }
    let values = ["gold", "mood", "new"].map(|name| session.get("South", name).unwrap());
    assert_eq!(values, [20.0.into(), "sour".into(), 7.0.into()]);
    for (date, times) in [(on(1902, 2), 0), (on(1902, 3), 1)] {
        session.advance_to(date).unwrap();
        assert_eq!(session.times_fired("South", "c").unwrap(), times, "the modifier ends as it would have");
    }
    assert_eq!(["East", "South"].map(|nation| session.times_fired(nation, "a").unwrap()), [1, 1]);
}

#[test]
fn a_save_at_the_end_goes_on_under_a_later_end() {
    let script = r#"{ id = "vow"  mtth = { years = 2 }  eligibility = { not hasModifier("sworn") }
                      immediate = { addModifier("sworn", years = 9)  fireEvent("kept", years = 8) } }
                    { id = "kept" }"#;
    let scenario = load(script, &TWO_NATIONS.replace("1910", "1940"), &Options::default()).unwrap();
    let mut unbroken = scenario.session(0);
    unbroken.advance_to(on(1910, 1)).unwrap();
    let restored = scenario.restore(&saved(script, TWO_NATIONS, on(2000, 1))).unwrap();
    let [ours, theirs] = [restored, unbroken].map(|session| {
        let mut session = session.observed_by(Log::default());
        session.advance().unwrap();
        session.without_observer().1
    });
    assert!(theirs.0.len() > 10);
    assert_same(&ours, &theirs);
}

#[test]
fn no_proof_is_made_that_the_save_belies() {
    let script = r#"
        { id = "rich"  eligibility = { gold > 5 }  mtth = { months = 0 }  eventRepetitionLimit = 1 }
        { id = "marked"  eligibility = { hasModifier("debug_mode") }  mtth = { months = 0 }  eventRepetitionLimit = 1 }
        { id = "unsent"  immediate = { fireEvent("echo", months = 3) } }  { id = "echo" }
        { id = "after"  eligibility = { hasFired("unsent") }  mtth = { years = 1000000 } }
        { id = "early"  eligibility = { gold == 0 and year > 1905 }  mtth = { months = 0 }  eventRepetitionLimit = 1 }
        { id = "never"  eligibility = { gold < 0 }  mtth = { months = 0 } }"#;
    let setup =
        format!("{TWO_NATIONS}\n[[goal]]\nname = 'echoes'\nmean = 'sum(timesFired(\"echo\"))'\nbetween = [0.5, 1.5]");
    let mut session = load(script, &setup, &Options::default()).unwrap().session(0);
    ["North", "South"].into_iter().for_each(|nation| session.set(nation, "gold", 9.0).unwrap());
    session.add_modifier("North", "debug_mode", None).unwrap();
    session.fire("South", "unsent").unwrap();
    let scenario = resumed(script, &setup, &session.save().unwrap(), &[]);
    let odds = scenario.odds(10).unwrap();
    let reach = ["rich", "marked", "echo", "unsent", "after", "early", "never"]
        .map(|id| odds.event(id).unwrap().reach.unwrap());
    use Reach::*;
    assert_eq!(reach, [Seen, Seen, Seen, Earlier, Rare, Unreached, Impossible]);
    let impossible = odds.findings.iter().filter(|finding| finding.code == "impossible");
    assert!(impossible.flat_map(|finding| &finding.events).all(|id| ["never", "unsent"].contains(&id.as_str())));
    let goal = &scenario.test().unwrap().goals[0];
    assert_eq!((goal.estimate.value, goal.verdict), (1.0, Some(Verdict::Met)));
}

const FIXTURE: &str = include_str!("saves/format-1.save");

fn fixtures_mod() -> Scenario {
    Scenario::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/saves")).unwrap()
}

/// The session that the fixture was saved from.
fn at_the_fixtures_choice() -> portent::Session {
    let mut session = fixtures_mod().session(0);
    session.advance_to(Date::on_day(Month::new(1902, 3), 10)).unwrap();
    session.control("North", true).unwrap();
    assert!(matches!(session.advance().unwrap(), Stop::Choice(_)));
    session
}

#[test]
fn a_save_of_format_1_goes_on_as_its_campaign_does() {
    let restored = fixtures_mod().restore(&Save::from_bytes(FIXTURE.as_bytes()).unwrap()).unwrap();
    let [(ours, our_end), (theirs, their_end)] = [restored, at_the_fixtures_choice()].map(|session| {
        let mut session = session.observed_by(Log::default());
        while session.advance().unwrap() != Stop::End {
            session.let_ai_choose().unwrap();
        }
        let end = [session.get(WORLD, "tension"), session.get("South", "allies")].map(Result::unwrap);
        (session.without_observer().1, end)
    });
    assert!(theirs.0.len() > 50 && their_end[0] != Datum::Number(0.0));
    assert_same(&ours, &theirs);
    assert_eq!(our_end, their_end);
}

#[test]
fn a_damaged_or_foreign_save_is_refused() {
    let refusal = |text: &str| Save::from_bytes(text.as_bytes()).unwrap_err().to_string();
    let whole = FIXTURE.trim_end();
    assert!((20..whole.len()).all(|length| refusal(&whole[..length]).contains("cut short")));
    for (text, words) in [
        (String::new(), "not a portent save"),
        (r#"{"portent_shard":2}"#.into(), "not a portent save"),
        (whole.replacen("\"portent_save\":1", "\"portent_save\":3", 1), "format 3, from a later portent"),
        (whole.replacen("North", "Nerth", 1), "has been changed"),
        (whole.replacen("\"content\"", "\"contents\"", 1), "is damaged"),
    ] {
        assert!(refusal(&text).contains(words), "{}", refusal(&text));
    }
    let (save, script) = (Save::from_bytes(FIXTURE.as_bytes()).unwrap(), r#"{ id = "feud" }"#);
    for (script, setup, words) in [
        (r#"{ id = "other" }"#, TWO_NATIONS.into(), "none of its events"),
        (script, TWO_NATIONS.replace("th =", "ward ="), "none of its nations"),
        (script, TWO_NATIONS.replace("1910", "1902"), "runs from 1900-01 until 1902-01"),
        (script, TWO_NATIONS.replace("1900", "1902"), "starts in 1902-01"),
    ] {
        let error = load(script, &setup, &Options { resume: Some(save.clone()), ..Options::default() }).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

/// Every place in some JSON that holds a number, a truth or nothing.
fn leaves(value: &Value, path: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter().enumerate().for_each(|(at, it)| leaves(it, format!("{path}/{at}"), found)),
        Value::Object(fields) => fields.iter().for_each(|(name, it)| leaves(it, format!("{path}/{name}"), found)),
        Value::String(_) => {}
        _ => found.push(path),
    }
}

#[test]
fn a_wrong_number_under_a_right_checksum_never_panics() {
    let (content, mut paths) = (serde_json::from_str::<Value>(FIXTURE).unwrap()["content"].take(), Vec::new());
    leaves(&content, String::new(), &mut paths);
    let (folder, mut played) = (concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/saves"), 0);
    let numbers = [0, 1, 2, 3, -1, i32::MAX.into(), u32::MAX.into(), 1i64 << 61].map(Value::from);
    for (path, wrong) in paths
        .iter()
        .flat_map(|path| numbers.iter().chain([&Value::Null, &Value::Bool(false)]).map(move |it| (path, it)))
    {
        let mut content = content.clone();
        *content.pointer_mut(path).unwrap() = wrong.clone();
        let checksum = blake3::hash(content.to_string().as_bytes());
        let text = format!(r#"{{"portent_save":1,"checksum":"{checksum}","content":{content}}}"#);
        let Ok(save) = Save::from_bytes(text.as_bytes()) else { continue };
        let Ok(scenario) = Scenario::load_with(folder, &Options { resume: Some(save), ..Options::default() }) else {
            continue;
        };
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let until = Some(on(1903, 1));
            _ = portent::study::Chronicle::play_until(scenario.simulator(), None, until)
                .map(|mut it| (it.0.entries().count(), it.1.save()));
            scenario.odds(2).is_ok()
        }));
        played += usize::from(outcome.unwrap_or_else(|_| panic!("{path} = {wrong}")));
    }
    assert!(played > 100);
}

#[test]
fn why_knows_what_came_before_the_save() {
    let script = r#"
        { id = "boom"  eligibility = { nationId == "North" }  eventRepetitionLimit = 1  mtth = { months = 0 } }
        { id = "bust"  eligibility = { hasFired("boom") }  eventRepetitionLimit = 1  mtth = { months = 0 } }"#;
    let why = resumed(script, TWO_NATIONS, &saved(script, TWO_NATIONS, on(1905, 1)), &[]).why("bust", 5).unwrap();
    // North has had it, so only the months of South count.
    assert_eq!((why.asked.eligibility.months, why.asked.eligibility.share), (5 * 60, 0.0));
    let told = serde_json::to_string(&why).unwrap();
    assert!(told.contains("happened only before the save") && !told.contains("never happens"), "{told}");
}
