//! Why an event fires when it does, or never does.
//!
//! `observations` plays campaigns with probes on the conditions of events (`event_stats`) and on those around statements
//! (`guards`). `blame` finds the parts that fail, `writers` what could have changed them, `leads` which of those
//! never come about, and `trace` follows these back. Whatever it meets that has not been watched yet is watched in another round.

mod answer;
mod blame;
mod chain;
mod condition;
mod event_stats;
mod explain;
mod facts;
mod functions;
mod guards;
mod judge;
mod leads;
mod observations;
mod reads;
mod trace;
mod wording;
mod writers;

pub use answer::{
    Blocker, Chain, ChainLink, Clause, Eligibility, Explanation, FactorUse, OptionWeights, Pace, Remark, Why,
};

use super::reach::{Reached, classify};
use super::{Chronicle, Fault, Finding, Reach, Sample};
use crate::model::{EventId, Grade};
use crate::sim::Simulator;
use crate::source::Error;
use observations::Observations;
use trace::Trail;

/// The way back is explored in this share of the campaigns, but in a few at least. Where it ends is then checked in all.
const EXPLORED_SHARE: u64 = 40;
const FEWEST_EXPLORED: u64 = 4;
/// Each round compiles the model again.
const MAX_ROUNDS: usize = 40;

impl Why {
    /// Looks into an event over a sample of campaigns.
    pub fn measure(simulator: &Simulator, event: EventId, sample: &Sample) -> Result<Self, Error> {
        let model = simulator.model();
        let mut observations = Observations::open(model, event, sample)?;
        let (first, count) = (sample.campaigns.start, observations.tally.campaigns);
        let few = count.div_ceil(EXPLORED_SHARE).max(FEWEST_EXPLORED).min(count);
        let mut trail = Trail::follow(&observations, event, sample.nation);
        for _ in 0..MAX_ROUNDS {
            let (subjects, campaigns) = match (trail.unwatched.is_empty(), trail.unconfirmed.is_empty()) {
                (false, _) => {
                    observations.look_ahead(&mut trail.unwatched);
                    (&trail.unwatched, few)
                }
                (true, false) => (&trail.unconfirmed, count),
                (true, true) => break,
            };
            // These rounds cannot be cancelled, as they must see the campaigns that the first one did.
            let again = Sample { nation: sample.nation, ..Sample::of(0).over(first..first + campaigns) };
            observations.watch(subjects, &again)?;
            trail = Trail::follow(&observations, event, sample.nation);
        }
        let Trail { explanations: mut upstream, root_causes, .. } = trail;
        let asked = upstream.remove(0);
        let is_blocked = |index: usize| matches!(model.events[index].grade, Some(Grade::Blocked { .. }));
        let Reached { reach, needs, .. } =
            classify(&model.outlook.ways, &observations.tally, is_blocked).swap_remove(event.index());
        let problems =
            model.outlook.problems.iter().filter(|it| reach == Reach::Impossible && it.events.contains(&event));
        let proofs = problems.map(|it| Finding::of_problem(it, model)).filter(|it| it.kind == Fault::Impossible);
        let proofs = proofs.map(|it| Remark { message: format!("{} {}", it.message, it.help), position: it.position });
        let id = &model.event(event).id;
        let may_suppose = reach == Reach::NeedsGame && !model.origin.suppose.contains(id);
        Ok(Self {
            seed: model.seed,
            campaigns: count,
            partial: count < sample.count(),
            law: model.law,
            nation: sample.nation.map(|nation| model.world.text(nation).to_owned()),
            assumptions: model.assumptions.clone(),
            supposed: model.outlook.supposed.clone(),
            reach,
            needs,
            proofs: proofs.collect(),
            suppose: may_suppose.then(|| model.command("odds", &["-n", &count.to_string(), "--suppose", id])),
            asked,
            upstream,
            root_causes,
            campaign: None,
            chains: Vec::new(),
        })
    }

    /// Looks into an event in one campaign, with what led to each of its firings. The sample gives only the nation.
    pub fn in_campaign(simulator: &Simulator, event: EventId, campaign: u64, sample: &Sample) -> Result<Self, Error> {
        let mut chronicle = Chronicle::play(simulator, campaign)?;
        chronicle.selection.secrets = true;
        let chains = chain::chains(&chronicle, event, sample.nation);
        let why = Self::measure(simulator, event, &sample.over(campaign..campaign.saturating_add(1)))?;
        Ok(Self { campaign: Some(campaign), chains, ..why })
    }
}
