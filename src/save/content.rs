//! What a save holds. Its ids are those of the model that it was made from, and its tables say what they named there.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::model::limits::MAX_FIRINGS;
use crate::model::{
    Date, Delivery, EventId, Instant, KindId, Model, ModifierId, Progress, SavedClock, Symbol, TICKS_PER_MONTH, Type,
    Value, VariableId,
};

const NO_ELEMENTS: Value = Value::PerEntity { values: Vec::new() };
/// No delay reaches this month, and the number of each of its days still fits an `i32`.
const LATEST_MONTH: i32 = 1 << 25;

#[derive(Serialize, Deserialize)]
pub struct Content {
    /// The what-ifs that the campaign was played with.
    pub settings: Vec<String>,
    /// By symbol: the ids of the entities, then every other string.
    pub symbols: Vec<String>,
    /// By kind: its noun, and the symbols of its members.
    pub kinds: Vec<(String, Range<u32>)>,
    pub events: Vec<SavedEvent>,
    pub variables: Vec<SavedVariable>,
    /// Each with the entities that hold it.
    pub modifiers: Vec<(String, Vec<Symbol>)>,
    pub progress: Progress,
}

#[derive(Serialize, Deserialize)]
pub struct SavedEvent {
    pub id: String,
    /// The id and the text of each option.
    pub options: Vec<(Option<String>, String)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<(String, Type)>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedVariable {
    pub name: String,
    pub kind: KindId,
    pub of_type: Type,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub per: Option<KindId>,
    /// The value of every member that is not among the `others`.
    pub usual: Value,
    /// In order.
    pub others: Vec<(Symbol, Value)>,
}

impl Content {
    pub fn new(
        model: &Model,
        progress: Progress,
        value: impl Fn(Symbol, VariableId) -> Value,
        has: impl Fn(Symbol, ModifierId) -> bool,
    ) -> Self {
        let world = &model.world;
        let events = model.events.iter().map(|event| SavedEvent {
            id: event.id.clone(),
            options: event.options.iter().map(|option| (option.id.clone(), option.text.clone())).collect(),
            parameters: event
                .parameters
                .iter()
                .map(|&it| world.variable(it))
                .map(|it| (it.name.clone(), it.of_type))
                .collect(),
        });
        let variables =
            (0..).map(VariableId).zip(&world.variables).filter(|it| !it.1.is_local).map(|(id, variable)| {
                let values = holders(variable.kind, &world.kind(variable.kind).members).map(|it| (it, value(it, id)));
                SavedVariable {
                    name: variable.name.clone(),
                    kind: variable.kind,
                    of_type: variable.of_type,
                    per: variable.per,
                    usual: variable.default.clone(),
                    others: values
                        .filter(|(_, value)| !is_identical(value, &variable.default) && *value != NO_ELEMENTS)
                        .collect(),
                }
            });
        let modifiers = (0..).map(ModifierId).zip(world.modifiers.iter()).map(|(id, name)| {
            (name.to_owned(), (0..world.actors()).map(Symbol::new).filter(|&entity| has(entity, id)).collect())
        });
        Self {
            settings: model.origin.settings.clone(),
            symbols: world.symbols.iter().map(str::to_owned).collect(),
            kinds: world.kinds.iter().map(|kind| (kind.noun.to_string(), kind.members.clone())).collect(),
            events: events.collect(),
            variables: variables.collect(),
            modifiers: modifiers.collect(),
            progress,
        }
    }

    /// Checks that every id is in its table and every number in its range, or names the part in which one is not.
    pub fn check(&self) -> Result<(), &'static str> {
        let require = |holds: bool, part: &'static str| if holds { Ok(()) } else { Err(part) };
        let symbol = |it: Symbol| it.index() < self.symbols.len();
        let event = |it: EventId| it.index() < self.events.len();
        let pair = |of: EventId, entity: Symbol| event(of) && symbol(entity);
        let ends = self.kinds.iter().flat_map(|kind| [kind.1.start as usize, kind.1.end as usize]);
        require(!self.symbols.is_empty() && ends.chain([self.symbols.len()]).is_sorted(), "its entities")?;

        let scalar = |value: f64, of_type: Type| match of_type {
            Type::Number => value.is_finite(),
            Type::Boolean => [0.0, 1.0].contains(&value),
            _ => of_type == Type::String && symbol(Symbol::from_value(value)),
        };
        let variable = |it: &SavedVariable| {
            let fits = |value: &Value| match value {
                Value::Set(members) => it.of_type == Type::Set && members.iter().copied().all(symbol),
                Value::List { items } => it.of_type == Type::List && items.iter().all(|item| item.is_finite()),
                Value::Scalar(value) => scalar(*value, it.of_type),
                Value::PerEntity { values } => {
                    it.per.is_some() && values.iter().all(|&(key, value)| symbol(key) && scalar(value, it.of_type))
                }
            };
            let has_kinds = it.per.iter().chain([&it.kind]).all(|kind| kind.index() < self.kinds.len());
            has_kinds && fits(&it.usual) && it.others.iter().all(|other| fits(&other.1))
        };
        require(self.variables.iter().all(variable), "its variables")?;

        let progress = &self.progress;
        let dates = [progress.at.0].into_iter().chain(progress.delayed.iter().map(|it| it.0.0));
        require(
            dates.into_iter().all(|month| (0..LATEST_MONTH).contains(&month)) && progress.at.1 < TICKS_PER_MONTH,
            "its dates",
        )?;
        let expiries = |all: &[(Symbol, ModifierId, i32)], now: i32| {
            all.iter().all(|it| symbol(it.0) && it.1.index() < self.modifiers.len() && (now..1 << 30).contains(&it.2))
        };
        let are_to_come = expiries(&progress.expiries, progress.at.0)
            && expiries(&progress.day_expiries, Date::from(progress.at).whole_day().0);
        let is_held_by_entities = self.modifiers.iter().flat_map(|it| &it.1).copied().all(symbol);
        require(is_held_by_entities && are_to_come, "its modifiers")?;

        let is_past = |it: Instant| it.1 < TICKS_PER_MONTH && it <= progress.at;
        let is_to_come = |it: Instant| it.1 < TICKS_PER_MONTH && it >= progress.at;
        let has_counts = progress.earlier_firings <= progress.firings && progress.firings < 1 << 62;
        let is_at_a_start = progress.at.1 == 0 && progress.due.is_empty() && progress.running.is_empty();
        let date = Date::from(progress.at);
        let is_between_days = date.tick > 0 && date == date.whole_day().opening();
        let is_placed = (progress.is_rolled || is_at_a_start) && (!progress.awaits_day || is_between_days);
        require(has_counts && is_placed, "its date and counts")?;
        let history = progress.history.iter().all(|past| {
            let is_an_option = |&option: &u32| (option as usize) < self.events[past.event.index()].options.len();
            pair(past.event, past.entity)
                && past.chosen.iter().all(is_an_option)
                && past.times > 0
                && [past.first, past.last].into_iter().all(is_past)
        });
        require(history && progress.today.iter().all(|it| pair(it.0, it.1)), "its past events")?;

        let clock = |&SavedClock(of, entity, times_up, left): &SavedClock| {
            pair(of, entity) && times_up < 1 << 17 && left < Some(1 << 46)
        };
        let clocks = progress.clocks.iter().all(clock)
            && progress.running.iter().all(|it| pair(it.0, it.1) && (1..=1 << 62).contains(&it.2))
            && progress.due.iter().all(|it| pair(it.0, it.1) && is_to_come(Instant(progress.at.0, it.2)));
        require(clocks, "its clocks")?;

        let delivery = |it: &Delivery| {
            let parent = |(number, sender): (u64, EventId)| number < progress.firings && event(sender);
            let has_arguments = || {
                let parameters = &self.events[it.event.index()].parameters;
                it.arguments.len() <= parameters.len()
                    && it.arguments.iter().zip(parameters).all(|(&it, of)| scalar(it, of.1))
            };
            pair(it.event, it.to) && symbol(it.from) && it.parent.is_none_or(parent) && has_arguments()
        };
        let link = |link: Option<u32>| link < Some(progress.chain.len() as u32);
        let waiting = progress.delayed.iter().all(|it| is_to_come(it.0) && delivery(&it.1))
            && progress.suspended.iter().all(|it| it.0 >= 0.0 && delivery(&it.1))
            && progress.queue.iter().all(|it| delivery(&it.0) && link(it.1))
            && (0..).zip(&progress.chain).all(|(index, it)| event(it.0) && it.1 < Some(index))
            && progress.choice.as_ref().is_none_or(|it| {
                delivery(&it.delivery)
                    && link(it.link)
                    && it.count > 0
                    && (1..=MAX_FIRINGS as u64).contains(&progress.firings.saturating_sub(it.number))
            });
        require(waiting, "its waiting events")?;
        require(progress.acting.iter().chain(&progress.players).copied().all(symbol), "its nations")
    }
}

/// The entities that have a kind's variables. Nobody has the world's.
pub fn holders(kind: KindId, members: &Range<u32>) -> impl Iterator<Item = Symbol> + use<> {
    (if kind == KindId::WORLD { 0..1 } else { members.clone() }).map(Symbol)
}

/// Unlike `==`, this tells 0 from -0, as a division can.
pub fn is_identical(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Scalar(a), Value::Scalar(b)) => a.to_bits() == b.to_bits(),
        _ => a == b,
    }
}
