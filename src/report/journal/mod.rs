//! A journal as text, JSON, DOT and SVG, and its messages as single lines.

mod chart;
mod dot;
mod json;
#[cfg(feature = "html")]
mod layout;
mod lines;
mod summary;
#[cfg(feature = "html")]
mod svg;

pub use dot::write_dot;
pub use json::write_json;
pub use lines::{diagnostic_line, printout_line};
pub use summary::write_summary;
#[cfg(feature = "html")]
pub use svg::write_svg;

use crate::journal::world::{Requirement, RequirementChecker, TransitionId};
use crate::journal::{Journal, Labels, excerpt};

/// Why a transition cannot be taken at the end of the journal, if it cannot.
fn obstacle(journal: &Journal, labels: &Labels, judge: &mut RequirementChecker, id: TransitionId) -> Option<String> {
    if journal.world.state.deactivated.contains(&id) {
        return Some("deactivated".to_owned());
    }
    let parts = journal.world.graph[id].requirements().flat_map(|requirement| match requirement {
        Requirement::All(parts) => parts.as_slice(),
        whole => std::slice::from_ref(whole),
    });
    match parts.filter(|part| !judge.meets(part)).collect::<Vec<_>>()[..] {
        [] => None,
        [Requirement::Never] => Some("impassable".to_owned()),
        ref unmet => Some(format!("needs {}", excerpt(&labels.all_of(unmet)))),
    }
}
