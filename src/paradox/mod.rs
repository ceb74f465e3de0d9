//! What the front ends for Paradox's games share. Nothing here knows what any one game's keys mean.

pub mod assumptions;
pub mod defines;
pub mod files;
pub mod flags;
pub mod games;
pub mod ids;
pub mod map;
pub mod shorthand;
pub mod syntax;
pub mod texts;
mod tokens;

use crate::model::{Assumption, Event, Game, Rule, Supplied, World};

/// What the mods contribute to a model.
pub struct Parts {
    pub world: World,
    /// In byte order of their ids.
    pub events: Vec<Event>,
    pub rules: Vec<Rule>,
    /// For the stand-ins to call.
    pub supplied: Vec<Supplied>,
    pub days_between_rolls: u32,
    pub assumptions: Vec<Assumption>,
    pub game: Game,
}
