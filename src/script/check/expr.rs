//! Operators, and the expressions that join others.

use super::locals::Origin;
use super::types::{Typed, Typing};
use super::{Checker, Permissions};
use crate::model::{Binary, Expr, ExprKind, Symbol, Type, Unary};
use crate::script::ast::{self, unescape};
use crate::source::{Diagnostic, Span};

/// `None` once a problem has been reported.
pub type TypedExpr = Option<(ExprKind, Typing)>;

impl Checker<'_> {
    /// An expression of any type.
    pub fn expr(&mut self, expr: &ast::Expr, setting: Permissions) -> Option<(Expr, Type)> {
        self.value(expr, setting).map(|(expr, typing)| (expr, typing.of_type))
    }

    /// An expression that has to be of one type.
    pub fn typed(&mut self, expr: &ast::Expr, wanted: Type, setting: Permissions) -> Option<Expr> {
        let value = self.value(expr, setting)?;
        if value.1.of_type == wanted { Some(value.0) } else { self.conform(value, wanted.into(), setting) }
    }

    pub(super) fn value(&mut self, expr: &ast::Expr, setting: Permissions) -> Option<Typed> {
        let (kind, typing) = self.expr_kind(expr, Permissions { operators: setting.operators + 1, ..setting })?;
        Some((Expr::new(folded(kind), expr.span), typing))
    }

    fn expr_kind(&mut self, expr: &ast::Expr, setting: Permissions) -> TypedExpr {
        let (kind, of_type) = match &expr.kind {
            &ast::ExprKind::Number(value) => (ExprKind::Constant(value), Type::Number),
            &ast::ExprKind::Boolean(value) => (ExprKind::Constant(f64::from(value)), Type::Boolean),
            &ast::ExprKind::Text(span) => {
                (ExprKind::Constant(self.world.symbol(&unescape(self.text(span))).value()), Type::String)
            }
            ast::ExprKind::Name(path) if self.journal(path).is_some() => return self.query(path, &[], expr.span),
            ast::ExprKind::Call(path, arguments) if self.journal(path).is_some() => {
                return self.query(path, arguments, expr.span);
            }
            ast::ExprKind::Name(path) => return self.name(path, None, expr.span, setting),
            ast::ExprKind::Element(path, key) => return self.name(path, Some(key), expr.span, setting),
            ast::ExprKind::Call(path, arguments) => return self.call(path, arguments, expr.span, setting),
            ast::ExprKind::Unary(operator, operand) => {
                let of_type = if *operator == Unary::Not { Type::Boolean } else { Type::Number };
                (ExprKind::Unary(*operator, Box::new(self.typed(operand, of_type, setting)?)), of_type)
            }
            ast::ExprKind::Binary(operator @ (Binary::Equal | Binary::NotEqual), a, b) => {
                (self.equality(*operator, a, b, setting)?, Type::Boolean)
            }
            ast::ExprKind::Binary(operator, a, b) => {
                self.check_for_date(expr.span);
                let [a, b] = [a, b].map(|side| self.typed(side, Type::Number, setting).map(Box::new));
                (ExprKind::Binary(*operator, a?, b?), operator.gives())
            }
            ast::ExprKind::And(parts) => (ExprKind::And(self.conditions(parts, setting)?), Type::Boolean),
            ast::ExprKind::Or(parts) => (ExprKind::Or(self.conditions(parts, setting)?), Type::Boolean),
            ast::ExprKind::If(parts) => return self.conditional(parts, setting),
            ast::ExprKind::Let(locals, value) => return self.with_locals(locals, value, expr.span, setting),
            _ => return self.misplaced(expr),
        };
        Some((kind, of_type.into()))
    }

    /// Reports what is a value only in certain places.
    fn misplaced<T>(&mut self, expr: &ast::Expr) -> Option<T> {
        let diagnostic = match expr.kind {
            ast::ExprKind::Key(_) => {
                Diagnostic::error("type", "localized text is only for titles, descriptions and options")
                    .help("remove the `L__`, so that a campaign is the same in every language")
            }
            ast::ExprKind::List(_) => {
                Diagnostic::error("type", "a list can only be given to a set, as in `allies = [\"France\"]`")
            }
            ast::ExprKind::Where(..) => Diagnostic::error("type", "`where` narrows a group, and none is wanted here")
                .help("join two conditions with `and`"),
            _ => return None,
        };
        self.fail(diagnostic.at(expr.span))
    }

    /// Warns of the likes of `1848-03`.
    fn check_for_date(&mut self, span: Span) {
        let text = self.text(span);
        if matches!(text.as_bytes(), [b'1' | b'2', _, _, _, b'-', b'0' | b'1', _])
            && text.bytes().filter(u8::is_ascii_digit).count() == 6
        {
            let diagnostic = Diagnostic::warning("date-as-sum", "this is a subtraction, not a date").at(span);
            let help = "compare `year` and `month`, or write a fractional year such as 1848.25";
            self.diagnostics.push(diagnostic.help(help));
        }
    }

    fn conditions(&mut self, parts: &[ast::Expr], setting: Permissions) -> Option<Vec<Expr>> {
        let mut checked = Vec::with_capacity(parts.len());
        checked.extend(parts.iter().filter_map(|part| self.typed(part, Type::Boolean, setting)));
        (checked.len() == parts.len()).then_some(checked)
    }

    /// Anything but a set. `what` names the place that cannot have one.
    pub(super) fn scalar(&mut self, expr: &ast::Expr, what: &str, setting: Permissions) -> Option<Typed> {
        let value = self.value(expr, setting)?;
        if value.1.of_type != Type::Set {
            return Some(value);
        }
        let diagnostic = Diagnostic::error("type", format!("{what} cannot be a set")).at(expr.span);
        self.fail(diagnostic.help("ask something of the set, with `has`, `any` or `count`"))
    }

    fn conditional(&mut self, [condition, first, second]: &[ast::Expr; 3], setting: Permissions) -> TypedExpr {
        let condition = self.typed(condition, Type::Boolean, setting);
        let [first, second] = [first, second].map(|value| self.scalar(value, "the value of an `if`", setting));
        let (first, second) = (first?, second?);
        let typing = Typing { kind: first.1.kind.or(second.1.kind), ..first.1 };
        let second = self.conform(second, typing, setting)?;
        let first = self.conform(first, typing, setting)?;
        Some((ExprKind::If(Box::new([condition?, first, second])), typing))
    }

    fn with_locals(
        &mut self,
        lines: &[(Span, ast::Expr)],
        last: &ast::Expr,
        span: Span,
        setting: Permissions,
    ) -> TypedExpr {
        let (outer, mut locals) = (self.body.locals.len(), Vec::new());
        for (name, value) in lines {
            let (value, typing) = self.scalar(value, "a `let` within an expression", setting).unzip();
            locals.extend(self.declare(*name, typing, Origin::Let, setting).zip(value));
        }
        locals.iter().for_each(|local| self.uses.texts.give_anything(local.0));
        let last = self.scalar(last, "the value after a `let`", setting);
        self.end_locals(outer);
        let (last, typing) = last.filter(|_| locals.len() == lines.len())?;
        let bound = self.bind(locals, last);
        self.check_extent(&bound, span, setting)?;
        Some((bound.kind, typing))
    }

    fn equality(
        &mut self,
        operator: Binary,
        left: &ast::Expr,
        right: &ast::Expr,
        setting: Permissions,
    ) -> Option<ExprKind> {
        let Some((a, of_a)) = self.value(left, setting) else { return self.value(right, setting).and(None) };
        if of_a.of_type == Type::Set {
            let diagnostic = Diagnostic::error("type", "sets cannot be compared").at(left.span);
            return self.fail(diagnostic.help("ask what one holds, as in `has(neighbours, \"Austria\")`"));
        }
        let (b, of_b) = self.value(right, setting)?;
        let wanted = if of_b.kind.is_some() && of_b != of_a { of_a } else { of_a.of_type.into() };
        let b = self.conform((b, of_b), wanted, setting)?;
        for (side, typing, other) in [(&a, of_a, &b), (&b, of_b, &a)] {
            self.check_position(side, other);
            match typing.kind {
                // Through a link or `nation`, an id that names nobody reads as blank.
                Some(kind) if other.as_constant() != Some(Symbol::NOBODY.value()) => {
                    self.known_entity(other, kind, Diagnostic::warning);
                }
                None if typing.of_type == Type::String => self.uses.texts.compare(side, other),
                _ => {}
            }
        }
        Some(ExprKind::Binary(operator, Box::new(a), Box::new(b)))
    }
}

/// An expression's value, if its parts are constants. One that is not finite is left for the engine to report.
pub fn folded(kind: ExprKind) -> ExprKind {
    let of_parts = |parts: &[Expr], none: f64, join: Binary| {
        parts.iter().try_fold(none, |so_far, part| Some(join.apply(so_far, part.as_constant()?)))
    };
    let value = match &kind {
        ExprKind::Unary(operator, a) => a.as_constant().map(|a| operator.apply(a)),
        ExprKind::Binary(operator, a, b) => a.as_constant().zip(b.as_constant()).map(|(a, b)| operator.apply(a, b)),
        ExprKind::And(parts) => of_parts(parts, 1.0, Binary::Min),
        ExprKind::Or(parts) => of_parts(parts, 0.0, Binary::Max),
        ExprKind::If(parts) => {
            parts[0].as_constant().and_then(|holds| parts[if holds == 0.0 { 2 } else { 1 }].as_constant())
        }
        _ => None,
    };
    value.filter(|value| value.is_finite()).map_or(kind, ExprKind::Constant)
}

/// An operator that lowering brings in.
pub fn combined(operator: Binary, left: Expr, right: Expr, span: Span) -> Expr {
    Expr::new(folded(ExprKind::Binary(operator, Box::new(left), Box::new(right))), span)
}
