//! Carries out statements.

use super::agenda::{Arrival, Sender, Slot};
use super::fault::{self, Fault};
use super::observer::{Cause, Change, Observer};
use super::resolve::Turn;
use crate::bytecode::{Block, Code, Flag, Frame, Home, Members, Step, Wait};
use crate::model::limits::MAX_FIRINGS;
use crate::model::{EventId, Family, KindId, ModifierId, TICKS_PER_MONTH, VariableId};

/// `takeDecision` recurses as deep as a chain may go, which is more than a thread's stack is sure to hold.
const STACK_FOR_A_DECISION: usize = 512 << 10;
const STACK_INCREMENT: usize = 8 << 20;

/// On whose behalf statements run.
#[derive(Clone, Copy)]
pub struct Origin {
    /// The cause that the events they fire will have.
    pub cause: Cause,
    pub firing: Option<(u64, EventId)>,
    /// The firing's link in the agenda's chain.
    pub link: Option<u32>,
    pub secret: bool,
}

impl Origin {
    /// For the scenario's actions.
    pub const SCENARIO: Self = Self { cause: Cause::Action, firing: None, link: None, secret: false };
    /// What a monthly rule fires has come up by itself.
    pub const RULES: Self = Self { cause: Cause::Mtth, ..Self::SCENARIO };
}

impl<O: Observer> Turn<'_, O> {
    #[inline(always)]
    pub fn run(&mut self, block: Block, frame: &Frame, origin: &Origin) -> Result<(), Fault> {
        if block.is_empty() { Ok(()) } else { self.run_apart(block, frame, origin) }
    }

    #[inline(never)]
    fn run_apart(&mut self, block: Block, frame: &Frame, origin: &Origin) -> Result<(), Fault> {
        self.run_steps(block, frame, origin)
    }

    /// As [`run`](Self::run), with no call for the commonest steps.
    #[inline(always)]
    pub fn run_steps(&mut self, block: Block, frame: &Frame, origin: &Origin) -> Result<(), Fault> {
        let mut next = block.start;
        while next < block.end {
            let step = next;
            next += 1;
            match self.program.steps[step as usize] {
                Step::Nudge(variable, amount) => {
                    self.assign::<false>(variable, |old| old + amount, step, frame, origin)?
                }
                Step::AddModifier(flag, rolls) => self.add_modifier(flag, rolls, frame, origin),
                Step::SkipUnless(code, count) => next += if self.evaluator().holds(code, frame) { 0 } else { count },
                _ => next = self.run_a_rare_step(step, frame, origin)?,
            }
        }
        Ok(())
    }

    /// Returns the step that comes after it, and after its body if it has one.
    #[inline(never)]
    fn run_a_rare_step(&mut self, step: u32, frame: &Frame, origin: &Origin) -> Result<u32, Fault> {
        let mut next = step + 1;
        match self.program.steps[step as usize] {
            Step::Nudge(..) | Step::AddModifier(..) | Step::SkipUnless(..) => unreachable!("these are not rare"),
            Step::Assign(variable, code) => {
                let value = self.evaluator().value(code, frame) + 0.0;
                self.assign::<true>(variable, |_| value, step, frame, origin)?;
            }
            Step::CopySet(set, code) => {
                let mut evaluator = self.evaluator();
                let source = evaluator.value(code, frame);
                let members = evaluator.members(source).clone();
                self.replace_set(set, members, frame, origin);
            }
            Step::Clear(set) => self.replace_set(set, Members::default(), frame, origin),
            Step::Include { set, member, included } => self.include(set, member, included, frame, origin),
            Step::Skip(count) => next += count,
            Step::AddModifierFor(flag, code, unit) => {
                let ticks = self.ticks(Wait::Computed(code, unit), "duration", step, frame)?;
                self.add_modifier(flag, Some(Wait::rolls(ticks)), frame, origin);
            }
            Step::RemoveModifier(flag) => {
                if self.state.set_flag(frame.scope.entity, flag, false) {
                    self.tell(origin, frame.scope, Change::ModifierRemoved(ModifierId(flag.0)));
                }
            }
            Step::Fire(event, wait) => self.send(event, wait, step, frame, origin)?,
            Step::TakeDecision(decision) => {
                let arrival = arrival(decision, step, frame, origin);
                stacker::maybe_grow(STACK_FOR_A_DECISION, STACK_INCREMENT, || self.arrive(&arrival))?;
            }
            Step::AssignElement(family, key, value) => self.assign_element(family, key, value, step, frame, origin)?,
            Step::SwapModifiers(kind, other) => self.swap_modifiers(kind, other, frame),
            Step::Each(selection, length) => {
                let selection = &self.program.selections[selection as usize];
                for visit in self.evaluator().pick(selection, frame) {
                    self.run(Block { start: next, end: next + length }, &visit, origin)?;
                }
                next += length;
            }
            Step::While(condition, length) => {
                while self.evaluator().holds(condition, frame) {
                    self.run(Block { start: next, end: next + length }, frame, origin)?;
                }
                next += length;
            }
            Step::Checkpoint(number) => {
                let date = self.date();
                let (observer, mut view) = self.observed();
                observer.reached(number, frame, date, &mut view);
            }
            Step::Call(body) => self.run(body, frame, origin)?,
            Step::Within { kind, id, length } => {
                let (layout, id) = (&self.program.layout, self.evaluator().value(id, frame));
                if let Some(scope) = kind.map_or_else(|| layout.find_any(id), |kind| layout.find(kind, id)) {
                    self.run(Block { start: next, end: next + length }, &Frame { scope, ..*frame }, origin)?;
                }
                next += length;
            }
        }
        Ok(next)
    }

    #[inline(always)]
    fn tell(&mut self, origin: &Origin, home: Home, change: Change) {
        if let Change::Assigned { variable, .. } | Change::Included { set: variable, .. } = change
            && self.program.layout.places.get(variable.index()).is_some_and(|place| place.is_internal)
        {
            return;
        }
        self.observer.changed(origin.firing.map(|firing| firing.0), origin.secret, home.entity, change);
    }

    #[inline(always)]
    fn owner(&self, variable: VariableId, frame: &Frame) -> Home {
        if self.program.layout.places[variable.index()].kind == KindId::WORLD { Home::WORLD } else { frame.scope }
    }

    #[inline(always)]
    fn assign<const MAY_BE_OF_THE_WORLD: bool>(
        &mut self,
        variable: VariableId,
        value: impl FnOnce(f64) -> f64,
        step: u32,
        frame: &Frame,
        origin: &Origin,
    ) -> Result<(), Fault> {
        let place = self.program.layout.places[variable.index()];
        let home = if MAY_BE_OF_THE_WORLD { self.owner(variable, frame) } else { frame.scope };
        let before = self.state.store.get(home, place.column);
        let value = value(before);
        if !value.is_finite() {
            let span = self.program.step_spans[step as usize];
            return Err(self.fault(fault::not_finite(&self.program.model, variable, value, span), frame.scope));
        }
        let raised = if value < place.min { place.min } else { value };
        let after = if raised > place.max { place.max } else { raised };
        match MAY_BE_OF_THE_WORLD {
            true => self.state.write(home, place.column, after),
            false => self.state.write_own(home, place.column, after, !place.is_ruled),
        }
        self.tell(origin, home, Change::Assigned { variable, before, after });
        Ok(())
    }

    #[inline(never)]
    fn assign_element(
        &mut self,
        family: Family,
        key: Code,
        value: Code,
        step: u32,
        frame: &Frame,
        origin: &Origin,
    ) -> Result<(), Fault> {
        let [key, value] = [key, value].map(|code| self.evaluator().value(code, frame));
        let Some(position) = self.program.layout.position(family.keys, key) else { return Ok(()) };
        self.assign::<true>(VariableId(family.first.0 + position), |_| value + 0.0, step, frame, origin)
    }

    #[inline(never)]
    fn swap_modifiers(&mut self, kind: KindId, other: Code, frame: &Frame) {
        let Some(other) = self.program.layout.find(kind, self.evaluator().value(other, frame)) else { return };
        for flag in (0..self.program.timers.len() as u32).map(Flag) {
            self.state.swap_modifier(self.program, flag, [frame.scope.entity, other.entity], self.now);
        }
    }

    fn replace_set(&mut self, set: VariableId, members: Members, frame: &Frame, origin: &Origin) {
        let (home, column) = (self.owner(set, frame), self.program.layout.places[set.index()].column);
        let number = self.state.store.get(home, column);
        if self.state.store.sets.members(number).iter().eq(members.iter()) {
            return;
        }
        let before = self.state.store.sets.replace(number, Members::default());
        for (these, those, included) in [(&before, &members, false), (&members, &before, true)] {
            for member in these.iter().filter(|&member| !those.holds(member)) {
                self.tell(origin, home, Change::Included { set, member, included });
            }
        }
        self.state.store.sets.replace(number, members);
        self.state.write(home, column, number);
    }

    fn include(&mut self, set: VariableId, member: Code, included: bool, frame: &Frame, origin: &Origin) {
        let layout = &self.program.layout;
        let Some(Home { entity: member, .. }) = layout.find_any(self.evaluator().value(member, frame)) else {
            return;
        };
        let (home, column) = (self.owner(set, frame), layout.places[set.index()].column);
        let number = self.state.store.get(home, column);
        if self.state.store.sets.put(number, member, included) {
            self.state.write(home, column, number);
            self.tell(origin, home, Change::Included { set, member, included });
        }
    }

    #[inline(always)]
    fn ticks(&mut self, wait: Wait, what: &str, step: u32, frame: &Frame) -> Result<u64, Fault> {
        match wait {
            Wait::Ticks(ticks) => Ok(ticks),
            Wait::Computed(code, unit) => match self.evaluator().value(code, frame) {
                amount if amount >= 0.0 => Ok(Wait::ticks(unit.to_months(amount))),
                amount => {
                    let span = self.program.step_spans[step as usize];
                    Err(self.fault(fault::negative(what, amount, span), frame.scope))
                }
            },
        }
    }

    #[inline(always)]
    fn add_modifier(&mut self, flag: Flag, rolls: Option<u32>, frame: &Frame, origin: &Origin) {
        let entity = frame.scope.entity;
        let is_new = self.state.set_flag(entity, flag, true);
        self.state.set_expiry(self.program, entity, flag, self.now, rolls.map(|rolls| self.now + 1 + rolls));
        if is_new || rolls.is_some() {
            self.tell(origin, frame.scope, Change::ModifierAdded(ModifierId(flag.0), rolls));
        }
    }

    #[inline(always)]
    fn send(&mut self, event: EventId, wait: Wait, step: u32, frame: &Frame, origin: &Origin) -> Result<(), Fault> {
        let delay = self.ticks(wait, "delay", step, frame)?;
        let arrival = arrival(event, step, frame, origin);
        let ticks = u64::from(self.tick) + delay;
        let month = u64::from(self.now) + ticks / u64::from(TICKS_PER_MONTH);
        if delay == 0 {
            self.agenda.queue.push_back(arrival);
        } else if month < u64::from(self.program.model.calendar.months) {
            let slot = Slot::event((ticks % u64::from(TICKS_PER_MONTH)) as u32, frame.scope.entity, event);
            self.agenda.delay(month as u32, slot, arrival.sender);
        }
        if self.agenda.pending() > MAX_FIRINGS {
            let cycle = origin.link.map(|link| self.agenda.cycle(link)).unwrap_or_default();
            let span = self.program.step_spans[step as usize];
            return Err(
                self.fault(fault::too_many(&self.program.model, "are waiting to arrive", &cycle, span), frame.this)
            );
        }
        Ok(())
    }
}

#[inline(always)]
fn arrival(event: EventId, step: u32, frame: &Frame, origin: &Origin) -> Arrival {
    // An action on the world has no nation to be the sender, so `from` is the recipient.
    let from = if origin.cause == Cause::Action && frame.this == Home::WORLD { frame.scope } else { frame.this };
    let sender = Sender { entity: from.entity, cause: origin.cause, firing: origin.firing, step };
    Arrival { home: frame.scope, event, sender: Some(sender), after: origin.link }
}
