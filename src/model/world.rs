//! The entities of a campaign, their variables, and the values they start with.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{KindId, ModifierId, Names, Symbol, Terms, VariableId};

/// What a variable or an expression holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    /// A finite `f64`.
    Number,
    /// Held as 0 or 1.
    Boolean,
    /// Held as the number of its [`Symbol`].
    String,
    /// Of strings, such as the ids of nations.
    Set,
}

impl Type {
    /// The type as a message names it.
    #[doc(hidden)]
    pub fn described(self) -> &'static str {
        match self {
            Self::Number => "a number",
            Self::Boolean => "true or false",
            Self::String => "text",
            Self::Set => "a set of nations",
        }
    }
}

/// What a variable holds. Its [`Type`] says how to read a scalar.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// A number, a boolean or a string. Always finite.
    Scalar(f64),
    /// Sorted, with no repeats.
    Set(Vec<Symbol>),
}

/// Something that every entity of a kind has a value of.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Without the prefix that a script needs for one of the world's.
    pub name: String,
    /// The kind of entity that has one.
    pub kind: KindId,
    /// What it holds, which never changes.
    pub of_type: Type,
    /// What an entity starts with, unless the scenario says otherwise.
    pub default: Value,
    /// A number is never set below this.
    pub min: f64,
    /// A number is never set above this.
    pub max: f64,
    /// It is the front end's own bookkeeping, which no observer is told of and no report lists.
    pub is_internal: bool,
}

impl Variable {
    #[doc(hidden)]
    pub fn unbounded(name: &str, kind: KindId, of_type: Type, default: Value) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            of_type,
            default,
            min: f64::NEG_INFINITY,
            max: f64::INFINITY,
            is_internal: false,
        }
    }

    /// The name as a script spells it.
    pub fn full_name(&self) -> String {
        if self.kind == KindId::WORLD { format!("world.{}", self.name) } else { self.name.clone() }
    }
}

/// A kind of entity, such as the nations. The world is a kind too, with variables but no members.
#[derive(Clone, Debug)]
pub struct Kind {
    /// What a report calls a member.
    pub noun: &'static str,
    /// The symbols of its members, which are in byte order of their ids.
    #[doc(hidden)]
    pub members: Range<u32>,
    /// The variable that says whether a member exists.
    pub exists: Option<VariableId>,
    /// The variable that names the nation which a member belongs to.
    pub owner: Option<VariableId>,
    /// Its members have no events and no modifiers, so no room is kept for any. Such kinds come last.
    #[doc(hidden)]
    pub is_passive: bool,
}

impl Kind {
    #[doc(hidden)]
    pub const WORLD: Self = Self { noun: "world", members: 0..0, exists: None, owner: None, is_passive: false };

    /// Its entities, whether or not they exist, in byte order of their ids.
    pub fn members(&self) -> impl ExactSizeIterator<Item = Symbol> + use<> {
        self.members.clone().map(Symbol)
    }
}

/// How one entity differs from the defaults at the start.
#[derive(Clone, Debug, Default)]
pub struct Entity {
    pub values: Vec<(VariableId, Value)>,
    pub modifiers: Vec<ModifierId>,
}

/// The entities, their variables, and the values that they start with.
#[derive(Clone, Debug)]
pub struct World {
    #[doc(hidden)]
    pub kinds: Vec<Kind>,
    /// By symbol. The first is [`Symbol::NOBODY`].
    #[doc(hidden)]
    pub entities: Vec<Entity>,
    #[doc(hidden)]
    pub variables: Vec<Variable>,
    /// The ids of the entities, then every other string.
    #[doc(hidden)]
    pub symbols: Names,
    #[doc(hidden)]
    pub modifiers: Names,
    #[doc(hidden)]
    pub terms: Terms,
}

impl World {
    /// A world of these nations, whose only variable is `exists`.
    pub(crate) fn of_nations<'a>(ids: impl IntoIterator<Item = &'a str>) -> Self {
        let mut ids: Vec<&str> = ids.into_iter().chain([""]).collect();
        ids.sort_unstable();
        let mut symbols = Names::default();
        for id in ids {
            symbols.intern(id);
        }
        let nations =
            Kind { noun: "nation", members: 1..symbols.count() as u32, exists: Some(VariableId(0)), ..Kind::WORLD };
        Self {
            kinds: vec![Kind::WORLD, nations],
            entities: vec![Entity::default(); symbols.count()],
            variables: vec![Variable::unbounded("exists", KindId::NATION, Type::Boolean, Value::Scalar(1.0))],
            symbols,
            modifiers: Names::default(),
            terms: Terms::default(),
        }
    }

    /// What is known of a kind of entity, such as its members.
    pub fn kind(&self, id: KindId) -> &Kind {
        &self.kinds[id.index()]
    }

    /// How many entities can have events and modifiers, counting nobody. They have the lowest symbols.
    pub(crate) fn actors(&self) -> usize {
        self.kinds.iter().filter(|kind| !kind.is_passive).map(|kind| kind.members.end as usize).fold(1, usize::max)
    }

    /// All of them, whether or not they exist, in byte order of their ids.
    pub fn nations(&self) -> impl ExactSizeIterator<Item = Symbol> + use<> {
        self.kind(KindId::NATION).members()
    }

    /// The ids of [`nations`](Self::nations), in the same order.
    pub fn nation_ids(&self) -> impl Iterator<Item = &str> {
        self.nations().map(|nation| self.text(nation))
    }

    /// The nation with this id, if there is one.
    pub fn find_nation(&self, id: &str) -> Option<Symbol> {
        let symbol = Symbol::new(self.symbols.find(id)?);
        self.kind(KindId::NATION).members.contains(&symbol.0).then_some(symbol)
    }

    /// A variable's name, type and bounds.
    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }

    /// The variables that entities of a kind have, less the internal ones.
    pub fn variables_of(&self, kind: KindId) -> impl Iterator<Item = (VariableId, &Variable)> {
        let numbered = self.variables.iter().enumerate().map(|(index, variable)| (VariableId::new(index), variable));
        numbered.filter(move |(_, variable)| variable.kind == kind && !variable.is_internal)
    }

    /// A variable's value before the first month.
    pub fn starting_value(&self, entity: Symbol, variable: VariableId) -> &Value {
        let given = self.entities[entity.index()].values.iter().rfind(|given| given.0 == variable);
        given.map_or(&self.variable(variable).default, |given| &given.1)
    }

    /// Whether an entity exists before the first month.
    pub fn starts_existing(&self, kind: KindId, entity: Symbol) -> bool {
        self.kind(kind).exists.is_none_or(|exists| *self.starting_value(entity, exists) != Value::Scalar(0.0))
    }

    #[doc(hidden)]
    pub fn symbol(&mut self, text: &str) -> Symbol {
        Symbol::new(self.symbols.intern(text))
    }

    /// What the scripts call a modifier.
    pub fn modifier_name(&self, id: ModifierId) -> &str {
        self.modifiers.name(id.index())
    }

    /// The string that a symbol stands for, such as a nation's id.
    pub fn text(&self, symbol: Symbol) -> &str {
        self.symbols.name(symbol.index())
    }

    #[doc(hidden)]
    pub fn modifier(&mut self, name: &str) -> ModifierId {
        ModifierId::new(self.modifiers.intern(name))
    }
}
