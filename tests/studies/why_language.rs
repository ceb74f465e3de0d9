//! What `why` says of days, functions, procedures, arguments, links and rules.

use portent::study::Why;

use crate::{assert_says, once_for_a, prose, realms};

fn why(script: &str) -> Why {
    realms(script).load(&[]).unwrap().why("goal", 10).unwrap()
}

#[track_caller]
fn assert_root(script: &str, phrases: &[&str]) {
    let why = why(script);
    assert_says(&why.root_causes.iter().map(|it| it.message.as_str()).collect::<Vec<_>>().join("\n"), phrases);
}

#[test]
fn a_daily_clock_is_judged_day_by_day() {
    let why = why(r#"{ id = "goal" eligibility = { day == 31 } mtth = { days = 20 modifiers = [{ factor = 2 }] } }"#);
    let (eligibility, pace) = (&why.asked.eligibility, why.asked.mtth.as_ref().unwrap());
    assert_eq!((eligibility.days, eligibility.share), (Some(10 * 3 * 3650), 7.0 / 365.0));
    assert!((pace.effective_months / pace.months - 2.0).abs() < 1e-6, "{pace:?}");
    assert_says(
        &prose(&why),
        &["109,500 nation-days", "of the days", "Its MTTH is 20 days; with its factors, about 40 days"],
    );
}

#[test]
fn a_monthly_clock_that_asks_for_a_day_is_told_when_it_is_rolled() {
    assert_root(&once_for_a("goal", "day == 15", ""), &["`day == 15` never holds", "only asked as a month opens"]);
}

#[test]
fn the_part_of_a_function_that_fails_is_named_with_its_call() {
    let functions =
        "function hates(other: nation) { let felt = opinion[other] + gold + gold\n gold < 9 and\n felt * felt > 900 }
        function poor(other: nation) { other.gold < gold + 1 and other.opinion[this(nationId)] < -5 }\n";
    let script = |condition: &str| functions.to_owned() + &once_for_a("goal", condition, "");
    let why = why(&script("hates(rival)"));
    let [root] = &why.root_causes[..] else { panic!("{}", prose(&why)) };
    assert_says(
        &root.message,
        &["`felt * felt > 900` never holds", "in the call `hates(rival)`", "`opinion` starts at 0"],
    );
    assert_eq!(root.position.as_ref().unwrap().line, 3);
    let call = &why.asked.eligibility.clauses[1];
    assert_eq!((call.text.as_str(), call.parts.iter().map(|it| it.share).collect()), ("hates(rival)", vec![1.0, 0.0]));
    assert_root(&script("poor(rival)"), &["< -5` never holds", "in the call `poor(rival)`"]);
}

#[test]
fn a_guard_in_a_procedure_is_judged_in_the_call_that_could_help() {
    let script = r#"procedure pay(price: number) { if gold >= price { fireEvent("goal") } } { id = "goal" }"#
        .to_owned()
        + &once_for_a("first", "true", "gold = 3  pay(20)");
    assert_root(&script, &["In `first`, `gold >= price` never holds", "so `goal` is not fired"]);
    assert_says(&prose(&why(&script)), &["`price` is given `20`"]);
}

#[test]
fn watching_a_procedure_leaves_its_draws_alone() {
    let script = r#"procedure try() { if chance(0.3) { fireEvent("lucky") } if chance(0) { fireEvent("goal") } }
        { id = "goal" } { id = "lucky" immediate = { gold += 1 } } on year { try() try() }
        { id = "rich" eligibility = { gold > 6 } mtth = { months = 0 } eventRepetitionLimit = 1 immediate = { if gold > 99 { fireEvent("goal") } } }"#;
    let scenario = realms(script).load(&[]).unwrap();
    let share = scenario.odds(40).unwrap().event("rich").unwrap().chance.value;
    assert_says(
        &prose(&scenario.why("goal", 40).unwrap()),
        &[&format!("`rich`, which happens in {:.1}%", 100.0 * share)],
    );
}

#[test]
fn an_argument_is_told_with_what_the_sender_gives() {
    let script = r#"{ id = "goal" takes = [sum: number] eligibility = { sum > 10 } }"#.to_owned()
        + &once_for_a("first", "true", r#"fireEvent("goal", days = 3, sum = 4)"#);
    assert_says(&prose(&why(&script)), &["`sum > 10` never holds", "`sum` is always 4", "`sum` is given `4`"]);
}

#[test]
fn the_other_side_of_a_link_and_a_new_entity_are_followed_back() {
    let cession = once_for_a("cession", "gold > 5", r#"every provinces { owner = "B" }"#);
    let lands = r#"{ id = "goal" mtth = { months = 1 } eligibility = { nationId == "B" and any(provinces) } }"#;
    assert_root(&(cession + lands), &["In `cession`, `gold > 5` never holds"]);
    let slight =
        once_for_a("slight", "gold > 5", "opinion[rival] -= 30") + &once_for_a("gift", "true", "opinion[rival] += 1");
    let why = why(&(slight + &once_for_a("goal", "opinion[rival] < 0", "")));
    assert_says(&prose(&why), &["`opinion` is changed by `slight`, which never happens", "`rival` is always \"B\""]);
    assert!(!prose(&why).contains("`gift`"));
}

#[test]
fn rules_journals_and_other_kinds_are_called_what_they_are() {
    let rule = r#"on year for ruler { if age > 90 { fireEvent("goal") } } { id = "goal" for = ruler }"#;
    assert_root(rule, &["In a rule, `age > 90` never holds", "`age` starts at 40 for ruler Anne"]);
    let own = r#"{ id = "goal" for = ruler mtth = { years = 1 } eligibility = { age > 90 } }"#;
    assert_says(&prose(&why(own)), &["1,200 ruler-months", "For a ruler that stays eligible"]);
    let charter = once_for_a("charter", "gold > 5", r#"startJournal("voyage")"#);
    assert_root(&(charter + &once_for_a("goal", r#"voyage.visited("Isle")"#, "")), &["In `charter`, `gold > 5`"]);
    let late = once_for_a("first", "year == 1909", r#"fireEvent("goal", days = 365)"#) + r#"{ id = "goal" }"#;
    assert_root(&late, &["always lands after the campaign ends in 1910-01: its delay is 365 days"]);
}

#[test]
fn a_weighted_pick_with_no_weight_is_not_blamed_on_luck() {
    let script = once_for_a("first", "true", r#"oneOf nation by gold { fireEvent("goal") }"#) + r#"{ id = "goal" }"#;
    assert_root(&script, &["`gold`", "nothing changes it"]);
}

#[test]
fn a_condition_that_opens_with_a_local_is_split_into_its_clauses() {
    let condition = "let us = nationId  gold == 0 and any(allies, rival == us)";
    let script = format!(r#"{{ id = "goal" mtth = {{ years = 1 }} eligibility = {{ {condition} }} }}"#);
    let why = why(&(script + &once_for_a("pact", "true", r#"allies += "C""#)));
    let [gold, any] = &why.asked.eligibility.clauses[..] else { panic!("{}", prose(&why)) };
    assert_eq!((gold.share, any.parts.iter().map(|it| it.text.as_str()).collect()), (1.0, vec!["rival == us"]));
}

#[test]
fn a_branch_of_a_draw_is_kept_away_by_its_weight_or_by_luck() {
    let draw = |weight: &str| {
        let draw =
            format!(r#"draw {{ weight 3 + gold {{ }} weight {weight} {{ fireEvent("goal") }} weight 1 {{ }} }}"#);
        once_for_a("first", "true", &draw) + r#"{ id = "goal" }"#
    };
    assert_root(&draw("gold"), &["the weight `gold` is always 0", "`gold` starts at 0 for A, and nothing changes it"]);
    assert_root(&draw("0"), &["the weight is 0, so `goal` is not fired"]);
    assert_root(&draw("1e-9"), &["The `draw` in `first` had a chance 10 times of taking the branch"]);
}
