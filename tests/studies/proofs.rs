//! What is proved of locals, procedures, links, new entities and rules.

use portent::Options;
use portent::study::{Odds, Reach};

use crate::support::Folder;
use crate::{REALMS, assert_says, once_for_a, prose, realms};

fn odds(script: &str) -> Odds {
    realms(script).load(&[]).unwrap().odds(20).unwrap()
}

/// What is found without playing is held against what is played: an event that comes is `seen` whatever was proved.
#[track_caller]
fn assert_reach(script: &str, expected: Reach) {
    let odds = odds(script);
    assert_eq!(odds.event("goal").unwrap().reach, Some(expected), "{script}");
    let is_ruled_out = odds.findings.iter().any(|it| it.code == "impossible" && it.events.contains(&"goal".into()));
    assert_eq!(is_ruled_out, expected == Reach::Impossible, "{script}");
}

fn only_proof(script: &str) -> String {
    let proofs: Vec<_> = odds(script).findings.into_iter().filter(|it| it.code == "impossible").collect();
    let [proof] = &proofs[..] else { panic!("{proofs:?}") };
    format!("{} {}", proof.message, proof.help)
}

#[test]
fn a_condition_is_proved_dead_only_without_the_effect_that_brings_it_about() {
    let cases = [
        ("opinion[rival] < -20", "opinion[rival] -= 30", "opinion[rival] = 5"),
        (r#"nation("B", has(allies, "A"))"#, r#"allies += "B""#, "gold = 1"),
        (r#"nation("B", count(provinces) > 0)"#, r#"every provinces { owner = "B" }"#, "gold = 1"),
        (r#"ruler == """#, r#"nation("B") { ruler = "Anne" }"#, "gold = 1"),
        (r#"any(ruler, realm == "")"#, r#"ruler = """#, "every ruler { age = 3 }"),
        ("ruler.age < 30", "ruler = create ruler { age = 20 }", "ruler = create ruler { age = 35 }"),
        (r#"voyage.visited("Isle")"#, r#"startJournal("voyage")"#, "gold = 1"),
        ("greatest(gold) > 5", "let x = 2  while x < 9 { x += 3 }  gold = x", "let x = 2  gold = x"),
        ("(if gold > 1 { 7 } else { 0 }) == 7", "draw { weight 1 { gold = 2 } }", "gold = 1"),
        (
            "gold == 9",
            "oneOf nation by 1 { nation(\"A\") { gold = 9 } }",
            "oneOf nation by opinion[rival] { gold = 9 }",
        ),
    ];
    for (condition, cause, other) in cases {
        for (effect, reach) in [(cause, Reach::Seen), (other, Reach::Impossible)] {
            assert_reach(&(once_for_a("first", "true", effect) + &once_for_a("goal", condition, "")), reach);
        }
    }
}

#[test]
fn a_link_that_is_given_what_it_cannot_hold_is_nobody() {
    let first = once_for_a("first", "true", r#"let id = if gold > 1 { "B" } else { "Atlantis" }  rival = id"#);
    assert_reach(&(first + &once_for_a("goal", r#"rival == """#, "")), Reach::Seen);
}

#[test]
fn the_least_over_nobody_is_beyond_every_number() {
    assert_reach(&once_for_a("goal", "least(allies, gold) > 1000", ""), Reach::Seen);
    assert_reach(&once_for_a("goal", "least(allies, gold) < 0", ""), Reach::Impossible);
}

#[test]
fn arguments_are_followed_to_the_event_and_the_procedure_that_take_them() {
    let goal = r#"{ id = "goal" takes = [sum: number] eligibility = { sum > 10 } }
        procedure pay(price: number) { if price > 1 { fireEvent("goal", sum = price * 2) } }"#;
    for (effect, reach) in
        [("pay(6)", Reach::Seen), ("pay(5) pay(1)", Reach::Impossible), ("pay(1)", Reach::Impossible)]
    {
        assert_reach(&(once_for_a("first", "true", effect) + goal), reach);
    }
    // What only a later event would pass waits for that one.
    assert_reach(
        &(once_for_a("first", "true", "pay(2)") + &once_for_a("late", "year > 1950", "pay(9)") + goal),
        Reach::Later,
    );
    assert_reach(&(once_for_a("off", "false", "pay(9)") + goal), Reach::Disabled);
}

#[test]
fn two_calls_of_a_function_contradict_each_other_only_with_the_same_arguments() {
    let script = |condition: &str| {
        "function rich(other: nation) { let mine = gold + 1 + 1 + 1  other.gold + mine > 2 * mine }".to_owned()
            + &once_for_a("first", "true", "rival.gold = 20")
            + &once_for_a("goal", condition, "")
    };
    assert_reach(&script(r#"rich(rival) and not rich("C")"#), Reach::Seen);
    assert_reach(&script("rich(rival) and not rich(rival)"), Reach::Impossible);
    assert_says(&only_proof(&script("rich(rival) and not rich(rival)")), &["`rich(rival)` has to both hold and fail"]);
}

#[test]
fn a_misspelt_modifier_is_found_through_functions_procedures_and_locals() {
    let (sign, goal) = (once_for_a("sign", "true", r#"addModifier("treaty")"#), r#"{ id = "goal" }"#);
    for script in [
        r#"function bound() { gold < 9 and hasModifier("traety") }"#.to_owned()
            + &once_for_a("a", "bound()", r#"fireEvent("goal")"#),
        r#"procedure p() { if hasModifier("traety") { fireEvent("goal") } }"#.to_owned()
            + &once_for_a("a", "true", "p()"),
        r#"procedure p() { fireEvent("goal") }"#.to_owned() + &once_for_a("a", r#"hasModifier("traety")"#, "p()"),
        once_for_a("a", "true", r#"let ok = hasModifier("traety")  if ok { fireEvent("goal") }"#),
        once_for_a(
            "a",
            "true",
            r#"let ok = false  if hasModifier("traety") { ok = true }  if ok { fireEvent("goal") }"#,
        ),
        r#"on year { if hasModifier("traety") { fireEvent("goal") } }"#.to_owned(),
    ] {
        assert_says(&only_proof(&(script + &sign + goal)), &["Nothing adds the modifier `traety`", "`treaty`"]);
    }
}

#[test]
fn a_test_in_a_function_is_said_to_fail_only_in_the_call_where_it_does() {
    let script = "function has_at_least(sum: number) { gold >= sum }  monthly { gold += 1 }".to_owned()
        + &once_for_a("modest", "has_at_least(5)", "")
        + &once_for_a("goal", "true and has_at_least(500)", "");
    assert_says(&only_proof(&script), &["`gold >= sum` never holds in `has_at_least(500)`", "between 0 and 50"]);
}

#[test]
fn rules_days_and_the_end_decide_what_can_come() {
    let goal = r#"{ id = "goal" }"#;
    for period in ["start", "year", "month", "day"] {
        assert_reach(
            &format!(r#"on {period} {{ if not hasFired("goal") {{ fireEvent("goal") }} }} {goal}"#),
            Reach::Seen,
        );
    }
    assert_reach(r#"{ id = "goal" eligibility = { day == 31 } mtth = { days = 0 } }"#, Reach::Seen);
    assert_reach(r#"{ id = "goal" eligibility = { day > 3 and day < 4 } mtth = { days = 0 } }"#, Reach::Impossible);
    let anywhere = r#"{ id = "goal" for = ruler mtth = { months = 1 } eligibility = { world.timesFired("tick") > 4 } }
        { id = "tick" mtth = { months = 0 } eventRepetitionLimit = 2 LIMIT }"#;
    assert_reach(&anywhere.replace("LIMIT", ""), Reach::Seen);
    assert_reach(&anywhere.replace("LIMIT", "globalRepetitionLimit = 4"), Reach::Impossible);
    for (days, reach) in [(44, Reach::Seen), (45, Reach::Later)] {
        let script = format!(r#"on start {{ fireEvent("goal", days = {days}) }} {goal}"#);
        let odds = realms(&script).load(&["end=1900-02-15"]).unwrap().odds(1).unwrap();
        assert_eq!(odds.event("goal").unwrap().reach, Some(reach), "{days}");
    }
}

#[test]
fn bad_luck_in_a_draw_is_not_taken_for_a_fault() {
    let draw = r#"draw { weight 1e9 { gold = 1 } weight 1 { fireEvent("goal") } }"#;
    assert_reach(&(once_for_a("first", "true", draw) + r#"{ id = "goal" }"#), Reach::Rare);
}

#[test]
fn what_a_procedure_is_sure_to_do_counts_towards_repeats() {
    let codes = |script: &str| odds(script).findings.into_iter().map(|it| it.code).collect::<Vec<_>>();
    let decision = r#"decision { id = "mint" eventRepetitionLimit = 5000 aiWillDo = { false } eligibility = { not hasModifier("rest") } effect = { p() } }"#;
    let rest = r#"on year { addModifier("rest", days = 9) }"#;
    assert_eq!(
        codes(&format!("procedure p() {{ let x = 1  x += 1  gold += 2 }} {decision} {rest}")),
        ["endless-decision"]
    );
    assert_eq!(codes(&format!("procedure p() {{ let x = 1  x += 1 }} {decision} {rest}")), [""; 0]);
    let nag = r#"{ id = "nag" mtth = { days = 2 } eligibility = { not hasModifier("rest") } immediate = { p() } }"#;
    assert_eq!(codes(&format!(r#"procedure p() {{ addModifier("rest", days = 30) }} {nag}"#)), [""; 0]);
    assert_eq!(codes(&format!("procedure p() {{ }} {nag} {rest}")), ["spam"]);
}

#[test]
fn procedures_that_double_at_each_level_are_gone_through_once() {
    let levels = (1..=14).map(|it| format!("procedure p{it}() {{ if gold > 0 {{ p{0}() p{0}() }} }}\n", it - 1));
    let script = r#"procedure p0() { gold += 1 fireEvent("goal") } { id = "goal" }"#.to_owned()
        + &levels.collect::<String>()
        + &(0..14)
            .map(|it| format!(r#"decision {{ id = "d{it}" effect = {{ p14() }} eventRepetitionLimit = 5000 }}"#))
            .collect::<String>();
    let folder = Folder::of(&script, &format!("{REALMS}[[goal]]\nnation = 'A'\nmean = 'gold'"));
    let scenario = folder.load(&[]).unwrap();
    assert_eq!(scenario.odds(2).unwrap().event("goal").unwrap().reach, Some(Reach::Impossible));
    assert_eq!(scenario.why("goal", 2).unwrap().reach, Reach::Impossible);
}

#[test]
fn supposing_reaches_into_the_one_call_that_is_on_the_way() {
    let script = r#"procedure muster(calls: boolean) { if atWar { addModifier("armed")  if calls { fireEvent("goal") } } }
        { id = "goal" }
        { id = "aside" eligibility = { hasModifier("armed") and year < 1840 } mtth = { months = 0 } }
        { id = "early" eventRepetitionLimit = 1 mtth = { months = 0 } immediate = { muster(false) } }
        on year { let afloat = hasNavy  if year == 1845 and afloat { muster(true) } }"#;
    let folder = Folder::with(&[("main.events", script)]);
    let reaches = |suppose: &[&str]| {
        let options = Options { suppose: suppose.iter().map(|it| it.to_string()).collect(), ..Options::default() };
        let odds = portent::Scenario::load_with(folder.path("main.events"), &options).unwrap().odds(2).unwrap();
        ["goal", "aside"].map(|id| odds.event(id).unwrap().reach.unwrap())
    };
    assert_eq!(reaches(&[]), [Reach::NeedsGame; 2]);
    let [goal, aside] = reaches(&["goal"]);
    assert!(goal == Reach::Seen && aside != Reach::Seen, "{goal:?} {aside:?}");
}

#[test]
fn a_kind_that_is_never_made_is_traced_to_what_would_make_it() {
    let proof = |script: &str| {
        let battle = r#"{ id = "battle" for = war mtth = { days = 9 } }"#;
        let scenario = Folder::of(&format!("{battle} {script}"), &format!("{REALMS}[kinds.war.variables]\nlength = 0"));
        let scenario = scenario.load(&[]).unwrap();
        let [finding] = &scenario.odds(1).unwrap().findings[..] else { panic!() };
        (finding.message.clone(), prose(&scenario.why("battle", 4).unwrap()))
    };
    assert_says(&proof("").0, &["No war ever exists, so `battle` can never happen"]);
    let (finding, why) = proof("on year { if gold > 3 { create war { length = 1 } } }");
    assert_says(&finding, &["`gold > 3` never holds"]);
    assert_says(&why, &["In a rule, `gold > 3` never holds when it is reached"]);
}

#[test]
fn a_proof_speaks_of_links_and_draws_as_they_are_written() {
    for (effect, phrase) in [
        (r#"if ruler.age > 80 { GOAL }"#, "`ruler.age > 80` never holds, as `ruler.age` is always 40"),
        (r#"with rival { with rival { GOAL } }"#, "`rival` names nobody for anyone who gets here"),
        (r#"draw { weight 0 { GOAL } weight 2 { } }"#, "A `draw` never takes the branch whose weight is `0`"),
    ] {
        let script = once_for_a("first", "true", &effect.replace("GOAL", r#"fireEvent("goal")"#));
        assert_says(&only_proof(&(script + r#"{ id = "goal" }"#)), &[phrase]);
    }
}
