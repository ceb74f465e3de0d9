//! What is waiting to happen, and in which order.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};

use foldhash::HashSet;
use serde::Serialize;

use crate::engine::program::{EntityAddr, Program};
use crate::model::{Date, EventId, Month, Symbol};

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

/// What brought an event about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    /// Its own clock.
    Mtth,
    /// Another event's effect.
    Event,
    /// A decision's effect; or, for a decision with no parent, the nation's own will.
    Decision,
    /// An action of the scenario.
    Action,
}

impl Cause {
    /// As reports spell it, such as `mtth`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mtth => "mtth",
            Self::Event => "event",
            Self::Decision => "decision",
            Self::Action => "action",
        }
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
struct Delayed {
    key: AgendaKey,
    /// Of two that tie, the one sent first goes first.
    order: u64,
    /// `None` for an action.
    sender: Option<Sender>,
}

#[derive(Debug, Default)]
pub struct Agenda {
    pub queue: VecDeque<Arrival>,
    pub chain: Vec<ChainLink>,
    /// The month that is being resolved, or last was; and what has been delayed until some moment of it.
    month: Option<u32>,
    imminent: BinaryHeap<Reverse<Delayed>>,
    /// By later month.
    delayed: BTreeMap<u32, Vec<Reverse<Delayed>>>,
    /// The first of those months.
    pub next_month: u32,
    sent: u64,
    delivered: u64,
    /// Firings in the campaign so far.
    pub firings: u64,
    /// A buffer for the running totals of an event's weights.
    pub totals: Vec<f64>,
    /// The latest day on which an event that comes once a day was fired.
    today: Option<(Month, u8)>,
    /// Those that happened on that day.
    admitted: HashSet<(Symbol, EventId)>,
}

impl Agenda {
    pub fn reset(&mut self, program: &Program) {
        self.queue.clear();
        self.delayed.clear();
        self.imminent.clear();
        (self.month, self.today, self.next_month) = (None, None, u32::MAX);
        (self.sent, self.delivered, self.firings) = (0, 0, 0);
        for (index, action) in (0..).zip(&program.model.actions) {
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

    /// Call before a month is resolved.
    #[inline(always)]
    pub fn advance_to(&mut self, now: u32) {
        self.month = Some(now);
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
        self.queue.len() + (self.sent - self.delivered) as usize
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
