//! What a name stands for, and whose it is.

use super::expr::TypedExpr;
use super::types::{Typed, Typing};
use super::{Checker, Permissions};
use crate::model::{Expr, ExprKind, KindId, Statement, StatementKind, Target, Type, VariableId};
use crate::script::ast::{self, Owner, Path};
use crate::script::parse::unspaced;
use crate::script::vocabulary::ID_SUFFIX;
use crate::source::{Diagnostic, Span};

/// What a name with no dot stands for.
pub enum Meaning {
    /// It belongs to the entity in scope.
    Own(ExprKind, Typing),
    /// A local, or a part of the date.
    Free(ExprKind, Typing),
    /// With the number of its definition.
    Constant(usize),
    /// A local whose declaration has a mistake.
    Faulty,
}

/// Whom the last name of a path belongs to.
pub enum Holder {
    /// The path has no dot.
    Scope,
    World,
    Entity(KindId, Box<Expr>),
}

impl Holder {
    pub fn entity((id, typing): Typed) -> Self {
        Self::Entity(typing.kind_or_nation(), Box::new(id))
    }

    pub fn kind(&self, setting: Permissions) -> KindId {
        match self {
            Self::Scope => setting.scope,
            Self::World => KindId::WORLD,
            Self::Entity(kind, _) => *kind,
        }
    }

    /// An expression, with the holder in scope.
    pub fn reading(self, inner: ExprKind, span: Span) -> ExprKind {
        let Self::Entity(kind, id) = self else { return inner };
        ExprKind::Within(Target::Named(kind, id), Box::new(Expr::new(inner, span)))
    }

    /// Puts the holder in scope for the statements from `first` on.
    pub fn enclose(self, statements: &mut Vec<Statement>, first: usize, span: Span) {
        if let Self::Entity(kind, id) = self {
            let body = statements.split_off(first);
            statements.push(Statement { kind: StatementKind::Within(Target::Named(kind, id), body), span });
        }
    }
}

impl Checker<'_> {
    /// A variable of a kind, or the id of one of its members.
    pub(super) fn member(&self, kind: KindId, name: &str) -> Option<(ExprKind, Typing)> {
        match self.variables[kind.index()].get(name) {
            Some(&variable) => Some((ExprKind::Variable(variable), Typing::of(self.world.variable(variable)))),
            None if kind != KindId::WORLD && name.strip_suffix(ID_SUFFIX) == Some(&self.world.kind(kind).noun) => {
                Some((ExprKind::Id, Typing::entity(kind)))
            }
            None => None,
        }
    }

    pub(super) fn lookup(&self, name: &str, scope: KindId) -> Option<Meaning> {
        if let Some(local) = self.find_local(name) {
            let read = |typing| Meaning::Free(ExprKind::Variable(local.variable), typing);
            return Some(local.typing.map_or(Meaning::Faulty, read));
        }
        if scope != KindId::WORLD
            && let Some((kind, typing)) = self.member(scope, name)
        {
            return Some(Meaning::Own(kind, typing));
        }
        let of_date = match name {
            _ if let Some(&constant) = self.definitions.constants.get(name) => {
                return Some(Meaning::Constant(constant));
            }
            "year" => ExprKind::Year,
            "month" => ExprKind::Month,
            "day" => ExprKind::Day,
            _ => return None,
        };
        Some(Meaning::Free(of_date, Type::Number.into()))
    }

    /// The constant that a path with a dot names.
    pub(super) fn dotted_constant(&self, path: &Path) -> Option<usize> {
        if path.owner.is_none() || self.definitions.constants.is_empty() {
            return None;
        }
        self.definitions.constants.get(&*unspaced(self.sources, path.span())).copied()
    }

    /// What a name with no dot reads, which may be a variable that still needs a key.
    fn plain_name(&mut self, span: Span, setting: Permissions) -> TypedExpr {
        match self.lookup(self.text(span), setting.scope) {
            Some(Meaning::Own(kind, typing)) => self.in_scope(span, setting).map(|()| (kind, typing)),
            Some(Meaning::Free(kind, typing)) => {
                self.uses.reads_day |= matches!(kind, ExprKind::Day);
                Some((kind, typing))
            }
            Some(Meaning::Constant(constant)) => self.constant(constant, span),
            Some(Meaning::Faulty) => None,
            None => self.unknown_variable(span, None, setting),
        }
    }

    /// The same for the last name of a path.
    pub(super) fn last_name(&mut self, path: &Path, holder: &Holder, setting: Permissions) -> TypedExpr {
        if let Holder::Scope = holder {
            return self.plain_name(path.name, setting);
        }
        let kind = holder.kind(setting);
        let member = self.member(kind, self.text(path.name));
        member.or_else(|| self.unknown_variable(path.name, Some((kind, path.span())), setting))
    }

    /// `whole` is the expression or the statement that the path begins.
    pub(super) fn holder(
        &mut self,
        path: &Path,
        whole: Span,
        is_statement: bool,
        setting: Permissions,
    ) -> Option<Holder> {
        let (id, typing) = match &path.owner {
            None => return Some(Holder::Scope),
            Some(Owner::Name(span)) if self.text(*span) == "world" => return Some(Holder::World),
            Some(Owner::Name(span)) if !self.is_a_name_anywhere(self.text(*span), setting) => {
                return self.unknown_owner(path, whole, is_statement, setting);
            }
            &Some(Owner::Name(name)) => {
                let (kind, typing) = self.name(&Path { owner: None, name }, None, name, setting)?;
                (Expr::new(kind, name), typing)
            }
            Some(Owner::Expr(expr)) => self.value(expr, setting)?,
        };
        if typing.of_type == Type::String {
            let id = self.conform((id, typing), Typing::entity(typing.kind_or_nation()), setting)?;
            return Some(Holder::entity((id, typing)));
        }
        let written = self.text(id.span);
        let (what, help) = match typing.of_type {
            Type::Set => {
                ("a set", format!("go through its members, as in `every {written} {{ ... }}` or `any({written}, ...)`"))
            }
            other => (other.described(), "a dot can follow an entity, `world` or a journal".to_owned()),
        };
        let diagnostic = Diagnostic::error("type", format!("`{written}` is {what}, so no dot can follow it"));
        self.fail(diagnostic.at(path.span()).help(help))
    }

    /// A path, with any key after it.
    pub(super) fn name(&mut self, path: &Path, key: Option<&ast::Expr>, span: Span, setting: Permissions) -> TypedExpr {
        let (holder, (read, typing)) = match self.dotted_constant(path) {
            Some(constant) => (Holder::Scope, self.constant(constant, span)?),
            None => {
                let holder = self.holder(path, span, false, setting)?;
                let read = self.last_name(path, &holder, setting)?;
                (holder, read)
            }
        };
        let variable = if let ExprKind::Variable(variable) = read { Some(variable) } else { None };
        let (Some(key), Some(variable)) = (self.key(variable, path, key, setting)?, variable) else {
            return Some((holder.reading(read, span), typing));
        };
        let Holder::Entity(..) = holder else { return Some((ExprKind::Element(variable, Box::new(key)), typing)) };
        // The key is of this scope, and not of the holder's.
        let local = self.new_local(self.text(key.span), Type::String.into());
        let element = ExprKind::Element(variable, Box::new(Expr::new(ExprKind::Variable(local), key.span)));
        let body = Expr::new(holder.reading(element, span), span);
        Some((self.bind(vec![(local, key)], body).kind, typing))
    }

    /// Checks that a path has a key if, and only if, its variable has a value for each member of a kind.
    pub(super) fn key(
        &mut self,
        variable: Option<VariableId>,
        path: &Path,
        key: Option<&ast::Expr>,
        setting: Permissions,
    ) -> Option<Option<Expr>> {
        let variable = variable.map(|variable| self.world.variable(variable));
        let (problem, help) = match (variable.and_then(|variable| variable.per), key) {
            (None, None) => return Some(None),
            (Some(kind), Some(key)) => return self.entity(key, kind, setting).map(Some),
            (Some(kind), None) => (
                format!("has a value for each {}", self.world.kind(kind).noun),
                format!("say which, as in `{}[other]`", self.text(path.span())),
            ),
            (None, Some(key)) if variable.is_some_and(|variable| variable.of_type == Type::Set) => (
                "is a set, and takes no `[ ]`".to_owned(),
                format!("ask what it holds with `has({}, {})`", self.text(path.span()), self.text(key.span)),
            ),
            (None, Some(_)) => (
                "is a single value, and takes no `[ ]`".to_owned(),
                "for a value for each nation, declare it like `{ per = \"nation\", default = 0 }`".to_owned(),
            ),
        };
        let diagnostic = Diagnostic::error("type", format!("`{}` {problem}", self.text(path.span())));
        self.fail(diagnostic.at(path.span()).help(help))
    }

    /// Takes note that something needs the entity in scope, and reports it if there is none.
    pub(super) fn in_scope(&mut self, span: Span, setting: Permissions) -> Option<()> {
        self.body.usage.needs_scope |= setting.is_outermost;
        if setting.scope == KindId::WORLD { self.out_of_scope(span, KindId::NATION, setting) } else { Some(()) }
    }

    /// Checks that something which belongs to a kind is used with one of its members.
    pub(super) fn held_by(&mut self, holder: &Holder, kind: KindId, span: Span, setting: Permissions) -> Option<()> {
        match holder {
            _ if holder.kind(setting) != kind => {}
            Holder::Scope => return self.in_scope(span, setting),
            _ => return Some(()),
        }
        match holder {
            Holder::Scope => self.out_of_scope(span, kind, setting),
            _ => self.of_another_kind(span, kind, holder.kind(setting)),
        }
    }
}
