//! Blocks, and the statements that hold others.

use super::expr::combined;
use super::instance::Lowered;
use super::names::Holder;
use super::types::{Typing, can_be_added_to};
use super::{Checker, Permissions};
use crate::model::{Binary, Draw, Expr, ExprKind, KindId, Statement, StatementKind, Symbol, Target, Type};
use crate::script::ast::{self, Argument, Block, Path};
use crate::source::{Diagnostic, Span, toml_key};

type Branch = (ast::Expr, Vec<ast::Statement>);

impl Checker<'_> {
    /// A firing has draws of its own, so each block numbers its draws from the start.
    pub(super) fn effect(&mut self, block: &Block, field: &'static str, kind: KindId) -> Vec<Statement> {
        self.body.draws.counts.clear();
        self.body.draws.name = field.into();
        self.statements(block.statements(field), Permissions::statements_of(kind))
    }

    pub(super) fn statements(&mut self, statements: &[ast::Statement], setting: Permissions) -> Vec<Statement> {
        let (mut checked, outer) = (Vec::with_capacity(statements.len()), self.body.locals.len());
        let inner = Permissions { blocks: setting.blocks + 1, ..setting };
        for statement in statements {
            self.statement(statement, inner, &mut checked);
        }
        self.end_locals(outer);
        checked
    }

    pub(super) fn emit(&mut self, kind: StatementKind, span: Span, out: &mut Vec<Statement>) {
        self.uses.texts.note(out.push_mut(Statement { kind, span }), self.world);
    }

    pub(super) fn statement(
        &mut self,
        statement: &ast::Statement,
        setting: Permissions,
        out: &mut Vec<Statement>,
    ) -> Option<()> {
        let (span, usage) = (statement.span, &mut self.body.usage);
        (usage.size, usage.depth) = (usage.size + 1, usage.depth.max(usize::from(setting.blocks).saturating_sub(1)));
        let kind = match &statement.kind {
            ast::StatementKind::Assign(assignment) => return self.assign(assignment, span, setting, out),
            ast::StatementKind::Let(name, value) => return self.let_statement(*name, value, span, setting, out),
            ast::StatementKind::If(branches, otherwise) => {
                let branches =
                    branches.iter().map(|(condition, body)| self.guarded(condition, body, setting)).collect();
                StatementKind::If(branches, self.statements(otherwise, setting))
            }
            ast::StatementKind::Draw(branches) => self.draw(branches, span, setting, out),
            _ if setting.rule_of.is_some() => return self.not_simultaneous(span),
            ast::StatementKind::Call(path, arguments) => return self.command(path, arguments, span, setting, out),
            ast::StatementKind::Raise(path, arguments) => {
                let (holder, hook) = (self.holder(path, span, true, setting)?, self.hook_named(path.name, &[])?);
                return self.run(hook, (holder, path), arguments, span, setting, out);
            }
            ast::StatementKind::Each { only_one, group, weight, body } => {
                let (site, members) = (only_one.then(|| self.body.next_site()), self.members(group, setting));
                let (checked, inner) = (self.group(group, members, setting), setting.within(members.kind()));
                // Had it been of another kind, all of the body would seem wrong.
                if checked.is_none() && !self.has_only_nations() {
                    return None;
                }
                let weight = weight.as_ref().and_then(|weight| self.typed(weight, Type::Number, inner)).map(Box::new);
                let body = self.statements(body, inner);
                checked?.each(site.map(|site| Draw { site, weight }), body, group.span)
            }
            ast::StatementKind::Within(id, body) => {
                let id = self.entity(id, KindId::NATION, setting);
                let body = self.statements(body, setting.within(KindId::NATION));
                StatementKind::Within(Target::Named(KindId::NATION, Box::new(id?)), body)
            }
            ast::StatementKind::With(id, body) => {
                let (id, typing) = self.value(id, setting)?;
                let written = id.as_constant().filter(|_| typing.of_type == Type::String);
                let kind = written
                    .and_then(|id| self.world.kind_of(Symbol::from_value(id)))
                    .unwrap_or(typing.kind_or_nation());
                let id = self.conform((id, typing), Typing::entity(kind), setting)?;
                StatementKind::Within(Target::Named(kind, Box::new(id)), self.statements(body, setting.within(kind)))
            }
            ast::StatementKind::While(condition, body) => {
                let (condition, body) = self.guarded(condition, body, setting);
                StatementKind::While(condition, body)
            }
            ast::StatementKind::Create(kind, body) => {
                let (kind, body) = self.creation(*kind, body, setting)?;
                StatementKind::Create(kind, body)
            }
        };
        out.push(Statement { kind, span });
        Some(())
    }

    fn guarded(
        &mut self,
        condition: &ast::Expr,
        body: &[ast::Statement],
        setting: Permissions,
    ) -> (Expr, Vec<Statement>) {
        let checked = self.typed(condition, Type::Boolean, setting);
        (checked.unwrap_or(Expr::constant(0.0, condition.span)), self.statements(body, setting))
    }

    /// One number is drawn below the sum of the weights, and the first branch whose running sum is above it runs.
    fn draw(
        &mut self,
        branches: &[Branch],
        span: Span,
        setting: Permissions,
        out: &mut Vec<Statement>,
    ) -> StatementKind {
        let random = Expr::new(ExprKind::Random(self.body.next_site()), span);
        let (mut sum, mut bounded) = (Expr::constant(0.0, span), Vec::new());
        for (weight, body) in branches {
            let (zero, at) = (Expr::constant(0.0, weight.span), weight.span);
            let weight = self.typed(weight, Type::Number, setting).unwrap_or(zero.clone());
            let next = combined(Binary::Add, sum, combined(Binary::Max, weight, zero, at), at);
            sum = self.stored((next, Type::Number.into()), out);
            bounded.push((sum.clone(), self.statements(body, setting)));
        }
        let drawn = self.new_local("draw", Type::Number.into());
        self.emit(StatementKind::Assign(drawn, Expr::binary(Binary::Multiply, random, sum, span)), span, out);
        let branch = |(bound, body): (Expr, _)| {
            let at = bound.span;
            (Expr::binary(Binary::Less, Expr::new(ExprKind::Variable(drawn), at), bound, at), body)
        };
        StatementKind::If(bounded.into_iter().map(branch).collect(), Vec::new())
    }

    pub(super) fn creation(
        &mut self,
        name: Span,
        body: &[ast::Statement],
        setting: Permissions,
    ) -> Option<(KindId, Vec<Statement>)> {
        let kind = self.kind_named(name, &[])?;
        if self.world.kind(kind).spares.is_some() {
            return Some((kind, self.statements(body, setting.within(kind))));
        }
        let help = match kind {
            KindId::WORLD => "name a kind that mod.toml declares".to_owned(),
            _ if !can_be_added_to(self.world) => "a game has only the entities that its own files list".to_owned(),
            _ => format!("say how many may be made, with `most` under `[kinds.{}]`", toml_key(self.text(name))),
        };
        self.fail(Diagnostic::error("type", format!("{} cannot be created", self.a_member(kind))).at(name).help(help))
    }

    /// Calls a procedure, or raises a hook.
    pub(super) fn run(
        &mut self,
        callable: usize,
        (holder, path): (Holder, &Path),
        arguments: &[Argument],
        span: Span,
        setting: Permissions,
        out: &mut Vec<Statement>,
    ) -> Option<()> {
        let values = self.arguments_of(callable, arguments, span, setting);
        let (instance, site) = self.enter(callable, &holder, path.name, setting)?;
        let Lowered::Statements(body) = &instance.lowered else { return None };
        if body.is_empty() {
            return Some(());
        }
        for (parameter, value) in self.definitions.all[callable].parameters.clone().iter().zip(values?) {
            self.emit(StatementKind::Assign(parameter.variable, value), span, out);
        }
        let first = out.len();
        out.push(Statement { kind: StatementKind::Routine(body.clone(), site), span });
        holder.enclose(out, first, span);
        Some(())
    }
}
