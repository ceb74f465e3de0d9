//! What an evaluation read, so that it need not be repeated until one of those things changes.

use foldhash::HashMap;

use super::layout::{Column, Flag, Home, LANES, Layout};
use crate::model::Symbol;

/// One column or flag of one entity, or a kept result. In a state so vast that two share a number, a change to one
/// wakes the readers of both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spot(u32);

impl Spot {
    #[inline(always)]
    pub fn column(home: Home, column: Column) -> Self {
        Self(((home.row() + column.index()) * LANES + home.lane()) as u32)
    }

    #[inline(always)]
    pub fn flag(layout: &Layout, entity: Symbol, flag: Flag) -> Self {
        Self((layout.rows * LANES + flag.index() * layout.actors + entity.index()) as u32)
    }

    #[inline(always)]
    pub fn kept(layout: &Layout, number: u32) -> Self {
        Self((layout.spots() + number as usize) as u32)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The question whether a spot's value lies in a range, and the answer that it got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Read {
    pub spot: Spot,
    /// Its place in [`Program::ranges`](super::Program::ranges).
    pub range: u16,
    pub answer: bool,
}

impl Read {
    /// A range that holds nothing. With the answer `true`, it stands for a use of the value itself.
    pub const WHOLE_VALUE: u16 = 0;
    /// The range of a flag that is set.
    pub const SET: u16 = 1;
    pub const FIXED_RANGES: [(f64, f64); 2] = [(1.0, 0.0), (1.0, 1.0)];
}

/// How many entities have their kept results side by side.
const RUN: u32 = 32;

/// What traced evaluations leave behind.
#[derive(Debug, Default)]
pub struct Trace {
    /// Those that the latest result rests on.
    pub reads: Vec<Read>,
    /// The first number of the results of a costly part, by its slot and a run of the entities that it is about.
    runs: HashMap<(u32, u32), u32>,
    /// The number of a result that is about two entities. These are too scattered for runs.
    pairs: HashMap<(u32, Symbol, Symbol), u32>,
    /// By number: the result while it stands, and whether it rests on anything that can change.
    pub kept: Vec<Option<(f64, bool)>>,
    /// The parts that have just been worked out, each with how many of `kept_reads` are its own.
    pub fresh: Vec<(u32, usize)>,
    pub kept_reads: Vec<Read>,
}

impl Trace {
    /// The number of a slot's result, for whichever of the entity in scope and the event's it depends on.
    #[inline(always)]
    pub(super) fn number(&mut self, slot: u32, scope: Option<Symbol>, this: Option<Symbol>) -> u32 {
        let mut add = |count: u32| {
            self.kept.resize(self.kept.len() + count as usize, None);
            self.kept.len() as u32 - count
        };
        match (scope, this, scope.or(this).unwrap_or(Symbol::NOBODY)) {
            (Some(scope), Some(this), _) if scope != this => {
                *self.pairs.entry((slot, scope, this)).or_insert_with(|| add(1))
            }
            (.., Symbol(entity)) => *self.runs.entry((slot, entity / RUN)).or_insert_with(|| add(RUN)) + entity % RUN,
        }
    }

    /// Keeps the result of a part whose reads begin at `first`, and takes those for its own.
    pub(super) fn keep(&mut self, number: u32, value: f64, first: usize) -> (f64, bool) {
        let count = self.reads.len() - first;
        self.fresh.push((number, count));
        self.kept_reads.extend(self.reads.drain(first..));
        *self.kept[number as usize].insert((value, count > 0))
    }
}
