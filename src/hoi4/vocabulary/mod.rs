//! Every key that a condition or an effect can have, as tables.
//!
//! A row says which kind of scope a key belongs to and what it means. The lowering does the rest: it reads the value,
//! walks from a state or a character to its country, and notes the assumption that the row rests on.

mod conditions;
mod effects;
mod groups;

use std::sync::LazyLock;

use foldhash::HashMap;

pub use conditions::{CONDITIONS, Test};
pub use effects::{Action, EFFECTS};
pub use groups::{GROUPS, Group, LINKS, is_unmodelled};

use super::assumptions::AssumptionId;
use crate::model::KindId;

pub struct Row<M> {
    /// Spellings, with spaces between.
    keys: &'static str,
    /// The kind that has to be in scope. That of the world stands for any.
    pub scope: KindId,
    pub meaning: M,
    /// Set if it only approximates the game.
    pub assumption: Option<AssumptionId>,
}

const fn row<M>(keys: &'static str, scope: KindId, meaning: M) -> Row<M> {
    Row { keys, scope, meaning, assumption: None }
}

impl<M> Row<M> {
    const fn on(mut self, assumption: AssumptionId) -> Self {
        self.assumption = Some(assumption);
        self
    }
}

pub struct Table<M: 'static> {
    rows: &'static [Row<M>],
    by_key: HashMap<&'static str, Vec<&'static Row<M>>>,
}

type Lazy<M> = LazyLock<Table<M>>;

impl<M> Table<M> {
    fn new(rows: &'static [Row<M>]) -> Self {
        let mut by_key: HashMap<_, Vec<_>> = HashMap::default();
        rows.iter().for_each(|row| row.keys.split(' ').for_each(|key| by_key.entry(key).or_default().push(row)));
        Self { rows, by_key }
    }

    pub fn rows(&self, key: &str) -> &[&'static Row<M>] {
        self.by_key.get(key).map_or(&[], Vec::as_slice)
    }

    /// A key's row for a kind of scope, or else its first.
    pub fn find(&self, key: &str, scope: KindId) -> Option<&'static Row<M>> {
        let rows = self.rows(key);
        rows.iter().find(|row| row.scope == scope).or(rows.first()).copied()
    }

    pub fn keys(&self) -> impl Iterator<Item = &'static str> + use<M> {
        self.rows.iter().flat_map(|row| row.keys.split(' '))
    }
}
