//! What the entries do.

use portent::report::journal::printout_line;
use serde_json::{Value, json};

use crate::{json, read, try_read, ways};

/// One member of every step after step 0.
fn over_time(text: &str, pointer: &str) -> Value {
    json(text)["steps"].as_array().unwrap()[1..].iter().map(|step| step.pointer(pointer).cloned()).collect()
}

#[test]
fn a_small_journal_in_full() {
    let text = "START Bay::Port # home\r\n  observe sail\rq [\n chart |\n pilot*1 # hired\n]\n!wait\ng wind 2.5";
    let port = json!({"position": "Bay::Port"});
    let last = json!({"position": "Bay::Port", "type": "unintended", "tags": {"wind": 2.5}});
    let expected = json!({
        "decisions": {
            "Bay::Port": {"name": "Port", "zones": ["Bay"], "status": "exploring", "transitions": {
                "sail": {"to": "Bay::Port%sail", "reciprocal": "return", "requirement": "chart|pilot*1"}}},
            "Bay::Port%sail": {"status": "unknown", "transitions": {
                "return": {"to": "Bay::Port", "reciprocal": "sail"}}},
        },
        "zones": {"Bay": {"level": 0}}, "step_count": 3, "current": last, "steps": [{}, port, last],
    });
    assert_eq!(json(text), expected);
}

#[test]
fn delay_and_charges_count_each_side_by_itself() {
    let trip = "S Port / x sail Reef home / eb gain fish*1 ,1 =1 / t home / t sail / t home / t sail / t home";
    assert_eq!(over_time(trip, "/tokens/fish"), json!([null, null, null, null, 1, 2, 2]));
}

#[test]
fn conditions_are_judged_before_any_effect_and_challenges_remember() {
    let prayer = "S Port / oa row / e { gain tired; ??(tired){ gain aches*1 }{} } / ta row / ta row";
    assert_eq!(over_time(prayer, "/tokens/aches"), json!([null, null, 1]));
    let game = "S Port / oa bet / e { <1>luck>{ gain gold*1 }{ lose gold*5 } } / ta bet / ta bet%f / ta bet";
    assert_eq!(over_time(game, "/tokens/gold"), json!([null, 1, -4, -9]));
}

#[test]
fn consequences_are_written_back_in_one_form() {
    let trip =
        "S Port / oa bet / e { toggle dice:one two =2 +h +c; < 2 > sum(best(wit), ~3, if(!(a|b), c, 0)) {save} {} }";
    let expected = json!(["toggle Port::dice:one two +c +h =2", "<2>sum(wit,~3,if(!(a|b),c,0)){save slot0}{}"]);
    assert_eq!(ways(trip, "Port")["bet"]["consequence"], expected);
}

#[test]
fn a_goal_met_through_a_cycle_is_proved_only_by_its_way_in() {
    let rules = "S Port / F b a / F key a / F a b";
    let test = "A { ??(a&b){ gain yes*1 }{ gain no*1 } }";
    assert_eq!(json(&format!("{rules} / {test}"))["current"]["tokens"], json!({"no": 1}));
    assert_eq!(json(&format!("{rules} / A gain key / {test}"))["current"]["tokens"], json!({"yes": 1}));
}

#[test]
fn reverting_the_graph_can_go_back_and_forward_again() {
    let trip = "S Port / A save early / x sail Reef / A save late / R early graph primary";
    assert_eq!(json(trip)["decisions"]["Reef"], json!(null));
    assert_eq!(
        over_time(&format!("{trip} / R late graph primary"), "/position"),
        json!(["Port", "Reef", "Port", "Reef"])
    );
}

#[test]
fn an_alias_fills_its_blanks_when_its_run_starts() {
    let trip = "= dive prize [ / x {_} {_1} up / A { gain {prize} } / p {__here__} / ] / S Port / > dive pearl*2";
    assert_eq!(over_time(trip, "/position"), json!(["Port", "_1", "Port"]));
    assert_eq!(json(trip)["current"]["tokens"], json!({"pearl": 2}));
}

#[test]
fn an_unconfirmed_destination_goes_with_the_last_way_to_it() {
    assert_eq!(json("S Port / o sail Reef / X sail")["decisions"]["Reef"], json!(null));
    assert_eq!(ways("S Port / o sail Reef / Xr sail", "Port"), json!({"sail": {"to": "Reef"}}));
}

#[test]
fn merging_something_with_itself_only_warns() {
    let (before, after) = ("S Port / o sail", "S Port / o sail / u Port / ut sail");
    assert_eq!((json(after), read(after).warnings.len()), (json(before), 2));
}

#[test]
fn equal_labels_are_numbered() {
    assert_eq!(ways("S Port / x sail Reef / N Port", "Port")["sail"]["to"], "Port#2");
}

#[test]
fn checks_in_notes_warn_only_when_untrue_and_declare_nothing() {
    let start = "S Port / m tide:low / A { gain fish*2; gain luck^1 }";
    let true_notes =
        ["at:Port", "active: Port", "exists:Port", "has:fish*2", "level:luck^1", "can:fish*1", "state:tide:low"];
    let false_notes =
        ["at:Reef", "active:Reef", "exists:Reef", "has:fish*1", "level:luck^0", "can:dam:up", "has:(", "state:tide:up"];
    for (notes, warnings) in [(&true_notes[..], 0), (&false_notes[..], 1)] {
        for note in notes {
            let trip = format!("{start} / n {note}");
            assert_eq!(read(&trip).warnings.len(), warnings, "{note}");
            assert_eq!(json(&trip)["mechanisms"], json!({"Port::tide": "low"}));
        }
    }
}

#[test]
fn debug_output_comes_back_as_data() {
    let (sources, reading) = try_read("S Port\nA { gain oars; gain fish*2 }\n ? inventory");
    let line = printout_line(&reading.unwrap().printouts[0], &sources);
    assert_eq!(line, "trip.exj:3:2: debug: inventory: oars, fish*2");
}

#[test]
fn each_step_reads_as_a_line_with_the_names_of_its_time() {
    let trip = "S Port / x sail Reef / A gain fish*3 / N Atoll / a dive / A set net:torn / t return / E home";
    let journal = read(trip).journal;
    let lines: Vec<String> = (0..journal.step_count()).map(|step| journal.describe_step(step)).collect();
    let expected = [
        "has not set out yet",
        "starts at Port",
        "explores sail to Reef; gains 3 fish",
        "does dive at Atoll; net is now torn",
        "takes return to Port",
        "reaches the ending home",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_step_keeps_its_last_date_as_written() {
    let (sources, reading) = try_read("S Port\ng date 1845\ngd date 1700\nw\ng date 1\ng date 1846.50\n");
    let journal = reading.unwrap().journal;
    let dates: Vec<_> = journal.dates().iter().map(|date| (date.step, &*date.text, sources.text(date.span))).collect();
    assert_eq!(dates, [(1, "1845", "g date 1845"), (2, "1846.50", "g date 1846.50")]);
}
