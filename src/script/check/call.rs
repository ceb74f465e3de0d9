//! Calls of the built-in functions.

use smallvec::SmallVec;

use super::expr::TypedExpr;
use super::{Checker, Permissions};
use crate::model::limits::MAX_NESTED_AGGREGATES;
use crate::model::{Aggregate, Binary, Expr, ExprKind, History, KindId, Target};
use crate::script::ast::{self, Argument, Path};
use crate::script::parse::split_number;
use crate::script::vocabulary::{COMMANDS, FUNCTIONS, Function, Operation, Parameter, find_function};
use crate::source::{Diagnostic, Span, count_of};

impl Checker<'_> {
    pub(super) fn call(&mut self, path: Path, arguments: &[Argument], span: Span, setting: Permissions) -> TypedExpr {
        let function = self.function(path, arguments, span)?;
        let inner = self.setting_within(function, path.name, setting)?;
        let mut gives = function.gives;
        let mut values: SmallVec<[Option<Expr>; 3]> = SmallVec::new();
        for (parameter, Argument { value, .. }) in function.parameters.iter().zip(arguments) {
            values.push(match *parameter {
                Parameter::Literal => continue,
                Parameter::Of(of_type) => self.typed(value, of_type, inner),
                Parameter::Nation if function.operation == Operation::Has => self.member_id(value, setting),
                Parameter::Nation => self.nation_id(value, setting),
                Parameter::Anything => self.expr(value, inner).map(|(expr, of_type)| {
                    gives = Some(of_type);
                    expr
                }),
            });
        }
        let mut values = values.into_iter().map_while(|value| value.map(Box::new));
        let boxed = |kind: ExprKind| Box::new(Expr::new(kind, span));
        let kind = match function.operation {
            Operation::HasModifier => {
                let name = self.literal(&arguments[0].value, "a modifier's name")?;
                let modifier = self.world.modifier(&name);
                self.uses.needed.entry(modifier).or_insert(arguments[0].value.span);
                ExprKind::HasModifier(modifier)
            }
            Operation::History(history) => {
                let own = self.history(history, arguments)?;
                self.of_any_province(own, span)?
            }
            Operation::Has => ExprKind::Has(values.next()?, values.next()?),
            Operation::This => ExprKind::Within(Target::This, values.next()?),
            Operation::From => ExprKind::Within(Target::From, values.next()?),
            Operation::Nation => ExprKind::Within(Target::Named(KindId::NATION, values.next()?), values.next()?),
            Operation::Aggregate(fold) => ExprKind::Aggregate(fold, KindId::NATION, values.next()?),
            Operation::Unary(operator) => ExprKind::Unary(operator, values.next()?),
            Operation::Binary(operator) => ExprKind::Binary(operator, values.next()?, values.next()?),
            Operation::Clamp => {
                self.check_range(&arguments[1].value, &arguments[2].value);
                let raised = ExprKind::Binary(Binary::Max, values.next()?, values.next()?);
                ExprKind::Binary(Binary::Min, boxed(raised), values.next()?)
            }
            Operation::Random => ExprKind::Random(self.draws.next_site()),
            Operation::Chance => {
                ExprKind::Binary(Binary::Less, boxed(ExprKind::Random(self.draws.next_site())), values.next()?)
            }
            Operation::Normal => {
                let mean = values.next()?;
                let spread =
                    ExprKind::Binary(Binary::Multiply, values.next()?, boxed(ExprKind::Normal(self.draws.next_site())));
                ExprKind::Binary(Binary::Add, mean, boxed(spread))
            }
        };
        Some((kind, gives?))
    }

    /// The function called, if it is given the arguments that it takes.
    fn function(&mut self, path: Path, arguments: &[Argument], span: Span) -> Option<&'static Function> {
        let name = self.text(path.span());
        let Some(function) = find_function(name) else {
            if path.owner.is_some_and(|owner| self.text(owner) != "world") {
                return self.unknown_owner(path, Some(self.text(Span { start: path.name.end, ..span })), false);
            }
            if COMMANDS.iter().any(|command| command.0 == name) {
                let diagnostic = Diagnostic::error("type", format!("`{name}` does something, and has no value"));
                return self.fail(diagnostic.at(span).help("move it into an `effect` or an `immediate`"));
            }
            let diagnostic = Diagnostic::error("unknown-function", format!("there is no function `{name}`"));
            self.diagnostics.unknown(diagnostic.at(path.span()), name, FUNCTIONS.iter().map(|function| function.name));
            return None;
        };
        if let Some(label) = arguments.iter().find_map(|argument| argument.label) {
            let diagnostic = Diagnostic::error("syntax", "`=` sets a value, and cannot compare two").at(label);
            return self.fail(diagnostic.help("write `==` to ask whether they are equal"));
        }
        if arguments.len() != function.parameters.len() {
            let message =
                format!("`{name}` takes {}, not {}", count_of(function.parameters.len(), "value"), arguments.len());
            let diagnostic = Diagnostic::error("arguments", message).at(span);
            return self.miscounted(arguments, diagnostic.help(format!("as in `{}`", function.example)));
        }
        Some(function)
    }

    /// Reports a call with the wrong values, which may be one number with a comma in it.
    pub(super) fn miscounted<T>(&mut self, arguments: &[Argument], diagnostic: Diagnostic) -> Option<T> {
        let mut numbers = arguments.windows(2).filter(|two| two.iter().all(|it| it.value.as_number().is_some()));
        let split = numbers.find_map(|two| {
            let (first, second) = (two[0].value.span, two[1].value.span);
            split_number(&self.sources.file(first.file).text, first, second)
        });
        let note = split.map(|it| format!("{}, which makes it two values; write a fraction with a point", it.message));
        self.fail(note.into_iter().fold(diagnostic, Diagnostic::note))
    }

    fn check_range(&mut self, low: &ast::Expr, high: &ast::Expr) {
        if low.as_number().zip(high.as_number()).is_some_and(|(low, high)| low > high) {
            let diagnostic = Diagnostic::warning("empty-range", "the low end of this `clamp` is above its high end")
                .at(low.span.to(high.span))
                .label(format!("so it always gives {}", self.text(high.span)));
            self.diagnostics.push(diagnostic.help("write `clamp(value, low, high)`"));
        }
    }

    /// Checks that the function may be called here, and gives the setting of its arguments.
    fn setting_within(&mut self, function: &Function, name: Span, setting: Permissions) -> Option<Permissions> {
        match function.operation {
            Operation::HasModifier | Operation::History(_) => self.in_scope(name, setting).map(|()| setting),
            Operation::This | Operation::From if !setting.has_this => {
                let message = format!("`{}` stands for a nation, and there is none here", function.name);
                let help = "say which nation, as in `nation(\"Austria\", ...)`";
                self.fail(Diagnostic::error("no-nation", message).at(name).help(help))
            }
            Operation::This | Operation::From | Operation::Nation => Some(setting.in_a_nation()),
            Operation::Aggregate(_) if setting.aggregates == MAX_NESTED_AGGREGATES => {
                let message =
                    format!("`any`, `all`, `count` and `sum` are nested more than {MAX_NESTED_AGGREGATES} deep");
                let help = "work out the inner one in a monthly rule, and keep it in a variable";
                self.fail(Diagnostic::error("limit", message).at(name).help(help))
            }
            Operation::Aggregate(_) => {
                Some(Permissions { aggregates: setting.aggregates + 1, ..setting.in_a_nation() })
            }
            Operation::Random | Operation::Normal if !setting.may_draw => {
                let message = format!("`{}` can only be used in statements", function.name);
                let help =
                    "chance comes from the `mtth` and the options' `weight`; or draw into a variable in an effect";
                self.fail(Diagnostic::error("impure-condition", message).at(name).help(help))
            }
            _ => Some(setting),
        }
    }

    /// A nation has no history of an event that happens to provinces, so the question is put to all of those.
    fn of_any_province(&mut self, question: ExprKind, span: Span) -> Option<ExprKind> {
        let ExprKind::History(history, event) = question else { return Some(question) };
        let (kind, inner) = (self.outlines[event.index()].kind, Box::new(Expr::new(question, span)));
        match history {
            _ if kind == KindId::NATION => Some(inner.kind),
            History::HasFired | History::Chose(_) => Some(ExprKind::Aggregate(Aggregate::Any, kind, inner)),
            History::TimesFired => Some(ExprKind::Aggregate(Aggregate::Sum, kind, inner)),
            History::FirstFired | History::LastFired => {
                let diagnostic = Diagnostic::error("type", "a province event has a date for each province").at(span);
                self.fail(diagnostic.help("ask with `hasFired` or `timesFired`"))
            }
        }
    }

    fn history(&mut self, history: History, arguments: &[Argument]) -> Option<ExprKind> {
        let named = &arguments[0].value;
        let id = self.literal(named, "an event's id")?;
        let unknown = || {
            let diagnostic = Diagnostic::warning("undefined-event", format!("there is no event or decision `{id}`"));
            diagnostic.at(named.span).label("it counts as never having fired")
        };
        let Some(event) = self.event_or(&id, unknown) else { return Some(ExprKind::Constant(history.before_firing())) };
        let Some(Argument { value: option, .. }) = arguments.get(1) else {
            return Some(ExprKind::History(history, event));
        };
        let name = match option.kind {
            ast::ExprKind::Number(position) => position.to_string().into(),
            _ => self.literal(option, "an option's id")?,
        };
        Some(ExprKind::History(History::Chose(self.option(event, &name, option.span)?), event))
    }
}
