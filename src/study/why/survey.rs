//! Watches one event's clauses, factors and options through many campaigns.

use foldhash::HashMap;

use super::clauses::{Clauses, FactorProbes, MAX_SUBJECTS};
use crate::model::{Event, EventId, Model, Symbol};
use crate::sim::{Firing, HAZARD_UNIT, Lapse, Observer, RunError, Simulator, View};
use crate::study::audience::Audience;
use crate::study::batch::{Both, Each, Sample};
use crate::study::counter::{Counter, Ledger};
use crate::study::stats::{Counts, Extent};
use crate::study::tally::Tally;

/// A hazard above this is as good as certain, and would swamp an average.
const GREATEST_HAZARD: f64 = 50.0;

/// Why an event lapsed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Obstacle {
    /// By its place among the top clauses.
    Clause(usize),
    Limit,
    Gone,
}

/// The sums. Months are counted for each entity that exists and is under the event's limits.
#[derive(Clone, Default)]
pub struct Survey {
    pub campaigns: u64,
    pub months: u64,
    /// By node: the months in which it held, and the least and greatest value of its gauge.
    pub nodes: Vec<(u64, [f64; 2])>,
    /// The months in which exactly these top clauses failed.
    pub failing: HashMap<u64, u64>,
    /// By factor: its values in the eligible months in which it applied.
    pub factors: Vec<Extent>,
    /// Over the eligible months, in [`HAZARD_UNIT`]s.
    pub hazard: u128,
    pub firings: Counts,
    pub lapses: u64,
    pub obstacles: HashMap<Obstacle, u64>,
    /// By option: its weights when it was available, and its picks.
    pub options: Vec<(Extent, u64)>,
}

impl Survey {
    fn new(clauses: &Clauses) -> Self {
        Self {
            nodes: vec![(0, [f64::INFINITY, f64::NEG_INFINITY]); clauses.nodes.len()],
            factors: vec![Extent::default(); clauses.factors.len()],
            options: vec![Default::default(); clauses.options.len()],
            ..Self::default()
        }
    }

    /// One for each of the events. Also counts every event, for all nations. The simulator has the clauses' probes.
    pub fn take(
        simulator: &Simulator,
        events: &[(EventId, &Clauses)],
        sample: &Sample,
    ) -> Result<(Vec<Self>, Tally), RunError> {
        let (model, everyone) = (simulator.model(), Sample { nation: None, ..sample.clone() });
        let observer = || {
            let surveyors = events.iter().map(|&(id, clauses)| Surveyor::new(model, id, clauses, sample.nation));
            Both(Counter::new(model, None), Each(surveyors.collect()))
        };
        let workers = sample.watch(
            simulator,
            || Ledger::new(model, &everyone),
            observer,
            |ledger, Both(counter, Each(surveyors)), ending| {
                counter.conclude(ledger, ending);
                counter.settle(ledger, ending);
                surveyors.iter_mut().for_each(Surveyor::end_campaign);
            },
        )?;
        let mut wholes: Vec<Self> = events.iter().map(|event| Self::new(event.1)).collect();
        for Both(_, Each(surveyors)) in workers.iter().flat_map(|worker| &worker.1) {
            wholes.iter_mut().zip(surveyors).for_each(|(whole, surveyor)| whole.merge(&surveyor.survey));
        }
        let parts = workers.into_iter().map(|(ledger, observers)| ledger.close(observers.into_iter().map(|it| it.0)));
        Ok((wholes, Tally::join(parts)))
    }

    fn merge(&mut self, other: &Self) {
        self.campaigns += other.campaigns;
        self.months += other.months;
        for ((held, [least, greatest]), other) in self.nodes.iter_mut().zip(&other.nodes) {
            (*held, *least, *greatest) = (*held + other.0, least.min(other.1[0]), greatest.max(other.1[1]));
        }
        other.failing.iter().for_each(|(&failing, months)| *self.failing.entry(failing).or_default() += months);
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

    pub fn months_failing(&self, clauses: u64) -> u64 {
        self.failing.get(&clauses).copied().unwrap_or(0)
    }

    pub fn eligible_months(&self) -> u64 {
        self.months_failing(0)
    }
}

struct Surveyor<'a> {
    id: EventId,
    event: &'a Event,
    rate: f64,
    clauses: &'a Clauses<'a>,
    /// The entities whose months are counted.
    entities: Vec<Symbol>,
    audience: Audience<'a>,
    /// In this campaign: the firings of each entity, of all, and of those counted.
    firings_of: Vec<u64>,
    all_firings: u64,
    counted_firings: u64,
    /// Some of those whose months are counted, each as its own sender.
    subjects: Vec<(Symbol, Symbol)>,
    truths: Vec<u64>,
    survey: Survey,
}

impl<'a> Surveyor<'a> {
    fn new(model: &'a Model, id: EventId, clauses: &'a Clauses<'a>, nation: Option<Symbol>) -> Self {
        let event = model.event(id);
        let kind = model.world.kind(event.kind);
        let only = nation.filter(|_| kind.owner.is_none()).or(clauses.owner);
        Self {
            id,
            event,
            rate: model.law.rate_for(event.kind),
            clauses,
            entities: kind.members().filter(|&entity| only.is_none_or(|only| only == entity)).collect(),
            audience: Audience::new(model, nation),
            firings_of: vec![0; model.world.actors()],
            all_firings: 0,
            counted_firings: 0,
            subjects: Vec::new(),
            truths: vec![0; clauses.nodes.len()],
            survey: Survey::new(clauses),
        }
    }

    fn end_campaign(&mut self) {
        self.survey.campaigns += 1;
        self.survey.firings.add(self.counted_firings);
        self.firings_of.fill(0);
        (self.all_firings, self.counted_firings) = (0, 0);
    }

    #[inline(always)]
    fn concerns(&self, event: EventId, entity: Symbol) -> bool {
        event == self.id && self.audience.includes(entity)
    }

    fn count_a_month(&mut self, view: &mut View) {
        let Self { survey, subjects, truths, clauses, .. } = self;
        clauses.judge(view, subjects, truths, |node, values| {
            let extremes = &mut survey.nodes[node].1;
            *extremes =
                values.iter().fold(*extremes, |[least, greatest], it| [least.min(it + 0.0), greatest.max(it + 0.0)]);
        });
        survey.nodes.iter_mut().zip(&*truths).for_each(|(node, holders)| node.0 += u64::from(holders.count_ones()));
        survey.months += subjects.len() as u64;
        let (mut uncounted, mut eligible) = (u64::MAX >> (64 - subjects.len()), 0);
        while uncounted != 0 {
            let (failing, alike) = clauses.failing(truths, uncounted.trailing_zeros());
            *survey.failing.entry(failing).or_default() += u64::from((alike & uncounted).count_ones());
            eligible |= if failing == 0 { alike & uncounted } else { 0 };
            uncounted &= !alike;
        }
        let Some(mtth) = self.event.mtth().filter(|_| eligible != 0) else { return };
        let mut places = 0..;
        subjects.retain(|_| places.next().is_some_and(|place| eligible >> place & 1 == 1));
        let [mut months, mut applies, mut values] = [[mtth.months(); MAX_SUBJECTS]; 3];
        for (&(when, value), extent) in clauses.factors.iter().zip(&mut survey.factors) {
            view.probe_each(when, subjects, &mut applies);
            view.probe_each(value, subjects, &mut values);
            for place in (0..subjects.len()).filter(|&place| applies[place] != 0.0) {
                extent.add(values[place]);
                months[place] *= values[place];
            }
        }
        let hazard = |months: &f64| u128::from(((self.rate / months.abs()).min(GREATEST_HAZARD) / HAZARD_UNIT) as u64);
        survey.hazard += months[..subjects.len()].iter().map(hazard).sum::<u128>();
    }

    /// What rules an entity out before any clause is looked at.
    #[inline(always)]
    fn barred(&self, entity: Symbol, view: &mut View) -> Option<Obstacle> {
        let reached = |limit: Option<u32>, firings: u64| limit.is_some_and(|limit| firings >= u64::from(limit));
        if reached(self.event.limit, self.firings_of[entity.index()])
            || reached(self.event.global_limit, self.all_firings)
        {
            return Some(Obstacle::Limit);
        }
        self.clauses.exists.filter(|&exists| view.probe(exists, entity, entity) == 0.0).map(|_| Obstacle::Gone)
    }
}

/// The value of each factor that applies, with its number.
fn applying<'v>(
    factors: &'v [FactorProbes],
    view: &'v mut View,
    (entity, from): (Symbol, Symbol),
) -> impl Iterator<Item = (usize, f64)> {
    let mut probe = move |probe: usize| view.probe(probe, entity, from);
    factors
        .iter()
        .enumerate()
        .filter_map(move |(index, &(when, value))| if probe(when) == 0.0 { None } else { Some((index, probe(value))) })
}

impl Observer for Surveyor<'_> {
    #[inline(never)]
    fn rolling(&mut self, view: &mut View) {
        self.audience.refresh(view);
        for index in 0..self.entities.len() {
            let entity = self.entities[index];
            if self.audience.includes(entity) && self.barred(entity, view).is_none() {
                self.subjects.push((entity, entity));
            }
            if self.subjects.len() == MAX_SUBJECTS || index + 1 == self.entities.len() && !self.subjects.is_empty() {
                self.count_a_month(view);
                self.subjects.clear();
            }
        }
    }

    #[inline(always)]
    fn lapsed(&mut self, lapse: &Lapse, view: &mut View) {
        if !self.concerns(lapse.event, lapse.entity) {
            return;
        }
        let barred = self.barred(lapse.entity, view);
        self.clauses.judge(view, &[(lapse.entity, lapse.from)], &mut self.truths, |_, _| ());
        let (failing, _) = self.clauses.failing(&self.truths, 0);
        let clauses = (0..self.clauses.eligibility.min(self.clauses.top.len()))
            .filter(|clause| barred.is_none() && failing >> clause & 1 == 1);
        self.survey.lapses += 1;
        clauses
            .map(Obstacle::Clause)
            .chain(barred)
            .for_each(|obstacle| *self.survey.obstacles.entry(obstacle).or_default() += 1);
    }

    #[inline(always)]
    fn fired(&mut self, firing: &Firing) {
        if firing.event == self.id {
            self.firings_of[firing.entity.index()] += 1;
            self.all_firings += 1;
            self.counted_firings += u64::from(self.concerns(firing.event, firing.entity));
        }
    }

    #[inline(always)]
    fn choosing(&mut self, firing: &Firing, from: Symbol, view: &mut View) {
        if !self.concerns(firing.event, firing.entity) {
            return;
        }
        for ((when, weight, factors), (weights, _)) in self.clauses.options.iter().zip(&mut self.survey.options) {
            if view.probe(*when, firing.entity, from) != 0.0 {
                let weight = view.probe(*weight, firing.entity, from);
                weights.add(applying(factors, view, (firing.entity, from)).fold(weight, |weight, it| weight * it.1));
            }
        }
    }

    #[inline(always)]
    fn chose(&mut self, firing: &Firing, option: u32, _: bool) {
        if self.concerns(firing.event, firing.entity) {
            self.survey.options[option as usize].1 += 1;
        }
    }
}
