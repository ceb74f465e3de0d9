//! The last phase of a month: everything that is due happens, one thing at a time.

use std::ops::Range;

use super::{DueList, EffectContext, Firing, FiringDraw, Lapse, Observer, Simulator, View};
use crate::engine::evaluate::{Evaluator, Fault, Frame, Scratch, fault};
use crate::engine::program::{EntityAddr, EventCode, HistoryUpdate, Program, StepRange};
use crate::engine::schedule::Rates;
use crate::engine::state::{Arrival, Cause, Sender, State};
use crate::engine::util::{Purpose, RngKey};
use crate::model::limits::MAX_CHAIN_DEPTH;
use crate::model::{Date, EventId, KindId, Symbol, Value};
use crate::source::Diagnostic;

/// Runs events and statements against one campaign's state, within one month.
pub struct Executor<'a, O> {
    pub program: &'a Program,
    pub rates: &'a Rates,
    pub state: &'a mut State,
    pub scratch: &'a mut Scratch,
    pub observer: &'a mut O,
    /// Other entities are read from the state's snapshot, as monthly rules need.
    pub reads_snapshot: bool,
    pub now: u32,
    pub tick: u32,
    /// While a `while` loop runs: the rounds so far of the outermost one, and of those within it.
    pub rounds: Option<u32>,
}

/// An observer of any type, with the last phase compiled for it. The other phases are then compiled once for all.
pub type Resolver<'o> = &'o mut (dyn Resolve + 'o);

pub trait Resolve: Observer {
    /// Runs all that is due in some ticks of the month `now`.
    fn resolve(
        &mut self,
        simulator: &Simulator,
        state: &mut State,
        scratch: &mut Scratch,
        due: &mut DueList,
        now: u32,
        ticks: Range<u32>,
    ) -> Result<(), Fault>;
}

impl<O: Observer> Resolve for O {
    fn resolve(
        &mut self,
        simulator: &Simulator,
        state: &mut State,
        scratch: &mut Scratch,
        due: &mut DueList,
        now: u32,
        ticks: Range<u32>,
    ) -> Result<(), Fault> {
        Executor { tick: ticks.start, ..Executor::new(simulator, state, scratch, self, now) }.resolve(due, ticks.end)
    }
}

/// A firing whose `immediate` has run, and whose option has yet to be chosen.
#[derive(Clone, Copy)]
pub struct OpenFiring {
    pub firing: Firing,
    pub frame: Frame,
    pub context: EffectContext,
    pub draw: FiringDraw,
}

impl<'a, O: Observer> Executor<'a, O> {
    #[inline(always)]
    pub fn new(
        simulator: &'a Simulator,
        state: &'a mut State,
        scratch: &'a mut Scratch,
        observer: &'a mut O,
        now: u32,
    ) -> Self {
        let (program, rates) = (&*simulator.program, &*simulator.rates);
        Self { program, rates, state, scratch, observer, reads_snapshot: false, now, tick: 0, rounds: None }
    }

    #[inline(always)]
    pub fn evaluator(&mut self) -> Evaluator<'_> {
        let evaluator = Evaluator::new(self.program, &self.state.store, self.scratch);
        match self.reads_snapshot {
            true => evaluator.with_snapshot(&self.state.snapshot),
            false => evaluator.with_memos(&self.state.changes),
        }
    }

    #[inline(always)]
    pub fn observed(&mut self) -> (&mut O, View<'_>) {
        (self.observer, View { program: self.program, store: &self.state.store, scratch: self.scratch })
    }

    #[inline(always)]
    pub fn date(&self) -> Date {
        Date { month: self.program.model.calendar.month(self.now), tick: self.tick }
    }

    pub fn fault(&self, diagnostic: Diagnostic, addr: EntityAddr) -> Fault {
        Fault::new(diagnostic, addr.entity, self.date())
    }

    /// Runs what the rules have sent, and then all that is due before a tick of this month. Where a clock ties with a
    /// delayed event, the clock goes first.
    #[inline(always)]
    fn resolve(mut self, due: &mut DueList, until: u32) -> Result<(), Fault> {
        self.drain()?;
        for (key, drawn) in due.take_before(until) {
            while self.state.agenda.next_delayed().is_some_and(|delayed| delayed < key) {
                self.deliver()?;
            }
            self.tick = key.tick();
            let (addr, event) = (self.program.layout.addrs[key.entity().index()], EventId::new(key.index()));
            self.happen(&Arrival { addr, event, sender: None, after: None }, Some(drawn))?;
            self.drain()?;
        }
        while self.state.agenda.next_delayed().is_some_and(|delayed| delayed.tick() < until) {
            self.deliver()?;
        }
        Ok(())
    }

    /// Carries out the first delayed event or action.
    #[inline(never)]
    fn deliver(&mut self) -> Result<(), Fault> {
        let Some((key, sender)) = self.state.agenda.take_delayed() else { return Ok(()) };
        self.tick = key.tick();
        if key.entity() == Symbol::NOBODY {
            return self.act(key.index());
        }
        let addr = self.program.layout.addrs[key.entity().index()];
        self.arrive(&Arrival { addr, event: EventId::new(key.index()), sender, after: None })?;
        self.drain()
    }

    #[inline(always)]
    fn drain(&mut self) -> Result<(), Fault> {
        while let Some(arrival) = self.state.agenda.queue.pop_front() {
            self.arrive(&arrival)?;
        }
        self.state.agenda.chain.clear();
        Ok(())
    }

    #[inline(never)]
    fn act(&mut self, index: usize) -> Result<(), Fault> {
        for addr in self.actors(index) {
            self.act_for(index, addr)?;
            self.drain()?;
        }
        Ok(())
    }

    /// The nations that an action runs for.
    pub fn actors(&self, action: usize) -> Vec<EntityAddr> {
        match self.program.model.actions[action].nation {
            Some(nation) => vec![self.program.layout.addrs[nation.index()]],
            None => self.program.existing(KindId::NATION, &self.state.store).collect(),
        }
    }

    pub fn act_for(&mut self, action: usize, addr: EntityAddr) -> Result<(), Fault> {
        self.observer.acting(action, addr.entity);
        let rng = self.state.rng[addr.entity.index()].occurrence(Purpose::Action, self.date().month.0 as u32);
        self.run(self.program.actions[action], &Frame { rng, ..Frame::of(addr) }, &EffectContext::SCENARIO)
    }

    /// An event that was fired comes to an entity.
    #[inline(never)]
    pub fn arrive(&mut self, arrival: &Arrival) -> Result<(), Fault> {
        self.happen(arrival, None)
    }

    /// An event happens, unless it lapses.
    #[inline(always)]
    fn happen(&mut self, arrival: &Arrival, drawn_ahead: Option<FiringDraw>) -> Result<(), Fault> {
        match self.begin(arrival, drawn_ahead)? {
            Some(open) => self.choose_and_finish(&open),
            None => Ok(()),
        }
    }

    /// Checks and counts a firing, and runs what comes before its choice. Returns `None` if it lapses. `drawn_ahead`
    /// is given only for what has come up in a roll since which the state has been tracking its writes.
    #[inline(always)]
    pub fn begin(&mut self, arrival: &Arrival, drawn_ahead: Option<FiringDraw>) -> Result<Option<OpenFiring>, Fault> {
        let Arrival { addr, event, sender, after } = *arrival;
        let code = &self.program.events[event.index()];
        let addr = match code.forwarded_by {
            Some(column) if sender.is_some() => {
                self.program.layout.find_any(self.state.store.get(addr, column)).unwrap_or(addr)
            }
            _ => addr,
        };
        let from = sender.map_or(addr, |sender| self.program.layout.addrs[sender.entity.index()]);
        let mut frame = Frame { scope: addr, this: addr, from, rng: RngKey::default() };
        let unprompted = if code.is_decision { Cause::Decision } else { Cause::Mtth };
        let cause = sender.map_or(unprompted, |sender| sender.cause);
        if let Some(sender) = sender {
            if code.has_parameters {
                let arguments = self.state.agenda.arguments.remove(sender.arguments);
                self.bind(event, &arguments);
            }
            let (observer, mut view) = self.observed();
            observer.arriving(event, &frame, &mut view);
        }
        let is_still_eligible = drawn_ahead.is_some() & self.state.is_as_rolled(addr.entity, code);
        let allowed = if sender.is_some() { code.admitted } else { code.allowed };
        if (!is_still_eligible && allowed.is_some_and(|allowed| !self.evaluator().holds(allowed, &frame)))
            || (code.once_a_day
                && sender.is_some()
                && !self.state.agenda.is_first_today(self.date(), addr.entity, event))
        {
            let (observer, mut view) = self.observed();
            let lapse = Lapse { entity: addr.entity, event, cause, from: from.entity, was_sent: sender.is_some() };
            observer.lapsed(&lapse, &mut view);
            return Ok(None);
        }

        let (link, depth) = self.state.agenda.add_link(event, after);
        if depth > MAX_CHAIN_DEPTH || self.state.agenda.firings >= self.state.agenda.last_firing {
            return Err(self.runaway_fault(addr, event, sender, link));
        }
        let parent = sender.and_then(|sender| sender.firing);
        let firing = Firing {
            number: self.state.agenda.firings,
            date: self.date(),
            entity: addr.entity,
            event,
            cause,
            parent: parent.map(|parent| parent.0),
            sender: parent.map(|parent| parent.1),
        };
        self.state.agenda.firings += 1;
        // A draw made in advance is stale if the same event has fired since.
        let drawn_ahead = drawn_ahead.filter(|drawn| drawn.count == self.state.next_count(addr.entity, code));
        let draw @ FiringDraw { count, rng, .. } = if let Some(drawn) = drawn_ahead {
            drawn
        } else {
            FiringDraw::draw(self.program, self.rates, self.state, addr.entity, event)
        };
        self.state.set_count(addr.entity, code, count);
        if count == code.exhausts.0 {
            self.state.set_flag(addr.entity, code.exhausts.1, true);
        }
        self.observer.fired(&firing);

        frame.rng = rng;
        let context = EffectContext::of_firing(code, (firing.number, event), Some(link));
        if code.has_prologue {
            self.run_prologue(code, count, &frame, &context)?;
        }
        let (observer, mut view) = self.observed();
        observer.choosing(&firing, from.entity, &mut view);
        Ok(Some(OpenFiring { firing, frame, context, draw }))
    }

    /// Gives an event's parameters their values. Any that is left out takes its default.
    #[inline(never)]
    pub fn bind(&mut self, event: EventId, arguments: &[f64]) {
        let (model, layout) = (&self.program.model, &self.program.layout);
        for (index, &parameter) in model.event(event).parameters.iter().enumerate() {
            let default =
                if let Value::Scalar(default) = model.world.variable(parameter).default { default } else { 0.0 };
            self.scratch.locals[layout.variables[parameter.index()].column.index()] =
                *arguments.get(index).unwrap_or(&default);
        }
    }

    /// Takes the option that the weights or a pin give, if any is available.
    #[inline(always)]
    pub fn choose_and_finish(&mut self, open: &OpenFiring) -> Result<(), Fault> {
        match self.choose(open.firing.event, open.draw.choice, &open.frame)? {
            Some((choice, overruled)) => self.finish(open, choice, overruled),
            None => Ok(()),
        }
    }

    /// Takes an option.
    #[inline(always)]
    pub fn finish(&mut self, open: &OpenFiring, choice: usize, overruled: bool) -> Result<(), Fault> {
        let option = &self.program.events[open.firing.event.index()].options[choice];
        if let Some(chosen) = option.chosen {
            self.state.set_flag(open.firing.entity, chosen, true);
        }
        if let Some(column) = option.chosen_anywhere {
            self.state.update_world(column, 1.0);
        }
        self.observer.chose(&open.firing, choice as u32, overruled);
        self.run_steps(option.effect, &open.frame, &open.context)?;
        self.run_in_secret(option.secret, &open.frame, &open.context)
    }

    /// Records a firing's history, and runs what comes before its choice.
    #[inline(never)]
    fn run_prologue(
        &mut self,
        code: &EventCode,
        count: u32,
        frame: &Frame,
        context: &EffectContext,
    ) -> Result<(), Fault> {
        code.records.iter().for_each(|&record| self.record(record, frame.this, count));
        self.run(code.immediate, frame, context)?;
        self.run_in_secret(code.secret, frame, context)
    }

    #[inline(always)]
    fn run_in_secret(&mut self, steps: StepRange, frame: &Frame, context: &EffectContext) -> Result<(), Fault> {
        if steps.is_empty() { Ok(()) } else { self.run(steps, frame, &EffectContext { secret: true, ..*context }) }
    }

    #[cold]
    fn runaway_fault(&self, addr: EntityAddr, event: EventId, sender: Option<Sender>, link: u32) -> Fault {
        let (model, cycle) = (&self.program.model, self.state.agenda.cycle(link));
        let sent_at = sender.and_then(|sender| self.program.step_spans.get(sender.step as usize));
        let span = *sent_at.unwrap_or(&model.event(event).span);
        let diagnostic = match self.state.agenda.chain[link as usize].depth > MAX_CHAIN_DEPTH {
            true => fault::endless_chain(model, &cycle, span),
            false => fault::too_many(model, "fired in one month", &cycle, span),
        };
        self.fault(diagnostic, addr)
    }

    /// `count` includes this firing.
    #[inline(always)]
    fn record(&mut self, record: HistoryUpdate, addr: EntityAddr, count: u32) {
        match record {
            HistoryUpdate::Fired(flag) => _ = self.state.set_flag(addr.entity, flag, true),
            HistoryUpdate::Times(column) => self.state.write(addr, column, f64::from(count)),
            HistoryUpdate::First(_) if count > 1 => {}
            HistoryUpdate::First(column) | HistoryUpdate::Last(column) => {
                self.state.write(addr, column, self.date().years())
            }
            HistoryUpdate::Total(column) => {
                let total = self.state.store.get(EntityAddr::WORLD, column) + 1.0;
                self.state.write(EntityAddr::WORLD, column, total);
            }
            HistoryUpdate::FirstAnywhere(column) if self.state.store.get(EntityAddr::WORLD, column).is_finite() => {}
            HistoryUpdate::FirstAnywhere(column) | HistoryUpdate::LastAnywhere(column) => {
                self.state.write(EntityAddr::WORLD, column, self.date().years())
            }
        }
    }
}
