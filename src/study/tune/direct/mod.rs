//! Tuning where one batch of campaigns tells what the goals come to at every value of the numbers.
//!
//! A [`Method`] has each campaign give a chance, in place of a yes or a no. The values are solved for on some campaigns,
//! and then rechecked on fresh ones until the 95% interval lies within each range.

mod choice;
mod exposure;
mod records;

use super::objective::{Objective, unless_cancelled};
use super::reading::{GoalReading, beyond};
use super::search::{MOVE_PENALTY, REACH};
use super::{Curve, Solution, Technique};
use crate::model::{Measure, Symbol};
use crate::source::Error;
use crate::study::catalog::GoalInfo;
use crate::study::goals::GoalTally;
use crate::study::stats::Bounded;
use crate::study::trial::MOST_CAMPAIGNS;
use crate::study::{Estimate, GoalOdds, Sample, Verdict};
use records::{Records, grouped};

const FIRST_BATCH: usize = 40;
const LEAST_BATCH: usize = 12;
const MOST_RECHECKS: usize = 8;
/// Campaigns that hold only for the values that they were played with still guide values within this logarithm of those.
const NEAR: f64 = 0.25;
/// A goal is given up once its best lies so many standard errors outside its range.
const SURE_ERRORS: f64 = 3.1;
/// In widths of its range: how much further from its aim a goal may end for the sake of a round number, and for the sake
/// of the number as written.
const ROUNDING: f64 = 0.05;
const KEEPING: f64 = 0.25;

trait Method {
    type Record: PartialEq;
    const TECHNIQUE: Technique;

    /// `None` if the campaigns show that the method does not fit.
    fn play(&self, values: &[f64], sample: &Sample) -> Result<Option<Vec<Self::Record>>, Error>;

    /// The share of campaigns in which a goal would have this answer. It is exact at the values that they were played with.
    fn share(&self, records: &Records<Self::Record>, values: &[f64], goal: usize, answer: f64) -> Bounded;

    /// Whether [`share`](Self::share) holds at any other values too.
    fn is_portable(&self, records: &Records<Self::Record>) -> bool;

    /// The chance that the tuned event happens at all.
    fn event_chance(&self, records: &Records<Self::Record>, values: &[f64]) -> Estimate;

    /// The most campaigns in which anything that is tuned can matter, as a share.
    fn reached(&self, records: &Records<Self::Record>) -> f64;

    /// The answers that a goal of shares was seen to have.
    fn texts(&self, _records: &Records<Self::Record>, _goal: usize) -> Vec<Symbol> {
        Vec::new()
    }

    /// How many campaigns it plays for each record.
    fn cost(&self) -> usize {
        1
    }
}

/// `None` if no method fits.
pub fn solve(objective: &Objective, are_wishes: bool) -> Result<Option<Solution>, Error> {
    if objective.infos.iter().any(GoalInfo::is_blocked) {
        Ok(None)
    } else if let Some(method) = exposure::Exposure::new(objective) {
        Solver::new(&method, objective).run()
    } else if let Some(method) = choice::Picks::new(objective).filter(|_| are_wishes) {
        Solver::new(&method, objective).run()
    } else if let Some(method) = choice::Branches::new(objective) {
        Solver::new(&method, objective).run()
    } else {
        Ok(None)
    }
}

struct Batch<R> {
    values: Vec<f64>,
    records: Vec<(R, usize)>,
}

struct Solver<'a, M: Method> {
    method: &'a M,
    objective: &'a Objective<'a>,
    /// Each goal that has a range, with that.
    wanted: Vec<(usize, [f64; 2])>,
    batches: Vec<Batch<M::Record>>,
    /// The first batch of the recheck under way.
    recheck: usize,
    values: Vec<f64>,
    is_out_of_reach: bool,
}

impl<'a, M: Method> Solver<'a, M> {
    fn new(method: &'a M, objective: &'a Objective<'a>) -> Self {
        let goals = objective.simulator.model().goals.iter().enumerate();
        let wanted = goals.filter_map(|(index, goal)| Some((index, goal.between?))).collect();
        let values = objective.written();
        Self { method, objective, wanted, batches: Vec::new(), recheck: usize::MAX, values, is_out_of_reach: false }
    }

    fn run(mut self) -> Result<Option<Solution>, Error> {
        if unless_cancelled(self.search_and_recheck())? == Some(false) {
            return Ok(None);
        }
        self.solution().map(Some)
    }

    /// Returns whether the method fits.
    fn search_and_recheck(&mut self) -> Result<bool, Error> {
        let (mut count, mut rounds) = (FIRST_BATCH, 0);
        while count >= LEAST_BATCH && rounds < 2 * MOST_RECHECKS {
            if !self.play(count)? {
                return Ok(false);
            }
            self.values = self.best_values();
            if self.is_hopeless() {
                return Ok(true);
            }
            let have = self.near_values().count();
            count = self.search_size(&self.guide()).saturating_sub(have).min(3 * have.max(FIRST_BATCH));
            rounds += 1;
        }
        for attempt in 1..=MOST_RECHECKS {
            self.recheck = self.batches.len();
            loop {
                let (have, guide) = (self.fresh().count(), self.guide());
                let more = self.needed(&guide, &self.values) - have as f64;
                let most = (have / 2).max(2 * FIRST_BATCH).min(MOST_CAMPAIGNS as usize - have);
                (self.objective.sample.forecast)((more.min(MOST_CAMPAIGNS as f64) * self.method.cost() as f64) as u64);
                if !self.play((more.ceil() as usize).max(LEAST_BATCH).max(have / 16).min(most))? {
                    return Ok(false);
                }
                let (have, verdicts) = (self.fresh().count(), self.verdicts());
                if verdicts.iter().all(|&it| it == Verdict::Met) || have >= MOST_CAMPAIGNS as usize {
                    return Ok(true);
                }
                // Other values need a recheck of their own, which may still be the shorter way.
                let (better, guide) = (self.best_values(), self.guide());
                let [staying, moving] = [&self.values, &better].map(|values| self.needed(&guide, values));
                let is_missed = verdicts.contains(&Verdict::Missed);
                let is_worth_it = 1.2 * moving < staying - have as f64 || is_missed;
                if better != self.values && is_worth_it && attempt < MOST_RECHECKS {
                    self.values = better;
                    break;
                } else if is_missed && staying.is_infinite() {
                    self.is_out_of_reach = true;
                    return Ok(true);
                }
            }
        }
        Ok(true)
    }

    /// Returns whether the method fits.
    fn play(&mut self, count: usize) -> Result<bool, Error> {
        let sample = self.objective.sample.over(self.objective.fresh(count as u64));
        let Some(records) = self.method.play(&self.values, &sample)? else { return Ok(false) };
        self.batches.push(Batch { values: self.values.clone(), records: grouped(records) });
        if self.objective.sample.is_cancelled() && self.recheck == usize::MAX {
            self.values = self.best_values();
        }
        self.objective.go_on().map(|()| true)
    }

    fn records<'b>(batches: impl Iterator<Item = &'b Batch<M::Record>>) -> Records<'b, M::Record> {
        Records::new(batches.flat_map(|batch| &batch.records))
    }

    fn fresh(&self) -> Records<'_, M::Record> {
        Self::records(self.batches.iter().skip(self.recheck))
    }

    /// Those that tell of the present values.
    fn near_values(&self) -> Records<'_, M::Record> {
        let all = Self::records(self.batches.iter());
        let is_near = |batch: &&Batch<_>| are_near(&batch.values, &self.values);
        if self.method.is_portable(&all) { all } else { Self::records(self.batches.iter().filter(is_near)) }
    }

    /// The same; or if there are none, the latest.
    fn guide(&self) -> Records<'_, M::Record> {
        Some(self.near_values())
            .filter(|it| it.count() > 0)
            .unwrap_or_else(|| Self::records(self.batches.last().into_iter()))
    }

    fn shares(&self, records: &Records<M::Record>, values: &[f64]) -> impl Iterator<Item = (Bounded, [f64; 2])> {
        self.wanted.iter().map(move |&(goal, range)| (self.method.share(records, values, goal, 1.0), range))
    }

    fn verdicts(&self) -> Vec<Verdict> {
        self.shares(&self.fresh(), &self.values).map(|(share, range)| Verdict::of(share.estimate(), range)).collect()
    }

    /// Whether even the best values leave a goal surely outside its range.
    fn is_hopeless(&mut self) -> bool {
        let records = self.near_values();
        let is_missed = |(share, range): (Bounded, _)| Verdict::of(share.within(SURE_ERRORS), range) == Verdict::Missed;
        let is_unmeasured = records.count() >= 5 * FIRST_BATCH && self.method.reached(&records) == 0.0;
        let is_hopeless =
            self.shares(&records, &self.values).any(|it| is_missed(it) || is_unmeasured && it.0.counted == 0);
        // Other campaigns may have pointed here, while those played here point away.
        self.is_out_of_reach = is_hopeless && are_near(&self.best_values(), &self.values);
        self.is_out_of_reach
    }

    /// The records that a recheck of some values should take.
    fn needed(&self, records: &Records<M::Record>, values: &[f64]) -> f64 {
        let needed = |(share, range): (Bounded, _)| share.trials_to_fit(range) * records.count() as f64 / share.trials;
        self.shares(records, values)
            .map(needed)
            .map(|it| if it.is_nan() { f64::INFINITY } else { it })
            .fold(0.0, f64::max)
    }

    /// The records to solve on. More put the values nearer their aim, which shortens the recheck.
    fn search_size(&self, records: &Records<M::Record>) -> usize {
        let shares: Vec<_> = self.shares(records, &self.values).collect();
        let total = |size: usize| {
            let recheck = shares.iter().map(|&(share, [low, high])| {
                let per_trial = records.count() as f64 / share.trials;
                let error = (share.variance * per_trial / size as f64).sqrt();
                let centred = Bounded { mean: (low + high) / 2.0, ..share };
                centred.trials_to_fit([low + error * f64::from(low > 0.0), high - error * f64::from(high < 1.0)])
                    * per_trial
            });
            size as f64 + recheck.fold(0.0, f64::max)
        };
        if shares.iter().any(|it| it.0.counted == 0) {
            return 5 * FIRST_BATCH;
        }
        let sizes = std::iter::successors(Some(FIRST_BATCH), |size| Some(size * 5 / 4));
        let sizes = sizes.take_while(|&size| size < MOST_CAMPAIGNS as usize / 4);
        let best = sizes.min_by(|&a, &b| total(a).total_cmp(&total(b))).unwrap_or(FIRST_BATCH);
        (self.objective.sample.forecast)((total(best).min(MOST_CAMPAIGNS as f64) * self.method.cost() as f64) as u64);
        best
    }

    /// By wanted goal: how far it is from its aim, in widths of its range.
    fn misses(&self, records: &Records<M::Record>, values: &[f64]) -> Vec<f64> {
        let miss = |(share, range): (Bounded, [f64; 2])| {
            let reading = GoalReading::of_chance(share.mean.clamp(1e-9, 1.0 - 1e-9), range);
            beyond(reading.value, reading.zone(0.005 / (range[1] - range[0]))).abs().max(0.0)
        };
        self.shares(records, values).map(miss).collect()
    }

    /// The smallest change that puts each goal at its aim, in the roundest numbers that nearly do.
    fn best_values(&self) -> Vec<f64> {
        let (records, objective) = (self.guide(), self.objective);
        let goals = &objective.simulator.model().goals;
        let loss = |position: &[f64]| {
            let misses = self.misses(&records, &objective.values(position)).into_iter().zip(&self.wanted);
            misses.map(|(miss, wanted)| GoalReading::weight_of(&goals[wanted.0]) * miss * miss).sum::<f64>()
                + MOVE_PENALTY * position.iter().map(|shift| shift * shift).sum::<f64>()
        };
        let mut values = objective.values(&minimum(objective.parameters.len(), loss));
        let least = self.misses(&records, &values);
        for is_rounding in [false, true] {
            for (index, parameter) in objective.parameters.iter().enumerate() {
                let (candidates, slack) = match is_rounding {
                    true if values[index] == parameter.written => continue,
                    true => (parameter.roundings(values[index]), ROUNDING),
                    false => (vec![parameter.written], KEEPING),
                };
                let before = self.misses(&records, &values);
                let fits = |&candidate: &f64| {
                    let mut values = values.clone();
                    values[index] = candidate;
                    let misses = self.misses(&records, &values);
                    (0..misses.len()).all(|goal| misses[goal] <= before[goal].max(least[goal] * 1.02 + slack))
                };
                let last = candidates.last().copied().filter(|_| is_rounding);
                values[index] = candidates.into_iter().find(fits).or(last).unwrap_or(values[index]);
            }
        }
        values
    }

    fn odds(&self, records: &Records<M::Record>, values: &[f64], is_judged: bool) -> Result<Vec<GoalOdds>, Error> {
        let model = self.objective.simulator.model();
        let odds = |(goal, info): (usize, &GoalInfo)| {
            let blank =
                GoalTally::default().odds(info, model.calendar.start, model.seed).map_err(|it| model.error(it))?;
            let share = |answer: f64| self.method.share(records, values, goal, answer);
            let (whole, mut odds) = (share(1.0), blank);
            if info.measure == Measure::Shares {
                let texts = self.method.texts(records, goal).into_iter();
                odds.shares = texts.map(|it| (model.world.text(it).to_owned(), share(it.value()).estimate())).collect();
                odds.shares.sort_by(|_, a, _, b| b.value.total_cmp(&a.value));
            } else {
                odds.estimate = whole.estimate();
            }
            let verdict = |range| if is_judged { Verdict::of(odds.estimate, range) } else { Verdict::Unsure };
            Ok(GoalOdds { campaigns: whole.counted, verdict: odds.between.map(verdict), ..odds })
        };
        self.objective.infos.iter().enumerate().map(odds).collect()
    }

    fn solution(&self) -> Result<Solution, Error> {
        let (written, is_rechecked) = (self.objective.written(), self.fresh().count() > 0);
        let records = if is_rechecked { self.fresh() } else { self.guide() };
        let is_portable = self.method.is_portable(&Self::records(self.batches.iter()));
        let as_written = match is_portable || self.values == written {
            true => records.clone(),
            false => Self::records(self.batches.iter().filter(|batch| batch.values == written)),
        };
        let mut goals = self.odds(&records, &self.values, is_rechecked || self.is_out_of_reach)?;
        if !is_rechecked {
            goals.iter_mut().for_each(|goal| {
                goal.verdict = goal.verdict.map(|it| if it == Verdict::Met { Verdict::Unsure } else { it })
            });
        }
        let chances =
            [self.method.event_chance(&as_written, &written), self.method.event_chance(&records, &self.values)];
        let curve = |&(goal, _): &(usize, _)| {
            let parameter = (0..written.len()).find(|&it| self.objective.is_named_by(goal, it))?;
            let mut curve = Curve::new(goal, parameter, &self.values, self.objective);
            for (value, estimate) in &mut curve.points {
                let mut values = self.values.clone();
                values[parameter] = *value;
                *estimate = self.method.share(&records, &values, goal, 1.0).estimate();
            }
            Some(curve)
        };
        Ok(Solution {
            technique: M::TECHNIQUE,
            values: self.values.clone(),
            before: self.odds(&as_written, &written, true)?,
            search_campaigns: (Self::records(self.batches.iter().take(self.recheck)).count() * self.method.cost())
                as u64,
            event_chances: vec![chances; written.len()],
            curves: self.wanted.iter().filter(|_| is_portable && !self.is_out_of_reach).filter_map(curve).collect(),
            reached: Some(self.method.reached(&records)),
            goals,
            ..Solution::default()
        })
    }
}

fn are_near(these: &[f64], those: &[f64]) -> bool {
    these.iter().zip(those).all(|(a, b)| a == b || libm::log(a / b).abs() <= NEAR)
}

/// Where a loss is least, one number at a time: first over its whole reach, and then nearby.
fn minimum(count: usize, loss: impl Fn(&[f64]) -> f64) -> Vec<f64> {
    let mut position = vec![0.0; count];
    for sweep in 0..if count == 1 { 1 } else { 40 } {
        let before = position.clone();
        for index in 0..count {
            let mut trial = position.clone();
            let mut at = |shift: f64| {
                trial[index] = shift.clamp(-REACH, REACH);
                (loss(&trial), trial[index])
            };
            let (mut best, mut step) = (at(position[index]), std::f64::consts::LN_2);
            for doublings in (-12..=12).filter(|_| sweep == 0) {
                best = Some(at(f64::from(doublings) * step)).filter(|it| it.0 < best.0).unwrap_or(best);
            }
            while step > 1e-3 {
                step /= 2.0;
                let sides = [best.1 - step, best.1 + step].map(&mut at);
                best = sides.into_iter().fold(best, |best, it| if it.0 < best.0 { it } else { best });
            }
            position[index] = best.1;
        }
        if position.iter().zip(&before).all(|(a, b)| (a - b).abs() < 2e-3) {
            break;
        }
    }
    position
}
