//! The days of a month. One is opened only if a rule, an expiry or a daily clock needs it, or the day before it has seen
//! something happen. Any other would change nothing.

use fearless_simd::Simd;

use super::{Batch, Convoy, NextWakeups, Resolver, all_campaigns};
use crate::engine::evaluate::BatchFault;
use crate::engine::schedule::{CampaignSet, each_campaign};
use crate::engine::util::outlined;
use crate::model::{Date, TICKS_PER_MONTH};

impl Convoy<'_> {
    /// Resolves a month that has been rolled, from the day `first` on, which is open. Days count from the campaign's first.
    #[inline(always)]
    pub(super) fn play_days<S: Simd>(
        &mut self,
        simd: S,
        observers: &mut [Resolver],
        now: u32,
        first: u32,
    ) -> Result<(), BatchFault> {
        let (simulator, count) = (self.simulator, observers.len());
        let (month, calendar) = (simulator.model().calendar.month(now), simulator.model().calendar);
        let day_one = calendar.days_until(month.first_day());
        let end = calendar.days().min(day_one + u32::from(month.days()));
        let is_watched = observers.iter().any(|it| it.watches_days());
        let opens_every_day = is_watched || self.open_phase.needs_every_day();
        // By campaign: the next day on which something happens, and the next on which a modifier may expire.
        let (mut busy, mut expiring) = (NextWakeups::new(0), NextWakeups::new(0));
        let (mut today, mut touched) = (first, all_campaigns(count));
        // After a save, the rest of its day has been played by now.
        let mut unseen = if simulator.first_month() > now { touched } else { 0 };
        loop {
            for campaign in each_campaign(touched) {
                let agenda = &self.states[campaign].agenda;
                let next = self.due_lists[campaign].next_key().into_iter().chain(agenda.next_delayed()).min();
                let day = next.map_or(u32::MAX, |key| day_one + u32::from(Date { month, tick: key.tick() }.day()) - 1);
                busy.set(campaign, if agenda.queue.is_empty() { day } else { today });
                expiring.set(campaign, self.states[campaign].next_expiry_day());
            }
            let wanted = busy.first().saturating_add(1).min(expiring.first()).min(self.next_roll_day);
            let next = if opens_every_day { today + 1 } else { wanted.clamp(today + 1, end) };
            let tick = |day: u32| match day - day_one {
                days if days == u32::from(month.days()) => TICKS_PER_MONTH,
                days => Date::on_day(month, days as u8 + 1).tick,
            };
            let resolved = busy.due(simd, next - 1);
            for campaign in each_campaign(resolved) {
                let (state, scratch) = (&mut self.states[campaign], &mut self.scratches[campaign]);
                (observers[campaign].resolve(
                    simulator,
                    state,
                    scratch,
                    &mut self.due_lists[campaign],
                    now,
                    tick(today)..tick(next),
                ))
                .map_err(|fault| (campaign, fault))?;
            }
            if next == end {
                return Ok(());
            }
            today = next;
            let written = std::mem::take(&mut unseen) | resolved | expiring.due(simd, today);
            touched = self.open_and_roll_day(simd, observers, written, is_watched, today)?;
            self.queue_daily_events(touched, today);
        }
    }

    /// For any day but the 1st. `touched` has every campaign that has logged writes, or in which a modifier may expire.
    /// Returns those, and any others whose state or agenda may have changed.
    #[inline(always)]
    pub(super) fn open_and_roll_day<S: Simd>(
        &mut self,
        simd: S,
        observers: &mut [Resolver],
        touched: CampaignSet,
        is_watched: bool,
        today: u32,
    ) -> Result<CampaignSet, BatchFault> {
        let batch = Batch { states: &mut self.states[..observers.len()], scratches: &mut self.scratches, observers };
        let written = self.open_phase.open_day(simd, batch, touched, today)?;
        Ok(written | self.roll_day(simd, observers, written, is_watched, today)?)
    }

    /// Tells the daily clocks of the writes, and rolls them if this is a day for that. Returns the campaigns in which any
    /// has come up.
    #[inline(always)]
    pub(super) fn roll_day<S: Simd>(
        &mut self,
        simd: S,
        observers: &mut [Resolver],
        written: CampaignSet,
        is_watched: bool,
        today: u32,
    ) -> Result<CampaignSet, BatchFault> {
        let interval = self.simulator.model().days_between_rolls;
        let (roll, is_a_roll_day) = (today / interval, today.is_multiple_of(interval));
        if self.daily_partitions.is_empty() {
            return Ok(0);
        } else if is_watched && is_a_roll_day {
            self.observe(observers, |observer, view| observer.rolling_day(view));
        }
        let (states, mut busy, mut next) = (&self.states[..observers.len()], 0, u32::MAX);
        for partition in &mut self.daily_partitions {
            if is_a_roll_day {
                busy |= outlined!(simd, partition.roll(simd, states, written, roll));
                next = next.min(partition.next_busy(roll + 1));
            } else {
                partition.apply_all_writes(simd, states, written);
                next = roll + 1;
            }
        }
        self.next_roll_day = next.saturating_mul(interval);
        for campaign in each_campaign(written) {
            let state = self.finish_log(campaign);
            state.changes.drain_into(&mut state.backlog);
        }
        super::first_fault(&mut self.daily_partitions).map_or(Ok(busy), Err)
    }

    /// Moves what today's roll has brought up to the agendas of these campaigns.
    #[inline(always)]
    pub(super) fn queue_daily_events(&mut self, campaigns: CampaignSet, today: u32) {
        let day = self.simulator.model().calendar.day(today);
        for partition in &mut self.daily_partitions {
            for campaign in each_campaign(campaigns) {
                partition.due[campaign].drain(..).for_each(|key| self.states[campaign].agenda.come_up(key.within(day)));
            }
        }
    }
}
