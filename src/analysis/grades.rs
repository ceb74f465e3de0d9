//! How far each event's odds can be trusted: the stand-ins that it reads, and the nearest event above it that reads others.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::facts::Fact;
use super::problems::Warnings;
use super::reads::{stand_ins, walk_written};
use super::writes::{Runner, Writes};
use crate::model::{Basis, Event, EventId, Expr, Grade, Model, Need, Owner, StandInId, Through, Trigger};
use crate::source::Span;

/// What an event's odds can rest on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Doubt {
    StandIn(StandInId),
    UnknownWord,
}

/// Where a doubt comes from.
#[derive(Clone, Copy)]
struct DoubtSource {
    /// `None` for a rule or the game, which count as part of what they act on.
    event: Option<EventId>,
    /// Of an unknown word.
    span: Span,
    /// How many events lie between, counting the first.
    distance: u32,
}

/// All that settles whether an event comes by itself, and which option it gets.
fn conditions(event: &Event) -> impl Iterator<Item = &Expr> {
    let factors =
        event.mtth().into_iter().flat_map(|it| &it.factors).chain(event.options.iter().flat_map(|it| &it.factors));
    let willing = if let Trigger::Decision { willing } = &event.trigger { Some(willing) } else { None };
    let options = event.options.iter().flat_map(|option| [&option.when, &option.weight]);
    factors.flat_map(|factor| [&factor.when, &factor.value]).chain(options).chain(willing).chain([&event.eligibility])
}

fn doubts<'e>(exprs: impl Iterator<Item = &'e Expr>, model: &Model) -> Vec<(Doubt, Span)> {
    let exprs: Vec<&Expr> = exprs.collect();
    let mut unknown: Option<Span> = None;
    for expr in &exprs {
        walk_written(expr, &mut |part| unknown = unknown.or((part.basis == Basis::Unknown).then_some(part.span)));
    }
    let read = stand_ins(exprs, &model.game).into_iter().map(|it| (Doubt::StandIn(it), Span::default()));
    read.chain(unknown.map(|span| (Doubt::UnknownWord, span))).collect()
}

/// The events and the facts, with an edge from each to whatever depends on it.
#[derive(Default)]
struct DependencyGraph {
    heirs: Vec<Vec<u32>>,
    facts: HashMap<Fact, u32>,
    seeds: HashMap<Doubt, Vec<(u32, DoubtSource)>>,
}

impl DependencyGraph {
    fn new(model: &Model, writes: &Writes, needs: &[Need]) -> Self {
        let mut graph = Self { heirs: vec![Vec::new(); model.events.len()], ..Self::default() };
        for (id, event) in (0..).map(EventId).zip(&model.events) {
            let mut own = doubts(conditions(event), model);
            // These add that its country may have to come into being.
            needs[id.index()].for_each_leaf(&mut |need| {
                own.extend(need.stand_in().map(|it| (Doubt::StandIn(it), Span::default())));
            });
            if let Some(Grade::Assumed { stand_ins: caveats, .. }) = &event.grade {
                let ids = (0..).map(StandInId).zip(&model.game.stand_ins).filter(|it| caveats.contains(it.1));
                own.extend(ids.map(|it| (Doubt::StandIn(it.0), Span::default())));
            }
            graph.seed(id.0, own, Some(id), 0);
            let mut read = vec![Fact::Sent(id)];
            conditions(event).for_each(|it| walk_written(it, &mut |it| read.extend(Fact::read_by(it, None, model))));
            read.sort_unstable();
            read.dedup();
            read.into_iter().for_each(|fact| graph.connect(fact, id.0, model, writes));
        }
        graph
    }

    fn seed(&mut self, node: u32, doubts: Vec<(Doubt, Span)>, event: Option<EventId>, distance: u32) {
        for (doubt, span) in doubts {
            self.seeds.entry(doubt).or_default().push((node, DoubtSource { event, span, distance }));
        }
    }

    /// Makes `heir` depend on a fact, and that on all that brings it about.
    fn connect(&mut self, fact: Fact, heir: u32, model: &Model, writes: &Writes) {
        let mut pending = vec![(fact, heir)];
        while let Some((fact, heir)) = pending.pop() {
            if let Fact::Fired(event) | Fact::Chose(event, _) = fact {
                self.heirs[event.index()].push(heir);
            } else if let Some(&node) = self.facts.get(&fact) {
                self.heirs[node as usize].push(heir);
            } else {
                let node = self.heirs.len() as u32;
                self.facts.insert(fact, node);
                self.heirs.push(vec![heir]);
                for write in writes.of(fact) {
                    let around =
                        write.path.iter().flat_map(|it| it.guards().into_iter().map(|it| it.expr).chain(it.way_in()));
                    // To test a local is to test what it was given.
                    let read: Vec<&Expr> = around.chain(write.value.filter(|_| fact.is_local(model))).collect();
                    let mut own = doubts(read.iter().copied(), model);
                    if let Runner::Owner(Owner::Unplayed(index)) = write.runner {
                        own.push((Doubt::StandIn(model.game.unplayed[index].stand_in), Span::default()));
                    }
                    self.seed(node, own, write.runner.event(), write.runner.event().map_or(0, |_| 1));
                    pending.extend(write.runner.fact().map(|fact| (fact, node)));
                    for expr in read {
                        walk_written(expr, &mut |it| {
                            pending.extend(Fact::read_by(it, None, model).map(|it| (it, node)))
                        });
                    }
                }
            }
        }
    }

    /// By node: the nearest origin of a doubt.
    fn spread(&self, doubt: Doubt, events: usize) -> Vec<Option<DoubtSource>> {
        let mut origins: Vec<Option<DoubtSource>> = vec![None; self.heirs.len()];
        let mut seeds = self.seeds.get(&doubt).cloned().unwrap_or_default();
        seeds.sort_by_key(|seed| (seed.1.distance, seed.1.event.is_none()));
        let mut queue = VecDeque::from(seeds);
        while let Some((node, origin)) = queue.pop_front() {
            if origins[node as usize].is_some() {
                continue;
            }
            origins[node as usize] = Some(origin);
            let heirs = self.heirs[node as usize].iter().filter(|&&heir| origins[heir as usize].is_none());
            match node as usize {
                index if index < events => {
                    let origin = DoubtSource {
                        event: origin.event.or(Some(EventId(node))),
                        distance: origin.distance + 1,
                        ..origin
                    };
                    queue.extend(heirs.map(|&heir| (heir, origin)));
                }
                _ => heirs.for_each(|&heir| queue.push_front((heir, origin))),
            }
        }
        origins
    }
}

/// By event. The grade that a front end gave holds only its caveats about the event itself.
pub fn find(model: &Model, writes: &Writes, needs: &[Need], warnings: &Warnings) -> Vec<Option<Grade>> {
    let count = model.events.len();
    if model.events.iter().all(|event| event.grade.is_none()) {
        return vec![None; count];
    }
    let graph = DependencyGraph::new(model, writes, needs);
    let unknown = graph.spread(Doubt::UnknownWord, count);
    let spread = |index: usize| graph.spread(Doubt::StandIn(StandInId(index as u16)), count);
    let origins: Vec<(&String, Vec<Option<DoubtSource>>)> =
        model.game.stand_ins.iter().zip((0..).map(spread)).collect();
    let grade = |(index, event): (usize, &Event)| {
        event.grade.as_ref()?;
        if let Some(DoubtSource { span, .. }) = unknown[index] {
            let span = warnings.within(span).and_then(|warning| warnings.all[warning].span).unwrap_or(span);
            return Some(Grade::Blocked { key: model.sources.text(span).to_owned(), span });
        }
        let reaching = || origins.iter().filter_map(|(name, origins)| Some((*name, origins[index]?)));
        let is_own = |origin: &DoubtSource| origin.event.is_none_or(|event| event.index() == index);
        let mut stand_ins: Vec<String> = reaching().filter(|it| is_own(&it.1)).map(|it| it.0.clone()).collect();
        stand_ins.sort_unstable();
        let nearest = reaching().filter(|it| !is_own(&it.1)).min_by_key(|it| (it.1.distance, it.1.event));
        let through = nearest.and_then(|it| it.1.event).map(|event| {
            let mut stand_ins: Vec<String> =
                reaching().filter(|it| it.1.event == Some(event)).map(|it| it.0.clone()).collect();
            stand_ins.sort_unstable();
            Through { event, stand_ins }
        });
        Some(if stand_ins.is_empty() && through.is_none() {
            Grade::Exact
        } else {
            Grade::Assumed { stand_ins, through }
        })
    };
    model.events.iter().enumerate().map(grade).collect()
}
