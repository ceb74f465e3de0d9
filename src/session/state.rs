//! Reads and sets a session's state, by names.

use std::sync::Arc;

use super::{Engine, Session, misuse, recompiled};
use crate::engine::campaign::{EffectContext, Stepper};
use crate::engine::compile::Outside;
use crate::engine::evaluate::Frame;
use crate::engine::program::{Flag, WrittenBy};
use crate::engine::state::Members;
use crate::model::limits::MAX_MONTHS;
use crate::model::{KindId, Model, ModifierId, Symbol, Type, Value, VariableId, unknown};
use crate::sim::Observer;
use crate::source::Error;

/// In place of an entity, for a variable of the world.
pub const WORLD: &str = "";

/// A variable's value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Datum {
    /// It is finite.
    Number(f64),
    /// True or false.
    Boolean(bool),
    /// Text, such as a nation's id.
    Text(String),
    /// The ids of a set's members, in order.
    Set(Vec<String>),
}

impl From<f64> for Datum {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Datum {
    fn from(truth: bool) -> Self {
        Self::Boolean(truth)
    }
}

impl From<&str> for Datum {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl<O: Observer> Session<O> {
    /// A variable of a nation, of a province, or of the [`WORLD`].
    pub fn get(&mut self, entity: &str, variable: &str) -> Result<Datum, Error> {
        let (entity, id) = self.variable(entity, variable)?;
        let (value, world) = (self.look(|view| view.value(entity, id)), &self.model().world);
        Ok(match (value, world.variable(id).of_type) {
            (Value::Set(members), _) => Datum::Set(members.into_iter().map(|it| world.text(it).to_owned()).collect()),
            (Value::Scalar(truth), Type::Boolean) => Datum::Boolean(truth != 0.0),
            (Value::Scalar(text), Type::String) => world.text(Symbol::from_value(text)).into(),
            (Value::Scalar(number), _) => Datum::Number(number),
        })
    }

    /// Sets a variable, within its bounds. The next monthly roll sees the new value.
    ///
    /// The mod is compiled again the first time that this sets a variable which no script does, and for each text that
    /// the campaign has not met before.
    pub fn set(&mut self, entity: &str, variable: &str, value: impl Into<Datum>) -> Result<(), Error> {
        let ((entity, id), datum) = (self.variable(entity, variable)?, value.into());
        let (declared, layout) = (self.model().world.variable(id), &self.engine.borrow_owner().program().layout);
        let column = layout.variables[id.index()].column;
        let (is_constant, known) =
            (layout.info(declared.kind, column).writer == WrittenBy::Nothing, self.model().world.symbols.count());
        let value = match (&datum, declared.of_type) {
            (Datum::Number(it), Type::Number) if it.is_finite() => {
                Value::Scalar((it + 0.0).clamp(declared.min, declared.max))
            }
            (Datum::Boolean(truth), Type::Boolean) => Value::Scalar(f64::from(*truth)),
            (Datum::Text(it), Type::String) => {
                Value::Scalar(self.model().world.symbols.find(it).unwrap_or(known) as f64)
            }
            (Datum::Set(ids), Type::Set) => {
                let mut members = ids.iter().map(|id| self.entity(id).map(|it| it.1)).collect::<Result<Vec<_>, _>>()?;
                members.retain(|&member| member != Symbol::NOBODY);
                members.sort_unstable();
                members.dedup();
                Value::Set(members)
            }
            _ => {
                let message = format!("`{variable}` cannot be set to {datum:?}");
                return Err(misuse(message, &format!("it holds {}", declared.of_type.described())));
            }
        };
        match &datum {
            Datum::Text(text) if value == Value::Scalar(known as f64) => {
                self.recompile(None, |model| _ = model.world.symbol(text))?
            }
            _ if is_constant => self.recompile(None, |_| ())?,
            _ => {}
        }
        self.intervene(|executor, _| {
            let (state, addr) = (&mut *executor.state, executor.program.layout.addrs[entity.index()]);
            let column = executor.program.layout.variables[id.index()].column;
            let number = state.store.get(addr, column);
            if let Value::Set(members) = &value {
                state.store.sets.replace(number, Members::of(members));
            }
            state.write(addr, column, if let Value::Scalar(scalar) = value { scalar } else { number });
            Ok(())
        })
    }

    /// Whether a nation or a province has a modifier.
    pub fn has_modifier(&mut self, entity: &str, modifier: &str) -> Result<bool, Error> {
        let (entity, modifier) = self.modifier(entity, modifier)?;
        Ok(self.look(|view| view.has_modifier(entity, modifier)))
    }

    /// Adds a modifier that the mod names, for some months or else for good.
    pub fn add_modifier(&mut self, entity: &str, modifier: &str, months: Option<u32>) -> Result<(), Error> {
        let (entity, modifier) = self.modifier(entity, modifier)?;
        let flag = Flag::of(modifier);
        if months.is_some() && self.engine.borrow_owner().program().timers[flag.index()].is_none() {
            self.recompile(Some(flag), |_| ())?;
        }
        self.intervene(|executor, _| {
            let (frame, months) =
                (Frame::of(executor.program.layout.addrs[entity.index()]), months.map(|it| it.min(MAX_MONTHS)));
            executor.add_modifier(flag, months, &frame, &EffectContext::SCENARIO);
            Ok(())
        })
    }

    /// Removes a modifier, if it is held.
    pub fn remove_modifier(&mut self, entity: &str, modifier: &str) -> Result<(), Error> {
        let (entity, modifier) = self.modifier(entity, modifier)?;
        self.intervene(|executor, _| {
            executor.state.set_flag(entity, Flag::of(modifier), false);
            Ok(())
        })
    }

    /// How often an event has happened to a nation or a province.
    pub fn times_fired(&self, entity: &str, event: &str) -> Result<u32, Error> {
        let id = self.model().event_named(event)?;
        let entity = self.member(self.model().event(id).kind, entity)?;
        Ok(self.engine.borrow_dependent().past(id, entity).map_or(0, |past| past.times))
    }

    /// The compiler relies on what no script does, such as that a variable never changes. This makes it stop.
    fn recompile(&mut self, to_time: Option<Flag>, edit: impl FnOnce(&mut Model)) -> Result<(), Error> {
        let (save, notes, old) = (self.save()?, self.notes().to_vec(), self.engine.borrow_owner());
        let outside =
            Outside { writes_variables: true, timed: old.program().timed.iter().copied().chain(to_time).collect() };
        let simulator = recompiled(old, &save, &outside, |model| {
            model.resumed.iter_mut().for_each(|resumed| Arc::make_mut(resumed).notes.clone_from(&notes));
            edit(model);
        })?;
        self.engine = Engine::new(simulator, |simulator| Stepper::new(simulator, None));
        Ok(())
    }

    pub(super) fn member(&self, kind: KindId, id: &str) -> Result<Symbol, Error> {
        let (world, found) = (&self.model().world, self.entity(id).ok().filter(|found| found.0 == kind));
        let ids = world.kind(kind).members().map(|member| world.text(member));
        found.map(|found| found.1).ok_or_else(|| unknown("unknown-nation", world.kind(kind).noun, id, ids))
    }

    fn entity(&self, id: &str) -> Result<(KindId, Symbol), Error> {
        let world = &self.model().world;
        let kind_of = |symbol: Symbol| match symbol {
            Symbol::NOBODY => Some(KindId::WORLD),
            _ => world.kinds.iter().position(|kind| kind.members.contains(&symbol.0)).map(KindId::new),
        };
        let found = world.symbols.find(id).map(Symbol::new).and_then(|symbol| Some((kind_of(symbol)?, symbol)));
        found.ok_or_else(|| unknown("unknown-nation", "nation", id, world.nation_ids()))
    }

    fn variable(&self, entity: &str, name: &str) -> Result<(Symbol, VariableId), Error> {
        let ((kind, entity), world) = (self.entity(entity)?, &self.model().world);
        let (names, noun) = (world.variables_of(kind).map(|it| it.1.name.as_str()), world.kind(kind).noun);
        let found = world.variables_of(kind).find(|(_, variable)| variable.name == name);
        found
            .map(|(id, _)| (entity, id))
            .ok_or_else(|| unknown("unknown-variable", &format!("{noun} variable"), name, names))
    }

    fn modifier(&self, id: &str, name: &str) -> Result<(Symbol, ModifierId), Error> {
        let ((kind, entity), world) = (self.entity(id)?, &self.model().world);
        if kind == KindId::WORLD || world.kind(kind).is_passive {
            return Err(misuse(format!("a {} has no modifiers", world.kind(kind).noun), "name a nation"));
        }
        let found = world.modifiers.find(name).map(|index| (entity, ModifierId::new(index)));
        found.ok_or_else(|| unknown("unknown-modifier", "modifier", name, world.modifiers.iter()))
    }
}
