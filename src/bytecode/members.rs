//! The members of one set.

use smallvec::SmallVec;

use crate::model::Symbol;

/// A longer list is searched by halves.
pub const SHORT: usize = 16;
/// Adding to a list moves what comes after, so a set with more members than this keeps a bit for each instead.
const LONGEST_LIST: usize = 256;

#[derive(Clone, Debug)]
pub enum Members {
    /// In order. Most sets are small, and are then read with one cache miss in place of two.
    Listed(SmallVec<[Symbol; 6]>),
    Marked(Box<Marks>),
}

#[derive(Clone, Debug, Default)]
pub struct Marks {
    words: Vec<u64>,
    count: usize,
}

impl Marks {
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
        Self::Listed(SmallVec::new())
    }
}

impl Members {
    /// `members` are in order.
    pub fn of(members: &[Symbol]) -> Self {
        if members.len() <= LONGEST_LIST {
            return Self::Listed(members.into());
        }
        let mut marks = Marks::default();
        members.iter().for_each(|&member| _ = marks.put(member, true));
        Self::Marked(Box::new(marks))
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        match self {
            Self::Listed(list) => list.len(),
            Self::Marked(marks) => marks.count,
        }
    }

    #[inline(always)]
    pub fn holds(&self, member: Symbol) -> bool {
        match self {
            Self::Listed(few) if few.len() <= SHORT => few.contains(&member),
            Self::Listed(many) => many.binary_search(&member).is_ok(),
            Self::Marked(marks) => marks.holds(member),
        }
    }

    /// In order.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = Symbol> {
        let (list, words): (&[Symbol], &[u64]) = match self {
            Self::Listed(list) => (list, &[]),
            Self::Marked(marks) => (&[], &marks.words),
        };
        let marked = words.iter().enumerate().flat_map(|(place, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| Symbol(place as u32 * 64 + rest.trailing_zeros()))
        });
        list.iter().copied().chain(marked)
    }

    /// Puts a member in, or takes it out. Returns whether that changed the set.
    pub fn put(&mut self, member: Symbol, included: bool) -> bool {
        let is_outgrown = match self {
            Self::Listed(list) => {
                match (list.binary_search(&member), included) {
                    (Err(at), true) => list.insert(at, member),
                    (Ok(at), false) => _ = list.remove(at),
                    _ => return false,
                }
                list.len() > LONGEST_LIST
            }
            Self::Marked(marks) => match marks.put(member, included) {
                true => marks.count <= SHORT,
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
    fn a_set_is_the_same_as_it_grows_into_marks_and_shrinks_into_a_list() {
        let (mut members, mut expected) = (Members::default(), BTreeSet::new());
        for (included, stride) in [(true, 389), (false, 277)] {
            for member in (0..1200).map(|step| Symbol(step * stride % 1000)) {
                let changed = if included { expected.insert(member) } else { expected.remove(&member) };
                assert_eq!(members.put(member, included), changed);
                assert_eq!((members.holds(member), members.count()), (included, expected.len()));
                assert!(members.iter().eq(expected.iter().copied()));
            }
            assert_eq!(matches!(members, Members::Marked(_)), included);
        }
    }
}
