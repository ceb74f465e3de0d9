//! Effects.

use super::Lowerer;
use super::scope_path::ScopePath;
use super::value::{Access, Refusal};
use crate::model::{Duration, EventId, Expr, ExprKind, KindId, StatementKind, Unit};
use crate::paradox::syntax::{ScriptEntry, Word, blocks};
use crate::source::Diagnostic;
use crate::victoria2::assumptions::AssumptionId;
use crate::victoria2::fields::{Field, NATION, PROVINCE};
use crate::victoria2::name_uses::sent_id;
use crate::victoria2::shorthand::*;
use crate::victoria2::vocabulary::{Args, EFFECTS, EffectMeaning, KeyRow, Quantity, ScopeType};

/// What follows a change of tag is done to the country under its new one.
pub fn as_successor(statements: Statements) -> Statements {
    if statements.is_empty() { statements } else { within(NATION, Field::Successor, [statements]) }
}

impl Lowerer<'_> {
    /// The effects of a block, leaving out the fields named in `others`.
    pub(super) fn effects(&mut self, block: &ScriptEntry, scope: ScopeType, others: &[&str]) -> Statements {
        let mut may_have_moved = false;
        let mut entries = block.entries().iter().filter(|entry| !others.contains(&entry.name())).peekable();
        steps(std::iter::from_fn(|| {
            let (entry, mut arms) = (entries.next()?, Vec::new());
            let effect = if entry.name() == "if" && entry.is_block() {
                arms.push(entry);
                arms.extend(std::iter::from_fn(|| entries.next_if(|it| ["else_if", "else"].contains(&it.name()))));
                self.by_limits(&arms, scope)
            } else {
                self.effect(entry, scope)
            };
            let mut effect = if may_have_moved { as_successor(effect) } else { effect };
            fill_spans(&mut effect, entry.span);
            let changes_tag = || arms.iter().chain([&entry]).any(|it| it.name_uses("change_tag"));
            may_have_moved |= self.context.changes_tag && scope == ScopeType::Country && changes_tag();
            Some(effect)
        }))
    }

    fn limit(&mut self, block: &ScriptEntry, scope: ScopeType) -> Expr {
        with_span(self.conditions(block.all("limit").flat_map(ScriptEntry::entries), scope), block.span)
    }

    /// Runs the first of the blocks whose limit holds.
    fn by_limits(&mut self, arms: &[&ScriptEntry], scope: ScopeType) -> Statements {
        let branches = arms.iter().map(|arm| (self.limit(arm, scope), self.effects(arm, scope, &["limit"])));
        statement(StatementKind::If(branches.collect(), Vec::new()))
    }

    pub(super) fn effect(&mut self, entry: &ScriptEntry, scope: ScopeType) -> Statements {
        match entry.name() {
            "random" if self.number(entry, "chance").is_some() => return self.by_chance(entry, scope),
            "random_list" if entry.is_block() => return self.random_list(entry, scope),
            "hidden_tooltip" if entry.is_block() => return self.effects(entry, scope, &[]),
            _ => {}
        }
        let asked_before = self.context.uses.inventions.len();
        if let Some(scope_path) = self.scope_path(entry, scope, Access::Write) {
            if scope_path.dead_end.is_some() {
                self.skip(entry);
            }
            let limit = entry.get("limit").map(|_| self.limit(entry, scope_path.scope));
            // One sum over the pops serves all that moves them.
            let (mut others, mut shifts) = (vec!["limit"], Vec::new());
            for inner in entry.entries().iter().filter(|_| scope_path.is_over_pops()) {
                if let Some(shift) = self.shift_of(inner) {
                    others.push(inner.name());
                    shifts.push(shift);
                }
            }
            let shifted = self.shift(scope, &scope_path, limit.as_ref(), shifts);
            let body = self.effects(entry, scope_path.scope, &others);
            if body.is_empty() {
                if shifted.is_empty() {
                    // Nothing that is played depends on the limit.
                    self.context.uses.inventions.truncate(asked_before);
                }
                return shifted;
            }
            return steps([scope_path.act(limit, body, self), shifted]);
        }
        let chosen = match self.key(&EFFECTS, entry) {
            Some(key) => self.choose(&EFFECTS, key, entry, scope, Access::Write),
            None => Err(self.unknown(&EFFECTS, entry, Access::Write)),
        };
        match chosen {
            Ok((row, _, given)) => {
                let statements = self.act(row, given, entry, scope);
                if statements.is_empty() {
                    statements
                } else {
                    ScopePath::between(scope, row.native_scope, Quantity::All).act(None, statements, self)
                }
            }
            Err(Refusal::Undefined) => self.skip(entry),
            Err(Refusal::Slip(_) | Refusal::Unknown) => {
                self.context.uses.caveats.add(AssumptionId::Skipped);
                self.skip(entry)
            }
        }
    }

    pub(super) fn omit(&mut self) -> Statements {
        self.context.uses.omitted.push(self.context.option);
        Statements::new()
    }

    /// The game may make more of an effect than portent can, so what lies within it counts as possible.
    fn skip(&mut self, entry: &ScriptEntry) -> Statements {
        let possible = self.possible_effects(entry.entries());
        self.context.uses.skipped.extend(possible);
        self.omit()
    }

    fn act(&mut self, row: &KeyRow<EffectMeaning>, given: Args, entry: &ScriptEntry, scope: ScopeType) -> Statements {
        match row.meaning {
            EffectMeaning::Ignored => self.omit(),
            EffectMeaning::Sets(field) => set(field, given.x),
            EffectMeaning::Adds(field) => add(field, given.x),
            EffectMeaning::Removes(field) => exclude(field, given.x),
            EffectMeaning::Turns(on) => set(given.x, on),
            EffectMeaning::Shifts(mean, change) => self.shift(
                scope,
                &ScopePath::between(scope, ScopeType::Pop, Quantity::All),
                None,
                vec![(mean, change(given))],
            ),
            EffectMeaning::Sends => self.send(entry, row.native_scope.kind()).unwrap_or_default(),
            EffectMeaning::Declares => self.env.routines.declare_war.call(given.x, self.declaration(entry)),
            EffectMeaning::Justifies(does) => does(Args { key: self.goal(Some(entry), "type"), ..given }),
            EffectMeaning::Does(does) => does(Args { site: self.site(), ..given }),
        }
    }

    fn send(&mut self, entry: &ScriptEntry, kind: KindId) -> Option<Statements> {
        if self.is_misplaced(entry) {
            return None;
        }
        let Some(id) = sent_id(entry).filter(|id| id.id().is_some()) else {
            let message = format!("`{}` takes the id of an event, which is a number", self.written(&entry.key));
            self.diagnostics.push(Diagnostic::warning("bad-value", message).at(entry.span).label("so nothing is sent"));
            return None;
        };
        let event = self.event_with(id, kind)?;
        let days = self.number(entry, "days").filter(|&days| days > 0.0);
        let delay = days.map(|days| Duration { amount: days.expr(), unit: Unit::Days });
        Some(statement(StatementKind::Fire(event, delay, Vec::new())))
    }

    /// The event of a kind that has an id, or else a warning.
    fn event_with(&mut self, id: &Word, kind: KindId) -> Option<EventId> {
        let find = |kind: KindId| self.ids.get(&(id.id()?, kind)).copied();
        if let Some(event) = find(kind) {
            return Some(event);
        }
        let (other, nouns) =
            if kind == NATION { (PROVINCE, ["province", "country"]) } else { (NATION, ["country", "province"]) };
        let message = match find(other) {
            Some(_) => format!("event {} is a {} event, but is sent to a {}", id.text, nouns[0], nouns[1]),
            None => format!("event {} is not defined in the mod", id.text),
        };
        self.diagnostics.push(Diagnostic::warning("undefined-event", message).at(id.span).label("so nothing is sent"));
        None
    }

    fn by_chance(&mut self, entry: &ScriptEntry, scope: ScopeType) -> Statements {
        let factors = self.factors(
            entry,
            scope,
            &entry.entries().iter().map(ScriptEntry::name).filter(|it| *it != "modifier").collect::<Vec<_>>(),
        );
        let percent = self.number(entry, "chance").unwrap_or_default().expr();
        let percent =
            factors.into_iter().fold(percent, |product, factor| product.times(either(factor.when, factor.value, 1.0)));
        let body = self.effects(entry, scope, &["chance", "modifier"]);
        if body.is_empty() { body } else { when(chance(self.site(), percent.over(100.0)), [body]) }
    }

    /// A draw has an address, so each branch sees the same number.
    fn random_list(&mut self, entry: &ScriptEntry, scope: ScopeType) -> Statements {
        let weight =
            |branch: &ScriptEntry| branch.key.number().filter(|_| branch.is_block()).map(|weight| weight.max(0.0));
        entry.entries().iter().filter(|it| weight(it).is_none()).for_each(|it| self.warn_of_stray(it, entry, &[]));
        let (site, total) = (self.site(), entry.entries().iter().filter_map(weight).sum::<f64>());
        let (mut reached, mut branches) = (0.0, Vec::new());
        for (branch, weight) in blocks(entry.entries()).filter_map(|branch| Some((branch, weight(branch)?))) {
            reached += weight;
            branches.push((ExprKind::Random(site).times(total).below(reached), self.effects(branch, scope, &[])));
        }
        if branches.iter().all(|branch| branch.1.is_empty()) {
            Statements::new()
        } else {
            statement(StatementKind::If(branches, Vec::new()))
        }
    }
}
