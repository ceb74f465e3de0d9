use lsp_server::{ErrorCode, Message};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::client::{Editor, position};
use crate::names::COURT;
use crate::support::Folder;

const NEW: &str = "realm/events/new.events";
const NOTHING: [&str; 0] = [];

const RIOT: &str = r#"{
	id = "riot"
	title = L__"riot.title"
	mtth = { years = 2  modifiers = [{ factor = 0.5  when = { unrest > 8 } }, { factor = 1 / gold }] }
	immediate = { addModifier("curfew")  world.unrest += 1 }
}
decision { id = "tax"  effect = { gold += 1 } }
"#;

const SCENARIO: &str = r#"mods = ["../realm"]
[nations.North]
unrest = 2
modifiers = ["curfew", "charter"]
[[goal]]
chance = 'any(hasFired("riot") and unrest > 0)'
tune = ["riot"]
"#;

fn realm() -> Editor {
    Editor::with(&[
        ("realm/mod.toml", "[variables]\ngold = 1\nunrest = 0 # up to 10\n[world]\nunrest = 0\n"),
        ("realm/events/riot.events", RIOT),
        ("realm/localization/en.toml", "[riot]\ntitle = \"Riots\"\n"),
        ("scenarios/north.toml", SCENARIO),
    ])
}

fn effect(statements: &str) -> String {
    format!("decision {{ id = \"new\"\n effect = {{ {statements} }} }}")
}

#[test]
fn diagnostics_come_unasked_with_their_advice() {
    let mut editor = realm();
    editor.write(NEW, &effect("unrst += 1"));
    let Message::Notification(published) = editor.receive() else { panic!() };
    let diagnostic = &published.params["diagnostics"][0];
    assert_eq!((&published.params["version"], &diagnostic["severity"]), (&json!(1), &json!(1)));
    assert!(diagnostic["message"].as_str().unwrap().ends_with("did you mean `unrest`?"), "{diagnostic}");
}

#[test]
fn unsaved_text_is_checked_within_its_mod_and_scenario() {
    let mut editor = realm();
    editor.write(NEW, &effect(r#"if hasModifier("charter") { fireEvent("riot") } takeDecision("loan")"#));
    assert_eq!(editor.problems(), [r#"realm/events/new.events:2 "loan" undefined-event"#]);
    editor.write("realm/events/riot.events", &RIOT.replace("tax", "loan"));
    assert_eq!(editor.problems(), NOTHING);

    editor.write("realm/mod.toml", "[variables]\nunrest = 0\n[world]\nunrest = 0\n");
    editor.close("realm/events/riot.events");
    let unknown = [4, 7].map(|line| format!("realm/events/riot.events:{line} gold unknown-variable"));
    assert_eq!(editor.problems(), unknown);
    editor.close("realm/mod.toml");
    editor.close(NEW);
    assert_eq!(editor.problems(), NOTHING);
}

#[test]
fn a_change_on_the_disk_is_noticed() {
    let mut editor = realm();
    editor.write(NEW, &effect("ships += 1"));
    assert_eq!(editor.problems().len(), 1);
    editor.folder.write("scenarios/north.toml", format!("{SCENARIO}[variables]\nships = 0"));
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(editor.problems(), NOTHING);
}

#[test]
fn a_broken_toml_file_is_marked_and_scripts_are_still_served() {
    let mut editor = realm();
    editor.folder.write("realm/mod.toml", "[variabels]");
    editor.write(NEW, &effect("gold += 1;"));
    assert_eq!(editor.problems(), ["realm/events/new.events:2 ; syntax", "realm/mod.toml:1 variabels unknown-key"]);
    assert_eq!(editor.places("references", NEW, &effect("go|ld += gold")).len(), 2);
}

#[test]
fn the_examples_have_no_problems_and_other_toml_files_are_ignored() {
    let mut editor = Editor::start(Folder::of_examples(), json!({}));
    editor.write("Cargo.toml", "[package");
    for name in [
        "mods/polar/events/admiralty.events",
        "mods/springtime/localization/de.toml",
        "mods/first/comet.events",
        "mods/crowns/events/2-wars.events",
    ] {
        editor.write(name, &editor.folder.read(name));
    }
    let (notes, others): (Vec<_>, Vec<_>) = editor.problems().into_iter().partition(|it| it.ends_with("short-mtth"));
    assert!(!notes.is_empty() && others.is_empty(), "{others:?}");
    let offers = editor.ask("completion", "mods/polar/events/new.events", &effect("prestige = arctic.|"));
    assert!(labels(&offers).contains(&"visited"));
}

#[test]
fn positions_count_utf16_whatever_the_uri_and_line_ends() {
    let marked = "{ id = \"é𝄞\"  mtth = { days = 1 } }\r\n\r\n{ id = \"𝄞𝄞\" immediate = { fireEvent(\"é|𝄞\") } titel = \"\" }\r\n";
    for name in ["file:///c%3A/My%20Mods/events/%C3%A9.events", "untitled:Untitled-1"] {
        let mut editor = Editor::with(&[]);
        assert_eq!(editor.places("definition", name, marked), [format!("{name}:1 é𝄞")]);
        assert_eq!(editor.problems(), [format!("{name}:3 titel unknown-field")]);
    }
}

#[test]
fn definitions_are_found_in_scripts_and_toml() {
    let mut editor = realm();
    for (statements, expected) in [
        (r#"fireEvent("ri|ot")"#, &["realm/events/riot.events:2 riot"][..]),
        (r#"if chose("|tax", 1) {}"#, &["realm/events/riot.events:7 tax"]),
        ("unrest| += 1", &["realm/mod.toml:3 unrest"]),
        ("gold = world.un|rest", &["realm/mod.toml:5 unrest"]),
        (r#"removeModifier("cur|few")"#, &["realm/events/riot.events:5 curfew", "scenarios/north.toml:4 curfew"]),
        (r#"nation("No|rth") {}"#, &["scenarios/north.toml:2 North"]),
        (r#"} title = L__"riot.ti|tle" secretEffect = {"#, &["realm/localization/en.toml:2 title"]),
        (r#"gold = (1 + fireEvent("ri|ot""#, &["realm/events/riot.events:2 riot"]),
        (r#"addModifier("ri|ot2") // riot"#, &["realm/events/new.events:2 riot2"]),
        ("// unr|est\n", &[]),
    ] {
        assert_eq!(editor.places("definition", NEW, &effect(statements)), expected, "{statements}");
    }
    assert_eq!(editor.places("definition", "lone.events", "monthly { a = 1\n b = |a }"), ["lone.events:1 a"]);
}

#[test]
fn references_reach_the_scenario_and_keep_namesakes_apart() {
    let mut editor = realm();
    let unrest = ["realm/events/new.events:2", "realm/events/riot.events:4", "realm/mod.toml:3"];
    let unrest = unrest.into_iter().chain(["scenarios/north.toml:3", "scenarios/north.toml:6"]);
    let found = editor.places("references", NEW, &effect(r#"|unrest = 1  addModifier("unrest")"#));
    assert_eq!(found, unrest.map(|place| format!("{place} unrest")).collect::<Vec<_>>());
    assert_eq!(
        editor.places("references", "scenarios/north.toml", &SCENARIO.replace("[\"riot", "[\"r|iot")),
        ["realm/events/riot.events:2 riot", "scenarios/north.toml:6 riot", "scenarios/north.toml:7 riot"]
    );
    assert_eq!(editor.places("references", NEW, &effect(r#"if hasModifier("|curfew") {}"#)).len(), 3);
}

pub fn labels(offers: &Value) -> Vec<&str> {
    offers.as_array().into_iter().flatten().map(|offer| offer["label"].as_str().unwrap()).collect()
}

#[test]
fn completion_offers_what_fits_the_place() {
    let mut editor = realm();
    for (marked, expected) in [
        ("|".into(), &["decision", "monthly", "daily", "on", "const", "function", "procedure", "hook"][..]),
        ("{ mtth = { days = 1  modifiers = [{ | when = { true } }] } }".into(), &["factor"]),
        ("{ id = \"|\" }".into(), &[]),
        ("{ title = L__\"|\" }".into(), &["riot.title"]),
        ("{ eligibility = { gold > 1 | } }".into(), &["and", "or"]),
        ("{ eligibility = { nationId == \"|\" } }".into(), &["North"]),
        ("{ immediate = { if (\n{ eligibility = { hasFired(\"|\n".into(), &["riot", "tax"]),
        (effect("fireEvent(\"|\")"), &["riot"]),
        (effect("takeDecision(\"|\")"), &["new", "tax"]),
        (effect("removeModifier(\"c|\")"), &["charter", "curfew"]),
        (effect("world.|"), &["unrest"]),
        (effect("gold = 1.|"), &[]),
        (effect("// go|\n"), &[]),
    ] {
        assert_eq!(labels(&editor.ask("completion", NEW, &marked)), expected, "{marked}");
    }
    for (statements, offered, withheld) in [
        ("go|", ["gold", "fireEvent", "if"], ["go", "hasFired"]),
        ("gold = 2 * |", ["unrest", "year", "timesFired"], ["fireEvent", "every"]),
        ("fireEvent(\"riot\", |)", ["months", "gold", "any"], ["riot", "id"]),
    ] {
        let offers = editor.ask("completion", NEW, &effect(statements));
        assert!(offered.iter().all(|label| labels(&offers).contains(label)), "{statements}");
        assert!(!withheld.iter().any(|label| labels(&offers).contains(label)), "{statements}");
    }
}

#[test]
fn accepting_a_completion_replaces_what_was_typed() {
    let mut editor = realm();
    for (marked, expected) in [
        (effect("fireEvent(\"r|ubbish\")"), effect("fireEvent(\"riot\")")),
        (effect("fireEvent(|)"), effect("fireEvent(\"riot\")")),
        (effect("world.u|"), effect("world.unrest")),
        ("{ i| }".into(), "{ id =  }".into()),
        ("{ i| = \"a\" }".into(), "{ id = \"a\" }".into()),
    ] {
        let offers = editor.ask("completion", NEW, &marked);
        assert_eq!(editor.edited(NEW, &offers[0]["textEdit"]), expected);
    }
}

pub fn hover(editor: &mut Editor, marked: &str) -> String {
    editor.ask("hover", NEW, marked)["contents"]["value"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn hover_puts_the_mtth_into_words_under_the_scenarios_law() {
    let mut editor = realm();
    // 1 - e^(-1/24) is 4.08%; 24 ln 2 is 16.6 months, and 24 ln 10 is 55.3.
    assert_eq!(
        hover(&mut editor, &effect("fireEvent(\"ri|ot\")  mistake")),
        "**Event** `riot`\n\n\
         An MTTH of **2 years** is a chance of 4.1% in each month that a nation is eligible, under the mean law. \
         The wait averages 2 years. Half of all waits are over within 1 year and 5 months, and nine in ten within \
         4 years and 7 months.\n\n\
         That is before its modifiers, which make the MTTH:\n\n\
         - 0.5 times as long (1 year) when `unrest > 8`\n\
         - `1 / gold` times as long, always"
    );
    editor.write("scenarios/north.toml", &format!("law = \"median\"\n{SCENARIO}"));
    for (marked, words) in [
        ("{ mt|th = { years = 10 } }", "averages 14 years and 5 months. Half of all waits are over within 10 years,"),
        ("{ mtth = { days = 1|0 } }", "**10 days** is a chance of 6.7% in each day"),
        ("{ mtth = { months = |0 } }", "at the start of every month"),
        ("{ mtth = { months = |1e999 } }", "**ages**"),
        ("{ id = \"|`<b>\" }", "`` `<b> ``\n\nIt has no `mtth`"),
        ("monthly { unr|est = 1 }", "`unrest = 0 # up to 10` in `mod.toml:3`"),
        ("{ title = L__\"riot.t|itle\" }", "Riots"),
    ] {
        let text = hover(&mut editor, marked);
        assert!(text.contains(words), "{marked}: {text}");
    }
}

#[test]
fn formatting_edits_only_a_script_that_parses() {
    let mut editor = realm();
    let edits = editor.ask("formatting", NEW, "{id=\"𝄞\"\r\n}//𝄞");
    let tidy = editor.edited(NEW, &edits[0]);
    assert_eq!(tidy, "{\r\n\tid = \"𝄞\"\r\n} //𝄞\r\n");
    assert_eq!(editor.ask("formatting", NEW, &tidy), json!([]));
    assert_eq!(editor.ask("formatting", NEW, "{id="), Value::Null);
    assert_eq!(editor.ask("formatting", "realm/mod.toml", ""), Value::Null);
    assert_eq!(editor.capabilities["documentFormattingProvider"], true);
}

#[test]
fn formatting_is_registered_for_scripts_alone_where_the_editor_allows() {
    let capabilities = json!({ "textDocument": { "formatting": { "dynamicRegistration": true } } });
    let mut editor = Editor::start(Folder::with(&[]), capabilities);
    editor.receive();
    let selector = &editor.requests[0].params["registrations"][0]["registerOptions"]["documentSelector"];
    assert_eq!(*selector, json!([{ "language": "portent" }]));
    assert_eq!(editor.capabilities["documentFormattingProvider"], false);
}

#[test]
fn every_question_is_answered_about_mangled_text() {
    const PIECES: [&str; 14] = ["{", "}", "(", ")", "[", "]", "\"", "'", "\\", "/*", ".", "=", "𝄞", "\r"];
    let (mut editor, mut rng) = (realm(), ChaCha8Rng::seed_from_u64(1848));
    for (name, whole) in [("realm/events/riot.events", RIOT), (NEW, COURT), ("scenarios/north.toml", SCENARIO)] {
        for start in 0..whole.len() {
            let end = (start + [0, 1, 5, 1000].choose(&mut rng).unwrap()).min(whole.len());
            let typed = format!("{}{}", &whole[..start], PIECES.choose(&mut rng).unwrap());
            editor.write(name, &format!("{typed}{}", &whole[end..]));
            let anywhere = json!({ "line": rng.random_range(0..10), "character": rng.random_range(0..60) });
            for method in ["completion", "hover", "definition", "references", "formatting", "documentSymbol"] {
                editor.ask_at(method, name, position(&typed, typed.len()));
                editor.ask_at(method, name, anywhere.clone());
            }
        }
        editor.close(name);
    }
    assert_eq!(editor.problems(), NOTHING);
}

#[test]
fn bad_messages_are_survived_and_the_exit_status_follows_the_protocol() {
    let mut editor = realm();
    editor.notify("textDocument/didOpen", json!(7));
    assert_eq!(editor.request("textDocument/hover", json!({})).unwrap_err().code, ErrorCode::InvalidParams as i32);
    assert_eq!(editor.request("textDocument/rename", json!({})).unwrap_err().code, ErrorCode::MethodNotFound as i32);
    assert_eq!(editor.ask_at("hover", "closed.events", position("", 0)), Value::Null);
    editor.request("shutdown", Value::Null).unwrap();
    editor.notify("exit", Value::Null);
    assert_eq!(editor.hang_up(), Some(0));

    let mut editor = realm();
    editor.notify("exit", Value::Null);
    assert_eq!(editor.hang_up(), Some(1));
}
