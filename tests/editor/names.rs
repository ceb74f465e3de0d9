//! The language server on definitions, locals, kinds and links.

use std::collections::BTreeSet;

use crate::client::Editor;
use crate::server::{hover, labels};

const NEW: &str = "realm/events/new.events";

pub const COURT: &str = r#"// How long a truce lasts.
const war.truce = 24
function hates(other: nation) { opinion[other] < 0 }
function isOld() for ruler { let limit = 60  age > limit }
procedure retire(pension: number) for ruler { age += pension }
hook crowned(heir: ruler)
on year for ruler { age += 1 }
{ id = "envoy"  title = "{foe.ruler.age} {{age} {plain}"  takes = [foe: nation] }
"#;

const MANIFEST: &str = r#"[variables]
age = 0
opinion = { per = "nation" }
ruler = { link = "ruler" }
[kinds.ruler.variables]
age = 30
[kinds.town.variables]
owner = { link = "nation", inverse = "towns" }
walls = 0
"#;

fn court() -> Editor {
    Editor::with(&[
        ("realm/mod.toml", MANIFEST),
        ("realm/events/court.events", COURT),
        ("realm/scenario.toml", "mods = ['.']\n[nations.North]\ntowns = ['Ely']\n[entities.town.Ely]\n"),
    ])
}

fn rule(statements: &str) -> String {
    format!("on month {{ {statements} }}")
}

#[test]
fn a_name_leads_to_the_definition_that_is_in_reach() {
    let mut editor = court();
    let (of_nation, of_ruler) = ("mod.toml:2 age", "mod.toml:6 age");
    for (marked, expected) in [
        (rule("a|ge = 1"), of_nation),
        (rule("ruler.a|ge = 1"), of_ruler),
        (rule("with ruler { a|ge = 1 }"), of_ruler),
        (rule("with ruler { age = this(a|ge) }"), of_nation),
        (rule("with ruler { }  a|ge = 1"), of_nation),
        (rule("every ruler where a|ge > 1 { }"), of_ruler),
        (rule("every ruler != \"\" { a|ge = 1 }"), of_nation),
        (rule("age = sum(ruler, a|ge)"), of_ruler),
        (rule("let heir = create ruler { a|ge = 1 }"), of_ruler),
        (rule("let heir = create ruler { }  heir.a|ge = 1"), of_ruler),
        (rule("every towns { owner.ruler.a|ge = 1 }"), of_ruler),
        ("{ immediate = { a|ge = 1 }  for = ruler }".into(), of_ruler),
        ("on crowned { heir.a|ge = 1 }".into(), of_ruler),
        ("on crowned { he|ir.age = 1 }".into(), "events/court.events:6 heir"),
        ("on crow|ned { }".into(), "events/court.events:6 crowned"),
        (rule("raise crow|ned(ruler)"), "events/court.events:6 crowned"),
        (rule("age = war.tru|ce"), "events/court.events:2 war.truce"),
        (rule("if ruler.is|Old() { }"), "events/court.events:4 isOld"),
        (rule("ruler.ret|ire(1)"), "events/court.events:5 retire"),
        (rule("fireEvent(\"envoy\", f|oe = nationId)"), "events/court.events:8 foe"),
        (rule("let x = 1\nif true { let x = 2 }\nage = |x"), "events/new.events:1 x"),
        (rule("if true { let age = 2 }\nopinion[\"North\"] = a|ge"), of_nation),
        (rule("create to|wn { }"), "mod.toml:7 town"),
        (rule("every tow|ns { }"), "mod.toml:8 towns"),
        (rule("towns += \"E|ly\""), "scenario.toml:4 Ely"),
    ] {
        assert_eq!(editor.places("definition", NEW, &marked), [format!("realm/{expected}")], "{marked}");
    }
}

#[test]
fn references_keep_kinds_apart_and_reach_into_texts() {
    let found = court().places("references", NEW, &rule("age = 1\nruler.a|ge = 2"));
    let lines = [4, 5, 7, 8].map(|line| format!("events/court.events:{line}")).into_iter();
    let expected = lines.chain(["events/new.events:2".into(), "mod.toml:6".into()]);
    assert_eq!(found, expected.map(|place| format!("realm/{place} age")).collect::<Vec<_>>());
}

#[test]
fn completion_knows_who_is_in_scope() {
    let mut editor = court();
    for (marked, expected) in [
        ("on |".into(), &["start", "year", "month", "day", "crowned"][..]),
        ("on year |".into(), &["for"]),
        ("daily for |".into(), &["nation", "ruler", "town", "world"]),
        ("{ for = | }".into(), &["nation", "ruler", "town"]),
        ("hook h(a: |)".into(), &["nation", "ruler", "town", "number", "boolean", "text"]),
        (rule("raise |"), &["crowned"]),
        (rule("draw { | }"), &["weight"]),
        (rule("age = war.|"), &["truce"]),
        (rule("oneOf towns |"), &["and", "or", "where", "by"]),
        (rule("towns += \"|\""), &["Ely"]),
        (rule("every towns { owner = \"|\" }"), &["North"]),
    ] {
        let offers = editor.ask("completion", NEW, &marked);
        assert_eq!(BTreeSet::from_iter(labels(&offers)), expected.iter().copied().collect(), "{marked}");
    }
    for (statements, offered, withheld) in [
        ("age = ruler.|", ["age", "isOld", "hasFired"], ["opinion", "hates", "retire"]),
        ("ruler.|", ["age", "retire", "fireEvent"], ["opinion", "isOld", "hasFired"]),
        ("let n = 1  every towns { walls = | }", ["n", "townId", "war.truce"], ["opinion", "nationId", "hates"]),
        ("if true { let n = 1 }  age = |", ["hates", "create", "nationId"], ["n", "walls", "isOld"]),
        ("fireEvent(\"envoy\", |)", ["foe", "days", "age"], ["heir", "other", "limit"]),
    ] {
        let offers = editor.ask("completion", NEW, &rule(statements));
        assert!(offered.iter().all(|label| labels(&offers).contains(label)), "{statements}: {:?}", labels(&offers));
        assert!(!withheld.iter().any(|label| labels(&offers).contains(label)), "{statements}: {:?}", labels(&offers));
    }
}

#[test]
fn hover_gives_a_definitions_comment_and_a_constants_wait() {
    let mut editor = court();
    let text = hover(&mut editor, &rule("age = war.tr|uce"));
    assert_eq!(text, "`// How long a truce lasts.`  \n`const war.truce = 24` in `court.events:2`");
    let text = hover(&mut editor, "{ for = ruler  mt|th = { months = war.truce } }");
    assert!(text.contains("**2 years** is a chance of 4.1% in each month that the `ruler` is eligible"), "{text}");
}

#[test]
fn the_outline_lists_every_item() {
    let symbols = court().ask("documentSymbol", "realm/events/court.events", COURT);
    let line = |it: &serde_json::Value| format!("{}: {}", it["name"].as_str().unwrap(), it["detail"].as_str().unwrap());
    assert_eq!(
        symbols.as_array().unwrap().iter().map(line).collect::<Vec<_>>(),
        [
            "war.truce: constant",
            "hates: function (other: nation)",
            "isOld: function for ruler",
            "retire: procedure (pension: number) for ruler",
            "crowned: hook (heir: ruler)",
            "on year: rule for ruler",
            "envoy: event (foe: nation)",
        ]
    );
}
