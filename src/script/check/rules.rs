//! What runs as a day, a month or a year opens.

use std::borrow::Cow;

use super::lints::Sender;
use super::names::Holder;
use super::{Checker, Permissions};
use crate::model::{KindId, Period, Rule, Statement, VariableId};
use crate::script::ast::{self, StatementKind};
use crate::script::parse::unspaced;
use crate::script::vocabulary::PERIODS;
use crate::source::{Diagnostic, Sources, Span};

impl Checker<'_> {
    /// The rules, in the order written.
    pub fn rules(&mut self) -> Vec<Rule> {
        std::mem::take(&mut self.rules).into_iter().filter_map(|rule| self.rule(&rule)).collect()
    }

    fn rule(&mut self, &ast::Rule { period, is_simultaneous, kind, ref body }: &ast::Rule) -> Option<Rule> {
        let kind = self.subject(kind)?;
        let mut name = match (is_simultaneous, period) {
            (true, Period::Month) => "rule".to_owned(),
            (true, _) => "daily".to_owned(),
            (false, _) => format!("on {}", PERIODS.iter().find(|entry| entry.1 == period)?.0),
        };
        if kind > KindId::NATION {
            name = format!("{name} for {}", self.world.kind(kind).noun);
        }
        let setting = Permissions { rule_of: is_simultaneous.then_some(kind), ..Permissions::statements_of(kind) };
        let mut rule = Rule { kind, period, is_simultaneous, body: Vec::new() };
        self.body.restart(&[], Sender::Outside);
        self.unnamed_block(body, &name, setting, &mut rule.body);
        Some(rule)
    }

    /// A rule or an answer has no id, so the draws of each statement go by the first thing that it changes.
    pub(super) fn unnamed_block(
        &mut self,
        body: &[ast::Statement],
        prefix: &str,
        setting: Permissions,
        out: &mut Vec<Statement>,
    ) {
        let outer = self.body.locals.len();
        for statement in body {
            self.body.draws.name =
                format!("{prefix} {}", first_changed(statement, self.sources).unwrap_or_default()).into();
            self.statement(statement, Permissions { blocks: 1, ..setting }, out);
        }
        self.end_locals(outer);
    }

    pub(super) fn not_simultaneous<T>(&mut self, span: Span) -> Option<T> {
        let message = "`monthly` and `daily` can only choose among branches and set variables";
        let help = "put this in `on month { ... }` or `on day { ... }`, which can run any statement";
        self.fail(Diagnostic::error("rule", message).at(span).help(help))
    }

    /// Checks that a simultaneous rule of this kind may assign a variable.
    pub(super) fn check_simultaneous(
        &mut self,
        kind: KindId,
        holder: &Holder,
        variable: VariableId,
        span: Span,
    ) -> Option<()> {
        const ANY_STATEMENT: &str = "move it into `on month { ... }` or `on day { ... }`, which can run any statement";
        let (variable, noun) = (self.world.variable(variable), &self.world.kind(kind).noun);
        let is_own = variable.kind == kind && !matches!(holder, Holder::Entity(..));
        let (limit, help) = match (holder, kind) {
            _ if variable.is_local || is_own && variable.inverse.is_none() => return Some(()),
            _ if is_own => ("no link that has an inverse".to_owned(), ANY_STATEMENT),
            (Holder::Entity(..), KindId::WORLD) => ("only the world's variables".to_owned(), ANY_STATEMENT),
            (_, KindId::WORLD) => {
                ("only the world's variables".to_owned(), "move it into a rule that is not the world's")
            }
            (Holder::World, _) => (
                format!("only its own {noun}'s variables"),
                "move it into `monthly world { ... }`, which can read the nations with `sum` and `count`",
            ),
            _ => (format!("only its own {noun}'s variables"), ANY_STATEMENT),
        };
        let message = format!("this rule can set {limit}, so not `{}`", self.text(span));
        self.fail(Diagnostic::error("rule", message).at(span).help(help))
    }
}

fn first_changed<'s>(statement: &ast::Statement, sources: &'s Sources) -> Option<Cow<'s, str>> {
    let among = |body: &[ast::Statement]| body.iter().find_map(|statement| first_changed(statement, sources));
    match &statement.kind {
        StatementKind::Assign(assignment) => Some(unspaced(sources, assignment.target.span())),
        StatementKind::Let(name, _) | StatementKind::Create(name, _) => Some(sources.text(*name).into()),
        // The event or the modifier says more than the command does.
        StatementKind::Call(path, arguments) | StatementKind::Raise(path, arguments) => match arguments.first() {
            Some(first) if let ast::ExprKind::Text(name) = first.value.kind => Some(sources.text(name).into()),
            _ => Some(sources.text(path.name).into()),
        },
        StatementKind::If(branches, otherwise) => {
            branches.iter().find_map(|(_, body)| among(body)).or_else(|| among(otherwise))
        }
        StatementKind::Draw(branches) => branches.iter().find_map(|(_, body)| among(body)),
        StatementKind::Each { body, .. }
        | StatementKind::Within(_, body)
        | StatementKind::With(_, body)
        | StatementKind::While(_, body) => among(body),
    }
}
