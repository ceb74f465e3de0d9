//! The last phase of a month: everything that is due happens, one thing at a time.

use super::{DueList, EffectContext, Firing, FiringDraw, Lapse, Observer, Simulator, View};
use crate::engine::evaluate::{Evaluator, Fault, Frame, Scratch, fault};
use crate::engine::program::{EntityAddr, EventCode, HistoryUpdate, Program, StepRange};
use crate::engine::schedule::Rates;
use crate::engine::state::{Arrival, Cause, ChainLink, Sender, State};
use crate::engine::util::{Purpose, RngKey};
use crate::model::limits::{MAX_CHAIN_DEPTH, MAX_FIRINGS};
use crate::model::{Date, EventId, KindId, Symbol};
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
    /// The count of firings that this month must not pass.
    pub last_firing: u64,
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
        Self { program, rates, state, scratch, observer, reads_snapshot: false, now, tick: 0, last_firing: u64::MAX }
    }

    #[inline(always)]
    pub fn evaluator(&mut self) -> Evaluator<'_> {
        let evaluator = Evaluator::new(self.program, &self.state.store, self.scratch);
        if self.reads_snapshot { evaluator.with_snapshot(&self.state.snapshot) } else { evaluator }
    }

    #[inline(always)]
    pub fn observed(&mut self) -> (&mut O, View<'_>) {
        (self.observer, View { program: self.program, store: &self.state.store, scratch: self.scratch })
    }

    #[inline(always)]
    pub fn date(&self) -> Date {
        Date { month: self.program.model.calendar.month(self.now), tick: self.tick }
    }

    /// An entity's frame for the draws that it makes once in this calendar month.
    pub fn monthly_frame(&self, addr: EntityAddr, purpose: Purpose) -> Frame {
        let rng = self.state.rng[addr.entity.index()].occurrence(purpose, self.date().month.0 as u32);
        Frame { rng, ..Frame::of(addr) }
    }

    pub fn fault(&self, diagnostic: Diagnostic, addr: EntityAddr) -> Fault {
        Fault::new(diagnostic, addr.entity, self.date())
    }

    /// Runs all that is due this month. Where a clock ties with a delayed event, the clock goes first.
    #[inline(never)]
    pub fn resolve(mut self, due: &mut DueList) -> Result<(), Fault> {
        self.last_firing = self.state.agenda.firings + MAX_FIRINGS as u64;
        self.state.forget_footprints();
        for (key, drawn) in due.drain() {
            while self.state.agenda.next_delayed().is_some_and(|delayed| delayed < key) {
                self.deliver()?;
            }
            self.tick = key.tick();
            let (addr, event) = (self.program.layout.addrs[key.entity().index()], EventId::new(key.index()));
            self.happen(&Arrival { addr, event, sender: None, after: None }, Some(drawn))?;
            self.drain()?;
        }
        while self.state.agenda.next_delayed().is_some() {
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
        let program = self.program;
        let addrs: Vec<EntityAddr> = match program.model.actions[index].nation {
            Some(nation) => vec![program.layout.addrs[nation.index()]],
            None => program.existing(KindId::NATION, &self.state.store).collect(),
        };
        for addr in addrs {
            self.observer.acting(index, addr.entity);
            self.run(program.actions[index], &self.monthly_frame(addr, Purpose::Action), &EffectContext::SCENARIO)?;
            self.drain()?;
        }
        Ok(())
    }

    /// An event that was fired comes to an entity.
    #[inline(never)]
    pub fn arrive(&mut self, arrival: &Arrival) -> Result<(), Fault> {
        self.happen(arrival, None)
    }

    /// An event happens, unless it lapses.
    #[inline(always)]
    fn happen(&mut self, arrival: &Arrival, drawn_ahead: Option<FiringDraw>) -> Result<(), Fault> {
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
        let (unprompted, as_cause) =
            if code.is_decision { (Cause::Decision, Cause::Decision) } else { (Cause::Mtth, Cause::Event) };
        let cause = sender.map_or(unprompted, |sender| sender.cause);
        if sender.is_some() {
            let (observer, mut view) = self.observed();
            observer.arriving(event, &frame, &mut view);
        }
        let is_still_eligible = sender.is_none() & self.state.is_as_rolled(addr.entity, code);
        let allowed = if sender.is_some() { code.admitted } else { code.allowed };
        if (!is_still_eligible && allowed.is_some_and(|allowed| !self.evaluator().holds(allowed, &frame)))
            || (code.once_a_day
                && sender.is_some()
                && !self.state.agenda.is_first_today(self.date(), addr.entity, event))
        {
            let (observer, mut view) = self.observed();
            let lapse = Lapse { entity: addr.entity, event, cause, from: from.entity, was_sent: sender.is_some() };
            observer.lapsed(&lapse, &mut view);
            return Ok(());
        }

        let link = self.state.agenda.chain.len() as u32;
        let depth = after.map_or(1, |after| self.state.agenda.chain[after as usize].depth + 1);
        self.state.agenda.chain.push(ChainLink { event, after, depth });
        if depth > MAX_CHAIN_DEPTH || self.state.agenda.firings == self.last_firing {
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
        let FiringDraw { count, choice, rng } = if let Some(drawn) = drawn_ahead {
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
        let context =
            EffectContext { cause: as_cause, firing: Some((firing.number, event)), link: Some(link), secret: false };
        if code.has_prologue {
            self.run_prologue(code, count, &frame, &context)?;
        }
        let (observer, mut view) = self.observed();
        observer.choosing(&firing, from.entity, &mut view);
        let Some((choice, overruled)) = self.choose(event, choice, &frame)? else { return Ok(()) };
        let option = &code.options[choice];
        if let Some(chosen) = option.chosen {
            self.state.set_flag(addr.entity, chosen, true);
        }
        self.observer.chose(&firing, choice as u32, overruled);
        self.run_steps(option.effect, &frame, &context)?;
        self.run_in_secret(option.secret, &frame, &context)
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
        let span = sender.map_or(model.event(event).span, |sender| self.program.step_spans[sender.step as usize]);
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
        }
    }
}
