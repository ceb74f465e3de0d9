//! The state of the nations and the world, as a campaign starts or ends.

use indexmap::IndexMap;
use serde::Serialize;

use crate::model::{KindId, Model, ModifierId, Symbol, Type, Value, VariableId};
use crate::sim::View;

/// A variable's value, with names in place of symbols.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum NamedValue<'m> {
    /// Always finite.
    Number(f64),
    /// The value of a variable that is true or false.
    Boolean(bool),
    /// A string, such as a nation's id.
    Text(&'m str),
    /// The strings that it holds.
    Set(Vec<&'m str>),
    /// The values that a variable has for other entities, by their ids.
    PerEntity(IndexMap<&'m str, NamedValue<'m>>),
}

/// A nation at one moment.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NationEntry<'m> {
    /// The name that scripts know it by.
    #[serde(skip)]
    pub id: &'m str,
    /// Only a nation that exists has events.
    pub exists: bool,
    /// By name, less `exists`.
    pub variables: IndexMap<&'m str, NamedValue<'m>>,
    /// In byte order.
    pub modifiers: Vec<&'m str>,
}

/// Every nation and the world, at one moment.
#[non_exhaustive]
pub struct Snapshot<'m> {
    /// In the order of their ids.
    pub nations: Vec<NationEntry<'m>>,
    /// The world's variables, by name.
    pub world: IndexMap<&'m str, NamedValue<'m>>,
}

impl<'m> Snapshot<'m> {
    /// Before the first month, as every campaign finds them.
    pub fn at_start(model: &'m Model) -> Self {
        let world = &model.world;
        let has = |nation: Symbol, modifier: ModifierId| world.entities[nation.index()].modifiers.contains(&modifier);
        Self::new(model, |entity, variable| world.starting_value(entity, variable).clone(), has)
    }

    pub(super) fn of(model: &'m Model, view: &View) -> Self {
        Self::new(model, |entity, variable| view.value(entity, variable), |nation, it| view.has_modifier(nation, it))
    }

    fn new(
        model: &'m Model,
        value: impl Fn(Symbol, VariableId) -> Value,
        has: impl Fn(Symbol, ModifierId) -> bool,
    ) -> Self {
        let world = &model.world;
        let [national, global] =
            [KindId::NATION, KindId::WORLD].map(|kind| world.variables_of(kind).map(|it| it.0).collect::<Vec<_>>());
        let values = |ids: &[VariableId], entity: Symbol| -> IndexMap<&'m str, NamedValue<'m>> {
            ids.iter()
                .map(|&id| (world.variable(id).name.as_str(), NamedValue::new(model, id, &value(entity, id))))
                .collect()
        };
        let mut modifiers: Vec<(&str, ModifierId)> = world.modifiers.iter().zip((0..).map(ModifierId)).collect();
        modifiers.sort_unstable();
        let nations = world.nations().map(|nation| {
            let mut variables = values(&national, nation);
            NationEntry {
                id: world.text(nation),
                exists: variables.shift_remove("exists") == Some(NamedValue::Boolean(true)),
                variables,
                modifiers: modifiers.iter().filter(|it| has(nation, it.1)).map(|it| it.0).collect(),
            }
        });
        Self { nations: nations.collect(), world: values(&global, Symbol::NOBODY) }
    }
}

impl<'m> NamedValue<'m> {
    pub(super) fn new(model: &'m Model, variable: VariableId, value: &Value) -> Self {
        match (value, model.world.variable(variable).of_type) {
            (Value::Set(members), _) => Self::Set(members.iter().map(|&member| model.world.text(member)).collect()),
            (Value::PerEntity { values }, _) => {
                let named = |&(key, value)| (model.world.text(key), Self::new(model, variable, &Value::Scalar(value)));
                Self::PerEntity(values.iter().map(named).collect())
            }
            (&Value::Scalar(truth), Type::Boolean) => Self::Boolean(truth != 0.0),
            (&Value::Scalar(symbol), Type::String) => Self::Text(model.world.text(Symbol::from_value(symbol))),
            (&Value::Scalar(number), _) => Self::Number(number),
        }
    }
}
