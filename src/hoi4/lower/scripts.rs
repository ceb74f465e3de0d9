//! Scripted effects, which are lowered once and called; and what is written out wherever it is used.

use super::scope::{Entity, Frame};
use super::{Context, Lowerer, Phase, Uses};
use crate::hoi4::fields::Shape;
use crate::model::{KindId, StatementKind, VariableId};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::{ScriptEntry, Value, Word};
use crate::source::Span;

const MAX_CALL_DEPTH: usize = 40;
/// Scopes within scopes, and the conditions of one definition and of all, with scripted triggers written out.
const MAX_SCOPES: usize = 128;
const MAX_SIZE: usize = 1_000_000;
const MAX_TOTAL_SIZE: usize = 12_000_000;
/// How many of its caller's scopes a scripted effect can reach with `PREV`.
const OUTER_SCOPES: usize = 3;

/// The scripted effect, the kind that is in scope, and that of `FROM`.
pub type ScriptKey = (Span, Option<KindId>, Option<KindId>);

#[derive(Clone)]
pub struct Called {
    body: Routine,
    /// The locals in which it expects its caller's scopes, each with how far out that is.
    scopes: Vec<(usize, VariableId)>,
    draws: bool,
    uses: Uses,
}

impl Lowerer<'_> {
    /// Lowers a named definition where it is used. `None` if it leads back to itself, or there is too much of it.
    pub(super) fn written_out<T>(&mut self, script: &ScriptEntry, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (self.context.size, self.size) = (self.context.size + 1, self.size + 1);
        let is_too_deep = self.calls.len() >= MAX_CALL_DEPTH || self.context.frames.len() > MAX_SCOPES;
        if self.calls.contains(&script.span)
            || is_too_deep
            || self.context.size > MAX_SIZE
            || self.size > MAX_TOTAL_SIZE
        {
            return None;
        }
        self.calls.push(script.span);
        let lowered = lower(self);
        self.calls.pop();
        Some(lowered)
    }

    pub(super) fn call(&mut self, script: &ScriptEntry) -> Statements {
        let key = (script.span, self.entered_kind(), self.context.from_kind);
        let known = self.called.get(&key).cloned();
        let Some(called) = known.or_else(|| self.written_out(script, |it| it.routine(script, key))) else {
            self.uncalled.insert(script.name().to_owned());
            return self.skip(script);
        };
        let uses = &mut self.context.uses;
        uses.inherited.extend(&called.uses.inherited);
        uses.temporaries.extend(&called.uses.temporaries);
        uses.caveats.join(called.uses.caveats);
        uses.omits |= called.uses.omits;
        if called.body.is_empty() {
            return Vec::new();
        }
        let scopes = steps(called.scopes.iter().map(|&(steps, local)| set(local, self.outer(steps).id)));
        steps([scopes, statement(StatementKind::Routine(called.body, called.draws.then(|| self.site())))])
    }

    fn routine(&mut self, script: &ScriptEntry, key: ScriptKey) -> Called {
        let frames = vec![Frame::CALLERS; OUTER_SCOPES];
        let unknown = key.1.is_none().then(|| self.builder.local("scope", &Shape::Text));
        let this =
            unknown.map_or(Frame::entered(key.1.unwrap_or_default(), None), |it| Frame::named(Entity::unknown(it)));
        let own = Context {
            name: script.name().to_owned(),
            phase: Phase::Effect,
            frames,
            from_kind: key.2,
            ..Context::default()
        };
        let caller = std::mem::replace(&mut self.context, own);
        let body = super::spanned(self.in_frame(this, |it| it.effects(script.entries(), &[])), script.key.span);
        let own = std::mem::replace(&mut self.context, caller);
        let locals = [unknown].into_iter().chain(own.frames.iter().rev().map(|frame| frame.local));
        let scopes = locals.enumerate().filter_map(|(steps, local)| Some((steps, local?))).collect();
        let called = Called { body: body.into(), scopes, draws: own.draws > 0, uses: own.uses };
        self.called.insert(key, called.clone());
        called
    }

    /// The `text` of a `meta_effect`, with each blank filled in that stands for a fixed word, or is one whole variable.
    pub(super) fn filled_in(entry: &ScriptEntry) -> Option<ScriptEntry> {
        let mut text = entry.get("text")?.clone();
        for given in entry.entries().iter().filter(|it| !matches!(it.name(), "text" | "debug")) {
            given.word().inspect(|value| fill(&mut text, &format!("[{}]", given.name()), &value.text));
        }
        Some(text)
    }

    pub fn meta_effect(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let text = Self::filled_in(entry)?;
        Some(self.effects(text.entries(), &[]))
    }
}

fn fill(entry: &mut ScriptEntry, blank: &str, value: &str) {
    let variable = value.strip_prefix('[').and_then(|it| it.strip_suffix(']')).and_then(|inner| {
        let inner = inner.split('|').next()?;
        let named = [".gettokenkey", ".gettag", ".getid"].into_iter().find_map(|ending| inner.strip_suffix(ending));
        let name = named.or(Some(inner).filter(|it| it.starts_with('?') && !it.contains(".get")))?;
        Some(name.strip_prefix('?').map_or(name.to_owned(), |name| format!("var:{}", name.trim_start_matches("var:"))))
    });
    let fill_word = |word: &mut Word| match &variable {
        Some(variable) if word.text == blank => word.text = variable.into(),
        _ if !value.contains('[') && word.text.len() < Lowerer::LONGEST_NAME => {
            word.text = word.text.replace(blank, value).into()
        }
        _ => {}
    };
    if entry.is_block() || variable.is_none() {
        fill_word(&mut entry.key);
    }
    // Only a number, a country and the like can be a variable.
    let takes_a_name =
        entry.name().ends_with("_flag") || entry.name().ends_with("_event") || matches!(entry.name(), "id" | "flag");
    match &mut entry.value {
        Value::Word(word) if variable.is_none() || !takes_a_name => fill_word(word),
        Value::Block(inner) => inner.iter_mut().for_each(|inner| fill(inner, blank, value)),
        _ => {}
    }
}
