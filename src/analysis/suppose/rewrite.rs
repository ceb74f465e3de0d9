//! Changes a model so that what is supposed holds in it.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::super::shape::Wanted;
use super::Supposition;
use crate::model::{
    Action, Binary, Date, Event, EventOption, Expr, ExprKind, KindId, Model, Month, Statement, StatementKind, Supposed,
    Trigger, Unary, VariableId, WriteKind,
};
use crate::source::{Span, excerpt};

/// Procedures that call others twice over double the copies at each level, so no more statements are copied than this.
const MAX_COPIED: usize = 1 << 18;

/// Gives each call of a procedure a copy of its own, so that a test can be supposed in one call and not in another.
pub fn unshare_procedures(model: &mut Model) {
    fn unshare(body: &mut [Statement], locals: &[bool], copied: &mut usize) {
        // A call comes straight after the assignments to its parameters.
        let mut arguments = Arguments::default();
        for statement in body {
            *copied += 1;
            if let Some(mut called) = statement.procedure().filter(|_| *copied < MAX_COPIED).map(Vec::from)
                && let StatementKind::Routine(shared, _) = &mut statement.kind
            {
                specialise(&mut called, std::mem::take(&mut arguments));
                *shared = Arc::from(called);
            }
            match &statement.kind {
                StatementKind::Assign(id, value) if locals[id.index()] => {
                    _ = arguments.insert(*id, value.as_constant())
                }
                _ => arguments.clear(),
            }
            statement.blocks_mut().into_iter().for_each(|block| unshare(block, locals, copied));
        }
    }
    let (locals, mut copied) = (Vec::from_iter(model.world.variables.iter().map(|it| it.is_local)), 0);
    bodies_mut(model).for_each(|body| unshare(body, &locals, &mut copied));
}

/// By parameter: its value, if that is a constant.
type Arguments = HashMap<VariableId, Option<f64>>;

/// Empties the branches that a call's arguments rule out, as that call is not on the way to what they do.
fn specialise(body: &mut [Statement], mut arguments: Arguments) {
    fn is_ruled_out(condition: Wanted, arguments: &Arguments) -> bool {
        let mut is_ruled_out = false;
        condition.for_each_conjunct(&mut |test| {
            let it = test.comparison();
            let ExprKind::Variable(id) = it.term.kind else { return };
            is_ruled_out |= matches!(arguments.get(&id), Some(&Some(value)) if !it.admits(value));
        });
        is_ruled_out
    }
    fn prune(body: &mut [Statement], arguments: &Arguments) {
        for statement in body {
            if let StatementKind::If(branches, otherwise) = &mut statement.kind {
                let mut is_passed = true;
                for (condition, branch) in branches {
                    if !is_passed || is_ruled_out(Wanted::holds(condition), arguments) {
                        branch.clear();
                    }
                    is_passed &= !is_ruled_out(Wanted::fails(condition), arguments);
                }
                otherwise.retain(|_| is_passed);
            }
            statement.blocks_mut().into_iter().for_each(|block| prune(block, arguments));
        }
    }
    if !arguments.is_empty() {
        Statement::walk_distinct([&*body].into_iter(), |statement| {
            if let Some(WriteKind::Sets(id)) = statement.write_kind() {
                arguments.remove(&id);
            }
        });
        prune(body, &arguments);
    }
}

fn bodies_mut(model: &mut Model) -> impl Iterator<Item = &mut Vec<Statement>> {
    let of_events = model.events.iter_mut().flat_map(|Event { immediate, secret, options, .. }| {
        let of_options = options.iter_mut().flat_map(|EventOption { effect, secret, .. }| [effect, secret]);
        [immediate, secret].into_iter().chain(of_options)
    });
    let of_rules = model.rules.iter_mut().map(|rule| &mut rule.body);
    of_events.chain(of_rules).chain(model.actions.iter_mut().map(|action| &mut action.effect))
}

struct Rewriter {
    tests: HashMap<*const Expr, bool>,
    notices: HashSet<*const Expr>,
    from: Option<Month>,
    /// Each test that has been changed, with how it now comes out.
    places: Vec<(Span, bool)>,
}

impl Supposition {
    /// Changes the model that it was found in, which must not have moved, and returns what was supposed.
    pub fn apply(self, from: Option<Month>, model: &mut Model) -> Vec<Supposed> {
        let mut rewriter = Rewriter { tests: self.tests, notices: self.notices, from, places: Vec::new() };
        if !rewriter.tests.is_empty() {
            self.events.iter().for_each(|event| rewriter.conditions(&mut model.events[event.index()]));
            bodies_mut(model).for_each(|body| rewriter.guards(body));
        }
        let mut places = rewriter.places;
        places.sort_unstable();
        places.dedup();
        let supposed = |test: String, holds: bool, span: Span| Supposed {
            test,
            holds,
            position: model.sources.position(span),
            from: from.map(|month| month.to_string()),
        };
        let founded = self
            .founded
            .iter()
            .map(|&(nation, span)| supposed(format!("{} exists", model.world.text(nation)), true, span));
        let sent = self.sent.iter().map(|&id| model.event(id));
        let sent = sent.map(|it| supposed(format!("the game sends {} to every nation, once", it.id), true, it.span));
        let tests = places.into_iter().map(|(span, holds)| supposed(excerpt(&model.sources, span), holds, span));
        let all = founded.chain(sent).chain(tests).collect();
        let date = Date { month: from.unwrap_or(model.calendar.start).max(model.calendar.start), tick: 0 };
        for (&(nation, span), exists) in self.founded.iter().zip(model.world.kind(KindId::NATION).exists.iter().cycle())
        {
            let effect = vec![Statement { kind: StatementKind::Assign(*exists, Expr::constant(1.0, span)), span }];
            model.actions.push(Action { date, nation: Some(nation), effect });
        }
        for &id in &self.sent {
            let effect =
                vec![Statement { kind: StatementKind::Fire(id, None, Vec::new()), span: model.event(id).span }];
            model.actions.push(Action { date, nation: None, effect });
        }
        all
    }
}

impl Rewriter {
    fn conditions(&mut self, event: &mut Event) {
        self.rewrite(&mut event.eligibility);
        if let Trigger::Decision { willing } = &mut event.trigger {
            self.rewrite(willing);
        }
        for EventOption { when, factors, .. } in &mut event.options {
            factors.iter_mut().map(|factor| &mut factor.when).chain([when]).for_each(|it| self.rewrite(it));
        }
    }

    fn guards(&mut self, body: &mut [Statement]) {
        for statement in body {
            match &mut statement.kind {
                StatementKind::If(branches, _) => branches.iter_mut().for_each(|branch| self.rewrite(&mut branch.0)),
                StatementKind::Each { condition, .. } | StatementKind::While(condition, _) => self.rewrite(condition),
                StatementKind::Assign(_, value) => self.rewrite(value),
                StatementKind::Fire(_, _, arguments) => arguments.iter_mut().for_each(|it| self.rewrite(it)),
                _ => {}
            }
            statement.blocks_mut().into_iter().for_each(|block| self.guards(block));
        }
    }

    fn rewrite(&mut self, expr: &mut Expr) {
        let is_a_notice = self.notices.remove(&std::ptr::from_ref(expr));
        let Some(holds) = self.tests.remove(&std::ptr::from_ref(expr)).or(is_a_notice.then_some(true)) else {
            return expr.for_each_part_mut(|part| self.rewrite(part));
        };
        let span = expr.span;
        self.places.extend((!is_a_notice).then_some((span, holds)));
        let original = std::mem::replace(expr, Expr::constant(holds.into(), span));
        if let Some(from) = self.from {
            let compare = |operator: Binary, term: ExprKind, limit: f64| {
                Expr::binary(operator, Expr::new(term, span), Expr::constant(limit, span), span)
            };
            let (year, month) = (f64::from(from.year()), f64::from(from.of_year()));
            let in_its_year =
                [compare(Binary::Equal, ExprKind::Year, year), compare(Binary::GreaterOrEqual, ExprKind::Month, month)];
            let begun =
                [compare(Binary::Greater, ExprKind::Year, year), Expr::new(ExprKind::And(in_its_year.into()), span)];
            let begun = Expr::new(ExprKind::Or(begun.into()), span);
            expr.kind = match holds {
                true => ExprKind::Or(vec![begun, original]),
                false => ExprKind::And(vec![Expr::new(ExprKind::Unary(Unary::Not, Box::new(begun)), span), original]),
            };
        }
    }
}
