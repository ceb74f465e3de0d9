//! Parameters, `let` names, and the locals that lowering needs for itself.

use super::limits::MAX_LOCALS;
use super::types::{Typed, Typing};
use super::{Checker, Permissions};
use crate::model::{Expr, ExprKind, KindId, Statement, StatementKind, Target, Type, VariableId};
use crate::script::ast;
use crate::script::vocabulary::{BUILT_IN_VALUES, is_reserved, meaning};
use crate::source::{Diagnostic, Span, grouped};

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Parameter,
    Let,
    /// `let best = ""`, which takes the kind of the first entity that it is given.
    LetOfNobody,
}

#[derive(Clone, Copy)]
pub struct Local {
    /// Where its name is declared.
    pub span: Span,
    pub variable: VariableId,
    /// `None` if its declaration has a mistake.
    pub typing: Option<Typing>,
    pub origin: Origin,
}

impl Checker<'_> {
    pub(super) fn new_local(&mut self, name: &str, typing: Typing) -> VariableId {
        let mut id = self.world.add_local(name, typing.of_type);
        if let Some(spare) = self.spare_locals.pop() {
            self.world.variables.swap_remove(spare.index());
            id = spare;
        }
        if typing.of_type == Type::Set {
            self.world.variables[id.index()].refers_to = typing.kind;
        }
        id
    }

    pub(super) fn name_of(&self, local: &Local) -> &str {
        &self.world.variable(local.variable).name
    }

    pub(super) fn find_local(&self, name: &str) -> Option<&Local> {
        self.body.locals.iter().find(|local| self.name_of(local) == name)
    }

    /// Makes a local whose name none of `others` has.
    fn named_local(&mut self, span: Span, typing: Option<Typing>, origin: Origin, others: &[Local]) -> Option<Local> {
        let name = self.text(span);
        if ["true", "false", "world"].contains(&name) || meaning(&BUILT_IN_VALUES, name).is_some() && is_reserved(name)
        {
            let diagnostic = Diagnostic::error("name", format!("`{name}` is a word of the language")).at(span);
            return self.fail(diagnostic.help("choose another name"));
        }
        if others.len() == MAX_LOCALS {
            let message = format!("more than {} parameters and `let` names are in reach", grouped(MAX_LOCALS as u64));
            return self.give_up(Diagnostic::error("limit", message).at(span).help("split this into smaller parts"));
        }
        if let Some(first) = others.iter().find(|other| self.name_of(other) == name) {
            let help = match (origin, first.origin) {
                (Origin::Parameter, _) | (_, Origin::Parameter) => "choose another name",
                _ => "choose another name; or, to give that one a new value, leave out `let`",
            };
            let diagnostic = Diagnostic::error("repeated-id", format!("the name `{name}` is taken already")).at(span);
            return self.fail(diagnostic.related(first.span, "by this").help(help));
        }
        let variable = self.new_local(name, typing.unwrap_or(Type::Number.into()));
        Some(Local { span, variable, typing, origin })
    }

    pub(super) fn parameters(&mut self, written: &[ast::Parameter]) -> Vec<Local> {
        let mut parameters = Vec::new();
        for parameter in written.iter().take(MAX_LOCALS + 1) {
            let typing = self.type_named(parameter.of_type);
            parameters.extend(self.named_local(parameter.name, typing, Origin::Parameter, &parameters));
        }
        parameters.iter().for_each(|parameter| self.uses.texts.give_anything(parameter.variable));
        parameters
    }

    /// One that another front end has made.
    pub(super) fn adopted_parameter(&self, variable: VariableId, span: Span) -> Local {
        Local { span, variable, typing: Some(Typing::of(self.world.variable(variable))), origin: Origin::Parameter }
    }

    /// Brings a `let` name into reach, until [`end_locals`](Self::end_locals).
    pub(super) fn declare(
        &mut self,
        span: Span,
        typing: Option<Typing>,
        origin: Origin,
        setting: Permissions,
    ) -> Option<VariableId> {
        let (name, others) = (self.text(span), std::mem::take(&mut self.body.locals));
        let local = self.named_local(span, typing, origin, &others);
        self.body.locals = others;
        self.body.locals.push(local?);
        if setting.scope != KindId::WORLD && self.variables[setting.scope.index()].contains_key(name) {
            let diagnostic =
                Diagnostic::warning("hidden-variable", format!("this hides the variable `{name}`")).at(span);
            let help = "to set the variable, leave out `let`; or else choose another name";
            self.diagnostics.push(diagnostic.label("so the variable itself is left as it is").help(help));
        }
        typing.and(local).map(|local| local.variable)
    }

    /// Takes all but the first `kept` locals out of reach.
    pub(super) fn end_locals(&mut self, kept: usize) {
        self.body.ended.extend(self.body.locals.drain(kept..).map(|local| local.span));
    }

    /// Works a value out now, and gives an expression that reads it.
    pub(super) fn stored(&mut self, (value, typing): Typed, out: &mut Vec<Statement>) -> Expr {
        if value.as_constant().is_some() {
            return value;
        }
        let (local, span) = (self.new_local(self.text(value.span), typing), value.span);
        self.emit(StatementKind::Assign(local, value), span, out);
        Expr::new(ExprKind::Variable(local), span)
    }

    /// A value of this scope, for a statement that will have another.
    pub(super) fn carried(&mut self, value: Typed, out: &mut Vec<Statement>) -> Expr {
        if self.is_same_in_any_scope(&value.0) { value.0 } else { self.stored(value, out) }
    }

    fn is_same_in_any_scope(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Constant(_) | ExprKind::Year | ExprKind::Month | ExprKind::Day => true,
            ExprKind::Within(Target::This, inner) => !inner.has_parts() && !matches!(inner.kind, ExprKind::Random(_)),
            ExprKind::Variable(variable) => self.world.variable(*variable).kind == KindId::WORLD,
            ExprKind::Unary(_, a) => self.is_same_in_any_scope(a),
            ExprKind::Binary(_, a, b) => self.is_same_in_any_scope(a) && self.is_same_in_any_scope(b),
            _ => false,
        }
    }
}
