//! How a chronicle and the odds tell of names, days, links and entities.

use serde_json::{Value, json};

use crate::support::Folder;
use crate::{assert_says, once_for_a, realms, said};

fn json(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&said(folder, &format!("{arguments} --format json"))).unwrap()
}

fn words(folder: &Folder, arguments: &str) -> String {
    said(folder, arguments).split_whitespace().collect::<Vec<_>>().join(" ")
}

const SUCCESSION: &str = r#"
    on year for ruler { if year == 1902 and age > 30 { fireEvent("death") } }
    { id = "death" for = ruler title = "{rulerId} of {realm} dies at {age}" description = "{{sic} {nothing}"
      options = [{ text = "Mourn {rulerId}" effect = {
          with realm { opinion[rival] -= 5  addModifier("mourning", days = 40)  ruler = create ruler { age = 20  fireEvent("crowning") } }
          exists = false
      } }] }
    { id = "crowning" for = ruler }"#;

#[test]
fn a_succession_is_told_in_plain_words() {
    let folder = realms(SUCCESSION);
    assert_says(
        &words(&folder, "run . --verbose"),
        &[
            "1902-01-01 A Anne of A dies at 40 (death, for ruler Anne, fired by a rule) {sic} {nothing} > Mourn Anne",
            "A: opinion[B] 0 -> -5, gains mourning for 40 days; ruler#0001 is created: age 20;",
            "A: ruler Anne -> ruler#0001; Anne: is no more",
            "1902-01-01 A crowning (for ruler#0001, fired by death of Anne)",
            "opinion {B -5, others 0}",
            "B gold 0, rival nobody",
            "Rulers Anne does not exist ruler#0001 age 20, realm A",
        ],
    );
    assert_says(
        &said(&folder, "run . --format csv"),
        &["event,death,Anne of A dies at 40,1902-01-01,Anne,1,Mourn Anne,rule"],
    );
}

#[test]
fn json_has_every_element_and_only_the_entities_that_were_made() {
    let campaign = json(&realms(SUCCESSION), "run .");
    assert_eq!(campaign["nations"]["A"]["variables"]["opinion"], json!({ "A": 0.0, "B": -5.0, "C": 0.0 }));
    let rulers = campaign["entities"]["ruler"].as_object().unwrap();
    assert_eq!(
        rulers.iter().map(|(id, it)| (id.as_str(), &it["exists"])).collect::<Vec<_>>(),
        [("Anne", &json!(false)), ("ruler#0001", &json!(true))]
    );
    let death = &campaign["firings"][0];
    assert_eq!([&death["title"], &death["cause"], &death["kind"]], ["Anne of A dies at 40", "rule", "ruler"]);
    assert_eq!(
        death["changes"][0],
        json!({ "nation": "A", "variable": "opinion", "key": "B", "from": 0.0, "to": -5.0 })
    );
    assert_eq!(
        death["changes"][1],
        json!({ "nation": "A", "modifier": "mourning", "added": true, "months": 2, "days": 40 })
    );
    assert_eq!(death["changes"][2], json!({ "nation": "ruler#0001", "created": "ruler" }));
}

#[test]
fn a_new_entity_counts_for_its_owner_from_the_first() {
    let folder = realms(SUCCESSION);
    for (nation, chance) in [("A", 1.0), ("B", 0.0)] {
        let crowning = &json(&folder, &format!("odds . -n 3 --nation {nation}"))["events"][0];
        assert_eq!((&crowning["chance"]["value"], &crowning["kind"]), (&json!(chance), &json!("ruler")));
    }
    assert_says(&words(&folder, "odds . -n 3"), &["Options For", "count every ruler together"]);
}

#[test]
fn a_reader_gets_translated_names_and_a_program_gets_ids() {
    let folder = realms(&once_for_a("pact", "true", "rival.rival = nationId"));
    folder.write("scenario.toml", folder.read("scenario.toml").replace("main.events", "."));
    folder.write("localization/en.toml", "\"name.A\" = 'Avon'\n\"name.B\" = 'Brill'");
    assert_says(
        &words(&folder, "run ."),
        &["1900-01-01 Avon pact (by its MTTH) Brill: rival nobody -> Avon", "A (Avon)"],
    );
    assert_says(&said(&folder, "run . --format csv"), &["B: rival nobody -> A"]);
    assert_eq!(json(&folder, "run .")["nations"]["A"]["name"], "Avon");
}

#[test]
fn a_filled_text_cannot_steer_a_terminal_or_a_spreadsheet() {
    let script = r#"{ id = "e" title = "{motto}" mtth = { months = 0 } eventRepetitionLimit = 1 }"#;
    let folder = Folder::of(script, "start = 1900\nend = 1901\n[variables]\nmotto = \"=1+1\\u001b[2J\"\n[nations.A]");
    assert!(!said(&folder, "run .").contains('\u{1b}'));
    assert_says(&said(&folder, "run . --format csv"), &["event,e,'=1+1"]);
}

#[test]
fn a_started_journal_is_dated_from_its_start_and_stops_at_the_end() {
    let dates = |when: &str, settings: &str| {
        let campaign =
            json(&realms(&once_for_a("charter", when, r#"startJournal("voyage")"#)), &format!("run . {settings}"));
        campaign["journals"].as_array().unwrap().iter().map(|it| it["date"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(dates("year == 1905", ""), ["1905-03-01", "1905-04-01", "1905-05-01"]);
    assert_eq!(dates("year == 1905", "--set end=1905-03-20"), ["1905-03-01"]);
    assert_eq!(dates("year == 1950", ""), [""; 0]);
}

#[test]
fn an_end_within_a_month_is_told_with_its_day() {
    let folder = realms(r#"{ id = "e" mtth = { days = 0 } }"#);
    for command in ["run .", "odds . -n 2"] {
        let command = format!("{command} --set end=1900-02-10");
        assert_says(&words(&folder, &command), &["until 1900-02-10."]);
        assert_eq!(json(&folder, &command)["end_date"], "1900-02-10");
    }
    said(&folder, "odds . -n 2 --set end=1900-02-10 --shard 1/1 --out only.shard");
    assert_says(&words(&folder, "merge only.shard"), &["until 1900-02-10."]);
}

#[test]
fn an_action_gets_a_line_only_for_what_it_changes() {
    let actions = "[[action]]\ndate = 1900\neffect = 'if nationId == \"B\" { gold = 3 }'";
    let folder = Folder::of(
        "",
        &format!("start = 1900\nend = 1901\n[variables]\ngold = 0\n[nations.A]\n[nations.B]\n{actions}"),
    );
    assert_eq!(said(&folder, "run .").matches("An action of the scenario").count(), 1);
    assert_eq!(json(&folder, "run .")["actions"].as_array().unwrap().len(), 2);
}

#[test]
fn check_counts_kinds_and_lists_constants() {
    let folder = realms(
        r#"const TAX = 3 const CREED = "old" { id = "e" mtth = { years = TAX } eligibility = { CREED != nationId } }"#,
    );
    assert_says(
        &words(&folder, "check . --verbose --set TAX=4"),
        &["1 province", "1 ruler", "and 2 constants", "TAX = 4"],
    );
    assert_eq!(json(&folder, "check .")["constants"], json!({ "TAX": 3.0, "CREED": "old" }));
}
