use portent::study::{Sample, Why};

use crate::support::scenario;
use crate::{assert_says, prose};

const WORLD: &str = "start = 1900\nend = 1920\n[variables]\ngold = { default = 1, max = 10 }\n[nations.A]\n[nations.B]";

fn why(script: &str, event: &str) -> Why {
    scenario(script, WORLD).why(event, 200).unwrap()
}

#[test]
fn each_clause_has_its_share_of_the_months() {
    let why = why(
        r#"{ id = "e" eligibility = { year >= 1915 and (month <= 3 or not nationId == "A") } mtth = { years = 9 } }"#,
        "e",
    );
    let eligibility = why.asked.eligibility;
    assert_eq!((eligibility.months, eligibility.share), (200 * 2 * 240, 0.25 * 0.625));
    let [year, either] = &eligibility.clauses[..] else { panic!() };
    assert_eq!((year.share, year.alone, year.range), (0.25, Some(0.75 * 0.625), Some([1900.0, 1919.0])));
    assert_eq!(either.parts.iter().map(|part| part.share).collect::<Vec<_>>(), [0.25, 0.5]);
}

#[test]
fn a_modifier_that_its_own_precondition_adds_is_singled_out() {
    let why = why(
        r#"{ id = "first" eventRepetitionLimit = 1 mtth = { months = 3 }
             options = [{ text = "a" effect = { addModifier("done") } } { text = "b" effect = { addModifier("done") } }] }
           { id = "second" mtth = { months = 3 } eligibility = { hasFired("first") and
             not hasModifier("done") } }"#,
        "second",
    );
    let [blocker] = &why.asked.blockers[..] else { panic!() };
    assert_eq!(
        (blocker.clause.as_str(), blocker.verdict.position.as_ref().unwrap().line),
        (r#"not hasModifier("done")"#, 4)
    );
    assert_says(&prose(&why), &["never eligible", "added by both options of `first`"]);
}

#[test]
fn the_trail_is_followed_back_to_the_root_cause() {
    let why = why(
        r#"monthly { gold += 1 }
           { id = "a" eligibility = { gold > 12 } mtth = { months = 1 } immediate = { fireEvent("b") } }
           { id = "b" immediate = { addModifier("ready") } }
           { id = "c" eligibility = { hasModifier("ready") } mtth = { months = 1 } }"#,
        "c",
    );
    assert_eq!(why.upstream.iter().map(|it| it.event.as_str()).collect::<Vec<_>>(), ["b", "a"]);
    assert_eq!(why.root_causes[0].message, "In `a`, `gold > 12` never holds. `gold` has a `max` of 10.");
    assert_says(&prose(&why), &["`gold` ranges from 2 to 10", "has a `max` of 10", "changed by a monthly rule"]);
}

#[test]
fn events_that_wait_for_each_other_are_called_a_circle() {
    let why = why(
        r#"{ id = "egg" eligibility = { hasFired("hen") } mtth = { months = 1 } }
           { id = "hen" eligibility = { hasFired("egg") } mtth = { months = 1 } }"#,
        "egg",
    );
    assert_says(&why.root_causes[0].message, &["egg -> hen -> egg"]);
}

#[test]
fn a_misspelt_modifier_and_an_unchosen_option_are_named() {
    let script = r#"{ id = "a" eventRepetitionLimit = 1 mtth = { months = 1 }
            options = [{ text = "x" effect = { addModifier("famine") } } { text = "y" weight = 0 effect = { addModifier("plenty") } }] }
        { id = "b" eligibility = { hasModifier("famin") or hasModifier("plenty") } mtth = { months = 1 } }"#;
    assert_says(
        &prose(&why(script, "b")),
        &["Nothing adds `famin`. Did you mean `famine`?", "option 2 of `a`", "never chosen"],
    );
}

#[test]
fn clauses_that_only_fail_together_are_found() {
    let script = r#"{ id = "e" mtth = { months = 1 } eligibility = { gold > 0 and year < 1905 and year < 1906 and year > 1910 and year > 1911 } }"#;
    let clauses: Vec<String> = why(script, "e").asked.blockers.into_iter().map(|it| it.clause).collect();
    assert_eq!(clauses, ["year < 1906", "year > 1911"]);
}

#[test]
fn lapses_are_counted_by_their_reason() {
    let why = why(
        r#"{ id = "a" globalRepetitionLimit = 1 mtth = { months = 1 } immediate = { fireEvent("b", true) } }
           { id = "b" eligibility = { gold > 0 and from(gold) > 5 } }"#,
        "b",
    );
    assert_eq!(why.asked.lapses, 400);
    assert_eq!(why.asked.lapse_reasons[0].message, "`from(gold) > 5` failed in 100% of them.");
    assert_eq!(why.asked.blockers[0].clause, "from(gold) > 5");
}

#[test]
fn the_mtth_and_the_weights_are_given_as_they_worked_out() {
    let why = why(
        r#"{ id = "e" mtth = { years = 10 modifiers = [{ factor = 0.25 when = { month <= 4 } }] }
             options = [{ text = "a" weight = gold * 3 } { text = "b" } { text = "c" when = { gold > 1 } }] }"#,
        "e",
    );
    let pace = why.asked.mtth.unwrap();
    assert!((pace.effective_months - 60.0).abs() < 1e-6 && (pace.factors[0].share - 1.0 / 3.0).abs() < 1e-12);
    assert!((pace.chance_by_years[1].1 - (1.0 - (-1.0f64).exp())).abs() < 1e-6);
    let options = &why.asked.options;
    assert_eq!((options[0].weight, options[2].available), (Some([3.0, 3.0]), 0.0));
    assert!((options[0].share - 0.75).abs() < 0.05);
}

#[test]
fn one_campaign_shows_the_chain_of_causes() {
    let scenario = scenario(
        r#"{ id = "spark" eligibility = { nationId == "A" } eventRepetitionLimit = 1 mtth = { months = 2 } immediate = { addModifier("lit") } }
           { id = "fire" eligibility = { hasModifier("lit") } eventRepetitionLimit = 1 mtth = { months = 2 }
             immediate = { fireEvent("smoke", nationId == "B", months = 1) } }
           { id = "smoke" }"#,
        WORLD,
    );
    let why = Why::in_campaign(scenario.simulator(), scenario.model().event_named("smoke").unwrap(), 5, &Sample::of(0))
        .unwrap();
    let links = &why.chains[0].links;
    let causes: Vec<&str> = links.iter().map(|link| link.because.as_str()).collect();
    assert_eq!(causes, ["by its MTTH", "by its MTTH, once spark had added lit", "sent by fire"]);
    let dates: Vec<_> = scenario.run(5).unwrap().firings().map(|firing| firing.date).collect();
    assert_eq!(links.iter().map(|link| link.date).collect::<Vec<_>>(), dates);
}

/// The root causes of an event's never firing, for one nation or for any.
fn causes(script: &str, more: &str, event: &str, nation: Option<&str>) -> Vec<String> {
    let scenario = scenario(script, &format!("{WORLD}\n{more}"));
    let model = scenario.model();
    let sample = Sample { nation: nation.map(|it| model.nation_named(it).unwrap()), ..Sample::of(200) };
    let why = Why::measure(scenario.simulator(), model.event_named(event).unwrap(), &sample).unwrap();
    why.root_causes.into_iter().map(|cause| cause.message).collect()
}

#[track_caller]
fn assert_the_cause(causes: Vec<String>, phrases: &[&str]) {
    assert_eq!(causes.len(), 1, "{causes:#?}");
    assert_says(&causes[0], phrases);
}

#[test]
fn a_fired_event_is_judged_with_its_sender_as_it_arrives() {
    let script = r#"{ id = "envoy" eventRepetitionLimit = 1 mtth = { months = 0 } immediate = { fireEvent("audience", true) } }
        { id = "audience" eligibility = { from(nationId) != nationId } }"#;
    let eligibility = why(script, "audience").asked.eligibility;
    assert_eq!((eligibility.arrivals, eligibility.share, eligibility.clauses[0].share), (Some(800), 0.5, 0.5));
}

#[test]
fn a_lapse_names_its_limit_and_who_reached_it() {
    let script = r#"{ id = "first" eligibility = { nationId == "B" } eventRepetitionLimit = 1 mtth = { months = 0 }
          immediate = { fireEvent("prize") fireEvent("medal") fireEvent("medal") fireEvent("prize", nationId == "A", months = 2) } }
        { id = "prize" eventRepetitionLimit = 5 globalRepetitionLimit = 1 }
        { id = "medal" eventRepetitionLimit = 1 globalRepetitionLimit = 5 }"#;
    assert_the_cause(
        causes(script, "", "prize", Some("A")),
        &["`globalRepetitionLimit`", "by B, when `first` fired it"],
    );
    let [reason] = &why(script, "medal").asked.lapse_reasons[..] else { panic!() };
    assert_says(&reason.message, &["`eventRepetitionLimit`", "the nation itself, when `first` fired it"]);
}

#[test]
fn a_nation_that_others_always_beat_is_not_blamed_for_a_clause() {
    let script = r#"{ id = "summit" globalRepetitionLimit = 1 mtth = { months = 0 } eligibility = { year >= 1905 or nationId == "B" } }"#;
    assert_the_cause(causes(script, "", "summit", Some("A")), &["`globalRepetitionLimit`", "used up by B"]);
}

#[test]
fn what_happens_only_to_others_is_followed_for_the_one_that_needs_it() {
    let script = r#"{ id = "mint" eligibility = { gold > 5 } mtth = { months = 1 } immediate = { addModifier("coined") } }
        { id = "fair" eligibility = { nationId == "A" and hasModifier("coined") } mtth = { months = 1 } }"#;
    assert_the_cause(causes(script, "gold = 9", "fair", None), &["In `mint`, `gold > 5` never holds for A"]);
}

#[test]
fn rules_actions_and_pins_are_followed_too() {
    let waiting = r#"{ id = "e" eligibility = { gold > 5 } mtth = { months = 1 } }"#;
    let ruled = format!("monthly {{ if year > 1950 {{ gold += 1 }} }} {waiting}");
    assert_the_cause(causes(&ruled, "", "e", None), &["In a monthly rule, `year > 1950` never holds"]);
    let action = "[[action]]\ndate = \"1905-01-01\"\neffect = 'if month > 6 { gold = 8 }'";
    assert_the_cause(causes(waiting, action, "e", None), &["action of 1905-01-01, `month > 6` never holds"]);
    let offered = format!(
        r#"{{ id = "offer" mtth = {{ months = 1 }} options = [{{ text = "a" }} {{ text = "b" effect = {{ gold = 8 }} }}] }} {waiting}"#
    );
    assert_the_cause(causes(&offered, "[[choice]]\nevent = \"offer\"\noption = 1", "e", None), &["pins option 1"]);
}

#[test]
fn a_writer_that_could_not_help_is_not_followed() {
    let script = r#"{ id = "theft" eligibility = { year > 1950 } mtth = { months = 1 } immediate = { gold -= 1  gold = 2 } }
        { id = "e" eligibility = { gold > 5 } mtth = { months = 1 } }"#;
    assert_the_cause(causes(script, "", "e", None), &["In `e`, `gold > 5`", "nothing raises it far enough"]);
}

#[test]
fn a_circle_with_a_way_in_is_no_cause() {
    let script = r#"{ id = "echo" eligibility = { hasModifier("loud") } mtth = { months = 1 } immediate = { addModifier("loud") } }
        { id = "shout" eligibility = { gold > 5 } mtth = { months = 1 } immediate = { addModifier("loud") } }"#;
    assert_the_cause(causes(script, "", "echo", None), &["In `shout`, `gold > 5`"]);
}

#[test]
fn what_is_only_rare_further_back_is_not_blamed() {
    let script = r#"{ id = "omen" globalRepetitionLimit = 1 mtth = { years = 1500 } immediate = { addModifier("warned") } }
        { id = "flight" eligibility = { hasModifier("warned") and gold > 5 } mtth = { months = 1 } immediate = { fireEvent("e") } }
        { id = "e" }"#;
    assert!(why(script, "omen").asked.firings > 0.0);
    assert_the_cause(causes(script, "", "e", None), &["In `flight`, `gold > 5`"]);
}

#[test]
fn what_spoils_a_value_that_starts_right_is_named() {
    let script = r#"{ id = "e" eligibility = { gold > 0 and year > 1905 } mtth = { months = 1 } }
        { id = "tax" eligibility = { year == 1900 } mtth = { months = 0 } immediate = { gold = 0 } }"#;
    assert_the_cause(causes(script, "", "e", None), &["`gold > 0` fails whenever", "changed by `tax`"]);
}

#[test]
fn an_interrupted_answer_is_marked_and_still_reaches_the_cause() {
    let scenario = scenario(r#"{ id = "a" immediate = { fireEvent("b") } } { id = "b" }"#, WORLD);
    let sample = Sample { cancelled: &true.into(), ..Sample::of(5000) };
    let why = Why::measure(scenario.simulator(), scenario.model().event_named("b").unwrap(), &sample).unwrap();
    assert!(why.partial && why.campaigns < 5000);
    assert_says(&why.root_causes[0].message, &["`a` never fired"]);
}

#[test]
fn a_long_chain_is_followed_to_its_end() {
    let link = |n: usize| format!("{{ id = \"e{n}\" immediate = {{ fireEvent(\"e{}\") }} }}\n", n + 1);
    let script = (0..60).map(link).collect::<String>() + r#"{ id = "e60" }"#;
    assert_the_cause(causes(&script, "", "e60", None), &["`e0` never fired", "nothing fires it"]);
}
