//! The rules of a month, written as plainly as possible: it walks the model's trees and polls every pair at every roll.
//! It shares only the model and the dice with the engine.

mod evaluate;
mod statements;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use portent::model::*;
use portent::sim::{CHOICE, Cause, Change, Purpose, RngKey, daily_occurrence};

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
    /// With the opening that removes each.
    pub modifiers: BTreeMap<ModifierId, Option<Date>>,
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
    /// An index into [`Naive::arguments`].
    arguments: usize,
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
    /// With the date of each.
    delayed: Vec<(Date, Sent)>,
    /// Those whose delay is not running, with the days that are left.
    suspended: Vec<(f64, Sent)>,
    /// What each event that has been fired was given.
    arguments: Vec<Vec<f64>>,
    locals: RefCell<BTreeMap<VariableId, Value>>,
    /// How many `while` loops are running, and their rounds so far.
    loops: u32,
    rounds: u32,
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
            memory.modifiers = entity.modifiers.iter().map(|&modifier| (modifier, None)).collect();
        }
        state[model.world.entities.len()].values = std::mem::take(&mut state[0].values);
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
            suspended: Vec::new(),
            arguments: vec![Vec::new()],
            locals: RefCell::default(),
            loops: 0,
            rounds: 0,
            log: Vec::new(),
            notes: Vec::new(),
            hazard_spent: BTreeMap::new(),
            now: 0,
            tick: 0,
        }
    }

    pub fn play(&mut self) -> Result<(), Stopped> {
        let (calendar, mut due) = (self.model.calendar, Vec::new());
        for number in 0..calendar.days() {
            let (day, opening) = (calendar.day(number), calendar.day(number).opening());
            (self.now, self.tick) = (calendar.turn(opening.month).unwrap(), opening.tick);
            self.open()?;
            if number % self.model.days_between_rolls == 0 {
                due.extend(self.roll(Some(day))?);
            }
            if opening.tick == 0 {
                due.extend(self.roll(None)?);
            }
            self.resolve(&mut due, opening.tick + day.ticks())?;
        }
        Ok(())
    }

    pub fn date(&self) -> Date {
        Date { month: self.model.calendar.month(self.now), tick: self.tick }
    }

    fn dice(&self, entity: Symbol) -> RngKey {
        self.root.named(self.keys[entity.index()])
    }

    fn alone(&self, entity: Symbol, purpose: Purpose, occurrence: u32) -> Who {
        let dice = self.dice(entity).occurrence(purpose, occurrence);
        Who { scope: entity, this: entity, from: entity, dice, abroad: false }
    }

    fn unprompted(entity: Symbol, event: EventId, cause: Cause) -> Sent {
        Sent {
            entity,
            event,
            from: entity,
            cause,
            parent: None,
            depth: 1,
            is_fired: false,
            secret: false,
            arguments: 0,
        }
    }

    /// Opens a day, and if it is the 1st its month.
    fn open(&mut self) -> Result<(), Stopped> {
        let (model, date) = (self.model, self.date());
        for memory in self.state.iter_mut().filter(|memory| !memory.modifiers.is_empty()) {
            memory.modifiers.retain(|_, gone| gone.is_none_or(|gone| gone > date));
        }
        let periods =
            [Period::Start, Period::Year, Period::Month, Period::Day].into_iter().filter(|period| match period {
                Period::Start => date == model.calendar.day(0).opening(),
                Period::Year => date.tick == 0 && date.month.of_year() == 1,
                Period::Month => date.tick == 0,
                Period::Day => true,
            });
        let rules = |period: Period, is_simultaneous: bool| {
            model.rules.iter().filter(move |rule| (rule.period, rule.is_simultaneous) == (period, is_simultaneous))
        };
        for period in periods.clone().filter(|&period| rules(period, true).next().is_some()) {
            for kind in (0..model.world.kinds.len()).map(KindId::new) {
                for entity in self.subjects(kind) {
                    rules(period, true).filter(|it| it.kind == kind).try_for_each(|it| self.run_rule(it, entity))?;
                }
                self.opened.get_or_insert_with(|| self.state.clone());
            }
            self.opened = None;
        }
        for rule in periods.flat_map(|period| rules(period, false)) {
            for entity in self.subjects(rule.kind) {
                if self.exists(rule.kind, entity) {
                    self.run_rule(rule, entity)?;
                }
            }
        }
        Ok(())
    }

    fn subjects(&self, kind: KindId) -> Vec<Symbol> {
        if kind == KindId::WORLD { vec![Symbol::NOBODY] } else { self.existing(&self.state, kind) }
    }

    fn exists(&self, kind: KindId, entity: Symbol) -> bool {
        self.model.world.kind(kind).exists.is_none_or(|it| self.value(&self.state, entity, it) == Value::Scalar(1.0))
    }

    fn run_rule(&mut self, rule: &Rule, entity: Symbol) -> Result<(), Stopped> {
        let date = self.date();
        let occurrence =
            if rule.period == Period::Day { daily_occurrence(date.whole_day()) } else { date.month.0 as u32 };
        self.run(
            &rule.body,
            self.alone(entity, Purpose::Rules, occurrence),
            Self::unprompted(entity, EventId(0), Cause::Rule),
        )
    }

    fn is_allowed(&self, id: EventId, checks: Admission, who: Who) -> bool {
        let event = self.model.event(id);
        let times = self.state[who.this.index()].dates.get(&id).map_or(0, Vec::len) as u32;
        (!checks.existence || self.exists(event.kind, who.this))
            && event.limit.is_none_or(|limit| !checks.limits || times < limit)
            && event
                .global_limit
                .is_none_or(|limit| !checks.limits || self.totals.get(&id).copied().unwrap_or(0) < limit)
            && (!checks.eligibility || self.holds(&event.eligibility, who))
    }

    /// Rolls the clocks of a day, or else of the month. Returns what is due, with the tick of each; a decision has none.
    fn roll(&mut self, day: Option<Day>) -> Result<Vec<(Option<u32>, Sent)>, Stopped> {
        let (model, mut due) = (self.model, Vec::new());
        for (id, event) in (0..).map(EventId).zip(&model.events).filter(|it| it.1.is_daily() == day.is_some()) {
            for entity in model.world.kind(event.kind).members() {
                let who = Who { scope: entity, this: entity, from: entity, dice: RngKey::default(), abroad: false };
                match &event.trigger {
                    Trigger::Decision { willing }
                        if !event.is_polled
                            && self.is_allowed(id, Admission::USUAL, who)
                            && self.holds(willing, who) =>
                    {
                        due.push((None, Self::unprompted(entity, id, Cause::Decision)));
                    }
                    Trigger::Mtth(mtth) if self.is_allowed(id, Admission::USUAL, who) => {
                        let months =
                            self.with_factors(mtth.months(), &mtth.factors, who).or(Err(Stopped("bad-mtth")))?;
                        let length = day.map_or(1.0, |_| f64::from(model.days_between_rolls) * 12.0 / 365.0);
                        let hazard =
                            ((model.law.rate_for(event.kind) * length / months.abs() * ONE) as u64).min(INSTANT);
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
                            let tick = day.map_or(tick, |day| {
                                self.tick + (u64::from(tick) * u64::from(day.ticks()) / TICKS) as u32
                            });
                            due.push((Some(tick), Self::unprompted(entity, id, Cause::Mtth)));
                        }
                    }
                    _ => {}
                }
            }
        }
        Ok(due)
    }

    /// Plays the rest of today, which lasts until a tick.
    fn resolve(&mut self, due: &mut Vec<(Option<u32>, Sent)>, until: u32) -> Result<(), Stopped> {
        let (model, today) = (self.model, self.date()..Date { tick: until, ..self.date() });
        let mut actions: Vec<&Action> = model.actions.iter().filter(|it| today.contains(&it.date)).collect();
        actions.sort_by_key(|action| action.date.tick);
        self.drain()?;
        loop {
            // One at a time, as any that has yet to arrive may still be stopped.
            self.delayed.sort_by_key(|it| (it.0, it.1.entity, it.1.event));
            let first = self.delayed.first().filter(|it| it.0 < today.end).map(|it| (Some(it.0.tick), it.1));
            due.retain(|it| !it.1.is_fired);
            due.extend(first);
            let precedence = |tick: Option<u32>, id: EventId| tick.is_none().then(|| model.event(id).precedence);
            due.sort_by_key(|(tick, it)| (*tick, it.entity, precedence(*tick, it.event), it.event, it.is_fired));
            let acts_first = |action: &&Action| due.first().is_none_or(|next| action.date.tick <= next.0.unwrap_or(0));
            if actions.first().is_some_and(acts_first) {
                let action = actions.remove(0);
                self.tick = action.date.tick;
                for entity in action.nation.map_or_else(|| self.existing(&self.state, KindId::NATION), |it| vec![it]) {
                    self.run(
                        &action.effect,
                        self.alone(entity, Purpose::Action, today.start.month.0 as u32),
                        Self::unprompted(entity, EventId(0), Cause::Action),
                    )?;
                    self.drain()?;
                }
            } else if due.first().is_none_or(|next| next.0 >= Some(until)) {
                return Ok(());
            } else {
                let (tick, sent) = due.remove(0);
                self.delayed.drain(..usize::from(sent.is_fired));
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
        // What is taken on the spot is given nothing.
        let arguments = self.arguments[sent.arguments].iter().chain(std::iter::repeat(&0.0));
        for (&parameter, &value) in event.parameters.iter().zip(arguments) {
            self.locals.borrow_mut().insert(parameter, Value::Scalar(value));
        }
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
        self.state.last_mut().unwrap().dates.entry(id).or_default().push(date.years());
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
        for holder in [entity.index(), self.state.len() - 1] {
            self.state[holder].chosen.insert((id, choice as u32));
        }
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
        if self.model.event(id).takes_highest_roll {
            let key = |index: usize| name_key(options[index].id.as_ref().unwrap_or(&options[index].text));
            let rolls = available
                .iter()
                .zip(weights)
                .map(|(&it, weight)| (it, weight * who.dice.at(CHOICE).named(key(it)).uniform()));
            return Ok(rolls.filter(|it| it.1 > 0.0).min_by(|a, b| b.1.total_cmp(&a.1)).map(|it| it.0));
        }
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
