//! How far a campaign has got: all of its state that a [`World`](super::World) cannot hold.
//!
//! These types are also stored in saves, so a change to them needs a new format there.

use serde::{Deserialize, Serialize};

use super::{Date, EventId, Model, ModifierId, Month, Symbol, Value, VariableId};

/// The name of each [`Assumption`](super::Assumption) that tells of the save which a result starts from.
pub const RESUMED: &str = "resumed";

/// What brought an event about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    /// Its own clock.
    Mtth,
    /// Another event's effect.
    Event,
    /// A decision's effect; or, for a decision with no parent, the nation's own will.
    Decision,
    /// An action of the scenario, or of whoever runs a session.
    Action,
    /// A rule, or a hook that one raised.
    Rule,
}

impl Cause {
    /// As results write it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mtth => "mtth",
            Self::Event => "event",
            Self::Decision => "decision",
            Self::Action => "action",
            Self::Rule => "rule",
        }
    }
}

/// A save, fitted to a model.
#[derive(Clone, Debug)]
pub struct Resumed {
    /// Identifies the save.
    pub(crate) checksum: String,
    /// The saved values that differ from those at the scenario's start.
    pub(crate) values: Vec<(Symbol, VariableId, Value)>,
    /// Likewise the modifiers, each with whether it is held.
    pub(crate) modifiers: Vec<(Symbol, ModifierId, bool)>,
    pub(crate) progress: Progress,
    /// What in the save no longer fits the mod.
    pub notes: Vec<String>,
}

impl Resumed {
    /// The moment at which the campaign was saved.
    pub fn date(&self) -> Date {
        self.progress.at.into()
    }
}

impl Model {
    /// Makes the saved values and modifiers those that the world starts with.
    pub(crate) fn adopt_saved_state(&mut self) {
        let Some(resumed) = &self.resumed else { return };
        for (entity, variable, value) in &resumed.values {
            self.world.entities[entity.index()].values.push((*variable, value.clone()));
        }
        for &(entity, modifier, is_held) in &resumed.modifiers {
            let held = &mut self.world.entities[entity.index()].modifiers;
            if is_held { held.push(modifier) } else { held.retain(|&other| other != modifier) }
        }
    }

    /// Each entity's firings of an event before the save, if there is one.
    pub(crate) fn past(&self, event: EventId) -> &[Past] {
        self.progress().map_or(&[], |progress| progress.past(event))
    }

    pub(crate) fn progress(&self) -> Option<&Progress> {
        self.resumed.as_ref().map(|resumed| &resumed.progress)
    }
}

/// A [`Date`] that is stored to the tick: its month, and its tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Instant(pub i32, pub u32);

impl From<Date> for Instant {
    fn from(date: Date) -> Self {
        Self(date.month.0, date.tick)
    }
}

impl From<Instant> for Date {
    fn from(Instant(month, tick): Instant) -> Self {
        Self { month: Month(month), tick }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Progress {
    pub seed: u64,
    pub campaign: u64,
    /// The root of the campaign's draws.
    pub luck: u64,
    pub at: Instant,
    /// The month has been opened and rolled.
    pub is_rolled: bool,
    /// It has, but this later day of it has yet to open.
    #[serde(default)]
    pub awaits_day: bool,
    /// Firings so far, and before this month.
    pub firings: u64,
    pub earlier_firings: u64,
    /// Sorted by event and entity.
    pub history: Vec<Past>,
    /// Each timed modifier that is held, with the month whose opening removes it.
    pub expiries: Vec<(Symbol, ModifierId, i32)>,
    /// The same for those that were given for days, with the [`Day`](super::Day).
    #[serde(default)]
    pub day_expiries: Vec<(Symbol, ModifierId, i32)>,
    pub clocks: Vec<SavedClock>,
    /// The clocks that ran in this month's roll or today's, and have yet to come up, with their hazards. Sorted by event.
    pub running: Vec<(EventId, Symbol, u64)>,
    /// Those that the roll found due, with their ticks.
    pub due: Vec<(EventId, Symbol, u32)>,
    /// In order of arrival.
    pub delayed: Vec<(Instant, Delivery)>,
    /// What waits for its entity to exist, each with the days that will then be left.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suspended: Vec<(f64, Delivery)>,
    /// What was sent with no delay, each with the link of `chain` that it follows from.
    pub queue: Vec<(Delivery, Option<u32>)>,
    /// The firings that no delay separates from the present, each with the earlier link that it follows from.
    pub chain: Vec<(EventId, Option<u32>)>,
    /// How many of the scenario's actions for this very moment have begun, and whom the last has yet to run for.
    pub actions_begun: u32,
    pub acting: Vec<Symbol>,
    pub choice: Option<OpenChoice>,
    /// The events that come once a day, and have come today.
    pub today: Vec<(EventId, Symbol)>,
    /// The nations that a person controls.
    pub players: Vec<Symbol>,
}

impl Progress {
    /// Each entity's firings of an event.
    pub fn past(&self, event: EventId) -> &[Past] {
        let later = &self.history[self.history.partition_point(|past| past.event < event)..];
        &later[..later.partition_point(|past| past.event == event)]
    }

    /// What is on its way, may yet come up this month, or waits for its choice: each event, with the entity that it is for.
    pub fn under_way(&self) -> impl Iterator<Item = (EventId, Symbol)> {
        self.deliveries().map(|it| (it.event, it.to)).chain(self.running.iter().map(|clock| (clock.0, clock.1)))
    }

    /// What is on its way, or waits for its choice.
    pub fn deliveries(&self) -> impl Iterator<Item = &Delivery> {
        let sent = self.delayed.iter().map(|it| &it.1).chain(self.queue.iter().map(|it| &it.0));
        sent.chain(self.suspended.iter().map(|it| &it.1)).chain(self.choice.iter().map(|choice| &choice.delivery))
    }
}

/// An entity's firings of an event.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Past {
    pub event: EventId,
    pub entity: Symbol,
    pub times: u32,
    pub first: Instant,
    pub last: Instant,
    /// The options that it has ever taken.
    pub chosen: Vec<u32>,
}

/// An event, an entity, how often its clock has come up, and what is left of its budget if it has drawn one.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SavedClock(pub EventId, pub Symbol, pub u32, pub Option<u64>);

/// An event on its way to an entity.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Delivery {
    pub event: EventId,
    pub to: Symbol,
    pub from: Symbol,
    pub cause: Cause,
    /// The number of the firing that sent it, and that firing's event.
    pub parent: Option<(u64, EventId)>,
    /// A value for each of the event's parameters.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<f64>,
}

/// A firing whose `immediate` has run, and whose option has not been chosen.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenChoice {
    pub delivery: Delivery,
    pub number: u64,
    /// How often the entity has had the event, this time included.
    pub count: u32,
    pub link: Option<u32>,
}
