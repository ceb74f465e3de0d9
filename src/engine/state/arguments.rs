//! The values that events carry on their way.

use smallvec::SmallVec;

/// A value for each of an event's parameters.
pub type Arguments = SmallVec<[f64; 3]>;

/// Stands for the [`Arguments`] of one event that has been sent, so that the agenda's entries stay small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ArgumentsId(u32);

#[derive(Debug, Default)]
pub struct ArgumentTable {
    /// By id, from 1. The default id stands for no values.
    all: Vec<Arguments>,
    unused: Vec<ArgumentsId>,
    /// Those of the event that is about to be sent.
    pub next: Arguments,
}

impl ArgumentTable {
    pub fn clear(&mut self) {
        self.all.clear();
        self.unused.clear();
        self.next.clear();
    }

    #[inline(always)]
    pub fn insert(&mut self, arguments: Arguments) -> ArgumentsId {
        if arguments.is_empty() {
            return ArgumentsId::default();
        }
        let id = self.unused.pop().unwrap_or(ArgumentsId(self.all.len() as u32 + 1));
        self.all.resize(self.all.len().max(id.0 as usize), Arguments::new());
        self.all[id.0 as usize - 1] = arguments;
        id
    }

    pub fn get(&self, id: ArgumentsId) -> &[f64] {
        id.0.checked_sub(1).map_or(&[], |index| &self.all[index as usize])
    }

    pub fn remove(&mut self, id: ArgumentsId) -> Arguments {
        self.unused.extend((id.0 > 0).then_some(id));
        self.get(id).into()
    }
}
