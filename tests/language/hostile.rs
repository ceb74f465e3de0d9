//! Whatever a file holds, it is played or else refused with a position.

use portent::source::render;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::seeded;
use crate::{NATIONS, folder, scripts, world_of};

const PIECES: [&str; 22] = [
    "", "{", "}", "[", "]", "(", ")", "\"", "=", ",", "/*", " not ", "-", "1e999", "é", "\u{feff}", ".", ":", " if ",
    " let ", " where ", " this",
];

fn is_played_or_refused(script: &[u8], world: &str) {
    if let Err(error) = folder(script, world).load(&["end=1900-03"]).and_then(|scenario| scenario.run(0).map(drop)) {
        let message = render(&error.diagnostics, &error.sources, false);
        assert!(message.contains("main.events:"), "{message}");
    }
}

/// Those that fault take long to do so, and teach the parser nothing.
fn originals() -> Vec<(String, &'static str)> {
    let sound = scripts().into_iter().filter(|(_, script)| !script.contains("// fault: "));
    sound.map(|(path, script)| (script, world_of(&path))).collect()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn random_bytes(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
        is_played_or_refused(&bytes, NATIONS);
    }

    #[test]
    fn mutated_scripts(
        (script, world) in select(originals()),
        edits in prop::collection::vec((any::<Index>(), 0..6usize, select(&PIECES[..])), 1..4),
    ) {
        let mut bytes = script.into_bytes();
        for (place, removed, piece) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + removed), piece.bytes());
        }
        is_played_or_refused(&bytes, world);
    }
}
