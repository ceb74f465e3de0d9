//! The first phase of a month: the date and the journals move on, modifiers expire, and the monthly rules run.

use fearless_simd::Simd;

use super::{Batch, Observer, RuleRunner, Simulator};
use crate::engine::evaluate::BatchFault;
use crate::engine::program::Column;
use crate::engine::schedule::{CampaignSet, Partition, each_campaign};

pub struct OpenPhase<'s> {
    /// The calendar's writes that are still to come.
    timeline: &'s [(u32, Column, f64)],
    rule_runner: RuleRunner<'s>,
}

impl<'s> OpenPhase<'s> {
    pub fn new(simulator: &'s Simulator, threads: usize) -> Self {
        Self { timeline: &[], rule_runner: RuleRunner::new(simulator, threads) }
    }

    /// `first` is the next month to open.
    pub fn reset(&mut self, first: u32) {
        let timeline = &self.rule_runner.program.timeline;
        self.timeline = &timeline[timeline.partition_point(|write| write.0 < first)..];
    }

    /// `waking` holds the campaigns in which a modifier may expire. Returns those, and any others whose state or agenda
    /// may have changed.
    #[inline(always)]
    pub fn open<S: Simd>(
        &mut self,
        simd: S,
        mut batch: Batch<impl Observer>,
        partitions: &mut [Partition],
        waking: CampaignSet,
        now: u32,
    ) -> Result<CampaignSet, BatchFault> {
        let mut touches_all = self.rule_runner.has_effects;
        while let [(month, column, value), later @ ..] = self.timeline
            && *month == now
        {
            batch.states.iter_mut().for_each(|state| state.update_world(*column, *value));
            (self.timeline, touches_all) = (later, true);
        }
        for campaign in each_campaign(waking) {
            batch.states[campaign].expire_modifiers(simd, self.rule_runner.program, now);
        }
        self.rule_runner.run(simd, &mut batch, partitions, now)?;
        Ok(if touches_all { ((1u64 << batch.states.len()) - 1) as CampaignSet } else { waking })
    }
}
