//! Follows each impossible event back to what has to be mended.

use indexmap::{IndexMap, IndexSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use smallvec::SmallVec;

use super::facts::Fact;
use super::fixed_point::FixedPoint;
use super::shape::Wanted;
use super::solve::Obstacle;
use super::writes::{Awaited, Runner, Write, Writes};
use crate::model::{EventId, KindId, Model, Owner, Role, Trigger};
use crate::source::Span;

type Hasher = foldhash::fast::RandomState;

/// An event that several causes keep away is listed under no more than this many, which keeps the work linear.
const MAX_CAUSES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    /// Tests wait for something that no statement does.
    NeverWritten(Awaited),
    /// The test at this place cannot come out right, though what it reads is written, or never changes.
    Test(Span),
    Conflict(Span, Span),
    /// Nothing sends an event that has to be sent.
    Unsent(EventId),
    /// No entity that could have this event ever exists.
    NoRecipient(EventId),
    /// No entity of this kind ever exists.
    Nobody(KindId),
    /// Events wait for one another. This is the first of them.
    Cycle(EventId),
}

pub struct RootCause<'m> {
    pub root: Root,
    /// The tests that fail for it.
    pub tests: Vec<Wanted<'m>>,
    /// The events that it keeps from ever coming. Any that the root names are first.
    pub events: Vec<EventId>,
    /// For a cycle: how many of those, from the first, are in it.
    pub in_cycle: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Event(EventId),
    Awaited(Awaited),
    Root(Root),
}

/// An edge leads from something that never happens to a reason for that.
struct Tracer<'a, 'm> {
    model: &'m Model,
    fixed: &'a FixedPoint<'m>,
    writes: &'a Writes<'m>,
    nodes: IndexSet<Node, Hasher>,
    tests: IndexMap<Root, Vec<Wanted<'m>>, Hasher>,
    /// Whether a write that never runs could have been what each waits for.
    has_dead_write: IndexMap<Awaited, bool, Hasher>,
}

pub fn find<'m>(model: &'m Model, fixed: &FixedPoint<'m>, writes: &Writes<'m>) -> Vec<RootCause<'m>> {
    let impossible = (0..).map(EventId).zip(&fixed.allowances).filter(|it| it.1.is_none()).map(|it| Node::Event(it.0));
    let (nodes, tests, has_dead_write) = (impossible.collect(), IndexMap::default(), IndexMap::default());
    let mut tracer = Tracer { model, fixed, writes, nodes, tests, has_dead_write };
    let (mut graph, mut done) = (DiGraphMap::<usize, (), Hasher>::default(), 0);
    while let Some(&node) = tracer.nodes.get_index(done) {
        graph.add_node(done);
        for reason in tracer.reasons(node) {
            graph.add_edge(done, tracer.nodes.insert_full(reason).0, ());
        }
        done += 1;
    }

    // Reasons come before what they explain.
    let mut causes_of = vec![SmallVec::<[usize; MAX_CAUSES]>::new(); tracer.nodes.len()];
    let mut causes: Vec<RootCause> = Vec::new();
    for mut component in kosaraju_scc(&graph) {
        component.sort_unstable();
        let event = |&node: &usize| if let Node::Event(event) = tracer.nodes[node] { Some(event) } else { None };
        let events: Vec<EventId> = component.iter().filter_map(event).collect();
        let mut own = SmallVec::new();
        for &cause in component.iter().flat_map(|&node| graph.neighbors(node)).flat_map(|next| &causes_of[next]) {
            own.extend((own.len() < MAX_CAUSES && !own.contains(&cause)).then_some(cause));
        }
        let root = match tracer.nodes[component[0]] {
            Node::Root(root) => Some(root),
            _ if !own.is_empty() => None,
            Node::Event(first) => Some(Root::Cycle(first)),
            Node::Awaited(awaited) => Some(Root::NeverWritten(awaited)),
        };
        if let Some(root) = root {
            own.push(causes.len());
            let tests = match root {
                Root::Cycle(first) => fixed.barred[&(first, None)].iter().filter_map(Obstacle::test).collect(),
                _ => tracer.tests.swap_remove(&root).unwrap_or_default(),
            };
            causes.push(RootCause { root, tests, events: Vec::new(), in_cycle: events.len() });
        }
        own.iter().for_each(|&cause| causes[cause].events.extend(&events));
        component.iter().for_each(|&node| causes_of[node] = own.clone());
    }
    for cause in &mut causes {
        let is_listed = |event: &EventId| model.event(*event).role != Role::Internal;
        cause.in_cycle = cause.events.iter().take(cause.in_cycle).filter(|it| is_listed(it)).count();
        cause.events.retain(is_listed);
    }
    causes.retain(|cause| !cause.events.is_empty());
    for cause in &mut causes {
        let leading = cause.in_cycle.max(matches!(cause.root, Root::Unsent(_) | Root::NoRecipient(_)).into());
        cause.events[leading..].sort_unstable_by_key(|&event| model.event(event).span);
    }
    causes
}

impl<'m> Tracer<'_, 'm> {
    fn reasons(&mut self, node: Node) -> Vec<Node> {
        let (fixed, writes) = (self.fixed, self.writes);
        match node {
            Node::Root(_) => Vec::new(),
            Node::Event(id) => {
                let (event, sent) = (self.model.event(id), Awaited::any(Fact::Sent(id)));
                let obstacles = fixed.barred.get(&(id, None)).map_or(&[][..], Vec::as_slice);
                let mut reasons = self.behind_all(obstacles);
                // To send it is no help if it would then lapse for the same reason.
                let would_lapse = event.when_fired.eligibility && !matches!(event.trigger, Trigger::FiredOnly);
                reasons.extend((!would_lapse && self.has_dead_write(sent)).then_some(Node::Awaited(sent)));
                let is_unsent = matches!(event.trigger, Trigger::FiredOnly) && writes.of(sent.fact).is_empty();
                let own = if is_unsent { Root::Unsent(id) } else { Root::NoRecipient(id) };
                if reasons.is_empty() { vec![Node::Root(own)] } else { reasons }
            }
            Node::Awaited(Awaited { fact: Fact::Fired(event), .. }) => vec![Node::Event(event)],
            Node::Awaited(Awaited { fact: Fact::Chose(event, option), .. }) => {
                self.before(Runner::Owner(Owner::Event(event, Some(option)))).unwrap_or_default()
            }
            Node::Awaited(awaited) => {
                let dead = awaited.writes(writes).filter(|write| is_dead(write, fixed));
                let reasons = |write: &Write| {
                    let closed = || write.path.iter().find_map(|block| fixed.closed.get(&block.key()));
                    self.before(write.runner).or_else(|| Some(self.behind_all(closed()?))).unwrap_or_default()
                };
                dead.flat_map(reasons).collect()
            }
        }
    }

    /// Why a runner's statements are never come to, if they are not.
    fn before(&mut self, runner: Runner) -> Option<Vec<Node>> {
        let owner = match runner {
            Runner::Owner(owner) => owner,
            Runner::Procedure(called) => {
                return (!self.fixed.has_come_about(called)).then(|| vec![Node::Awaited(Awaited::any(called))]);
            }
        };
        match owner {
            Owner::Event(event, _) if self.fixed.allowances[event.index()].is_none() => Some(vec![Node::Event(event)]),
            Owner::Event(event, Some(option)) => Some(self.behind_all(self.fixed.barred.get(&(event, Some(option)))?)),
            _ => None,
        }
    }

    fn behind_all(&mut self, obstacles: &[Obstacle<'m>]) -> Vec<Node> {
        obstacles.iter().flat_map(|&obstacle| self.behind(obstacle)).collect()
    }

    fn behind(&mut self, obstacle: Obstacle<'m>) -> Vec<Node> {
        let test = match obstacle {
            Obstacle::Conflict(first, second) => return vec![Node::Root(Root::Conflict(first, second))],
            Obstacle::Nobody(kind) => {
                let made = self.model.world.kind(kind).exists.map(Awaited::truth).filter(|&it| self.has_dead_write(it));
                return vec![made.map_or(Node::Root(Root::Nobody(kind)), Node::Awaited)];
            }
            Obstacle::Test(test) => test,
        };
        let mut awaited = Awaited::through_locals(test, self.writes, self.model);
        let dead: Vec<Node> =
            awaited.iter().filter(|&&it| self.has_dead_write(it)).map(|&it| Node::Awaited(it)).collect();
        if !dead.is_empty() {
            return dead;
        }
        awaited.retain(|it| !it.fact.is_local(self.model));
        let root = match awaited[..] {
            [only] if only.is_never_written(self.writes) => Root::NeverWritten(only),
            _ => Root::Test(test.place()),
        };
        self.tests.entry(root).or_default().push(test);
        vec![Node::Root(root)]
    }

    fn has_dead_write(&mut self, awaited: Awaited) -> bool {
        let fixed = self.fixed;
        *self.has_dead_write.entry(awaited).or_insert_with(|| match awaited.fact {
            Fact::Fired(event) => fixed.allowances[event.index()].is_none(),
            Fact::Chose(event, option) => {
                fixed.allowances[event.index()].is_none() || fixed.barred.contains_key(&(event, Some(option)))
            }
            _ => awaited.writes(self.writes).any(|write| is_dead(write, fixed)),
        })
    }
}

fn is_dead(write: &Write, fixed: &FixedPoint) -> bool {
    !fixed.ran.contains_key(&std::ptr::from_ref(write.statement))
}
