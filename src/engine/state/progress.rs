//! Moves a campaign's state to and from the plain form that is saved.

use super::{Expiry, State, Store};
use crate::engine::program::{Column, EntityAddr, Flag, HistoryUpdate, Program};
use crate::model::{Binary, Date, Day, ModifierId, Month, Progress, Symbol};

impl Store {
    /// The store that each campaign starts with: the world's, with a save's history and date if it is resumed.
    pub fn for_program(program: &Program) -> Self {
        let mut store = Self::starting(&program.model.world, &program.layout);
        let date = program.model.progress().map_or(program.model.calendar.day(0).opening(), |it| it.at.into());
        let now = program.model.calendar.months_until(date.month);
        for (column, value) in program.started_values(&store, now) {
            store.set(EntityAddr::WORLD, column, value);
        }
        program.day_column.inspect(|&column| store.set(EntityAddr::WORLD, column, date.day().into()));
        let Some(progress) = program.model.progress() else { return store };
        for &(_, column, value) in program.timeline.iter().take_while(|write| write.0 <= now) {
            store.set(EntityAddr::WORLD, column, value);
        }
        for past in &progress.history {
            let (code, addr) = (&program.events[past.event.index()], program.layout.addrs[past.entity.index()]);
            let mut flags: Vec<Flag> = past.chosen.iter().filter_map(|&it| code.options[it as usize].chosen).collect();
            flags.extend((1..=past.times).contains(&code.exhausts.0).then_some(code.exhausts.1));
            for column in past.chosen.iter().filter_map(|&it| code.options[it as usize].chosen_anywhere) {
                store.set(EntityAddr::WORLD, column, 1.0);
            }
            let [first, last] = [past.first, past.last].map(|at| Date::from(at).years());
            let fold = |store: &mut Store, column: Column, operator: Binary, value: f64| {
                store.set(EntityAddr::WORLD, column, operator.apply(store.get(EntityAddr::WORLD, column), value));
            };
            for &record in &code.records {
                match record {
                    HistoryUpdate::Fired(flag) => flags.push(flag),
                    HistoryUpdate::Times(column) => store.set(addr, column, past.times.into()),
                    HistoryUpdate::First(column) => store.set(addr, column, first),
                    HistoryUpdate::Last(column) => store.set(addr, column, last),
                    HistoryUpdate::Total(column) => fold(&mut store, column, Binary::Add, past.times.into()),
                    HistoryUpdate::FirstAnywhere(column) => fold(&mut store, column, Binary::Min, first),
                    HistoryUpdate::LastAnywhere(column) => fold(&mut store, column, Binary::Max, last),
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
            self.set_expiry(program, entity, Flag::of(modifier), now, Expiry::in_month(month));
        }
        for &(entity, modifier, day) in &progress.day_expiries {
            self.set_expiry(program, entity, Flag::of(modifier), now, Expiry::on_day(calendar.days_until(Day(day))));
        }
        self.agenda.restore(program, progress);
    }

    /// The inverse of [`restore`](Self::restore), but for the history, which a state keeps only in part.
    pub fn save(&self, program: &Program, progress: &mut Progress) {
        for (timer, &flag) in (0..).zip(&program.timed) {
            for entity in (0..self.rng.len()).map(Symbol::new).filter(|&entity| self.store.flags.get(entity, flag)) {
                let (expiry, calendar) = (self.expiry(timer, entity), program.model.calendar);
                match expiry.day() {
                    Some(day) => progress.day_expiries.push((entity, ModifierId(flag.0), calendar.day(day).0)),
                    None if expiry == Expiry::NEVER => {}
                    None => progress.expiries.push((entity, ModifierId(flag.0), calendar.month(expiry.0).0)),
                }
            }
        }
        progress.expiries.sort_unstable();
        progress.day_expiries.sort_unstable();
        self.agenda.save(program, progress);
    }
}
