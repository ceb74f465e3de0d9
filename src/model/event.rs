//! Events and decisions.

use serde::{Deserialize, Serialize};

use super::{EventId, Expr, KindId, Statement, Type, Unit, VariableId};
use crate::source::Span;

/// An event or a decision. Its texts are already in the reader's language.
#[derive(Clone, Debug)]
pub struct Event {
    /// The name that scripts and reports know it by.
    pub id: String,
    /// Where the id is written.
    pub span: Span,
    /// Where the whole of it is written.
    pub definition: Span,
    /// The kind of entity that it happens to.
    pub kind: KindId,
    /// What it is to the author.
    pub role: Role,
    /// The heading of its window.
    pub title: Option<String>,
    /// The text of its window.
    pub description: Option<String>,
    /// The name of its picture.
    pub image: Option<String>,
    /// The parts of its texts that are worked out as it happens. Those of one text are in order.
    #[doc(hidden)]
    pub placeholders: Vec<Placeholder>,
    /// Local variables, none a set, which hold what its sender gave it. It has no clock if it has any.
    #[doc(hidden)]
    pub parameters: Vec<VariableId>,
    #[doc(hidden)]
    pub eligibility: Expr,
    /// The most times it can happen to one entity.
    pub limit: Option<u32>,
    /// The most times it can happen in a campaign.
    pub global_limit: Option<u32>,
    #[doc(hidden)]
    pub trigger: Trigger,
    /// Of an entity's decisions that are due together, the lowest goes first. Ids settle a tie.
    #[doc(hidden)]
    pub precedence: u32,
    #[doc(hidden)]
    pub when_fired: Admission,
    /// It is a decision with no clock: the front end's own rules fire it when the AI would take it.
    #[doc(hidden)]
    pub is_polled: bool,
    /// Each option on offer rolls from 0 up to its weight, and the highest is taken; or none, if none weighs anything.
    #[doc(hidden)]
    pub takes_highest_roll: bool,
    /// Runs before an option is chosen. A decision's effect is here.
    #[doc(hidden)]
    pub immediate: Vec<Statement>,
    /// A decision's secret effect.
    #[doc(hidden)]
    pub secret: Vec<Statement>,
    /// In the order written. A decision has none.
    pub options: Vec<EventOption>,
    /// `None` where the front end models all that its language can say.
    pub grade: Option<Grade>,
}

/// What an [`Event`] stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// Something that happens to an entity.
    #[default]
    Event,
    /// Something that a nation decides to do, or a mission.
    Decision,
    /// A national focus. It happens when it is finished.
    Focus,
    /// A line that a script writes to the game's log.
    Outcome,
    /// A front end's own means of playing its game, which no result lists.
    Internal,
}

impl Role {
    /// As results spell it, such as `focus`.
    pub fn name(self) -> &'static str {
        ["event", "decision", "focus", "outcome", "internal"][self as usize]
    }

    pub(crate) fn decision_if(is_decision: bool) -> Self {
        if is_decision { Self::Decision } else { Self::Event }
    }
}

/// One of an event's texts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextField {
    /// Its heading.
    Title,
    /// The text of its window.
    Description,
    /// What an option's button says, counting options from 0.
    Option(u32),
    /// An option's tooltip.
    HoverText(u32),
}

/// A part of a text that stands for a value, such as `{rival}`.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Placeholder {
    pub field: TextField,
    /// The bytes that the value replaces. Lists of events, which have no value to show, leave them as they are.
    pub bytes: std::ops::Range<usize>,
    /// It draws nothing, and is asked of the entity that has the event once `immediate` has run.
    pub value: Expr,
    pub of_type: Type,
    pub form: NameForm,
}

/// Which of its [names](super::World::display_name) a text value is shown by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NameForm {
    /// Such as "France".
    Name,
    /// Such as "French".
    Adjective,
}

/// What is checked when an event is fired at an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Admission {
    pub existence: bool,
    /// Its delay does not run while the entity does not exist. Simultaneous rules must then leave `exists` alone.
    pub waits: bool,
    pub eligibility: bool,
    pub limits: bool,
    /// It lapses if it has already been fired at this entity, and has happened, on the same day.
    pub once_a_day: bool,
    /// A variable of the entity that it is fired at, which names the one that gets it.
    pub forwarded_by: Option<VariableId>,
}

impl Admission {
    /// The checks of an event that comes up by itself.
    pub const USUAL: Self =
        Self { existence: true, waits: false, eligibility: true, limits: true, once_a_day: false, forwarded_by: None };
}

/// How far an event's odds can be trusted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Grade {
    /// They rest on nothing but the scripts.
    Exact,
    /// They rest on stand-ins for the game.
    Assumed {
        /// Those that the event's own conditions read.
        stand_ins: Vec<String>,
        /// The event above it that brings in further ones.
        through: Option<Through>,
    },
    /// They depend on a key that is not modelled, so there are none to give.
    Blocked {
        /// The word that portent does not know.
        key: String,
        /// Where it is written.
        span: Span,
    },
}

/// The nearest event above another that rests on further stand-ins.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Through {
    /// The one that leads to the event which is graded.
    pub event: EventId,
    /// The names of the stand-ins that it adds.
    pub stand_ins: Vec<String>,
}

impl Event {
    pub(crate) fn named(&self) -> String {
        named(&self.id, self.title.as_deref())
    }

    /// One of its texts as written, if it has that one.
    pub fn text(&self, field: TextField) -> Option<&str> {
        match field {
            TextField::Title => self.title.as_deref(),
            TextField::Description => self.description.as_deref(),
            TextField::Option(option) => Some(&self.options.get(option as usize)?.text),
            TextField::HoverText(option) => self.options.get(option as usize)?.hover_text.as_deref(),
        }
    }

    /// Whether it comes up by itself.
    pub(crate) fn has_a_clock(&self) -> bool {
        !(self.is_polled || matches!(self.trigger, Trigger::FiredOnly))
    }

    /// Whether it comes up by a clock that is rolled by the day, not the month.
    pub fn is_daily(&self) -> bool {
        self.mtth().is_some_and(|mtth| mtth.unit == Unit::Days)
    }

    /// Whether a nation takes it when it can, where an event happens to it.
    pub fn is_decision(&self) -> bool {
        matches!(self.trigger, Trigger::Decision { .. })
    }

    /// Its lists of statements, each with its option, in the order in which they run.
    #[doc(hidden)]
    pub fn bodies(&self) -> impl Iterator<Item = (Option<u32>, &[Statement])> {
        self.parts().flat_map(|option| self.bodies_of(option).map(|body| (option, body)))
    }

    /// `None` for what it does whatever is chosen, and then each option.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Option<u32>> + use<> {
        [None].into_iter().chain((0..self.options.len() as u32).map(Some))
    }

    /// The open and the secret statements of one of its [`parts`](Self::parts).
    pub(crate) fn bodies_of(&self, option: Option<u32>) -> [&[Statement]; 2] {
        let option = option.map(|option| &self.options[option as usize]);
        option.map_or([&self.immediate, &self.secret], |option| [&option.effect, &option.secret])
    }

    /// `None` for a decision, and for an event that has to be fired.
    pub fn mtth(&self) -> Option<&Mtth> {
        match &self.trigger {
            Trigger::Mtth(mtth) => Some(mtth),
            _ => None,
        }
    }
}

/// What makes an event come up by itself.
#[derive(Clone, Debug)]
#[doc(hidden)]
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
    /// As written, before any factor.
    pub amount: f64,
    /// What `amount` counts. In days, the clock is a daily one.
    pub unit: Unit,
    /// `amount` is the number that is written times this, as where a game counts a month as 30 days.
    #[doc(hidden)]
    pub written_unit: f64,
    /// Where the amount is written.
    pub span: Span,
    #[doc(hidden)]
    pub factors: Vec<Factor>,
}

impl Mtth {
    /// The unit that the author wrote, which is not `unit` where a game turns months and years into days.
    pub fn written_in(&self) -> Unit {
        match self.written_unit {
            1.0 => self.unit,
            ..100.0 => Unit::Months,
            _ => Unit::Years,
        }
    }

    /// The amount in months, before any factor.
    pub fn months(&self) -> f64 {
        self.unit.to_months(self.amount)
    }
}

/// Multiplies a mean time or a weight while `when` holds.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Factor {
    pub value: Expr,
    pub when: Expr,
}

impl Factor {
    /// Whether it is written as 0, which rules out an option or a decision while `when` holds.
    pub fn is_veto(&self) -> bool {
        self.value.as_constant() == Some(0.0)
    }
}

/// One of the answers that a nation can give to an event.
#[derive(Clone, Debug)]
pub struct EventOption {
    /// A name for scenarios to pin it by, if the author gave it one.
    pub id: Option<String>,
    /// What its button says.
    pub text: String,
    /// Its button's tooltip.
    pub hover_text: Option<String>,
    #[doc(hidden)]
    pub when: Expr,
    #[doc(hidden)]
    pub weight: Expr,
    #[doc(hidden)]
    pub factors: Vec<Factor>,
    #[doc(hidden)]
    pub effect: Vec<Statement>,
    #[doc(hidden)]
    pub secret: Vec<Statement>,
}

/// An event's id as a message gives it, with its title if it has one.
pub fn named(id: &str, title: Option<&str>) -> String {
    match title.filter(|title| !title.is_empty() && *title != id) {
        Some(title) => format!("`{id}` ({title})"),
        None => format!("`{id}`"),
    }
}
