//! Tables of numbers by key, for what only a few of very many keys have: timers, and names with an `@`.

use crate::hoi4::fields::Field::*;
use crate::model::{Aggregate, Expr, ExprKind, StatementKind, VariableId};
use crate::paradox::shorthand::*;

pub fn length(list: VariableId) -> Expr {
    ExprKind::Length(list).expr()
}

pub fn item(list: VariableId, index: impl IntoExpr) -> Expr {
    ExprKind::Item(list, Box::new(index.expr())).expr()
}

pub fn splice(list: VariableId, at: impl IntoExpr, remove: impl IntoExpr, insert: Option<Expr>) -> Statements {
    statement(StatementKind::Splice { list, at: at.expr(), remove: remove.expr(), insert })
}

/// Folds a body over the indexes of a list, with each in `counter`.
pub fn over_indexes(fold: Aggregate, list: VariableId, counter: VariableId, body: Expr) -> Expr {
    ExprKind::Repeat(fold, counter, Box::new(length(list)), Box::new(body)).expr()
}

pub fn contains(list: VariableId, value: impl IntoExpr) -> Expr {
    over_indexes(Aggregate::Any, list, Counter.id(), item(list, Counter).equals(value))
}

/// The first index that holds a value, or else the list's length.
pub fn position(list: VariableId, value: impl IntoExpr) -> Expr {
    let index = either(item(list, Counter).equals(value), Counter, length(list));
    over_indexes(Aggregate::Least, list, Counter.id(), index).capped_at(length(list))
}

/// Two lists of the entity in scope. A key that is not there reads as 0.
#[derive(Clone, Copy)]
pub struct Table {
    pub keys: VariableId,
    pub values: VariableId,
}

impl Table {
    /// The day on which each of a country's timers ends.
    pub fn timers() -> Self {
        Self { keys: TimerKeys.id(), values: TimerDays.id() }
    }

    pub fn has(self, key: impl IntoExpr) -> Expr {
        contains(self.keys, key)
    }

    pub fn get(self, key: impl IntoExpr) -> Expr {
        item(self.values, position(self.keys, key))
    }

    pub fn set(self, key: impl IntoExpr, value: impl IntoExpr) -> Statements {
        let key = key.expr();
        let put = |list: VariableId, item: Expr| splice(list, Index, 1.0, Some(item));
        steps([set(Index, position(self.keys, &key)), put(self.values, value.expr()), put(self.keys, key)])
    }

    pub fn remove(self, key: impl IntoExpr) -> Statements {
        steps([
            set(Index, position(self.keys, key)),
            steps([self.keys, self.values].map(|it| splice(it, Index, 1.0, None))),
        ])
    }
}

/// Where a variable or a flag is kept, for the entity in scope.
#[derive(Clone)]
pub enum Place {
    Plain(VariableId),
    Keyed(Table, Expr),
    Item(VariableId, Expr),
}

impl Place {
    pub fn get(&self) -> Expr {
        match self {
            Self::Plain(variable) => variable.expr(),
            Self::Keyed(table, key) => table.get(key),
            Self::Item(list, index) => item(*list, index),
        }
    }

    pub fn set(&self, value: impl IntoExpr) -> Statements {
        match self {
            Self::Plain(variable) => set(*variable, value),
            Self::Keyed(table, key) => table.set(key, value),
            Self::Item(list, index) => when(
                index.at_least(0.0).and(index.below(length(*list))),
                [splice(*list, index, 1.0, Some(value.expr()))],
            ),
        }
    }

    pub fn clear(&self) -> Statements {
        if let Self::Keyed(table, key) = self { table.remove(key) } else { self.set(0.0) }
    }
}

/// Runs the body whose key a value equals, in a number of steps that grows with the logarithm of their number.
pub fn switch(value: &Expr, mut cases: Vec<(f64, Statements)>) -> Statements {
    const FEW: usize = 3;
    cases.sort_by(|a, b| a.0.total_cmp(&b.0));
    if cases.is_empty() {
        return Vec::new();
    } else if cases.len() <= FEW {
        let branches = cases.into_iter().map(|(key, body)| (value.equals(key), body)).collect();
        return statement(StatementKind::If(branches, Vec::new()));
    }
    let upper = cases.split_off(cases.len() / 2);
    when_else(value.below(upper[0].0), [switch(value, cases)], [switch(value, upper)])
}
