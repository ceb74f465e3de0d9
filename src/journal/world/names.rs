//! Each distinct name is stored once, and remembers what it has been used to name.

use std::ops::Index;

use indexmap::IndexSet;

use super::Id;
pub use super::table::Name;

const BUILT_IN: [(&str, Role); 6] = [
    ("main", Role::Domain),
    ("endings", Role::Text),
    ("off", Role::State),
    ("return", Role::Transition),
    ("trigger", Role::Text),
    ("slot0", Role::Text),
];

impl Name {
    pub const MAIN: Self = Self(0);
    pub const ENDINGS: Self = Self(1);
    pub const OFF: Self = Self(2);
    pub const RETURN: Self = Self(3);
    pub const TRIGGER: Self = Self(4);
    pub const FIRST_SLOT: Self = Self(5);
}

/// What a name stands for. One name may have several roles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Decision,
    Transition,
    Zone,
    Domain,
    Capability,
    Token,
    Skill,
    Mechanism,
    State,
    Tag,
    Text,
}

impl Role {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Decision => "decision",
            Self::Transition => "transition",
            Self::Zone => "zone",
            Self::Domain => "domain",
            Self::Capability => "capability",
            Self::Token => "token",
            Self::Skill => "skill",
            Self::Mechanism => "mechanism",
            Self::State => "mechanism state",
            Self::Tag => "tag",
            Self::Text => "text",
        }
    }

    fn bit(self) -> u16 {
        1 << self as u16
    }
}

#[derive(Clone, Debug)]
pub struct Names {
    texts: IndexSet<Box<str>, foldhash::fast::RandomState>,
    roles: Vec<u16>,
}

impl Default for Names {
    fn default() -> Self {
        let mut names = Self { texts: IndexSet::default(), roles: Vec::new() };
        for (text, role) in BUILT_IN {
            names.add(text, role);
        }
        names
    }
}

impl Names {
    pub fn add(&mut self, text: &str, role: Role) -> Name {
        let index = self.texts.get_index_of(text).unwrap_or_else(|| {
            self.roles.push(0);
            self.texts.insert_full(text.into()).0
        });
        self.roles[index] |= role.bit();
        Name::from_index(index)
    }

    /// A text that the journal never uses gives a name that matches nothing.
    pub fn find(&self, text: &str) -> Name {
        self.texts.get_index_of(text).map_or(Name::MAX, Name::from_index)
    }

    pub fn has_role(&self, name: Name, role: Role) -> bool {
        self.roles.get(name.index()).is_some_and(|roles| roles & role.bit() != 0)
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &str> {
        self.texts.iter().zip(&self.roles).filter(move |(_, roles)| *roles & role.bit() != 0).map(|(text, _)| &**text)
    }
}

impl Index<Name> for Names {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        &self.texts[name.index()]
    }
}
