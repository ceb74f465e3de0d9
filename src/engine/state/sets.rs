//! The values of set variables.

use super::{Members, SHORT};
use crate::model::Symbol;

/// All the sets of a campaign. A set variable's cell holds its number here.
#[derive(Clone, Debug, Default)]
pub struct Sets {
    members: Vec<Members>,
    /// By set: a Bloom filter of its members, which answers most tests of membership by itself.
    blooms: Vec<u64>,
}

#[inline(always)]
fn bloom_bit(member: Symbol) -> u64 {
    1 << (member.0 % u64::BITS)
}

fn bloom(members: &Members) -> u64 {
    members.iter().fold(0, |bloom, member| bloom | bloom_bit(member))
}

#[inline(always)]
fn index(set: f64) -> usize {
    set as u32 as usize
}

impl Sets {
    /// Returns the new set's number.
    pub fn add(&mut self, members: &[Symbol]) -> f64 {
        self.blooms.push(bloom(self.members.push_mut(Members::of(members))));
        (self.members.len() - 1) as f64
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.members.clone_from(&other.members);
        self.blooms.clone_from(&other.blooms);
    }

    #[inline(always)]
    pub fn members(&self, set: f64) -> &Members {
        &self.members[index(set)]
    }

    #[inline(always)]
    pub fn holds(&self, set: f64, member: Symbol) -> bool {
        self.blooms[index(set)] & bloom_bit(member) != 0 && self.members(set).holds(member)
    }

    /// Returns the members that it had.
    pub fn replace(&mut self, set: f64, members: Members) -> Members {
        self.blooms[index(set)] = bloom(&members);
        std::mem::replace(&mut self.members[index(set)], members)
    }

    /// Puts a member in, or takes it out. Returns whether that changed the set.
    pub fn put(&mut self, set: f64, member: Symbol, included: bool) -> bool {
        let (members, bits) = (&mut self.members[index(set)], &mut self.blooms[index(set)]);
        if !members.put(member, included) {
            return false;
        }
        // The filter of a longer set is too full to be worth rebuilding.
        *bits = if included || members.count() > SHORT { *bits | bloom_bit(member) } else { bloom(members) };
        true
    }
}
