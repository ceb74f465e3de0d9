//! Conditions.

use super::Lowerer;
use super::scope_path::ScopePath;
use super::value::{Access, Refusal};
use crate::model::{Basis, Expr, ExprKind, Factor};
use crate::paradox::syntax::{ScriptEntry, Value, Word};
use crate::source::{Diagnostic, Span};
use crate::victoria2::assumptions::AssumptionId;
use crate::victoria2::fields::Field;
use crate::victoria2::game::{is_exact, stand_in};
use crate::victoria2::shorthand::*;
use crate::victoria2::vocabulary::{ArgType, Args, CONDITIONS, ConditionMeaning, KeyRow, Quantity, ScopeType};

/// A row that rests on an assumption only approximates the game's test, unless it just reads a faithful field.
fn approximation(row: &KeyRow<ConditionMeaning>) -> Option<AssumptionId> {
    match row.meaning {
        ConditionMeaning::Is(field) | ConditionMeaning::Equals(field) | ConditionMeaning::Holds(field)
            if is_exact(field) =>
        {
            None
        }
        _ => row.assumption,
    }
}

/// Whether the `usual` share, to the power of the hardship, is at least `asked`. It is put as a bound on the hardship,
/// which the scheduler follows for nothing.
fn needs_met(usual: f64, asked: Expr) -> Expr {
    match asked.as_constant().filter(|&asked| 0.0 < asked && 0.0 < usual && usual < 1.0) {
        Some(asked) => Field::Hardship.at_most(libm::log(asked) / libm::log(usual)),
        None => usual.at_least(asked),
    }
}

impl Lowerer<'_> {
    /// All of a list must hold.
    pub fn conditions<'e>(&mut self, entries: impl IntoIterator<Item = &'e ScriptEntry>, scope: ScopeType) -> Expr {
        all_of(self.each_condition(entries, scope))
    }

    /// A block of conditions. If it is not there, it holds, and lies at `otherwise`.
    pub(super) fn block_of_conditions(
        &mut self,
        block: Option<&ScriptEntry>,
        scope: ScopeType,
        otherwise: Span,
    ) -> Expr {
        let conditions = self.conditions(block.map_or(&[][..], ScriptEntry::entries), scope);
        with_span(conditions, block.map_or(otherwise, |block| block.span))
    }

    fn each_condition<'e>(
        &mut self,
        entries: impl IntoIterator<Item = &'e ScriptEntry>,
        scope: ScopeType,
    ) -> Vec<Expr> {
        let lower = |entry: &ScriptEntry| {
            let condition = self.condition(entry, scope)?;
            // A block may come down to the one test within it. Each of the two keeps its own place.
            let is_inner = condition.span != Span::default();
            Some(with_span(if is_inner { ExprKind::And(vec![condition]).expr() } else { condition }, entry.span))
        };
        let entries = entries.into_iter();
        let mut conditions = Vec::with_capacity(entries.size_hint().1.unwrap_or_default());
        conditions.extend(entries.filter_map(lower));
        conditions
    }

    /// `None` for what is left out.
    fn condition(&mut self, entry: &ScriptEntry, scope: ScopeType) -> Option<Expr> {
        match (entry.name(), &entry.value) {
            (_, Value::Nothing) => {
                self.unknown(&CONDITIONS, entry, Access::Read);
                return None;
            }
            ("and", Value::Block(entries)) => return Some(self.conditions(entries, scope)),
            ("or", Value::Block(entries)) => return Some(any_of(self.each_condition(entries, scope))),
            ("not", Value::Block(entries)) => return Some(not(any_of(self.each_condition(entries, scope)))),
            _ => {}
        }
        if let Some(scope_path) = self.scope_path(entry, scope, Access::Read) {
            let asked = scope_path.ask(self.conditions(entry.entries(), scope_path.scope));
            return Some(self.standing_in(asked, scope_path.dead_end));
        }
        let chosen = match self.key(&CONDITIONS, entry) {
            Some(key) => self.choose(&CONDITIONS, key, entry, scope, Access::Read),
            None => Err(self.unknown(&CONDITIONS, entry, Access::Read)),
        };
        match chosen {
            Ok((row, takes, given)) => {
                let is_from = |it: &ScriptEntry| it.word().is_some_and(|word| word.text == "from");
                let lacks_from = self.context.from.is_none() && entry.entries().iter().chain([entry]).any(is_from);
                let assumption = approximation(row).or(lacks_from.then_some(AssumptionId::Hooks));
                Some(self.standing_in(self.test(row, takes, given, scope), assumption))
            }
            Err(Refusal::Undefined) => Some(false.expr()),
            Err(Refusal::Slip(stand_in)) => {
                self.context.uses.caveats.add(AssumptionId::Slips);
                let value = Value::Word(Word { text: stand_in?.into(), span: entry.span });
                self.condition(&ScriptEntry { value, ..entry.clone() }, scope)
            }
            Err(Refusal::Unknown) => Some(Expr { basis: Basis::Unknown, ..false.expr() }),
        }
    }

    fn standing_in(&self, test: Expr, assumption: Option<AssumptionId>) -> Expr {
        Expr {
            basis: assumption.map_or(test.basis, |assumption| Basis::StandIn(stand_in(assumption, self.map))),
            ..test
        }
    }

    fn test(&self, row: &KeyRow<ConditionMeaning>, takes: ArgType, given: Args, scope: ScopeType) -> Expr {
        let is_zero = given.x.as_constant() == Some(0.0);
        let test = match row.meaning {
            // An empty `FROM` is no country, and must not equal a country that is missing too.
            _ if is_zero && matches!(takes, ArgType::Nation) => false.expr(),
            ConditionMeaning::Is(field) => field.expr(),
            ConditionMeaning::AtLeast(field) => field.at_least(given.x),
            ConditionMeaning::Equals(field) => field.equals(given.x),
            ConditionMeaning::Holds(field) => field.has(given.x),
            ConditionMeaning::IsTheirs(field) => field.of(given.x).equals(ID),
            ConditionMeaning::Fixed(_) => match (self.env.assumptions.number(&row.setting()), takes) {
                (value, ArgType::Number | ArgType::Fields(..)) => value.at_least(given.x),
                (value, _) => (value != 0.0).expr(),
            },
            ConditionMeaning::Need(_) => needs_met(self.env.assumptions.number(&row.setting()), given.x),
            ConditionMeaning::Want(_) => match self.env.assumptions.number(&row.setting()) {
                0.0 => 0.0.at_least(given.x),
                usual => Field::Hardship.at_least(given.x.over(usual)),
            },
            ConditionMeaning::SetOrCounts(count) => match self.env.assumptions.number(&row.setting()) {
                0.0 => count().at_least(given.x),
                value => value.at_least(given.x),
            },
            ConditionMeaning::SetOrAsks(_) if self.env.assumptions.number(&row.setting()) != 0.0 => true.expr(),
            ConditionMeaning::Asks(ask) | ConditionMeaning::SetOrAsks(ask) => ask(given),
        };
        let test = ScopePath::between(scope, row.native_scope, Quantity::Any).ask(test);
        match (is_zero && matches!(takes, ArgType::Truth), test.as_constant()) {
            (true, Some(answer)) => (answer == 0.0).expr(),
            (true, None) => not(test),
            (false, _) => test,
        }
    }

    /// The `modifier` blocks of a mean time or a weight. Any key that is not among `others` gets a warning.
    pub(super) fn factors(&mut self, block: &ScriptEntry, scope: ScopeType, others: &[&str]) -> Vec<Factor> {
        let mut factors = Vec::new();
        for entry in block.entries().iter().filter(|entry| !others.contains(&entry.name())) {
            match (entry.name(), entry.field("factor").and_then(|word| Some((word.number()?, word.span)))) {
                ("modifier", Some((value, span))) => {
                    let asked = || entry.entries().iter().filter(|it| it.name() != "factor");
                    let whole = asked().map(|it| it.span).reduce(Span::to).unwrap_or(entry.span);
                    let when = with_span(self.conditions(asked(), scope), whole);
                    factors.push(Factor { value: Expr::constant(value, span), when });
                }
                ("modifier", None) => {
                    let diagnostic = Diagnostic::warning("bad-value", "this modifier has no `factor` that is a number");
                    self.diagnostics.push(diagnostic.at(entry.key.span).label("it is skipped"));
                }
                ("factor", _) if entry.is_block() => {
                    let diagnostic =
                        Diagnostic::warning("bad-value", "`factor` cannot open a block").at(entry.key.span);
                    let help = "write `modifier = { factor = 0.5 ... }`";
                    self.diagnostics.push(diagnostic.label("it is skipped").help(help));
                }
                ("group", _) => factors.extend(self.factors(entry, scope, &[])),
                _ => self.warn_of_stray(entry, block, others),
            }
        }
        factors
    }

    /// Warns of an entry that has no place in its block.
    pub(super) fn warn_of_stray(&mut self, entry: &ScriptEntry, block: &ScriptEntry, known: &[&str]) {
        if !self.is_misplaced(entry) {
            let message =
                format!("`{}` means nothing directly inside `{}`", self.written(&entry.key), self.written(&block.key));
            let diagnostic = Diagnostic::warning("unknown-key", message).at(entry.key.span).label("it is skipped");
            self.diagnostics.unknown(
                diagnostic.help("check the braces around it"),
                entry.name(),
                known.iter().copied(),
            );
        }
    }
}
