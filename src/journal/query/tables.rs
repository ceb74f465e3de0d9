//! Answers many queries at many steps, in one replay of the journal; `reachable` needs another before it.

use std::ops::ControlFlow;

use foldhash::HashSet;

use super::areas::AreaTracker;
use super::reach::Reachability;
use super::validate::{AtStep, place_of};
use super::{Answer, Query};
use crate::journal::Journal;
use crate::journal::syntax::{self, Binder, Path};
use crate::journal::world::{DecisionId, Name, Names, Place, Standing, World};

/// A query with its names looked up, and whatever it carries from one sampled step to the next.
enum Probe<'q> {
    Step,
    Position,
    Ended,
    Visited(Option<Place>),
    Seen(Option<Place>),
    HasCapability(Name),
    Tokens(Name),
    Mechanism(Option<Path<'q>>),
    Satisfies(&'q str),
    CanTake(Option<Place>, Name),
    /// Its number in [`Reachability`].
    Reachable(usize),
    InZone(Name),
    ZoneExplored {
        members: HashSet<DecisionId>,
        visited: usize,
    },
}

impl Journal {
    /// For each query, the indexes into `steps` at which its answer changes, and the new answers; the first is at 0.
    ///
    /// `steps` must be in order, and may repeat. A step past the last one counts as the last. At step 0 nothing is
    /// known, held or reachable. A query that [`validate`](Self::validate) refuses is about something never known.
    pub fn tables(&self, queries: &[Query], steps: &[usize]) -> Vec<Vec<(usize, Answer)>> {
        let mut tables = vec![Vec::new(); queries.len()];
        if queries.is_empty() {
            return tables;
        }
        let mut survey = AreaTracker::default();
        let reaches = queries.iter().any(|query| matches!(query, Query::Reachable(_)));
        if reaches {
            self.sample(steps, true, |_, _, before, now| survey.advance(before, now));
        }
        let mut reach = Reachability::new(survey.areas());
        let mut probes: Vec<Probe> = queries.iter().map(|query| self.probe(query, &mut reach)).collect();
        let compares = reaches || queries.iter().any(|query| matches!(query, Query::ZoneExplored(_)));
        self.sample(steps, compares, |index, step, before, now| {
            if compares {
                reach.advance(before, now);
                count_visits(&mut probes, before, now);
            }
            for (probe, table) in probes.iter().zip(&mut tables) {
                let answer = probe.answer(step, now, &self.names, &reach);
                if table.last().is_none_or(|(_, latest)| *latest != answer) {
                    table.push((index, answer));
                }
            }
        });
        tables
    }

    /// Shows `watch` each distinct one of `steps`: its first index, its number, the world of the one before, and its
    /// own. Holding on to a world makes the reader unshare what it changes next, so that of the one before is kept
    /// only for a `watch` that `compares`.
    fn sample(&self, steps: &[usize], compares: bool, mut watch: impl FnMut(usize, usize, &World, &World)) {
        let (nothing, mut before, mut index) = (World::default(), World::default(), 0);
        let last = self.step_count() - 1;
        self.replay(|step, world| {
            let due = steps[index..].iter().take_while(|&&sampled| sampled.min(last) <= step).count();
            if due > 0 {
                let world = if step == 0 { &nothing } else { world };
                watch(index, step, &before, world);
                if compares {
                    before = world.clone();
                }
            }
            index += due;
            if index == steps.len() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    }

    fn probe<'q>(&self, query: &'q Query, reach: &mut Reachability) -> Probe<'q> {
        let (names, graph) = (&self.names, &self.world.graph);
        let place = |text| syntax::path(text, 1).ok().map(|path| place_of(names, &path));
        match query {
            Query::Step => Probe::Step,
            Query::Position => Probe::Position,
            Query::Ended => Probe::Ended,
            Query::Visited(decision) => Probe::Visited(place(decision)),
            Query::Seen(decision) => Probe::Seen(place(decision)),
            Query::HasCapability(capability) => Probe::HasCapability(names.find(capability)),
            Query::Tokens(token) => Probe::Tokens(names.find(token)),
            Query::Mechanism(mechanism) => Probe::Mechanism(syntax::path(mechanism, 2).ok()),
            Query::Satisfies(requirement) => Probe::Satisfies(requirement),
            Query::CanTake(decision, way) => Probe::CanTake(place(decision), names.find(way)),
            Query::Reachable(decision) => Probe::Reachable(reach.add_goal(place(decision))),
            Query::InZone(zone) => Probe::InZone(names.find(zone)),
            Query::ZoneExplored(zone) => {
                let members = graph.zone_named(names.find(zone)).into_iter().flat_map(|it| graph.decisions_within(it));
                Probe::ZoneExplored { members: members.collect(), visited: 0 }
            }
        }
    }
}

fn count_visits(probes: &mut [Probe], before: &World, now: &World) {
    let is_visited = |standing: Option<&Standing>| standing.is_some_and(|standing| standing.status.is_visited());
    before.state.standings.compare(&now.state.standings, |decision, old, new| {
        if is_visited(old) == is_visited(new) {
            return;
        }
        for probe in &mut *probes {
            if let Probe::ZoneExplored { members, visited } = probe
                && members.contains(&decision)
            {
                *visited = if is_visited(new) { *visited + 1 } else { *visited - 1 };
            }
        }
    });
}

impl Probe<'_> {
    fn answer(&self, step: usize, world: &World, names: &Names, reach: &Reachability) -> Answer {
        let World { graph, state } = world;
        let matching = |place: Option<Place>| place.into_iter().flat_map(|place| graph.matching(place));
        let mut binder = AtStep { graph, names };
        match *self {
            Self::Step => Answer::Number(step as f64),
            Self::Position => {
                Answer::Text(world.position().and_then(|at| graph[at].name).map_or("", |name| &names[name]).to_owned())
            }
            Self::Ended => Answer::Bool(world.is_at_an_ending()),
            Self::Visited(place) => Answer::Bool(matching(place).any(|id| state.status(id).is_visited())),
            Self::Seen(place) => Answer::Bool(matching(place).next().is_some()),
            Self::HasCapability(name) => Answer::Bool(state.capabilities.contains(&name)),
            Self::Tokens(name) => Answer::Number(state.token_count(name) as f64),
            Self::Mechanism(ref path) => {
                let mechanism = path.as_ref().and_then(|path| binder.mechanism(path).ok());
                Answer::Text(names[mechanism.map_or(Name::OFF, |id| state.mechanism(id))].to_owned())
            }
            Self::Satisfies(text) => {
                Answer::Bool(syntax::requirement(text, &mut binder).is_ok_and(|requirement| world.meets(&requirement)))
            }
            Self::CanTake(place, way) => {
                Answer::Bool(matching(place).filter_map(|id| graph.exit(id, way)).any(|id| world.can_take(id)))
            }
            Self::Reachable(goal) => Answer::Bool(world.position().is_some_and(|from| reach.leads_to(goal, from))),
            Self::InZone(name) => Answer::Bool(
                world.position().zip(graph.zone_named(name)).is_some_and(|(at, it)| graph.is_within(at, it)),
            ),
            Self::ZoneExplored { ref members, visited } => Answer::Number(visited as f64 / members.len().max(1) as f64),
        }
    }
}
