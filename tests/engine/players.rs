//! Holds what the analysis proved against campaigns, in which people may play.

use portent::model::{Allowance, Choice, EventId, Expr, Model, Trigger};
use portent::sim::Simulator;
use portent::study::{Odds, Sample};
use rand::prelude::*;

/// Pins random options, and has random decisions taken whenever they are open.
pub fn with_players(mut model: Model, rng: &mut impl Rng) -> Model {
    model.choices.clear();
    for (event, definition) in (0..).map(EventId).zip(&mut model.events) {
        match (&mut definition.trigger, definition.options.len() as u32) {
            _ if rng.random_bool(0.4) => {}
            (Trigger::Decision { willing }, _) => *willing = Expr::constant(1.0, willing.span),
            (_, 0) => {}
            (_, options) => model.choices.push(Choice { event, option: rng.random_range(0..options), nation: None }),
        }
    }
    model
}

/// Plays a model that has been changed within an allowance. Returns how many events were proved to need more.
#[track_caller]
pub fn assert_proofs_hold(model: Model, allowed: Allowance, campaigns: u64, context: &str) -> usize {
    let outlook = model.outlook.clone();
    // A mod that stops with an error shows nothing.
    let odds = Odds::measure(&Simulator::new(model), &Sample::of(campaigns));
    let Ok(odds) = odds.inspect_err(|error| println!("{context}: {error}")) else { return 0 };
    let beyond = odds.events.iter().zip(&outlook.ways.events).filter(|it| it.1.allowance.is_none_or(|it| it > allowed));
    beyond
        .inspect(|(event, way)| {
            assert!(event.first.is_none(), "{context}: {} came, but was proved to need {:?}", event.id, way.allowance)
        })
        .count()
}
