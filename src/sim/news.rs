//! Which atoms may have changed since the clocks last heard, and for whom.

use super::list::{List, Tail};
use super::mask::Gist;

pub struct News {
    atoms: List<u32>,
    /// By atom.
    whom: Vec<Gist>,
}

impl News {
    pub fn new(atoms: usize) -> Self {
        Self { atoms: List::default(), whom: vec![Gist::NONE; atoms] }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.atoms.is_empty()
    }

    #[inline(always)]
    pub fn atoms(&self) -> &[u32] {
        self.atoms.items()
    }

    #[inline(always)]
    pub fn note(&mut self, atom: u32, whom: Gist) {
        self.open().note(atom, whom);
    }

    #[inline(always)]
    pub fn open(&mut self) -> Bulletin<'_> {
        Bulletin { atoms: self.atoms.tail(self.whom.len() + 1 - self.atoms.length()), whom: &mut self.whom }
    }

    /// Forgets the news of each atom that is `stale`.
    #[inline(always)]
    pub fn drop_where(&mut self, stale: &[bool]) {
        let whom = &mut self.whom[..stale.len()];
        self.atoms.sift(|&mut atom| {
            whom[atom as usize].0 &= u64::from(stale[atom as usize]).wrapping_sub(1);
            !stale[atom as usize]
        });
    }

    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, Gist)> {
        let whom = self.whom.as_mut_slice();
        self.atoms.drain().iter().map(|&atom| (atom, std::mem::take(&mut whom[atom as usize])))
    }
}

/// [`News`] that is being added to.
pub struct Bulletin<'n> {
    atoms: Tail<'n, u32>,
    whom: &'n mut [Gist],
}

impl Bulletin<'_> {
    #[inline(always)]
    pub fn note(&mut self, atom: u32, whom: Gist) {
        let noted = &mut self.whom[atom as usize];
        self.atoms.offer(atom, *noted == Gist::NONE);
        noted.0 |= whom.0;
    }
}
