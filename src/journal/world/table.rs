//! Numbered things, and a map from their numbers whose clones share all that they have not changed.

use std::marker::PhantomData;
use std::sync::Arc;

/// A number handed out in order of creation and never used twice, even after a revert.
pub trait Id: Copy {
    const MIN: Self;
    /// Never handed out, so it can stand for something unknown.
    const MAX: Self;

    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(super) u32);

        impl Id for $name {
            const MIN: Self = Self(0);
            const MAX: Self = Self(u32::MAX);

            fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(
    DecisionId,
    TransitionId,
    ZoneId,
    MechanismId,
    /// An effect, whose uses are counted, or a challenge, whose last outcome is kept.
    RuleId,
    /// A piece of text in [`Names`](super::Names).
    Name
);

/// The first change after a `save` copies a node on each level, so nodes are kept narrow.
const BITS: u32 = 3;
const WIDTH: usize = 1 << BITS;

/// A radix tree over ids. Ids are dense and recent ones are used most, so this beats a hash or an ordered map.
#[derive(Clone, Debug)]
pub struct IdMap<K, V> {
    root: RadixNode<V>,
    /// The number of branches above a leaf.
    height: u32,
    key: PhantomData<K>,
}

#[derive(Clone, Debug)]
enum RadixNode<V> {
    Empty,
    Branch(Arc<[RadixNode<V>; WIDTH]>),
    Leaf(Arc<[Option<V>; WIDTH]>),
}

impl<K, V> Default for IdMap<K, V> {
    fn default() -> Self {
        Self { root: RadixNode::Empty, height: 0, key: PhantomData }
    }
}

fn digit(index: usize, height: u32) -> usize {
    (index >> (BITS * height)) % WIDTH
}

impl<K: Id, V: Clone> IdMap<K, V> {
    pub fn get(&self, key: K) -> Option<&V> {
        let (mut node, mut height) = (self.covers(key).then_some(&self.root)?, self.height);
        while let RadixNode::Branch(children) = node {
            node = &children[digit(key.index(), height)];
            height -= 1;
        }
        node.value(digit(key.index(), 0))
    }

    /// The place of a key's value, unshared from every clone.
    pub fn slot(&mut self, key: K) -> &mut Option<V> {
        while !self.covers(key) {
            self.grow();
        }
        let (mut node, mut height) = (&mut self.root, self.height);
        loop {
            let at = digit(key.index(), height);
            match node {
                RadixNode::Empty if height == 0 => *node = RadixNode::Leaf(Arc::new([const { None }; WIDTH])),
                RadixNode::Empty => *node = RadixNode::Branch(Arc::new([const { RadixNode::Empty }; WIDTH])),
                RadixNode::Branch(children) => {
                    node = &mut Arc::make_mut(children)[at];
                    height -= 1;
                }
                RadixNode::Leaf(values) => return &mut Arc::make_mut(values)[at],
            }
        }
    }

    /// In order of their keys.
    pub fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        let mut pending = vec![(0, &self.root)];
        let leaves = std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    (_, RadixNode::Empty) => {}
                    (prefix, RadixNode::Leaf(values)) => return Some((prefix * WIDTH, values)),
                    (prefix, RadixNode::Branch(children)) => {
                        pending.extend((0..WIDTH).rev().map(|at| (prefix * WIDTH + at, &children[at])));
                    }
                }
            }
        });
        leaves.flat_map(|(first, values)| {
            values.iter().enumerate().filter_map(move |(at, value)| Some((K::from_index(first + at), value.as_ref()?)))
        })
    }

    /// Visits every key whose value may differ between two tables, skipping what they still share.
    pub fn compare(&self, newer: &Self, mut visit: impl FnMut(K, Option<&V>, Option<&V>)) {
        let height = self.height.max(newer.height);
        let [old, new] = [self, newer].map(|table| {
            let mut table = table.clone();
            (table.height..height).for_each(|_| table.grow());
            table.root
        });
        old.compare(&new, 0, &mut |index, old, new| visit(K::from_index(index), old, new));
    }

    fn covers(&self, key: K) -> bool {
        (key.index() as u64) >> (BITS * (self.height + 1)) == 0
    }

    fn grow(&mut self) {
        let mut children = [const { RadixNode::Empty }; WIDTH];
        children[0] = std::mem::replace(&mut self.root, RadixNode::Empty);
        self.root = RadixNode::Branch(Arc::new(children));
        self.height += 1;
    }
}

impl<V> RadixNode<V> {
    fn value(&self, at: usize) -> Option<&V> {
        if let Self::Leaf(values) = self { values[at].as_ref() } else { None }
    }

    fn child(&self, at: usize) -> &Self {
        if let Self::Branch(children) = self { &children[at] } else { self }
    }

    fn compare(&self, newer: &Self, prefix: usize, visit: &mut impl FnMut(usize, Option<&V>, Option<&V>)) {
        match (self, newer) {
            (Self::Empty, Self::Empty) => {}
            (Self::Branch(old), Self::Branch(new)) if Arc::ptr_eq(old, new) => {}
            (Self::Leaf(old), Self::Leaf(new)) if Arc::ptr_eq(old, new) => {}
            (Self::Leaf(_), _) | (_, Self::Leaf(_)) => {
                (0..WIDTH).for_each(|at| visit(prefix * WIDTH + at, self.value(at), newer.value(at)));
            }
            _ => (0..WIDTH).for_each(|at| self.child(at).compare(newer.child(at), prefix * WIDTH + at, visit)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clone_keeps_its_values_and_comparing_skips_what_is_shared() {
        let mut table = IdMap::default();
        (0..1000).for_each(|number| *table.slot(ZoneId(number)) = Some(number));
        let before = table.clone();
        *table.slot(ZoneId(500)) = None;
        *table.slot(ZoneId(70_000)) = Some(1);

        let (mut visited, mut changed) = (0, Vec::new());
        before.compare(&table, |key, old, new| {
            visited += 1;
            changed.extend((old != new).then_some(key.0));
        });
        assert_eq!((visited, changed), (2 * WIDTH, vec![500, 70_000]));
        assert!(before.iter().map(|(_, &value)| value).eq(0..1000));
        assert_eq!(table.get(ZoneId::MAX), None);
    }
}
