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
