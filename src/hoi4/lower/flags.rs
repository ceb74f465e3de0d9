//! Flags and dynamic modifiers. A flag has a value, a date and a lifetime only if some script cares.

use super::scope::Entity;
use super::tables::Place;
use super::value::{compared, non_negative};
use super::{Lowerer, bind};
use crate::hoi4::assumptions::AssumptionId;
use crate::hoi4::fields::Field::{self, *};
use crate::hoi4::fields::{CHARACTER, NATION, NEVER, NO, NUMBER, STATE, WORLD};
use crate::hoi4::survey::{FlagNeeds, flag_key, word_or};
use crate::model::{Duration, Expr, KindId, Marker, ModifierId, StatementKind, Unit};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::{ScriptEntry, Word};

enum Bit {
    Marker(ModifierId),
    /// With the day on which it ends, if it can.
    Stored(Place, Option<Place>),
}

/// A flag of the entity in scope, or of the world.
struct Flag {
    bit: Bit,
    value: Option<Place>,
    set_on: Option<Place>,
    /// For one of a family: what [`Key`] has to hold.
    key: Option<Expr>,
}

impl Bit {
    fn is_set(&self) -> Expr {
        match self {
            Self::Marker(marker) => marker.expr(),
            Self::Stored(place, until) => {
                let is_set = if let Place::Keyed(table, key) = place { table.has(key) } else { place.get() };
                all_of([is_set].into_iter().chain(until.iter().map(|until| Today.below(until.get()))))
            }
        }
    }

    fn set(&self, days: Option<Expr>) -> Statements {
        match self {
            Self::Marker(marker) => give_for(*marker, days),
            Self::Stored(place, until) => {
                let end = days.map_or(NEVER.expr(), |days| Today.plus(days));
                steps([place.set(true), until.as_ref().map(|it| it.set(end)).unwrap_or_default()])
            }
        }
    }

    fn clear(&self) -> Statements {
        match self {
            Self::Marker(marker) => set(*marker, false),
            Self::Stored(place, _) => place.clear(),
        }
    }
}

/// Gives a marker for so many days, or for good.
pub fn give_for(marker: ModifierId, days: Option<Expr>) -> Statements {
    let days = days.filter(|days| days.as_constant().is_none_or(|days| days > 0.0));
    let duration = days.map(|days| Duration { amount: non_negative(days), unit: Unit::Days });
    statement(StatementKind::AddModifier(marker, duration))
}

impl Lowerer<'_> {
    fn flag(&mut self, noun: &'static str, word: &Word) -> Flag {
        let kind = match noun {
            "global" => WORLD,
            "state" => STATE,
            "character" => CHARACTER,
            _ => NATION,
        };
        // The game pastes a tag in, so `met_GER` is the flag that `met_@ROOT` sets for Germany.
        let pasted = word.text.len().checked_sub(3).and_then(|at| word.text.split_at_checked(at));
        let pasted =
            pasted.filter(|it| self.survey.flag_families.contains(it.0) && self.builder.country(it.1).is_some());
        let (name, key) = match word.text.split_once('@').or(pasted) {
            Some((name, key)) => (name, Some(self.amount(key))),
            None => (word.text.as_str(), None),
        };
        let needs = self.survey.flags.get(&(noun, name)).copied().unwrap_or_default();
        let keyed = key.as_ref().map(|_| Key.expr());
        let mut number = |is_needed: bool, what: &str| {
            is_needed.then(|| self.place(kind, format!("{what} of flag {name}"), NUMBER, keyed.clone()))
        };
        let (value, set_on) = (number(needs.value, "value"), number(needs.age, "date"));
        let own_name =
            if kind == WORLD && !Field::has_the_name(name) { name.to_owned() } else { format!("flag_{name}") };
        let bit = match keyed {
            None if kind == NATION => Bit::Marker(self.builder.world.marker(Marker::Flag, name)),
            _ => self.stored_bit(kind, own_name, needs, keyed),
        };
        if self.survey.is_in_a_template("_flag", name) {
            match bit {
                Bit::Marker(marker) => self.builder.leave_marker_to_the_game(marker, AssumptionId::Skipped),
                Bit::Stored(Place::Plain(variable), _) => {
                    self.builder.leave_to_the_game(variable, AssumptionId::Skipped)
                }
                Bit::Stored(..) => {}
            }
        }
        Flag { bit, value, set_on, key }
    }

    fn stored_bit(&mut self, kind: KindId, name: String, needs: FlagNeeds, key: Option<Expr>) -> Bit {
        let until = needs.lifetime.then(|| self.place(kind, format!("end of {name}"), NUMBER, key.clone()));
        if let Some(Place::Plain(variable)) = until {
            self.builder.game.untracked.insert(variable);
        }
        Bit::Stored(self.place(kind, name, NO, key), until)
    }

    pub fn flag_test(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let flag = self.flag(flag_key(entry.name())?.1, word_or(entry, "flag")?);
        let mut parts = vec![flag.bit.is_set()];
        for field in entry.entries() {
            parts.extend(match (field.name(), &flag.value, &flag.set_on) {
                ("value", Some(value), _) => Some(compared(field.operator, value.get(), self.value(field.word()?))),
                ("days", _, Some(day)) => {
                    Some(compared(field.operator, Today.minus(day.get()), self.value(field.word()?)))
                }
                ("date", _, Some(day)) => self.date_test(day.get(), field),
                _ => None,
            });
        }
        Some(flag.key.into_iter().fold(all_of(parts), |test, key| bind(Key.id(), key, test)))
    }

    pub fn change_flag(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let (verb, noun) = flag_key(entry.name())?;
        let Flag { bit, value, set_on, key } = self.flag(noun, word_or(entry, "flag")?);
        let (given, days) = (self.field_value(entry, "value"), self.field_value(entry, "days"));
        let record = |place: &Option<Place>, to: Expr| place.as_ref().map(|it| it.set(to)).unwrap_or_default();
        let change = match verb {
            "clr" => bit.clear(),
            "set" => steps([bit.set(days), record(&value, given.unwrap_or(1.0.expr())), record(&set_on, Today.expr())]),
            _ => {
                let more =
                    value.as_ref().map(|it| it.set(it.get().plus(given.unwrap_or(0.0.expr())))).unwrap_or_default();
                when(bit.is_set(), [more, days.map(|days| bit.set(Some(days))).unwrap_or_default()])
            }
        };
        Some(steps([key.map(|key| set(Key, key)).unwrap_or_default(), change]))
    }

    fn dynamic_modifier(&mut self, kind: KindId, name: &str) -> Bit {
        if kind == NATION {
            let marker = self.builder.world.modifier(name);
            if self.survey.is_in_a_template("modifier", name) {
                self.builder.leave_marker_to_the_game(marker, AssumptionId::Skipped);
            }
            return Bit::Marker(marker);
        }
        let needs = self.survey.flags.get(&("modifier", name)).copied().unwrap_or_default();
        self.stored_bit(kind, format!("modifier_{name}"), needs, None)
    }

    /// The entity in scope, unless it is of a kind that has no modifiers.
    fn modified(&self) -> Entity {
        Some(self.this())
            .filter(|it| it.kind.is_none_or(|kind| kind <= CHARACTER))
            .unwrap_or(Entity::of(NATION, NOBODY))
    }

    pub fn dynamic_modifier_test(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let name = &word_or(entry, "modifier")?.text;
        let has_it = self.read_from(self.modified(), |it, kind| it.dynamic_modifier(kind, name).is_set());
        // Its `remove_trigger` may have ended it.
        Some(if self.catalog.ending_modifiers.contains(name.as_str()) {
            Self::standing_in(has_it, AssumptionId::Skipped)
        } else {
            has_it
        })
    }

    pub fn change_dynamic_modifier(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let name = &word_or(entry, "modifier")?.text;
        let days = self.field_value(entry, "days");
        Some(self.write_to(self.modified(), |it, kind| match it.dynamic_modifier(kind, name) {
            bit if entry.name().starts_with("add") => bit.set(days.clone()),
            bit => bit.clear(),
        }))
    }
}
