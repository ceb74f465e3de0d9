//! Effects on pops, which move their country's mean by the pops' share of its people.

use super::Lowerer;
use super::scope_path::ScopePath;
use super::value::Access;
use crate::model::Expr;
use crate::paradox::syntax::ScriptEntry;
use crate::victoria2::fields::Field::{self, Amount, Exists, Inhabitants};
use crate::victoria2::shorthand::*;
use crate::victoria2::vocabulary::{EFFECTS, EffectMeaning, Quantity, ScopeType};

/// A mean of the country, and how far each pop is moved. That is worked out with the country in scope.
pub type Shift = (Field, Expr);

impl Lowerer<'_> {
    /// Moves the pops that a path from `scope` leads to, and for which `limit` holds.
    pub(super) fn shift(
        &mut self,
        scope: ScopeType,
        pops: &ScopePath,
        limit: Option<&Expr>,
        shifts: Vec<Shift>,
    ) -> Statements {
        if shifts.is_empty() {
            return Statements::new();
        }
        // The pops themselves keep nothing, so in the game it may end a condition that it leaves true here.
        self.omit();
        if scope == ScopeType::Country && limit.is_none() && pops.has_no_filter() {
            return when(Exists, shifts.into_iter().map(|(mean, change)| add(mean, change)));
        }
        // Each pop is taken to stand at the mean, and cannot be moved past a bound.
        let moves = shifts.into_iter().map(|(mean, change)| {
            let (least, most) = mean.bounds();
            let change = change.raised_to(least.minus(mean)).capped_at(most.minus(mean));
            add(mean, change.times(Amount).over(Inhabitants.raised_to(Amount)))
        });
        let of_the_country = ScopePath::between(scope, ScopeType::Country, Quantity::The).enter(steps(moves));
        steps([set(Amount, pops.people(limit)), when(Amount.above(0.0), [of_the_country])])
    }

    /// What an effect does to each pop in scope, if it is one of these.
    pub(super) fn shift_of(&mut self, entry: &ScriptEntry) -> Option<Shift> {
        let is_one = matches!(EFFECTS.rows(entry.name(), ScopeType::Pop).next()?.meaning, EffectMeaning::Shifts(..));
        let key = self.key(&EFFECTS, entry).filter(|_| is_one)?;
        let (row, _, given) = self.choose(&EFFECTS, key, entry, ScopeType::Pop, Access::Write).ok()?;
        let EffectMeaning::Shifts(mean, change) = row.meaning else { return None };
        Some((mean, change(given)))
    }
}
