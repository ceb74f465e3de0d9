//! Folders, encodings, texts and dates.

use portent::{Options, Scenario};

use crate::support::Folder;
use crate::world::{event, firings, load, warnings, world};

fn ids(scenario: &Scenario) -> Vec<&str> {
    scenario.model().events.iter().map(|event| event.id.as_str()).collect()
}

#[test]
fn a_mod_lies_over_the_base_game() {
    let game = world(&event(1, "", ""));
    game.write("events/Off.txt", event(2, "", ""));
    game.write("decisions/old.txt", "political_decisions = { old = { } }");
    let folder = Folder::with(&[
        ("Mine.mod", "name = \"Mine\"\npath = \"mod/ours\"\nreplace_path = decisions"),
        ("ours/Events/off.TXT", ""),
        ("ours/Events/new.txt", &event(3, "", "")),
        ("ours/Events/retired/old.txt", &event(4, "", "")),
        (
            "scenario.toml",
            &format!("mods = ['Mine.mod']\nbase = '{}'\n[assumptions]\nwar.peace = 0.5", game.path("").display()),
        ),
    ]);
    let scenario = folder.load(&[]).unwrap();
    assert_eq!((ids(&scenario), scenario.model().world.nations().len()), (vec!["1", "3"], 6));
    assert!(Scenario::load(folder.path("ours")).unwrap_err().to_string().contains("no countries of its own"));
    folder.write("ours/history/provinces/1.txt", "owner = AAA");
    assert_eq!(ids(&Scenario::load(folder.path("Mine.mod")).unwrap()), ["3"]);
}

#[test]
fn a_scenario_can_list_scripts_of_its_own_beside_the_mod() {
    let sent = "country_event = { id = 3 is_triggered_only = yes option = { } }";
    let folder = world(&(event(1, "tag = AAA", "BBB = { country_event = 3 }") + sent));
    let script = "const WAIT = 1
        { id = \"2\"  eligibility = { hasFired(\"3\") }  eventRepetitionLimit = 1  mtth = { months = 0 }
          immediate = { fireEvent(\"3\", nationId == \"DDD\", years = WAIT) } }";
    folder.write("own.events", script);
    folder.write("scenario.toml", "mods = ['.', 'own.events']\n[assumptions]\nWAIT = 2");
    let expected = ["1836-01 AAA 1", "1836-01 BBB 3", "1836-02 BBB 2", "1838-02 DDD 3", "1838-03 DDD 2"];
    assert_eq!(firings(&folder.load(&["end=1839"]).unwrap()), expected);
    folder.write("own.events", script.replace("\"2\"", "\"1\""));
    assert!(folder.load(&[]).unwrap_err().to_string().contains("the id `1` is used twice"));
}

#[test]
fn texts_are_windows_1252_and_any_line_ending_ends_a_comment() {
    let folder = world("");
    folder.write(
        "events/main.txt",
        b"# caf\xe9 \x81\rcountry_event = { id = 1 title = Feast option = { name = \"Ol\xe9\" } }",
    );
    folder.write("localisation/a.csv", b"#x;y\r\nFEAST;\xa7YF\xeate\xa7! day;Jour de f\xeate;x\rragged");
    folder.write("localisation/b.csv", "feast;Too late;x");
    let texts = |language: &str| {
        let options = Options { language: Some(language.into()), ..Options::default() };
        let event = Scenario::load_with(folder.path(""), &options).unwrap().model().events[0].clone();
        [event.title.unwrap(), event.options[0].text.clone()]
    };
    assert_eq!(
        [texts("en"), texts("fr"), texts("de")],
        [["Fête day", "Olé"], ["Jour de fête", "Olé"], ["Fête day", "Olé"]]
    );
}

#[test]
fn history_is_read_as_of_the_start_and_is_not_played() {
    let folder = world(&event(1, "tag = AAA government = senate alliance_with = DDD exists = REL", ""));
    assert_eq!(firings(&load(&folder, "1870", &[])), [""; 0]);
    assert_eq!(firings(&load(&folder, "1870", &["start=1862"])), ["1862-01 AAA 1"]);
}

#[test]
fn a_scenario_changes_a_country() {
    let folder = world(&event(1, "ai = no prestige = 99", ""));
    assert_eq!(firings(&load(&folder, "1837", &["DDD.ai=false", "DDD.prestige=99"])), ["1836-01 DDD 1"]);
}

#[test]
fn a_scenario_sets_flags_and_values_that_reports_do_not_list() {
    let trigger = "has_country_flag = bold has_global_flag = dusk whig = 40 relation = { who = AAA value = 9 }";
    let folder = world(&event(1, trigger, ""));
    let settings = ["DDD.modifiers=flag:bold", "world.dusk=true", "DDD.upper_house_whig=0.5", "DDD.relation.AAA=9"];
    assert_eq!(firings(&load(&folder, "1837", &settings)), ["1836-01 DDD 1"]);
    let own = "modifiers = ['flag:bold']\nupper_house_whig = 0.5\nrelation.AAA = 9";
    folder.write("scenario.toml", format!("mods = ['.']\n[nations.CCC]\n{own}"));
    assert_eq!(firings(&load(&folder, "1837", &["world.dusk=true"])), ["1836-01 CCC 1"]);
}

#[test]
fn numbers_and_clauses_keep_their_places() {
    let folder = world(
        "country_event = { id = 1 trigger = { tag = AAA NOT = { owner = { war = yes } } }
         mean_time_to_happen = { years = 2.50 } option = { ai_chance = { factor = 70 } } }",
    );
    let scenario = load(&folder, "1837", &[]);
    let (event, text) = (&scenario.model().events[0], |span| scenario.model().sources.text(span));
    assert_eq!([text(event.mtth().unwrap().span), text(event.options[0].weight.span)], ["2.50", "70"]);
    let clauses: Vec<&str> = event.eligibility.parts().iter().map(|clause| text(clause.span)).collect();
    assert_eq!(clauses, ["tag = AAA", "NOT = { owner = { war = yes } }"]);
}

#[test]
fn init_adds_only_a_scenario_and_that_changes_nothing() {
    let folder = world(&event(1, "average_militancy = 3", ""));
    std::fs::remove_file(folder.path("scenario.toml")).ok();
    let play = || firings(&folder.load(&["end=1850"]).unwrap());
    let before = play();
    assert_eq!(portent::init(&folder.path("")).unwrap(), [folder.path("scenario.toml")]);
    assert!(folder.read("scenario.toml").contains("\nwar.outbreak = 0.01 # The chance"));
    assert!(!before.is_empty());
    assert_eq!(play(), before);
}

#[test]
fn a_mod_for_another_game_is_refused_by_name() {
    let mods: [(&str, &[(&str, &str)]); 8] = [
        (
            "Europa Universalis IV",
            &[("events/a.txt", "namespace = a country_event = { option = { add_adm_power = 5 } }")],
        ),
        ("Europa Universalis III", &[("common/countries.txt", ""), ("common/tradegoods.txt", "")]),
        ("Hearts of Iron III", &[("common/countries.txt", ""), ("history/leaders/a.txt", "")]),
        ("Crusader Kings II", &[("common/landed_titles/a.txt", ""), ("events/a.txt", "letter_event = { }")]),
        ("Crusader Kings III", &[("common/landed_titles/a.txt", ""), ("localization/english/a.yml", "")]),
        ("Stellaris", &[("events/a.txt", "namespace = a planet_event = { }")]),
        ("Victoria 3", &[("events/deep/a.txt", ""), ("common/journal_entries/a.txt", "")]),
        ("Imperator: Rome", &[("events/a.txt", ""), ("setup/main/a.txt", "")]),
    ];
    for (game, files) in mods {
        let refusal = Folder::with(files).load(&[]).unwrap_err().to_string();
        assert!(refusal.contains(&format!("are for {game}\n")), "{game}: {refusal}");
    }
}

#[test]
fn what_a_victoria_2_mod_borrows_from_another_game_does_not_get_it_refused() {
    let whole = world(&event(1, "", "add_stability = 1 ROOT = { }"));
    whole.write("missions/plans.txt", "");
    whole.write("localisation/a_l_english.yml", "l_english:");
    assert_eq!(ids(&load(&whole, "1837", &[])), ["1"]);
    let scenario = format!("mods = ['part']\nbase = '{}'", whole.path("").display());
    let script = format!("# namespace = add_adm_power\n{}", event(2, "", "ROOT = { }"));
    let part = Folder::with(&[("part/events/more.txt", &script), ("scenario.toml", &scenario)]);
    assert_eq!(ids(&load(&part, "1837", &[])), ["1", "2"]);
}

#[test]
fn a_mod_file_may_lie_inside_its_folder() {
    let game = world(&event(1, "", ""));
    game.write("game.mod", "path = \"mod/elsewhere\"");
    assert_eq!(ids(&Scenario::load(game.path("game.mod")).unwrap()), ["1"]);
    let folder = Folder::with(&[
        ("ours/ours.mod", "path = \"mod/ours\" replace_path = events"),
        ("ours/events/new.txt", &event(2, "", "")),
        ("scenario.toml", &format!("mods = ['ours/ours.mod']\nbase = '{}'", game.path("").display())),
    ]);
    assert_eq!(ids(&load(&folder, "1837", &[])), ["2"]);
    folder.write("lost.mod", "path = \"mod/lost\"");
    assert!(Scenario::load(folder.path("lost.mod")).unwrap_err().to_string().contains("cannot find the scripts"));
}

#[test]
fn a_localisation_file_that_gives_no_keys_gets_a_warning() {
    let folder = world("");
    let files = [
        ("commas.csv", "A,Hello; you,x"),
        ("good.csv", "A;Hello;x"),
        ("off.csv", "\n"),
        ("other.yml", "A:0 \"Hi\""),
        ("wide.csv", "A\0;\0H\0"),
    ];
    files.into_iter().for_each(|(name, text)| folder.write(&format!("localisation/{name}"), text));
    let warning = |name| format!("no-keys localisation/{name}:1 this localisation file gives no keys");
    assert_eq!(warnings(&load(&folder, "1837", &[])), ["commas.csv", "other.yml", "wide.csv"].map(warning));
}
