//! Watches one event's clauses, lapses, factors and options through many campaigns.

use std::collections::BTreeMap;

use super::condition::{Condition, ConditionBuilder, Probes};
use super::judge::{BATCH, ConditionCounter, PartCounts};
use crate::model::{Admission, Event, EventId, Expr, ExprKind, Factor, Model, Symbol, Trigger};
use crate::sim::{Cause, Firing, Frame, HAZARD_UNIT, Lapse, Observer, View};
use crate::source::Span;
use crate::study::links::Links;
use crate::study::nation_filter::NationFilter;
use crate::study::stats::{self, Extent};

/// A hazard above this is as good as certain, and would swamp an average.
const GREATEST_HAZARD: f64 = 50.0;
/// A scope is entered for about this many entities a month, besides two for each that asks. Every nation asking about
/// every other would cost far more than playing does.
const VISITS_A_MONTH: i64 = 256;

/// The probes of a factor's `when` and value.
type FactorProbes = (usize, usize);

/// What is read of an event.
#[derive(Clone)]
pub struct Plan {
    pub id: EventId,
    /// The entity, or the nation with all that it owns, that is counted; if not all.
    pub whom: Option<Symbol>,
    /// That, or else the one entity that the event names for itself.
    pub only: Option<Symbol>,
    /// What is checked when it is due.
    pub eligibility: Condition,
    /// What makes it come up: the same, and a decision's will.
    pub trigger: Condition,
    exists: Option<usize>,
    is_eligible: usize,
    factors: Vec<FactorProbes>,
    /// By option: its `when`, its weight and its factors.
    options: Vec<(usize, usize, Vec<FactorProbes>)>,
}

/// The one entity that an event names for itself, if it does.
pub fn sole_entity(event: &Event, model: &Model) -> Option<Symbol> {
    event.eligibility.named_entity().filter(|entity| model.world.kind(event.kind).members.contains(&entity.0))
}

impl Plan {
    pub fn new(id: EventId, whom: Option<Symbol>, links: &Links, probes: &mut Probes) -> Self {
        let (model, event) = (links.model, links.model.event(id));
        let [eligibility, trigger] = [false, true].map(|with_will| {
            let mut builder = ConditionBuilder::new(links, probes);
            builder.require(&event.eligibility, Span::default());
            if let (Trigger::Decision { willing }, true) = (&event.trigger, with_will) {
                builder.require_will(willing);
            }
            builder.finish()
        });
        let kind = model.world.kind(event.kind);
        let factors = |factors: &[Factor], probes: &mut Probes| -> Vec<FactorProbes> {
            factors.iter().map(|factor| (probes.add(&factor.when), probes.add(&factor.value))).collect()
        };
        Self {
            id,
            whom,
            only: whom.filter(|whom| kind.members.contains(&whom.0)).or(sole_entity(event, model)),
            eligibility,
            trigger,
            exists: kind.exists.map(|exists| probes.add(&Expr::new(ExprKind::Variable(exists), event.span))),
            is_eligible: probes.add(&event.eligibility),
            factors: factors(event.mtth().map_or(&[], |mtth| &mtth.factors), probes),
            options: (event.options.iter())
                .map(|it| (probes.add(&it.when), probes.add(&it.weight), factors(&it.factors, probes)))
                .collect(),
        }
    }
}

/// What brought a firing about, and the event that sent it if one did.
pub type FiringSource = (Cause, Option<EventId>);

/// Why an event lapsed, other than by its eligibility. A limit has the origin of the firing that reached it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LapseReason {
    Gone(Symbol),
    Limit(Option<FiringSource>),
    GlobalLimit(Option<FiringSource>),
    SameDay,
}

/// The sums.
#[derive(Clone)]
pub struct EventStats {
    pub campaigns: u64,
    /// Its trigger, at each roll of its clock, whether monthly or daily, for each entity that exists and is under the event's limits.
    pub months: PartCounts,
    /// Its eligibility, each time that it was fired at an entity; and each time that it lapsed by that.
    pub arrivals: PartCounts,
    pub refusals: PartCounts,
    /// The months after others had reached its global limit: all, and those in which it would have been eligible.
    pub preempted: [u64; 2],
    /// By factor: its values in the eligible months in which it applied.
    pub factors: Vec<Extent>,
    /// Over the eligible months, in [`HAZARD_UNIT`]s.
    pub hazard: u128,
    pub firings: stats::Counts,
    pub lapses: u64,
    pub obstacles: BTreeMap<LapseReason, u64>,
    /// By option: its weights when it was available, and its picks.
    pub options: Vec<(Extent, u64)>,
}

impl EventStats {
    /// The entities that it came to while they did not exist.
    pub fn absentees(&self) -> impl Iterator<Item = Symbol> {
        self.obstacles.keys().filter_map(|it| if let LapseReason::Gone(entity) = it { Some(*entity) } else { None })
    }

    pub fn merge(&mut self, other: &Self) {
        self.campaigns += other.campaigns;
        self.months.merge(&other.months);
        self.arrivals.merge(&other.arrivals);
        self.refusals.merge(&other.refusals);
        self.preempted = [0, 1].map(|place| self.preempted[place] + other.preempted[place]);
        self.factors.iter_mut().zip(&other.factors).for_each(|(own, other)| own.merge(other));
        self.hazard += other.hazard;
        self.firings.merge(&other.firings);
        self.lapses += other.lapses;
        other.obstacles.iter().for_each(|(&obstacle, count)| *self.obstacles.entry(obstacle).or_default() += count);
        for (own, other) in self.options.iter_mut().zip(&other.options) {
            own.0.merge(&other.0);
            own.1 += other.1;
        }
    }
}

/// Firings in this campaign, and the origin of the latest.
type PastFirings = (u64, Option<FiringSource>);

pub struct EventWatcher<'a> {
    plan: &'a Plan,
    event: &'a Event,
    /// The hazard of one roll, if the mean time were 1 in its own unit.
    rate: f64,
    /// The entities whose months are counted. An event that has to be fired has none.
    entities: Vec<Symbol>,
    nation_filter: NationFilter<'a>,
    rolls: u64,
    /// Of each entity, and of all.
    histories: Vec<PastFirings>,
    history: PastFirings,
    /// Each entity's firings before the save, but for one that was saved at its choice, which is told of again.
    earlier: Vec<(Symbol, u64)>,
    counted_firings: u64,
    frames: Vec<Frame>,
    /// As in [`EventStats`]: months, arrivals and refusals.
    judges: [ConditionCounter<'a>; 3],
    event_stats: EventStats,
}

fn value(probe: usize, frame: Frame, view: &mut View) -> f64 {
    let mut value = [0.0];
    view.probe(probe, &[frame], &mut value);
    value[0]
}

impl<'a> EventWatcher<'a> {
    pub fn new(plan: &'a Plan, model: &'a Model) -> Self {
        let event = model.event(plan.id);
        let is_counted = |&entity: &Symbol| {
            !matches!(event.trigger, Trigger::FiredOnly) && plan.only.is_none_or(|only| only == entity)
        };
        let judges = [&plan.trigger, &plan.eligibility, &plan.eligibility].map(ConditionCounter::new);
        let [months, arrivals, refusals] = judges.each_ref().map(|judge| judge.counts.clone());
        let event_stats = EventStats {
            campaigns: 0,
            months,
            arrivals,
            refusals,
            preempted: [0; 2],
            factors: vec![Extent::default(); plan.factors.len()],
            hazard: 0,
            firings: stats::Counts::default(),
            lapses: 0,
            obstacles: BTreeMap::new(),
            options: vec![Default::default(); plan.options.len()],
        };
        let choosing =
            model.progress().and_then(|saved| saved.choice.as_ref()).map(|it| (it.delivery.event, it.delivery.to));
        let earlier = (model.past(plan.id).iter())
            .map(|past| (past.entity, u64::from(past.times) - u64::from(choosing == Some((plan.id, past.entity)))));
        let mut watcher = Self {
            earlier: earlier.collect(),
            plan,
            event,
            rate: model.law.rate_for(event.kind) * if event.is_daily() { model.days_between_rolls.into() } else { 1.0 },
            entities: model.world.kind(event.kind).members().filter(is_counted).collect(),
            nation_filter: NationFilter::new(model, plan.whom.filter(|_| plan.whom != plan.only)),
            rolls: 0,
            histories: vec![PastFirings::default(); model.world.actors()],
            history: PastFirings::default(),
            counted_firings: 0,
            frames: Vec::new(),
            judges,
            event_stats,
        };
        watcher.start_campaign();
        watcher
    }

    fn start_campaign(&mut self) {
        self.histories.fill(PastFirings::default());
        self.earlier.iter().for_each(|&(entity, times)| self.histories[entity.index()].0 = times);
        self.history = (self.earlier.iter().map(|it| it.1).sum(), None);
        (self.counted_firings, self.rolls) = (0, 0);
    }

    pub fn end_campaign(&mut self) {
        self.event_stats.campaigns += 1;
        self.event_stats.firings.add(self.counted_firings);
        self.start_campaign();
        self.judges[0].end_campaign();
    }

    pub fn finish(self) -> EventStats {
        let [months, arrivals, refusals] = self.judges.map(|judge| judge.counts);
        EventStats { months, arrivals, refusals, ..self.event_stats }
    }

    #[inline(always)]
    fn concerns(&self, event: EventId, entity: Symbol) -> bool {
        let Plan { id, whom, only, .. } = *self.plan;
        event == id
            && if whom == only { whom.is_none_or(|whom| whom == entity) } else { self.nation_filter.includes(entity) }
    }

    fn count_a_batch(&mut self, view: &mut View) {
        let Self { event_stats, frames, plan, .. } = self;
        let eligible = self.judges[0].judge(view, frames);
        let Some(mtth) = self.event.mtth().filter(|_| eligible != 0) else { return };
        let mut places = 0..;
        frames.retain(|_| places.next().is_some_and(|place| eligible >> place & 1 == 1));
        let written = if self.event.is_daily() { mtth.amount } else { mtth.months() };
        let [mut means, mut applies, mut values] = [[written; BATCH]; 3];
        for (&(when, value), extent) in plan.factors.iter().zip(&mut event_stats.factors) {
            view.probe(when, frames, &mut applies);
            view.probe(value, frames, &mut values);
            for place in (0..frames.len()).filter(|&place| applies[place] != 0.0) {
                extent.add(values[place]);
                means[place] *= values[place];
            }
        }
        let hazard = |mean: &f64| u128::from(((self.rate / mean.abs()).min(GREATEST_HAZARD) / HAZARD_UNIT) as u64);
        event_stats.hazard += means[..frames.len()].iter().map(hazard).sum::<u128>();
    }

    /// What rules an entity out before any clause is looked at.
    #[inline(always)]
    fn obstacle(&self, frame: Frame, checks_limits: bool, view: &mut View) -> Option<LapseReason> {
        let reached = |limit: Option<u32>, (firings, origin): PastFirings| {
            limit.filter(|&limit| checks_limits && firings >= u64::from(limit)).map(|_| origin)
        };
        let entity = frame.scope.entity;
        if let Some(origin) = reached(self.event.limit, self.histories[entity.index()]) {
            return Some(LapseReason::Limit(origin));
        }
        let is_gone = self.plan.exists.is_some_and(|exists| value(exists, frame, view) == 0.0);
        is_gone
            .then_some(LapseReason::Gone(entity))
            .or(reached(self.event.global_limit, self.history).map(LapseReason::GlobalLimit))
    }

    #[inline(never)]
    fn count_a_roll(&mut self, view: &mut View) {
        let is_spent = self.event.global_limit.is_some_and(|limit| self.history.0 >= u64::from(limit));
        if self.entities.is_empty() || is_spent && (self.plan.whom.is_none() || self.counted_firings > 0) {
            return;
        }
        self.judges[0]
            .allow(VISITS_A_MONTH / if self.event.is_daily() { 30 } else { 1 } + 2 * self.entities.len() as i64);
        // Scopes are entered for whoever comes first, so each roll starts somewhere else.
        self.rolls += 1;
        let first = (self.rolls.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize % self.entities.len();
        for index in (first..self.entities.len()).chain(0..first) {
            let entity = self.entities[index];
            if !self.nation_filter.includes(entity) {
                continue;
            }
            let frame = view.frame(entity, entity);
            match self.obstacle(frame, true, view) {
                None => self.frames.push(frame),
                Some(LapseReason::GlobalLimit(_)) => {
                    self.event_stats.preempted[0] += 1;
                    self.event_stats.preempted[1] += value(self.plan.is_eligible, frame, view) as u64;
                }
                Some(_) => {}
            }
            if self.frames.len() == BATCH {
                self.count_a_batch(view);
                self.frames.clear();
            }
        }
        if !self.frames.is_empty() {
            self.count_a_batch(view);
            self.frames.clear();
        }
    }
}

impl Observer for EventWatcher<'_> {
    fn watches_days(&self) -> bool {
        self.event.is_daily() || self.nation_filter.watches_days()
    }

    fn rolling(&mut self, view: &mut View) {
        self.nation_filter.refresh(view);
        if !self.event.is_daily() {
            self.count_a_roll(view);
        }
    }

    fn rolling_day(&mut self, view: &mut View) {
        self.nation_filter.refresh_day(view);
        if self.event.is_daily() {
            self.count_a_roll(view);
        }
    }

    #[inline(always)]
    fn arriving(&mut self, event: EventId, frame: &Frame, view: &mut View) {
        self.nation_filter.adopt(frame.scope.entity, view);
        if self.concerns(event, frame.scope.entity) {
            self.judges[1].judge(view, &[*frame]);
        }
    }

    #[inline(always)]
    fn lapsed(&mut self, lapse: &Lapse, view: &mut View) {
        if !self.concerns(lapse.event, lapse.entity) {
            return;
        }
        let frame = view.frame(lapse.entity, lapse.from);
        let checks = if lapse.was_sent { self.event.when_fired } else { Admission::USUAL };
        self.event_stats.lapses += 1;
        match self.obstacle(frame, checks.limits, view) {
            None if checks.eligibility && value(self.plan.is_eligible, frame, view) == 0.0 => {
                self.judges[2].judge(view, &[frame]);
            }
            obstacle => *self.event_stats.obstacles.entry(obstacle.unwrap_or(LapseReason::SameDay)).or_default() += 1,
        }
    }

    #[inline(always)]
    fn fired(&mut self, firing: &Firing) {
        if firing.event == self.plan.id {
            for history in [&mut self.histories[firing.entity.index()], &mut self.history] {
                *history = (history.0 + 1, Some((firing.cause, firing.sender)));
            }
            self.counted_firings += u64::from(self.concerns(firing.event, firing.entity));
        }
    }

    #[inline(always)]
    fn choosing(&mut self, firing: &Firing, from: Symbol, view: &mut View) {
        if !self.concerns(firing.event, firing.entity) {
            return;
        }
        let frame = view.frame(firing.entity, from);
        let mut value = |probe: usize| value(probe, frame, view);
        for ((when, weight, factors), (weights, _)) in self.plan.options.iter().zip(&mut self.event_stats.options) {
            if value(*when) != 0.0 {
                let weight = value(*weight);
                weights.add(
                    factors
                        .iter()
                        .fold(weight, |weight, it| if value(it.0) == 0.0 { weight } else { weight * value(it.1) }),
                );
            }
        }
    }

    #[inline(always)]
    fn chose(&mut self, firing: &Firing, option: u32, _: bool) {
        if self.concerns(firing.event, firing.entity) {
            self.event_stats.options[option as usize].1 += 1;
        }
    }
}
