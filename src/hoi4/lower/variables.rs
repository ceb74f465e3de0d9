//! An author's own variables, which countries, states, characters and the world can all have.

use super::scope::{Body, Entity, target};
use super::tables::{Place, Table};
use super::value::compared;
use super::{Lowerer, Phase, bind};
use crate::hoi4::fields::Field::*;
use crate::hoi4::fields::{CHARACTER, NATION, NO, NUMBER, STATE, Shape, WORLD};
use crate::hoi4::names::Path;
use crate::hoi4::survey::operands;
use crate::hoi4::terms::VARIABLE_PREFIX;
use crate::model::{Binary, Expr, ExprKind, KindId, Unary, VariableId};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::ScriptEntry;

const STORED: Shape = Shape::Number(0.0, -Unary::LARGEST_FIXED, Unary::LARGEST_FIXED);

fn round(value: Expr) -> Expr {
    ExprKind::Unary(Unary::Round, Box::new(value)).expr()
}

fn in_thousandths(value: Expr) -> Expr {
    ExprKind::Unary(Unary::FixedPoint, Box::new(value)).expr()
}

/// What a block's `compare` says.
pub fn comparison(entry: &ScriptEntry) -> Option<Binary> {
    Some(match entry.field("compare")?.text.as_str() {
        "less_than" => Binary::Less,
        "less_than_or_equals" => Binary::LessOrEqual,
        "greater_than" => Binary::Greater,
        "greater_than_or_equals" => Binary::GreaterOrEqual,
        "equals" => Binary::Equal,
        "not_equals" => Binary::NotEqual,
        _ => return None,
    })
}

/// An effect on a variable, with its operands worked out.
pub struct Operation<'e> {
    verb: &'e str,
    operands: [Option<Expr>; 2],
}

impl Operation<'_> {
    /// The variable's new value.
    pub fn apply(&self, old: Expr) -> Expr {
        let [first, second] = self.operands.clone();
        if self.verb == "clamp" {
            return second.into_iter().fold(first.into_iter().fold(old, IntoExpr::raised_to), IntoExpr::capped_at);
        }
        let operand = first.unwrap_or(0.0.expr());
        let is_whole = operand.as_constant().is_some_and(|it| it.fract() == 0.0);
        match self.verb {
            "add" if is_whole => old.plus(operand),
            "subtract" if is_whole => old.minus(operand),
            "add" => in_thousandths(old.plus(operand)),
            "subtract" => in_thousandths(old.minus(operand)),
            "multiply" => in_thousandths(old.times(operand)),
            "divide" => either((&operand).equals(0.0), 0.0, in_thousandths(old.over(operand))),
            "modulo" => either((&operand).equals(0.0), 0.0, in_thousandths(old.modulo(operand))),
            "round" => round(old),
            _ => operand,
        }
    }
}

impl Lowerer<'_> {
    /// The kinds that an entity may be of.
    fn kinds(holder: &Entity) -> Vec<KindId> {
        holder.kind.map_or(vec![NATION, STATE, CHARACTER], |kind| vec![kind])
    }

    /// Reads something that every kind of entity can have.
    pub(super) fn read_from(&mut self, holder: Entity, mut read: impl FnMut(&mut Self, KindId) -> Expr) -> Expr {
        let is_here = matches!(holder.id.kind, ExprKind::Id);
        let mut values = Self::kinds(&holder).into_iter().map(|kind| match read(self, kind) {
            value if kind == WORLD || is_here => (kind, value),
            value => (kind, value.seen_by(target(kind, holder.id.clone()))),
        });
        let (first, others) = (values.next().map_or(0.0.expr(), |it| it.1), values.collect::<Vec<_>>());
        others.into_iter().fold(first, |rest, (kind, value)| either(self.is_of_kind(&holder.id, kind), value, rest))
    }

    /// Likewise to write it.
    pub(super) fn write_to(
        &mut self,
        holder: Entity,
        mut write: impl FnMut(&mut Self, KindId) -> Statements,
    ) -> Statements {
        let is_here = matches!(holder.id.kind, ExprKind::Id);
        steps(Self::kinds(&holder).into_iter().map(|kind| match write(self, kind) {
            body if kind == WORLD || is_here => body,
            body => body.within(target(kind, holder.id.clone())),
        }))
    }

    /// Whether what an entity has can be reached with no change of scope.
    pub(super) fn is_at_hand(holder: &Entity) -> bool {
        holder.kind == Some(WORLD) || matches!(holder.id.kind, ExprKind::Id)
    }

    /// With a `key`, one of a family of such.
    pub(super) fn place(&mut self, kind: KindId, name: String, shape: Shape, key: Option<Expr>) -> Place {
        let Some(key) = key else { return Place::Plain(self.builder.variable(kind, name, shape)) };
        let [keys, values] =
            ["keys", "values"].map(|it| self.builder.variable(kind, format!("{it} of {name}"), Shape::List));
        Place::Keyed(Table { keys, values }, key)
    }

    /// Where a variable is kept. Its key or its index is in [`Key`].
    fn variable_place(&mut self, kind: KindId, path: Path) -> Place {
        if path.index.is_some() {
            return Place::Item(self.list(kind, path.name), Key.expr());
        }
        let place =
            self.place(kind, format!("{VARIABLE_PREFIX}{}", path.name), STORED, path.target.map(|_| Key.expr()));
        if let Place::Plain(variable) = place
            && self.survey.is_in_a_template("variable", path.name)
        {
            self.builder.game.untracked.insert(variable);
        }
        place
    }

    fn is_set(&mut self, kind: KindId, path: Path) -> Expr {
        match self.variable_place(kind, path) {
            Place::Keyed(table, key) => table.has(key),
            _ => self.set_mark(kind, path.name).expr(),
        }
    }

    fn set_mark(&mut self, kind: KindId, name: &str) -> VariableId {
        let variable = self.builder.variable(kind, format!("has {name}"), NO);
        self.builder.game.untracked.extend(self.survey.is_in_a_template("variable", name).then_some(variable));
        variable
    }

    pub(super) fn temporary(&mut self, name: &str) -> VariableId {
        self.builder.variable(WORLD, format!("temporary {name}"), Shape::Local(&NUMBER))
    }

    /// The same, for an effect to write.
    pub(super) fn written_temporary(&mut self, name: &str) -> VariableId {
        let temporary = self.temporary(name);
        self.context.uses.temporaries.insert(temporary);
        temporary
    }

    pub(super) fn read_temporary(&mut self, name: &str) -> Expr {
        let temporary = self.temporary(name);
        match self.context.bound.iter().rfind(|it| it.0 == temporary) {
            Some(bound) => bound.1.expr(),
            None if self.context.phase == Phase::Effect => self.written_temporary(name).expr(),
            // A script may set it in a way that is not followed.
            None => Unread.expr(),
        }
    }

    fn keyed(&mut self, path: Path, body: Expr) -> Expr {
        match path.target {
            Some(key) => bind(Key.id(), self.amount(key), body),
            None => body,
        }
    }

    /// A temporary variable hides any other of its name.
    pub(super) fn variable(&mut self, path: Path) -> Expr {
        let is_stored = self.survey.variables.contains(path.name);
        let is_temporary = self.survey.temporaries.contains(path.name) && (path.holder.is_empty() || !is_stored);
        let default = path.default.map(|text| self.amount(text));
        let mut value = default.clone();
        if is_stored {
            let holder = self.holder(path.holder);
            let mut stored = self.read_from(holder.clone(), |it, kind| it.variable_place(kind, path).get());
            if let Some(default) = default {
                stored = either(self.read_from(holder, |it, kind| it.is_set(kind, path)), stored, default);
            }
            value = Some(self.keyed(path, stored));
        }
        match (is_temporary.then(|| self.read_temporary(path.name)), value) {
            (Some(unset), Some(value))
                if matches!(unset.kind, ExprKind::Variable(it) if it == Unread.id()) && is_stored =>
            {
                value
            }
            (Some(temporary), Some(value)) => either((&temporary).differs(0.0), temporary, value),
            (temporary, value) => temporary.or(value).unwrap_or(0.0.expr()),
        }
    }

    pub fn is_set_test(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let text = &entry.word()?.text;
        let path = Path::of(text);
        if !self.survey.variables.contains(path.name) || path.index.is_some() {
            return Some(self.amount(text).differs(0.0));
        }
        let holder = self.holder(path.holder);
        let is_set = self.read_from(holder, |it, kind| it.is_set(kind, path));
        let is_set = self.keyed(path, is_set);
        Some(if self.survey.temporaries.contains(path.name) {
            is_set.or(self.amount(text).differs(0.0))
        } else {
            is_set
        })
    }

    pub fn variable_test(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let (name, given) = operands(entry)?;
        let is_long = entry.get("var").is_some() && given?.operator == Binary::Equal;
        let operator = comparison(entry).unwrap_or(if is_long { Binary::GreaterOrEqual } else { given?.operator });
        Some(compared(operator, self.value(name), self.value(given?.word()?)))
    }

    /// The variable that an effect changes, and how.
    pub(super) fn operation<'e>(&mut self, entry: &'e ScriptEntry) -> Option<(Path<'e>, Operation<'e>)> {
        let (name, given) = operands(entry)?;
        let verb = entry.name().split('_').next()?;
        let operands = if entry.name().contains("random") {
            let (low, high) = (self.field_value(entry, "min"), self.field_value(entry, "max"));
            let (low, high) = (low.unwrap_or(0.0.expr()), high.unwrap_or(1.0.expr()));
            let drawn = self.random().times(high.minus(&low)).plus(low);
            [Some(if entry.says_yes("integer") { floor(drawn) } else { in_thousandths(drawn) }), None]
        } else if verb == "clamp" {
            ["min", "max"].map(|bound| self.field_value(entry, bound))
        } else if matches!(verb, "round" | "clear") {
            [None, None]
        } else {
            [Some(self.value(given?.word()?)), None]
        };
        Some((Path::of(&name.text), Operation { verb, operands }))
    }

    pub fn change_variable(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let (path, operation) = self.operation(entry)?;
        if entry.name().contains("_temp_") && path.index.is_none() {
            let temporary = self.written_temporary(path.name);
            return Some(set(temporary, operation.apply(temporary.expr())));
        }
        Some(self.store(path, operation))
    }

    pub(super) fn assign(&mut self, name: &str, value: Expr) -> Statements {
        self.store(Path::of(name), Operation { verb: "set", operands: [Some(value), None] })
    }

    fn store(&mut self, path: Path, mut operation: Operation) -> Statements {
        let holder = if path.index.is_some() { self.array_holder(path) } else { self.holder(path.holder) };
        let mut before = Vec::new();
        for (operand, local) in operation.operands.iter_mut().zip([Operand, SecondOperand]) {
            let is_moved = |it: &&mut Expr| {
                it.as_constant().is_none() && (!Self::is_at_hand(&holder) || path.target.or(path.index).is_some())
            };
            if let Some(operand) = operand.as_mut().filter(is_moved) {
                before.extend(set(local, std::mem::replace(operand, local.expr())));
            }
        }
        before.extend(path.index.or(path.target).map(|key| set(Key, self.amount(key))).unwrap_or_default());
        let write = self.write_to(holder, |it, kind| {
            let (place, clears) = (it.variable_place(kind, path), operation.verb == "clear");
            let is_marked = it.survey.optional.contains(path.name) && matches!(place, Place::Plain(_));
            let mark = if is_marked { set(it.set_mark(kind, path.name), !clears) } else { Vec::new() };
            steps([if clears { place.clear() } else { place.set(operation.apply(place.get())) }, mark])
        });
        steps([before, write])
    }
}
