//! What to say of a key or a name that means nothing, and what becomes of it.

use super::Lowerer;
use super::condition::answer;
use crate::hoi4::assumptions::AssumptionId;
use crate::hoi4::fields::{CHARACTER, NATION, STATE};
use crate::hoi4::read::catalog::is_shaped_as_a_tag;
use crate::hoi4::survey::SENDS;
use crate::hoi4::vocabulary::{CONDITIONS, EFFECTS};
use crate::model::{Basis, Expr, KindId};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::{ScriptEntry, Value, Word};
use crate::source::Diagnostic;

/// The blocks that definitions are made of. One that is among conditions or effects shows a missing brace.
const PARTS: &str = "option trigger immediate mean_time_to_happen focus available visible allowed completion_reward \
    complete_effect remove_effect ai_will_do ai_chance prerequisite bypass";

impl Lowerer<'_> {
    /// Reports a name that the mod does not define. It is always `None`.
    pub(super) fn undefined<'k, T>(
        &mut self,
        noun: &str,
        word: &Word,
        known: impl Iterator<Item = &'k str>,
    ) -> Option<T> {
        let is_made_in_play = word.text.contains('[') || word.text.starts_with("var:");
        self.context.uses.caveats.add(if is_made_in_play { AssumptionId::Skipped } else { AssumptionId::Undefined });
        if self.is_a_new_mistake(word.span) && !is_made_in_play {
            let code = if noun == "event" { "undefined-event" } else { "undefined-name" };
            let message = format!("the {noun} `{}` is not defined in the mod", self.written(word));
            // Names that differ in a number are of one family, and no slips for each other.
            let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).collect::<Vec<_>>();
            let own = digits(&word.text);
            let known = known.filter(|known| known.len().abs_diff(word.text.len()) <= 2 && digits(known) == own);
            let near = self
                .diagnostics
                .suggest(&word.text, known)
                .filter(|it| strsim::osa_distance(it, &word.text) <= word.text.len() / 6);
            self.diagnostics.push(Diagnostic::warning(code, message).at(word.span).did_you_mean(near));
        }
        None
    }

    pub(super) fn undefined_entity<T>(&mut self, word: &Word, kind: KindId) -> Option<T> {
        let catalog = self.input.catalog;
        match kind {
            CHARACTER => self.undefined("character", word, catalog.characters.keys().copied()),
            STATE => self.undefined("state", word, std::iter::empty()),
            _ => self.undefined("country", word, std::iter::empty()),
        }
    }

    pub(super) fn bad_value(&mut self, entry: &ScriptEntry, outcome: &str) {
        let message =
            format!("`{}` lacks something that it needs, or has a value of the wrong kind", self.written(&entry.key));
        self.warn(entry.key.span, Diagnostic::warning("bad-value", message).label(outcome));
    }

    /// Warns if a block is plainly meant for a country, a state or a character, but names none.
    fn is_an_undefined_scope(&mut self, entry: &ScriptEntry) -> bool {
        let (key, written) = (entry.name(), self.written(&entry.key));
        let has_a_tag = key
            .split_once('_')
            .is_some_and(|(tag, _)| self.builder.country(tag).is_some() && written.starts_with(char::is_uppercase));
        let kind = match () {
            () if !entry.is_block() => return false,
            () if entry.key.id().is_some() => STATE,
            () if is_shaped_as_a_tag(key) => NATION,
            () if has_a_tag => CHARACTER,
            () => return false,
        };
        self.undefined_entity::<()>(&entry.key, kind);
        true
    }

    fn report_unknown(&mut self, entry: &ScriptEntry, is_a_condition: bool, outcome: &str) {
        if !self.is_a_new_mistake(entry.key.span) {
            return;
        }
        let (key, catalog) = (entry.name(), self.input.catalog);
        let warning = |code: &'static str, problem: &str| {
            Diagnostic::warning(code, format!("`{}` {problem}", self.written(&entry.key)))
                .at(entry.key.span)
                .label(outcome)
        };
        let is_a_test = !CONDITIONS.rows(key).is_empty()
            || catalog.triggers.contains_key(key)
            || ["and", "or", "not"].contains(&key);
        let is_an_effect = !EFFECTS.rows(key).is_empty() || catalog.effects.contains_key(key) || key == "hidden_effect";
        let diagnostic = match entry.value {
            Value::Nothing => warning("unknown-key", "stands alone, with no `=`"),
            Value::Block(_)
                if PARTS.split(' ').any(|it| it == key) || SENDS.contains(&key) && entry.get("option").is_some() =>
            {
                warning("brace", "is inside a block that it cannot belong to").help("look for a missing `}` above it")
            }
            _ if matches!(key, "else" | "else_if" | "limit") => {
                warning("unknown-key", "is out of place").help("it belongs with an `if`; check the braces around it")
            }
            _ if is_a_condition && is_an_effect => warning("unknown-key", "is an effect, but stands among conditions"),
            _ if !is_a_condition && is_a_test => warning("unknown-key", "is a condition, but stands among effects")
                .help("put it in the `limit` of an `if`"),
            _ => {
                let (noun, own, scripted) = match is_a_condition {
                    true => ("condition", CONDITIONS.keys().collect::<Vec<_>>(), &catalog.triggers),
                    false => ("effect", EFFECTS.keys().collect(), &catalog.effects),
                };
                let diagnostic = match is_a_call(entry) {
                    true => warning(
                        "undefined-name",
                        &format!("is no {noun} that portent knows, nor one that the mod defines"),
                    ),
                    false => warning("unknown-key", &format!("is no {noun} that portent knows")),
                };
                let near = self.diagnostics.suggest(key, own.into_iter().chain(scripted.keys().copied()));
                diagnostic.did_you_mean(near.filter(|near| strsim::osa_distance(key, near) <= 2))
            }
        };
        self.diagnostics.push(diagnostic);
    }

    /// `None` if it is passed over, as the game passes over what is plainly no condition.
    pub(super) fn unknown_condition(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let (key, undefined) = (entry.name(), Self::standing_in(false.expr(), AssumptionId::Undefined));
        let is_known = !EFFECTS.rows(key).is_empty()
            || self.catalog.effects.contains_key(key)
            || PARTS.split(' ').any(|it| it == key);
        if self.is_an_undefined_scope(entry) {
            Some(undefined)
        } else if is_known
            || matches!(entry.value, Value::Nothing)
            || matches!(key, "else" | "else_if" | "limit" | "hidden_effect")
        {
            self.report_unknown(entry, true, "it is skipped");
            None
        } else if is_a_call(entry) {
            self.report_unknown(entry, true, "it is taken not to hold, though the base game may define it");
            Some(answer(undefined, entry.word().is_some_and(|word| word.text == "yes")))
        } else {
            self.report_unknown(entry, true, "so what depends on it gets no odds");
            Some(Expr { basis: Basis::Unknown, ..false.expr() })
        }
    }

    pub(super) fn unknown_effect(&mut self, entry: &ScriptEntry) -> Statements {
        if !self.is_an_undefined_scope(entry) {
            self.report_unknown(entry, false, "it is skipped");
        }
        // It may be a scope that the game knows.
        self.leave_to_the_game(entry.entries(), AssumptionId::Undefined);
        self.skip(entry)
    }
}

/// Whether it has the form of a call of a scripted trigger or effect.
fn is_a_call(entry: &ScriptEntry) -> bool {
    entry.word().is_some_and(|word| matches!(word.text.as_str(), "yes" | "no"))
}
