//! The simulator against a naive one, against closed forms, and against itself.

mod against_naive;
mod compare;
mod days;
mod game_only;
mod generate;
mod golden;
mod laws;
mod layers;
mod naive;
mod players;
mod proofs;
mod saves;
mod sessions;
mod stepping;
#[path = "../support/mod.rs"]
mod support;
mod threads;
