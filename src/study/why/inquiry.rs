//! Plays campaigns with probes on some events, and explains each of them.

use foldhash::HashMap;

use super::answer::Explanation;
use super::clauses::Clauses;
use super::explain::Explainer;
use super::survey::Survey;
use super::trace::Tracer;
use crate::model::{EventId, Model};
use crate::sim::Simulator;
use crate::source::Error;
use crate::study::Sample;
use crate::study::links::Links;
use crate::study::tally::Tally;

/// A program that can read the clauses of some events.
pub struct Probed<'m> {
    simulator: Simulator,
    clauses: HashMap<EventId, Clauses<'m>>,
}

impl<'m> Probed<'m> {
    pub fn new(model: &'m Model, events: impl IntoIterator<Item = EventId>) -> Self {
        let mut probes = Vec::new();
        let clauses = events.into_iter().map(|id| (id, Clauses::new(model.event(id), model, &mut probes))).collect();
        Self { simulator: Simulator::new(Model { probes, ..model.clone() }), clauses }
    }
}

pub struct Inquiry<'m> {
    pub model: &'m Model,
    links: Links,
    /// Of the first and largest sample.
    tally: Option<Tally>,
}

impl<'m> Inquiry<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { model, links: Links::new(model), tally: None }
    }

    /// The events that never happened in the first sample.
    pub fn silent(&self) -> impl Iterator<Item = EventId> {
        let sums = self.tally.iter().flat_map(|tally| &tally.events);
        (0..).map(EventId).zip(sums).filter(|(_, sums)| sums.firings.sum == 0).map(|(id, _)| id)
    }

    /// Each explanation comes with the events that its own waits for in vain. They share one pass over the sample.
    pub fn explain(
        &mut self,
        probed: &Probed,
        events: &[EventId],
        sample: &Sample,
    ) -> Result<Vec<(Explanation, Vec<EventId>)>, Error> {
        if events.is_empty() {
            return Ok(Vec::new());
        }
        let (model, nation) = (self.model, sample.nation);
        let events: Vec<(EventId, &Clauses)> = events.iter().map(|id| (*id, &probed.clauses[id])).collect();
        let (surveys, tally) =
            Survey::take(&probed.simulator, &events, sample).map_err(|error| model.error(error.diagnostic))?;
        let (links, tally) = (&self.links, &*self.tally.get_or_insert(tally));
        let explain = |(&(id, clauses), survey): (&(EventId, &Clauses), &Survey)| {
            let (event, entity) = (model.event(id), nation.or(clauses.owner));
            let mut tracer = Tracer { model, event, links, tally, entity, follows: false, awaited: Vec::new() };
            (Explainer { id, event, model, nation, clauses, survey }.explain(&mut tracer), tracer.awaited)
        };
        Ok(events.iter().zip(&surveys).map(explain).collect())
    }
}
