//! A scenario and its script: compiled, played for a year, and reported on.
//!
//! The input is the scenario, a line of `---`, and the script.
#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use portent::Options;
use portent::sim::Simulator;
use portent::study::{Chronicle, Odds, Sample};
use portent_fuzz::{check, refuse, save, write};

fuzz_target!(|input: &str| -> Corpus {
    // With no slash in it, a scenario can hardly name anything outside the scratch folder.
    let stays_inside = |(scenario, _): &(&str, &str)| !scenario.contains(['/', '\\']) && !scenario.contains("..");
    let Some((scenario, script)) = input.split_once("\n---\n").filter(stays_inside) else { return Corpus::Reject };
    save("main.events", script.as_bytes());
    let options = Options { settings: vec!["start=1900".into(), "end=1901".into()], ..Options::default() };
    if let Some(loaded) = check(&save("scenario.toml", scenario.as_bytes()), &options) {
        let simulator = Simulator::new(loaded.model);
        let reported = Chronicle::play(&simulator, 0).map(|chronicle| write(&chronicle));
        reported.and_then(|()| Odds::measure(&simulator, &Sample::of(2))).map_or_else(refuse, |odds| write(&odds));
    }
    Corpus::Keep
});
