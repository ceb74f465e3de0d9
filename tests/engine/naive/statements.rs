//! Statements.

use portent::model::*;
use portent::sim::{Cause, Change};

use super::{Naive, Note, Sent, Stopped, Who};

impl Naive<'_> {
    fn put(&mut self, variable: VariableId, entity: Symbol, value: Value) {
        match self.model.world.variable(variable).is_local {
            true => self.locals.borrow_mut().insert(variable, value),
            false => {
                let holder = self.holder(variable, entity);
                self.state[holder].values.insert(variable, value)
            }
        };
    }

    /// What a variable that is no set holds once it is given a value.
    fn held(&self, variable: VariableId, value: f64) -> Result<f64, Stopped> {
        match self.model.world.variable(variable) {
            Variable { is_local: true, .. } => Ok(value),
            _ if !value.is_finite() => Err(Stopped("not-finite")),
            Variable { refers_to: Some(_), .. } if !self.can_hold(variable, Symbol::from_value(value)) => Ok(0.0),
            Variable { min, max, .. } => Ok((value + 0.0).clamp(*min, *max)),
        }
    }

    fn can_hold(&self, variable: VariableId, other: Symbol) -> bool {
        let wanted = self.model.world.variable(variable).refers_to;
        self.model.world.kind_of(other).is_some_and(|kind| wanted.is_none_or(|wanted| wanted == kind))
    }

    /// The entities that a set or a link holds.
    fn partners(&self, entity: Symbol, link: VariableId) -> Vec<Symbol> {
        match self.value(&self.state, entity, link) {
            Value::Set(members) => members,
            Value::Scalar(id) => Vec::from_iter((id != 0.0).then_some(Symbol::from_value(id))),
            _ => panic!("not a link"),
        }
    }

    /// Changes one end of a link, and leaves the other as it is.
    fn set_end(&mut self, entity: Symbol, link: VariableId, other: Symbol, holds: bool) {
        let mut members = self.partners(entity, link);
        members.retain(|&it| it != other);
        members.extend(holds.then_some(other));
        let only = members.last().unwrap_or(&Symbol::NOBODY).value();
        members.sort();
        let is_a_set = self.model.world.variable(link).of_type == Type::Set;
        self.put(link, entity, if is_a_set { Value::Set(members) } else { Value::Scalar(only) });
    }

    fn assign(&mut self, variable: VariableId, value: Value, entity: Symbol, sent: Sent) -> Result<(), Stopped> {
        let declared = self.model.world.variable(variable);
        let after = match value {
            Value::Scalar(number) => Value::Scalar(self.held(variable, number)?),
            Value::Set(mut members) => {
                members.retain(|&it| self.can_hold(variable, it));
                members.sort();
                members.dedup();
                Value::Set(members)
            }
            _ => panic!("no expression gives elements or a list"),
        };
        if declared.is_local {
            self.put(variable, entity, after);
            return Ok(());
        }
        let before = self.value(&self.state, entity, variable);
        let old = if declared.inverse.is_some() || declared.of_type == Type::Set {
            self.partners(entity, variable)
        } else {
            Vec::new()
        };
        self.put(variable, entity, after.clone());
        let new = if declared.inverse.is_some() || declared.of_type == Type::Set {
            self.partners(entity, variable)
        } else {
            Vec::new()
        };
        let gone = old.iter().filter(|it| !new.contains(it)).map(|&it| (it, false));
        for (member, included) in gone.chain(new.iter().filter(|it| !old.contains(it)).map(|&it| (it, true))) {
            if let Some(inverse) = declared.inverse.filter(|&it| (it, member) != (variable, entity)) {
                if included && self.model.world.variable(inverse).of_type != Type::Set {
                    for jilted in self.partners(member, inverse) {
                        self.set_end(jilted, variable, member, false);
                    }
                }
                self.set_end(member, inverse, entity, included);
            }
            if declared.of_type == Type::Set {
                self.note_write(variable, entity, Change::Included { set: variable, member, included }, sent);
            }
        }
        if self.model.world.kind(declared.kind).exists == Some(variable) {
            self.update_countdowns(declared.kind, entity);
        }
        if let (Value::Scalar(before), Value::Scalar(after)) = (before, after) {
            self.note_write(variable, entity, Change::Assigned { variable, before, after }, sent);
        }
        Ok(())
    }

    fn update_countdowns(&mut self, kind: KindId, entity: Symbol) {
        let (model, now) = (self.model, self.date());
        if self.exists(kind, entity) {
            let restarted = self.suspended.extract_if(.., |it| it.1.entity == entity);
            return self.delayed.extend(restarted.map(|(days, sent)| (now.after(days, Unit::Days), sent)));
        }
        let waits = |it: &mut (Date, Sent)| it.1.entity == entity && model.event(it.1.event).when_fired.waits;
        let mut stopped: Vec<(Date, Sent)> = self.delayed.extract_if(.., waits).collect();
        stopped.sort_by_key(|it| (it.0, it.1.event));
        self.suspended.extend(stopped.into_iter().map(|(date, sent)| (now.days_until(date), sent)));
    }

    fn note_write(&mut self, variable: VariableId, entity: Symbol, change: Change, sent: Sent) {
        let declared = self.model.world.variable(variable);
        if !declared.is_internal {
            self.note(if declared.kind == KindId::WORLD { Symbol::NOBODY } else { entity }, change, sent);
        }
    }

    /// What rules change is not told.
    fn note(&mut self, entity: Symbol, change: Change, Sent { cause, parent, secret, .. }: Sent) {
        let is_internal = matches!(change, Change::ModifierAdded(id, _) | Change::ModifierAddedForDays(id, _) | Change::ModifierRemoved(id)
            if self.model.world.marker_of(id).0 == Marker::Internal);
        if cause != Cause::Rule && !is_internal {
            self.notes.push((self.log.len(), Note::Changed { firing: parent, secret, entity, change }));
        }
    }

    fn amount(&self, duration: &Duration, who: Who) -> Result<f64, Stopped> {
        self.with_factors(self.number(&duration.amount, who), &[], who)
    }

    /// `sent` is the pattern for whatever the statements fire.
    pub(super) fn run(&mut self, statements: &[Statement], who: Who, sent: Sent) -> Result<(), Stopped> {
        statements.iter().try_for_each(|statement| self.statement(statement, who, sent))
    }

    fn statement(&mut self, statement: &Statement, who: Who, sent: Sent) -> Result<(), Stopped> {
        let (world, from) = (&self.model.world, if who.this == Symbol::NOBODY { who.scope } else { who.this });
        let to = |event: &EventId| Sent { entity: who.scope, event: *event, from, is_fired: true, ..sent };
        match &statement.kind {
            StatementKind::Assign(variable, value) => {
                self.assign(*variable, self.evaluate(value, who), who.scope, sent)?
            }
            &StatementKind::AssignElement { variable, ref key, ref value } => {
                let (key, keys) = (Symbol::from_value(self.number(key, who)), world.variable(variable).per.unwrap());
                if world.kind_of(key) == Some(keys) {
                    let element = |key: Symbol| self.element(&self.state, who.scope, variable, key);
                    let (before, after) = (element(key), self.held(variable, self.number(value, who))?);
                    let values = world.kind(keys).members().map(|it| (it, if it == key { after } else { element(it) }));
                    self.put(variable, who.scope, Value::PerEntity { values: values.collect() });
                    self.note_write(
                        variable,
                        who.scope,
                        Change::AssignedElement { variable, key, before, after },
                        sent,
                    );
                }
            }
            StatementKind::Splice { list, at, remove, insert } => {
                let mut items = self.items(&self.state, who.scope, *list);
                let at = (self.number(at, who) as usize).min(items.len());
                items.drain(at..at + (self.number(remove, who) as usize).min(items.len() - at));
                let item = insert.as_ref().map(|it| self.held(*list, self.number(it, who))).transpose()?;
                item.filter(|_| items.len() < limits::MAX_ITEMS).inspect(|&item| items.insert(at, item));
                self.put(*list, who.scope, Value::List { items });
            }
            StatementKind::Checkpoint(_) => {}
            StatementKind::SwapModifiers(kind, other) => {
                let other = self.target(&Target::Named(*kind, Box::new(other.clone())), who);
                if let Ok([ours, theirs]) = self.state.get_disjoint_mut([who.scope.index(), other.index()])
                    && other != Symbol::NOBODY
                {
                    std::mem::swap(&mut ours.modifiers, &mut theirs.modifiers);
                }
            }
            StatementKind::While(condition, body) => {
                self.loops += 1;
                for who in (0..).map(|round| Who { dice: who.dice.in_round(round), ..who }) {
                    if !self.holds(condition, who) {
                        break;
                    }
                    self.rounds += 1;
                    if self.rounds > limits::MAX_ROUNDS {
                        return Err(Stopped("endless-loop"));
                    }
                    self.run(body, who, sent)?;
                }
                self.loops -= 1;
                self.rounds *= u32::from(self.loops > 0);
            }
            StatementKind::Create(kind, body) => {
                let Kind { spares, exists, .. } = world.kind(*kind);
                let Spares { members, made } = spares.as_ref().ok_or(Stopped("too-many-entities"))?;
                let Value::Scalar(count) = self.value(&self.state, Symbol::NOBODY, *made) else {
                    panic!("not a count")
                };
                let new = Symbol(members.clone().nth(count as usize).ok_or(Stopped("too-many-entities"))?);
                self.put(*made, Symbol::NOBODY, Value::Scalar(count + 1.0));
                self.put(exists.unwrap(), new, Value::Scalar(1.0));
                self.update_countdowns(*kind, new);
                self.note(new, Change::Created, sent);
                self.run(body, self.visit(who, new), sent)?;
            }
            StatementKind::Routine(body, site) => {
                self.run(body, Who { dice: site.map_or(who.dice, |site| who.dice.at(site)), ..who }, sent)?
            }
            StatementKind::Include { set, member, included } => {
                let (mut members, member) =
                    (self.partners(who.scope, *set), Symbol::from_value(self.number(member, who)));
                members.retain(|&it| it != member);
                members.extend(included.then_some(member));
                self.assign(*set, Value::Set(members), who.scope, sent)?;
            }
            StatementKind::Clear(set) => self.assign(*set, Value::Set(Vec::new()), who.scope, sent)?,
            StatementKind::If(branches, otherwise) => {
                let taken = branches.iter().find(|(condition, _)| self.holds(condition, who));
                self.run(taken.map_or(otherwise, |(_, body)| body), who, sent)?;
            }
            &StatementKind::AddModifier(modifier, ref duration) => {
                let openings = duration.as_ref().map(|it| Ok((it.unit, it.unit.openings(self.amount(it, who)?))));
                let (gone, change) = match openings.transpose()? {
                    None => (None, Change::ModifierAdded(modifier, None)),
                    Some((Unit::Days, days)) => {
                        let day = Day(self.date().whole_day().0 + 1 + days as i32);
                        (Some(day.opening()), Change::ModifierAddedForDays(modifier, days))
                    }
                    Some((_, months)) => {
                        let month = Month(self.date().month.0 + 1 + months as i32);
                        (Some(Date { month, tick: 0 }), Change::ModifierAdded(modifier, Some(months)))
                    }
                };
                if self.state[who.scope.index()].modifiers.insert(modifier, gone).is_none() || gone.is_some() {
                    self.note(who.scope, change, sent);
                }
            }
            StatementKind::RemoveModifier(modifier) => {
                if self.state[who.scope.index()].modifiers.remove(modifier).is_some() {
                    self.note(who.scope, Change::ModifierRemoved(*modifier), sent);
                }
            }
            StatementKind::Fire(event, delay, arguments) => {
                let arguments: Vec<f64> = arguments.iter().map(|argument| self.number(argument, who)).collect();
                if arguments.iter().any(|it| !it.is_finite()) {
                    return Err(Stopped("not-finite"));
                }
                let (sent, now) = (Sent { arguments: self.arguments.len(), ..to(event) }, self.date());
                self.arguments.push(arguments);
                match delay.as_ref().map_or(Ok(now), |it| Ok(now.after(self.amount(it, who)?, it.unit)))? {
                    date if date == now => self.queue.push_back(sent),
                    date if self.model.event(*event).when_fired.waits
                        && !self.exists(self.model.event(*event).kind, who.scope) =>
                    {
                        self.suspended.push((now.days_until(date), Sent { depth: 1, ..sent }))
                    }
                    date => self.delayed.push((date, Sent { depth: 1, ..sent })),
                }
            }
            StatementKind::TakeDecision(decision) if sent.cause == Cause::Rule => self.queue.push_back(to(decision)),
            StatementKind::TakeDecision(decision) => {
                let locals = self.locals.borrow().clone();
                self.happen(Sent { arguments: 0, ..to(decision) })?;
                self.locals.replace(locals);
            }
            StatementKind::Each { kind, among, condition, one_of, body } => {
                let all = among.as_ref().map_or_else(|| self.existing(&self.state, *kind), |it| self.members(it, who));
                let mut picked: Vec<Who> = all.iter().map(|&it| self.visit(who, it)).collect();
                picked.retain(|&visit| self.holds(condition, visit));
                match one_of {
                    Some(Draw { site, weight: None }) => picked.sort_by_key(|visit| visit.dice.at(*site)),
                    Some(Draw { site, weight: Some(weight) }) => {
                        let wait = |visit: &Who| visit.dice.at(*site).exponential() / self.number(weight, *visit);
                        picked.retain(|&visit| self.number(weight, visit) > 0.0);
                        picked.sort_by(|a, b| wait(a).total_cmp(&wait(b)));
                    }
                    None => {}
                }
                picked.truncate(if one_of.is_some() { 1 } else { usize::MAX });
                picked.into_iter().try_for_each(|visit| self.run(body, visit, sent))?;
            }
            StatementKind::Within(target, body) => match self.target(target, who) {
                Symbol::NOBODY => {}
                scope => self.run(body, Who { scope, ..who }, sent)?,
            },
        }
        Ok(())
    }
}
