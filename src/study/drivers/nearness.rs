//! How near each event and constant lies to a question, going back through what reads and writes what.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use foldhash::{HashMap, HashSet};

use crate::model::{
    EventId, Expr, ExprKind, Goal, History, Model, Owner, Statement, StatementKind, Target, Trigger, WriteKind,
};
use crate::source::Span;
use crate::study::links::Links;

/// The length of a step. One through something that many write is longer, by this much for each doubling of them.
pub const STEP: u32 = 2;
const CROWDING: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Node {
    Event(EventId),
    Rule(usize),
    Action(usize),
}

/// Distances, by event and by constant. `None` where no way back leads.
pub struct Nearness {
    pub events: Vec<Option<u32>>,
    pub constants: Vec<Option<u32>>,
    /// The options that are on a way back themselves, and not just by their events.
    pub options: HashSet<(EventId, u32)>,
}

struct Walk<'m> {
    model: &'m Model,
    links: Links<'m>,
    /// The rules and actions that do each thing. The links know the events.
    other_writers: HashMap<WriteKind, Vec<Node>>,
    uses: BTreeMap<Span, usize>,
    followed: HashSet<WriteKind>,
    procedures: HashSet<*const Statement>,
    pending: BinaryHeap<Reverse<(u32, Node)>>,
    found: Nearness,
}

impl Nearness {
    pub fn to(goal: &Goal, model: &Model) -> Self {
        let mut other_writers: HashMap<WriteKind, Vec<Node>> = HashMap::default();
        let rules = model.rules.iter().enumerate().map(|(index, rule)| (Node::Rule(index), &rule.body[..]));
        for (node, body) in
            rules.chain(model.actions.iter().enumerate().map(|it| (Node::Action(it.0), &it.1.effect[..])))
        {
            Statement::walk_distinct([body].into_iter(), |statement| {
                for write in
                    statement.write_kind().into_iter().chain(statement.also_sets(&model.world).map(WriteKind::Sets))
                {
                    let writers = other_writers.entry(write).or_default();
                    writers.extend((writers.last() != Some(&node)).then_some(node));
                }
            });
        }
        let uses =
            model.constants.iter().enumerate().flat_map(|(index, it)| it.uses.iter().map(move |&span| (span, index)));
        let (followed, procedures, pending) = Default::default();
        let found = Self {
            events: vec![None; model.events.len()],
            constants: vec![None; model.constants.len()],
            options: HashSet::default(),
        };
        let mut walk = Walk {
            model,
            links: Links::new(model),
            other_writers,
            uses: uses.collect(),
            followed,
            procedures,
            pending,
            found,
        };
        goal.given.iter().chain([&goal.expr]).for_each(|expr| walk.read(expr, 0));
        let mut seen = HashSet::default();
        while let Some(Reverse((distance, node))) = walk.pending.pop() {
            if seen.insert(node) {
                walk.visit(node, distance);
            }
        }
        walk.found
    }
}

impl Walk<'_> {
    fn visit(&mut self, node: Node, distance: u32) {
        let model = self.model;
        let id = match node {
            Node::Rule(rule) => return self.run(&model.rules[rule].body, distance),
            Node::Action(action) => return self.run(&model.actions[action].effect, distance),
            Node::Event(id) => id,
        };
        let event = model.event(id);
        self.found.events[id.index()] = Some(distance);
        self.note_constants(event.definition, distance);
        self.follow(WriteKind::Fires(id), distance);
        let willing = if let Trigger::Decision { willing } = &event.trigger { Some(willing) } else { None };
        let of_options = event.options.iter().flat_map(|option| [&option.when, &option.weight]);
        let factors = event.parts().flat_map(|option| event.factors(option)).flat_map(|it| [&it.when, &it.value]);
        [&event.eligibility]
            .into_iter()
            .chain(willing)
            .chain(of_options)
            .chain(factors)
            .for_each(|it| self.read(it, distance));
        event.bodies().for_each(|(_, body)| self.run(body, distance + STEP));
    }

    fn run(&mut self, statements: &[Statement], distance: u32) {
        for statement in statements {
            read_by(statement).into_iter().for_each(|expr| self.read(expr, distance));
            if !matches!(&statement.kind, StatementKind::Routine(body, _) if !self.procedures.insert(body.as_ptr())) {
                statement.blocks().for_each(|body| self.run(body, distance));
            }
        }
    }

    fn read(&mut self, expr: &Expr, distance: u32) {
        expr.walk(&mut |part| match part.kind {
            ExprKind::Constant(_) => self.note_constants(part.span, distance),
            ExprKind::History(history, event) | ExprKind::WorldHistory(history, event) => {
                if let History::Chose(option) = history {
                    self.found.options.insert((event, option));
                }
                self.pending.push(Reverse((distance + STEP, Node::Event(event))))
            }
            ExprKind::HasModifier(modifier) => [WriteKind::Adds(modifier), WriteKind::Removes(modifier)]
                .into_iter()
                .for_each(|it| self.follow(it, distance)),
            ExprKind::Variable(id) | ExprKind::Element(id, _) | ExprKind::Length(id) | ExprKind::Item(id, _) => {
                self.follow(WriteKind::Sets(id), distance)
            }
            _ => {}
        });
    }

    fn follow(&mut self, write: WriteKind, distance: u32) {
        if self.followed.insert(write) {
            for site in self.links.sites(write) {
                if let Owner::Event(event, Some(option)) = site.owner {
                    self.found.options.insert((event, option));
                }
            }
            let events: Vec<Node> = self.links.events(write).map(Node::Event).collect();
            let crowded = distance + STEP + CROWDING * events.len().max(1).ilog2();
            // A rule runs all the time, so it is never one in a crowd.
            let others = self.other_writers.get(&write).into_iter().flatten().map(|&node| (distance + STEP, node));
            self.pending.extend(events.into_iter().map(|node| (crowded, node)).chain(others).map(Reverse));
        }
    }

    /// The constants that are named within a span, and those that they are made of.
    fn note_constants(&mut self, span: Span, distance: u32) {
        let later = self.uses.range(Span { end: span.start, ..span }..);
        let named: Vec<usize> = later.take_while(|it| span.holds(*it.0)).map(|it| *it.1).collect();
        for constant in named {
            if self.found.constants[constant].is_none_or(|known| distance < known) {
                self.found.constants[constant] = Some(distance);
                self.note_constants(self.model.constants[constant].span, distance);
            }
        }
    }
}

/// The expressions that a statement works out itself, leaving aside the statements within it.
fn read_by(statement: &Statement) -> Vec<&Expr> {
    match &statement.kind {
        StatementKind::Assign(_, expr)
        | StatementKind::Include { member: expr, .. }
        | StatementKind::SwapModifiers(_, expr)
        | StatementKind::While(expr, _) => vec![expr],
        StatementKind::AssignElement { key, value, .. } => vec![key, value],
        StatementKind::Splice { at, remove, insert, .. } => [at, remove].into_iter().chain(insert).collect(),
        StatementKind::If(branches, _) => branches.iter().map(|branch| &branch.0).collect(),
        StatementKind::AddModifier(_, length) => length.iter().map(|it| &it.amount).collect(),
        StatementKind::Fire(_, delay, values) => delay.iter().map(|it| &it.amount).chain(values).collect(),
        StatementKind::Each { among, condition, one_of, .. } => {
            among.iter().chain([condition]).chain(one_of.iter().filter_map(|it| it.weight.as_deref())).collect()
        }
        StatementKind::Within(Target::Named(_, id), _) => vec![id],
        _ => Vec::new(),
    }
}
