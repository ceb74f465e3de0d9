//! What changed between two versions of a scenario.

use serde::Serialize;

use super::batch::{Both, Sample};
use super::catalog::Catalog;
use super::counter::{Counter, Ledger};
use super::odds::{EventOdds, Odds};
use super::pairing::{EventPair, Fingerprints, GoalPair, Pairing};
use super::standing::Standing;
use super::stats::{Difference, Estimate, discovery_threshold};
use super::tally::Tally;
use crate::model::{Assumption, Law, Measure, TICKS_PER_MONTH};
use crate::sim::Simulator;
use crate::source::Error;

/// At most this share of the changes reported are expected to be chance alone.
pub const FALSE_DISCOVERY_RATE: f64 = 0.05;
/// For sorting by size, a date that moves by this many years has changed wholly.
const LONG_TIME: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Changed,
    /// Some campaigns differ, but no more than chance explains.
    Undetected,
    /// The same in every campaign.
    Identical,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Undetected => "undetected",
            Self::Identical => "identical",
        }
    }
}

/// The comparison of campaign k of one version with campaign k of another, for many k.
#[derive(Clone, Debug, Serialize)]
pub struct Diff {
    pub seed: u64,
    pub campaigns: u64,
    /// Of the second version, as are the assumptions.
    pub law: Law,
    pub law_before: Law,
    pub nation: Option<String>,
    pub assumptions: Vec<Assumption>,
    pub false_discovery_rate: f64,
    /// The greatest change first.
    pub events: Vec<EventDiff>,
    pub goals: Vec<GoalDiff>,
    #[serde(skip)]
    pub before: Odds,
    #[serde(skip)]
    pub after: Odds,
}

#[derive(Clone, Debug, Serialize)]
pub struct EventDiff {
    pub id: String,
    pub verdict: Outcome,
    /// "added" or "removed", if only one version has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<&'static str>,
    #[serde(flatten)]
    pub standing: Option<Standing>,
    /// Empty if it is identical, or blocked.
    pub measures: Vec<Shift>,
}

#[derive(Clone, Debug, Serialize)]
pub struct GoalDiff {
    pub name: String,
    pub verdict: Outcome,
    pub measure: Measure,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<&'static str>,
    pub before: f64,
    pub after: f64,
    pub change: Estimate,
}

/// What is compared of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "measure", content = "option", rename_all = "lowercase")]
pub enum Aspect {
    Chance,
    Firings,
    /// `before` and `after` are median dates. `change` is the mean, in years, with never counted as the end.
    First,
    /// The share of this option, counting from 1.
    Option(u32),
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Shift {
    #[serde(flatten)]
    pub aspect: Aspect,
    pub before: f64,
    pub after: f64,
    /// Its interval takes no account of how many things were compared; `significant` does.
    pub change: Estimate,
    pub significant: bool,
    #[serde(skip)]
    p_value: f64,
}

impl Shift {
    /// From 0 to 1.
    fn size(&self) -> f64 {
        match self.aspect {
            Aspect::Firings => self.change.value.abs() / self.before.max(self.after),
            Aspect::First => (self.change.value.abs() / LONG_TIME).min(1.0),
            Aspect::Chance | Aspect::Option(_) => self.change.value.abs(),
        }
    }
}

impl Diff {
    /// Both versions are played with the first one's seed. The sample's nation is one of the first version's.
    pub fn measure(before: &Simulator, after: &Simulator, sample: &Sample) -> Result<Self, Error> {
        let (sides, seed) = ([before, after], before.model().seed);
        let models = sides.map(Simulator::model);
        let nation = sample.nation.map(|nation| models[1].nation_named(models[0].world.text(nation))).transpose()?;
        let samples = [sample.clone(), Sample { nation, ..sample.clone() }];
        let side = |side: usize| {
            let (model, nation) = (models[side], samples[side].nation);
            let observer = || Both(Counter::new(model, nation), Fingerprints::new(model, nation));
            (sample.escort(sides[side], observer), Ledger::new(model, &samples[side]))
        };
        let played: Result<_, Error> = sample.play(
            || ([side(0), side(1)], Pairing::new(models)),
            |([first, second], _)| first.0.observers.len().min(second.0.observers.len()),
            |([(first, first_ledger), (second, second_ledger)], pairing), numbers| {
                let firsts = first.play(seed, numbers.clone()).map_err(|error| models[0].error(error.diagnostic))?;
                let seconds = second.play(seed, numbers).map_err(|error| models[1].error(error.diagnostic))?;
                for ((before, mut first_ending), (after, mut second_ending)) in firsts.zip(seconds) {
                    before.0.conclude(first_ledger, &mut first_ending);
                    after.0.conclude(second_ledger, &mut second_ending);
                    pairing.add([&before.0, &after.0], [&mut before.1, &mut after.1]);
                    before.0.settle(first_ledger, &first_ending);
                    after.0.settle(second_ledger, &second_ending);
                }
                Ok(())
            },
        );
        let (mut parts, mut pairing) = ([Vec::new(), Vec::new()], Pairing::new(models));
        for (both, other) in played? {
            for (parts, (escort, ledger)) in parts.iter_mut().zip(both) {
                parts.push(ledger.close(escort.observers.into_iter().map(|observer| observer.0)));
            }
            pairing.merge(&other);
        }
        let [before, after] = [0, 1].map(|side| {
            let tally = Tally::join(parts[side].drain(..));
            let mut catalog = Catalog::new(models[side]);
            catalog.seed = seed;
            Odds::new(catalog, tally).map_err(|problem| models[side].error(problem))
        });
        Ok(Self::new(before?, after?, &pairing))
    }

    fn new(before: Odds, after: Odds, pairing: &Pairing) -> Self {
        let sides = [&before, &after];
        let mut events: Vec<EventDiff> = pairing.events.iter().map(|pair| EventDiff::new(pair, sides)).collect();
        let p_values = events.iter().flat_map(|event| &event.measures).map(|shift| shift.p_value);
        let threshold = discovery_threshold(p_values.collect(), FALSE_DISCOVERY_RATE);
        for event in &mut events {
            event.measures.iter_mut().for_each(|shift| shift.significant = shift.p_value <= threshold);
            if event.measures.iter().any(|shift| shift.significant) {
                event.verdict = Outcome::Changed;
            }
            event.measures.retain(|_| event.verdict != Outcome::Identical);
        }
        let size =
            |event: &EventDiff| event.measures.iter().filter(|it| it.significant).map(Shift::size).fold(0.0, f64::max);
        events.sort_by(|a, b| a.verdict.cmp(&b.verdict).then(size(b).total_cmp(&size(a))));

        let goals: Vec<(GoalDiff, f64)> = pairing.goals.iter().map(|pair| GoalDiff::new(pair, sides)).collect();
        let threshold = discovery_threshold(goals.iter().map(|goal| goal.1).collect(), FALSE_DISCOVERY_RATE);
        let judged = |(goal, p_value): (GoalDiff, f64)| {
            if p_value <= threshold { GoalDiff { verdict: Outcome::Changed, ..goal } } else { goal }
        };
        Self {
            seed: before.seed,
            campaigns: before.campaigns,
            law: after.law,
            law_before: before.law,
            nation: after.nation.clone(),
            assumptions: after.assumptions.clone(),
            false_discovery_rate: FALSE_DISCOVERY_RATE,
            events,
            goals: goals.into_iter().map(judged).collect(),
            before,
            after,
        }
    }

    pub fn event(&self, id: &str) -> Option<&EventDiff> {
        self.events.iter().find(|event| event.id == id)
    }

    pub fn count(&self, outcome: Outcome) -> usize {
        self.events.iter().filter(|event| event.verdict == outcome).count()
    }
}

fn status(places: [Option<usize>; 2]) -> Option<&'static str> {
    places[0].map_or(Some("added"), |_| places[1].map_or(Some("removed"), |_| None))
}

impl EventDiff {
    fn new(pair: &EventPair, sides: [&Odds; 2]) -> Self {
        let count = sides[0].campaigns;
        let events: [Option<&EventOdds>; 2] =
            [0, 1].map(|side| pair.places[side].map(|index| &sides[side].events[index]));
        let shift = |aspect: Aspect, absent: f64, figure: &dyn Fn(usize, &EventOdds) -> f64, difference: Difference| {
            let [before, after] = [0, 1].map(|side| events[side].map_or(absent, |event| figure(side, event)));
            let most = if matches!(aspect, Aspect::Chance | Aspect::Option(_)) { 1.0 } else { f64::INFINITY };
            let Estimate { value, low, high } = difference.estimate;
            let change = Estimate { value, low: low.clamp(-most, most), high: high.clamp(-most, most) };
            Shift { aspect, before, after, change, significant: false, p_value: difference.p_value }
        };
        let in_ticks = pair.first.difference(count, false);
        let Estimate { value, low, high } = in_ticks.estimate;
        let [value, low, high] = [value, low, high].map(|ticks| ticks / f64::from(TICKS_PER_MONTH) / 12.0);
        let in_years = Difference { estimate: Estimate { value, low, high }, ..in_ticks };
        let mut measures = vec![
            shift(Aspect::Chance, 0.0, &|_, event| event.chance.value, pair.chance.difference(count, true)),
            shift(Aspect::Firings, 0.0, &|_, event| event.firings.value, pair.firings.difference(count, false)),
            shift(
                Aspect::First,
                f64::INFINITY,
                &|_, event| event.first.map_or(f64::INFINITY, |first| first.median),
                in_years,
            ),
        ];
        for (places, shares) in &pair.options {
            let share = |side: usize, event: &EventOdds| {
                places[side].and_then(|at| event.options.get(at)).map_or(0.0, |it| it.share)
            };
            let position = places[1].or(places[0]).unwrap_or_default() as u32 + 1;
            measures.push(shift(Aspect::Option(position), 0.0, &share, shares.difference(count)));
        }
        let mut present = events.into_iter().flatten().rev();
        let shown =
            present.clone().find(|event| event.is_blocked()).or(present.next()).expect("one version has the event");
        measures.retain(|_| !shown.is_blocked());
        let verdict = if pair.differs { Outcome::Undetected } else { Outcome::Identical };
        Self { id: shown.id.clone(), verdict, status: status(pair.places), standing: shown.standing.clone(), measures }
    }
}

impl GoalDiff {
    /// With its p-value.
    fn new(pair: &GoalPair, sides: [&Odds; 2]) -> (Self, f64) {
        let goals = [0, 1].map(|side| pair.places[side].map(|index| &sides[side].goals[index]));
        let [before, after] = goals.map(|goal| goal.map_or(f64::NAN, |goal| goal.estimate.value));
        let (goal, count) = (goals[1].or(goals[0]).expect("one version has the goal"), sides[0].campaigns);
        let Difference { estimate, p_value } = match goal.measure {
            _ if before.is_nan() || after.is_nan() => Difference { estimate: Estimate::UNKNOWN, p_value: 1.0 },
            Measure::Median => Difference {
                estimate: Estimate { value: after - before, ..Estimate::UNKNOWN },
                p_value: pair.signs.p_value(),
            },
            _ if goals.iter().flatten().any(|goal| goal.campaigns < count) => pair.given.difference(count),
            measure => pair.values.difference(count, measure != Measure::Mean),
        };
        let verdict = if pair.differs { Outcome::Undetected } else { Outcome::Identical };
        (
            Self {
                name: goal.name.clone(),
                verdict,
                measure: goal.measure,
                status: status(pair.places),
                before,
                after,
                change: estimate,
            },
            p_value,
        )
    }
}
