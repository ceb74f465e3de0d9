//! Counts the work that each condition, value and loop takes.

use foldhash::HashMap;

use super::Evaluator;
use crate::engine::program::Code;

/// What has been done for one piece of code, with all that it calls.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub evaluations: u64,
    /// The entities that its loops have looked at.
    pub visits: u64,
}

/// By the code that the work is put down to.
pub type WorkTable = HashMap<u32, Work>;

impl<const TRACKED: bool> Evaluator<'_, TRACKED> {
    /// Does some work, and puts it down to `code` if a profile is being taken and nothing that encloses it is counted.
    #[inline(always)]
    pub fn counted<R>(&mut self, code: Code, work: impl FnOnce(&mut Self) -> R) -> R {
        let (table, before) = (self.scratch.profile.take(), self.scratch.visits);
        let result = work(self);
        if let Some(mut table) = table {
            let total = table.entry(code.0).or_default();
            (total.evaluations, total.visits) = (total.evaluations + 1, total.visits + self.scratch.visits - before);
            self.scratch.profile = Some(table);
        }
        result
    }
}
