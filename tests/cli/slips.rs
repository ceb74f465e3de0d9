//! Mistakes that would otherwise pass in silence, or get advice that misses the mark.

use portent::Scenario;

use crate::support::Folder;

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
