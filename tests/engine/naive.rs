//! The rules of a month, written as plainly as possible: it walks the model's trees and polls every pair every month.
//! It shares only the model and the dice with the engine.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use portent::model::*;
use portent::sim::{CHOICE, Cause, Change, Purpose, RngKey};

const TICKS: u64 = TICKS_PER_MONTH as u64;
const ONE: f64 = (1u64 << 40) as f64;
const INSTANT: u64 = 1 << 62;

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub date: Date,
    pub entity: Symbol,
    pub event: EventId,
    pub option: Option<u32>,
    pub cause: Cause,
    pub parent: Option<u64>,
}

/// What else an observer is told, between the firings.
#[derive(Debug)]
#[expect(dead_code, reason = "notes are compared as they print, which also tells 0 from -0")]
pub enum Note {
    Lapsed { entity: Symbol, event: EventId, cause: Cause, from: Symbol, was_sent: bool },
    Changed { firing: Option<u64>, secret: bool, entity: Symbol, change: Change },
}

#[derive(Clone, Default)]
pub struct Memory {
    values: BTreeMap<VariableId, Value>,
    /// With the month whose opening removes each.
    pub modifiers: BTreeMap<ModifierId, u64>,
    dates: BTreeMap<EventId, Vec<f64>>,
    chosen: BTreeSet<(EventId, u32)>,
}

/// By entity. The first is nobody's, and the last is the world's.
type State = Vec<Memory>;

#[derive(Clone, Copy)]
struct Who {
    scope: Symbol,
    this: Symbol,
    from: Symbol,
    dice: RngKey,
    /// Reads come from the state as the month opened.
    abroad: bool,
}

#[derive(Clone, Copy)]
struct Sent {
    entity: Symbol,
    event: EventId,
    from: Symbol,
    cause: Cause,
    parent: Option<u64>,
    depth: u32,
    is_fired: bool,
    secret: bool,
}

/// The code of the error that stopped a run.
pub struct Stopped(pub &'static str);

pub struct Naive<'m> {
    model: &'m Model,
    root: RngKey,
    pub state: State,
    opened: Option<State>,
    /// What is left of the budget, and how many have been drawn.
    clocks: BTreeMap<(Symbol, EventId), (Option<u64>, u32)>,
    totals: BTreeMap<EventId, u32>,
    /// The days on which each event that comes once a day was fired at each entity.
    admitted: BTreeSet<(Month, u8, Symbol, EventId)>,
    /// By entity.
    keys: Vec<u64>,
    queue: VecDeque<Sent>,
    /// With the time of each, in ticks from the start.
    delayed: Vec<(u64, Sent)>,
    pub log: Vec<Row>,
    /// Each with the number of firings before it.
    pub notes: Vec<(usize, Note)>,
    pub hazard_spent: BTreeMap<(EventId, Symbol), u128>,
    now: u32,
    tick: u32,
}

impl<'m> Naive<'m> {
    pub fn new(model: &'m Model, campaign: u64) -> Self {
        let mut state: State = vec![Memory::default(); model.world.entities.len() + 1];
        for (memory, entity) in state.iter_mut().zip(&model.world.entities) {
            memory.values = entity.values.iter().cloned().collect();
            memory.modifiers = entity.modifiers.iter().map(|&modifier| (modifier, u64::MAX)).collect();
        }
        state[0].values =
            model.world.kinds.iter().filter_map(|kind| Some((kind.exists?, Value::Scalar(0.0)))).collect();
        Self {
            model,
            root: RngKey::for_campaign(model.seed, campaign),
            state,
            opened: None,
            clocks: BTreeMap::new(),
            totals: BTreeMap::new(),
            admitted: BTreeSet::new(),
            keys: model.world.symbols.iter().map(name_key).collect(),
            queue: VecDeque::new(),
            delayed: Vec::new(),
            log: Vec::new(),
            notes: Vec::new(),
            hazard_spent: BTreeMap::new(),
            now: 0,
            tick: 0,
        }
    }

    pub fn play(&mut self) -> Result<(), Stopped> {
        for now in 0..self.model.calendar.months {
            (self.now, self.tick) = (now, 0);
            self.open()?;
            let due = self.roll()?;
            self.resolve(due)?;
        }
        Ok(())
    }

    pub fn date(&self) -> Date {
        Date { month: self.model.calendar.month(self.now), tick: self.tick }
    }

    fn dice(&self, entity: Symbol) -> RngKey {
        self.root.named(self.keys[entity.index()])
    }

    fn alone(&self, entity: Symbol, purpose: Purpose) -> Who {
        let dice = self.dice(entity).occurrence(purpose, self.date().month.0 as u32);
        Who { scope: entity, this: entity, from: entity, dice, abroad: false }
    }

    fn seen(&self, who: Who) -> &State {
        self.opened.as_ref().filter(|_| who.abroad).unwrap_or(&self.state)
    }

    fn holder(&self, variable: VariableId, entity: Symbol) -> usize {
        if self.model.world.variable(variable).kind == KindId::WORLD { self.state.len() - 1 } else { entity.index() }
    }

    pub fn value(&self, state: &State, entity: Symbol, variable: VariableId) -> Value {
        let stored = state[self.holder(variable, entity)].values.get(&variable);
        stored.unwrap_or(&self.model.world.variable(variable).default).clone()
    }

    fn existing(&self, state: &State, kind: KindId) -> Vec<Symbol> {
        let kind = self.model.world.kind(kind);
        kind.members()
            .filter(|&it| kind.exists.is_none_or(|exists| self.value(state, it, exists) == Value::Scalar(1.0)))
            .collect()
    }

    fn visit(&self, who: Who, entity: Symbol) -> Who {
        Who { scope: entity, dice: who.dice.named(self.keys[entity.index()]), ..who }
    }

    fn target(&self, target: &Target, who: Who) -> Symbol {
        match target {
            Target::This => who.this,
            Target::From => who.from,
            Target::Named(kind, id) => {
                let symbol = Symbol::from_value(self.number(id, who));
                if self.model.world.kind(*kind).members.contains(&symbol.0) { symbol } else { Symbol::NOBODY }
            }
        }
    }

    fn holds(&self, expr: &Expr, who: Who) -> bool {
        self.number(expr, who) != 0.0
    }

    fn number(&self, expr: &Expr, who: Who) -> f64 {
        let Value::Scalar(number) = self.evaluate(expr, who) else { panic!("a set where a number should be") };
        number
    }

    fn evaluate(&self, expr: &Expr, who: Who) -> Value {
        let memory = &self.seen(who)[who.scope.index()];
        Value::Scalar(match &expr.kind {
            ExprKind::Constant(value) => *value,
            ExprKind::Variable(variable) => return self.value(self.seen(who), who.scope, *variable),
            ExprKind::Id => who.scope.value(),
            ExprKind::Year => self.date().month.year().into(),
            ExprKind::Month => self.date().month.of_year().into(),
            ExprKind::Series(series) => {
                self.model.series[series.index()].changes.iter().rfind(|it| it.0 <= self.now).unwrap().1
            }
            ExprKind::HasModifier(modifier) => memory.modifiers.contains_key(modifier).into(),
            ExprKind::History(history, event) => {
                let dates = memory.dates.get(event).map_or(&[][..], Vec::as_slice);
                match history {
                    History::HasFired => (!dates.is_empty()).into(),
                    History::TimesFired => dates.len() as f64,
                    History::FirstFired => dates.first().copied().unwrap_or(f64::INFINITY),
                    History::LastFired => dates.last().copied().unwrap_or(f64::NEG_INFINITY),
                    History::Chose(option) => memory.chosen.contains(&(*event, *option)).into(),
                }
            }
            ExprKind::Has(set, member) => {
                let member = Symbol::from_value(self.number(member, who));
                matches!(self.evaluate(set, who), Value::Set(members) if members.contains(&member)).into()
            }
            ExprKind::Unary(operator, inner) => operator.apply(self.number(inner, who)),
            ExprKind::Binary(operator, a, b) => operator.apply(self.number(a, who), self.number(b, who)),
            ExprKind::And(parts) => parts.iter().all(|part| self.holds(part, who)).into(),
            ExprKind::Or(parts) => parts.iter().any(|part| self.holds(part, who)).into(),
            ExprKind::Within(target, inner) => {
                let abroad = who.abroad || matches!(target, Target::Named(..));
                return self.evaluate(inner, Who { scope: self.target(target, who), abroad, ..who });
            }
            ExprKind::Aggregate(fold, kind, inner) => {
                self.fold(*fold, self.existing(self.seen(Who { abroad: true, ..who }), *kind), inner, who)
            }
            ExprKind::Over(fold, set, inner) => self.fold(*fold, self.members(set, who), inner, who),
            ExprKind::Element(family, key) => match self.element(*family, key, who) {
                Some(variable) => return self.value(self.seen(who), who.scope, variable),
                None => 0.0,
            },
            ExprKind::Random(site) => who.dice.at(*site).uniform(),
            ExprKind::Normal(site) => who.dice.at(*site).normal(),
        })
    }

    fn members(&self, set: &Expr, who: Who) -> Vec<Symbol> {
        let Value::Set(members) = self.evaluate(set, who) else { panic!("a number where a set should be") };
        members
    }

    fn fold(&self, fold: Aggregate, entities: Vec<Symbol>, inner: &Expr, who: Who) -> f64 {
        let who = Who { abroad: true, ..who };
        let mut values = entities.into_iter().map(|entity| self.number(inner, self.visit(who, entity)));
        match fold {
            Aggregate::Any => values.any(|value| value != 0.0).into(),
            Aggregate::All => values.all(|value| value != 0.0).into(),
            Aggregate::Sum => values.fold(0.0, |sum, value| sum + value),
        }
    }

    fn element(&self, family: Family, key: &Expr, who: Who) -> Option<VariableId> {
        let key = Symbol::from_value(self.number(key, who));
        let position = self.model.world.kind(family.keys).members().position(|member| member == key)?;
        Some(VariableId::new(family.first.index() + position))
    }

    fn assign(&mut self, variable: VariableId, value: &Expr, who: Who, sent: Sent) -> Result<(), Stopped> {
        let bounds = self.model.world.variable(variable);
        let value = match self.evaluate(value, who) {
            Value::Scalar(number) if !number.is_finite() => return Err(Stopped("not-finite")),
            Value::Scalar(number) => Value::Scalar((number + 0.0).clamp(bounds.min, bounds.max)),
            set => set,
        };
        self.store(variable, who.scope, value, sent);
        Ok(())
    }

    fn with_factors(&self, start: f64, factors: &[Factor], who: Who) -> Result<f64, Stopped> {
        let applying = factors.iter().filter(|factor| self.holds(&factor.when, who));
        Some(applying.fold(start, |product, factor| product * self.number(&factor.value, who)))
            .filter(|it| *it >= 0.0)
            .ok_or(Stopped("negative"))
    }

    fn ticks(&self, duration: &Duration, who: Who) -> Result<u64, Stopped> {
        let amount = self.with_factors(self.number(&duration.amount, who), &[], who)?;
        Ok((duration.unit.to_months(amount).min(1e9) * TICKS as f64 + 0.5) as u64)
    }

    fn store(&mut self, variable: VariableId, entity: Symbol, value: Value, sent: Sent) {
        let (holder, about) = (self.holder(variable, entity), self.model.world.variable(variable));
        let changes = match (&self.value(&self.state, entity, variable), &value) {
            _ if about.is_internal => Vec::new(),
            (&Value::Scalar(before), &Value::Scalar(after)) => vec![Change::Assigned { variable, before, after }],
            (Value::Set(before), Value::Set(after)) => {
                let gone = before.iter().filter(|it| !after.contains(it)).map(|&it| (it, false));
                let new = after.iter().filter(|it| !before.contains(it)).map(|&it| (it, true));
                gone.chain(new).map(|(member, included)| Change::Included { set: variable, member, included }).collect()
            }
            _ => panic!("a variable keeps its type"),
        };
        for change in changes {
            self.note(if about.kind == KindId::WORLD { Symbol::NOBODY } else { entity }, change, sent);
        }
        self.state[holder].values.insert(variable, value);
    }

    /// What monthly rules change is not told.
    fn note(&mut self, entity: Symbol, change: Change, Sent { cause, parent, secret, .. }: Sent) {
        if cause != Cause::Mtth {
            self.notes.push((self.log.len(), Note::Changed { firing: parent, secret, entity, change }));
        }
    }

    /// `sent` is the pattern for whatever the statements fire.
    fn run(&mut self, statements: &[Statement], who: Who, sent: Sent) -> Result<(), Stopped> {
        for statement in statements {
            let from = if sent.cause == Cause::Action && who.this == Symbol::NOBODY { who.scope } else { who.this };
            let to = |event: &EventId| Sent { entity: who.scope, event: *event, from, is_fired: true, ..sent };
            match &statement.kind {
                StatementKind::Assign(variable, value) => self.assign(*variable, value, who, sent)?,
                StatementKind::AssignElement { family, key, value } => {
                    self.element(*family, key, who)
                        .map_or(Ok(()), |variable| self.assign(variable, value, who, sent))?;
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
                    while self.holds(condition, who) {
                        self.run(body, who, sent)?;
                    }
                }
                StatementKind::Routine(body) => self.run(body, who, sent)?,
                StatementKind::Include { set, member, included } => {
                    let Value::Set(mut members) = self.value(&self.state, who.scope, *set) else { panic!("not a set") };
                    let member = Symbol::from_value(self.number(member, who));
                    let is_an_entity = (1..self.model.world.entities.len()).contains(&member.index());
                    members.retain(|&it| it != member);
                    members.extend((*included && is_an_entity).then_some(member));
                    members.sort();
                    self.store(*set, who.scope, Value::Set(members), sent);
                }
                StatementKind::Clear(set) => self.store(*set, who.scope, Value::Set(Vec::new()), sent),
                StatementKind::If(branches, otherwise) => {
                    let taken = branches.iter().find(|(condition, _)| self.holds(condition, who));
                    self.run(taken.map_or(otherwise, |(_, body)| body), who, sent)?;
                }
                StatementKind::AddModifier(modifier, duration) => {
                    let ticks = duration.as_ref().map(|duration| self.ticks(duration, who)).transpose()?;
                    let rolls = ticks.map(|ticks| ticks.div_ceil(TICKS) as u32);
                    let gone = rolls.map_or(u64::MAX, |rolls| u64::from(self.now) + 1 + u64::from(rolls));
                    if self.state[who.scope.index()].modifiers.insert(*modifier, gone).is_none() || rolls.is_some() {
                        self.note(who.scope, Change::ModifierAdded(*modifier, rolls), sent);
                    }
                }
                StatementKind::RemoveModifier(modifier) => {
                    if self.state[who.scope.index()].modifiers.remove(modifier).is_some() {
                        self.note(who.scope, Change::ModifierRemoved(*modifier), sent);
                    }
                }
                StatementKind::Fire(event, delay) => {
                    match delay.as_ref().map_or(Ok(0), |delay| self.ticks(delay, who))? {
                        0 => self.queue.push_back(to(event)),
                        delay => {
                            let time = u64::from(self.now) * TICKS + u64::from(self.tick) + delay;
                            self.delayed.push((time, Sent { depth: 1, ..to(event) }));
                        }
                    }
                }
                StatementKind::TakeDecision(decision) => self.happen(to(decision))?,
                StatementKind::Each { kind, among, condition, one_of, body } => {
                    let all =
                        among.as_ref().map_or_else(|| self.existing(&self.state, *kind), |it| self.members(it, who));
                    let mut picked: Vec<Who> = all.iter().map(|&it| self.visit(who, it)).collect();
                    picked.retain(|&visit| self.holds(condition, visit));
                    if let Some(site) = one_of {
                        picked.sort_by_key(|visit| visit.dice.at(*site));
                        picked.truncate(1);
                    }
                    picked.into_iter().try_for_each(|visit| self.run(body, visit, sent))?;
                }
                StatementKind::Within(target, body) => match self.target(target, who) {
                    Symbol::NOBODY => {}
                    scope => self.run(body, Who { scope, ..who }, sent)?,
                },
            }
        }
        Ok(())
    }

    fn unprompted(entity: Symbol, event: EventId, cause: Cause) -> Sent {
        Sent { entity, event, from: entity, cause, parent: None, depth: 1, is_fired: false, secret: false }
    }

    fn open(&mut self) -> Result<(), Stopped> {
        let (model, now) = (self.model, u64::from(self.now));
        self.state.iter_mut().for_each(|memory| memory.modifiers.retain(|_, gone| *gone > now));
        for kind in (0..model.world.kinds.len()).map(KindId::new) {
            let entities = if kind == KindId::WORLD { vec![Symbol::NOBODY] } else { self.existing(&self.state, kind) };
            for entity in entities {
                for rule in model.rules.iter().filter(|rule| rule.kind == kind) {
                    self.run(
                        &rule.body,
                        self.alone(entity, Purpose::Rules),
                        Self::unprompted(entity, EventId(0), Cause::Mtth),
                    )?;
                }
            }
            self.opened.get_or_insert_with(|| self.state.clone());
        }
        self.opened = None;
        Ok(())
    }

    fn is_allowed(&self, id: EventId, checks: Admission, who: Who) -> bool {
        let event = self.model.event(id);
        let times = self.state[who.this.index()].dates.get(&id).map_or(0, Vec::len) as u32;
        let exists = self.model.world.kind(event.kind).exists;
        exists.is_none_or(|exists| self.value(&self.state, who.this, exists) == Value::Scalar(1.0))
            && event.limit.is_none_or(|limit| !checks.limits || times < limit)
            && event
                .global_limit
                .is_none_or(|limit| !checks.limits || self.totals.get(&id).copied().unwrap_or(0) < limit)
            && (!checks.eligibility || self.holds(&event.eligibility, who))
    }

    /// What is due, with the tick of each; a decision has none.
    fn roll(&mut self) -> Result<Vec<(Option<u32>, Sent)>, Stopped> {
        let (model, mut due) = (self.model, Vec::new());
        for (id, event) in (0..).map(EventId).zip(&model.events) {
            for entity in model.world.kind(event.kind).members() {
                let who = Who { scope: entity, this: entity, from: entity, dice: RngKey::default(), abroad: false };
                match &event.trigger {
                    Trigger::Decision { willing }
                        if self.is_allowed(id, Admission::USUAL, who) && self.holds(willing, who) =>
                    {
                        due.push((None, Self::unprompted(entity, id, Cause::Decision)));
                    }
                    Trigger::Mtth(mtth) if self.is_allowed(id, Admission::USUAL, who) => {
                        let months =
                            self.with_factors(mtth.months(), &mtth.factors, who).or(Err(Stopped("bad-mtth")))?;
                        let hazard = ((model.law.rate_for(event.kind) / months.abs() * ONE) as u64).min(INSTANT);
                        let dice = self.dice(entity).named(name_key(&event.id));
                        let (left, draws) = self.clocks.entry((entity, id)).or_default();
                        let budget = left
                            .unwrap_or_else(|| (dice.occurrence(Purpose::Budget, *draws).exponential() * ONE) as u64);
                        *self.hazard_spent.entry((id, entity)).or_default() += u128::from(hazard.min(budget));
                        *left = budget.checked_sub(hazard);
                        if left.is_none() {
                            *draws += 1;
                            let moment = if hazard == INSTANT { 0.0 } else { budget as f64 / hazard as f64 };
                            let tick = ((moment * TICKS as f64) as u32).min(TICKS_PER_MONTH - 1);
                            due.push((Some(tick), Self::unprompted(entity, id, Cause::Mtth)));
                        }
                    }
                    _ => {}
                }
            }
        }
        Ok(due)
    }

    fn resolve(&mut self, mut due: Vec<(Option<u32>, Sent)>) -> Result<(), Stopped> {
        let model = self.model;
        let mut actions: Vec<&Action> = model.actions.iter().filter(|it| it.date.month == self.date().month).collect();
        actions.sort_by_key(|action| action.date.tick);
        loop {
            let month = u64::from(self.now);
            due.extend(
                self.delayed.extract_if(.., |it| it.0 / TICKS == month).map(|it| (Some((it.0 % TICKS) as u32), it.1)),
            );
            let precedence = |tick: Option<u32>, id: EventId| tick.is_none().then(|| model.event(id).precedence);
            due.sort_by_key(|(tick, sent)| (*tick, sent.entity, precedence(*tick, sent.event), sent.event));
            let acts_first = |action: &&Action| due.first().is_none_or(|next| action.date.tick <= next.0.unwrap_or(0));
            if actions.first().is_some_and(acts_first) {
                let action = actions.remove(0);
                self.tick = action.date.tick;
                for entity in action.nation.map_or_else(|| self.existing(&self.state, KindId::NATION), |it| vec![it]) {
                    self.run(
                        &action.effect,
                        self.alone(entity, Purpose::Action),
                        Self::unprompted(entity, EventId(0), Cause::Action),
                    )?;
                    self.drain()?;
                }
            } else if due.is_empty() {
                return Ok(());
            } else {
                let (tick, sent) = due.remove(0);
                self.tick = tick.unwrap_or(0);
                self.queue.push_back(sent);
                self.drain()?;
            }
        }
    }

    fn drain(&mut self) -> Result<(), Stopped> {
        while let Some(sent) = self.queue.pop_front() {
            self.happen(sent)?;
        }
        Ok(())
    }

    fn happen(&mut self, sent: Sent) -> Result<(), Stopped> {
        let Sent { entity, event: id, from, cause, parent, depth, is_fired, .. } = sent;
        let (event, date) = (self.model.event(id), self.date());
        let forwarded_by = event.when_fired.forwarded_by.filter(|_| is_fired);
        let entity = match forwarded_by.map(|variable| self.value(&self.state, entity, variable)) {
            Some(Value::Scalar(id)) => Symbol::from_value(id),
            _ => entity,
        };
        let mut who = Who { scope: entity, this: entity, from, dice: RngKey::default(), abroad: false };
        let checks = if is_fired { event.when_fired } else { Admission::USUAL };
        if !self.is_allowed(id, checks, who)
            || (checks.once_a_day && !self.admitted.insert((date.month, date.day(), entity, id)))
        {
            let lapse = Note::Lapsed { entity, event: id, cause, from, was_sent: is_fired };
            self.notes.push((self.log.len(), lapse));
            return Ok(());
        }
        if depth > limits::MAX_CHAIN_DEPTH {
            return Err(Stopped("endless-chain"));
        }
        let dates = self.state[entity.index()].dates.entry(id).or_default();
        dates.push(date.years());
        let earlier = dates.len() as u32 - 1;
        who.dice = self.dice(entity).named(name_key(&event.id)).occurrence(Purpose::Firing, earlier);
        *self.totals.entry(id).or_default() += 1;
        let row = self.log.len();
        self.log.push(Row { date, entity, event: id, option: None, cause, parent });

        let cause = if event.is_decision() { Cause::Decision } else { Cause::Event };
        let sent = Sent { cause, parent: Some(row as u64), depth: depth + 1, secret: false, ..sent };
        let in_secret = Sent { secret: true, ..sent };
        self.run(&event.immediate, who, sent)?;
        self.run(&event.secret, who, in_secret)?;
        let Some(choice) = self.choose(id, who)? else { return Ok(()) };
        self.log[row].option = Some(choice as u32);
        self.state[entity.index()].chosen.insert((id, choice as u32));
        self.run(&event.options[choice].effect, who, sent)?;
        self.run(&event.options[choice].secret, who, in_secret)
    }

    fn choose(&self, id: EventId, who: Who) -> Result<Option<usize>, Stopped> {
        let options = &self.model.event(id).options;
        let available: Vec<usize> = (0..options.len()).filter(|&index| self.holds(&options[index].when, who)).collect();
        let pins =
            self.model.choices.iter().filter(|pin| pin.event == id && pin.nation.is_none_or(|it| it == who.this));
        if let Some(pin) = pins.max_by_key(|pin| pin.nation).filter(|pin| available.contains(&(pin.option as usize))) {
            return Ok(Some(pin.option as usize));
        }
        let weigh =
            |&index: &usize| self.with_factors(self.number(&options[index].weight, who), &options[index].factors, who);
        let weights: Vec<f64> = available.iter().map(weigh).collect::<Result<_, _>>()?;
        let (target, mut reached) = (who.dice.at(CHOICE).uniform() * weights.iter().sum::<f64>(), 0.0);
        for (&index, weight) in available.iter().zip(&weights) {
            reached += weight;
            if target < reached || weight.is_infinite() {
                return Ok(Some(index));
            }
        }
        Ok(available.first().copied())
    }
}
