//! Goals: each campaign's answer, the sum of those answers, and the verdict.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::ops::Range;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::batch::Sample;
use super::catalog::GoalInfo;
use super::grade::GradeReport;
use super::means::Mean;
use super::series::{self, SeriesPoint};
use super::stats::{Binomial, Counts, Estimate, Quantiles, Reals, wilson};
use crate::model::{Goal, Measure, Model, Month, Origin, Symbol};
use crate::sim::{Ending, Observer, RunError, Simulator, View};
use crate::source::Diagnostic;

/// With no breach in this many campaigns, the rate of breaches is under 0.12%, at 99% confidence.
pub(super) const CLEAN_CAMPAIGNS: u64 = 4000;

/// How an estimate stands to the range that the author wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Its whole interval is inside.
    Met,
    /// Its whole interval is outside.
    Missed,
    /// More campaigns are needed to tell.
    Unsure,
}

impl Verdict {
    /// As reports spell it, such as `met`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Met => "met",
            Self::Missed => "missed",
            Self::Unsure => "unsure",
        }
    }

    pub(super) fn of(estimate: Estimate, [low, high]: [f64; 2]) -> Self {
        match estimate {
            _ if low <= estimate.low && estimate.high <= high => Self::Met,
            _ if estimate.high < low || high < estimate.low => Self::Missed,
            _ => Self::Unsure,
        }
    }
}

/// The answer to one goal.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GoalOdds {
    /// As the scenario names it, or else its expression.
    pub name: String,
    /// How the campaigns' answers were summed up.
    pub measure: Measure,
    /// The nation that it was asked of, if it is about one.
    pub nation: Option<String>,
    /// The chance, the mean or the median. It is NaN for shares.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// For shares: each value that a campaign ended with, the commonest first.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub shares: IndexMap<String, Estimate>,
    /// The answer as time goes by, if [the sample](Sample::every) asked for it. The last point is the end.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub series: Vec<SeriesPoint>,
    /// How many campaigns met its `given`.
    pub campaigns: u64,
    /// It has a `given`.
    #[serde(skip)]
    pub is_conditional: bool,
    /// It reads the date of a first firing, so infinity means never.
    #[serde(skip)]
    pub has_dates: bool,
    /// A mean that a few campaigns decide, or could, so that its interval is not to be trusted.
    pub rough: bool,
    /// The least and the greatest answer that meet it; `None` if it only asks.
    pub between: Option<[f64; 2]>,
    /// `None` if the goal wants nothing in particular.
    pub verdict: Option<Verdict>,
    /// For a goal that a trial settled: whether the trial's error rate covers the verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guaranteed: Option<bool>,
    /// For a mean that is unsure only because a rare campaign might give a value beyond those seen: how low and high.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub might_reach: Option<[f64; 2]>,
    /// For `always`: the lowest campaign that broke it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub broken_in: Option<u64>,
    /// The month in which that campaign did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub broken_on: Option<Month>,
    /// The command that plays that campaign.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
    /// `None` where the front end models all that its language can say.
    #[serde(flatten)]
    pub grade: Option<GradeReport>,
}

impl GoalOdds {
    /// Whether it depends on a word that portent does not know, and so has no answer.
    pub fn is_blocked(&self) -> bool {
        self.grade.as_ref().is_some_and(GradeReport::is_blocked)
    }

    /// If it is the chance of one of the values of a goal of shares: that value.
    pub fn value_in(&self, shares: &Self) -> Option<&str> {
        let is_a_part = shares.measure == Measure::Shares && self.measure == Measure::Chance;
        self.name.strip_prefix(&shares.name)?.strip_prefix(": ").filter(|_| is_a_part)
    }

    /// The chance of one of its values, for a goal of shares.
    pub(super) fn of_value(&self, text: &str) -> Self {
        let estimate = self.shares.get(text).copied().unwrap_or(Estimate::unseen_in(self.campaigns));
        let (name, shares) = (format!("{}: {text}", self.name), IndexMap::new());
        Self { name, measure: Measure::Chance, estimate, shares, series: Vec::new(), ..self.clone() }
    }

    /// It wants something, but no campaign gave it a value.
    pub(crate) fn is_unmeasured(&self) -> bool {
        self.verdict.is_some() && (self.campaigns == 0 || self.is_blocked())
    }

    /// Whether it is missed or unmeasured; or with `strict`, unsure.
    pub fn fails(&self, strict: bool) -> bool {
        self.verdict == Some(Verdict::Missed) || self.is_unmeasured() || strict && self.verdict == Some(Verdict::Unsure)
    }

    pub(super) fn replayed_from(self, origin: &Origin, seed: u64) -> Self {
        let command = |campaign: u64| origin.command("run", seed, &["--campaign", &campaign.to_string()]);
        Self { replay: self.broken_in.map(command), ..self }
    }
}

/// Follows the goals through one campaign.
pub struct GoalWatch<'m> {
    model: &'m Model,
    /// The `always` goals.
    always: Vec<usize>,
    /// By goal: the month in which it was first broken.
    broken: Vec<Option<u32>>,
    /// The month under way, from the start.
    turn: u32,
    /// The months after which the series have a point, other than the end.
    stops: Vec<u32>,
    /// By stop so far, and by goal: its value.
    history: Vec<f64>,
    /// By goal: its value in the last campaign, unless its `given` failed.
    pub answers: Vec<Option<f64>>,
}

impl<'m> GoalWatch<'m> {
    pub fn new(model: &'m Model) -> Self {
        let always = (0..model.goals.len()).filter(|&goal| model.goals[goal].measure == Measure::Always).collect();
        let (broken, turn) = (vec![None; model.goals.len()], series::first_turn(model));
        Self { model, always, broken, turn, stops: Vec::new(), history: Vec::new(), answers: Vec::new() }
    }

    /// The same, which also adds to a series with a point every so many months.
    pub fn every(self, months: Option<NonZeroU32>) -> Self {
        Self { stops: months.map(|months| series::stops(self.model, months)).unwrap_or_default(), ..self }
    }

    pub fn model(&self) -> &'m Model {
        self.model
    }

    /// Adds the answers of the campaign that has just ended to the tallies.
    pub fn empty_into(&mut self, tallies: &mut [GoalTally], ending: &mut Ending) {
        let (campaign, end) = (ending.number, &mut ending.view);
        self.answers.clear();
        for (index, (goal, tally)) in self.model.goals.iter().zip(tallies).enumerate() {
            let broken = self.broken[index].take();
            let held = f64::from(broken.is_none());
            let answer =
                end.counts_for(index).then(|| if goal.measure == Measure::Always { held } else { end.goal(index) });
            if let Some(value) = answer {
                let when = (campaign, broken.unwrap_or(0));
                tally.add(goal, value, when, self.model);
                tally.series.resize_with(self.stops.len(), GoalTally::default);
                let history = self.history.iter().skip(index).step_by(self.model.goals.len());
                tally.series.iter_mut().zip(history).for_each(|(point, &it)| point.add(goal, it, when, self.model));
            }
            self.answers.push(answer);
        }
        self.history.clear();
        self.turn = series::first_turn(self.model);
    }
}

impl Observer for GoalWatch<'_> {
    fn watches_months(&self) -> bool {
        !self.always.is_empty() || !self.stops.is_empty()
    }

    #[inline(always)]
    fn month_ended(&mut self, view: &mut View) {
        for &goal in &self.always {
            if self.broken[goal].is_none() && view.goal(goal) == 0.0 {
                self.broken[goal] = Some(self.turn);
            }
        }
        self.turn += 1;
        if !self.stops.is_empty() {
            self.add_to_history(view);
        }
    }
}

impl GoalWatch<'_> {
    #[inline(never)]
    fn add_to_history(&mut self, view: &mut View) {
        if self.stops.binary_search(&self.turn).is_ok() {
            let value = |(index, goal): (usize, &Goal)| match goal.measure {
                Measure::Always => f64::from(self.broken[index].is_none()),
                _ => view.goal(index),
            };
            self.history.extend(self.model.goals.iter().enumerate().map(value));
        }
    }
}

/// One goal's answers so far.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GoalTally {
    pub campaigns: u64,
    pub truths: Counts,
    pub reals: Reals,
    quantiles: Quantiles,
    /// For a median: the values below its range, and above.
    pub beyond: [u64; 2],
    /// The lowest campaign that broke an `always`, and in which month; or that gave a value which cannot be measured.
    first_odd: Option<(u64, u32)>,
    /// For shares: the campaigns that ended with each value.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    texts: BTreeMap<String, u64>,
    /// The same sums at each date of a series but the end. It is empty until a campaign is counted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub series: Vec<GoalTally>,
}

impl GoalTally {
    /// Plays campaigns for the sake of their goals alone.
    pub fn play(simulator: &Simulator, sample: &Sample) -> Result<Vec<Self>, RunError> {
        let model = simulator.model();
        let mut all = vec![Self::default(); model.goals.len()];
        let settle =
            |tallies: &mut Vec<Self>, watch: &mut GoalWatch, ending: &mut Ending| watch.empty_into(tallies, ending);
        let workers = sample.watch(simulator, || all.clone(), || GoalWatch::new(model), settle)?;
        workers.iter().for_each(|(tallies, _)| Self::merge_all(&mut all, tallies));
        Ok(all)
    }

    pub fn add(&mut self, goal: &Goal, value: f64, when: (u64, u32), model: &Model) {
        self.campaigns += 1;
        match goal.measure {
            Measure::Chance | Measure::Always if value != 0.0 => self.truths.add(1),
            Measure::Chance => {}
            Measure::Shares => *self.texts.entry(model.world.text(Symbol::from_value(value)).into()).or_default() += 1,
            Measure::Mean if value.is_finite() => self.reals.add(value),
            Measure::Median if !value.is_nan() => {
                self.quantiles.add(value);
                let [low, high] = goal.between.unwrap_or_default();
                self.beyond = [self.beyond[0] + u64::from(value < low), self.beyond[1] + u64::from(value > high)];
            }
            _ => self.first_odd = self.first_odd.into_iter().chain([when]).min(),
        }
    }

    pub fn merge_all(own: &mut [Self], others: &[Self]) {
        for (own, other) in own.iter_mut().zip(others) {
            own.campaigns += other.campaigns;
            own.truths.merge(&other.truths);
            own.reals.merge(&other.reals);
            own.quantiles.merge(&other.quantiles);
            own.beyond = [own.beyond[0] + other.beyond[0], own.beyond[1] + other.beyond[1]];
            own.first_odd = own.first_odd.into_iter().chain(other.first_odd).min();
            other.texts.iter().for_each(|(text, count)| *own.texts.entry(text.clone()).or_default() += count);
            own.series.resize_with(own.series.len().max(other.series.len()), Self::default);
            Self::merge_all(&mut own.series, &other.series);
        }
    }

    /// Whether these campaigns, of so many months, could have given these sums.
    pub fn is_consistent(&self, goal: &GoalInfo, campaigns: &Range<u64>, months: u32) -> bool {
        let (count, played, is_odd) = (self.campaigns, campaigns.end - campaigns.start, self.first_odd.is_some());
        let [truths, reals, quantiles] = [self.truths.non_zero, self.reals.extent().count(), self.quantiles.count()];
        let texts = self.texts.values().fold(0, |sum: u64, &count| sum.saturating_add(count));
        let (values, others) = match goal.measure {
            Measure::Chance | Measure::Always => (truths, [reals, quantiles, texts]),
            Measure::Mean => (reals, [truths, quantiles, texts]),
            Measure::Median => (quantiles, [truths, reals, texts]),
            Measure::Shares => (texts, [truths, reals, quantiles]),
        };
        let fits = |point: &Self| {
            point.campaigns == count && point.series.is_empty() && point.is_consistent(goal, campaigns, months)
        };
        (count == played || goal.is_conditional && count < played)
            && values <= count
            && others == [0; 3]
            && self.series.iter().all(fits)
            && is_odd == (values < count && goal.measure != Measure::Chance)
            && self.first_odd.is_none_or(|(campaign, turn)| campaigns.contains(&campaign) && turn < months)
            && self.truths.is_consistent(count)
            && self.truths.sum == truths.into()
            && self.reals.is_consistent(count)
            && self.quantiles.is_consistent()
            && self.beyond[0].saturating_add(self.beyond[1]) <= quantiles
    }

    fn mean(&self, goal: &GoalInfo) -> Option<Mean> {
        Mean::new(&self.reals, goal.bounds).filter(|_| !goal.is_blocked())
    }

    /// `None` if a campaign gave a value that the measure cannot take.
    pub fn estimate(&self, goal: &GoalInfo) -> Option<Estimate> {
        match (goal.measure, self.first_odd) {
            _ if goal.is_blocked() || goal.measure == Measure::Shares => Some(Estimate::UNKNOWN),
            (Measure::Chance | Measure::Always, _) => Some(self.truths.chance(self.campaigns)),
            (Measure::Mean, None) => Some(self.reals.mean()),
            (Measure::Median, None) => Some(self.quantiles.median()),
            _ => None,
        }
    }

    /// The commonest first.
    pub fn shares(&self, goal: &GoalInfo) -> IndexMap<String, Estimate> {
        let share = |count: u64| wilson(count as f64 / self.campaigns as f64, self.campaigns as f64);
        let texts = self.texts.iter().filter(|_| !goal.is_blocked());
        let mut shares: IndexMap<_, _> = texts.map(|(text, &count)| (text.clone(), share(count))).collect();
        shares.sort_by(|_, a, _, b| b.value.total_cmp(&a.value));
        shares
    }

    /// The verdict is by the 95% interval. Fails if a campaign gave a value that the measure cannot take.
    pub fn odds(&self, goal: &GoalInfo, start: Month, seed: u64) -> Result<GoalOdds, Diagnostic> {
        let estimate =
            self.estimate(goal).ok_or_else(|| no_answer(goal, self.first_odd.unwrap_or_default().0, seed))?;
        let (mean, breach) = (self.mean(goal), self.first_odd.filter(|_| !goal.is_blocked()));
        let by_interval = goal.between().map(|wanted| Verdict::of(estimate, wanted));
        let verdict = match mean.zip(goal.between()) {
            Some((mean, wanted)) => Some(mean.by_interval(wanted)),
            None if goal.measure == Measure::Always => self.verdict(goal, 0.0),
            None => by_interval,
        };
        let is_held = verdict == Some(Verdict::Unsure) && verdict != by_interval;
        Ok(GoalOdds {
            name: goal.name.clone(),
            measure: goal.measure,
            nation: goal.nation.clone(),
            estimate,
            shares: self.shares(goal),
            series: Vec::new(),
            campaigns: self.campaigns,
            is_conditional: goal.is_conditional,
            has_dates: goal.has_dates,
            rough: mean.is_some_and(|mean| !goal.bounds.is_fixed && (self.reals.is_rough() || mean.could_move_far())),
            between: goal.between(),
            verdict,
            guaranteed: None,
            might_reach: mean.filter(|_| is_held).map(|mean| mean.likely),
            broken_in: breach.map(|odd| odd.0),
            broken_on: breach.map(|odd| Month(start.0 + odd.1 as i32)),
            replay: None,
            grade: goal.grade.clone(),
        })
    }

    /// The same odds, with a verdict that errs on each side with a chance of at most `risk` where it is guaranteed.
    pub fn judged(&self, odds: GoalOdds, goal: &GoalInfo, risk: f64, played: u64) -> GoalOdds {
        let (verdict, is_guaranteed, might_reach) = match self.mean(goal).zip(goal.between()) {
            Some((mean, wanted)) => {
                let [(verdict, is_guaranteed), (plain, _)] =
                    [mean, mean.bounded_by_those_seen()].map(|mean| mean.by_test(wanted, risk, played));
                (Some(verdict), is_guaranteed, (verdict == Verdict::Unsure && plain != verdict).then_some(mean.likely))
            }
            // No number of clean campaigns shows that an `always` cannot break.
            None => (self.verdict(goal, risk), goal.measure != Measure::Always || self.first_odd.is_some(), None),
        };
        let guaranteed = verdict.filter(|&verdict| verdict != Verdict::Unsure).map(|_| is_guaranteed);
        GoalOdds { verdict, guaranteed, might_reach, ..odds }
    }

    /// By exact tests, which a mean has none of. `None` if the goal wants nothing.
    fn verdict(&self, goal: &GoalInfo, risk: f64) -> Option<Verdict> {
        let (count, hits) = (self.campaigns, self.truths.non_zero);
        // For each end of the range: the chance of a result so far inside it, and so far outside, if the truth were there.
        let ends: [(f64, f64); 2] = match (goal.measure, goal.between()) {
            (Measure::Chance | Measure::Mean | Measure::Median, None) | (Measure::Shares, _) => return None,
            _ if goal.is_blocked() || count == 0 => return Some(Verdict::Unsure),
            (Measure::Always, _) if self.first_odd.is_some() => return Some(Verdict::Missed),
            (Measure::Always, _) if count >= CLEAN_CAMPAIGNS => return Some(Verdict::Met),
            (Measure::Always | Measure::Mean, _) => return Some(Verdict::Unsure),
            (Measure::Chance, Some([low, high])) => [(hits, low), (count - hits, 1.0 - high)].map(|(hits, edge)| {
                let at_edge = Binomial::new(count, edge);
                (if edge == 0.0 { 0.0 } else { at_edge.at_least(hits) }, at_edge.at_most(hits))
            }),
            (Measure::Median, _) => {
                let even = Binomial::new(count, 0.5);
                self.beyond.map(|beyond| (even.at_most(beyond), even.at_least(beyond)))
            }
        };
        Some(match ends {
            _ if ends.iter().any(|end| end.1 <= risk) => Verdict::Missed,
            _ if ends.iter().all(|end| end.0 <= risk) => Verdict::Met,
            _ => Verdict::Unsure,
        })
    }
}

fn no_answer(goal: &GoalInfo, campaign: u64, seed: u64) -> Diagnostic {
    let (problem, help) = match goal.measure {
        Measure::Mean => (
            "infinite or not a number, so it has no mean",
            "the date of an event that never fired is infinite: use a goal with `median`, or one with `given`",
        ),
        _ => ("not a number, as 0 / 0 is not, so it has no median", "leave such campaigns out with `given`"),
    };
    let mut diagnostic = Diagnostic::error("goal", format!("`{}` is sometimes {problem}", goal.name));
    diagnostic.span = goal.span;
    diagnostic.note(format!("first in campaign {campaign} of seed {seed}")).help(help)
}
