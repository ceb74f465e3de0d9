//! What an evaluation read, so that it need not be repeated until one of those things changes.

use foldhash::HashMap;

use super::layout::{Column, Flag, Home, LANES};
use crate::model::Symbol;

/// One column or flag of one entity, or a kept result. It fills at most 48 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spot(u64);

impl Spot {
    #[inline(always)]
    pub fn column(home: Home, column: Column) -> Self {
        Self(((home.row() + column.index()) * LANES + home.lane()) as u64)
    }

    #[inline(always)]
    pub fn flag(entity: Symbol, flag: Flag) -> Self {
        // An entity that has flags is numbered in 16 bits.
        Self(1 << 47 | u64::from(flag.0) << 16 | u64::from(entity.0))
    }

    #[inline(always)]
    pub fn kept(number: u32) -> Self {
        Self(1 << 46 | u64::from(number))
    }
}

/// The question whether a spot's value lies in a range, and the answer that it got.
#[derive(Clone, Copy, Debug)]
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

    /// The same for two reads exactly if they ask the same question.
    #[inline(always)]
    pub fn key(&self) -> u64 {
        self.spot.0 << 16 | u64::from(self.range)
    }
}

/// What traced evaluations leave behind.
#[derive(Debug, Default)]
pub struct Trace {
    /// Those that the latest result rests on.
    pub reads: Vec<Read>,
    /// For each `and` or `or` that is open: where its reads begin, and where those of its present part do.
    parts: Vec<(usize, usize)>,
    /// The results of costly parts, by their slot and the entities that they are about.
    numbers: HashMap<(u32, Symbol, Symbol), u32>,
    /// By number: the result while it stands, and whether it rests on anything that can change.
    pub kept: Vec<Option<(f64, bool)>>,
    /// The parts that have just been worked out, each with how many of `kept_reads` are its own.
    pub fresh: Vec<(u32, usize)>,
    pub kept_reads: Vec<Read>,
}

impl Trace {
    #[inline(always)]
    pub(super) fn open(&mut self) {
        self.parts.push((self.reads.len(), self.reads.len()));
    }

    #[inline(always)]
    pub(super) fn next_part(&mut self) {
        if let Some(part) = self.parts.last_mut() {
            part.1 = self.reads.len();
        }
    }

    /// A part that decides the whole makes the others irrelevant, until it changes.
    #[inline(always)]
    pub(super) fn close(&mut self, last_part_decided: bool) {
        if let Some((first, last)) = self.parts.pop().filter(|part| last_part_decided && part.0 != part.1) {
            self.reads.drain(first..last);
        }
    }

    #[inline(always)]
    pub(super) fn number(&mut self, slot: u32, scope: Symbol, this: Symbol) -> u32 {
        *self.numbers.entry((slot, scope, this)).or_insert_with(|| {
            self.kept.push(None);
            self.kept.len() as u32 - 1
        })
    }

    /// Keeps the result of a part whose reads begin at `first`, and takes those for its own.
    pub(super) fn keep(&mut self, number: u32, value: f64, first: usize) -> (f64, bool) {
        let count = self.reads.len() - first;
        self.fresh.push((number, count));
        self.kept_reads.extend(self.reads.drain(first..));
        *self.kept[number as usize].insert((value, count > 0))
    }
}
