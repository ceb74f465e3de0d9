//! What has come up in one campaign's roll, made ready to be resolved.

use prefetch_index::prefetch_index;

use super::agenda::Slot;
use super::choice::Lot;
use super::pacing::Pacing;
use super::state::State;
use crate::bytecode::{Program, Step};
use crate::model::{EventId, Symbol};

/// The code of this many events stays in the cache by itself.
const EVENTS_IN_CACHE: usize = 512;

#[derive(Default)]
pub struct Docket {
    due: Vec<Slot>,
    lots: Vec<Lot>,
    /// The firings that are expected, and have yet to be fetched for.
    errands: Vec<(Symbol, EventId)>,
}

impl Docket {
    #[inline(always)]
    pub fn take(&mut self, due: &mut Vec<Slot>) {
        if self.due.is_empty() { std::mem::swap(&mut self.due, due) } else { self.due.append(due) }
    }

    /// Sorts what is due, and draws ahead for it. `delayed` is what else the month is known to hold.
    #[inline(always)]
    pub fn foresee(&mut self, program: &Program, pacing: &Pacing, state: &State, delayed: impl Iterator<Item = Slot>) {
        if program.events.len() <= EVENTS_IN_CACHE {
            self.due.iter().for_each(|slot| state.fetch_count(slot.entity(), &program.events[slot.index()]));
            return self.draw(program, pacing, state);
        }
        let errand = |slot: Slot| (slot.entity(), EventId::new(slot.index()));
        self.errands
            .extend(self.due.iter().copied().chain(delayed.filter(|it| it.entity() != Symbol::NOBODY)).map(errand));
        self.fetch(program, pacing, state);
        self.draw(program, pacing, state);
        for (slot, lot) in self.due.iter().zip(&self.lots) {
            let option = program.events[slot.index()].options.get(lot.choice as usize);
            self.errands.extend(option.and_then(|option| Some((slot.entity(), option.sequel?))));
        }
        self.fetch(program, pacing, state);
    }

    #[inline(never)]
    fn draw(&mut self, program: &Program, pacing: &Pacing, state: &State) {
        let lot = |slot: &Slot| Lot::draw(program, pacing, state, slot.entity(), EventId::new(slot.index()));
        self.due.sort_unstable();
        if program.has_precedence {
            let decisions = self.due.partition_point(|slot| slot.is_decision());
            self.due[..decisions].sort_by_key(|slot| (slot.entity(), program.model.events[slot.index()].precedence));
        }
        self.lots.extend(self.due.iter().map(lot));
    }

    /// Starts to fetch what the errands will need. Here the cache misses overlap, where in the firings they would come
    /// one after another.
    #[inline(never)]
    fn fetch(&mut self, program: &Program, pacing: &Pacing, state: &State) {
        for &(_, event) in &self.errands {
            let code = &program.events[event.index()];
            prefetch_index(std::slice::from_ref(&code.key), 0);
            prefetch_index(std::slice::from_ref(&code.options), 0);
            prefetch_index(std::slice::from_ref(&code.is_decision), 0);
            prefetch_index(&pacing.odds, event.index());
        }
        // With more than one firing to an entity, many will have to be checked again.
        let is_crowded = self.errands.len() > state.dice.len();
        for (entity, event) in self.errands.drain(..) {
            let code = &program.events[event.index()];
            state.fetch_count(entity, code);
            state.store.flags.fetch(entity, code.exhausts.1);
            state.fetch_modifier(program, entity, code.mark);
            if is_crowded && let Some(allowed) = code.allowed {
                (0..3).for_each(|line| prefetch_index(&program.instructions, allowed.0 as usize + 2 * line));
            }
            (0..3).for_each(|option| prefetch_index(&code.options, option));
            (0..3).for_each(|line| {
                prefetch_index(&program.steps, code.first_step as usize + line * 64 / size_of::<Step>())
            });
        }
    }

    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = (Slot, Lot)> {
        self.due.drain(..).zip(self.lots.drain(..))
    }
}
