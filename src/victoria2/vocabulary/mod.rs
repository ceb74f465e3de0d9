//! Every key that a condition or an effect can have, as tables.
//!
//! A row says which scope a key belongs to, what it takes and what it means. The lowering does the rest: it reads the value,
//! walks from the scope in hand to the row's own, and notes the assumption that the row rests on.

mod conditions;
mod effects;
mod scopes;

use std::sync::LazyLock;

use foldhash::HashMap;

pub use conditions::{CONDITIONS, ConditionMeaning};
pub use effects::{EFFECTS, EffectMeaning};
pub use scopes::{Quantity, SCOPES, ScopeLink};

use super::assumptions::AssumptionId;
use super::env::Environment;
use super::fields::{self, Field};
use super::name_uses::NameKind;
use super::read::registry::Class;
use crate::model::{Expr, KindId, Site};

/// What a condition or an effect is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeType {
    Country,
    /// The part of a region that one country owns. Any of its provinces stands for it.
    State,
    Province,
    Pop,
    /// Of a row: it means the same in every scope.
    Anywhere,
}

impl ScopeType {
    pub fn kind(self) -> KindId {
        match self {
            Self::Country => fields::NATION,
            Self::State | Self::Province => fields::PROVINCE,
            Self::Pop => fields::POP,
            Self::Anywhere => fields::WORLD,
        }
    }

    /// Where to look for a key's row, nearest first.
    pub fn search_order(self) -> [Self; 5] {
        match self {
            Self::Country | Self::Anywhere => [Self::Country, Self::Anywhere, Self::State, Self::Province, Self::Pop],
            Self::State => [Self::State, Self::Anywhere, Self::Province, Self::Country, Self::Pop],
            Self::Province => [Self::Province, Self::Anywhere, Self::State, Self::Country, Self::Pop],
            Self::Pop => [Self::Pop, Self::Anywhere, Self::Province, Self::State, Self::Country],
        }
    }
}

/// A form that a key's value may take, and what it is read as.
#[derive(Clone, Copy, Debug)]
pub enum ArgType {
    Number,
    /// `yes` or `no`. In a condition, `no` asks the opposite.
    Truth,
    /// A tag, `THIS`, `FROM` or `owner`.
    Nation,
    /// Any word that is no country. All but the usual ones, such as `---`, get a warning.
    Nobody,
    /// A country, read as this field of it.
    Theirs(Field),
    /// A country, read as the group of its primary culture.
    TheirGroup,
    /// A country, read as the continent of its capital.
    TheirContinent,
    /// A province, read as its owner.
    ItsOwner,
    /// `union`, `this_union` or `from_union`, read as the culture group of that country.
    UnionGroup,
    /// A region is read as whether a province lies in it, and the number is how many do.
    Name(Class),
    /// The name of a flag, a variable or a modifier, read as that thing.
    Marked(NameKind),
    /// A technology or an invention, read as whether it is known.
    Known(Class),
    /// Read as a switch of the world, named by this word and the value.
    Switch(&'static str),
    /// An ideology, read as its share of the upper house.
    Seats,
    /// A stage of a reform. The reform becomes the key.
    ReformStage,
    /// Likewise, but read as the stage before it.
    NextReformStage,
    /// A block that lacks this field.
    Without(&'static str),
    /// A block: the spellings of its main field, then those of a number, with the value that it has if left out.
    Fields(&'static str, &'static ArgType, &'static str, Option<f64>),
    /// This very word, read as nothing.
    Keyword(&'static str),
    /// Any value at all, read as nothing.
    Anything,
}

/// What a meaning is worked out from.
pub struct Args<'k> {
    /// What a key of a class, such as a reform's name, stands for. For `brigades_compare`, the other country.
    pub key: Expr,
    /// The value, or a block's main field.
    pub x: Expr,
    /// A block's number.
    pub n: Expr,
    pub site: Site,
    pub env: &'k Environment,
}

pub struct KeyRow<M> {
    /// Spellings, with spaces between. One in `<>` stands for every name of a class.
    pub keys: &'static str,
    pub native_scope: ScopeType,
    pub takes: &'static [ArgType],
    pub meaning: M,
    /// `None` if it is exact.
    pub assumption: Option<AssumptionId>,
}

const fn row<M>(keys: &'static str, native_scope: ScopeType, takes: &'static [ArgType], meaning: M) -> KeyRow<M> {
    KeyRow { keys, native_scope, takes, meaning, assumption: None }
}

impl<M> KeyRow<M> {
    const fn on(mut self, assumption: AssumptionId) -> Self {
        self.assumption = Some(assumption);
        self
    }

    /// The name of the setting that holds the value which this row compares with.
    pub fn setting(&self) -> String {
        format!(
            "{}.{}",
            self.assumption.map_or("", AssumptionId::name),
            self.keys.split(' ').next().unwrap_or_default().trim_matches(['<', '>'])
        )
    }
}

/// The classes whose names can be keys, as the tables spell them.
pub const CLASS_KEYS: [(Class, &str); 11] = [
    (Class::Tag, "<tag>"),
    (Class::Province, "<province>"),
    (Class::Region, "<region>"),
    (Class::Technology, "<technology>"),
    (Class::Reform, "<reform>"),
    (Class::PartyIssue, "<party_issue>"),
    (Class::Ideology, "<ideology>"),
    (Class::PopType, "<pop_type>"),
    (Class::Good, "<stockpile>"),
    (Class::IssueOption, "<issue_support>"),
    (Class::Invention, "<invention>"),
];

pub struct RowIndex<M: 'static> {
    rows: &'static [KeyRow<M>],
    by_key: HashMap<&'static str, Vec<&'static KeyRow<M>>>,
}

type Lazy<M> = LazyLock<RowIndex<M>>;

impl<M> RowIndex<M> {
    fn new(rows: &'static [KeyRow<M>]) -> Self {
        let mut by_key: HashMap<_, Vec<_>> = HashMap::default();
        rows.iter().for_each(|row| row.keys.split(' ').for_each(|key| by_key.entry(key).or_default().push(row)));
        Self { rows, by_key }
    }

    pub fn has(&self, key: &str) -> bool {
        self.by_key.contains_key(key)
    }

    /// The rows of a key, those whose own scope is nearest to `scope` first.
    pub fn rows(&self, key: &str, scope: ScopeType) -> impl Iterator<Item = &'static KeyRow<M>> + use<'_, M> {
        let rows = self.by_key.get(key).map_or(&[][..], Vec::as_slice);
        scope
            .search_order()
            .into_iter()
            .flat_map(move |native_scope| rows.iter().copied().filter(move |row| row.native_scope == native_scope))
    }

    pub fn keys(&self) -> impl Iterator<Item = &'static str> + use<M> {
        self.rows.iter().flat_map(|row| row.keys.split(' ')).filter(|key| !key.starts_with('<'))
    }
}

/// The name and the default of each value that stands still.
pub fn fixed_values() -> impl Iterator<Item = (String, f64)> {
    CONDITIONS.rows.iter().filter_map(|row| match row.meaning {
        ConditionMeaning::Fixed(value) | ConditionMeaning::Need(value) | ConditionMeaning::Want(value) => {
            Some((row.setting(), value))
        }
        ConditionMeaning::SetOrAsks(_) | ConditionMeaning::SetOrCounts(_) => Some((row.setting(), 0.0)),
        _ => None,
    })
}

const NUMBER: &[ArgType] = &[ArgType::Number];
const TRUTH: &[ArgType] = &[ArgType::Truth];
const COUNTRY: &[ArgType] = &[ArgType::Nation];
const LAND: &[ArgType] = &[ArgType::Name(Class::Province)];
const ANYTHING: &[ArgType] = &[ArgType::Anything];
const WHO_AND_VALUE: &[ArgType] = &[ArgType::Fields("who with tag", &ArgType::Nation, "value relation", None)];
const WHICH_AND_VALUE: &[ArgType] = &[ArgType::Fields("which", &ArgType::Marked(NameKind::Variable), "value", None)];
const IDEOLOGY_AND_VALUE: &[ArgType] = &[ArgType::Fields("ideology", &ArgType::Seats, "value", None)];
const A_CULTURE: &[ArgType] = &[ArgType::Theirs(Field::PrimaryCulture), ArgType::Name(Class::Culture)];
const A_RELIGION: &[ArgType] = &[ArgType::Theirs(Field::Religion), ArgType::Name(Class::Religion)];
