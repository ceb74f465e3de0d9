//! Grades, as reports give them.

use serde::{Deserialize, Serialize};

use crate::model::{self, Event, EventId, Grade, Model};
use crate::source::Position;

/// How far a figure can be trusted, where the front end does not model all that a mod can say.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "grade", rename_all = "lowercase")]
#[non_exhaustive]
pub enum GradeReport {
    /// It rests on nothing but the scripts.
    Exact,
    /// It rests on stand-ins for parts of the game.
    Assumed {
        /// Those that it reads itself, then those of `through`.
        assumptions: Vec<String>,
        /// The event above it that brings in the stand-ins which it does not read itself.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        through: Option<UpstreamAssumptions>,
    },
    /// It depends on a word that portent does not know, so there is no figure.
    Blocked {
        /// That word.
        blocked_by: String,
        /// Where it is written.
        blocked_at: Position,
    },
}

/// The nearest event above that rests on further assumptions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UpstreamAssumptions {
    /// Its id.
    pub event: String,
    /// The names of the stand-ins that it adds.
    pub assumptions: Vec<String>,
}

impl GradeReport {
    fn assumed(own: Vec<String>, through: Option<UpstreamAssumptions>) -> Self {
        let inherited = through.iter().flat_map(|it| it.assumptions.clone());
        let assumptions: Vec<String> = own.into_iter().chain(inherited).collect();
        if assumptions.is_empty() { Self::Exact } else { Self::Assumed { assumptions, through } }
    }

    /// That of a question which reads these stand-ins, and what these events bring about.
    pub(super) fn of_question(own: Vec<String>, events: &[EventId], model: &Model) -> Option<Self> {
        model.events.first()?.grade.as_ref()?;
        let standings = || events.iter().filter_map(|&id| Some((id, Self::of(model.event(id), model)?)));
        let further = |(id, grade): (EventId, Self)| {
            let Self::Assumed { mut assumptions, .. } = grade else { return None };
            assumptions.retain(|it| !own.contains(it));
            (!assumptions.is_empty()).then(|| UpstreamAssumptions { event: model.event(id).id.clone(), assumptions })
        };
        let through = standings().find_map(further);
        standings().map(|it| it.1).find(Self::is_blocked).or(Some(Self::assumed(own, through)))
    }

    pub(crate) fn of(event: &Event, model: &Model) -> Option<Self> {
        Some(match event.grade.as_ref()? {
            Grade::Exact => Self::Exact,
            Grade::Assumed { stand_ins, through } => {
                let named = |it: &model::Through| UpstreamAssumptions {
                    event: model.event(it.event).id.clone(),
                    assumptions: it.stand_ins.clone(),
                };
                Self::assumed(stand_ins.clone(), through.as_ref().map(named))
            }
            Grade::Blocked { key, span } => {
                Self::Blocked { blocked_by: key.clone(), blocked_at: model.sources.position(*span) }
            }
        })
    }

    /// Whether there is no figure to give.
    pub fn is_blocked(&self) -> bool {
        matches!(self, Self::Blocked { .. })
    }

    /// `exact`, `assumed` or `blocked`.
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
            Self::Assumed { assumptions, through } => {
                let is_own = |name: &&String| through.as_ref().is_none_or(|it| !it.assumptions.contains(name));
                let own: Vec<&str> = assumptions.iter().filter(is_own).map(String::as_str).collect();
                let inherited =
                    through.iter().map(|it| format!("through `{}`, {}", it.event, it.assumptions.join(", ")));
                let parts: Vec<String> =
                    (!own.is_empty()).then(|| own.join(", ")).into_iter().chain(inherited).collect();
                format!("assumed: {}", parts.join("; "))
            }
            Self::Blocked { blocked_by, blocked_at } => format!("blocked by `{blocked_by}` at {blocked_at}"),
        }
    }

    pub(super) fn worse(self, other: Self) -> Self {
        match (self, other) {
            (Self::Assumed { mut assumptions, through }, Self::Assumed { assumptions: more, .. }) => {
                assumptions.extend(more);
                assumptions.sort_unstable();
                assumptions.dedup();
                Self::Assumed { assumptions, through }
            }
            (worse @ Self::Blocked { .. }, _) | (worse, Self::Exact) | (_, worse) => worse,
        }
    }
}
