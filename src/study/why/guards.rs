//! What stands between an owner and one of its statements, and how far campaigns get along that way.

use std::sync::Arc;

use foldhash::HashMap;

use super::condition::{ClauseRole, Condition, ConditionBuilder, Probes};
use super::judge::{ConditionCounter, PartCounts, SeenRange};
use crate::model::{
    Binary, Date, EventId, Expr, ExprKind, Model, Owner, Statement, StatementKind, Symbol, Target, Unit,
};
use crate::sim::{Frame, Observer, View};
use crate::source::Span;
use crate::study::links::Links;
use crate::study::unfolding::Unfolding;

/// A statement, by its owner and its [`index`](crate::study::links::WriteSite::index). With no index, the start of an option.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StatementAddress {
    pub owner: Owner,
    pub index: Option<u32>,
}

/// Where a checkpoint goes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum CheckpointSite {
    BeforeChoice(EventId),
    Before(StatementAddress),
}

/// A statement on the way to another: its index, and which of its bodies leads on.
type Enclosure<'m> = (u32, &'m Statement, usize);

/// The statements around the one at an address, from the outside in, and then that one.
pub fn way_to<'m>(address: StatementAddress, links: &Links<'m>) -> Vec<Enclosure<'m>> {
    fn search<'m>(
        statements: &'m [Statement],
        count: &mut u32,
        wanted: u32,
        way: &mut Vec<Enclosure<'m>>,
        unfolding: &Unfolding,
    ) -> bool {
        statements.iter().any(|statement| {
            let index = std::mem::replace(count, *count + 1);
            let body = match index == wanted {
                true => Some(0),
                false if unfolding.is_folded(statement) => None,
                false => statement.blocks().position(|it| search(it, count, wanted, way, unfolding)),
            };
            way.extend(body.map(|body| (index, statement, body)));
            body.is_some()
        })
    }
    let (mut way, mut count) = (Vec::new(), 0);
    if let Some(wanted) = address.index {
        address
            .owner
            .bodies(links.model)
            .iter()
            .any(|body| search(body.1, &mut count, wanted, &mut way, &links.unfolding));
    }
    way.reverse();
    way
}

/// If a statement is a `draw`: the weight of one of its branches.
fn weight_of_branch(kind: &StatementKind, branch: usize, links: &Links) -> Option<Expr> {
    let StatementKind::If(branches, _) = kind else { return None };
    let sum_until = |branch: usize| links.model.drawn_below(&branches.get(branch)?.0);
    let (sum, before) = (sum_until(branch)?, branch.checked_sub(1).and_then(sum_until));
    let Some(value) = links.model.world.local_read_by(sum).and_then(|local| links.given_to(local).first()) else {
        return Some(Expr::constant(sum.as_constant()? - before.and_then(Expr::as_constant).unwrap_or(0.0), sum.span));
    };
    // The sum is the one before it, and the greater of this weight and 0.
    let ExprKind::Binary(Binary::Add, _, added) = &value.kind else { return None };
    Some(if let ExprKind::Binary(Binary::Max, weight, _) = &added.kind {
        (**weight).clone()
    } else {
        (**added).clone()
    })
}

/// One point on the way.
#[derive(Clone)]
pub struct PathStep {
    checkpoint_site: CheckpointSite,
    /// Where the statement that follows it is written.
    pub span: Span,
    pub is_a_choice: bool,
    pub is_a_draw: bool,
    /// What has to hold to get to the next.
    pub guard: Condition,
    /// It comes at or after the last scope on the way, so its guard is about the entity that the statement is for.
    pub concerns_the_sought: bool,
    /// From some point on, only what runs for this entity is counted.
    only: Option<Symbol>,
}

/// The way to a statement, which is its last step.
#[derive(Clone)]
pub struct GuardPath {
    pub steps: Vec<PathStep>,
    /// If the statement fires an event after a delay: a probe of its amount, and its unit.
    pub delay: Option<(usize, Unit)>,
}

impl GuardPath {
    /// With `whom`, it is the way to running for that entity.
    pub fn new(address: StatementAddress, whom: Option<Symbol>, links: &Links, probes: &mut Probes) -> Self {
        let (model, way) = (links.model, way_to(address, links));
        let turns = |it: &Enclosure| {
            matches!(it.1.kind, StatementKind::Each { .. } | StatementKind::Within(..) | StatementKind::Create(..))
        };
        let last_turn = way.iter().rposition(turns);
        let mut steps = Vec::new();
        if let Owner::Event(id, Some(option)) = address.owner {
            let (mut builder, only) = (ConditionBuilder::new(links, probes), whom.filter(|_| last_turn.is_none()));
            let option = &model.event(id).options[option as usize];
            builder.require_offer(option);
            let span = option.weight.span;
            steps.push(PathStep {
                checkpoint_site: CheckpointSite::BeforeChoice(id),
                span,
                is_a_choice: true,
                is_a_draw: false,
                concerns_the_sought: last_turn.is_none(),
                guard: builder.finish(),
                only,
            });
            if way.is_empty() {
                let guard = ConditionBuilder::new(links, probes).finish();
                steps.push(PathStep {
                    checkpoint_site: CheckpointSite::Before(address),
                    span,
                    is_a_choice: false,
                    is_a_draw: false,
                    concerns_the_sought: true,
                    guard,
                    only,
                });
            }
        }
        for (depth, &(index, &Statement { ref kind, span }, body)) in way.iter().enumerate() {
            let (mut builder, sought) =
                (ConditionBuilder::new(links, probes), whom.filter(|_| Some(depth) == last_turn));
            builder.is_at_this = !way[..depth].iter().any(turns);
            let weight = weight_of_branch(kind, body, links).filter(|_| depth + 1 < way.len());
            match kind {
                _ if let Some(weight) = &weight => builder.require_weight(weight),
                StatementKind::If(branches, _) => {
                    branches[..body].iter().for_each(|earlier| builder.forbid(&earlier.0, span, ClauseRole::Branch));
                    branches.get(body).iter().for_each(|own| builder.require(&own.0, span));
                }
                StatementKind::While(condition, _) => builder.require(condition, span),
                StatementKind::Each { kind, among, condition, one_of, .. } => {
                    let weight = one_of.as_ref().and_then(|draw| draw.weight.as_deref());
                    builder.require_pick(*kind, among.as_ref(), (condition, weight), sought, span)
                }
                StatementKind::Within(target @ Target::Named(..), _) => builder.require_target(target, sought, span),
                StatementKind::Within(target, _) if sought.is_some() => builder.require_target(target, sought, span),
                _ => {}
            }
            let (checkpoint_site, only) = (
                CheckpointSite::Before(StatementAddress { index: Some(index), ..address }),
                whom.filter(|_| Some(depth) > last_turn),
            );
            steps.push(PathStep {
                checkpoint_site,
                span,
                is_a_choice: false,
                is_a_draw: weight.is_some(),
                concerns_the_sought: Some(depth) >= last_turn,
                guard: builder.finish(),
                only,
            });
        }
        let delay = match way.last().map(|last| &last.1.kind) {
            Some(StatementKind::Fire(_, Some(delay), _)) => Some((probes.add(&delay.amount), delay.unit)),
            _ => None,
        };
        Self { steps, delay }
    }
}

/// Puts a checkpoint at each step of the paths, numbered in their order.
pub fn add_checkpoints(model: &mut Model, paths: &[GuardPath], unfolding: &Unfolding) {
    type CheckpointSites = HashMap<CheckpointSite, Vec<Statement>>;
    fn insert(
        statements: &mut Vec<Statement>,
        owner: Owner,
        count: &mut u32,
        checkpoint_sites: &mut CheckpointSites,
        unfolding: &Unfolding,
    ) {
        for mut statement in std::mem::take(statements) {
            statements.extend(
                checkpoint_sites
                    .remove(&CheckpointSite::Before(StatementAddress { owner, index: Some(*count) }))
                    .unwrap_or_default(),
            );
            *count += 1;
            let is_folded = unfolding.is_folded(&statement);
            let mut insert_in = |body: &mut Vec<Statement>| {
                let waiting = checkpoint_sites.len();
                insert(body, owner, count, checkpoint_sites, unfolding);
                checkpoint_sites.len() < waiting
            };
            match &mut statement.kind {
                StatementKind::If(branches, otherwise) => {
                    branches.iter_mut().map(|it| &mut it.1).chain([otherwise]).for_each(|body| _ = insert_in(body))
                }
                StatementKind::Each { body, .. }
                | StatementKind::Within(_, body)
                | StatementKind::While(_, body)
                | StatementKind::Create(_, body) => _ = insert_in(body),
                // Only this call is watched, so it gets a copy of its own.
                StatementKind::Routine(body, _) if !is_folded => {
                    let mut copy = body.to_vec();
                    if insert_in(&mut copy) {
                        *body = copy.into();
                    }
                }
                _ => {}
            }
            statements.push(statement);
        }
    }
    let (mut checkpoint_sites, mut owners) = (CheckpointSites::default(), Vec::new());
    for (number, step) in (0..).zip(paths.iter().flat_map(|path| &path.steps)) {
        checkpoint_sites
            .entry(step.checkpoint_site)
            .or_default()
            .push(Statement { kind: StatementKind::Checkpoint(number), span: step.span });
        if let CheckpointSite::Before(StatementAddress { owner, .. }) = step.checkpoint_site
            && !owners.contains(&owner)
        {
            owners.push(owner);
        }
    }
    for owner in owners {
        let mut bodies = match owner {
            Owner::Event(id, option) => {
                let event = &mut model.events[id.index()];
                match option.map(|option| &mut event.options[option as usize]) {
                    Some(option) => vec![&mut option.effect, &mut option.secret],
                    None => vec![&mut event.immediate, &mut event.secret],
                }
            }
            Owner::Action(index) => vec![&mut model.actions[index].effect],
            Owner::Unplayed(index) => vec![&mut Arc::make_mut(&mut model.game).unplayed[index].body],
            Owner::Rules => model.rules.iter_mut().map(|rule| &mut rule.body).collect(),
        };
        let mut count = 0;
        bodies.iter_mut().for_each(|body| insert(body, owner, &mut count, &mut checkpoint_sites, unfolding));
        bodies[0].extend(
            checkpoint_sites
                .remove(&CheckpointSite::Before(StatementAddress { owner, index: None }))
                .unwrap_or_default(),
        );
    }
    for (checkpoint_site, checkpoints) in checkpoint_sites {
        if let CheckpointSite::BeforeChoice(id) = checkpoint_site {
            model.events[id.index()].secret.extend(checkpoints);
        }
    }
}

/// How campaigns fared along a path.
#[derive(Clone)]
pub struct Progress {
    /// By step: how its guard came out, each time that it was reached.
    pub steps: Vec<PartCounts>,
    /// The times that what the statement fired was due after the end; and those delays, in the unit written.
    pub late: u64,
    pub delays: SeenRange,
}

impl Progress {
    pub fn merge(&mut self, other: &Self) {
        self.steps.iter_mut().zip(&other.steps).for_each(|(own, other)| own.merge(other));
        self.late += other.late;
        self.delays.merge(other.delays);
    }

    /// The last step that was ever reached.
    pub fn furthest(&self) -> Option<usize> {
        self.steps.iter().rposition(|counts| counts.whole().judged > 0)
    }
}

/// Observes the checkpoints of some paths.
pub struct PathWatcher<'a> {
    paths: &'a [GuardPath],
    /// The first moment that is not played.
    end: Date,
    /// By checkpoint: its path, its step, and the counter of its guard.
    checkpoints: Vec<(usize, usize, ConditionCounter<'a>)>,
    /// By path, as in [`Progress`].
    late: Vec<(u64, SeenRange)>,
}

impl<'a> PathWatcher<'a> {
    pub fn new(paths: &'a [GuardPath], model: &Model) -> Self {
        let of_path = |(number, path): (usize, &'a GuardPath)| {
            path.steps.iter().enumerate().map(move |(place, step)| (number, place, ConditionCounter::new(&step.guard)))
        };
        let checkpoints = paths.iter().enumerate().flat_map(of_path).collect();
        Self { paths, end: model.calendar.end_date(), checkpoints, late: vec![Default::default(); paths.len()] }
    }

    /// By path.
    pub fn finish(self) -> Vec<Progress> {
        let mut all: Vec<Progress> =
            self.late.into_iter().map(|(late, delays)| Progress { steps: Vec::new(), late, delays }).collect();
        self.checkpoints.into_iter().for_each(|(path, _, judge)| all[path].steps.push(judge.counts));
        all
    }
}

impl Observer for PathWatcher<'_> {
    fn watches_months(&self) -> bool {
        false
    }

    fn reached(&mut self, checkpoint: u32, frame: &Frame, date: Date, view: &mut View) {
        let (number, place, judge) = &mut self.checkpoints[checkpoint as usize];
        let path = &self.paths[*number];
        if path.steps[*place].only.is_some_and(|only| only != frame.scope.entity) {
            return;
        }
        judge.judge(view, &[*frame]);
        if let Some((probe, unit)) = path.delay.filter(|_| *place + 1 == path.steps.len()) {
            let mut amount = [0.0];
            view.probe(probe, &[*frame], &mut amount);
            let (late, delays) = &mut self.late[*number];
            if date.after(amount[0].max(0.0), unit) >= self.end {
                *late += 1;
                delays.add(amount[0]);
            }
        }
    }
}
