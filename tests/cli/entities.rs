//! Kinds, links and values for each entity, as TOML files and `--set` give them.

use portent::model::{KindId, NameForm, Symbol, Value};
use portent::{Options, Scenario};

use crate::Folder;

const REALMS: &str = r#"start = 1900
end = 1901

[variables]
opinion = { per = "nation", default = 0, min = -100, max = 100 }
ruler = { link = "ruler", inverse = "realm" }
allies = { links = "nation", inverse = "allies" }

[kinds.province.variables]
owner = { link = "nation", inverse = "provinces" }
unrest = 0

[kinds.ruler.variables]
realm = { link = "nation" }

[nations.France]
ruler = "Louis"
provinces = ["Paris"]
opinion = { Spain = 10 }

[nations.Spain]
allies = ["France"]

[nations.Wales]

[entities.province.Paris]

[entities.province.Lyon]
owner = "France"
unrest = 2

[entities.ruler.Louis]

[entities.ruler.Philip]
realm = "Spain"
"#;

const QUIET: &str = r#"{ id = "dawn"  mtth = { years = 1 } }"#;

/// What `Entity.variable` starts at, as text.
fn start(scenario: &Scenario, path: &str) -> String {
    let (world, (id, name)) = (&scenario.model().world, path.split_once('.').unwrap());
    let entity = Symbol::new(world.symbols.find(id).unwrap());
    let (found, variable) = world.variables_of(world.kind_of(entity).unwrap()).find(|it| it.1.name == name).unwrap();
    let parts = match world.starting_value(entity, found) {
        &Value::Scalar(link) if variable.refers_to.is_some() => vec![world.text(Symbol::from_value(link)).into()],
        Value::Scalar(number) => vec![number.to_string()],
        Value::Set(members) => members.iter().map(|member| world.text(*member).into()).collect(),
        Value::PerEntity { values } => values.iter().map(|it| format!("{}:{}", world.text(it.0), it.1)).collect(),
        Value::List { items } => items.iter().map(f64::to_string).collect(),
    };
    parts.join(",")
}

#[track_caller]
fn assert_starts(settings: &str, expected: &str) {
    let scenario = Folder::of(QUIET, REALMS).load(&settings.split_whitespace().collect::<Vec<_>>()).unwrap();
    for (path, value) in expected.split_whitespace().map(|it| it.split_once('=').unwrap()) {
        assert_eq!(start(&scenario, path), value, "{path} with `{settings}`");
    }
}

#[test]
fn either_side_of_a_link_fills_in_the_other() {
    assert_starts("", "France.provinces=Lyon,Paris Paris.owner=France Louis.realm=France Spain.ruler=Philip");
    assert_starts("", "France.allies=Spain Spain.allies=France Wales.allies= Wales.ruler=");
}

#[test]
fn a_setting_replaces_a_link_on_both_sides() {
    assert_starts("Paris.owner=Spain", "France.provinces=Lyon Spain.provinces=Paris");
    assert_starts("Paris.owner=", "France.provinces=Lyon Paris.owner=");
    assert_starts("Wales.provinces=Lyon,Paris", "France.provinces= Lyon.owner=Wales");
    assert_starts("France.provinces=Lyon", "Paris.owner= Lyon.owner=France");
    assert_starts("Spain.ruler=Louis", "France.ruler= Louis.realm=Spain Philip.realm=");
    assert_starts("France.allies=Wales", "Spain.allies= Wales.allies=France");
    assert_starts("Lyon.owner=Wales province.owner=Spain", "Spain.provinces=Paris Wales.provinces=Lyon");
    assert_starts("allies=", "France.allies= Spain.allies=");
}

#[test]
fn a_setting_reaches_one_value_or_everyones() {
    assert_starts("France.opinion.Wales=-5", "France.opinion=Spain:10,Wales:-5");
    assert_starts("France.opinion.Spain=0", "France.opinion=");
    assert_starts("Wales.opinion.Spain=1 opinion.Spain=7", "France.opinion=Spain:7 Wales.opinion=Spain:1");
    assert_starts("opinion=3", "France.opinion=3");
    assert_starts("Paris.unrest=1 province.unrest=4", "Paris.unrest=1 Lyon.unrest=4");
}

#[test]
fn entities_are_numbered_kind_by_kind_and_spares_only_exist_for_create() {
    let script = r#"{ id = "birth"  mtth = { years = 1 }  immediate = { create ruler { } } }"#;
    let with_most = format!("{REALMS}[kinds.ruler]\nmost = 2");
    let scenario = Folder::of(script, &with_most).load(&["ruler.exists=true"]).unwrap();
    let world = &scenario.model().world;
    let ids: Vec<&str> = world.symbols.iter().take(world.entities.len()).collect();
    assert_eq!(ids, ["", "France", "Spain", "Wales", "Lyon", "Paris", "Louis", "Philip", "ruler#0001", "ruler#0002"]);
    assert_eq!([start(&scenario, "Louis.exists"), start(&scenario, "ruler#0001.exists")], ["1", "0"]);
    assert_eq!(world.variable(world.kind(KindId(2)).owner.unwrap()).name, "owner");
    assert_eq!(world.variable(world.kind(KindId(3)).owner.unwrap()).name, "realm");

    let rulers = |script: &str, scenario: &str| {
        Folder::of(script, scenario).load(&[]).unwrap().model().world.kind(KindId(3)).members().len()
    };
    assert_eq!(rulers(script, REALMS), 1002);
    assert_eq!(rulers(QUIET, &with_most), 2);
    assert_eq!(rulers(QUIET, &format!("{with_most}\n[[action]]\ndate = 1900\neffect = 'create ruler {{ }}'")), 4);
    for most in ["70000", "9223372036854775807"] {
        let folder = Folder::of(script, &with_most.replace("most = 2", &format!("most = {most}")));
        folder.portent("check .").is_refusal(&["more than 65,000 entities", "a lower `most`"]);
    }
    let folder = Folder::of(
        script,
        &format!("{REALMS}[kinds.ruler]\nmost = 60000")
            .replace("realm = { link = \"nation\" }", "realm = { link = \"nation\" }\nlove = { per = \"ruler\" }"),
    );
    folder.portent("check .").is_refusal(&["error[limit]", "`love` has 3,600,240,004", "[kinds.ruler]"]);
}

#[test]
fn mistakes_have_a_place_a_cause_and_a_fix() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("province.Paris]", "province.Paris]\nowner = 'Spain'", &["cannot be both `France` and `Spain`", "only one"]),
        ("province.Paris]", "province.Paris]\nowner = ''", &["cannot be both `France` and nobody"]),
        ("nations.Wales]", "nations.Wales]\nruler = 'Louis'", &["the `realm` of `Louis` cannot be both"]),
        ("ruler = \"Louis\"", "ruler = 'Paris'", &["there is no ruler `Paris`", "of the kind `province`"]),
        ("ruler = \"Louis\"", "ruler = 'Luois'", &["did you mean `Louis`"]),
        ("ruler = \"Louis\"", "ruler = ['Louis']", &["must be a link to one ruler", "one id in quotes"]),
        ("{ Spain = 10 }", "10", &["has a value for each nation", "opinion.Wales = 10"]),
        ("{ Spain = 10 }", "{ Spian = 10 }", &["did you mean `Spain`"]),
        ("{ Spain = 10 }", "{ Spain = 101 }", &["its `max` is 100"]),
        ("link = \"ruler\"", "link = 'rular'", &["no kind of entity `rular`", "did you mean `ruler`"]),
        ("realm = { link = \"nation\"", "realm = { link = 'province'", &["cannot lead back along `ruler`"]),
        ("realm = { link = \"nation\"", "realm = { link = 'nation', inverse = 'heirs'", &["the inverse of both"]),
        ("inverse = \"provinces\"", "inverse = 'provinces', default = 'Wales'", &["cannot have a default"]),
        ("unrest = 0", "unrest = { inverse = 'x' }", &["only a link can have an `inverse`"]),
        ("per = \"nation\"", "per = 'nation', link = 'ruler'", &["`per` cannot hold a link"]),
        ("[variables]", "[world]\npope = { link = 'ruler', inverse = 'x' }\n[variables]", &["back to the world"]),
        ("province.Paris]", "province.Wales]", &["two entities are called `Wales`", "the nation"]),
        ("province.Paris]", "provinse.Paris]", &["did you mean `province`"]),
        ("province.Paris]", "nation.Paris]", &["[nations.Austria]"]),
        ("unrest = 2", "unrst = 2", &["did you mean `unrest`"]),
        ("[variables]", "[kinds.text]\n[variables]", &["could not call a kind `text`"]),
    ];
    for (written, mistake, words) in cases {
        assert!(REALMS.contains(written));
        let outcome = Folder::of(QUIET, &REALMS.replacen(written, mistake, 1)).portent("check .");
        outcome.is_refusal(&[&["scenario.toml:", "help:"], *words].concat());
    }
    let folder = Folder::of(QUIET, REALMS);
    folder.portent("check . --set unrest=1").is_refusal(&["each province has one, but no nation does"]);
    folder.portent("check . --set Pariss.unrest=1").is_refusal(&["did you mean `Paris`"]);
    folder.portent("check . --set ruler=Louis").is_refusal(&["the `realm` of `Louis` cannot be both"]);
}

#[test]
fn names_are_translated_even_where_english_has_none() {
    let scenario = format!("mods = ['.']\n{REALMS}");
    let files = [
        ("scenario.toml", scenario.as_str()),
        ("main.events", QUIET),
        ("localization/en.toml", "adjective.France = 'French'\nname.Elsewhere = 'Not in this scenario'"),
        ("localization/de.toml", "name.France = 'Frankreich'\nname.Spian = 'Spanien'"),
    ];
    let german = Scenario::from_files(files, &Options { language: Some("de".into()), ..Options::default() }).unwrap();
    let world = &german.model().world;
    let france = world.find_nation("France").unwrap();
    assert_eq!(
        [NameForm::Name, NameForm::Adjective].map(|it| world.display_name(france, it)),
        ["Frankreich", "French"]
    );
    let helps: Vec<_> = german.warnings().iter().map(|warning| warning.help.as_deref()).collect();
    assert_eq!(helps, [Some("did you mean `name.Spain`?")]);
}

#[test]
fn the_end_has_a_day() {
    let actions =
        "action = [{ date = '1900-03-14', effect = 'gold += 1' }, { date = '1900-03-15', effect = 'gold += 10' }]";
    let folder =
        Folder::of(QUIET, &format!("start = 1900\nend = '1900-03-15'\nvariables.gold = 0\n{actions}\n[nations.A]"));
    let gold = |flags: &str| folder.json(&format!("run . {flags}"))["nations"]["A"]["variables"]["gold"].as_f64();
    assert_eq!(["", "--set end=1900-03-16", "--set end=1900-01-02"].map(gold), [1.0, 11.0, 0.0].map(Some));
    assert_eq!(gold("--until 1900-03-20"), Some(1.0));
    folder.portent("check . --strict").is_refusal(&["never runs", "just before 1900-03-15"]);
    folder.portent("check . --set end=1900-01-01").is_refusal(&["no later than it starts"]);
}

#[test]
fn a_note_shows_in_check_alone_and_fails_nothing() {
    let folder = Folder::of(r#"{ id = "soon"  mtth = { months = 1 } }"#, "start = 1900\nend = 1901\n[nations.A]");
    let checked = folder.portent("check . --strict --sarif out.sarif");
    assert!(checked.err.starts_with("note["), "{}", checked.err);
    assert!(checked.text().contains("no problems"));
    assert!(folder.read("out.sarif").contains(r#""level":"note""#));
    assert_eq!(folder.json("check .")["diagnostics"][0]["severity"], "note");
    assert_eq!(folder.portent("run .").err, "");
    assert!(!folder.portent("odds . -n 20 --strict").text().contains("note["));
}

#[test]
fn settings_reach_constants_and_the_worlds_values_for_each_nation() {
    let script = "const GIFT = 1  const war.cost = 2 * GIFT  on start { gold = war.cost + world.price[nationId] }";
    let scenario = "end = 1837\nvariables.gold = 0\nworld.price = { per = 'nation' }\n[nations.A]\n[nations.B]";
    let folder = Folder::of(script, scenario);
    let gold = |flags: &str| folder.json(&format!("run . {flags}"))["nations"]["A"]["variables"]["gold"].as_f64();
    let flags =
        ["", "--set GIFT=9 --set GIFT=5", "--set war.cost=7", "--set world.price.A=30", "--set world.price.B=30"];
    assert_eq!(flags.map(gold), [2.0, 10.0, 7.0, 32.0, 2.0].map(Some));
    folder.portent("check . --set GIFF=1").is_refusal(&["did you mean `GIFT`"]);
    folder.portent("check . --set war.cots=1").is_refusal(&["did you mean `war.cost`"]);
}

#[test]
fn a_choice_is_pinned_for_an_entity_of_the_events_kind() {
    let script = r#"{ id = "fair"  for = province  mtth = { months = 0 }  eventRepetitionLimit = 1
        options = [{ text = "No" } { text = "Yes"  weight = 0  effect = { unrest = 9 } }] }"#;
    let pinned =
        |id: &str| Folder::of(script, &format!("{REALMS}[[choice]]\nevent = 'fair'\noption = 2\nnation = '{id}'"));
    let campaign = pinned("Paris").json("run .");
    assert_eq!(crate::column(&campaign["firings"], "option"), serde_json::json!([1, 2]));
    pinned("France").portent("check . --strict").is_refusal(&["choice-never-made", "the id of one province"]);
}
