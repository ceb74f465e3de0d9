//! Of the statements and events that could meet a need, which never come about.

use super::guards::{StatementAddress, way_to};
use super::observations::{Observations, Watched};
use super::reads::{Thing, ValueRead};
use super::wording::Wording;
use super::writers::Supply;
use crate::model::{EventId, History, KindId, Owner, Period, Rule, StatementKind, Symbol};
use crate::study::links::{Recipient, WriteSite};

/// No more statements than this are watched to see whether one of them runs.
const MAX_WATCHED: usize = 12;

/// Ways to meet one need, of which any would do.
#[derive(Default)]
pub struct Leads {
    /// Those that are not known to come about. The ones that get furthest are first.
    pub subjects: Vec<Watched>,
    /// Another does come about, or may.
    pub has_run: bool,
    /// What does not happen, if a statement among them never runs.
    pub outcome: String,
}

impl Observations<'_> {
    pub fn leads_to_value(&self, read: ValueRead, entity: Option<Symbol>, supply: &Supply) -> Leads {
        let (world, wording) = (&self.model.world, Wording(self));
        let (whom, outcome) = match read.thing {
            Thing::History(..) | Thing::WorldHistory(..) if read.want.as_truth() == Some(false) || supply.is_fixed => {
                return Leads::default();
            }
            Thing::History(history, event) | Thing::WorldHistory(history, event) => {
                let entity = entity.filter(|_| matches!(read.thing, Thing::History(..)));
                let whom = entity.filter(|&it| wording.kind_of(it) == Some(self.model.event(event).kind));
                let option = if let History::Chose(option) = history { Some(option) } else { None };
                let choice = option.map(|_| {
                    Watched::Statement(StatementAddress { owner: Owner::Event(event, option), index: None }, whom)
                });
                let subject = self.missing_event(event, whom).or(choice.filter(|&it| !self.has_run(it)));
                return Leads {
                    subjects: Vec::from_iter(subject),
                    has_run: subject.is_none(),
                    outcome: "it is not chosen".into(),
                };
            }
            Thing::Modifier(modifier) => {
                let (marker, name) = world.marker_of(modifier);
                let done = if read.want.as_truth() == Some(false) { marker.removed() } else { marker.added() };
                (entity, format!("`{name}` is not {done}"))
            }
            Thing::Variable(id) => {
                let variable = world.variable(id);
                // A link can be set from its other side, with another entity in scope.
                let whom =
                    entity.filter(|&it| wording.kind_of(it) == Some(variable.kind) && variable.inverse.is_none());
                (whom, format!("`{}` is not changed", world.terms.spelling.variable(variable)))
            }
            Thing::Journal(Some(_)) => (None, "the journal is not started".into()),
            _ => return Leads::default(),
        };
        let mut leads = self.leads(&supply.helpers, whom, outcome);
        if leads.has_run && !supply.adds_up {
            leads.subjects.clear();
        }
        leads
    }

    pub fn leads(&self, sites: &[WriteSite], whom: Option<Symbol>, outcome: String) -> Leads {
        let obstacles: Vec<Option<Watched>> = sites.iter().map(|site| self.obstacle_to(site, whom)).collect();
        let distinct: indexmap::IndexSet<Watched> = obstacles.iter().flatten().copied().collect();
        let (events, mut subjects): (Vec<Watched>, Vec<Watched>) =
            distinct.into_iter().partition(|it| matches!(it, Watched::Event(..)));
        let has_run = obstacles.contains(&None) || subjects.len() > MAX_WATCHED;
        subjects.truncate(MAX_WATCHED);
        Leads { subjects: [subjects, events].concat(), has_run, outcome }
    }

    fn missing_event(&self, event: EventId, whom: Option<Symbol>) -> Option<Watched> {
        [None, whom].into_iter().find(|&to| !self.has_happened(event, to)).map(|to| Watched::Event(event, to))
    }

    /// Whether a statement was seen to run, and if it fires an event, in time.
    fn has_run(&self, subject: Watched) -> bool {
        let watched = self.statements.get(&subject);
        watched.is_some_and(|(path, progress, _)| progress.steps[path.steps.len() - 1].whole().judged > progress.late)
    }

    /// What has to be looked into to see why a statement does not run for an entity; or nothing, if it does run.
    fn obstacle_to(&self, site: &WriteSite, whom: Option<Symbol>) -> Option<Watched> {
        let (address, whom) =
            (StatementAddress { owner: site.owner, index: Some(site.index) }, whom.filter(|_| !site.is_a_routine()));
        let own = whom.filter(|_| site.recipient == Recipient::Own);
        if let Some(subject) = site.owner.event().and_then(|event| self.missing_event(event, own)) {
            return Some(subject);
        }
        let is_begun = match site.owner {
            Owner::Event(event, Some(option)) => {
                let picks = self.tally.events[event.index()].options[option as usize].part.sum;
                picks > 0 && (whom.is_none() || self.model.event(event).options.len() == 1)
            }
            Owner::Event(_, None) => true,
            // A rule of another kind may find nobody to run for, and a yearly one no January.
            Owner::Rules => {
                let always_runs = |rule: &Rule| rule.kind <= KindId::NATION && rule.period >= Period::Month;
                !self.model.game.is_absent() || self.model.rules.iter().all(always_runs)
            }
            Owner::Action(_) | Owner::Unplayed(_) => false,
        };
        let is_delayed = matches!(site.statement.kind, StatementKind::Fire(_, Some(_), _));
        let is_sure = is_begun && !is_delayed && way_to(address, &self.links).len() == 1;
        Some(Watched::Statement(address, whom)).filter(|&subject| !is_sure && !self.has_run(subject))
    }
}
