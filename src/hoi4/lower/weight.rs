//! The form that `ai_chance`, `ai_will_do`, a tree's `country` and a mean time share.

use super::Lowerer;
use super::temporaries::{Bindings, after};
use super::value::non_negative;
use crate::model::{Expr, Factor};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::ScriptEntry;
use crate::source::{Diagnostic, Span};

const OPERATIONS: [&str; 3] = ["base", "factor", "add"];
/// Each may nest the weight one deeper.
const MAX_MODIFIERS: usize = 400;

/// The factors that come after the last `add` or `base` are kept apart, so that a plain weight stays a constant.
pub struct Weight {
    pub base: Expr,
    pub factors: Vec<Factor>,
}

impl Weight {
    pub fn plain(base: f64, span: Span) -> Self {
        Self { base: Expr::constant(base, span), factors: Vec::new() }
    }

    pub fn total(self) -> Expr {
        let times = |product: Expr, it: Factor| match it.when.as_constant() {
            Some(1.0) => product.times(it.value),
            _ => product.times(either(it.when, it.value, 1.0)),
        };
        self.factors.into_iter().fold(self.base, times)
    }

    /// With no part below 0, as the model needs.
    pub fn bounded(self, span: Span) -> Self {
        let is_safe = self.factors.iter().all(|it| it.value.as_constant().is_some_and(|value| value >= 0.0));
        let Self { base, factors } = if is_safe { self } else { Self { base: self.total(), factors: Vec::new() } };
        let base = if base.as_constant().is_some() { non_negative(base) } else { non_negative(base).capped_at(1e18) };
        Self { base: with_span(base, span), factors }
    }

    /// Whether it is above 0.
    pub fn is_positive(&self) -> Expr {
        let vetoes = self.factors.iter().filter(|it| it.is_veto()).map(|it| with_span(not(&it.when), it.when.span));
        all_of([with_span((&self.base).above(0.0), self.base.span)].into_iter().chain(vetoes))
    }

    fn apply(mut self, operation: &str, value: Expr, when: Expr) -> Self {
        let is_sure = when.as_constant() == Some(1.0);
        let base = match operation {
            "factor" => {
                self.factors.push(Factor { value, when });
                return self;
            }
            "base" if is_sure => value,
            "base" => either(when, value, self.total()),
            _ if is_sure && self.factors.is_empty() && self.base.as_constant() == Some(0.0) => value,
            _ if is_sure => self.total().plus(value),
            _ => self.total().plus(either(when, value, 0.0)),
        };
        Self { base, factors: Vec::new() }
    }
}

impl Lowerer<'_> {
    pub(super) fn weight(&mut self, block: &ScriptEntry) -> Weight {
        if let Some(word) = block.word() {
            return Weight { base: self.value(word), factors: Vec::new() };
        }
        // It starts at 1, so a `factor` that leads is the weight itself.
        let leading = block.entries().first().filter(|it| it.name() == "factor").and_then(ScriptEntry::word);
        let unwritten = Expr::constant(1.0, Span { start: block.key.span.end, ..block.key.span });
        let base = leading.map_or(unwritten, |word| self.value(word));
        self.check_cancelled_weight(block);
        self.steps_of_a_weight(base, &block.entries()[usize::from(leading.is_some())..], true)
    }

    /// `base`, after the `modifier`s of a block.
    pub(super) fn modified_weight(&mut self, base: Expr, block: &ScriptEntry) -> Weight {
        self.steps_of_a_weight(base, block.entries(), false)
    }

    pub(super) fn steps_of_a_weight(&mut self, base: Expr, entries: &[ScriptEntry], has_operations: bool) -> Weight {
        let mut weight = Weight { base, factors: Vec::new() };
        let is_an_operation = |entry: &ScriptEntry| OPERATIONS.contains(&entry.name());
        let steps = entries.iter().filter(|it| it.name() == "modifier" || has_operations && is_an_operation(it));
        for (index, step) in steps.enumerate() {
            if index == MAX_MODIFIERS {
                let diagnostic =
                    Diagnostic::warning("limit", format!("this weight has more than {MAX_MODIFIERS} steps"));
                self.warn(step.key.span, diagnostic.label("this one and the rest are skipped"));
                break;
            }
            let when = with_span(self.conditions(step.entries(), &OPERATIONS), step.span);
            let (mark, mut bindings) = (self.context.bound.len(), Bindings::new());
            self.settings(step.entries(), None, &mut bindings);
            for operation in step.entries().iter().chain([step]).filter(|it| is_an_operation(it)) {
                let Some(word) = operation.word() else { continue };
                let value = with_span(after(bindings.clone(), self.value(word)), word.span);
                weight = weight.apply(operation.name(), value, when.clone());
            }
            self.context.bound.truncate(mark);
        }
        weight
    }
}
