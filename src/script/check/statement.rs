//! Statements, in effects and in monthly rules.

use smallvec::SmallVec;

use super::{Checker, Permissions};
use crate::model::{
    Binary, Draw, Duration, EventId, Expr, ExprKind, KindId, Period, Rule, Statement, StatementKind, Target, Type,
    Unit, VariableId,
};
use crate::script::ast::{self, Argument, Block, Path};
use crate::script::vocabulary::{BUILT_IN_VALUES, COMMANDS, find_function};
use crate::source::{Diagnostic, Span};

impl Checker<'_> {
    /// A firing has draws of its own, so each block numbers its draws from the start.
    pub(super) fn effect(&mut self, block: &Block, field: &'static str) -> Vec<Statement> {
        self.draws.counts.clear();
        self.draws.name = field.into();
        self.statements(block.statements(field), Permissions::EFFECT)
    }

    /// The monthly rules, in the order written.
    pub fn rules(&mut self) -> Vec<Rule> {
        let mut rules = Vec::new();
        for (of_world, body) in std::mem::take(&mut self.rules) {
            let (kind, setting) =
                if of_world { (KindId::WORLD, Permissions::WORLD) } else { (KindId::NATION, Permissions::NATION) };
            let mut rule = Rule { kind, period: Period::Month, is_simultaneous: true, body: Vec::new() };
            for statement in &body {
                // A rule has no id, so its draws go by the variable that it assigns.
                self.draws.name =
                    format!("rule {}", first_assigned(statement).map_or("", |span| self.text(span))).into();
                self.statement(
                    statement,
                    Permissions { may_draw: true, rule_of: Some(kind), ..setting },
                    &mut rule.body,
                );
            }
            rules.push(rule);
        }
        rules
    }

    pub(super) fn statements(&mut self, statements: &[ast::Statement], setting: Permissions) -> Vec<Statement> {
        let mut checked = Vec::with_capacity(statements.len());
        for statement in statements {
            self.statement(statement, setting, &mut checked);
        }
        checked
    }

    fn statement(&mut self, statement: &ast::Statement, setting: Permissions, out: &mut Vec<Statement>) -> Option<()> {
        let span = statement.span;
        let kind = match &statement.kind {
            ast::StatementKind::Assign(path, operator, value) => {
                let variable = self.assignable(*path, span, setting)?;
                match (self.world.variable(variable).of_type, operator, &value.kind) {
                    (Type::Set, None, ast::ExprKind::List(members)) => {
                        out.push(Statement { kind: StatementKind::Clear(variable), span });
                        let members = members.iter().filter_map(|member| self.nation_id(member, setting));
                        let included = |member| StatementKind::Include { set: variable, member, included: true };
                        out.extend(members.map(|member| Statement { kind: included(member), span }));
                        return Some(());
                    }
                    _ => self.assignment(variable, path.span(), *operator, value, setting)?,
                }
            }
            ast::StatementKind::If(branches, otherwise) => {
                let branches =
                    branches.iter().map(|(condition, body)| self.guarded(condition, body, setting)).collect();
                StatementKind::If(branches, self.statements(otherwise, setting))
            }
            _ if setting.rule_of.is_some() => {
                let diagnostic =
                    Diagnostic::error("rule", "a monthly rule can only use `if` and set variables").at(span);
                return self
                    .fail(diagnostic.help("put this in an event; with `mtth = { months = 0 }` it runs every month"));
            }
            ast::StatementKind::Call(path, arguments) => self.command(*path, arguments, span, setting)?,
            ast::StatementKind::Each { only_one, condition, body } => {
                let one_of = only_one.then(|| Draw { site: self.draws.next_site(), weight: None });
                let (condition, body) = self.guarded(condition, body, setting);
                StatementKind::Each { kind: KindId::NATION, among: None, condition, one_of, body }
            }
            ast::StatementKind::Within(id, body) => {
                let (id, body) = (self.nation_id(id, setting), self.statements(body, setting));
                StatementKind::Within(Target::Named(KindId::NATION, Box::new(id?)), body)
            }
        };
        self.uses.texts.note(out.push_mut(Statement { kind, span }), self.world);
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

    fn assignable(&mut self, path: Path, statement: Span, setting: Permissions) -> Option<VariableId> {
        let (name, span) = (self.text(path.span()), path.span());
        if BUILT_IN_VALUES.iter().any(|value| value.0 == name) || self.journal(path).is_some() {
            return self.fail(Diagnostic::error("read-only", format!("`{name}` can be read, but not set")).at(span));
        }
        if path.owner.is_some_and(|owner| self.text(owner) != "world") {
            let rest = self.text(Span { start: span.end, ..statement });
            return self.unknown_owner(path, setting.rule_of.is_none().then_some(rest), true);
        }
        let variable = self.variable(path)?;
        let (message, help) = match setting.rule_of {
            Some(kind) if kind == self.world.variable(variable).kind => return Some(variable),
            None => return Some(variable),
            Some(KindId::WORLD) => {
                ("`monthly world` can set only the world's variables", "move it into `monthly { ... }`")
            }
            Some(_) => (
                "a nation's monthly rule can set only that nation's variables",
                "move it into `monthly world { ... }`, which can read the nations with `sum` and `count`",
            ),
        };
        self.fail(Diagnostic::error("rule", format!("{message}, not `{name}`")).at(span).help(help))
    }

    fn assignment(
        &mut self,
        variable: VariableId,
        target: Span,
        operator: Option<Binary>,
        value: &ast::Expr,
        setting: Permissions,
    ) -> Option<StatementKind> {
        match (self.world.variable(variable).of_type, operator) {
            (of_type, None) => Some(StatementKind::Assign(variable, self.typed(value, of_type, setting)?)),
            (Type::Number, Some(operator)) => {
                let current = Expr::new(ExprKind::Variable(variable), target);
                let amount = self.typed(value, Type::Number, setting)?;
                Some(StatementKind::Assign(variable, Expr::binary(operator, current, amount, target.to(value.span))))
            }
            (Type::Set, Some(operator @ (Binary::Add | Binary::Subtract))) => {
                let member = self.nation_id(value, setting)?;
                Some(StatementKind::Include { set: variable, member, included: operator == Binary::Add })
            }
            (of_type, Some(_)) => {
                let message =
                    format!("`{}` is {}, so it cannot take part in arithmetic", self.text(target), of_type.described());
                let help = self.quoted_default(variable).unwrap_or("give it a new value with `=`");
                self.fail(Diagnostic::error("type", message).at(target).help(help))
            }
        }
    }

    fn command(
        &mut self,
        path: Path,
        arguments: &[Argument],
        span: Span,
        setting: Permissions,
    ) -> Option<StatementKind> {
        let name = self.text(path.span());
        let Some(&(_, example)) = COMMANDS.iter().find(|command| command.0 == name) else {
            if path.owner.is_some_and(|owner| self.world.find_nation(self.text(owner)).is_some()) {
                return self.unknown_owner(path, Some(self.text(Span { start: path.name.end, ..span })), true);
            }
            if find_function(name).is_some() {
                let diagnostic =
                    Diagnostic::error("type", format!("`{name}` gives a value, and does nothing by itself"));
                return self.fail(diagnostic.at(span).help("use it in an `if`, or give its value to a variable"));
            }
            let diagnostic = Diagnostic::error("unknown-function", format!("there is no statement `{name}`"));
            self.diagnostics.unknown(diagnostic.at(path.span()), name, COMMANDS.map(|command| command.0));
            return None;
        };
        let (plain, wait) = match arguments {
            [plain @ .., Argument { label: Some(label), value }] => {
                (plain, Some(self.duration(*label, value, setting)?))
            }
            _ => (arguments, None),
        };
        let plain: SmallVec<[&ast::Expr; 2]> =
            plain.iter().map_while(|it| it.label.is_none().then_some(&it.value)).collect();
        let is_complete = plain.len() + usize::from(wait.is_some()) == arguments.len();
        match (name, &plain[..], &wait) {
            ("addModifier", [named], _) | ("removeModifier", [named], None) if is_complete => {
                let modifier = self.new_name(named, "a modifier's name").map(|name| self.world.modifier(&name))?;
                if name == "removeModifier" {
                    self.uses.needed.entry(modifier).or_insert(named.span);
                    return Some(StatementKind::RemoveModifier(modifier));
                }
                self.uses.added.insert(modifier);
                Some(StatementKind::AddModifier(modifier, wait))
            }
            ("takeDecision", [named], None) if is_complete => self.target(named, true).map(StatementKind::TakeDecision),
            ("fireEvent", [named], _) if is_complete => {
                Some(StatementKind::Fire(self.target(named, false)?, wait, Vec::new()))
            }
            (
                "fireEvent",
                [_, ast::Expr { kind: kind @ (ast::ExprKind::Number(_) | ast::ExprKind::Text(_)), span, .. }],
                _,
            ) if wait.is_none() || matches!(kind, ast::ExprKind::Text(_)) => {
                let meant = if matches!(kind, ast::ExprKind::Number(_)) { "months =" } else { "nationId ==" };
                let diagnostic =
                    Diagnostic::error("type", "the second value of `fireEvent` is a condition, or a delay").at(*span);
                self.fail(diagnostic.help(format!("did you mean `{meant} {}`?", self.text(*span))))
            }
            ("fireEvent", [named, whom], _) if is_complete => {
                let (event, condition) = (self.target(named, false), self.typed(whom, Type::Boolean, setting));
                let body = vec![Statement { kind: StatementKind::Fire(event?, wait, Vec::new()), span }];
                Some(StatementKind::Each {
                    kind: KindId::NATION,
                    among: None,
                    condition: condition?,
                    one_of: None,
                    body,
                })
            }
            _ => {
                let diagnostic = Diagnostic::error("arguments", format!("`{name}` cannot take these values")).at(span);
                self.miscounted(arguments, diagnostic.help(format!("it is written like {example}")))
            }
        }
    }

    fn duration(&mut self, label: Span, value: &ast::Expr, setting: Permissions) -> Option<Duration> {
        let word = self.text(label);
        let Some(unit) = Unit::named(word) else {
            let diagnostic = Diagnostic::error("arguments", format!("`{word}` is not `months`, `days` or `years`"));
            let diagnostic = diagnostic.at(label).help("to compare two values, write `==`");
            self.diagnostics.unknown(diagnostic, word, Unit::ALL.map(Unit::name));
            return None;
        };
        Some(Duration { amount: self.typed(value, Type::Number, setting)?, unit })
    }

    /// The event to fire, or the decision to take. One that is not defined is only a warning.
    fn target(&mut self, named: &ast::Expr, wants_decision: bool) -> Option<EventId> {
        let id = self.literal(named, "an id")?;
        let noun = if wants_decision { "decision" } else { "event" };
        let event = self.event_or(&id, || {
            let diagnostic = Diagnostic::warning("undefined-event", format!("there is no {noun} `{id}`"));
            diagnostic
                .at(named.span)
                .label("so this does nothing")
                .help(format!("write the {noun}, or remove this line"))
        })?;
        self.uses.firings.push((self.uses.sender, event));
        if self.outlines[event.index()].kind != KindId::NATION {
            return self
                .fail(Diagnostic::error("type", format!("`{id}` happens to provinces, not nations")).at(named.span));
        }
        if self.outlines[event.index()].is_decision == wants_decision {
            return Some(event);
        }
        let (actual, command) = if wants_decision { ("an event", "fireEvent") } else { ("a decision", "takeDecision") };
        let diagnostic = Diagnostic::error("type", format!("`{id}` is {actual}")).at(named.span);
        self.fail(diagnostic.help(format!("use `{command}`")))
    }
}

fn first_assigned(statement: &ast::Statement) -> Option<Span> {
    match &statement.kind {
        ast::StatementKind::Assign(path, ..) => Some(path.span()),
        ast::StatementKind::If(branches, otherwise) => {
            branches.iter().flat_map(|(_, body)| body).chain(otherwise).find_map(first_assigned)
        }
        _ => None,
    }
}
