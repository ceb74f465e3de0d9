//! Expressions.

use portent::model::*;

use super::{Memory, Naive, State, Stopped, Who};

impl Naive<'_> {
    pub(super) fn seen(&self, who: Who) -> &State {
        self.opened.as_ref().filter(|_| who.abroad).unwrap_or(&self.state)
    }

    pub(super) fn holder(&self, variable: VariableId, entity: Symbol) -> usize {
        if self.model.world.variable(variable).kind == KindId::WORLD { self.state.len() - 1 } else { entity.index() }
    }

    pub fn value(&self, state: &State, entity: Symbol, variable: VariableId) -> Value {
        if self.model.world.variable(variable).is_local {
            return self.locals.borrow()[&variable].clone();
        }
        let stored = state[self.holder(variable, entity)].values.get(&variable);
        stored.unwrap_or(&self.model.world.variable(variable).default).clone()
    }

    pub(super) fn existing(&self, state: &State, kind: KindId) -> Vec<Symbol> {
        let kind = self.model.world.kind(kind);
        kind.members()
            .filter(|&it| kind.exists.is_none_or(|exists| self.value(state, it, exists) == Value::Scalar(1.0)))
            .collect()
    }

    pub(super) fn visit(&self, who: Who, entity: Symbol) -> Who {
        Who { scope: entity, dice: who.dice.named(self.keys[entity.index()]), ..who }
    }

    pub(super) fn target(&self, target: &Target, who: Who) -> Symbol {
        match target {
            Target::This => who.this,
            Target::From => who.from,
            Target::Named(kind, id) => {
                let symbol = Symbol::from_value(self.number(id, who));
                if self.model.world.kind(*kind).members.contains(&symbol.0) { symbol } else { Symbol::NOBODY }
            }
        }
    }

    pub(super) fn holds(&self, expr: &Expr, who: Who) -> bool {
        self.number(expr, who) != 0.0
    }

    pub(super) fn number(&self, expr: &Expr, who: Who) -> f64 {
        let Value::Scalar(number) = self.evaluate(expr, who) else { panic!("a set where a number should be") };
        number
    }

    pub(super) fn evaluate(&self, expr: &Expr, who: Who) -> Value {
        let memory = &self.seen(who)[who.scope.index()];
        Value::Scalar(match &expr.kind {
            ExprKind::Constant(value) => *value,
            ExprKind::Variable(variable) => return self.value(self.seen(who), who.scope, *variable),
            ExprKind::Id => who.scope.value(),
            ExprKind::Year => self.date().month.year().into(),
            ExprKind::Month => self.date().month.of_year().into(),
            ExprKind::Day => self.date().day().into(),
            ExprKind::Series(series) => {
                let Series { changes, started_by, .. } = &self.model.series[series.index()];
                let months = match started_by.map(|it| self.value(&self.state, Symbol::NOBODY, it)) {
                    None => self.now,
                    Some(Value::Scalar(month)) if month != NOT_STARTED => (self.date().month.0 - month as i32) as u32,
                    _ => 0,
                };
                changes.iter().rfind(|it| it.0 <= months).unwrap().1
            }
            ExprKind::HasModifier(modifier) => memory.modifiers.contains_key(modifier).into(),
            ExprKind::History(history, event) => memory.recall(*history, *event),
            ExprKind::WorldHistory(history, event) => self.state.last().unwrap().recall(*history, *event),
            ExprKind::If(parts) => self.number(&parts[if self.holds(&parts[0], who) { 1 } else { 2 }], who),
            ExprKind::Let(local, value, body) => {
                let value = self.evaluate(value, who);
                self.locals.borrow_mut().insert(*local, value);
                return self.evaluate(body, who);
            }
            ExprKind::Has(set, member) => {
                let member = Symbol::from_value(self.number(member, who));
                matches!(self.evaluate(set, who), Value::Set(members) if members.contains(&member)).into()
            }
            ExprKind::Unary(operator, inner) => operator.apply(self.number(inner, who)),
            ExprKind::Binary(operator, a, b) => operator.apply(self.number(a, who), self.number(b, who)),
            ExprKind::And(parts) => parts.iter().all(|part| self.holds(part, who)).into(),
            ExprKind::Or(parts) => parts.iter().any(|part| self.holds(part, who)).into(),
            ExprKind::Within(target, inner) => {
                let abroad = who.abroad || matches!(target, Target::Named(..));
                return self.evaluate(inner, Who { scope: self.target(target, who), abroad, ..who });
            }
            ExprKind::Aggregate(fold, kind, inner) => {
                self.fold(*fold, self.existing(self.seen(Who { abroad: true, ..who }), *kind), inner, who)
            }
            ExprKind::Over(fold, set, inner) => self.fold(*fold, self.members(set, who), inner, who),
            ExprKind::Element(variable, key) => {
                self.element(self.seen(who), who.scope, *variable, Symbol::from_value(self.number(key, who)))
            }
            ExprKind::Length(list) => self.items(self.seen(who), who.scope, *list).len() as f64,
            ExprKind::Item(list, index) => {
                let (items, index) = (self.items(self.seen(who), who.scope, *list), self.number(index, who).floor());
                if (0.0..items.len() as f64).contains(&index) { items[index as usize] } else { 0.0 }
            }
            ExprKind::Repeat(fold, local, count, body) => {
                let count = self.number(count, who);
                let values = (0..limits::MAX_ITEMS as u32).take_while(|&it| f64::from(it) < count).map(|round| {
                    self.locals.borrow_mut().insert(*local, Value::Scalar(round.into()));
                    self.number(body, Who { dice: who.dice.in_round(round), ..who })
                });
                folded(*fold, values)
            }
            ExprKind::Random(site) => who.dice.at(*site).uniform(),
            ExprKind::Normal(site) => who.dice.at(*site).normal(),
        })
    }

    pub(super) fn items(&self, state: &State, entity: Symbol, list: VariableId) -> Vec<f64> {
        let Value::List { items } = self.value(state, entity, list) else { panic!("not a list") };
        items
    }

    pub(super) fn members(&self, set: &Expr, who: Who) -> Vec<Symbol> {
        let Value::Set(members) = self.evaluate(set, who) else { panic!("a number where a set should be") };
        members
    }

    pub(super) fn fold(&self, fold: Aggregate, entities: Vec<Symbol>, inner: &Expr, who: Who) -> f64 {
        let who = Who { abroad: true, ..who };
        folded(fold, entities.into_iter().map(|entity| self.number(inner, self.visit(who, entity))))
    }

    pub fn element(&self, state: &State, entity: Symbol, variable: VariableId, key: Symbol) -> f64 {
        let declared = self.model.world.variable(variable);
        let Value::Scalar(default) = declared.default else { panic!("elements are scalars") };
        match self.value(state, entity, variable) {
            Value::PerEntity { values } => values.iter().rfind(|it| it.0 == key).map_or(default, |it| it.1),
            Value::Scalar(all) if self.model.world.kind_of(key) == declared.per => all,
            _ => default,
        }
    }

    pub(super) fn with_factors(&self, start: f64, factors: &[Factor], who: Who) -> Result<f64, Stopped> {
        let applying = factors.iter().filter(|factor| self.holds(&factor.when, who));
        Some(applying.fold(start, |product, factor| product * self.number(&factor.value, who)))
            .filter(|it| *it >= 0.0)
            .ok_or(Stopped("negative"))
    }
}

impl Memory {
    fn recall(&self, history: History, event: EventId) -> f64 {
        let dates = self.dates.get(&event).map_or(&[][..], Vec::as_slice);
        match history {
            History::HasFired => (!dates.is_empty()).into(),
            History::TimesFired => dates.len() as f64,
            History::FirstFired => dates.first().copied().unwrap_or(f64::INFINITY),
            History::LastFired => dates.last().copied().unwrap_or(f64::NEG_INFINITY),
            History::Chose(option) => self.chosen.contains(&(event, option)).into(),
        }
    }
}

fn folded(fold: Aggregate, mut values: impl Iterator<Item = f64>) -> f64 {
    match fold {
        Aggregate::Any => values.any(|value| value != 0.0).into(),
        Aggregate::All => values.all(|value| value != 0.0).into(),
        Aggregate::Sum => values.fold(0.0, |sum, value| sum + value),
        Aggregate::Least => values.fold(f64::INFINITY, |least, value| Binary::Min.apply(least, value)),
        Aggregate::Greatest => values.fold(f64::NEG_INFINITY, |most, value| Binary::Max.apply(most, value)),
    }
}
