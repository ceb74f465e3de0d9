//! The solver: damped Gauss-Newton steps on slopes from [scores](Scores), or else from finite differences.
//!
//! For the latter it gets close on one small batch of campaigns, which makes the goals smooth functions of the parameters.
//! Either way it then closes in on larger and larger fresh batches, so that it does not fit the luck of any one.

use std::ops::Range;

use super::objective::{LogFactors, Objective, unless_cancelled};
use super::reading::{GoalReading, beyond};
use super::scores::{Gradient, Scores};
use crate::source::Error;

/// How far a parameter is moved to find its slopes. Less than this, and the difference drowns in noise.
pub const PROBE_STEP: f64 = 0.4;
const LONGEST_STEP: f64 = 1.2;
/// No parameter goes further than 4,096 times either way.
pub const REACH: f64 = 12.0 * std::f64::consts::LN_2;
/// A scan doubles and halves a parameter this many times.
const DOUBLINGS: i32 = 8;
const MOST_STEPS: usize = 24;
/// Scores are given up after so many steps, or at the second that gains little.
const MOST_SCORED_STEPS: usize = 10;
const MOST_SCANS: usize = 4;
/// The penalty for moving a parameter, against a goal's squared distance from its zone. It only breaks ties.
pub const MOVE_PENALTY: f64 = 0.0005;
/// The final estimate of each goal should be good to this share of its range.
const PRECISION: f64 = 0.11;
const MOST_PRECISE_CAMPAIGNS: f64 = 32_000.0;

pub struct Search<'b> {
    objective: &'b Objective<'b>,
    pub position: LogFactors,
    /// By goal: the best estimate at that position.
    pub readings: Vec<GoalReading>,
    /// As how many campaigns that estimate counts.
    evidence: f64,
    /// By parameter, and by goal.
    pub slopes: Vec<Vec<f64>>,
    sloped_at: LogFactors,
    /// By goal: whether any parameter has been seen to move it.
    pub moved: Vec<bool>,
    batch: Range<u64>,
    /// Its slopes come from scores, which miss the clocks of nations that no goal is about.
    pub is_scored: bool,
}

impl<'b> Search<'b> {
    pub fn run(objective: &'b Objective<'b>, may_use_scores: bool) -> Result<Self, Error> {
        if let Some(scores) = Scores::new(objective).filter(|_| may_use_scores) {
            let mut search = Self::start(objective, |batch| {
                scores.measure(&vec![0.0; objective.parameters.len()], batch.end - batch.start)
            })?;
            if unless_cancelled(search.follow(&scores))? != Some(false) {
                return Ok(Self { is_scored: true, ..search });
            }
        }
        let mut search = Self::start(objective, |batch| {
            let readings = objective.read(&vec![0.0; objective.parameters.len()], batch)?;
            Ok(Gradient { slopes: vec![vec![0.0; readings.len()]; objective.parameters.len()], readings })
        })?;
        unless_cancelled(search.approach().and_then(|()| search.close_in()))?;
        Ok(search)
    }

    fn start(
        objective: &'b Objective<'b>,
        read: impl Fn(&Range<u64>) -> Result<Gradient, Error>,
    ) -> Result<Self, Error> {
        let (parameters, goals) = (objective.parameters.len(), objective.simulator.model().goals.len());
        // Few parameters can afford better slopes.
        let batch = objective.fresh((2000 / parameters as u64).max(500));
        let (Gradient { readings, slopes }, position) = (read(&batch)?, vec![0.0; parameters]);
        let (sloped_at, moved) = (position.clone(), vec![false; goals]);
        let search =
            Self { objective, position, readings, evidence: 0.0, slopes, sloped_at, moved, batch, is_scored: false };
        // The recheck takes about as many again.
        (objective.sample.forecast)(3 * search.campaigns_needed() as u64);
        Ok(search)
    }

    /// Steps by the scores of a fresh batch each time. Returns whether that led to the goals.
    fn follow(&mut self, scores: &Scores) -> Result<bool, Error> {
        let (count, mut setbacks) = (self.batch.end - self.batch.start, 0);
        for step in 0.. {
            let is_near = self.off_target(3.0).is_empty();
            if !is_near && (setbacks == 2 || step == MOST_SCORED_STEPS) {
                return Ok(false);
            }
            let before = self.loss(&self.readings, &self.position);
            self.position = self.solve(LONGEST_STEP);
            if is_near {
                break;
            }
            Gradient { readings: self.readings, slopes: self.slopes } = scores.measure(&self.position, count)?;
            setbacks += u32::from(self.loss(&self.readings, &self.position) > 0.8 * before);
        }
        for share in [0.25, 0.9] {
            let count = (self.campaigns_needed() * share) as u64;
            let Gradient { readings, slopes } = scores.measure(&self.position, count)?;
            (self.slopes, self.sloped_at) = (slopes, self.position.clone());
            self.absorb(readings, count);
        }
        self.moved = (0..self.moved.len()).map(|goal| self.slopes.iter().any(|slopes| slopes[goal] != 0.0)).collect();
        Ok(self.off_target(0.5).is_empty())
    }

    /// The parameters' values to four figures, for when there is no time to round them.
    pub fn unrounded(&self) -> Vec<f64> {
        let values = self.objective.values(&self.position).into_iter().zip(&self.position);
        values
            .map(|(value, &shift)| if shift == 0.0 { value } else { format!("{value:.3e}").parse().unwrap_or(value) })
            .collect()
    }

    /// The campaigns that it takes to know every goal well enough.
    fn campaigns_needed(&self) -> f64 {
        let noisiest = self.readings.iter().map(|reading| reading.noise).fold(0.0, f64::max);
        (noisiest / PRECISION).powi(2).clamp(2000.0, MOST_PRECISE_CAMPAIGNS)
    }

    fn zones(&self) -> Vec<[f64; 2]> {
        let campaigns = self.campaigns_needed().max(self.evidence);
        self.readings.iter().map(|reading| reading.zone(reading.noise / campaigns.sqrt())).collect()
    }

    fn loss(&self, readings: &[GoalReading], position: &[f64]) -> f64 {
        let misses = readings.iter().zip(self.zones()).map(|(it, zone)| it.weight * beyond(it.value, zone).powi(2));
        misses.sum::<f64>() + MOVE_PENALTY * position.iter().map(|shift| shift * shift).sum::<f64>()
    }

    /// The goals that are further from their zones than so many standard errors of the batch.
    fn off_target(&self, errors: f64) -> Vec<usize> {
        let (zones, root) = (self.zones(), ((self.batch.end - self.batch.start) as f64).sqrt());
        let is_off_target = |&goal: &usize| {
            beyond(self.readings[goal].value, zones[goal]).abs() > 0.05 + errors * self.readings[goal].noise / root
        };
        (0..self.readings.len()).filter(is_off_target).collect()
    }

    fn approach(&mut self) -> Result<(), Error> {
        self.measure_slopes()?;
        let (mut scans, mut stride) = (0, LONGEST_STEP);
        for _ in 0..MOST_STEPS {
            if self.off_target(1.0).is_empty() {
                break;
            }
            let (candidate, before) = (self.solve(stride), self.loss(&self.readings, &self.position));
            let (readings, length) =
                (self.objective.read(&candidate, &self.batch)?, distance(&candidate, &self.position));
            let gain = 1.0 - self.loss(&readings, &candidate) / before;
            if gain > 0.0 {
                (self.position, self.readings) = (candidate, readings);
            }
            if gain > 0.25 {
                stride = LONGEST_STEP;
            } else if distance(&self.position, &self.sloped_at) > PROBE_STEP / 2.0 {
                self.measure_slopes()?;
            } else if gain <= 0.0 && length > PROBE_STEP / 2.0 {
                stride = length / 2.0;
            } else if scans < MOST_SCANS && self.scan()? {
                (scans, stride) = (scans + 1, LONGEST_STEP);
                self.measure_slopes()?;
            } else if gain < 0.05 {
                break;
            }
        }
        Ok(())
    }

    fn measure_slopes(&mut self) -> Result<(), Error> {
        for parameter in 0..self.position.len() {
            let [up, down] = [PROBE_STEP, -PROBE_STEP].map(|nudge| {
                let mut turned = self.position.clone();
                turned[parameter] += nudge;
                turned
            });
            // With few parameters a difference on both sides is cheap, and it is not misled by a curve.
            let (lower, width) = match self.position.len() <= 3 {
                true => (self.objective.read(&down, &self.batch)?, 2.0 * PROBE_STEP),
                false => (self.readings.clone(), PROBE_STEP),
            };
            let upper = self.objective.read(&up, &self.batch)?;
            self.slopes[parameter] =
                upper.iter().zip(&lower).map(|(upper, lower)| (upper.value - lower.value) / width).collect();
            self.moved.iter_mut().zip(&self.slopes[parameter]).for_each(|(moved, slope)| *moved |= *slope != 0.0);
        }
        self.sloped_at = self.position.clone();
        Ok(())
    }

    /// Where the slopes say that the loss is least, within `stride` of here. It goes parameter by parameter, each time to the
    /// bottom of a parabola that lies above the loss, so every move is downhill.
    fn solve(&self, stride: f64) -> LogFactors {
        let (mut position, zones) = (self.position.clone(), self.zones());
        let mut values: Vec<f64> = self.readings.iter().map(|reading| reading.value).collect();
        // A penalty on the step itself keeps noise in the slopes from sending it far along a flat valley.
        let worst = values.iter().zip(&zones).map(|(&value, &zone)| beyond(value, zone).abs()).fold(0.0, f64::max);
        let damping = 0.05 * worst.min(1.0);
        for _ in 0..2000 {
            let mut longest: f64 = 0.0;
            for (parameter, slopes) in self.slopes.iter().enumerate() {
                let here = self.position[parameter];
                let (mut pull, mut regularisation) = (
                    MOVE_PENALTY * position[parameter] + damping * (position[parameter] - here),
                    MOVE_PENALTY + damping,
                );
                for (goal, slope) in slopes.iter().enumerate() {
                    pull += self.readings[goal].weight * slope * beyond(values[goal], zones[goal]);
                    regularisation += self.readings[goal].weight * slope * slope;
                }
                // A parameter that moves no goal stays where a scan has put it.
                let wanted = if slopes.iter().all(|slope| *slope == 0.0) {
                    here
                } else {
                    position[parameter] - pull / regularisation
                };
                let step = wanted.clamp(here - stride, here + stride).clamp(-REACH, REACH) - position[parameter];
                position[parameter] += step;
                values.iter_mut().zip(slopes).for_each(|(value, slope)| *value += slope * step);
                longest = longest.max(step.abs());
            }
            if longest < 1e-5 {
                break;
            }
        }
        position
    }

    /// Tries each missed goal's parameters over their whole range, alone and together, and jumps to the best place if that
    /// is clearly better. A date window has two solutions or none; the nearer wins.
    fn scan(&mut self) -> Result<bool, Error> {
        let parameters = self.objective.parameters;
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for goal in self.off_target(2.0) {
            let own: Vec<usize> = (0..parameters.len()).filter(|&it| self.objective.is_named_by(goal, it)).collect();
            groups.extend(
                own.iter().map(|&parameter| vec![parameter]).chain(Some(own.clone()).filter(|own| own.len() > 1)),
            );
        }
        groups.sort_unstable();
        groups.dedup();
        let batch = self.batch.start..self.batch.start + (self.batch.end - self.batch.start) / 2;
        let mut best: Option<(f64, LogFactors)> = None;
        for group in &groups {
            let at = |doublings: f64| {
                let mut position = self.position.clone();
                group.iter().for_each(|&parameter| {
                    position[parameter] =
                        (position[parameter] + doublings * std::f64::consts::LN_2).clamp(-REACH, REACH)
                });
                position
            };
            let line = (-DOUBLINGS..=DOUBLINGS).map(|doublings| self.objective.read(&at(doublings.into()), &batch));
            let line: Vec<Vec<GoalReading>> = line.collect::<Result<_, _>>()?;
            for (doublings, ends) in (-DOUBLINGS..).zip(line.windows(2)) {
                self.moved
                    .iter_mut()
                    .zip(ends[0].iter().zip(&ends[1]))
                    .for_each(|(moved, (a, b))| *moved |= a.value != b.value);
                for way in (0..=32).map(|part| f64::from(part) / 32.0) {
                    let between = ends[0]
                        .iter()
                        .zip(&ends[1])
                        .map(|(a, b)| GoalReading { value: a.value + (b.value - a.value) * way, ..*a });
                    let position = at(f64::from(doublings) + way);
                    // Between two solutions, the coarseness of the line must count for less than their distance.
                    let loss = (self.loss(&between.collect::<Vec<_>>(), &position)).max(0.05)
                        + 0.01 * distance(&position, &vec![0.0; parameters.len()]);
                    best = best.filter(|best| best.0 <= loss).or(Some((loss, position)));
                }
            }
        }
        let Some((_, position)) = best.filter(|best| distance(&best.1, &self.position) > PROBE_STEP / 2.0) else {
            return Ok(false);
        };
        let readings = self.objective.read(&position, &self.batch)?;
        let is_better = self.loss(&readings, &position) < 0.9 * self.loss(&self.readings, &self.position);
        if is_better {
            (self.position, self.readings) = (position, readings);
        }
        Ok(is_better)
    }

    fn close_in(&mut self) -> Result<(), Error> {
        if distance(&self.position, &self.sloped_at) > PROBE_STEP {
            self.measure_slopes()?;
        }
        // Where a goal is out of reach, more precision would be wasted on it.
        let needed = if self.off_target(4.0).is_empty() { self.campaigns_needed() } else { 2000.0 };
        for share in [0.25, 0.9] {
            let campaigns = self.objective.fresh((needed * share) as u64);
            let readings = self.objective.read(&self.position, &campaigns)?;
            self.absorb(readings, campaigns.end - campaigns.start);
        }
        Ok(())
    }

    /// Takes in readings at the present position, and steps to where they point, without looking again.
    fn absorb(&mut self, mut readings: Vec<GoalReading>, campaigns: u64) {
        // What the slopes predicted counts for half, as they are not exact.
        let (old, new) = (self.evidence / 2.0, campaigns as f64);
        readings
            .iter_mut()
            .zip(&self.readings)
            .for_each(|(it, predicted)| it.value = (it.value * new + predicted.value * old) / (new + old));
        (self.readings, self.evidence) = (readings, old + new);
        let position = self.solve(PROBE_STEP);
        (0..position.len()).for_each(|parameter| self.turn(parameter, position[parameter]));
    }

    /// Takes in a recheck that failed, and returns whether a step from it is expected to meet every goal.
    pub fn can_do_better(&mut self, readings: Vec<GoalReading>, campaigns: u64) -> bool {
        let (position, seen) = (self.position.clone(), readings.clone());
        self.absorb(readings, campaigns);
        let is_inside = |reading: &GoalReading| beyond(reading.value, reading.range.map(|end| end * 0.8)) == 0.0;
        let is_promising = self.readings.iter().all(is_inside) && self.position != position;
        if !is_promising {
            (self.position, self.readings) = (position, seen);
        }
        is_promising
    }

    fn predicted(&self, parameter: usize, shift: f64) -> Vec<f64> {
        let step = shift - self.position[parameter];
        self.readings.iter().zip(&self.slopes[parameter]).map(|(reading, slope)| reading.value + slope * step).collect()
    }

    fn turn(&mut self, parameter: usize, shift: f64) {
        let values = self.predicted(parameter, shift);
        self.readings.iter_mut().zip(values).for_each(|(reading, value)| reading.value = value);
        self.position[parameter] = shift;
    }

    /// Puts back each parameter that can go back, and rounds the rest as far as the goals allow. Returns their values.
    pub fn round(&mut self) -> Result<Vec<f64>, Error> {
        let (parameters, zones) = (self.objective.parameters, self.zones());
        // Each goal may end a little further out than it is now, in all; one that is out of range, somewhat more.
        let misses = self.readings.iter().zip(&zones).map(|(reading, &zone)| beyond(reading.value, zone).abs());
        let allowed: Vec<f64> = misses.map(|miss| miss * 1.02 + 0.04).collect();
        let fits = |values: &[f64]| {
            values.iter().zip(&zones).zip(&allowed).all(|((&value, &zone), &most)| beyond(value, zone).abs() <= most)
        };
        let mut values: Vec<Option<f64>> = vec![None; parameters.len()];
        for may_change in [false, true] {
            for (index, parameter) in parameters.iter().enumerate() {
                let exact = parameter.shifted(self.position[index]);
                let candidates = match (values[index], may_change) {
                    (Some(_), _) => Vec::new(),
                    (None, true) => parameter.roundings(exact),
                    (None, false) => vec![parameter.written],
                };
                for candidate in candidates {
                    let shift = parameter.shift_to(candidate);
                    // A weight that was 0 is tried at the least within reach.
                    let shift = shift.max(-REACH);
                    if fits(&self.predicted(index, shift)) && self.try_step(index, shift, &fits)? {
                        values[index] = Some(candidate);
                        break;
                    }
                }
            }
        }
        Ok(values
            .into_iter()
            .zip(self.objective.values(&self.position))
            .map(|(round, exact)| round.unwrap_or(exact))
            .collect())
    }

    /// The slopes are trusted for a short way. A longer turn is played out before it is made.
    fn try_step(&mut self, parameter: usize, shift: f64, fits: &impl Fn(&[f64]) -> bool) -> Result<bool, Error> {
        if (shift - self.position[parameter]).abs() <= PROBE_STEP / 2.0 {
            self.turn(parameter, shift);
            return Ok(true);
        }
        let mut turned = self.position.clone();
        turned[parameter] = shift;
        let (here, there) =
            (self.objective.read(&self.position, &self.batch)?, self.objective.read(&turned, &self.batch)?);
        let values: Vec<f64> =
            (0..here.len()).map(|goal| self.readings[goal].value + there[goal].value - here[goal].value).collect();
        if fits(&values) {
            self.readings.iter_mut().zip(&values).for_each(|(reading, &value)| reading.value = value);
            self.position = turned;
        }
        Ok(fits(&values))
    }
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}
