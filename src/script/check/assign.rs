//! Statements that give a value to a variable or a local.

use smallvec::SmallVec;

use super::locals::Origin;
use super::names::{Holder, Meaning};
use super::types::{Typed, Typing};
use super::{Checker, Permissions};
use crate::model::{Binary, Expr, ExprKind, KindId, Statement, StatementKind, Symbol, Type, VariableId};
use crate::script::ast::{self, Assignment, Path};
use crate::source::{Diagnostic, Span};

type Members = SmallVec<[Expr; 4]>;

impl Checker<'_> {
    pub(super) fn let_statement(
        &mut self,
        name: Span,
        value: &ast::Expr,
        span: Span,
        setting: Permissions,
        out: &mut Vec<Statement>,
    ) -> Option<()> {
        if let ast::ExprKind::List(members) = &value.kind {
            let (members, typing) = self.list(members, Type::Set.into(), setting);
            let set = self.declare(name, Some(typing), Origin::Let, setting)?;
            self.refill(set, members, span, out);
            return self.check_local_set(typing, span, setting);
        }
        let (value, typing) = self.right_side(value, setting, out).unzip();
        let is_nobody =
            typing == Some(Type::String.into()) && value.as_ref()?.as_constant() == Some(Symbol::NOBODY.value());
        let local = self.declare(name, typing, if is_nobody { Origin::LetOfNobody } else { Origin::Let }, setting)?;
        self.emit(StatementKind::Assign(local, value?), span, out);
        self.check_local_set(typing?, span, setting)
    }

    fn check_local_set(&mut self, typing: Typing, span: Span, setting: Permissions) -> Option<()> {
        if typing.of_type == Type::Set && setting.rule_of.is_some() { self.not_simultaneous(span) } else { Some(()) }
    }

    /// The members of a list for this set. If the set has no kind, it takes that of the first.
    fn list(&mut self, written: &[ast::Expr], mut set: Typing, setting: Permissions) -> (Members, Typing) {
        let mut members = Members::new();
        for member in written {
            let Some((id, found)) = self.value(member, setting) else { continue };
            let of_written =
                || self.world.kind_of(Symbol::from_value(id.as_constant().filter(|_| found.of_type == Type::String)?));
            set.kind = set.kind.or(found.kind).or_else(of_written).or(Some(KindId::NATION));
            members.extend(self.member_of(set, (id, found), setting));
        }
        (members, Typing { kind: Some(set.kind_or_nation()), ..set })
    }

    fn refill(&mut self, set: VariableId, members: Members, span: Span, out: &mut Vec<Statement>) {
        let included = members.into_iter().map(|member| StatementKind::Include { set, member, included: true });
        out.extend([StatementKind::Clear(set)].into_iter().chain(included).map(|kind| Statement { kind, span }));
    }

    /// A `create` runs first, and leaves the new entity's id in a local.
    fn right_side(&mut self, value: &ast::Expr, setting: Permissions, out: &mut Vec<Statement>) -> Option<Typed> {
        let (ast::ExprKind::Create(kind, body), span) = (&value.kind, value.span) else {
            return self.value(value, setting);
        };
        if setting.rule_of.is_some() {
            return self.not_simultaneous(span);
        }
        let name = *kind;
        let (kind, body) = self.creation(name, body, setting)?;
        let (mut statements, typing) = (Vec::new(), Typing::entity(kind));
        let id = self.stored((Expr::new(ExprKind::Id, name), typing), &mut statements);
        statements.extend(body);
        out.push(Statement { kind: StatementKind::Create(kind, statements), span });
        Some((Expr { span, ..id }, typing))
    }

    pub(super) fn assign(
        &mut self,
        written: &Assignment,
        span: Span,
        setting: Permissions,
        out: &mut Vec<Statement>,
    ) -> Option<()> {
        let Assignment { target, key, operator, value } = written;
        let (holder, variable, typing) = self.assignable(target, span, setting)?;
        let mut key = self.key(Some(variable), target, key.as_deref(), setting)?;
        let is_elsewhere = matches!(holder, Holder::Entity(..));
        let carry = |checker: &mut Self, value: Expr, typing: Typing, out: &mut Vec<Statement>| match is_elsewhere {
            true => checker.carried((value, typing), out),
            false => value,
        };
        key = key.map(|key| carry(self, key, Type::String.into(), out));
        if let (Type::Set, None, ast::ExprKind::List(members)) = (typing.of_type, operator, &value.kind) {
            let (members, _) = self.list(members, typing, setting);
            let members = members.into_iter().map(|member| carry(self, member, Type::String.into(), out)).collect();
            let first = out.len();
            self.refill(variable, members, span, out);
            holder.enclose(out, first, span);
            return Some(());
        }
        let is_inclusion = typing.of_type == Type::Set && matches!(operator, Some(Binary::Add | Binary::Subtract));
        if operator.is_some() && typing.of_type != Type::Number && !is_inclusion {
            let (name, what) = (self.text(target.span()), typing.of_type.described());
            let diagnostic =
                Diagnostic::error("type", format!("`{name}` is {what}, so it cannot take part in arithmetic"));
            let help = self.quoted_default(variable).unwrap_or("give it a new value with `=`");
            return self.fail(diagnostic.at(target.span()).help(help));
        }
        let (value, found) = self.right_side(value, setting, out)?;
        self.settle_kind(variable, found);
        let value = match is_inclusion {
            true => self.member_of(typing, (value, found), setting)?,
            false => self.conform((value, found), typing, setting)?,
        };
        let mut value = carry(self, value, found, out);
        if let (Some(operator), false) = (*operator, is_inclusion) {
            let current =
                key.clone().map_or(ExprKind::Variable(variable), |key| ExprKind::Element(variable, Box::new(key)));
            let whole = target.span().to(value.span);
            value = Expr::binary(operator, Expr::new(current, target.span()), value, whole);
        }
        let kind = match key {
            _ if is_inclusion => {
                StatementKind::Include { set: variable, member: value, included: *operator == Some(Binary::Add) }
            }
            Some(key) => StatementKind::AssignElement { variable, key, value },
            None => StatementKind::Assign(variable, value),
        };
        let first = out.len();
        self.emit(kind, span, out);
        holder.enclose(out, first, span);
        Some(())
    }

    /// See [`Origin::LetOfNobody`].
    fn settle_kind(&mut self, variable: VariableId, given: Typing) {
        let local = self.body.locals.iter_mut().find(|it| it.variable == variable && it.origin == Origin::LetOfNobody);
        if let Some(local) = local.filter(|_| given.of_type == Type::String && given.kind.is_some()) {
            (local.typing, local.origin) = (Some(given), Origin::Let);
        }
    }

    fn assignable(
        &mut self,
        path: &Path,
        statement: Span,
        setting: Permissions,
    ) -> Option<(Holder, VariableId, Typing)> {
        if self.journal(path).is_some() {
            return self.read_only(path, None);
        }
        let name = self.text(path.name);
        let constant = match path.owner {
            None if self.definitions.constants.is_empty() => None,
            None if let Some(Meaning::Constant(constant)) = self.lookup(name, setting.scope) => Some(constant),
            _ => self.dotted_constant(path),
        };
        if let Some(constant) = constant {
            let help = "for a value that changes in play, declare a variable under `[world]`";
            return self.read_only(path, Some((self.definitions.all[constant].syntax.name, "it is a constant", help)));
        }
        if let Some(local) = self.find_local(name).filter(|it| path.owner.is_none() && it.origin == Origin::Parameter) {
            let help = "copy it with `let`, under another name, and change the copy";
            return self.read_only(path, Some((local.span, "it is a parameter", help)));
        }
        let holder = self.holder(path, statement, true, setting)?;
        // In the world's rule, a nation's variable is refused for the better reason below.
        let scope = if setting.rule_of == Some(KindId::WORLD) { KindId::NATION } else { setting.scope };
        let (ExprKind::Variable(variable), typing) = self.last_name(path, &holder, Permissions { scope, ..setting })?
        else {
            return self.read_only(path, None);
        };
        if let Some(kind) = setting.rule_of {
            self.check_simultaneous(kind, &holder, variable, path.span())?;
        }
        Some((holder, variable, typing))
    }

    /// `cause` is a declaration, what it makes of the name, and the fix.
    fn read_only<T>(&mut self, path: &Path, cause: Option<(Span, &str, &str)>) -> Option<T> {
        let message = format!("`{}` can be read, but not set", self.text(path.span()));
        let diagnostic = Diagnostic::error("read-only", message).at(path.span());
        self.fail(
            cause.into_iter().fold(diagnostic, |it, (declared, what, help)| it.related(declared, what).help(help)),
        )
    }
}
