//! Every key that a condition or an effect can have, as tables.
//!
//! A row says where a key is at home, what it takes and what it means. The lowering does the rest: it reads the value,
//! walks from the scope in hand to the row's own, and notes the assumption that the row rests on.

mod conditions;
mod effects;
mod scopes;

use std::sync::LazyLock;

use foldhash::HashMap;

pub use conditions::{CONDITIONS, Test};
pub use effects::{Act, EFFECTS};
pub use scopes::{Passage, Quantity, SCOPES};

use super::assumptions::Topic;
use super::fields::{self, Field};
use super::kit::Kit;
use super::mentions::Mark;
use super::read::catalog::Class;
use crate::model::{Expr, KindId, Site};

/// What a condition or an effect is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Country,
    /// The part of a region that one country owns. Any of its provinces stands for it.
    State,
    Province,
    Pop,
    /// Of a row: it means the same in every scope.
    Anywhere,
}

impl Scope {
    pub fn kind(self) -> KindId {
        match self {
            Self::Country => fields::NATION,
            Self::State | Self::Province => fields::PROVINCE,
            Self::Pop => fields::POP,
            Self::Anywhere => fields::WORLD,
        }
    }

    /// Where to look for a key's row, nearest first.
    pub fn homes(self) -> [Self; 5] {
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
pub enum Takes {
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
    Marked(Mark),
    /// A technology or an invention, read as whether it is known.
    Known(Class),
    /// Read as a switch of the world, named by this word and the value.
    Switch(&'static str),
    /// An ideology, read as its share of the upper house.
    Seats,
    /// A stage of a reform. The reform becomes the key.
    Stage,
    /// Likewise, but read as the stage before it.
    NextStage,
    /// A block that lacks this field.
    Without(&'static str),
    /// A block: the spellings of its main field, then those of a number, with the value that it has if left out.
    Fields(&'static str, &'static Takes, &'static str, Option<f64>),
    /// This very word, read as nothing.
    Keyword(&'static str),
    /// Any value at all, read as nothing.
    Anything,
}

/// What a meaning is worked out from.
pub struct Given<'k> {
    /// What a key of a class, such as a reform's name, stands for. For `brigades_compare`, the other country.
    pub key: Expr,
    /// The value, or a block's main field.
    pub x: Expr,
    /// A block's number.
    pub n: Expr,
    pub site: Site,
    pub kit: &'k Kit,
}

pub struct Row<M> {
    /// Spellings, with spaces between. One in `<>` stands for every name of a class.
    pub keys: &'static str,
    pub home: Scope,
    pub takes: &'static [Takes],
    pub meaning: M,
    /// `None` if it is exact.
    pub topic: Option<Topic>,
}

const fn row<M>(keys: &'static str, home: Scope, takes: &'static [Takes], meaning: M) -> Row<M> {
    Row { keys, home, takes, meaning, topic: None }
}

impl<M> Row<M> {
    const fn on(mut self, topic: Topic) -> Self {
        self.topic = Some(topic);
        self
    }

    /// The name of the setting that holds the value which this row compares with.
    pub fn setting(&self) -> String {
        format!(
            "{}.{}",
            self.topic.map_or("", Topic::name),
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

pub struct Table<M: 'static> {
    rows: &'static [Row<M>],
    by_key: HashMap<&'static str, Vec<&'static Row<M>>>,
}

type Lazy<M> = LazyLock<Table<M>>;

impl<M> Table<M> {
    fn new(rows: &'static [Row<M>]) -> Self {
        let mut by_key: HashMap<_, Vec<_>> = HashMap::default();
        rows.iter().for_each(|row| row.keys.split(' ').for_each(|key| by_key.entry(key).or_default().push(row)));
        Self { rows, by_key }
    }

    pub fn has(&self, key: &str) -> bool {
        self.by_key.contains_key(key)
    }

    /// The rows of a key, those at home nearest to `scope` first.
    pub fn rows(&self, key: &str, scope: Scope) -> impl Iterator<Item = &'static Row<M>> + use<'_, M> {
        let rows = self.by_key.get(key).map_or(&[][..], Vec::as_slice);
        scope.homes().into_iter().flat_map(move |home| rows.iter().copied().filter(move |row| row.home == home))
    }

    pub fn keys(&self) -> impl Iterator<Item = &'static str> + use<M> {
        self.rows.iter().flat_map(|row| row.keys.split(' ')).filter(|key| !key.starts_with('<'))
    }
}

/// The name and the default of each value that stands still.
pub fn fixed_values() -> impl Iterator<Item = (String, f64)> {
    CONDITIONS.rows.iter().filter_map(|row| match row.meaning {
        Test::Fixed(value) => Some((row.setting(), value)),
        Test::SetOrAsks(_) => Some((row.setting(), 0.0)),
        _ => None,
    })
}

const NUMBER: &[Takes] = &[Takes::Number];
const TRUTH: &[Takes] = &[Takes::Truth];
const COUNTRY: &[Takes] = &[Takes::Nation];
const LAND: &[Takes] = &[Takes::Name(Class::Province)];
const ANYTHING: &[Takes] = &[Takes::Anything];
const WHO_AND_VALUE: &[Takes] = &[Takes::Fields("who with tag", &Takes::Nation, "value relation", None)];
const WHICH_AND_VALUE: &[Takes] = &[Takes::Fields("which", &Takes::Marked(Mark::Variable), "value", None)];
const IDEOLOGY_AND_VALUE: &[Takes] = &[Takes::Fields("ideology", &Takes::Seats, "value", None)];
const A_CULTURE: &[Takes] = &[Takes::Theirs(Field::PrimaryCulture), Takes::Name(Class::Culture)];
const A_RELIGION: &[Takes] = &[Takes::Theirs(Field::Religion), Takes::Name(Class::Religion)];
