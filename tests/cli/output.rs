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
fn a_parent_in_csv_is_a_row_whatever_else_the_sheet_holds() {
    let script = r#"{ id = "spark"  mtth = { months = 0 }  immediate = { fireEvent("blaze", months = 1) } }
        { id = "blaze" }"#;
    let more = "journals.trip.file = 'trip.exj'\naction = [{ date = 1900, effect = 'gold = 1' }]";
    let folder = Folder::of(script, &format!("{TWO_NATIONS}{more}"));
    folder.write("trip.exj", "S Camp\nx north Ridge south\nx east Lake west");
    let sheet = folder.portent("run . --format csv").text();
    let rows: Vec<_> = csv::Reader::from_reader(sheet.as_bytes()).into_records().map(Result::unwrap).collect();
    assert!(rows.iter().any(|row| &row[0] == "journal"));
    let blazes: Vec<_> = rows.iter().filter(|row| &row[1] == "blaze").collect();
    assert_eq!(blazes.len(), 2 * 23);
    for blaze in blazes {
        let parent = &rows[blaze[8].parse::<usize>().unwrap()];
        assert_eq!([&parent[1], &parent[4]], ["spark", &blaze[4]]);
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
fn no_text_can_steer_the_terminal() {
    const SIGNS: [char; 5] = ['\u{1b}', '\u{7}', '\u{7f}', '\u{9b}', '\u{202e}'];
    let spiked = |text: &str| text.replace('~', &format!("mark{}", String::from_iter(SIGNS)));
    let script = r#"{ id = "e"  title = "~"  eligibility = { ruler != "~" }  mtth = { years = 1 }
        options = [{ id = "~"  text = "~"  effect = { ruler = "~"  addModifier("~")  fireEvent("~") } }] }
        { id = "~"  eligibility = { hasModifier("~") and nationId == "~" } }"#;
    let scenario = r#"end = 1838
        variables.ruler = ""
        nations."~" = {}
        journals.trip.file = "trip.exj"
        goal = [{ name = "~", chance = 'any(hasFired("e"))', between = [0.2, 0.6], tune = ["e"] }]"#;
    let escaped = String::from_iter(SIGNS.map(|sign| format!("\\u{:04x}", sign as u32)));
    let folder = Folder::of(&spiked(script), &scenario.replace('~', &format!("mark{escaped}")));
    folder.write("trip.exj", spiked("S ~\nx ~ ~2 ~\nn ~"));
    let studies =
        ["run . -v", "odds . -n 20 -v", "why . e -n 20 -v", "diff . -n 20 --set e.years=9", "test .", "tune ."];
    let studies = studies.iter().flat_map(|it| ["text", "csv", "json"].map(|format| format!("{it} --format {format}")));
    let maps = ["text", "json", "dot", "svg"].map(|format| format!("journal trip.exj --steps --format {format}"));
    let mut leaks = Vec::new();
    for command in studies.chain(maps).chain(["check . --bytecode".into()]) {
        let crate::Outcome { out, err, .. } = folder.portent(&command);
        assert!(out.contains("mark"), "{command}: {out}{err}");
        leaks.extend((out + &err).contains(SIGNS).then_some(command));
    }
    assert_eq!(leaks, [""; 0]);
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
