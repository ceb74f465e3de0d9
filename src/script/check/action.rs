//! A scenario's actions, and how often each runs.

use super::lints::Sender;
use super::{Checker, Permissions};
use crate::model::{
    Expr, ExprKind, KindId, Statement, StatementKind, Symbol, Target, Variable, VariableId, World, WriteKind,
};
use crate::script::ast;
use crate::source::{Diagnostic, Span};

impl Checker<'_> {
    /// `name` tells the action's draws from those of other actions.
    pub fn action(&mut self, statements: &[ast::Statement], name: &str) -> Vec<Statement> {
        self.body.restart(&[], Sender::Outside);
        self.body.draws.name = format!("action {name}").into();
        let effect = self.statements(statements, Permissions::statements_of(KindId::NATION));
        self.body.restart(&[], Sender::Outside);
        effect
    }

    /// The [`nation`](crate::model::Action::nation) of an action that names none.
    pub fn subject_of(&mut self, effect: &[Statement]) -> Option<Symbol> {
        let needs = NationUse { world: self.world, is_own_scope: true };
        let Some(own) = needs.of_block(effect) else { return Some(Symbol::NOBODY) };
        if let Some(shared) = needs.world_write(effect).or_else(|| needs.independent(effect)) {
            let diagnostic = Diagnostic::warning("repeated-action", "this action runs once for each nation")
                .at(shared)
                .label("so this can happen several times over")
                .related(own, "because this needs a nation, and the action names none");
            self.diagnostics.push(diagnostic.help(
                "give the action a `nation`; or put only what each nation does inside `every true { ... }`, and the \
                 rest runs once",
            ));
        }
        None
    }
}

/// Finds the first place that needs the nation which an action runs for.
#[derive(Clone, Copy)]
struct NationUse<'w> {
    world: &'w World,
    /// That nation is the one in scope.
    is_own_scope: bool,
}

impl<'w> NationUse<'w> {
    fn elsewhere(self) -> Self {
        Self { is_own_scope: false, ..self }
    }

    fn is_of_world(self, variable: VariableId) -> bool {
        self.world.variable(variable).kind == KindId::WORLD
    }

    fn of_expr(self, expr: &Expr) -> Option<Span> {
        let own = self.is_own_scope.then_some(expr.span);
        match &expr.kind {
            ExprKind::Variable(variable) => own.filter(|_| !self.is_of_world(*variable)),
            ExprKind::Element(variable, key) => own.filter(|_| !self.is_of_world(*variable)).or(self.of_expr(key)),
            ExprKind::Id | ExprKind::HasModifier(_) | ExprKind::History(..) => own,
            ExprKind::Within(Target::This | Target::From, _) => Some(expr.span),
            ExprKind::Within(Target::Named(_, id), inner) | ExprKind::Over(_, id, inner) => {
                self.of_expr(id).or(self.elsewhere().of_expr(inner))
            }
            ExprKind::Aggregate(_, _, inner) => self.elsewhere().of_expr(inner),
            _ => expr.parts().into_iter().find_map(|part| self.of_expr(part)),
        }
    }

    fn of_block(self, statements: &[Statement]) -> Option<Span> {
        statements.iter().find_map(|statement| self.of_statement(statement))
    }

    fn of_statement(self, statement: &Statement) -> Option<Span> {
        let own = self.is_own_scope.then_some(statement.span);
        match &statement.kind {
            StatementKind::Assign(variable, value) | StatementKind::Include { set: variable, member: value, .. } => {
                own.filter(|_| !self.is_of_world(*variable)).or(self.of_expr(value))
            }
            StatementKind::Clear(variable) => own.filter(|_| !self.is_of_world(*variable)),
            StatementKind::AssignElement { variable, key, value } => {
                own.filter(|_| !self.is_of_world(*variable)).or(self.of_expr(key)).or(self.of_expr(value))
            }
            StatementKind::AddModifier(_, Some(wait)) => own.or(self.of_expr(&wait.amount)),
            StatementKind::Fire(_, wait, values) => {
                own.or(wait.iter().map(|wait| &wait.amount).chain(values).find_map(|value| self.of_expr(value)))
            }
            StatementKind::If(branches, otherwise) => {
                let mut branches = branches.iter();
                branches
                    .find_map(|(test, body)| self.of_expr(test).or(self.of_block(body)))
                    .or(self.of_block(otherwise))
            }
            StatementKind::Each { among, condition, one_of, body, .. } => {
                let mut of_each = one_of.iter().filter_map(|draw| draw.weight.as_deref()).chain([condition]);
                (among.as_ref().and_then(|set| self.of_expr(set)))
                    .or(of_each.find_map(|expr| self.elsewhere().of_expr(expr)))
                    .or(self.elsewhere().of_block(body))
            }
            StatementKind::While(condition, body) => self.of_expr(condition).or(self.of_block(body)),
            StatementKind::Create(_, body) => self.elsewhere().of_block(body),
            StatementKind::Routine(body, _) => self.of_block(body),
            StatementKind::Within(Target::Named(_, id), body) => self.of_expr(id).or(self.elsewhere().of_block(body)),
            _ => own,
        }
    }

    /// The variable that a statement sets, if it is the world's or a local.
    fn shared_variable(self, statement: &Statement) -> Option<&'w Variable> {
        let WriteKind::Sets(variable) = statement.write_kind()? else { return None };
        self.is_of_world(variable).then(|| self.world.variable(variable))
    }

    fn world_write(self, statements: &[Statement]) -> Option<Span> {
        let mut first = None;
        Statement::walk_distinct([statements].into_iter(), |statement| {
            if self.shared_variable(statement).is_some_and(|variable| !variable.is_local) {
                first.get_or_insert(statement.span);
            }
        });
        first
    }

    /// The first statement that is the same whichever nation it runs for, such as `nation("France") { gold += 1 }`.
    fn independent(self, statements: &[Statement]) -> Option<Span> {
        // What follows a local that differs from nation to nation may differ too.
        let is_local = |it: &Statement| self.shared_variable(it).is_some_and(|variable| variable.is_local);
        let mut statements = statements.iter().take_while(|it| !is_local(it) || self.of_statement(it).is_none());
        statements.find_map(|statement| match &statement.kind {
            _ if is_local(statement) => None,
            StatementKind::If(branches, otherwise) => {
                let common = branches.iter().take_while(|(test, _)| self.of_expr(test).is_none());
                let last = (common.clone().count() == branches.len()).then_some(otherwise);
                common.map(|(_, body)| body).chain(last).find_map(|body| self.independent(body))
            }
            _ => self.of_statement(statement).is_none().then_some(statement.span),
        })
    }
}
