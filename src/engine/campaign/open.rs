//! The first phase of a month or a day: the date and the journals move on, modifiers expire, and the rules run.

use fearless_simd::Simd;

use super::{Batch, Opening, RuleRunner, Simulator, all_campaigns, run_sequential_rules};
use crate::engine::evaluate::BatchFault;
use crate::engine::program::{Column, Program};
use crate::engine::schedule::{CampaignSet, Partition, each_campaign};
use crate::model::Period;

pub struct OpenPhase<'s> {
    simulator: &'s Simulator,
    program: &'s Program,
    /// The calendar's writes that are still to come.
    timeline: &'s [(u32, Column, f64)],
    /// The simultaneous rules.
    monthly: RuleRunner<'s>,
    daily: RuleRunner<'s>,
}

impl<'s> OpenPhase<'s> {
    pub fn new(simulator: &'s Simulator, threads: usize) -> Self {
        let [monthly, daily] = [Period::Month, Period::Day].map(|period| RuleRunner::new(simulator, period, threads));
        Self { simulator, program: simulator.program(), timeline: &[], monthly, daily }
    }

    /// `first` is the next month to open.
    pub fn reset(&mut self, first: u32) {
        let timeline = &self.program.timeline;
        self.timeline = &timeline[timeline.partition_point(|write| write.0 < first)..];
    }

    /// Whether opening a day changes something even when no modifier expires.
    pub fn needs_every_day(&self) -> bool {
        let has_day_rules = self.program.sequential_rules.last().is_some_and(|rule| rule.0 == Period::Day);
        self.daily.has_rules || has_day_rules || self.program.day_column.is_some()
    }

    /// Opens a month, and its first day. `waking` holds the campaigns in which a modifier may expire. Returns those, and
    /// any others whose state or agenda may have changed.
    #[inline(always)]
    pub fn open_month<S: Simd>(
        &mut self,
        simd: S,
        mut batch: Batch,
        partitions: &mut [Partition],
        waking: CampaignSet,
        now: u32,
    ) -> Result<CampaignSet, BatchFault> {
        let (program, mut touches_all) = (self.program, self.monthly.has_effects);
        while let [(month, column, value), later @ ..] = self.timeline
            && *month == now
        {
            batch.states.iter_mut().for_each(|state| state.update_world(*column, *value));
            (self.timeline, touches_all) = (later, true);
        }
        if !program.started_series.is_empty() {
            touches_all = true;
            for state in batch.states.iter_mut() {
                program.started_values(&state.store, now).into_iter().for_each(|it| state.update_world(it.0, it.1));
            }
        }
        for campaign in each_campaign(waking) {
            batch.states[campaign].expire_modifiers(simd, program, now);
        }
        let (month, opening) = (program.model.calendar.month(now), Opening { now, tick: 0 });
        if program.has_days {
            self.start_day(&mut batch, waking, program.model.calendar.days_until(month.first_day()), 1);
        }
        self.monthly.run(simd, &mut batch, partitions, opening)?;
        if self.daily.has_rules {
            self.run_daily(simd, &mut batch, opening)?;
        }
        if !program.sequential_rules.is_empty() {
            let is_due = |period: Period| match period {
                Period::Start => now == 0,
                Period::Year => month.of_year() == 1,
                Period::Month | Period::Day => true,
            };
            touches_all |= run_sequential_rules(self.simulator, &mut batch, opening, &is_due)?;
        }
        Ok(if touches_all { all_campaigns(batch.states.len()) } else { waking })
    }

    /// The same, for any other day.
    #[inline(always)]
    pub fn open_day<S: Simd>(
        &mut self,
        simd: S,
        mut batch: Batch,
        waking: CampaignSet,
        today: u32,
    ) -> Result<CampaignSet, BatchFault> {
        let calendar = self.program.model.calendar;
        if !self.needs_every_day() {
            each_campaign(waking).for_each(|campaign| batch.states[campaign].expire_on_day(self.program, today));
            return Ok(waking);
        }
        let date = calendar.day(today).opening();
        let opening = Opening { now: calendar.months_until(date.month), tick: date.tick };
        self.start_day(&mut batch, waking, today, date.day());
        self.run_daily(simd, &mut batch, opening)?;
        run_sequential_rules(self.simulator, &mut batch, opening, &|period| period == Period::Day)?;
        Ok(all_campaigns(batch.states.len()))
    }

    #[inline(always)]
    fn start_day(&self, batch: &mut Batch, waking: CampaignSet, today: u32, of_month: u8) {
        if let Some(column) = self.program.day_column {
            batch.states.iter_mut().for_each(|state| state.update_world(column, of_month.into()));
        }
        each_campaign(waking).for_each(|campaign| batch.states[campaign].expire_on_day(self.program, today));
    }

    #[inline(never)]
    fn run_daily<S: Simd>(&mut self, simd: S, batch: &mut Batch, at: Opening) -> Result<(), BatchFault> {
        self.daily.run(simd, batch, &mut [], at)
    }
}
