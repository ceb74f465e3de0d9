//! A scenario's choices, actions and goals.

use foldhash::HashMap;
use toml::{Spanned, Value};

use super::mods::ScenarioSource;
use super::reader::{Reader, Toml};
use super::schema::{ActionEntry, ChoiceEntry, GoalEntry, ScenarioFile};
use super::{Options, dates, values};
use crate::model::limits::MAX_EVENTS;
use crate::model::{
    Action, Binary, Calendar, Choice, Event, EventId, Expr, Goal, KindId, Measure, Symbol, Tunable, Type,
};
use crate::script::{self, Checker, Permissions, ast};
use crate::source::{Diagnostic, Span, grouped};

type Measures = Vec<(Measure, ast::Expr)>;

/// The script that a scenario holds in its strings, parsed.
pub struct Parsed<'s> {
    scenario: &'s ScenarioSource,
    actions: Vec<Vec<ast::Statement>>,
    /// The kind's name in each `create` of an action.
    pub creates: Vec<Span>,
    /// By goal: each measure that it names, and its `given`.
    goals: Vec<(Measures, Option<ast::Expr>)>,
    questions: Vec<(&'s str, ast::Expr)>,
    /// The nation that the questions are about.
    nation: Option<(&'s str, Span)>,
}

impl<'s> Parsed<'s> {
    pub fn read(scenario: &'s ScenarioSource, options: &'s Options, reader: &mut Reader) -> Self {
        let (mut actions, mut goals, mut creates) = (Vec::new(), Vec::new(), Vec::new());
        if let Some(scenario) = scenario {
            for action in &scenario.content.action {
                let span = reader.sources.unquoted(scenario.span(&action.effect), action.effect.get_ref());
                actions.push(script::statements(&reader.sources, span, &mut reader.diagnostics));
                let tokens = script::tokens(&reader.sources, span).0;
                let after_create = tokens.windows(2).filter(|pair| reader.sources.text(pair[0].span) == "create");
                creates.extend(after_create.map(|pair| pair[1].span));
            }
            let mut parse = |written: &Option<Spanned<String>>| {
                let written = written.as_ref()?;
                let span = reader.sources.unquoted(scenario.span(written), written.get_ref());
                Some(script::expression(&reader.sources, span, &mut reader.diagnostics))
            };
            for GoalEntry { chance, mean, median, shares, always, given, .. } in
                scenario.content.goal.iter().map(Spanned::get_ref)
            {
                let measures = [
                    (Measure::Chance, chance),
                    (Measure::Mean, mean),
                    (Measure::Median, median),
                    (Measure::Shares, shares),
                    (Measure::Always, always),
                ];
                let measures =
                    measures.into_iter().filter_map(|(measure, text)| Some((measure, parse(text)?))).collect();
                goals.push((measures, parse(given)));
            }
        }
        let ask = |question: &'s String| {
            let span = reader.argument("--ask", question);
            (question.as_str(), script::expression(&reader.sources, span, &mut reader.diagnostics))
        };
        let questions = options.questions.iter().map(ask).collect();
        let nation = options.nation.as_deref().map(|id| (id, reader.argument("--nation", id)));
        Self { scenario, actions, creates, goals, questions, nation }
    }

    pub fn check(
        &self,
        events: &[Event],
        calendar: Calendar,
        checker: &mut Checker,
    ) -> (Vec<Choice>, Vec<Action>, Vec<Goal>) {
        let (mut choices, mut actions, mut goals) = (Vec::new(), Vec::new(), Vec::new());
        if let Some(scenario) = self.scenario {
            let file = &scenario.content;
            let mut entries = ExperimentEntries {
                scenario,
                events,
                calendar,
                checker,
                pinned: HashMap::default(),
                names: HashMap::default(),
            };
            choices.extend(file.choice.iter().filter_map(|entry| entries.choice(entry)));
            actions.extend(
                file.action.iter().zip(&self.actions).filter_map(|(entry, effect)| entries.action(entry, effect)),
            );
            goals.extend(
                file.goal
                    .iter()
                    .zip(&self.goals)
                    .filter_map(|(entry, (measures, given))| entries.goal(entry, measures, given))
                    .flatten(),
            );
            if let Some(extra) = file.action.get(MAX_EVENTS) {
                let message = format!("there are more than {} actions", grouped(MAX_EVENTS as u64));
                checker.diagnostics.push(Diagnostic::error("limit", message).at(scenario.span(&extra.date)));
            }
        }
        let nation = self
            .nation
            .and_then(|(id, span)| values::member(KindId::NATION, id, span, checker.world, checker.diagnostics));
        let setting = if self.nation.is_some() { Permissions::NATION } else { Permissions::WORLD };
        for (name, question) in &self.questions {
            let Some((expr, of_type)) = checker.expr(question, setting) else { continue };
            let measure = match of_type {
                Type::Boolean => Measure::Chance,
                Type::Number => Measure::Mean,
                Type::String => Measure::Shares,
                other => {
                    let message =
                        format!("a question must be a condition, a number or text, but this is {}", other.described());
                    checker.diagnostics.push(Diagnostic::error("type", message).at(expr.span));
                    continue;
                }
            };
            goals.push(Goal {
                name: (*name).to_owned(),
                measure,
                expr,
                nation,
                given: None,
                between: None,
                tune: Vec::new(),
            });
        }
        (choices, actions, goals)
    }
}

struct ExperimentEntries<'e, 'c> {
    scenario: &'e Toml<ScenarioFile>,
    events: &'e [Event],
    calendar: Calendar,
    checker: &'e mut Checker<'c>,
    pinned: HashMap<(EventId, Option<Symbol>), Span>,
    names: HashMap<String, Span>,
}

impl ExperimentEntries<'_, '_> {
    fn fail<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.checker.diagnostics.push(diagnostic);
        None
    }

    /// The outer `None` is for an unknown id, the inner for none given.
    fn member(&mut self, kind: KindId, written: &Option<Spanned<String>>) -> Option<Option<Symbol>> {
        let Some(id) = written else { return Some(None) };
        values::member(kind, id.get_ref(), self.scenario.span(id), self.checker.world, self.checker.diagnostics)
            .map(Some)
    }

    fn event(&mut self, id: &str, span: Span) -> Option<EventId> {
        self.checker.event_or(id, || Diagnostic::error("unknown-event", format!("there is no event `{id}`")).at(span))
    }

    /// The entity that a choice is pinned for, which is of its event's kind.
    fn chooser(&mut self, kind: KindId, entry: &ChoiceEntry) -> Option<Option<Symbol>> {
        let world = &*self.checker.world;
        let misfit =
            entry.nation.as_ref().filter(|id| kind != KindId::NATION && world.find_nation(id.get_ref()).is_some());
        let Some(id) = misfit else { return self.member(kind, &entry.nation) };
        let (event, noun) = (entry.event.get_ref(), &world.kind(kind).noun);
        let diagnostic = Diagnostic::warning("choice-never-made", format!("`{event}` never happens to a nation"));
        let help = format!("give the id of one {noun}, or leave this line out to pin the choice for them all");
        self.checker.diagnostics.push(diagnostic.at(self.scenario.span(id)).help(help));
        self.member(KindId::NATION, &entry.nation)
    }

    fn choice(&mut self, entry: &ChoiceEntry) -> Option<Choice> {
        let span = self.scenario.span(&entry.event);
        let event = self.event(entry.event.get_ref(), span);
        let kind = event.map_or(KindId::NATION, |event| self.events[event.index()].kind);
        let nation = self.chooser(kind, entry);
        let name = match entry.option.get_ref() {
            Value::String(id) => id.clone(),
            position => position.to_string(),
        };
        let choice = Choice {
            event: event?,
            option: self.checker.option(event?, &name, self.scenario.span(&entry.option))?,
            nation: nation?,
        };
        match self.pinned.insert((choice.event, choice.nation), span) {
            Some(first) => self.fail(
                Diagnostic::error("repeated-id", "this choice is pinned twice").at(span).related(first, "the other"),
            ),
            None => Some(choice),
        }
    }

    fn action(&mut self, entry: &ActionEntry, effect: &[ast::Statement]) -> Option<Action> {
        let span = self.scenario.span(&entry.date);
        let date = dates::read(entry.date.get_ref(), span).map_or_else(|problem| self.fail(problem), Some);
        let nation = self.member(KindId::NATION, &entry.nation);
        let whom = entry.nation.as_ref().map_or("", |id| id.get_ref());
        let effect =
            self.checker.action(effect, &format!("{} {whom}", date.map(|date| date.to_string()).unwrap_or_default()));
        if !self.calendar.contains(date?) {
            let label = format!(
                "the campaign runs from {} until just before {}",
                self.calendar.start,
                self.calendar.end_text()
            );
            self.checker
                .diagnostics
                .push(Diagnostic::warning("action-never-runs", "this action never runs").at(span).label(label));
        }
        let nation = nation?.or_else(|| self.checker.subject_of(&effect));
        Some(Action { date: date?, nation, effect })
    }

    /// The goal, and after one of shares, a chance for each value that it wants a share of.
    fn goal(
        &mut self,
        written: &Spanned<GoalEntry>,
        measures: &[(Measure, ast::Expr)],
        given: &Option<ast::Expr>,
    ) -> Option<Vec<Goal>> {
        let (entry, span) = (written.get_ref(), self.scenario.span(written));
        let &[(measure, ref expr)] = measures else {
            return self.fail(
                Diagnostic::error(
                    "goal",
                    "a goal needs exactly one of `chance`, `mean`, `median`, `shares` and `always`",
                )
                .at(span),
            );
        };
        let setting = if entry.nation.is_some() { Permissions::NATION } else { Permissions::WORLD };
        let wanted = match measure {
            Measure::Mean | Measure::Median => Type::Number,
            Measure::Shares => Type::String,
            Measure::Chance | Measure::Always => Type::Boolean,
        };
        let checked = self.checker.typed(expr, wanted, setting);
        let given = given.as_ref().and_then(|given| self.checker.typed(given, Type::Boolean, setting));
        let (mut between, mut shares) = (None, Vec::new());
        match entry.between.as_ref().map(|it| (it.get_ref(), self.scenario.span(it))) {
            Some((Value::Table(ranges), span)) if measure == Measure::Shares => {
                shares.extend(ranges.iter().map(|(text, range)| (text, self.between(range, span, Measure::Chance))));
            }
            Some((range, span)) => between = self.between(range, span, measure),
            None => {}
        }
        let tune = entry.tune.iter().filter_map(|name| self.tunable(name)).collect();
        let nation = self.member(KindId::NATION, &entry.nation)?;

        let name = entry.name.as_ref().map(|name| name.get_ref().clone()).unwrap_or_else(|| {
            let whose = entry.nation.as_ref().map(|id| format!("{}: ", id.get_ref()));
            whose.unwrap_or_default() + self.checker.text(expr.span)
        });
        let of_a_share = |text: &str| format!("{name}: {text}");
        for name in [name.clone()].into_iter().chain(shares.iter().map(|share| of_a_share(share.0))) {
            if let Some(first) = self.names.insert(name.clone(), span) {
                let diagnostic = Diagnostic::error("repeated-id", format!("two goals are called `{name}`")).at(span);
                return self.fail(diagnostic.related(first, "the other").help("give each a `name` of its own"));
            }
        }
        let whole = Goal { name: name.clone(), measure, expr: checked?, nation, given, between, tune };
        let shares = shares.into_iter().map(|(text, between)| {
            let value = Expr::constant(self.checker.world.symbol(text).value(), whole.expr.span);
            let expr = Expr::binary(Binary::Equal, whole.expr.clone(), value, whole.expr.span);
            Goal { name: of_a_share(text), measure: Measure::Chance, expr, between, ..whole.clone() }
        });
        Some([whole.clone()].into_iter().chain(shares).collect())
    }

    fn between(&mut self, range: &Value, span: Span, measure: Measure) -> Option<[f64; 2]> {
        let ends: Vec<f64> = range.clone().try_into().unwrap_or_default();
        let (message, help) = match (measure, &ends[..]) {
            (Measure::Always, _) => ("`always` has no range", "remove `between`, or use `chance` in place of `always`"),
            (Measure::Shares, _) => {
                ("`shares` has a range for each value", "write it like `{ republic = [0.3, 0.4] }`")
            }
            (Measure::Chance, &[low, high]) if low < 0.0 || high > 1.0 => {
                ("a chance is from 0 to 1", "write 0.75 for 75%")
            }
            (_, &[low, high]) if low <= high => return Some([low, high]),
            _ => ("`between` is two numbers, the lower first", "write it like `[0.75, 0.85]`"),
        };
        self.fail(Diagnostic::error("goal", message).at(span).help(help))
    }

    fn tunable(&mut self, written: &Spanned<String>) -> Option<Tunable> {
        let (name, span) = (written.get_ref().as_str(), self.scenario.span(written));
        let constants = self.checker.constants();
        let problem = match Tunable::find(name, self.events, &constants) {
            Some(Tunable::Mtth(event)) if self.events[event.index()].mtth().is_none() => {
                format!("`{}` has no `mtth` to tune", self.events[event.index()].id)
            }
            Some(Tunable::Weight(event, option))
                if self.events[event.index()].options[option as usize].weight.as_constant().is_none() =>
            {
                "only a weight that is a plain number can be tuned".into()
            }
            Some(tunable) => return Some(tunable),
            None => {
                if let Some(near) = self.checker.diagnostics.suggest(name, constants.iter().map(|it| it.name.as_str()))
                {
                    let diagnostic = Diagnostic::error("unknown-name", format!("there is no constant `{name}`"));
                    return self.fail(diagnostic.at(span).did_you_mean(Some(near)));
                }
                let (id, rest) = name.rsplit_once('.').unwrap_or((name, ""));
                let event = self.event(id, span)?;
                if !rest.starts_with("factor") {
                    self.checker.option(event, rest, span)?;
                }
                format!("`{id}` has no `{rest}` to tune")
            }
        };
        self.fail(Diagnostic::error("goal", problem).at(span))
    }
}
