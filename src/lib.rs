//! portent plays a mod's events through thousands of campaigns without the game.

pub mod journal;
pub mod report;
pub mod source;
