//! Moves a campaign's state to and from the plain form that is saved.

use super::{State, Store};
use crate::engine::program::{EntityAddr, Flag, HistoryUpdate, Program};
use crate::model::{Date, ModifierId, Month, Progress, Symbol};

impl Store {
    /// The store that each campaign starts with: the world's, with a save's history and date if it is resumed.
    pub fn for_program(program: &Program) -> Self {
        let mut store = Self::starting(&program.model.world, &program.layout);
        let Some(progress) = program.model.progress() else { return store };
        let now = program.model.calendar.months_until(Date::from(progress.at).month);
        for &(_, column, value) in program.timeline.iter().take_while(|write| write.0 <= now) {
            store.set(EntityAddr::WORLD, column, value);
        }
        for past in &progress.history {
            let (code, addr) = (&program.events[past.event.index()], program.layout.addrs[past.entity.index()]);
            let mut flags: Vec<Flag> = past.chosen.iter().filter_map(|&it| code.options[it as usize].chosen).collect();
            flags.extend((1..=past.times).contains(&code.exhausts.0).then_some(code.exhausts.1));
            for &record in &code.records {
                match record {
                    HistoryUpdate::Fired(flag) => flags.push(flag),
                    HistoryUpdate::Times(column) => store.set(addr, column, past.times.into()),
                    HistoryUpdate::First(column) => store.set(addr, column, Date::from(past.first).years()),
                    HistoryUpdate::Last(column) => store.set(addr, column, Date::from(past.last).years()),
                    HistoryUpdate::Total(column) => {
                        let total = store.get(EntityAddr::WORLD, column) + f64::from(past.times);
                        store.set(EntityAddr::WORLD, column, total);
                    }
                }
            }
            flags.into_iter().for_each(|flag| _ = store.flags.set(past.entity, flag, true));
        }
        store
    }
}

impl State {
    /// Adds what the store does not hold. Call after [`reset`](Self::reset).
    pub fn restore(&mut self, program: &Program, progress: &Progress) {
        let calendar = program.model.calendar;
        let now = calendar.months_until(Date::from(progress.at).month);
        for past in &progress.history {
            self.set_count(past.entity, &program.events[past.event.index()], past.times);
        }
        for &(entity, modifier, month) in &progress.expiries {
            let month = calendar.months_until(Month(month));
            self.set_expiry(program, entity, Flag::of(modifier), now, Some(month));
        }
        self.agenda.restore(program, progress);
    }

    /// The inverse of [`restore`](Self::restore), but for the history, which a state keeps only in part.
    pub fn save(&self, program: &Program, progress: &mut Progress) {
        for (timer, &flag) in (0..).zip(&program.timed) {
            for entity in (0..self.rng.len()).map(Symbol::new).filter(|&entity| self.store.flags.get(entity, flag)) {
                let month = Some(self.expiries[self.cell(timer, entity)]).filter(|&month| month != u32::MAX);
                let end = month.map(|month| program.model.calendar.month(month).0);
                progress.expiries.extend(end.map(|end| (entity, ModifierId(flag.0), end)));
            }
        }
        progress.expiries.sort_unstable();
        self.agenda.save(program, progress);
    }
}
