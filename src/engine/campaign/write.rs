//! The statements that write to the state, and what an observer is told of each.

use std::ops::Range;

use super::{Change, EffectContext, Executor, Observer};
use crate::engine::evaluate::{Fault, Frame, fault};
use crate::engine::program::{Code, Column, EntityAddr, Flag};
use crate::engine::state::{Expiry, Members};
use crate::model::limits::MAX_ITEMS;
use crate::model::{KindId, Marker, ModifierId, Symbol, VariableId};

impl<O: Observer> Executor<'_, O> {
    #[inline(always)]
    pub(super) fn notify(&mut self, context: &EffectContext, addr: EntityAddr, change: Change) {
        if let Change::Assigned { variable, .. }
        | Change::AssignedElement { variable, .. }
        | Change::Included { set: variable, .. } = change
            && self.program.layout.variables.get(variable.index()).is_some_and(|info| info.is_internal)
        {
            return;
        }
        if let Change::ModifierAdded(id, _) | Change::ModifierAddedForDays(id, _) | Change::ModifierRemoved(id) = change
            && self.program.model.world.markers.get(id.index()) == Some(&Marker::Internal)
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
    pub(super) fn check_finite(&self, variable: VariableId, value: f64, step: u32, frame: &Frame) -> Result<(), Fault> {
        if value.is_finite() {
            return Ok(());
        }
        let span = self.program.step_spans[step as usize];
        Err(self.fault(fault::not_finite(&self.program.model, variable, value, span), frame.scope))
    }

    /// What a variable holds once it is given a value.
    #[inline(always)]
    fn bounded(&self, variable: VariableId, value: f64, step: u32, frame: &Frame) -> Result<f64, Fault> {
        let info = &self.program.layout.variables[variable.index()];
        self.check_finite(variable, value, step, frame)?;
        let raised = if value < info.min { info.min } else { value };
        Ok(if raised > info.max { info.max } else { raised })
    }

    #[inline(always)]
    pub(super) fn assign<const MAY_BE_OF_THE_WORLD: bool>(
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
        let after = self.bounded(variable, value(before), step, frame)?;
        match MAY_BE_OF_THE_WORLD && addr == EntityAddr::WORLD {
            true => self.state.update_world(info.column, after),
            false => {
                self.state.write_own(addr, info.column, after, info.is_logged & (before.to_bits() != after.to_bits()))
            }
        }
        self.notify(context, addr, Change::Assigned { variable, before, after });
        Ok(())
    }

    #[inline(never)]
    pub(super) fn assign_element(
        &mut self,
        variable: VariableId,
        key: Code,
        value: Code,
        step: u32,
        frame: &Frame,
        context: &EffectContext,
    ) -> Result<(), Fault> {
        let (layout, addr) = (&self.program.layout, self.owner(variable, frame));
        let [key, value] = [key, value].map(|code| self.evaluator().value(code, frame));
        let keys = self.program.model.world.variable(variable).per.filter(|&keys| layout.find(keys, key).is_some());
        let Some(column) = keys.map(|keys| layout.element(layout.elements(variable, keys), key)) else { return Ok(()) };
        let value = match self.program.model.world.variable(variable).refers_to {
            Some(_) => self.referent(variable, value).map_or(Symbol::NOBODY, |other| other.entity).value(),
            None => value + 0.0,
        };
        let (before, after) = (self.state.store.get(addr, column), self.bounded(variable, value, step, frame)?);
        self.state.write(addr, column, after);
        self.notify(context, addr, Change::AssignedElement { variable, key: Symbol::from_value(key), before, after });
        Ok(())
    }

    /// The entity that an id names, if a set or a link can hold it.
    fn referent(&self, variable: VariableId, id: f64) -> Option<EntityAddr> {
        let (layout, kind) = (&self.program.layout, self.program.model.world.variable(variable).refers_to);
        kind.map_or_else(|| layout.find_any(id), |kind| layout.find(kind, id))
    }

    pub fn assign_link(&mut self, link: VariableId, id: f64, frame: &Frame, context: &EffectContext) {
        let (addr, column) = (self.owner(link, frame), self.program.layout.variables[link.index()].column);
        let before = self.state.store.get(addr, column);
        match self.referent(link, id) {
            Some(other) => _ = self.state.link(self.program, addr, link, other, true),
            None => self.state.make_room(self.program, addr, link, EntityAddr::WORLD),
        }
        let after = self.state.store.get(addr, column);
        self.notify(context, addr, Change::Assigned { variable: link, before, after });
    }

    pub(super) fn include(&mut self, set: VariableId, id: f64, included: bool, frame: &Frame, context: &EffectContext) {
        let addr = self.owner(set, frame);
        if let Some(member) = self.referent(set, id)
            && self.state.link(self.program, addr, set, member, included)
        {
            self.notify(context, addr, Change::Included { set, member: member.entity, included });
        }
    }

    pub fn replace_set(&mut self, set: VariableId, members: Members, frame: &Frame, context: &EffectContext) {
        let number = self.state.set_of(self.program, self.owner(set, frame), set);
        let before = self.state.store.sets.members(number);
        if before.iter().eq(members.iter()) {
            return;
        }
        let before = before.clone();
        for (these, those, included) in [(&before, &members, false), (&members, &before, true)] {
            for member in these.iter().filter(|&member| !those.holds(member)) {
                self.include(set, member.value(), included, frame, context);
            }
        }
    }

    pub(super) fn splice(&mut self, list: VariableId, range: Range<usize>, item: Option<f64>, frame: &Frame) {
        let (addr, column) = (self.owner(list, frame), self.program.layout.variables[list.index()].column);
        let (mut number, lists) = (self.state.store.get(addr, column) as usize, &mut self.state.store.lists);
        let length = lists[number].len();
        let range = range.start.min(length)..range.end.min(length);
        let item = item.filter(|_| length - range.len() < MAX_ITEMS);
        if range.is_empty() && item.is_none() {
            return;
        } else if number == 0 {
            number = lists.len();
            lists.push(Vec::new());
        }
        lists[number].splice(range, item);
        self.state.write(addr, column, number as f64);
    }

    /// Brings a kind's next spare into play.
    pub(super) fn create(
        &mut self,
        kind: KindId,
        step: u32,
        frame: &Frame,
        context: &EffectContext,
    ) -> Result<EntityAddr, Fault> {
        let (layout, declared) = (&self.program.layout, self.program.model.world.kind(kind));
        let next = |made: Column, members: &Range<u32>| {
            let count = self.state.store.get(EntityAddr::WORLD, made);
            Some((made, count, layout.addrs[members.clone().nth(count as usize)? as usize]))
        };
        let spare = declared.spares.as_ref().and_then(|it| next(layout.variables[it.made.index()].column, &it.members));
        let Some((made, count, addr)) = spare else {
            return Err(
                self.fault(fault::too_many_entities(declared, self.program.step_spans[step as usize]), frame.this)
            );
        };
        self.state.write(EntityAddr::WORLD, made, count + 1.0);
        layout.kind(kind).exists.inspect(|&exists| self.state.write(addr, exists, 1.0));
        self.update_countdowns(addr.entity, true);
        self.notify(context, addr, Change::Created);
        Ok(addr)
    }

    #[inline(always)]
    pub fn add_modifier(&mut self, flag: Flag, months: Option<u32>, frame: &Frame, context: &EffectContext) {
        let expiry = months.map_or(Expiry::NEVER, |months| Expiry::in_month(self.now + 1 + months));
        let is_new = self.state.set_flag(frame.scope.entity, flag, true);
        self.state.set_expiry(self.program, frame.scope.entity, flag, self.now, expiry);
        if is_new || months.is_some() {
            self.notify(context, frame.scope, Change::ModifierAdded(ModifierId(flag.0), months));
        }
    }

    pub(super) fn add_modifier_for_days(&mut self, flag: Flag, days: u32, frame: &Frame, context: &EffectContext) {
        let today = self.program.model.calendar.days_until(self.date().whole_day());
        self.state.set_flag(frame.scope.entity, flag, true);
        self.state.set_expiry(self.program, frame.scope.entity, flag, self.now, Expiry::on_day(today + 1 + days));
        self.notify(context, frame.scope, Change::ModifierAddedForDays(ModifierId(flag.0), days));
    }

    #[inline(never)]
    pub(super) fn swap_modifiers(&mut self, kind: KindId, other: Code, frame: &Frame) {
        let Some(other) = self.program.layout.find(kind, self.evaluator().value(other, frame)) else { return };
        for flag in (0..self.program.timers.len() as u32).map(Flag) {
            self.state.swap_modifier(self.program, flag, [frame.scope.entity, other.entity], self.now);
        }
    }
}
