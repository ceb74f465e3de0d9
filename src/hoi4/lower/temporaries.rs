//! Conditions can set temporary variables, which later conditions read. Each such setting becomes a binding.

use super::scope::{Entity, Frame};
use super::{Lowerer, bind, reads_local};
use crate::hoi4::fields::Field::{Operand, Unread};
use crate::hoi4::fields::NUMBER;
use crate::model::{Expr, VariableId};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::ScriptEntry;

/// Past this many in one condition, the variable keeps a value that is taken to be unknown.
const MAX_BINDINGS: usize = 300;

/// Locals and their values, in order.
pub type Bindings = Vec<(VariableId, Expr)>;

/// A condition, after those of the bindings that it needs.
pub fn after(bindings: Bindings, body: Expr) -> Expr {
    let bound = |body: Expr, (local, value)| if reads_local(&body, local) { bind(local, value, body) } else { body };
    bindings.into_iter().rev().fold(body, bound)
}

fn is_a_setting(entry: &ScriptEntry) -> bool {
    entry.name().ends_with("_temp_variable") && !entry.name().contains("random")
}

impl Lowerer<'_> {
    /// Whether a condition sets a temporary variable, itself or through a scripted trigger.
    pub(super) fn sets_a_temporary(&mut self, entry: &ScriptEntry) -> bool {
        if is_a_setting(entry) {
            return true;
        } else if entry.is_block() {
            return entry.entries().iter().any(|inner| self.sets_a_temporary(inner));
        }
        let Some(&script) = self.input.catalog.triggers.get(entry.name()) else { return false };
        if let Some(&known) = self.sets_temporaries.get(&script.span) {
            return known;
        }
        let sets = self.written_out(script, |it| script.entries().iter().any(|inner| it.sets_a_temporary(inner)));
        self.sets_temporaries.insert(script.span, sets == Some(true));
        sets == Some(true)
    }

    fn bind_anew(&mut self, temporary: VariableId, value: Expr, bindings: &mut Bindings) -> Expr {
        if self.context.bound.len() >= MAX_BINDINGS {
            return Unread.expr();
        }
        let local = self.pooled("binding", self.context.bound.len(), &NUMBER);
        self.context.bound.push((temporary, local));
        bindings.push((local, value));
        local.expr()
    }

    /// Has a temporary variable read as a local, until the caller shortens `bound` again.
    pub(super) fn bind_temporary(&mut self, name: &str, value: Expr, bindings: &mut Bindings) {
        let temporary = self.temporary(name);
        self.bind_anew(temporary, value, bindings);
    }

    /// Binds all that some conditions set. It is set only while `guard` holds.
    pub(super) fn settings(&mut self, entries: &[ScriptEntry], guard: Option<&Expr>, bindings: &mut Bindings) {
        // While a chain of `if` is open: whether none of its branches has been taken.
        let mut is_untaken = guard.cloned();
        for entry in entries {
            let is_a_branch = matches!(entry.name(), "if" | "else_if" | "else");
            if is_a_branch && entries.iter().any(|it| self.sets_a_temporary(it)) {
                let open = if entry.name() == "if" { guard.cloned() } else { is_untaken.take() };
                let limit = self.limit(entry);
                let limit = self.bind_anew(Operand.id(), limit, bindings).differs(0.0);
                let taken = all_of(open.iter().cloned().chain([limit.clone()]));
                is_untaken = Some(all_of(open.into_iter().chain([not(limit)])));
                self.settings(entry.entries(), Some(&taken), bindings);
            } else if self.sets_a_temporary(entry) {
                self.setting(entry, guard, bindings);
            }
        }
    }

    fn setting(&mut self, entry: &ScriptEntry, guard: Option<&Expr>, bindings: &mut Bindings) -> Option<()> {
        if is_a_setting(entry) {
            let (path, operation) = self.operation(entry)?;
            let old = self.read_temporary(path.name);
            let new = operation.apply(old.clone());
            self.bind_temporary(path.name, guard.map_or(new.clone(), |guard| either(guard, new, old)), bindings);
        } else if let Some(&script) = self.input.catalog.triggers.get(entry.name()).filter(|_| !entry.is_block()) {
            self.written_out(script, |it| it.settings(script.entries(), guard, bindings));
        } else if matches!(entry.name(), "and" | "or" | "not" | "limit" | "hidden_trigger" | "custom_trigger_tooltip") {
            self.settings(entry.entries(), guard, bindings);
        } else if let Some(Entity { kind, id }) = self.entity(entry.name()) {
            let id = if self.is_steady(&id) { id } else { self.bind_anew(Operand.id(), id, bindings) };
            self.context.frames.push(Frame::named(Entity { kind, id }));
            self.settings(entry.entries(), guard, bindings);
            self.context.frames.pop();
        } else {
            self.forget(entry, bindings);
        }
        Some(())
    }

    /// What a loop sets is not followed.
    fn forget(&mut self, entry: &ScriptEntry, bindings: &mut Bindings) {
        if let Some((name, _)) = crate::hoi4::survey::operands(entry).filter(|_| is_a_setting(entry)) {
            let value = self.read_temporary(&name.text).plus(Unread);
            self.bind_temporary(&name.text, value, bindings);
        } else if let Some(&script) = self.input.catalog.triggers.get(entry.name()) {
            self.written_out(script, |it| it.forget_all(script, bindings));
        } else {
            self.forget_all(entry, bindings);
        }
    }

    fn forget_all(&mut self, block: &ScriptEntry, bindings: &mut Bindings) {
        for inner in block.entries() {
            if self.sets_a_temporary(inner) {
                self.forget(inner, bindings);
            }
        }
    }

    /// What the `limit` of an effect sets, as statements for the effects that follow it.
    pub(super) fn set_by_limit(&mut self, block: &ScriptEntry) -> Statements {
        let (mark, mut bindings) = (self.context.bound.len(), Bindings::new());
        block.get("limit").inspect(|limit| self.settings(limit.entries(), None, &mut bindings));
        let copies: Vec<_> = self.context.bound.drain(mark..).filter(|it| it.0 != Operand.id()).collect();
        self.context.uses.temporaries.extend(copies.iter().map(|it| it.0));
        let bound = bindings.into_iter().map(|(local, value)| set(local, value));
        steps(bound.chain(copies.into_iter().map(|(temporary, local)| set(temporary, local))))
    }
}
