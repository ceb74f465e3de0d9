//! What has come up in one campaign's roll, made ready to be resolved.

use prefetch_index::prefetch_index;

use super::agenda::Slot;
use super::choice::Lot;
use super::pacing::Pacing;
use super::state::State;
use crate::bytecode::Program;
use crate::model::EventId;

#[derive(Default)]
pub struct Docket {
    due: Vec<Slot>,
    lots: Vec<Lot>,
}

impl Docket {
    #[inline(always)]
    pub fn take(&mut self, due: &mut Vec<Slot>) {
        if self.due.is_empty() { std::mem::swap(&mut self.due, due) } else { self.due.append(due) }
    }

    /// Sorts what is due, draws ahead for it, and starts to fetch what it will need. Here the cache misses overlap, where
    /// in the firings they would come one after another.
    #[inline(never)]
    pub fn foresee(&mut self, program: &Program, pacing: &Pacing, state: &State) {
        let Self { due, lots } = self;
        let lot = |slot: &Slot| Lot::draw(program, pacing, state, slot.entity(), EventId::new(slot.index()));
        if let [only] = due.as_slice() {
            return lots.push(lot(only));
        }
        // With more than one firing to an entity, many will have to be checked again.
        let is_crowded = due.len() > state.dice.len();
        for slot in &*due {
            let code = &program.events[slot.index()];
            state.fetch_count(slot.entity(), code);
            if is_crowded && let Some(allowed) = code.allowed {
                (0..3).for_each(|line| prefetch_index(&program.instructions, allowed.0 as usize + 2 * line));
            }
            prefetch_index(&pacing.odds, slot.index());
            prefetch_index(&code.options, 0);
            prefetch_index(&code.options, 1);
            prefetch_index(std::slice::from_ref(&code.is_decision), 0);
        }
        due.sort_unstable();
        lots.extend(due.iter().map(lot));
        for (slot, lot) in due.iter().zip(&*lots) {
            if let Some(option) = program.events[slot.index()].options.get(lot.choice as usize) {
                prefetch_index(&program.steps, option.effect.start as usize);
                prefetch_index(&program.steps, option.effect.end as usize);
            }
        }
    }

    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = (Slot, Lot)> {
        self.due.drain(..).zip(self.lots.drain(..))
    }
}
