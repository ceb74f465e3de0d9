//! Tuning and comparing numbers that are in days, or that a constant stands for.

use crate::support::Folder;
use crate::{assert_says, portent, said};

const WISH: &str = "tune . --event e --chance 50% --write";

fn folder(script: &str) -> Folder {
    Folder::of(script, "start = 1900\nend = 1901\n[nations.A]")
}

#[test]
fn a_constant_that_is_used_once_is_written_where_it_is_declared() {
    let script =
        "// WAIT is 30.\r\nconst WAIT =  (30) // days\r\n{ id = \"e\" title = \"WAIT 30\" mtth = { days = WAIT } }";
    let folder = folder(script);
    assert_says(&said(&folder, WISH), &["e.days (WAIT)", "main.events:2"]);
    let written = folder.read("main.events");
    let days = written.split(['(', ')']).nth(1).unwrap();
    assert_eq!(written, script.replace("(30)", &format!("({days})")));
    // Half have come after ln 2 of the mean, so a year needs some 527 days.
    assert!((495.0..560.0).contains(&days.parse::<f64>().unwrap()), "{days}");
}

#[test]
fn any_other_constant_is_refused_and_nothing_is_written() {
    for (script, phrases) in [
        ("const WAIT = 30 { id = \"f\" mtth = { days = WAIT } }", ["used in 1 other place", "a constant of its own"]),
        ("const WAIT = 30 const LONG = 2 * WAIT", ["used in 1 other place", "a constant of its own"]),
        ("const WEEK = 7 const WAIT = 4 * WEEK", ["not a plain number", "const WAIT = 28"]),
    ] {
        let script = format!("{script}\n{{ id = \"e\" mtth = {{ days = WAIT }} }}");
        let (folder, output) = (folder(&script), |folder| portent(folder, WISH));
        assert_says(&String::from_utf8(output(&folder).stderr).unwrap(), &phrases);
        assert_eq!(folder.read("main.events"), script);
    }
}

#[test]
fn a_weight_that_a_function_gives_is_never_written() {
    let script = r#"function usual() { 3 }
        { id = "e" mtth = { months = 0 } eventRepetitionLimit = 1 options = [{ id = "a" text = "" weight = usual() } { text = "" }] }"#;
    let goal = "[[goal]]\nnation = 'A'\nchance = 'chose(\"e\", 1)'\nbetween = [0.1, 0.2]\ntune = ['e.a']";
    let folder = Folder::of(script, &format!("start = 1900\nend = 1901\n[nations.A]\n{goal}"));
    assert!(!portent(&folder, "tune . --write").status.success());
    assert_eq!(folder.read("main.events"), script);
}

#[test]
fn a_setting_of_a_constant_edits_the_events_that_name_it() {
    let folder = folder(
        r#"const FROM = 3 { id = "e" eligibility = { month >= FROM } mtth = { days = 9 } } { id = "f" mtth = { days = 9 } }"#,
    );
    let text = said(&folder, "diff . -n 50 --set FROM=9");
    assert!(text.contains("e (edited)") && !text.contains("f (edited)"), "{text}");
}
