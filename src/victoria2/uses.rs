//! What the lowering of one event notes for the analysis, and for the stand-ins.

use super::assumptions::{AssumptionId, AssumptionSet};
use super::shorthand::Statements;
use crate::model::{Event, EventId, Game, Grade, Unplayed};

#[derive(Default)]
pub struct EventUses {
    /// What it rests on that its conditions do not show, such as an effect that could not be read.
    pub caveats: AssumptionSet,
    /// The inventions that it asks about.
    pub inventions: Vec<String>,
    /// The options, or else the rest, that have an effect which was left out.
    pub omitted: Vec<Option<u32>>,
    /// What the game may make of the effects that could not be read.
    pub skipped: Statements,
}

impl EventUses {
    pub fn record_in(self, id: EventId, event: &mut Event, game: &mut Game) {
        event.grade = Some(Grade::Assumed { stand_ins: self.caveats.names(AssumptionId::TOPICS), through: None });
        game.omitted.extend(self.omitted.into_iter().map(|part| (id, part)));
        if !self.skipped.is_empty() {
            game.unplayed.push(Unplayed { stand_in: AssumptionId::Skipped.stand_in(), body: self.skipped });
        }
    }
}
