//! Works out all that may happen, by running every script on sets of values until nothing more can be added.
//!
//! Invariant: whatever happens in any campaign is among the facts, so an event that is not can never come.

mod statements;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};

use super::constraints::Subject;
use super::facts::Fact;
use super::shape::Wanted;
use super::solve::{Obstacle, Solution, Solver};
use super::values::Values;
use crate::model::{Allowance, Choice, Event, EventId, EventOption, KindId, Model, Period, Rule, Statement, Trigger};
use crate::source::Span;

/// What is looked at again, as a whole, when something that it read has grown.
#[derive(Clone, Copy)]
enum WorkItem<'m> {
    /// All but its options.
    Event(EventId),
    /// By itself, as a focus tree has hundreds that open one after another.
    Option(EventId, u32),
    /// Order plays no part here, so a long rule is taken a statement at a time.
    Rule(&'m Rule, &'m Statement),
    Action(usize),
    /// For all its callers together.
    Procedure(&'m [Statement]),
    /// A statement that may run for anyone.
    Anywhere(&'m Statement),
}

pub struct FixedPoint<'m> {
    model: &'m Model,
    pub solver: Solver<'m>,
    units: Vec<WorkItem<'m>>,
    /// By event: the unit of its first option, and those that may have it.
    first_options: Vec<u32>,
    recipients: Vec<Values>,
    routines: HashSet<*const Statement>,
    pins: HashMap<EventId, Vec<&'m Choice>>,
    allowance: Allowance,
    /// By event: the least allowance under which it may come.
    pub allowances: Vec<Option<Allowance>>,
    /// The same for each statement that writes a fact.
    pub ran: HashMap<*const Statement, Allowance>,
    /// What keeps an event from coming, or an option of it from being on offer.
    pub barred: HashMap<(EventId, Option<u32>), Vec<Obstacle<'m>>>,
    /// What keeps a block from running, by [`Block::key`].
    pub closed: HashMap<(*const Statement, usize), Vec<Obstacle<'m>>>,
}

impl<'m> FixedPoint<'m> {
    /// `warned` holds the places of the front end's warnings.
    pub fn new(model: &'m Model, warned: Vec<Span>) -> Self {
        let events = (0..model.events.len()).map(|event| WorkItem::Event(EventId::new(event)));
        let unplayed = model.game.unplayed.iter().flat_map(|it| &it.body).map(WorkItem::Anywhere);
        let rules = model.rules.iter().flat_map(|rule| rule.body.iter().map(move |it| WorkItem::Rule(rule, it)));
        let others = rules.chain((0..model.actions.len()).map(WorkItem::Action));
        let mut units: Vec<WorkItem> = unplayed.chain(others).chain(events).collect();
        let (mut solver, mut first_options) = (Solver::new(model, warned), Vec::new());
        solver.evaluator.facts.stale.extend(0..units.len() as u32);
        for (id, event) in (0..).map(EventId).zip(&model.events) {
            first_options.push(units.len() as u32);
            units.extend(event.parts().flatten().map(|option| WorkItem::Option(id, option)));
        }
        solver.evaluator.facts.add_saved(model);
        let mut pins: HashMap<EventId, Vec<&Choice>> = HashMap::default();
        model.choices.iter().for_each(|pin| pins.entry(pin.event).or_default().push(pin));
        Self {
            model,
            solver,
            units,
            first_options,
            recipients: vec![Values::default(); model.events.len()],
            routines: HashSet::default(),
            pins,
            allowance: Allowance::Game,
            allowances: vec![None; model.events.len()],
            ran: HashMap::default(),
            barred: HashMap::default(),
            closed: HashMap::default(),
        }
    }

    /// Grants one more allowance, and follows all that comes of it.
    pub fn grant(&mut self, allowance: Allowance) {
        self.allowance = allowance;
        self.add(Fact::Granted(allowance), &Values::one(1.0));
        // Those seen least go first, so that a long chain is followed to its end before what reads all of it is.
        let (mut queue, mut states) = (BinaryHeap::new(), Vec::<(u32, bool)>::new());
        loop {
            states.resize(self.units.len(), (0, false));
            for unit in self.solver.evaluator.facts.stale.drain(..) {
                let (visits, is_queued) = &mut states[unit as usize];
                if !std::mem::replace(is_queued, true) {
                    queue.push(Reverse((*visits, unit)));
                }
            }
            self.solver.evaluator.facts.reader = queue.pop().map(|Reverse((_, unit))| unit);
            let Some(unit) = self.solver.evaluator.facts.reader else { break };
            states[unit as usize] = (states[unit as usize].0 + 1, false);
            self.visit(self.units[unit as usize]);
        }
        (self.solver.is_in_rule, self.solver.evaluator.this) = (false, Values::ANY);
    }

    pub fn has_come_about(&self, fact: Fact) -> bool {
        self.solver.evaluator.facts.holds(fact)
    }

    fn add(&mut self, fact: Fact, values: &Values) {
        self.solver.evaluator.facts.add(fact, values);
    }

    fn grants(&mut self, allowance: Allowance) -> bool {
        self.solver.evaluator.facts.grants(allowance)
    }

    fn visit(&mut self, unit: WorkItem<'m>) {
        let model = self.model;
        self.solver.is_in_rule = matches!(unit, WorkItem::Rule(rule, _) if rule.is_simultaneous);
        let has_a_january = || (0..model.calendar.months).any(|turn| model.calendar.month(turn).of_year() == 1);
        let is_late = match unit {
            WorkItem::Rule(rule, _) => rule.period == Period::Year && !has_a_january(),
            WorkItem::Action(index) => model.actions[index].date >= model.calendar.end_date(),
            _ => false,
        };
        if is_late && !self.grants(Allowance::LaterDates) {
            return;
        }
        let (evaluator, alone) = (&mut self.solver.evaluator, std::slice::from_ref);
        let (scope, body) = match unit {
            WorkItem::Event(id) => return self.event(id),
            WorkItem::Option(id, option) => return self.option(id, option),
            WorkItem::Rule(rule, statement) if rule.kind == KindId::WORLD => (Values::ANY, alone(statement)),
            WorkItem::Rule(rule, statement) => (evaluator.existing(rule.kind, &Values::ANY), alone(statement)),
            WorkItem::Action(index) => {
                let action = &model.actions[index];
                (action.nation.map_or(Values::ANY, |it| Values::one(it.value())), &action.effect[..])
            }
            WorkItem::Procedure(body) => (evaluator.facts.read(Fact::called(body)).clone(), body),
            WorkItem::Anywhere(statement) => (Values::ANY, alone(statement)),
        };
        evaluator.this = match unit {
            WorkItem::Procedure(body) => evaluator.facts.read(Fact::CalledFor(body.as_ptr().addr())).clone(),
            _ => scope.clone(),
        };
        self.run(body, &scope);
    }

    fn event(&mut self, id: EventId) {
        let event = self.model.event(id);
        // An event that was saved at its choice has passed every check already.
        let choosing =
            self.model.progress().and_then(|saved| saved.choice.as_ref()).filter(|it| it.delivery.event == id);
        let recipients = match (self.recipients(id), choosing.map(|it| Values::one(it.delivery.to.value()))) {
            (recipients, Some(chooser)) => Ok(recipients.unwrap_or_default().join(&chooser)),
            (recipients, None) => recipients,
        };
        let recipients = match recipients {
            Ok(recipients) => recipients,
            Err(obstacles) => {
                self.barred.insert((id, None), obstacles);
                return;
            }
        };
        self.allowances[id.index()].get_or_insert(self.allowance);
        self.add(Fact::Fired(id), &recipients);
        self.run_part(id, None, &recipients);
        if self.recipients[id.index()] != recipients {
            let first = self.first_options[id.index()];
            self.solver.evaluator.facts.stale.extend(first..first + event.options.len() as u32);
            self.recipients[id.index()] = recipients;
        }
    }

    fn option(&mut self, id: EventId, option: u32) {
        let recipients = self.recipients[id.index()].clone();
        self.solver.evaluator.this = recipients.clone();
        let choosers = self.choosers(id, option as usize, &recipients);
        self.add(Fact::Chose(id, option), &choosers);
        self.run_part(id, Some(option), &choosers);
    }

    fn run_part(&mut self, id: EventId, option: Option<u32>, scope: &Values) {
        self.solver.evaluator.this = scope.clone();
        self.model.event(id).bodies_of(option).into_iter().for_each(|body| self.run(body, scope));
    }

    fn recipients(&mut self, id: EventId) -> Solution<'m> {
        let event = self.model.event(id);
        let evaluator = &mut self.solver.evaluator;
        let (members, mut sent) =
            (evaluator.existing(event.kind, &Values::ANY), evaluator.facts.read(Fact::Sent(id)).clone());
        if let Some(forwarded_by) = event.when_fired.forwarded_by.filter(|_| !sent.is_empty()) {
            sent = evaluator.variable(forwarded_by, &sent);
        }
        let is_limited = event.limit == Some(0) || event.global_limit == Some(0);
        let sent = if is_limited && event.when_fired.limits {
            Values::default()
        } else {
            evaluator.existing(event.kind, &sent)
        };
        evaluator.this = members.clone();

        let eligible = Wanted::holds(&event.eligibility);
        let unprompted = match &event.trigger {
            _ if is_limited => Err(Vec::new()),
            Trigger::FiredOnly => Err(Vec::new()),
            _ if members.is_empty() => Err(vec![Obstacle::Nobody(event.kind)]),
            Trigger::Decision { willing } if !self.grants(Allowance::Players) => {
                self.solver.solve(&[eligible, Wanted::holds(willing)], &members, Some(Subject::THIS))
            }
            _ => self.solver.solve(&[eligible], &members, Some(Subject::THIS)),
        };
        let prompted = match event.when_fired.eligibility {
            _ if sent.is_empty() => Err(Vec::new()),
            true => self.solver.solve(&[eligible], &sent, Some(Subject::THIS)),
            false => Ok(sent),
        };
        match (unprompted, prompted) {
            (Ok(some), more) if !some.is_empty() => Ok(some.join(&more.unwrap_or_default())),
            (_, Ok(recipients)) => Ok(recipients),
            _ if (is_limited || self.is_switched_off(event)) && self.grants(Allowance::SwitchedOn) => {
                self.solver.evaluator.facts.free_parameters(id, self.model);
                Ok(Values::ANY)
            }
            (Err(own), _) if !own.is_empty() => Err(own),
            (_, Err(on_arrival)) => Err(on_arrival),
        }
    }

    /// Whatever else is wrong with such an event does not matter.
    fn is_switched_off(&self, event: &Event) -> bool {
        let mut is_off = false;
        Wanted::holds(&event.eligibility).for_each_conjunct(&mut |part| is_off |= self.solver.is_switch(part));
        is_off
    }

    /// Those of an event's recipients that may take an option.
    fn choosers(&mut self, id: EventId, index: usize, recipients: &Values) -> Values {
        let when = Wanted::holds(&self.model.event(id).options[index].when);
        match self.solver.solve(&[when], recipients, Some(Subject::THIS)) {
            Ok(offered) if self.may_be_drawn(id, index, &offered) || self.grants(Allowance::Players) => offered,
            Ok(_) => Values::default(),
            Err(obstacles) => {
                self.barred.insert((id, Some(index as u32)), obstacles);
                Values::default()
            }
        }
    }

    fn may_be_drawn(&mut self, id: EventId, index: usize, scope: &Values) -> bool {
        let options = &self.model.event(id).options;
        let pins = self.pins.get(&id).cloned().unwrap_or_default();
        let mut may_be_missing = |option: &'m EventOption| self.solver.may_be(Wanted::fails(&option.when), scope);
        if pins.iter().any(|pin| pin.option as usize == index) {
            return true;
        }
        if pins.iter().any(|pin| pin.nation.is_none())
            && !pins.iter().any(|it| may_be_missing(&options[it.option as usize]))
        {
            return false;
        }
        // If all weigh nothing, the first on offer is taken.
        self.may_weigh(&options[index], true, scope)
            || !self.model.event(id).takes_highest_roll
                && options[..index].iter().all(|other| self.solver.may_be(Wanted::fails(&other.when), scope))
                && options[index + 1..].iter().all(|other| {
                    self.may_weigh(other, false, scope) || self.solver.may_be(Wanted::fails(&other.when), scope)
                })
    }

    /// Whether an option may weigh something, or else whether it may weigh nothing.
    fn may_weigh(&mut self, option: &'m EventOption, something: bool, scope: &Values) -> bool {
        let solver = &mut self.solver;
        let base = solver.evaluator.values(&option.weight, scope).may_be(something);
        let mut factors = option.factors.iter().map(|factor| {
            let value = solver.evaluator.values(&factor.value, scope).may_be(something);
            match something {
                true => value || solver.may_be(Wanted::fails(&factor.when), scope),
                false => value && solver.may_be(Wanted::holds(&factor.when), scope),
            }
        });
        if something { base && factors.all(|it| it) } else { base || factors.any(|it| it) }
    }
}
