//! What the game does by itself, as scripts in portent's own language.

macro_rules! files {
    ($($name:literal),*) => { &[$(($name, include_str!($name))),*] };
}

/// In the order in which their rules run.
pub const STAND_INS: &[(&str, &str)] = files![
    "economy.events",
    "unrest.events",
    "research.events",
    "rank.events",
    "politics.events",
    "revolts.events",
    "diplomacy.events",
    "colonies.events",
    "crises.events",
    "aggression.events",
    "war.events",
    "peace.events",
    "hooks.events"
];
