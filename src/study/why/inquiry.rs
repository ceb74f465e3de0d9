//! Plays campaigns to watch events and statements, and keeps what they showed.

use foldhash::HashMap;

use super::condition::Probes;
use super::guards::{Address, Path, PathWatcher, Progress, add_checkpoints};
use super::survey::{Plan, Survey, Surveyor};
use crate::model::{EventId, Model, Symbol};
use crate::sim::Simulator;
use crate::source::Error;
use crate::study::Sample;
use crate::study::batch::{Both, Each};
use crate::study::counter::{Counter, Ledger};
use crate::study::links::{Deed, Links, Need, needs};
use crate::study::tally::Tally;

/// To save compiling again for each step back, this many events that may lie further back are watched at the same time.
const LOOK_AHEAD: usize = 12;

/// Something that may never happen: at all, or for one entity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    Event(EventId, Option<Symbol>),
    Statement(Address, Option<Symbol>),
}

pub struct Inquiry<'m> {
    pub model: &'m Model,
    pub links: Links<'m>,
    /// Of every event and all nations, over the whole sample.
    pub tally: Tally,
    pub events: HashMap<Subject, (Plan, Survey)>,
    /// Each with the number of campaigns that it was watched in.
    pub statements: HashMap<Subject, (Path, Progress, u64)>,
}

impl<'m> Inquiry<'m> {
    /// Watches one event through the whole sample.
    pub fn open(model: &'m Model, event: EventId, sample: &Sample) -> Result<Self, Error> {
        let (events, statements) = Default::default();
        let mut inquiry =
            Self { model, links: Links::new(model), tally: Tally::new(model, sample), events, statements };
        inquiry.tally = inquiry.watch(&[Subject::Event(event, sample.nation)], sample)?;
        Ok(inquiry)
    }

    /// Whether an event happened in any campaign: to anyone, or to one entity.
    pub fn has_happened(&self, event: EventId, to: Option<Symbol>) -> bool {
        let sums = &self.tally.events[event.index()];
        to.map_or(sums.firings.sum > 0, |entity| sums.of_entity(entity.0).firings > 0)
    }

    /// Adds the events that never happened and that the subjects may be waiting for, the nearest first.
    pub fn look_ahead(&self, subjects: &mut Vec<Subject>) {
        let (most, mut next) = (subjects.len() + LOOK_AHEAD, 0);
        while let Some(&subject) = subjects.get(next) {
            next += 1;
            let Subject::Event(id, _) = subject else { continue };
            let needed = needs(&self.model.event(id).eligibility).into_iter().filter_map(|need| match need {
                Need::Firing(event) => Some(event),
                Need::Modifier(modifier) => self.links.events(Deed::Adds(modifier)).next(),
            });
            for event in self.links.events(Deed::Fires(id)).take(2).chain(needed) {
                let further = Subject::Event(event, None);
                let is_new = !subjects.contains(&further) && !self.events.contains_key(&further);
                subjects
                    .extend((is_new && subjects.len() < most && !self.has_happened(event, None)).then_some(further));
            }
        }
    }

    /// Plays a sample once for all the subjects, and returns its tally.
    pub fn watch(&mut self, subjects: &[Subject], sample: &Sample) -> Result<Tally, Error> {
        let (model, mut probes, mut plans, mut paths) = (self.model, Probes::default(), Vec::new(), Vec::new());
        for &subject in subjects {
            match subject {
                Subject::Event(id, whom) => plans.push(Plan::new(id, whom, model, &mut probes)),
                Subject::Statement(address, whom) => paths.push(Path::new(address, whom, model, &mut probes)),
            }
        }
        let mut probed = Model { probes: probes.0, ..model.clone() };
        add_checkpoints(&mut probed, &paths);
        let (simulator, everyone) = (Simulator::new(probed), Sample { nation: None, ..sample.clone() });
        let observer = || {
            let surveyors = plans.iter().map(|plan| Surveyor::new(plan, model)).collect();
            Both(Counter::new(model, None), Both(Each(surveyors), PathWatcher::new(&paths, model)))
        };
        let workers = sample.watch(
            &simulator,
            || Ledger::new(model, &everyone),
            observer,
            |ledger, Both(counter, Both(Each(surveyors), _)), ending| {
                counter.conclude(ledger, ending);
                counter.settle(ledger, ending);
                surveyors.iter_mut().for_each(Surveyor::end_campaign);
            },
        );
        let (mut surveys, mut progress, mut tallies) = (Vec::new(), Vec::new(), Vec::new());
        for (ledger, observers) in workers.map_err(|error| model.error(error.diagnostic))? {
            let mut counters = Vec::new();
            for Both(counter, Both(Each(surveyors), watcher)) in observers {
                counters.push(counter);
                gather(&mut surveys, surveyors.into_iter().map(Surveyor::finish).collect(), Survey::merge);
                gather(&mut progress, watcher.finish(), Progress::merge);
            }
            tallies.push(ledger.close(counters));
        }
        let (events, statements): (Vec<Subject>, Vec<Subject>) =
            subjects.iter().partition(|it| matches!(it, Subject::Event(..)));
        let tally = Tally::join(tallies);
        self.events.extend(events.into_iter().zip(plans.into_iter().zip(surveys)));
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
