//! Makes room among a game's events for those of a scenario's own scripts, as all are numbered in order of their ids.

use std::sync::Arc;

use foldhash::HashMap;

use crate::model::{Event, EventId, Expr, ExprKind, Game, Rule, Statement, StatementKind, Supplied, Target, Trigger};

pub struct Renumbering {
    /// By old number.
    numbers: Vec<EventId>,
    /// By the address of the old body, which is kept so that the address is not used again.
    routines: HashMap<*const Statement, [Arc<[Statement]>; 2]>,
}

impl Renumbering {
    /// `others` are the ids of the scripts' events, in order.
    pub fn make_room(
        others: &[String],
        events: &mut [Event],
        rules: &mut [Rule],
        supplied: &mut [Supplied],
        game: &mut Game,
    ) {
        if others.is_empty() {
            return;
        }
        let number =
            |(index, event): (usize, &Event)| EventId::new(index + others.partition_point(|it| *it < event.id));
        let mut new = Self { numbers: events.iter().enumerate().map(number).collect(), routines: HashMap::default() };
        events.iter_mut().for_each(|event| new.event(event));
        rules.iter_mut().for_each(|rule| new.statements(&mut rule.body));
        supplied.iter_mut().for_each(|procedure| new.routine(&mut procedure.body));
        game.unplayed.iter_mut().for_each(|it| new.statements(&mut it.body));
        game.omitted = game.omitted.iter().map(|&(event, part)| (new.numbers[event.index()], part)).collect();
    }

    fn event(&mut self, event: &mut Event) {
        let mut exprs = vec![&mut event.eligibility];
        let mut factors = Vec::new();
        match &mut event.trigger {
            Trigger::Mtth(mtth) => factors.extend(&mut mtth.factors),
            Trigger::Decision { willing } => exprs.push(willing),
            Trigger::FiredOnly => {}
        }
        for option in &mut event.options {
            exprs.extend([&mut option.when, &mut option.weight]);
            factors.extend(&mut option.factors);
            [&mut option.effect, &mut option.secret].into_iter().for_each(|body| self.statements(body));
        }
        exprs.extend(factors.into_iter().flat_map(|factor| [&mut factor.when, &mut factor.value]));
        exprs.extend(event.placeholders.iter_mut().map(|placeholder| &mut placeholder.value));
        exprs.into_iter().for_each(|expr| self.expr(expr));
        [&mut event.immediate, &mut event.secret].into_iter().for_each(|body| self.statements(body));
    }

    fn expr(&self, expr: &mut Expr) {
        if let ExprKind::History(_, event) | ExprKind::WorldHistory(_, event) = &mut expr.kind {
            *event = self.numbers[event.index()];
        }
        expr.for_each_part_mut(|part| self.expr(part));
    }

    fn routine(&mut self, body: &mut Arc<[Statement]>) {
        if !self.routines.contains_key(&body.as_ptr()) {
            let mut copy = body.to_vec();
            self.statements(&mut copy);
            self.routines.insert(body.as_ptr(), [body.clone(), copy.into()]);
        }
        *body = self.routines[&body.as_ptr()][1].clone();
    }

    fn statements(&mut self, statements: &mut [Statement]) {
        statements.iter_mut().for_each(|statement| self.statement(&mut statement.kind));
    }

    fn statement(&mut self, kind: &mut StatementKind) {
        use StatementKind::*;
        if let Fire(event, ..) | TakeDecision(event) = kind {
            *event = self.numbers[event.index()];
        }
        let (exprs, bodies): (Vec<&mut Expr>, Vec<&mut Vec<Statement>>) = match kind {
            Routine(body, _) => return self.routine(body),
            Clear(_) | RemoveModifier(_) | TakeDecision(_) | Checkpoint(_) => return,
            Assign(_, expr) | Include { member: expr, .. } | SwapModifiers(_, expr) => (vec![expr], vec![]),
            AssignElement { key, value, .. } => (vec![key, value], vec![]),
            Splice { at, remove, insert, .. } => ([at, remove].into_iter().chain(insert).collect(), vec![]),
            AddModifier(_, duration) => (duration.iter_mut().map(|it| &mut it.amount).collect(), vec![]),
            Fire(_, delay, values) => (delay.iter_mut().map(|it| &mut it.amount).chain(values).collect(), vec![]),
            If(branches, otherwise) => {
                let (conditions, mut bodies): (Vec<_>, Vec<_>) = branches.iter_mut().map(|(a, b)| (a, b)).unzip();
                bodies.push(otherwise);
                (conditions, bodies)
            }
            Each { among, condition, one_of, body, .. } => {
                let weight = one_of.iter_mut().filter_map(|draw| draw.weight.as_deref_mut());
                (weight.chain(among).chain([condition]).collect(), vec![body])
            }
            Within(Target::Named(_, id), body) => (vec![id], vec![body]),
            While(condition, body) => (vec![condition], vec![body]),
            Within(_, body) | Create(_, body) => (vec![], vec![body]),
        };
        exprs.into_iter().for_each(|expr| self.expr(expr));
        bodies.into_iter().for_each(|body| self.statements(body));
    }
}
