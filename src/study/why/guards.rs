//! What stands between an owner and one of its statements, and how far campaigns get along that way.

use foldhash::HashMap;

use super::condition::{Builder, Condition, Probes, Role};
use super::judge::{Bounds, Counts, Judge};
use crate::model::{Date, EventId, Model, Statement, StatementKind, Symbol, Target, Unit};
use crate::sim::{Frame, Observer, View};
use crate::source::Span;
use crate::study::links::Owner;

/// A statement, by its owner and its [`index`](crate::study::links::Doer::index). With no index, the start of an option.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address {
    pub owner: Owner,
    pub index: Option<u32>,
}

/// Where a checkpoint goes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Spot {
    BeforeChoice(EventId),
    Before(Address),
}

/// The statements within another, in the order in which they are numbered.
macro_rules! bodies {
    ($kind:expr, $iter:ident) => {
        match $kind {
            StatementKind::If(branches, otherwise) => {
                branches.$iter().map(|(_, body)| body).chain([otherwise]).collect()
            }
            StatementKind::Each { body, .. } | StatementKind::Within(_, body) | StatementKind::While(_, body) => {
                vec![body]
            }
            _ => Vec::new(),
        }
    };
}

/// A statement on the way to another: its index, and which of its bodies leads on.
type Enclosure<'m> = (u32, &'m Statement, usize);

/// The statements around the one at an address, from the outside in, and then that one.
pub fn way_to(address: Address, model: &Model) -> Vec<Enclosure<'_>> {
    fn search<'m>(statements: &'m [Statement], count: &mut u32, wanted: u32, way: &mut Vec<Enclosure<'m>>) -> bool {
        statements.iter().any(|statement| {
            let index = std::mem::replace(count, *count + 1);
            let bodies: Vec<&Vec<Statement>> = bodies!(&statement.kind, iter);
            let body =
                if index == wanted { Some(0) } else { bodies.iter().position(|it| search(it, count, wanted, way)) };
            way.extend(body.map(|body| (index, statement, body)));
            body.is_some()
        })
    }
    let (mut way, mut count) = (Vec::new(), 0);
    if let Some(wanted) = address.index {
        address.owner.bodies(model).iter().any(|body| search(body.1, &mut count, wanted, &mut way));
    }
    way.reverse();
    way
}

/// One point on the way.
#[derive(Clone)]
pub struct Stage {
    spot: Spot,
    /// Where the statement that follows it is written.
    pub span: Span,
    pub is_a_choice: bool,
    /// What has to hold to get to the next.
    pub guard: Condition,
    /// It comes at or after the last scope on the way, so its guard is about the entity that the statement is for.
    pub concerns_the_sought: bool,
    /// From some point on, only what runs for this entity is counted.
    only: Option<Symbol>,
}

/// The way to a statement, which is its last stage.
#[derive(Clone)]
pub struct Path {
    pub stages: Vec<Stage>,
    /// If the statement fires an event after a delay: a probe of its amount, and its unit.
    pub delay: Option<(usize, Unit)>,
}

impl Path {
    /// With `whom`, it is the way to running for that entity.
    pub fn new(address: Address, whom: Option<Symbol>, model: &Model, probes: &mut Probes) -> Self {
        let way = way_to(address, model);
        let turns = |it: &Enclosure| matches!(it.1.kind, StatementKind::Each { .. } | StatementKind::Within(..));
        let last_turn = way.iter().rposition(turns);
        let mut stages = Vec::new();
        if let Owner::Event(id, Some(option)) = address.owner {
            let (mut builder, only) = (Builder::new(model, probes), whom.filter(|_| last_turn.is_none()));
            let option = &model.event(id).options[option as usize];
            builder.require_offer(option);
            let span = option.weight.span;
            stages.push(Stage {
                spot: Spot::BeforeChoice(id),
                span,
                is_a_choice: true,
                concerns_the_sought: last_turn.is_none(),
                guard: builder.finish(),
                only,
            });
            if way.is_empty() {
                let guard = Builder::new(model, probes).finish();
                stages.push(Stage {
                    spot: Spot::Before(address),
                    span,
                    is_a_choice: false,
                    concerns_the_sought: true,
                    guard,
                    only,
                });
            }
        }
        for (depth, &(index, &Statement { ref kind, span }, body)) in way.iter().enumerate() {
            let (mut builder, sought) = (Builder::new(model, probes), whom.filter(|_| Some(depth) == last_turn));
            match kind {
                StatementKind::If(branches, _) => {
                    branches[..body].iter().for_each(|earlier| builder.forbid(&earlier.0, span, Role::Branch));
                    branches.get(body).iter().for_each(|own| builder.require(&own.0, span));
                }
                StatementKind::While(condition, _) => builder.require(condition, span),
                StatementKind::Each { kind, among, condition, .. } => {
                    builder.require_pick(*kind, among.as_ref(), condition, sought, span)
                }
                StatementKind::Within(target @ Target::Named(..), _) => builder.require_target(target, sought, span),
                StatementKind::Within(target, _) if sought.is_some() => builder.require_target(target, sought, span),
                _ => {}
            }
            let (spot, only) =
                (Spot::Before(Address { index: Some(index), ..address }), whom.filter(|_| Some(depth) > last_turn));
            stages.push(Stage {
                spot,
                span,
                is_a_choice: false,
                concerns_the_sought: Some(depth) >= last_turn,
                guard: builder.finish(),
                only,
            });
        }
        let delay = match way.last().map(|last| &last.1.kind) {
            Some(StatementKind::Fire(_, Some(delay))) => Some((probes.add(&delay.amount), delay.unit)),
            _ => None,
        };
        Self { stages, delay }
    }
}

/// Puts a checkpoint at each stage of the paths, numbered in their order.
pub fn add_checkpoints(model: &mut Model, paths: &[Path]) {
    type Spots = HashMap<Spot, Vec<Statement>>;
    fn insert(statements: &mut Vec<Statement>, owner: Owner, count: &mut u32, spots: &mut Spots) {
        for mut statement in std::mem::take(statements) {
            statements.extend(spots.remove(&Spot::Before(Address { owner, index: Some(*count) })).unwrap_or_default());
            *count += 1;
            let bodies: Vec<&mut Vec<Statement>> = bodies!(&mut statement.kind, iter_mut);
            bodies.into_iter().for_each(|body| insert(body, owner, count, spots));
            statements.push(statement);
        }
    }
    let (mut spots, mut owners) = (Spots::default(), Vec::new());
    for (number, stage) in (0..).zip(paths.iter().flat_map(|path| &path.stages)) {
        spots
            .entry(stage.spot)
            .or_default()
            .push(Statement { kind: StatementKind::Checkpoint(number), span: stage.span });
        if let Spot::Before(Address { owner, .. }) = stage.spot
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
            Owner::Rule => model.rules.iter_mut().map(|rule| &mut rule.body).collect(),
        };
        let mut count = 0;
        bodies.iter_mut().for_each(|body| insert(body, owner, &mut count, &mut spots));
        bodies[0].extend(spots.remove(&Spot::Before(Address { owner, index: None })).unwrap_or_default());
    }
    for (spot, checkpoints) in spots {
        if let Spot::BeforeChoice(id) = spot {
            model.events[id.index()].secret.extend(checkpoints);
        }
    }
}

/// How campaigns fared along a path.
#[derive(Clone)]
pub struct Progress {
    /// By stage: how its guard came out, each time that it was reached.
    pub stages: Vec<Counts>,
    /// The times that what the statement fired was due after the end; and those delays, in months.
    pub late: u64,
    pub delays: Bounds,
}

impl Progress {
    pub fn merge(&mut self, other: &Self) {
        self.stages.iter_mut().zip(&other.stages).for_each(|(own, other)| own.merge(other));
        self.late += other.late;
        self.delays.merge(other.delays);
    }

    /// The last stage that was ever reached.
    pub fn furthest(&self) -> Option<usize> {
        self.stages.iter().rposition(|counts| counts.whole().judged > 0)
    }
}

/// Hears of the checkpoints of some paths.
pub struct PathWatcher<'a> {
    paths: &'a [Path],
    /// The campaign's end, as a fractional year.
    end: f64,
    /// By checkpoint: its path, its stage, and the judge of its guard.
    checkpoints: Vec<(usize, usize, Judge<'a>)>,
    /// By path, as in [`Progress`].
    late: Vec<(u64, Bounds)>,
}

impl<'a> PathWatcher<'a> {
    pub fn new(paths: &'a [Path], model: &Model) -> Self {
        let of_path = |(number, path): (usize, &'a Path)| {
            path.stages.iter().enumerate().map(move |(place, stage)| (number, place, Judge::new(&stage.guard)))
        };
        let checkpoints = paths.iter().enumerate().flat_map(of_path).collect();
        Self { paths, end: model.calendar.end().years(), checkpoints, late: vec![Default::default(); paths.len()] }
    }

    /// By path.
    pub fn finish(self) -> Vec<Progress> {
        let mut all: Vec<Progress> =
            self.late.into_iter().map(|(late, delays)| Progress { stages: Vec::new(), late, delays }).collect();
        self.checkpoints.into_iter().for_each(|(path, _, judge)| all[path].stages.push(judge.counts));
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
        if path.stages[*place].only.is_some_and(|only| only != frame.scope.entity) {
            return;
        }
        judge.judge(view, &[*frame]);
        if let Some((probe, unit)) = path.delay.filter(|_| *place + 1 == path.stages.len()) {
            let mut amount = [0.0];
            view.probe(probe, &[*frame], &mut amount);
            let (months, (late, delays)) = (unit.to_months(amount[0]), &mut self.late[*number]);
            // Twelfths are not exact, and what is due at the very end is not played.
            if date.years() + months / 12.0 >= self.end - 1e-11 {
                *late += 1;
                delays.add(months);
            }
        }
    }
}
