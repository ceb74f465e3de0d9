//! Events and decisions.

use super::{EventId, Expr, KindId, Statement, Unit, VariableId};
use crate::source::Span;

/// An event or a decision. Its texts are already in the reader's language.
#[derive(Clone, Debug)]
pub struct Event {
    pub id: String,
    /// Where the id is written.
    pub span: Span,
    /// Where the whole of it is written.
    pub definition: Span,
    /// The kind of entity that it happens to.
    pub kind: KindId,
    pub title: Option<String>,
    pub description: Option<String>,
    pub image: Option<String>,
    pub eligibility: Expr,
    /// The most times it can happen to one entity.
    pub limit: Option<u32>,
    /// The most times it can happen in a campaign.
    pub global_limit: Option<u32>,
    pub trigger: Trigger,
    /// Of an entity's decisions that are due together, the lowest goes first. Ids settle a tie.
    pub precedence: u32,
    pub when_fired: Admission,
    /// Runs before an option is chosen. A decision's effect is here.
    pub immediate: Vec<Statement>,
    /// A decision's secret effect.
    pub secret: Vec<Statement>,
    pub options: Vec<EventOption>,
    /// `None` where the front end models all that its language can say.
    pub grade: Option<Grade>,
}

/// What is checked when an event is fired at an entity, besides that the entity exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Admission {
    pub eligibility: bool,
    pub limits: bool,
    /// It lapses if it has already been fired at this entity, and has happened, on the same day.
    pub once_a_day: bool,
    /// A variable of the entity that it is fired at, which names the one that gets it.
    pub forwarded_by: Option<VariableId>,
}

impl Admission {
    /// The checks of an event that comes up by itself.
    pub const USUAL: Self = Self { eligibility: true, limits: true, once_a_day: false, forwarded_by: None };
}

/// How far an event's odds can be trusted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Grade {
    Exact,
    /// They rest on stand-ins for the game.
    Assumed {
        /// Those that the event's own conditions read.
        stand_ins: Vec<String>,
        through: Option<Through>,
    },
    /// They depend on a key that is not modelled, so there are none to give.
    Blocked {
        key: String,
        span: Span,
    },
}

/// The nearest event above another that rests on further stand-ins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Through {
    pub event: EventId,
    pub stand_ins: Vec<String>,
}

impl Event {
    pub fn named(&self) -> String {
        named(&self.id, self.title.as_deref())
    }

    pub fn is_decision(&self) -> bool {
        matches!(self.trigger, Trigger::Decision { .. })
    }

    /// Its lists of statements, each with its option, in the order in which they run.
    pub fn bodies(&self) -> impl Iterator<Item = (Option<u32>, &[Statement])> {
        let options =
            (0..).zip(&self.options).flat_map(|(index, it)| [(Some(index), &it.effect), (Some(index), &it.secret)]);
        [(None, &self.immediate), (None, &self.secret)].into_iter().chain(options).map(|(option, it)| (option, &it[..]))
    }

    pub fn mtth(&self) -> Option<&Mtth> {
        match &self.trigger {
            Trigger::Mtth(mtth) => Some(mtth),
            _ => None,
        }
    }
}

/// What makes an event come up by itself.
#[derive(Clone, Debug)]
pub enum Trigger {
    /// Nothing does: it has to be fired.
    FiredOnly,
    Mtth(Mtth),
    /// It is due at once while it is eligible and `willing` holds.
    Decision {
        willing: Expr,
    },
}

/// A mean time to happen.
#[derive(Clone, Debug)]
pub struct Mtth {
    pub amount: f64,
    pub unit: Unit,
    /// Where the amount is written.
    pub span: Span,
    pub factors: Vec<Factor>,
}

impl Mtth {
    pub fn months(&self) -> f64 {
        self.unit.to_months(self.amount)
    }
}

/// Multiplies a mean time or a weight while `when` holds.
#[derive(Clone, Debug)]
pub struct Factor {
    pub value: Expr,
    pub when: Expr,
}

#[derive(Clone, Debug)]
pub struct EventOption {
    pub id: Option<String>,
    pub text: String,
    pub hover_text: Option<String>,
    pub when: Expr,
    pub weight: Expr,
    pub factors: Vec<Factor>,
    pub effect: Vec<Statement>,
    pub secret: Vec<Statement>,
}

/// An event's id as a message gives it, with its title if it has one.
pub fn named(id: &str, title: Option<&str>) -> String {
    match title.filter(|title| !title.is_empty() && *title != id) {
        Some(title) => format!("`{id}` ({title})"),
        None => format!("`{id}`"),
    }
}
