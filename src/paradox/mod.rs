//! What the front ends for Paradox's games share. Nothing here knows what any one game's keys mean.

pub mod assumptions;
pub mod files;
mod games;
pub mod shorthand;
pub mod syntax;
mod tokens;
