//! What is waiting to happen, and in which order.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};

use foldhash::HashSet;

use super::{ArgumentTable, ArgumentsId};
use crate::engine::program::{EntityAddr, Program};
pub use crate::model::Cause;
use crate::model::limits::MAX_FIRINGS;
use crate::model::{Calendar, Date, Day, Delivery, EventId, Month, Progress, Symbol, TICKS_PER_MONTH};

const INDEX_BITS: u32 = 20;
const ENTITY_BITS: u32 = 16;

/// Orders what happens in a month: by moment, then entity, then event. Decisions come before every moment, and an
/// action before whatever shares its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AgendaKey(u64);

impl AgendaKey {
    #[inline(always)]
    fn new(rank: u32, entity: Symbol, index: u32) -> Self {
        Self((u64::from(rank) << ENTITY_BITS | u64::from(entity.0)) << INDEX_BITS | u64::from(index))
    }

    #[inline(always)]
    pub fn event(tick: u32, entity: Symbol, event: EventId) -> Self {
        Self::new(tick + 1, entity, event.0)
    }

    #[inline(always)]
    pub fn decision(entity: Symbol, decision: EventId) -> Self {
        Self::new(0, entity, decision.0)
    }

    /// For a key from a daily roll, whose moment is given as if the day were a whole month.
    #[inline(always)]
    pub fn within(self, day: Day) -> Self {
        let into_the_day = u64::from(self.tick()) * u64::from(day.ticks()) / u64::from(TICKS_PER_MONTH);
        Self::new(day.opening().tick + into_the_day as u32 + 1, self.entity(), self.index() as u32)
    }

    pub fn is_decision(self) -> bool {
        self.0 >> (INDEX_BITS + ENTITY_BITS) == 0
    }

    fn action(tick: u32, action: u32) -> Self {
        Self::new(if tick == 0 { 0 } else { tick + 1 }, Symbol::NOBODY, action)
    }

    #[inline(always)]
    pub fn tick(self) -> u32 {
        ((self.0 >> (INDEX_BITS + ENTITY_BITS)) as u32).saturating_sub(1)
    }

    /// Nobody, for an action.
    #[inline(always)]
    pub fn entity(self) -> Symbol {
        Symbol((self.0 >> INDEX_BITS) as u32 & ((1 << ENTITY_BITS) - 1))
    }

    /// The number of the event or the action.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize & ((1 << INDEX_BITS) - 1)
    }
}

/// Who sent an event, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sender {
    pub entity: Symbol,
    pub cause: Cause,
    /// The number of the firing that sent it, and its event.
    pub firing: Option<(u64, EventId)>,
    /// The step that sent it.
    pub step: u32,
    pub arguments: ArgumentsId,
}

/// An event on its way, with no delay.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    pub addr: EntityAddr,
    pub event: EventId,
    pub sender: Option<Sender>,
    /// The link in [`Agenda::chain`] that it follows from.
    pub after: Option<u32>,
}

/// One firing in a chain of events that no delay has interrupted.
#[derive(Clone, Copy, Debug)]
pub struct ChainLink {
    pub event: EventId,
    pub after: Option<u32>,
    pub depth: u32,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Delayed {
    key: AgendaKey,
    /// Of two that tie, the one sent first goes first.
    order: u64,
    /// `None` for an action, and for what a daily clock has brought up.
    sender: Option<Sender>,
}

#[derive(Debug, Default)]
pub struct Agenda {
    pub queue: VecDeque<Arrival>,
    pub chain: Vec<ChainLink>,
    pub arguments: ArgumentTable,
    /// The month that is being resolved, or last was; and what has been delayed until some moment of it.
    month: Option<u32>,
    imminent: BinaryHeap<Reverse<Delayed>>,
    /// By later month.
    delayed: BTreeMap<u32, Vec<Reverse<Delayed>>>,
    /// The first of those months.
    pub next_month: u32,
    /// What is delayed until after the end, if it is kept. A save holds it, in case the end is moved.
    pub past_the_end: Option<Vec<(u32, Delayed)>>,
    /// What waits for its entity to exist, in the order in which it stopped, with the days that are left.
    pub suspended: Vec<(Symbol, EventId, f64, Sender)>,
    sent: u64,
    delivered: u64,
    /// Firings in the campaign so far.
    pub firings: u64,
    /// The count of firings that this month must not pass.
    pub last_firing: u64,
    /// A buffer for the running totals of an event's weights.
    pub totals: Vec<f64>,
    /// The latest day on which an event that comes once a day was fired.
    today: Option<(Month, u8)>,
    /// Those that happened on that day.
    admitted: HashSet<(Symbol, EventId)>,
}

impl Agenda {
    pub fn reset(&mut self, program: &Program) {
        self.clear();
        self.add_actions(program, |_, _| true);
    }

    fn clear(&mut self) {
        self.chain.clear();
        self.queue.clear();
        self.arguments.clear();
        self.suspended.clear();
        self.delayed.clear();
        self.imminent.clear();
        (self.month, self.today, self.next_month) = (None, None, u32::MAX);
        (self.sent, self.delivered, self.firings) = (0, 0, 0);
    }

    fn add_actions(&mut self, program: &Program, is_to_come: impl Fn(u32, Date) -> bool) {
        for (index, action) in (0..).zip(&program.model.actions).filter(|(index, it)| is_to_come(*index, it.date)) {
            if let Some(month) = program.model.calendar.turn(action.date.month) {
                self.delay(month, AgendaKey::action(action.date.tick, index), None);
            }
        }
    }

    #[inline(always)]
    pub fn delay(&mut self, month: u32, key: AgendaKey, sender: Option<Sender>) {
        self.sent += 1;
        let delayed = Reverse(Delayed { key, order: self.sent, sender });
        if self.month == Some(month) {
            return self.imminent.push(delayed);
        }
        self.delayed.entry(month).or_default().push(delayed);
        self.next_month = self.next_month.min(month);
    }

    /// Adds an event that has come up by itself in the month that is being resolved. It goes before any that it ties with.
    #[inline(always)]
    pub fn come_up(&mut self, key: AgendaKey) {
        self.sent += 1;
        self.imminent.push(Reverse(Delayed { key, order: 0, sender: None }));
    }

    #[cold]
    fn delay_past_the_end(&mut self, month: u32, key: AgendaKey, sender: Sender) {
        match self.past_the_end.as_mut().filter(|kept| kept.len() < MAX_FIRINGS) {
            Some(kept) => kept.push((month, Delayed { key, order: kept.len() as u64, sender: Some(sender) })),
            None => _ = self.arguments.remove(sender.arguments),
        }
    }

    /// Stops the delays that wait for an entity, which no longer exists.
    pub fn suspend(&mut self, program: &Program, entity: Symbol, now: Date) {
        let (calendar, mut stopped) = (program.model.calendar, Vec::new());
        let waits =
            |it: &Delayed| it.key.entity() == entity && it.sender.is_some() && program.events[it.key.index()].waits;
        let mut imminent = std::mem::take(&mut self.imminent).into_vec();
        let months = self.delayed.iter_mut().map(|(&month, all)| (month, all));
        for (month, all) in months.chain([(calendar.months_until(now.month), &mut imminent)]) {
            stopped.extend(all.extract_if(.., |it| waits(&it.0)).map(|it| (month, it.0)));
        }
        self.imminent = imminent.into();
        self.delivered += stopped.len() as u64;
        stopped.extend(self.past_the_end.iter_mut().flat_map(|kept| kept.extract_if(.., |it| waits(&it.1))));
        stopped.sort_unstable();
        for (month, Delayed { key, sender, .. }) in stopped {
            let days = now.days_until(Date { month: calendar.month(month), tick: key.tick() });
            self.suspended.extend(sender.map(|sender| (entity, EventId::new(key.index()), days, sender)));
        }
    }

    /// Has an event arrive at a moment that is not before the present one.
    #[inline(always)]
    pub fn delay_until(&mut self, calendar: Calendar, date: Date, entity: Symbol, event: EventId, sender: Sender) {
        let (month, key) = (calendar.months_until(date.month), AgendaKey::event(date.tick, entity, event));
        match month < calendar.months {
            true => self.delay(month, key, Some(sender)),
            false => self.delay_past_the_end(month, key, sender),
        }
    }

    /// Adds a firing to the chain, and returns its link and its depth.
    #[inline(always)]
    pub fn add_link(&mut self, event: EventId, after: Option<u32>) -> (u32, u32) {
        let depth = after.map_or(1, |after| self.chain[after as usize].depth + 1);
        self.chain.push(ChainLink { event, after, depth });
        (self.chain.len() as u32 - 1, depth)
    }

    /// Call before a month is resolved.
    #[inline(always)]
    pub fn advance_to(&mut self, now: u32) {
        (self.month, self.last_firing) = (Some(now), self.firings + MAX_FIRINGS as u64);
        if self.next_month == now {
            self.imminent = self.delayed.remove(&now).unwrap_or_default().into();
            self.next_month = self.delayed.keys().next().copied().unwrap_or(u32::MAX);
        }
    }

    /// What is delayed until some moment of this month, in no order.
    #[inline(always)]
    pub fn imminent(&self) -> impl Iterator<Item = AgendaKey> {
        self.imminent.iter().map(|delayed| delayed.0.key)
    }

    /// Notes an arrival, and returns whether it is the first of its kind that day.
    #[inline(never)]
    pub fn is_first_today(&mut self, date: Date, entity: Symbol, event: EventId) -> bool {
        let day = (date.month, date.day());
        if self.today.replace(day) != Some(day) {
            self.admitted.clear();
        }
        self.admitted.insert((entity, event))
    }

    #[inline(always)]
    pub fn pending(&self) -> usize {
        self.queue.len() + self.suspended.len() + (self.sent - self.delivered) as usize
    }

    /// The key of the first delayed event or action of this month.
    #[inline(always)]
    pub fn next_delayed(&self) -> Option<AgendaKey> {
        self.imminent.peek().map(|next| next.0.key)
    }

    /// Takes that one, with its sender.
    pub fn take_delayed(&mut self) -> Option<(AgendaKey, Option<Sender>)> {
        let Reverse(Delayed { key, sender, .. }) = self.imminent.pop()?;
        self.delivered += 1;
        Some((key, sender))
    }

    /// The events that lead round from the link's event back to itself, if any do.
    pub fn cycle(&self, link: u32) -> Vec<EventId> {
        let links = std::iter::successors(Some(link), |&link| self.chain[link as usize].after);
        let mut events: Vec<EventId> = links.map(|link| self.chain[link as usize].event).collect();
        let repeat = events.iter().skip(1).position(|event| *event == events[0]);
        events.truncate(repeat.map_or(0, |distance| distance + 2));
        events.reverse();
        events
    }
}

/// Saving and restoring.
impl Agenda {
    pub(super) fn restore(&mut self, program: &Program, progress: &Progress) {
        let (model, date) = (&program.model, Date::from(progress.at));
        let now = model.calendar.months_until(date.month);
        self.clear();
        (self.month, self.firings) = (progress.is_rolled.then_some(now), progress.firings);
        self.last_firing = progress.earlier_firings + MAX_FIRINGS as u64;
        let begun = model.actions_at(date).take(progress.actions_begun as usize).last();
        self.add_actions(program, |index, at| at > date || at == date && Some(index) > begun);
        for (at, delivery) in &progress.delayed {
            let sender = self.sender_of(delivery);
            self.delay_until(model.calendar, (*at).into(), delivery.to, delivery.event, sender);
        }
        for (days, delivery) in &progress.suspended {
            let sender = self.sender_of(delivery);
            self.suspended.push((delivery.to, delivery.event, *days, sender));
        }
        for &(event, after) in &progress.chain {
            self.add_link(event, after);
        }
        for (delivery, after) in &progress.queue {
            let (addr, sender) = (program.layout.addrs[delivery.to.index()], Some(self.sender_of(delivery)));
            self.queue.push_back(Arrival { addr, event: delivery.event, sender, after: *after });
        }
        self.today = Some((date.month, date.day()));
        self.admitted.clear();
        self.admitted.extend(progress.today.iter().map(|&(event, entity)| (entity, event)));
    }

    /// `progress` already has its date.
    pub(super) fn save(&self, program: &Program, progress: &mut Progress) {
        let (model, date) = (&program.model, Date::from(progress.at));
        let imminent = self.imminent.iter().map(|it| (model.calendar.months_until(date.month), &it.0));
        let later = self.delayed.iter().flat_map(|(&month, all)| all.iter().map(move |it| (month, &it.0)));
        let mut waiting: Vec<(u32, &Delayed)> =
            imminent.chain(later).chain(self.past_the_end.iter().flatten().map(|it| (it.0, &it.1))).collect();
        waiting.sort_unstable();
        progress.actions_begun = model.actions_at(date).count() as u32;
        for (month, &Delayed { key, sender, .. }) in waiting {
            let at = Date { month: model.calendar.month(month), tick: key.tick() };
            match sender {
                Some(sender) => {
                    progress.delayed.push((at.into(), self.delivery(sender, key.entity(), EventId::new(key.index()))))
                }
                None => progress.actions_begun -= u32::from(at == date),
            }
        }
        if model.calendar.turn(date.month).is_none() {
            progress.actions_begun = 0;
        }
        let queued = |it: &Arrival| Some((self.delivery(it.sender?, it.addr.entity, it.event), it.after));
        progress.queue = self.queue.iter().filter_map(queued).collect();
        progress.suspended = self.suspended.iter().map(|it| (it.2, self.delivery(it.3, it.0, it.1))).collect();
        progress.chain = self.chain.iter().map(|link| (link.event, link.after)).collect();
        progress.firings = self.firings;
        if self.today == Some((date.month, date.day())) {
            progress.today = self.admitted.iter().map(|&(entity, event)| (event, entity)).collect();
            progress.today.sort_unstable();
        }
    }

    fn delivery(&self, sender: Sender, to: Symbol, event: EventId) -> Delivery {
        let arguments = self.arguments.get(sender.arguments).to_vec();
        Delivery { event, to, from: sender.entity, cause: sender.cause, parent: sender.firing, arguments }
    }

    fn sender_of(&mut self, delivery: &Delivery) -> Sender {
        let arguments = self.arguments.insert(delivery.arguments.as_slice().into());
        Sender {
            entity: delivery.from,
            cause: delivery.cause,
            firing: delivery.parent,
            step: Sender::NO_STEP,
            arguments,
        }
    }
}

impl Sender {
    /// In place of `step`, where no statement of this program sent the event.
    pub const NO_STEP: u32 = u32::MAX;
}
