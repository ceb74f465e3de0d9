//! A journal: reading, every report, and each query about the last words of the text.
#![no_main]

use std::io::sink;

use portent::journal::{Journal, Query, Signature};
use portent::report::journal::{diagnostic_line, write_dot, write_json, write_summary, write_svg};
use portent::source::Sources;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut sources = Sources::default();
    let file = sources.add("trip.exj", "trip.exj", text.to_owned());
    let reading = match Journal::read(&sources, file) {
        Ok(reading) => reading,
        Err(refusal) => return drop(diagnostic_line(&refusal, &sources)),
    };
    reading.warnings.iter().for_each(|warning| drop(diagnostic_line(warning, &sources)));
    let journal = &reading.journal;
    write_summary(journal, true, &mut sink()).unwrap();
    write_json(journal, journal.step_count() < 100, &mut sink()).unwrap();
    write_dot(journal, &mut sink()).unwrap();
    // Laying out a map takes far longer than all the rest.
    if text.len().is_multiple_of(16) {
        write_svg(journal, &mut sink()).unwrap();
    }

    let words: Vec<&str> = text.split_whitespace().rev().take(4).collect();
    let argument_lists = || words.windows(1).chain(words.windows(2)).chain([&[][..]]);
    let asked = Signature::ALL.iter().flat_map(|signature| argument_lists().filter_map(|it| signature.query(it)));
    let queries: Vec<Query> = asked.filter(|query| journal.validate(query).is_ok()).collect();
    journal.tables(&queries, &(0..journal.step_count()).collect::<Vec<_>>());
});
