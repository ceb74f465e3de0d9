//! Journals through the library's public interface.

mod departures;
mod entries;
mod limits;
mod naive;
mod queries;
mod rambler;
mod refusals;
mod reports;

use std::io;

use portent::journal::{Journal, Reading};
use portent::report::journal::{diagnostic_line, write_json};
use portent::source::{Diagnostic, Sources};
use serde_json::Value;

const EXPEDITION: &str = include_str!("../../scenarios/polar/expedition.exj");

fn try_read(text: &str) -> (Sources, Result<Reading, Diagnostic>) {
    let mut sources = Sources::default();
    let file = sources.add("trip.exj", "trip.exj", text.to_owned());
    let reading = Journal::read(&sources, file);
    (sources, reading)
}

/// The tests write ` / ` for a line break, to keep a short journal on one line.
fn lines(text: &str) -> String {
    text.replace(" / ", "\n")
}

#[track_caller]
fn read(text: &str) -> Reading {
    let (sources, reading) = try_read(&lines(text));
    reading.unwrap_or_else(|refusal| panic!("{}", diagnostic_line(&refusal, &sources)))
}

#[track_caller]
fn refusal(text: &str) -> String {
    let (sources, reading) = try_read(&lines(text));
    diagnostic_line(&reading.map(drop).expect_err(text), &sources)
}

#[track_caller]
fn assert_refused(text: &str, place: &str, words: &str) {
    let lines = refusal(text);
    let line = lines.lines().last().unwrap();
    assert!(line.starts_with(&format!("trip.exj:{place}: error: ")) && line.contains(words), "{line}");
}

fn written(write: impl FnOnce(&mut dyn io::Write) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn json_of(journal: &Journal, steps: bool) -> Value {
    serde_json::from_str(&written(|out| write_json(journal, steps, out))).unwrap()
}

#[track_caller]
fn json(text: &str) -> Value {
    json_of(&read(text).journal, true)
}

/// The transitions of a decision in a journal.
#[track_caller]
fn ways(text: &str, decision: &str) -> Value {
    json(text)["decisions"][decision]["transitions"].take()
}
