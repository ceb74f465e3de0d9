//! Balances of power: a number from -1 to 1, whose ranges have effects.

use super::{Lowerer, spanned};
use crate::hoi4::assumptions::AssumptionId;
use crate::hoi4::fields::{NATION, Shape};
use crate::hoi4::outline::Part;
use crate::hoi4::survey::word_or;
use crate::model::{Event, Expr, ModifierId, VariableId};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::{ScriptEntry, Word};

pub struct Balance<'a> {
    definition: &'a ScriptEntry,
    pub is_active: ModifierId,
    value: VariableId,
}

impl Balance<'_> {
    fn ranges(&self) -> impl Iterator<Item = &ScriptEntry> {
        self.definition.all("range").chain(self.definition.all("side").flat_map(|side| side.all("range")))
    }

    fn is_in(&self, range: &ScriptEntry) -> Expr {
        let [low, high] = ["min", "max"].map(|end| range.field(end).and_then(Word::number).unwrap_or_default());
        let below_its_top = if high >= 1.0 { true.expr() } else { self.value.below(high) };
        all_of([self.is_active.expr(), self.value.at_least(low), below_its_top])
    }
}

impl<'a> Lowerer<'a> {
    fn balance_of(&mut self, definition: &'a ScriptEntry) -> Balance<'a> {
        let name = definition.name();
        let value = self.builder.variable(NATION, format!("balance_{name}"), Shape::Number(0.0, -1.0, 1.0));
        self.builder.leave_to_the_game(value, AssumptionId::Politics);
        Balance { definition, is_active: self.builder.mark("balance", name), value }
    }

    pub fn balance(&mut self, entry: &ScriptEntry) -> Option<Balance<'a>> {
        let (word, balances) = (word_or(entry, "id")?, &self.input.catalog.balances);
        let found = balances.get(word.text.as_str()).copied();
        let definition = found.or_else(|| self.undefined("balance of power", word, balances.keys().copied()))?;
        Some(self.balance_of(definition))
    }

    pub fn any_balance_test(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let has_one = any_of(self.input.catalog.balances.values().map(|it| self.balance_of(it).is_active.expr()));
        Some(super::answer(has_one, entry.word()?.truth()?))
    }

    pub fn balance_test(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let value = self.balance(entry)?.value;
        self.comparison(value.expr(), entry)
    }

    pub fn balance_range_test(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let (balance, given) = (self.balance(entry)?, entry.get("range")?);
        let name = &given.word()?.text;
        let range = balance.ranges().find(|range| range.field("id").is_some_and(|id| id.text == name))?;
        let end = |name: &str| range.field(name).and_then(Word::number).unwrap_or_default();
        Some(match given.operator {
            crate::model::Binary::Less => balance.value.below(end("min")),
            crate::model::Binary::Greater => balance.value.at_least(end("max")),
            _ => balance.is_in(range),
        })
    }

    pub fn change_balance(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let Balance { definition, is_active, value } = self.balance(entry)?;
        let change = match entry.name() {
            "remove_power_balance" => set(is_active, false),
            "add_power_balance_value" => add(value, self.field_value(entry, "value")?),
            _ => {
                let first = self.field_value(definition, "initial_value").unwrap_or(0.0.expr());
                let reset = when(not(is_active).or(entry.says_yes("set_default")), [set(value, first)]);
                let given = self.field_value(entry, "set_value").map(|it| set(value, it)).unwrap_or_default();
                steps([reset, given, set(is_active, true)])
            }
        };
        Some(steps([change, self.fire(Part::Balance(definition.name()), None, Vec::new())]))
    }

    /// Runs the effects of the ranges that the value has left or entered.
    pub(super) fn balance_effects(&mut self, name: &str, event: &mut Event) {
        let balance = self.balance_of(self.input.catalog.balances[name]);
        event.span = balance.definition.key.span;
        for (number, range) in balance.ranges().enumerate() {
            let was_in = self.builder.mark(&format!("range {number} of"), name);
            let [enter, leave] = ["on_activate", "on_deactivate"].map(|key| self.effects_of(range, key));
            if !enter.is_empty() || !leave.is_empty() {
                let entered = when(not(was_in), [set(was_in, true), enter]);
                let left = when(was_in, [set(was_in, false), leave]);
                event.immediate.extend(spanned(
                    when_else(with_span(balance.is_in(range), range.span), [entered], [left]),
                    range.span,
                ));
            }
        }
    }
}
