//! The built-in calls that are statements.

use super::arguments::Callee;
use super::definitions::Sort;
use super::expr::combined;
use super::lints::Sender;
use super::locals::Local;
use super::names::Holder;
use super::{Checker, Permissions};
use crate::model::{
    Binary, Duration, EventId, Expr, ExprKind, KindId, NOT_STARTED, Statement, StatementKind, Type, Unit,
};
use crate::script::ast::{self, Argument, Path};
use crate::script::vocabulary::{COMMANDS, meaning};
use crate::source::{Diagnostic, Span, toml_key};

/// A command as it is written.
struct Command<'c> {
    holder: &'c Holder,
    name: Span,
    /// The arguments that have no label, which come first.
    plain: &'c [Argument],
    labelled: &'c [Argument],
    span: Span,
}

impl Checker<'_> {
    pub(super) fn command(
        &mut self,
        path: &Path,
        arguments: &[Argument],
        span: Span,
        setting: Permissions,
        out: &mut Vec<Statement>,
    ) -> Option<()> {
        let (name, holder) = (self.text(path.name), self.holder(path, span, true, setting)?);
        let Some(example) = meaning(&COMMANDS, name) else {
            return match self.find_callable(name).map(|callable| (callable, self.sort_of(callable))) {
                Some((procedure, Sort::Procedure)) => {
                    self.run(procedure, (holder, path), arguments, span, setting, out)
                }
                Some((_, Sort::Hook)) => {
                    let diagnostic = Diagnostic::error("type", format!("`{name}` is a hook")).at(path.name);
                    self.fail(diagnostic.help(format!("write `raise {}`", self.text(span))))
                }
                _ => self.unknown_call(path, span, true),
            };
        };
        let (plain, labelled) = arguments.split_at(arguments.iter().take_while(|it| it.label.is_none()).count());
        let is_in_order = labelled.iter().all(|argument| argument.label.is_some());
        let command = Command { holder: &holder, name: path.name, plain, labelled, span };
        let kind = match (name, plain.len(), labelled.len(), &holder) {
            ("addModifier", 1, 0 | 1, _) | ("removeModifier", 1, 0, _) => {
                self.change_modifier(&command, setting, out)?
            }
            ("takeDecision", 1, 0, _) => {
                let kind = self.actor(&holder, path.name, "decisions", setting)?;
                StatementKind::TakeDecision(self.target(&plain[0].value, true, kind)?)
            }
            ("fireEvent", 1, _, _) | ("fireEvent", 2, _, Holder::Scope) if is_in_order => {
                self.fire(&command, setting, out)?
            }
            ("startJournal", 1, 0, Holder::Scope) => self.start_journal(&plain[0].value, span)?,
            _ => {
                let diagnostic = Diagnostic::error("arguments", format!("`{name}` cannot take these values")).at(span);
                return self.miscounted(arguments, diagnostic.help(format!("it is written like {example}")));
            }
        };
        let first = out.len();
        out.push(Statement { kind, span });
        holder.enclose(out, first, span);
        Some(())
    }

    fn change_modifier(
        &mut self,
        command: &Command,
        setting: Permissions,
        out: &mut Vec<Statement>,
    ) -> Option<StatementKind> {
        self.actor(command.holder, command.name, "modifiers", setting)?;
        if let Some(label) =
            command.labelled.iter().filter_map(|it| it.label).find(|&it| Unit::named(self.text(it)).is_none())
        {
            let word = self.text(label);
            let diagnostic = Diagnostic::error("arguments", format!("`{word}` is not `months`, `days` or `years`"));
            self.diagnostics.unknown(diagnostic.at(label), word, Unit::ALL.map(Unit::name));
            return None;
        }
        let (duration, named) = (self.duration(command, setting, out)?, &command.plain[0].value);
        let modifier = self.new_name(named, "a modifier's name").map(|name| self.world.modifier(&name))?;
        if self.text(command.name) == "removeModifier" {
            self.uses.needed.entry(modifier).or_insert(named.span);
            return Some(StatementKind::RemoveModifier(modifier));
        }
        self.uses.added.insert(modifier);
        Some(StatementKind::AddModifier(modifier, duration))
    }

    /// The argument that is labelled with a unit of time, if there is one.
    fn duration(
        &mut self,
        command: &Command,
        setting: Permissions,
        out: &mut Vec<Statement>,
    ) -> Option<Option<Duration>> {
        let sources = self.sources;
        let mut lengths =
            command.labelled.iter().filter_map(|it| Some((Unit::named(sources.text(it.label?))?, &it.value)));
        let Some((unit, length)) = lengths.next() else { return Some(None) };
        if let Some((_, second)) = lengths.next() {
            let diagnostic = Diagnostic::error("arguments", "this has two delays").at(second.span);
            return self.fail(
                diagnostic.related(length.span, "the other").help("give just one of `months`, `days` and `years`"),
            );
        }
        let amount = self.typed(length, Type::Number, setting)?;
        let is_elsewhere = matches!(command.holder, Holder::Entity(..));
        Some(Some(Duration {
            amount: if is_elsewhere { self.carried((amount, Type::Number.into()), out) } else { amount },
            unit,
        }))
    }

    fn fire(&mut self, command: &Command, setting: Permissions, out: &mut Vec<Statement>) -> Option<StatementKind> {
        let whom = command.plain.get(1).map(|whom| &whom.value);
        if let Some(ast::Expr { kind: kind @ (ast::ExprKind::Number(_) | ast::ExprKind::Text(_)), span, .. }) = whom {
            let meant = if matches!(kind, ast::ExprKind::Number(_)) { "months =" } else { "nationId ==" };
            let diagnostic = Diagnostic::error("type", "the second value of `fireEvent` is a condition, or a delay");
            return self.fail(diagnostic.at(*span).help(format!("did you mean `{meant} {}`?", self.text(*span))));
        }
        let members = whom.map(|whom| self.members(whom, setting));
        let (kind, recipient) = match members {
            Some(members) => (members.kind(), setting.within(members.kind())),
            None => (self.actor(command.holder, command.name, "events", setting)?, setting),
        };
        let delay = self.duration(command, recipient, out)?;
        let group =
            whom.zip(members).map_or(Some(None), |(whom, members)| self.group(whom, members, setting).map(Some));
        let event = self.target(&command.plain[0].value, false, kind).filter(|_| group.is_some())?;
        let is_elsewhere = whom.is_some() || matches!(command.holder, Holder::Entity(..));
        let fire = StatementKind::Fire(event, delay, self.values_sent(event, command, is_elsewhere, setting, out)?);
        Some(match group? {
            Some(group) => group.each(None, vec![Statement { kind: fire, span: command.span }], command.span),
            None => fire,
        })
    }

    /// A value for each of an event's parameters, worked out in the sender's scope.
    fn values_sent(
        &mut self,
        event: EventId,
        command: &Command,
        is_elsewhere: bool,
        setting: Permissions,
        out: &mut Vec<Statement>,
    ) -> Option<Vec<Expr>> {
        let (sources, outline) = (self.sources, &self.outlines[event.index()]);
        let is_a_delay = |it: &Argument| it.label.is_some_and(|label| Unit::named(sources.text(label)).is_some());
        if outline.parameters.is_empty() && command.labelled.iter().all(is_a_delay) {
            return Some(Vec::new());
        }
        let (id, parameters) = (outline.id.clone(), outline.parameters.clone());
        let callee = Callee { name: &id, parameters: &parameters, other_labels: &Unit::ALL.map(Unit::name) };
        let values =
            self.values_for(callee, command.labelled.iter().filter(|it| !is_a_delay(it)), command.span, setting)?;
        let sent = |(value, parameter): (Expr, &Local)| match is_elsewhere {
            true => Some(self.carried((value, parameter.typing?), out)),
            false => Some(value),
        };
        values.into_iter().zip(&parameters).map(sent).collect()
    }

    /// The event to fire at a member of a kind, or the decision for it to take. One that is not defined is only a warning.
    fn target(&mut self, named: &ast::Expr, wants_decision: bool, kind: KindId) -> Option<EventId> {
        let id = self.literal(named, "an id")?;
        let noun = if wants_decision { "decision" } else { "event" };
        let event = self.event_or(&id, || {
            let diagnostic = Diagnostic::warning("undefined-event", format!("there is no {noun} `{id}`"));
            diagnostic
                .at(named.span)
                .label("so this does nothing")
                .help(format!("write the {noun}, or remove this line"))
        })?;
        self.uses.firings.push((self.body.sender, Sender::Event(event)));
        let outline = &self.outlines[event.index()];
        let diagnostic = match outline.kind? {
            own if own != kind => {
                let way = match self.link(kind, own) {
                    Some(link) => format!("with {link}"),
                    None => format!("every {}", self.world.kind(own).noun),
                };
                Diagnostic::error(
                    "type",
                    format!("`{id}` happens to {}, not to {}", self.a_member(own), self.a_member(kind)),
                )
                .help(format!("put one in scope, as in `{way} {{ ... }}`"))
            }
            _ if outline.is_decision == wants_decision => return Some(event),
            _ if wants_decision => Diagnostic::error("type", format!("`{id}` is an event")).help("use `fireEvent`"),
            _ => Diagnostic::error("type", format!("`{id}` is a decision")).help("use `takeDecision`"),
        };
        self.fail(diagnostic.at(named.span))
    }

    /// Keeps the present month in the journal's variable, unless one is there.
    fn start_journal(&mut self, named: &ast::Expr, span: Span) -> Option<StatementKind> {
        let name = self.literal(named, "a journal's name")?;
        let table = format!("[journals.{}]", toml_key(&name));
        let Some(&(_, _, started_by)) = self.journals.iter().find(|journal| journal.0 == name) else {
            let diagnostic = Diagnostic::error("unknown-name", format!("there is no journal `{name}`")).at(named.span);
            let known = self.journals.iter().map(|journal| journal.0);
            self.diagnostics.unknown(diagnostic.help(format!("use a scenario that has `{table}`")), &name, known);
            return None;
        };
        let Some(started_by) = started_by else {
            let diagnostic = Diagnostic::error("type", format!("the journal `{name}` starts by itself")).at(named.span);
            return self.fail(diagnostic.help(format!("give it `start = \"script\"` under `{table}`")));
        };
        self.uses.started.insert(started_by);
        let (read, number) = (|kind| Expr::new(kind, span), |value| Expr::constant(value, span));
        let years = combined(Binary::Multiply, read(ExprKind::Year), number(12.0), span);
        let month =
            combined(Binary::Add, years, combined(Binary::Subtract, read(ExprKind::Month), number(1.0), span), span);
        let is_waiting = combined(Binary::Equal, read(ExprKind::Variable(started_by)), number(NOT_STARTED), span);
        let start = Statement { kind: StatementKind::Assign(started_by, month), span };
        Some(StatementKind::If(vec![(is_waiting, vec![start])], Vec::new()))
    }
}
