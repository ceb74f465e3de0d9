//! Resolves a month one step at a time, in the order of [`Executor::resolve`], so that it can stop and be saved anywhere.

use std::collections::VecDeque;

use super::{EffectContext, Executor, Firing, FiringDraw, Observer, OpenFiring, Simulator, sort_due};
use crate::engine::evaluate::{Fault, Frame};
use crate::engine::program::{EntityAddr, Program};
use crate::engine::schedule::{INSTANT, budget, moment, tick};
use crate::engine::state::{AgendaKey, Arrival, State};
use crate::engine::util::{Purpose, RngKey};
use crate::model::limits::MAX_FIRINGS;
use crate::model::{Date, Delivery, EventId, OpenChoice, Progress, Symbol, TICKS_PER_MONTH, Value};

/// Where a campaign is within a month.
#[derive(Default)]
pub struct Cursor {
    pub now: u32,
    pub tick: u32,
    /// The month has been opened and rolled.
    pub is_rolled: bool,
    /// It has, but the later day that `tick` starts has not.
    pub awaits_day: bool,
    /// The campaign's firings before this month.
    pub earlier_firings: u64,
    /// What the roll found due and has yet to happen, in order.
    pub due: VecDeque<AgendaKey>,
    /// What has been taken from `due`.
    pub taken: Vec<AgendaKey>,
    /// The latest action, and the nations that it has yet to run for.
    acting: (usize, VecDeque<EntityAddr>),
    /// A firing that waits for a person to choose.
    pub choice: Option<OpenFiring>,
    /// The nations that a person controls.
    pub players: Vec<Symbol>,
}

impl Cursor {
    /// Where a save was made. With `fresh_luck`, what is due in the rest of its month is drawn again.
    pub fn restore(simulator: &Simulator, state: &State, progress: &Progress, fresh_luck: bool) -> Self {
        let (program, date) = (simulator.program(), Date::from(progress.at));
        let key = |event: EventId, entity: Symbol, tick: u32| match program.events[event.index()].is_decision {
            true => AgendaKey::decision(entity, event),
            false => AgendaKey::event(tick, entity, event),
        };
        let redrawn = |&(event, entity, hazard): &(EventId, Symbol, u64)| {
            let (spent, left) = rest_of_roll(program, state, progress, (event, entity, hazard));
            let (ticks, end) = period_of_roll(program, event, date);
            let wait = u64::from(tick(moment(spent, hazard))) * u64::from(ticks) / u64::from(TICKS_PER_MONTH);
            let tick = if hazard == INSTANT { date.tick } else { date.tick + wait as u32 };
            (spent < left).then(|| key(event, entity, tick.min(end - 1)))
        };
        let mut due: Vec<AgendaKey> = match fresh_luck {
            true => progress.running.iter().filter_map(redrawn).collect(),
            false => progress.due.iter().map(|&(event, entity, tick)| key(event, entity, tick)).collect(),
        };
        sort_due(program, &mut due);
        let action = program.model.actions_at(date).take(progress.actions_begun as usize).last();
        let acting = progress.acting.iter().map(|nation| program.layout.addrs[nation.index()]);
        Self {
            now: program.model.calendar.months_until(date.month),
            tick: date.tick,
            is_rolled: progress.is_rolled,
            awaits_day: progress.awaits_day,
            earlier_firings: progress.earlier_firings,
            due: due.into(),
            taken: Vec::new(),
            acting: action.map(|action| (action as usize, acting.collect())).unwrap_or_default(),
            choice: progress.choice.as_ref().map(|choice| reopen(simulator, state, choice, date)),
            players: Vec::new(),
        }
    }

    /// `arguments` are those of the firing that waits for a choice.
    pub fn save(&self, arguments: Vec<f64>, progress: &mut Progress) {
        (progress.is_rolled, progress.awaits_day) = (self.is_rolled, self.awaits_day);
        progress.earlier_firings = self.earlier_firings;
        progress.due = self.due.iter().map(|key| (EventId::new(key.index()), key.entity(), key.tick())).collect();
        progress.acting = self.acting.1.iter().map(|addr| addr.entity).collect();
        progress.players.clone_from(&self.players);
        progress.choice = self.choice.as_ref().map(|OpenFiring { firing, frame, context, draw }| {
            let (event, to, parent) = (firing.event, firing.entity, firing.parent.zip(firing.sender));
            let delivery = Delivery { event, to, from: frame.from.entity, cause: firing.cause, parent, arguments };
            OpenChoice { delivery, number: firing.number, count: draw.count, link: context.link }
        });
    }
}

/// For a clock that was running when a save was made: a fresh budget, and the hazard of the rest of that month or day.
/// By then it had not come up, and a wait has no memory, so this is all that its chance depends on.
pub fn rest_of_roll(
    program: &Program,
    state: &State,
    progress: &Progress,
    clock: (EventId, Symbol, u64),
) -> (u64, u64) {
    let (event, entity, hazard) = clock;
    let rng = state.rng[entity.index()].named(program.events[event.index()].key);
    let (ticks, end) = period_of_roll(program, event, progress.at.into());
    let rest = u128::from(hazard) * u128::from(end - progress.at.1) / u128::from(ticks);
    (budget(rng.occurrence(Purpose::Budget, u32::MAX)), rest as u64)
}

/// The ticks of the month or the day that an event's latest roll was for, and the tick at which that ends.
fn period_of_roll(program: &Program, event: EventId, date: Date) -> (u32, u32) {
    let day = date.whole_day();
    match program.model.event(event).is_daily() {
        true => (day.ticks(), day.opening().tick + day.ticks()),
        false => (TICKS_PER_MONTH, TICKS_PER_MONTH),
    }
}

fn reopen(simulator: &Simulator, state: &State, choice: &OpenChoice, date: Date) -> OpenFiring {
    let (program, &OpenChoice { ref delivery, number, count, link }) = (simulator.program(), choice);
    let (&Delivery { event, to: entity, cause, .. }, (parent, sender)) = (delivery, delivery.parent.unzip());
    let draw = FiringDraw::numbered(program, &simulator.rates, state, entity, event, count);
    let [this, from] = [entity, delivery.from].map(|entity| program.layout.addrs[entity.index()]);
    OpenFiring {
        firing: Firing { number, date, entity, event, cause, parent, sender },
        frame: Frame { scope: this, this, from, rng: draw.rng },
        context: EffectContext::of_firing(&program.events[event.index()], (number, event), link),
        draw,
    }
}

impl<O: Observer> Executor<'_, O> {
    /// Moves to where the cursor is.
    pub fn at(mut self, cursor: &Cursor) -> Self {
        self.tick = cursor.tick;
        self.state.agenda.last_firing = cursor.earlier_firings + MAX_FIRINGS as u64;
        self
    }

    /// Runs what is due before a tick of this month, unless a person has to choose first.
    pub fn run_until(&mut self, cursor: &mut Cursor, until: u32) -> Result<(), Fault> {
        while cursor.choice.is_none() {
            if let Some(arrival) = self.state.agenda.queue.pop_front() {
                self.offer(cursor, &arrival)?;
                continue;
            }
            self.state.agenda.chain.clear();
            if let Some(addr) = cursor.acting.1.pop_front() {
                self.act_for(cursor.acting.0, addr)?;
                continue;
            }
            let (due, delayed) = (cursor.due.front().copied(), self.state.agenda.next_delayed());
            let next = due.into_iter().chain(delayed).min().filter(|key| key.tick() < until);
            let Some(key) = next else { break };
            (self.tick, cursor.tick) = (key.tick(), key.tick());
            let sender = if due == next {
                cursor.taken.extend(cursor.due.pop_front());
                None
            } else {
                self.state.agenda.take_delayed().and_then(|(_, sender)| sender)
            };
            if key.entity() == Symbol::NOBODY {
                cursor.acting = (key.index(), self.actors(key.index()).into());
            } else if !(key.is_decision() && self.is_played(cursor, key.entity(), EventId::new(key.index()))) {
                let addr = self.program.layout.addrs[key.entity().index()];
                self.offer(cursor, &Arrival { addr, event: EventId::new(key.index()), sender, after: None })?;
            }
        }
        Ok(())
    }

    /// Makes an event happen, as far as its choice if a person is to make that. Returns false if it lapses.
    pub fn offer(&mut self, cursor: &mut Cursor, arrival: &Arrival) -> Result<bool, Fault> {
        let Some(open) = self.begin(arrival, None)? else { return Ok(false) };
        if self.is_played(cursor, open.firing.entity, open.firing.event) && !self.available(&open).is_empty() {
            cursor.choice = Some(open);
        } else {
            self.choose_and_finish(&open)?;
        }
        Ok(true)
    }

    /// The options whose `when` holds.
    pub fn available(&mut self, open: &OpenFiring) -> Vec<usize> {
        let options = self.program.events[open.firing.event.index()].options.iter().enumerate();
        let mut holds = |when| self.evaluator().holds(when, &open.frame);
        options.filter(|(_, option)| option.when.is_none_or(&mut holds)).map(|(index, _)| index).collect()
    }

    /// Whether a person controls the entity that has an event, or the nation that owns it.
    fn is_played(&mut self, cursor: &Cursor, entity: Symbol, event: EventId) -> bool {
        let model = &self.program.model;
        let owner = model.world.kind(model.event(event).kind).owner.map(|it| self.observed().1.value(entity, it));
        cursor.players.contains(&if let Some(Value::Scalar(id)) = owner { Symbol::from_value(id) } else { entity })
    }
}

impl RngKey {
    /// The root of a campaign's draws. After a save, these must owe nothing to the draws that led up to it.
    #[inline]
    pub fn for_simulator(simulator: &Simulator, seed: u64, campaign: u64) -> Self {
        let root = Self::for_campaign(seed, campaign);
        simulator
            .model()
            .progress()
            .map_or(root, |progress| root.named(Self::from_bits(progress.luck).named(1).to_bits()))
    }
}
