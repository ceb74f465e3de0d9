//! The entities of a campaign, their variables, and the values they start with.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Expr, ExprKind, KindId, Marker, ModifierId, NameForm, Names, Symbol, Terms, VariableId};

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
    /// Of numbers, in order. Only a game's front end has these, and they are internal.
    List,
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
            Self::List => "a list",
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
    /// Of a [`Type::List`], whose default is always empty.
    List {
        /// All finite.
        items: Vec<f64>,
    },
    /// Of a [`per`](Variable::per) variable.
    PerEntity {
        /// Those that differ from its default, in order of their entities.
        values: Vec<(Symbol, f64)>,
    },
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
    /// It is a `let` or a parameter: it belongs to the statements that are running, and they set it before they read
    /// it. It is internal, its kind is the world, and its name need not be unique. No save holds it.
    pub is_local: bool,
    /// It has a value for each member of this kind, as an opinion has for each nation. It is not a set, its default is
    /// a scalar, and scripts reach it only by element.
    pub per: Option<KindId>,
    /// It is a link: text that names a member of this kind or nobody, or a set of such. To give it anything else is to
    /// give it nobody, but a local that is not a set holds whatever it is given.
    pub refers_to: Option<KindId>,
    /// The link that leads back, which is kept in step: a province's `owner` and a nation's `provinces`. Either can be
    /// one entity or a set, and a link such as `allies` is its own inverse.
    pub inverse: Option<VariableId>,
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
            is_local: false,
            per: None,
            refers_to: None,
            inverse: None,
        }
    }

    /// The name as a script spells it.
    pub fn full_name(&self) -> String {
        if self.kind == KindId::WORLD && !self.is_local { format!("world.{}", self.name) } else { self.name.clone() }
    }
}

/// A kind of entity, such as the nations. The world is a kind too, with variables but no members.
#[derive(Clone, Debug)]
pub struct Kind {
    /// What a report calls a member.
    pub noun: Cow<'static, str>,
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
    /// Only if scripts can make members in play.
    #[doc(hidden)]
    pub spares: Option<Spares>,
}

/// The members of a kind that are yet to be made. None exists at the start, and none is used twice.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Spares {
    /// They are made in this order.
    pub members: Range<u32>,
    /// An internal variable of the world: how many have been.
    pub made: VariableId,
}

impl Kind {
    #[doc(hidden)]
    pub const WORLD: Self = Self {
        noun: Cow::Borrowed("world"),
        members: 0..0,
        exists: None,
        owner: None,
        is_passive: false,
        spares: None,
    };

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
    /// Modifiers, flags and the like, each under its [qualified](Marker::qualified) name.
    #[doc(hidden)]
    pub modifiers: Names,
    /// By modifier. Those past the end are plain modifiers.
    #[doc(hidden)]
    pub markers: Vec<Marker>,
    /// In the reader's language.
    #[doc(hidden)]
    pub display_names: HashMap<(Symbol, NameForm), String>,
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
        let nations = Kind {
            noun: "nation".into(),
            members: 1..symbols.count() as u32,
            exists: Some(VariableId(0)),
            ..Kind::WORLD
        };
        Self {
            kinds: vec![Kind::WORLD, nations],
            entities: vec![Entity::default(); symbols.count()],
            variables: vec![Variable::unbounded("exists", KindId::NATION, Type::Boolean, Value::Scalar(1.0))],
            symbols,
            modifiers: Names::default(),
            markers: Vec::new(),
            display_names: HashMap::default(),
            terms: Terms::default(),
        }
    }

    /// What is known of a kind of entity, such as its members.
    pub fn kind(&self, id: KindId) -> &Kind {
        &self.kinds[id.index()]
    }

    /// The kind of entity that goes by this noun. The world is not one.
    pub fn find_kind(&self, noun: &str) -> Option<KindId> {
        self.kinds.iter().rposition(|kind| kind.noun == noun).map(KindId::new).filter(|&kind| kind != KindId::WORLD)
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

    /// The kind that an entity is a member of.
    pub fn kind_of(&self, entity: Symbol) -> Option<KindId> {
        self.kinds.iter().position(|kind| kind.members.contains(&entity.0)).map(KindId::new)
    }

    #[doc(hidden)]
    pub fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.variables.push(variable);
        VariableId::new(self.variables.len() - 1)
    }

    #[doc(hidden)]
    pub fn add_local(&mut self, name: &str, of_type: Type) -> VariableId {
        let default = if of_type == Type::Set { Value::Set(Vec::new()) } else { Value::Scalar(0.0) };
        let variable = Variable::unbounded(name, KindId::WORLD, of_type, default);
        self.add_variable(Variable { is_internal: true, is_local: true, ..variable })
    }

    /// The local that an expression is, if it is one.
    pub(crate) fn local_read_by(&self, expr: &Expr) -> Option<VariableId> {
        if let ExprKind::Variable(id) = expr.kind { self.variable(id).is_local.then_some(id) } else { None }
    }

    /// What a reader is shown for a string: its translated name, if it has one.
    pub fn display_name(&self, symbol: Symbol, form: NameForm) -> &str {
        let translated = |form: NameForm| self.display_names.get(&(symbol, form));
        translated(form).or_else(|| translated(NameForm::Name)).map_or(self.text(symbol), String::as_str)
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

    /// A flag, or whatever else an entity either has or lacks.
    #[doc(hidden)]
    pub fn marker(&mut self, marker: Marker, name: &str) -> ModifierId {
        let id = self.modifier(&marker.qualified(name));
        self.markers.resize(self.modifiers.count(), Marker::Modifier);
        self.markers[id.index()] = marker;
        id
    }

    /// What one of the modifiers is to the author, and its name there.
    #[doc(hidden)]
    pub fn marker_of(&self, id: ModifierId) -> (Marker, &str) {
        let marker = self.markers.get(id.index()).copied().unwrap_or(Marker::Modifier);
        (marker, &self.modifier_name(id)[marker.prefix().len()..])
    }
}
