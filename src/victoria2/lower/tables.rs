//! The conditions, weights and effects in the game's own tables, such as `cb_types.txt`.

use super::{Lowerer, ScopeContext};
use crate::model::{Expr, Factor, VariableId};
use crate::paradox::syntax::ScriptEntry;
use crate::victoria2::fields::Field;
use crate::victoria2::shorthand::*;
use crate::victoria2::vocabulary::ScopeType;

/// No product of a mod's factors is carried past this, so sums of them stay finite.
const HEAVIEST: f64 = 1e100;

/// The parts, joined in pairs so that a long list is not a deep expression.
fn joined(mut parts: Vec<Expr>, join: fn(Expr, Expr) -> Expr) -> Expr {
    if parts.len() == 1 {
        return parts.remove(0);
    }
    let rest = parts.split_off(parts.len() / 2);
    join(joined(parts, join), joined(rest, join))
}

impl Lowerer<'_> {
    /// `this` and `from` are locals. Draws go by `name`.
    pub fn begin_definition(&mut self, name: &str, definition: &ScriptEntry, this: VariableId, from: VariableId) {
        let changes_tag = definition.name_uses("change_tag");
        let this = if changes_tag { Field::Successor.of(this) } else { this.expr() };
        self.context =
            ScopeContext { from: Some(from.expr()), changes_tag, ..ScopeContext::new(name, this, ScopeType::Country) };
    }

    /// A block that is not there holds.
    pub fn holds(&mut self, block: Option<&ScriptEntry>, scope: ScopeType) -> Expr {
        block.map_or(true.expr(), |block| self.block_of_conditions(Some(block), scope, block.span))
    }

    pub fn does(&mut self, block: Option<&ScriptEntry>, scope: ScopeType) -> Statements {
        steps(block.map(|block| self.effects(block, scope, &[])))
    }

    /// A block's `factor`, times that of each modifier which holds. It is 1 if there is no block, and never below 0.
    pub fn product(&mut self, block: Option<&ScriptEntry>, scope: ScopeType) -> Expr {
        let Some(block) = block else { return 1.0.expr() };
        let times = |a: Expr, b: Expr| a.times(b).capped_at(HEAVIEST).raised_to(0.0);
        let mut factors = self.factors(block, scope, &["factor", "base"]);
        let vetoes: Vec<Expr> = factors.extract_if(.., |it| it.is_veto()).map(|it| it.when).collect();
        let base = self.number(block, "factor base").unwrap_or(1.0).max(0.0);
        let parts = factors.into_iter().map(|Factor { when, value }| either(when, value, 1.0));
        either(any_of(vetoes), 0.0, joined(parts.chain([base.expr()]).collect(), times))
    }

    /// A block's `base`, plus the `factor` of each modifier which holds.
    pub fn total(&mut self, block: &ScriptEntry, scope: ScopeType) -> Expr {
        let parts =
            self.factors(block, scope, &["factor", "base"]).into_iter().map(|it| either(it.when, it.value, 0.0));
        joined(parts.chain([self.number(block, "base factor").unwrap_or(0.0).expr()]).collect(), Expr::plus)
    }
}
