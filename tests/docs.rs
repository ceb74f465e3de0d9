//! The manual is run, and the examples are held to their own goals.
//!
//! A script or TOML block names its file after its language, as in `toml river/mod.toml`; blocks that name the same
//! file are joined. Each folder so made has to load without a warning, unless a comment owns up to
//! "A slip". `console` blocks then run beside those folders, `mods` and `scenarios`; the first command of a
//! `console,fails` block has to fail.
//! `TRYCMD=overwrite cargo test --test docs` refreshes their output.

mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use portent::Scenario;
use portent::source::render;
use portent::study::Verdict;
use support::Folder;
use walkdir::WalkDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn files_under(folder: &str) -> impl Iterator<Item = PathBuf> {
    let paths = WalkDir::new(Path::new(ROOT).join(folder)).into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.is_file())
}

fn pages() -> Vec<PathBuf> {
    let pages = files_under("docs").filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages.chain([Path::new(ROOT).join("README.md")]).collect()
}

fn quoted_files() -> BTreeMap<String, String> {
    let mut files = BTreeMap::<String, String>::new();
    for page in pages() {
        for block in std::fs::read_to_string(&page).unwrap().split("```").skip(1).step_by(2) {
            let (heading, content) = block.split_once('\n').unwrap();
            match heading.split_whitespace().collect::<Vec<_>>()[..] {
                [_, name] => files.entry(name.to_owned()).or_default().push_str(content),
                ["events" | "toml"] => panic!("a block in {} names no file:\n{content}", page.display()),
                _ => {}
            }
        }
    }
    files
}

fn sandbox() -> Folder {
    let folder = Folder::with(&[]);
    quoted_files().iter().for_each(|(name, content)| folder.write(name, content));
    for path in files_under("mods").chain(files_under("scenarios")) {
        folder.write(path.strip_prefix(ROOT).unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
    }
    folder
}

#[track_caller]
fn load_clean(path: &Path) -> Scenario {
    let scenario = Scenario::load(path).unwrap_or_else(|it| panic!("{}", render(&it.diagnostics, &it.sources, false)));
    assert_eq!(render(scenario.warnings(), &scenario.model().sources, false), "");
    scenario
}

#[test]
fn quoted_files_load_and_play() {
    let (sandbox, files) = (sandbox(), quoted_files());
    let folders: BTreeSet<&str> = files.keys().filter_map(|name| name.split('/').next()).collect();
    assert!(!folders.is_empty());
    for folder in folders {
        let has_a_slip = files.iter().any(|(name, text)| name.starts_with(folder) && text.contains("// A slip"));
        let path = sandbox.path(folder);
        if has_a_slip { Scenario::load(path).unwrap() } else { load_clean(&path) }.odds(20).unwrap();
    }
}

#[test]
fn transcripts_match() {
    let sandbox = sandbox();
    // The other tests here use whole paths, so they do not mind the move.
    std::env::set_current_dir(sandbox.path("")).unwrap();
    let cases = trycmd::TestCases::new();
    cases.register_bin("portent", Path::new(env!("CARGO_BIN_EXE_portent")));
    // trycmd wants the exit status within the block, where it would puzzle a reader.
    let copies = Folder::with(&[]);
    let copy_of = |page: &Path| copies.path(page.file_name().unwrap().to_str().unwrap());
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let mut parts: Vec<String> = text.split("```console,fails\n").map(String::from).collect();
        parts[1..].iter_mut().for_each(|part| *part = part.replacen('\n', "\n? 1\n", 1));
        std::fs::write(copy_of(&page), parts.join("```console,fails\n")).unwrap();
        cases.case(copy_of(&page));
    }
    cases.run();
    for page in pages().iter().filter(|_| std::env::var("TRYCMD").is_ok_and(|mode| mode == "overwrite")) {
        std::fs::write(page, std::fs::read_to_string(copy_of(page)).unwrap().replace("\n? 1\n", "\n")).unwrap();
    }
    std::env::set_current_dir(ROOT).unwrap();
}

#[test]
fn the_examples_meet_their_goals_and_have_no_dead_events() {
    for name in ["scenarios/1848.toml", "scenarios/polar.toml", "mods/crowns"] {
        let odds = load_clean(&Path::new(ROOT).join(name)).odds(4000).unwrap();
        assert!(!odds.goals.is_empty());
        for goal in &odds.goals {
            assert_eq!(goal.verdict, Some(Verdict::Met), "{}", goal.name);
        }
        for event in &odds.events {
            assert!(event.chance.value > 0.01, "{}", event.id);
        }
    }
}
