//! Why an event fires when it does, or never does.

mod answer;
mod chain;
mod clauses;
mod explain;
mod inquiry;
mod survey;
mod trace;

pub use answer::{
    Blocker, Chain, ChainLink, Clause, Eligibility, Explanation, FactorUse, OptionWeights, Pace, Remark, Why,
};

use super::{Chronicle, Sample};
use crate::model::{EventId, Model};
use crate::sim::Simulator;
use crate::source::Error;
use inquiry::{Inquiry, Probed};

/// How many events back the trail is followed.
const MAX_UPSTREAM: usize = 12;
/// Each step back is looked at in this share of the campaigns, so that they cost less together than the first.
const UPSTREAM_SHARE: u64 = 40;

impl Why {
    /// Looks into an event over a sample of campaigns.
    pub fn measure(simulator: &Simulator, event: EventId, sample: &Sample) -> Result<Self, Error> {
        let model = simulator.model();
        let mut inquiry = Inquiry::new(model);
        let (asked, awaited) = inquiry.explain(&Probed::new(model, [event]), &[event], sample)?.remove(0);
        let (upstream, root_causes) = match awaited.is_empty() {
            true => (Vec::new(), root_cause(&asked)),
            false => go_back(&mut inquiry, event, awaited, sample)?,
        };
        Ok(Self {
            seed: model.seed,
            campaigns: sample.count(),
            law: model.law,
            nation: sample.nation.map(|nation| model.world.text(nation).to_owned()),
            assumptions: model.assumptions.clone(),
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

/// Explains the events that `event` waits for in vain, then those that they wait for, and says where the trails end.
fn go_back(
    inquiry: &mut Inquiry,
    event: EventId,
    awaited: Vec<EventId>,
    sample: &Sample,
) -> Result<(Vec<Explanation>, Vec<Remark>), Error> {
    // Only an event that never happened can be waited for in vain, so one program serves every step.
    let probed = Probed::new(inquiry.model, inquiry.silent());
    let (first, few) = (sample.campaigns.start, sample.count().div_ceil(UPSTREAM_SHARE));
    let smaller = Sample::of(0).over(first..first + few);
    let (mut seen, mut upstream, mut root_causes) = (vec![event], Vec::new(), Vec::new());
    // Each leads from the event that was asked about to one that is yet to be explained.
    let mut trails: Vec<Vec<EventId>> = awaited.into_iter().map(|next| vec![event, next]).collect();
    while !trails.is_empty() && upstream.len() < MAX_UPSTREAM {
        let known = seen.len();
        trails.retain(|trail| {
            root_causes.extend(circle(trail, inquiry.model));
            let next = trail[trail.len() - 1];
            let is_new = !seen.contains(&next) && seen.len() <= MAX_UPSTREAM;
            seen.extend(is_new.then_some(next));
            is_new
        });
        let found = inquiry.explain(&probed, &seen[known..], &smaller)?;
        for (trail, (explanation, awaited)) in std::mem::take(&mut trails).into_iter().zip(found) {
            root_causes.extend(if awaited.is_empty() { root_cause(&explanation) } else { Vec::new() });
            trails.extend(awaited.into_iter().map(|further| [trail.as_slice(), &[further]].concat()));
            upstream.push(explanation);
        }
    }
    root_causes.dedup();
    Ok((upstream, root_causes))
}

/// Says so, if a trail has come round to an event that is on it already.
fn circle(trail: &[EventId], model: &Model) -> Option<Remark> {
    let (last, earlier) = trail.split_last()?;
    let first = earlier.iter().position(|event| event == last)?;
    let ids: Vec<&str> = trail[first..].iter().map(|&id| model.event(id).id.as_str()).collect();
    let message = format!("These wait for one another, so none can be first: {}.", ids.join(" -> "));
    Some(Remark { message, position: Some(model.sources.position(model.event(*last).span)) })
}

/// What to mend in an event that never fires, given that it waits for no other.
fn root_cause(explanation: &Explanation) -> Vec<Remark> {
    if explanation.firings > 0.0 {
        return Vec::new();
    }
    let of_blocker = |blocker: &Blocker| Remark {
        message: format!("In `{}`, {}", explanation.event, blocker.verdict.message),
        position: blocker.verdict.position.clone(),
    };
    match explanation.blockers.is_empty() || explanation.eligibility.share > 0.0 && explanation.lapses == 0 {
        true => vec![Remark { message: explanation.summary.clone(), position: Some(explanation.position.clone()) }],
        false => explanation.blockers.iter().map(of_blocker).collect(),
    }
}
