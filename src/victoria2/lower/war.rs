//! The effects that name a goal of war.

use super::Lowerer;
use crate::model::Expr;
use crate::paradox::syntax::ScriptEntry;
use crate::victoria2::fields::GOAL;
use crate::victoria2::routines::Declaration;
use crate::victoria2::shorthand::*;
use crate::victoria2::vocabulary::ScopeType;

impl Lowerer<'_> {
    /// The goal that a field of a block names. One that the mod leaves to the base game is none.
    pub(super) fn goal(&self, block: Option<&ScriptEntry>, field: &str) -> Expr {
        block.and_then(|it| self.builder.listed(GOAL, &it.field(field)?.text)).unwrap_or_default().expr()
    }

    /// What a `war` effect says besides its target.
    pub(super) fn declaration(&self, war: &ScriptEntry) -> Declaration {
        let (ours, theirs) = (war.get("attacker_goal"), war.get("defender_goal"));
        let prize = |goal: Option<&ScriptEntry>| {
            goal.and_then(|it| self.builder.province(it.field("state_province_id")?.id()?)).unwrap_or_default().expr()
        };
        Declaration {
            attacker_goal: self.goal(ours, "casus_belli"),
            defender_goal: self.goal(theirs, "casus_belli"),
            prize: prize(ours),
            defender_prize: prize(theirs),
            third_party: ours
                .and_then(|it| self.country(it.field("country")?, ScopeType::Country))
                .unwrap_or(NOBODY.expr()),
            calls_allies: war.says_yes("call_ally"),
        }
    }
}
