//! The state of the entities and the world, as a campaign starts or ends.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use crate::model::{KindId, Marker, Model, ModifierId, NameForm, Symbol, Type, Value, VariableId, World};
use crate::sim::View;

/// A variable's value, with names in place of symbols.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum NamedValue<'m> {
    /// A variable's is always finite.
    Number(f64),
    /// The value of a variable that is true or false.
    Boolean(bool),
    /// A string, such as a nation's id.
    Text(&'m str),
    /// The strings that it holds.
    Set(Vec<&'m str>),
    /// The values that a variable has for other entities, by their ids.
    PerEntity(Box<PerEntity<'m>>),
}

/// A value for each entity of a kind.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PerEntity<'m> {
    /// The ids of all of them, less any spares that have not been made.
    pub ids: Arc<[&'m str]>,
    /// The value of each that is not in `differing`.
    pub default: NamedValue<'m>,
    /// By id.
    pub differing: IndexMap<&'m str, NamedValue<'m>>,
}

impl Serialize for PerEntity<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.ids.iter().map(|id| (id, self.differing.get(id).unwrap_or(&self.default))))
    }
}

/// A nation, or another entity, at one moment.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NationEntry<'m> {
    /// The name that scripts know it by.
    #[serde(skip)]
    pub id: &'m str,
    /// In the reader's language, if that is not just its id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<&'m str>,
    /// The nation that it belongs to, if it is of another kind and has one.
    #[serde(skip)]
    pub(super) owner: Option<Symbol>,
    /// Only a nation that exists has events.
    pub exists: bool,
    /// By name, less `exists`.
    pub variables: IndexMap<&'m str, NamedValue<'m>>,
    /// In byte order.
    pub modifiers: Vec<&'m str>,
}

/// The entities of a kind other than the nations, at one moment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KindEntry<'m> {
    /// What one of them is called, such as `province`.
    pub noun: &'m str,
    /// In the order of their ids, less any spares that have not been made.
    pub members: Vec<NationEntry<'m>>,
}

/// Every entity and the world, at one moment.
#[non_exhaustive]
pub struct Snapshot<'m> {
    /// In the order of their ids.
    pub nations: Vec<NationEntry<'m>>,
    /// The other kinds, less those that are only a game's bookkeeping.
    pub kinds: Vec<KindEntry<'m>>,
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
        let members: Vec<Vec<Symbol>> =
            (0..world.kinds.len()).map(|it| in_play(KindId::new(it), world, &value)).collect();
        let ids: Vec<Arc<[&str]>> = members.iter().map(|it| it.iter().map(|&id| world.text(id)).collect()).collect();
        let values = |variables: &[VariableId], entity: Symbol| -> IndexMap<&'m str, NamedValue<'m>> {
            let named = |id: VariableId| NamedValue::new(world, id, value(entity, id), &ids);
            variables.iter().map(|&id| (world.variable(id).name.as_str(), named(id))).collect()
        };
        let variables_of = |kind: KindId| world.variables_of(kind).map(|it| it.0).collect::<Vec<_>>();
        let mut modifiers: Vec<(&str, ModifierId)> = world.modifiers.iter().zip((0..).map(ModifierId)).collect();
        modifiers.retain(|it| world.marker_of(it.1).0 != Marker::Internal);
        modifiers.sort_unstable();
        let entries = |id: KindId| {
            let (kind, variables) = (world.kind(id), variables_of(id));
            let scalar = |entity: Symbol, variable: Option<VariableId>| match value(entity, variable?) {
                Value::Scalar(value) => Some(value),
                _ => None,
            };
            let entry = |&entity: &Symbol| {
                let mut variables = values(&variables, entity);
                variables.shift_remove("exists");
                let held = modifiers.iter().filter(|it| !kind.is_passive && has(entity, it.1));
                NationEntry {
                    id: world.text(entity),
                    name: Some(world.display_name(entity, NameForm::Name)).filter(|&name| name != world.text(entity)),
                    owner: scalar(entity, kind.owner).map(Symbol::from_value),
                    exists: scalar(entity, kind.exists) != Some(0.0),
                    variables,
                    modifiers: held.map(|it| it.0).collect(),
                }
            };
            members[id.index()].iter().map(entry).collect()
        };
        let others = (0..).map(KindId).zip(&world.kinds).filter(|it| it.0 > KindId::NATION);
        let others = others.filter(|it| model.game.is_absent() || !it.1.is_passive);
        Self {
            nations: entries(KindId::NATION),
            kinds: others.map(|(id, kind)| KindEntry { noun: &kind.noun, members: entries(id) }).collect(),
            world: values(&variables_of(KindId::WORLD), Symbol::NOBODY),
        }
    }
}

/// The members of a kind, less the spares that have not been made.
fn in_play(kind: KindId, world: &World, value: impl Fn(Symbol, VariableId) -> Value) -> Vec<Symbol> {
    let unmade = world.kind(kind).spares.as_ref().map_or(0..0, |spares| match value(Symbol::NOBODY, spares.made) {
        Value::Scalar(made) => spares.members.start + made as u32..spares.members.end,
        _ => spares.members.clone(),
    });
    world.kind(kind).members().filter(|member| !unmade.contains(&member.0)).collect()
}

impl<'m> NamedValue<'m> {
    /// `ids` are by kind.
    fn new(world: &'m World, id: VariableId, value: Value, ids: &[Arc<[&'m str]>]) -> Self {
        let variable = world.variable(id);
        let per_entity = |keys: KindId, default: f64, values: &[(Symbol, f64)]| {
            let differing = values.iter().map(|&(key, it)| (world.text(key), Self::scalar(world, id, it))).collect();
            let (ids, default) = (ids[keys.index()].clone(), Self::scalar(world, id, default));
            Self::PerEntity(Box::new(PerEntity { ids, default, differing }))
        };
        match (value, variable.per, &variable.default) {
            (Value::Set(members), ..) => Self::Set(members.iter().map(|&member| world.text(member)).collect()),
            (Value::List { items }, ..) => Self::Number(items.len() as f64),
            (Value::Scalar(value), None, _) => Self::scalar(world, id, value),
            (Value::Scalar(value), Some(keys), _) => per_entity(keys, value, &[]),
            (Value::PerEntity { values }, keys, default) => {
                let default = if let Value::Scalar(default) = default { *default } else { 0.0 };
                per_entity(keys.unwrap_or(KindId::NATION), default, &values)
            }
        }
    }

    pub(super) fn scalar(world: &'m World, variable: VariableId, value: f64) -> Self {
        match world.variable(variable).of_type {
            Type::Boolean => Self::Boolean(value != 0.0),
            Type::String => Self::Text(world.text(Symbol::from_value(value))),
            Type::Number | Type::Set | Type::List => Self::Number(value),
        }
    }
}
