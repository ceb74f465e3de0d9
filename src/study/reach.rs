//! Why each event did not come: what the analysis proved, held against what the campaigns saw.

use serde::Serialize;

use super::tally::{EventTally, Tally};
use crate::model::{Allowance, Need, Supplier, Ways};

/// An event that lapsed this often, and never came, was not just unlucky.
const MANY_LAPSES: u64 = 30;

/// Whether an event came, and why not. It has the first of these that fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reach {
    /// It came in some campaign.
    Seen,
    /// It came before the save that the campaigns start from, and in none of them.
    Earlier,
    /// A word that portent does not know stands in the way of any answer.
    Blocked,
    /// Its author switched it off, or all that leads to it.
    Disabled,
    /// No game, no luck and no player can bring it.
    Impossible,
    /// It had a chance, and was unlucky.
    Rare,
    /// Every way to it waits for a date after the end.
    Later,
    /// Every way to it needs a person to play.
    PlayerOnly,
    /// It waits for state that the game moves, and portent only stands in for.
    NeedsGame,
    /// Only scripts control it, no campaign got there, and there is no proof.
    Unreached,
}

impl Reach {
    /// As reports spell it, such as `needs-game`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Seen => "seen",
            Self::Earlier => "earlier",
            Self::Blocked => "blocked",
            Self::Disabled => "disabled",
            Self::Impossible => "impossible",
            Self::Rare => "rare",
            Self::Later => "later",
            Self::PlayerOnly => "player-only",
            Self::NeedsGame => "needs-game",
            Self::Unreached => "unreached",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Reached {
    pub reach: Reach,
    /// For one that needs the game: the stand-ins whose state it waits for.
    pub needs: Vec<String>,
    /// For one that is rare or unreached: the event at which the way to it first failed, which may be itself.
    pub root: Option<u32>,
}

/// How nearly the campaigns met a need; the nearest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Nearness {
    Met,
    /// As far as can be told, but it reads the game's state.
    MetAtStart,
    Unlucky,
    WaitsForTheGame,
    Unreached,
    Shut,
}

#[derive(Clone, Debug)]
struct NeedStatus {
    nearness: Nearness,
    stand_ins: Vec<u16>,
    root: Option<u32>,
}

impl From<Nearness> for NeedStatus {
    fn from(nearness: Nearness) -> Self {
        Self { nearness, stand_ins: Vec::new(), root: None }
    }
}

impl NeedStatus {
    fn and(mut self, other: Self) -> Self {
        if self.nearness == other.nearness {
            self.stand_ins.extend(other.stand_ins);
            self.stand_ins.sort_unstable();
            self.stand_ins.dedup();
            return Self { root: self.root.or(other.root), ..self };
        }
        if other.nearness > self.nearness { other } else { self }
    }

    /// Takes the place of `known` if it is nearer, and says whether it did.
    fn improves(self, known: &mut Self) -> bool {
        let is_nearer = self.nearness < known.nearness;
        if is_nearer {
            *known = self;
        }
        is_nearer
    }
}

#[derive(Clone, Copy)]
enum Waiter {
    Event(u32),
    /// A supply, and one of its suppliers.
    Supplier(u32, u32),
}

struct NeedEvaluator<'a> {
    ways: &'a Ways,
    tally: &'a Tally,
    events: Vec<NeedStatus>,
    supplies: Vec<NeedStatus>,
}

/// By event.
pub fn classify(ways: &Ways, tally: &Tally, is_blocked: impl Fn(usize) -> bool) -> Vec<Reached> {
    let shut = |count: usize| vec![NeedStatus::from(Nearness::Shut); count];
    let mut evaluator =
        NeedEvaluator { ways, tally, events: shut(ways.events.len()), supplies: shut(ways.supplies.len()) };
    evaluator.settle();
    let reached = |(id, status): (u32, NeedStatus)| {
        let sums = &tally.events[id as usize];
        let reach = match (ways.events[id as usize].allowance, status.nearness) {
            _ if is_seen(sums) => Reach::Seen,
            _ if ways.events[id as usize].before_the_save.is_some() => Reach::Earlier,
            _ if is_blocked(id as usize) => Reach::Blocked,
            (Some(Allowance::SwitchedOn), _) => Reach::Disabled,
            (None, _) => Reach::Impossible,
            (Some(Allowance::LaterDates), _) => Reach::Later,
            (Some(Allowance::Players), _) => Reach::PlayerOnly,
            (_, Nearness::Unlucky) => Reach::Rare,
            (_, Nearness::WaitsForTheGame) => Reach::NeedsGame,
            _ => Reach::Unreached,
        };
        let needs = status.stand_ins.iter().filter(|_| reach == Reach::NeedsGame);
        let root = match reach {
            Reach::Rare => status.root,
            Reach::Unreached => status.root.or(Some(id)),
            _ => None,
        };
        Reached { reach, needs: needs.map(|&it| ways.stand_ins[usize::from(it)].clone()).collect(), root }
    };
    (0..).zip(evaluator.events).map(reached).collect()
}

/// For any nation, even if only one is counted.
pub fn is_seen(sums: &EventTally) -> bool {
    !sums.entities.is_empty()
}

impl NeedEvaluator<'_> {
    /// A status only ever comes nearer, so each waiter is looked at a few times for each thing that it waits for.
    fn settle(&mut self) {
        let (mut of_event, mut of_supply) =
            (vec![Vec::new(); self.events.len()], vec![Vec::new(); self.supplies.len()]);
        let mut pending = std::collections::VecDeque::new();
        let mut enlist = |waiter: Waiter, need: &Need| {
            need.for_each_leaf(&mut |leaf| {
                if let &Need::Supply(supply) = leaf {
                    of_supply[supply as usize].push(waiter);
                }
            });
        };
        for (id, way) in (0..).zip(&self.ways.events) {
            pending.push_back(Waiter::Event(id));
            enlist(Waiter::Event(id), &way.need);
        }
        for (supply, suppliers) in (0..).zip(&self.ways.supplies) {
            for (index, supplier) in (0..).zip(suppliers) {
                let waiter = Waiter::Supplier(supply, index);
                pending.push_back(waiter);
                supplier.needs().for_each(|need| enlist(waiter, need));
                supplier.event.into_iter().for_each(|event| of_event[event as usize].push(waiter));
            }
        }
        while let Some(waiter) = pending.pop_front() {
            match waiter {
                Waiter::Event(id) if self.event(id).improves(&mut self.events[id as usize]) => {
                    pending.extend(&of_event[id as usize]);
                }
                Waiter::Supplier(supply, index)
                    if (self.supplier(&self.ways.supplies[supply as usize][index as usize]))
                        .improves(&mut self.supplies[supply as usize]) =>
                {
                    pending.extend(&of_supply[supply as usize]);
                }
                _ => {}
            }
        }
    }

    fn event(&self, id: u32) -> NeedStatus {
        let sums = &self.tally.events[id as usize];
        let at_the_root = |nearness: Nearness| NeedStatus { root: Some(id), ..nearness.into() };
        if is_seen(sums) || self.ways.events[id as usize].before_the_save.is_some() {
            return Nearness::Met.into();
        }
        if sums.spent > 0 && sums.lapses < MANY_LAPSES {
            return at_the_root(Nearness::Unlucky);
        }
        match self.need(&self.ways.events[id as usize].need) {
            // All that it waits for came about, and still it did not.
            NeedStatus { nearness: Nearness::Met, .. } => at_the_root(Nearness::Unreached),
            met @ NeedStatus { nearness: Nearness::MetAtStart, .. } => {
                NeedStatus { nearness: Nearness::WaitsForTheGame, ..met }
            }
            status => status,
        }
    }

    fn supplier(&self, supplier: &Supplier) -> NeedStatus {
        let of_event = supplier.event.map_or(Nearness::Met.into(), |event| self.events[event as usize].clone());
        let of_option = supplier.event.zip(supplier.option.as_ref()).map(|(event, (option, need))| {
            // With one nation counted, what the others chose is not known.
            let picks = &self.tally.events[event as usize].options[*option as usize];
            let earlier = self.ways.events[event as usize].before_the_save.as_ref();
            let is_chosen = picks.part.sum > 0
                || earlier.is_some_and(|taken| taken.contains(option))
                || self.tally.nation.is_some();
            if is_chosen { Nearness::Met.into() } else { self.need(need) }
        });
        of_option.into_iter().fold(of_event.and(self.need(&supplier.need)), NeedStatus::and)
    }

    fn need(&self, need: &Need) -> NeedStatus {
        match need {
            Need::Met => Nearness::Met.into(),
            Need::Luck => Nearness::Unlucky.into(),
            &Need::Game { stand_in, at_start } => {
                let nearness = if at_start { Nearness::MetAtStart } else { Nearness::WaitsForTheGame };
                NeedStatus { nearness, stand_ins: vec![stand_in], root: None }
            }
            &Need::Supply(supply) => self.supplies[supply as usize].clone(),
            Need::All(parts) => parts.iter().map(|part| self.need(part)).fold(Nearness::Met.into(), NeedStatus::and),
            Need::Any(parts) => {
                let nearest = parts.iter().map(|part| self.need(part)).min_by_key(|status| status.nearness);
                nearest.unwrap_or(Nearness::Shut.into())
            }
        }
    }
}
