//! The members of one set.

use smallvec::SmallVec;

use crate::model::Symbol;

/// A longer list is searched by bisection.
pub const SHORT: usize = 16;
/// Adding to a list moves what comes after, so a set with more members than this keeps a bit for each instead.
const LONGEST_LIST: usize = 256;

#[derive(Clone, Debug)]
pub enum Members {
    /// In order. Most sets are small, and are then read with one cache miss in place of two.
    Sorted(SmallVec<[Symbol; 6]>),
    Dense(Box<Bitset>),
}

#[derive(Clone, Debug, Default)]
pub struct Bitset {
    words: Vec<u64>,
    count: usize,
}

impl Bitset {
    fn holds(&self, member: Symbol) -> bool {
        self.words.get(member.index() / 64).is_some_and(|word| word >> (member.0 % 64) & 1 == 1)
    }

    fn put(&mut self, member: Symbol, included: bool) -> bool {
        let changes = self.holds(member) != included;
        if changes {
            self.words.resize(self.words.len().max(member.index() / 64 + 1), 0);
            self.words[member.index() / 64] ^= 1 << (member.0 % 64);
            self.count = if included { self.count + 1 } else { self.count - 1 };
        }
        changes
    }
}

impl Default for Members {
    fn default() -> Self {
        Self::Sorted(SmallVec::new())
    }
}

impl Members {
    /// `members` are in order.
    pub fn of(members: &[Symbol]) -> Self {
        if members.len() <= LONGEST_LIST {
            return Self::Sorted(members.into());
        }
        let mut bitset = Bitset::default();
        members.iter().for_each(|&member| _ = bitset.put(member, true));
        Self::Dense(Box::new(bitset))
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        match self {
            Self::Sorted(list) => list.len(),
            Self::Dense(bitset) => bitset.count,
        }
    }

    #[inline(always)]
    pub fn holds(&self, member: Symbol) -> bool {
        match self {
            Self::Sorted(few) if few.len() <= SHORT => few.contains(&member),
            Self::Sorted(many) => many.binary_search(&member).is_ok(),
            Self::Dense(bitset) => bitset.holds(member),
        }
    }

    /// In order.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = Symbol> {
        let (list, words): (&[Symbol], &[u64]) = match self {
            Self::Sorted(list) => (list, &[]),
            Self::Dense(bitset) => (&[], &bitset.words),
        };
        let dense = words.iter().enumerate().flat_map(|(index, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| Symbol(index as u32 * 64 + rest.trailing_zeros()))
        });
        list.iter().copied().chain(dense)
    }

    /// Puts a member in, or takes it out. Returns whether that changed the set.
    pub fn put(&mut self, member: Symbol, included: bool) -> bool {
        let is_outgrown = match self {
            Self::Sorted(list) => {
                match (list.binary_search(&member), included) {
                    (Err(at), true) => list.insert(at, member),
                    (Ok(at), false) => _ = list.remove(at),
                    _ => return false,
                }
                list.len() > LONGEST_LIST
            }
            Self::Dense(bitset) => match bitset.put(member, included) {
                true => bitset.count <= SHORT,
                false => return false,
            },
        };
        if is_outgrown {
            *self = Self::of(&self.iter().collect::<Vec<_>>());
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_set_is_the_same_as_it_grows_into_a_bitset_and_shrinks_into_a_list() {
        let (mut members, mut expected) = (Members::default(), BTreeSet::new());
        for (included, stride) in [(true, 389), (false, 277)] {
            for member in (0..1200).map(|step| Symbol(step * stride % 1000)) {
                let changed = if included { expected.insert(member) } else { expected.remove(&member) };
                assert_eq!(members.put(member, included), changed);
                assert_eq!((members.holds(member), members.count()), (included, expected.len()));
                assert!(members.iter().eq(expected.iter().copied()));
            }
            assert_eq!(matches!(members, Members::Dense(_)), included);
        }
    }
}
