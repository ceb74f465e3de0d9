//! A refusal names the first bad entry, the word at fault, and a way out.

use portent::report::journal::diagnostic_line;

use crate::{assert_refused, read, refusal, try_read};

#[test]
fn the_column_counts_characters_and_points_at_the_word() {
    assert_eq!(
        refusal("S Côte / x côte Île / t retrun / nonsense"),
        "trip.exj:3:3: error: `Île` has no transition `retrun`; did you mean `return`?"
    );
    assert_refused("S Côte / x été Île côte trop", "2:16", "too many arguments");
    assert_refused("S Port / o sail / q oars & fish*many", "3:10", "expected a whole number, but found `many`");
}

#[test]
fn a_word_on_a_later_line_is_reported_at_its_entry() {
    assert_refused("S Port /   g [ / wind / ] 1 2", "2:3", "too many arguments");
    assert_refused("S Port / n [ / never closed", "2:3", "never closed");
}

#[test]
fn a_mistake_inside_an_alias_is_reported_at_the_outermost_run() {
    let trip = "= inner [ t nowhere ] / = outer [ > inner ] / S Port /   > outer";
    assert_refused(trip, "4:3", "(in the alias `inner`, at `t nowhere`)");
}

#[test]
fn near_misses_get_a_suggestion() {
    for (entry, suggestion) in [
        ("obsrve sail", "observe"),
        ("tag@decison calm", "decision"),
        ("imposd/wait", "imposed"),
        ("p Prot", "Port"),
        ("r row Port", "Bay::Port"),
        ("A gian oars", "gain"),
        (". explord", "explored"),
        ("P reciprocal off", "reciprocals"),
        ("> rets", "rest"),
        ("> rest", "__here__"),
        ("R frist", "first"),
        ("Nz Bya Gulf", "Bay"),
        ("? inventroy", "inventory"),
    ] {
        let line =
            refusal(&format!("S Bay::Port / A save first / = rest [ p {{__hree__}} ] / x sail Sea::Reef / {entry}"));
        assert!(line.ends_with(&format!("did you mean `{suggestion}`?")), "{line}");
    }
}

#[test]
fn a_warning_has_the_same_form_and_cannot_control_the_terminal() {
    let (sources, reading) = try_read("S Port\no sa\u{1b}il Reef\nq oars\nx sa\u{1b}il");
    let line = diagnostic_line(&reading.unwrap().warnings[0], &sources);
    assert!(line.starts_with("trip.exj:4:1: warning: `sa\u{fffd}il` at `Port` is taken although"), "{line}");
}

#[test]
fn a_refusal_follows_the_warnings_before_it() {
    let message = refusal("S Port / n can:oars / t nowhere");
    let starts: Vec<&str> = message.lines().map(|line| &line[..20]).collect();
    assert_eq!(starts, ["trip.exj:2:1: warnin", "trip.exj:3:3: error:"]);
    let message = refusal(&format!("S Port\n{}t nowhere", "n can:X\n".repeat(25)));
    assert!(message.lines().count() == 21 && message.contains("(5 other warnings not shown)"), "{message}");
}

#[test]
fn a_habit_from_elsewhere_gets_its_own_fix() {
    assert_refused("// Day one", "1:1", "starts with `#`");
    assert_refused("S Port / o sail / q oars && fish", "3:8", "a single `&`");
    assert_refused("S \"Old Port\"", "1:8", "go in `[ ]`, with no quotes");
    assert_refused("S\0 \0P\0", "1:1", "UTF-8");
    assert_eq!(read("S Port / n “so far” / x “north gate” Reef").warnings.len(), 1);
}
