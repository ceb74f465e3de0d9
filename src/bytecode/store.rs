//! The state of one campaign, in flat arrays.

use smallvec::SmallVec;

use super::layout::{Column, Flag, Home, LANES, Layout, Meaning};
use crate::model::{KindId, Symbol, Value, World};

/// The members of a set. Most are small, and are then read with one cache miss in place of two.
pub type Members = SmallVec<[Symbol; 6]>;

/// One column of one block.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f64; LANES]);

/// Every entity's flags.
#[derive(Clone, Debug, Default)]
pub struct Flags {
    words: Vec<u64>,
    words_per_flag: usize,
}

impl Flags {
    #[inline(always)]
    pub fn get(&self, entity: Symbol, flag: Flag) -> bool {
        self.words[self.word(entity, flag)] >> (entity.0 % 64) & 1 == 1
    }

    /// Returns whether the flag changed.
    #[inline(always)]
    pub fn set(&mut self, entity: Symbol, flag: Flag, on: bool) -> bool {
        let changed = self.get(entity, flag) != on;
        let word = self.word(entity, flag);
        self.words[word] ^= u64::from(changed) << (entity.0 % 64);
        changed
    }

    #[inline(always)]
    fn word(&self, entity: Symbol, flag: Flag) -> usize {
        flag.index() * self.words_per_flag + entity.index() / 64
    }
}

#[derive(Clone, Debug, Default)]
pub struct Store {
    pub rows: Vec<Lanes>,
    pub flags: Flags,
    /// Sorted. A set variable's cell holds its position here.
    pub sets: Vec<Members>,
    /// Rises with every write, so that a remembered result can tell when it is stale.
    pub version: u64,
}

impl Store {
    /// The state before the first month.
    pub fn starting(world: &World, layout: &Layout) -> Self {
        let words_per_flag = world.actors().div_ceil(64);
        let flags = Flags { words: vec![0; words_per_flag * layout.flags.len()], words_per_flag };
        let mut store = Self { rows: vec![Lanes::default(); layout.rows], flags, sets: Vec::new(), version: 1 };
        for (kind, laid_out) in layout.kinds.iter().enumerate() {
            for &home in layout.members(KindId::new(kind)).iter().chain([&laid_out.nobody]) {
                for (column, info) in (0..).map(Column).zip(&laid_out.columns) {
                    let value = match info.meaning {
                        Meaning::Id => home.entity.value(),
                        Meaning::History(history, _) => history.before_firing(),
                        Meaning::Variable(variable) => store.adopt(&world.variable(variable).default),
                        _ => 0.0,
                    };
                    store.set(home, column, value);
                }
            }
            if let Some(exists) = laid_out.exists {
                store.set(laid_out.nobody, exists, 0.0);
            }
        }
        for (entity, &home) in world.entities.iter().zip(&layout.homes) {
            for (variable, value) in &entity.values {
                let value = store.adopt(value);
                store.set(home, layout.places[variable.index()].column, value);
            }
            for &modifier in &entity.modifiers {
                store.flags.set(home.entity, Flag::of(modifier), true);
            }
        }
        store
    }

    fn adopt(&mut self, value: &Value) -> f64 {
        match value {
            Value::Scalar(scalar) => *scalar,
            Value::Set(members) => {
                self.sets.push(Members::from_slice(members));
                (self.sets.len() - 1) as f64
            }
        }
    }

    /// Becomes a copy of `other`, reusing its own memory.
    pub fn copy_from(&mut self, other: &Store) {
        self.rows.clone_from(&other.rows);
        self.flags.words.clone_from(&other.flags.words);
        self.flags.words_per_flag = other.flags.words_per_flag;
        self.sets.clone_from(&other.sets);
        self.version = other.version;
    }

    #[inline(always)]
    pub fn get(&self, home: Home, column: Column) -> f64 {
        self.rows[home.row() + column.index()].0[home.lane()]
    }

    #[inline(always)]
    pub fn set(&mut self, home: Home, column: Column, value: f64) {
        self.rows[home.row() + column.index()].0[home.lane()] = value;
        self.version += 1;
    }

    /// The members of the set that a set expression evaluated to.
    #[inline(always)]
    pub fn members(&self, set: f64) -> &[Symbol] {
        &self.sets[set as usize]
    }
}

/// Whether a set's members include one.
#[inline(always)]
pub fn includes(members: &[Symbol], member: Symbol) -> bool {
    const SHORT: usize = 16;
    if members.len() <= SHORT { members.contains(&member) } else { members.binary_search(&member).is_ok() }
}
