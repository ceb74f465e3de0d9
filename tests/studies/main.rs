//! The questions that authors put to a mod, and the answers that they get.

mod bounds;
mod chronicle;
mod coverage;
mod diff;
mod drivers;
mod findings;
mod interrupt;
mod library;
mod means;
mod page;
mod profile;
mod proofs;
mod reach;
mod shards;
mod shares;
#[path = "../support/mod.rs"]
mod support;
mod sweep;
mod trial;
mod tune;
mod tune_constants;
mod tune_direct;
mod why;
mod why_language;
mod why_planted;

use std::process::Output;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use portent::Scenario;
use portent::report::{Format, Report};
use portent::study::Sample;
use support::Folder;

/// Ten years of three nations with rulers, provinces and opinions of one another.
const REALMS: &str = r#"start = 1900
end = 1910
[variables]
gold = { default = 0, min = 0, max = 50 }
rival = { link = "nation" }
opinion = { per = "nation", default = 0, min = -100, max = 100 }
ruler = { link = "ruler", inverse = "realm" }
allies = { links = "nation", inverse = "allies" }
[kinds.ruler]
most = 5
[kinds.ruler.variables]
age = 40
realm = { link = "nation" }
[kinds.province.variables]
owner = { link = "nation", inverse = "provinces" }
[entities.ruler.Anne]
realm = "A"
[entities.province.Vale]
owner = "A"
[nations.A]
rival = "B"
[nations.B]
[nations.C]
"#;

/// [`REALMS`], with a short journal called `voyage` that waits for a script to start it.
fn realms(script: &str) -> Folder {
    let folder = Folder::of(script, &format!("{REALMS}[journals.voyage]\nfile = 'voyage.exj'\nstart = 'script'\n"));
    folder.write("voyage.exj", "S Port\nx west Reef\nx on Isle\n");
    folder
}

/// An event that comes once to A, in the first month in which it can.
fn once_for_a(id: &str, eligibility: &str, effect: &str) -> String {
    let fields = "eventRepetitionLimit = 1 mtth = { months = 0 }";
    let eligibility = format!("nationId == \"A\" and ({eligibility})");
    format!("{{ id = \"{id}\" eligibility = {{ {eligibility} }} {fields} immediate = {{ {effect} }} }}\n")
}

/// A scenario that can be read again, as a study does to change a constant.
fn in_memory(script: &str, scenario: &str) -> Scenario {
    let files = [("main.events", script), ("scenario.toml", &format!("mods = ['main.events']\n{scenario}"))];
    Scenario::from_files(files, &Default::default()).unwrap()
}

/// Runs the binary in a folder.
fn portent(folder: &Folder, arguments: &str) -> Output {
    folder.command(arguments).output().unwrap()
}

/// What the binary prints as its result.
fn said(folder: &Folder, arguments: &str) -> String {
    String::from_utf8(portent(folder, arguments).stdout).unwrap()
}

/// The result of a study that is cancelled once it has played so many campaigns, and how many it played in all.
fn cancelled_after<T>(campaigns: u64, study: impl FnOnce(&Sample) -> T) -> (T, u64) {
    let (played, cancelled) = (AtomicU64::new(0), AtomicBool::new(false));
    let progress = || _ = cancelled.fetch_or(played.fetch_add(1, Relaxed) + 1 >= campaigns, Relaxed);
    (study(&Sample { progress: &progress, cancelled: &cancelled, ..Sample::of(1_000_000) }), played.load(Relaxed))
}

fn written(report: &impl Report, format: Format) -> String {
    let mut bytes = Vec::new();
    report.write(format, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// The text of a report, with no line breaks to get in the way of a phrase.
fn prose(report: &impl Report) -> String {
    written(report, Format::Text).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
    }
}
