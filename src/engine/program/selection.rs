//! How a loop finds its entities, and which results are worth keeping.

use fixedbitset::FixedBitSet;

use super::{Code, Column, Fold};
use crate::model::{KindId, Symbol};

/// A set of entities that never changes.
#[derive(Debug)]
pub struct ConstantSet {
    /// By symbol.
    pub bits: FixedBitSet,
    /// In order.
    pub members: Box<[Symbol]>,
}

/// Where a set of entities is to be found.
#[derive(Clone, Copy, Debug)]
pub enum Domain {
    /// By its index in [`Program::constant_sets`](super::Program::constant_sets).
    Constant(u32),
    /// In a column of the entity in scope.
    Own(Column),
    World(Column),
    /// In a column of the entity that the code names.
    Named(KindId, Code, Column),
    /// The code gives a set.
    Computed(Code),
    /// The code names the only member.
    Single(Code),
}

/// The entities that a loop looks at.
#[derive(Debug)]
pub struct Selection {
    pub domain: Domain,
    /// Values that are the same for all of them, each with the slot that holds it while the loop runs.
    pub invariants: Box<[(u32, Code)]>,
    /// Other sets, each of which holds all that can pass the loop's test. The loop goes through the smallest.
    pub supersets: Box<[Domain]>,
}

/// Code whose result is kept until one of its reads changes.
#[derive(Clone, Copy, Debug)]
pub struct MemoCode {
    pub body: Code,
    /// There is a result for each entity in scope, or for each `this`. If both, only where the two are the same.
    pub by_scope: bool,
    pub by_this: bool,
    /// If it asks whether any entity passes a test: the test, and the selection.
    pub search: Option<(Fold, u32)>,
}
