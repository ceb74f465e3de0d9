//! What changed between two versions of a scenario.

mod edits;
mod power;

use serde::Serialize;

pub(super) use edits::is_edited;

use super::batch::{Both, Sample};
use super::catalog::Catalog;
use super::counter::{Counter, ThreadTally};
use super::goals::GoalOdds;
use super::grade::GradeReport;
use super::odds::{EventOdds, Odds};
use super::pairing::{EventPair, Fingerprints, GoalPair, Indices, Pairing};
use super::stats::{Difference, Estimate, discovery_threshold};
use super::tally::Tally;
use crate::model::{Assumption, Law, Measure, Model, Role, Supposed, TICKS_PER_MONTH};
use crate::sim::Simulator;
use crate::source::Error;

/// At most this share of the changes reported are expected to be chance alone.
pub const FALSE_DISCOVERY_RATE: f64 = 0.05;
/// For sorting by size, a date that moves by this many years has changed wholly.
const LONG_TIME: f64 = 10.0;

/// Whether an event or a goal differs between two versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// By more than chance explains.
    Changed,
    /// Some campaigns differ, but no more than chance explains.
    Undetected,
    /// The same in every campaign.
    Identical,
}

impl Outcome {
    /// As reports spell it, such as `changed`.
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
#[non_exhaustive]
pub struct Diff {
    /// Both versions were played with it.
    pub seed: u64,
    /// How many pairs were played.
    pub campaigns: u64,
    /// It was cancelled, so these are only the first of the pairs that were asked for.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// Of the second version, as are the assumptions.
    pub law: Law,
    /// The first version's law.
    pub law_before: Law,
    /// The one nation whose events were counted, if not all.
    pub nation: Option<String>,
    /// What the second version left unsaid.
    pub assumptions: Vec<Assumption>,
    /// The tests of the game's state that were taken to come out as events need.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub supposed: Vec<Supposed>,
    /// What the first version left unsaid.
    pub assumptions_before: Vec<Assumption>,
    /// Of the changes reported, the share that may be expected to be luck, at most.
    pub false_discovery_rate: f64,
    /// How many figures of events the verdicts allow for.
    pub rows_compared: usize,
    /// In how many pairs one of those rows must differ, at the least, to count as a change by itself.
    pub fewest_differing: u64,
    /// The greatest change first.
    pub events: Vec<EventDiff>,
    /// Those of either version, matched by name. Shares are compared value by value, each as a chance.
    pub goals: Vec<GoalDiff>,
    /// The first version's odds, over the same campaigns.
    #[serde(skip)]
    pub before: Odds,
    /// The second version's odds, over the same campaigns.
    #[serde(skip)]
    pub after: Odds,
}

/// How one event or decision differs between two versions.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EventDiff {
    /// The versions' events are matched by it.
    pub id: String,
    /// Whether any of its figures changed.
    pub verdict: Outcome,
    /// "added" or "removed", if only one version has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<&'static str>,
    /// Both versions have it, but its text, a setting of it, or a pinned option differs.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
    /// The worse of its two grades. The verdict of a blocked event means nothing.
    #[serde(flatten)]
    pub grade: Option<GradeReport>,
    /// If it is undetected: about how many pairs would show the change, were it real and as large as it looks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pairs_to_tell: Option<u64>,
    /// Empty if it is identical, or blocked.
    pub measures: Vec<Shift>,
    /// Where each option is in each version. Empty unless both have the event.
    #[serde(skip)]
    #[cfg_attr(not(feature = "html"), expect(dead_code, reason = "only the web page reads it"))]
    pub(crate) options: Vec<Indices>,
}

/// How one goal's answer differs between two versions.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GoalDiff {
    /// The versions' goals are matched by it.
    pub name: String,
    /// Whether its answer changed.
    pub verdict: Outcome,
    /// How the campaigns' answers are summed up.
    pub measure: Measure,
    /// "added" or "removed", if only one version has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<&'static str>,
    /// The worse of its two grades.
    #[serde(flatten)]
    pub grade: Option<GradeReport>,
    /// As [`EventDiff::pairs_to_tell`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pairs_to_tell: Option<u64>,
    /// Its answer in the first version.
    pub before: f64,
    /// Its answer in the second.
    pub after: f64,
    /// The second less the first.
    pub change: Estimate,
}

/// What is compared of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "measure", content = "option", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Aspect {
    /// That it happens at least once in a campaign.
    Chance,
    /// How often it happens in an average campaign.
    Firings,
    /// `before` and `after` are median dates. `change` is the mean, in years, with never counted as the end.
    First,
    /// The share of this option, counting from 1 in the second version; or in the first, if it was removed.
    Option(u32),
}

/// One figure of an event, in both versions.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Shift {
    /// Which figure it is.
    #[serde(flatten)]
    pub aspect: Aspect,
    /// For an option: "added" or "removed", if only one version has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<&'static str>,
    /// For an option that has moved: its place in the first version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub option_before: Option<u32>,
    /// Its value in the first version.
    pub before: f64,
    /// Its value in the second.
    pub after: f64,
    /// Its interval takes no account of how many things were compared; `significant` does.
    pub change: Estimate,
    /// The change is more than chance explains, given how many figures were compared.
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

/// The raw sums over some pairs of campaigns.
#[derive(Clone)]
pub(super) struct Pairs {
    pub tallies: [Tally; 2],
    pub pairing: Pairing,
}

impl Pairs {
    pub fn play(sides: [&Simulator; 2], sample: &Sample) -> Result<Self, Error> {
        let seed = sides[0].model().seed;
        let models = sides.map(Simulator::model);
        let nation = sample.nation.map(|nation| models[1].nation_named(models[0].world.text(nation))).transpose()?;
        let samples = [sample.clone(), Sample { nation, ..sample.clone() }];
        let mut pairing = Pairing::new(models);
        let option_numbers = [0, 1].map(|side| pairing.option_numbers(side, models[side]));
        let side = |side: usize| {
            let (model, nation) = (models[side], samples[side].nation);
            let observer =
                || Both(Counter::new(model, nation), Fingerprints::new(model, nation, &option_numbers[side]));
            (sample.worker(sides[side], observer), ThreadTally::new(model, &samples[side]))
        };
        let played: Result<_, Error> = sample.play(
            || ([side(0), side(1)], pairing.clone()),
            |([first, second], _)| first.0.observers.len().min(second.0.observers.len()),
            |([(first, first_tally), (second, second_tally)], pairing), numbers| {
                let firsts = first.play(seed, numbers.clone()).map_err(|error| models[0].error(error.diagnostic))?;
                let seconds = second.play(seed, numbers).map_err(|error| models[1].error(error.diagnostic))?;
                for ((before, mut first_ending), (after, mut second_ending)) in firsts.zip(seconds) {
                    before.0.conclude(first_tally, &mut first_ending);
                    after.0.conclude(second_tally, &mut second_ending);
                    pairing.add([&before.0, &after.0], [&mut before.1, &mut after.1]);
                    before.0.settle(first_tally, &first_ending);
                    after.0.settle(second_tally, &second_ending);
                }
                Ok(())
            },
        );
        let mut parts = [Vec::new(), Vec::new()];
        for (both, other) in played? {
            for (parts, (worker, thread_tally)) in parts.iter_mut().zip(both) {
                parts.push(thread_tally.close(worker.observers.into_iter().map(|observer| observer.0)));
            }
            pairing.merge(&other);
        }
        Ok(Self { tallies: parts.map(Tally::join), pairing })
    }

    #[cfg(feature = "workbench")]
    pub fn merged(mut self, other: Self) -> Self {
        self.pairing.merge(&other.pairing);
        let ([before, after], [more_before, more_after]) = (self.tallies, other.tallies);
        Self { tallies: [before.merged(more_before), after.merged(more_after)], ..self }
    }
}

impl Diff {
    /// Both versions are played with the first one's seed. The sample's nation is one of the first version's.
    pub fn measure(before: &Simulator, after: &Simulator, sample: &Sample) -> Result<Self, Error> {
        let models = [before.model(), after.model()];
        Self::of(Pairs::play([before, after], sample)?, models.map(Catalog::new), models, sample)
    }

    pub(super) fn of(
        pairs: Pairs,
        catalogs: [Catalog; 2],
        models: [&Model; 2],
        sample: &Sample,
    ) -> Result<Self, Error> {
        let odds = |side: usize, mut catalog: Catalog, tally: Tally| {
            catalog.seed = models[0].seed;
            Odds::new(catalog, tally).map_err(|problem| models[side].error(problem))
        };
        let (Pairs { tallies: [before, after], pairing }, [first, second]) = (pairs, catalogs);
        let diff = Self::new(odds(0, first, before)?, odds(1, second, after)?, pairing);
        Ok(Self { partial: diff.campaigns < sample.count(), ..diff })
    }

    pub(super) fn new(mut before: Odds, mut after: Odds, mut pairing: Pairing) -> Self {
        pairing.goals = pairing.goals.into_iter().flat_map(|pair| by_value(pair, [&mut before, &mut after])).collect();
        let (sides, count) = ([&before, &after], before.campaigns);
        let is_internal =
            |side: usize, place: Option<usize>| place.is_some_and(|it| sides[side].events[it].role == Role::Internal);
        pairing.events.retain(|pair| !(0..2).any(|side| is_internal(side, pair.places[side])));
        let mut events: Vec<EventDiff> = pairing.events.iter().map(|pair| EventDiff::new(pair, sides)).collect();
        let p_values: Vec<f64> = events.iter().flat_map(|event| &event.measures).map(|shift| shift.p_value).collect();
        let (rows_compared, alone) = (p_values.len(), power::lone_threshold(p_values.len()));
        let threshold = discovery_threshold(p_values, FALSE_DISCOVERY_RATE);
        for (event, pair) in events.iter_mut().zip(&pairing.events) {
            event.measures.iter_mut().for_each(|shift| shift.significant = shift.p_value <= threshold);
            if event.measures.iter().any(|shift| shift.significant) {
                event.verdict = Outcome::Changed;
            } else if event.verdict == Outcome::Undetected && !event.is_blocked() {
                let is_detected = |pair: &EventPair, count| differences(pair, count).any(|it| it.p_value <= alone);
                event.pairs_to_tell = power::pairs_to_tell(pair, count, EventPair::merge, is_detected);
            }
            event.measures.retain(|_| event.verdict != Outcome::Identical);
        }
        let size =
            |event: &EventDiff| event.measures.iter().filter(|it| it.significant).map(Shift::size).fold(0.0, f64::max);
        events.sort_by(|a, b| a.verdict.cmp(&b.verdict).then(size(b).total_cmp(&size(a))));

        let p_value = |pair: &GoalPair, count| goal_difference(pair, sides, count).p_value;
        let p_values: Vec<f64> = pairing.goals.iter().map(|pair| p_value(pair, count)).collect();
        let (threshold, goal_alone) =
            (discovery_threshold(p_values.clone(), FALSE_DISCOVERY_RATE), power::lone_threshold(p_values.len()));
        let goals = pairing.goals.iter().zip(p_values).map(|(pair, own)| match GoalDiff::new(pair, sides) {
            goal if own <= threshold => GoalDiff { verdict: Outcome::Changed, ..goal },
            goal if goal.verdict == Outcome::Identical => goal,
            goal => {
                let is_detected = |pair: &GoalPair, count| p_value(pair, count) <= goal_alone;
                GoalDiff { pairs_to_tell: power::pairs_to_tell(pair, count, GoalPair::merge, is_detected), ..goal }
            }
        });
        let goals = goals.collect();
        Self {
            seed: before.seed,
            campaigns: before.campaigns,
            partial: false,
            law: after.law,
            law_before: before.law,
            nation: after.nation.clone(),
            assumptions: after.assumptions.clone(),
            supposed: after.supposed.clone(),
            assumptions_before: before.assumptions.clone(),
            false_discovery_rate: FALSE_DISCOVERY_RATE,
            rows_compared,
            fewest_differing: power::fewest_differing(alone),
            events,
            goals,
            before,
            after,
        }
    }

    /// The comparison of the event or decision with this id, if either version has it.
    pub fn event(&self, id: &str) -> Option<&EventDiff> {
        self.events.iter().find(|event| event.id == id)
    }

    /// Blocked events are not counted.
    pub fn count(&self, outcome: Outcome) -> usize {
        self.events.iter().filter(|event| event.verdict == outcome && !event.is_blocked()).count()
    }
}

/// For a goal of shares, a chance for each value that has no goal of its own. The odds gain those as goals.
fn by_value(pair: GoalPair, mut sides: [&mut Odds; 2]) -> Vec<GoalPair> {
    if pair.moves.is_empty() {
        return vec![pair];
    }
    let of_value = |(text, sums): (&str, GoalPair)| {
        let goals = [0, 1].map(|side| pair.places[side].map(|index| sides[side].goals[index].of_value(text)));
        if goals.iter().flatten().any(|goal| sides.iter().all(|side| side.goal(&goal.name).is_some())) {
            return None;
        }
        let mut places = [None; 2];
        for ((place, side), goal) in places.iter_mut().zip(&mut sides).zip(goals) {
            *place = goal.as_ref().map(|_| side.goals.len());
            side.goals.extend(goal);
        }
        Some(GoalPair { places, ..sums })
    };
    pair.by_value().filter_map(of_value).collect()
}

fn status(places: [Option<usize>; 2]) -> Option<&'static str> {
    places[0].map_or(Some("added"), |_| places[1].map_or(Some("removed"), |_| None))
}

/// Of the chance, the firings, the first date in years, and each option's share.
fn differences(pair: &EventPair, count: u64) -> impl Iterator<Item = Difference> {
    let in_ticks = pair.first.difference(count, false);
    let Estimate { value, low, high } = in_ticks.estimate;
    let [value, low, high] = [value, low, high].map(|ticks| ticks / f64::from(TICKS_PER_MONTH) / 12.0);
    let in_years = Difference { estimate: Estimate { value, low, high }, ..in_ticks };
    let shares = pair.options.iter().map(move |(_, shares)| shares.difference(count));
    [pair.chance.difference(count, true), pair.firings.difference(count, false), in_years].into_iter().chain(shares)
}

/// No share moves by more than the whole.
fn within_one(Estimate { value, low, high }: Estimate) -> Estimate {
    Estimate { value, low: low.clamp(-1.0, 1.0), high: high.clamp(-1.0, 1.0) }
}

impl EventDiff {
    fn new(pair: &EventPair, sides: [&Odds; 2]) -> Self {
        let events: [Option<&EventOdds>; 2] =
            [0, 1].map(|side| pair.places[side].map(|index| &sides[side].events[index]));
        let figures = |absent: f64, figure: &dyn Fn(usize, &EventOdds) -> f64| {
            [0, 1].map(|side| events[side].map_or(absent, |event| figure(side, event)))
        };
        let own = [
            (Aspect::Chance, figures(0.0, &|_, event| event.chance.value)),
            (Aspect::Firings, figures(0.0, &|_, event| event.firings.value)),
            (
                Aspect::First,
                figures(f64::INFINITY, &|_, event| event.first.map_or(f64::INFINITY, |first| first.median)),
            ),
        ];
        let options: Vec<Indices> = pair.options.iter().map(|option| option.0).collect();
        let of_options = options.iter().map(|&places| {
            let share = |side: usize, event: &EventOdds| {
                places[side].and_then(|at| event.options.get(at)).map_or(0.0, |it| it.share)
            };
            (Aspect::Option(places[1].or(places[0]).unwrap_or_default() as u32 + 1), figures(0.0, &share), places)
        });
        let rows = own.into_iter().map(|(aspect, figures)| (aspect, figures, [Some(0); 2])).chain(of_options);
        let measures =
            rows.zip(differences(pair, sides[0].campaigns)).map(|((aspect, [before, after], places), difference)| {
                let Difference { estimate, p_value } = difference;
                let change =
                    if matches!(aspect, Aspect::Chance | Aspect::Option(_)) { within_one(estimate) } else { estimate };
                let option_before =
                    places[0].zip(places[1]).filter(|(old, new)| old != new).map(|(old, _)| old as u32 + 1);
                Shift {
                    aspect,
                    status: status(places),
                    option_before,
                    before,
                    after,
                    change,
                    significant: false,
                    p_value,
                }
            });
        let grade = events.into_iter().rev().filter_map(|event| event?.grade.clone()).reduce(GradeReport::worse);
        let is_blocked = grade.as_ref().is_some_and(GradeReport::is_blocked);
        Self {
            id: events[1].or(events[0]).expect("one version has the event").id.clone(),
            verdict: if pair.differs { Outcome::Undetected } else { Outcome::Identical },
            status: status(pair.places),
            edited: pair.is_edited,
            grade,
            pairs_to_tell: None,
            measures: measures.filter(|_| !is_blocked).collect(),
            options,
        }
    }

    /// Whether a word that portent does not know, in either version, leaves nothing to compare.
    pub fn is_blocked(&self) -> bool {
        self.grade.as_ref().is_some_and(GradeReport::is_blocked)
    }
}

fn goals_of<'o>(pair: &GoalPair, sides: [&'o Odds; 2]) -> [Option<&'o GoalOdds>; 2] {
    [0, 1].map(|side| pair.places[side].map(|index| &sides[side].goals[index]))
}

fn goal_difference(pair: &GoalPair, sides: [&Odds; 2], count: u64) -> Difference {
    let unknown = Difference { estimate: Estimate::UNKNOWN, p_value: 1.0 };
    let [Some(before), Some(after)] = goals_of(pair, sides) else { return unknown };
    let value = after.estimate.value - before.estimate.value;
    match after.measure {
        _ if before.estimate.value.is_nan() || after.estimate.value.is_nan() => unknown,
        Measure::Median => {
            Difference { estimate: Estimate { value, ..Estimate::UNKNOWN }, p_value: pair.signs.p_value() }
        }
        _ if before.campaigns.min(after.campaigns) < sides[0].campaigns => pair.given.difference(count),
        measure => pair.values.difference(count, measure != Measure::Mean),
    }
}

impl GoalDiff {
    fn new(pair: &GoalPair, sides: [&Odds; 2]) -> Self {
        let goals = goals_of(pair, sides);
        let [before, after] = goals.map(|goal| goal.map_or(f64::NAN, |goal| goal.estimate.value));
        let goal = goals[1].or(goals[0]).expect("one version has the goal");
        let change = goal_difference(pair, sides, sides[0].campaigns).estimate;
        Self {
            name: goal.name.clone(),
            verdict: if pair.differs { Outcome::Undetected } else { Outcome::Identical },
            measure: goal.measure,
            status: status(pair.places),
            grade: goals.into_iter().rev().filter_map(|goal| goal?.grade.clone()).reduce(GradeReport::worse),
            pairs_to_tell: None,
            before,
            after,
            change: if matches!(goal.measure, Measure::Chance | Measure::Always) { within_one(change) } else { change },
        }
    }
}
