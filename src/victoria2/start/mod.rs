//! The world before the first month, from the map and the history files.

mod catalogues;
mod countries;
pub mod names;
mod provinces;

use std::collections::BTreeSet;

use compact_str::{CompactString, ToCompactString};
use foldhash::HashMap;

pub use catalogues::Catalogues;

use super::assumptions::Assumptions;
use super::env::ModVariables;
use super::fields::{self, BOOLEAN, CULTURE, Field, NATION, NUMBER, PARTY, PROVINCE, Shape, TEXT, WORLD, one};
use super::name_uses::{NameKind, NameUses};
use super::read::history::HistoryFiles;
use super::read::map::Map;
use super::read::positions::Positions;
use super::read::registry::{Class, Registry};
use super::terms::terms;
use crate::model::{Entity, Kind, KindId, Marker, ModifierId, Names, Symbol, Value, Variable, VariableId, World};
use crate::paradox::syntax::Word;

const BEST_RELATION: f64 = 200.0;
const BUILDINGS: [&str; 3] = ["fort", "naval_base", "railroad"];
/// What a province has, besides the factory itself, if it has any.
const FACTORY: &str = "factory";

/// A world that is being filled in, with the names by which scripts find its parts.
pub struct WorldBuilder {
    pub world: World,
    /// Those that are made when a script first speaks of them, by name.
    globals: HashMap<String, VariableId>,
}

/// Each decision that history has a country take before the campaign.
pub type StartingDecisions = Vec<(Symbol, Word)>;

pub struct GameData<'a> {
    pub registry: &'a Registry,
    pub map: &'a Map,
    pub positions: &'a Positions,
    pub catalogues: &'a Catalogues,
    pub history: &'a HistoryFiles,
    pub first_year: i32,
    pub name_uses: &'a NameUses,
    pub assumptions: &'a Assumptions,
}

pub fn build(data: &GameData) -> (WorldBuilder, ModVariables, StartingDecisions) {
    let GameData { registry, history, catalogues, .. } = data;
    let pops = provinces::census(data);
    let numbered = |noun: &str, count: usize| (0..count).map(|number| format!("{noun} {number:07}")).collect();
    let [cultures, religions] = [1, 2].map(|at| pops.keys().map(|(_, names)| names[at]).collect::<BTreeSet<&str>>());
    // A link can name only an entity, so even a culture that no file defines is one.
    let primary = data.name_uses.primary_cultures.iter().map(String::as_str);
    let buildings = registry.names(Class::Factory).chain(BUILDINGS).chain([FACTORY]);
    let listed =
        |noun: &str, names: &mut dyn Iterator<Item = &str>| names.map(|name| format!("{noun} {name}")).collect();
    let names =
        registry.names(Class::PopType).chain(buildings).chain(religions).chain(registry.names(Class::Government));
    let mut builder = WorldBuilder::new([
        registry.names(Class::Tag).map(str::to_uppercase).collect(),
        registry.names(Class::Province).map(str::to_owned).collect(),
        registry.names(Class::Culture).chain(cultures).chain(primary).map(str::to_owned).collect(),
        numbered("party", history.parties.len()),
        numbered("pop", pops.len()),
        numbered("war", catalogues::MOST_WARS),
        listed("goal", &mut catalogues.goals.iter().map(|it| it.name())),
        listed("rebel", &mut catalogues.rebels.iter().map(|it| it.name())),
        listed("reform", &mut catalogues::stages(registry)),
        listed("technology", &mut registry.names(Class::Technology)),
        listed("ideology", &mut registry.names(Class::Ideology)),
        listed("area", &mut registry.names(Class::Region)),
        // Only an entity can be put into a set.
        names.map(str::to_owned).collect(),
    ]);
    let vars = builder.vars(data);
    for (name, culture) in registry.all(Class::Culture) {
        let Some(id) = builder.entity(CULTURE, name) else { continue };
        builder.put_name(id, Field::Group.id(), &culture.parent);
        let union = registry.find(Class::CultureGroup, &culture.parent).and_then(|group| group.field("union"));
        if let Some(union) = union.and_then(|tag| builder.country(&tag.text)) {
            builder.put(id, Field::Union, union.value());
            builder.put(union, Field::IsUnion, true);
        }
    }
    provinces::fill(&mut builder, data, &pops);
    catalogues::fill(&mut builder, data);
    let starting_decisions = countries::fill(&mut builder, &vars, data);
    (builder, vars, starting_decisions)
}

impl WorldBuilder {
    /// `ids` holds those of each kind after the world.
    fn new(ids: [Vec<String>; 13]) -> Self {
        let mut symbols = Names::default();
        symbols.intern("");
        let passive = |noun: &'static str| Kind { noun: noun.into(), is_passive: true, ..Kind::WORLD };
        let blanks = [
            Kind { noun: "nation".into(), exists: Some(Field::Exists.id()), ..Kind::WORLD },
            Kind {
                noun: "province".into(),
                exists: Some(Field::Owned.id()),
                owner: Some(Field::Owner.id()),
                ..Kind::WORLD
            },
            passive("culture"),
            passive("party"),
            passive("pop"),
            passive("war"),
            passive("goal"),
            passive("rebel"),
            passive("reform"),
            passive("technology"),
            passive("ideology"),
            passive("area"),
            passive("name"),
        ];
        let mut kinds = vec![Kind::WORLD];
        for (mut ids, blank) in ids.into_iter().zip(blanks) {
            let first = symbols.count() as u32;
            ids.sort_unstable();
            ids.iter().for_each(|id| _ = symbols.intern(id));
            kinds.push(Kind { members: first..symbols.count() as u32, ..blank });
        }
        let (entities, variables) = (vec![Entity::default(); symbols.count()], fields::variables().collect());
        Self {
            world: World {
                kinds,
                entities,
                variables,
                symbols,
                modifiers: Names::default(),
                markers: Vec::new(),
                display_names: HashMap::default(),
                terms: terms(),
            },
            globals: HashMap::default(),
        }
    }

    fn vars(&mut self, GameData { registry, name_uses, .. }: &GameData) -> ModVariables {
        let relation = self.per_country("relation", BEST_RELATION);
        let [truce, claim] = ["truce_until", "casus_belli_until"].map(|name| self.per_country(name, f64::INFINITY));
        let mut named = |class: Class, kind: KindId| {
            let declare = |name: &str| {
                let taken = self.world.variables.iter().filter(|it| it.kind == kind).map(|it| it.name.as_str());
                let variable = TEXT.listed().variable(&unshadowing(name, taken), kind);
                (name.to_owned(), self.world.add_variable(variable))
            };
            registry.names(class).map(declare).collect()
        };
        let (reforms, positions) = (named(Class::Reform, NATION), named(Class::PartyIssue, PARTY));
        let seats = registry.names(Class::Ideology).map(|name| {
            let share = Variable { min: 0.0, ..NUMBER.variable(&format!("upper_house_{name}"), NATION) };
            (name.to_owned(), (self.world.symbol(name), self.world.add_variable(share)))
        });
        let seats = seats.collect();
        let counters = name_uses.variables.iter().map(|name| {
            let shape = if name.contains(' ') { NUMBER } else { NUMBER.listed() };
            (name.clone(), self.world.add_variable(shape.variable(&format!("variable_{name}"), NATION)))
        });
        let counters = counters.collect();
        ModVariables {
            relation,
            truce,
            claim,
            hooked: self.local("this", one(NATION)),
            hooked_by: self.local("from", one(NATION)),
            hook_weight: self.local("weight", NUMBER),
            reforms,
            positions,
            seats,
            counters,
            buildings: BUILDINGS.map(|name| self.world.symbol(name)),
            factory: self.world.symbol(FACTORY),
            slaves: self.world.symbol("slaves"),
            election: self.world.modifier("state:election"),
            defeat: self.world.modifier("state:recently_lost_war"),
            disarmed: self.world.modifier("state:disarmed"),
        }
    }

    fn per_country(&mut self, name: &str, most: f64) -> VariableId {
        let blank = NUMBER.variable(name, NATION);
        self.world.add_variable(Variable { min: -most, max: most, per: Some(NATION), ..blank })
    }

    pub fn local(&mut self, name: &str, shape: Shape) -> VariableId {
        self.world.add_variable(shape.local().variable(name, WORLD))
    }

    /// The world's variable of this name.
    pub fn global(&mut self, name: &str, shape: Shape) -> VariableId {
        self.globals.get(name).copied().unwrap_or_else(|| {
            let variable = self.world.add_variable(shape.variable(&unshadowing(name, fields::names(WORLD)), WORLD));
            self.globals.insert(name.to_owned(), variable);
            variable
        })
    }

    pub fn global_flag(&mut self, name: &str) -> VariableId {
        self.global(name, BOOLEAN.listed())
    }

    /// Whether something that the game has, such as an ideology or a canal, is enabled.
    pub fn switch(&mut self, noun: &str, name: &str) -> VariableId {
        self.global(&format!("is_{noun}_{name}_enabled"), BOOLEAN)
    }

    pub fn flag(&mut self, name: &str) -> ModifierId {
        self.world.marker(Marker::Flag, name)
    }

    /// A technology or an invention.
    pub fn knowledge(&mut self, name: &str) -> ModifierId {
        self.world.marker(Marker::Knowledge, name)
    }

    fn raise_flag(&mut self, entity: Symbol, mark: NameKind, name: &str, is_set: bool) {
        if mark == NameKind::GlobalFlag {
            let flag = self.global_flag(name);
            self.put_in(entity, flag, is_set.into());
        } else {
            let flag = self.flag(name);
            self.give(entity, flag, is_set);
        }
    }

    fn give(&mut self, entity: Symbol, modifier: ModifierId, has: bool) {
        let modifiers = &mut self.world.entities[entity.index()].modifiers;
        modifiers.retain(|held| *held != modifier);
        modifiers.extend(has.then_some(modifier));
    }

    pub fn entity(&self, kind: KindId, id: &str) -> Option<Symbol> {
        self.world.symbols.find(id).map(Symbol::new).filter(|symbol| self.world.kind(kind).members.contains(&symbol.0))
    }

    pub fn country(&self, tag: &str) -> Option<Symbol> {
        self.entity(NATION, &CompactString::from_str_to_uppercase(tag))
    }

    pub fn province(&self, id: u64) -> Option<Symbol> {
        self.entity(PROVINCE, &id.to_compact_string())
    }

    /// The starting value of an entity's variable, or of the world's.
    fn value(&mut self, entity: Symbol, id: VariableId) -> &mut Value {
        let variable = &mut self.world.variables[id.index()];
        if variable.kind == WORLD {
            return &mut variable.default;
        }
        let values = &mut self.world.entities[entity.index()].values;
        let at = values.iter().position(|given| given.0 == id).unwrap_or_else(|| {
            values.push((id, variable.default.clone()));
            values.len() - 1
        });
        &mut values[at].1
    }

    fn put_in(&mut self, entity: Symbol, id: VariableId, value: f64) {
        let Variable { min, max, .. } = *self.world.variable(id);
        *self.value(entity, id) = Value::Scalar(value.clamp(min, max));
    }

    /// Once all history is read, gives the other side of a link what this side says.
    fn mirror(&mut self, link: Field) {
        let Some(inverse) = self.world.variable(link.id()).inverse else { return };
        for entity in self.world.kind(link.kind()).members() {
            let others = self.members(entity, link).into_iter().chain([self.named(entity, link)]);
            others.filter(|&it| it != Symbol::NOBODY).for_each(|it| self.set_membership(it, inverse, entity, true));
        }
    }

    fn add(&mut self, entity: Symbol, field: Field, amount: f64) {
        self.put(entity, field, self.number(entity, field) + amount);
    }

    fn put_element(&mut self, entity: Symbol, id: VariableId, key: Symbol, value: f64) {
        let Variable { min, max, .. } = *self.world.variable(id);
        let given = self.value(entity, id);
        let mut values = if let Value::PerEntity { values } = given { std::mem::take(values) } else { Vec::new() };
        values.retain(|element| element.0 != key);
        if value != 0.0 {
            values.insert(values.partition_point(|element| element.0 < key), (key, value.clamp(min, max)));
        }
        *given = Value::PerEntity { values };
    }

    fn put(&mut self, entity: Symbol, field: Field, value: impl Into<f64>) {
        self.put_in(entity, field.id(), value.into());
    }

    fn put_name(&mut self, entity: Symbol, id: VariableId, name: &str) {
        let name = self.world.symbol(name);
        self.put_in(entity, id, name.value());
    }

    pub fn set_membership(&mut self, entity: Symbol, set: VariableId, member: Symbol, included: bool) {
        let Value::Set(members) = self.value(entity, set) else { return };
        match (members.binary_search(&member), included) {
            (Err(at), true) => members.insert(at, member),
            (Ok(at), false) => _ = members.remove(at),
            _ => {}
        }
    }

    fn include(&mut self, entity: Symbol, set: Field, member: Symbol) {
        self.set_membership(entity, set.id(), member, true);
    }

    fn number(&self, entity: Symbol, field: Field) -> f64 {
        if let Value::Scalar(number) = *self.world.starting_value(entity, field.id()) { number } else { 0.0 }
    }

    /// The entity that a field names.
    pub fn named(&self, entity: Symbol, field: Field) -> Symbol {
        Symbol::from_value(self.number(entity, field))
    }

    fn members(&self, entity: Symbol, set: Field) -> Vec<Symbol> {
        if let Value::Set(members) = self.world.starting_value(entity, set.id()) { members.clone() } else { Vec::new() }
    }
}

/// A mod's name for something, changed if it would hide one that is `taken` from the stand-ins.
fn unshadowing<'a>(name: &str, mut taken: impl Iterator<Item = &'a str>) -> String {
    if taken.any(|other| other == name) { format!("mod_{name}") } else { name.to_owned() }
}
