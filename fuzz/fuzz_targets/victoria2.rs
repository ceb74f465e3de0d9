//! A Victoria 2 mod: the shipped one with a file replaced, read, compiled and played for some months.
//!
//! The input's first line names the file, and the rest is its content.
#![no_main]

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use libfuzzer_sys::{Corpus, fuzz_target};
use portent::Options;
use portent::sim::Simulator;
use portent::study::Chronicle;
use portent_fuzz::{check, refuse, save};

const MOD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../mods/three_rivers");

/// By name, each already copied into the scratch folder.
static FILES: LazyLock<BTreeMap<String, Vec<u8>>> = LazyLock::new(|| {
    let paths = walkdir::WalkDir::new(MOD).into_iter().map(|entry| entry.unwrap().into_path());
    let copy = |path: &Path| {
        let (name, content) = (path.strip_prefix(MOD).unwrap().to_str().unwrap(), std::fs::read(path).unwrap());
        save(&format!("mod/{name}"), &content);
        (name.to_owned(), content)
    };
    paths.filter(|path| path.is_file()).map(|path| copy(&path)).collect()
});

fuzz_target!(|input: &[u8]| -> Corpus {
    let (name, content) = input.split_at(input.iter().position(|&byte| byte == b'\n').unwrap_or(0));
    let Some((name, original)) = FILES.get_key_value(&*String::from_utf8_lossy(name)) else { return Corpus::Reject };
    let name = format!("mod/{name}");
    save(&name, &content[1..]);
    let scenario = save("scenario.toml", b"mods = ['mod']\nend = '1837-03'");
    if let Some(loaded) = check(&scenario, &Options::default()).filter(|loaded| loaded.model.calendar.months < 100) {
        Chronicle::play(&Simulator::new(loaded.model), 0).map_or_else(refuse, drop);
    }
    save(&name, original);
    Corpus::Keep
});
