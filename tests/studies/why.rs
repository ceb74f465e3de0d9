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
    assert_eq!(why.root_causes[0].message, "In `a`, `gold > 12` never holds.");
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
