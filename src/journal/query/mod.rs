//! What scripts may ask about a journal. Nothing here knows of scripts or months, only of steps.
//!
//! A name in a query means whatever bears that name at the step in question, just as [`Query::Position`] gives the
//! name that the decision had then.

mod areas;
mod gates;
mod reach;
mod tables;
mod validate;

/// A question about one step of a journal. Decisions are written `[domain//][zone::]name`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Query {
    /// The step's number.
    Step,
    /// The bare name of the present decision.
    Position,
    /// Whether the present decision is an ending.
    Ended,
    /// Whether a decision has been arrived at.
    Visited(String),
    /// Whether a decision is known by name.
    Seen(String),
    /// Whether a capability is held. One that is only fulfilled counts for [`Query::Satisfies`] alone.
    HasCapability(String),
    /// How many of a token are held.
    Tokens(String),
    /// The state of a mechanism: `off` until it is declared.
    Mechanism(String),
    /// Whether a requirement, in the journal's own syntax, is met.
    Satisfies(String),
    /// Whether a decision's transition is not deactivated and its requirement is met.
    CanTake(String, String),
    /// Whether a path of such transitions leads from the position to a decision.
    Reachable(String),
    /// Whether the position is in a zone, at any level.
    InZone(String),
    /// The visited share, from 0 to 1, of the decisions that a zone holds at the end of the journal.
    ZoneExplored(String),
}

/// What a [`Query`] comes to at one step.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// A count, a share or a step's number.
    Number(f64),
    /// The answer to a query that asks whether.
    Bool(bool),
    /// A decision's name or a mechanism's state.
    Text(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum AnswerType {
    Number,
    Bool,
    Text,
}

/// How a script writes a query. All arguments are text.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Signature {
    pub name: &'static str,
    /// 0 for a query that is written without parentheses.
    pub arguments: usize,
    pub result: AnswerType,
    build: Build,
}

type Build = fn(String, String) -> Query;

impl Signature {
    pub const ALL: [Self; 13] = [
        Self::row("step", 0, AnswerType::Number, |_, _| Query::Step),
        Self::row("position", 0, AnswerType::Text, |_, _| Query::Position),
        Self::row("ended", 0, AnswerType::Bool, |_, _| Query::Ended),
        Self::row("visited", 1, AnswerType::Bool, |decision, _| Query::Visited(decision)),
        Self::row("seen", 1, AnswerType::Bool, |decision, _| Query::Seen(decision)),
        Self::row("hasCapability", 1, AnswerType::Bool, |capability, _| Query::HasCapability(capability)),
        Self::row("tokens", 1, AnswerType::Number, |token, _| Query::Tokens(token)),
        Self::row("mechanism", 1, AnswerType::Text, |mechanism, _| Query::Mechanism(mechanism)),
        Self::row("satisfies", 1, AnswerType::Bool, |requirement, _| Query::Satisfies(requirement)),
        Self::row("canTake", 2, AnswerType::Bool, Query::CanTake),
        Self::row("reachable", 1, AnswerType::Bool, |decision, _| Query::Reachable(decision)),
        Self::row("inZone", 1, AnswerType::Bool, |zone, _| Query::InZone(zone)),
        Self::row("zoneExplored", 1, AnswerType::Number, |zone, _| Query::ZoneExplored(zone)),
    ];

    const fn row(name: &'static str, arguments: usize, result: AnswerType, build: Build) -> Self {
        Self { name, arguments, result, build }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|signature| signature.name == name)
    }

    /// The query with these arguments, if their number is right.
    pub fn query(&self, arguments: &[impl AsRef<str>]) -> Option<Query> {
        let argument =
            |index| arguments.get(index).map_or_else(String::new, |text: &_| AsRef::<str>::as_ref(text).into());
        (arguments.len() == self.arguments).then(|| (self.build)(argument(0), argument(1)))
    }
}
