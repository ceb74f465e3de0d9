//! Dense ids for the few pairs of a slot and an entity that are ever used.

/// This many neighbouring entities get their ids together, so that what is kept by id lies together too.
const GROUP: u32 = 32;

#[derive(Debug, Default)]
pub struct SparseIds {
    /// By slot, and by group of entities: its index in `groups`, plus 1; or 0.
    by_slot: Vec<Vec<u32>>,
    /// The slot and the first entity of each group.
    groups: Vec<(u32, u32)>,
}

impl SparseIds {
    /// Every id so far is less than this.
    pub fn count(&self) -> usize {
        self.groups.len() * GROUP as usize
    }

    /// The id, if it has been given.
    pub fn find(&self, slot: u32, entity: u32) -> Option<u32> {
        let group = self.by_slot.get(slot as usize)?.get((entity / GROUP) as usize)?;
        Some(group.checked_sub(1)? * GROUP + entity % GROUP)
    }

    #[inline(always)]
    pub fn id(&mut self, slot: u32, entity: u32) -> u32 {
        let group = grown(grown(&mut self.by_slot, slot), entity / GROUP);
        if *group == 0 {
            self.groups.push((slot, entity - entity % GROUP));
            *group = self.groups.len() as u32;
        }
        (*group - 1) * GROUP + entity % GROUP
    }

    /// The slot and the entity that have an id.
    #[inline(always)]
    pub fn owner(&self, id: u32) -> (u32, u32) {
        let (slot, first) = self.groups[(id / GROUP) as usize];
        (slot, first + id % GROUP)
    }
}

/// An item of a list, which is first filled with defaults as far as that.
#[inline(always)]
pub fn grown<T: Default>(list: &mut Vec<T>, index: u32) -> &mut T {
    if list.len() <= index as usize {
        list.resize_with(index as usize + 1, T::default);
    }
    &mut list[index as usize]
}
