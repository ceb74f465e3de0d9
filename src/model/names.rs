//! Typed indexes, and the tables that turn names into them.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

macro_rules! indexes {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            /// The id of what is at this place in its list.
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// Its place in its list, counting from 0.
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

indexes!(
    /// An event or a decision, in [`Model::events`](super::Model::events).
    EventId,
    /// A kind of entity, for [`World::kind`](super::World::kind).
    KindId,
    /// A modifier, for [`World::modifier_name`](super::World::modifier_name).
    ModifierId,
    /// A series, in [`Model::series`](super::Model::series).
    SeriesId,
    /// A string, for [`World::text`](super::World::text). An entity goes by the symbol of its id.
    Symbol,
    /// A variable, for [`World::variable`](super::World::variable).
    VariableId
);

impl KindId {
    /// The kind of the variables that belong to no entity.
    pub const WORLD: Self = Self(0);
    /// The kind of the nations, which every model has.
    pub const NATION: Self = Self(1);
}

impl Symbol {
    /// The empty string, which names no entity.
    pub const NOBODY: Self = Self(0);

    /// The number that stands for it in a variable.
    pub fn value(self) -> f64 {
        f64::from(self.0)
    }

    /// The symbol that a string variable's number stands for.
    pub fn from_value(value: f64) -> Self {
        Self(value as u32)
    }
}

/// Distinct names, numbered in the order they were first seen.
#[derive(Clone, Debug, Default)]
pub struct Names(IndexSet<String, foldhash::fast::RandomState>);

impl Names {
    pub fn intern(&mut self, name: &str) -> usize {
        self.find(name).unwrap_or_else(|| self.0.insert_full(name.to_owned()).0)
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.0.get_index_of(name)
    }

    pub fn name(&self, index: usize) -> &str {
        &self.0[index]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

/// The part that a name plays in the address of a random draw. It is the same on every machine.
#[doc(hidden)]
pub fn name_key(name: &str) -> u64 {
    let hash = blake3::hash(name.as_bytes());
    u64::from_le_bytes(std::array::from_fn(|byte| hash.as_bytes()[byte]))
}

/// A place in a script that draws a random number. It comes from names, so edits elsewhere leave it alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct Site(pub u64);
