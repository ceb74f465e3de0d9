//! Journals placed on a scenario's calendar.

use serde_json::json;

use crate::{Folder, column};

const WALK: &str = "S Inn\nx lane Ford\nx track Pass\nx scree Summit\n";

fn climb(journal: &str, keys: &str, condition: &str) -> Folder {
    let script = format!(
        "{{ id = \"news\"  eventRepetitionLimit = 1  mtth = {{ months = 0 }}\neligibility = {{ {condition} }} }}"
    );
    let folder =
        Folder::of(&script, &format!("start = 1900\nend = 1905\n[journals.climb]\nfile = 'climb.exj'\n{keys}"));
    folder.write("climb.exj", journal);
    folder
}

#[test]
fn a_step_is_known_from_the_first_month_that_opens_after_it_begins() {
    let pinned = WALK.replace("Pass\n", "Pass\ng date 1902-06-10\n");
    for (journal, keys, date) in [
        (WALK, "", "1900-05-01"),
        (WALK, "start = 1901", "1901-05-01"),
        (WALK, "months_per_step = 3", "1901-01-01"),
        (WALK, "months_per_step = 0.5", "1900-03-01"),
        (WALK, "months_per_step = 0.6", "1900-04-01"),
        (&pinned, "", "1902-08-01"),
    ] {
        let campaign = climb(journal, keys, "climb.visited(\"Summit\")").json("run .");
        assert_eq!(column(&campaign["firings"], "date"), json!([date]), "{keys}");
    }
}

#[test]
fn the_chronicle_tells_the_steps_between_the_events() {
    let folder = climb(WALK, "", "climb.position == \"Ford\"");
    let dates = column(&folder.json("run .")["journals"], "date");
    assert_eq!(dates, json!(["1900-02-01", "1900-03-01", "1900-04-01", "1900-05-01"]));
    let text = folder.portent("run .").text();
    assert!(["Ford", "news", "Pass"].map(|word| text.find(word).unwrap()).is_sorted(), "{text}");
}

#[test]
fn unknown_names_get_a_suggestion() {
    for (condition, meant) in
        [("climb.visited(\"Sumit\")", "Summit"), ("climb.visted(\"Inn\")", "visited"), ("clim.ended", "climb")]
    {
        climb(WALK, "", condition).portent("check .").is_refusal(&["main.events:2:", "did you mean", meant]);
    }
    climb(WALK, "", "climb.position == \"Fort\"").portent("check . --strict").is_refusal(&["warning", "Ford"]);
}

#[test]
fn bad_pacing_and_bad_entries_are_refused_with_their_position() {
    climb(WALK, "months_per_step = -1", "true").portent("run .").is_refusal(&["scenario.toml:6:"]);
    climb("S Inn\ng date 1903\nw\ng date 1902", "", "true").portent("run .").is_refusal(&["climb.exj:4:", "before"]);
    climb("S Inn\nt nowhere", "", "true").portent("run .").is_refusal(&["climb.exj:2:"]);
}

#[test]
fn one_that_a_script_starts_sets_out_as_the_next_month_opens() {
    let dated = WALK.replace("Ford\n", "Ford\ng date 1702-01\n").replace("Summit\n", "Summit\ng date 1702-11\n");
    for (journal, pace, steps, news) in [
        (WALK, "1", ["1901-05-01", "1901-08-01"], "1901-08-01"),
        (WALK, "0", ["1901-04-01", "1901-04-01"], "1901-04-01"),
        (&dated, "1", ["1901-05-01", "1902-04-01"], "1902-04-01"),
    ] {
        let charter = "[[action]]\ndate = '1901-03-20'\neffect = 'startJournal(\"climb\")'";
        let keys = format!("start = 'script'\nmonths_per_step = {pace}\n{charter}");
        let campaign = climb(journal, &keys, "climb.visited(\"Summit\")").json("run .");
        let dates = column(&campaign["journals"], "date");
        let dates = dates.as_array().unwrap();
        assert_eq!([&dates[0], dates.last().unwrap()], steps, "{pace}");
        assert_eq!(column(&campaign["firings"], "date"), json!([news]), "{pace}");
    }
}
