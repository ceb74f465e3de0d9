//! What is known of a mod without playing it. [`analysis`](crate::analysis) fills it in.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{EventId, StandInId};
use crate::source::{Diagnostic, Position, Sources, Span, count_of, list_of};

#[derive(Clone, Debug, Default)]
pub struct Outlook {
    pub ways: Ways,
    /// In the order in which to mend them.
    pub problems: Vec<Problem>,
    pub supposed: Vec<Supposed>,
}

/// The least that has to be granted before an event may come. Each grants all that the one before does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[doc(hidden)]
pub enum Allowance {
    /// Any luck, and anything that the game does, with the nations played as the scenario says.
    Game,
    /// A person plays any nation.
    Players,
    /// The campaign goes on for ever.
    LaterDates,
    /// What the author has switched off is on.
    SwitchedOn,
}

/// How each event can come about, so that a study can tell why one did not.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ways {
    /// By event.
    pub events: Vec<Way>,
    /// For each thing that a condition can wait for: what can bring it about.
    pub supplies: Vec<Vec<Supplier>>,
    /// The names of the stand-ins, as [`Need::Game`] numbers them.
    pub stand_ins: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Way {
    /// `None` if it is impossible.
    pub allowance: Option<Allowance>,
    /// What it waits for, under [`Allowance::Game`].
    pub need: Need,
    /// If it came before the save that campaigns start from: the options that were taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before_the_save: Option<BTreeSet<u32>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Supplier {
    /// The event that has to come, unless a rule, the scenario or the game does it.
    pub event: Option<u32>,
    /// The option that has to be chosen, and what that takes.
    pub option: Option<(u32, Need)>,
    /// What else has to hold.
    pub need: Need,
}

impl Supplier {
    pub fn needs(&self) -> impl Iterator<Item = &Need> {
        self.option.iter().map(|option| &option.1).chain([&self.need])
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Need {
    Met,
    /// A draw has to go its way.
    Luck,
    /// State that the game moves, and whether it could be right as a campaign starts.
    Game {
        stand_in: u16,
        at_start: bool,
    },
    /// One of these [`Ways::supplies`] has to act.
    Supply(u32),
    All(Vec<Need>),
    /// With none, it cannot be met.
    Any(Vec<Need>),
}

impl Need {
    pub const SHUT: Self = Self::Any(Vec::new());

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(parts, Self::Met, Self::SHUT, Self::All)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(parts, Self::SHUT, Self::Met, Self::Any)
    }

    fn joined(parts: impl IntoIterator<Item = Self>, idle: Self, decisive: Self, join: fn(Vec<Self>) -> Self) -> Self {
        let mut parts: Vec<Self> = parts.into_iter().filter(|part| *part != idle).collect();
        parts.sort_unstable();
        parts.dedup();
        match parts.len() {
            _ if parts.contains(&decisive) => decisive,
            0 => idle,
            1 => parts.remove(0),
            _ => join(parts),
        }
    }

    /// With the game's state no longer known to be wrong.
    pub fn supposed(self) -> Self {
        match self {
            Self::Game { stand_in, .. } => Self::Game { stand_in, at_start: true },
            Self::All(parts) => Self::all(parts.into_iter().map(Self::supposed)),
            Self::Any(parts) => Self::any(parts.into_iter().map(Self::supposed)),
            other => other,
        }
    }

    pub fn stand_in(&self) -> Option<StandInId> {
        if let Self::Game { stand_in, .. } = self { Some(StandInId(*stand_in)) } else { None }
    }

    /// Calls `visit` with each need within this one that has no parts.
    pub fn for_each_leaf(&self, visit: &mut impl FnMut(&Self)) {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.for_each_leaf(visit)),
            leaf => visit(leaf),
        }
    }
}

/// How soon something should be mended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Urgency {
    /// A fault of the mod.
    Certain,
    /// A fault, unless it is meant.
    Likely,
    /// It looks wrong, but the game, its own files or more luck may put it right.
    Unproved,
    /// A slip that keeps no event from coming.
    Minor,
}

/// One cause, with every message about it.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Problem {
    /// Names the cause in words that do not change when lines move.
    pub cause: String,
    pub urgency: Urgency,
    /// The first says it best. There is at least one.
    pub diagnostics: Vec<Diagnostic>,
    /// The events that it costs, or else those that it lies in.
    pub events: Vec<EventId>,
}

impl Ways {
    /// Whether they fit events with so many options, as those from a file need not.
    pub fn fit(&self, options: &[usize]) -> bool {
        let mut fits = self.events.len() == options.len();
        let suppliers = || self.supplies.iter().flatten();
        for need in self.events.iter().map(|way| &way.need).chain(suppliers().flat_map(Supplier::needs)) {
            need.for_each_leaf(&mut |leaf| match *leaf {
                Need::Supply(supply) => fits &= (supply as usize) < self.supplies.len(),
                Need::Game { stand_in, .. } => fits &= usize::from(stand_in) < self.stand_ins.len(),
                _ => {}
            });
        }
        let names_what_exists = |supplier: &Supplier| {
            let has_it = |&count: &usize| supplier.option.as_ref().is_none_or(|option| (option.0 as usize) < count);
            supplier.event.is_none_or(|event| options.get(event as usize).is_some_and(has_it))
        };
        fits && suppliers().all(names_what_exists)
    }
}

impl Problem {
    /// The first of the messages about one cause, with a note of the other places.
    pub fn summary(diagnostics: &[Diagnostic], sources: &Sources) -> Diagnostic {
        const MAX_PLACES: usize = 5;
        let mut lead = diagnostics[0].clone();
        let behind = diagnostics.iter().find(|other| other.code != lead.code);
        lead.notes.extend(behind.map(|other| format!("the mistake itself is of the kind [{}]", other.code)));
        let is_elsewhere = |span: &Span| !lead.span.is_some_and(|shown| shown.holds(*span));
        let others: Vec<Span> = diagnostics[1..].iter().filter_map(|it| it.span).filter(is_elsewhere).collect();
        let places = others.iter().take(MAX_PLACES).map(|&span| sources.position(span).to_string());
        let more = others.len().checked_sub(MAX_PLACES + 1).map(|rest| count_of(rest + 1, "more place"));
        if others.is_empty() { lead } else { lead.note(format!("also at {}", list_of(places.chain(more), "and"))) }
    }
}

/// A test of the game's state that was taken to come out as an event needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Supposed {
    /// The condition, as written.
    pub test: String,
    /// It was taken to be true, rather than false.
    pub holds: bool,
    /// Where it is written.
    #[serde(flatten)]
    pub position: Position,
    /// The month from which it was, if not from the start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
}

/// The name of each [`Assumption`](super::Assumption) that tells of something supposed.
pub const SUPPOSED: &str = "supposed";

impl std::fmt::Display for Supposed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let from = self.from.as_ref().map(|month| format!(" from {month}")).unwrap_or_default();
        write!(f, "`{}` {}{from} ({})", self.test, if self.holds { "holds" } else { "fails" }, self.position)
    }
}
