//! What to tune and what for, by name.

use crate::model::Date;

/// A wish in place of a scenario's goals, or other numbers than they name. The default is the goals as they are.
#[derive(Clone, Debug, Default)]
pub struct Aim {
    /// The events that the wish is for; with no wish, those whose mean times to tune.
    pub events: Vec<String>,
    /// The numbers to tune, as `--set` names them.
    pub vary: Vec<String>,
    /// The wish: the share of campaigns in which each event comes; with no event, in which the last question holds.
    pub chance: Option<f64>,
    /// The date before which it should, if not the end.
    pub by: Option<Date>,
    /// The share is rather that of the event's firings which take this option, named by its number or its id.
    pub option: Option<String>,
    /// The nation that the wish is for, if not any.
    pub nation: Option<String>,
}

impl Aim {
    /// A what-if to load the scenario with. A wish for an event has its date in it, but any other is judged at the end.
    pub fn setting(&self) -> Option<String> {
        self.by.filter(|_| self.events.is_empty() || self.option.is_some()).map(|date| format!("end={date}"))
    }
}
