//! Why an event fires when it does, or never does.

mod answer;
mod chain;
mod clauses;
mod explain;
mod survey;
mod trace;

use std::collections::VecDeque;

pub use answer::{
    Blocker, Chain, ChainLink, Clause, Eligibility, Explanation, FactorUse, OptionWeights, Pace, Remark, Why,
};

use super::links::Links;
use super::tally::Tally;
use super::{Chronicle, Sample};
use crate::model::{EventId, KindId, Model};
use crate::sim::Simulator;
use crate::source::{Diagnostic, Error};
use clauses::Clauses;
use explain::Explainer;
use survey::Survey;
use trace::Tracer;

/// How many events back the trail is followed.
const MAX_UPSTREAM: usize = 12;
/// Each of them is looked at in this share of the campaigns, so that they cost less together than the first.
const UPSTREAM_SHARE: u64 = 40;

impl Why {
    /// Looks into an event over a sample of campaigns.
    pub fn measure(simulator: &Simulator, event: EventId, sample: &Sample) -> Result<Self, Error> {
        let model = simulator.model();
        let mut inquiry = Inquiry { simulator, links: Links::new(model), tally: None };
        let (asked, awaited) = inquiry.explain(event, sample)?;
        let mut root_causes = if awaited.is_empty() { root_cause(&asked) } else { Vec::new() };

        let few = sample.count().div_ceil(UPSTREAM_SHARE);
        let smaller = Sample {
            nation: None,
            progress: &|| (),
            ..sample.over(sample.campaigns.start..sample.campaigns.start + few)
        };
        let (mut seen, mut upstream) = (vec![event], Vec::new());
        let mut queue: VecDeque<(EventId, Vec<EventId>)> =
            awaited.into_iter().map(|next| (next, vec![event])).collect();
        while let Some((next, waiting)) = queue.pop_front().filter(|_| upstream.len() < MAX_UPSTREAM) {
            if let Some(first) = waiting.iter().position(|&earlier| earlier == next) {
                let circle: Vec<&str> =
                    waiting[first..].iter().chain([&next]).map(|&id| model.event(id).id.as_str()).collect();
                let message = format!("These wait for one another, so none can be first: {}.", circle.join(" -> "));
                root_causes.push(Remark { message, position: Some(model.sources.position(model.event(next).span)) });
            } else if !seen.contains(&next) {
                seen.push(next);
                let (explanation, awaited) = inquiry.explain(next, &smaller)?;
                root_causes.extend(if awaited.is_empty() { root_cause(&explanation) } else { Vec::new() });
                queue.extend(awaited.into_iter().map(|further| (further, [waiting.as_slice(), &[next]].concat())));
                upstream.push(explanation);
            }
        }
        root_causes.dedup();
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

struct Inquiry<'s> {
    simulator: &'s Simulator,
    links: Links,
    /// Of the first and largest sample.
    tally: Option<Tally>,
}

impl Inquiry<'_> {
    /// Also gives the events that it waits for in vain.
    fn explain(&mut self, id: EventId, sample: &Sample) -> Result<(Explanation, Vec<EventId>), Error> {
        let model = self.simulator.model();
        let event = model.event(id);
        if sample.nation.is_some() && event.kind != KindId::NATION {
            let diagnostic = Diagnostic::error("nation", format!("`{}` happens to provinces, not nations", event.id));
            return Err(model.error(diagnostic.at(event.span).help("ask about it without `--nation`")));
        }
        let clauses = Clauses::new(event, model);
        let probed = Simulator::new(Model { probes: clauses.probes.clone(), ..model.clone() });
        let (survey, tally) =
            Survey::take(&probed, id, &clauses, sample).map_err(|error| model.error(error.diagnostic))?;
        let (tally, entity) = (self.tally.get_or_insert(tally), sample.nation.or(clauses.owner));
        let mut tracer = Tracer { model, links: &self.links, tally, entity, follows: false, awaited: Vec::new() };
        let explanation = Explainer { id, event, model, nation: sample.nation, clauses: &clauses, survey: &survey }
            .explain(&mut tracer);
        Ok((explanation, tracer.awaited))
    }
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
