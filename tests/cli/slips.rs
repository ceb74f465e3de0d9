//! Mistakes that would otherwise pass in silence, or get advice that misses the mark.

use portent::Scenario;
use serde_json::json;

use crate::{Folder, column};

fn refusal(files: &[(&str, &str)]) -> String {
    Folder::with(files).load(&[]).unwrap_err().to_string()
}

#[test]
fn a_slip_in_a_bare_script_is_not_taken_for_a_variable() {
    let cases = [
        ("eligibility = { atWar == yes }", "write `true` or `false`"),
        ("eligibility = { True }", "did you mean `true`?"),
        ("eligibility = { Year > 1850 }", "did you mean `year`?"),
        ("eligibility = { nationId == Austria }", "\"Austria\""),
        ("eligibility = { a > 1 AND b > 1 }", "small letters"),
        ("trigger = { true }", "did you mean `eligibility`?"),
        ("title = \"He said \"no\" twice\"", "a quote inside the text"),
        ("immediate = { a = 1,5 }", "`1,5` has a comma in it"),
        ("immediate = { a = min(a, 1,5) }", "`1,5` has a comma in it"),
        ("immediate = { addModifier(\"m\", months = 1,5) }", "`1,5` has a comma in it"),
        ("immediate = { a = 1 500 }", "`1 500` has a space in it"),
        ("eligibility = { a = 1 }", "write `==`"),
        ("eligibility = a = 1", "write `==`"),
        ("eligibility = { a ≥ 1 }", "write `>=`"),
        ("eligibility = { a <> 1 }", "write `!=`"),
        ("eligibility = { a && b }", "write `and`"),
        ("eligibility = { year > 1848.3.1 }", "compare `year` and `month`"),
        ("title = “Riot”", "curly quotes"),
        ("title ＝ \"Riot\"", "full-width"),
        ("\u{200b}", "invisible"),
        ("# why\n", "write `//`"),
        ("immediate = { a = 50% }", "write 50% as `0.5`"),
        ("immediate = { if a { } elif b { } }", "write `else if`"),
        ("immediate = { fireEvent(\"e\", 3) }", "`months = 3`"),
        ("immediate = { fireEvent(\"e\", \"Austria\") }", "`nationId == \"Austria\"`"),
    ];
    for (field, advice) in cases {
        let message = refusal(&[("a.events", &format!("{{ id = \"e\" mtth = {{ months = 1 }} {field} }}"))]);
        assert!(message.contains(advice), "{message}");
    }
}

#[test]
fn a_slip_in_a_scenario_gets_its_own_fix() {
    let cases = [
        ("[goal]\nchance = 'true'", "`[[goal]]`"),
        ("[nations.A]\nexists = no", "`true` or `false`"),
        ("[nations.Great Britain]", "has a space in quotes"),
        ("nations = ['A']", "a heading of its own"),
        ("[[goal]]\nchance = 0.5", "goes in `between`"),
        ("seed\u{a0}= 3", "no-break space"),
        ("law = “mean”", "straight quotes"),
        ("[nations.Württemberg]", "accents"),
        ("start = 1836.4.1", "put the date in quotes"),
        ("start = '12.03.20'", "four digits"),
        ("[world]\n[world]", "join the two"),
        ("world.a = .5", "`0.5`"),
        ("world.a = 1,5", "`1.5`"),
        ("[[goal]]\ntune = 'riot'", "square brackets"),
        ("[[goal]]\nchance = 'true'\nbetween = ['0.1', 1]", "is two numbers"),
        ("seed = 1\rend = 1900", "old Mac"),
    ];
    for (lines, advice) in cases {
        let message = refusal(&[("a.events", ""), ("scenario.toml", &format!("mods = ['a.events']\n{lines}"))]);
        assert!(message.contains(advice), "{message}");
    }
    assert!(
        refusal(&[("a.events", ""), ("scenario.toml", "mods = ['a.events', './a.events']")]).contains("listed twice")
    );
    assert!(refusal(&[("a.events.txt", "")]).contains("Notepad"));
}

#[test]
fn a_file_that_is_no_script_gets_one_message() {
    let utf16: String = "{ id = \"e\" }".chars().flat_map(|c| [c, '\0']).collect();
    for (text, advice) in [
        (&*utf16, "plain text in UTF-8"),
        (r"{\rtf1\ansi \{ id = 1 \}}", "plain text in UTF-8"),
        ("```events\n{ id = \"e\" }", "where it was copied"),
        ("country_event = { id = 1 }", "Victoria 2"),
    ] {
        let scenario = "mods = ['a.events']\nchoice = [{ event = 'lost', option = 1 }]";
        let files =
            [("a.events", text), ("scenario.toml", if text.starts_with('`') { "mods = ['.']" } else { scenario })];
        let message = refusal(&files);
        assert!(message.contains(advice) && message.matches("error[").count() == 1, "{message}");
    }
}

#[test]
fn a_number_declared_in_quotes_is_traced_to_its_default() {
    for statement in ["gold += 1", "if gold > 1 { }"] {
        let script = format!("monthly {{ {statement} }}");
        let message = refusal(&[("a.events", &script), ("mod.toml", "variables.gold = '10'")]);
        assert!(message.contains("its default is in quotes"), "{message}");
    }
}

#[test]
fn a_starting_modifier_is_doubted_only_if_a_script_has_one_like_it() {
    let script = "{ id = \"e\"  mtth = { months = 1 }  immediate = { addModifier(\"atWar\") } }";
    let folder = Folder::of(script, "nations.A.modifiers = ['atWra', 'island', 'atWar']");
    let scenario = folder.load(&[]).unwrap();
    let warnings: Vec<_> = scenario.warnings().iter().map(|it| (it.code, it.help.as_deref())).collect();
    assert_eq!(warnings, [("modifier-never-used", Some("did you mean `atWar`?"))]);
}

#[test]
fn an_empty_script_or_journal_is_a_warning() {
    let folder = Folder::with(&[("a.events", "\n"), ("off.events", "// Nothing for now."), ("a.exj", "# Day one\n")]);
    for path in [".", "a.exj"] {
        assert_eq!(column(&folder.json(&format!("check {path}"))["diagnostics"], "code"), json!(["empty-file"]));
    }
    let pinning = "choice = [{ event = 'riot', option = 1 }]";
    Folder::of("", pinning).portent("run .").is_refusal(&["[unknown-event]", "[empty-file]"]);
}

#[test]
fn a_script_within_a_mod_is_played_with_that_mods_variables() {
    let event = |id: &str| format!("{{ id = \"{id}\" eligibility = {{ gold > 5 }} mtth = {{ months = 0 }} }}");
    let folder = Folder::with(&[
        ("mod.toml", "variables.gold = 9"),
        ("events/a.events", &event("a")),
        ("events/b.events", &event("b")),
    ]);
    let odds = Scenario::load(folder.path("events/a.events")).unwrap().odds(1).unwrap();
    assert_eq!((odds.events.len(), odds.events[0].chance.value), (1, 1.0));
}
