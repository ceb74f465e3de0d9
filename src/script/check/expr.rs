//! Operators and names.

use super::spelling::core;
use super::{Checker, Permissions};
use crate::model::{Binary, Expr, ExprKind, KindId, Symbol, Type, Unary, Value, Variable, VariableId, World};
use crate::script::ast::{self, Path, unescape};
use crate::script::vocabulary::{BUILT_IN_VALUES, find_function, is_reserved};
use crate::source::{Diagnostic, Diagnostics, Span, toml_key};

/// `None` once a problem has been reported.
pub type TypedExpr = Option<(ExprKind, Type)>;

impl Checker<'_> {
    /// An expression of any type.
    pub fn expr(&mut self, expr: &ast::Expr, setting: Permissions) -> Option<(Expr, Type)> {
        let (kind, of_type) = self.expr_kind(expr, setting)?;
        Some((Expr::new(kind, expr.span), of_type))
    }

    /// An expression that has to be of one type.
    pub fn typed(&mut self, expr: &ast::Expr, wanted: Type, setting: Permissions) -> Option<Expr> {
        let (checked, found) = self.expr(expr, setting)?;
        if found == wanted {
            return Some(checked);
        }
        let message = format!("expected {}, but this is {}", wanted.described(), found.described());
        let diagnostic = Diagnostic::error("type", message).at(expr.span);
        self.fail(match (wanted, found) {
            (Type::Boolean, Type::Number) => diagnostic.help("compare it with something, as in `literacy >= 50`"),
            (Type::Boolean, Type::String) => {
                diagnostic.help("compare it with `==`, or test a modifier with `hasModifier`")
            }
            (Type::Boolean, Type::Set) => diagnostic.help("ask what it holds, as in `has(neighbours, \"Austria\")`"),
            (Type::Number, Type::String) => {
                let of_default = if let ExprKind::Variable(id) = checked.kind { self.quoted_default(id) } else { None };
                diagnostic.help(of_default.unwrap_or("a number is written without quotes"))
            }
            (Type::Number, Type::Set) => {
                let set = self.text(expr.span);
                let is_own =
                    matches!(checked.kind, ExprKind::Variable(id) if self.world.variable(id).kind != KindId::WORLD);
                diagnostic.help(match (is_own, setting.has_this) {
                    (false, _) => format!("count its nations with `count(has({set}, nationId))`"),
                    (true, true) => format!("count its nations with `count(has(this({set}), nationId))`"),
                    (true, false) => "count its nations in a monthly rule, and keep that in a variable".into(),
                })
            }
            (Type::Set, Type::String) => diagnostic.help(format!("a set of one is `[{}]`", self.text(expr.span))),
            (_, Type::Boolean) => diagnostic.help("use `if`, or a `when`, to choose between two values"),
            _ => diagnostic.help("a variable keeps the type of its default value"),
        })
    }

    /// The fix, if a variable is text only because its default is a number in quotes.
    pub(super) fn quoted_default(&self, variable: VariableId) -> Option<&'static str> {
        let &Variable { of_type: Type::String, default: Value::Scalar(text), .. } = self.world.variable(variable)
        else {
            return None;
        };
        let is_a_number = self.world.text(Symbol::from_value(text)).trim().parse::<f64>().is_ok();
        is_a_number.then_some("its default is in quotes, which makes it text; remove them where it is declared")
    }

    fn expr_kind(&mut self, expr: &ast::Expr, setting: Permissions) -> TypedExpr {
        match &expr.kind {
            &ast::ExprKind::Number(value) => Some((ExprKind::Constant(value), Type::Number)),
            &ast::ExprKind::Boolean(value) => Some((ExprKind::Constant(f64::from(value)), Type::Boolean)),
            &ast::ExprKind::Text(span) => {
                Some((ExprKind::Constant(self.world.symbol(&unescape(self.text(span))).value()), Type::String))
            }
            ast::ExprKind::Key(_) => self.fail(
                Diagnostic::error("type", "localized text is only for titles, descriptions and options")
                    .at(expr.span)
                    .help("remove the `L__`, so that a campaign is the same in every language"),
            ),
            ast::ExprKind::List(_) => self.fail(
                Diagnostic::error("type", "a list can only be given to a set, as in `allies = [\"France\"]`")
                    .at(expr.span),
            ),
            ast::ExprKind::Name(path) if self.journal(*path).is_some() => self.query(*path, &[], expr.span),
            ast::ExprKind::Call(path, arguments) if self.journal(*path).is_some() => {
                self.query(*path, arguments, expr.span)
            }
            ast::ExprKind::Name(path) => self.name(*path, setting),
            ast::ExprKind::Call(path, arguments) => self.call(*path, arguments, expr.span, setting),
            ast::ExprKind::Unary(operator, operand) => {
                let of_type = if *operator == Unary::Not { Type::Boolean } else { Type::Number };
                Some((ExprKind::Unary(*operator, Box::new(self.typed(operand, of_type, setting)?)), of_type))
            }
            ast::ExprKind::Binary(operator @ (Binary::Equal | Binary::NotEqual), a, b) => {
                self.equality(*operator, a, b, setting)
            }
            ast::ExprKind::Binary(operator, a, b) => {
                if looks_like_a_date(self.text(expr.span)) {
                    let diagnostic =
                        Diagnostic::warning("date-as-sum", "this is a subtraction, not a date").at(expr.span);
                    self.diagnostics.push(
                        diagnostic.help("compare `year` and `month`, or write a fractional year such as 1848.25"),
                    );
                }
                let [a, b] = [a, b].map(|side| self.typed(side, Type::Number, setting).map(Box::new));
                Some((ExprKind::Binary(*operator, a?, b?), operator.gives()))
            }
            ast::ExprKind::And(parts) => Some((ExprKind::And(self.conditions(parts, setting)?), Type::Boolean)),
            ast::ExprKind::Or(parts) => Some((ExprKind::Or(self.conditions(parts, setting)?), Type::Boolean)),
            ast::ExprKind::Invalid => None,
        }
    }

    fn conditions(&mut self, parts: &[ast::Expr], setting: Permissions) -> Option<Vec<Expr>> {
        let mut checked = Vec::with_capacity(parts.len());
        checked.extend(parts.iter().filter_map(|part| self.typed(part, Type::Boolean, setting)));
        (checked.len() == parts.len()).then_some(checked)
    }

    fn equality(&mut self, operator: Binary, left: &ast::Expr, right: &ast::Expr, setting: Permissions) -> TypedExpr {
        let Some((a, of_type)) = self.expr(left, setting) else { return self.expr(right, setting).and(None) };
        if of_type == Type::Set {
            let diagnostic = Diagnostic::error("type", "sets cannot be compared").at(left.span);
            return self.fail(diagnostic.help("ask what one holds, as in `has(neighbours, \"Austria\")`"));
        }
        let b = self.typed(right, of_type, setting)?;
        for (side, other) in [(&a, &b), (&b, &a)] {
            self.check_position(side, other);
            if of_type == Type::String {
                self.uses.texts.compare(side, other);
            }
            // Through `nation`, an id that names nobody reads as blank.
            if matches!(core(side), ExprKind::Id) && other.as_constant() != Some(Symbol::NOBODY.value()) {
                self.known_nation(other, Diagnostic::warning);
            }
        }
        Some((ExprKind::Binary(operator, Box::new(a), Box::new(b)), Type::Boolean))
    }

    /// Text that has to name a nation, if it is written out.
    pub(super) fn nation_id(&mut self, expr: &ast::Expr, setting: Permissions) -> Option<Expr> {
        let id = self.typed(expr, Type::String, setting)?;
        self.known_nation(&id, Diagnostic::error);
        Some(id)
    }

    /// The same, but a set may also hold entities of other kinds, such as provinces.
    pub(super) fn member_id(&mut self, expr: &ast::Expr, setting: Permissions) -> Option<Expr> {
        let id = self.typed(expr, Type::String, setting)?;
        if !id.as_constant().is_some_and(|id| (1..self.world.entities.len()).contains(&Symbol::from_value(id).index()))
        {
            self.known_nation(&id, Diagnostic::error);
        }
        Some(id)
    }

    fn known_nation(&mut self, id: &Expr, severity: fn(&'static str, String) -> Diagnostic) {
        self.uses.texts.use_as_id(id);
        let Some(name) = id.as_constant().map(|symbol| self.world.text(Symbol::from_value(symbol))) else { return };
        if self.world.find_nation(name).is_none() {
            unknown_nation(name, id.span, severity, self.world, self.diagnostics);
        }
    }

    /// Reports a use of the nation in scope where there is none.
    pub(super) fn in_scope(&mut self, span: Span, setting: Permissions) -> Option<()> {
        if setting.has_scope {
            return Some(());
        }
        let help = match setting.rule_of {
            Some(_) => "read it through `any`, `all`, `count`, `sum` or `nation(\"Austria\", ...)`",
            None => {
                "name a nation (`nation = ...` in a goal, `--nation` with `--ask`), or use `any`, `all`, `count` or `sum`"
            }
        };
        let message = format!("`{}` belongs to a nation, and there is none here", self.text(span));
        self.fail(Diagnostic::error("no-nation", message).at(span).help(help))
    }

    fn name(&mut self, path: Path, setting: Permissions) -> TypedExpr {
        let word = self.text(path.span());
        match word {
            "nationId" => self.in_scope(path.name, setting).map(|()| (ExprKind::Id, Type::String)),
            "year" => Some((ExprKind::Year, Type::Number)),
            "month" => Some((ExprKind::Month, Type::Number)),
            _ => {
                let variable = self.variable(path)?;
                if path.owner.is_none() {
                    self.in_scope(path.name, setting)?;
                }
                Some((ExprKind::Variable(variable), self.world.variable(variable).of_type))
            }
        }
    }

    /// `rest` is what follows the path, in a place where another nation can be reached.
    pub(super) fn unknown_owner<T>(&mut self, path: Path, rest: Option<&str>, is_statement: bool) -> Option<T> {
        let (owner, name) = (self.text(path.owner?), self.text(path.name));
        let help = match (self.world.find_nation(owner), rest) {
            (None, _) => format!("if it is a journal, use a scenario that has `[journals.{}]`", toml_key(owner)),
            (_, None) => "a monthly rule cannot change another nation; put this in an event".into(),
            (_, Some(rest)) if is_statement => format!("write `nation(\"{owner}\") {{ {name}{rest} }}`"),
            (_, Some(rest)) => format!("for another nation's value, write `nation(\"{owner}\", {name}{rest})`"),
        };
        let diagnostic = Diagnostic::error("unknown-name", format!("`{owner}` is neither `world` nor a journal"));
        let known = self.journals.iter().map(|journal| journal.0).chain(["world"]);
        self.diagnostics.unknown(diagnostic.at(path.span()).help(help), owner, known);
        None
    }

    pub(super) fn variable(&mut self, path: Path) -> Option<VariableId> {
        let (name, span) = (self.text(path.name), path.span());
        let (kind, other, table) = match path.owner.map(|owner| self.text(owner)) {
            None => (KindId::NATION, KindId::WORLD, "[variables]"),
            Some("world") => (KindId::WORLD, KindId::NATION, "[world]"),
            Some(_) => return self.unknown_owner(path, Some(""), false),
        };
        let find = |kind: KindId| self.variables[kind.index()].get(name).copied();
        if let Some(variable) = find(kind) {
            return Some(variable);
        }
        let diagnostic =
            Diagnostic::error("unknown-variable", format!("there is no variable `{}`", self.text(span))).at(span);
        if let Some(namesake) = find(other) {
            return self.fail(diagnostic.did_you_mean(Some(&self.world.variable(namesake).full_name())));
        }
        if let Some(function) = find_function(name) {
            return self.fail(diagnostic.help(format!("it is a function: write `{}`", function.example)));
        }
        let help = match name {
            _ if path.owner.is_some() && BUILT_IN_VALUES.iter().any(|value| value.0 == name) => {
                return self.fail(diagnostic.did_you_mean(Some(name)));
            }
            _ if is_reserved(name) => "this is a word of the language, and cannot name a variable".to_owned(),
            _ if path.owner.is_some() => format!("declare it under `{table}` in mod.toml or in the scenario"),
            "yes" | "no" => "write `true` or `false`".to_owned(),
            _ if self.world.find_nation(name).is_some() => format!("a nation's id goes in quotes: \"{name}\""),
            _ if name.starts_with(char::is_uppercase) => {
                format!("put text in quotes, as in \"{name}\"; or declare it under `{table}`")
            }
            _ => format!("declare it under `{table}` in mod.toml or in the scenario"),
        };
        let built_in =
            BUILT_IN_VALUES.iter().map(|value| value.0).chain(["true", "false"]).filter(|_| path.owner.is_none());
        let known = self.world.variables_of(kind).map(|(_, variable)| variable.name.as_str()).chain(built_in);
        self.diagnostics.unknown(diagnostic.help(help), name, known);
        None
    }
}

pub fn unknown_nation(
    id: &str,
    span: Span,
    severity: fn(&'static str, String) -> Diagnostic,
    world: &World,
    diagnostics: &mut Diagnostics,
) {
    let mut diagnostic = severity("unknown-nation", format!("there is no nation `{id}`")).at(span);
    // A world with provinces and the like comes from a game's files, and a scenario cannot add to it.
    if !id.is_empty() && world.kinds.len() == KindId::NATION.index() + 1 {
        diagnostic = diagnostic.help(format!("add `[nations.{}]` to the scenario", toml_key(id)));
    }
    diagnostics.unknown(diagnostic, id, world.nation_ids());
}

/// Such as `1848-03`.
fn looks_like_a_date(text: &str) -> bool {
    matches!(text.as_bytes(), [b'1' | b'2', _, _, _, b'-', b'0' | b'1', _])
        && text.bytes().filter(u8::is_ascii_digit).count() == 6
}
