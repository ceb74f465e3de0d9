//! Requirements, consequences, tags and annotations.

use std::sync::Arc;

use imbl::{OrdMap, Vector};

use super::{MechanismId, Name, Place, RuleId};

/// The value of a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    None,
    Bool(bool),
    Integer(i64),
    /// The bits of a finite `f64`, so that values can be ordered and hashed.
    Decimal(u64),
    Text(Name),
}

impl Value {
    /// What a tag is worth when no value is given.
    pub const DEFAULT: Self = Self::Integer(1);

    /// `1`, `1.0` and `True` are equal, as in Python, where the format comes from.
    pub fn equals(self, other: Self) -> bool {
        match (self, other) {
            (Self::Integer(left), Self::Integer(right)) => left == right,
            _ => self == other || (self.number().is_some() && self.number() == other.number()),
        }
    }

    fn number(self) -> Option<f64> {
        match self {
            Self::Bool(truth) => Some(f64::from(truth)),
            Self::Integer(number) => Some(number as f64),
            Self::Decimal(bits) => Some(f64::from_bits(bits)),
            Self::None | Self::Text(_) => None,
        }
    }
}

/// What a requirement can ask for, and an effect can bring about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fact {
    Capability(Name),
    Tokens(Name, i64),
    Skill(Name, i64),
    Mechanism(MechanismId, Name),
    Tag(Name, Value),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Requirement {
    Always,
    Never,
    Fact(Fact),
    Not(Box<Requirement>),
    All(Vec<Requirement>),
    Any(Vec<Requirement>),
}

/// One part of a consequence.
#[derive(Clone, Debug)]
pub enum Item {
    Effect(Effect),
    Condition { test: Requirement, then: Vec<Item>, otherwise: Vec<Item> },
    Challenge(Box<Challenge>),
}

#[derive(Clone, Debug)]
pub struct Challenge {
    pub id: RuleId,
    pub level: i64,
    pub skills: Skills,
    pub success: Vec<Item>,
    pub failure: Vec<Item>,
    /// The outcome marked with `>`.
    pub marked: Option<bool>,
}

/// What a challenge tests. It is only recorded: challenges are never rolled.
#[derive(Clone, Debug)]
pub enum Skills {
    Skill(Name),
    Level(i64),
    Inverse(Box<Skills>),
    /// `best`, `worst` or `sum`.
    Combined(&'static str, Vec<Skills>),
    If(Requirement, Box<[Skills; 2]>),
}

#[derive(Clone, Debug)]
pub struct Effect {
    pub id: RuleId,
    pub action: Action,
    /// How many uses to skip.
    pub delay: Option<i64>,
    /// How many uses work after that.
    pub charges: Option<i64>,
    pub hidden: bool,
    pub common: bool,
}

impl Effect {
    pub fn new(id: RuleId, action: Action) -> Self {
        Self { id, action, delay: None, charges: None, hidden: false, common: false }
    }

    pub fn works_after(&self, earlier_uses: i64) -> bool {
        let since_delay = earlier_uses - self.delay.unwrap_or(0);
        since_delay >= 0 && self.charges.is_none_or(|charges| since_delay < charges)
    }
}

#[derive(Clone, Debug)]
pub enum Action {
    Gain(Fact),
    Lose(Fact),
    Set(Fact),
    ToggleCapabilities(Vec<Name>),
    ToggleMechanism(MechanismId, Vec<Name>),
    Deactivate,
    Goto(Place),
    Bounce,
    Follow(Name),
    Save(Name),
}

/// What a transition asks and does.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// All must be met. There are several only after a merge, and `O` is never among them.
    pub requirements: Vector<Arc<Requirement>>,
    pub consequence: Vector<Arc<Item>>,
}

impl Rules {
    /// Puts another transition's rules before these.
    pub fn absorb(&mut self, first: Self) {
        self.requirements = concatenated(first.requirements, std::mem::take(&mut self.requirements));
        self.consequence = concatenated(first.consequence, std::mem::take(&mut self.consequence));
    }
}

/// Costs the length of the shorter. `Vector::append` slows down with each short list put before a long one.
fn concatenated<T: Clone>(mut first: Vector<T>, mut second: Vector<T>) -> Vector<T> {
    if first.len() < second.len() {
        first.into_iter().rev().for_each(|item| second.push_front(item));
        return second;
    }
    first.extend(second);
    first
}

/// The tags and annotations of a step, decision, transition or zone. Most have none, and pay for one pointer.
#[derive(Clone, Debug, Default)]
pub struct Remarks(Option<Arc<Written>>);

#[derive(Clone, Debug, Default)]
struct Written {
    tags: OrdMap<Name, Value>,
    annotations: Vector<Name>,
}

impl Remarks {
    pub fn tag(&self, name: Name) -> Option<Value> {
        self.0.as_ref()?.tags.get(&name).copied()
    }

    pub fn tags(&self) -> impl Iterator<Item = (Name, Value)> {
        self.0.iter().flat_map(|written| &written.tags).map(|(&name, &value)| (name, value))
    }

    pub fn annotations(&self) -> impl Iterator<Item = Name> {
        self.0.iter().flat_map(|written| &written.annotations).copied()
    }

    /// How many tags and annotations there are.
    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(0, |written| written.tags.len() + written.annotations.len())
    }

    pub fn set_tag(&mut self, name: Name, value: Value) {
        self.written().tags.insert(name, value);
    }

    pub fn annotate(&mut self, text: Name) {
        self.written().annotations.push_back(text);
    }

    /// Takes over the tags that are not set here yet, and the annotations, before or after those already here.
    pub fn absorb(&mut self, other: Self, annotations_first: bool) {
        let Some(mut other) = other.0.map(Arc::unwrap_or_clone) else { return };
        let own = self.written();
        if annotations_first {
            std::mem::swap(&mut own.annotations, &mut other.annotations);
        }
        own.annotations = concatenated(std::mem::take(&mut own.annotations), other.annotations);
        for (name, value) in other.tags {
            own.tags.entry(name).or_insert(value);
        }
    }

    fn written(&mut self) -> &mut Written {
        Arc::make_mut(self.0.get_or_insert_default())
    }
}
