//! The instructions that expressions compile to.

use super::{Column, Elements, Flag};
use crate::model::{Aggregate, Binary, KindId, Site, Unary};

/// Where an expression's instructions begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code(pub u32);

/// Where execution goes after an instruction: this many instructions ahead, or out of the expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Jump(pub u32);

impl Jump {
    /// The exits, which return 0, 1 and `acc`.
    pub const NO: Self = Self(u32::MAX - 2);
    pub const YES: Self = Self(u32::MAX - 1);
    pub const RETURN: Self = Self(u32::MAX);
}

/// `and`, `or` and `not` take no instructions: they compile to jumps.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub op: Op,
    /// The jump if it leaves `acc` at zero, and the jump if not.
    pub then: [Jump; 2],
}

/// What an instruction does. The interpreter has one register, `acc`, and a stack.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    Constant(f64),
    /// Loads a column of the entity in scope.
    Load(Column),
    LoadWorld(Column),
    /// Loads the id of the entity that has the event.
    ThisId,
    /// Loads the local variable in a slot.
    LoadLocal(u32),
    /// Puts `acc` there.
    StoreLocal(u32),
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
    WithLocal(Binary, u32),
    /// Whether the set `pop()` holds `acc`.
    Has,
    /// Whether the set in a column holds `acc`.
    In(Column),
    /// How many members the set `acc` has.
    Size,
    /// Evaluates one of [`Program::memos`](super::Program::memos).
    Memo(u32),
    /// The same where a result can be kept, and else true.
    Guard(u32),
    /// Evaluates code for the entity that has the event.
    This(Code),
    /// Evaluates code for the entity that fired the event.
    From(Code),
    /// Evaluates code for the entity that `acc` names.
    Named(KindId, Code),
    /// Loads a column of the entity that `acc` names.
    LoadNamed(KindId, Column),
    /// Evaluates code that is the same for every entity. The result is kept until the next write of any kind.
    Uniform(u32, Code),
    /// Folds code over a kind.
    Aggregate(Fold, KindId),
    /// Counts over a kind, by one of [`Program::scans`](super::Program::scans).
    Count(KindId, u32),
    /// Sums over a kind, likewise.
    Total(KindId, u32),
    /// Counts by one of [`Program::rankings`](super::Program::rankings).
    Rank(u32),
    /// Folds code over one of [`Program::selections`](super::Program::selections).
    Over(Fold, u32),
    /// Loads the element for the entity that `acc` names.
    Element(Elements),
    /// How many items the list `acc` has.
    Length,
    /// The item of the list `pop()` at the index `acc`.
    Item,
    /// Folds code with each whole number below `acc` in a local's slot.
    Repeat(Fold, u32),
    Random(Site),
    Normal(Site),
}

/// A test of the entity in scope that needs neither `acc` nor the stack.
#[derive(Clone, Copy, Debug)]
pub enum Check {
    Flag(Flag),
    /// Whether a column lies in a closed range, whose index in [`Program::ranges`](super::Program::ranges) is `range`.
    InRange {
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
    /// Whether the entity is in one of [`Program::constant_sets`](super::Program::constant_sets).
    Among(u32),
}

/// The first of [`Program::ranges`](super::Program::ranges), which the next three constants name.
pub const FIXED_RANGES: [(f64, f64); 3] = [(1.0, 0.0), (1.0, 1.0), (f64::NEG_INFINITY, f64::INFINITY)];
/// The index of the empty range. A read that claims to lie in it is invalidated by any write.
pub const WHOLE_VALUE: u16 = 0;
pub const FLAG_SET: u16 = 1;
/// No write invalidates a read of a set with this range, but the reader is told of each new member.
pub const SET_GAINS: u16 = 2;

/// A value that is the same whoever is in scope.
#[derive(Clone, Copy, Debug)]
pub enum Comparand {
    Constant(f64),
    /// The id of the entity that has the event.
    This,
    World(Column),
    Local(u32),
    Computed(Code),
}

/// What an aggregate computes.
#[derive(Clone, Copy, Debug)]
pub struct Fold {
    pub how: Aggregate,
    pub body: Code,
    /// The body draws at random, so each iteration needs a key of its own.
    pub draws: bool,
}

/// The two sides of a comparison: a `key` of each entity that is counted, and a `limit` that depends only on `this`.
#[derive(Clone, Copy, Debug)]
pub struct CriterionCode {
    pub key: Code,
    pub limit: Code,
}

/// A count of the entities whose key compares so with the limit, which sorted keys answer by binary search.
#[derive(Clone, Copy, Debug)]
pub struct RankingCode {
    pub kind: KindId,
    pub filter: Option<Code>,
    pub group: Option<CriterionCode>,
    pub order: CriterionCode,
    pub comparison: Binary,
    /// The same count, as a loop over the entities.
    pub direct: Code,
}
