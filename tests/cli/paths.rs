//! Paths and files as people have them, above all on Windows.

use std::fs::File;
use std::path::MAIN_SEPARATOR_STR;

use crate::{Folder, Outcome, RIOT, TWO_NATIONS};

#[test]
fn a_whole_path_with_spaces_and_accents_gives_the_same_result() {
    let folder = Folder::riot();
    folder.write("Mes modèles/Österreich 1848/events/émeute.events", RIOT);
    // A scenario that was written on Windows.
    let mods = if cfg!(windows) { r"'events\émeute.events'" } else { "'events/émeute.events'" };
    folder.write("Mes modèles/Österreich 1848/scenario.toml", format!("mods = [{mods}]\n{TWO_NATIONS}"));
    let native = |name: &str| folder.path(&name.replace('/', MAIN_SEPARATOR_STR));
    let mut command = folder.command("odds -n 20");
    command.arg(native("Mes modèles/Österreich 1848/")).arg("--out").arg(native("résultats/à voir.json"));
    Outcome::from(command.output().unwrap()).text();
    assert_eq!(folder.read("résultats/à voir.json"), folder.portent("odds . -n 20 --format json").text());
}

#[test]
fn output_that_is_sent_to_a_file_is_plain_utf8() {
    let folder = Folder::of(&RIOT.replace("Fight", "Kämpfen, 戦う"), TWO_NATIONS);
    let mut command = folder.command("run .");
    assert!(
        command
            .env_remove("NO_COLOR")
            .stdout(File::create(folder.path("story.txt")).unwrap())
            .status()
            .unwrap()
            .success()
    );
    let story = folder.read("story.txt");
    assert!(story.contains("> Kämpfen, 戦う\n") && !story.contains(['\r', '\u{1b}']), "{story}");
}

/// As a spreadsheet holds a file: others may read it, but not write or replace it.
#[cfg(windows)]
fn held_open(folder: &Folder, name: &str) -> File {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_SHARE_READ: u32 = 1;
    File::options().read(true).write(true).share_mode(FILE_SHARE_READ).open(folder.path(name)).unwrap()
}

#[cfg(windows)]
#[test]
fn a_file_that_another_program_holds_is_refused_and_kept() {
    let folder = Folder::riot();
    folder.write("odds.csv", "mine");
    let _held = [held_open(&folder, "odds.csv"), held_open(&folder, "main.events")];
    folder.portent("odds . --out odds.csv").is_refusal(&["cannot write odds.csv", "another program"]);
    folder.portent("fmt main.events").is_refusal(&["main.events"]);
    assert_eq!([folder.read("odds.csv"), folder.read("main.events")], ["mine", RIOT]);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 3);
    folder.portent("odds . -n 1").text();
}
