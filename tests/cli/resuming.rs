//! `run --until --save`, and `--resume` on every command.

use serde_json::Value;

use crate::support::Folder;

const SCRIPT: &str = r#"
    { id = "founding"  eventRepetitionLimit = 1  mtth = { months = 0 } }
    { id = "raid"  mtth = { months = 7 }  immediate = { gold -= 1  fireEvent("revenge", months = 9) } }
    { id = "revenge" }
    { id = "comet"  globalRepetitionLimit = 1  eligibility = { year >= 1905 }  mtth = { years = 20 } }
    { id = "ruin"  eligibility = { gold > 1000 }  mtth = { months = 1 }  immediate = { gold /= 0 } }"#;

const SETUP: &str = "start = 1900\nend = 1910\nvariables = { gold = 100 }\nnations = { North = {}, South = {} }
    [[goal]]\nname = 'comet'\nchance = 'any(hasFired(\"comet\"))'\nbetween = [0.3, 0.5]";

fn saved() -> Folder {
    let folder = Folder::of(SCRIPT, SETUP);
    folder.portent("run . --campaign 4 --until 1905-03-17 --save a.save").text();
    folder
}

#[test]
fn a_campaign_in_three_parts_tells_the_same_story() {
    let folder = Folder::of(SCRIPT, SETUP);
    let parts = [
        "run . --seed 9 --campaign 4 --until 1903 --save a.save",
        "run . --resume a.save --until 1905-03-17 --save a.save",
        "run . --resume a.save",
    ];
    let story = |text: String| {
        text.lines().filter(|it| it.starts_with(['1', ' '])).map(|it| format!("{it}\n")).collect::<String>()
    };
    let (whole, parts) =
        (folder.portent("run . --seed 9 --campaign 4").text(), parts.map(|it| folder.portent(it).text()));
    assert!(parts[2].starts_with("Campaign 4 of seed 9") && parts[1].contains("As it stops, on 1905-03-17"));
    assert_eq!(parts[2].split_once("At the end").unwrap().1, whole.split_once("At the end").unwrap().1);
    let dated = |text: &String| story(text.split("\nA").next().unwrap().to_owned());
    assert!(dated(&whole).contains("fired by raid"));
    assert_eq!(parts.iter().map(dated).collect::<String>(), dated(&whole));
}

#[test]
fn every_result_says_that_it_was_resumed() {
    let folder = saved();
    let commands = [
        "run .",
        "odds . -n 20",
        "why . comet -n 20",
        "diff . -n 20 --set comet.years=5",
        "test .",
        "tune .",
        "check .",
    ];
    for command in commands.map(|command| format!("{command} --resume a.save")) {
        for format in ["text", "json", "csv"] {
            let text = folder.portent(&format!("{command} --format {format}")).text();
            assert!(text.contains("from a.save, on 1905-03-17"), "{command} as {format}:\n{text}");
        }
    }
    folder.portent("odds . -n 20 --resume a.save --html page.html").text();
    let about = &crate::page::unpacked(&folder.read("page.html"))["about"];
    assert!(about["resumed"][0]["value"].as_str().unwrap().starts_with("from a.save"));
    let why = folder.portent("why . founding -n 20 --resume a.save").text();
    assert!(why.contains("`founding` never fired after the save: it had reached its limit before then."), "{why}");
}

#[test]
fn run_plays_a_studys_campaigns_when_it_is_given_their_numbers() {
    let folder = saved();
    let raids =
        |run: Value| run["firings"].as_array().unwrap().iter().filter(|it| it["event"] == "raid").count() as f64;
    let runs = [0, 1, 2, 3].map(|number| raids(folder.json(&format!("run . --resume a.save --campaign {number}"))));
    let odds = folder.json("odds . -n 4 --resume a.save");
    assert_eq!(odds["events"][2]["firings"]["value"], runs.iter().sum::<f64>() / 4.0);
    assert!(runs.iter().any(|&count| count != runs[0]));
}

#[test]
fn a_new_what_if_replaces_the_saved_value_and_replays_keep_the_flag() {
    let folder = saved();
    let replay = "portent run . --set North.gold=5000 --resume a.save";
    folder
        .portent("odds . --resume a.save --set North.gold=5000")
        .is_refusal(&[&format!("{replay} --seed 1 --campaign 0`")]);
    folder
        .portent("run . --resume a.save --set North.gold=5000")
        .is_refusal(&[&format!("{replay}`"), "campaign 4 of seed 1"]);

    folder.portent("run . --set gold=500 --set raid.months=2 --until 1905 --save b.save").text();
    let [whole, resumed] =
        ["", "--resume b.save"].map(|it| folder.json(&format!("run . --set gold=500 --set raid.months=2 {it}")));
    assert_eq!(whole["nations"], resumed["nations"]);
    assert!(folder.portent("run . --resume b.save").text().contains("not set now: `raid.months=2`"));
}

#[test]
fn shards_of_one_save_merge_and_those_of_two_do_not() {
    let folder = saved();
    folder.portent("run . --campaign 5 --until 1905-03-17 --save other/a.save").text();
    for (save, share, out) in [("a.save", "1/2", "1"), ("a.save", "2/2", "2"), ("other/a.save", "2/2", "3")] {
        folder.portent(&format!("odds . -n 60 --resume {save} --shard {share} --out {out}.json")).text();
    }
    assert_eq!(folder.json("merge 1.json 2.json"), folder.json("odds . -n 60 --resume a.save --threads 1"));
    folder.portent("merge 1.json 3.json").is_refusal(&["not from the same run"]);
}

#[test]
fn what_cannot_be_saved_or_resumed_is_refused() {
    let folder = saved();
    folder.write("cut.save", &folder.read("a.save")[..200]);
    for (command, words) in [
        ("run . --resume none.save", "none.save cannot be read"),
        ("odds . --resume cut.save", "cut.save is cut short"),
        ("why . raid --resume scenario.toml", "scenario.toml is not a portent save"),
        ("run . --resume a.save --until 1904", "cannot stop on 1904-01-01, as it starts on 1905-03-17"),
        ("run . --resume a.save --set end=1904", "a.save is of 1905-03-17"),
        ("run . --save main.events", "is not written over"),
        ("odds . --resume a.save --out a.save", "is not written over"),
    ] {
        folder.portent(command).is_refusal(&[words]);
    }
}
