//! The events that came up in one campaign's roll, sorted and ready to be resolved.

use prefetch_index::prefetch_index;

use super::FiringDraw;
use crate::engine::program::{Program, Step};
use crate::engine::schedule::Rates;
use crate::engine::state::{AgendaKey, State};
use crate::model::{EventId, Symbol, TICKS_PER_MONTH};

/// The code of this many events stays in the cache by itself.
const EVENTS_IN_CACHE: usize = 512;

#[derive(Default)]
pub struct DueList {
    due: Vec<AgendaKey>,
    draws: Vec<FiringDraw>,
    /// How many of them have been taken.
    taken: usize,
}

impl DueList {
    #[inline(always)]
    pub fn take(&mut self, due: &mut Vec<AgendaKey>) {
        if self.due.is_empty() { std::mem::swap(&mut self.due, due) } else { self.due.append(due) }
    }

    /// Sorts what is due, and makes its random draws in advance.
    #[inline(always)]
    pub fn prepare(&mut self, program: &Program, rates: &Rates, state: &State) {
        if program.events.len() <= EVENTS_IN_CACHE {
            self.due.iter().for_each(|key| state.prefetch_count(key.entity(), &program.events[key.index()]));
        } else {
            self.prefetch(program, rates, state);
        }
        self.draw(program, rates, state);
    }

    #[inline(never)]
    fn draw(&mut self, program: &Program, rates: &Rates, state: &State) {
        let drawn = |key: &AgendaKey| FiringDraw::draw(program, rates, state, key.entity(), EventId::new(key.index()));
        sort_due(program, &mut self.due);
        self.draws.extend(self.due.iter().map(drawn));
    }

    /// Prefetches for the month's firings. Here the cache misses overlap; while resolving they would come one by one.
    #[inline(never)]
    fn prefetch(&self, program: &Program, rates: &Rates, state: &State) {
        let delayed = || state.agenda.imminent().filter(|key| key.entity() != Symbol::NOBODY);
        for key in self.due.iter().copied().chain(delayed()) {
            let code = &program.events[key.index()];
            prefetch_index(std::slice::from_ref(&code.key), 0);
            prefetch_index(std::slice::from_ref(&code.options), 0);
            prefetch_index(std::slice::from_ref(&code.is_decision), 0);
            prefetch_index(&rates.odds, key.index());
        }
        // With more than one firing to an entity, many will have to be checked again.
        let is_crowded = self.due.len() > state.rng.len();
        for key in self.due.iter().copied().chain(delayed()) {
            let code = &program.events[key.index()];
            state.prefetch_count(key.entity(), code);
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
    pub fn clear(&mut self) {
        self.due.clear();
        self.draws.clear();
        self.taken = 0;
    }

    #[inline(always)]
    pub fn next_key(&self) -> Option<AgendaKey> {
        self.due.get(self.taken).copied()
    }

    /// Takes all that is due before a tick.
    #[inline(always)]
    pub fn take_before(&mut self, tick: u32) -> impl Iterator<Item = (AgendaKey, FiringDraw)> {
        let (first, rest) = (self.taken, &self.due[self.taken..]);
        self.taken += if tick == TICKS_PER_MONTH { rest.len() } else { rest.partition_point(|key| key.tick() < tick) };
        self.due[first..self.taken].iter().copied().zip(self.draws[first..self.taken].iter().copied())
    }
}

/// Puts what has come up in the order in which it happens.
#[inline(always)]
pub fn sort_due(program: &Program, due: &mut [AgendaKey]) {
    due.sort_unstable();
    if program.has_precedence {
        let decisions = due.partition_point(|key| key.is_decision());
        due[..decisions].sort_by_key(|key| (key.entity(), program.model.events[key.index()].precedence));
    }
}
