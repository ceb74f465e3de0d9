//! What a chronicle is made of.

use std::borrow::Cow;

use serde::Serialize;

use crate::model::{Annal, Date};
use crate::sim::Cause;
use crate::study::NamedValue;

/// One thing that happened in a campaign.
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "entries are made one at a time, and programs match on them")]
pub enum Entry<'m> {
    /// An event came, or a decision was taken.
    Firing(FiringEntry<'m>),
    /// The scenario stepped in.
    Action(ActionEntry<'m>),
    /// A journal reached a step.
    Journal(&'m Annal),
}

impl Entry<'_> {
    /// When it happened.
    pub fn date(&self) -> Date {
        match self {
            Self::Firing(firing) => firing.date,
            Self::Action(action) => action.date,
            Self::Journal(annal) => annal.date,
        }
    }
}

/// An event that came, or a decision that was taken, with all that it changed.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FiringEntry<'m> {
    /// When it happened.
    pub date: Date,
    /// The id of the nation, or of the other entity, that it happened to.
    pub nation: &'m str,
    /// The nation that such an entity belongs to, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<&'m str>,
    /// What it happened to, such as a nation or a province.
    #[serde(skip)]
    pub noun: &'m str,
    /// The same, unless it is a nation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<&'m str>,
    /// The id of the event or the decision.
    pub event: &'m str,
    /// The one that was chosen, counting from 1.
    pub option: Option<u32>,
    /// What brought it about.
    pub cause: Cause,
    /// The firing that caused it, by its position among those selected.
    pub parent: Option<usize>,
    /// The nation and the event of that firing, selected or not.
    #[serde(skip)]
    pub sender: Option<(&'m str, &'m str)>,
    /// The nation took it, where an event would have happened to it.
    #[serde(skip)]
    pub is_decision: bool,
    /// It can come up by itself.
    #[serde(skip)]
    pub has_a_clock: bool,
    /// The heading of its window, as written.
    #[serde(skip)]
    pub title: Option<&'m str>,
    /// The text of its window, as written.
    #[serde(skip)]
    pub description: Option<&'m str>,
    /// What the chosen option's button says, as written.
    #[serde(skip)]
    pub text: Option<&'m str>,
    /// That button's tooltip, as written.
    #[serde(skip)]
    pub hover_text: Option<&'m str>,
    /// Those four as a player reads them.
    #[serde(flatten)]
    pub texts: Texts<'m>,
    /// The name of its picture.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_name: Option<&'m str>,
    /// In the order in which they were made.
    pub changes: Vec<ChangeEntry<'m>>,
}

/// The texts of a firing, with values in place of their placeholders.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Texts<'m> {
    /// The heading of its window.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<Cow<'m, str>>,
    /// The text of its window.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<Cow<'m, str>>,
    /// What the chosen option's button says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Cow<'m, str>>,
    /// That button's tooltip.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hover_text: Option<Cow<'m, str>>,
}

/// An action of the scenario, as run for one nation or for the world.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ActionEntry<'m> {
    /// When it ran.
    pub date: Date,
    /// `None` for the world.
    pub nation: Option<&'m str>,
    /// In the order in which they were made.
    pub changes: Vec<ChangeEntry<'m>>,
}

/// One change that a firing or an action made.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ChangeEntry<'m> {
    /// Whose state changed; `None` for the world's.
    pub nation: Option<&'m str>,
    /// The variable or the modifier, and what became of it.
    #[serde(flatten)]
    pub what: Effect<'m>,
    /// How long an added modifier lasts, if it was given for days. Its months are then rounded up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days: Option<u32>,
    /// The variable names an entity, or nobody.
    #[serde(skip)]
    pub is_a_link: bool,
    /// A secret effect made it, which a player would not be shown.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
}

/// What changed.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Effect<'m> {
    /// A variable took a new value.
    Assigned {
        /// Its name.
        variable: &'m str,
        /// Its value before.
        from: NamedValue<'m>,
        /// Its value after.
        to: NamedValue<'m>,
    },
    /// A variable that has a value for each entity of a kind took a new one for one of them.
    Element {
        /// Its name.
        variable: &'m str,
        /// The id of the entity that the value is for.
        key: &'m str,
        /// The value before.
        from: NamedValue<'m>,
        /// The value after.
        to: NamedValue<'m>,
    },
    /// The entity was made.
    Created {
        /// What it is, such as `ruler`.
        created: &'m str,
    },
    /// A set gained or lost a member.
    Member {
        /// The set's name.
        variable: &'m str,
        /// The string that came or went.
        member: &'m str,
        /// It came, rather than went.
        added: bool,
    },
    /// A modifier was added or removed.
    Modifier {
        /// Its name.
        modifier: &'m str,
        /// It came, rather than went.
        added: bool,
        /// How long an added one lasts, unless for good.
        months: Option<u32>,
    },
}
