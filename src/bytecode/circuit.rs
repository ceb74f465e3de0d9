//! The triggers of one kind of entity, in a form that judges hundreds of entities at once, a bit for each.
//!
//! A condition is a formula over *atoms*. An atom is a flag, a *rung* (whether a column is at least some height), or a
//! *puzzle*: anything else, which the expression machine has to answer for one entity at a time. Events that ask the
//! same thing share its atom.

use std::ops::Range;

use prefetch_index::prefetch_index;

use super::groups::Groups;
use super::layout::Column;
use super::logic::Atom;
use super::op::Code;
use crate::model::{EventId, KindId};

/// Stands for no entry, in the tables that are indexed by column or by flag.
pub const UNHEARD: u32 = u32::MAX;

/// A clock with no more factors than this has a table with a hazard for each combination of them.
pub const TABLED_FACTORS: usize = 5;

/// All ones, which turn a truth into its opposite; or all zeros.
pub type Flip = u8;

/// An atom or its opposite.
#[derive(Clone, Copy, Debug, Default)]
pub struct Literal {
    pub atom: u32,
    pub flip: Flip,
}

/// Two literals that must both hold; or, with a flip, that must not both hold.
#[derive(Clone, Copy, Debug)]
pub struct Couple {
    atoms: [u32; 2],
    flips: [Flip; 2],
    pub flip: Flip,
}

impl Couple {
    pub(super) fn new(literals: [Literal; 2], must_hold: bool) -> Self {
        Self { atoms: literals.map(|it| it.atom), flips: literals.map(|it| it.flip), flip: flip_unless(must_hold) }
    }

    #[inline(always)]
    pub fn literal(&self, which: usize) -> Literal {
        Literal { atom: self.atoms[which], flip: self.flips[which] }
    }
}

pub(super) fn flip_unless(wanted: bool) -> Flip {
    if wanted { 0 } else { Flip::MAX }
}

/// Things that must all hold: couples of literals, then harder parts.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub struct Conjunction {
    /// Most have no other.
    pub first: Couple,
    pub(super) others: (u32, u32),
    pub(super) parts: (u32, u32),
}

impl Conjunction {
    #[inline(always)]
    pub fn others<'c>(&self, all: &'c [Couple]) -> &'c [Couple] {
        if self.others.0 == self.others.1 { &[] } else { &all[self.others.0 as usize..self.others.1 as usize] }
    }

    /// Starts to bring the other couples into the cache.
    #[inline(always)]
    pub fn fetch(&self, all: &[Couple]) {
        prefetch_index(all, self.others.0 as usize);
    }

    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.parts.0 == self.parts.1
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Part {
    /// Not all of these hold.
    Unless(Conjunction),
    /// A puzzle must have this answer.
    Puzzle { number: u32, wanted: bool, is_polled: bool },
}

/// How it comes to be known that the answer to a puzzle may have changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Watch {
    /// Its code notes what it reads.
    Traced,
    /// A write to one of the columns that it reads undoes the answers of the whole panel.
    Columns,
    /// It does not, so an answer stands for one roll only.
    Polled,
}

#[derive(Clone, Copy, Debug)]
pub struct Puzzle {
    pub code: Code,
    /// The same, for a whole panel at once.
    pub survey: Option<u32>,
    pub watch: Watch,
    /// Its answer is the same for every entity.
    pub is_uniform: bool,
}

/// What there is to a factor besides its literal.
#[derive(Clone, Copy, Debug)]
pub struct Factor {
    pub value: f64,
    /// What else must hold for it to apply, by its place in [`Circuit::formulas`].
    pub formula: Option<u32>,
    /// The puzzle whose answer stands in for `value`.
    pub live: Option<u32>,
}

impl Factor {
    /// It has only its literal and a constant; and no product of such is negative, or 0 times infinity.
    pub fn is_plain(&self) -> bool {
        self.formula.is_none() && self.live.is_none() && is_tame(self.value)
    }
}

pub(super) fn is_tame(factor: f64) -> bool {
    factor.is_finite() && factor > 0.0
}

/// An event that comes up by itself.
#[derive(Clone, Debug)]
pub struct Clock {
    pub event: EventId,
    /// The event's part in the address of a draw.
    pub key: u64,
    pub is_decision: bool,
    /// No entity outside these is ever eligible.
    pub entities: Range<u32>,
}

/// The question whether a value is at least some height.
#[derive(Clone, Copy, Debug)]
pub struct Rung {
    pub height: f64,
    pub atom: u32,
}

/// The rungs of one column, from the lowest up.
#[derive(Clone, Debug)]
pub struct Ladder {
    pub column: Column,
    pub rungs: Vec<Rung>,
    /// A rung is watched only while a clock that reads it is awake.
    pub is_on_demand: bool,
}

impl Ladder {
    /// How many rungs a value is past.
    pub fn footing(&self, value: f64) -> usize {
        self.rungs.partition_point(|rung| rung.height <= value)
    }
}

/// Where in a clock an atom is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Seat {
    Gate,
    /// In a factor, or among the couples of the hurdles.
    Surface,
    /// In a [`Part`] of the hurdles.
    Depths,
}

pub(super) const SEATS: usize = 3;

/// The ladders of the entities' columns, or of the world's.
#[derive(Debug, Default)]
pub struct Ladders {
    pub all: Vec<Ladder>,
    /// By column: its place in `all`.
    pub by_column: Vec<u32>,
}

#[derive(Debug)]
pub struct Circuit {
    pub kind: KindId,
    /// In order of their shapes, which keeps the branches of the loops over them easy to guess.
    pub clocks: Vec<Clock>,
    /// The first this many read no puzzle, nest no formula, and cannot come to a bad mean time.
    pub plain: usize,
    /// By event: its clock.
    pub by_event: Vec<u32>,
    /// By clock: the part of its condition that seldom changes. A clock sleeps while its gate is shut for everyone.
    pub gates: Vec<Conjunction>,
    /// By clock: the rest of its condition.
    pub hurdles: Vec<Conjunction>,
    /// A bit for each clock that reads a fickle column of its entities.
    pub fickle: Vec<u64>,
    /// By clock: its first factor. One more says where the last ends.
    pub first_factors: Vec<u32>,
    /// By factor: what must hold for it to apply.
    pub whens: Vec<Literal>,
    pub factors: Vec<Factor>,
    pub formulas: Vec<Conjunction>,
    pub couples: Vec<Couple>,
    pub(super) parts: Vec<Part>,
    /// One that always holds, then the puzzles, then the others in the order in which the clocks read them.
    pub(super) atoms: Vec<Atom>,
    pub own: Ladders,
    /// The first this many of those are of columns that the monthly rules write, unannounced.
    pub swept: usize,
    /// And this many are of columns that are apt to change again and again, which no gate reads.
    pub fickle_ladders: usize,
    pub world: Ladders,
    /// By flag: its atom.
    pub flags: Vec<u32>,
    pub puzzles: Vec<Puzzle>,
    /// By column of the entities, and then of the world: the puzzles that watch it. Later columns have none.
    pub readers: [Vec<Vec<u32>>; 2],
    /// For each atom in turn, and for each [`Seat`]: the clocks that read it there.
    pub(super) listeners: Groups<u32>,
    /// By atom: only fickle clocks read it, and only on the surface. When all of those are judged, it needs no telling.
    pub is_routine: Vec<bool>,
    /// By clock: each rung that it reads and that is watched on demand, as its ladder and its place there.
    pub demands: Groups<(u32, u32)>,
}

impl Circuit {
    pub fn atoms(&self) -> usize {
        self.atoms.len()
    }

    #[inline(always)]
    pub fn atom_of(puzzle: u32) -> u32 {
        puzzle + 1
    }

    #[inline(always)]
    pub fn factors_of(&self, clock: u32) -> Range<usize> {
        self.first_factors[clock as usize] as usize..self.first_factors[clock as usize + 1] as usize
    }

    #[inline(always)]
    pub fn parts(&self, all: &Conjunction) -> &[Part] {
        &self.parts[all.parts.0 as usize..all.parts.1 as usize]
    }

    /// The clocks that read an atom, by [`Seat`].
    #[inline(always)]
    pub fn listeners(&self, atom: u32) -> [&[u32]; SEATS] {
        std::array::from_fn(|seat| self.listeners.of(SEATS * atom as usize + seat))
    }

    #[inline(always)]
    pub fn fetch_listeners(&self, atom: u32) {
        self.listeners.fetch(SEATS * atom as usize);
    }

    pub fn clock_of(&self, event: EventId) -> Option<u32> {
        Some(self.by_event[event.index()]).filter(|&clock| clock != UNHEARD)
    }
}
