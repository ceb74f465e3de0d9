//! Why an event did not come, and what `check` proves of that.

use portent::model::Urgency;
use portent::study::Reach;
use portent::{Options, Scenario};

use crate::support::{Folder, scenario};
use crate::{assert_says, prose};

const WORLD: &str = r#"start = 1900
end = 1910
[variables]
gold = { default = 0, min = 0, max = 50 }
luck = 0
faith = "old"
allies = []
[nations.A]
[nations.B]
faith = "new"
[nations.Gone]
exists = false"#;

fn clocked(id: &str, eligibility: &str, effect: &str) -> String {
    let fields = "eventRepetitionLimit = 1 mtth = { months = 2 }";
    format!("{{ id = \"{id}\" eligibility = {{ {eligibility} }} {fields} immediate = {{ {effect} }} }}\n")
}

fn reach(script: &str) -> Vec<(String, Reach)> {
    scenario(script, WORLD).odds(40).unwrap().events.into_iter().map(|it| (it.id, it.reach.unwrap())).collect()
}

#[track_caller]
fn assert_reach(script: &str, expected: &[(&str, Reach)]) {
    let found = reach(script);
    for &(id, reach) in expected {
        assert!(found.contains(&(id.to_owned(), reach)), "{id} should be {reach:?}: {found:?}\n{script}");
    }
}

/// The message of each cause of impossible events, with their ids.
fn causes(script: &str) -> Vec<(String, Vec<String>)> {
    let findings = scenario(script, WORLD).odds(2).unwrap().findings.into_iter();
    findings.filter(|it| it.code == "impossible").map(|it| (it.message, it.events)).collect()
}

#[test]
fn each_reach_passes_down_a_chain() {
    let heads = [
        (clocked("head", "true", "NEXT"), Reach::Seen),
        (clocked("head", "false and hasModifier(\"nothing\")", "NEXT"), Reach::Disabled),
        (clocked("head", "true", "NEXT").replace("Limit = 1", "Limit = 0"), Reach::Disabled),
        (clocked("head", "hasModifier(\"never_fires\")", "NEXT"), Reach::Disabled),
        (clocked("head", "gold > 50", "NEXT"), Reach::Impossible),
        (clocked("head", "true", "NEXT").replace("months = 2", "years = 1e6"), Reach::Rare),
        (clocked("head", "year >= 1910", "NEXT"), Reach::Later),
        (r#"decision { id = "head" aiWillDo = { false } effect = { NEXT } }"#.into(), Reach::PlayerOnly),
        (clocked("head", "luck > 99", "NEXT") + &clocked("dice", "true", "luck += normal(0, 1)"), Reach::Unreached),
    ];
    let tail = r#"{ id = "sent" immediate = { faith = "odd" } }"#.to_owned()
        + &clocked("flagged", "hasModifier(\"mark\")", "")
        + &clocked("remembers", "hasFired(\"head\")", "")
        + &clocked("last", "any(faith == \"odd\")", "");
    for (head, expected) in heads {
        let script = head.replace("NEXT", "fireEvent(\"sent\") addModifier(\"mark\")") + &tail;
        assert_reach(&script, &["head", "sent", "flagged", "remembers", "last"].map(|id| (id, expected)));
    }
}

#[test]
fn the_nearest_way_counts() {
    let script = clocked("late", "year > 1950", "addModifier(\"m\")")
        + r#"{ id = "asks" mtth = { months = 1 } eventRepetitionLimit = 1
               options = [{ text = "Yes" } { text = "No" weight = 0 effect = { addModifier("m") } }] }"#
        + &clocked("either", "hasModifier(\"m\")", "")
        + &clocked("both", "chose(\"asks\", 2) and hasFired(\"late\")", "")
        + &clocked("posts", "true", "fireEvent(\"letter\", years = 10)")
        + "{ id = \"letter\" }";
    assert_reach(&script, &[("either", Reach::PlayerOnly), ("both", Reach::Later), ("letter", Reach::Later)]);
}

#[test]
fn contradictions_are_proved_and_near_misses_are_not() {
    let mover =
        clocked("mover", "true", "gold += 9 luck += normal(0, 9) addModifier(\"m\", months = 3) faith = \"odd\"");
    let impossible = [
        "nationId == \"A\" and nationId == \"B\"",
        "nationId == \"Gone\"",
        "year > 1903 and year < 1904",
        "year < 1900",
        "hasModifier(\"m\") and not hasModifier(\"m\")",
        "luck > 3 and (luck < 1 or luck == 2)",
        "not (luck <= 3 or luck >= 3)",
        "faith == \"old\" and faith != \"old\"",
        "faith == \"none\"",
        "nation(\"A\", luck > 1) and nation(\"A\", luck < 1)",
        "has(allies, \"B\")",
        "count(true) > 3",
        "timesFired(\"mover\") > 1",
        "month > 12",
    ];
    let possible = [
        "luck >= 3 and luck <= 3",
        "luck > 1 and nation(\"A\", luck < 1)",
        "any(luck > 1) and any(luck < 1)",
        "not (luck / gold <= 3) and not (luck / gold >= 3)",
        "(luck < 1 or gold > 1) and luck > 3",
        "all(faith == \"none\") or nationId != \"A\"",
    ];
    for (conditions, is_impossible) in [(&impossible[..], true), (&possible[..], false)] {
        for condition in conditions {
            let found = reach(&(clocked("e", condition, "") + &mover));
            assert_eq!(found[0].1 == Reach::Impossible, is_impossible, "{condition}: {found:?}");
        }
    }
}

#[test]
fn what_only_another_nation_gets_is_no_help() {
    let script = clocked("gives", "nationId == \"A\"", "addModifier(\"m\")")
        + &clocked("wants", "nationId == \"B\" and hasModifier(\"m\")", "")
        + &clocked("looks", "nationId == \"B\" and nation(\"A\", hasModifier(\"m\"))", "");
    assert_reach(&script, &[("wants", Reach::Impossible), ("looks", Reach::Seen)]);
    assert_says(&causes(&script)[0].0, &["`hasModifier(\"m\")` never holds here, as it only ever goes to `A`"]);
}

#[test]
fn one_cause_is_one_finding_and_the_dearest_comes_first() {
    let script = clocked("alone", "gold > 70", "")
        + &clocked("sets", "true", "addModifier(\"famine\")")
        + &clocked("a", "hasModifier(\"famin\")", "fireEvent(\"c\")")
            .replace("{ id = \"a\"", "{ id = \"a\" title = \"Bread\"")
        + &clocked("b", "hasModifier(\"famin\")", "")
        + "{ id = \"c\" }";
    let odds = scenario(&script, WORLD).odds(5).unwrap();
    let events: Vec<_> = odds.findings.iter().map(|it| (it.urgency, it.events.len())).collect();
    assert_eq!(events, [(Urgency::Certain, 3), (Urgency::Certain, 1)]);
    let phrases = [
        "Reach: 1 seen, 4 impossible.",
        "Nothing adds the modifier `famin`, so 3 events can never happen.",
        "`a` (Bread)",
        "main.events:3:44: Did you mean `famine`?",
        "`gold > 70` never holds, as `gold` is always 0, so `alone` can never happen.",
    ];
    assert_says(&prose(&odds), &phrases);
}

#[test]
fn a_cycle_is_blamed_where_it_closes() {
    let script = clocked("duel", "hasModifier(\"grudge\")", "fireEvent(\"revenge\")")
        + r#"{ id = "revenge" immediate = { addModifier("grudge") } }"#
        + &clocked("after", "hasFired(\"revenge\")", "");
    let [(message, events)] = &causes(&script)[..] else { panic!("{:?}", causes(&script)) };
    assert_says(
        message,
        &["`duel` waits for `hasModifier(\"grudge\")`, which takes `revenge`, and that waits for `duel`"],
    );
    assert_eq!(events, &["duel", "revenge", "after"]);
}

#[test]
fn a_send_behind_a_dead_guard_is_blamed_on_the_guard() {
    let script = clocked("sender", "true", "if gold > 60 { fireEvent(\"sent\") }") + "{ id = \"sent\" }";
    assert_says(&causes(&script)[0].0, &["`gold > 60` never holds", "so `sent` can never happen"]);
}

#[test]
fn what_is_unreached_is_one_finding_for_each_root() {
    let script = clocked("dice", "true", "luck += normal(0, 1)")
        + &clocked("root", "luck > 99", "fireEvent(\"leaf\")")
        + "{ id = \"leaf\" }";
    let findings = scenario(&script, WORLD).odds(20).unwrap().findings;
    let found: Vec<_> = findings.iter().map(|it| (it.code.as_str(), it.urgency, it.events.join(" "))).collect();
    assert_eq!(found, [("never-eligible", Urgency::Unproved, "root leaf".to_owned())]);
}

#[test]
fn bad_luck_is_no_finding() {
    let odds = scenario(r#"{ id = "e" mtth = { years = 4000 } }"#, WORLD).odds(1).unwrap();
    assert_eq!((odds.events[0].reach, odds.findings.len()), (Some(Reach::Rare), 0));
}

#[test]
fn no_proof_rests_on_a_guess() {
    let script = clocked("old", "year < 1500", "") + &clocked("rich", "gold > 5", "gold -= 1");
    let scenario = Folder::with(&[("a.events", &script)]).load(&[]).unwrap();
    assert_eq!(scenario.warnings(), []);
    assert!(scenario.odds(5).unwrap().events.iter().all(|it| it.reach == Some(Reach::Unreached)));
}

#[test]
fn a_variable_that_nothing_declares_or_sets_can_be_supposed() {
    let folder = Folder::with(&[("a.events", &clocked("school", "literacy > 50 and year >= 1840", ""))]);
    let odds = folder.load(&[]).unwrap().odds(5).unwrap();
    assert_eq!(
        (odds.events[0].reach, &odds.events[0].needs[..]),
        (Some(Reach::NeedsGame), &["literacy".to_owned()][..])
    );
    let options = Options { suppose: vec!["school".into()], ..Options::default() };
    let odds = Scenario::load_with(folder.path(""), &options).unwrap().odds(50).unwrap();
    assert!(odds.events[0].chance.value == 1.0 && odds.events[0].first.unwrap().p10 >= 1840.0);
    assert_eq!(odds.supposed.iter().map(|it| it.test.as_str()).collect::<Vec<_>>(), ["literacy > 50"]);
}

fn codes(script: &str) -> Vec<&'static str> {
    scenario(script, WORLD).warnings().iter().map(|it| it.code).collect()
}

#[test]
fn an_event_that_always_sends_itself_at_once_is_found_without_playing() {
    let start = clocked("start", "true", "fireEvent(\"ping\")");
    let options = |second: &str| {
        format!(
            r#"{start}{{ id = "ping" options = [{{ text = "A" effect = {{ fireEvent("ping") }} }} {{ text = "B" effect = {{ {second} }} }}] }}"#
        )
    };
    assert_eq!(codes(&options("fireEvent(\"ping\")")), ["endless-loop"]);
    assert_eq!(codes(&options("fireEvent(\"ping\", days = 1)")), [""; 0]);
    let pair = start
        + r#"{ id = "ping" immediate = { fireEvent("pong") } } { id = "pong" immediate = { fireEvent("ping") } }"#;
    assert_eq!(codes(&pair), ["endless-loop"]);
    assert_eq!(codes(&pair.replace("\"pong\" imm", "\"pong\" eventRepetitionLimit = 3 imm")), [""; 0]);
    let counts = r#""ping" eligibility = { gold < 5 } immediate = { gold += 1"#;
    assert_eq!(codes(&pair.replace("\"ping\" immediate = {", counts)), [""; 0]);
}

#[test]
fn an_option_that_forgets_to_stop_its_event_is_found_unless_that_is_meant() {
    let script = r#"{ id = "plea" eligibility = { not hasModifier("heard") } mtth = { months = 1 } MORE
        options = [{ text = "Hear it" effect = { addModifier("heard") } } { text = "Refuse" weight = 0 }] }"#;
    assert_eq!(codes(&script.replace("MORE", "")), ["option-repeats"]);
    let misspelt = script
        .replace("MORE", "")
        .replace("not hasModifier(\"heard\")", "not hasModifier(\"refusd\") and not hasModifier(\"heard\")");
    let findings = scenario(&misspelt.replace("weight = 0", "effect = { addModifier(\"refused\") }"), WORLD)
        .odds(2)
        .unwrap()
        .findings;
    assert!(findings.len() == 1 && findings[0].help.ends_with("did you mean `refused`?"), "{findings:?}");
    for excuse in ["eventRepetitionLimit = 1", "// Portent:  repeats"] {
        assert_eq!(codes(&script.replace("MORE", excuse)), [""; 0]);
    }
}

#[test]
fn a_timer_is_no_finding_but_a_question_that_is_asked_for_ever_is() {
    let timer = clocked("start", "true", "fireEvent(\"tick\")")
        + r#"{ id = "tick" immediate = { fireEvent("tick", months = 1) } MORE }"#;
    let found = |more: &str| -> Vec<String> {
        scenario(&timer.replace("MORE", more), WORLD).odds(5).unwrap().findings.into_iter().map(|it| it.code).collect()
    };
    let question = r#"options = [{ text = "Yes" } { text = "No" }]"#;
    assert_eq!(found(r#"options = [{ text = "Fine" }]"#), [""; 0]);
    assert_eq!(found(question), ["loop"]);
    assert_eq!(found(&format!("{question} /* portent: repeats */")), [""; 0]);
}

#[test]
fn thresholds_on_one_variable_share_its_writers() {
    let count = 200;
    let waiting = |it| clocked(&format!("waits{it}"), &format!("luck > {it}"), "luck += 1");
    let script = (0..count).map(waiting).collect::<String>() + &clocked("starts", "false", "luck = 1");
    let script = script + &clocked("unlucky", "true", "luck += 1").replace("months = 2", "months = 900000000");
    let suppliers: usize = scenario(&script, WORLD).model().outlook.ways.supplies.iter().map(Vec::len).sum();
    assert!(suppliers <= 3 * count, "{suppliers} suppliers");
    assert_reach(&script, &[("waits0", Reach::Rare), ("waits199", Reach::Rare)]);
}
