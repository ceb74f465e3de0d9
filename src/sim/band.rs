//! A run of entities that one thread rolls for. Bands share nothing that they write, so they can roll in parallel.

use fearless_simd::Simd;

use super::agenda::Slot;
use super::mask::WIDTH;
use super::pacing::Tempo;
use super::panel::Panel;
use super::solver::Solver;
use super::stage::stage;
use super::state::{Changes, State};
use crate::bytecode::{Circuit, Column, Flag, Home, Program};
use crate::model::{EventId, Symbol};

type Post = (Vec<(Symbol, Column)>, Vec<(Symbol, Flag)>);

pub struct Band<'s> {
    circuit: &'s Circuit,
    pub panels: Vec<Panel<'s>>,
    first: Symbol,
    /// By panel: the writes that may concern it.
    post: Vec<Post>,
    pub solver: Solver<'s>,
    /// What came up in the last roll.
    pub due: Vec<Slot>,
}

impl<'s> Band<'s> {
    /// `homes` is not empty, and starts at the start of a block.
    pub fn new(program: &'s Program, circuit: &'s Circuit, tempo: &'s Tempo, homes: &'s [Home]) -> Self {
        let panels = homes.chunks(WIDTH).map(|homes| Panel::new(program, circuit, tempo, homes)).collect();
        let post = vec![Post::default(); homes.len().div_ceil(WIDTH)];
        Self {
            circuit,
            panels,
            first: homes[0].entity,
            post,
            solver: Solver::new(program, circuit, homes),
            due: Vec::new(),
        }
    }

    pub fn reset(&mut self) {
        self.panels.iter_mut().for_each(Panel::reset);
        self.solver.reset();
        self.due.clear();
    }

    /// Returns whether anything is due, or has gone wrong.
    #[inline(always)]
    pub fn roll<S: Simd>(&mut self, simd: S, state: &State, now: u32) -> bool {
        if !state.changes.is_empty() {
            stage!(simd, self.hear(state));
        }
        for panel in &mut self.panels {
            panel.roll(simd, &mut self.solver, state, now, &mut self.due);
        }
        !self.due.is_empty() | self.solver.fault.is_some()
    }

    #[inline(always)]
    fn hear(&mut self, state: &State) {
        let Changes { columns, flags, .. } = &state.changes;
        if let [only] = self.panels.as_mut_slice() {
            only.hear(state, columns.entries(), flags.entries());
        } else {
            let panel_of = |entity: Symbol| entity.0.wrapping_sub(self.first.0) as usize / WIDTH;
            for &write in columns.entries() {
                self.post.get_mut(panel_of(write.0)).into_iter().for_each(|post| post.0.push(write));
            }
            for &write in flags.entries() {
                self.post.get_mut(panel_of(write.0)).into_iter().for_each(|post| post.1.push(write));
            }
            for (panel, (columns, flags)) in self.panels.iter_mut().zip(&mut self.post) {
                panel.hear(state, columns.drain(..).as_slice(), flags.drain(..).as_slice());
            }
        }
        self.solver.hear(state, |puzzle, member| self.panels[member / WIDTH].forget(puzzle, (member % WIDTH) as u8));
    }

    pub fn hazard_spent(&self, event: EventId, entity: Option<Symbol>, state: &State) -> u128 {
        let Some(clock) = self.circuit.clock_of(event) else { return 0 };
        self.panels.iter().map(|panel| panel.clocks.hazard_spent(clock, entity, state)).sum()
    }
}
