//! The three instruction sets: expressions, statements, and monthly rules over many entities at once.

use super::layout::{Column, Flag};
use super::sheet::Sheet;
use crate::model::{Aggregate, Binary, EventId, Family, KindId, Site, TICKS_PER_MONTH, Unary, Unit, VariableId};
use crate::source::Span;

/// Where an expression's instructions begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code(pub u32);

/// Where the expression machine goes after an instruction: this many further on, or out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Jump(pub u32);

impl Jump {
    /// The ways out: with 0, with 1, and with `acc`.
    pub const NO: Self = Self(u32::MAX - 2);
    pub const YES: Self = Self(u32::MAX - 1);
    pub const RETURN: Self = Self(u32::MAX);
}

/// `and`, `or` and `not` take no instructions: they are in where each comparison leads.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub op: Op,
    /// If it leaves `acc` at zero, and if not.
    pub then: [Jump; 2],
}

/// What an instruction of the expression machine does. The machine has one register, `acc`, and a stack.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    Constant(f64),
    /// Loads a column of the entity in scope.
    Load(Column),
    LoadWorld(Column),
    /// Loads the id of the entity that has the event.
    ThisId,
    Check(Check),
    /// Pushes `acc`.
    Push,
    Unary(Unary),
    /// `acc = pop() operator acc`
    Binary(Binary),
    /// `acc = acc operator constant`
    WithConstant(Binary, f64),
    /// `acc = acc operator column`
    WithColumn(Binary, Column),
    WithWorld(Binary, Column),
    /// Whether the set `pop()` holds `acc`.
    Has,
    /// Whether the set in a column holds `acc`.
    In(Column),
    /// How many members the set `acc` has.
    Size,
    /// Evaluates code whose result, when traced, is kept in a slot: for each entity in scope, for each that has the
    /// event, or both.
    Kept {
        slot: u32,
        by_scope: bool,
        by_this: bool,
        body: Code,
    },
    /// Evaluates code for the entity that has the event.
    This(Code),
    /// Evaluates code for the entity that fired the event.
    From(Code),
    /// Evaluates code for the entity that `acc` names.
    Named(KindId, Code),
    /// Loads a column of the entity that `acc` names.
    Fetch(KindId, Column),
    /// Evaluates code that is the same for everyone. The result is kept in a slot until the next write.
    Remembered(u32, Code),
    /// Folds code over a kind.
    Aggregate(Fold, KindId),
    /// Counts over a kind, by one of [`Program::surveys`](super::Program::surveys).
    Count(KindId, u32),
    /// Likewise adds up.
    Total(KindId, u32),
    /// Counts by one of [`Program::rankings`](super::Program::rankings).
    Rank(u32),
    /// Folds code over the members of the set `acc`.
    Over(Fold),
    /// Loads, from a run of columns, the one for the member of the kind that `acc` names.
    Element(Column, KindId),
    Random(Site),
    Normal(Site),
}

/// A question about the entity in scope that needs neither `acc` nor the stack.
#[derive(Clone, Copy, Debug)]
pub enum Check {
    Flag(Flag),
    /// Whether a column lies in a closed range, whose place in [`Program::ranges`](super::Program::ranges) is `range`.
    Within {
        of_world: bool,
        range: u16,
        column: Column,
        low: f64,
        high: f64,
    },
    /// Whether a column equals a value; or, with `false`, differs from it.
    Is(Column, Comparand, bool),
    /// Whether the set in a column holds an entity.
    Holds(Column, Comparand),
}

/// A value that is the same whoever is in scope.
#[derive(Clone, Copy, Debug)]
pub enum Comparand {
    Constant(f64),
    /// The id of the entity that has the event.
    This,
    World(Column),
    Computed(Code),
}

/// What a loop over entities works out.
#[derive(Clone, Copy, Debug)]
pub struct Fold {
    pub how: Aggregate,
    pub body: Code,
    /// The body draws at random, so each round needs dice of its own.
    pub draws: bool,
}

/// A run of steps.
#[derive(Clone, Copy, Debug, Default)]
pub struct Block {
    pub start: u32,
    pub end: u32,
}

impl Block {
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// A length of time.
#[derive(Clone, Copy, Debug)]
pub enum Wait {
    /// Known when compiling.
    Ticks(u64),
    Computed(Code, Unit),
}

impl Wait {
    /// `months` is not negative. The result saturates, far beyond any campaign's end.
    pub fn ticks(months: f64) -> u64 {
        (months.min(1e9) * f64::from(TICKS_PER_MONTH) + 0.5) as u64
    }

    /// How many monthly rolls see a modifier that is added for this long.
    pub fn rolls(ticks: u64) -> u32 {
        ticks.div_ceil(TICKS_PER_MONTH.into()) as u32
    }
}

/// Whom a loop of statements runs for.
#[derive(Clone, Copy, Debug)]
pub struct Selection {
    pub kind: KindId,
    /// The set that it picks from; or else all of the kind that exist.
    pub among: Option<Code>,
    pub condition: Option<Code>,
    /// Only one of those who pass, by lot.
    pub one_of: Option<Site>,
}

/// An instruction that changes the campaign. A step with a body is followed by the `length` steps of that body.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// Adds a constant to a variable of the entity in scope: the commonest effect of all.
    Nudge(VariableId, f64),
    Assign(VariableId, Code),
    /// With the code of the key, and of the value.
    AssignElement(Family, Code, Code),
    CopySet(VariableId, Code),
    Include {
        set: VariableId,
        member: Code,
        included: bool,
    },
    Clear(VariableId),
    /// Skips this many steps unless the condition holds.
    SkipUnless(Code, u32),
    Skip(u32),
    /// For this many [rolls](Wait::rolls), or for good.
    AddModifier(Flag, Option<u32>),
    /// For a time that has to be worked out.
    AddModifierFor(Flag, Code, Unit),
    RemoveModifier(Flag),
    SwapModifiers(KindId, Code),
    Fire(EventId, Wait),
    TakeDecision(EventId),
    /// With its place in [`Program::selections`](super::Program::selections).
    Each(u32, u32),
    While(Code, u32),
    /// Runs steps that lie elsewhere.
    Call(Block),
    /// Tells the observer that it has been reached.
    Checkpoint(u32),
    /// Runs its body for the entity that the code names, if there is one; with a `kind`, only if it is of that kind.
    Within {
        kind: Option<KindId>,
        id: Code,
        length: u32,
    },
}

/// `(column + offset) * scale`
#[derive(Clone, Copy, Debug)]
pub struct Slope {
    pub column: Column,
    pub offset: f64,
    pub scale: f64,
}

/// Some lanes, by their place among those that a stage of the rules keeps.
pub type Guard = usize;

/// The variable that a lane instruction assigns.
#[derive(Clone, Copy, Debug)]
pub struct Destination {
    pub column: Column,
    pub min: f64,
    pub max: f64,
    /// Only the lanes of this guard are assigned.
    pub guard: Option<Guard>,
    pub span: Span,
}

/// An instruction of the monthly rules. It runs for every entity of a kind.
#[derive(Clone, Debug)]
pub enum LaneOp {
    /// Copies a column to a temporary one.
    Note {
        to: Column,
        from: Column,
    },
    /// Of the lanes of a guard, or of all, puts those where a condition holds in guard `to`, and the rest in the next.
    Split {
        among: Option<Guard>,
        condition: Sheet,
        to: Guard,
    },
    Assign(Destination, Sheet),
    /// One after another, for each block in turn.
    Drifts(Vec<Drift>),
}

/// Adds the sum of up to two slopes and a constant. Growth, decay and the pull towards a resting value all take this
/// shape, so most rules are one of these.
#[derive(Clone, Copy, Debug)]
pub struct Drift {
    pub to: Destination,
    pub slopes: [Option<Slope>; 2],
    pub constant: f64,
    /// It has no guard; and all that it reads is held to a range, so the result is sure to be finite.
    pub is_carefree: bool,
}
