//! Grades, as reports give them.

use serde::{Deserialize, Serialize};

use crate::model::{Event, Grade, Model};
use crate::source::Position;

/// How far a figure can be trusted, where the front end does not model all that a mod can say.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "grade", rename_all = "lowercase")]
pub enum Standing {
    Exact,
    Assumed { assumptions: Vec<String> },
    Blocked { blocked_by: String, blocked_at: Position },
}

impl Standing {
    pub fn of(event: &Event, model: &Model) -> Option<Self> {
        Some(match event.grade.as_ref()? {
            Grade::Exact => Self::Exact,
            Grade::Assumed(names) => Self::Assumed { assumptions: names.clone() },
            Grade::Blocked { key, span } => {
                Self::Blocked { blocked_by: key.clone(), blocked_at: model.sources.position(*span) }
            }
        })
    }

    pub fn is_blocked(&self) -> bool {
        matches!(self, Self::Blocked { .. })
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Assumed { .. } => "assumed",
            Self::Blocked { .. } => "blocked",
        }
    }

    /// The grade with its reasons.
    pub fn described(&self) -> String {
        match self {
            Self::Exact => "exact".into(),
            Self::Assumed { assumptions } => format!("assumed: {}", assumptions.join(", ")),
            Self::Blocked { blocked_by, blocked_at } => format!("blocked by `{blocked_by}` at {blocked_at}"),
        }
    }

    pub(super) fn worse(self, other: Self) -> Self {
        match (self, other) {
            (Self::Assumed { mut assumptions }, Self::Assumed { assumptions: more }) => {
                assumptions.extend(more);
                assumptions.sort_unstable();
                assumptions.dedup();
                Self::Assumed { assumptions }
            }
            (worse @ Self::Blocked { .. }, _) | (worse, Self::Exact) | (_, worse) => worse,
        }
    }
}
