//! The first phase of a month: the date and the journals move on, modifiers expire, and the monthly rules run.

use fearless_simd::Simd;

use super::band::Band;
use super::fault::Stoppage;
use super::observer::Observer;
use super::rules::Ruler;
use super::seating::{Campaigns, places};
use super::table::Table;
use crate::bytecode::{Column, Program};

/// What opening a month keeps between months.
pub struct Opener<'s> {
    /// What is left of the program's timeline.
    timeline: &'s [(u32, Column, f64)],
    ruler: Ruler<'s>,
}

impl<'s> Opener<'s> {
    pub fn new(program: &'s Program, threads: usize) -> Self {
        Self { timeline: &[], ruler: Ruler::new(program, threads) }
    }

    pub fn reset(&mut self, program: &'s Program) {
        self.timeline = &program.timeline;
    }

    /// `roused` has each campaign in which a modifier may expire. Returns those, and any other that may have a change
    /// to announce or something new on its agenda.
    #[inline(always)]
    pub fn open<S: Simd>(
        &mut self,
        simd: S,
        tables: &mut [Table],
        observers: &mut [impl Observer],
        bands: &mut [Band],
        roused: Campaigns,
        now: u32,
    ) -> Result<Campaigns, Stoppage> {
        let mut touches_all = self.ruler.has_effects;
        while let [(month, column, value), later @ ..] = self.timeline
            && *month == now
        {
            tables.iter_mut().for_each(|table| table.state.update_world(*column, *value));
            (self.timeline, touches_all) = (later, true);
        }
        for place in places(roused) {
            let table = &mut tables[place];
            table.state.expire_modifiers(simd, table.program, now);
        }
        self.ruler.run(simd, tables, observers, bands, now)?;
        Ok(if touches_all { ((1u64 << tables.len()) - 1) as Campaigns } else { roused })
    }
}
