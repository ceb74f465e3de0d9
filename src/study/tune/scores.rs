//! Slopes in every mean time from one batch, and readings with less noise.
//!
//! A clock's [score](crate::study::record::Recorder::score) tells how lucky it was. A goal's covariance with that is its
//! slope. As a score averages 0, the part of a batch's result that the scores explain is luck, and can be taken out.

use super::objective::Objective;
use super::reading::{GoalReading, as_a_number};
use crate::model::{EventId, KindId, Symbol, TICKS_PER_MONTH, Tunable};
use crate::source::Error;
use crate::study::record::{self, Plan};

/// A score counts only if it explains a goal by this many standard errors.
const CLEAR_ERRORS: f64 = 2.5;
/// With goals for more nations than this, clocks are not told apart by nation.
const MOST_NATIONS: usize = 8;

pub struct Scores<'a> {
    objective: &'a Objective<'a>,
    events: Vec<EventId>,
    /// The nations that goals are about. Other nations' clocks would mostly add noise to those.
    plan: Plan,
    needs_everyone: bool,
}

/// What one batch says.
pub struct Gradient {
    pub readings: Vec<GoalReading>,
    /// By parameter, and by goal.
    pub slopes: Vec<Vec<f64>>,
}

impl<'a> Scores<'a> {
    /// `None` unless only mean times may change, and every clock that spends hazard is seen to come up.
    pub fn new(objective: &'a Objective<'a>) -> Option<Self> {
        let model = objective.simulator.model();
        let events =
            objective.parameters.iter().map(|it| Some(it.tunable).filter(|it| matches!(it, Tunable::Mtth(_)))?.event());
        let events: Vec<EventId> = events.collect::<Option<_>>()?;
        let mut nations: Vec<Symbol> = model.goals.iter().filter_map(|goal| goal.nation).collect();
        nations.sort_unstable();
        nations.dedup();
        if nations.len() > MOST_NATIONS || events.iter().any(|&event| model.event(event).kind != KindId::NATION) {
            nations.clear();
        }
        let needs_everyone = nations.is_empty() || model.goals.iter().any(|goal| goal.nation.is_none());
        let is_whole = model.calendar.last_ticks == TICKS_PER_MONTH && model.resumed.is_none();
        is_whole.then(|| Self { objective, events, plan: Plan::of_nations(nations), needs_everyone })
    }

    pub fn measure(&self, position: &[f64], count: u64) -> Result<Gradient, Error> {
        let (objective, nations) = (self.objective, &self.plan.nations);
        objective.go_on()?;
        let (simulator, sample) =
            (objective.with_values(&objective.values(position))?, objective.sample.over(objective.fresh(count)));
        let slots: Vec<Option<usize>> =
            (0..nations.len()).map(Some).chain(self.needs_everyone.then_some(None)).collect();
        let (tallies, records) = record::play(&simulator, &sample, &self.plan, |recorder, ending| {
            let scores = self
                .events
                .iter()
                .flat_map(|&event| slots.iter().map(move |&slot| recorder.score(event, slot, ending)));
            (recorder.answers().to_vec(), scores.collect::<Vec<f64>>())
        })?;
        objective.go_on()?;

        let mut gradient = Gradient { readings: Vec::new(), slopes: vec![Vec::new(); self.events.len()] };
        for (index, (goal, tally)) in simulator.model().goals.iter().zip(&tallies).enumerate() {
            // For each event: the score of the goal's own nation, and that of the others.
            let own = goal.nation.and_then(|nation| nations.iter().position(|&it| it == nation));
            let column = |event: usize, is_own: bool| -> Vec<f64> {
                let part = |scores: &[f64]| match (own, is_own) {
                    (_, true) => scores[own.unwrap_or(nations.len())],
                    (Some(own), false) => scores[..nations.len()].iter().sum::<f64>() - scores[own],
                    (None, false) => 0.0,
                };
                records.iter().map(|record| part(&record.1[event * slots.len()..][..slots.len()])).collect()
            };
            let columns: Vec<_> = (0..self.events.len()).flat_map(|it| [column(it, true), column(it, false)]).collect();
            let answers: Vec<_> =
                records.iter().map(|record| record.0[index].and_then(|it| as_a_number(goal, it))).collect();
            let fit = Fit::new(&answers, &columns);

            let place = |shift: f64| GoalReading::new(goal, tally, count, shift - fit.luck);
            let (reading, nudge) = (place(0.0), fit.deviation * 1e-3);
            let scale = if nudge > 0.0 { (place(nudge).value - place(-nudge).value) / (2.0 * nudge) } else { 0.0 };
            gradient.readings.push(GoalReading { noise: reading.noise * fit.unexplained, ..reading });
            for (slopes, covariances) in gradient.slopes.iter_mut().zip(fit.covariances.chunks(2)) {
                slopes.push(covariances.iter().sum::<f64>() * scale);
            }
        }
        Ok(gradient)
    }
}

/// A regression of answers on scores.
struct Fit {
    /// By column; 0 unless it is clear.
    covariances: Vec<f64>,
    /// How far the scores put the batch's mean above the true one.
    luck: f64,
    /// Of one answer, and the share of that which is left.
    deviation: f64,
    unexplained: f64,
}

impl Fit {
    /// Scores of different clocks are uncorrelated, so a few passes over them one by one settle it.
    fn new(answers: &[Option<f64>], columns: &[Vec<f64>]) -> Self {
        let (count, counted) = (answers.len() as f64, answers.iter().flatten().count() as f64);
        let mean = answers.iter().flatten().sum::<f64>() / counted;
        let mut rest: Vec<f64> = answers.iter().map(|it| it.map_or(0.0, |it| (it - mean) * count / counted)).collect();
        let deviation = |rest: &[f64]| (rest.iter().map(|it| it * it).sum::<f64>() / count).sqrt();
        let moments = columns.iter().map(|column| {
            let mean = column.iter().sum::<f64>() / count;
            (mean, column.iter().map(|it| (it - mean) * (it - mean)).sum::<f64>() / count)
        });
        let (moments, whole, mut factors) = (moments.collect::<Vec<_>>(), deviation(&rest), vec![0.0; columns.len()]);
        for _ in 0..3 {
            for ((column, &(mean, variance)), factor) in
                columns.iter().zip(&moments).zip(&mut factors).filter(|it| it.0.1.1 > 1e-12)
            {
                let products = || rest.iter().zip(column).map(|(rest, score)| rest * (score - mean));
                let fitted = *factor + products().sum::<f64>() / count / variance;
                let error = products().map(|it| it * it).sum::<f64>().sqrt() / count / variance;
                let kept = if fitted.abs() > CLEAR_ERRORS * error { fitted } else { 0.0 };
                rest.iter_mut().zip(column).for_each(|(rest, score)| *rest -= (kept - *factor) * (score - mean));
                *factor = kept;
            }
        }
        Self {
            covariances: factors.iter().zip(&moments).map(|(factor, moments)| factor * moments.1).collect(),
            luck: factors.iter().zip(&moments).map(|(factor, moments)| factor * moments.0).sum(),
            deviation: whole,
            unexplained: if whole > 0.0 { deviation(&rest) / whole } else { 1.0 },
        }
    }
}
