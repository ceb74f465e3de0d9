//! The interpreter for statements.

use super::{Change, Executor, Observer};
use crate::engine::evaluate::{Fault, Frame, fault};
use crate::engine::program::{Code, EntityAddr, EventCode, Flag, Step, StepRange, TimeSpan};
use crate::engine::state::{AgendaKey, Arrival, Cause, Members, Sender};
use crate::model::limits::MAX_FIRINGS;
use crate::model::{EventId, Family, KindId, ModifierId, TICKS_PER_MONTH, VariableId};

/// `takeDecision` recurses as deep as a chain may go, which is more than a thread's stack is sure to hold.
const STACK_FOR_A_DECISION: usize = 512 << 10;
const STACK_INCREMENT: usize = 8 << 20;

/// On whose behalf statements run.
#[derive(Clone, Copy)]
pub struct EffectContext {
    /// The cause that the events they fire will have.
    pub cause: Cause,
    pub firing: Option<(u64, EventId)>,
    /// The firing's link in the agenda's chain.
    pub link: Option<u32>,
    pub secret: bool,
}

impl EffectContext {
    /// For the scenario's actions.
    pub const SCENARIO: Self = Self { cause: Cause::Action, firing: None, link: None, secret: false };
    /// What a monthly rule fires has come up by itself.
    pub const RULES: Self = Self { cause: Cause::Mtth, ..Self::SCENARIO };

    #[inline(always)]
    pub fn of_firing(code: &EventCode, firing: (u64, EventId), link: Option<u32>) -> Self {
        let cause = if code.is_decision { Cause::Decision } else { Cause::Event };
        Self { cause, firing: Some(firing), link, secret: false }
    }
}

impl<O: Observer> Executor<'_, O> {
    #[inline(always)]
    pub fn run(&mut self, steps: StepRange, frame: &Frame, context: &EffectContext) -> Result<(), Fault> {
        if steps.is_empty() { Ok(()) } else { self.run_outlined(steps, frame, context) }
    }

    #[inline(never)]
    fn run_outlined(&mut self, steps: StepRange, frame: &Frame, context: &EffectContext) -> Result<(), Fault> {
        self.run_steps(steps, frame, context)
    }

    /// As [`run`](Self::run), with no call for the commonest steps.
    #[inline(always)]
    pub fn run_steps(&mut self, steps: StepRange, frame: &Frame, context: &EffectContext) -> Result<(), Fault> {
        let mut next = steps.start;
        while next < steps.end {
            let step = next;
            next += 1;
            match self.program.steps[step as usize] {
                Step::AddConstant(variable, amount) => {
                    self.assign::<false>(variable, |old| old + amount, step, frame, context)?
                }
                Step::AddModifier(flag, rolls) => self.add_modifier(flag, rolls, frame, context),
                Step::SkipUnless(code, count) => next += if self.evaluator().holds(code, frame) { 0 } else { count },
                _ => next = self.run_rare_step(step, frame, context)?,
            }
        }
        Ok(())
    }

    /// Returns the step that comes after it, and after its body if it has one.
    #[inline(never)]
    fn run_rare_step(&mut self, step: u32, frame: &Frame, context: &EffectContext) -> Result<u32, Fault> {
        let mut next = step + 1;
        match self.program.steps[step as usize] {
            Step::AddConstant(..) | Step::AddModifier(..) | Step::SkipUnless(..) => unreachable!("these are not rare"),
            Step::Assign(variable, code) => {
                let value = self.evaluator().value(code, frame) + 0.0;
                self.assign::<true>(variable, |_| value, step, frame, context)?;
            }
            Step::CopySet(set, code) => {
                let mut evaluator = self.evaluator();
                let input = evaluator.value(code, frame);
                let members = evaluator.members(input).clone();
                self.replace_set(set, members, frame, context);
            }
            Step::Clear(set) => self.replace_set(set, Members::default(), frame, context),
            Step::Include { set, member, included } => self.include(set, member, included, frame, context),
            Step::Skip(count) => next += count,
            Step::AddModifierFor(flag, code, unit) => {
                let ticks = self.ticks(TimeSpan::Computed(code, unit), "duration", step, frame)?;
                self.add_modifier(flag, Some(TimeSpan::rolls(ticks)), frame, context);
            }
            Step::RemoveModifier(flag) => {
                if self.state.set_flag(frame.scope.entity, flag, false) {
                    self.notify(context, frame.scope, Change::ModifierRemoved(ModifierId(flag.0)));
                }
            }
            Step::Fire(event, time) => self.send(event, time, step, frame, context)?,
            Step::TakeDecision(decision) => {
                let arrival = arrival(decision, step, frame, context);
                stacker::maybe_grow(STACK_FOR_A_DECISION, STACK_INCREMENT, || self.arrive(&arrival))?;
            }
            Step::AssignElement(family, key, value) => self.assign_element(family, key, value, step, frame, context)?,
            Step::SwapModifiers(kind, other) => self.swap_modifiers(kind, other, frame),
            Step::Each(entity_loop, length) => {
                let entity_loop = &self.program.loops[entity_loop as usize];
                for visit in self.evaluator().pick(entity_loop, frame) {
                    self.run(StepRange { start: next, end: next + length }, &visit, context)?;
                }
                next += length;
            }
            Step::While(condition, length) => {
                while self.evaluator().holds(condition, frame) {
                    self.run(StepRange { start: next, end: next + length }, frame, context)?;
                }
                next += length;
            }
            Step::Checkpoint(number) => {
                let date = self.date();
                let (observer, mut view) = self.observed();
                observer.reached(number, frame, date, &mut view);
            }
            Step::Call(body) => self.run(body, frame, context)?,
            Step::Within { kind, id, length } => {
                let (layout, id) = (&self.program.layout, self.evaluator().value(id, frame));
                if let Some(scope) = kind.map_or_else(|| layout.find_any(id), |kind| layout.find(kind, id)) {
                    self.run(StepRange { start: next, end: next + length }, &Frame { scope, ..*frame }, context)?;
                }
                next += length;
            }
        }
        Ok(next)
    }

    #[inline(always)]
    fn notify(&mut self, context: &EffectContext, addr: EntityAddr, change: Change) {
        if let Change::Assigned { variable, .. } | Change::Included { set: variable, .. } = change
            && self.program.layout.variables.get(variable.index()).is_some_and(|info| info.is_internal)
        {
            return;
        }
        self.observer.changed(context.firing.map(|firing| firing.0), context.secret, addr.entity, change);
    }

    #[inline(always)]
    fn owner(&self, variable: VariableId, frame: &Frame) -> EntityAddr {
        if self.program.layout.variables[variable.index()].kind == KindId::WORLD {
            EntityAddr::WORLD
        } else {
            frame.scope
        }
    }

    #[inline(always)]
    fn assign<const MAY_BE_OF_THE_WORLD: bool>(
        &mut self,
        variable: VariableId,
        value: impl FnOnce(f64) -> f64,
        step: u32,
        frame: &Frame,
        context: &EffectContext,
    ) -> Result<(), Fault> {
        let info = self.program.layout.variables[variable.index()];
        let addr = if MAY_BE_OF_THE_WORLD { self.owner(variable, frame) } else { frame.scope };
        let before = self.state.store.get(addr, info.column);
        let value = value(before);
        if !value.is_finite() {
            let span = self.program.step_spans[step as usize];
            return Err(self.fault(fault::not_finite(&self.program.model, variable, value, span), frame.scope));
        }
        let raised = if value < info.min { info.min } else { value };
        let after = if raised > info.max { info.max } else { raised };
        match MAY_BE_OF_THE_WORLD {
            true => self.state.write(addr, info.column, after),
            false => self.state.write_own(addr, info.column, after, !info.written_by_rules),
        }
        self.notify(context, addr, Change::Assigned { variable, before, after });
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
        context: &EffectContext,
    ) -> Result<(), Fault> {
        let [key, value] = [key, value].map(|code| self.evaluator().value(code, frame));
        let Some(position) = self.program.layout.position(family.keys, key) else { return Ok(()) };
        self.assign::<true>(VariableId(family.first.0 + position), |_| value + 0.0, step, frame, context)
    }

    #[inline(never)]
    fn swap_modifiers(&mut self, kind: KindId, other: Code, frame: &Frame) {
        let Some(other) = self.program.layout.find(kind, self.evaluator().value(other, frame)) else { return };
        for flag in (0..self.program.timers.len() as u32).map(Flag) {
            self.state.swap_modifier(self.program, flag, [frame.scope.entity, other.entity], self.now);
        }
    }

    fn replace_set(&mut self, set: VariableId, members: Members, frame: &Frame, context: &EffectContext) {
        let (addr, column) = (self.owner(set, frame), self.program.layout.variables[set.index()].column);
        let number = self.state.store.get(addr, column);
        if self.state.store.sets.members(number).iter().eq(members.iter()) {
            return;
        }
        let before = self.state.store.sets.replace(number, Members::default());
        for (these, those, included) in [(&before, &members, false), (&members, &before, true)] {
            for member in these.iter().filter(|&member| !those.holds(member)) {
                self.notify(context, addr, Change::Included { set, member, included });
            }
        }
        self.state.store.sets.replace(number, members);
        self.state.write(addr, column, number);
    }

    fn include(&mut self, set: VariableId, member: Code, included: bool, frame: &Frame, context: &EffectContext) {
        let layout = &self.program.layout;
        let Some(EntityAddr { entity: member, .. }) = layout.find_any(self.evaluator().value(member, frame)) else {
            return;
        };
        let (addr, column) = (self.owner(set, frame), layout.variables[set.index()].column);
        let number = self.state.store.get(addr, column);
        if self.state.store.sets.put(number, member, included) {
            self.state.write(addr, column, number);
            self.notify(context, addr, Change::Included { set, member, included });
        }
    }

    #[inline(always)]
    fn ticks(&mut self, time: TimeSpan, what: &str, step: u32, frame: &Frame) -> Result<u64, Fault> {
        match time {
            TimeSpan::Ticks(ticks) => Ok(ticks),
            TimeSpan::Computed(code, unit) => match self.evaluator().value(code, frame) {
                amount if amount >= 0.0 => Ok(TimeSpan::ticks(unit.to_months(amount))),
                amount => {
                    let span = self.program.step_spans[step as usize];
                    Err(self.fault(fault::negative(what, amount, span), frame.scope))
                }
            },
        }
    }

    #[inline(always)]
    pub fn add_modifier(&mut self, flag: Flag, rolls: Option<u32>, frame: &Frame, context: &EffectContext) {
        let entity = frame.scope.entity;
        let is_new = self.state.set_flag(entity, flag, true);
        self.state.set_expiry(self.program, entity, flag, self.now, rolls.map(|rolls| self.now + 1 + rolls));
        if is_new || rolls.is_some() {
            self.notify(context, frame.scope, Change::ModifierAdded(ModifierId(flag.0), rolls));
        }
    }

    #[inline(always)]
    fn send(
        &mut self,
        event: EventId,
        time: TimeSpan,
        step: u32,
        frame: &Frame,
        context: &EffectContext,
    ) -> Result<(), Fault> {
        let delay = self.ticks(time, "delay", step, frame)?;
        let arrival = arrival(event, step, frame, context);
        let ticks = u64::from(self.tick) + delay;
        let month = u64::from(self.now) + ticks / u64::from(TICKS_PER_MONTH);
        let key = AgendaKey::event((ticks % u64::from(TICKS_PER_MONTH)) as u32, frame.scope.entity, event);
        if delay == 0 {
            self.state.agenda.queue.push_back(arrival);
        } else if month < u64::from(self.program.model.calendar.months) {
            self.state.agenda.delay(month as u32, key, arrival.sender);
        } else {
            self.state.agenda.delay_past_the_end(month as u32, key, arrival.sender);
        }
        if self.state.agenda.pending() > MAX_FIRINGS {
            let cycle = context.link.map(|link| self.state.agenda.cycle(link)).unwrap_or_default();
            let span = self.program.step_spans[step as usize];
            return Err(
                self.fault(fault::too_many(&self.program.model, "are waiting to arrive", &cycle, span), frame.this)
            );
        }
        Ok(())
    }
}

#[inline(always)]
fn arrival(event: EventId, step: u32, frame: &Frame, context: &EffectContext) -> Arrival {
    // An action on the world has no nation to be the sender, so `from` is the recipient.
    let from = if context.cause == Cause::Action && frame.this == EntityAddr::WORLD { frame.scope } else { frame.this };
    let sender = Sender { entity: from.entity, cause: context.cause, firing: context.firing, step };
    Arrival { addr: frame.scope, event, sender: Some(sender), after: context.link }
}
