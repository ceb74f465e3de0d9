//! Victoria 2 mods: each key, the files around them, the warnings, the grades, and the engine against the naive one.

#[path = "../engine/compare.rs"]
mod compare;
mod conditions;
mod effects;
mod files;
mod grades;
mod map;
#[path = "../engine/naive/mod.rs"]
mod naive;
#[path = "../engine/players.rs"]
mod players;
mod playing;
mod proofs;
mod reach;
mod reports;
mod saves;
mod stand_ins;
#[path = "../engine/stepping.rs"]
mod stepping;
#[path = "../support/mod.rs"]
mod support;
mod texts;
mod warnings;
mod why;
mod world;
