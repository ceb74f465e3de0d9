//! A Hearts of Iron IV mod: the shipped one with a file replaced, read, compiled and played for some months.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{Corpus, fuzz_target};
use portent_fuzz::GameMod;

static MOD: LazyLock<GameMod> = LazyLock::new(|| GameMod::new("two_shores", "1937-03"));

fuzz_target!(|input: &[u8]| -> Corpus { MOD.play_with(input) });
