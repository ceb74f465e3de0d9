//! Calls of the built-in functions.

use smallvec::SmallVec;

use super::definitions::Sort;
use super::expr::{TypedExpr, combined};
use super::names::Holder;
use super::{Checker, Permissions};
use crate::model::{Aggregate, Binary, Expr, ExprKind, History, KindId, Target, Type};
use crate::script::ast::{self, Argument, Path};
use crate::script::vocabulary::{Function, Operation, find_function};
use crate::source::{Diagnostic, Span, count_of};

impl Checker<'_> {
    pub(super) fn call(&mut self, path: &Path, arguments: &[Argument], span: Span, setting: Permissions) -> TypedExpr {
        let (name, holder) = (self.text(path.name), self.holder(path, span, false, setting)?);
        let Some(function) = find_function(name) else {
            return match self.find_callable(name).filter(|&it| self.sort_of(it) == Sort::Function) {
                Some(function) => self.expand(function, (holder, path), arguments, span, setting),
                None => self.unknown_call(path, span, false),
            };
        };
        self.check_arguments(function, arguments, span)?;
        let kind = match function.operation {
            Operation::HasModifier => {
                self.actor(&holder, path.name, "modifiers", setting)?;
                let name = self.literal(&arguments[0].value, "a modifier's name")?;
                let modifier = self.world.modifier(&name);
                self.uses.needed.entry(modifier).or_insert(arguments[0].value.span);
                holder.reading(ExprKind::HasModifier(modifier), span)
            }
            Operation::History(history) => self.history(history, (holder, path), arguments, span, setting)?,
            _ if path.owner.is_some() => {
                let diagnostic = Diagnostic::error("type", format!("`{name}` belongs to nobody, so it follows no dot"));
                return self.fail(diagnostic.at(path.span()).help(format!("write it like `{}`", function.example)));
            }
            Operation::Has => {
                let set = self.value(&arguments[0].value, setting);
                let typing = set.as_ref().map_or(Type::Set.into(), |set| set.1);
                let set = set.and_then(|set| self.conform(set, Type::Set.into(), setting));
                let member =
                    self.value(&arguments[1].value, setting).and_then(|it| self.member_of(typing, it, setting));
                ExprKind::Has(Box::new(set?), Box::new(member?))
            }
            Operation::This | Operation::From | Operation::Nation => {
                return self.elsewhere(function.operation, path.name, arguments, setting);
            }
            Operation::Aggregate(fold) => return self.aggregate((function, fold), arguments, span, setting),
            Operation::Random | Operation::Chance | Operation::Normal if !setting.may_draw => {
                return self.impure(path.name, "can only be used in statements");
            }
            operation => self.arithmetic(operation, arguments, span, setting)?,
        };
        Some((kind, function.gives?.into()))
    }

    fn check_arguments(&mut self, function: &Function, arguments: &[Argument], span: Span) -> Option<()> {
        if let Some(label) = arguments.iter().find_map(|argument| argument.label) {
            let diagnostic = Diagnostic::error("syntax", "`=` sets a value, and cannot compare two").at(label);
            return self.fail(diagnostic.help("write `==` to ask whether they are equal"));
        }
        let takes = match function.operation {
            _ if arguments.len() == function.parameters.len() => return Some(()),
            Operation::Aggregate(_) if arguments.len() == 2 => return Some(()),
            Operation::Aggregate(_) => "1 or 2 values".to_owned(),
            _ => count_of(function.parameters.len(), "value"),
        };
        let diagnostic =
            Diagnostic::error("arguments", format!("`{}` takes {takes}, not {}", function.name, arguments.len()));
        self.miscounted(arguments, diagnostic.at(span).help(format!("as in `{}`", function.example)))
    }

    /// The functions that take only numbers.
    fn arithmetic(
        &mut self,
        operation: Operation,
        arguments: &[Argument],
        span: Span,
        setting: Permissions,
    ) -> Option<ExprKind> {
        let values: SmallVec<[Option<Expr>; 3]> =
            arguments.iter().map(|argument| self.typed(&argument.value, Type::Number, setting)).collect();
        let mut values = values.into_iter().map_while(|value| value);
        let (operator, left, right) = match operation {
            Operation::Unary(operator) => return Some(ExprKind::Unary(operator, Box::new(values.next()?))),
            Operation::Binary(operator) => (operator, values.next()?, values.next()?),
            Operation::Clamp => {
                let (value, low, high) = (values.next()?, values.next()?, values.next()?);
                self.check_range(&low, &high);
                (Binary::Min, combined(Binary::Max, value, low, span), high)
            }
            Operation::Chance => {
                let chance = values.next()?;
                self.check_chance(&chance);
                (Binary::Less, Expr::new(ExprKind::Random(self.body.next_site()), span), chance)
            }
            Operation::Normal => {
                let (mean, deviation) = (values.next()?, values.next()?);
                let standard = Expr::new(ExprKind::Normal(self.body.next_site()), span);
                (Binary::Add, mean, Expr::binary(Binary::Multiply, deviation, standard, span))
            }
            _ => return Some(ExprKind::Random(self.body.next_site())),
        };
        Some(ExprKind::Binary(operator, Box::new(left), Box::new(right)))
    }

    fn check_range(&mut self, low: &Expr, high: &Expr) {
        if low.as_constant().zip(high.as_constant()).is_some_and(|(low, high)| low > high) {
            let diagnostic = Diagnostic::warning("empty-range", "the low end of this `clamp` is above its high end")
                .at(low.span.to(high.span))
                .label(format!("so it always gives {}", self.text(high.span)));
            self.diagnostics.push(diagnostic.help("write `clamp(value, low, high)`"));
        }
    }

    fn check_chance(&mut self, chance: &Expr) {
        if chance.as_constant().is_some_and(|chance| chance > 1.0) {
            let diagnostic = Diagnostic::warning("certain-chance", "a chance is from 0 to 1").at(chance.span);
            self.diagnostics.push(diagnostic.label("so this always holds").help("write 0.3 for 30%"));
        }
    }

    pub(super) fn impure<T>(&mut self, name: Span, problem: &str) -> Option<T> {
        let diagnostic = Diagnostic::error("impure-condition", format!("`{}` {problem}", self.text(name))).at(name);
        self.fail(
            diagnostic
                .help("chance comes from the `mtth` and the options' `weight`; or draw into a variable in an effect"),
        )
    }

    /// `this`, `from` and `nation`.
    fn elsewhere(
        &mut self,
        operation: Operation,
        name: Span,
        arguments: &[Argument],
        setting: Permissions,
    ) -> TypedExpr {
        self.body.usage.needs_this |= operation != Operation::Nation;
        let (target, kind) = match (operation, setting.this) {
            (Operation::Nation, _) => {
                let id = self.entity(&arguments[0].value, KindId::NATION, setting);
                (id.map(|id| Target::Named(KindId::NATION, Box::new(id))), KindId::NATION)
            }
            (_, Some(KindId::WORLD)) => {
                let message = format!("`{}` stands for a nation, and there is none here", self.text(name));
                let mut diagnostic = Diagnostic::error("no-nation", message).at(name);
                let caller = self.definitions.active.first();
                diagnostic.related.extend(caller.map(|call| (call.1, "this call is made for no nation".into())));
                return self.fail(diagnostic.help("say which nation, as in `nation(\"Austria\", ...)`"));
            }
            (Operation::This, this) => (Some(Target::This), this?),
            _ if self.world.kinds[KindId::NATION.index() + 1..].iter().all(|kind| kind.is_passive) => {
                (Some(Target::From), KindId::NATION)
            }
            // The sender may be of another kind, and then reads as nobody.
            _ => {
                let sender = ExprKind::Within(Target::From, Box::new(Expr::new(ExprKind::Id, name)));
                (Some(Target::Named(KindId::NATION, Box::new(Expr::new(sender, name)))), KindId::NATION)
            }
        };
        let (inner, typing) = self.value(&arguments.last()?.value, setting.within(kind))?;
        Some((ExprKind::Within(target?, Box::new(inner)), typing))
    }

    /// Checks that the holder is an entity of a kind that has modifiers and events. `what` is the one that is needed.
    pub(super) fn actor(&mut self, holder: &Holder, name: Span, what: &str, setting: Permissions) -> Option<KindId> {
        if let Holder::Scope = holder {
            self.in_scope(name, setting)?;
        }
        let kind = holder.kind(setting);
        if kind != KindId::WORLD && !self.world.kind(kind).is_passive {
            return Some(kind);
        }
        let diagnostic = Diagnostic::error("scope", format!("{} has no {what}", self.a_member(kind))).at(name);
        self.fail(diagnostic.help("use one of its variables, or put a nation in scope"))
    }

    fn history(
        &mut self,
        history: History,
        (holder, path): (Holder, &Path),
        arguments: &[Argument],
        span: Span,
        setting: Permissions,
    ) -> Option<ExprKind> {
        let asked =
            if let Holder::World = holder { KindId::WORLD } else { self.actor(&holder, path.name, "events", setting)? };
        let named = &arguments[0].value;
        let id = self.literal(named, "an event's id")?;
        let unknown = || {
            let diagnostic = Diagnostic::warning("undefined-event", format!("there is no event or decision `{id}`"));
            diagnostic.at(named.span).label("it counts as never having fired")
        };
        let Some(event) = self.event_or(&id, unknown) else { return Some(ExprKind::Constant(history.before_firing())) };
        let history = match arguments.get(1) {
            None => history,
            Some(Argument { value: option, .. }) => {
                let name = match option.kind {
                    ast::ExprKind::Number(position) => position.to_string().into(),
                    _ => self.literal(option, "an option's id")?,
                };
                History::Chose(self.option(event, &name, option.span)?)
            }
        };
        let (own, kind) = (ExprKind::History(history, event), self.outlines[event.index()].kind?);
        // A nation is asked about a game's province event as if it were all the provinces.
        let is_of_all = self.outlines[event.index()].is_adopted && asked == KindId::NATION;
        let fold = match history {
            _ if asked == KindId::WORLD => return Some(ExprKind::WorldHistory(history, event)),
            _ if asked == kind => return Some(holder.reading(own, span)),
            History::HasFired | History::Chose(_) if is_of_all => Aggregate::Any,
            History::TimesFired if is_of_all => Aggregate::Sum,
            _ => {
                let message = format!("`{id}` happens to {}, not to {}", self.a_member(kind), self.a_member(asked));
                let question = self.text(Span { start: path.name.start, ..span });
                let help = format!("ask one of those, or ask of them all with `world.{question}`");
                return self.fail(Diagnostic::error("type", message).at(span).help(help));
            }
        };
        Some(ExprKind::Aggregate(fold, kind, Box::new(Expr::new(own, span))))
    }
}
