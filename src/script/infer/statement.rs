//! What statements say of the names in them.

use super::UsageReader;
use super::types::Guess;
use crate::model::{Binary, Type};
use crate::script::ast::{self, Argument, Assignment, Expr, Path, Statement, StatementKind};
use crate::script::check::MAX_LOCALS;

impl<'s> UsageReader<'s> {
    pub(super) fn statements(&mut self, statements: &'s [Statement]) {
        let outer = self.locals.len();
        for statement in statements {
            match &statement.kind {
                StatementKind::Assign(assignment) => self.assignment(assignment),
                StatementKind::Let(name, value) => {
                    let guess = self.expr(value);
                    self.add_local(*name, guess);
                }
                StatementKind::Call(path, arguments) | StatementKind::Raise(path, arguments) => {
                    self.command(path, arguments)
                }
                StatementKind::If(branches, otherwise) => {
                    branches.iter().for_each(|(condition, body)| self.guarded(condition, Type::Boolean, body));
                    self.statements(otherwise);
                }
                StatementKind::Draw(branches) => {
                    branches.iter().for_each(|(weight, body)| self.guarded(weight, Type::Number, body));
                }
                StatementKind::While(condition, body) => self.guarded(condition, Type::Boolean, body),
                StatementKind::Each { group, weight, body, .. } => {
                    self.group(group, false);
                    weight.iter().for_each(|weight| self.expect(weight, Type::Number));
                    self.statements(body);
                }
                StatementKind::Within(id, body) | StatementKind::With(id, body) => {
                    self.nation(id);
                    self.statements(body);
                }
                StatementKind::Create(_, body) => self.statements(body),
            }
        }
        self.end_locals(outer);
    }

    fn guarded(&mut self, head: &'s Expr, of_type: Type, body: &'s [Statement]) {
        self.expect(head, of_type);
        self.statements(body);
    }

    fn assignment(&mut self, Assignment { target, key, operator, value }: &'s Assignment) {
        let is_local = target.owner.is_none() && self.locals.iter().any(|local| local.0 == "day");
        self.uses.sets_day |= self.text(target.name) == "day" && !is_local && self.text(target.span()) != "world.day";
        let (variable, guess) = (self.name(target, key.as_deref()), self.expr(value));
        match operator {
            None => self.types.unify(variable, guess),
            Some(Binary::Add | Binary::Subtract) => {
                self.note_nation(value);
                self.uses.sums.push((variable, guess));
            }
            Some(_) => self.types.unify(variable, Guess::Known(Type::Number)),
        }
    }

    fn command(&mut self, path: &'s Path, arguments: &'s [Argument]) {
        self.holder(path);
        if let Some(&(_, parameters)) = self.uses.callables.get(self.text(path.name)) {
            return self.arguments(parameters, arguments);
        }
        let Some((first, rest)) = arguments.split_first() else { return };
        let parameters = self.uses.events.get(self.text(first.value.span)).copied().unwrap_or_default();
        for argument in rest {
            match argument.label {
                Some(_) => self.arguments(parameters, std::slice::from_ref(argument)),
                None => self.group(&argument.value, false),
            }
        }
    }

    /// A value that no parameter takes is a delay.
    pub(super) fn arguments(&mut self, parameters: &[ast::Parameter], arguments: &'s [Argument]) {
        for (position, Argument { label, value }) in arguments.iter().enumerate() {
            let labelled = |label| parameters.iter().take(MAX_LOCALS).find(|it| self.text(it.name) == self.text(label));
            match label.map_or(parameters.get(position), labelled).map(|parameter| self.type_of(parameter)) {
                Some(Guess::Known(of_type)) => self.expect(value, of_type),
                Some(_) => self.nation(value),
                None => self.expect(value, Type::Number),
            }
        }
    }
}
