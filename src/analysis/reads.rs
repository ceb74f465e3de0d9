//! What a condition reads of the game.

use crate::model::{Basis, Expr, ExprKind, Game, GameState, StandInId};

/// The game's state that this very expression reads, if it reads any.
pub fn game_state(expr: &Expr, game: &Game) -> Option<GameState> {
    match (expr.basis, &expr.kind) {
        (Basis::StandIn(stand_in), _) => Some(GameState { stand_in, is_identity: false }),
        (_, ExprKind::Variable(variable)) => game.variables.get(variable).copied(),
        (_, ExprKind::Element(variable, _)) => game.variables.get(variable).copied(),
        (_, ExprKind::HasModifier(modifier)) => game.modifiers.get(modifier).copied(),
        _ => None,
    }
}

/// Calls `visit` with an expression and those within it, but for the workings of a test that only stands in.
pub fn walk_written<'e>(expr: &'e Expr, visit: &mut impl FnMut(&'e Expr)) {
    visit(expr);
    if expr.basis == Basis::Exact {
        expr.for_each_part(|part| walk_written(part, visit));
    }
}

/// The stand-ins that some expressions read, in order.
pub fn stand_ins<'e>(exprs: impl IntoIterator<Item = &'e Expr>, game: &Game) -> Vec<StandInId> {
    let mut all = Vec::new();
    for expr in exprs.into_iter().filter(|_| !game.stand_ins.is_empty()) {
        walk_written(expr, &mut |part| all.extend(game_state(part, game).map(|state| state.stand_in)));
    }
    all.sort_unstable();
    all.dedup();
    all
}
