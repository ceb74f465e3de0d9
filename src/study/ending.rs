//! The state of the nations and the world, as a campaign starts or ends.

use indexmap::IndexMap;
use serde::Serialize;

use crate::model::{KindId, Model, ModifierId, Symbol, Type, Value, VariableId};
use crate::sim::View;

/// A variable's value, with names in place of symbols.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum NamedValue<'m> {
    Number(f64),
    Boolean(bool),
    Text(&'m str),
    Set(Vec<&'m str>),
}

/// A nation at one moment.
#[derive(Clone, Debug, Serialize)]
pub struct NationEntry<'m> {
    #[serde(skip)]
    pub id: &'m str,
    pub exists: bool,
    pub variables: IndexMap<&'m str, NamedValue<'m>>,
    /// In byte order.
    pub modifiers: Vec<&'m str>,
}

pub struct Snapshot<'m> {
    /// In the order of their ids.
    pub nations: Vec<NationEntry<'m>>,
    pub world: IndexMap<&'m str, NamedValue<'m>>,
}

impl<'m> Snapshot<'m> {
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
            (&Value::Scalar(truth), Type::Boolean) => Self::Boolean(truth != 0.0),
            (&Value::Scalar(symbol), Type::String) => Self::Text(model.world.text(Symbol::from_value(symbol))),
            (&Value::Scalar(number), _) => Self::Number(number),
        }
    }
}
