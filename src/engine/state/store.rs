//! The values, flags and sets of one campaign, in flat arrays.

use fearless_simd::{Simd, f64x8, prelude::*};
use smallvec::SmallVec;

use super::Sets;
use crate::engine::program::{Column, EntityAddr, Flag, Layout, Meaning, Program};
use crate::engine::util::LANES;
use crate::model::{KindId, NOT_STARTED, Series, SeriesId, Symbol, Value, World};

/// One column of one block.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f64; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn vector<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.0)
    }
}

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

    /// A bit for each of the [`LANES`] entities from `first` on. Past the last entity, the bits mean nothing.
    #[inline(always)]
    pub fn of_block(&self, first: Symbol, flag: Flag) -> u8 {
        let word = self.word(first, flag);
        let [low, high] = [word, word + 1].map(|word| u128::from(*self.words.get(word).unwrap_or(&0)));
        ((high << 64 | low) >> (first.0 % 64)) as u8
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
    pub sets: Sets,
    /// A list variable's cell holds its number here. All that have never been written share the first, which is empty.
    pub lists: Vec<Vec<f64>>,
    /// Rises with every write, so that a memoized result can tell when it is stale.
    pub version: u64,
}

impl Store {
    /// The state before the first month.
    pub fn starting(world: &World, layout: &Layout) -> Self {
        let words_per_flag = world.actors().div_ceil(64);
        let flags = Flags { words: vec![0; words_per_flag * layout.flags.len()], words_per_flag };
        let mut store = Self {
            rows: vec![Lanes::default(); layout.rows],
            flags,
            sets: Sets::default(),
            lists: vec![Vec::new()],
            version: 1,
        };
        (0..=layout.local_sets).for_each(|_| _ = store.sets.add(&[]));
        for (kind, laid_out) in layout.kinds.iter().enumerate() {
            for (column, info) in (0..).map(Column).zip(&laid_out.columns) {
                for &addr in layout.members(KindId::new(kind)).iter().chain([&laid_out.nobody]) {
                    let value = match info.meaning {
                        Meaning::Id => addr.entity.value(),
                        Meaning::History(history, _) => history.before_firing(),
                        Meaning::Variable(variable) | Meaning::Element(variable, _) => {
                            match &world.variable(variable).default {
                                Value::Scalar(scalar) => *scalar,
                                Value::PerEntity { .. } => unreachable!("no default has elements"),
                                Value::List { .. } => 0.0,
                                Value::Set(members) if members.is_empty() => layout.empty_set(),
                                Value::Set(members) => store.sets.add(members),
                            }
                        }
                        _ => 0.0,
                    };
                    store.set(addr, column, value);
                }
            }
            if let Some(exists) = laid_out.exists {
                store.set(laid_out.nobody, exists, 0.0);
            }
        }
        for (entity, &addr) in world.entities.iter().zip(&layout.addrs) {
            for (variable, value) in &entity.values {
                let (column, declared) = (layout.variables[variable.index()].column, world.variable(*variable));
                let element =
                    |key: Symbol| Some(layout.element(layout.elements(*variable, declared.per?), key.value()));
                let keys = declared.per.into_iter().flat_map(|keys| world.kind(keys).members());
                let usual = if let Value::Scalar(scalar) = value { *scalar } else { store.get(addr, column) };
                keys.filter_map(element).for_each(|element| store.set(addr, element, usual));
                match value {
                    Value::Scalar(_) if declared.per.is_some() => {}
                    Value::Scalar(scalar) => store.set(addr, column, *scalar),
                    Value::Set(members) => {
                        let number = if members.is_empty() { layout.empty_set() } else { store.sets.add(members) };
                        store.set(addr, column, number);
                    }
                    Value::List { items } => {
                        store.set(addr, column, store.lists.len() as f64);
                        store.lists.push(items.clone());
                    }
                    Value::PerEntity { values } => values
                        .iter()
                        .filter_map(|it| Some((element(it.0)?, it.1)))
                        .for_each(|it| store.set(addr, it.0, it.1)),
                }
            }
            for &modifier in &entity.modifiers {
                store.flags.set(addr.entity, Flag::of(modifier), true);
            }
        }
        store
    }

    /// Becomes a copy of `other`, reusing its own memory.
    pub fn copy_from(&mut self, other: &Store) {
        self.rows.clone_from(&other.rows);
        self.flags.words.clone_from(&other.flags.words);
        self.flags.words_per_flag = other.flags.words_per_flag;
        self.sets.copy_from(&other.sets);
        self.lists.clone_from(&other.lists);
        self.version = other.version;
    }

    #[inline(always)]
    pub fn get(&self, addr: EntityAddr, column: Column) -> f64 {
        self.rows[addr.row() + column.index()].0[addr.lane()]
    }

    #[inline(always)]
    pub fn set(&mut self, addr: EntityAddr, column: Column, value: f64) {
        self.rows[addr.row() + column.index()].0[addr.lane()] = value;
        self.version += 1;
    }
}

impl Program {
    /// The value in a month of each series whose journal a script starts.
    pub(crate) fn started_values(&self, store: &Store, now: u32) -> SmallVec<[(Column, f64); 8]> {
        let value = |&(id, column): &(SeriesId, Column)| {
            let Series { changes, started_by, .. } = &self.model.series[id.index()];
            let started = store.get(EntityAddr::WORLD, self.layout.variables[started_by.as_ref()?.index()].column);
            let months =
                if started == NOT_STARTED { 0.0 } else { f64::from(self.model.calendar.month(now).0) - started };
            Some((column, changes[changes.partition_point(|it| f64::from(it.0) <= months).saturating_sub(1)].1))
        };
        self.started_series.iter().filter_map(value).collect()
    }

    /// The members of a kind that exist, in order of their ids.
    pub(crate) fn existing<'a>(&'a self, kind: KindId, store: &'a Store) -> impl Iterator<Item = EntityAddr> + 'a {
        let exists = self.layout.kind(kind).exists;
        let members = self.layout.members(kind).iter().copied();
        members.filter(move |&addr| exists.is_none_or(|exists| store.get(addr, exists) != 0.0))
    }
}
