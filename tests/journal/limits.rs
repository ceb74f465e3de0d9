//! Each limit from both sides, and input that nobody would write.

use portent::journal::Query;
use portent::report::journal::{write_dot, write_summary, write_svg};
use rand::RngExt;

use crate::rambler::Rambler;
use crate::{EXPEDITION, assert_refused, json, json_of, read, refusal, try_read, written};

fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn nesting_stops_at_128() {
    let shapes: [fn(usize) -> String; 4] = [
        |depth| format!("q {}a{}", "(".repeat(depth), ")".repeat(depth)),
        |depth| format!("q {}a", "!".repeat(depth)),
        |depth| format!("e {}{{bounce}}{}", "{??(a)".repeat(depth - 1), "{}}".repeat(depth - 1)),
        |depth| format!("e {{<1>{}a{{}}{{}}}}", "~".repeat(depth - 1)),
    ];
    for shape in shapes {
        assert_eq!(json(&format!("S Port / o sail / {}", shape(128)))["step_count"], 2);
        for depth in [129, 100_000] {
            assert_refused(&format!("S Port / o sail / {}", shape(depth)), "3:3", "nested more than 128 deep");
        }
    }
}

#[test]
fn aliases_nest_100_deep() {
    let chain = |depth: usize| {
        format!("= a0 [ w ]\n{}> a{}", repeated(depth - 1, |n| format!("= a{} [ > a{n} ]", n + 1)), depth - 1)
    };
    assert_eq!(read(&chain(100)).journal.step_count(), 2);
    assert_refused(&chain(101), "102:1", "more than 100 deep");
}

#[test]
fn aliases_that_multiply_stop_at_the_limit_on_expansion() {
    let doubling = repeated(60, |n| format!("= a{} [\n> a{n}\n> a{n}\n]", n + 1));
    assert!(refusal(&format!("= a0 [ ]\n{doubling}> a60")).contains("past the limit of 2,000,620 entries"));
    assert_refused("= grow text [ > grow {text}{text} ] / > grow ab", "2:1", "past the limit of 64,000,640 bytes");
}

#[test]
fn transitions_that_follow_each_other_stop() {
    let with_charges = |charges| format!("S Port / oa spin / e follow spin ={charges} / ta spin");
    assert_eq!(read(&with_charges(100)).journal.step_count(), 3);
    assert_refused(&with_charges(101), "4:4", "more than 100 `follow` effects");
}

#[test]
fn repeating_something_huge_is_refused_rather_than_waited_for() {
    let requirement = vec!["O"; 50_000].join("&");
    assert!(
        refusal(&format!("S Port\noa row\nq {requirement}\n{}", "ta row\n".repeat(50_000))).contains("too much work")
    );
}

#[test]
fn counts_and_names_have_a_size() {
    let most = format!("A gain fish*{}", i64::MAX);
    assert_eq!(json(&most)["current"]["tokens"]["fish"], i64::MAX);
    assert_refused(&format!("{most} / A gain fish*1"), "2:1", "overflows");
    assert_refused("A gain fish*9223372036854775808", "1:8", "too large");
    assert_eq!(read(&format!("S {}", "a".repeat(1000))).journal.step_count(), 2);
    assert_refused(&format!("S {}", "a".repeat(1001)), "1:3", "longer than 1,000 bytes");
}

#[test]
fn long_chains_need_no_deep_stack() {
    let goals = repeated(30_000, |n| format!("F g{n} g{}", n + 1));
    assert_eq!(read(&format!("A gain g0\n{goals}n can:g30000")).warnings, []);

    let merges = repeated(30_000, |n| format!("pd P{}\nu P{n} P{}", n + 1, n + 1));
    assert_eq!(json(&format!("S P0\n{merges}"))["steps"][1]["position"], "P30000");
}

#[test]
fn a_trail_of_unnamed_decisions_has_short_labels() {
    let trail = json(&format!("S Port\n{}", "o on\noa go\nA follow on\n".repeat(500)));
    let labels = trail["decisions"].as_object().unwrap().keys();
    assert_eq!((labels.len(), labels.map(String::len).max() < Some(200)), (501, true));
}

#[test]
fn only_the_first_thousand_warnings_are_kept() {
    let warnings = read(&"n can:X\n".repeat(1002)).warnings;
    assert_eq!(
        (warnings.len(), &warnings[999].notes[..]),
        (1000, &["2 warnings after this one not shown".to_owned()][..])
    );
}

#[test]
fn damaged_text_is_read_or_refused_at_a_place() {
    let mut rambler = Rambler::new(0, true);
    let alphabet: Vec<char> = "[]{}()<>#:*=,;^~%/&|!?+@.-_ \n\r0zé\0".chars().collect();
    for _ in 0..3000 {
        let mut text: Vec<char> = EXPEDITION.chars().collect();
        for _ in 0..rambler.random.random_range(1..4) {
            let at = rambler.random.random_range(0..text.len());
            let end = text.len().min(at + rambler.random.random_range(0..3));
            text.splice(at..end, [*rambler.pick(&alphabet)]);
        }
        match try_read(&String::from_iter(text)) {
            (_, Ok(reading)) => assert!(json_of(&reading.journal, false)["step_count"].is_u64()),
            (sources, Err(refusal)) => assert!(sources.position(refusal.span.unwrap()).column >= 1),
        }
    }
}

#[test]
fn any_accepted_journal_can_be_reported_in_every_format() {
    for seed in 0..40 {
        let journal = read(&Rambler::new(seed, true).journal(120, true).join("\n")).journal;
        assert_eq!(json_of(&journal, true)["steps"].as_array().unwrap().len(), journal.step_count());
        assert!(written(|out| write_summary(&journal, false, out)).contains("The explorer"));
        assert!(written(|out| write_dot(&journal, out)).ends_with("}\n"));
        let picture = written(|out| write_svg(&journal, out));
        assert!(picture.ends_with("</svg>\n") && !picture.contains("NaN"), "seed {seed}");
        assert_eq!(journal.tables(&[Query::Reachable("P1".into())], &[1, 2, usize::MAX])[0][0].0, 0);
    }
}
