//! The atoms that may have changed since the last roll, and in which lanes.

use crate::engine::util::{BranchlessVec, FoldedMask, Tail};

pub struct DirtyAtoms {
    atoms: BranchlessVec<u32>,
    /// By atom.
    lanes: Vec<FoldedMask>,
}

impl DirtyAtoms {
    pub fn new(atoms: usize) -> Self {
        Self { atoms: BranchlessVec::default(), lanes: vec![FoldedMask::NONE; atoms] }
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
    pub fn record(&mut self, atom: u32, lanes: FoldedMask) {
        self.open().record(atom, lanes);
    }

    #[inline(always)]
    pub fn open(&mut self) -> DirtyAtomsWriter<'_> {
        DirtyAtomsWriter { atoms: self.atoms.tail(self.lanes.len() + 1 - self.atoms.length()), lanes: &mut self.lanes }
    }

    /// Removes each atom for which `stale` is true.
    #[inline(always)]
    pub fn drop_where(&mut self, stale: &[bool]) {
        let lanes = &mut self.lanes[..stale.len()];
        self.atoms.retain_mut(|&mut atom| {
            lanes[atom as usize].0 &= u64::from(stale[atom as usize]).wrapping_sub(1);
            !stale[atom as usize]
        });
    }

    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, FoldedMask)> {
        let lanes = self.lanes.as_mut_slice();
        self.atoms.drain().iter().map(|&atom| (atom, std::mem::take(&mut lanes[atom as usize])))
    }
}

pub struct DirtyAtomsWriter<'n> {
    atoms: Tail<'n, u32>,
    lanes: &'n mut [FoldedMask],
}

impl DirtyAtomsWriter<'_> {
    #[inline(always)]
    pub fn record(&mut self, atom: u32, lanes: FoldedMask) {
        let entry = &mut self.lanes[atom as usize];
        self.atoms.push_if(atom, *entry == FoldedMask::NONE);
        entry.0 |= lanes.0;
    }
}
