//! Whatever a file holds, it is played or else refused with a position.

use portent::source::render;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::seeded;
use crate::{scripts, world};

const PIECES: [&str; 16] =
    ["", "{", "}", "[", "]", "(", ")", "\"", "=", ",", "/*", " not ", "-", "1e999", "é", "\u{feff}"];

fn is_played_or_refused(script: &[u8]) {
    let folder = world();
    folder.write("main.events", script);
    if let Err(error) = folder.load(&["end=1900-03"]).and_then(|scenario| scenario.run(0).map(drop)) {
        let message = render(&error.diagnostics, &error.sources, false);
        assert!(message.contains("main.events:"), "{message}");
    }
}

/// Those that fault take long to do so, and teach the parser nothing.
fn originals() -> Vec<String> {
    scripts().into_iter().map(|script| script.1).filter(|script| !script.contains("// fault: ")).collect()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn random_bytes(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
        is_played_or_refused(&bytes);
    }

    #[test]
    fn mutated_scripts(
        script in select(originals()),
        edits in prop::collection::vec((any::<Index>(), 0..6usize, select(&PIECES[..])), 1..4),
    ) {
        let mut bytes = script.into_bytes();
        for (place, removed, piece) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + removed), piece.bytes());
        }
        is_played_or_refused(&bytes);
    }
}
