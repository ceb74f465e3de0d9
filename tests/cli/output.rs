//! Where results go, and that an author's text cannot act on whatever shows it.

use std::process::Stdio;

use crate::{Folder, RIOT, TWO_NATIONS};

#[test]
fn a_closed_pipe_ends_quietly() {
    // Each of these writes far more than a pipe holds.
    let folder = Folder::of("{ id = \"tick\"  mtth = { months = 0 } }", "start = 0\nend = 1000");
    for format in ["text", "json", "csv"] {
        let mut command = folder.command(&format!("run . --format {format}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{format}");
    }
}

#[test]
fn out_takes_its_format_from_the_name_and_makes_the_folder() {
    let folder = Folder::riot();
    assert_eq!(folder.portent("run . --out results/one.csv").text(), "");
    assert_eq!(folder.read("results/one.csv"), folder.portent("run . --format csv").text());
}

#[test]
fn out_swaps_in_a_whole_file_or_leaves_the_old_one() {
    let folder = Folder::riot();
    folder.write("results/odds.txt", "old");
    // A second name for the old file would show a write made in place.
    std::fs::hard_link(folder.path("results/odds.txt"), folder.path("witness.txt")).unwrap();

    folder.portent("odds . --set glod=1 --out results/odds.txt").is_refusal(&["glod"]);
    assert_eq!(folder.read("results/odds.txt"), "old");

    folder.portent("odds . --out results/odds.txt").text();
    assert!(folder.read("results/odds.txt").contains("riot"));
    assert_eq!(folder.read("witness.txt"), "old");
    assert_eq!(folder.path("results").read_dir().unwrap().count(), 1);
}

#[test]
fn out_refuses_to_replace_an_input() {
    let folder = Folder::riot();
    for input in ["main.events", "./scenario.toml"] {
        let before = folder.read(input);
        folder.portent(&format!("run . --out {input}")).is_refusal(&["[unwritable]", input]);
        assert_eq!(folder.read(input), before);
    }
}

fn titled(title: &str) -> Folder {
    Folder::of(&RIOT.replacen('{', &format!("{{ title = \"{title}\""), 1), TWO_NATIONS)
}

#[test]
fn a_title_is_one_cell_and_no_formula_in_csv() {
    let folder = titled(r#"=1+1, \"two\"\nlines"#);
    for command in ["run", "odds"] {
        let sheet = folder.portent(&format!("{command} . --format csv")).text();
        let row = csv::Reader::from_reader(sheet.as_bytes()).records().next().unwrap().unwrap();
        assert_eq!(&row[2], "'=1+1, \"two\"\nlines");
    }
}

#[test]
fn a_title_cannot_steer_the_terminal() {
    let text = titled("before\u{1b}[2J\u{202e}after").portent("run .").text();
    assert!(text.contains("before") && text.contains("after"), "{text}");
    assert!(!text.contains(['\u{1b}', '\u{202e}']), "{text:?}");
}

#[test]
fn bytecode_listing() {
    let rule = "monthly { if gold < 100 { gold *= 1.01 } }";
    let script = RIOT.replace("months = 0", "months = 6  modifiers = [{ factor = 10 / gold  when = { atWar } }]");
    insta::assert_snapshot!(Folder::of(&(script + rule), TWO_NATIONS).portent("check . --bytecode").text());
}

#[test]
fn completions_know_the_flags() {
    assert!(Folder::with(&[]).portent("completions powershell").text().contains("--secrets"));
}
