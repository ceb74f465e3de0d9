//! Starts a model from a save.

use super::Loaded;
use crate::model::{Assumption, RESUMED};
use crate::source::Diagnostic;

/// Call after the analysis, whose proofs have to hold from the scenario's start as well as from the save.
pub fn finish(Loaded { model, warnings, .. }: &mut Loaded) {
    let Some(resumed) = model.resumed.clone() else { return };
    model.adopt_saved_state();
    let file = model.origin.resume.as_ref().map(|path| path.rsplit(['/', '\\']).next().unwrap_or(path));
    let from = format!("from {}, on {}", file.unwrap_or("a save"), resumed.date());
    let lines = [from].into_iter().chain(resumed.notes.iter().cloned());
    model.assumptions.splice(..0, lines.map(|value| Assumption { name: RESUMED.into(), value }));
    warnings.extend(
        resumed
            .notes
            .iter()
            .map(|note| Diagnostic::warning("save-mismatch", format!("the save does not wholly fit; {note}"))),
    );
}
