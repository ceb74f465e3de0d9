//! The interpreter for statements.

use super::{Change, Executor, Observer};
use crate::engine::evaluate::{Fault, Frame, fault};
use crate::engine::program::{Code, EntityAddr, EventCode, Step, StepRange, TimeSpan};
use crate::engine::state::{ArgumentsId, Arrival, Cause, Members, Sender};
use crate::model::limits::{MAX_FIRINGS, MAX_ROUNDS};
use crate::model::{EventId, ModifierId, Symbol, Unit};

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
    pub const RULES: Self = Self { cause: Cause::Rule, ..Self::SCENARIO };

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
        let mut next = steps.start;
        while next < steps.end {
            next = self.run_step(next, frame, context)?;
        }
        Ok(())
    }

    /// As [`run`](Self::run), with no call while the steps are of the commonest two kinds.
    #[inline(always)]
    pub fn run_steps(&mut self, steps: StepRange, frame: &Frame, context: &EffectContext) -> Result<(), Fault> {
        for step in steps.start..steps.end {
            match self.program.steps[step as usize] {
                Step::AddConstant(variable, amount) => {
                    self.assign::<false>(variable, |old| old + amount, step, frame, context)?
                }
                Step::AddModifier(flag, rolls) => self.add_modifier(flag, rolls, frame, context),
                _ => return self.run_outlined(StepRange { start: step, ..steps }, frame, context),
            }
        }
        Ok(())
    }

    /// Returns the step that comes after it, and after its body if it has one.
    #[inline(always)]
    fn run_step(&mut self, step: u32, frame: &Frame, context: &EffectContext) -> Result<u32, Fault> {
        let mut next = step + 1;
        match self.program.steps[step as usize] {
            Step::AddConstant(variable, amount) => {
                self.assign::<false>(variable, |old| old + amount, step, frame, context)?
            }
            Step::AddModifier(flag, rolls) => self.add_modifier(flag, rolls, frame, context),
            Step::SkipUnless(code, count) => next += if self.evaluator().holds(code, frame) { 0 } else { count },
            Step::Assign(variable, code) => {
                let value = self.evaluator().value(code, frame) + 0.0;
                self.assign::<true>(variable, |_| value, step, frame, context)?;
            }
            Step::AssignLocal(slot, code) => self.scratch.locals[slot as usize] = self.evaluator().value(code, frame),
            Step::AssignLink(link, code) => {
                let id = self.evaluator().value(code, frame);
                self.assign_link(link, id, frame, context);
            }
            Step::CopySet(set, code) => {
                let mut evaluator = self.evaluator();
                let input = evaluator.value(code, frame);
                let members = evaluator.members(input).clone();
                self.replace_set(set, members, frame, context);
            }
            Step::Clear(set) => self.replace_set(set, Members::default(), frame, context),
            Step::Include { set, member, included } => {
                let id = self.evaluator().value(member, frame);
                self.include(set, id, included, frame, context);
            }
            Step::Splice { list, at, remove, insert } => {
                let [at, remove] = [at, remove].map(|code| self.evaluator().value(code, frame) as usize);
                let item = insert.map(|code| self.evaluator().value(code, frame) + 0.0);
                item.map_or(Ok(()), |item| self.check_finite(list, item, step, frame))?;
                self.splice(list, at..at.saturating_add(remove), item, frame);
            }
            Step::UpdateCountdowns(exists) => {
                let column = self.program.layout.variables[exists.index()].column;
                self.update_countdowns(frame.scope.entity, self.state.store.get(frame.scope, column) != 0.0);
            }
            Step::Skip(count) => next += count,
            Step::AddModifierFor(flag, code, unit) => {
                match unit.openings(self.amount(code, "duration", step, frame)?) {
                    days if unit == Unit::Days => self.add_modifier_for_days(flag, days, frame, context),
                    months => self.add_modifier(flag, Some(months), frame, context),
                }
            }
            Step::RemoveModifier(flag) => {
                if self.state.set_flag(frame.scope.entity, flag, false) {
                    self.notify(context, frame.scope, Change::ModifierRemoved(ModifierId(flag.0)));
                }
            }
            Step::Argument(parameter, code) => {
                let value = self.evaluator().value(code, frame);
                self.check_finite(parameter, value, step, frame)?;
                self.state.agenda.arguments.next.push(value);
            }
            Step::Fire(event, time) => self.send(event, time, step, frame, context)?,
            Step::TakeDecision(decision) => {
                let sender = Some(sender(step, frame, context));
                self.take_decision(
                    &Arrival { addr: frame.scope, event: decision, sender, after: context.link },
                    context,
                )?;
            }
            Step::AssignElement(variable, key, value) => {
                self.assign_element(variable, key, value, step, frame, context)?
            }
            Step::SwapModifiers(kind, other) => self.swap_modifiers(kind, other, frame),
            Step::Each(entity_loop, length) => {
                let entity_loop = &self.program.loops[entity_loop as usize];
                for addr in self.evaluator().pick(entity_loop, frame) {
                    let visit = frame.visiting(addr, self.program);
                    self.run(StepRange { start: next, end: next + length }, &visit, context)?;
                }
                next += length;
            }
            Step::While(condition, length) => {
                self.run_while(condition, StepRange { start: next, end: next + length }, frame, context)?;
                next += length;
            }
            Step::Create(kind, length) => {
                let within = frame.visiting(self.create(kind, step, frame, context)?, self.program);
                self.run(StepRange { start: next, end: next + length }, &within, context)?;
                next += length;
            }
            Step::Checkpoint(number) => {
                let date = self.date();
                let (observer, mut view) = self.observed();
                observer.reached(number, frame, date, &mut view);
            }
            Step::Call(body) => self.run(body, frame, context)?,
            Step::CallAt(body, site) => self.run(body, &Frame { rng: frame.rng.at(site), ..*frame }, context)?,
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

    fn run_while(
        &mut self,
        condition: Code,
        body: StepRange,
        frame: &Frame,
        context: &EffectContext,
    ) -> Result<(), Fault> {
        let is_outermost = self.rounds.is_none();
        for round in 0.. {
            let frame = Frame { rng: frame.rng.in_round(round), ..*frame };
            if !self.evaluator().holds(condition, &frame) {
                break;
            }
            let rounds = self.rounds.insert(self.rounds.unwrap_or(0) + 1);
            if *rounds > MAX_ROUNDS {
                return Err(
                    self.fault(fault::endless_loop(self.program.step_spans[body.start as usize - 1]), frame.this)
                );
            }
            self.run(body, &frame, context)?;
        }
        self.rounds.take_if(|_| is_outermost);
        Ok(())
    }

    fn take_decision(&mut self, arrival: &Arrival, context: &EffectContext) -> Result<(), Fault> {
        if context.cause == Cause::Rule {
            self.state.agenda.queue.push_back(*arrival);
            return Ok(());
        }
        // The decision may run the very statements that took it, and must leave their locals as they are.
        let local_sets = (0..self.program.layout.local_sets).map(f64::from);
        let sets: Vec<Members> = local_sets.clone().map(|set| self.state.store.sets.members(set).clone()).collect();
        let locals = self.scratch.locals.clone();
        stacker::maybe_grow(STACK_FOR_A_DECISION, STACK_INCREMENT, || self.arrive(arrival))?;
        local_sets.zip(sets).for_each(|(set, members)| _ = self.state.store.sets.replace(set, members));
        self.state.store.version += 1;
        self.scratch.locals = locals;
        Ok(())
    }

    pub(super) fn update_countdowns(&mut self, entity: Symbol, exists: bool) {
        let (now, calendar, agenda) = (self.date(), self.program.model.calendar, &mut self.state.agenda);
        if !exists {
            return agenda.suspend(self.program, entity, now);
        }
        for (_, event, days, sender) in agenda.suspended.extract_if(.., |it| it.0 == entity).collect::<Vec<_>>() {
            agenda.delay_until(calendar, now.after(days, Unit::Days), entity, event, sender);
        }
    }

    /// A length of time that has to be worked out.
    #[inline(always)]
    fn amount(&mut self, code: Code, what: &str, step: u32, frame: &Frame) -> Result<f64, Fault> {
        match self.evaluator().value(code, frame) {
            amount if amount >= 0.0 => Ok(amount),
            amount => {
                Err(self.fault(fault::negative(what, amount, self.program.step_spans[step as usize]), frame.scope))
            }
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
        let (now, calendar) = (self.date(), self.program.model.calendar);
        let date = match time {
            TimeSpan::None => now,
            TimeSpan::Fixed(amount, unit) => now.after(amount, unit),
            TimeSpan::Computed(code, unit) => now.after(self.amount(code, "delay", step, frame)?, unit),
        };
        let (agenda, mut sender) = (&mut self.state.agenda, sender(step, frame, context));
        if !agenda.arguments.next.is_empty() {
            let arguments = std::mem::take(&mut agenda.arguments.next);
            sender.arguments = agenda.arguments.insert(arguments);
        }
        let (entity, layout) = (frame.scope.entity, &self.program.layout);
        let is_gone = || {
            let exists = layout.kind(self.program.model.event(event).kind).exists;
            exists.is_some_and(|exists| self.state.store.get(frame.scope, exists) == 0.0)
        };
        if date == now {
            agenda.queue.push_back(Arrival { addr: frame.scope, event, sender: Some(sender), after: context.link });
        } else if self.program.events[event.index()].waits && is_gone() {
            agenda.suspended.push((entity, event, now.days_until(date), sender));
        } else {
            agenda.delay_until(calendar, date, entity, event, sender);
        }
        if agenda.pending() > MAX_FIRINGS {
            let cycle = context.link.map(|link| agenda.cycle(link)).unwrap_or_default();
            let span = self.program.step_spans[step as usize];
            return Err(
                self.fault(fault::too_many(&self.program.model, "are waiting to arrive", &cycle, span), frame.this)
            );
        }
        Ok(())
    }
}

#[inline(always)]
fn sender(step: u32, frame: &Frame, context: &EffectContext) -> Sender {
    // An action or a rule of the world has no entity to be the sender, so `from` is the recipient.
    let from = if frame.this == EntityAddr::WORLD { frame.scope } else { frame.this };
    Sender {
        entity: from.entity,
        cause: context.cause,
        firing: context.firing,
        step,
        arguments: ArgumentsId::default(),
    }
}
