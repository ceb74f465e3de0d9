//! The month loop.

use fearless_simd::Level;
use rayon::prelude::*;

use super::Simulator;
use super::agenda::{Agenda, Slot};
use super::band::{Band, Roll};
use super::fault::{Fault, RunError};
use super::observer::{Observer, View};
use super::open::Opener;
use super::resolve::Turn;
use super::state::State;
use crate::bytecode::{Dice, Evaluator, Frame, Home, LANES, Scratch, Store};

/// A thread's share of a roll has to be this many pairs to pay for waking the thread every month.
const PAIRS_WORTH_A_THREAD: usize = 100_000;

/// The memory for playing campaigns. One of these plays any number of them, one after another.
pub struct Campaign<'s> {
    simulator: &'s Simulator,
    level: Level,
    opener: Opener,
    snapshot: Store,
    bands: Vec<Band<'s>>,
    rolls_in_parallel: bool,
    due: Vec<Slot>,
    table: Table<'s>,
}

/// What every phase works on.
struct Table<'s> {
    simulator: &'s Simulator,
    state: State,
    agenda: Agenda,
    scratch: Scratch,
}

impl<'s> Campaign<'s> {
    /// Plays on the calling thread alone. This is the one to use when many campaigns run side by side.
    pub fn new(simulator: &'s Simulator) -> Self {
        Self::split(simulator, 1)
    }

    /// Shares out the nations among rayon's threads, if there is enough work to gain by it.
    pub fn parallel(simulator: &'s Simulator) -> Self {
        let (program, threads) = (simulator.program(), rayon::current_num_threads());
        let pairs = simulator.plans.iter().map(|plan| plan.common as usize * program.layout.members(plan.kind).len());
        let mut campaign = Self::split(simulator, (pairs.sum::<usize>() / PAIRS_WORTH_A_THREAD).clamp(1, threads));
        campaign.opener = Opener::new(program, campaign.level, threads);
        campaign
    }

    /// Shares out the nations into this many parts, which open and roll in parallel. The results are always the same.
    pub fn split(simulator: &'s Simulator, parts: usize) -> Self {
        let (program, level) = (simulator.program(), Level::new());
        let shares = simulator.plans.iter().zip(&simulator.pacing.hazards).flat_map(|(plan, hazards)| {
            let homes = program.layout.members(plan.kind);
            let share = homes.len().div_ceil(parts.max(1)).max(1).next_multiple_of(LANES);
            homes.chunks(share).map(move |homes| (plan, hazards, homes))
        });
        let shares: Vec<_> = shares.collect();
        let band = |&(plan, hazards, homes)| Band::new(program, plan, hazards, homes);
        Self {
            simulator,
            level,
            opener: Opener::new(program, level, parts),
            snapshot: Store::default(),
            bands: if parts > 1 { shares.par_iter().map(band).collect() } else { shares.iter().map(band).collect() },
            rolls_in_parallel: parts > 1,
            due: Vec::new(),
            table: Table {
                simulator,
                state: State::new(program),
                agenda: Agenda::default(),
                scratch: Scratch::new(program),
            },
        }
    }

    /// Plays campaign `number` of a seed, and returns how it ended.
    pub fn play(&mut self, seed: u64, number: u64, observer: &mut impl Observer) -> Result<View<'_>, RunError> {
        let program = self.simulator.program();
        let months = program.model.calendar.months;
        self.table.state.reset(program, Dice::for_campaign(seed, number));
        self.table.agenda.reset(program);
        self.bands.iter_mut().for_each(|band| band.reset(months));
        for now in 0..months {
            self.month(now, observer).map_err(|fault| fault.in_campaign(&program.model, seed, number))?;
        }
        Ok(self.table.view())
    }

    #[inline(always)]
    fn month(&mut self, now: u32, observer: &mut impl Observer) -> Result<(), Fault> {
        self.opener.open(self.table.turn(now, &mut ()), &mut self.snapshot)?;
        self.roll(now)?;
        if !self.due.is_empty() || self.table.agenda.next_delayed(now).is_some() {
            self.due.sort_unstable();
            self.table.turn(now, observer).resolve(&self.due)?;
        }
        observer.month_ended(&mut self.table.view());
        Ok(())
    }

    #[inline(always)]
    fn roll(&mut self, now: u32) -> Result<(), Fault> {
        let (program, state) = (self.simulator.program(), &mut self.table.state);
        for &(column, code) in &program.shared {
            let value =
                Evaluator::new(program, &state.store, &mut self.table.scratch).value(code, &Frame::of(Home::WORLD));
            state.update_world(column, value);
        }
        if state.changes.world.0.len() > 1 {
            state.changes.world.compact();
        }
        let roll = Roll { program, state, level: self.level, now };
        match self.rolls_in_parallel {
            true => self.bands.par_iter_mut().for_each(|band| band.roll(roll)),
            false => self.bands.iter_mut().for_each(|band| band.roll(roll)),
        }
        state.rolled();

        self.due.clear();
        let mut failed = false;
        for band in &mut self.bands {
            if !band.due.is_empty() {
                self.due.append(&mut band.due);
            }
            failed |= band.fault.is_some();
        }
        let faults = self.bands.iter_mut().filter_map(|band| band.fault.take());
        if failed { faults.min_by_key(|fault| fault.0).map_or(Ok(()), |fault| Err(fault.1)) } else { Ok(()) }
    }
}

impl Table<'_> {
    #[inline(always)]
    fn turn<'a, O>(&'a mut self, now: u32, observer: &'a mut O) -> Turn<'a, O> {
        Turn {
            program: self.simulator.program(),
            parameters: self.simulator.parameters(),
            state: &mut self.state,
            agenda: &mut self.agenda,
            scratch: &mut self.scratch,
            observer,
            snapshot: None,
            now,
            tick: 0,
            last_firing: u64::MAX,
        }
    }

    #[inline(always)]
    fn view(&mut self) -> View<'_> {
        View { program: self.simulator.program(), store: &self.state.store, scratch: &mut self.scratch }
    }
}
