//! Reads and sets a session's state, by names.

use std::collections::BTreeSet;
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
    /// A value for each of some entities, by id.
    PerEntity(Vec<(String, Datum)>),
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
        let (declared, name) = (world.variable(id), |symbol: Symbol| world.text(symbol).to_owned());
        let scalar = |value: f64| match declared.of_type {
            Type::Boolean => Datum::Boolean(value != 0.0),
            Type::String => Datum::Text(name(Symbol::from_value(value))),
            _ => Datum::Number(value),
        };
        Ok(match (value, declared.per, &declared.default) {
            (Value::PerEntity { values }, Some(keys), &Value::Scalar(default)) => {
                let element =
                    |key: Symbol| values.binary_search_by_key(&key, |it| it.0).map_or(default, |at| values[at].1);
                Datum::PerEntity(world.kind(keys).members().map(|key| (name(key), scalar(element(key)))).collect())
            }
            (Value::Set(members), ..) => Datum::Set(members.into_iter().map(name).collect()),
            (Value::Scalar(value), ..) => scalar(value),
            _ => unreachable!("only a variable with keys has elements"),
        })
    }

    /// Sets a variable, within its bounds. The inverse of a link follows, and the next roll sees the new value. Of a
    /// variable that has a value for each entity, only those given change.
    ///
    /// The mod is compiled again the first time that this sets a variable which no script does, and for each text that
    /// the campaign has not met before.
    pub fn set(&mut self, entity: &str, variable: &str, value: impl Into<Datum>) -> Result<(), Error> {
        let ((entity, id), datum) = (self.variable(entity, variable)?, value.into());
        let (declared, layout) =
            (self.model().world.variable(id).clone(), &self.engine.borrow_owner().program().layout);
        let is_constant = layout.info(declared.kind, layout.variables[id.index()].column).writer == WrittenBy::Nothing;
        let value = match (&datum, declared.of_type, declared.per) {
            (Datum::PerEntity(elements), _, Some(keys)) => {
                let values = elements.iter().map(|(key, it)| Ok((self.member(keys, key)?, self.scalar(id, it)?)));
                Value::PerEntity { values: values.collect::<Result<_, Error>>()? }
            }
            (_, _, Some(_)) => {
                return Err(misuse(format!("`{variable}` has many values"), "give a `Datum::PerEntity`"));
            }
            (Datum::Set(ids), Type::Set, _) => {
                let member = |id: &String| {
                    declared.refers_to.map_or_else(|| self.entity(id).map(|it| it.1), |it| self.member(it, id))
                };
                let members = ids.iter().filter(|id| !id.is_empty()).map(member).collect::<Result<BTreeSet<_>, _>>()?;
                Value::Set(members.into_iter().collect())
            }
            _ => Value::Scalar(self.scalar(id, &datum)?),
        };
        if is_constant {
            self.recompile(None, |_| ())?;
        }
        self.replay = None;
        self.failure.clone().map_or(Ok(()), Err)?;
        self.inspect(|executor| {
            let (layout, context) = (&executor.program.layout, &EffectContext::SCENARIO);
            let (addr, column) = (layout.addrs[entity.index()], layout.variables[id.index()].column);
            match value {
                Value::Set(members) => executor.replace_set(id, Members::of(&members), &Frame::of(addr), context),
                Value::Scalar(other) if declared.refers_to.is_some() => {
                    executor.assign_link(id, other, &Frame::of(addr), context)
                }
                Value::Scalar(value) => executor.state.write(addr, column, value),
                Value::List { .. } => unreachable!("lists are internal"),
                Value::PerEntity { values } => {
                    for (keys, (key, value)) in declared.per.into_iter().cycle().zip(values) {
                        executor.state.write(addr, layout.element(layout.elements(id, keys), key.value()), value);
                    }
                }
            }
        });
        Ok(())
    }

    /// What a variable holds once it is given a datum that is not a set.
    pub(super) fn scalar(&mut self, id: VariableId, datum: &Datum) -> Result<f64, Error> {
        let (world, declared) = (&self.model().world, self.model().world.variable(id));
        match (datum, declared.of_type, declared.refers_to) {
            (Datum::Number(it), Type::Number, _) if it.is_finite() => Ok((it + 0.0).clamp(declared.min, declared.max)),
            (Datum::Boolean(truth), Type::Boolean, _) => Ok(f64::from(*truth)),
            (Datum::Text(id), Type::String, Some(kind)) if !id.is_empty() => Ok(self.member(kind, id)?.value()),
            (Datum::Text(text), Type::String, _) => {
                let (known, next) = (world.symbols.find(text), world.symbols.count());
                if known.is_none() {
                    self.recompile(None, |model| _ = model.world.symbol(text))?;
                }
                Ok(known.unwrap_or(next) as f64)
            }
            _ => {
                let message = format!("`{}` cannot be set to {datum:?}", declared.name);
                Err(misuse(message, &format!("it holds {}", declared.of_type.described())))
            }
        }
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
        let timed = old.program().timed.iter().copied().chain(to_time).collect();
        let outside = Outside { writes_variables: true, timed, ..Outside::default() };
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
        found.map(|found| found.1).ok_or_else(|| unknown("unknown-nation", &world.kind(kind).noun, id, ids))
    }

    fn entity(&self, id: &str) -> Result<(KindId, Symbol), Error> {
        let world = &self.model().world;
        let kind_of = |symbol: Symbol| match symbol {
            Symbol::NOBODY => Some(KindId::WORLD),
            _ => world.kind_of(symbol),
        };
        let found = world.symbols.find(id).map(Symbol::new).and_then(|symbol| Some((kind_of(symbol)?, symbol)));
        found.ok_or_else(|| unknown("unknown-nation", "nation", id, world.nation_ids()))
    }

    fn variable(&self, entity: &str, name: &str) -> Result<(Symbol, VariableId), Error> {
        let ((kind, entity), world) = (self.entity(entity)?, &self.model().world);
        let (names, noun) = (world.variables_of(kind).map(|it| it.1.name.as_str()), &world.kind(kind).noun);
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
