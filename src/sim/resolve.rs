//! The last phase of a month: everything that is due happens, one thing at a time.

use super::agenda::{Agenda, Arrival, Link, Sender, Slot};
use super::choice::Lot;
use super::effects::Origin;
use super::fault::{self, Fault};
use super::observer::{Cause, Firing, Lapse, Observer, View};
use super::pacing::Pacing;
use super::state::State;
use crate::bytecode::{Block, Dice, Evaluator, EventCode, Frame, Home, Program, Purpose, Record, Scratch, Store};
use crate::model::limits::{MAX_CHAIN_DEPTH, MAX_FIRINGS};
use crate::model::{Date, EventId, KindId, Symbol};
use crate::source::Diagnostic;

/// One month of one campaign, open for writing.
pub struct Turn<'a, O> {
    pub program: &'a Program,
    pub pacing: &'a Pacing,
    pub state: &'a mut State,
    pub agenda: &'a mut Agenda,
    pub scratch: &'a mut Scratch,
    pub observer: &'a mut O,
    /// The state as the month opened, while rules run that need it.
    pub snapshot: Option<&'a Store>,
    pub now: u32,
    pub tick: u32,
    /// The count of firings that this month must not pass.
    pub last_firing: u64,
}

impl<O: Observer> Turn<'_, O> {
    #[inline(always)]
    pub fn evaluator(&mut self) -> Evaluator<'_> {
        let evaluator = Evaluator::new(self.program, &self.state.store, self.scratch);
        match self.snapshot {
            Some(snapshot) => evaluator.seeing_abroad(snapshot),
            None => evaluator,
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

    /// An entity's frame for the draws that it makes once in this calendar month.
    pub fn monthly_frame(&self, home: Home, purpose: Purpose) -> Frame {
        let dice = self.state.dice[home.entity.index()].occurrence(purpose, self.date().month.0 as u32);
        Frame { dice, ..Frame::of(home) }
    }

    pub fn fault(&self, diagnostic: Diagnostic, home: Home) -> Fault {
        Fault::new(diagnostic, home.entity, self.date())
    }

    /// Where a clock ties with a delayed event, the clock goes first.
    #[inline(always)]
    pub fn resolve(&mut self, due: impl Iterator<Item = (Slot, Lot)>) -> Result<(), Fault> {
        self.last_firing = self.agenda.firings + MAX_FIRINGS as u64;
        self.state.forget_footprints();
        for (slot, lot) in due {
            while self.agenda.next_delayed().is_some_and(|delayed| delayed < slot) {
                self.deliver()?;
            }
            self.tick = slot.tick();
            let (home, event) = (self.program.layout.homes[slot.entity().index()], EventId::new(slot.index()));
            self.happen(&Arrival { home, event, sender: None, after: None }, Some(lot))?;
            self.drain()?;
        }
        while self.agenda.next_delayed().is_some() {
            self.deliver()?;
        }
        Ok(())
    }

    /// Carries out the first delayed event or action.
    #[inline(never)]
    fn deliver(&mut self) -> Result<(), Fault> {
        let Some((slot, sender)) = self.agenda.take_delayed() else { return Ok(()) };
        self.tick = slot.tick();
        if slot.entity() == Symbol::NOBODY {
            return self.act(slot.index());
        }
        let home = self.program.layout.homes[slot.entity().index()];
        self.arrive(&Arrival { home, event: EventId::new(slot.index()), sender, after: None })?;
        self.drain()
    }

    #[inline(always)]
    fn drain(&mut self) -> Result<(), Fault> {
        while let Some(arrival) = self.agenda.queue.pop_front() {
            self.arrive(&arrival)?;
        }
        self.agenda.chain.clear();
        Ok(())
    }

    #[inline(never)]
    fn act(&mut self, index: usize) -> Result<(), Fault> {
        let program = self.program;
        let homes: Vec<Home> = match program.model.actions[index].nation {
            Some(nation) => vec![program.layout.homes[nation.index()]],
            None => program.existing(KindId::NATION, &self.state.store).collect(),
        };
        for home in homes {
            self.observer.acting(index, home.entity);
            self.run(program.actions[index], &self.monthly_frame(home, Purpose::Action), &Origin::SCENARIO)?;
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
    fn happen(&mut self, arrival: &Arrival, foreseen: Option<Lot>) -> Result<(), Fault> {
        let Arrival { home, event, sender, after } = *arrival;
        let code = &self.program.events[event.index()];
        let home = match code.forwarded_by {
            Some(column) if sender.is_some() => {
                self.program.layout.find_any(self.state.store.get(home, column)).unwrap_or(home)
            }
            _ => home,
        };
        let from = sender.map_or(home, |sender| self.program.layout.homes[sender.entity.index()]);
        let mut frame = Frame { scope: home, this: home, from, dice: Dice::default() };
        let (unprompted, as_cause) =
            if code.is_decision { (Cause::Decision, Cause::Decision) } else { (Cause::Mtth, Cause::Event) };
        let cause = sender.map_or(unprompted, |sender| sender.cause);
        if sender.is_some() {
            let (observer, mut view) = self.observed();
            observer.arriving(event, &frame, &mut view);
        }
        let just_judged = sender.is_none() & self.state.is_as_rolled(home.entity, code);
        let allowed = if sender.is_some() { code.admitted } else { code.allowed };
        if (!just_judged && allowed.is_some_and(|allowed| !self.evaluator().holds(allowed, &frame)))
            || (code.once_a_day && sender.is_some() && !self.agenda.is_first_today(self.date(), home.entity, event))
        {
            let (observer, mut view) = self.observed();
            let lapse = Lapse { entity: home.entity, event, cause, from: from.entity, was_sent: sender.is_some() };
            observer.lapsed(&lapse, &mut view);
            return Ok(());
        }

        let link = self.agenda.chain.len() as u32;
        let depth = after.map_or(1, |after| self.agenda.chain[after as usize].depth + 1);
        self.agenda.chain.push(Link { event, after, depth });
        if depth > MAX_CHAIN_DEPTH || self.agenda.firings == self.last_firing {
            return Err(self.runaway(home, event, sender, link));
        }
        let parent = sender.and_then(|sender| sender.firing);
        let firing = Firing {
            number: self.agenda.firings,
            date: self.date(),
            entity: home.entity,
            event,
            cause,
            parent: parent.map(|parent| parent.0),
            sender: parent.map(|parent| parent.1),
        };
        self.agenda.firings += 1;
        // Another firing of the same event may have come between.
        let foreseen = foreseen.filter(|lot| lot.count == self.state.next_count(home.entity, code));
        let Lot { count, choice, dice } = if let Some(lot) = foreseen {
            lot
        } else {
            Lot::draw(self.program, self.pacing, self.state, home.entity, event)
        };
        self.state.set_count(home.entity, code, count);
        if count == code.exhausts.0 {
            self.state.set_flag(home.entity, code.exhausts.1, true);
        }
        self.observer.fired(&firing);

        frame.dice = dice;
        let origin = Origin { cause: as_cause, firing: Some((firing.number, event)), link: Some(link), secret: false };
        if code.has_preliminaries {
            self.prepare(code, count, &frame, &origin)?;
        }
        let (observer, mut view) = self.observed();
        observer.choosing(&firing, from.entity, &mut view);
        let Some((choice, overruled)) = self.choose(event, choice, &frame)? else { return Ok(()) };
        let option = &code.options[choice];
        if let Some(chosen) = option.chosen {
            self.state.set_flag(home.entity, chosen, true);
        }
        self.observer.chose(&firing, choice as u32, overruled);
        self.run_steps(option.effect, &frame, &origin)?;
        self.run_in_secret(option.secret, &frame, &origin)
    }

    /// Keeps a firing's history, and runs what comes before its choice.
    #[inline(never)]
    fn prepare(&mut self, code: &EventCode, count: u32, frame: &Frame, origin: &Origin) -> Result<(), Fault> {
        code.records.iter().for_each(|&record| self.record(record, frame.this, count));
        self.run(code.immediate, frame, origin)?;
        self.run_in_secret(code.secret, frame, origin)
    }

    #[inline(always)]
    fn run_in_secret(&mut self, block: Block, frame: &Frame, origin: &Origin) -> Result<(), Fault> {
        if block.is_empty() { Ok(()) } else { self.run(block, frame, &Origin { secret: true, ..*origin }) }
    }

    #[cold]
    fn runaway(&self, home: Home, event: EventId, sender: Option<Sender>, link: u32) -> Fault {
        let (model, cycle) = (&self.program.model, self.agenda.cycle(link));
        let span = sender.map_or(model.event(event).span, |sender| self.program.step_spans[sender.step as usize]);
        let diagnostic = match self.agenda.chain[link as usize].depth > MAX_CHAIN_DEPTH {
            true => fault::endless_chain(model, &cycle, span),
            false => fault::too_many(model, "fired in one month", &cycle, span),
        };
        self.fault(diagnostic, home)
    }

    /// `count` includes this firing.
    #[inline(always)]
    fn record(&mut self, record: Record, home: Home, count: u32) {
        match record {
            Record::Fired(flag) => _ = self.state.set_flag(home.entity, flag, true),
            Record::Times(column) => self.state.write(home, column, f64::from(count)),
            Record::First(_) if count > 1 => {}
            Record::First(column) | Record::Last(column) => self.state.write(home, column, self.date().years()),
            Record::Total(column) => {
                let total = self.state.store.get(Home::WORLD, column) + 1.0;
                self.state.write(Home::WORLD, column, total);
            }
        }
    }
}
