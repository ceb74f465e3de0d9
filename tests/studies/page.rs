#[path = "../support/page.rs"]
mod packed;

use serde_json::{Value, json};

use crate::support::Folder;
use crate::{assert_says, portent, said};

/// Also opened in a browser, by tests/browser.
const HOSTILE: &str = include_str!("../browser/hostile.events");

#[test]
fn a_mods_text_stays_text_in_every_page_and_sheet() {
    let folder = Folder::with(&[("main.events", HOSTILE)]);
    let tune = "tune . --event plain --chance 0.5";
    for command in ["odds . -n 50", "diff . -n 50 --set plain.months=9", tune] {
        assert!(portent(&folder, &format!("{command} --html page.html")).status.success());
        let page = folder.read("page.html");
        assert!(packed::words(&packed::unpacked(&page)).contains("plain"));
        assert!(["document.title = \"broken", "<img", " src="].iter().all(|markup| !page.contains(markup)));
    }
    for command in ["odds . -n 50", "run .", "why . plain -n 50", "diff . -n 50", tune] {
        let sheet = portent(&folder, &format!("{command} --format csv")).stdout;
        let cells: Vec<String> = csv::Reader::from_reader(&sheet[..])
            .records()
            .flat_map(|row| row.unwrap().iter().map(String::from).collect::<Vec<_>>())
            .collect();
        assert!(cells.len() > 10 && cells.iter().all(|cell| !cell.starts_with(['=', '@', '+'])), "{command}");
    }
    assert_says(&String::from_utf8(portent(&folder, "odds . -n 50 --format csv").stdout).unwrap(), &["'=1+1"]);
}

/// One run's text, the words of its page, and what the page knows of its events.
struct Both {
    text: String,
    page: String,
    data: Value,
}

fn both(folder: &Folder, command: &str) -> Both {
    let text = said(folder, &format!("{command} --html page.html"));
    let data = packed::unpacked(&folder.read("page.html"));
    let page = packed::words(&data);
    let [text, page] = [text, page].map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "));
    Both { text, page, data }
}

impl Both {
    #[track_caller]
    fn say(&self, phrases: &[&str]) {
        [&self.text, &self.page].into_iter().for_each(|words| assert_says(words, phrases));
    }
}

const WORLD: &str = "start = 1900\nend = 1910\n[nations.A]\n";

#[test]
fn an_opened_event_pairs_its_options_as_the_terminal_does() {
    let [keep, drop, new] = [("keep", 9), ("drop", 1), ("new", 1)]
        .map(|(id, weight)| format!(r#"{{ id = "{id}" text = "{id}" weight = {weight} }}"#));
    let script = |options: String| format!(r#"{{ id = "e" mtth = {{ months = 9 }} options = [{options}] }}"#);
    let folder = Folder::with(&[
        ("a.events", &script(format!("{keep} {drop}"))),
        ("b.events", &script(format!("{new} {keep}"))),
    ]);
    let run = both(&folder, "diff a.events b.events -n 100 --verbose");
    let options = run.data["details"][0]["options"].as_array().unwrap();
    let rows =
        [("new (added)", "option 1 (added)"), ("keep", "option 2 (was 1)"), ("drop (removed)", "option 2 (removed)")];
    assert_eq!(options.len(), rows.len());
    for (option, (name, row)) in options.iter().zip(rows) {
        assert_eq!(option[0], name);
        assert_says(&run.text, &[&format!("{row} {}", option[2].as_str().unwrap().replace(" →", ""))]);
    }
}

#[test]
fn each_version_is_drawn_over_its_own_dates() {
    let folder = Folder::of(r#"{ id = "late" eligibility = { year == 1907 } mtth = { days = 1 } }"#, WORLD);
    for (setting, years) in [("end=1905", [1900.0, 1905.0]), ("start=1909", [1909.0, 1910.0])] {
        let data = both(&folder, &format!("diff . -n 30 --set {setting}")).data;
        let ends = |list: &Value| [0, list.as_array().unwrap().len() - 1].map(|at| list[at][0].as_f64().unwrap());
        assert_eq!([0, 1].map(|side| ends(&data["table"]["dates"][side])), [[1900.0, 1910.0], years]);
        let firsts = data["details"][0]["curves"][0].as_array().unwrap();
        assert_eq!(firsts.iter().flat_map(Value::as_u64).sum::<u64>(), 30);
        assert_eq!(data["details"][0]["notes"][0], "After: It never happened.");
    }
}

#[test]
fn the_rare_and_the_nearly_certain_keep_their_figures() {
    let script =
        r#"{ id = "rare" mtth = { months = 500000 } } { id = "sure" eventRepetitionLimit = 1 mtth = { months = 14 } }"#;
    let run = both(&Folder::of(script, WORLD), "odds . -n 20000");
    for (index, (id, digits)) in [("rare", "0.0"), ("sure", "99.9")].into_iter().enumerate() {
        let row: Vec<&str> = run.text.split_once(&format!(" {id} ")).unwrap().1.split(' ').collect();
        assert!(row[0].starts_with(digits) && row[4] != "0", "{row:?}");
        let times = if row[4] == "1" { "once".into() } else { format!("{} times", row[4]) };
        assert_eq!(run.data["details"][index]["entities"][0][2], format!("{}, {times}", row[0]));
    }
}

#[test]
fn goals_that_were_left_aside_are_named_in_every_format() {
    let goal = "[[goal]]\nname = 'certain'\nnation = 'A'\nchance = 'hasFired(\"e\")'\nbetween = [0.9, 1]";
    let folder = Folder::of(r#"{ id = "e" mtth = { months = 9 } }"#, &format!("{WORLD}{goal}"));
    let command = "tune . --event e --chance 0.6";
    let run = both(&folder, command);
    run.say(&["what you asked for is met", "left aside: \"certain\"", "- { id = \"e\" mtth = { months = 9 } } +"]);
    assert!(!run.page.contains("every goal") && !run.text.contains("every goal"));
    let result: Value = serde_json::from_str(&said(&folder, &format!("{command} --format json"))).unwrap();
    assert_eq!(result["goals_left_aside"], json!(["certain"]));
    assert_says(&said(&folder, &format!("{command} --format csv")), &["left_aside,certain"]);
}

#[test]
fn the_caveats_of_the_terminal_are_on_the_page() {
    let script =
        r#"{ id = "e" mtth = { months = 90 } options = [{ text = "a" when = { year < 1905 } } { text = "b" }] }"#;
    let rest = "[[choice]]\nevent = 'e'\noption = 1\n\
        [[goal]]\nname = 'g'\nnation = 'A'\nchance = 'timesFired(\"e\") > 1'\ngiven = 'hasFired(\"e\")'\nbetween = [0, 1]";
    let folder = Folder::of(script, &format!("{WORLD}{rest}"));
    let (given, nation) = ("in which its `given` held", "Only the events of A are counted");
    both(&folder, "odds . -n 50 --nation A").say(&[
        given,
        nation,
        "The pinned option of e was not available",
        "Chance: of",
    ]);
    both(&folder, "diff . -n 3 --nation A --set e.months=80").say(&[
        given,
        nation,
        "too few pairs to tell",
        "`e` was edited",
    ]);
    both(&folder, "tune .").say(&[given]);
}

#[test]
fn a_blocked_event_is_not_counted_as_identical() {
    let folder = Folder::with(&[]);
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("mods/three_rivers");
    for entry in walkdir::WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.path().is_file()) {
        folder.write(entry.path().strip_prefix(&root).unwrap().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
    }
    let event = "country_event = { id = 7777 trigger = { moon_is_full = 1 } mean_time_to_happen = { months = 9 } option = { } }";
    folder.write("events/Moon.txt", event);
    let run = both(&folder, "diff . -n 20 --set 7777.months=3");
    run.say(&["Not compared: 1 blocked", "`7777` was edited, but has no odds to compare"]);
    let others = run.data["details"].as_array().unwrap().len() - 1;
    run.say(&[&format!("{others} identical in every campaign")]);
}

#[test]
fn a_page_tells_nothing_of_its_authors_folders() {
    let folder = Folder::of(r#"{ id = "e" mtth = { months = 9 } }"#, WORLD);
    let mut command = folder.command("odds -n 5 --html page.html");
    assert!(command.arg(folder.path("scenario.toml")).output().unwrap().status.success());
    let (page, root) = (folder.read("page.html"), folder.path(""));
    let words = packed::words(&packed::unpacked(&page)) + &page;
    assert!(words.contains("portent odds scenario.toml") && !words.contains(root.to_str().unwrap()));
}
