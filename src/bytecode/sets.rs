//! The values of set variables.

use super::members::{Members, SHORT};
use crate::model::Symbol;

/// All the sets of a campaign. A set variable's cell holds its number here.
#[derive(Clone, Debug, Default)]
pub struct Sets {
    members: Vec<Members>,
    /// By set: the [`hole`]s of at least all its members. Most who are asked about are turned away by this alone.
    sieves: Vec<u64>,
}

#[inline(always)]
fn hole(member: Symbol) -> u64 {
    1 << (member.0 % u64::BITS)
}

fn sieve(members: &Members) -> u64 {
    members.iter().fold(0, |sieve, member| sieve | hole(member))
}

#[inline(always)]
fn index(set: f64) -> usize {
    set as u32 as usize
}

impl Sets {
    /// Returns the new set's number.
    pub fn add(&mut self, members: &[Symbol]) -> f64 {
        self.sieves.push(sieve(self.members.push_mut(Members::of(members))));
        (self.members.len() - 1) as f64
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.members.clone_from(&other.members);
        self.sieves.clone_from(&other.sieves);
    }

    #[inline(always)]
    pub fn members(&self, set: f64) -> &Members {
        &self.members[index(set)]
    }

    #[inline(always)]
    pub fn holds(&self, set: f64, member: Symbol) -> bool {
        self.sieves[index(set)] & hole(member) != 0 && self.members(set).holds(member)
    }

    /// Returns the members that it had.
    pub fn replace(&mut self, set: f64, members: Members) -> Members {
        self.sieves[index(set)] = sieve(&members);
        std::mem::replace(&mut self.members[index(set)], members)
    }

    /// Puts a member in, or takes it out. Returns whether that changed the set.
    pub fn put(&mut self, set: f64, member: Symbol, included: bool) -> bool {
        let (members, holes) = (&mut self.members[index(set)], &mut self.sieves[index(set)]);
        if !members.put(member, included) {
            return false;
        }
        // The sieve of a longer set is too full to be worth renewing.
        *holes = if included || members.count() > SHORT { *holes | hole(member) } else { sieve(members) };
        true
    }
}
