//! The triggers of one kind of entity, compiled so that bit masks evaluate them for hundreds of entities at once.
//!
//! A condition is a formula over *atoms*, which events share. An atom is a flag, a *threshold* (`column >= cutoff`), an
//! equality with a text, a constant set of entities, or a *predicate*: anything else, which needs the interpreter. Each
//! condition is split into a *gate*, which seldom changes, and the *residual*. A column that changes often is
//! *volatile*, and no gate reads it.
//!
//! A *simple* clock is a few clauses, which are all evaluated with no branch. Any other is lists of tests, which stop
//! early and *watch* only the atoms that they got as far as.

use std::ops::Range;

use foldhash::HashMap;

use super::{Code, Column, Flag};
use crate::engine::util::Csr;
use crate::model::{EventId, KindId, Symbol};

/// Stands for no entry, in the tables that are indexed by column or by flag.
pub const NO_ENTRY: u32 = u32::MAX;

/// The most factors of a simple clock, which has a table with a hazard for each combination of them.
pub const TABLED_FACTORS: usize = 5;

/// All ones to negate, or all zeros. It is applied by exclusive or.
pub type Negation = u8;

/// A yes-or-no question about an entity, which triggers share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    Always,
    /// `cutoff` holds the bits of an `f64`.
    Threshold {
        of_world: bool,
        column: Column,
        cutoff: u64,
    },
    Flag(Flag),
    /// A column of the entity holds this text.
    Equals(Column, Symbol),
    /// The entity is in one of [`Program::constant_sets`](super::Program::constant_sets).
    Among(u32),
    Predicate(u32),
}

/// An atom or its opposite.
#[derive(Clone, Copy, Debug, Default)]
pub struct Literal {
    pub atom: u32,
    pub negation: Negation,
}

/// Two literals that must both hold; or, if the clause is negated, that must not both hold.
#[derive(Clone, Copy, Debug)]
pub struct Clause {
    atoms: [u32; 2],
    negations: [Negation; 2],
    pub negation: Negation,
}

impl Clause {
    pub fn new(literals: [Literal; 2], must_hold: bool) -> Self {
        Self {
            atoms: literals.map(|it| it.atom),
            negations: literals.map(|it| it.negation),
            negation: negation_unless(must_hold),
        }
    }

    #[inline(always)]
    pub fn literal(&self, which: usize) -> Literal {
        Literal { atom: self.atoms[which], negation: self.negations[which] }
    }
}

pub fn negation_unless(wanted: bool) -> Negation {
    if wanted { 0 } else { Negation::MAX }
}

/// Clauses that must all hold.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub struct Conjunction {
    /// Stored inline, as most conjunctions have no other.
    pub first: Clause,
    pub others: (u32, u32),
}

impl Conjunction {
    #[inline(always)]
    pub fn others<'c>(&self, all: &'c [Clause]) -> &'c [Clause] {
        if self.others.0 == self.others.1 { &[] } else { &all[self.others.0 as usize..self.others.1 as usize] }
    }
}

/// One step of a condition. Of the lanes that get as far as it, it keeps those that pass.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub kind: TestKind,
    /// Its index among all of [`Network::watchers`].
    pub watcher: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum TestKind {
    /// An atom other than a predicate must have this truth.
    Atom(u32, bool),
    Predicate(u32, bool),
    /// It always passes, and is there to watch the value of a dynamic factor.
    Value,
    /// Not all of the tests up to this index hold.
    NotAll(u32),
}

/// A test, by its index, with those of its condition and its clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Watcher {
    pub test: u32,
    pub condition: u32,
    pub clock: u32,
}

/// How a predicate's cached result is invalidated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tracking {
    /// Its reads are recorded as it runs, and a write that alters one invalidates it.
    ReadSet,
    /// A write to any column that it reads invalidates it for the whole chunk.
    Columns,
    /// It is valid for one roll only.
    Polled,
}

#[derive(Clone, Copy, Debug)]
pub struct Predicate {
    pub code: Code,
    /// The same code, as a scan of a whole chunk.
    pub scan: Option<u32>,
    pub tracking: Tracking,
    /// Its result is the same for every entity.
    pub is_uniform: bool,
    /// If it is about the entity that a column names, such as an owner: that column's index in
    /// [`Network::text_columns`], and that entity's kind. Entities that name the same one share a result.
    pub link: Option<(u32, KindId)>,
    /// Its truth is what matters. If not, it is the value of a factor.
    pub is_condition: bool,
}

/// A factor of a mean time.
#[derive(Clone, Copy, Debug)]
pub struct HazardFactor {
    pub value: f64,
    /// The predicate that computes its value, if that is not the constant `value`.
    pub dynamic: Option<u32>,
}

/// An event that comes up by itself.
#[derive(Clone, Debug)]
pub struct Clock {
    pub event: EventId,
    /// The event's part in the key of a draw.
    pub key: u64,
    pub is_decision: bool,
    /// No entity outside these is ever eligible.
    pub entities: Range<u32>,
}

/// The atom `column >= cutoff`.
#[derive(Clone, Copy, Debug)]
pub struct Threshold {
    pub cutoff: f64,
    pub atom: u32,
}

/// The thresholds of one column, from the lowest up.
#[derive(Clone, Debug)]
pub struct ThresholdList {
    pub column: Column,
    pub thresholds: Vec<Threshold>,
    /// A threshold is kept up to date only while a clock that reads it has its gate open.
    pub is_lazy: bool,
}

impl ThresholdList {
    /// A value's *bucket*: how many of the thresholds it meets.
    pub fn bucket(&self, value: f64) -> usize {
        self.thresholds.partition_point(|threshold| threshold.cutoff <= value)
    }
}

/// A column of texts, or of ids, that is compared with constants or followed as a link.
#[derive(Debug, Default)]
pub struct TextColumn {
    pub column: Column,
    /// The atom for each text that it is compared with.
    pub equalities: HashMap<Symbol, u32>,
    /// The predicates that follow it.
    pub followers: Vec<u32>,
}

/// The threshold lists of the entities' columns, or of the world's.
#[derive(Debug, Default)]
pub struct ThresholdIndex {
    pub all: Vec<ThresholdList>,
    /// By column: its index in `all`.
    pub by_column: Vec<u32>,
}

#[derive(Debug, Default)]
pub struct Network {
    pub kind: KindId,
    /// Its clocks are rolled as days open. Wherever the scheduler speaks of a month, it then means one such roll.
    pub is_daily: bool,
    /// Sorted by shape, which keeps the branches in loops over them predictable.
    pub clocks: Vec<Clock>,
    /// The first this many clocks are *simple*: they have only literals and a few constant, positive factors.
    pub simple: usize,
    /// By event: its clock.
    pub by_event: Vec<u32>,
    /// By clock: the part of its condition that seldom changes. A clock whose gate is shut for every entity is skipped.
    pub gates: Vec<Conjunction>,
    /// By simple clock: the rest of its condition.
    pub residuals: Vec<Conjunction>,
    /// A bit for each simple clock that reads a volatile column of its entities.
    pub volatile: Vec<u64>,
    /// By clock: its first factor. One more says where the last ends.
    pub first_factors: Vec<u32>,
    /// By factor of a simple clock: what must hold for it to apply.
    pub whens: Vec<Literal>,
    pub factors: Vec<HazardFactor>,
    pub clauses: Vec<Clause>,
    /// For each of the other clocks in turn: the `tests` of its residual, and then those of each of its factors.
    pub conditions: Vec<Range<u32>>,
    pub tests: Vec<Test>,
    /// By atom: the tests that read it.
    pub watchers: Csr<Watcher>,
    /// The atoms of volatile columns that have watchers.
    pub watched_volatile: Vec<u32>,
    /// One that always holds, then the predicates, then the others in the order in which the clocks read them.
    pub atoms: Vec<Atom>,
    pub own: ThresholdIndex,
    /// The first this many lists in `own` are of columns that monthly rules write.
    pub rule_lists: usize,
    /// The first this many are of volatile columns, which include those.
    pub volatile_lists: usize,
    pub world: ThresholdIndex,
    pub text_columns: Vec<TextColumn>,
    /// By column: its index in `text_columns`. It may end early.
    pub text_column_of: Vec<u32>,
    /// By flag: its atom.
    pub flags: Vec<u32>,
    pub predicates: Vec<Predicate>,
    /// By column of the entities, and then of the world: the predicates that a write to it invalidates.
    pub readers: [Vec<Vec<u32>>; 2],
    /// Two groups for each atom in turn: the clocks that read it in their gate, and the simple ones that read
    /// it elsewhere.
    pub dependents: Csr<u32>,
    /// By atom: only volatile clocks read it, and not in a gate. When all of those are marked dirty, it can be ignored.
    pub only_volatile_readers: Vec<bool>,
    /// By clock: each threshold of a lazy list that it reads, as the list and the index there.
    pub lazy_thresholds: Csr<(u32, u32)>,
}

impl Network {
    pub fn atoms(&self) -> usize {
        self.atoms.len()
    }

    #[inline(always)]
    pub fn atom_of(predicate: u32) -> u32 {
        predicate + 1
    }

    #[inline(always)]
    pub fn factors_of(&self, clock: u32) -> Range<usize> {
        self.first_factors[clock as usize] as usize..self.first_factors[clock as usize + 1] as usize
    }

    /// The indices in `conditions` of a clock that is not simple: that of its residual, and those of its factors.
    #[inline(always)]
    pub fn conditions_of(&self, clock: u32) -> (usize, Range<usize>) {
        let (factors, skipped) = (self.factors_of(clock), self.whens.len() + self.simple);
        let residual = factors.start + clock as usize - skipped;
        (residual, residual + 1..residual + 1 + factors.len())
    }

    /// The clocks that read an atom in their gate, and those that read it elsewhere.
    #[inline(always)]
    pub fn dependents(&self, atom: u32) -> [&[u32]; 2] {
        std::array::from_fn(|group| self.dependents.of(2 * atom as usize + group))
    }

    pub fn clock_of(&self, event: EventId) -> Option<u32> {
        Some(self.by_event[event.index()]).filter(|&clock| clock != NO_ENTRY)
    }
}
