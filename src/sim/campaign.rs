//! The month loop.

use fearless_simd::{Level, Simd, dispatch};
use rayon::prelude::*;

use super::Simulator;
use super::agenda::Slot;
use super::band::Band;
use super::choice::Lot;
use super::fault::{Fault, RunError};
use super::observer::{Observer, View};
use super::open::{Current, Opener};
use super::state::State;
use super::table::Table;
use crate::bytecode::{Dice, LANES};
use crate::model::{EventId, Symbol};

/// A thread's share of a roll has to be this many pairs to pay for waking the thread every month.
const PAIRS_WORTH_A_THREAD: usize = 100_000;

/// The memory for playing campaigns. One of these plays any number of them, one after another.
pub struct Campaign<'s> {
    simulator: &'s Simulator,
    level: Level,
    opener: Opener<'s>,
    current: Option<Current<'s>>,
    bands: Vec<Band<'s>>,
    rolls_in_parallel: bool,
    due: Vec<Slot>,
    lots: Vec<Lot>,
    table: Table<'s>,
}

impl<'s> Campaign<'s> {
    /// Plays on the calling thread alone. This is the one to use when many campaigns run side by side.
    pub fn new(simulator: &'s Simulator) -> Self {
        Self::split(simulator, 1)
    }

    /// Shares out the nations among rayon's threads, if there is enough work to gain by it.
    pub fn parallel(simulator: &'s Simulator) -> Self {
        let (program, threads) = (simulator.program(), rayon::current_num_threads());
        let clocks = program.circuits.iter().flat_map(|circuit| &circuit.clocks);
        let pairs: usize = clocks.map(|clock| clock.entities.len()).sum();
        let mut campaign = Self::split(simulator, (pairs / PAIRS_WORTH_A_THREAD).clamp(1, threads));
        campaign.opener = Opener::new(program, threads);
        campaign
    }

    /// Shares out the nations into this many parts, which open and roll in parallel. The results are always the same.
    pub fn split(simulator: &'s Simulator, parts: usize) -> Self {
        let (program, level) = (simulator.program(), Level::new());
        let shares = program.circuits.iter().zip(&simulator.pacing.tempos).flat_map(|(circuit, tempo)| {
            let homes = program.layout.members(circuit.kind);
            let share = homes.len().div_ceil(parts.max(1)).max(1).next_multiple_of(LANES);
            homes.chunks(share).map(move |homes| (circuit, tempo, homes))
        });
        let shares: Vec<_> = shares.collect();
        let band = |&(circuit, tempo, homes)| Band::new(program, circuit, tempo, homes);
        Self {
            simulator,
            level,
            opener: Opener::new(program, parts),
            current: Current::of(program),
            bands: if parts > 1 { shares.par_iter().map(band).collect() } else { shares.iter().map(band).collect() },
            rolls_in_parallel: parts > 1,
            due: Vec::new(),
            lots: Vec::new(),
            table: Table::new(simulator),
        }
    }

    /// Plays campaign `number` of a seed, and returns how it ended.
    pub fn play(&mut self, seed: u64, number: u64, observer: &mut impl Observer) -> Result<View<'_>, RunError> {
        let program = self.simulator.program();
        self.table.reset(Dice::for_campaign(seed, number));
        self.opener.reset(program);
        self.bands.iter_mut().for_each(Band::reset);
        dispatch!(self.level, simd => self.months(simd, observer))
            .map_err(|fault| fault.in_campaign(&program.model, seed, number))?;
        Ok(self.table.view())
    }

    /// The hazard that an event's clocks spent in the last campaign, in units of [`HAZARD_UNIT`](super::HAZARD_UNIT): for one entity or all.
    /// On average it equals the number of times that the event comes up, even where it never does.
    pub fn hazard_spent(&self, event: EventId, entity: Option<Symbol>) -> u128 {
        self.bands.iter().map(|band| band.hazard_spent(event, entity, &self.table.state)).sum()
    }

    /// Compiled once for each set of vector instructions.
    #[inline(always)]
    fn months<S: Simd>(&mut self, simd: S, observer: &mut impl Observer) -> Result<(), Fault> {
        let (mut now, end) = (0, self.simulator.model().calendar.months);
        loop {
            let has_drifted = self.coast(simd, &mut now, end, observer)?;
            if now == end {
                return Ok(());
            }
            self.opener.turn_the_date(simd, &mut self.table, now);
            if !has_drifted {
                self.opener.run_rules(simd, &mut self.table, now)?;
            }
            observer.rolling(&mut self.table.view());
            let is_busy = self.roll(simd, now);
            if is_busy || self.table.agenda.next_delayed(now).is_some() {
                self.resolve(now, observer)?;
            }
            observer.month_ended(&mut self.table.view());
            now += 1;
        }
    }

    /// Passes the months in which values drift and nothing else happens, as most do in a small world. Stops at one
    /// that has more to it, and returns whether its rules have been run: they read nothing that the date changes.
    #[inline(always)]
    fn coast<S: Simd>(
        &mut self,
        simd: S,
        now: &mut u32,
        end: u32,
        observer: &mut impl Observer,
    ) -> Result<bool, Fault> {
        let (Some(current), [band], table) = (&self.current, self.bands.as_slice(), &mut self.table) else {
            return Ok(false);
        };
        let [panel] = band.panels.as_slice() else { return Ok(false) };
        let scheduled = [self.opener.next_change(), table.state.next_expiry(*now), table.agenda.next_month()];
        let until =
            scheduled.into_iter().fold(panel.next_busy(*now), u32::min) * u32::from(table.state.changes.is_empty());
        while *now < end {
            current.carry(simd, &mut table.state.store, *now)?;
            if *now >= until || !panel.signals.tracker.is_steady(simd, &table.state.store) {
                break;
            }
            observer.rolling(&mut table.view());
            observer.month_ended(&mut table.view());
            *now += 1;
        }
        Ok(true)
    }

    /// Returns whether anything may be due.
    #[inline(always)]
    fn roll<S: Simd>(&mut self, simd: S, now: u32) -> bool {
        let state = &self.table.state;
        let mut is_busy = false;
        if self.rolls_in_parallel {
            is_busy = roll_in_parallel(simd, &mut self.bands, state, now);
        } else {
            for band in &mut self.bands {
                is_busy |= band.roll(simd, state, now);
            }
        }
        self.table.state.changes.clear();
        is_busy
    }

    #[inline(never)]
    fn resolve(&mut self, now: u32, observer: &mut impl Observer) -> Result<(), Fault> {
        if let Some((_, fault)) =
            self.bands.iter_mut().filter_map(|band| band.solver.fault.take()).min_by_key(|fault| fault.0)
        {
            return Err(fault);
        }
        self.due.clear();
        self.bands.iter_mut().filter(|band| !band.due.is_empty()).for_each(|band| self.due.append(&mut band.due));
        self.table.turn(now, observer).resolve(&mut self.due, &mut self.lots)
    }
}

#[inline(never)]
fn roll_in_parallel<S: Simd>(simd: S, bands: &mut [Band], state: &State, now: u32) -> bool {
    let roll = |band: &mut Band| {
        simd.vectorize(
            #[inline(always)]
            || band.roll(simd, state, now),
        )
    };
    bands.par_iter_mut().map(roll).reduce(|| false, |a, b| a | b)
}
