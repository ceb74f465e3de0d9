//! Hearts of Iron IV mods: each key, the game's rules, the warnings, the commands, and the engine against the naive one.

mod commands;
#[path = "../engine/compare.rs"]
mod compare;
mod generated;
mod keys;
#[path = "../engine/naive/mod.rs"]
mod naive;
#[path = "../support/page.rs"]
mod page;
#[path = "../engine/players.rs"]
mod players;
mod playing;
#[path = "../support/mod.rs"]
mod support;
mod warnings;
mod world;
