//! Generated mods, changed at random to use what only a game's front end can write.

use portent::model::{Expr, Symbol};
use portent::model::{KindId, Model, Statement, StatementKind};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::generate::generate;

/// With unusual checks on arrival, an order of decisions, days between rolls, and swaps of modifiers.
pub fn with_a_games_constructs(seed: u64) -> Model {
    let (mut model, mut rng) = (generate(seed).load(&[]).unwrap().model().clone(), ChaCha8Rng::seed_from_u64(!seed));
    model.days_between_rolls = *[1, 2, 7, 45].choose(&mut rng).unwrap();
    for event in &mut model.events {
        event.precedence = rng.random_range(0..2);
        event.when_fired.eligibility = rng.random_bool(0.7);
        event.when_fired.once_a_day = rng.random_bool(0.3);
        if event.kind == KindId::NATION && rng.random_bool(0.2) {
            let other = model.world.nations().choose(&mut rng).unwrap_or(Symbol::NOBODY);
            let kind = StatementKind::SwapModifiers(event.kind, Expr::constant(other.value(), event.span));
            event.immediate.push(Statement { kind, span: event.span });
        }
    }
    model
}
