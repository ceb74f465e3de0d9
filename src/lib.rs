//! portent plays a mod's events through thousands of campaigns without the game.

pub mod bytecode;
pub mod model;
pub mod sim;
pub mod source;
