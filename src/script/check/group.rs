//! Groups: the members of a set or a kind, or the nations for which a condition holds.

use super::expr::TypedExpr;
use super::names::Meaning;
use super::types::Typing;
use super::{Checker, Permissions};
use crate::model::limits::MAX_NESTED_AGGREGATES;
use crate::model::{Aggregate, Draw, Expr, ExprKind, KindId, Statement, StatementKind, Type, Unary};
use crate::script::ast::{self, Argument, Owner, Path};
use crate::script::vocabulary::{Function, Parameter};
use crate::source::{Diagnostic, Span};

/// How a group is written, before any `where`.
#[derive(Clone, Copy, PartialEq)]
pub enum Members {
    OfKind(KindId),
    OfSet(KindId),
    /// The nations for which a condition holds.
    Nations,
}

impl Members {
    pub fn kind(self) -> KindId {
        match self {
            Self::OfKind(kind) | Self::OfSet(kind) => kind,
            Self::Nations => KindId::NATION,
        }
    }
}

pub struct Group {
    kind: KindId,
    set: Option<Expr>,
    /// With each member in scope.
    filter: Option<Expr>,
}

impl Group {
    pub fn each(self, one_of: Option<Draw>, body: Vec<Statement>, span: Span) -> StatementKind {
        let condition = self.filter.unwrap_or(Expr::constant(1.0, span));
        StatementKind::Each { kind: self.kind, among: self.set, condition, one_of, body }
    }
}

fn without_filter(group: &ast::Expr) -> (&ast::Expr, Option<&ast::Expr>) {
    if let ast::ExprKind::Where(members, filter) = &group.kind { (members, Some(filter)) } else { (group, None) }
}

fn both(first: Option<Expr>, second: Option<Expr>, span: Span) -> Option<Expr> {
    match (first, second) {
        // One with a single part is the call of a function.
        (Some(Expr { kind: ExprKind::And(mut parts), .. }), Some(second)) if parts.len() > 1 => {
            parts.push(second);
            Some(Expr::new(ExprKind::And(parts), span))
        }
        (Some(first), Some(second)) => Some(Expr::new(ExprKind::And(vec![first, second]), span)),
        (first, second) => first.or(second),
    }
}

impl Checker<'_> {
    /// A set is read in the present scope and a condition in each nation's, so this is settled before either is checked.
    pub(super) fn members(&mut self, group: &ast::Expr, setting: Permissions) -> Members {
        let (written, _) = without_filter(group);
        match self.peek(written, setting) {
            Some(set @ Typing { of_type: Type::Set, .. }) => Members::OfSet(set.kind_or_nation()),
            _ => self.kind_of_group(written).map_or(Members::Nations, Members::OfKind),
        }
    }

    /// A link often has the name of its kind, but a condition of that name is still a condition.
    fn kind_of_group(&self, written: &ast::Expr) -> Option<KindId> {
        let ast::ExprKind::Name(Path { owner: None, name }) = written.kind else { return None };
        let kind = self.world.find_kind(self.text(name))?;
        match self.lookup(self.text(name), KindId::NATION) {
            Some(Meaning::Own(_, typing) | Meaning::Free(_, typing)) if typing.of_type == Type::Boolean => None,
            _ => Some(kind),
        }
    }

    /// The type of an expression that could be a set, or could stand before a dot. It is not checked.
    fn peek(&mut self, expr: &ast::Expr, setting: Permissions) -> Option<Typing> {
        let of_name = |checker: &Self, name: Span| match checker.lookup(checker.text(name), setting.scope)? {
            Meaning::Own(_, typing) | Meaning::Free(_, typing) => Some(typing),
            Meaning::Constant(_) | Meaning::Faulty => Some(Type::String.into()),
        };
        match &expr.kind {
            ast::ExprKind::Name(path) | ast::ExprKind::Element(path, _) => {
                let kind = match &path.owner {
                    None => return of_name(self, path.name),
                    Some(Owner::Name(owner)) if self.text(*owner) == "world" => KindId::WORLD,
                    Some(Owner::Name(owner)) => of_name(self, *owner)?.kind_or_nation(),
                    Some(Owner::Expr(owner)) => self.peek(owner, setting)?.kind_or_nation(),
                };
                self.member(kind, self.text(path.name)).map(|member| member.1)
            }
            ast::ExprKind::Call(path, arguments) => match self.text(path.name) {
                "this" => self.peek(&arguments.last()?.value, setting.within(setting.this?)),
                "from" | "nation" => self.peek(&arguments.last()?.value, setting.within(KindId::NATION)),
                name => self.result_of(self.find_callable(name)?, path.name, setting),
            },
            _ => None,
        }
    }

    pub(super) fn group(&mut self, group: &ast::Expr, members: Members, setting: Permissions) -> Option<Group> {
        let ((written, filter), kind) = (without_filter(group), members.kind());
        let inner = setting.within(kind);
        let listed = match members {
            Members::OfKind(_) => Some((None, None)),
            Members::Nations => self.typed(written, Type::Boolean, inner).map(|condition| (None, Some(condition))),
            Members::OfSet(_) => {
                let exists = self.world.kind(kind).exists.map(|it| Expr::new(ExprKind::Variable(it), written.span));
                self.typed(written, Type::Set, setting).map(|set| (Some(set), exists))
            }
        };
        if listed.is_none() && !self.has_only_nations() {
            return None;
        }
        let filter = filter.map_or(Some(None), |filter| self.typed(filter, Type::Boolean, inner).map(Some));
        let (set, condition) = listed?;
        Some(Group { kind, set, filter: both(condition, filter?, group.span) })
    }

    pub(super) fn too_many_aggregates<T>(&mut self, span: Span) -> Option<T> {
        let message = format!("`any`, `all`, `count` and `sum` are nested more than {MAX_NESTED_AGGREGATES} deep");
        let help = "work out the inner one in a monthly rule, and keep it in a variable";
        self.fail(Diagnostic::error("limit", message).at(span).help(help))
    }

    /// `any`, `sum` and their like, with one argument or two.
    pub(super) fn aggregate(
        &mut self,
        (function, fold): (&Function, Aggregate),
        arguments: &[Argument],
        span: Span,
        setting: Permissions,
    ) -> TypedExpr {
        if usize::from(setting.aggregates) == MAX_NESTED_AGGREGATES {
            return self.too_many_aggregates(Span { end: span.start + function.name.len() as u32, ..span });
        }
        let setting = Permissions { aggregates: setting.aggregates + 1, ..setting };
        let takes = if function.parameters == [Parameter::Of(Type::Boolean)] { Type::Boolean } else { Type::Number };
        let first = &arguments[0].value;
        let members = self.members(first, setting);
        let is_a_group = members != Members::Nations || without_filter(first).1.is_some();
        let (group, asked) = match arguments {
            [_, second] => (self.group(first, members, setting)?, Some(&second.value)),
            _ if !is_a_group => (Group { kind: KindId::NATION, set: None, filter: None }, Some(first)),
            _ if takes == Type::Boolean && fold != Aggregate::All => (self.group(first, members, setting)?, None),
            _ => {
                let diagnostic =
                    Diagnostic::error("arguments", format!("`{}` needs something to ask of each", function.name));
                let asked = if takes == Type::Boolean { "army > 5" } else { "army" };
                return self.fail(diagnostic.at(span).help(format!(
                    "as in `{}({}, {asked})`",
                    function.name,
                    self.text(first.span)
                )));
            }
        };
        let asked = asked.map_or(Some(None), |asked| self.typed(asked, takes, setting.within(group.kind)).map(Some))?;
        let each = match (group.filter, asked) {
            (Some(filter), Some(asked)) if fold == Aggregate::All => {
                let is_left_out = Expr::new(ExprKind::Unary(Unary::Not, Box::new(filter)), first.span);
                Expr::new(ExprKind::Or(vec![is_left_out, asked]), span)
            }
            (Some(filter), Some(asked)) if takes == Type::Number => {
                Expr::new(ExprKind::If(Box::new([filter, asked, Expr::constant(fold.of_none(), span)])), span)
            }
            (filter, asked) => both(filter, asked, span).unwrap_or(Expr::constant(1.0, span)),
        };
        let kind = match group.set {
            Some(set) => ExprKind::Over(fold, Box::new(set), Box::new(each)),
            None => ExprKind::Aggregate(fold, group.kind, Box::new(each)),
        };
        Some((kind, function.gives?.into()))
    }
}
