//! What expressions say of the names in them.

use super::types::Guess;
use super::{UsageReader, Variable};
use crate::journal::Signature;
use crate::model::{Binary, KindId, Type, Unary};
use crate::script::ast::{Argument, Expr, ExprKind, Owner, Path};
use crate::script::vocabulary::{BUILT_IN_VALUES, Operation, Parameter, find_function, is_reserved, meaning};
use crate::source::Span;

impl<'s> UsageReader<'s> {
    /// A name alone could be a set or a condition, unless a `where` or a second argument shows that it `is_a_set`.
    pub(super) fn group(&mut self, group: &'s Expr, is_a_set: bool) {
        if let ExprKind::Where(members, filter) = &group.kind {
            self.group(members, true);
            return self.expect(filter, Type::Boolean);
        }
        match self.expr(group) {
            guess @ Guess::Like(_) if !is_a_set => self.uses.groups.push(guess),
            guess => self.types.unify(guess, Guess::Known(Type::Set)),
        }
    }

    /// The kind whose variable the last name of a path is. Before a dot stands a nation, if it is not `world`.
    pub(super) fn holder(&mut self, path: &'s Path) -> Option<KindId> {
        let guess = match &path.owner {
            None => return Some(KindId::NATION),
            Some(Owner::Name(name)) if self.text(*name) == "world" => return Some(KindId::WORLD),
            Some(Owner::Name(name)) => {
                // A name that has no other use may be a journal's, or a nation's without its quotes.
                let owner = self.text(*name);
                let is_known = self.locals.iter().any(|local| local.0 == owner) || self.constant(*name).is_some();
                if !is_known
                    && (owner.starts_with(char::is_uppercase) || Signature::named(self.text(path.name)).is_some())
                {
                    return None;
                }
                self.plain_name(*name, false)
            }
            Some(Owner::Expr(owner)) => self.expr(owner),
        };
        self.types.unify(guess, Guess::Known(Type::String));
        Some(KindId::NATION)
    }

    pub(super) fn name(&mut self, path: &'s Path, key: Option<&'s Expr>) -> Guess {
        let guess = match (&path.owner, self.constant(path.span())) {
            (None, _) => self.plain_name(path.name, key.is_some()),
            (_, Some((constant, _))) => constant,
            _ => self
                .holder(path)
                .map_or(Guess::Nothing, |kind| self.variable(kind, path.name, path.span(), key.is_some())),
        };
        key.into_iter().for_each(|key| self.nation(key));
        guess
    }

    fn plain_name(&mut self, span: Span, has_key: bool) -> Guess {
        let name = self.text(span);
        match self.locals.iter().find(|local| local.0 == name) {
            Some(local) => local.1,
            None if let Some((constant, _)) = self.constant(span) => constant,
            // Left undeclared, these get a message that says what was meant.
            None if ["yes", "no"].iter().any(|word| word.eq_ignore_ascii_case(name)) || is_miscased(name) => {
                Guess::Nothing
            }
            None if self.ended.contains(name) => Guess::Nothing,
            None => self.variable(KindId::NATION, span, span, has_key),
        }
    }

    fn variable(&mut self, kind: KindId, name: Span, whole: Span, has_key: bool) -> Guess {
        match self.text(name) {
            "nationId" => Guess::NationId,
            "exists" if kind == KindId::NATION => Guess::Known(Type::Boolean),
            name if is_reserved(name) => meaning(&BUILT_IN_VALUES, name).map_or(Guess::Nothing, Guess::Known),
            name => {
                let unknown = || Variable { guess: self.types.unknown(), first: whole, has_key };
                self.uses.variables.entry((kind, name)).or_insert_with(unknown).guess
            }
        }
    }

    pub(super) fn expr(&mut self, expr: &'s Expr) -> Guess {
        Guess::Known(match &expr.kind {
            ExprKind::Number(_) => Type::Number,
            ExprKind::Boolean(_) => Type::Boolean,
            ExprKind::Text(_) | ExprKind::Key(_) => Type::String,
            ExprKind::Invalid | ExprKind::Where(..) => return Guess::Nothing,
            ExprKind::Name(path) => return self.name(path, None),
            ExprKind::Element(path, key) => return self.name(path, Some(key)),
            ExprKind::Call(path, arguments) => return self.call(path, arguments),
            ExprKind::List(members) => {
                members.iter().for_each(|member| self.nation(member));
                Type::Set
            }
            ExprKind::Binary(Binary::Equal | Binary::NotEqual, a, b) => self.equality(a, b),
            ExprKind::Binary(operator, a, b) => {
                [a, b].into_iter().for_each(|operand| self.expect(operand, Type::Number));
                operator.gives()
            }
            ExprKind::Unary(operator, inner) => {
                let of_type = if *operator == Unary::Not { Type::Boolean } else { Type::Number };
                self.expect(inner, of_type);
                of_type
            }
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                parts.iter().for_each(|part| self.expect(part, Type::Boolean));
                Type::Boolean
            }
            ExprKind::If(parts) => {
                self.expect(&parts[0], Type::Boolean);
                let (first, second) = (self.expr(&parts[1]), self.expr(&parts[2]));
                self.types.unify(first, second);
                return first;
            }
            ExprKind::Let(lines, last) => {
                let outer = self.locals.len();
                for (name, value) in lines {
                    let guess = self.expr(value);
                    self.add_local(*name, guess);
                }
                let guess = self.expr(last);
                self.end_locals(outer);
                return guess;
            }
            ExprKind::Create(_, body) => {
                self.statements(body);
                Type::String
            }
        })
    }

    fn equality(&mut self, a: &'s Expr, b: &'s Expr) -> Type {
        let first = self.expr(a);
        let lacks_quotes = matches!((first, &b.kind), (Guess::NationId, ExprKind::Name(_)))
            && self.text(b.span).starts_with(char::is_uppercase);
        let guesses = (first, if lacks_quotes { Guess::Nothing } else { self.expr(b) });
        match guesses {
            (Guess::NationId, _) => self.note_nation(b),
            (_, Guess::NationId) => self.note_nation(a),
            _ => {}
        }
        self.types.unify(guesses.0, guesses.1);
        Type::Boolean
    }

    fn call(&mut self, path: &'s Path, arguments: &'s [Argument]) -> Guess {
        let (name, Some(_)) = (self.text(path.name), self.holder(path)) else { return Guess::Nothing };
        if let Some(&(result, parameters)) = self.uses.callables.get(name) {
            self.arguments(parameters, arguments);
            return result;
        }
        let Some(function) = find_function(name) else { return Guess::Nothing };
        let mut arguments = arguments;
        if let (Operation::Aggregate(_), [first, rest @ ..]) = (function.operation, arguments)
            && (!rest.is_empty() || function.parameters == [Parameter::Of(Type::Boolean)])
        {
            self.group(&first.value, !rest.is_empty());
            arguments = rest;
        }
        let mut passed_on = Guess::Nothing;
        for (parameter, Argument { value, .. }) in function.parameters.iter().zip(arguments) {
            match *parameter {
                Parameter::Of(of_type) => self.expect(value, of_type),
                Parameter::Nation => self.nation(value),
                Parameter::Anything => passed_on = self.expr(value),
                Parameter::Literal => {}
            }
        }
        function.gives.map_or(passed_on, Guess::Known)
    }
}

/// Whether a name is a built-in value in other capitals, such as `True` or `nationID`.
fn is_miscased(name: &str) -> bool {
    let mut words = BUILT_IN_VALUES.iter().map(|value| value.0).chain(["true", "false", "exists"]);
    words.any(|word| word != name && word.eq_ignore_ascii_case(name) && word != "day")
}
