//! A run of entities that one thread rolls for. Bands share nothing that they write, so they can roll in parallel.

use fearless_simd::Simd;

use super::agenda::Slot;
use super::fault::FirstFault;
use super::mask::WIDTH;
use super::pacing::Tempo;
use super::panel::Panel;
use super::seating::{Campaigns, Seating, places};
use super::solver::Solver;
use super::stage::stage;
use super::state::{Changes, State};
use super::table::Table;
use crate::bytecode::{Circuit, Column, Flag, Home, Program};
use crate::model::{EventId, Symbol};

/// With more pairs than this, the room that the first roll needs is worth more than the time to allocate it again.
const VAST: usize = 1 << 23;

type Post = (Vec<(Symbol, Column)>, Vec<(Symbol, Flag)>);

pub struct Band<'s> {
    pub circuit: &'s Circuit,
    pub panels: Vec<Panel<'s>>,
    first: Symbol,
    is_vast: bool,
    /// By panel: the writes that may concern it.
    post: Vec<Post>,
    /// By campaign.
    solvers: Vec<Solver<'s>>,
    /// By campaign: what came up in the last roll.
    pub due: Vec<Vec<Slot>>,
    pub fault: FirstFault,
}

impl<'s> Band<'s> {
    /// `homes` is not empty, and starts at the start of a block.
    pub fn new(
        program: &'s Program,
        circuit: &'s Circuit,
        tempo: &'s Tempo,
        homes: &'s [Home],
        campaigns: usize,
    ) -> Self {
        let panel = |homes: &'s [Home]| Panel::new(program, circuit, tempo, Seating::new(homes, campaigns));
        Self {
            circuit,
            panels: homes.chunks(WIDTH).map(panel).collect(),
            first: homes[0].entity,
            is_vast: program.layout.members(circuit.kind).len() * circuit.clocks.len() > VAST,
            post: vec![Post::default(); homes.len().div_ceil(WIDTH)],
            solvers: (0..campaigns).map(|_| Solver::new(program, circuit, homes)).collect(),
            due: vec![Vec::new(); campaigns],
            fault: None,
        }
    }

    pub fn reset(&mut self, tables: &[Table]) {
        self.panels.iter_mut().for_each(|panel| panel.reset(tables));
        self.solvers.iter_mut().for_each(Solver::reset);
        self.due.iter_mut().for_each(Vec::clear);
        self.fault = None;
    }

    /// `written` has every campaign with changes to announce. Returns those in which anything is due.
    #[inline(always)]
    pub fn roll<S: Simd>(&mut self, simd: S, tables: &[Table], written: Campaigns, now: u32) -> Campaigns {
        if written != 0 {
            stage!(
                simd,
                for campaign in places(written) {
                    self.hear(campaign, &tables[campaign].state)
                }
            );
        }
        let mut busy = 0;
        for panel in &mut self.panels {
            let come_up = |campaign: usize, slot: Slot| {
                self.due[campaign].push(slot);
                busy |= 1 << campaign;
            };
            panel.roll(simd, &mut self.solvers, tables, now, &mut self.fault, come_up);
            if self.is_vast && now == 0 {
                panel.release_lists();
            }
        }
        busy
    }

    #[inline(always)]
    fn hear(&mut self, campaign: usize, state: &State) {
        let Changes { columns, flags, .. } = &state.changes;
        if let [only] = self.panels.as_mut_slice() {
            only.hear(campaign, state, columns.entries(), flags.entries());
        } else {
            let panel_of = |entity: Symbol| entity.0.wrapping_sub(self.first.0) as usize / WIDTH;
            for &write in columns.entries() {
                self.post.get_mut(panel_of(write.0)).into_iter().for_each(|post| post.0.push(write));
            }
            for &write in flags.entries() {
                self.post.get_mut(panel_of(write.0)).into_iter().for_each(|post| post.1.push(write));
            }
            for (panel, (columns, flags)) in self.panels.iter_mut().zip(&mut self.post) {
                panel.hear(campaign, state, columns.drain(..).as_slice(), flags.drain(..).as_slice());
            }
        }
        self.solvers[campaign]
            .hear(state, |puzzle, place| self.panels[place / WIDTH].forget(puzzle, campaign, place % WIDTH));
    }
}

pub fn hazard_spent(bands: &[Band], campaign: usize, event: EventId, entity: Option<Symbol>) -> u128 {
    let clocked = bands.iter().filter_map(|band| Some((&band.panels, band.circuit.clock_of(event)?)));
    clocked
        .flat_map(|(panels, clock)| panels.iter().map(move |it| it.clocks.hazard_spent(clock, campaign, entity)))
        .sum()
}
