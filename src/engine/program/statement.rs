//! The instructions that statements compile to.

use super::{Code, Flag};
use crate::model::{EventId, KindId, Site, Unit, VariableId};

/// A run of steps.
#[derive(Clone, Copy, Debug, Default)]
pub struct StepRange {
    pub start: u32,
    pub end: u32,
}

impl StepRange {
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// A length of time.
#[derive(Clone, Copy, Debug)]
pub enum TimeSpan {
    None,
    /// Known when compiling, and above 0.
    Fixed(f64, Unit),
    Computed(Code, Unit),
}

/// The entities that a loop of statements runs for.
#[derive(Clone, Copy, Debug)]
pub struct EntityLoop {
    /// Its index in [`Program::selections`](super::Program::selections).
    pub selection: u32,
    pub condition: Option<Code>,
    /// Only one of those that pass, drawn at random.
    pub one_of: Option<Site>,
    pub weight: Option<Code>,
    /// What a profile puts its work down to.
    pub label: Code,
}

/// An instruction that changes the campaign. A step with a body is followed by the `length` steps of that body.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// Adds a constant to a variable of the entity in scope: the commonest effect of all.
    AddConstant(VariableId, f64),
    Assign(VariableId, Code),
    AssignLocal(u32, Code),
    /// Assigns a link that holds one entity.
    AssignLink(VariableId, Code),
    /// With the code of the key, and of the value.
    AssignElement(VariableId, Code, Code),
    CopySet(VariableId, Code),
    Include {
        set: VariableId,
        member: Code,
        included: bool,
    },
    Clear(VariableId),
    Splice {
        list: VariableId,
        at: Code,
        remove: Code,
        insert: Option<Code>,
    },
    /// Stops or restarts the delays that wait for the entity in scope, after a write to its `exists`.
    UpdateCountdowns(VariableId),
    /// Skips this many steps unless the condition holds.
    SkipUnless(Code, u32),
    Skip(u32),
    /// For this many [openings](Unit::openings) of a month, or for good.
    AddModifier(Flag, Option<u32>),
    /// For days, or for a time that has to be worked out.
    AddModifierFor(Flag, Code, Unit),
    RemoveModifier(Flag),
    SwapModifiers(KindId, Code),
    /// Works out the value of a parameter for the next `Fire`.
    Argument(VariableId, Code),
    Fire(EventId, TimeSpan),
    TakeDecision(EventId),
    /// With its index in [`Program::loops`](super::Program::loops).
    Each(u32, u32),
    While(Code, u32),
    Create(KindId, u32),
    /// Runs steps that lie elsewhere.
    Call(StepRange),
    /// The same, with draws of their own.
    CallAt(StepRange, Site),
    /// Tells the observer that it has been reached.
    Checkpoint(u32),
    /// Runs its body for the entity that the code names, if there is one; with a `kind`, only if it is of that kind.
    Within {
        kind: Option<KindId>,
        id: Code,
        length: u32,
    },
}
