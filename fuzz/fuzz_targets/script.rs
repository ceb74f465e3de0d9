//! A bare script: decoding, parsing, inference, checking and the messages.
#![no_main]

use portent::Options;
use portent_fuzz::{check, save};

libfuzzer_sys::fuzz_target!(|script: &[u8]| {
    check(&save("main.events", script), &Options::default());
});
