//! A result never takes the place of an author's file or of another result, and a refusal comes before any play.

use crate::Folder;

const FILES: [(&str, &str); 11] = [
    ("scenario.toml", "mods = ['realm', 'patch.txt']\n[nations.A]\n[journals.trip]\nfile = 'trip.log'"),
    ("other.toml", "mods = ['realm']"),
    ("patch.txt", "{ id = \"calm\"  mtth = { years = 1 } }"),
    ("trip.log", "S Camp"),
    ("realm/mod.toml", ""),
    // Playing it is an error, so a refusal for any other reason came first.
    ("realm/events/echo.events", "{ id = \"echo\"  mtth = { months = 0 }  immediate = { fireEvent(\"echo\") } }"),
    ("realm/localization/fr.toml", ""),
    ("game/events/Hunt.txt", "country_event = { id = 1 }"),
    ("game/gfx/flags/ALD.tga", "a flag"),
    ("game/localisation/text.csv", "KEY;Text"),
    ("part.json", "{}"),
];

#[track_caller]
fn is_refused(folder: &Folder, command: &str, words: &str) {
    folder.portent(command).is_refusal(&["[unwritable]", words]);
    FILES.iter().for_each(|(name, text)| assert_eq!(folder.read(name), *text, "{command}"));
}

#[test]
fn no_flag_replaces_a_file_of_the_scenario() {
    let folder = Folder::with(&FILES);
    let commands =
        ["run . --out", "check . --out", "why . echo --out", "odds . --html", "tune . --html", "test . --junit"];
    for command in commands.into_iter().chain(["diff realm . --html", "odds . --shard 1/2 --out"]) {
        for (name, _) in &FILES[..7] {
            is_refused(&folder, &format!("{command} {name}"), "not written over");
        }
    }
    for (name, _) in &FILES[7..10] {
        is_refused(&folder, &format!("check game --out {name}"), "not written over");
    }
    is_refused(&folder, "merge part.json --html ./part.json", "not written over");
    is_refused(&folder, "journal trip.log --out trip.log", "not written over");
    is_refused(&folder, "odds . --out new/../patch.txt", "not written over");
    assert!(!folder.path("new").exists());
}

#[test]
fn a_scenario_with_a_mistake_keeps_its_files() {
    let folder = Folder::with(&FILES);
    folder.write("broken.toml", "mods = ['gone', 'game']\nseed = = 1");
    is_refused(&folder, "check broken.toml --out game/events/Hunt.txt", "not written over");
}

#[test]
fn two_results_cannot_share_a_file() {
    let folder = Folder::with(&FILES);
    for flags in ["odds . --out r --html ./r", "test . --out a/r --junit a/b/../r", "odds . --out r --html r/page"] {
        is_refused(&folder, flags, "cannot both");
    }
    let redirected = std::fs::File::create(folder.path("r")).unwrap();
    crate::Outcome::from(folder.command("odds . --html r").stdout(redirected).output().unwrap())
        .is_refusal(&["standard output"]);
}

#[test]
fn a_place_that_cannot_be_written_is_refused_at_once() {
    let folder = Folder::with(&FILES);
    is_refused(&folder, "odds . --out realm", "names a folder");
    is_refused(&folder, "odds . --html new/", "names a folder");
    is_refused(&folder, "odds . --out part.json/deep/r", "there is no folder");
}

#[test]
fn an_earlier_result_in_a_mod_is_replaced() {
    let folder = Folder::with(&FILES);
    for (input, result) in [("realm", "realm/report.txt"), ("game", "game/results/report.txt")] {
        folder.write(result, "old");
        folder.portent(&format!("check {input} --out {result}"));
        assert_ne!(folder.read(result), "old");
    }
}

#[cfg(unix)]
#[test]
fn links_are_seen_through() {
    let folder = Folder::with(&FILES);
    for (target, link) in [("realm/localization/fr.toml", "soft.csv"), ("game", "shortcut"), ("r", "dangling")] {
        std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
    }
    std::fs::hard_link(folder.path("realm/localization/fr.toml"), folder.path("hard.csv")).unwrap();
    for command in ["odds . --out soft.csv", "odds . --out hard.csv", "check game --out shortcut/events/Hunt.txt"] {
        is_refused(&folder, command, "not written over");
    }
    is_refused(&folder, "odds . --out r --html dangling", "cannot both");
    Folder::riot().portent("odds . -n 1 --out /dev/null --html /dev/null").text();
}
