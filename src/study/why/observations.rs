//! Plays campaigns to watch events and statements, and keeps what they showed.

use foldhash::HashMap;

use super::condition::Probes;
use super::event_stats::{EventStats, EventWatcher, Plan};
use super::guards::{GuardPath, PathWatcher, Progress, StatementAddress, add_checkpoints};
use crate::model::{EventId, Model, Symbol, WriteKind};
use crate::sim::Simulator;
use crate::source::Error;
use crate::study::Sample;
use crate::study::batch::{Both, Each};
use crate::study::counter::{Counter, ThreadTally};
use crate::study::links::{Links, Prerequisite, prerequisites};
use crate::study::tally::Tally;

/// To save compiling again for each step back, this many events that may lie further back are watched at the same time.
const LOOK_AHEAD: usize = 12;

/// Something that may never happen: at all, or for one entity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Watched {
    Event(EventId, Option<Symbol>),
    Statement(StatementAddress, Option<Symbol>),
}

pub struct Observations<'m> {
    pub model: &'m Model,
    pub links: Links<'m>,
    /// Of every event and all nations, over the whole sample.
    pub tally: Tally,
    pub events: HashMap<Watched, (Plan, EventStats)>,
    /// Each with the number of campaigns that it was watched in.
    pub statements: HashMap<Watched, (GuardPath, Progress, u64)>,
}

impl<'m> Observations<'m> {
    /// Watches one event through the whole sample.
    pub fn open(model: &'m Model, event: EventId, sample: &Sample) -> Result<Self, Error> {
        let (events, statements) = Default::default();
        let mut observations =
            Self { model, links: Links::new(model), tally: Tally::new(model, sample), events, statements };
        observations.tally = observations.watch(&[Watched::Event(event, sample.nation)], sample)?;
        Ok(observations)
    }

    /// Whether an event happened in any campaign, or before their save: to anyone, or to one entity.
    pub fn has_happened(&self, event: EventId, to: Option<Symbol>) -> bool {
        let sums = &self.tally.events[event.index()];
        to.map_or(sums.firings.sum > 0, |entity| sums.of_entity(entity.0).firings > 0)
            || self.model.past(event).iter().any(|past| to.is_none_or(|entity| entity == past.entity))
    }

    /// Adds the events that never happened and that the subjects may be waiting for, the nearest first.
    pub fn look_ahead(&self, subjects: &mut Vec<Watched>) {
        let (most, mut next) = (subjects.len() + LOOK_AHEAD, 0);
        while let Some(&subject) = subjects.get(next) {
            next += 1;
            let Watched::Event(id, _) = subject else { continue };
            let needed = prerequisites(&self.model.event(id).eligibility).into_iter().filter_map(|prerequisite| {
                match prerequisite {
                    Prerequisite::Firing(event) => Some(event),
                    Prerequisite::Modifier(modifier) => self.links.events(WriteKind::Adds(modifier)).next(),
                }
            });
            for event in self.links.events(WriteKind::Fires(id)).take(2).chain(needed) {
                let further = Watched::Event(event, None);
                let is_new = !subjects.contains(&further) && !self.events.contains_key(&further);
                subjects
                    .extend((is_new && subjects.len() < most && !self.has_happened(event, None)).then_some(further));
            }
        }
    }

    /// Plays a sample once for all the subjects, and returns its tally.
    pub fn watch(&mut self, subjects: &[Watched], sample: &Sample) -> Result<Tally, Error> {
        let (model, mut probes, mut plans, mut paths) = (self.model, Probes::default(), Vec::new(), Vec::new());
        for &subject in subjects {
            match subject {
                Watched::Event(id, whom) => plans.push(Plan::new(id, whom, &self.links, &mut probes)),
                Watched::Statement(address, whom) => {
                    paths.push(GuardPath::new(address, whom, &self.links, &mut probes))
                }
            }
        }
        let mut probed = Model { probes: probes.0, ..model.clone() };
        add_checkpoints(&mut probed, &paths, &self.links.unfolding);
        let (simulator, everyone) = (Simulator::new(probed), Sample { nation: None, ..sample.clone() });
        let observer = || {
            let event_watchers = plans.iter().map(|plan| EventWatcher::new(plan, model)).collect();
            Both(Counter::new(model, None), Both(Each(event_watchers), PathWatcher::new(&paths, model)))
        };
        let workers = sample.watch(
            &simulator,
            || ThreadTally::new(model, &everyone),
            observer,
            |thread_tally, Both(counter, Both(Each(event_watchers), _)), ending| {
                counter.conclude(thread_tally, ending);
                counter.settle(thread_tally, ending);
                event_watchers.iter_mut().for_each(EventWatcher::end_campaign);
            },
        );
        let (mut all_stats, mut progress, mut tallies) = (Vec::new(), Vec::new(), Vec::new());
        for (thread_tally, observers) in workers.map_err(|error| model.error(error.diagnostic))? {
            let mut counters = Vec::new();
            for Both(counter, Both(Each(event_watchers), watcher)) in observers {
                counters.push(counter);
                gather(
                    &mut all_stats,
                    event_watchers.into_iter().map(EventWatcher::finish).collect(),
                    EventStats::merge,
                );
                gather(&mut progress, watcher.finish(), Progress::merge);
            }
            tallies.push(thread_tally.close(counters));
        }
        let (events, statements): (Vec<Watched>, Vec<Watched>) =
            subjects.iter().partition(|it| matches!(it, Watched::Event(..)));
        let tally = Tally::join(tallies);
        self.events.extend(events.into_iter().zip(plans.into_iter().zip(all_stats)));
        let watched = paths.into_iter().zip(progress).map(|(path, progress)| (path, progress, tally.campaigns));
        self.statements.extend(statements.into_iter().zip(watched));
        Ok(tally)
    }
}

/// Adds one observer's sums to those of the others.
fn gather<T>(wholes: &mut Vec<T>, parts: Vec<T>, merge: impl Fn(&mut T, &T)) {
    if wholes.is_empty() {
        *wholes = parts;
    } else {
        wholes.iter_mut().zip(&parts).for_each(|(whole, part)| merge(whole, part));
    }
}
